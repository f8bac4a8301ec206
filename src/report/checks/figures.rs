//! The figures of a check as text: its limit, what was observed, and the difference from a baseline.

use crate::compare::{Limit, LimitResult, Measure};
use crate::language::{Message, message, units};
use crate::model::{Clock, parse_duration_ns};

/// `12 ms`, `820 rows/s`
pub fn value_of(measure: Measure, value: f64, clock: Clock) -> Message {
    match measure {
        Measure::Latency(_) => Message::verbatim(units::mean(value, clock)),
        Measure::Errors => Message::verbatim(format!("{}%", units::significant(value * 100.0, 2))),
        Measure::Rate => rows_a_second(units::rough_count(value)),
    }
}

fn rows_a_second(number: String) -> Message {
    message!("check-rate", rate = number)
}

/// `+12 ms`, `-280`
pub fn signed(measure: Measure, change: f64) -> String {
    let size = match measure {
        Measure::Latency(_) => units::duration(change.abs().round() as u64),
        Measure::Rate => units::rough_count(change.abs()),
        Measure::Errors => units::percent(change.abs()),
    };
    format!("{}{size}", sign(change))
}

/// `+24%`, `×41`. `None` from nothing.
pub fn relative(change: f64, baseline: f64) -> Option<String> {
    let share = change / baseline;
    if baseline <= 0.0 {
        None
    } else if share >= 10.0 {
        Some(format!("×{}", units::count((1.0 + share).round() as u64)))
    } else {
        let percent = (100.0 * share.abs()).round();
        Some(format!(
            "{}{}%",
            sign(change),
            units::significant(percent, 2)
        ))
    }
}

/// `+12 ms (+24%)`, `+2 s (×41)`
pub fn difference(measure: Measure, change: f64, baseline: f64) -> String {
    let size = signed(measure, change);
    match relative(change, baseline) {
        Some(relative) => format!("{size} ({relative})"),
        None => size,
    }
}

fn sign(value: f64) -> char {
    if value < 0.0 { '-' } else { '+' }
}

/// `at most 250 ms`
pub fn bound(limit: Limit, duration: impl Fn(u64) -> String) -> Message {
    match limit {
        Limit::Latency { most_ns, .. } => message!("check-at-most", limit = duration(most_ns)),
        Limit::FewestRecords(count) => message!("check-at-least", limit = units::count(count)),
        Limit::MostRecords(count) => message!("check-at-most", limit = units::count(count)),
        Limit::ErrorRate(share) => message!("check-at-most", limit = error_rate(share)),
        Limit::LeastRate(rate) => message!("check-at-least", limit = exact_rate(rate)),
    }
}

/// A limit is the user's own figure, so it is never rounded.
pub fn limit_duration(ns: u64) -> String {
    let usual_form = units::duration(ns);
    if parse_duration_ns(&usual_form) == Ok(ns) {
        usual_form
    } else {
        units::exact(ns, Clock::Nanosecond)
    }
}

pub fn observed_figure(result: &LimitResult, clock: Clock) -> String {
    match result.rule.limit {
        Limit::Latency { most_ns, .. } => {
            observed_duration(result.observed.round() as u64, most_ns, clock)
        }
        Limit::FewestRecords(_) | Limit::MostRecords(_) => units::count(result.observed as u64),
        Limit::ErrorRate(_) => error_rate(result.observed),
        // Downwards, so that a rate just under its limit does not read as the limit.
        Limit::LeastRate(_) if result.observed >= 100.0 => units::count(result.observed as u64),
        Limit::LeastRate(_) => exact_rate((result.observed * 1e3).floor() / 1e3),
    }
}

fn exact_rate(rate: f64) -> String {
    if rate.fract() == 0.0 {
        units::count(rate as u64)
    } else {
        rate.to_string()
    }
}

/// Every digit where rounding would move it onto its limit, or across it.
fn observed_duration(ns: u64, most_ns: u64, clock: Clock) -> String {
    let rounded_ns = parse_duration_ns(&units::duration(ns));
    if rounded_ns.is_ok_and(|rounded_ns| rounded_ns.cmp(&most_ns) == ns.cmp(&most_ns)) {
        units::measured(ns, clock)
    } else {
        units::exact(ns, clock)
    }
}

pub fn error_rate(share: f64) -> String {
    format!("{}%", units::significant(share * 100.0, 4))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_hides_neither_a_limit_nor_the_side_that_a_figure_is_on() {
        assert_eq!(limit_duration(90_000_000_000), "1 min 30 s");
        assert_eq!(limit_duration(250_500_000), "250.5 ms");
        let against_100_ms = |ns| observed_duration(ns, 100_000_000, Clock::Nanosecond);
        assert_eq!(against_100_ms(100_000_000), "100 ms");
        assert_eq!(against_100_ms(100_000_400), "100.0004 ms");
        assert_eq!(against_100_ms(458_502_779), "459 ms");
        assert_eq!(against_100_ms(12_340), "12.3 µs");
        assert_eq!(
            observed_duration(12_344_100_000, 12_344_000_000, Clock::Nanosecond),
            "12,344.1 ms"
        );
    }
}
