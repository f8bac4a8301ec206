use std::fmt;
use std::num::NonZeroU64;
use std::sync::Arc;

use crate::tracer::Job;
use crate::{Stamp, Trace};

/// Chooses which of a source task's rows are traced. Make one for each task with [`Tracer::sampler`](crate::Tracer::sampler).
pub struct Sampler {
    rows_until_next: u64,
    task: i64,
    rng: fastrand::Rng,
    job: Arc<Job>,
}

impl Sampler {
    pub(crate) fn new(job: Arc<Job>, task: i64) -> Self {
        // fastrand seeds itself from the time and the thread, which processes started together can share.
        let seed = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), task);
        let mut sampler = Self { rows_until_next: 0, task, rng: fastrand::Rng::with_seed(seed), job };
        sampler.rows_until_next = sampler.next_interval();
        sampler
    }

    /// Call it for every row that the source emits. A sampled row's trace starts with [`Stamp::SOURCE_EMIT`].
    #[inline]
    pub fn sample(&mut self) -> Trace {
        self.rows_until_next -= 1;
        if self.rows_until_next == 0 { self.start_trace() } else { Trace::default() }
    }

    #[cold]
    fn start_trace(&mut self) -> Trace {
        self.rows_until_next = self.next_interval();
        if !self.job.admits_another() {
            return Trace::default();
        }
        let id = NonZeroU64::new(self.rng.u64(..)).unwrap_or(NonZeroU64::MIN);
        // Room for the six basic stamps and a second queue, so that stamping rarely allocates.
        let mut trace = Trace::new(self.job.clone(), id, Vec::with_capacity(8), false);
        trace.stamp(Stamp::SOURCE_EMIT, self.task);
        trace
    }

    fn next_interval(&mut self) -> u64 {
        let settings = &self.job.settings;
        if !settings.enabled {
            return u64::MAX;
        }
        let interval = settings.sample_interval;
        let reach = ((interval as f64 * settings.sample_jitter) as u64).min(interval - 1);
        self.rng.u64(interval - reach..=interval.saturating_add(reach))
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler").field("task", &self.task).finish_non_exhaustive()
    }
}
