//! Spark Structured Streaming: a record is a micro-batch, and its job is the query.

mod reader;
mod record;

pub struct Spark;
