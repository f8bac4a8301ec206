//! The fold that finds where each job's warm-up begins.

use crate::model::{Map, Record};
use crate::summary::{Fold, Lack, Summary};

/// When each job's earliest record started.
#[derive(Default)]
pub struct JobStarts(pub Map<String, u64>);

impl JobStarts {
    fn note(&mut self, job: &str, start_ns: u64) {
        match self.0.get_mut(job) {
            Some(earliest) => *earliest = start_ns.min(*earliest),
            None => _ = self.0.insert(job.to_owned(), start_ns),
        }
    }
}

impl Fold for JobStarts {
    fn add(&mut self, record: &Record<'_>) {
        self.note(record.job, record.timeline.start_ns());
    }

    /// It has had its own warm-up left out.
    fn absorb_summary(&mut self, _: Summary) -> Result<(), Lack> {
        Ok(())
    }

    fn absorb(&mut self, other: Self) {
        for (job, start_ns) in other.0 {
            self.note(&job, start_ns);
        }
    }
}
