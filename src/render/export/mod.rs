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

/// Large enough that its writes are few, and small enough to stay in a core's cache.
const BUFFER_BYTES: usize = 128 << 10;

/// Appends `ns` in a larger unit, with every digit and no trailing zeros. A float would round times since 1970.
#[inline(always)]
fn push_decimal(text: &mut String, ns: u64, unit_ns: u64) {
    let mut digits = itoa::Buffer::new();
    text.push_str(digits.format(ns / unit_ns));
    if !ns.is_multiple_of(unit_ns) {
        text.push('.');
        // The unit's 1 in front keeps the zeros that follow it.
        text.push_str(digits.format(unit_ns + ns % unit_ns)[1..].trim_end_matches('0'));
    }
}
