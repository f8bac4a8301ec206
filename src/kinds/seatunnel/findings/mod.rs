//! Findings that compare rates. Waits would mislead: behind a full queue, every row waits.

mod costly_table;
mod from_latency;
mod idle_lanes;
mod lost_time;
mod skew;
mod slow_sink;
mod slow_table;
mod straggler;
mod wording;

use std::cmp::Reverse;
use std::ops::Range;

pub use from_latency::still_holds;
pub use slow_table::{SlowTable, find as slow_tables};

use super::account::Account;
use super::rates::{Lanes, Pace};
use super::{Advice, Evidence, WhatIf};
use crate::language::{Message, message};
use crate::model::{Component, KeptRecord, TaskId, overlap};
use crate::report::{Exhibit, Unit};

pub const MOST_OF_A_KIND: usize = 5;

/// What a finding is about. Tasks are sink tasks, and a lane is named by its source task.
#[derive(Clone, Debug)]
pub enum Subject {
    /// Several tasks only where they share a worker. The slowest is first.
    Straggler {
        tasks: Vec<TaskId>,
        worker: Option<String>,
    },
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
    /// The tasks of one sink, in all lanes.
    SlowSink {
        tasks: Vec<TaskId>,
    },
    /// A stretch of time that the job lost.
    Time {
        kind: LostTime,
        time_ns: Range<u64>,
        is_ongoing: bool,
    },
    Drift,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LostTime {
    SlowStart,
    Stall,
    Outage,
    IdleEnd,
}

/// A lane's rows a second where the finding applies, and elsewhere.
#[derive(Clone, Copy, Debug)]
pub struct RateContrast {
    pub slow_rows_per_s: f64,
    pub usual_rows_per_s: f64,
    /// How many known rows the slow rate rests on.
    pub records: usize,
}

#[derive(Clone, Debug)]
pub struct RateFinding {
    pub subject: Subject,
    /// Where it is known to lie.
    pub component: Option<Component>,
    pub contrast: Option<RateContrast>,
    /// A few words that can stand inside a sentence.
    pub clause: Message,
    pub evidence: Message,
    pub exhibit: Exhibit,
    pub advice: Advice,
    /// The job without it. `None` where the files cannot tell.
    pub what_if: Option<WhatIf>,
}

impl Subject {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Straggler { .. } => "straggler",
            Self::Skew { .. } => "skew",
            Self::IdleLanes { .. } => "idle_lanes",
            Self::SlowTable { .. } => "slow_table",
            Self::SlowSink { .. } => "slow_sink",
            Self::Time { kind, .. } => match kind {
                LostTime::SlowStart => "slow_start",
                LostTime::Stall => "incident",
                LostTime::Outage => "outage",
                LostTime::IdleEnd => "idle_end",
            },
            Self::Drift => "drift",
        }
    }

    fn covers(&self, record: &KeptRecord) -> bool {
        match self {
            Self::Straggler { tasks, .. } | Self::SlowSink { tasks } => {
                tasks.contains(&record.task)
            }
            Self::Skew { task, .. } => record.task == *task,
            Self::IdleLanes { .. } | Self::Drift => true,
            Self::SlowTable { table } => record.group == table,
            Self::Time { time_ns, .. } => {
                let start_ns = record.timeline.start_ns();
                overlap(time_ns, &(start_ns..start_ns + record.latency_ns() + 1))
            }
        }
    }
}

impl RateContrast {
    pub fn between(slow: &Pace, usual: &Pace) -> Self {
        Self {
            slow_rows_per_s: slow.rows_per_s(),
            usual_rows_per_s: usual.rows_per_s(),
            records: slow.steps,
        }
    }

    pub fn ratio(&self) -> f64 {
        self.usual_rows_per_s / self.slow_rows_per_s
    }

    fn exhibit(&self, slow: Message, usual: Message) -> Exhibit {
        Exhibit::new(message!("measure-rate-of-a-lane"), Unit::Count)
            .with_bar(slow, self.slow_rows_per_s)
            .with_bar(usual, self.usual_rows_per_s)
    }
}

/// What goes on now comes first, and then what cost the most seconds.
pub fn find(
    account: &Account<'_>,
    slow_tables: Vec<SlowTable<'_>>,
    evidence: &Evidence<'_, '_>,
) -> Vec<RateFinding> {
    let mut findings = match &account.lanes {
        Some(lanes) => among_members(lanes, slow_tables, &account.past_stalls_ns(), evidence),
        None => Vec::from_iter(idle_lanes::from_log(account, evidence)),
    };
    findings.extend(lost_time::find(account, evidence));
    findings.sort_by_key(|finding| {
        // A slow sink has no estimate: it is the limit itself.
        let saved_ns = finding
            .what_if
            .as_ref()
            .and_then(|what_if| what_if.saved_ns);
        let is_now = matches!(
            finding.subject,
            Subject::Time {
                is_ongoing: true,
                ..
            }
        );
        Reverse((is_now, saved_ns.unwrap_or(account.moving_ns())))
    });
    findings
}

/// Each rule is told what the earlier ones found, so that a second is explained once.
fn among_members(
    lanes: &Lanes<'_>,
    mut slow_tables: Vec<SlowTable<'_>>,
    stalls_ns: &[Range<u64>],
    evidence: &Evidence<'_, '_>,
) -> Vec<RateFinding> {
    let stragglers = straggler::find(lanes, &mut slow_tables, stalls_ns, evidence);
    let mut findings = Vec::from_iter(slow_tables.iter().map(|table| table.finding(lanes)));
    if findings.is_empty() && stragglers.is_empty() {
        findings = costly_table::find(lanes);
    }
    findings.extend(stragglers);
    let skew = findings
        .is_empty()
        .then(|| skew::find(lanes, evidence))
        .flatten();
    let idle_lanes = idle_lanes::find(lanes, skew.is_some(), evidence);
    findings.extend(skew.into_iter().chain(idle_lanes));
    findings.extend(slow_sink::find(lanes, evidence));
    findings
}
