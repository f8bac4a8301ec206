use std::num::NonZeroU64;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fmt, iter};

use crate::stage_names::StageNames;
use crate::tracer::Job;
use crate::{Entry, Outcome, Stamp, id, wire};

/// Travels with a row. For an unsampled row it is a null pointer, and every method is one branch.
///
/// A clone is independent from then on. Give each sink of a row its own, so that their stamps never mix:
///
/// ```
/// # use staintrace_writer::{Outcome, Trace};
/// # let trace = Trace::default();
/// for sink_task in [2, 3] {
///     trace.clone().finish(Outcome::Written, "shop.orders", sink_task);
/// }
/// ```
#[derive(Clone, Default)]
#[must_use = "a trace is written only when it is finished"]
pub struct Trace(Option<Box<Sampled>>);

#[derive(Clone)]
struct Sampled {
    job: Arc<Job>,
    id: NonZeroU64,
    entries: Vec<Entry>,
    truncated: bool,
    /// Whether it counts as unfinished. Its clones share this, so that a row counts once.
    is_unfinished: Arc<AtomicBool>,
    /// The latest stamp made in this process. Another process's are not held against this clock: that would hide skew.
    latest_ns: u64,
}

impl Trace {
    pub(crate) fn resumed(job: Arc<Job>, decoded: wire::Decoded) -> Self {
        Self(Some(Box::new(Sampled {
            is_unfinished: count_as_unfinished(&job),
            job,
            id: decoded.id,
            entries: decoded.entries,
            truncated: decoded.truncated,
            latest_ns: 0,
        })))
    }

    /// The trace of a source task's row, with its first stamp.
    pub(crate) fn emitted(job: Arc<Job>, task: i64, row: u64) -> Self {
        let time_ns = job.clock.now_ns();
        // Room for the six basic stamps and a second queue, so that stamping rarely allocates.
        let entries = Vec::with_capacity(8);
        let mut sampled = Sampled {
            is_unfinished: count_as_unfinished(&job),
            job,
            id: id::of_row(task, row, time_ns),
            entries,
            truncated: false,
            latest_ns: time_ns,
        };
        sampled.add_entry(Stamp::SOURCE_EMIT, task);
        Self(Some(Box::new(sampled)))
    }

    /// Whether this row is being traced.
    #[inline]
    pub fn is_sampled(&self) -> bool {
        self.0.is_some()
    }

    /// Notes that the row has reached this point now, in this task.
    #[inline]
    pub fn stamp(&mut self, stamp: Stamp, task: i64) {
        if let Some(sampled) = &mut self.0 {
            sampled.stamp(stamp, task);
        }
    }

    /// Stamps the outcome and queues the trace for the sinks. It never waits for one.
    ///
    /// After a queue, `sink_task` has to be the task that stamped the last [`Stamp::QUEUE_OUT`]: in StainTrace, a task
    /// that takes a row and neither queues nor finishes it is another sink, and the analyzer leaves its stamps out.
    #[inline]
    pub fn finish(self, outcome: Outcome, table: &str, sink_task: i64) {
        if let Some(sampled) = self.0 {
            sampled.finish(outcome, table, sink_task);
        }
    }

    /// A trace for each output of a row that becomes many; the iterator never ends. Only the first is sampled, unless
    /// [`propagate_to_all_splits`](crate::EngineSettings::propagate_to_all_splits) is set.
    ///
    /// ```
    /// # let trace = staintrace_writer::Trace::default();
    /// let words: Vec<_> = "one row, four outputs".split(' ').zip(trace.split()).collect();
    /// assert_eq!(words.len(), 4);
    /// ```
    #[inline]
    pub fn split(self) -> impl Iterator<Item = Self> {
        let propagates = self
            .0
            .as_ref()
            .is_some_and(|sampled| sampled.job.settings.propagate_to_all_splits);
        let others = if propagates {
            self.clone()
        } else {
            Self::default()
        };
        iter::once(self).chain(iter::repeat(others))
    }

    /// The trace as bytes for [`Tracer::resume`](crate::Tracer::resume) in another process. They are empty for an
    /// unsampled row.
    #[inline]
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.as_ref().map_or_else(Vec::new, |sampled| {
            sampled.count_as_finished();
            wire::encode(sampled.id, &sampled.entries, sampled.truncated)
        })
    }
}

fn count_as_unfinished(job: &Job) -> Arc<AtomicBool> {
    job.unfinished.fetch_add(1, Ordering::Relaxed);
    Arc::new(AtomicBool::new(true))
}

impl Sampled {
    fn count_as_finished(&self) {
        if self.is_unfinished.swap(false, Ordering::Relaxed) {
            self.job.unfinished.fetch_sub(1, Ordering::Relaxed);
        }
    }

    #[inline(never)]
    fn stamp(&mut self, stamp: Stamp, task: i64) {
        self.latest_ns = self.latest_ns.max(self.job.clock.now_ns());
        self.add_entry(stamp, task);
    }

    #[inline]
    fn add_entry(&mut self, stamp: Stamp, task: i64) {
        if self.entries.len() < self.job.settings.max_entries_per_trace {
            self.entries.push(Entry {
                stamp,
                task,
                time_ns: self.latest_ns,
            });
        } else if !std::mem::replace(&mut self.truncated, true) {
            self.job.truncated.fetch_add(1, Ordering::Relaxed);
        }
    }

    #[cold]
    #[expect(
        clippy::boxed_local,
        reason = "unboxing in the caller would add code to its unsampled path"
    )]
    fn finish(mut self: Box<Self>, outcome: Outcome, table: &str, sink_task: i64) {
        self.stamp(outcome.stamp(), sink_task);
        self.count_as_finished();
        let Self {
            job,
            id,
            entries,
            latest_ns,
            ..
        } = *self;
        job.delivery.send(FinishedTrace {
            job_id: job.id.clone(),
            stage_names: job.stage_names.clone(),
            id,
            finished_ns: latest_ns,
            table: table.to_owned(),
            sink_task,
            entries,
            attributes: Vec::new(),
        });
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Trace")
            .field(
                &self
                    .0
                    .as_ref()
                    .map(|sampled| (sampled.id, &sampled.entries)),
            )
            .finish()
    }
}

/// A trace that has reached its sink: what a processor may change and a [`Sink`](crate::Sink) receives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FinishedTrace {
    job_id: Arc<str>,
    pub(crate) stage_names: Arc<StageNames>,
    id: NonZeroU64,
    pub(crate) finished_ns: u64,
    /// The sink's table.
    pub table: String,
    /// The task that finished it.
    pub sink_task: i64,
    /// The stamps, in the order in which they were made.
    pub entries: Vec<Entry>,
    /// Further span attributes, as keys and values. A line that has any is read more slowly.
    pub attributes: Vec<(String, String)>,
}

impl FinishedTrace {
    /// The job that it belongs to.
    pub fn job_id(&self) -> &str {
        &self.job_id
    }

    /// Never 0. Clones and splits share it.
    pub fn id(&self) -> u64 {
        self.id.get()
    }
}
