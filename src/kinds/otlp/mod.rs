//! General OTLP: a record is a trace, and its job is the root span's service.

mod diagnosis;
mod reader;

#[cfg(feature = "collect")]
pub use reader::{SpanError, check_span};

use crate::model::Kind;
use crate::spans::{HasSpans, JobIs, TraceStyle};

pub struct Otlp;

impl HasSpans for Otlp {
    const STYLE: &'static TraceStyle = &TraceStyle {
        kind: Kind::Otlp,
        job_is: JobIs::RootService,
        has_calls: true,
        stage_name: |service, name| format!("{service}: {name}"),
        stored_key: "trace",
    };
}
