//! A record that an output points to.

use compact_str::CompactString;
use serde::{Serialize, Serializer};

use super::numbers::{as_ms, as_time};
use crate::model::{Clock, KeptRecord, Outcome, Record, TaskId, TraceId};

/// Enough to name a record and to find it in the input. Names are as the input has them, and not yet safe to show.
#[derive(Clone, Debug, Serialize)]
pub struct RecordHead {
    pub trace_id: TraceId,
    /// One stamp gives no latency.
    #[serde(rename = "latency_ms", serialize_with = "as_ms")]
    pub latency_ns: Option<u64>,
    pub file: CompactString,
    pub line: Option<u64>,
    pub job: CompactString,
    /// The job's id, unless it has a name.
    #[serde(skip)]
    pub job_name: CompactString,
    #[serde(rename = "table")]
    pub group: CompactString,
    pub task: TaskId,
    #[serde(rename = "start", serialize_with = "as_time")]
    pub start_ns: u64,
    /// Where its job numbers its records.
    #[serde(rename = "batch", skip_serializing_if = "Option::is_none")]
    pub number: Option<u64>,
    #[serde(skip)]
    pub clock: Clock,
    #[serde(skip)]
    pub outcome: Outcome,
}

impl RecordHead {
    pub fn of(record: &Record<'_>) -> Self {
        let timeline = record.timeline;
        Self {
            trace_id: record.trace_id,
            job: record.job.into(),
            job_name: record.job_name().into(),
            group: record.group.into(),
            task: record.task,
            number: timeline.number(),
            file: record.origin.file().into(),
            line: record.origin.line(),
            start_ns: timeline.start_ns(),
            latency_ns: timeline.latency_ns(),
            clock: timeline.clock,
            outcome: timeline.outcome,
        }
    }
}

impl Serialize for KeptRecord {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        RecordHead::of(&self.as_record()).serialize(out)
    }
}
