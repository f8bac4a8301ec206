//! What a set of steps shows: how fast the rows left, and how many were queued meanwhile.

use super::route::{Route, Step};
use super::{ns_for, per_second};
use crate::diagnosis::RateContrast;
use crate::stats::peers::Standing;
use crate::stats::{mean, quantile};

pub const ENGINE_QUEUE_ROWS: f64 = 2_048.0;
/// The engine's other queue. It frees its slots a batch at a time, so it is half full on average behind a slow sink.
const DISRUPTOR_ROWS: f64 = 1_024.0;
/// One long step alone is a stall, and does not make a member slow.
pub const FEWEST_STEPS: usize = 3;
pub const MOSTLY_FULL: f64 = 0.4;
/// A queue that keeps up holds fewer than this until its consumer is more than 90% busy.
const FEWEST_BACKLOG_ROWS: f64 = 10.0;
/// A queue that is known to hold rows for this much of the time has a consumer that never rests.
const NEVER_EMPTY: f64 = 0.9;

/// Rows leave in bursts, one for each batch that is written or fetched. So a short stretch may hold one pause more or
/// fewer than its rows' share, and its true rate lies between [`at_least`](Self::at_least) and
/// [`at_most`](Self::at_most).
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    pub rows: u64,
    pub ns: u64,
    pub steps: usize,
    longest_step_ns: u64,
}

impl Pace {
    pub fn of<'a>(steps: impl IntoIterator<Item = &'a Step<'a>>) -> Self {
        let paces = steps
            .into_iter()
            .map(|step| Self::of_one(step.rows, step.ns()));
        paces.sum()
    }

    pub fn of_one(rows: u64, ns: u64) -> Self {
        Self {
            rows,
            ns,
            steps: 1,
            longest_step_ns: ns,
        }
    }

    pub fn rows_per_s(&self) -> f64 {
        per_second(self.rows as f64, self.ns)
    }

    pub fn at_least(&self) -> f64 {
        per_second(
            self.rows as f64,
            self.ns.saturating_add(self.longest_step_ns),
        )
    }

    pub fn at_most(&self) -> f64 {
        per_second(self.rows as f64, self.ns - self.longest_step_ns)
    }

    pub fn against(&self, usual: &Self) -> RateContrast {
        RateContrast {
            slow_rows_per_s: self.rows_per_s(),
            usual_rows_per_s: usual.rows_per_s(),
            records: self.steps,
        }
    }

    pub fn standing<M>(members: impl IntoIterator<Item = (M, Self)>) -> Standing<M, Self> {
        /// Between the fastest that the member may have been, and the slowest that its peers may have been.
        const LEAST_RATIO: f64 = 1.6;
        Standing::of(members, Self::rows_per_s, |pace, usual| {
            pace.steps.min(usual.steps) >= FEWEST_STEPS
                && usual.at_least() >= LEAST_RATIO * pace.at_most()
        })
    }

    pub fn longest_step_ns(&self) -> u64 {
        self.longest_step_ns
    }

    /// How much longer these rows took than they would have at another rate.
    pub fn lost_ns(&self, usual_rows_per_s: f64) -> u64 {
        self.ns
            .saturating_sub(ns_for(self.rows as f64, usual_rows_per_s))
    }
}

impl std::iter::Sum for Pace {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |whole, part| Self {
            rows: whole.rows.saturating_add(part.rows),
            ns: whole.ns.saturating_add(part.ns),
            steps: whole.steps + part.steps,
            longest_step_ns: whole.longest_step_ns.max(part.longest_step_ns),
        })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Backlog {
    /// The mean over time, which by Little's law is the rate times the mean latency.
    pub rows: f64,
    /// From 0 to 1: about the part of the time for which the queue holds the source back.
    pub fullness: f64,
}

impl Backlog {
    pub fn of<'a>(
        route: &Route<'_>,
        steps: impl Iterator<Item = &'a Step<'a>> + Clone,
        is_engine: bool,
    ) -> Self {
        let ns = steps
            .clone()
            .map(|step| step.ns() as f64)
            .sum::<f64>()
            .max(1.0);
        let rows = steps
            .clone()
            .map(|step| step.rows as f64 * step.latency_ns as f64)
            .sum::<f64>()
            / ns;
        // A few rows that came at once have a rate that means nothing.
        let rows = rows.min(route.last().total as f64);
        let waiting_share = steps.map(|step| step.waiting_ns as f64).sum::<f64>() / ns;
        let fullness = if rows < FEWEST_BACKLOG_ROWS {
            0.0
        } else if waiting_share >= NEVER_EMPTY {
            // It may have room left, but it only grows.
            1.0
        } else if is_engine {
            rows / ENGINE_QUEUE_ROWS
        } else {
            rows / seen_capacity(route)
        };
        Self {
            rows,
            fullness: fullness.min(1.0),
        }
    }

    pub fn mean_of(backlogs: impl Iterator<Item = Self> + Clone) -> Self {
        Self {
            rows: mean(backlogs.clone().map(|backlog| backlog.rows)),
            fullness: mean(backlogs.map(|backlog| backlog.fullness)),
        }
    }

    pub fn is_full(&self) -> bool {
        self.fullness >= 0.75
    }

    pub fn is_mostly_full(&self) -> bool {
        self.fullness >= MOSTLY_FULL
    }

    /// The traces do not say which queue a job has, so this alone proves nothing.
    pub fn would_mostly_fill_a_disruptor(&self) -> bool {
        self.rows >= MOSTLY_FULL * DISRUPTOR_ROWS
    }

    pub fn is_empty(&self) -> bool {
        self.fullness < 0.15
    }
}

/// For queues of an unknown size: about the most that they were seen to hold.
fn seen_capacity(route: &Route<'_>) -> f64 {
    let held = route.points.iter().map(|point| route.rows_behind(point));
    quantile(held, 0.995)
        .unwrap_or(0.0)
        .max(FEWEST_BACKLOG_ROWS)
}
