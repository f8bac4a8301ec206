//! The phases of a job's checkpoints, from the agent's stamps.

use std::collections::BTreeMap;

use crate::stats::upper_median;

const MOST_KEPT: usize = 1_024;
const SNAPSHOT_START: u16 = 213;
const BARRIER_RECEIVE: u16 = 216;
const SNAPSHOT_END: u16 = 214;
const COMMIT_START: u16 = 212;
const COMMIT_END: u16 = 110;

/// Of the latest, by id: the time of each stamp, by its code.
#[derive(Clone, Debug, Default)]
pub struct Checkpoints(BTreeMap<u64, BTreeMap<u16, u64>>);

/// The medians.
#[derive(Clone, Copy, Debug)]
pub struct Phases {
    pub count: usize,
    /// The barrier waits in the same queue as the rows.
    pub to_the_sinks_ns: u64,
    pub in_the_sinks_ns: u64,
    pub commit_ns: u64,
}

impl Checkpoints {
    /// A phase starts with its first task, and ends with its last.
    pub fn add(&mut self, id: u64, code: u16, time_ns: u64) {
        let known_ns = self.0.entry(id).or_default().entry(code).or_insert(time_ns);
        *known_ns = match code {
            SNAPSHOT_START | COMMIT_START => time_ns.min(*known_ns),
            _ => time_ns.max(*known_ns),
        };
        if self.0.len() > MOST_KEPT {
            self.0.pop_first();
        }
    }

    pub fn absorb(&mut self, other: Self) {
        for (id, stamps) in other.0 {
            stamps
                .into_iter()
                .for_each(|(code, time_ns)| self.add(id, code, time_ns));
        }
    }

    /// Empty where the only one is the job's end.
    pub fn starts_ns(&self) -> Vec<u64> {
        let stamps = self.0.values().filter(|_| self.0.len() > 1);
        stamps
            .filter_map(|stamps| stamps.get(&SNAPSHOT_START).copied())
            .collect()
    }

    /// `None` with fewer than two: a job's end is one, whether it takes checkpoints or not.
    pub fn phases(&self) -> Option<Phases> {
        let median_ns = |from: u16, to: u16| {
            let lengths = self
                .0
                .values()
                .filter_map(|stamps| stamps.get(&to)?.checked_sub(*stamps.get(&from)?));
            upper_median(lengths.map(|ns| ns as f64)).map(|ns| ns as u64)
        };
        let count = self
            .0
            .values()
            .filter(|stamps| stamps.contains_key(&SNAPSHOT_END))
            .count();
        Some(Phases {
            count: Some(count).filter(|&count| count > 1)?,
            to_the_sinks_ns: median_ns(SNAPSHOT_START, BARRIER_RECEIVE)?,
            in_the_sinks_ns: median_ns(BARRIER_RECEIVE, SNAPSHOT_END)?,
            commit_ns: median_ns(COMMIT_START, COMMIT_END).unwrap_or(0),
        })
    }
}
