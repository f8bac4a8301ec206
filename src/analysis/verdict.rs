//! What limits a job.

use super::pipeline::{Pipeline, Pressure, Queue, Stage};
use super::{Cause, Finding, Scope};
use crate::kinds::seatunnel::Diagnosis;
use crate::model::{Component, Kind, MICROSECOND_NS, MILLISECOND_NS, StageId};

/// Twice the engine's queue capacity. A wait worth more rows than this is for work that the sampled rows never met.
const IMPOSSIBLE_BACKLOG_ROWS: f64 = 4_096.0;
const LONGEST_BUFFERING_NS: u64 = 100 * MICROSECOND_NS;
/// A finding that explains this much of the latency decides the verdict.
const LEADING_SHARE: f64 = 0.2;

/// A span with this much of the tail stands out, if p99 is twice the median.
const LEADING_TAIL_SHARE: f64 = 0.5;
const LEADING_SHARE_OF_A_SPAN: f64 = 0.4;
const LEADING_SHARE_OF_A_PHASE: f64 = 2.0 / 3.0;

#[derive(Clone, Debug)]
pub struct Verdict {
    /// `None` where nothing stands out.
    pub limit: Option<Stage>,
    /// The queue that is backed up behind the limit.
    pub backlog: Option<Queue>,
    /// The limit is a sink whose writes take no time, because it only buffers them.
    pub sink_buffers: bool,
    /// The first finding is the reason.
    pub led_by_finding: bool,
    /// The limit was chosen for its share of the tail.
    pub is_of_tail: bool,
    /// Each work stage's part of all the time, with the waits for it added. The largest first.
    pub caused_shares: Vec<(StageId, f64)>,
}

impl Verdict {
    pub fn of(pipeline: &Pipeline, findings: &[Finding<'_>]) -> Self {
        let staged = findings
            .first()
            .and_then(|finding| Some((pipeline.stage(finding.stage?)?, finding.share)));
        let leading_stage = staged
            .filter(|&(_, share)| share >= LEADING_SHARE)
            .map(|(stage, _)| stage);
        let culprit_in = |segment| culprit(pipeline, segment, leading_stage);

        let mut caused: Vec<(&Stage, f64)> =
            pipeline.work().map(|stage| (stage, stage.sum_ns)).collect();
        for (stage, caused_ns) in &mut caused {
            if culprit_in(stage.segment).is_some_and(|culprit| culprit.id == stage.id) {
                *caused_ns += pipeline
                    .waits_for(stage.segment)
                    .map(|wait| wait.sum_ns)
                    .sum::<f64>();
            }
        }
        caused.sort_by(|a, b| b.1.total_cmp(&a.1));
        let caused: Vec<_> = caused
            .into_iter()
            .map(|(stage, ns)| (stage, ns / pipeline.total_ns.max(1.0)))
            .collect();

        let backed_up = pipeline
            .queues
            .iter()
            .filter(|queue| queue.pressure != Pressure::None);
        let worst = backed_up.max_by(|a, b| a.stage.sum_ns.total_cmp(&b.stage.sum_ns));
        let backlog = worst.map(|queue| pipeline.pressure_source(queue));
        // A clock that is ahead makes a backlog appear where there is none.
        let is_skew = findings.first().is_some_and(|it| {
            matches!(it.cause, Cause::ClockSkew { .. }) && it.share >= LEADING_SHARE
        });
        let backlog = backlog.filter(|_| !is_skew);
        let largest = caused
            .first()
            .filter(|&&(stage, share)| !is_skew && stands_out(pipeline, stage, share))
            .map(|it| it.0);
        let reason = if backlog.is_none() && largest.is_none() {
            staged.map(|(stage, _)| stage)
        } else {
            leading_stage
        };
        let limit = match (backlog, reason) {
            (Some(queue), _) => culprit_in(queue.consumer),
            (None, Some(stage)) => culprit(pipeline, stage.segment, Some(stage)),
            (None, None) => largest,
        };
        Self {
            is_of_tail: false,
            sink_buffers: backlog.is_some() && limit.is_some_and(only_buffers),
            led_by_finding: reason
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

    /// For records that cross no queue, so that each stage causes the time that it takes.
    pub fn without_queues(
        kind: Kind,
        pipeline: &Pipeline,
        scope: &Scope<'_>,
        findings: &[Finding<'_>],
    ) -> Self {
        let is_query = kind == Kind::Spark;
        let found = findings
            .iter()
            .find(|it| it.stage.is_some() && (is_query || it.share >= LEADING_SHARE));
        let (ranking, has_tail) = (
            &scope.ranking,
            scope
                .end_to_end
                .is_some_and(|it| it.p99_ns >= 2 * it.p50_ns),
        );
        let of_tail = ranking
            .first_in_the_tail()
            .filter(|it| !is_query && it.tail_share >= LEADING_TAIL_SHARE && has_tail);
        let least_share = if is_query {
            LEADING_SHARE_OF_A_PHASE
        } else {
            LEADING_SHARE_OF_A_SPAN
        };
        let largest = ranking
            .stages
            .first()
            .filter(|stage| stage.share >= least_share);
        let limit = found
            .and_then(|it| it.stage)
            .or(of_tail.or(largest).map(|stage| stage.id));
        Self {
            limit: limit.and_then(|stage| pipeline.stage(stage)).cloned(),
            backlog: None,
            sink_buffers: false,
            led_by_finding: found.is_some() || is_query && !findings.is_empty(),
            is_of_tail: found.is_none() && of_tail.is_some(),
            caused_shares: ranking
                .stages
                .iter()
                .map(|stage| (stage.id, stage.share))
                .collect(),
        }
    }

    /// Names the stage and the queue of the limit that the rates show.
    pub fn follow_rates(
        &mut self,
        rates: &Diagnosis,
        pipeline: &Pipeline,
        findings: &[Finding<'_>],
    ) {
        let component = rates.component();
        let own_stages = pipeline
            .work()
            .filter(|stage| Some(stage.owner) == component && stage.owner != Component::Source);
        self.limit = own_stages
            .max_by(|one, other| one.sum_ns.total_cmp(&other.sum_ns))
            .cloned();
        let is_behind_a_queue = |finding: &Finding<'_>| {
            finding
                .stage
                .and_then(|stage| pipeline.stage(stage))
                .is_some_and(|stage| stage.segment > 0)
        };
        // Without a finding to explain it, a passing backlog is start-up or an ordinary batch.
        let is_explained = rates.is_backed_up || findings.iter().any(is_behind_a_queue);
        self.backlog = self
            .backlog
            .take()
            .filter(|_| is_explained)
            .map(|queue| Queue {
                pressure: Pressure::Passing,
                ..queue
            });
    }

    /// For StainTrace.
    pub fn component(&self) -> Option<Component> {
        // Records that were all cut off in the queue show that it is backed up, though not who consumes it.
        self.limit
            .as_ref()
            .map(|stage| stage.owner)
            .or(self.backlog.as_ref().map(|_| Component::Sink))
    }

    pub fn pressure(&self) -> Pressure {
        self.backlog
            .as_ref()
            .map_or(Pressure::None, |queue| queue.pressure)
    }
}

fn only_buffers(stage: &Stage) -> bool {
    stage.owner == Component::Sink && stage.latency.p90_ns < LONGEST_BUFFERING_NS
}

/// The stage of a task that the queue before it waits for.
pub(super) fn culprit<'a>(
    pipeline: &'a Pipeline,
    segment: usize,
    leading: Option<&'a Stage>,
) -> Option<&'a Stage> {
    let heaviest = |stages: &mut dyn Iterator<Item = &'a Stage>| {
        stages.max_by(|a, b| a.sum_ns.total_cmp(&b.sum_ns))
    };
    let sink = heaviest(
        &mut pipeline
            .work_in(segment)
            .filter(|stage| stage.owner == Component::Sink),
    );
    let queue = pipeline
        .queues
        .iter()
        .find(|queue| queue.consumer == segment);
    let hides_work = queue
        .is_some_and(|it| it.stage.latency.p50_ns as f64 > IMPOSSIBLE_BACKLOG_ROWS * it.service_ns);
    match leading.filter(|stage| stage.segment == segment) {
        Some(stage) if !stage.is_wait => Some(stage),
        // A stall between rows is a flush or a checkpoint, and those are the sink's.
        Some(_)
            if sink.is_some() && queue.is_none_or(|queue| queue.pressure != Pressure::Chronic) =>
        {
            sink
        }
        _ => sink
            .filter(|sink| hides_work && only_buffers(sink))
            .or_else(|| heaviest(&mut pipeline.work_in(segment))),
    }
}

/// Work in the source's task sets the job's pace. Work behind a queue that keeps up does not, and has to dwarf the rest.
fn stands_out(pipeline: &Pipeline, stage: &Stage, caused_share: f64) -> bool {
    match stage.segment {
        0 => caused_share >= 2.0 / 3.0 && stage.latency.mean_ns >= pipeline.least_notable_ns(),
        _ => caused_share >= 0.9 && stage.latency.mean_ns >= (10 * MILLISECOND_NS) as f64,
    }
}
