//! The real writes that sampled rows were in. A JDBC sink writes a batch at once, so several rows can share one.

use super::step_ended_by;
use crate::kinds::seatunnel::rates::Pace;
use crate::model::{KeptRecord, Map, StampKind, TaskId};
use crate::stats::upper_median;

#[derive(Clone, Copy, Debug)]
struct Write {
    duration_ns: f64,
    sampled_rows: usize,
}

/// Each write once, the longest for its rows first.
#[derive(Clone, Debug, Default)]
pub struct Writes(Vec<Write>);

impl Write {
    fn pace(&self) -> Pace {
        Pace::of_one(self.sampled_rows as u64, self.duration_ns as u64)
    }
}

impl Writes {
    pub fn of<'a>(records: impl IntoIterator<Item = &'a KeptRecord>) -> Self {
        let mut by_task_and_end = Map::<(TaskId, u64), Write>::default();
        for record in records {
            let Some(step) = step_ended_by(StampKind::SINK_WRITE_END, record) else {
                continue;
            };
            let write = by_task_and_end
                .entry((record.task, step.time_ns))
                .or_insert(Write {
                    duration_ns: step.duration_ns as f64,
                    sampled_rows: 0,
                });
            write.sampled_rows += 1;
        }
        let mut writes: Vec<Write> = by_task_and_end.into_values().collect();
        writes.sort_by(|one, other| {
            one.pace()
                .rows_per_s()
                .total_cmp(&other.pace().rows_per_s())
        });
        Self(writes)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    fn sampled_rows(&self) -> usize {
        self.0.iter().map(|write| write.sampled_rows).sum()
    }

    pub fn total_ns(&self) -> f64 {
        self.0.iter().map(|write| write.duration_ns).sum()
    }

    /// Whether each has so many sampled rows that few writes can have gone unseen.
    pub fn are_all_seen(&self) -> bool {
        self.count() > 0 && self.sampled_rows() >= 3 * self.count()
    }

    pub fn median_ns(&self) -> Option<f64> {
        upper_median(self.0.iter().map(|write| write.duration_ns))
    }

    /// Of the sampled rows, which is in proportion to that of all, whether they are written singly or in batches.
    pub fn pace(&self) -> Pace {
        self.0.iter().map(Write::pace).sum()
    }

    /// Where a sink buffers and the agent cannot follow it, a few flushes may all fall to one table. Then neither its
    /// middle write is slow, nor all but those few together.
    pub fn may_be_slow_by_chance(&self, usual: &Pace) -> bool {
        const CHANCE_FLUSHES: usize = 5;
        let is_slow = |pace: Pace| pace.steps > 0 && usual.rows_per_s() >= 1.5 * pace.rows_per_s();
        let middle = self.0.iter().skip(self.count() / 2).take(1);
        let rest = self.0.iter().skip(CHANCE_FLUSHES);
        !is_slow(middle.map(Write::pace).sum()) && !is_slow(rest.map(Write::pace).sum())
    }
}
