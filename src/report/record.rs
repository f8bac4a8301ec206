//! One record, as every output shows it.

use std::collections::BTreeMap;

use serde::Serialize;

pub use crate::diagnosis::RecordHead;
use crate::diagnosis::numbers::as_ms;
use crate::kinds;
pub use crate::kinds::record::{Details, OwnTable, SpanRow};
use crate::language::Message;
use crate::model::{Record, StageId, TaskId};

/// `assets/download.js` writes the same JSON, and a browser test compares the two.
#[derive(Clone, Debug, Serialize)]
pub struct FullRecord {
    #[serde(flatten)]
    pub head: RecordHead,
    outcome: &'static str,
    pub stages: Vec<StageTime>,
    /// The largest amount by which a stamp precedes the one before it.
    #[serde(skip)]
    pub step_back_ns: u64,
    #[serde(flatten)]
    pub details: Details,
    /// What the diagnosis has to say of it, such as that its run died after it.
    #[serde(skip)]
    pub remark: Option<Message>,
    #[serde(skip)]
    workers: BTreeMap<TaskId, String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct StageTime {
    #[serde(rename = "name")]
    pub stage: StageId,
    /// The task that it ended in.
    #[serde(skip)]
    pub task: TaskId,
    #[serde(rename = "duration_ms", serialize_with = "as_ms")]
    pub duration_ns: u64,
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
            outcome: record.timeline.outcome.name(),
            stages: stages.collect(),
            step_back_ns: record.timeline.step_back_ns,
            details: kinds::producer(record.timeline.kind()).details(record.timeline),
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
