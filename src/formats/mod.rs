//! Cuts text into JSON values, within limits, and hands each to the kind that reads it. Nothing is aggregated here.

pub mod digits;
mod faults;
pub mod limits;
mod line;
mod lines;
mod nesting;
mod non_finite;
pub mod otlp;
mod outline;
mod parse;
mod prefixed;
mod quick;
mod reader;
pub mod rows;
mod scalar;
mod signature;
mod values;

#[cfg(any(test, fuzzing))]
pub mod recorder;
#[cfg(test)]
mod tests;

pub use faults::WrongShape;
pub use lines::{Tally, TextReader};
pub use parse::{Entries, Text, parse_as};
pub use reader::{Intake, KindReader, LogText, Place, Placed, Reader};
pub use scalar::Scalar;
pub use signature::{Signature, looks_like_traces};
pub use staintrace_wire::lists::List;

use std::fmt::Display;

use jiff::civil::Date;

use crate::model::{Kind, Origin, Record};

/// Receives what a reader finds. Values and errors come together, so one bad value costs no good one.
pub trait Receiver {
    /// A row, which needs no joining.
    fn record(&mut self, record: &Record<'_>);
    /// Counts a fragment, and returns whether its reader should keep it.
    fn fragment(&mut self, kind: Kind) -> bool;
    /// That of the date directory that holds the text being read.
    fn directory_date(&self) -> Option<Date>;

    /// A fault in what would have been a fragment. It is damage unless another kind is timed.
    fn faulty_fragment(&mut self, kind: Kind, origin: &Origin, cause: &dyn Display);
    /// A fault within a value of a known format.
    fn damage(&mut self, origin: &Origin, cause: &dyn Display);
    fn stray(&mut self, stray: Stray, origin: &Origin, cause: &dyn Display);
}

/// Something that is no value of a known format. Whether it is damage depends on what else its file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stray {
    /// Text before anything else in the file.
    Banner,
    /// JSON that a known producer writes among its values, such as OTLP's metrics.
    Companion,
    Text,
    /// Sound JSON of some other kind.
    Json,
    /// Broken JSON that does not show its format.
    Torn,
    /// A value of a known format that cannot be read.
    Broken,
}
