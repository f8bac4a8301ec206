//! The findings: one file for each rule. `docs/diagnosis.md` gives their thresholds and what they cannot see.

mod clock_skew;
mod drift;
mod errors;
mod incident;
mod overlap;
mod periodic;
mod slow_batch;
mod slow_group;
mod streaming;
mod track;

use std::ops::Range;

pub use slow_batch::{Reason, SlowBatch};
pub use streaming::Trouble;

use super::Query;
use super::pipeline::{Pipeline, Stage};
use crate::kinds::seatunnel::{RateFinding, Subject};
use crate::model::{KeptRecord, Kind, Span, StageId, TaskId};
use crate::summary::{JobSummary, Outcomes, Peak};

const EXAMPLES: usize = 3;
const MOST_OF_A_KIND: usize = 5;

#[derive(Clone, Debug)]
pub struct Finding<'a> {
    pub cause: Cause<'a>,
    /// Where it shows first. A wait, if no work stage shows it.
    pub stage: Option<StageId>,
    /// The part of the job's latency that it explains, backlog included; for one from rates, of the job's time.
    pub share: f64,
    pub examples: Vec<&'a KeptRecord>,
    /// The datasets that depend on its table or its job, the nearest first.
    pub downstream: Vec<String>,
}

/// A stage's mean time where the finding applies, against elsewhere.
#[derive(Clone, Copy, Debug)]
pub struct Contrast {
    pub slow_ns: f64,
    pub usual_ns: f64,
    pub records: u64,
}

#[derive(Clone, Debug)]
pub enum Cause<'a> {
    /// Several tasks only where they share a worker. The worst is first.
    Straggler {
        tasks: Vec<TaskId>,
        worker: Option<&'a str>,
        contrast: Contrast,
    },
    SlowTable {
        table: &'a str,
        contrast: Contrast,
    },
    Incident {
        time_ns: Range<u64>,
        contrast: Contrast,
        longest_wait_ns: u64,
        from_start: bool,
        to_end: bool,
    },
    Periodic {
        period_ns: u64,
        stalls: usize,
        stall_ns: u64,
        time_ns: Range<u64>,
    },
    /// The end of the run against its start.
    Drift {
        contrast: Contrast,
    },
    /// Negative where the tasks' clock is behind their producers'.
    ClockSkew {
        tasks: Vec<TaskId>,
        worker: Option<&'a str>,
        offset_ns: i64,
        records: u64,
    },
    /// `table` has the most errors, and `tables` have any.
    Errors {
        table: &'a str,
        in_table: Outcomes,
        in_job: Outcomes,
        tables: usize,
    },
    /// Of traces or runs. `origin` is a span in which one began.
    Failures {
        table: &'a str,
        in_job: Outcomes,
        origin: &'a Span,
    },
    Streaming(Trouble<'a>),
    Rate(Box<RateFinding>),
}

impl Cause<'_> {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Straggler { .. } => "straggler",
            Self::SlowTable { .. } => "slow_table",
            Self::Incident { .. } => "incident",
            Self::Periodic { .. } => "periodic",
            Self::Drift { .. } => "drift",
            Self::ClockSkew { .. } => "clock_skew",
            Self::Errors { .. } | Self::Failures { .. } => "errors",
            Self::Streaming(trouble) => trouble.kind(),
            Self::Rate(finding) => finding.subject.kind(),
        }
    }

    /// The table that it blames.
    pub fn table(&self) -> Option<&str> {
        match self {
            Self::SlowTable { table, .. } | Self::Errors { table, .. } => Some(table),
            Self::Rate(finding) => match &finding.subject {
                Subject::SlowTable { table } => Some(table),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn incident_ns(&self) -> Option<&Range<u64>> {
        match self {
            Self::Incident { time_ns, .. } => Some(time_ns),
            Self::Rate(finding) => match &finding.subject {
                Subject::Stall { time_ns, .. } => Some(time_ns),
                _ => None,
            },
            _ => None,
        }
    }
}

/// What the rules look at.
struct Evidence<'a, 'b> {
    summary: &'a JobSummary,
    pipeline: &'b Pipeline,
    sample: &'b [&'a KeptRecord],
    worker_of: &'b dyn Fn(TaskId) -> Option<&'a str>,
}

pub fn find<'a>(
    kind: Kind,
    query: Option<&Query<'a>>,
    summary: &'a JobSummary,
    pipeline: &Pipeline,
    sample: &[&'a KeptRecord],
    worker_of: &dyn Fn(TaskId) -> Option<&'a str>,
) -> Vec<Finding<'a>> {
    let evidence = Evidence {
        summary,
        pipeline,
        sample,
        worker_of,
    };
    if let Some(query) = query {
        return streaming::find(&evidence, query);
    }
    // Each rule is told what the earlier ones found, so that it does not report their consequences.
    let mut findings = Vec::new();
    if kind == Kind::Staintrace {
        findings.extend(errors::find(&evidence));
        findings.extend(clock_skew::find(&evidence));
        findings.extend(slow_group::stragglers(&evidence, &findings));
        findings.extend(slow_group::slow_tables(&evidence));
        findings.extend(periodic::find(&evidence, &findings));
    } else {
        findings.extend(errors::failures(&evidence));
    }
    findings.extend(changes_over_time(&evidence, &findings));
    overlap::keep_one_for_each_cause(&mut findings, sample);

    findings.sort_by(|a, b| b.share.total_cmp(&a.share));
    let mut kinds = Vec::new();
    findings.retain(|finding| {
        kinds.push(finding.cause.kind());
        kinds
            .iter()
            .filter(|&&kind| kind == finding.cause.kind())
            .count()
            <= MOST_OF_A_KIND
    });
    findings
}

/// Incidents and drift. Work comes first, and then the waits from the last back, since each follows from the one before.
fn changes_over_time<'a>(evidence: &Evidence<'a, '_>, earlier: &[Finding<'a>]) -> Vec<Finding<'a>> {
    let tracks = track::Tracks::of(evidence);
    let mut found: Vec<Finding<'a>> = Vec::new();
    for stage in evidence.work().chain(evidence.waits()) {
        let known: Vec<&Finding<'a>> = earlier.iter().chain(&found).collect();
        if stage.is_wait
            && known
                .iter()
                .any(|it| matches!(it.cause, Cause::Straggler { .. } | Cause::Drift { .. }))
        {
            continue;
        }
        let mut incidents = incident::find(evidence, &tracks, stage, &known);
        let drift = drift::find(evidence, &tracks, stage, &mut incidents, &known);
        found.extend(incidents.into_iter().chain(drift));
    }
    found
}

impl<'a> Evidence<'a, '_> {
    /// The work stages that take any time worth looking at.
    fn work(&self) -> impl Iterator<Item = &Stage> {
        let work_ns: f64 = self.pipeline.work().map(|stage| stage.sum_ns).sum();
        self.pipeline
            .work()
            .filter(move |stage| stage.sum_ns > work_ns / 200.0)
    }

    /// From the last queue back, without those that only pass on the pressure of a later one.
    fn waits(&self) -> impl Iterator<Item = &Stage> {
        let queues = self.pipeline.queues.iter().rev();
        queues
            .filter(|queue| self.pipeline.pressure_source(queue).consumer == queue.consumer)
            .map(|queue| &queue.stage)
    }

    /// Whether a record that takes this much longer is noticeably slower.
    fn matters(&self, contrast: &Contrast) -> bool {
        contrast.slow_ns - contrast.usual_ns >= self.pipeline.usual_work_ns() / 2.0
    }

    fn share(&self, latency_ns: f64) -> f64 {
        (latency_ns / self.pipeline.total_ns.max(1.0)).clamp(0.0, 1.0)
    }

    fn peaks(&self, stage: StageId) -> Vec<Peak> {
        self.summary
            .extremes
            .get(stage)
            .map(|extremes| extremes.peaks())
            .unwrap_or_default()
    }

    /// The kept records that `belongs` accepts, those with the longest time in the stage first.
    fn examples(
        &self,
        stage: StageId,
        belongs: impl Fn(&KeptRecord) -> bool,
    ) -> Vec<&'a KeptRecord> {
        let mut examples = self.summary.kept_records_where(belongs);
        examples.sort_by_cached_key(|it| {
            (
                !it.timeline.stage(stage).map_or(0, |step| step.duration_ns),
                it.as_record().tie_break(),
            )
        });
        examples.truncate(EXAMPLES);
        examples
    }

    /// The worker that all of these tasks run on.
    fn shared_worker(&self, tasks: &[TaskId]) -> Option<&'a str> {
        (self.worker_of)(*tasks.first()?).filter(|&worker| {
            tasks
                .iter()
                .all(|&task| (self.worker_of)(task) == Some(worker))
        })
    }
}

impl Contrast {
    pub fn ratio(&self) -> f64 {
        self.slow_ns / self.usual_ns.max(1.0)
    }

    fn excess_ns(&self) -> f64 {
        (self.slow_ns - self.usual_ns) * self.records as f64
    }
}
