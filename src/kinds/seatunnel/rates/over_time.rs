//! Rates in equal columns of time.

use std::ops::Range;

use super::{Lane, Lanes, length_ns, per_second, rows_by};
use crate::diagnosis::OverTime;

pub const MOST_COLUMNS: usize = 40;

/// How many rows had passed by some time.
#[derive(Clone, Copy, Debug)]
pub struct Count {
    pub time_ns: u64,
    pub rows: u64,
}

impl OverTime {
    /// With no lines yet.
    pub fn new(time_ns: &Range<u64>, most_columns: usize) -> Self {
        let columns = most_columns.clamp(1, MOST_COLUMNS);
        let column_ns = length_ns(time_ns).div_ceil(columns as u64).max(1);
        Self {
            start_ns: time_ns.start,
            column_ns,
            total: vec![0.0; columns],
            lines: Vec::new(),
        }
    }

    pub fn of_lanes(lanes: &Lanes<'_>, time_ns: &Range<u64>) -> Self {
        let most_steps = lanes
            .lanes
            .iter()
            .map(|lane| lane.slowest_route().steps.len())
            .max()
            .unwrap_or(0);
        Self::new(time_ns, most_steps).with_lanes(lanes)
    }

    /// Where the columns reach beyond the lanes' own time, no row moved.
    pub fn with_lanes(mut self, lanes: &Lanes<'_>) -> Self {
        let time_ns = self.start_ns..self.column(self.total.len() - 1).end;
        for lane in &lanes.lanes {
            let mut counts = burst_starts(lane, self.column_ns);
            let (first, last) = (counts[0], counts[counts.len() - 1]);
            if time_ns.start < lanes.time_ns.start {
                counts.insert(
                    0,
                    Count {
                        time_ns: time_ns.start,
                        ..first
                    },
                );
            }
            if time_ns.end > lanes.time_ns.end + self.total.len() as u64
                && lanes.runs_to_the_end(lane)
            {
                counts.push(Count {
                    time_ns: time_ns.end,
                    ..last
                });
            }
            self.add_line(&counts);
        }
        self
    }

    /// `counts` rise, in time and in rows.
    pub fn add_line(&mut self, counts: &[Count]) {
        let known_ns = counts
            .first()
            .zip(counts.last())
            .map_or(0..0, |(first, last)| first.time_ns..last.time_ns);
        let mut rows_per_s = Vec::new();
        for index in 0..self.total.len() {
            let column_ns = self.column(index);
            let covered_ns = column_ns.start.max(known_ns.start)..column_ns.end.min(known_ns.end);
            if covered_ns.is_empty() {
                rows_per_s.push(None);
                continue;
            }
            let by = |time_ns| rows_by(counts, time_ns, |count| (count.time_ns, count.rows));
            let rows = by(covered_ns.end) - by(covered_ns.start);
            let rate = per_second(rows, self.column_ns);
            self.total[index] += rate;
            rows_per_s.push(Some(rate));
        }
        self.lines.push(rows_per_s);
    }
}

/// Rows leave in bursts, and columns that cut through them would show a steady job as a saw. The first row after each
/// column's time mostly begins a burst, so the rates between such rows are those of whole bursts.
fn burst_starts(lane: &Lane<'_>, column_ns: u64) -> Vec<Count> {
    let route = lane.slowest_route();
    let mut counts = vec![Count {
        time_ns: route.first().emit_ns,
        rows: route.first().total,
    }];
    for point in &route.points[1..] {
        if point.done_ns >= counts[counts.len() - 1].time_ns + column_ns {
            counts.push(Count {
                time_ns: point.done_ns,
                rows: point.total,
            });
        }
    }
    // What is left is less than a column and may be part of a burst, so it is drawn at the pace before it.
    let (time_ns, total) = (route.last().done_ns, route.last().total);
    let rows = match counts[..] {
        [.., before, last] => {
            let part = (time_ns - last.time_ns) as f64 / (last.time_ns - before.time_ns) as f64;
            last.rows + (part * (last.rows - before.rows) as f64) as u64
        }
        _ => total,
    };
    counts.push(Count { time_ns, rows });
    counts
}
