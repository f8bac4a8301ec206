//! Parsers for the values of flags. Each error shows a form that works.

use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use jiff::{Span, SpanRelativeTo, Timestamp};

pub fn date(text: &str) -> Result<Date, String> {
    crate::scan::parse_date(text).ok_or_else(|| "expected a date such as 2026-03-02 or 20260302".to_owned())
}

/// Nanoseconds since the epoch. A time with no zone is in UTC, as are all the times that are shown.
pub fn time_ns(text: &str) -> Result<u64, String> {
    let text = text.strip_suffix(" UTC").unwrap_or(text);
    let time = text.parse::<Timestamp>().or_else(|_| Offset::UTC.to_timestamp(text.parse::<DateTime>()?));
    let time = time.map_err(|_| "expected a time such as 2026-03-02T08:00:00Z, '2026-03-02 08:00' or 2026-03-02")?;
    Ok(time.as_nanosecond().clamp(0, u64::MAX.into()) as u64)
}

pub fn duration_ns(text: &str) -> Result<u64, String> {
    let span = if text == "0" { Ok(Span::new()) } else { text.parse::<Span>() };
    let duration = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours())).ok();
    let ns = duration.and_then(|duration| u64::try_from(duration.as_nanos()).ok());
    ns.ok_or_else(|| "expected a duration with its unit, such as 250ms, 1.5s, 5m or 2h".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{DAY_NS, HOUR_NS};
    use crate::testing::START_NS;

    #[test]
    fn times_without_a_zone_are_utc() {
        for text in ["2026-03-02T08:00:00Z", "2026-03-02T16:00:00+08:00", "2026-03-02 08:00", "2026-03-02 08:00:00 UTC"]
        {
            assert_eq!(time_ns(text), Ok(START_NS), "{text}");
        }
        assert_eq!(time_ns("2026-03-02"), Ok(START_NS - 8 * HOUR_NS));
        assert!(time_ns("yesterday").is_err());
    }

    #[test]
    fn durations_need_a_unit() {
        let cases = [("250ms", 250_000_000), ("1.5s", 1_500_000_000), ("20us", 20_000), ("1d", DAY_NS), ("0", 0)];
        for (text, ns) in cases {
            assert_eq!(duration_ns(text), Ok(ns), "{text}");
        }
        for text in ["250", "-1s", "fast", ""] {
            assert!(duration_ns(text).is_err(), "{text}");
        }
    }
}
