//! Which of the findings from latency still hold once the rates are known.

use super::{RateFinding, Subject};
use crate::analysis::findings::{Cause, Found};
use crate::kinds::seatunnel::rates::{LEAST_LOST_NS, Lanes, length_ns};
use crate::kinds::seatunnel::{Evidence, Limit};
use crate::model::{Component, MILLISECOND_NS, MINUTE_NS, overlap};

/// In a shorter run of the engine, the known rows lie close enough to show every stall themselves.
const SHORTEST_RUN_FOR_WAITS_NS: u64 = 5 * MINUTE_NS;

/// Those that time real work do. A wait, or a write that only hands its row on, mostly shows the queues and the batches.
pub fn still_holds(
    finding: &Found<'_>,
    by_rates: &[RateFinding],
    limit: Option<Limit>,
    lanes: &Lanes<'_>,
    evidence: &Evidence<'_, '_>,
) -> bool {
    if by_rates
        .iter()
        .any(|other| has_the_same_cause(&finding.cause, &other.subject))
    {
        return false;
    }
    match &finding.cause {
        // One JVM takes all of the engine's stamps of a row.
        Cause::ClockSkew { offset_ns, .. } => return !lanes.is_engine || *offset_ns < 0,
        Cause::Incident {
            time_ns,
            from_start,
            ..
        } if *from_start || time_ns.start < start_up_end_ns(lanes) => {
            return false;
        }
        // It cost no rows to speak of.
        Cause::Incident { time_ns, .. }
            if lanes.is_engine && length_ns(time_ns) < LEAST_LOST_NS =>
        {
            return false;
        }
        _ => {}
    }
    let Some(stage) = finding
        .stage
        .and_then(|stage| evidence.pipeline.stage(stage))
    else {
        return true;
    };
    let is_real_work = match stage.owner {
        _ if stage.is_wait => false,
        // The agent's clock shows differences that are far too small to matter.
        Component::Transform if evidence.has_agent_stamps() => limit == Some(Limit::Transform),
        // The rows of a batch share one read and one write, so tests on single rows would make too much of them.
        _ if evidence.has_agent_stamps() && stage.id.basic_index().is_none() => false,
        Component::Transform => true,
        _ => !lanes.is_engine || stage.latency.p50_ns >= MILLISECOND_NS,
    };
    if is_real_work {
        return true;
    }
    let is_backed_up = lanes
        .lanes
        .iter()
        .any(|lane| lanes.backlog(lane.slowest_route()).is_mostly_full());
    let is_over_time = matches!(
        finding.cause,
        Cause::Incident { .. } | Cause::Periodic { .. }
    );
    let has_other_cause = by_rates
        .iter()
        .any(|other| matches!(other.subject, Subject::SlowTable { .. }));
    let may_hide_stalls = !lanes.is_engine || lanes.running_ns >= SHORTEST_RUN_FOR_WAITS_NS;
    is_over_time && !is_backed_up && !has_other_cause && may_hide_stalls
}

fn has_the_same_cause(cause: &Cause<'_>, subject: &Subject) -> bool {
    match (cause, subject) {
        (
            Cause::Straggler { tasks, .. },
            Subject::Straggler { tasks: others, .. } | Subject::SlowSink { tasks: others },
        ) => tasks.iter().any(|task| others.contains(task)),
        (
            Cause::Incident { time_ns, .. },
            Subject::Time {
                time_ns: other_ns, ..
            },
        ) => overlap(time_ns, other_ns),
        (
            Cause::SlowTable { .. } | Cause::Incident { .. } | Cause::Drift { .. },
            Subject::SlowTable { .. },
        ) => true,
        _ => false,
    }
}

/// When the last lane's queues had filled.
fn start_up_end_ns(lanes: &Lanes<'_>) -> u64 {
    let first_steps = lanes.lanes.iter().filter_map(|lane| {
        lane.slowest_route()
            .steps
            .iter()
            .take_while(|step| step.is_start_up)
            .last()
    });
    first_steps.map(|step| step.time_ns.end).max().unwrap_or(0)
}
