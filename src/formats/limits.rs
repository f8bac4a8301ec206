//! What a value may hold. `docs/reference.md` lists the limits.

use std::ops::Range;

use super::nesting::Nesting;
use crate::model::{DAY_NS, SECOND_NS};

pub const EARLIEST_TIME_NS: u64 = 946_684_800 * SECOND_NS;
/// The years 2000 to 2099. A time outside them is a zero, or in the wrong unit.
const PLAUSIBLE_TIMES_NS: Range<u64> = EARLIEST_TIME_NS..4_102_444_800 * SECOND_NS;
const MOST_DAYS: u64 = 30;
const MOST_NAME_BYTES: usize = 64 << 10;
pub const MOST_NESTING: usize = 128;

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum LimitError {
    #[error("the time {0} is not nanoseconds since 1970 for a year from 2000 to 2099")]
    ImplausibleTime(u64),
    #[error("{what} lie {days} days apart (the limit is {MOST_DAYS})")]
    TooFarApart { what: &'static str, days: u64 },
    #[error("{what} is {bytes} bytes long (the limit is {MOST_NAME_BYTES})")]
    LongName { what: &'static str, bytes: usize },
    #[error("it has {count} {what} (the limit is {most})")]
    TooMany {
        what: &'static str,
        count: usize,
        most: usize,
    },
}

#[inline]
pub fn is_plausible_time(time_ns: u64) -> bool {
    PLAUSIBLE_TIMES_NS.contains(&time_ns)
}

/// `what` completes "… lie 40 days apart".
#[inline]
pub fn check_times(earliest_ns: u64, latest_ns: u64, what: &'static str) -> Result<(), LimitError> {
    if !is_plausible_time(earliest_ns) {
        Err(LimitError::ImplausibleTime(earliest_ns))
    } else if !is_plausible_time(latest_ns) {
        Err(LimitError::ImplausibleTime(latest_ns))
    } else if latest_ns.saturating_sub(earliest_ns) > MOST_DAYS * DAY_NS {
        let days = (latest_ns - earliest_ns).div_ceil(DAY_NS);
        Err(LimitError::TooFarApart { what, days })
    } else {
        Ok(())
    }
}

#[inline]
pub fn check_name<'a>(name: &'a str, what: &'static str) -> Result<&'a str, LimitError> {
    let bytes = name.len();
    if bytes > MOST_NAME_BYTES {
        return Err(LimitError::LongName { what, bytes });
    }
    Ok(name)
}

/// `what` is a plural.
#[inline]
pub fn check_count(count: usize, most: usize, what: &'static str) -> Result<(), LimitError> {
    if count > most {
        return Err(LimitError::TooMany { what, count, most });
    }
    Ok(())
}

/// serde_json limits the nesting of what it reads, but not of what it skips.
pub fn is_nested_too_deeply(json: &[u8]) -> bool {
    is_nested_deeper_than(MOST_NESTING, json)
}

pub fn is_nested_deeper_than(most: usize, json: &[u8]) -> bool {
    let mut nesting = Nesting::default();
    may_be_nested_deeper_than(most, json)
        && json.iter().any(|&byte| {
            nesting.advance(byte);
            nesting.depth > most
        })
}

/// Counting without regard to strings is ten times quicker, and nearly always settles it.
fn may_be_nested_deeper_than(most: usize, json: &[u8]) -> bool {
    let mut depth = 0_usize;
    json.chunks(64).any(|chunk| {
        // A bracket differs from its brace in this one bit.
        let count = |brace: u8| {
            let matches = chunk.iter().map(|&byte| u8::from(byte | 0x20 == brace));
            usize::from(matches.sum::<u8>())
        };
        let deepest = depth + count(b'{');
        depth = deepest.saturating_sub(count(b'}'));
        deepest > most
    })
}
