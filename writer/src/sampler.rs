use std::fmt;
use std::sync::Arc;

use crate::Trace;
use crate::tracer::Job;

/// Chooses which of a source task's rows are traced. Make one for each task with [`Tracer::sampler`](crate::Tracer::sampler).
pub struct Sampler {
    rows_until_next: u64,
    /// The number of the next row whose turn it is, from 1.
    next_row: u64,
    task: i64,
    rng: fastrand::Rng,
    job: Arc<Job>,
}

impl Sampler {
    pub(crate) fn new(job: Arc<Job>, task: i64) -> Self {
        // fastrand seeds itself from the time and the thread, which processes started together can share.
        let seed = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), task);
        let mut sampler = Self {
            rows_until_next: 0,
            next_row: 0,
            task,
            rng: fastrand::Rng::with_seed(seed),
            job,
        };
        sampler.choose_next_row();
        sampler
    }

    /// Call it for every row that the source emits. A sampled row's trace starts with [`SOURCE_EMIT`](crate::Stamp::SOURCE_EMIT),
    /// and its id holds the row's number, from which the analyzer gets the rows a second.
    #[inline]
    pub fn sample(&mut self) -> Trace {
        self.rows_until_next -= 1;
        if self.rows_until_next == 0 {
            self.start_trace()
        } else {
            Trace::default()
        }
    }

    #[cold]
    fn start_trace(&mut self) -> Trace {
        let row = self.next_row;
        self.choose_next_row();
        if !self.job.admits_another() {
            return Trace::default();
        }
        Trace::emitted(self.job.clone(), self.task, row)
    }

    fn choose_next_row(&mut self) {
        self.rows_until_next = self.next_interval();
        self.next_row = self.next_row.wrapping_add(self.rows_until_next);
    }

    fn next_interval(&mut self) -> u64 {
        let settings = &self.job.settings;
        if !settings.enabled {
            return u64::MAX;
        }
        let interval = settings.sample_interval;
        let reach = ((interval as f64 * settings.sample_jitter) as u64).min(interval - 1);
        self.rng
            .u64(interval - reach..=interval.saturating_add(reach))
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler")
            .field("task", &self.task)
            .finish_non_exhaustive()
    }
}
