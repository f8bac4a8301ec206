//! Rows a second, from the row numbers in the traces or from the counts in a log.
//!
//! A row counts once, however many sinks get it. Traces alone do not show the rows after a lane's last sample, nor how many a
//! transform passes on. A job has rates only if over half of its ids hold a row number, which rules out chance.

mod crowding;
mod lane;
mod logged;
mod over_time;
mod pace;
mod route;
mod sinks;
mod tables;

use std::ops::Range;

pub use lane::{Lane, Lanes};
pub use logged::{Doubt, Logged};
pub use over_time::MOST_COLUMNS;
pub use pace::{Backlog, ENGINE_QUEUE_ROWS, FEWEST_STEPS, MOSTLY_FULL, Pace};
pub use route::{LONGEST_START_UP_NS, Route, START_UP_ROWS, Step};

use crate::diagnosis::{LaneRate, TableRate};
use crate::model::SECOND_NS;
use crate::stats::upper_median;

/// Less is no finding.
pub const LEAST_LOST_NS: u64 = 3 * SECOND_NS / 2;
/// Every batch is a pause. One stands out if it is this many times as long as the ordinary ones.
pub const LEAST_RATIO_TO_PAUSES: f64 = 2.75;

/// How long the rows take at that rate. 0 where there is none.
pub fn ns_for(rows: f64, rows_per_s: f64) -> u64 {
    if rows_per_s > 0.0 {
        (rows / rows_per_s * SECOND_NS as f64) as u64
    } else {
        0
    }
}

/// `counts` are at least one, and `count_of` gives the time and the rows of each, which both rise. Between two, rows are
/// taken to pass evenly.
fn rows_by<T>(counts: &[T], time_ns: u64, count_of: impl Fn(&T) -> (u64, u64)) -> f64 {
    let next = counts.partition_point(|count| count_of(count).0 <= time_ns);
    let (before_ns, before) = count_of(&counts[next.saturating_sub(1)]);
    let after = counts.get(next).filter(|_| next > 0).map(&count_of);
    let since = after.map_or(0.0, |(after_ns, after)| {
        (after - before) as f64 * (time_ns - before_ns) as f64 / (after_ns - before_ns) as f64
    });
    before as f64 + since
}

pub fn per_second(rows: f64, ns: u64) -> f64 {
    rows * SECOND_NS as f64 / ns.max(1) as f64
}

pub fn length_ns(time_ns: &Range<u64>) -> u64 {
    time_ns.end.saturating_sub(time_ns.start)
}

/// How far a typical rate lies from the median one, as a part of it. `None` with too few to tell.
pub fn unevenness(rates: &[f64]) -> Option<f64> {
    const FEWEST_RATES: usize = 5;
    let usual = upper_median(rates.iter().copied())
        .filter(|&rate| rate > 0.0 && rates.len() >= FEWEST_RATES)?;
    upper_median(rates.iter().map(|rate| (rate / usual - 1.0).abs()))
}
