//! General OTLP: a record is a trace, and its job is the root span's service.

mod reader;
mod record;

pub struct Otlp;
