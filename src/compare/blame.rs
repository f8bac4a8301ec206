//! What lies behind a failure: the stage that grew, the component that it waits for, and records that show it.

use std::cmp::Reverse;

use super::tally::Tally;
use super::{Limit, Metric, Stat};
use crate::analysis::{Analysis, Job, Scope};
use crate::model::{Component, KeptRecord, Outcome, StageId};
use crate::summary::{Band, Bucket, Profile};

const EXAMPLES: usize = 3;
/// Work has slowed down when its mean has grown by more than this factor.
const SLOWED_FACTOR: f64 = 1.1;

#[derive(Clone)]
pub struct Blame {
    /// `None` where the examples are all that can be said.
    pub cause: Option<Cause>,
    pub examples: Vec<KeptRecord>,
}

#[derive(Clone)]
pub enum Cause {
    Stage(StageGrowth),
    /// The sink routed or dropped the examples.
    SinkErrors,
}

#[derive(Clone)]
pub struct StageGrowth {
    pub stage: StageId,
    /// Its mean time in the records that decide the figure.
    pub slow_ns: f64,
    /// The same in those that they are compared with.
    pub usual_ns: Option<f64>,
    pub component: Option<Component>,
}

impl Blame {
    pub fn stage(&self) -> Option<StageId> {
        match self.cause.as_ref()? {
            Cause::Stage(growth) => Some(growth.stage),
            Cause::SinkErrors => None,
        }
    }

    pub fn component(&self) -> Option<Component> {
        match self.cause.as_ref()? {
            Cause::Stage(growth) => growth.component,
            Cause::SinkErrors => Some(Component::Sink),
        }
    }
}

pub fn for_limit(limit: Limit, tally: &Tally, analysis: &Analysis<'_>) -> Option<Blame> {
    let examples: Vec<KeptRecord> = tally.worst.records().cloned().collect();
    match limit {
        Limit::Latency { metric, .. } => for_latency(metric, tally, examples, analysis),
        Limit::ErrorRate(_) => for_errors(examples),
        Limit::FewestRecords(_) | Limit::MostRecords(_) => None,
    }
}

fn for_errors(examples: Vec<KeptRecord>) -> Option<Blame> {
    let outcome = examples.first()?.timeline.outcome;
    let is_from_sink = matches!(outcome, Outcome::Routed | Outcome::Dropped);
    Some(Blame {
        cause: is_from_sink.then_some(Cause::SinkErrors),
        examples,
    })
}

/// The records over the limit against those within it.
fn for_latency(
    metric: Metric,
    tally: &Tally,
    examples: Vec<KeptRecord>,
    analysis: &Analysis<'_>,
) -> Option<Blame> {
    let within = &tally.stages_within;
    let mut over = tally.stages_over.clone();
    // A summary may know no more of them than its examples.
    if over.records == 0 {
        for record in &examples {
            over.add(&record.timeline);
        }
    }
    let stage = metric
        .stage
        .or_else(|| grew_most(&analysis.run, &over, within))?;
    let stages = &analysis.run.ranking.stages;
    if stages.iter().all(|ranked| ranked.id != stage) {
        // An operator's time, which explains itself.
        return Some(Blame {
            cause: None,
            examples,
        });
    }
    let job = job_of(examples.first()?, analysis)?;
    let growth = StageGrowth {
        stage,
        slow_ns: over.mean_ns(stage),
        usual_ns: (within.records > 0).then(|| within.mean_ns(stage)),
        component: job.component_behind(stage, None),
    };
    Some(Blame {
        cause: Some(Cause::Stage(growth)),
        examples,
    })
}

/// The records at or above the metric, in this run against the baseline.
pub fn for_regression(
    metric: Metric,
    analysis: &Analysis<'_>,
    baseline: &Profile,
) -> Option<Blame> {
    let run = &analysis.run;
    let now = deciding_records(metric, &run.profile);
    let before = deciding_records(metric, baseline);
    let stage = metric.stage.or_else(|| grew_most(run, &now, &before))?;
    let examples = longest_in(stage, analysis);
    let job = job_of(examples.first()?, analysis)?;
    // A longer wait is most likely for the work that has slowed down.
    let suspect = work_that_slowed_most(job, &run.profile, baseline);
    let growth = StageGrowth {
        stage,
        slow_ns: now.mean_ns(stage),
        usual_ns: Some(before.mean_ns(stage)),
        component: job.component_behind(stage, suspect),
    };
    Some(Blame {
        cause: Some(Cause::Stage(growth)),
        examples,
    })
}

/// Those from a percentile of the latency up. For any other metric, all of them.
fn deciding_records(metric: Metric, profile: &Profile) -> Band {
    let from_ns = if metric.stage.is_none() && metric.stat != Stat::Mean {
        metric.stat.of_ns(&profile.end_to_end) as u64
    } else {
        0
    };
    profile.band(Bucket::of(from_ns)..)
}

fn grew_most(run: &Scope<'_>, slow: &Band, usual: &Band) -> Option<StageId> {
    let growth_ns = |stage: StageId| slow.mean_ns(stage) - usual.mean_ns(stage);
    // Reversed, so that a tie goes to the stage that ranks higher.
    let stages = run.ranking.stages.iter().rev().map(|stage| stage.id);
    stages.max_by(|&left, &right| growth_ns(left).total_cmp(&growth_ns(right)))
}

fn work_that_slowed_most(job: &Job<'_>, now: &Profile, before: &Profile) -> Option<StageId> {
    let growth_ns = |stage: StageId| {
        let mean_ns = |profile| Metric::mean_of(stage).value_ns(profile).unwrap_or(0.0);
        mean_ns(now) - SLOWED_FACTOR * mean_ns(before)
    };
    job.pipeline
        .work()
        .map(|stage| stage.id)
        .filter(|&stage| growth_ns(stage) > 0.0)
        .max_by(|&left, &right| growth_ns(left).total_cmp(&growth_ns(right)))
}

fn longest_in(stage: StageId, analysis: &Analysis<'_>) -> Vec<KeptRecord> {
    let mut records: Vec<&KeptRecord> = analysis
        .jobs
        .iter()
        .filter_map(|job| job.summary.extremes.get(stage))
        .flat_map(|extremes| extremes.records.records())
        .collect();
    records.sort_by_key(|&record| {
        let duration_ns = record.timeline.duration_ns(stage).unwrap_or(0);
        (Reverse(duration_ns), record.as_record().tie_break())
    });
    records.into_iter().take(EXAMPLES).cloned().collect()
}

fn job_of<'a, 'b>(record: &KeptRecord, analysis: &'a Analysis<'b>) -> Option<&'a Job<'b>> {
    analysis.jobs.iter().find(|job| record.job == job.id)
}
