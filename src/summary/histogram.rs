//! Durations counted on HdrHistogram's buckets, held sparsely and made dense only to be queried.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use super::counts::Counts;
use crate::model::{MILLISECOND_NS, Merge};

/// A range of durations: one of `2^BITS` equal parts of a doubling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bucket<const BITS: u32>(pub(super) u16);

impl<const BITS: u32> Bucket<BITS> {
    #[inline]
    pub fn of(ns: u64) -> Self {
        if ns >> f64::MANTISSA_DIGITS != 0 {
            return Self::of_huge(ns);
        }
        // A float's exponent and first mantissa bits are the bucket, without the slow scan for the highest bit.
        let logarithmic = ((ns as i64 as f64).to_bits() >> (52 - BITS))
            .wrapping_sub((1_022 + u64::from(BITS)) << BITS);
        Self(std::hint::select_unpredictable(ns < 1 << BITS, ns, logarithmic) as u16)
    }

    /// For durations that a float would round.
    #[cold]
    fn of_huge(ns: u64) -> Self {
        let shift = ns.ilog2() - BITS;
        Self(((u64::from(shift) << BITS) + (ns >> shift)) as u16)
    }

    fn shift(self) -> u32 {
        (u32::from(self.0) >> BITS).saturating_sub(1)
    }

    pub fn lowest_ns(self) -> u64 {
        (u64::from(self.0) - (u64::from(self.shift()) << BITS)) << self.shift()
    }

    pub fn highest_ns(self) -> u64 {
        self.lowest_ns() + ((1 << self.shift()) - 1)
    }

    /// The roundest duration in the bucket, nearest its middle. Where buckets are narrower than a millisecond, this
    /// gives a whole-millisecond duration back exactly; HdrHistogram's own answer, the top, would read 100.008.
    pub fn value_ns(self) -> u64 {
        let range = self.lowest_ns()..=self.highest_ns();
        let middle = range.start().midpoint(*range.end());
        let units = std::iter::successors(Some(MILLISECOND_NS), |unit| {
            (*unit > 1).then_some(unit / 10)
        });
        units
            .map(|unit| middle.saturating_add(unit / 2) / unit * unit)
            .find(|ns| range.contains(ns))
            .unwrap_or(middle)
    }
}

/// Count, minimum, sum and maximum are exact. A percentile is within one part in `2^BITS`.
#[derive(Clone, Debug, Default)]
pub struct Histogram<const BITS: u32> {
    counts: Counts,
    count: u64,
    /// Inverted, so that the default of 0 stands for no minimum.
    inverted_min_ns: u64,
    max_ns: u64,
    sum_ns: u128,
}

impl<const BITS: u32> Histogram<BITS> {
    pub(super) fn from_parts(
        buckets: impl IntoIterator<Item = (Bucket<BITS>, u64)>,
        range_ns: RangeInclusive<u64>,
        sum_ns: u128,
    ) -> Self {
        let mut histogram = Self {
            max_ns: *range_ns.end(),
            sum_ns,
            ..Self::default()
        };
        for (bucket, count) in buckets {
            histogram.counts.add(bucket.0, count);
            histogram.count += count;
            histogram.inverted_min_ns = !range_ns.start();
        }
        histogram
    }

    /// The same durations on other buckets. It is no more precise than it was.
    pub fn at_precision<const OTHER: u32>(&self) -> Histogram<OTHER> {
        let buckets = self
            .buckets()
            .map(|(bucket, count)| (Bucket::of(self.value_ns(bucket)), count));
        Histogram::from_parts(buckets, self.min_ns()..=self.max_ns, self.sum_ns)
    }

    #[inline(always)]
    pub fn record(&mut self, ns: u64) {
        self.count += 1;
        if ns == 0 {
            self.inverted_min_ns = !0;
            self.counts.add(0, 1);
            return;
        }
        self.counts.add(Bucket::<BITS>::of(ns).0, 1);
        self.inverted_min_ns = self.inverted_min_ns.max(!ns);
        self.max_ns = self.max_ns.max(ns);
        self.sum_ns += u128::from(ns);
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn sum_ns(&self) -> u128 {
        self.sum_ns
    }

    /// 0 when empty.
    pub fn min_ns(&self) -> u64 {
        (!self.inverted_min_ns).min(self.max_ns)
    }

    /// 0 when empty.
    #[inline]
    pub fn max_ns(&self) -> u64 {
        self.max_ns
    }

    /// In no fixed order.
    pub fn buckets(&self) -> impl Iterator<Item = (Bucket<BITS>, u64)> {
        self.counts
            .iter()
            .map(|(bucket, count)| (Bucket(bucket), count))
    }

    /// The duration that stands for a bucket of this histogram.
    pub fn value_ns(&self, bucket: Bucket<BITS>) -> u64 {
        bucket.value_ns().clamp(self.min_ns(), self.max_ns)
    }

    /// How many durations are longer than `ns`, and about how long they are in all. Its own bucket is left out.
    pub fn above(&self, ns: u64) -> (u64, f64) {
        let own_bucket = Bucket::of(ns);
        let mut longer = 0;
        let mut sum_ns = 0;
        for (bucket, count) in self.buckets() {
            if bucket > own_bucket {
                longer += count;
                sum_ns += u128::from(count) * u128::from(bucket.lowest_ns());
            }
        }
        (longer, sum_ns as f64)
    }

    /// How many durations are in buckets below that of `ns`, and how many in it.
    pub fn below_and_at(&self, ns: u64) -> (u64, u64) {
        let count = |wanted: Ordering| {
            self.buckets()
                .filter(|(bucket, _)| bucket.cmp(&Bucket::of(ns)) == wanted)
                .map(|(_, count)| count)
                .sum()
        };
        (count(Ordering::Less), count(Ordering::Equal))
    }

    /// For other tools, with three significant digits from 1 ns up. `None` when empty.
    pub fn to_hdrhistogram(&self) -> Option<hdrhistogram::Histogram<u64>> {
        self.dense(1, 3)
    }

    fn dense(&self, unit_ns: u64, digits: u8) -> Option<hdrhistogram::Histogram<u64>> {
        let mut dense =
            hdrhistogram::Histogram::new_with_bounds(unit_ns, self.max_ns.max(2 * unit_ns), digits)
                .ok()?;
        for (bucket, count) in self.buckets() {
            dense.record_n(bucket.lowest_ns(), count).ok()?;
        }
        (self.count > 0).then_some(dense)
    }

    /// `None` when empty, where HdrHistogram would answer every question with 0.
    pub fn ranks(&self) -> Option<Ranks<'_, BITS>> {
        let digits = if BITS > 7 { 3 } else { 2 };
        // The parts of a doubling that HdrHistogram takes for that many digits.
        let dense_bits = if digits == 3 { 10 } else { 7 };
        let smallest = self
            .buckets()
            .map(|(bucket, _)| bucket.lowest_ns())
            .filter(|&ns| ns > 0)
            .min();
        // Leaves out the doublings below the smallest value, without widening any bucket that is in use.
        let unit_ns = (smallest.unwrap_or(0) >> dense_bits).max(1);
        Some(Ranks {
            sparse: self,
            dense: self.dense(unit_ns, digits)?,
        })
    }
}

impl<const BITS: u32> Merge for Histogram<BITS> {
    fn merge(&mut self, other: &Self) {
        self.counts.add_all(&other.counts);
        self.count += other.count;
        self.inverted_min_ns = self.inverted_min_ns.max(other.inverted_min_ns);
        self.max_ns = self.max_ns.max(other.max_ns);
        self.sum_ns += other.sum_ns;
    }
}

/// A histogram made dense, to look durations up by rank.
pub struct Ranks<'a, const BITS: u32> {
    sparse: &'a Histogram<BITS>,
    dense: hdrhistogram::Histogram<u64>,
}

impl<const BITS: u32> Ranks<'_, BITS> {
    /// The duration with this rank, from 1 for the shortest.
    pub fn at_rank(&self, rank: u64) -> u64 {
        // Half a rank short, so that rounding in the library's floating point cannot reach the next rank.
        self.at_rank_by(rank, || {
            self.dense
                .value_at_quantile((rank as f64 - 0.5) / self.sparse.count as f64)
        })
    }

    /// As [`at_rank`](Self::at_rank) for many ranks, which would each be a walk over the buckets.
    pub fn lookup(&self) -> impl Fn(u64) -> u64 {
        let mut last_ranks = Vec::new();
        let mut tops_ns = Vec::new();
        let mut last_rank = 0;
        for bucket in self.dense.iter_recorded() {
            last_rank += bucket.count_at_value();
            last_ranks.push(last_rank);
            tops_ns.push(bucket.value_iterated_to());
        }
        move |rank| {
            self.at_rank_by(rank, || {
                tops_ns[last_ranks.partition_point(|&last| last < rank)]
            })
        }
    }

    /// `top_ns` gives the top of the rank's dense bucket.
    fn at_rank_by(&self, rank: u64, top_ns: impl FnOnce() -> u64) -> u64 {
        if rank <= 1 {
            self.sparse.min_ns()
        } else if rank >= self.sparse.count {
            self.sparse.max_ns
        } else {
            self.sparse
                .value_ns(Bucket::of(self.dense.lowest_equivalent(top_ns())))
        }
    }

    /// The nearest-rank percentile: 990 for p99.
    pub fn per_mille(&self, per_mille: u64) -> u64 {
        self.at_rank((self.sparse.count * per_mille).div_ceil(1_000))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn compare_with_sorted_list<const BITS: u32>(mut values: Vec<u64>, tolerance: f64) {
        let mut halves = [Histogram::<BITS>::default(), Histogram::default()];
        for (index, &ns) in values.iter().enumerate() {
            halves[index % 2].record(ns);
        }
        let [mut whole, other] = halves;
        whole.merge(&other);
        values.sort_unstable();
        assert_eq!(
            (whole.min_ns(), whole.max_ns()),
            (values[0], values[values.len() - 1])
        );
        assert_eq!(
            whole.sum_ns(),
            values.iter().map(|&ns| u128::from(ns)).sum::<u128>()
        );
        let ranks = whole.ranks().unwrap();
        for per_mille in [1, 250, 500, 900, 950, 990, 999, 1_000] {
            let expected = values[(values.len() * per_mille).div_ceil(1_000) - 1];
            let found = ranks.per_mille(per_mille as u64);
            assert_eq!(
                ranks.lookup()((values.len() * per_mille).div_ceil(1_000) as u64),
                found
            );
            assert!(
                found.abs_diff(expected) as f64 <= expected as f64 * tolerance,
                "{per_mille}: {found} {expected}"
            );
        }
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn whole_milliseconds_up_to_a_second_are_exact(ms in prop::collection::vec(0..=1_000_u64, 1..1_200)) {
            compare_with_sorted_list::<10>(ms.iter().map(|ms| ms * MILLISECOND_NS).collect(), 0.0);
        }

        #[test]
        fn any_duration_is_within_its_precision(
            values in prop::collection::vec((any::<u64>(), 0..40_u32), 1..300),
            scale in 1..24_u32,
        ) {
            let values: Vec<u64> = values.iter().map(|(bits, shift)| bits >> shift >> scale).collect();
            compare_with_sorted_list::<10>(values.clone(), 0.001);
            compare_with_sorted_list::<7>(values.clone(), 0.008);
            compare_with_sorted_list::<5>(values, 0.032);
        }

        #[test]
        fn buckets_are_hdrhistograms(bits in any::<u64>(), shift in 1..64_u32) {
            let ns = bits >> shift;
            let dense = hdrhistogram::Histogram::<u64>::new(3).unwrap();
            let bucket = Bucket::<10>::of(ns);
            assert_eq!(bucket.lowest_ns(), dense.lowest_equivalent(ns));
            assert_eq!(bucket.highest_ns(), dense.highest_equivalent(ns));
        }
    }

    #[test]
    fn an_empty_histogram_has_no_percentiles() {
        assert!(Histogram::<10>::default().ranks().is_none());
    }
}
