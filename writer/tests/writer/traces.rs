//! Sampling, stamping and settings.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use staintrace_writer::{EngineSettings, Error, JobSettings, Outcome, Stamp, Tracer};

use crate::support::*;

fn sampled_rows(engine: EngineSettings, job: JobSettings, rows: u64) -> Vec<u64> {
    let (tracer, _guard) = Tracer::builder("job", engine, job).start().unwrap();
    let mut sampler = tracer.sampler(1);
    (1..=rows)
        .filter(|_| sampler.sample().is_sampled())
        .collect()
}

#[test]
fn both_switches_have_to_be_on_and_the_jobs_interval_wins() {
    let engine = |enabled| {
        settings(|engine| {
            engine.enabled = enabled;
            engine.sample_interval = 4;
        })
    };
    assert_eq!(
        sampled_rows(engine(true), JobSettings::enabled(), 10),
        [4, 8]
    );
    assert_eq!(
        sampled_rows(engine(true), JobSettings::every(3), 10),
        [3, 6, 9]
    );
    assert!(sampled_rows(engine(false), JobSettings::every(1), 10).is_empty());
    assert!(sampled_rows(engine(true), JobSettings::default(), 10).is_empty());
}

#[test]
fn jitter_keeps_the_rate_and_reaches_every_place_in_a_batch() {
    let rows = sampled_rows(
        settings(|engine| engine.sample_jitter = 0.2),
        JobSettings::every(50),
        1_000_000,
    );
    assert!((19_800..20_200).contains(&rows.len()), "{}", rows.len());
    assert!(
        rows.windows(2)
            .all(|pair| (40..=60).contains(&(pair[1] - pair[0])))
    );
    assert!((0..50).all(|place| rows.iter().any(|row| row % 50 == place)));
}

#[test]
fn samplers_share_one_cap_for_each_second() {
    let now_ns = Arc::new(AtomicU64::new(START_NS));
    let clock = now_ns.clone();
    let builder = every_row(|engine| engine.max_traces_per_second_per_worker = 50)
        .clock(move || clock.load(Relaxed));
    let (tracer, _guard) = builder.start().unwrap();
    for step_ns in [0, 999_999_999, 1] {
        now_ns.fetch_add(step_ns, Relaxed);
        std::thread::scope(|scope| {
            (0..4).for_each(|_| _ = scope.spawn(|| finish_traces(&tracer, 100)))
        });
    }
    assert_eq!(
        (tracer.counters().sampled, tracer.counters().throttled),
        (100, 1_100)
    );
}

#[test]
fn stamps_past_the_limit_are_left_out_and_counted_once() {
    let memory = Memory::default();
    let (tracer, guard) = every_row(|engine| engine.max_entries_per_trace = 3)
        .sink("m", memory.clone())
        .start()
        .unwrap();
    let mut trace = tracer.sampler(1).sample();
    (0..5).for_each(|_| trace.stamp(Stamp::QUEUE_IN, 1));
    tracer
        .resume(&trace.to_bytes())
        .unwrap()
        .finish(Outcome::Written, "t", 2);
    assert_eq!(guard.shutdown(PATIENCE).unwrap().truncated, 1);
    assert_eq!(memory.codes(), [[1, 2, 2]]);
}

#[test]
fn a_split_keeps_the_trace_on_the_first_output_unless_told_otherwise() {
    for (propagate, expected) in [(false, [true, false, false]), (true, [true; 3])] {
        let (tracer, _guard) = every_row(|engine| engine.propagate_to_all_splits = propagate)
            .start()
            .unwrap();
        let outputs = tracer.sampler(1).sample().split().take(3);
        assert_eq!(
            outputs.map(|trace| trace.is_sampled()).collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn siblings_share_an_id_and_no_later_stamp() {
    let memory = Memory::default();
    let (tracer, guard) = every_row(|_| {}).sink("m", memory.clone()).start().unwrap();
    let mut first = tracer.sampler(1).sample();
    let second = first.clone();
    first.stamp(Stamp::QUEUE_OUT, 2);
    std::thread::spawn(|| first.finish(Outcome::Routed, "a", 2))
        .join()
        .unwrap();
    second.finish(Outcome::Dropped, "b", 3);
    guard.shutdown(PATIENCE).unwrap();
    assert_eq!(memory.codes(), [vec![1, 3, 221], vec![1, 222]]);
    assert_eq!(memory.traces()[0].id(), memory.traces()[1].id());
}

#[test]
fn stamps_do_not_follow_a_clock_backwards() {
    let memory = Memory::default();
    let now_ns = AtomicU64::new(START_NS);
    let builder = every_row(|_| {})
        .clock(move || now_ns.fetch_sub(7, Relaxed))
        .sink("m", memory.clone());
    let (tracer, guard) = builder.start().unwrap();
    finish_traces(&tracer, 1);
    guard.shutdown(PATIENCE).unwrap();
    let entries = &memory.traces()[0].entries;
    assert_eq!(entries[0].time_ns, entries[1].time_ns);
}

/// Version 1 of the bytes: trace 0xab, with SOURCE_EMIT by task -1 at `START_NS`.
const STORED: &[u8] = include_bytes!("../data/trace-v1.bin");

#[test]
fn stored_bytes_resume_and_another_clocks_skew_stays_visible() {
    let memory = Memory::default();
    let (tracer, guard) = every_row(|_| {})
        .clock(|| START_NS - 5)
        .sink("m", memory.clone())
        .start()
        .unwrap();
    let trace = tracer.resume(STORED).unwrap();
    assert_eq!(trace.to_bytes(), STORED);
    trace.finish(Outcome::Written, "t", 2);
    guard.shutdown(PATIENCE).unwrap();
    let trace = &memory.traces()[0];
    let entries: Vec<_> = trace
        .entries
        .iter()
        .map(|entry| (entry.stamp, entry.task, entry.time_ns))
        .collect();
    assert_eq!(
        entries,
        [
            (Stamp::SOURCE_EMIT, -1, START_NS),
            (Stamp::SINK_WRITE_DONE, 2, START_NS - 5)
        ]
    );
    assert_eq!(trace.id(), 0xab);
}

#[test]
fn damaged_bytes_are_refused() {
    let (tracer, _guard) = every_row(|_| {}).start().unwrap();
    assert!(!tracer.resume(&[]).unwrap().is_sampled());
    let cut = (1..STORED.len()).map(|length| STORED[..length].to_vec());
    for bytes in cut.chain([
        [STORED, &[0]].concat(),
        [&[2], &STORED[1..]].concat(),
        [&[1, 0], &[0; 10][..]].concat(),
    ]) {
        assert!(
            matches!(tracer.resume(&bytes), Err(Error::InvalidBytes(_))),
            "{bytes:?}"
        );
    }
}

#[test]
fn every_setting_has_staintraces_name_and_default() {
    let describe = |yaml: &str| {
        let engine: EngineSettings = serde_norway::from_str(yaml).unwrap();
        let sampling = (
            engine.enabled,
            engine.sample_interval,
            engine.sample_jitter,
            engine.max_traces_per_second_per_worker,
        );
        let files = (
            engine.file_base_path,
            engine.file_max_events_per_file,
            engine.file_max_size_mb,
            engine.file_flush_interval_seconds,
        );
        format!(
            "{sampling:?} {} {} {files:?}",
            engine.max_entries_per_trace, engine.propagate_to_all_splits
        )
    };
    assert_eq!(
        describe("backup-count: 1"),
        "(false, 100000, 0.0, 50) 32 false (None, 10000, 10, 10)"
    );
    let all = "enabled: true, sample-interval: 1, sample-jitter: 0.5, max-traces-per-second-per-worker: 2, \
        max-entries-per-trace: 3, propagate-to-all-splits: true, file-base-path: /t, file-max-events-per-file: 4, \
        file-max-size-mb: 5, file-flush-interval-seconds: 6";
    let yaml: String = all
        .split(", ")
        .map(|setting| format!("stain-trace-{setting}\n"))
        .collect();
    assert_eq!(
        describe(&yaml),
        "(true, 1, 0.5, 2) 3 true (Some(\"/t\"), 4, 5, 6)"
    );
    assert_eq!(
        serde_norway::from_str::<JobSettings>("{enabled: true, sample_interval: 7}").unwrap(),
        JobSettings::every(7)
    );
}

#[test]
fn unsafe_job_ids_and_senseless_settings_are_refused() {
    for id in [
        "",
        ".",
        "..",
        "../up",
        "/root",
        "a/b",
        "a\\b",
        "a\0",
        "C:",
        &"x".repeat(201),
    ] {
        let started = Tracer::builder(id, settings(|_| {}), JobSettings::enabled()).start();
        assert!(matches!(started, Err(Error::InvalidJobId(_))), "{id}");
    }
    let started = Tracer::builder("job", settings(|_| {}), JobSettings::every(0)).start();
    assert!(matches!(started, Err(Error::InvalidSetting(_))));
    assert!(matches!(
        every_row(|engine| engine.sample_jitter = f64::NAN).start(),
        Err(Error::InvalidSetting(_))
    ));
}

#[test]
fn a_row_is_unfinished_until_one_of_its_clones_is_finished_or_handed_on() {
    let (tracer, guard) = every_row(|_| {}).start().unwrap();
    let mut sampler = tracer.sampler(1);
    let [lost, cloned, handed_on, _still_held] = [(); 4].map(|()| sampler.sample());
    assert_eq!(tracer.counters().unfinished, 4);
    drop((lost.clone(), lost));
    for task in [2, 3] {
        cloned.clone().finish(Outcome::Written, "t", task);
    }
    let bytes = handed_on.to_bytes();
    assert_eq!(tracer.counters().unfinished, 2);
    drop(tracer.resume(&bytes).unwrap());
    assert_eq!(guard.shutdown(PATIENCE).unwrap().unfinished, 3);
}

#[test]
fn a_stages_name_is_refused_if_the_analyzer_would_misread_it() {
    let own = Stamp::from_code(7);
    for (stamp, name) in [
        (Stamp::QUEUE_IN, "mine"),
        (own, "queue_in"),
        (own, ""),
        (own, "say \"hi\""),
    ] {
        let started = every_row(|_| {}).name_stage(stamp, name).start();
        assert!(matches!(started, Err(Error::InvalidSetting(_))), "{name}");
    }
}
