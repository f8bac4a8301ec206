//! Records in other tools' formats, one file for each. CSV, JSON lines and Perfetto are written as the records are read.

mod csv;
pub mod folded;
pub mod interval_log;
mod json_lines;
pub mod openlineage;
mod perfetto;

use std::io;

pub use csv::Csv;
pub use json_lines::JsonLines;
pub use perfetto::Perfetto;

use crate::model::Record;

/// A format that is streamed. It writes nothing until it has a record.
pub trait Exporter: Send {
    fn write(&mut self, record: &Record<'_>) -> io::Result<()>;
    fn finish(&mut self) -> io::Result<()>;
}

/// `ns` in a larger unit, with every digit and no trailing zeros. A float would round times since 1970.
fn decimal(ns: u64, unit_ns: u64) -> String {
    let whole = ns / unit_ns;
    let rest = ns % unit_ns;
    if rest == 0 {
        return whole.to_string();
    }
    let decimals = unit_ns.ilog10() as usize;
    let mut number = format!("{whole}.{rest:0decimals$}");
    number.truncate(number.trim_end_matches('0').len());
    number
}
