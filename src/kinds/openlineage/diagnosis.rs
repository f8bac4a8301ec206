//! Runs are diagnosed as any tree of spans is. Each span is a job of the lineage, so what depends on it is known.

use super::OpenLineage;
use crate::analysis::{Ending, Evidence, Job, LooseEnd, spans};
use crate::diagnosis::{Diagnosis, Note, Upstream};
use crate::kinds::{Diagnoses, Dossier};
use crate::language::{Message, message, text, units};
use crate::model::{Context, Name, Namesakes, StageId, UntimedRun};

const NAMED_UNTIMED_RUNS: usize = 3;

impl Diagnoses for OpenLineage {
    fn diagnose(&self, job: &Evidence<'_, '_>, _: &Dossier) -> Diagnosis {
        let upstream_of = |step: &str| Some(Upstream::Job(step.to_owned()));
        spans::diagnose(job, upstream_of)
    }

    fn final_failure<'a>(&self, job: &Job<'_>, context: &'a Context) -> Option<&'a str> {
        let jobs = &context.lineage.jobs;
        let in_each_namespace = job
            .tables
            .iter()
            .filter_map(|namespace| jobs.get(&Name::new(namespace.key, job.given_name)));
        let (time_ns, error) = in_each_namespace
            .filter_map(|facts| facts.failure.as_ref())
            .max()?;
        (*time_ns >= job.scope.last_start_ns).then_some(error)
    }

    fn loose_ends(&self, context: &Context) -> Vec<LooseEnd> {
        let mut namesakes = Namesakes::default();
        namesakes.add_those_among(&context.root_jobs);
        let untimed = context.lineage.untimed.iter();
        untimed.map(|run| loose_end(run, &namesakes)).collect()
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

fn loose_end(run: &UntimedRun, namesakes: &Namesakes) -> LooseEnd {
    let root = run.root.as_ref().unwrap_or(&run.job);
    let job = text::name(&run.job.name);
    let time = units::time(run.time_ns);
    let (ending, description) = match &run.failure {
        Some(error) => {
            let error = Message::quoting(error);
            (
                Ending::Failed,
                message!("loose-run-failed", job = job, time = time, error = error),
            )
        }
        None if run.has_end => (
            Ending::Succeeded,
            message!("loose-run-untimed", job = job, time = time),
        ),
        None => {
            let seen = units::duration(run.seen_for_ns);
            (
                Ending::Unknown,
                message!("loose-run-unfinished", job = job, time = time, seen = seen),
            )
        }
    };
    LooseEnd {
        job: namesakes.id_of(root),
        job_name: root.name.to_string(),
        group: root.namespace.to_string(),
        start_ns: run.time_ns,
        stage: run.root.is_some().then(|| StageId::parse(&run.job.name)),
        at_least_ns: run.seen_for_ns,
        ending,
        description,
    }
}
