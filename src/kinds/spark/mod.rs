//! Spark Structured Streaming: a record is a micro-batch, and its job is the query.

mod batch;
mod diagnosis;
mod reader;
mod record;
mod summary;

pub struct Spark;
