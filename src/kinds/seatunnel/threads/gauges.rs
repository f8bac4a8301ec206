//! What a JVM as a whole did between some of its moments.
//!
//! In dumps, collections are the CPU time of the threads that work during a pause, so the concurrent work of ZGC and
//! Shenandoah is not seen.

use super::{Jvm, Moment};
use crate::model::MILLISECOND_NS;

#[derive(Clone, Copy, Debug, Default)]
pub struct Gauges {
    pub cores: Option<usize>,
    /// By its CPU times. `None` without those.
    pub cores_busy: Option<f64>,
    /// How many of the job's threads were on the CPU or waited for it, on average.
    pub threads_running: f64,
    /// The part of the time for which collections stopped all threads.
    pub gc_share: Option<f64>,
    /// As near as the samples come to what survives a collection.
    pub least_heap_bytes: Option<u64>,
    pub most_heap_bytes: Option<u64>,
}

impl Gauges {
    /// Each of the `runs` is of neighbouring moments.
    pub fn of(jvm: &Jvm, runs: &[&[Moment]]) -> Self {
        let moments = || runs.iter().flat_map(|run| run.iter());
        let mut spent = Spent::default();
        for pair in runs.iter().flat_map(|run| run.windows(2)) {
            spent.add(&pair[0], &pair[1], jvm.cores);
        }
        let running = moments().map(|moment| {
            let threads = moment
                .threads
                .iter()
                .filter(|thread| thread.stack.waits_on.is_none());
            moment.weight * threads.count() as u64
        });
        let samples: u64 = moments().map(|moment| moment.weight).sum();
        let latest = moments().skip(moments().count() / 2);
        Self {
            cores: jvm.cores,
            cores_busy: (spent.ns > 0.0).then(|| spent.cpu_ns / spent.ns),
            threads_running: running.sum::<u64>() as f64 / samples.max(1) as f64,
            gc_share: (spent.ns > 0.0).then(|| (spent.paused_ns / spent.ns).min(1.0)),
            least_heap_bytes: latest.filter_map(|moment| moment.counters.heap_bytes).min(),
            most_heap_bytes: jvm.most_heap_bytes,
        }
    }

    /// Other processes may take their part, so threads that wait for a core count too.
    pub fn cores_wanted(&self) -> f64 {
        self.cores_busy.unwrap_or(0.0).max(self.threads_running)
    }

    pub fn are_cores_full(&self) -> bool {
        const FULL: f64 = 0.8;
        self.cores
            .is_some_and(|cores| self.cores_wanted() >= FULL * cores as f64)
    }

    /// The bytes that survive collections and those that it has, where that is half or more.
    pub fn full_heap(&self) -> Option<(u64, u64)> {
        self.least_heap_bytes
            .zip(self.most_heap_bytes)
            .filter(|&(least, most)| least >= most / 2)
    }

    pub fn is_heap_tight(&self) -> bool {
        self.gc_share >= Some(0.05) || self.full_heap().is_some()
    }
}

#[derive(Default)]
struct Spent {
    ns: f64,
    cpu_ns: f64,
    paused_ns: f64,
}

impl Spent {
    fn add(&mut self, from: &Moment, to: &Moment, cores: Option<usize>) {
        if from.cpu_times.is_empty() || to.cpu_times.is_empty() {
            return;
        }
        let (mut longest_pausing_ns, mut pausing_ns) = (0.0, 0.0);
        for time in to.cpu_times.iter() {
            let before = from
                .cpu_times
                .binary_search_by_key(&time.id, |other| other.id);
            let cpu_ns = time
                .cpu_ns
                .saturating_sub(before.map_or(0, |index| from.cpu_times[index].cpu_ns))
                as f64;
            self.cpu_ns += cpu_ns;
            if time.is_pausing {
                longest_pausing_ns = cpu_ns.max(longest_pausing_ns);
                pausing_ns += cpu_ns;
            }
        }
        self.ns += (to.time_ns - from.time_ns) as f64;
        self.paused_ns += match to.counters.gc_ms.zip(from.counters.gc_ms) {
            Some((to_ms, from_ms)) => to_ms.saturating_sub(from_ms) as f64 * MILLISECOND_NS as f64,
            // The collector's threads work side by side, as far as there are cores.
            None => cores
                .map_or(0.0, |cores| pausing_ns / cores as f64)
                .max(longest_pausing_ns),
        };
    }
}
