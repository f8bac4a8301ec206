//! Parsers for the values of flags. Each error shows a form that works.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;

use crate::model::zone::WrittenTime;
use crate::model::{Kind, parse_duration_ns};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ValueError {
    #[error("expected a date such as 2026-03-02 or 20260302")]
    Date,
    #[error(
        "expected a time such as 2026-03-02T08:00:00Z, '2026-03-02 16:00[Asia/Shanghai]', '2026-03-02 08:00' or 2026-03-02, or how long ago, such as 1h"
    )]
    Time,
    #[error("expected a time zone such as Asia/Shanghai, +08:00, UTC or local")]
    Zone,
}

pub fn kind() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::ALL.map(Kind::name))
        .map(|name| Kind::named(&name).expect("only the kinds' names are possible"))
}

pub fn date(text: &str) -> Result<Date, ValueError> {
    crate::scan::parse_date(text).ok_or(ValueError::Date)
}

pub fn zone(text: &str) -> Result<TimeZone, ValueError> {
    let zone = match text {
        "local" => TimeZone::try_system(),
        _ => {
            // As a POSIX zone, `UTC+8` would lie to the west.
            let offset = ["UTC", "GMT"]
                .into_iter()
                .filter_map(|prefix| text.strip_prefix(prefix))
                .find(|rest| rest.starts_with(['+', '-']));
            DateTimeParser::new().parse_time_zone(offset.unwrap_or(text))
        }
    };
    zone.map_err(|_| ValueError::Zone)
}

/// A duration is that long before now.
pub fn time(text: &str) -> Result<WrittenTime, ValueError> {
    if let Ok(ago_ns) = parse_duration_ns(text.strip_suffix(" ago").unwrap_or(text)) {
        let instant = Timestamp::now() - std::time::Duration::from_nanos(ago_ns);
        return Ok(WrittenTime::Instant(instant));
    }
    // A time can be pasted as it is shown, with its zone after a space.
    if let Some((civil, name)) = text.rsplit_once(' ')
        && let Some(WrittenTime::WithoutZone(civil)) = WrittenTime::parse(civil)
        && let Ok(zone) = zone(name)
    {
        let instant = zone.to_timestamp(civil).map_err(|_| ValueError::Time)?;
        return Ok(WrittenTime::Instant(instant));
    }
    let time = WrittenTime::parse(text).ok_or(ValueError::Time)?;
    Ok(time)
}

/// Since the epoch, and within the range of the records' times.
pub fn time_ns(time: WrittenTime) -> u64 {
    let ns = time.instant().map_or(i128::MAX, Timestamp::as_nanosecond);
    ns.clamp(0, u64::MAX.into()) as u64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{DAY_NS, HOUR_NS};
    use crate::testing::START_NS;

    #[test]
    fn times_are_read_in_the_zone_that_they_name_or_else_in_utc() {
        for text in [
            "2026-03-02T08:00:00Z",
            "2026-03-02T16:00:00+08:00",
            "2026-03-02T16:00:00[Asia/Shanghai]",
            "2026-03-02 16:00:00 Asia/Shanghai",
            "2026-03-02 16:00:00 UTC+08:00",
            "2026-03-02 08:00",
            "2026-03-02 08:00:00 UTC",
        ] {
            assert_eq!(time(text).map(time_ns), Ok(START_NS), "{text}");
        }
        assert_eq!(time("2026-03-02").map(time_ns), Ok(START_NS - 8 * HOUR_NS));
        assert!(time("yesterday").is_err());
        assert!(time("2026-03-02T16:00:00[Asia/Atlantis]").is_err());
    }

    #[test]
    fn a_duration_is_that_long_ago() {
        let now_ns = || Timestamp::now().as_nanosecond() as u64;
        let earliest_ns = now_ns() - HOUR_NS;
        let read_ns = time("1h").map(time_ns).unwrap();
        assert!((earliest_ns..=now_ns() - HOUR_NS).contains(&read_ns));
    }

    #[test]
    fn durations_need_a_unit() {
        let cases = [
            ("250ms", 250_000_000),
            ("1.5s", 1_500_000_000),
            ("20us", 20_000),
            ("1d", DAY_NS),
            ("0", 0),
        ];
        for (text, ns) in cases {
            assert_eq!(parse_duration_ns(text), Ok(ns), "{text}");
        }
        for text in ["250", "-1s", "fast", ""] {
            assert!(parse_duration_ns(text).is_err(), "{text}");
        }
    }
}
