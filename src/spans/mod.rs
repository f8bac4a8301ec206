//! Joins spans into traces, whose stages are the times on the critical path. Any kind whose records are trees uses it.

mod critical_path;
mod stages;
mod store;
#[cfg(test)]
mod tests;
mod traces;

pub use store::{SpanStore, TraceSpan};
pub use traces::join;

use crate::model::{Anatomy, Trace};

/// How a kind makes a record of a tree of spans.
#[derive(Clone, Copy)]
pub struct TraceStyle {
    pub job_is: JobIs,
    /// From a span's service and name.
    pub stage_name: fn(&str, &str) -> String,
    pub wrap: fn(Trace) -> Anatomy,
}

/// Which of the root's two names is the record's job. The other groups the job's records.
#[derive(Clone, Copy)]
pub enum JobIs {
    RootService,
    RootName,
}
