//! A job's whole time in equal columns: how fast each lane was, and what its time went to.

use std::ops::Range;

use super::TimeUse;
use crate::language::Message;
use crate::model::TaskId;

#[derive(Clone, Debug)]
pub struct Story {
    pub time_ns: Range<u64>,
    /// Its times are the client's or the server's local ones.
    pub has_local_times: bool,
    /// The job as a whole, in each column.
    pub columns: Vec<Stretch>,
    /// The most telling lanes, or one for the job where no file tells them apart.
    pub bands: Vec<Band>,
    pub unlisted_lanes: usize,
    /// Otherwise a lane's uses are inferred, and for its whole time at once.
    pub is_measured: bool,
    pub checkpoints_ns: Vec<u64>,
    pub restarts_ns: Vec<u64>,
}

#[derive(Clone, Debug, Default)]
pub struct Stretch {
    /// Empty between a savepoint and the next run.
    pub time: TimeUse,
    pub rows_per_s: Option<f64>,
    /// Each with its share of the column, the largest first.
    pub calls: Vec<(String, f64)>,
}

#[derive(Clone, Debug)]
pub struct Band {
    pub name: Message,
    pub sinks: Vec<TaskId>,
    /// For each column. `None` where nothing counts the rows.
    pub rows_per_s: Vec<Option<f64>>,
    /// For each column. Empty while the lane does not run.
    pub time: Vec<TimeUse>,
}

impl Story {
    pub fn column_ns(&self) -> u64 {
        (self.time_ns.end - self.time_ns.start).div_ceil(self.columns.len() as u64)
    }

    pub fn column(&self, index: usize) -> Range<u64> {
        let start_ns = self.time_ns.start + index as u64 * self.column_ns();
        start_ns..start_ns + self.column_ns()
    }

    /// Of any band. `None` where nothing counts the rows.
    pub fn highest_rate(&self) -> Option<f64> {
        let rates = self.bands.iter().flat_map(|band| &band.rows_per_s);
        rates.flatten().copied().reduce(f64::max)
    }
}
