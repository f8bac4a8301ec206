//! The comparison's error rates, on simulated runs of about 5,000 records with a sink that is 60% busy.

use rayon::prelude::*;
use staintrace_simulator::{Job, Row};

use super::*;
use crate::kinds::{Dossier, analyze};
use crate::testing::summary_of;

const PAIRS: u64 = 200;

/// Every other job traces every row of one lane, where latencies are most strongly correlated.
fn job(pair: u64, seed: u64) -> Job {
    let is_dense = pair.is_multiple_of(2);
    let lanes = if is_dense { 1 } else { 4 };
    let sample_interval = if is_dense { 1 } else { 5 };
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
    let job = Job::default();
    let dossier = Dossier::default();
    let current = summary_of(&job, current);
    let measures: Vec<Measure> = metrics
        .iter()
        .map(|metric| metric.parse().unwrap())
        .collect();
    let snapshot = |rows: &Vec<Row>| {
        Snapshot::of(
            &analyze(&summary_of(&job, rows), &dossier),
            Terms::measures(&measures),
        )
    };
    let earlier = Vec::from_iter(baselines.iter().map(snapshot));
    let terms = Terms {
        earlier: &earlier,
        is_history: false,
        is_excerpt: false,
        measures: &measures,
        tolerance: 0.1,
    };
    let current = analyze(&current, &dossier);
    let run = Snapshot::of(&current, Terms::measures(&measures));
    let checks = Comparison::of(&current, run, &terms, Vec::new())
        .unwrap()
        .checks;
    let statuses = checks.iter().map(|check| check.judgement.status());
    statuses.max().unwrap()
}

/// Only the slower half changes: the percentile grows by the factor, and the median not at all.
fn with_longer_tail(rows: &[Row], per_mille: usize, factor: f64) -> Vec<Row> {
    let at_ns = percentile_ns(rows, per_mille) as f64;
    let median_ns = percentile_ns(rows, 500);
    let stretch_factor = (at_ns * factor - median_ns as f64) / (at_ns - median_ns as f64);
    let mut rows = rows.to_vec();
    stretch(&mut rows, median_ns, stretch_factor);
    rows
}

/// What the comparison makes of one run, and of two worse forms of it.
struct Trial {
    unchanged: Status,
    unchanged_by_stage: Status,
    p95_half_again: Status,
    p99_doubled: Status,
}

fn trial(pair: u64) -> Trial {
    let baseline = [job(pair, 0).simulate()];
    let rows = job(pair, 1).simulate();
    let by_default = |rows: &[Row]| status(rows, &baseline, &[]);
    Trial {
        unchanged: by_default(&rows),
        unchanged_by_stage: status(&rows, &baseline, &["queue.p95", "sink.p99", "mean"]),
        p95_half_again: by_default(&with_longer_tail(&rows, 950, 1.5)),
        p99_doubled: by_default(&with_longer_tail(&rows, 990, 2.0)),
    }
}

#[test]
fn false_alarms_are_rare_and_regressions_are_caught() {
    let trials: Vec<Trial> = (0..PAIRS).into_par_iter().map(trial).collect();
    let count =
        |wanted: fn(&Trial) -> bool| trials.iter().filter(|trial| wanted(trial)).count() as u64;
    let alarms = [
        count(|trial| trial.unchanged != Status::Pass),
        count(|trial| trial.unchanged_by_stage != Status::Pass),
    ];
    let caught = [
        count(|trial| trial.p95_half_again == Status::Fail),
        count(|trial| trial.p99_doubled == Status::Fail),
    ];
    println!(
        "of {PAIRS} pairs: false alarms {alarms:?} (usual metrics, stages), caught {caught:?} (p95 +50%, p99 doubled)"
    );
    assert!(alarms.iter().all(|alarms| alarms * 50 <= PAIRS));
    assert!(caught.iter().all(|caught| caught * 100 >= PAIRS * 95));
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
    assert_eq!(
        status(&run(4, 1.8), &baselines, &["p95"]),
        Status::Inconclusive
    );
    assert_eq!(status(&run(4, 1.5), &baselines, &["p95"]), Status::Pass);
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
