//! Traces are diagnosed as any tree of spans is.

use super::Otlp;
use crate::analysis::Evidence;
use crate::analysis::spans::{self, SpanKind};
use crate::kinds::Diagnoses;
use crate::report::{Diagnosis, Layout};

impl Diagnoses for Otlp {
    fn layout(&self) -> Layout {
        spans::LAYOUT
    }

    fn diagnose(&self, job: &Evidence<'_, '_>) -> Diagnosis {
        spans::diagnose(
            job,
            &SpanKind {
                upstream_of: |_| None,
            },
        )
    }
}
