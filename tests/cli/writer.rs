//! What the writer crate writes, read by the analyzer.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use staintrace_simulator::Job;
use staintrace_writer::{Builder, EngineSettings, JobSettings, Outcome, Stamp, Tracer};

use crate::support::*;

/// Runs `job` with a tracer whose clock it moves by hand, and returns the analyzer's report.
fn round_trip(job: impl FnOnce(&Tracer, &dyn Fn(u64))) -> serde_json::Value {
    round_trip_with(u32::MAX, |builder| builder, job)
}

fn round_trip_with(
    cap: u32,
    set_up: fn(Builder) -> Builder,
    job: impl FnOnce(&Tracer, &dyn Fn(u64)),
) -> serde_json::Value {
    let sandbox = Sandbox::new();
    let now_ns = Arc::new(AtomicU64::new(Job::default().start_ns));
    let clock = now_ns.clone();
    let mut engine = EngineSettings::writing_to(sandbox.path("out"));
    engine.max_traces_per_second_per_worker = cap;
    engine.file_max_events_per_file = 70;
    let builder = Tracer::builder("round_trip", engine, JobSettings::every(1))
        .clock(move || clock.load(Relaxed));
    let (tracer, guard) = set_up(builder).start().unwrap();
    job(&tracer, &|ns| _ = now_ns.fetch_add(ns, Relaxed));
    guard.shutdown(Duration::from_secs(60)).unwrap();
    sandbox.json(&["out", "--strict", "--job", "round_trip"])
}

#[test]
fn figures_come_back_exactly_and_on_the_fast_path() {
    let report = round_trip(|tracer, pass| {
        for ms in 1..=200 {
            let mut trace = tracer.sampler(0).sample();
            pass(3);
            trace.stamp(Stamp::QUEUE_IN, 0);
            pass(ms * MS);
            trace.stamp(Stamp::QUEUE_OUT, i64::MAX);
            pass(MS - 3);
            trace.finish(
                if ms <= 7 {
                    Outcome::Dropped
                } else {
                    Outcome::Written
                },
                "销售.发票",
                i64::MAX,
            );
        }
    });
    assert_eq!(
        [
            &report["records"],
            &report["input"]["fast_path_lines"],
            &report["errors_dropped"]
        ],
        [200, 200, 7]
    );
    assert_eq!(
        ["min_ms", "p50_ms", "p99_ms", "max_ms"].map(|key| report["end_to_end"][key].clone()),
        [2, 101, 199, 201]
    );
    assert_eq!(
        named(&report["stages"], "enqueue")["latency"]["max_ms"],
        0.000_003
    );
    assert_eq!(report["jobs"][0]["tasks"][0]["name"], i64::MAX.to_string());
}

#[test]
fn the_ids_give_the_rows_and_their_rate() {
    let report = round_trip(|tracer, pass| {
        let mut sampler = tracer.sampler(7);
        for row in 1..=5_000 {
            pass(2 * MS + 1);
            let trace = sampler.sample();
            if row % 10 == 0 {
                trace.finish(Outcome::Written, "t", 7);
            }
        }
    });
    let throughput = &report["jobs"][0]["throughput"];
    assert_eq!([&report["records"], &throughput["rows"]], [500, 5_000]);
    assert_eq!(
        (&throughput["rows_per_s"], &throughput["lanes"][0]["task"]),
        (&500.0.into(), &"7".into())
    );
}

#[test]
fn awkward_table_names_survive() {
    let tables = ["say \"hi\" \\", "two\nlines\r\t\0", "销售.发票😀", ""];
    let report = round_trip(|tracer, _| {
        tables.iter().for_each(|table| {
            tracer
                .sampler(1)
                .sample()
                .finish(Outcome::Written, table, 2)
        })
    });
    for table in tables {
        assert_eq!(named(&report["jobs"][0]["tables"], table)["records"], 1);
    }
}

#[test]
fn both_crates_know_the_same_stamps() {
    let report = round_trip(|tracer, _| {
        for code in 0..=255 {
            let mut trace = tracer.sampler(1).sample();
            trace.stamp(Stamp::from_code(code), 1);
            trace.finish(Outcome::Written, "t", 1);
        }
    });
    assert_eq!(
        [&report["records"], &report["input"]["fast_path_lines"]],
        [256, 40]
    );
    for code in (7..=255).filter(|code| ![221, 222].contains(code)) {
        assert_eq!(
            named(
                &report["stages"],
                &Stamp::from_code(code).to_string().to_lowercase()
            )["latency"]["count"],
            1
        );
    }
}

#[test]
fn a_stage_has_the_name_that_the_job_gave_it() {
    const GEOCODED: Stamp = Stamp::from_code(40);
    let name = |builder: Builder| builder.name_stage(GEOCODED, "transform_geocode");
    let report = round_trip_with(50, name, |tracer, pass| {
        let mut trace = tracer.sampler(1).sample();
        pass(7 * MS);
        trace.stamp(GEOCODED, 1);
        trace.finish(Outcome::Written, "t", 1);
    });
    assert_eq!(
        named(&report["stages"], "transform_geocode")["latency"]["max_ms"],
        7
    );
}

#[test]
fn the_report_says_when_the_cap_held_sampling_back() {
    let note_of = |cap: u32, rows: u64, ns_a_row: u64| {
        let report = round_trip_with(
            cap,
            |builder| builder,
            |tracer, pass| {
                let mut sampler = tracer.sampler(1);
                for _ in 0..rows {
                    pass(ns_a_row);
                    sampler.sample().finish(Outcome::Written, "t", 1);
                }
            },
        );
        let mut notes = list(&report["jobs"][0]["notes"]).iter();
        notes
            .find(|note| note["kind"] == "rate_cap")
            .map(|note| note["text"].to_string())
    };
    for (cap, ns_a_row) in [(50, MS), (50, MS / 100), (120, MS), (7, 5 * MS)] {
        let note = note_of(cap, 3_000, ns_a_row).unwrap_or_default();
        assert_has(
            &note,
            &[
                &format!("cap of {cap} records a second"),
                "max-traces-per-second-per-worker",
            ],
        );
    }
    assert_eq!(
        [
            note_of(u32::MAX, 3_000, MS),
            note_of(50, 130, 20 * MS),
            note_of(50, 40, MS)
        ],
        [None, None, None]
    );
}
