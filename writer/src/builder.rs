use std::time::Duration;
use std::{fmt, io};

use crate::clock::Clock;
use crate::delivery::{Delivery, Item, Load, NamedSink, Processor};
use crate::files::FileSink;
use crate::stage_names::StageNames;
use crate::stream::StreamSink;
use crate::{EngineSettings, Error, FinishedTrace, Guard, JobSettings, Sink, Stamp, Tracer};

const CAPACITY: Load = Load {
    count: 10_000,
    bytes: u64::MAX,
};
/// Long enough that waking the sinks costs almost nothing, and short enough that a slow sink never idles into a backlog.
const LONGEST_BATCHING: Duration = Duration::from_millis(200);
const LONGEST_JOB_ID: usize = 200;

impl Item for FinishedTrace {}

/// Sets up a [`Tracer`].
#[must_use]
pub struct Builder {
    job_id: String,
    settings: EngineSettings,
    clock: Clock,
    stage_names: StageNames,
    processor: Option<Processor<FinishedTrace>>,
    sinks: Vec<NamedSink<FinishedTrace>>,
}

impl Builder {
    pub(crate) fn new(job_id: String, mut settings: EngineSettings, job: &JobSettings) -> Self {
        settings.enabled &= job.enabled;
        settings.sample_interval = job.sample_interval.unwrap_or(settings.sample_interval);
        Self {
            job_id,
            settings,
            clock: Clock::System,
            stage_names: StageNames::default(),
            processor: None,
            sinks: Vec::new(),
        }
    }

    /// Takes the time, in nanoseconds since the Unix epoch, from this function. A trace's stamps do not go backwards
    /// even if it does. The analyzer takes times before the year 2000 for damage.
    pub fn clock(mut self, now_ns: impl Fn() -> u64 + Send + Sync + 'static) -> Self {
        self.clock = Clock::Injected(Box::new(now_ns));
        self
    }

    /// Names the stage that ends with a stamp of your own. Codes 7 to 100 are free for these. A name is letters, digits,
    /// `_` and `-`; one that starts with `source_`, `transform_`, `queue_` or `sink_` counts for that part of the job.
    ///
    /// Names do not travel in [`Trace::to_bytes`](crate::Trace::to_bytes): the tracer that finishes a trace needs them.
    ///
    /// ```
    /// # use staintrace_writer::{EngineSettings, JobSettings, Stamp, Tracer};
    /// # let builder = Tracer::builder("orders", EngineSettings::default(), JobSettings::enabled());
    /// const GEOCODED: Stamp = Stamp::from_code(7);
    /// let (tracer, guard) = builder.name_stage(GEOCODED, "transform_geocode").start()?;
    /// let mut trace = tracer.sampler(1).sample();
    /// // Geocode the row, and then:
    /// trace.stamp(GEOCODED, 1);
    /// # Ok::<(), staintrace_writer::Error>(())
    /// ```
    pub fn name_stage(mut self, ending_stamp: Stamp, name: &str) -> Self {
        self.stage_names.insert(ending_stamp, name);
        self
    }

    /// Passes every finished trace through this function, which returns `None` to filter it out. A second processor
    /// runs after the first.
    ///
    /// It runs inside [`Trace::finish`](crate::Trace::finish), so keep it quick. If it panics, the trace reaches no
    /// sink and the caller goes on.
    ///
    /// ```
    /// # use staintrace_writer::{EngineSettings, JobSettings, Tracer};
    /// # let builder = Tracer::builder("orders", EngineSettings::default(), JobSettings::enabled());
    /// let builder = builder.processor(|mut trace| {
    ///     trace.attributes.push(("region".into(), "eu-west".into()));
    ///     (!trace.table.starts_with("private.")).then_some(trace)
    /// });
    /// ```
    pub fn processor(
        mut self,
        process: impl Fn(FinishedTrace) -> Option<FinishedTrace> + Send + Sync + 'static,
    ) -> Self {
        self.processor = Some(match self.processor {
            Some(earlier) => Box::new(move |trace| process(earlier(trace)?)),
            None => Box::new(process),
        });
        self
    }

    /// Adds a sink. The name identifies it in counters and errors; the files' is `files`, and they come first.
    pub fn sink(mut self, name: impl Into<String>, sink: impl Sink<FinishedTrace>) -> Self {
        self.sinks.push((name.into(), Box::new(sink)));
        self
    }

    /// Adds a sink that writes the same lines as the files get, to standard output, a socket or any other writer.
    pub fn writer(self, name: impl Into<String>, writer: impl io::Write + Send + 'static) -> Self {
        self.sink(name, StreamSink::new(writer))
    }

    /// Starts a thread for each sink, unless tracing is switched off. Keep the guard until the job ends.
    pub fn start(self) -> Result<(Tracer, Guard), Error> {
        let Self {
            job_id,
            settings,
            clock,
            stage_names,
            processor,
            mut sinks,
        } = self;
        let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
        if !(1..=LONGEST_JOB_ID).contains(&job_id.len()) || !job_id.bytes().all(is_safe) {
            return Err(Error::InvalidJobId(job_id));
        }
        settings.validate()?;
        stage_names.validate()?;
        if let Some(base) = &settings.file_base_path
            && !base.as_os_str().is_empty()
        {
            let files = FileSink::new(base, &job_id, &settings);
            sinks.insert(0, ("files".to_owned(), Box::new(files)));
        }
        if !settings.enabled {
            sinks.clear();
        }
        let longest_wait =
            LONGEST_BATCHING.min(Duration::from_secs(settings.file_flush_interval_seconds));
        let delivery =
            Delivery::start(processor, sinks, CAPACITY, longest_wait).map_err(Error::Start)?;
        Ok(Tracer::new(
            job_id.into(),
            settings,
            clock,
            stage_names,
            delivery,
        ))
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("job_id", &self.job_id)
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
