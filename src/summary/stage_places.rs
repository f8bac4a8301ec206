//! Adds a record's stages to every part of the summary that has a figure for each stage.
//!
//! It is one loop, and not one for each part, since that loop is a tenth of a scan.

use super::profile::PlacesInProfile;
use super::{Candidate, Extremes, Moments, Series};
use crate::model::{Merge, PerStage, StageKey, Step};

/// Where one record's stages belong, whatever their times.
pub struct StagePlaces<'a> {
    pub profile: PlacesInProfile<'a>,
    pub extremes: &'a mut PerStage<Extremes>,
    /// `None` for one that is past the limit, or that the record does not have.
    pub group: Option<&'a mut PerStage<Moments>>,
    pub task: Option<&'a mut PerStage<Moments>>,
}

impl StagePlaces<'_> {
    #[inline(always)]
    pub fn add_all(mut self, record: &Candidate<'_>, windows: &mut Series<PerStage<Moments>>) {
        let stages = record.timeline.stages();
        let Some(first) = stages.first() else {
            return;
        };
        let tick_ns = record.timeline.clock.tick_ns();
        let (mut window_ns, mut window) = windows.window_at(first.start_ns());
        for (position, step) in stages.iter().enumerate() {
            if !window_ns.contains(&step.start_ns()) {
                (window_ns, window) = windows.window_at(step.start_ns());
            }
            let stage = Stage {
                position,
                step,
                moments: Moments::on_ticks_of(step.duration_ns, tick_ns),
            };
            match step.stage().as_common() {
                Some(common) => self.add(common, &stage, record, window),
                None => self.add(step.stage(), &stage, record, window),
            }
        }
    }

    #[inline(always)]
    fn add(
        &mut self,
        key: impl StageKey,
        stage: &Stage<'_>,
        record: &Candidate<'_>,
        window: &mut PerStage<Moments>,
    ) {
        window.entry(key).merge(&stage.moments);
        if let Some(group) = &mut self.group {
            group.entry(key).merge(&stage.moments);
        }
        if let Some(task) = &mut self.task {
            task.entry(key).merge(&stage.moments);
        }
        self.profile
            .add(key, stage.position, stage.step, record.timeline);
        self.extremes.entry(key).offer(stage.step, record);
    }
}

/// One stage of the record.
struct Stage<'a> {
    position: usize,
    step: &'a Step,
    moments: Moments,
}
