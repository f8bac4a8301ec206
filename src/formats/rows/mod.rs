//! Reads StainTrace. A row is one OTLP span, whose events are its stamps, so nothing has to be joined. There are
//! millions of them, so they go straight to the fold, with no dynamic dispatch.

mod cursor;
mod engine_layout;
mod records;
mod same_stamps;

#[cfg(test)]
mod tests;

pub use records::RecordReader;
#[cfg(feature = "collect")]
pub use records::{RecordError, check_record};
