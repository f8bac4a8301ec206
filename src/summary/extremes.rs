//! The longest times that one stage took. Their exact times show what is too short for a window to show.

use std::cmp::Reverse;

use super::{Candidate, Examples};
use crate::model::{Merge, Step, TaskId};

const MOST_PEAKS: usize = 512;
const MOST_RECORDS: usize = 20;

/// One stage of one record. The longer of two is the greater, and then the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Peak {
    pub duration_ns: u64,
    end_ns: Reverse<u64>,
    /// The record's sink task.
    pub task: TaskId,
}

impl Peak {
    #[inline]
    pub fn new(step: &Step, task: TaskId) -> Self {
        Self::ending_at(step.time_ns, step.duration_ns, task)
    }

    #[inline]
    pub(super) fn ending_at(end_ns: u64, duration_ns: u64, task: TaskId) -> Self {
        Self {
            duration_ns,
            end_ns: Reverse(end_ns),
            task,
        }
    }

    /// The same order as far as the task, in one comparison that ties on a coarse clock do not make unpredictable.
    #[inline]
    pub(super) fn rank(&self) -> u128 {
        u128::from(self.duration_ns) << 64 | u128::from(!self.end_ns.0)
    }

    pub fn start_ns(&self) -> u64 {
        self.end_ns.0.saturating_sub(self.duration_ns)
    }

    pub fn end_ns(&self) -> u64 {
        self.end_ns.0
    }
}

#[derive(Clone, Debug, Default)]
pub struct Extremes {
    /// In no order. Until it is [settled](Self::settle), there may be too many.
    peaks: Vec<Peak>,
    /// The longest duration that did not fit. Every longer one is among the peaks.
    pub(super) cutoff_ns: u64,
    /// Scored by their time in the stage.
    pub records: Examples<MOST_RECORDS>,
    /// No duration up to this can change anything, which settles nearly every record with one comparison.
    ignored_ns: u64,
}

impl Extremes {
    #[inline]
    pub fn offer(&mut self, step: &Step, record: &Candidate<'_>) {
        if step.duration_ns > self.ignored_ns {
            self.consider(step, record);
        }
    }

    #[cold]
    #[inline(never)]
    fn consider(&mut self, step: &Step, record: &Candidate<'_>) {
        self.add_peak(Peak::new(step, record.task));
        self.records.offer_shared(step.duration_ns, record);
        self.ignored_ns = self
            .cutoff_ns
            .min(self.records.threshold().saturating_sub(1));
    }

    pub(super) fn add_peak(&mut self, peak: Peak) {
        if peak.duration_ns > self.cutoff_ns {
            self.peaks.push(peak);
            if self.peaks.len() == 2 * MOST_PEAKS {
                self.keep_longest_peaks();
            }
        }
    }

    /// Durations that tie for the last place all go: keeping some would favour one end of the run.
    fn keep_longest_peaks(&mut self) {
        if self.peaks.len() > MOST_PEAKS {
            let (_, first_dropped, _) = (self.peaks)
                .select_nth_unstable_by_key(MOST_PEAKS, |peak| Reverse(peak.duration_ns));
            let cutoff_ns = first_dropped.duration_ns;
            self.cut_at(cutoff_ns);
        }
    }

    pub(super) fn cut_at(&mut self, cutoff_ns: u64) {
        self.cutoff_ns = self.cutoff_ns.max(cutoff_ns);
        self.peaks.retain(|peak| peak.duration_ns > self.cutoff_ns);
    }

    pub(super) fn settle(&mut self) {
        self.keep_longest_peaks();
        self.peaks.shrink_to_fit();
        self.records.limit_to(MOST_RECORDS);
    }

    /// In the order in which they ended.
    pub fn peaks(&self) -> Vec<Peak> {
        let mut peaks = self.peaks.clone();
        peaks.sort_unstable_by_key(|peak| (peak.end_ns(), *peak));
        peaks
    }
}

impl Merge for Extremes {
    fn merge(&mut self, other: &Self) {
        self.cut_at(other.cutoff_ns);
        for &peak in &other.peaks {
            self.add_peak(peak);
        }
        self.records.merge(&other.records);
    }
}
