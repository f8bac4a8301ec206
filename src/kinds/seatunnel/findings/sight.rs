//! What the stages' own times add to the account.

use crate::analysis::Stage;
use crate::analysis::findings::{self, Shows};
use crate::diagnosis::{Finding, Limit, Subject};
use crate::kinds::seatunnel::account::Account;
use crate::kinds::seatunnel::rates::{LEAST_LOST_NS, length_ns};
use crate::kinds::seatunnel::{Facts, Stamper};
use crate::model::{Component, MILLISECOND_NS, MINUTE_NS, overlap};

/// In a shorter run of the engine, the known rows lie close enough to show every stall themselves.
const SHORTEST_RUN_FOR_WAITS_NS: u64 = 5 * MINUTE_NS;

pub fn add_what_stages_show(
    known: &mut Vec<Finding>,
    oddities: Vec<Finding>,
    account: &Account<'_>,
    facts: &Facts<'_, '_>,
) {
    let Some(lanes) = &account.lanes else {
        return known.extend(findings::in_rows(facts, &|_| Shows::Everything, oddities));
    };
    let waits_show_stalls = !lanes.lanes.iter().any(|lane| lanes.is_backed_up(lane))
        && (!lanes.is_engine || lanes.running_ns >= SHORTEST_RUN_FOR_WAITS_NS)
        && known
            .iter()
            .all(|finding| finding.subject.table().is_none());
    let sight = |stage: &Stage| match times_real_work(stage, account, facts.stamper) {
        true => Shows::Everything,
        false if waits_show_stalls => Shows::Stalls,
        false => Shows::Nothing,
    };
    let mut found = findings::in_rows(facts, &sight, oddities);
    let steps = lanes.lanes.iter().flat_map(|lane| {
        lane.slowest_route()
            .steps
            .iter()
            .take_while(|step| step.is_start_up)
    });
    let steady_ns = steps
        .map(|step| step.time_ns.end)
        .fold(lanes.time_ns.start + 1, u64::max);
    found.retain(|finding| {
        let cost_no_rows = finding.subject.time_ns().is_some_and(|time_ns| {
            time_ns.start < steady_ns || lanes.is_engine && length_ns(time_ns) < LEAST_LOST_NS
        });
        !cost_no_rows
            && !known
                .iter()
                .any(|other| explains(&other.subject, &finding.subject))
    });
    // A rhythm or a drift tells more than the few of its stalls that stand out.
    if (found.iter())
        .any(|finding| matches!(finding.subject, Subject::Periodic { .. } | Subject::Drift))
    {
        known.retain(|finding| {
            finding.compared.is_none()
                || !matches!(finding.subject, Subject::Time { .. } | Subject::Drift)
        });
    }
    known.extend(found);
}

/// A wait, or a write that only hands its row on, mostly shows the queues and the batches.
fn times_real_work(stage: &Stage, account: &Account<'_>, stamper: Stamper) -> bool {
    match (stamper, stage.owner) {
        _ if stage.is_wait => false,
        // Its clock shows differences that are far too small to matter.
        (Stamper::Agent, Component::Transform) => account.budget.limit == Some(Limit::Transform),
        // The rows of a batch share one read and one write, so tests on single rows would make too much of them.
        (Stamper::Agent, _) if stage.id.basic_index().is_none() => false,
        (Stamper::Writer, _) | (_, Component::Transform) => true,
        _ => stage.latency.p50_ns >= MILLISECOND_NS,
    }
}

fn explains(known: &Subject, found: &Subject) -> bool {
    match (known, found) {
        (
            Subject::Straggler { tasks, .. } | Subject::SlowSink { tasks },
            Subject::Straggler { .. },
        ) => tasks.iter().any(|task| found.tasks().contains(task)),
        (
            Subject::Time { time_ns, .. },
            Subject::Time {
                time_ns: other_ns, ..
            },
        ) => overlap(time_ns, other_ns),
        (
            Subject::SlowTable { .. },
            Subject::SlowTable { .. } | Subject::Time { .. } | Subject::Drift,
        ) => true,
        _ => false,
    }
}
