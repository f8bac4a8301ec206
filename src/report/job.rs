//! One job of a report.

use serde::Serialize;

use super::figures::OutcomeKeys;
use super::{Contents, Diagnosis, Distributions, Figures, Window, Windows};
use crate::analysis::{self, GroupFigures, Latency, Pipeline};
use crate::diagnosis::numbers::as_latency;
use crate::kinds;
use crate::model::{Context, StampKind, TaskId};
use crate::summary::{Moments, Outcomes};

const LISTED_WINDOWS: usize = 60;

#[derive(Clone, Debug, Serialize)]
pub struct Job {
    pub id: String,
    /// The id, unless the input names the job.
    pub name: String,
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(flatten)]
    pub diagnosis: Diagnosis,
    /// Only for the jobs that a page may draw charts of.
    #[serde(skip)]
    pub distributions: Option<Box<Distributions>>,
    /// The highest p99 first, as are the tasks.
    pub tables: Vec<Table>,
    pub tasks: Vec<Task>,
    /// There were more tables or tasks than the summary keeps.
    #[serde(rename = "groups_capped")]
    pub has_capped_groups: bool,
    /// The stamps that occur, with how often.
    #[serde(skip)]
    pub stamps: Vec<(StampKind, u64)>,
    /// Empty unless the JSON is wanted.
    pub windows: Vec<Window<Option<Latency>>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Table {
    pub name: String,
    #[serde(flatten)]
    pub figures: Member,
}

#[derive(Clone, Debug, Serialize)]
pub struct Task {
    #[serde(rename = "name")]
    pub id: TaskId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worker: Option<String>,
    #[serde(flatten)]
    pub figures: Member,
}

/// The figures of one table or task.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Member {
    #[serde(flatten, with = "OutcomeKeys")]
    pub outcomes: Outcomes,
    #[serde(rename = "end_to_end", serialize_with = "as_latency")]
    pub latency: Option<Latency>,
    /// A record's mean time without its waits. Behind a full queue, only this tells a slow member from the others.
    #[serde(skip)]
    pub work_ns: f64,
    /// A finding is about it.
    #[serde(skip)]
    pub is_blamed: bool,
}

impl Member {
    fn of<K>(member: &GroupFigures<'_, K>, pipeline: &Pipeline, is_blamed: bool) -> Self {
        let group = member.group;
        let work = pipeline
            .work()
            .filter_map(|stage| group.stages.get(stage.id));
        let work_ns: f64 = work.map(Moments::sum_ns).sum();
        Self {
            outcomes: group.outcomes,
            latency: member.latency,
            work_ns: work_ns / group.end_to_end.count().max(1) as f64,
            is_blamed,
        }
    }
}

/// A job as one run, for a catalog.
pub struct TracedRun {
    pub job: Job,
    pub end_ns: u64,
    /// Its error, if it failed. That may be empty.
    pub failure: Option<String>,
}

impl TracedRun {
    pub fn of(job: &analysis::Job<'_>, context: &Context) -> Self {
        let kept_records = job.summary.kept_records().into_iter();
        let ends_ns = kept_records.map(|record| record.timeline.start_ns() + record.latency_ns());
        let failure = kinds::producer(job.kind).final_failure(job, context);
        Self {
            job: Job::of(job, Contents::default(), false),
            end_ns: ends_ns.fold(job.scope.last_start_ns, u64::max),
            failure: failure.map(String::from),
        }
    }
}

impl Job {
    pub(super) fn of(job: &analysis::Job<'_>, contents: Contents, is_charted: bool) -> Self {
        let scope = &job.scope;
        let tables = job.tables.iter().map(|table| Table {
            name: table.key.to_string(),
            figures: Member::of(table, &job.pipeline, job.diagnosis.blames_table(table.key)),
        });
        let tasks = job.tasks.iter().map(|task| Task {
            id: *task.key,
            worker: job.worker(*task.key).map(String::from),
            figures: Member::of(task, &job.pipeline, job.diagnosis.blames_task(*task.key)),
        });
        let windows = contents.has_json.then(|| {
            let series = scope.across(&scope.windows, LISTED_WINDOWS);
            Windows::of(&series, |window| Some(Latency::of(&window.end_to_end))).windows
        });
        let figures = Figures::of(scope, |stage| job.diagnosis.caused_share(stage));
        Self {
            id: job.id.to_owned(),
            name: job.name.clone(),
            diagnosis: job.diagnosis.clone(),
            distributions: is_charted
                .then(|| Distributions::of(scope, &figures))
                .flatten()
                .map(Box::new),
            figures,
            tables: tables.collect(),
            tasks: tasks.collect(),
            has_capped_groups: job.summary.by_group.is_capped() || job.summary.by_task.is_capped(),
            stamps: job.summary.stamps.sorted(),
            windows: windows.unwrap_or_default(),
        }
    }

    /// Its records that failed, and its runs that died.
    pub fn errors(&self) -> u64 {
        self.figures.outcomes.errors() + self.diagnosis.failed_runs.len() as u64
    }
}
