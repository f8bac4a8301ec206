//! The p99 if one stage always ran at its median. It ignores queueing: a faster stage would also shorten the wait for it.

use crate::analysis::{Evidence, StageFigures};
use crate::diagnosis::WhatIf;
use crate::language::{message, units};
use crate::model::KeptRecord;
use crate::stats::weighted_quantile;

/// Smaller gains are within the error of a sample.
const LEAST_GAIN: f64 = 0.05;
const STAGES_TRIED: usize = 8;

/// The stages that would lower the p99, the most helpful first.
pub fn estimate(job: &Evidence<'_, '_>) -> Vec<WhatIf> {
    let scope = job.scope;
    let Some(latency) = scope.end_to_end else {
        return Vec::new();
    };
    let records = weighted_records(job, latency.count);
    let p99_of = |latency_of: &dyn Fn(&KeptRecord) -> u64| {
        let latencies = records
            .iter()
            .map(|&(record, weight)| (latency_of(record), weight));
        weighted_quantile(latencies.collect(), 0.99).unwrap_or(0)
    };
    let worthwhile_ns =
        p99_of(&KeptRecord::latency_ns).min(latency.p99_ns) as f64 * (1.0 - LEAST_GAIN);

    let what_if = |stage: &StageFigures| {
        let p99_ns = p99_of(&|record| match record.timeline.stage(stage.id) {
            Some(step) => record.latency_ns() - step.duration_ns + stage.latency.p50_ns,
            None => record.latency_ns(),
        });
        let text = message!(
            "what-if-at-median",
            stage = stage.id,
            estimate = units::measured(p99_ns, scope.clock),
            actual = units::measured(latency.p99_ns, scope.clock),
        );
        ((p99_ns as f64) < worthwhile_ns).then(|| WhatIf {
            stage: stage.id.to_string(),
            p99_ns: Some(p99_ns),
            rate: None,
            text,
        })
    };
    let largest = scope.ranking.stages.iter().take(STAGES_TRIED);
    let varying = largest.filter(|stage| stage.latency.max_ns > stage.latency.p50_ns);
    let mut what_ifs: Vec<WhatIf> = varying.filter_map(what_if).collect();
    what_ifs.sort_by_key(|what_if| what_if.p99_ns);
    what_ifs
}

/// The slowest records stand for themselves, and the sample for all the others.
fn weighted_records<'a>(job: &Evidence<'a, '_>, timed: u64) -> Vec<(&'a KeptRecord, f64)> {
    let slowest = &job.scope.slowest;
    let Some(least_slow) = slowest.last() else {
        return Vec::new();
    };
    let known_ns = least_slow.latency_ns();
    let slowest = slowest
        .iter()
        .filter(|record| record.latency_ns() > known_ns);
    let mut records: Vec<_> = slowest.map(|&record| (record, 1.0)).collect();
    let is_other = |record: &KeptRecord| {
        record
            .timeline
            .latency_ns()
            .is_some_and(|ns| ns <= known_ns)
    };
    let others: Vec<_> = job
        .sample
        .iter()
        .filter(|record| is_other(record))
        .collect();
    let weight = (timed - records.len() as u64) as f64 / others.len().max(1) as f64;
    records.extend(others.into_iter().map(|&record| (record, weight)));
    records
}

#[cfg(test)]
mod tests {
    use staintrace_simulator::{self as simulator, Row};

    use crate::stats::{lower_median, weighted_quantile};
    use crate::testing::diagnose;

    #[test]
    fn the_what_if_is_close_to_recomputing_every_record() {
        let job = simulator::Job {
            sink_ms: 20.0,
            rows_per_s: 5.0,
            sample_interval: 1,
            spread: 1.0,
            tick_ns: 1,
            ..Default::default()
        };
        let rows = job.simulate();
        let sink_ns = |row: &Row| row.stamps[5].time_ns - row.stamps[4].time_ns;
        let median_ns = lower_median(rows.iter().map(sink_ns)).unwrap();
        let changed = rows
            .iter()
            .map(|row| (row.latency_ns() - sink_ns(row) + median_ns, 1.0))
            .collect();
        let true_ns = weighted_quantile(changed, 0.99).unwrap() as f64;
        let estimate = diagnose(&job, &rows, |job| {
            job.diagnosis
                .what_ifs
                .iter()
                .find(|what_if| what_if.stage == "sink")
                .unwrap()
                .p99_ns
                .unwrap()
        });
        assert!(
            (estimate as f64 / true_ns - 1.0).abs() < 0.25,
            "{estimate} {true_ns}"
        );
    }
}
