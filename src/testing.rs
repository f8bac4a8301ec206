//! Helpers for the unit tests.

use proptest::test_runner::{Config, RngSeed};
use staintrace_simulator::{Job, Row};

use crate::analysis::{self};
use crate::kinds::{Dossier, analyze, new_summary};
use crate::model::{
    KeptRecord, MILLISECOND_NS, Origin, Record, SECOND_NS, Source, StampKind, TaskId, Timeline,
    TraceId,
};
use crate::summary::{Fold, Summary};

/// 2026-03-02 08:00:00 UTC.
pub const START_NS: u64 = 1_772_438_400 * SECOND_NS;

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

/// How many simulated jobs of each kind are scored.
pub fn seeds() -> u64 {
    std::env::var("STAINTRACE_SEEDS").map_or(16, |seeds| seeds.parse().unwrap())
}

pub fn record_taking_ms(ms: u64) -> KeptRecord {
    let mut timeline = Timeline::default();
    timeline.stamp(StampKind::SOURCE_EMIT, TaskId(1), START_NS);
    timeline.stamp(
        StampKind::SINK_WRITE_DONE,
        TaskId(1),
        START_NS + ms * MILLISECOND_NS,
    );
    timeline.assemble(TaskId(1));
    let origin = Origin::whole_file(Source::new("test".into()));
    KeptRecord {
        job: "job".into(),
        group: "table".into(),
        task: TaskId(1),
        trace_id: TraceId(1),
        timeline,
        origin,
    }
}

pub fn add_rows(summary: &mut Summary, job: &Job, rows: &[Row]) {
    let mut timeline = Timeline::default();
    let mut origin = Origin::whole_file(Source::new("simulated".into()));
    for row in rows {
        origin.line_in_chunk += 1;
        timeline.clear();
        for stamp in &row.stamps {
            timeline.stamp(
                StampKind::from_code(stamp.code.into()).unwrap(),
                TaskId(stamp.task),
                stamp.time_ns,
            );
        }
        let table = job.table_name(row.table);
        let task = TaskId(row.stamps.last().unwrap().task);
        timeline.assemble(task);
        let trace_id = TraceId(row.trace_id.into());
        summary.add(&Record {
            job: &job.id,
            group: &table,
            task,
            trace_id,
            timeline: &timeline,
            origin: &origin,
        });
    }
}

pub fn summary_of(job: &Job, rows: &[Row]) -> Summary {
    let mut summary = new_summary();
    add_rows(&mut summary, job, rows);
    summary.settle();
    summary
}

/// Lets `look` see the analysis of these rows as one job.
pub fn diagnose<T>(job: &Job, rows: &[Row], look: impl FnOnce(&analysis::Job<'_>) -> T) -> T {
    let summary = summary_of(job, rows);
    let dossier = Dossier::default();
    look(&analyze(&summary, &dossier).jobs[0])
}

pub fn finding_kinds(job: &analysis::Job<'_>) -> Vec<&'static str> {
    let findings = &job.diagnosis.findings;
    findings.iter().map(|finding| finding.kind()).collect()
}
