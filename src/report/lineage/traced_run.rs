//! A job's records as one run, with the tables that it wrote, for a catalog.

use crate::analysis::{Job, Latency};
use crate::kinds;
use crate::model::Context;
use crate::summary::Outcomes;

const MOST_STAGES: usize = 100;

pub struct TracedRun {
    pub job_id: String,
    pub job_name: String,
    pub start_ns: u64,
    pub end_ns: u64,
    /// Its error, if it failed. That may be empty.
    pub failure: Option<String>,
    pub traffic: Traffic,
    pub stages: Vec<RunStage>,
    pub bottleneck: Option<String>,
    /// By name.
    pub outputs: Vec<OutputTable>,
}

/// The records of a run, or of one of its tables.
pub struct Traffic {
    pub records: u64,
    pub errors: u64,
    pub end_to_end: Option<Latency>,
}

pub struct RunStage {
    pub name: String,
    pub share: f64,
    pub latency: Latency,
}

pub struct OutputTable {
    pub name: String,
    pub traffic: Traffic,
}

impl TracedRun {
    pub fn of(job: &Job<'_>, context: &Context) -> Self {
        let scope = &job.scope;
        let kept_records = job.summary.kept_records().into_iter();
        let ends_ns = kept_records.map(|record| record.timeline.start_ns() + record.latency_ns());
        let stages = scope.ranking.stages.iter().map(|stage| RunStage {
            name: stage.name.to_string(),
            share: stage.share,
            latency: stage.latency,
        });
        Self {
            job_id: job.id.to_owned(),
            job_name: job.name.clone(),
            start_ns: scope.first_start_ns,
            end_ns: ends_ns.fold(scope.last_start_ns, u64::max),
            failure: kinds::producer(job.kind)
                .final_failure(job, context)
                .map(String::from),
            traffic: Traffic::of(&scope.outcomes, scope.end_to_end),
            stages: stages.take(MOST_STAGES).collect(),
            bottleneck: job.diagnosis.verdict.component.clone(),
            outputs: outputs(job),
        }
    }
}

impl Traffic {
    fn of(outcomes: &Outcomes, end_to_end: Option<Latency>) -> Self {
        Self {
            records: outcomes.records,
            errors: outcomes.errors(),
            end_to_end,
        }
    }
}

/// As in the graph, it is tasks that write tables. The groups of a job without tasks are not datasets.
fn outputs(job: &Job<'_>) -> Vec<OutputTable> {
    if job.tasks.is_empty() {
        return Vec::new();
    }
    let named_tables = job.tables.iter().filter(|table| !table.key.is_empty());
    let mut outputs: Vec<OutputTable> = named_tables
        .map(|table| OutputTable {
            name: table.key.to_string(),
            traffic: Traffic::of(&table.group.outcomes, table.latency),
        })
        .collect();
    outputs.sort_by(|one, other| one.name.cmp(&other.name));
    outputs
}
