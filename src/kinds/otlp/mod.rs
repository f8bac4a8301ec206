//! General OTLP: a record is a trace, and its job is the root span's service.

mod diagnosis;
mod reader;
mod record;

#[cfg(feature = "collect")]
pub use reader::{SpanError, check_span};

pub struct Otlp;
