//! Rows a second, from the row numbers in the traces or from the counts in a log.

mod crowding;
mod lane;
mod logged;
mod over_time;
mod pace;
mod route;
mod tables;

use std::ops::Range;

pub use lane::{Lane, Lanes};
pub use logged::{Doubt, Logged};
pub use over_time::OverTime;
pub use pace::{Backlog, ENGINE_QUEUE_ROWS, Pace};
pub use route::{Route, Step};

use super::Limit;
use crate::model::{SECOND_NS, TaskId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    Traces,
    /// Its times are the client's local ones.
    Log,
}

#[derive(Clone, Debug)]
pub struct Throughput {
    pub basis: Basis,
    /// Read by the source. With several sinks a row counts once.
    pub rows: u64,
    pub rows_per_s: f64,
    pub limit: Option<Limit>,
    /// By task.
    pub lanes: Vec<LaneRate>,
    /// By name.
    pub tables: Vec<TableRate>,
    pub over_time: OverTime,
}

/// A source task that read rows.
#[derive(Clone, Debug)]
pub struct LaneRate {
    pub task: TaskId,
    pub rows: u64,
    /// While it ran.
    pub rows_per_s: f64,
    /// Between its source and its slowest sink, on average.
    pub rows_queued: f64,
    pub restarts: usize,
}

#[derive(Clone, Debug)]
pub struct TableRate {
    pub name: String,
    pub rows: u64,
    /// While it was copied, where tables take turns; otherwise over the whole run. `None` for a turn too short to time.
    pub rows_per_s: Option<f64>,
}

impl Throughput {
    pub fn table(&self, name: &str) -> Option<&TableRate> {
        let index = self
            .tables
            .binary_search_by(|table| table.name.as_str().cmp(name))
            .ok()?;
        Some(&self.tables[index])
    }

    /// The positions of at most this many lines over time, in their order: the lane with the most rows, and the slowest.
    pub fn notable_lines(&self, most: usize) -> Vec<usize> {
        let mut shown: Vec<usize> = (0..self.over_time.lines.len()).collect();
        if self.lanes.len() > most {
            let heaviest = shown
                .iter()
                .copied()
                .max_by_key(|&index| self.lanes[index].rows);
            shown.sort_by(|&one, &other| {
                self.lanes[one]
                    .rows_per_s
                    .total_cmp(&self.lanes[other].rows_per_s)
            });
            shown.sort_by_key(|&index| Some(index) != heaviest);
            shown.truncate(most);
            shown.sort_unstable();
        }
        shown
    }
}

pub fn per_second(rows: f64, ns: u64) -> f64 {
    rows * SECOND_NS as f64 / ns.max(1) as f64
}

pub fn length_ns(time_ns: &Range<u64>) -> u64 {
    time_ns.end.saturating_sub(time_ns.start)
}

pub fn overlap(one_ns: &Range<u64>, other_ns: &Range<u64>) -> bool {
    one_ns.start < other_ns.end && other_ns.start < one_ns.end
}

/// The value that this part of the others lies below.
pub fn quantile(values: impl IntoIterator<Item = f64>, part: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let last = values.len().checked_sub(1)?;
    let rank = (last as f64 * part).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// The higher of the two middle values.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(values, 0.5)
}

/// How far a typical rate lies from the median one, as a part of it. `None` with too few to tell.
pub fn unevenness(rates: &[f64]) -> Option<f64> {
    const FEWEST_RATES: usize = 5;
    let usual =
        median(rates.iter().copied()).filter(|&rate| rate > 0.0 && rates.len() >= FEWEST_RATES)?;
    median(rates.iter().map(|rate| (rate / usual - 1.0).abs()))
}

/// 0 for no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len().max(1) as f64
}
