//! One timed thing: a sampled row on its way to one sink, a micro-batch, a trace or a root run.

use std::fmt;

use compact_str::CompactString;

use super::{Origin, TaskId, Timeline, same_name};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TraceId(pub u128);

impl TraceId {
    /// `{:032x}` writes each zero in front by a call of its own.
    pub fn text(self, buffer: &mut [u8; 32]) -> &str {
        hex::encode_to_slice(self.0.to_be_bytes(), buffer)
            .ok()
            .and_then(|()| str::from_utf8(buffer).ok())
            .unwrap_or_default()
    }
}

impl fmt::Display for TraceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text(&mut [0; 32]))
    }
}

impl serde::Serialize for TraceId {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.text(&mut [0; 32]))
    }
}

/// A record as a reader hands it over. It borrows the reader's buffers.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub job: &'a str,
    /// Which of its job's groups it counts in. Each kind has its own noun for a group; flags and JSON say `table`.
    pub group: &'a str,
    /// The sink task.
    pub task: TaskId,
    pub trace_id: TraceId,
    pub timeline: &'a Timeline,
    pub origin: &'a Origin,
}

/// The order among records that are otherwise equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TieBreak<'a> {
    start_ns: u64,
    trace_id: TraceId,
    origin: &'a Origin,
}

impl<'a> Record<'a> {
    #[inline]
    pub fn tie_break(&self) -> TieBreak<'a> {
        TieBreak {
            start_ns: self.timeline.start_ns(),
            trace_id: self.trace_id,
            origin: self.origin,
        }
    }

    /// Whether this is its job's id or its job's name.
    pub fn is_of_job(&self, job: &str) -> bool {
        self.job == job || self.job_name() == job
    }

    pub fn job_name(&self) -> &'a str {
        self.timeline
            .body
            .as_ref()
            .and_then(|body| body.job_name())
            .unwrap_or(self.job)
    }

    pub fn keep(&self) -> KeptRecord {
        KeptRecord {
            job: self.job.into(),
            group: self.group.into(),
            task: self.task,
            trace_id: self.trace_id,
            timeline: self.timeline.clone(),
            origin: self.origin.clone(),
        }
    }
}

/// A record that outlives the scan, as an example.
#[derive(Clone, Debug, PartialEq)]
pub struct KeptRecord {
    pub job: CompactString,
    pub group: CompactString,
    pub task: TaskId,
    pub trace_id: TraceId,
    pub timeline: Timeline,
    pub origin: Origin,
}

impl KeptRecord {
    /// Reuses the allocations: while latency is rising, every record replaces one of the slowest.
    pub fn overwrite(&mut self, record: &Record<'_>) {
        overwrite_name(&mut self.job, record.job);
        overwrite_name(&mut self.group, record.group);
        self.task = record.task;
        self.trace_id = record.trace_id;
        self.timeline.overwrite(record.timeline);
        self.origin.overwrite(record.origin);
    }

    pub fn as_record(&self) -> Record<'_> {
        Record {
            job: &self.job,
            group: &self.group,
            task: self.task,
            trace_id: self.trace_id,
            timeline: &self.timeline,
            origin: &self.origin,
        }
    }

    /// 0 for a record with one stamp.
    pub fn latency_ns(&self) -> u64 {
        self.timeline.latency_ns().unwrap_or(0)
    }
}

#[inline(always)]
fn overwrite_name(kept: &mut CompactString, name: &str) {
    if !same_name(kept.as_bytes(), name.as_bytes()) {
        kept.clear();
        kept.push_str(name);
    }
}
