//! The standard figures of a set of durations.

use super::Histogram;

/// Percentiles are nearest-rank.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Latency {
    pub count: u64,
    pub min_ns: u64,
    pub mean_ns: f64,
    pub p50_ns: u64,
    pub p90_ns: u64,
    pub p95_ns: u64,
    pub p99_ns: u64,
    pub p999_ns: u64,
    pub max_ns: u64,
}

impl Latency {
    /// `None` for no durations.
    pub fn of<const BITS: u32>(histogram: &Histogram<BITS>) -> Option<Self> {
        let ranks = histogram.ranks()?;
        Some(Self {
            count: histogram.count(),
            min_ns: histogram.min_ns(),
            mean_ns: histogram.sum_ns() as f64 / histogram.count() as f64,
            p50_ns: ranks.per_mille(500),
            p90_ns: ranks.per_mille(900),
            p95_ns: ranks.per_mille(950),
            p99_ns: ranks.per_mille(990),
            p999_ns: ranks.per_mille(999),
            max_ns: histogram.max_ns(),
        })
    }

    /// The four figures that every table shows, with their names.
    pub fn headline(&self) -> [(&'static str, u64); 4] {
        [
            ("p50", self.p50_ns),
            ("p95", self.p95_ns),
            ("p99", self.p99_ns),
            ("max", self.max_ns),
        ]
    }
}
