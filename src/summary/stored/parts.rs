//! The saved forms of histograms, moments, peaks and series. Small differences compress far better than large numbers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Loaded;
use crate::model::{DAY_NS, Merge, PerStage, StageId, TaskId};
use crate::summary::{Bucket, Histogram, Moments, Peak, Series};

/// Far above anything real, and far enough below the limits of the integers that no sum of them overflows.
pub const MOST_RECORDS: u64 = 1 << 40;
const LATEST_NS: u64 = 1 << 62;
const LONGEST_NS: u64 = 20 * 365 * DAY_NS;

pub fn count(count: u64) -> Loaded<u64> {
    if count <= MOST_RECORDS {
        Ok(count)
    } else {
        Err("a count is impossibly large")
    }
}

pub fn time_ns(ns: u64) -> Loaded<u64> {
    if ns <= LATEST_NS {
        Ok(ns)
    } else {
        Err("a time is out of range")
    }
}

/// `ticks` after `origin_ns`.
pub fn time_after(origin_ns: u64, ticks: i64, tick_ns: u64) -> Loaded<u64> {
    time_ns(origin_ns.saturating_add_signed(ticks.saturating_mul(tick_ns as i64)))
}

pub type ByStage<T> = BTreeMap<String, T>;

/// `store` is called in the order of the stages' names, and returns `None` for a stage that never occurred.
pub fn by_stage<T, S>(
    stages: &PerStage<T>,
    mut store: impl FnMut(StageId, &T) -> Option<S>,
) -> ByStage<S> {
    let by_name: BTreeMap<String, (StageId, &T)> = stages
        .iter()
        .map(|stage| (stage.0.to_string(), stage))
        .collect();
    by_name
        .into_iter()
        .filter_map(|(name, (stage, value))| Some((name, store(stage, value)?)))
        .collect()
}

pub fn load_stages<S, T: Default>(
    stored: ByStage<S>,
    load: impl Fn(S) -> Loaded<T>,
) -> Loaded<PerStage<T>> {
    let mut stages = PerStage::default();
    for (name, value) in stored {
        *stages.entry(StageId::parse(&name)) = load(value)?;
    }
    Ok(stages)
}

/// The minimum, maximum and sum in nanoseconds; each bucket's distance from the one before; and their counts.
#[derive(Serialize, Deserialize)]
pub struct StoredHistogram(u64, u64, u128, Vec<u16>, Vec<u64>);

impl StoredHistogram {
    pub fn of<const BITS: u32>(histogram: &Histogram<BITS>) -> Self {
        let (mut buckets, mut previous): (Vec<_>, _) = (histogram.buckets().collect(), 0);
        buckets.sort_unstable();
        let (steps, counts) = buckets
            .into_iter()
            .map(|(it, count)| (it.0 - std::mem::replace(&mut previous, it.0), count))
            .unzip();
        Self(
            histogram.min_ns(),
            histogram.max_ns(),
            histogram.sum_ns(),
            steps,
            counts,
        )
    }

    pub fn load<const BITS: u32>(self) -> Loaded<Histogram<BITS>> {
        let (Self(min_ns, max_ns, sum_ns, steps, counts), mut index) = (self, 0_u16);
        let range = Bucket::<BITS>::of(min_ns)..=Bucket::of(max_ns);
        let buckets: Vec<(Bucket<BITS>, u64)> =
            Vec::from_iter(steps.iter().zip(&counts).map(|(&step, &count)| {
                index = index.saturating_add(step);
                (Bucket(index), count)
            }));
        let total = count(
            counts
                .iter()
                .fold(0, |total, count| count.saturating_add(total)),
        )?;
        let is_sound = steps.len() == counts.len()
            && min_ns <= max_ns
            && max_ns <= LONGEST_NS
            && sum_ns <= u128::from(total) * u128::from(max_ns)
            && buckets
                .iter()
                .all(|(bucket, count)| range.contains(bucket) && *count > 0);
        is_sound
            .then(|| Histogram::from_parts(buckets, min_ns..=max_ns, sum_ns))
            .ok_or("a histogram contradicts itself")
    }
}

/// The count, the sum in units of 64 ns, and the sums of the levels and of their squares in sixteenths of a doubling.
#[derive(Serialize, Deserialize)]
pub struct StoredMoments(u64, u64, u64, u64);

impl StoredMoments {
    pub fn of(moments: &Moments) -> Option<Self> {
        (moments.count > 0).then_some(Self(
            moments.count,
            moments.sum,
            moments.level_sum,
            moments.level_square_sum,
        ))
    }

    pub fn load(self) -> Loaded<Moments> {
        let moments = Moments {
            count: count(self.0)?,
            sum: self.1,
            level_sum: self.2,
            level_square_sum: self.3,
        };
        (self.2 <= self.0 << 10 && self.3 <= self.0 << 20)
            .then_some(moments)
            .ok_or("a stage's sums contradict each other")
    }
}

/// Its duration and its end, in ticks from a time that the context gives, and its task.
#[derive(Serialize, Deserialize)]
pub struct StoredPeak(i64, i64, i64);

impl StoredPeak {
    pub fn of(peak: &Peak, origin_ns: u64, tick_ns: u64) -> Self {
        Self(
            (peak.duration_ns / tick_ns) as i64,
            (peak.end_ns() as i64 - origin_ns as i64) / tick_ns as i64,
            peak.task.0,
        )
    }

    pub fn load(self, origin_ns: u64, tick_ns: u64) -> Loaded<Peak> {
        Ok(Peak::ending_at(
            time_after(origin_ns, self.1, tick_ns)?,
            time_after(0, self.0, tick_ns)?,
            TaskId(self.2),
        ))
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredSeries<C> {
    width_ns: u64,
    /// Each with its distance in windows from the one before.
    windows: Vec<(u64, C)>,
}

impl<S> StoredSeries<S> {
    pub fn of<C: Default + Merge>(series: &Series<C>, mut store: impl FnMut(&C) -> S) -> Self {
        let (width_ns, mut previous_ns) = (series.width_ns(), 0);
        let windows = series.windows().into_iter();
        let windows = windows.map(|(start_ns, cell)| {
            (
                (start_ns - std::mem::replace(&mut previous_ns, start_ns)) / width_ns,
                store(cell),
            )
        });
        Self {
            width_ns,
            windows: windows.collect(),
        }
    }

    pub fn load_into<C: Default + Merge>(
        self,
        series: &mut Series<C>,
        load: impl Fn(S) -> Loaded<C>,
    ) -> Loaded<()> {
        *series = series.widened_to(self.width_ns.min(LONGEST_NS));
        let mut start_ns = 0_u64;
        for (step, cell) in self.windows {
            start_ns = time_ns(start_ns.saturating_add(step.saturating_mul(self.width_ns)))?;
            series.at(start_ns).merge(&load(cell)?);
        }
        Ok(())
    }
}
