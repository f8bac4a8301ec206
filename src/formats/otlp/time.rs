//! Times, which may have been rounded on their way here.

use crate::formats::Scalar;
use crate::formats::digits::nineteen_digits;

/// Nanoseconds since 1970.
#[derive(Clone, Copy)]
pub struct Time {
    pub ns: u64,
    /// It has been through a 64-bit float, as every number has in jq before 1.7, and may be off by 128 ns.
    may_be_rounded: bool,
}

impl Time {
    pub fn of(value: &Scalar<'_>) -> Option<Self> {
        match *value {
            Scalar::Text(ref text) => Self::of_text(text),
            // A float is printed either in full, or as 17 digits and then zeros.
            Scalar::Integer(ns @ 0..) => Some(Self {
                ns: ns as u64,
                may_be_rounded: ns % 100 == 0 || ns as f64 as i64 == ns,
            }),
            Scalar::Float(ns) => Self::of_float(ns),
            _ => None,
        }
    }

    fn of_text(text: &str) -> Option<Self> {
        match nineteen_digits(text.as_bytes()).or_else(|| text.parse().ok()) {
            Some(ns) => Some(Self {
                ns,
                may_be_rounded: false,
            }),
            None => Self::of_float(text.parse().ok()?),
        }
    }

    fn of_float(ns: f64) -> Option<Self> {
        (ns >= 0.0 && ns < u64::MAX as f64).then_some(Self {
            ns: ns as u64,
            may_be_rounded: true,
        })
    }

    /// Undoes the rounding of times from one clock: if all of them are the floats of whole milliseconds, or else of
    /// whole microseconds, they were those.
    pub fn restore_ticks(times: &mut [Self]) {
        if !times.iter().any(|time| time.may_be_rounded) {
            return;
        }
        let tick_ns = [1_000_000, 1_000]
            .into_iter()
            .find(|&tick_ns| times.iter().all(|time| time.fits(tick_ns)));
        if let Some(tick_ns) = tick_ns {
            for time in times {
                time.ns = time.nearest(tick_ns);
            }
        }
    }

    fn nearest(&self, tick_ns: u64) -> u64 {
        self.ns.saturating_add(tick_ns / 2) / tick_ns * tick_ns
    }

    fn fits(&self, tick_ns: u64) -> bool {
        self.ns.is_multiple_of(tick_ns)
            || (self.may_be_rounded && self.nearest(tick_ns) as f64 == self.ns as f64)
    }
}
