//! `cargo bench -p staintrace-writer`: what tracing costs a pipeline. It exits with 1 if a target is missed.

use std::alloc::System;
use std::hint::black_box;
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use staintrace_writer::{EngineSettings, Guard, JobSettings, Outcome, Sampler, Stamp, Tracer};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const RECORDS_PER_SECOND: u32 = 1_000_000;
const BURSTS_PER_SECOND: u32 = 200;
const PACED_SECONDS: u32 = 2;

fn start(interval: u64) -> (Tracer, Guard, tempfile::TempDir) {
    let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("a directory");
    let mut engine = EngineSettings::writing_to(directory.path());
    engine.max_traces_per_second_per_worker = u32::MAX;
    let (tracer, guard) = Tracer::builder("bench", engine, JobSettings::every(interval))
        .start()
        .expect("valid settings");
    (tracer, guard, directory)
}

/// All six stamps. The trace goes through memory at the queue, as it would between two threads.
#[inline(always)]
fn trace_record(sampler: &mut Sampler) {
    let mut trace = sampler.sample();
    trace.stamp(Stamp::TRANSFORM_IN, 1_000_200_000_000);
    trace.stamp(Stamp::TRANSFORM_OUT, 1_000_200_000_000);
    trace.stamp(Stamp::QUEUE_IN, 1_000_200_000_000);
    let mut trace = black_box(trace);
    trace.stamp(Stamp::QUEUE_OUT, 1_000_200_010_000);
    trace.finish(Outcome::Written, "shop.orders", 1_000_200_010_000);
}

fn median_of(runs: usize, measure: impl FnMut(usize) -> f64) -> f64 {
    let mut values: Vec<f64> = (0..runs).map(measure).collect();
    values.sort_by(f64::total_cmp);
    values[runs / 2]
}

fn nanoseconds_each(count: u32, mut operation: impl FnMut()) -> f64 {
    let start = Instant::now();
    (0..count).for_each(|_| operation());
    start.elapsed().as_secs_f64() * 1e9 / f64::from(count)
}

/// The process's CPU time, all threads and the kernel's part included, as a percentage of the time that passed.
fn paced_cpu_percent(mut record: impl FnMut(), finish: impl FnOnce()) -> f64 {
    let cpu = ProcessTime::now();
    let start = Instant::now();
    for burst in 1..=PACED_SECONDS * BURSTS_PER_SECOND {
        (0..RECORDS_PER_SECOND / BURSTS_PER_SECOND).for_each(|_| record());
        thread::sleep(
            (Duration::from_secs(1) * burst / BURSTS_PER_SECOND).saturating_sub(start.elapsed()),
        );
    }
    finish();
    100.0 * cpu.elapsed().as_secs_f64() / f64::from(PACED_SECONDS)
}

fn overhead_percent(interval: u64) -> f64 {
    let untraced = paced_cpu_percent(|| black_box(()), || {});
    let (tracer, guard, _directory) = start(interval);
    let mut sampler = tracer.sampler(1_000_200_000_000);
    let drain = || {
        let written = guard
            .shutdown(Duration::from_secs(10))
            .expect("no errors")
            .sinks[0]
            .written;
        assert_eq!(
            written,
            u64::from(PACED_SECONDS * RECORDS_PER_SECOND) / interval
        );
    };
    paced_cpu_percent(|| trace_record(&mut sampler), drain) - untraced
}

fn main() -> ExitCode {
    let mut missed = false;
    let mut judge = |name: &str, value: f64, most: f64| {
        println!(
            "{name:<44}{value:>9.3}   at most {most:<6}{}",
            if value <= most { "met" } else { "MISSED" }
        );
        missed |= value > most;
    };

    let (tracer, _guard, _directory) = start(u64::MAX);
    let mut sampler = tracer.sampler(1);
    let mut unsampled_ns = |_| nanoseconds_each(20_000_000, || trace_record(&mut sampler));
    judge(
        "an unsampled record, ns",
        median_of(11, &mut unsampled_ns),
        2.0,
    );
    let region = Region::new(ALLOCATOR);
    unsampled_ns(0);
    judge(
        "allocations for 20 million of them",
        region.change().allocations as f64,
        0.0,
    );

    let (tracer, _guard, _directory) = start(1);
    let mut sampler = tracer.sampler(1);
    let stamp_ns = median_of(101, |_| {
        let mut traces: Vec<_> = (0..1_000).map(|_| sampler.sample()).collect();
        nanoseconds_each(5, || {
            traces
                .iter_mut()
                .for_each(|trace| trace.stamp(Stamp::QUEUE_IN, 1))
        }) / 1_000.0
    });
    judge("a stamp, ns", stamp_ns, 50.0);

    for (interval, most) in [(100_000, 0.5), (1_000, 1.0), (100, 5.0)] {
        judge(
            &format!("CPU at 1 in {interval}, % of a core"),
            median_of(5, |_| overhead_percent(interval)),
            most,
        );
    }
    ExitCode::from(u8::from(missed))
}
