//! The time zone of this process: that of all times that are shown, and of those that are read without one.
//!
//! It is set once, from `--tz`, before anything is read. JSON and exports are in UTC whatever it is.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use super::timestamp;

static ZONE: OnceLock<TimeZone> = OnceLock::new();

/// Only the first call counts.
pub fn choose(zone: TimeZone) {
    _ = ZONE.set(zone);
}

fn chosen() -> &'static TimeZone {
    ZONE.get_or_init(|| TimeZone::UTC)
}

/// `UTC`, `Asia/Shanghai` or `UTC+08:00`
pub fn name() -> String {
    match chosen().iana_name() {
        Some(name) => name.to_owned(),
        None => Timestamp::now()
            .to_zoned_datetime(chosen().clone())
            .strftime("UTC%:z")
            .to_string(),
    }
}

/// Otherwise it counts from some start other than 1970.
pub fn is_dated(time_ns: u64) -> bool {
    time_ns > 3_650 * super::DAY_NS
}

pub fn is_utc() -> bool {
    *chosen() == TimeZone::UTC
}

/// What a clock in the zone showed.
pub fn civil(time_ns: u64) -> DateTime {
    chosen().to_datetime(timestamp(time_ns))
}

/// How far the zone's clocks were ahead of UTC.
pub fn offset_s(time_ns: u64) -> i32 {
    chosen().to_offset(timestamp(time_ns)).seconds()
}

/// Each offset that is in force during this time, with when it began.
pub fn offsets_during(time_ns: RangeInclusive<u64>) -> Vec<(Timestamp, i32)> {
    let start = timestamp(*time_ns.start());
    let changes = chosen()
        .following(start)
        .take_while(|change| change.timestamp() <= timestamp(*time_ns.end()))
        .map(|change| (change.timestamp(), change.offset().seconds()));
    let first = (start, offset_s(*time_ns.start()));
    std::iter::once(first).chain(changes).collect()
}

/// A time as it was written: with an offset, with the name of a zone, or with neither.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WrittenTime {
    Instant(Timestamp),
    WithoutZone(DateTime),
}

impl WrittenTime {
    /// RFC 3339, or RFC 9557's `2026-03-02T18:00[Asia/Shanghai]`.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(instant) = text.parse() {
            Some(Self::Instant(instant))
        } else if text.ends_with(']') {
            // As a `DateTime` it would parse too, and lose its zone.
            let zoned: ZonedDateTime = text.parse().ok()?;
            Some(Self::Instant(zoned.timestamp()))
        } else {
            text.parse().ok().map(Self::WithoutZone)
        }
    }

    /// `None` beyond the ends of the calendar.
    pub fn instant(self) -> Option<Timestamp> {
        match self {
            Self::Instant(instant) => Some(instant),
            Self::WithoutZone(civil) => chosen().to_timestamp(civil).ok(),
        }
    }
}

pub const LEAST_OFFSET_NS: u64 = 15 * super::MINUTE_NS;

/// What turns one local time into another that is about the same instant. Zones differ by quarters of an hour, and by 26
/// hours at most.
pub fn offset_between(from_ns: u64, to_ns: u64) -> i64 {
    const QUARTER_NS: i64 = LEAST_OFFSET_NS as i64;
    let quarters = (to_ns as i64 - from_ns as i64 + QUARTER_NS / 2).div_euclid(QUARTER_NS);
    if quarters.abs() <= 4 * 26 {
        quarters * QUARTER_NS
    } else {
        0
    }
}
