//! StainTrace lines to records: the fast path where it applies, serde_json for every other line.

use std::fmt;
use std::ops::Range;

use super::otlp::{Event, Request, Scalar, Span};
use super::{Receiver, engine_layout};
use crate::model::{DAY_NS, Kind, Origin, Record, SECOND_NS, StampKind, TaskId, Timeline, TraceId};

/// The years 2000 to 2099. A time outside them is a zero, or in the wrong unit.
const PLAUSIBLE_TIMES_NS: Range<u64> = 946_684_800 * SECOND_NS..4_102_444_800 * SECOND_NS;
const MAX_GAP_DAYS: u64 = 30;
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

/// Reads blocks of whole lines. One for each thread.
#[derive(Default)]
pub struct LineReader {
    timeline: Timeline,
    /// Lines that took the fast path.
    pub engine_layout_lines: u64,
}

impl LineReader {
    /// `origin` is the line before the block, and is left at the block's last line.
    pub fn read(&mut self, mut block: &[u8], origin: &mut Origin, receiver: &mut impl Receiver) {
        let mut job = "";
        while !block.is_empty() {
            origin.line_in_chunk += 1;
            if let Some((head, rest)) = engine_layout::read_line(block, job, &mut self.timeline) {
                job = head.job;
                self.engine_layout_lines += 1;
                self.deliver(&head, origin, receiver);
                block = rest;
            } else {
                let (line, rest) = block.split_at(memchr::memchr(b'\n', block).map_or(block.len(), |end| end + 1));
                self.read_any_json(line, origin, receiver);
                block = rest;
            }
        }
    }

    #[inline(never)]
    fn read_any_json(&mut self, line: &[u8], origin: &Origin, receiver: &mut impl Receiver) {
        // `cat` leaves each file's byte-order mark in the middle of the stream.
        let json = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_end();
        if json.is_empty() {
            return;
        }
        let resources = match serde_json::from_slice::<Request<'_>>(json) {
            Ok(Request { resource_spans: Some(resources) }) => resources,
            Ok(_) => return receiver.damage(origin, &"not an OTLP trace export: it has no resourceSpans"),
            Err(error) => return receiver.damage(origin, &JsonFault { error, line }),
        };
        for resource in &resources {
            let job = resource.resource.as_ref().and_then(|it| it.attributes.get("seatunnel.job_id").as_name());
            for span in resource.scope_spans.iter().flatten().flat_map(|scope| scope.spans.iter().flatten()) {
                if !span.events.iter().flatten().any(marks_staintrace) {
                    receiver.other_kind(Kind::Otlp);
                } else if let Err(cause) = self.read_span(job.as_deref().unwrap_or(UNKNOWN_JOB), span, origin, receiver)
                {
                    receiver.damage(origin, &cause);
                }
            }
        }
    }

    fn read_span(
        &mut self,
        job: &str,
        span: &Span<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> Result<(), String> {
        self.timeline.clear();
        for event in span.events.iter().flatten() {
            let kind = stamp_kind(event)?;
            let time = &event.time_unix_nano;
            let time_ns = time.as_integer().and_then(|time| u64::try_from(time).ok());
            let time_ns =
                time_ns.ok_or_else(|| format!("{} has no valid time: timeUnixNano is {time}", kind.name()))?;
            self.timeline.stamp(kind, task_id(event.attributes.get("seatunnel.task_id"))?, time_ns);
        }
        let table = span.attributes.get("seatunnel.table_id").as_name().unwrap_or_default();
        let task = task_id(span.attributes.get("seatunnel.sink_task_id"))?;
        self.deliver(&SpanHead { job, table: &table, task, trace_id: trace_id(&span.trace_id)? }, origin, receiver);
        Ok(())
    }

    #[inline]
    fn deliver(&mut self, head: &SpanHead<'_>, origin: &Origin, receiver: &mut impl Receiver) {
        if let Err(cause) = check_stamps(&self.timeline) {
            return receiver.damage(origin, &cause);
        }
        let &SpanHead { job, table, task, trace_id } = head;
        self.timeline.assemble(task);
        receiver.record(&Record { job, table, task, trace_id, timeline: &self.timeline, origin });
    }
}

fn marks_staintrace(event: &Event<'_>) -> bool {
    known_name(event).is_some() || *event.attributes.get("seatunnel.stage_code") != Scalar::Missing
}

fn known_name(event: &Event<'_>) -> Option<StampKind> {
    StampKind::from_name(event.name.as_text()?.as_bytes())
}

fn stamp_kind(event: &Event<'_>) -> Result<StampKind, String> {
    let code = || event.attributes.get("seatunnel.stage_code").as_integer();
    known_name(event)
        .or_else(|| StampKind::from_code(code()?))
        .or_else(|| event.name.as_text().filter(|name| !name.is_empty()).map(StampKind::unknown))
        .or_else(|| Some(StampKind::unknown(&format!("STAGE_{}", code()?))))
        .ok_or_else(|| "an event has neither a name nor a stage code".to_owned())
}

fn task_id(value: &Scalar<'_>) -> Result<TaskId, String> {
    match value {
        Scalar::Missing => Ok(TaskId::UNKNOWN),
        _ => value.as_integer().map(TaskId).ok_or_else(|| format!("a task id is {value}, not a 64-bit integer")),
    }
}

fn trace_id(value: &Scalar<'_>) -> Result<TraceId, String> {
    let id = match value {
        Scalar::Missing => Some(0),
        Scalar::Text(text) if text.is_empty() => Some(0),
        Scalar::Text(text) if text.bytes().all(|byte| byte.is_ascii_hexdigit()) => u128::from_str_radix(text, 16).ok(),
        _ => None,
    };
    id.map(TraceId).ok_or_else(|| format!("traceId is {value}, not 32 hexadecimal digits"))
}

#[inline]
fn check_stamps(timeline: &Timeline) -> Result<(), String> {
    let stamps = timeline.stamps();
    let (earliest, latest) =
        stamps.iter().fold((u64::MAX, 0), |(low, high), stamp| (stamp.time_ns.min(low), stamp.time_ns.max(high)));
    if let Some(time_ns) = [earliest, latest].into_iter().find(|time_ns| !PLAUSIBLE_TIMES_NS.contains(time_ns)) {
        Err(format!("the time {time_ns} is not nanoseconds since 1970 for a year from 2000 to 2099"))
    } else if latest - earliest > MAX_GAP_DAYS * DAY_NS {
        Err(format!("its stamps lie {} days apart (the limit is {MAX_GAP_DAYS})", (latest - earliest).div_ceil(DAY_NS)))
    } else if stamps.len() > MAX_STAMPS {
        Err(format!("it has {} stamps (the limit is {MAX_STAMPS})", stamps.len()))
    } else {
        Ok(())
    }
}

/// A serde_json error, in terms of the line that it came from.
struct JsonFault<'a> {
    error: serde_json::Error,
    line: &'a [u8],
}

impl fmt::Display for JsonFault<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (message, column) = (self.error.to_string(), self.error.column());
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        match (self.error.is_eof(), self.line.ends_with(b"\n")) {
            (true, false) => f.write_str("the last line is cut off; the file may still be being written"),
            (true, true) => write!(f, "the line ends in the middle of its JSON, at column {column}"),
            _ if self.error.is_data() => write!(f, "not an OTLP trace export: {message:.120} at column {column}"),
            _ => write!(f, "not valid JSON: {message} at column {column}"),
        }
    }
}

#[cfg(test)]
mod tests;
