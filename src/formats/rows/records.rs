//! StainTrace spans to records, from the fast path or from parsed JSON.

use std::borrow::Cow;

use super::{engine_layout, same_stamps};
use crate::formats::limits::{LimitError, check_count, check_name, check_times};
use crate::formats::otlp::{Event, IdError, ResourceSpans, Span, Time};
use crate::formats::{Receiver, Scalar};
use crate::model::{
    Origin, Record, StampKind, TaskId, Timeline, TooManyStampNames, TraceId, secrets,
};

/// The engine's default limit is 32. Finding a record's siblings takes time in the square of this.
const MOST_STAMPS: usize = 4_096;
const UNKNOWN_JOB: &str = "unknown";

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error("{stamp} has no valid time: timeUnixNano is {value}")]
    StampTime { stamp: String, value: String },
    #[error("an event has neither a name nor a stage code")]
    UnnamedStamp,
    #[error(transparent)]
    TooManyStampNames(#[from] TooManyStampNames),
    #[error("a task id is {0}, not a 64-bit integer")]
    TaskId(String),
    #[error(transparent)]
    Id(#[from] IdError),
    #[error(transparent)]
    Limit(#[from] LimitError),
}

/// What a span says apart from its stamps.
pub struct SpanHead<'a> {
    pub job: &'a str,
    pub table: &'a str,
    pub task: TaskId,
    pub trace_id: TraceId,
}

/// So many lines are parsed, and then their records folded. Each of the two loops then stays in the core's caches of
/// code and data, where taking turns for each line would have them push each other out.
const LINES_AT_ONCE: usize = 32;

/// Holds the buffers that records borrow.
#[derive(Default)]
pub struct RecordReader {
    /// For the lines of the fast path.
    paths: [Path; LINES_AT_ONCE],
    /// For parsed JSON.
    timeline: Timeline,
    times: Vec<Time>,
}

/// The stamps of one line.
#[derive(Default)]
struct Path {
    timeline: Timeline,
    /// Whether it is a plain path, which the next line to come here most likely shares.
    is_plain: bool,
}

/// A line that has been parsed. Its stamps are in a [`Path`].
struct Line<'a> {
    head: SpanHead<'a>,
    checked: Result<(), LimitError>,
}

impl Path {
    /// Returns the line that `text` starts with, and the text after it.
    #[inline(always)]
    fn read_line<'a>(&mut self, text: &'a [u8], job: &'a str) -> Option<(Line<'a>, &'a [u8])> {
        let head = engine_layout::read_head(text, job)?;
        let rest;
        let checked;
        if self.is_plain
            && let Some(after_line) = same_stamps::read(&head, &mut self.timeline)
        {
            let start_ns = self.timeline.start_ns();
            let latency_ns = self.timeline.latency_ns().unwrap_or(0);
            rest = after_line;
            checked = check_times(start_ns, start_ns + latency_ns, "its stamps");
        } else {
            self.is_plain = false;
            rest = engine_layout::read_stamps(head.rest, &mut self.timeline)?;
            checked = assemble(&mut self.timeline, head.span.task)
                .map(|is_plain| self.is_plain = is_plain);
        }
        Some((
            Line {
                head: head.span,
                checked,
            },
            rest,
        ))
    }
}

impl RecordReader {
    /// Reads one or more lines in exactly the engine's layout, and returns the text after them. `origin` is the first
    /// of them, and is left at the last.
    #[inline(always)]
    pub fn read_lines<'a>(
        &mut self,
        mut text: &'a [u8],
        origin: &mut Origin,
        receiver: &mut impl Receiver,
    ) -> Option<&'a [u8]> {
        let mut lines = [const { None }; LINES_AT_ONCE];
        let mut job = "";
        for (path, place) in self.paths.iter_mut().zip(&mut lines) {
            let Some((line, rest)) = path.read_line(text, job) else {
                break;
            };
            job = line.head.job;
            text = rest;
            *place = Some(line);
        }
        let first_line = origin.line_in_chunk;
        let read = lines.iter().map_while(Option::as_ref).zip(&self.paths);
        for ((line, path), number) in read.zip(first_line..) {
            origin.line_in_chunk = number;
            if let Err(cause) = line
                .checked
                .and_then(|()| deliver(&line.head, &path.timeline, origin, receiver))
            {
                receiver.damage(origin, &cause);
            }
        }
        lines[0].is_some().then_some(text)
    }

    pub fn claims(span: &Span<'_>) -> bool {
        span.events
            .iter()
            .any(|event| *event.stamp_code() != Scalar::Missing || known_name(event).is_some())
    }

    pub fn read_span(
        &mut self,
        resource: &ResourceSpans<'_>,
        span: &Span<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) {
        if let Err(cause) = self.read_record(resource.job(), span, origin, receiver) {
            receiver.damage(origin, &cause);
        }
    }
}

impl RecordReader {
    fn read_record(
        &mut self,
        job: &Scalar<'_>,
        span: &Span<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> Result<(), RecordError> {
        self.read_stamps(&span.events)?;
        let job = job.as_name();
        let table = span.table().as_name().unwrap_or_default();
        let head = SpanHead {
            job: &masked(job.as_deref().unwrap_or(UNKNOWN_JOB)),
            table: &masked(&table),
            task: task_id(span.task())?,
            trace_id: span.trace_id()?,
        };
        assemble(&mut self.timeline, head.task)?;
        Ok(deliver(&head, &self.timeline, origin, receiver)?)
    }

    fn read_stamps(&mut self, events: &[Event<'_>]) -> Result<(), RecordError> {
        check_count(events.len(), MOST_STAMPS, "stamps")?;
        self.times.clear();
        for event in events {
            let Some(time) = Time::of(&event.time_unix_nano) else {
                return Err(RecordError::StampTime {
                    stamp: stamp_kind(event)?.name().to_owned(),
                    value: event.time_unix_nano.to_string(),
                });
            };
            self.times.push(time);
        }
        Time::restore_ticks(&mut self.times);
        self.timeline.clear();
        for (event, time) in events.iter().zip(&self.times) {
            let kind = stamp_kind(event)?;
            self.timeline.stamp(kind, task_id(event.task())?, time.ns);
        }
        Ok(())
    }
}

/// The fast path declines the names that have one of these, and takes the others as they are.
fn masked(name: &str) -> Cow<'_, str> {
    if name.contains([':', '=']) {
        secrets::mask(name)
    } else {
        name.into()
    }
}

/// Returns whether the stamps make a plain path.
#[inline(never)]
fn assemble(timeline: &mut Timeline, sink_task: TaskId) -> Result<bool, LimitError> {
    check_count(timeline.stamps().len(), MOST_STAMPS, "stamps")?;
    let stamped = timeline.assemble(sink_task);
    check_times(stamped.earliest_ns, stamped.latest_ns, "its stamps")?;
    Ok(stamped.is_plain)
}

#[inline(always)]
fn deliver(
    head: &SpanHead<'_>,
    timeline: &Timeline,
    origin: &Origin,
    receiver: &mut impl Receiver,
) -> Result<(), LimitError> {
    check_name(head.job, "the job id")?;
    check_name(head.table, "the table's name")?;
    receiver.record(&Record {
        job: head.job,
        group: head.table,
        task: head.task,
        trace_id: head.trace_id,
        timeline,
        origin,
    });
    Ok(())
}

/// Whether the span can be read, without interning any name. Returns the time of its last stamp.
#[cfg(feature = "collect")]
pub fn check_record(span: &Span<'_>) -> Result<u64, RecordError> {
    span.trace_id()?;
    task_id(span.task())?;
    check_name(
        &span.table().as_name().unwrap_or_default(),
        "the table's name",
    )?;
    check_count(span.events.len(), MOST_STAMPS, "stamps")?;
    let mut earliest_ns = u64::MAX;
    let mut latest_ns = 0;
    for event in span.events.iter() {
        task_id(event.task())?;
        if known_kind(event).is_none() {
            own_name(event)?;
        }
        let time = Time::of(&event.time_unix_nano).ok_or_else(|| RecordError::StampTime {
            stamp: "a stamp".to_owned(),
            value: event.time_unix_nano.to_string(),
        })?;
        earliest_ns = earliest_ns.min(time.ns);
        latest_ns = latest_ns.max(time.ns);
    }
    check_times(earliest_ns, latest_ns, "its stamps")?;
    Ok(latest_ns)
}

fn known_name(event: &Event<'_>) -> Option<StampKind> {
    StampKind::from_name(event.name.as_text()?.as_bytes())
}

fn known_kind(event: &Event<'_>) -> Option<StampKind> {
    known_name(event).or_else(|| StampKind::from_code(event.stamp_code().as_integer()?))
}

/// Of a stamp outside the catalog.
fn own_name(event: &Event<'_>) -> Result<String, RecordError> {
    match event.name.as_text() {
        Some(name) if !name.is_empty() => {
            Ok(masked(check_name(name, "a stamp's name")?).into_owned())
        }
        _ => {
            let code = event.stamp_code().as_integer();
            Ok(format!("STAGE_{}", code.ok_or(RecordError::UnnamedStamp)?))
        }
    }
}

fn stamp_kind(event: &Event<'_>) -> Result<StampKind, RecordError> {
    match known_kind(event) {
        Some(kind) => Ok(kind),
        None => Ok(StampKind::unknown_within_limit(&own_name(event)?)?),
    }
}

fn task_id(value: &Scalar<'_>) -> Result<TaskId, RecordError> {
    match value {
        Scalar::Missing => Ok(TaskId::UNKNOWN),
        _ => value
            .as_integer()
            .map(TaskId)
            .ok_or_else(|| RecordError::TaskId(value.to_string())),
    }
}
