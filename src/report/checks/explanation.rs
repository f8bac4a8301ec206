//! Why a check failed, or could not be decided.

use std::collections::BTreeSet;

use super::names::group_name;
use crate::compare::{Blame, Check, Doubt, GroupKey, Hole, Side, StageGrowth, Subject};
use crate::language::{Message, message, text, units};
use crate::model::KeptRecord;

pub fn explain_doubt(doubt: Doubt, name: Message, subject: &Subject) -> Option<Message> {
    Some(match doubt {
        Doubt::FewRecords { side, has, needs } => {
            let group = match subject {
                Subject::Limit(limit) => limit.worst.as_ref().map(|worst| &worst.key),
                _ => None,
            };
            let place = match (group, side) {
                (Some(group), _) => group_name(group),
                (None, side) => side_name(side),
            };
            let remedy = if matches!(group, Some(GroupKey::Window { .. })) {
                message!("check-widen-windows")
            } else {
                message!("check-run-longer")
            };
            message!(
                "check-few-records",
                check = name,
                needs = units::count(needs),
                place = place,
                has = has.to_string(),
                remedy = remedy,
            )
        }
        Doubt::InsideBucket => message!("check-inside-bucket", check = name),
        Doubt::Unsteady => message!("check-unsteady"),
        Doubt::ThinTail => message!("check-thin-tail"),
        Doubt::Unfinished { count } => message!(
            "check-unfinished",
            check = name,
            count = units::count(count)
        ),
        Doubt::Hole => return None,
    })
}

fn side_name(side: Side) -> Message {
    match side {
        Side::ThisRun => message!("comparison-this-run"),
        Side::Baseline => message!("check-the-baseline"),
    }
}

/// A clause.
pub fn describe_hole(hole: &Hole) -> Message {
    match hole {
        Hole::Damaged { side, values, .. } => message!(
            "hole-damaged",
            side = side_name(*side),
            count = units::count(*values)
        ),
        Hole::UnreadFiles { side, files } => message!(
            "hole-unread-files",
            side = side_name(*side),
            count = *files as usize
        ),
        Hole::EmptyDirectory { path } => message!(
            "hole-empty-directory",
            path = text::printable(&path.to_string_lossy())
        ),
        Hole::Unfinished { count } => message!("hole-unfinished", count = units::count(*count)),
        Hole::GoneTable { name } => message!("hole-gone-table", table = text::name(name)),
        Hole::GoneSinks { now, before } => {
            message!("hole-gone-sinks", now = *now, before = *before)
        }
        Hole::CutShort { share } => {
            message!("hole-cut-short", share = units::whole_percent(*share))
        }
        Hole::OwnRecords { file } => message!("hole-own-records", file = text::printable(file)),
        Hole::Halted { job, state } => {
            message!(
                "hole-halted",
                job = text::name(job),
                state = <&str>::from(*state)
            )
        }
        Hole::NoHistory => message!("hole-no-history"),
    }
}

pub fn explain_blame(blame: &Blame, check: &Check) -> Message {
    match &blame.growth {
        Some(growth) => explain_growth(growth, check),
        None if blame.has_sink_errors => {
            let names = blame
                .examples
                .iter()
                .map(|record| text::name(&record.group));
            let tables = Vec::from_iter(names.collect::<BTreeSet<_>>());
            message!("check-sink-errors", tables = tables.join(", "))
        }
        None => message!("check-for-example"),
    }
}

fn explain_growth(growth: &StageGrowth, check: &Check) -> Message {
    let stage = growth.stage;
    let slow = units::mean(growth.slow_ns, check.clock);
    let usual = growth.usual_ns.map(|ns| units::mean(ns, check.clock));
    let sentence = match (usual, &check.subject) {
        (None, _) => message!("check-stage-over-limit", stage = stage, slow = slow),
        (Some(usual), Subject::Limit(_)) => {
            message!(
                "check-stage-against-others",
                stage = stage,
                slow = slow,
                usual = usual
            )
        }
        (Some(usual), _) => {
            message!(
                "check-stage-since-baseline",
                stage = stage,
                slow = slow,
                usual = usual
            )
        }
    };
    let Some(component) = growth.component else {
        return sentence;
    };
    // It chooses a variant of the message, and the key of a variant has no spaces.
    let key = component.name().replace(' ', "-");
    message!("check-component-behind", growth = sentence, component = key)
}

pub fn example_line(record: &KeptRecord) -> String {
    let latency = units::measured(record.latency_ns(), record.timeline.clock);
    let place = text::place(&record.origin);
    format!("{latency} {} {place}", record.trace_id)
}
