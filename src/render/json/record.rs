//! One record.

use serde::Serialize;

use super::Milliseconds;
use crate::model::{Record, timestamp};

#[derive(Serialize)]
pub struct Example<'a> {
    trace_id: String,
    latency_ms: Option<Milliseconds>,
    file: &'a str,
    line: Option<u64>,
    job: &'a str,
    table: &'a str,
    task: String,
    start: String,
}

impl<'a> Example<'a> {
    pub fn of(record: &Record<'a>) -> Self {
        Self {
            trace_id: record.trace_id.to_string(),
            latency_ms: record.timeline.latency_ns().map(Milliseconds::of),
            file: record.origin.file(),
            line: record.origin.line(),
            job: record.job,
            table: record.table,
            task: record.task.to_string(),
            start: timestamp(record.timeline.start_ns()).to_string(),
        }
    }
}

/// A record with its stages and stamps.
#[derive(Serialize)]
pub struct RecordReport<'a> {
    #[serde(flatten)]
    head: Example<'a>,
    outcome: &'static str,
    stages: Vec<StageTime>,
    stamps: Vec<Stamp>,
}

#[derive(Serialize)]
struct StageTime {
    name: String,
    duration_ms: Milliseconds,
}

#[derive(Serialize)]
struct Stamp {
    name: &'static str,
    task: String,
    time_unix_nano: String,
}

impl<'a> RecordReport<'a> {
    pub fn of(record: &Record<'a>) -> Self {
        let timeline = record.timeline;
        let stages = timeline
            .stages()
            .iter()
            .map(|it| StageTime { name: it.stage().to_string(), duration_ms: Milliseconds::of(it.duration_ns) });
        let stamps = timeline.stamps().iter().map(|it| Stamp {
            name: it.kind.name(),
            task: it.task.to_string(),
            time_unix_nano: it.time_ns.to_string(),
        });
        Self {
            head: Example::of(record),
            outcome: timeline.outcome.name(),
            stages: stages.collect(),
            stamps: stamps.collect(),
        }
    }
}
