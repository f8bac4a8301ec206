//! Runs are diagnosed as any tree of spans is. Each span is a job of the lineage, so what depends on it is known.

use super::OpenLineage;
use crate::analysis::Evidence;
use crate::analysis::spans::{self, SpanKind};
use crate::kinds::Diagnoses;
use crate::language::{Message, message, text, units};
use crate::model::Context;
use crate::report::{Diagnosis, Layout, Note, Upstream};

const NAMED_UNTIMED_RUNS: usize = 3;

impl Diagnoses for OpenLineage {
    fn layout(&self) -> Layout {
        spans::LAYOUT
    }

    fn diagnose(&self, job: &Evidence<'_, '_>) -> Diagnosis {
        let upstream_of = |step: &str| Some(Upstream::Job(step.to_owned()));
        spans::diagnose(job, &SpanKind { upstream_of })
    }

    fn notes_on_context(&self, context: &Context) -> Vec<Note> {
        let lineage = &context.lineage;
        if lineage.untimed_runs == 0 {
            return Vec::new();
        }
        let latest = lineage.untimed.iter().rev().take(NAMED_UNTIMED_RUNS);
        let latest = latest.map(|run| {
            Message::verbatim(text::name(&format!("{} ({})", run.job.name, run.reason)))
        });
        let text = message!(
            "note-untimed-runs",
            runs = units::count(lineage.untimed_runs),
            latest = Message::first_few(latest),
        );
        vec![Note::new("untimed_runs", text)]
    }
}
