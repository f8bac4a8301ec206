//! Traces are diagnosed as any tree of spans is.

use super::Otlp;
use crate::analysis::{Evidence, Job, Shares, services, spans};
use crate::diagnosis::Diagnosis;
use crate::kinds::{Diagnoses, Dossier};
use crate::spans::TreeFigures;

impl Diagnoses for Otlp {
    fn shares(&self, job: &Job<'_>) -> Shares {
        services::shares(job)
    }

    fn partial_records(&self, job: &Job<'_>) -> u64 {
        job.summary
            .own
            .get::<TreeFigures>()
            .irregularities
            .rootless_traces
    }

    fn diagnose(&self, job: &Evidence<'_, '_>, _: &Dossier) -> Diagnosis {
        spans::diagnose(job, |_| None)
    }
}
