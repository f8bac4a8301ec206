//! OpenLineage: a record is a root run, and the runs under it are its spans.

mod diagnosis;
mod reader;

#[cfg(feature = "collect")]
pub use reader::{EventError, check_event};

use crate::model::Kind;
use crate::spans::{HasSpans, JobIs, TraceStyle};

pub struct OpenLineage;

impl HasSpans for OpenLineage {
    const STYLE: &'static TraceStyle = &TraceStyle {
        kind: Kind::OpenLineage,
        job_is: JobIs::RootName,
        has_calls: false,
        stage_name: |_namespace, name| name.to_owned(),
        stored_key: "run",
    };
}
