//! The fast path: a line in exactly the bytes that the engine writes.
//!
//! Three quarters of such a line is fixed text, so it is compared rather than parsed. At the first byte that differs
//! this gives up, and serde_json reads the line. It never reports damage itself.

use super::digits::{leading_number, nineteen_digits, sixteen_hex_digits};
use super::staintrace::SpanHead;
use crate::model::{StampKind, TaskId, Timeline, TraceId};

/// Reads the line that `text` starts with, leaving its stamps in `timeline`. Returns the text after its line ending.
#[inline]
pub fn read_line<'a>(text: &'a [u8], timeline: &mut Timeline) -> Option<(SpanHead<'a>, &'a [u8])> {
    let mut line = Cursor(text);
    line.expect(br#"{"resourceSpans":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"seatunnel"}},{"key":"seatunnel.job_id","value":{"stringValue":""#)?;
    let job = line.plain_string()?;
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
    let task = TaskId(line.integer()?);
    line.expect(br#""}}],"events":[{"name":""#)?;
    timeline.clear();
    loop {
        let kind = line.stamp_name()?;
        line.expect(br#"","timeUnixNano":""#)?;
        let time_ns = line.time()?;
        line.expect(br#"","attributes":[{"key":"seatunnel.stage_code","value":{"intValue":""#)?;
        line.stage_code()?;
        line.expect(br#""}},{"key":"seatunnel.task_id","value":{"intValue":""#)?;
        timeline.stamp(kind, TaskId(line.integer()?), time_ns);
        if line.expect(br#""}}]},{"name":""#).is_none() {
            break;
        }
    }
    line.expect(br#""}}]}],"status":{"code":1}}]}]}]}"#)?;
    line.expect(b"\n").or_else(|| line.expect(b"\r\n"))?;
    Some((SpanHead { job, table, task, trace_id }, line.0))
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Option<&'a [u8; N]> {
        let (head, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(head)
    }

    /// Moves on only if the text is there.
    #[inline(always)]
    fn expect<const N: usize>(&mut self, fixed: &[u8; N]) -> Option<()> {
        let (head, rest) = self.0.split_first_chunk::<N>()?;
        same_bytes(head, fixed).then(|| self.0 = rest)
    }

    /// The contents of a string with no escapes, up to its closing quote.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<&'a str> {
        let length = self.0.iter().position(|&byte| byte == b'"' || byte == b'\\' || byte < b' ')?;
        let (contents, rest) = self.0.split_at(length);
        self.0 = rest;
        str::from_utf8(contents).ok()
    }

    #[inline(always)]
    fn hex(&mut self) -> Option<u64> {
        sixteen_hex_digits(self.take()?)
    }

    #[inline(always)]
    fn time(&mut self) -> Option<u64> {
        nineteen_digits(self.take()?)
    }

    #[inline(always)]
    fn integer(&mut self) -> Option<i64> {
        let Some((value, length)) = leading_number(self.0.first_chunk()?) else { return self.unusual_integer() };
        self.0 = &self.0[length..];
        Some(value as i64)
    }

    /// Negative, or longer than the engine's task ids.
    #[cold]
    fn unusual_integer(&mut self) -> Option<i64> {
        self.plain_string()?.parse().ok()
    }

    /// The name already says which stamp it is, so the code only has to be a number.
    #[inline(always)]
    fn stage_code(&mut self) -> Option<()> {
        match self.0 {
            [b'0'..=b'9', b'"', ..] => self.0 = &self.0[1..],
            _ => _ = self.integer()?,
        }
        Some(())
    }

    #[inline(always)]
    fn stamp_name(&mut self) -> Option<StampKind> {
        let (kind, length) = match self.0 {
            text if text.starts_with(b"SOURCE_EMIT\"") => (StampKind::SOURCE_EMIT, 11),
            text if text.starts_with(b"QUEUE_IN\"") => (StampKind::QUEUE_IN, 8),
            text if text.starts_with(b"QUEUE_OUT\"") => (StampKind::QUEUE_OUT, 9),
            text if text.starts_with(b"TRANSFORM_IN\"") => (StampKind::TRANSFORM_IN, 12),
            text if text.starts_with(b"TRANSFORM_OUT\"") => (StampKind::TRANSFORM_OUT, 13),
            text if text.starts_with(b"SINK_WRITE_DONE\"") => (StampKind::SINK_WRITE_DONE, 15),
            _ => return StampKind::from_name(self.plain_string()?.as_bytes()),
        };
        self.0 = &self.0[length..];
        Some(kind)
    }
}

/// `==` on long arrays calls `memcmp`. In pieces of 32 bytes it compiles to a few vector instructions.
#[inline(always)]
fn same_bytes<const N: usize>(text: &[u8; N], fixed: &[u8; N]) -> bool {
    if N <= 32 {
        return text == fixed;
    }
    let same_at = |at: usize| text[at..at + 32] == fixed[at..at + 32];
    (0..N / 32).all(|piece| same_at(piece * 32)) && text[N / 32 * 32..] == fixed[N / 32 * 32..]
}
