//! StainTrace spans to records, from the fast path or from serde_json.

use super::limits::{check_name, check_times};
use super::otlp::{self, Event, Span, Time};
use super::scalar::Scalar;
use super::{Receiver, engine_layout, same_stamps};
use crate::model::{Origin, Record, StampKind, Stamped, TaskId, Timeline, TraceId};

/// The engine's default limit is 32. Finding a record's siblings takes time in the square of this.
const MAX_STAMPS: usize = 4_096;
const UNKNOWN_JOB: &str = "unknown";

/// What a span says apart from its stamps.
pub(super) struct SpanHead<'a> {
    pub job: &'a str,
    pub table: &'a str,
    pub task: TaskId,
    pub trace_id: TraceId,
}

/// Holds the buffers that records borrow.
#[derive(Default)]
pub(super) struct SpanReader {
    timeline: Timeline,
    /// Whether `timeline` holds a plain path, which the next line most likely shares.
    is_plain: bool,
    times: Vec<Time>,
}

impl SpanReader {
    /// Reads a line in the engine's own bytes, and returns the text after it. `job` is that of the line before.
    #[inline(always)]
    pub fn read_engine_line<'a>(
        &mut self,
        text: &'a [u8],
        job: &mut &'a str,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> Option<&'a [u8]> {
        let head = engine_layout::read_head(text, job)?;
        *job = head.span.job;
        let (rest, outcome) = match self
            .is_plain
            .then(|| same_stamps::read(&head, &mut self.timeline))
            .flatten()
        {
            Some(rest) => {
                let (start_ns, latency_ns) = (
                    self.timeline.start_ns(),
                    self.timeline.latency_ns().unwrap_or(0),
                );
                (
                    rest,
                    check_times(start_ns, start_ns + latency_ns, "its stamps"),
                )
            }
            None => {
                self.is_plain = false;
                (
                    engine_layout::read_stamps(head.rest, &mut self.timeline)?,
                    self.assemble(head.span.task),
                )
            }
        };
        if let Err(cause) = outcome.and_then(|()| self.deliver(&head.span, origin, receiver)) {
            receiver.damage(origin, &cause);
        }
        Some(rest)
    }

    pub fn read_span(
        &mut self,
        job: &Scalar<'_>,
        span: &Span<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> Result<(), String> {
        check_count(span.events.len())?;
        self.times.clear();
        for event in span.events.iter() {
            let time = &event.time_unix_nano;
            match Time::of(time) {
                Some(time) => self.times.push(time),
                None => {
                    return Err(format!(
                        "{} has no valid time: timeUnixNano is {time}",
                        stamp_kind(event)?.name()
                    ));
                }
            }
        }
        Time::restore_ticks(&mut self.times);
        self.is_plain = false;
        self.timeline.clear();
        for (event, time) in span.events.iter().zip(&self.times) {
            self.timeline
                .stamp(stamp_kind(event)?, task_id(event.task())?, time.ns);
        }
        let (job, table) = (job.as_name(), span.table().as_name().unwrap_or_default());
        let (task, trace_id) = (
            task_id(span.sink_task())?,
            TraceId(otlp::id::<16>(&span.trace_id, "traceId")?),
        );
        let head = SpanHead {
            job: job.as_deref().unwrap_or(UNKNOWN_JOB),
            table: &table,
            task,
            trace_id,
        };
        self.assemble(task)?;
        self.deliver(&head, origin, receiver)
    }

    #[inline(never)]
    fn assemble(&mut self, sink_task: TaskId) -> Result<(), String> {
        check_count(self.timeline.stamps().len())?;
        let Stamped {
            earliest_ns,
            latest_ns,
            is_plain,
        } = self.timeline.assemble(sink_task);
        self.is_plain = is_plain;
        check_times(earliest_ns, latest_ns, "its stamps")
    }

    #[inline(always)]
    fn deliver(
        &self,
        head: &SpanHead<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> Result<(), String> {
        let &SpanHead {
            job,
            table,
            task,
            trace_id,
        } = head;
        check_name(job, "the job id")?;
        check_name(table, "the table's name")?;
        receiver.record(&Record {
            job,
            table,
            task,
            trace_id,
            timeline: &self.timeline,
            origin,
        });
        Ok(())
    }
}

#[inline]
fn check_count(stamps: usize) -> Result<(), String> {
    if stamps > MAX_STAMPS {
        Err(format!(
            "it has {stamps} stamps (the limit is {MAX_STAMPS})"
        ))
    } else {
        Ok(())
    }
}

pub(super) fn is_staintrace(span: &Span<'_>) -> bool {
    span.events
        .iter()
        .any(|event| *event.stage_code() != Scalar::Missing || known_name(event).is_some())
}

fn known_name(event: &Event<'_>) -> Option<StampKind> {
    StampKind::from_name(event.name.as_text()?.as_bytes())
}

fn stamp_kind(event: &Event<'_>) -> Result<StampKind, String> {
    let code = || event.stage_code().as_integer();
    if let Some(kind) = known_name(event).or_else(|| StampKind::from_code(code()?)) {
        return Ok(kind);
    }
    let name = event
        .name
        .as_text()
        .filter(|name| !name.is_empty())
        .map(String::from);
    let name = name
        .or_else(|| Some(format!("STAGE_{}", code()?)))
        .ok_or("an event has neither a name nor a stage code")?;
    StampKind::unknown_within_limit(check_name(&name, "a stamp's name")?)
}

fn task_id(value: &Scalar<'_>) -> Result<TaskId, String> {
    match value {
        Scalar::Missing => Ok(TaskId::UNKNOWN),
        _ => value
            .as_integer()
            .map(TaskId)
            .ok_or_else(|| format!("a task id is {value}, not a 64-bit integer")),
    }
}
