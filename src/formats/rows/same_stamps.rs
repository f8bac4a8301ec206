//! The fastest path: an engine line with the same stamps as an earlier one.
//!
//! With the stamps known, so are their names and codes, and so is that they make a plain path. Only the times and the
//! tasks are left to read. It gives up on any other line, and `engine_layout::read_stamps` takes over.

use wide::u8x16;

use super::cursor::{Cursor, KnownTask, require};
use super::engine_layout::{Head, read_end};
use crate::formats::digits::decimal_value;
use crate::model::Timeline;

/// The text that is particular to one kind of stamp.
struct Spelling {
    /// The sixteen bytes that start with its name.
    name_onwards: [u8; 16],
    name_length: u8,
    code: u8,
}

/// By `StampKind::catalog_index`.
static SPELLINGS: [Spelling; 6] = [
    Spelling {
        name_onwards: *br#"SOURCE_EMIT","ti"#,
        name_length: 11,
        code: b'1',
    },
    Spelling {
        name_onwards: *br#"TRANSFORM_IN","t"#,
        name_length: 12,
        code: b'4',
    },
    Spelling {
        name_onwards: *br#"TRANSFORM_OUT",""#,
        name_length: 13,
        code: b'5',
    },
    Spelling {
        name_onwards: *br#"QUEUE_IN","timeU"#,
        name_length: 8,
        code: b'2',
    },
    Spelling {
        name_onwards: *br#"QUEUE_OUT","time"#,
        name_length: 9,
        code: b'3',
    },
    Spelling {
        name_onwards: *br#"SINK_WRITE_DONE""#,
        name_length: 15,
        code: b'6',
    },
];

/// From a stamp's name to the next one's, with the longest name and task. A line goes on this far from its last name.
const STAMP_BYTES: usize = 15 + 18 + 19 + 67 + 1 + 52 + 15 + 16;

/// `timeline` holds the plain path of the earlier line, and is left with this one's. Returns the text after the line.
#[inline(never)]
pub fn read<'a>(head: &Head<'a>, timeline: &mut Timeline) -> Option<&'a [u8]> {
    // The first three digits of a time change once in 116 days.
    let before_time = head.start_text;
    let era_ns = before_time[13..]
        .iter()
        .fold(0, |value, digit| value * 10 + u64::from(digit & 0xf))
        * 10_u64.pow(16);
    let before_time = u8x16::from_array(*before_time);

    let mut rest = head.rest.strip_prefix(br#"[{"name":""#)?;
    let sink = head.sink?;
    let mut task = sink;
    let mut after_task = rest;
    timeline.restamp(
        sink.id,
        #[inline(always)]
        |kind, is_last| {
            let spelling = SPELLINGS.get(kind.catalog_index())?;
            let mut stamp = Cursor::new(rest.get(..STAMP_BYTES)?);
            stamp.expect_here(u8x16::from_array(spelling.name_onwards))?;
            // The masks tell the compiler that the lengths fit, which spares a check at every step.
            stamp.advance(usize::from(spelling.name_length & 15))?;
            stamp.expect_here(u8x16::from_array(*br#"","timeUnixNano""#))?;
            // The key's end is compared again, together with the time's first three digits.
            stamp.advance(5)?;
            stamp.expect_here(before_time)?;
            stamp.advance(16)?;
            let time_ns = era_ns + decimal_value(stamp.digits()?);
            stamp.expect(
                br#"","attributes":[{"key":"seatunnel.stage_code","value":{"intValue":""#,
            )?;
            let [code] = *stamp.take()?;
            stamp.expect(br#""}},{"key":"seatunnel.task_id","value":{"intValue":""#)?;
            stamp.check()?;
            require(code == spelling.code)?;
            let text = stamp.peek()?;
            if !task.is_at(text) {
                task = if sink.is_at(text) {
                    sink
                } else {
                    KnownTask::at(text)?
                };
            }
            stamp.advance(task.length & 15)?;
            after_task = &rest[STAMP_BYTES - stamp.rest.len()..];
            require(is_last || stamp.opens_a_stamp()?)?;
            rest = &after_task[15..];
            Some((task.id, time_ns))
        },
    )?;
    read_end(after_task)
}
