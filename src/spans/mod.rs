//! Joins spans into traces, whose stages are the times on the critical path. Any kind whose records are trees uses it.

mod body;
pub mod calls;
mod critical_path;
mod parents;
mod piles;
pub mod services;
mod skew;
mod stages;
mod store;
#[cfg(test)]
mod tests;
mod traces;

pub use body::{HasSpans, SpanTree, TreeFigures};
pub use store::{SpanStore, TraceSpan};
pub use traces::join;

use crate::model::Kind;

/// How a kind makes a record of a tree of spans.
#[derive(Debug)]
pub struct TraceStyle {
    pub kind: Kind,
    pub job_is: JobIs,
    /// Spans in different services are calls between them, and not steps that merely ran elsewhere.
    pub has_calls: bool,
    /// From a span's service and name.
    pub stage_name: fn(&str, &str) -> String,
    /// What a saved summary calls a tree.
    pub stored_key: &'static str,
}

/// Which of the root's two names is the record's job. The other groups the job's records.
#[derive(Clone, Copy, Debug)]
pub enum JobIs {
    RootService,
    RootName,
}
