//! One record, as every output shows it.

use std::collections::BTreeMap;

use compact_str::CompactString;
use serde_json::value::RawValue;

use crate::language::Message;
use crate::model::{Clock, Outcome, Record, Span, StageId, StampKind, TaskId, TraceId};

/// Enough to name a record and to find it in the input. Names are as the input has them, and not yet safe to show.
#[derive(Clone, Debug)]
pub struct RecordHead {
    pub trace_id: TraceId,
    pub job: CompactString,
    /// The job's id, unless it has a name.
    pub job_name: CompactString,
    pub group: CompactString,
    pub task: TaskId,
    /// Where its job numbers its records.
    pub number: Option<u64>,
    pub file: CompactString,
    pub line: Option<u64>,
    pub start_ns: u64,
    /// One stamp gives no latency.
    pub latency_ns: Option<u64>,
    pub clock: Clock,
    pub outcome: Outcome,
}

#[derive(Clone, Debug)]
pub struct FullRecord {
    pub head: RecordHead,
    pub stages: Vec<StageTime>,
    /// The largest amount by which a stamp precedes the one before it.
    pub step_back_ns: u64,
    pub details: Details,
    /// What the diagnosis has to say of it, such as that its run died after it.
    pub remark: Option<Message>,
    workers: BTreeMap<TaskId, String>,
}

#[derive(Clone, Copy, Debug)]
pub struct StageTime {
    pub stage: StageId,
    /// The task that it ended in.
    pub task: TaskId,
    pub duration_ns: u64,
}

/// What a kind knows of a record beyond its stages. A renderer shows the parts that are not empty.
#[derive(Clone, Debug, Default)]
pub struct Details {
    pub stamps: Vec<Stamp>,
    /// Each parent before its children, and the root first.
    pub spans: Vec<SpanRow>,
    /// How many of the least important spans of a very large trace are left out.
    pub unshown_spans: u64,
    pub input_rows: Option<u64>,
    pub table: Option<Box<OwnTable>>,
    /// What its producer reported of it, for the JSON.
    pub progress: Option<Box<RawValue>>,
}

/// The parts of a record that are no stages, such as its operators.
#[derive(Clone, Debug)]
pub struct OwnTable {
    /// The page has the title, and the terminal the footnote.
    pub title: Message,
    pub footnote: Message,
    /// The first has the rows' names, and the others figures.
    pub columns: Vec<OwnColumn>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Clone, Debug)]
pub struct OwnColumn {
    pub on_terminal: Message,
    /// `None` where the page leaves the column out.
    pub on_page: Option<Message>,
}

#[derive(Clone, Copy, Debug)]
pub struct Stamp {
    pub kind: StampKind,
    pub task: TaskId,
    pub time_ns: u64,
    /// The first stamp ends no stage.
    pub stage: Option<StageId>,
    /// No task had the record during that stage.
    pub ends_a_wait: bool,
}

/// A row of a nested waterfall.
#[derive(Clone, Debug)]
pub struct SpanRow {
    pub span: Span,
    /// The name of its stage.
    pub label: String,
    pub depth: u32,
    /// Its own time on the critical path.
    pub critical_ns: u64,
    /// It does not descend from the root.
    pub is_orphan: bool,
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

impl FullRecord {
    pub fn of(record: &Record<'_>) -> Self {
        let stages = record.timeline.stages().iter().map(|step| StageTime {
            stage: step.stage(),
            task: step.task,
            duration_ns: step.duration_ns,
        });
        Self {
            head: RecordHead::of(record),
            stages: stages.collect(),
            step_back_ns: record.timeline.step_back_ns,
            details: record.timeline.kind().producer().details(record.timeline),
            remark: None,
            workers: BTreeMap::new(),
        }
    }

    /// Adds the workers that its tasks ran on.
    pub fn on_workers<'a>(mut self, worker_of: impl Fn(TaskId) -> Option<&'a str>) -> Self {
        let stamped_tasks = self.details.stamps.iter().map(|stamp| stamp.task);
        self.workers = stamped_tasks
            .chain([self.head.task])
            .filter_map(|task| Some((task, worker_of(task)?.to_owned())))
            .collect();
        self
    }

    pub fn worker(&self, task: TaskId) -> Option<&str> {
        self.workers.get(&task).map(String::as_str)
    }

    /// Only stamps say which task had a record.
    pub fn has_tasks(&self) -> bool {
        !self.details.stamps.is_empty()
    }

    /// `None` where no stage took any time.
    pub fn longest_stage(&self) -> Option<&StageTime> {
        self.stages
            .iter()
            .filter(|time| time.duration_ns > 0)
            .max_by_key(|time| time.duration_ns)
    }
}

impl SpanRow {
    pub fn is_critical(&self) -> bool {
        self.critical_ns > 0
    }
}
