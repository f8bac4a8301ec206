//! The fastest path: a line in the engine's layout with the same stamps as an earlier one.
//!
//! With the stamps known, so are their names and codes, and so is that they make a plain path. Only the times and the
//! tasks are left to read. It gives up on any other line, and `engine_layout::read_stamps` takes over.

use super::cursor::{Cursor, KnownTask, require};
use super::engine_layout::{Head, read_end};
use crate::formats::digits::decimal_value;
use crate::model::{CATALOG, Timeline};

/// The text that is particular to one kind of stamp, in pieces of sixteen bytes.
#[derive(Clone, Copy)]
struct Spelling {
    /// These two reach from its name's start to the `meUnixNano` that follows, and may overlap.
    name_start: [u8; 16],
    name_end: [u8; 16],
    name_end_at: u8,
    name_length: u8,
    code_onwards: [u8; 16],
    code_length: u8,
}

impl Spelling {
    const fn of(code: i64, name: &str) -> Self {
        const fn sixteen(first: &[u8], then: &[u8], from: usize) -> [u8; 16] {
            let (mut bytes, mut at) = ([0; 16], from);
            while at < from + 16 {
                bytes[at - from] = if at < first.len() {
                    first[at]
                } else {
                    then[at - first.len()]
                };
                at += 1;
            }
            bytes
        }
        let (name, after_name) = (name.as_bytes(), br#"","timeUnixNano""#);
        let name_end_at = (name.len() + 5).saturating_sub(16);
        assert!(name_end_at < 16);
        let digits = [code / 100, code / 10 % 10, code % 10];
        let digits = [
            digits[0] as u8 + b'0',
            digits[1] as u8 + b'0',
            digits[2] as u8 + b'0',
        ];
        let code_length = code.ilog10() as usize + 1;
        Self {
            name_start: sixteen(name, after_name, 0),
            name_end: sixteen(name, after_name, name_end_at),
            name_end_at: name_end_at as u8,
            name_length: name.len() as u8,
            code_onwards: sixteen(&digits, br#""}},{"key":"seat"#, 3 - code_length),
            code_length: code_length as u8,
        }
    }
}

/// By `StampKind::catalog_index`.
static SPELLINGS: [Spelling; CATALOG.len()] = {
    let (mut all, mut at) = ([Spelling::of(1, ""); CATALOG.len()], 0);
    while at < all.len() {
        all[at] = Spelling::of(CATALOG[at].0, CATALOG[at].1);
        at += 1;
    }
    all
};

/// From a stamp's name to the next one's, with the longest name, code and task. A line goes on this far from its last name,
/// or else another line follows.
const STAMP_BYTES: usize = 31 + 18 + 19 + 67 + 3 + 52 + 15 + 16;

/// `timeline` holds the plain path of the earlier line, and is left with this one's. Returns the text after the line.
#[inline(never)]
pub fn read<'a>(head: &Head<'a>, timeline: &mut Timeline) -> Option<&'a [u8]> {
    // The first three digits of a time change once in 116 days.
    let before_time = head.start_text;
    let era_ns = before_time[13..]
        .iter()
        .fold(0, |value, digit| value * 10 + u64::from(digit & 0xf))
        * 10_u64.pow(16);
    let before_time = *before_time;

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
            // The masks tell the compiler that the lengths fit, which spares a check at every step.
            stamp.expect_at(0, spelling.name_start)?;
            stamp.expect_at(usize::from(spelling.name_end_at & 15), spelling.name_end)?;
            // The key's end is compared together with the time's first three digits.
            stamp.advance(usize::from(spelling.name_length & 31) + 5)?;
            stamp.expect_at(0, before_time)?;
            stamp.advance(16)?;
            let time_ns = era_ns + decimal_value(stamp.digits()?);
            stamp.expect(
                br#"","attributes":[{"key":"seatunnel.stage_code","value":{"intValue":""#,
            )?;
            stamp.expect_at(0, spelling.code_onwards)?;
            stamp.advance(usize::from(spelling.code_length & 3) + 13)?;
            stamp.expect(br#"eatunnel.task_id","value":{"intValue":""#)?;
            stamp.check()?;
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
