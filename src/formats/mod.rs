//! Bytes to records, one module for each producer. Nothing is aggregated here.

mod digits;
mod engine_layout;
mod otlp;
mod staintrace;
mod task_mapping;

pub use staintrace::LineReader;
pub use task_mapping::read_task_mapping;

use crate::model::{Kind, Origin, Record};

/// Receives what a reader finds. Values and errors come together, so one bad value costs no good one.
pub trait Receiver {
    fn record(&mut self, record: &Record<'_>);
    /// A sound value that belongs to another kind of record.
    fn other_kind(&mut self, kind: Kind);
    fn damage(&mut self, origin: &Origin, cause: &dyn std::fmt::Display);
}
