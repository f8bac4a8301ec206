//! Spark Structured Streaming: a record is a micro-batch, and its job is the query.

mod diagnosis;
mod reader;
mod record;

pub struct Spark;
