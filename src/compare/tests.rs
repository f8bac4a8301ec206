//! The comparison's error rates, on simulated runs of about 5,000 records with a sink that is 60% busy.

use rayon::prelude::*;
use staintrace_simulator::{Job, Row};

use super::*;
use crate::analysis::Analysis;
use crate::kinds::seatunnel::Dossier;
use crate::testing::summary_of;

const PAIRS: u64 = 200;

/// Every other job traces every row of one lane, where latencies are most strongly correlated.
fn job(pair: u64, seed: u64) -> Job {
    let (lanes, sample_interval) = if pair.is_multiple_of(2) {
        (1, 1)
    } else {
        (4, 5)
    };
    let duration_s = 5_000.0 * sample_interval as f64 / lanes as f64 / 60.0;
    Job {
        seed: pair * 16 + seed,
        lanes,
        sample_interval,
        duration_s,
        rows_per_s: 60.0,
        sink_ms: 10.0,
        ..Job::default()
    }
}

fn percentile_ns(rows: &[Row], per_mille: usize) -> u64 {
    let mut latencies: Vec<u64> = rows.iter().map(Row::latency_ns).collect();
    *latencies
        .select_nth_unstable(rows.len() * per_mille / 1_000)
        .1
}

/// Stretches the latency above `from_ns`, in the sink.
fn stretch(rows: &mut [Row], from_ns: u64, factor: f64) {
    for row in rows {
        let added_ms =
            (row.latency_ns().saturating_sub(from_ns) as f64 * (factor - 1.0) / 1e6).round();
        row.stamps.last_mut().unwrap().time_ns += added_ms as u64 * 1_000_000;
    }
}

fn status(current: &[Row], baselines: &[Vec<Row>], metrics: &[&str]) -> Status {
    let (job, dossier) = (Job::default(), Dossier::default());
    let (current, baselines) = (
        summary_of(&job, current),
        Vec::from_iter(baselines.iter().map(|rows| summary_of(&job, rows))),
    );
    let baselines: Vec<_> = baselines
        .iter()
        .map(|summary| Analysis::of(summary, &dossier))
        .collect();
    let metrics: Vec<Metric> = metrics
        .iter()
        .map(|metric| metric.parse().unwrap())
        .collect();
    let checks = compare(&Analysis::of(&current, &dossier), &baselines, &metrics, 0.1).unwrap();
    checks.iter().map(|check| check.status).max().unwrap()
}

#[test]
fn false_alarms_are_rare_and_regressions_are_caught() {
    let statuses = (0..PAIRS).into_par_iter().map(|pair| {
        let (baseline, same) = ([job(pair, 0).simulate()], job(pair, 1).simulate());
        // Only the slower records change: the percentile grows by the factor, and the median not at all.
        let worse = |per_mille, from_per_mille, factor: f64| {
            let (at_ns, from_ns) = (
                percentile_ns(&same, per_mille) as f64,
                percentile_ns(&same, from_per_mille),
            );
            let mut rows = same.clone();
            stretch(
                &mut rows,
                from_ns,
                (at_ns * factor - from_ns as f64) / (at_ns - from_ns as f64),
            );
            rows
        };
        let usual = [&same, &worse(950, 500, 1.5), &worse(990, 500, 2.0)]
            .map(|rows| status(rows, &baseline, &["p50", "p95", "p99"]));
        (
            usual,
            status(&same, &baseline, &["queue.p95", "sink.p99", "mean"]),
        )
    });
    type Outcome = ([Status; 3], Status);
    let statuses: Vec<Outcome> = statuses.collect();
    let count =
        |wanted: &dyn Fn(&Outcome) -> bool| statuses.iter().filter(|it| wanted(it)).count() as u64;
    let alarms = [
        count(&|it| it.0[0] != Status::Pass),
        count(&|it| it.1 != Status::Pass),
    ];
    let caught = [1, 2].map(|index| count(&|it| it.0[index] == Status::Fail));
    println!(
        "of {PAIRS} pairs: false alarms {alarms:?} (usual metrics, stages), caught {caught:?} (p95 +50%, p99 doubled)"
    );
    assert!(
        alarms.iter().all(|alarms| alarms * 50 <= PAIRS)
            && caught.iter().all(|caught| caught * 100 >= PAIRS * 95)
    );
}

#[test]
fn several_baselines_allow_for_the_noise_between_runs() {
    let run = |seed: u64, factor: f64| {
        let mut rows = job(1, seed).simulate();
        stretch(&mut rows, 0, factor);
        rows
    };
    let baselines = [run(0, 1.0), run(1, 1.7), run(2, 1.2), run(3, 1.5)];
    assert_eq!(
        status(&run(4, 1.8), &baselines[2..3], &["p95"]),
        Status::Fail
    );
    assert_eq!(status(&run(4, 1.8), &baselines, &["p95"]), Status::Pass);
    assert_eq!(status(&run(4, 3.5), &baselines, &["p95"]), Status::Fail);
}

#[test]
fn two_ticks_are_never_a_regression() {
    let baseline = [Job {
        duration_s: 200.0,
        ..Job::default()
    }
    .simulate()];
    for (added_ms, expected) in [(2, Status::Pass), (4, Status::Fail)] {
        let mut rows = baseline[0].clone();
        rows.iter_mut()
            .for_each(|row| row.stamps[5].time_ns += added_ms * 1_000_000);
        assert_eq!(status(&rows, &baseline, &["p50"]), expected);
    }
}

#[test]
fn one_glaring_stretch_never_passes() {
    let with_stretch = |factor| {
        let mut rows = job(1, 1).simulate();
        stretch(&mut rows[2_000..2_100], 0, factor);
        rows
    };
    let sound = || job(1, 0).simulate();
    assert_eq!(
        status(&with_stretch(25.0), &[sound()], &["p99"]),
        Status::Inconclusive
    );
    assert_eq!(
        status(&with_stretch(1_000.0), &[sound()], &["p99"]),
        Status::Fail
    );
    assert_ne!(
        status(
            &with_stretch(1_000.0),
            &[sound(), with_stretch(1_000.0), sound()],
            &["p99"]
        ),
        Status::Pass
    );
}

#[test]
fn metrics_split_at_the_last_dot() {
    for (text, shown) in [
        ("p99.9", "p999"),
        ("queue#2.p99.9", "queue#2.p999"),
        ("a.b.mean", "a.b.mean"),
        ("max", "max"),
    ] {
        assert_eq!(text.parse::<Metric>().unwrap().to_string(), shown);
    }
    assert!(
        ["p98", ".p99", "queuep99", "queue.", ""]
            .iter()
            .all(|text| text.parse::<Metric>().is_err())
    );
}
