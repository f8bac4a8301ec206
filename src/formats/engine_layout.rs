//! The fast path: a line in exactly the bytes that the engine writes.
//!
//! Three quarters of such a line is fixed text, so it is compared rather than parsed. If any byte differs this gives
//! up, and serde_json reads the line. It never reports damage itself.

use super::digits::{leading_number, nineteen_digits, plain_bytes, sixteen_hex_digits};
use super::staintrace::SpanHead;
use crate::model::{StampKind, TaskId, Timeline, TraceId};

/// Reads the line that `text` starts with, leaving its stamps in `timeline`. Returns the text after its line ending.
///
/// `likely_job` is a job id that this function returned before, or empty.
#[inline(never)]
pub fn read_line<'a>(text: &'a [u8], likely_job: &'a str, timeline: &mut Timeline) -> Option<(SpanHead<'a>, &'a [u8])> {
    let mut line = Cursor(text);
    line.expect(br#"{"resourceSpans":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"seatunnel"}},{"key":"seatunnel.job_id","value":{"stringValue":""#)?;
    let job = line.string_that_may_be(likely_job)?;
    line.expect(br#""}}]},"scopeSpans":[{"scope":{"name":"seatunnel.stain_trace"},"spans":[{"traceId":""#)?;
    let trace_id = TraceId(u128::from(line.hex()?) << 64 | u128::from(line.hex()?));
    line.expect(br#"","spanId":""#)?;
    line.hex()?;
    line.expect(br#"","parentSpanId":"","name":"seatunnel.record","kind":1,"startTimeUnixNano":""#)?;
    line.time()?;
    line.expect(br#"","endTimeUnixNano":""#)?;
    line.time()?;
    line.expect(br#"","attributes":[{"key":"seatunnel.table_id","value":{"stringValue":""#)?;
    let table = line.plain_string()?;
    line.expect(br#""}},{"key":"seatunnel.sink_task_id","value":{"intValue":""#)?;
    let sink_task = line.task()?;
    line.expect(br#""}}],"events":[{"name":""#)?;
    timeline.clear();
    let mut task = sink_task;
    loop {
        let kind = line.stamp_name()?;
        line.expect(br#"","timeUnixNano":""#)?;
        let time_ns = line.time()?;
        line.expect(br#"","attributes":[{"key":"seatunnel.stage_code","value":{"intValue":""#)?;
        line.stage_code()?;
        line.expect(br#""}},{"key":"seatunnel.task_id","value":{"intValue":""#)?;
        task = line.task_that_may_be(task, sink_task)?;
        timeline.stamp(kind, task.id, time_ns);
        if !line.skip(br#""}}]},{"name":""#) {
            break;
        }
    }
    line.expect(br#""}}]}],"status":{"code":1}}]}]}]}"#)?;
    require(line.skip(b"\n") || line.skip(b"\r\n"))?;
    Some((SpanHead { job, table, task: sink_task.id, trace_id }, line.0))
}

/// Without the hint the compiler takes each of the many checks for a coin toss, concludes that the end of a line is
/// almost never reached, and stops optimizing it.
#[cold]
fn give_up<T>() -> Option<T> {
    None
}

#[inline(always)]
fn require(condition: bool) -> Option<()> {
    if condition { Some(()) } else { give_up() }
}

/// A task id and the 16 bytes that it was read from. A line repeats its ids, and comparing is cheaper than parsing.
#[derive(Clone, Copy)]
struct Task<'a> {
    id: TaskId,
    text: Option<&'a [u8; 16]>,
    length: usize,
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    #[inline(always)]
    fn peek<const N: usize>(&self) -> Option<&'a [u8; N]> {
        if let Some(head) = self.0.first_chunk() { Some(head) } else { give_up() }
    }

    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Option<&'a [u8; N]> {
        let head = self.peek()?;
        self.0 = &self.0[N..];
        Some(head)
    }

    #[inline(always)]
    fn expect<const N: usize>(&mut self, fixed: &[u8; N]) -> Option<()> {
        same_bytes(self.take()?, fixed)
    }

    /// Moves on if the text is there.
    #[inline(always)]
    fn skip<const N: usize>(&mut self, fixed: &[u8; N]) -> bool {
        let is_there = self.0.first_chunk() == Some(fixed);
        if is_there {
            self.0 = &self.0[N..];
        }
        is_there
    }

    /// The contents of a string with no escapes, up to its closing quote.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<&'a str> {
        let text = self.0;
        loop {
            let plain = plain_bytes(self.peek()?);
            self.0 = &self.0[plain..];
            if plain < 8 {
                break;
            }
        }
        if let Ok(contents) = str::from_utf8(&text[..text.len() - self.0.len()]) { Some(contents) } else { give_up() }
    }

    #[inline(always)]
    fn string_that_may_be(&mut self, likely: &'a str) -> Option<&'a str> {
        match self.0.strip_prefix(likely.as_bytes()) {
            Some(rest @ [b'"', ..]) => self.0 = rest,
            _ => return self.plain_string(),
        }
        Some(likely)
    }

    #[inline(always)]
    fn hex(&mut self) -> Option<u64> {
        let (value, valid) = sixteen_hex_digits(self.take()?);
        require(valid)?;
        Some(value)
    }

    #[inline(always)]
    fn time(&mut self) -> Option<u64> {
        let (value, valid) = nineteen_digits(self.take()?);
        require(valid)?;
        Some(value)
    }

    #[inline(always)]
    fn task(&mut self) -> Option<Task<'a>> {
        let text = self.peek()?;
        let (task, length) = match leading_number(text) {
            Some((id, length)) => (Task { id: TaskId(id as i64), text: Some(text), length }, length),
            None => {
                let (id, length) = any_integer(self.0)?;
                (Task { id: TaskId(id), text: None, length }, length)
            }
        };
        self.0 = &self.0[length..];
        Some(task)
    }

    #[inline(always)]
    fn task_that_may_be(&mut self, one: Task<'a>, other: Task<'a>) -> Option<Task<'a>> {
        let text = Some(self.peek()?);
        let task = match text {
            _ if text == one.text => one,
            _ if text == other.text => other,
            _ => return self.task(),
        };
        self.0 = &self.0[task.length..];
        Some(task)
    }

    /// The name already says which stamp it is, so the code only has to be a number.
    #[inline(always)]
    fn stage_code(&mut self) -> Option<()> {
        match self.0 {
            [b'0'..=b'9', b'"', ..] => self.0 = &self.0[1..],
            _ => self.0 = &self.0[any_integer(self.0)?.1..],
        }
        Some(())
    }

    #[inline(always)]
    fn stamp_name(&mut self) -> Option<StampKind> {
        let name: &[u8; 16] = self.peek()?;
        let (kind, length) = match name {
            _ if name[..12] == *b"SOURCE_EMIT\"" => (StampKind::SOURCE_EMIT, 11),
            _ if name[..9] == *b"QUEUE_IN\"" => (StampKind::QUEUE_IN, 8),
            _ if name[..10] == *b"QUEUE_OUT\"" => (StampKind::QUEUE_OUT, 9),
            _ if name[..13] == *b"TRANSFORM_IN\"" => (StampKind::TRANSFORM_IN, 12),
            _ if name[..14] == *b"TRANSFORM_OUT\"" => (StampKind::TRANSFORM_OUT, 13),
            _ if name == b"SINK_WRITE_DONE\"" => (StampKind::SINK_WRITE_DONE, 15),
            _ => any_stamp_name(self.0)?,
        };
        self.0 = &self.0[length..];
        Some(kind)
    }
}

#[cold]
fn any_integer(text: &[u8]) -> Option<(i64, usize)> {
    let digits = Cursor(text).plain_string()?;
    Some((digits.parse().ok()?, digits.len()))
}

#[cold]
fn any_stamp_name(text: &[u8]) -> Option<(StampKind, usize)> {
    let name = Cursor(text).plain_string()?;
    Some((StampKind::from_name(name.as_bytes())?, name.len()))
}

/// `==` on long arrays calls `memcmp`. In pieces of 32 bytes it compiles to a few vector instructions.
#[inline(always)]
fn same_bytes<const N: usize>(text: &[u8; N], fixed: &[u8; N]) -> Option<()> {
    let mut at = 0;
    while at + 32 < N {
        require(text[at..at + 32] == fixed[at..at + 32])?;
        at += 32;
    }
    require(text[at..] == fixed[at..])
}
