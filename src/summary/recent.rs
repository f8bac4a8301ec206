//! The latest stretch of a job, second by second. On a long run, windows are too wide to show a short period.

use std::cmp::Ordering;

use super::Peak;
use super::hints::Hints;
use crate::model::{Map, Merge, Record, SECOND_NS, StageId};

/// The records that started in one second.
#[derive(Clone, Copy, Debug)]
pub struct Second {
    pub records: u64,
    /// The longest stage of any of them.
    pub peak: Peak,
    pub stage: StageId,
}

impl Merge for Second {
    #[inline]
    fn merge(&mut self, other: &Self) {
        self.records += other.records;
        if other.peak.rank() >= self.peak.rank() {
            self.take_longer_peak(other);
        }
    }
}

impl Second {
    #[inline(never)]
    fn take_longer_peak(&mut self, other: &Self) {
        let by_name = || {
            if other.stage == self.stage {
                Ordering::Equal
            } else {
                self.stage.to_string().cmp(&other.stage.to_string())
            }
        };
        if other.peak.cmp(&self.peak).then_with(by_name).is_gt() {
            self.peak = other.peak;
            self.stage = other.stage;
        }
    }
}

/// The latest seconds that have records, so the sparser a job is sampled, the further back it reaches.
#[derive(Clone, Debug)]
pub struct Recent {
    seconds: Map<u64, Second>,
    hints: Hints<64>,
    limit: usize,
    earliest_kept: u64,
}

impl Recent {
    pub fn new(limit: usize) -> Self {
        Self {
            seconds: Map::default(),
            hints: Hints::default(),
            limit,
            earliest_kept: 0,
        }
    }

    #[inline]
    pub fn add(&mut self, record: &Record<'_>, latency_ns: u64) {
        let time_s = record.timeline.start_ns() / SECOND_NS;
        let index = self.hints.index_in(&self.seconds, &time_s);
        match index.map(|index| &mut self.seconds[index]) {
            // No stage is longer than the whole, so most records need no search for their longest.
            Some(second) if latency_ns < second.peak.duration_ns => second.records += 1,
            _ => self.add_with_peak(time_s, record),
        }
    }

    #[inline]
    fn add_with_peak(&mut self, time_s: u64, record: &Record<'_>) {
        let stages = record.timeline.stages().iter();
        if let Some(longest) = stages.max_by_key(|step| step.duration_ns) {
            let second = Second {
                records: 1,
                peak: Peak::new(longest, record.task),
                stage: longest.stage(),
            };
            self.add_second(time_s, &second);
        }
    }

    #[inline(always)]
    pub(super) fn add_second(&mut self, time_s: u64, second: &Second) {
        match self.hints.index_in(&self.seconds, &time_s) {
            Some(index) => self.seconds[index].merge(second),
            None => self.open_second(time_s, second),
        }
    }

    #[inline(never)]
    fn open_second(&mut self, time_s: u64, second: &Second) {
        if time_s >= self.earliest_kept {
            self.seconds.insert(time_s, *second);
            if self.seconds.len() > self.limit + self.limit / 2 {
                self.limit_to(self.limit);
            }
        }
    }

    pub fn limit_to(&mut self, limit: usize) {
        self.limit = self.limit.min(limit);
        let excess = self.seconds.len().saturating_sub(self.limit);
        if excess > 0 {
            let mut times: Vec<u64> = self.seconds.keys().copied().collect();
            let (_, earliest_kept, _) = times.select_nth_unstable(excess);
            self.earliest_kept = *earliest_kept;
            self.seconds
                .retain(|&time_s, _| time_s >= self.earliest_kept);
            self.seconds.shrink_to(self.limit + self.limit / 2 + 1);
        }
    }

    /// With their starts, in time order.
    pub fn seconds(&self) -> Vec<(u64, &Second)> {
        let mut seconds: Vec<_> = self
            .seconds
            .iter()
            .map(|(time_s, second)| (time_s * SECOND_NS, second))
            .collect();
        seconds.sort_unstable_by_key(|&(start_ns, _)| start_ns);
        seconds
    }
}

impl Merge for Recent {
    fn merge(&mut self, other: &Self) {
        for (&time_s, second) in &other.seconds {
            self.add_second(time_s, second);
        }
    }
}
