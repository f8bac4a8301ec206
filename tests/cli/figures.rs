//! The figures, against known answers and against plain sorted lists.

use std::cmp::Reverse;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use staintrace_simulator::{Cause, Job, Row};

use crate::support::*;

#[test]
fn every_timeline_rule_gives_its_known_answer() {
    let expected: Value =
        serde_json::from_slice(&std::fs::read(testdata("edge/expected.json")).unwrap()).unwrap();
    for (case, expected) in expected.as_object().unwrap() {
        let report = Sandbox::new().json(&[&testdata(&format!("edge/{case}.jsonl"))]);
        assert_eq!(report["records"], expected["records"], "{case}");
        for key in ["count", "min_ms", "p50_ms", "max_ms"] {
            assert_eq!(
                report["end_to_end"][key].as_f64(),
                expected[key].as_f64(),
                "{case} {key}"
            );
        }
        let stages = expected["stage_max_ms"].as_object().unwrap();
        assert_eq!(list(&report["stages"]).len(), stages.len(), "{case}");
        for (stage, max_ms) in stages {
            assert_eq!(
                named(&report["stages"], stage)["latency"]["max_ms"].as_f64(),
                max_ms.as_f64(),
                "{case} {stage}"
            );
        }
    }
}

#[test]
fn unusual_records_are_counted() {
    let report = Sandbox::new().json(&[&testdata("edge")]);
    let counts = [
        "errors_routed",
        "errors_dropped",
        "truncated",
        "clock_stepped_back",
    ]
    .map(|key| report[key].clone());
    assert_eq!(counts, [1, 1, 2, 1]);
}

#[test]
fn a_true_100_ms_prints_as_100() {
    let text = lines_taking_ms([1, 100, 100, 100, 300]);
    assert_has(
        &Sandbox::new()
            .pipe(text.as_bytes(), &["report", "-", "--json", "-"])
            .stdout,
        &["\"p50_ms\": 100,"],
    );
    assert_has(
        &Sandbox::new()
            .pipe(text.as_bytes(), &["report", "-"])
            .stdout,
        &[" 100 ms "],
    );
}

#[test]
fn nothing_to_share_gives_zeros_and_no_latency_gives_a_bare_count() {
    let sandbox = Sandbox::new();
    sandbox.write("zeros.jsonl", lines_taking_ms([0; 40]));
    for stage in list(&sandbox.json(&["zeros.jsonl"])["stages"]) {
        assert_eq!(
            (&stage["share"], &stage["tail_share"]),
            (&json!(0.0), &json!(0.0))
        );
    }
    let mut lone = row(0, [0; 3]);
    lone.stamps.truncate(1);
    sandbox.write("lone.jsonl", lines(&Job::default(), &[lone]));
    let report = sandbox.json(&["lone.jsonl", "-o", "lone.html"]);
    assert_eq!(
        (&report["records"], &report["end_to_end"]),
        (&json!(1), &json!({"count": 0}))
    );
}

fn nearest_rank(sorted: &[u64], per_mille: usize) -> u64 {
    sorted[(sorted.len() * per_mille).div_ceil(1_000) - 1]
}

#[track_caller]
fn assert_latency(found: &Value, mut values_ns: Vec<u64>, tolerance: f64) {
    values_ns.sort_unstable();
    let ms = |key: &str| found[key].as_f64().unwrap();
    assert_eq!(found["count"], values_ns.len());
    let mean_ms = values_ns.iter().sum::<u64>() as f64 / values_ns.len() as f64 / 1e6;
    let exact = [
        ("min_ms", values_ns[0] as f64 / 1e6),
        ("mean_ms", mean_ms),
        ("max_ms", nearest_rank(&values_ns, 1_000) as f64 / 1e6),
    ];
    for (key, expected) in exact {
        assert!(
            (ms(key) - expected).abs() <= expected * 1e-14,
            "{key}: {found}, not {expected}"
        );
    }
    for (key, per_mille) in [
        ("p50_ms", 500),
        ("p90_ms", 900),
        ("p95_ms", 950),
        ("p99_ms", 990),
        ("p999_ms", 999),
    ] {
        let expected = nearest_rank(&values_ns, per_mille) as f64 / 1e6;
        assert!(
            (ms(key) - expected).abs() <= expected * tolerance,
            "{key}: {found}, not {expected}"
        );
    }
}

/// Each stage's part of the difference between the mean slow record and the mean typical one.
fn tail_shares(records: &[[u64; 3]]) -> [f64; 3] {
    let total = |stages: &[u64; 3]| stages.iter().sum::<u64>();
    let mut totals: Vec<u64> = records.iter().map(total).collect();
    totals.sort_unstable();
    let thresholds = [990, 950, 900].map(|per_mille| nearest_rank(&totals, per_mille));
    let enough = |threshold: &u64| totals.iter().filter(|&ns| ns >= threshold).count() >= 30;
    let slow_ns = thresholds.into_iter().find(enough).unwrap_or(thresholds[2]);
    let typical_ns = nearest_rank(&totals, 500);
    let mean = |stage: usize, wanted: &dyn Fn(u64) -> bool| {
        let values: Vec<u64> = records
            .iter()
            .filter(|stages| wanted(total(stages)))
            .map(|stages| stages[stage])
            .collect();
        values.iter().sum::<u64>() as f64 / values.len() as f64
    };
    let excess = [0, 1, 2]
        .map(|stage| mean(stage, &|ns| ns >= slow_ns) - mean(stage, &|ns| ns <= typical_ns));
    excess.map(|part| {
        if part == 0.0 {
            0.0
        } else {
            part / excess.iter().sum::<f64>()
        }
    })
}

fn compare_with_sorted_lists(records: &[[u64; 3]], tolerance: f64) -> Value {
    let rows: Vec<Row> = (0..)
        .zip(records)
        .map(|(index, &stages)| row(index * 37, stages))
        .collect();
    let (first, second) = rows.split_at(rows.len() / 3);
    let text = lines(&short_job("a"), first) + &lines(&short_job("b"), second);
    let report = Sandbox::new()
        .pipe(text.as_bytes(), &["report", "-", "--json", "-"])
        .json();
    for (figures, rows) in [
        (&report, &rows[..]),
        (&report["jobs"][0], first),
        (&report["jobs"][1], second),
    ] {
        assert_latency(
            &figures["end_to_end"],
            rows.iter().map(Row::latency_ns).collect(),
            tolerance,
        );
    }
    let total_ns: u64 = records.as_flattened().iter().sum();
    for (index, name) in ["enqueue", "queue", "sink"].into_iter().enumerate() {
        let stage = named(&report["stages"], name);
        let values = records.iter().map(|stages| stages[index]);
        let share = values.clone().sum::<u64>() as f64 / total_ns as f64;
        assert!((stage["share"].as_f64().unwrap() - share).abs() < 1e-12);
        assert_latency(&stage["latency"], values.collect(), tolerance);
    }
    let mut lines_by_latency: Vec<usize> = (1..=rows.len()).collect();
    lines_by_latency.sort_by_key(|line| Reverse(rows[line - 1].latency_ns()));
    for (found, line) in list(&report["slowest"]).iter().zip(lines_by_latency) {
        assert_eq!(
            (&found["line"], &found["trace_id"]),
            (
                &json!(line),
                &json!(format!("{:032x}", rows[line - 1].trace_id))
            )
        );
    }
    report
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn millisecond_figures_are_exact(records in prop::collection::vec([0..3_u64, 0..700_u64, 1..290_u64], 3..4_000)) {
        let records: Vec<_> = records.iter().map(|stages_ms| stages_ms.map(|ms| ms * MS)).collect();
        let report = compare_with_sorted_lists(&records, 0.0);
        for (name, expected) in ["enqueue", "queue", "sink"].into_iter().zip(tail_shares(&records)) {
            prop_assert!((named(&report["stages"], name)["tail_share"].as_f64().unwrap() - expected).abs() < 1e-9);
        }
    }

    #[test]
    fn nanosecond_figures_are_within_a_thousandth(
        records in prop::collection::vec([0..900_u64, 0..3_600_000 * MS, 1..5 * MS], 3..2_000),
    ) {
        compare_with_sorted_lists(&records, 0.001);
    }
}

#[test]
fn tables_tasks_and_windows_each_account_for_every_record() {
    let sandbox = Sandbox::new();
    let job = Job {
        cause: Cause::SlowTable {
            table: 3,
            factor: 20.0,
        },
        ..short_job("j")
    };
    let rows = sandbox.add_job("in", &job);
    let report = &sandbox.json(&["in"])["jobs"][0];
    let latencies = |wanted: &dyn Fn(&Row) -> bool| {
        rows.iter()
            .filter(|row| wanted(row))
            .map(Row::latency_ns)
            .collect()
    };
    assert_latency(
        &named(&report["tables"], "仓库.shipments")["end_to_end"],
        latencies(&|row| row.table == 3),
        0.01,
    );
    let task = job.sink_task_id(1);
    let of_task = latencies(&|row| row.stamps[5].task == task);
    assert_latency(
        &named(&report["tasks"], &task.to_string())["end_to_end"],
        of_task,
        0.01,
    );
    for key in ["tables", "tasks", "windows"] {
        let counts = list(&report[key])
            .iter()
            .map(|part| part["end_to_end"]["count"].as_u64().unwrap());
        assert_eq!(counts.sum::<u64>(), rows.len() as u64, "{key}");
    }
}
