//! OpenLineage: a record is a root run, and the runs under it are its spans.

mod reader;
mod record;

pub struct OpenLineage;
