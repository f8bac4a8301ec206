//! Bytes to records, one module for each producer. Nothing is aggregated here.

#[cfg(feature = "collect")]
pub mod admission;
mod cursor;
mod digits;
mod engine_layout;
mod faults;
mod limits;
mod lines;
mod openlineage;
mod otlp;
mod quick;
mod same_stamps;
mod scalar;
mod spans;
mod spark;
mod staintrace;
mod task_mapping;
mod values;

#[cfg(any(test, fuzzing))]
pub mod findings;
#[cfg(test)]
mod tests;

pub use lines::{Tally, TextReader};
pub use task_mapping::read_task_mapping;
pub use values::looks_like_traces;

use std::fmt::Display;

use crate::model::{Kind, Origin, Piece, Record};

/// Receives what a reader finds. Values and errors come together, so one bad value costs no good one.
pub trait Receiver {
    fn record(&mut self, record: &Record<'_>);
    fn piece(&mut self, piece: Piece, origin: &Origin);

    /// A fault in what would have been a piece. It is damage unless another kind is timed.
    fn faulty_piece(&mut self, kind: Kind, origin: &Origin, cause: &dyn Display);
    /// A fault within a value of a known format.
    fn damage(&mut self, origin: &Origin, cause: &dyn Display);
    fn stray(&mut self, stray: Stray, origin: &Origin, cause: &dyn Display);
}

/// Something that is no value of a known format. Whether it is damage depends on what else its file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stray {
    /// Text before anything else in the file.
    Banner,
    Text,
    /// Sound JSON of some other kind.
    Json,
    /// Broken JSON that does not show its format.
    Torn,
    /// A value of a known format that cannot be read.
    Broken,
}
