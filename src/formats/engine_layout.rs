//! The fast path: a line in exactly the bytes that the engine writes.
//!
//! Three quarters of such a line is fixed text, so it is compared rather than parsed. If any byte differs this gives
//! up, and serde_json reads the line. It never reports damage itself.

use wide::u8x16;

use super::digits::{decimal_value, hex_value, leading_number, outside, plain_bytes, sixteen_at, zero_bits};
use super::staintrace::SpanHead;
use crate::model::{StampKind, TaskId, Timeline, TraceId, same_name};

/// Reads the line that `text` starts with, leaving its stamps in `timeline`. Returns the text after its line ending.
///
/// `likely_job` is a job id that this function returned before, or empty.
#[inline(never)]
pub fn read_line<'a>(text: &'a [u8], likely_job: &'a str, timeline: &mut Timeline) -> Option<(SpanHead<'a>, &'a [u8])> {
    let mut line = Cursor::new(text);
    line.expect(br#"{"resourceSpans":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"seatunnel"}},{"key":"seatunnel.job_id","value":{"stringValue":""#)?;
    line.check()?;
    let job = line.string_that_may_be(likely_job)?;
    line.has(256)?;
    line.expect(br#""}}]},"scopeSpans":[{"scope":{"name":"seatunnel.stain_trace"},"spans":[{"traceId":""#)?;
    let trace_id = TraceId(u128::from(line.hex()?) << 64 | u128::from(line.hex()?));
    line.expect(br#"","spanId":""#)?;
    line.hex()?;
    line.expect(br#"","parentSpanId":"","name":"seatunnel.record","kind":1,"startTimeUnixNano":""#)?;
    line.time()?;
    line.expect(br#"","endTimeUnixNano":""#)?;
    line.time()?;
    line.expect(br#"","attributes":[{"key":"seatunnel.table_id","value":{"stringValue":""#)?;
    line.check()?;
    let table = line.plain_string()?;
    line.expect(br#""}},{"key":"seatunnel.sink_task_id","value":{"intValue":""#)?;
    line.check()?;
    let task = line.integer()?;
    line.expect(br#""}}],"events":[{"name":""#)?;
    line.check()?;
    let rest = read_stamps(line.rest, timeline)?;
    Some((SpanHead { job, table, task: TaskId(task), trace_id }, rest))
}

/// A function of its own, so that its few values stay in registers.
#[inline(never)]
fn read_stamps<'a>(text: &'a [u8], timeline: &mut Timeline) -> Option<&'a [u8]> {
    let mut line = Cursor::new(text);
    // Neighbouring stamps mostly have one task, and comparing is cheaper than parsing.
    let (mut task, mut task_text, mut task_length) = (0, u8x16::splat(0), 0);
    timeline.clear();
    loop {
        let kind = line.stamp_name()?;
        line.has(192)?;
        line.expect(br#"","timeUnixNano":""#)?;
        let time_ns = line.time()?;
        line.expect(br#"","attributes":[{"key":"seatunnel.stage_code","value":{"intValue":""#)?;
        line.check()?;
        line.stage_code()?;
        line.has(68)?;
        line.expect(br#""}},{"key":"seatunnel.task_id","value":{"intValue":""#)?;
        line.check()?;
        let text = u8x16::from_array(*line.peek()?);
        if text == task_text && (1..16).contains(&task_length) {
            line.rest = &line.rest[task_length..];
        } else {
            let before = line.rest.len();
            task = line.integer()?;
            (task_text, task_length) = (text, before - line.rest.len());
        }
        timeline.stamp(kind, TaskId(task), time_ns);
        // The text that leads to another stamp, and the first letter of its name.
        if zero_bits(u8x16::from_array(*line.peek()?) ^ u8x16::from_array(*br#""}}]},{"name":"?"#)) & 0x7fff != 0x7fff {
            break;
        }
        line.take::<15>()?;
    }
    line.expect(br#""}}]}],"status":{"code":1}}]}]}]}"#)?;
    line.check()?;
    require(line.skip(b"\n") || line.skip(b"\r\n"))?;
    Some(line.rest)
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

/// Wrong bytes are collected sixteen at a time and tested together. So a value means nothing until
/// [`check`](Self::check) has passed.
struct Cursor<'a> {
    rest: &'a [u8],
    faults: u8x16,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    fn new(text: &'a [u8]) -> Self {
        Self { rest: text, faults: u8x16::splat(0) }
    }

    /// Call it before any branch, or the compiler carries the unchecked bytes across in memory.
    #[inline(always)]
    fn check(&mut self) -> Option<()> {
        require(zero_bits(std::mem::replace(&mut self.faults, u8x16::splat(0))) == 0xffff)
    }

    /// One check of the length lets the compiler drop those that follow.
    #[inline(always)]
    fn has(&self, bytes: usize) -> Option<()> {
        require(self.rest.len() >= bytes)
    }

    #[inline(always)]
    fn peek<const N: usize>(&self) -> Option<&'a [u8; N]> {
        if let Some(head) = self.rest.first_chunk() { Some(head) } else { give_up() }
    }

    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Option<&'a [u8; N]> {
        let head = self.peek()?;
        self.rest = &self.rest[N..];
        Some(head)
    }

    #[inline(always)]
    fn expect<const N: usize>(&mut self, fixed: &[u8; N]) -> Option<()> {
        let text = self.take::<N>()?;
        let Some(last) = N.checked_sub(16) else { return require(text == fixed) };
        let mut at = 0;
        while at < last {
            self.faults |= sixteen_at(text, at) ^ sixteen_at(fixed, at);
            at += 16;
        }
        self.faults |= sixteen_at(text, last) ^ sixteen_at(fixed, last);
        Some(())
    }

    /// Moves on if the text is there.
    #[inline(always)]
    fn skip<const N: usize>(&mut self, fixed: &[u8; N]) -> bool {
        let is_there = self.rest.first_chunk() == Some(fixed);
        if is_there {
            self.rest = &self.rest[N..];
        }
        is_there
    }

    /// The contents of a string with no escapes, up to its closing quote.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<&'a str> {
        let text = self.rest;
        loop {
            let plain = plain_bytes(u8x16::from_array(*self.peek()?));
            self.rest = &self.rest[plain..];
            if plain < 16 {
                break;
            }
        }
        if let Ok(contents) = str::from_utf8(&text[..text.len() - self.rest.len()]) {
            Some(contents)
        } else {
            give_up()
        }
    }

    #[inline(always)]
    fn string_that_may_be(&mut self, likely: &'a str) -> Option<&'a str> {
        match self.rest.split_at_checked(likely.len()) {
            Some((text, rest @ [b'"', ..])) if same_name(text, likely.as_bytes()) => self.rest = rest,
            _ => return self.plain_string(),
        }
        Some(likely)
    }

    #[inline(always)]
    fn hex(&mut self) -> Option<u64> {
        let text = u8x16::from_array(*self.take()?);
        self.faults |= outside(text, b'0', b'9').min(outside(text, b'a', b'f'));
        Some(hex_value(text))
    }

    /// Nanoseconds since 1970 have 19 digits from 2001 to 2286.
    #[inline(always)]
    fn time(&mut self) -> Option<u64> {
        let text = self.take::<19>()?;
        self.faults |= outside(sixteen_at(text, 0), b'0', b'9') | outside(sixteen_at(text, 3), b'0', b'9');
        let high = u64::from(text[0] & 0xf) * 100 + u64::from(text[1] & 0xf) * 10 + u64::from(text[2] & 0xf);
        Some((high * 10_u64.pow(16)).wrapping_add(decimal_value(sixteen_at(text, 3))))
    }

    #[inline(always)]
    fn integer(&mut self) -> Option<i64> {
        let (value, length) = match leading_number(self.peek()?) {
            Some((value, length)) => (value as i64, length),
            None => any_integer(self.rest)?,
        };
        self.rest = &self.rest[length..];
        Some(value)
    }

    /// The name already says which stamp it is, so the code only has to be a number.
    #[inline(always)]
    fn stage_code(&mut self) -> Option<()> {
        match self.rest {
            [b'0'..=b'9', b'"', ..] => self.rest = &self.rest[1..],
            _ => self.rest = &self.rest[any_integer(self.rest)?.1..],
        }
        Some(())
    }

    /// The closing quote is checked with the fixed text that follows. No stamp's name starts with one of these.
    #[inline(always)]
    fn stamp_name(&mut self) -> Option<StampKind> {
        let name = u8x16::from_array(*self.peek()?);
        let starts_with =
            |known: &[u8; 16], length: u32| zero_bits(name ^ u8x16::from_array(*known)).trailing_ones() >= length;
        let (kind, length) = match self.rest[0] {
            b'T' if starts_with(b"TRANSFORM_IN    ", 12) => (StampKind::TRANSFORM_IN, 12),
            b'T' if starts_with(b"TRANSFORM_OUT   ", 13) => (StampKind::TRANSFORM_OUT, 13),
            b'Q' if starts_with(b"QUEUE_IN        ", 8) => (StampKind::QUEUE_IN, 8),
            b'Q' if starts_with(b"QUEUE_OUT       ", 9) => (StampKind::QUEUE_OUT, 9),
            b'S' if starts_with(b"SOURCE_EMIT     ", 11) => (StampKind::SOURCE_EMIT, 11),
            b'S' if starts_with(b"SINK_WRITE_DONE ", 15) => (StampKind::SINK_WRITE_DONE, 15),
            _ => any_stamp_name(self.rest)?,
        };
        self.rest = &self.rest[length..];
        Some(kind)
    }
}

#[cold]
fn any_integer(text: &[u8]) -> Option<(i64, usize)> {
    let digits = Cursor::new(text).plain_string()?;
    Some((digits.parse().ok()?, digits.len()))
}

#[cold]
fn any_stamp_name(text: &[u8]) -> Option<(StampKind, usize)> {
    let name = Cursor::new(text).plain_string()?;
    Some((StampKind::from_name(name.as_bytes())?, name.len()))
}
