//! Where no id holds a row's number, the waits are all that shows the threads: each is charged to the work that it is for.
//!
//! Source reads are not traced, so naming nothing does not rule out a slow source. Behind a queue that is smaller than the
//! engine's, a transform in the sink's task can be blamed in place of a sink that only buffers.

use crate::analysis::findings::LEADING_SHARE;
use crate::analysis::{Pipeline, Queue, Stage};
use crate::diagnosis::{CausedShares, Finding, Pressure, Subject};
use crate::model::{Component, MILLISECOND_NS, StageId};

#[derive(Clone, Debug)]
pub struct Waits {
    /// `None` where nothing stands out.
    pub limit: Option<Stage>,
    /// The queue that is backed up behind the limit.
    pub backlog: Option<Queue>,
    /// The first finding is the reason.
    pub is_led_by_finding: bool,
    pub caused_shares: CausedShares,
}

impl Waits {
    pub fn of(pipeline: &Pipeline, first: Option<&Finding>) -> Self {
        let found_stage = first.and_then(|found| pipeline.stage(found.stage?));
        let leading = first.filter(|found| found.share >= LEADING_SHARE);
        let leading_stage = found_stage.filter(|_| leading.is_some());
        let caused = caused_shares(pipeline, leading_stage);

        // A clock that is ahead makes a backlog appear where there is none.
        let is_skew =
            leading.is_some_and(|found| matches!(found.subject, Subject::ClockSkew { .. }));
        let backlog = worst_backlog(pipeline).filter(|_| !is_skew);
        let largest = caused
            .first()
            .filter(|&&(stage, share)| !is_skew && stands_out(pipeline, stage, share));
        let largest = largest.map(|&(stage, _)| stage);

        // Where nothing else stands out, even a small finding is the reason.
        let reason = if backlog.is_none() && largest.is_none() {
            found_stage
        } else {
            leading_stage
        };
        let limit = match (backlog, reason) {
            (Some(queue), _) => pipeline.culprit(queue.consumer, leading_stage),
            (None, Some(stage)) => pipeline.culprit(stage.segment, Some(stage)),
            (None, None) => largest,
        };
        Self {
            is_led_by_finding: reason
                .zip(limit)
                .is_some_and(|(stage, limit)| stage.is_wait || stage.id == limit.id),
            limit: limit.cloned(),
            backlog: backlog.cloned(),
            caused_shares: caused
                .into_iter()
                .map(|(stage, share)| (stage.id, share))
                .collect(),
        }
    }

    pub fn stage(&self) -> Option<StageId> {
        self.limit.as_ref().map(|stage| stage.id)
    }

    pub fn component(&self) -> Option<Component> {
        let owner = self.limit.as_ref().map(|stage| stage.owner);
        // Records that were all cut off in the queue show that it is backed up, though not who consumes it.
        owner.or(self.backlog.as_ref().map(|_| Component::Sink))
    }

    /// The limit is a sink whose writes take no time.
    pub fn is_behind_a_buffer(&self) -> bool {
        self.backlog.is_some() && self.limit.as_ref().is_some_and(Stage::only_buffers)
    }

    pub fn pressure(&self) -> Pressure {
        self.backlog
            .as_ref()
            .map_or(Pressure::None, |queue| queue.pressure)
    }
}

fn caused_shares<'a>(pipeline: &'a Pipeline, suspect: Option<&'a Stage>) -> Vec<(&'a Stage, f64)> {
    let caused_ns = |stage: &Stage| {
        let is_waited_for = pipeline
            .culprit(stage.segment, suspect)
            .is_some_and(|culprit| culprit.id == stage.id);
        if is_waited_for {
            stage.sum_ns + pipeline.wait_for_ns(stage.segment)
        } else {
            stage.sum_ns
        }
    };
    let mut shares: Vec<_> = pipeline
        .work()
        .map(|stage| (stage, caused_ns(stage) / pipeline.total_ns.max(1.0)))
        .collect();
    shares.sort_by(|(_, one), (_, other)| other.total_cmp(one));
    shares
}

fn worst_backlog(pipeline: &Pipeline) -> Option<&Queue> {
    let backed_up = pipeline
        .queues
        .iter()
        .filter(|queue| queue.pressure != Pressure::None);
    let worst = backed_up.max_by(|one, other| one.stage.sum_ns.total_cmp(&other.stage.sum_ns))?;
    Some(pipeline.pressure_source(worst))
}

/// Work in the source's task sets the job's pace. Work behind a queue that keeps up does not, and has to dwarf the rest.
fn stands_out(pipeline: &Pipeline, stage: &Stage, caused_share: f64) -> bool {
    match stage.segment {
        0 => caused_share >= 2.0 / 3.0 && stage.latency.mean_ns >= pipeline.least_notable_ns(),
        _ => caused_share >= 0.9 && stage.latency.mean_ns >= (10 * MILLISECOND_NS) as f64,
    }
}
