//! Numbers as the JSON writes them.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::model::{MILLISECOND_NS, timestamp};
use crate::summary::Latency;

/// Written without a fraction when it has none: `100`, not `100.0`.
#[derive(Clone, Copy)]
pub struct Milliseconds(pub f64);

impl Milliseconds {
    pub fn of(ns: u64) -> Self {
        Self(ns as f64 / MILLISECOND_NS as f64)
    }

    /// To the nanosecond.
    pub fn of_mean(ns: f64) -> Self {
        Self(ns.round() / MILLISECOND_NS as f64)
    }
}

impl Serialize for Milliseconds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

/// The count, the minimum, the mean, the percentiles and the maximum; or just a count of 0.
pub struct LatencyKeys(pub Option<Latency>);

impl Serialize for LatencyKeys {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("count", &self.0.map_or(0, |latency| latency.count))?;
        if let Some(latency) = self.0 {
            map.serialize_entry("min_ms", &Milliseconds::of(latency.min_ns))?;
            map.serialize_entry(
                "mean_ms",
                &Milliseconds(latency.mean_ns / MILLISECOND_NS as f64),
            )?;
            map.serialize_entry("p50_ms", &Milliseconds::of(latency.p50_ns))?;
            map.serialize_entry("p90_ms", &Milliseconds::of(latency.p90_ns))?;
            map.serialize_entry("p95_ms", &Milliseconds::of(latency.p95_ns))?;
            map.serialize_entry("p99_ms", &Milliseconds::of(latency.p99_ns))?;
            map.serialize_entry("p999_ms", &Milliseconds::of(latency.p999_ns))?;
            map.serialize_entry("max_ms", &Milliseconds::of(latency.max_ns))?;
        }
        map.end()
    }
}

/// An estimate, to a tenth, or to four digits where that is finer.
pub fn rounded(value: f64) -> f64 {
    let decimals = if value > 0.0 {
        (3 - value.log10().floor() as i32).clamp(1, 9)
    } else {
        0
    };
    let scale = 10_f64.powi(decimals);
    (value * scale).round() / scale
}

// These are for `serialize_with`.

pub fn as_rounded<S: Serializer>(
    value: &(impl Copy + Into<Option<f64>>),
    out: S,
) -> Result<S::Ok, S::Error> {
    (*value).into().map(rounded).serialize(out)
}

pub fn as_ms<S: Serializer>(
    ns: &(impl Copy + Into<Option<u64>>),
    out: S,
) -> Result<S::Ok, S::Error> {
    (*ns).into().map(Milliseconds::of).serialize(out)
}

pub fn as_latency<S: Serializer>(
    latency: &(impl Copy + Into<Option<Latency>>),
    out: S,
) -> Result<S::Ok, S::Error> {
    LatencyKeys((*latency).into()).serialize(out)
}

pub fn as_time<S: Serializer>(ns: &u64, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(&timestamp(*ns))
}
