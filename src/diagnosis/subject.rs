//! What a finding is about.

use std::ops::Range;

use serde_json::{Value, json};

use super::windows::time_keys;
use super::{Milliseconds, Oddity, Order, Selection, rounded};
use crate::language::{Message, message};
use crate::model::{MICROSECOND_NS, MILLISECOND_NS, TaskId};

/// Tasks are sink tasks, the worst first. There are several only where they share a worker, or are one sink's.
#[derive(Clone, Debug)]
pub enum Subject {
    Straggler {
        tasks: Vec<TaskId>,
        worker: Option<String>,
    },
    /// A lane is named by its source task.
    Skew {
        task: TaskId,
        lane: TaskId,
        share_of_rows: f64,
    },
    IdleLanes {
        used: usize,
        lanes: usize,
    },
    SlowTable {
        table: String,
    },
    SlowSink {
        tasks: Vec<TaskId>,
    },
    Time {
        kind: LostTime,
        time_ns: Range<u64>,
        is_ongoing: bool,
    },
    Drift,
    Periodic {
        period_ns: u64,
        stalls: usize,
        stall_ns: u64,
    },
    /// Negative where the tasks' clock is behind their producers'.
    ClockSkew {
        tasks: Vec<TaskId>,
        worker: Option<String>,
        offset_ns: i64,
        records: u64,
    },
    /// `table` has the most of the job's errors.
    Errors {
        table: String,
        routed: u64,
        dropped: u64,
    },
    /// Of traces or runs. `span` is one in which a failure began.
    Failures {
        table: String,
        failed: u64,
        span: String,
        error: Option<String>,
    },
    /// What only one kind of input has. `section` is the id of one of its sections.
    Own {
        kind: &'static str,
        title: Message,
        section: &'static str,
        keys: Value,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LostTime {
    SlowStart,
    Stall,
    Outage,
    IdleEnd,
}

impl Subject {
    /// Its name in the JSON, and its title.
    pub(super) fn names(&self) -> (&'static str, Message) {
        match self {
            Self::Straggler { .. } => ("straggler", message!("title-straggler")),
            Self::Skew { .. } => ("skew", message!("title-skew")),
            Self::IdleLanes { .. } => ("idle_lanes", message!("title-idle-lanes")),
            Self::SlowTable { .. } => ("slow_table", message!("title-slow-table")),
            Self::SlowSink { .. } => ("slow_sink", message!("title-slow-sink")),
            Self::Time { kind, .. } => match kind {
                LostTime::SlowStart => ("slow_start", message!("title-slow-start")),
                LostTime::Stall => ("incident", message!("title-incident")),
                LostTime::Outage => ("outage", message!("title-outage")),
                LostTime::IdleEnd => ("idle_end", message!("title-idle-end")),
            },
            Self::Drift => ("drift", message!("title-drift")),
            Self::Periodic { .. } => ("periodic", message!("title-periodic")),
            Self::ClockSkew { .. } => ("clock_skew", message!("title-clock-skew")),
            Self::Errors { .. } => ("errors", message!("title-errors")),
            Self::Failures { .. } => ("errors", message!("title-failures")),
            Self::Own { kind, title, .. } => (kind, title.clone()),
        }
    }

    /// The table that it blames.
    pub fn table(&self) -> Option<&str> {
        match self {
            Self::SlowTable { table } | Self::Errors { table, .. } => Some(table),
            _ => None,
        }
    }

    /// The tasks that it blames.
    pub fn tasks(&self) -> &[TaskId] {
        match self {
            Self::Straggler { tasks, .. }
            | Self::SlowSink { tasks }
            | Self::ClockSkew { tasks, .. } => tasks,
            Self::Skew { task, .. } => std::slice::from_ref(task),
            _ => &[],
        }
    }

    pub fn time_ns(&self) -> Option<&Range<u64>> {
        match self {
            Self::Time { time_ns, .. } => Some(time_ns),
            _ => None,
        }
    }

    pub(super) fn selection(&self) -> Selection {
        let mut selection = Selection {
            tasks: self.tasks().to_vec(),
            table: self.table().map(String::from),
            ..Selection::default()
        };
        match self {
            // No record lies in these times, so it is those at their edge.
            Self::IdleLanes { .. }
            | Self::Time {
                kind: LostTime::SlowStart,
                ..
            } => selection.order = Order::Earliest,
            Self::Drift
            | Self::Time {
                kind: LostTime::IdleEnd,
                ..
            }
            | Self::Time {
                is_ongoing: true, ..
            } => selection.order = Order::Latest,
            Self::Time { time_ns, .. } => selection.in_flight_ns = Some(time_ns.clone()),
            Self::ClockSkew { offset_ns: ..0, .. } => {
                selection.oddity = Some(Oddity::ClockSteppedBack)
            }
            Self::Errors { .. } | Self::Failures { .. } => selection.oddity = Some(Oddity::Failed),
            _ => {}
        }
        selection
    }

    /// A finding's own, in the JSON.
    pub(super) fn keys(&self) -> Value {
        let mut keys = match self {
            Self::Straggler { tasks, worker } => json!({"tasks": tasks, "worker": worker}),
            Self::Skew {
                lane,
                share_of_rows,
                ..
            } => json!({"lane": lane, "share_of_rows": rounded(*share_of_rows)}),
            Self::IdleLanes { used, lanes } => json!({"lanes_used": used, "lanes": lanes}),
            Self::SlowTable { table } => json!({"table": table}),
            Self::SlowSink { tasks } => json!({"tasks": tasks}),
            Self::Time {
                time_ns,
                is_ongoing,
                ..
            } => {
                let whole_ms = |ns: u64| ns - ns % MILLISECOND_NS;
                let mut keys = time_keys(&(whole_ms(time_ns.start)..whole_ms(time_ns.end)));
                keys["ongoing"] = json!(is_ongoing);
                keys
            }
            Self::Drift => json!({}),
            Self::Periodic {
                period_ns,
                stalls,
                stall_ns,
            } => json!({
                "period_s": (period_ns / MICROSECOND_NS) as f64 / 1e6,
                "stalls": stalls,
                "stall_ms": Milliseconds::of(*stall_ns),
            }),
            Self::ClockSkew {
                tasks,
                worker,
                offset_ns,
                records,
            } => {
                let offset_ms = Milliseconds::of_mean(*offset_ns as f64);
                json!({"tasks": tasks, "worker": worker, "offset_ms": offset_ms, "records": records})
            }
            Self::Errors {
                table,
                routed,
                dropped,
            } => json!({"table": table, "routed": routed, "dropped": dropped}),
            Self::Failures {
                table,
                failed,
                span,
                error,
            } => json!({"table": table, "failed": failed, "span": span, "message": error}),
            Self::Own { keys, .. } => keys.clone(),
        };
        if let Some(task) = self.tasks().first() {
            keys["task"] = json!(task);
        }
        keys
    }
}
