//! Enough about a set of durations to compare it with another, in 32 bytes.

use super::Histogram;
use crate::model::{Clock, Merge};

/// Levels are stored in these parts of a doubling.
const LEVEL_STEPS: f64 = 16.0;

/// The sum is kept in this unit, which divides a millisecond. In nanoseconds it would overflow at 584 years.
const SUM_UNIT_NS: u64 = 64;

/// Durations are skewed, and one stall can decide a mean. So tests use their *levels*: their logarithms to base 2.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub count: u64,
    pub(super) sum: u64,
    pub(super) level_sum: u64,
    pub(super) level_square_sum: u64,
}

impl Moments {
    #[inline]
    pub fn of(ns: u64, clock: Clock) -> Self {
        Self::on_ticks_of(ns, clock.tick_ns())
    }

    /// The sum is exact, and the levels are as precise as the buckets.
    pub fn of_histogram<const BITS: u32>(durations: &Histogram<BITS>, clock: Clock) -> Self {
        let mut whole = Self {
            count: durations.count(),
            sum: (durations.sum_ns() / u128::from(SUM_UNIT_NS)) as u64,
            ..Self::default()
        };
        for (bucket, count) in durations.buckets() {
            let one = Self::of(durations.value_ns(bucket), clock);
            whole.level_sum += count * one.level_sum;
            whole.level_square_sum += count * one.level_square_sum;
        }
        whole
    }

    /// Half a tick is added before the logarithm, since 0 on a clock means less than a tick and not nothing.
    #[inline]
    pub(super) fn on_ticks_of(ns: u64, tick_ns: u64) -> Self {
        // A float's exponent and first four mantissa bits are a logarithm that every platform computes alike.
        let bits = (ns.wrapping_add(tick_ns.div_ceil(2)) as i64 as f64).to_bits();
        let level = (bits >> 48).wrapping_sub(1_023 << 4) & 0x3ff;
        Self {
            count: 1,
            sum: ns.wrapping_add(SUM_UNIT_NS / 2) / SUM_UNIT_NS,
            level_sum: level,
            level_square_sum: level * level,
        }
    }

    pub fn sum_ns(&self) -> f64 {
        self.sum as f64 * SUM_UNIT_NS as f64
    }

    /// 0 when empty, as are the other figures.
    pub fn mean_ns(&self) -> f64 {
        self.sum_ns() / self.count.max(1) as f64
    }

    pub fn level(&self) -> f64 {
        self.level_sum as f64 / self.count.max(1) as f64 / LEVEL_STEPS
    }

    /// The sum of the squared distances of the levels from their mean.
    pub fn level_scatter(&self) -> f64 {
        let scatter = self.level_square_sum as f64
            - (self.level_sum as f64).powi(2) / self.count.max(1) as f64;
        scatter.max(0.0) / (LEVEL_STEPS * LEVEL_STEPS)
    }

    pub fn level_variance(&self) -> f64 {
        self.level_scatter() / (self.count.max(2) - 1) as f64
    }

    /// What is left of a set without a part of it.
    pub fn without(&self, part: &Self) -> Self {
        Self {
            count: self.count.saturating_sub(part.count),
            sum: self.sum.saturating_sub(part.sum),
            level_sum: self.level_sum.saturating_sub(part.level_sum),
            level_square_sum: self.level_square_sum.saturating_sub(part.level_square_sum),
        }
    }
}

impl Merge for Moments {
    #[inline]
    fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.sum = self.sum.wrapping_add(other.sum);
        self.level_sum += other.level_sum;
        self.level_square_sum += other.level_square_sum;
    }
}

impl std::iter::Sum for Moments {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut whole = Self::default();
        parts.for_each(|part| whole.merge(&part));
        whole
    }
}

/// Levels are taken to scatter at least this much (as a variance, in doublings). On a coarse clock a stage can read
/// the same in every record, and any difference from that would seem infinitely significant.
const LEAST_LEVEL_VARIANCE: f64 = 0.25;

/// By how many standard errors `slow` lies above `usual`: Welch's statistic, on levels. A small set gets no credit for
/// looking tidier than the other.
pub fn separation(slow: &Moments, usual: &Moments) -> f64 {
    separation_given(slow, usual, usual.level_variance())
}

/// As [`separation`], where the usual scatter is known from elsewhere.
pub fn separation_given(slow: &Moments, usual: &Moments, usual_variance: f64) -> f64 {
    (slow.level() - usual.level()) / difference_variance(slow, usual, usual_variance).sqrt()
}

/// Of the difference between the two sets' levels.
pub fn difference_variance(slow: &Moments, usual: &Moments, usual_variance: f64) -> f64 {
    let usual_variance = usual_variance.max(LEAST_LEVEL_VARIANCE);
    let slow_variance = slow.level_variance().max(usual_variance);
    slow_variance / slow.count.max(1) as f64 + usual_variance / usual.count.max(1) as f64
}
