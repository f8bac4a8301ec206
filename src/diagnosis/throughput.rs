//! A job's rows a second, and the picture of its pipeline.

use std::ops::Range;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::numbers::as_rounded;
use super::windows::time_keys;
use super::{TimeUse, rounded};
use crate::language::{Message, message};
use crate::model::{Component, StageId, TaskId};

#[derive(Clone, Debug, Serialize)]
pub struct Throughput {
    pub basis: Basis,
    /// Read by the source. With several sinks a row counts once.
    pub rows: u64,
    /// `None` where nothing counts them.
    pub rows_written: Option<u64>,
    /// The rows that are done with, over all of the job's time.
    #[serde(serialize_with = "as_rounded")]
    pub rows_per_s: f64,
    /// The same without the time that was lost.
    #[serde(serialize_with = "as_rounded")]
    pub moving_rows_per_s: f64,
    /// All of the job's time.
    #[serde(skip)]
    pub ns: u64,
    pub limit: Option<Limit>,
    /// By task.
    pub lanes: Vec<LaneRate>,
    /// By task.
    #[serde(skip)]
    pub sinks: Vec<SinkRate>,
    /// By name.
    pub tables: Vec<TableRate>,
    pub over_time: OverTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Traces,
    /// Its times are the client's local ones.
    Log,
    /// The agent's counts.
    Samples,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Limit {
    Source,
    Transform,
    Sink,
    /// The config sets a rate limit, and the job runs at it.
    Throttle,
    /// A log cannot tell the two apart.
    SourceOrTransform,
    Checkpoint,
    /// Pauses for garbage collection.
    Gc,
    /// All the cores are in use.
    Cpu,
}

/// A source task that read rows.
#[derive(Clone, Debug, Serialize)]
pub struct LaneRate {
    pub task: TaskId,
    pub rows: u64,
    /// While it ran.
    #[serde(serialize_with = "as_rounded")]
    pub rows_per_s: f64,
    /// Between its source and its slowest sink, on average.
    #[serde(serialize_with = "as_rounded")]
    pub rows_queued: f64,
    pub restarts: usize,
    /// For each column of the job's.
    pub over_time: Vec<Option<f64>>,
    pub threads: Threads,
}

/// What a lane's threads do while rows move.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Threads {
    pub source: TimeUse,
    /// The one behind the queue that holds the backlog. Empty where there is no queue.
    pub sink: TimeUse,
}

/// A sink task, with the rows that its lanes gave it.
#[derive(Clone, Debug)]
pub struct SinkRate {
    pub task: TaskId,
    pub rows: u64,
    pub rows_per_s: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct TableRate {
    pub name: String,
    pub rows: u64,
    /// While it was copied, where tables take turns; otherwise over the whole run. `None` for a turn too short to time.
    #[serde(serialize_with = "as_rounded")]
    pub rows_per_s: Option<f64>,
}

/// Rates in equal columns of time.
#[derive(Clone, Debug)]
pub struct OverTime {
    pub start_ns: u64,
    pub column_ns: u64,
    /// The job's rows a second in each column.
    pub total: Vec<f64>,
    /// One for each lane, in their order. A rate is `None` before its lane began and after it ended.
    pub lines: Vec<Vec<Option<f64>>>,
}

/// The parts of a pipeline, in the order in which rows pass them.
#[derive(Clone, Debug)]
pub enum Picture {
    None,
    Parts(Vec<Part>),
    /// For records that pass no such parts: the few stages that matter most.
    Stages(Vec<StageId>),
}

#[derive(Clone, Debug)]
pub struct Part {
    pub component: Component,
    /// From the config. Empty without one.
    pub plugins: String,
    /// `None` behind a transform, which may drop or add rows, unless a log counts them.
    pub rows_per_s: Option<f64>,
    /// The part of its thread's time that it takes; for a queue, how full it is. `None` where that cannot be seen.
    pub busy: Option<f64>,
    /// Of a queue, in each lane that sets the pace.
    pub rows_queued: Option<f64>,
    pub row_ns: Option<f64>,
    /// Of the records' latency. It stands in for the rates, where nothing counts the rows.
    pub spent_share: Option<f64>,
    /// Its work, and the waits for it: of the job's time where that is known, else of its records'.
    pub caused_share: f64,
    pub is_limit: bool,
}

impl Throughput {
    /// Thread dumps show a limit, and count no rows.
    pub(super) fn keys_without_rows(limit: Option<Limit>) -> serde_json::Value {
        json!({
            "basis": Basis::Samples, "limit": limit,
            "rows": null, "rows_written": null, "rows_per_s": null, "moving_rows_per_s": null,
            "lanes": [], "tables": [], "over_time": [],
        })
    }

    /// Its rows, and its rows a second. The only table has the job's own, so that the two are one figure.
    pub fn of_table(&self, name: &str) -> Option<(u64, Option<f64>)> {
        let index = self
            .tables
            .binary_search_by(|table| table.name.as_str().cmp(name))
            .ok()?;
        Some(match &self.tables[..] {
            [_] => (self.rows, Some(self.rows_per_s)),
            tables => (tables[index].rows, tables[index].rows_per_s),
        })
    }

    /// The same of a sink task.
    pub fn of_sink(&self, task: TaskId) -> Option<(u64, Option<f64>)> {
        let index = self
            .sinks
            .binary_search_by_key(&task, |sink| sink.task)
            .ok()?;
        let SinkRate {
            rows, rows_per_s, ..
        } = self.sinks[index];
        let passed_on = rows as f64 / self.lanes[0].rows.max(1) as f64;
        Some(match self.lanes[..] {
            [_] => (
                self.rows_written
                    .unwrap_or((passed_on * self.rows as f64).round() as u64),
                Some(passed_on * self.rows_per_s),
            ),
            _ => (rows, Some(rows_per_s)),
        })
    }
}

impl Limit {
    pub fn of_component(component: Component) -> Self {
        match component {
            Component::Transform => Self::Transform,
            Component::Sink => Self::Sink,
            _ => Self::Source,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Transform => "transform",
            Self::Sink => "sink",
            Self::Throttle => "rate_limit",
            Self::SourceOrTransform => "source_or_transform",
            Self::Checkpoint => "checkpoint",
            Self::Gc => "gc",
            Self::Cpu => "cpu",
        }
    }

    pub fn noun(self) -> Message {
        match self {
            Self::Source => message!("the-source"),
            Self::Transform => message!("the-transform"),
            Self::Sink => message!("the-sink"),
            Self::Throttle => message!("the-rate-limit"),
            Self::SourceOrTransform => message!("the-source-or-transform"),
            Self::Checkpoint => message!("use-checkpoint"),
            Self::Gc => message!("use-gc"),
            Self::Cpu => message!("the-cores"),
        }
    }

    pub fn component(self) -> Option<Component> {
        match self {
            Self::Source | Self::Throttle => Some(Component::Source),
            Self::Transform => Some(Component::Transform),
            Self::Sink | Self::Checkpoint => Some(Component::Sink),
            Self::SourceOrTransform | Self::Gc | Self::Cpu => None,
        }
    }

    /// To the traces and the log, it looks like a slow part.
    pub fn is_overhead(self) -> bool {
        matches!(self, Self::Checkpoint | Self::Gc | Self::Cpu)
    }
}

impl OverTime {
    pub fn column(&self, index: usize) -> Range<u64> {
        let start_ns = self.start_ns + index as u64 * self.column_ns;
        start_ns..start_ns + self.column_ns
    }
}

impl From<Limit> for &str {
    fn from(limit: Limit) -> Self {
        limit.name()
    }
}

impl Serialize for OverTime {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.total.iter().enumerate().map(|(index, &rate)| {
            let mut keys = time_keys(&self.column(index));
            keys["rows_per_s"] = json!(rounded(rate));
            keys
        }))
    }
}
