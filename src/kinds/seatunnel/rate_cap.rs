//! Whether sampling was held at its cap. The cap lets the first traces of each second through, and no others.

use std::collections::BTreeMap;

use super::progress::Mark;
use crate::model::{MILLISECOND_NS, SECOND_NS, TaskId};
use crate::stats::lower_median;
use crate::summary::JobSummary;

/// Of `stain-trace-max-traces-per-second-per-worker`, in the engine and in the writer.
const DEFAULT_CAP: u64 = 50;
/// A step in row numbers this many times the usual one is no chance, even in a sample of the records.
const JUMP: u64 = 10;
/// Of steps within a second, to know the usual one.
const FEWEST_STEPS: u64 = 4;
/// A thread may be this late with its next row.
const SCHEDULING_NS: u64 = 20 * MILLISECOND_NS;

/// The records a second at which it was held.
pub fn held_rate(summary: &JobSummary) -> Option<u64> {
    let seconds = summary.recent.seconds();
    let counts: Vec<u64> = seconds.iter().map(|(_, second)| second.records).collect();
    steady_multiple_of_default(&counts).or_else(|| {
        let busiest = *counts.iter().max()?;
        let steps = Steps::of(summary)?;
        let is_held = if steps.into_next_second.is_empty() {
            // The job was over before the cap let go, so only the count can show it.
            busiest == DEFAULT_CAP
        } else {
            steps.jump_at_each_second()
        };
        is_held.then_some(busiest)
    })
}

/// One that nearly every second has. Uncapped counts wander further than this.
fn steady_multiple_of_default(counts: &[u64]) -> Option<u64> {
    let whole_seconds = counts
        .get(1..counts.len().checked_sub(1)?)
        .filter(|counts| counts.len() >= 5)?;
    let rate = (lower_median(whole_seconds.iter().copied())? + DEFAULT_CAP / 2) / DEFAULT_CAP
        * DEFAULT_CAP;
    let is_held = |&&count: &&u64| count <= rate && count + rate / DEFAULT_CAP >= rate;
    let held = whole_seconds.iter().filter(is_held).count();
    (rate > 0 && held * 10 >= whole_seconds.len() * 7).then_some(rate)
}

/// From each sampled row to the next one of its source task.
#[derive(Default)]
struct Steps {
    /// How many stay within a second, and what they add up to.
    within: u64,
    rows_within: u64,
    ns_within: u64,
    into_next_second: Vec<Crossing>,
}

struct Crossing {
    rows: u64,
    /// How far into its second the later row came.
    offset_ns: u64,
}

impl Steps {
    /// `None` unless enough of the trace ids hold row numbers.
    fn of(summary: &JobSummary) -> Option<Self> {
        let mut by_source = BTreeMap::<TaskId, Vec<Mark>>::new();
        for (route, mark) in summary
            .sample
            .in_any_order()
            .filter_map(|kept| Mark::of(&kept.as_record()))
        {
            by_source.entry(route.source).or_default().push(mark);
        }
        let mut steps = Self::default();
        for marks in by_source.values_mut() {
            marks.sort_unstable();
            for pair in marks.windows(2) {
                steps.add(pair[0], pair[1]);
            }
        }
        (steps.within >= FEWEST_STEPS).then_some(steps)
    }

    fn add(&mut self, earlier: Mark, later: Mark) {
        // The same row reached another sink, or the task was restored.
        if later.row <= earlier.row {
            return;
        }
        let rows = later.row - earlier.row;
        match later.emit_ns / SECOND_NS - earlier.emit_ns / SECOND_NS {
            0 => {
                self.within += 1;
                self.rows_within += rows;
                self.ns_within += later.emit_ns - earlier.emit_ns;
            }
            1 => {
                let offset_ns = later.emit_ns % SECOND_NS;
                self.into_next_second.push(Crossing { rows, offset_ns });
            }
            _ => {}
        }
    }

    /// Many rows went untraced, and tracing began again as soon as the second did: in half of the seconds or more.
    fn jump_at_each_second(&self) -> bool {
        let least_rows = JUMP * self.rows_within / self.within;
        let soon_ns = (JUMP * self.ns_within / self.within).max(SCHEDULING_NS);
        let is_jump = |step: &&Crossing| step.rows >= least_rows && step.offset_ns <= soon_ns;
        2 * self.into_next_second.iter().filter(is_jump).count() >= self.into_next_second.len()
    }
}
