//! Helpers for the unit tests.

use proptest::test_runner::{Config, RngSeed};

use crate::model::{KeptRecord, MILLISECOND_NS, Origin, SECOND_NS, Source, StampKind, TaskId, Timeline, TraceId};

/// 2026-03-02 08:00:00 UTC.
pub const START_NS: u64 = 1_772_438_400 * SECOND_NS;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub fn record_taking_ms(ms: u64) -> KeptRecord {
    let mut timeline = Timeline::default();
    timeline.stamp(StampKind::SOURCE_EMIT, TaskId(1), START_NS);
    timeline.stamp(StampKind::SINK_WRITE_DONE, TaskId(1), START_NS + ms * MILLISECOND_NS);
    timeline.assemble(TaskId(1));
    let origin = Origin::whole_file(Source::new("test".into()));
    KeptRecord { job: "job".into(), table: "table".into(), task: TaskId(1), trace_id: TraceId(1), timeline, origin }
}
