//! A record's start, and its stages from there on.

mod stamping;

use std::any::Any;
use std::sync::Arc;

use super::{Body, Clock, Outcome, StageId, StampKind, TaskId};
use crate::model::Kind;

/// The end of a stage, and the stamp that marks it. A row's first stamp is a step too, though it ends no stage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// [`StampKind::NONE`] in a record without stamps.
    pub kind: StampKind,
    pub task: TaskId,
    /// Since the Unix epoch.
    pub time_ns: u64,
    /// Since the step before; 0 for the first stamp and where the clock stepped back.
    pub duration_ns: u64,
    stage: StageId,
}

impl Step {
    #[inline]
    pub fn stage(&self) -> StageId {
        self.stage
    }

    /// When the stage began.
    #[inline]
    pub fn start_ns(&self) -> u64 {
        self.time_ns - self.duration_ns
    }
}

/// A record's path.
///
/// A row's stages are the gaps between its stamps. Its reader reuses one timeline: [`clear`](Self::clear),
/// [`stamp`](Self::stamp) each event, then [`assemble`](Self::assemble). Any other record has no stamps, and is made
/// [of its stages](Self::of_stages).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timeline {
    /// A row's stamps, or any other record's stages.
    steps: Vec<Step>,
    start_ns: u64,
    total_ns: u64,
    /// The largest amount by which a stamp precedes the one before it.
    pub step_back_ns: u64,
    pub outcome: Outcome,
    pub clock: Clock,
    /// A row has none.
    pub body: Option<Arc<dyn Body>>,
}

impl Timeline {
    /// Stages with their durations, which are laid end to end. There is at least one, and no name comes twice.
    pub fn of_stages(
        start_ns: u64,
        stages: impl IntoIterator<Item = (StageId, u64)>,
        body: Arc<dyn Body>,
    ) -> Self {
        let stages = stages.into_iter();
        let mut steps = Vec::with_capacity(stages.size_hint().0);
        let mut end_ns = start_ns;
        for (stage, duration_ns) in stages {
            end_ns += duration_ns;
            steps.push(Step {
                kind: StampKind::NONE,
                task: TaskId::UNKNOWN,
                time_ns: end_ns,
                duration_ns,
                stage,
            });
        }
        let ends_ns = steps.iter().map(|step| step.time_ns);
        Self {
            clock: Clock::of(std::iter::once(start_ns).chain(ends_ns)),
            steps,
            start_ns,
            total_ns: end_ns - start_ns,
            step_back_ns: 0,
            outcome: if body.has_failed() {
                Outcome::Failed
            } else {
                Outcome::Completed
            },
            body: Some(body),
        }
    }

    pub fn kind(&self) -> Kind {
        self.body.as_ref().map_or(Kind::Rows, |body| body.kind())
    }

    /// `None` if it has no body of this type.
    pub fn body<T: Body>(&self) -> Option<&T> {
        let body: &dyn Any = self.body.as_deref()?;
        body.downcast_ref()
    }

    /// Where its job numbers its records.
    pub fn number(&self) -> Option<u64> {
        self.body.as_ref()?.number()
    }

    /// Only rows do.
    #[inline]
    pub fn has_stamps(&self) -> bool {
        self.body.is_none()
    }

    /// Empty for a record that is not a row.
    #[inline]
    pub fn stamps(&self) -> &[Step] {
        if self.has_stamps() { &self.steps } else { &[] }
    }

    #[inline]
    pub fn stages(&self) -> &[Step] {
        self.steps.get(self.first_stage()..).unwrap_or_default()
    }

    /// Its place among the steps: the first stamp ends no stage.
    #[inline]
    fn first_stage(&self) -> usize {
        usize::from(self.has_stamps())
    }

    pub fn stage(&self, stage: StageId) -> Option<&Step> {
        self.stages().iter().find(|step| step.stage == stage)
    }

    /// The step's duration, or more where it was [cut to fit](Body::uncut_ns).
    #[inline]
    pub fn uncut_ns(&self, step: &Step) -> u64 {
        let uncut_ns = self
            .body
            .as_ref()
            .and_then(|body| body.uncut_ns(step.stage));
        uncut_ns.unwrap_or(step.duration_ns)
    }

    /// Of a stage, uncut, or of a measure.
    pub fn duration_ns(&self, stage: StageId) -> Option<u64> {
        if let Some(step) = self.stage(stage) {
            return Some(self.uncut_ns(step));
        }
        let mut measures = self.body.as_ref()?.measures().into_iter();
        let (_, duration_ns) = measures.find(|&(measure, _)| measure == stage)?;
        Some(duration_ns)
    }

    #[inline]
    pub fn start_ns(&self) -> u64 {
        self.start_ns
    }

    /// The sum of the stages. One stamp gives no latency.
    #[inline]
    pub fn latency_ns(&self) -> Option<u64> {
        (self.steps.len() > self.first_stage()).then_some(self.total_ns)
    }

    /// As `clone_from`, keeping the allocation of the steps.
    pub fn overwrite(&mut self, other: &Self) {
        let mut steps = std::mem::take(&mut self.steps);
        steps.clone_from(&other.steps);
        *self = Self {
            steps,
            body: other.body.clone(),
            ..*other
        };
    }
}

#[cfg(test)]
mod tests {
    use serde_json::value::RawValue;

    use super::*;
    use crate::model::MILLISECOND_NS;

    #[derive(Debug)]
    struct EmptyBody;

    impl Body for EmptyBody {
        fn kind(&self) -> Kind {
            Kind::Rows
        }

        fn save(&self) -> Box<RawValue> {
            RawValue::NULL.to_owned()
        }
    }

    fn of_stages(start_ns: u64, stages: &[(&str, u64)]) -> Timeline {
        let stages = stages.iter().map(|&(name, ns)| (StageId::parse(name), ns));
        Timeline::of_stages(start_ns, stages, Arc::new(EmptyBody))
    }

    #[test]
    fn a_record_of_stages_has_a_start_and_no_stamps() {
        let timeline = of_stages(100, &[("read", 5), ("write", 7)]);
        assert!(timeline.stamps().is_empty());
        assert_eq!(timeline.start_ns(), 100);
        assert_eq!(timeline.latency_ns(), Some(12));
        let starts_ns: Vec<u64> = timeline.stages().iter().map(Step::start_ns).collect();
        assert_eq!(starts_ns, [100, 105]);
    }

    #[test]
    fn one_stage_is_a_latency() {
        assert_eq!(of_stages(100, &[("read", 0)]).latency_ns(), Some(0));
    }

    #[test]
    fn the_start_counts_towards_the_clock() {
        let timeline = of_stages(MILLISECOND_NS - 1, &[("read", 1)]);
        assert_eq!(timeline.clock, Clock::Nanosecond);
    }
}
