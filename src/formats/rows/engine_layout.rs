//! The fast path: a line in exactly the bytes that the engine writes.
//!
//! Three quarters of such a line is fixed text, so it is compared rather than parsed. If any byte differs this gives
//! up, and serde_json reads the line. It never reports damage itself.

use super::cursor::{Cursor, KnownTask, require};
use super::records::SpanHead;
use crate::model::{Timeline, TraceId};

/// The part of a line before its stamps.
pub struct Head<'a> {
    pub span: SpanHead<'a>,
    /// The end of the key `startTimeUnixNano`, which a stamp's time shares, and the first three digits of that time.
    pub start_text: &'a [u8; 16],
    pub sink: Option<KnownTask>,
    /// From the bracket that opens the stamps.
    pub rest: &'a [u8],
}

/// Of the line that `text` starts with. `likely_job` is a job id that this function returned before, or empty.
#[inline(always)]
pub fn read_head<'a>(text: &'a [u8], likely_job: &'a str) -> Option<Head<'a>> {
    let mut line = Cursor::new(text);
    line.expect(br#"{"resourceSpans":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"seatunnel"}},{"key":"seatunnel.job_id","value":{"stringValue":""#)?;
    line.check()?;
    let job = line.string_that_may_be(likely_job)?;
    line.has(256)?;
    line.expect(
        br#""}}]},"scopeSpans":[{"scope":{"name":"seatunnel.stain_trace"},"spans":[{"traceId":""#,
    )?;
    let trace_id = TraceId(u128::from(line.hex()?) << 64 | u128::from(line.hex()?));
    line.expect(br#"","spanId":""#)?;
    line.hex()?;
    line.expect(br#"","parentSpanId":"","name":"seatunnel.record","kind":1,"startTi"#)?;
    let start_text = line.peek()?;
    line.expect(br#"meUnixNano":""#)?;
    line.time()?;
    line.expect(br#"","endTimeUnixNano":""#)?;
    line.time()?;
    line.expect(br#"","attributes":[{"key":"seatunnel.table_id","value":{"stringValue":""#)?;
    line.check()?;
    let table = line.plain_string()?;
    line.expect(br#""}},{"key":"seatunnel.sink_task_id","value":{"intValue":""#)?;
    line.check()?;
    let mut sink = None;
    let task = line.task(&mut sink)?;
    line.expect(br#""}}],"events":"#)?;
    Some(Head {
        span: SpanHead {
            job,
            table,
            task,
            trace_id,
        },
        start_text,
        sink,
        rest: line.rest,
    })
}

/// Leaves the stamps in `timeline`, and returns the text after the line's ending.
#[inline(never)]
pub fn read_stamps<'a>(text: &'a [u8], timeline: &mut Timeline) -> Option<&'a [u8]> {
    let mut line = Cursor::new(text);
    // Neighbouring stamps mostly have one task.
    let mut task = None;
    line.expect(br#"[{"name":""#)?;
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
        timeline.stamp(kind, line.task(&mut task)?, time_ns);
        if !line.opens_a_stamp()? {
            break;
        }
        line.take::<15>()?;
    }
    read_end(line.rest)
}

/// From the end of the last stamp's task.
#[inline(always)]
pub fn read_end(text: &[u8]) -> Option<&[u8]> {
    let mut line = Cursor::new(text);
    line.expect(br#""}}]}],"status":{"code":1}}]}]}]}"#)?;
    line.check()?;
    require(line.skip(b"\n") || line.skip(b"\r\n"))?;
    Some(line.rest)
}
