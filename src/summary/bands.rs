//! The stage times of the records in each bucket of latency.

use super::counts::Counts;
use super::{Bucket, PRECISE};
use crate::model::{Merge, PerStage, StageId, Timeline};

#[derive(Clone, Debug, Default)]
pub struct Bands {
    bands: Vec<(Bucket<PRECISE>, Band)>,
    /// Each bucket's place among the bands, from 1. A map's search would wait for three cache lines in turn.
    places: Counts,
}

impl Bands {
    #[inline(always)]
    pub fn entry(&mut self, bucket: Bucket<PRECISE>) -> &mut Band {
        let place = match self.places.get(bucket.0) {
            0 => self.open(bucket),
            place => place as usize,
        };
        &mut self.bands[place - 1].1
    }

    #[cold]
    fn open(&mut self, bucket: Bucket<PRECISE>) -> usize {
        self.bands.push((bucket, Band::default()));
        self.places.add(bucket.0, self.bands.len() as u64);
        self.bands.len()
    }

    /// In no fixed order.
    pub fn iter(&self) -> impl Iterator<Item = &(Bucket<PRECISE>, Band)> {
        self.bands.iter()
    }

    pub fn shrink_to_fit(&mut self) {
        self.bands.shrink_to_fit();
    }
}

impl Merge for Bands {
    fn merge(&mut self, other: &Self) {
        for (bucket, band) in &other.bands {
            self.entry(*bucket).merge(band);
        }
    }
}

/// Records of about the same latency.
#[derive(Clone, Debug, Default)]
pub struct Band {
    pub records: u64,
    pub stage_sums_ns: PerStage<u64>,
}

impl Band {
    pub fn add(&mut self, timeline: &Timeline) {
        self.records += 1;
        for step in timeline.stages() {
            self.stage_sums_ns
                .entry(step.stage())
                .merge(&step.duration_ns);
        }
    }

    pub fn sum_ns(&self, stage: StageId) -> u64 {
        self.stage_sums_ns.get(stage).copied().unwrap_or(0)
    }

    /// Over all of its records, whether or not they have the stage. 0 when empty.
    pub fn mean_ns(&self, stage: StageId) -> f64 {
        self.sum_ns(stage) as f64 / self.records.max(1) as f64
    }
}

impl Merge for Band {
    fn merge(&mut self, other: &Self) {
        self.records += other.records;
        self.stage_sums_ns.merge(&other.stage_sums_ns);
    }
}
