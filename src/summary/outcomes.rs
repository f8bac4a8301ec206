//! How the records of a job, a table or a task ended.

use serde::{Deserialize, Serialize};

use crate::model::{Merge, Outcome, Timeline};

/// How many records there were, and how many of them were out of the ordinary. The names are keys of saved summaries.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Outcomes {
    pub records: u64,
    pub routed: u64,
    pub dropped: u64,
    pub truncated: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub failed: u64,
    /// Records in which the clock stepped back.
    pub stepped_back: u64,
    pub longest_step_back_ns: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Outcomes {
    #[inline]
    pub fn add(&mut self, timeline: &Timeline) {
        self.records += 1;
        if timeline.step_back_ns > 0 || timeline.outcome != Outcome::Written {
            self.add_unusual(timeline);
        }
    }

    #[cold]
    fn add_unusual(&mut self, timeline: &Timeline) {
        if timeline.step_back_ns > 0 {
            self.stepped_back += 1;
            self.longest_step_back_ns = self.longest_step_back_ns.max(timeline.step_back_ns);
        }
        match timeline.outcome {
            Outcome::Written | Outcome::Completed => {}
            Outcome::Failed => self.failed += 1,
            Outcome::Routed => self.routed += 1,
            Outcome::Dropped => self.dropped += 1,
            Outcome::Truncated => self.truncated += 1,
        }
    }

    pub fn errors(&self) -> u64 {
        self.routed + self.dropped + self.failed
    }
}

impl Merge for Outcomes {
    fn merge(&mut self, other: &Self) {
        self.records += other.records;
        self.routed += other.routed;
        self.dropped += other.dropped;
        self.failed += other.failed;
        self.truncated += other.truncated;
        self.stepped_back += other.stepped_back;
        self.longest_step_back_ns = self.longest_step_back_ns.max(other.longest_step_back_ns);
    }
}
