//! Stages ranked by their share of all time, and by their share of the tail.

use std::cmp::Reverse;

use serde::Serialize;

use super::Latency;
use crate::diagnosis::numbers::as_latency;
use crate::diagnosis::{CausedShares, Picture};
use crate::model::StageId;
use crate::summary::{Band, Bucket, Profile};

/// A mean of fewer slow records than this says more about one of them than about the tail.
const FEWEST_SLOW_RECORDS: u64 = 30;

#[derive(Clone, Debug, Default)]
pub struct Ranking {
    /// The largest share first.
    pub stages: Vec<StageFigures>,
    /// A record is slow at or above this percentile: 99, 95 or 90.
    pub slow_percentile: u32,
    pub slow_records: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct StageFigures {
    #[serde(skip)]
    pub id: StageId,
    pub name: String,
    #[serde(serialize_with = "as_latency")]
    pub latency: Latency,
    pub share: f64,
    /// Its part of the difference between the mean slow record and the mean typical one (at or below the median).
    pub tail_share: f64,
    #[serde(skip)]
    pub typical_mean_ns: f64,
    #[serde(skip)]
    pub slow_mean_ns: f64,
    /// Along the pipeline.
    #[serde(skip)]
    pub position: usize,
}

impl StageFigures {
    /// How much longer it takes in a slow record than in a typical one. Negative where it is quicker there.
    pub fn tail_ns(&self) -> f64 {
        self.slow_mean_ns - self.typical_mean_ns
    }
}

impl Ranking {
    pub fn of(profile: &Profile, end_to_end: &Latency) -> Self {
        let at_or_above = |ns| profile.band(Bucket::of(ns)..);
        let typical = profile.band(..=Bucket::of(end_to_end.p50_ns));
        let (slow_percentile, slow) = [(99, end_to_end.p99_ns), (95, end_to_end.p95_ns)]
            .into_iter()
            .map(|(percentile, ns)| (percentile, at_or_above(ns)))
            .find(|(_, slow)| slow.records >= FEWEST_SLOW_RECORDS)
            .unwrap_or_else(|| (90, at_or_above(end_to_end.p90_ns)));

        // Cross-multiplied, so that equal means give exactly 0.
        let excess = |stage| {
            let sum = |band: &Band| i128::from(band.sum_ns(stage));
            sum(&slow) * i128::from(typical.records) - sum(&typical) * i128::from(slow.records)
        };
        let total_excess: i128 = profile.stages.iter().map(|(stage, _)| excess(stage)).sum();
        let part = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 0.0 };

        let mut stages: Vec<_> = profile.stages.iter().collect();
        // It is more than the latency's sum where stages ran side by side.
        let total_ns: u128 = stages
            .iter()
            .map(|(_, stage)| stage.durations.sum_ns())
            .sum();
        stages
            .sort_by_cached_key(|(id, stage)| (Reverse(stage.durations.sum_ns()), id.to_string()));
        let stages = stages.into_iter().filter_map(|(id, stage)| {
            Some(StageFigures {
                id,
                name: id.to_string(),
                latency: Latency::of(&stage.durations)?,
                share: part(stage.durations.sum_ns() as f64, total_ns as f64),
                tail_share: part(excess(id) as f64, total_excess as f64),
                typical_mean_ns: typical.mean_ns(id),
                slow_mean_ns: slow.mean_ns(id),
                position: stage.position,
            })
        });
        Self {
            stages: stages.collect(),
            slow_percentile,
            slow_records: slow.records,
        }
    }

    /// Each stage's part of all the time.
    pub fn shares(&self) -> CausedShares {
        self.stages
            .iter()
            .map(|stage| (stage.id, stage.share))
            .collect()
    }

    /// The stage that the verdict names, if any, with the largest of the others.
    pub fn picture(&self, blamed: Option<StageId>) -> Picture {
        const STAGES: usize = 4;
        let mut shown: Vec<&StageFigures> = self.stages.iter().collect();
        shown.sort_by_key(|stage| Some(stage.id) != blamed);
        shown.truncate(STAGES);
        shown.sort_by(|one, other| other.share.total_cmp(&one.share));
        Picture::Stages(shown.iter().map(|stage| stage.id).collect())
    }

    pub fn first_in_the_tail(&self) -> Option<&StageFigures> {
        self.stages
            .iter()
            .rev()
            .max_by(|one, other| one.tail_share.total_cmp(&other.tail_share))
            .filter(|stage| stage.tail_share > 0.0)
    }

    pub fn in_pipeline_order(&self) -> Vec<&StageFigures> {
        let mut stages: Vec<_> = self.stages.iter().collect();
        stages.sort_by_key(|stage| (stage.position, &stage.name));
        stages
    }
}
