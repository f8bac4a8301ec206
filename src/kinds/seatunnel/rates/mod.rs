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
pub use pace::{Backlog, ENGINE_QUEUE_ROWS, Pace};
pub use route::{Route, Step};

use crate::model::SECOND_NS;
use crate::report::{Basis, LaneRate, OverTime, TableRate, Throughput};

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
