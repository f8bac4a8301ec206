//! The p99 if one stage always ran at its median. It ignores queueing: a faster stage would also shorten the wait for it.

use super::Scope;
use crate::model::{KeptRecord, StageId};
use crate::stats::weighted_quantile;

/// Smaller gains are within the error of a sample.
const LEAST_GAIN: f64 = 0.05;
const STAGES_TRIED: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct WhatIf {
    pub stage: StageId,
    pub p99_ns: u64,
}

/// The stages that would lower the p99, the most helpful first.
pub fn estimate(scope: &Scope<'_>, sample: &[&KeptRecord]) -> Vec<WhatIf> {
    let (Some(latency), Some(least_slow)) = (scope.end_to_end, scope.slowest.last()) else {
        return Vec::new();
    };
    // The slowest records stand for themselves, and the sample for all the others.
    let known_ns = least_slow.latency_ns();
    let slowest: Vec<_> = scope
        .slowest
        .iter()
        .filter(|record| record.latency_ns() > known_ns)
        .collect();
    let others: Vec<_> = sample
        .iter()
        .filter(|it| it.timeline.latency_ns().is_some_and(|ns| ns <= known_ns))
        .collect();
    let weight = (latency.count - slowest.len() as u64) as f64 / others.len().max(1) as f64;
    let p99_of = |latency_of: &dyn Fn(&KeptRecord) -> u64| {
        let weighted = slowest
            .iter()
            .map(|it| (latency_of(it), 1.0))
            .chain(others.iter().map(|it| (latency_of(it), weight)));
        weighted_quantile(weighted.collect(), 0.99).unwrap_or(0)
    };
    let worthwhile_ns =
        p99_of(&KeptRecord::latency_ns).min(latency.p99_ns) as f64 * (1.0 - LEAST_GAIN);

    let varying = scope
        .ranking
        .stages
        .iter()
        .take(STAGES_TRIED)
        .filter(|it| it.latency.max_ns > it.latency.p50_ns);
    let estimates = varying.map(|stage| {
        let at_median = |record: &KeptRecord| match record.timeline.stage(stage.id) {
            Some(step) => record.latency_ns() - step.duration_ns + stage.latency.p50_ns,
            None => record.latency_ns(),
        };
        WhatIf {
            stage: stage.id,
            p99_ns: p99_of(&at_median),
        }
    });
    let mut estimates: Vec<WhatIf> = estimates
        .filter(|it| (it.p99_ns as f64) < worthwhile_ns)
        .collect();
    estimates.sort_by_key(|estimate| estimate.p99_ns);
    estimates
}
