//! One record.

use serde::Serialize;

use super::Milliseconds;
use crate::model::{Batch, Record, ShownSpan, timestamp};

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
    #[serde(skip_serializing_if = "Option::is_none")]
    batch: Option<u64>,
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
            batch: record.timeline.batch().map(|batch| batch.id),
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
    #[serde(skip_serializing_if = "Option::is_none")]
    progress: Option<&'a Batch>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    spans: Vec<serde_json::Value>,
}

fn span(
    ShownSpan {
        span,
        depth,
        critical_ns,
        is_orphan,
    }: &ShownSpan,
) -> serde_json::Value {
    let events = span
        .events()
        .iter()
        .map(|it| serde_json::json!({"name": it.text, "time_unix_nano": it.time_ns.to_string()}));
    serde_json::json!({
        "span_id": format!("{:016x}", span.id),
        "parent_span_id": (span.parent != 0).then(|| format!("{:016x}", span.parent)),
        "service": span.service,
        "name": span.name,
        "depth": depth,
        "orphan": is_orphan,
        "start_unix_nano": span.start_ns.to_string(),
        "duration_ms": Milliseconds::of(span.duration_ns()),
        "critical_ms": Milliseconds::of(*critical_ns),
        "error": span.error(),
        "events": Vec::from_iter(events),
    })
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
        let stages = timeline.stages().iter().map(|it| StageTime {
            name: it.stage().to_string(),
            duration_ms: Milliseconds::of(it.duration_ns),
        });
        let stamps = timeline
            .stamps()
            .iter()
            .filter(|_| timeline.anatomy.is_none())
            .map(|it| Stamp {
                name: it.kind.name(),
                task: it.task.to_string(),
                time_unix_nano: it.time_ns.to_string(),
            });
        Self {
            head: Example::of(record),
            outcome: timeline.outcome.name(),
            stages: stages.collect(),
            stamps: stamps.collect(),
            progress: timeline.batch(),
            spans: timeline
                .trace()
                .iter()
                .flat_map(|trace| &trace.spans)
                .map(span)
                .collect(),
        }
    }
}
