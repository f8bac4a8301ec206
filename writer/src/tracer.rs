use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::clock::{Clock, SECOND_NS};
use crate::delivery::Delivery;
use crate::stage_names::StageNames;
use crate::{
    Builder, EngineSettings, Error, FinishedTrace, JobSettings, Sampler, SinkCounters, Trace, wire,
};

const TIME_LIMIT_ON_DROP: Duration = Duration::from_secs(5);

/// What a job's tracer, samplers and traces share.
pub(crate) struct Job {
    pub(crate) id: Arc<str>,
    /// With the job's own settings applied.
    pub(crate) settings: EngineSettings,
    pub(crate) clock: Clock,
    pub(crate) stage_names: Arc<StageNames>,
    pub(crate) delivery: Delivery<FinishedTrace>,
    /// The current second in the high half, and the traces started in it in the low half.
    budget: AtomicU64,
    sampled: AtomicU64,
    throttled: AtomicU64,
    pub(crate) truncated: AtomicU64,
    pub(crate) unfinished: AtomicU64,
}

impl Job {
    /// Applies the rate cap to a row whose turn has come.
    pub(crate) fn admits_another(&self) -> bool {
        let cap = u64::from(self.settings.max_traces_per_second_per_worker);
        let spend = |budget: u64| {
            // Read after the budget, or a thread that was held up could bring an earlier second back.
            let second = (self.clock.now_ns() / SECOND_NS) << 32;
            let spent = if budget >> 32 << 32 == second {
                budget - second
            } else {
                0
            };
            (spent < cap).then_some(second + spent + 1)
        };
        let admitted = self.budget.fetch_update(Relaxed, Relaxed, spend).is_ok();
        let counter = if admitted {
            &self.sampled
        } else {
            &self.throttled
        };
        counter.fetch_add(1, Relaxed);
        admitted
    }
}

/// Traces one job. Clones are cheap and share everything.
#[derive(Clone)]
pub struct Tracer(Arc<Job>);

impl Tracer {
    /// `job_id` names a directory, so it is limited to letters, digits, `_` and `-`.
    pub fn builder(job_id: impl Into<String>, engine: EngineSettings, job: JobSettings) -> Builder {
        Builder::new(job_id.into(), engine, &job)
    }

    pub(crate) fn new(
        id: Arc<str>,
        settings: EngineSettings,
        clock: Clock,
        stage_names: StageNames,
        delivery: Delivery<FinishedTrace>,
    ) -> (Self, Guard) {
        let tracer = Self(Arc::new(Job {
            id,
            settings,
            clock,
            stage_names: Arc::new(stage_names),
            delivery,
            budget: AtomicU64::new(0),
            sampled: AtomicU64::new(0),
            throttled: AtomicU64::new(0),
            truncated: AtomicU64::new(0),
            unfinished: AtomicU64::new(0),
        }));
        (tracer.clone(), Guard(tracer))
    }

    /// A sampler for the source task with this id.
    pub fn sampler(&self, task: i64) -> Sampler {
        Sampler::new(self.0.clone(), task)
    }

    /// Continues a trace from [`Trace::to_bytes`]. Empty bytes give an unsampled trace, as does any trace while this
    /// tracer is switched off.
    ///
    /// ```
    /// # use staintrace_writer::{EngineSettings, JobSettings, Stamp, Tracer};
    /// # let mut settings = EngineSettings::default();
    /// # settings.enabled = true;
    /// # let (tracer, _guard) = Tracer::builder("orders", settings, JobSettings::every(1)).start()?;
    /// let header = tracer.sampler(1).sample().to_bytes();
    /// // In the receiving process:
    /// let mut trace = tracer.resume(&header)?;
    /// trace.stamp(Stamp::QUEUE_OUT, 2);
    /// assert!(trace.is_sampled());
    /// # Ok::<(), staintrace_writer::Error>(())
    /// ```
    #[inline]
    pub fn resume(&self, bytes: &[u8]) -> Result<Trace, Error> {
        if bytes.is_empty() || !self.0.settings.enabled {
            return Ok(Trace::default());
        }
        wire::decode(bytes).map(|decoded| Trace::resumed(self.0.clone(), decoded))
    }

    /// The counts so far. They can still be read after shutdown.
    pub fn counters(&self) -> Counters {
        Counters {
            sampled: self.0.sampled.load(Relaxed),
            throttled: self.0.throttled.load(Relaxed),
            truncated: self.0.truncated.load(Relaxed),
            unfinished: self.0.unfinished.load(Relaxed),
            sinks: self.0.delivery.counters(),
        }
    }
}

impl fmt::Debug for Tracer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tracer")
            .field("job_id", &self.0.id)
            .finish_non_exhaustive()
    }
}

/// What a tracer has done.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Traces started.
    pub sampled: u64,
    /// Rows whose turn came, but which the rate cap turned away.
    pub throttled: u64,
    /// Traces that lost a stamp to the entry limit.
    pub truncated: u64,
    /// Traces, started or resumed, of which no clone has been finished or turned into bytes. Their rows are still on
    /// their way, or were filtered out or lost. They are in no file, and so in no report.
    pub unfinished: u64,
    /// The files first, then the other sinks in the order in which they were added. Empty while tracing is off.
    pub sinks: Vec<SinkCounters>,
}

/// Keeps the sinks running. Dropping it shuts them down within 5 seconds, and prints any error to standard error.
#[derive(Debug)]
#[must_use = "dropping the guard shuts the sinks down"]
pub struct Guard(Tracer);

impl Guard {
    /// Writes what is queued and closes the sinks. What they have not taken within `time_limit` counts as dropped, as
    /// do traces that finish later. A write that is under way then cannot be stopped, and may still land.
    ///
    /// # Errors
    ///
    /// [`Error::Sinks`] if any sink ever failed, or did not finish in time. [`Tracer::counters`] still tells how
    /// much was written.
    pub fn shutdown(self, time_limit: Duration) -> Result<Counters, Error> {
        self.stop(time_limit).map(|()| self.0.counters())
    }

    fn stop(&self, time_limit: Duration) -> Result<(), Error> {
        let errors = self.0.0.delivery.shutdown(time_limit);
        if errors.is_empty() {
            Ok(())
        } else {
            Err(Error::Sinks(errors))
        }
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        if let Err(error) = self.stop(TIME_LIMIT_ON_DROP) {
            _ = writeln!(io::stderr(), "staintrace-writer: {error}");
        }
    }
}
