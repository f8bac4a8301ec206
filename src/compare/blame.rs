//! What lies behind a failure: the stage that grew, the component that it waits for, and records that show it.

use super::tally::{Tally, duration_ns};
use super::{Blame, Limit, Metric};
use crate::analysis::{Analysis, Scope};
use crate::model::{Component, KeptRecord, Kind, StageId};
use crate::summary::{Band, Bucket, Profile};

const EXAMPLES: usize = 3;

fn grew_most(run: &Scope<'_>, slow: &Band, usual: &Band) -> Option<StageId> {
    let growth = |stage: &StageId| slow.mean_ns(*stage) - usual.mean_ns(*stage);
    run.ranking
        .stages
        .iter()
        .rev()
        .map(|stage| stage.id)
        .max_by(|a, b| growth(a).total_cmp(&growth(b)))
}

/// The records over the limit against those within it.
pub fn for_limit<'a>(limit: Limit, tally: &'a Tally, analysis: &Analysis<'_>) -> Option<Blame<'a>> {
    let examples: Vec<&KeptRecord> = tally.worst.records().collect();
    let Limit::Latency { metric, .. } = limit else {
        return (!examples.is_empty()).then_some(Blame {
            stage: None,
            slow_ns: 0.0,
            usual_ns: None,
            component: (analysis.kind == Kind::Staintrace).then_some(Component::Sink),
            examples,
        });
    };
    let mut over = tally.stages_over.clone();
    // A summary may know no more of them than its examples.
    if over.records == 0 {
        examples
            .iter()
            .for_each(|record| over.add(&record.timeline));
    }
    let stage = metric
        .stage
        .or_else(|| grew_most(&analysis.run, &over, &tally.stages_within))?;
    if analysis.run.ranking.stages.iter().all(|it| it.id != stage) {
        // An operator's time, which explains itself.
        return Some(Blame {
            stage: None,
            slow_ns: 0.0,
            usual_ns: None,
            component: None,
            examples,
        });
    }
    let job = analysis
        .jobs
        .iter()
        .find(|job| examples.first().is_some_and(|record| record.job == job.id))?;
    let usual_ns = (tally.stages_within.records > 0).then(|| tally.stages_within.mean_ns(stage));
    Some(Blame {
        stage: Some(stage),
        slow_ns: over.mean_ns(stage),
        usual_ns,
        component: job.component_behind(stage, None),
        examples,
    })
}

/// The records at or above the metric, in this run against the baseline.
pub fn for_regression<'a>(
    metric: Metric,
    analysis: &Analysis<'a>,
    baseline: &Profile,
) -> Option<Blame<'a>> {
    let run = &analysis.run;
    let deciding = |profile: &Profile| {
        let is_rank = metric.stage.is_none() && metric.stat.rank(1).is_some();
        let from = Bucket::of(if is_rank {
            metric.stat.of_ns(&profile.end_to_end) as u64
        } else {
            0
        });
        profile.band(from..)
    };
    let (now, before) = (deciding(&run.profile), deciding(baseline));
    let stage = metric.stage.or_else(|| grew_most(run, &now, &before))?;

    let longest = analysis
        .jobs
        .iter()
        .filter_map(|job| job.summary.extremes.get(stage))
        .flat_map(|it| it.records.records());
    let mut examples: Vec<&KeptRecord> = longest.collect();
    examples.sort_by_key(|it| {
        (
            !duration_ns(
                Metric {
                    stage: Some(stage),
                    ..metric
                },
                &it.as_record(),
            )
            .unwrap_or(0),
            it.as_record().tie_break(),
        )
    });
    examples.truncate(EXAMPLES);
    let job = analysis
        .jobs
        .iter()
        .find(|job| examples.first().is_some_and(|record| record.job == job.id))?;

    // A longer wait is most likely for the work that has slowed down.
    let mean_of = |profile: &Profile, stage| {
        Metric {
            stage: Some(stage),
            ..metric
        }
        .durations(profile)
        .map_or(0.0, |it| super::Stat::Mean.of_ns(it))
    };
    let growth = |stage| mean_of(&run.profile, stage) - 1.1 * mean_of(baseline, stage);
    let slowed = job
        .pipeline
        .work()
        .map(|it| it.id)
        .filter(|&it| growth(it) > 0.0)
        .max_by(|a, b| growth(*a).total_cmp(&growth(*b)));
    let component = job.component_behind(stage, slowed);
    Some(Blame {
        stage: Some(stage),
        slow_ns: now.mean_ns(stage),
        usual_ns: Some(before.mean_ns(stage)),
        component,
        examples,
    })
}
