//! The precise figures of a job or a run: its latency, each stage's, and how the two go together.

use std::ops::RangeBounds;

use super::bands::Bands;
use super::{Band, Bucket, Histogram};
use crate::model::{Merge, PerStage, StageId, StageKey, Step, Timeline};

/// Three significant digits.
pub const PRECISE: u32 = 10;

#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub end_to_end: Histogram<PRECISE>,
    pub stages: PerStage<StageProfile>,
    /// Percentiles do not add, so the tail is attributed with the mean stage times of the records in each bucket.
    pub bands: Bands,
    /// Times that a rule can name, and that are no part of the latency.
    pub measures: PerStage<Histogram<PRECISE>>,
}

#[derive(Clone, Debug, Default)]
pub struct StageProfile {
    pub durations: Histogram<PRECISE>,
    /// The most stages that any record passed before this one. It orders the stages along the pipeline.
    pub position: usize,
}

impl Profile {
    /// The records whose latency is in one of these buckets, as one band.
    pub fn band(&self, buckets: impl RangeBounds<Bucket<PRECISE>>) -> Band {
        let mut merged = Band::default();
        for (bucket, band) in self.bands.iter() {
            if buckets.contains(bucket) {
                merged.merge(band);
            }
        }
        merged
    }

    /// Of a stage or a measure. `None` where no record has it.
    pub fn durations(&self, id: StageId) -> Option<&Histogram<PRECISE>> {
        let of_stage = self.stages.get(id).map(|stage| &stage.durations);
        of_stage
            .into_iter()
            .chain(self.measures.get(id))
            .find(|durations| durations.count() > 0)
    }

    /// Everything that [`durations`](Self::durations) knows.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let stages = self.stages.iter().map(|(id, _)| id);
        let measures = self.measures.iter().map(|(id, _)| id);
        stages
            .chain(measures)
            .filter(|&id| self.durations(id).is_some())
            .map(|id| id.to_string())
    }

    pub fn add_measures(&mut self, timeline: &Timeline) {
        let Some(body) = &timeline.body else {
            return;
        };
        for (measure, ns) in body.measures() {
            self.measures.entry(measure).record(ns);
        }
    }

    pub fn add(&mut self, timeline: &Timeline, latency_ns: u64) {
        let mut places = self.add_latency(latency_ns);
        for (position, step) in timeline.stages().iter().enumerate() {
            places.add(step.stage(), position, step, timeline);
        }
    }

    /// Adds all of a record but its stages, and returns where those belong.
    #[inline(always)]
    pub(super) fn add_latency(&mut self, latency_ns: u64) -> PlacesInProfile<'_> {
        self.end_to_end.record(latency_ns);
        let band = self.bands.entry(Bucket::of(latency_ns));
        band.records += 1;
        PlacesInProfile {
            stages: &mut self.stages,
            band,
        }
    }
}

/// Where one record's stages are added.
pub(super) struct PlacesInProfile<'a> {
    stages: &'a mut PerStage<StageProfile>,
    band: &'a mut Band,
}

impl PlacesInProfile<'_> {
    #[inline(always)]
    pub fn add(&mut self, stage: impl StageKey, position: usize, step: &Step, timeline: &Timeline) {
        let profile = self.stages.entry(stage);
        profile.position = profile.position.max(position);
        profile.durations.record(timeline.uncut_ns(step));
        if step.duration_ns > 0 {
            self.band
                .stage_sums_ns
                .entry(stage)
                .merge(&step.duration_ns);
        }
    }
}

impl Merge for Profile {
    fn merge(&mut self, other: &Self) {
        self.end_to_end.merge(&other.end_to_end);
        self.stages.merge(&other.stages);
        self.measures.merge(&other.measures);
        self.bands.merge(&other.bands);
    }
}

impl Merge for StageProfile {
    fn merge(&mut self, other: &Self) {
        self.durations.merge(&other.durations);
        self.position = self.position.max(other.position);
    }
}
