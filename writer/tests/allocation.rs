//! A program of its own with one test, because the allocator counts for the whole process.

use std::alloc::System;

use staintrace_writer::{EngineSettings, JobSettings, Outcome, Stamp, Trace, Tracer};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn an_unsampled_row_allocates_nothing() {
    let mut engine = EngineSettings::default();
    engine.enabled = true;
    let (tracer, _guard) = Tracer::builder("job", engine, JobSettings::enabled())
        .start()
        .unwrap();
    let mut sampler = tracer.sampler(1);
    // The test harness may allocate on its own thread during any one round.
    let allocations = (0..9).map(|_| {
        let region = Region::new(ALLOCATOR);
        for mut trace in (0..1_000).flat_map(|_| sampler.sample().split().take(2)) {
            trace.stamp(Stamp::QUEUE_IN, 1);
            tracer
                .resume(&trace.clone().to_bytes())
                .unwrap()
                .finish(Outcome::Written, "t", 2);
        }
        region.change().allocations
    });
    assert_eq!(allocations.min(), Some(0));
    assert_eq!(size_of::<Trace>(), size_of::<usize>());
}
