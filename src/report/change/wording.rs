//! The clauses in which a change and its cause are told, for one comparison and for a history.

use crate::analysis::{Member, Owner};
use crate::compare::{Cause, ErrorRise, Manner, Measure};
use crate::language::{Message, message, tasks, text, units};
use crate::model::{Clock, StageId, TaskId};
use crate::report::Limit;
use crate::report::checks::figures::{error_rate, relative, signed, value_of};
use crate::report::checks::names::plain_name;

/// A path that more of the records take is no side path.
const MOST_REACH_OF_A_SIDE_PATH: f64 = 0.9;

/// `p50 went from 12 ms to 30 ms (+150%)`
pub fn measure_changed(measure: Measure, before: f64, after: f64, clock: Clock) -> Message {
    let change = how_much(measure, before, after);
    let value = value_of(measure, after, clock);
    match measure {
        _ if value_of(measure, before, clock) == value => {
            message!(
                "change-of-nothing",
                metric = plain_name(measure),
                value = value
            )
        }
        Measure::Rate => message!(
            "change-of-rate",
            before = units::rough_count(before),
            after = units::rough_count(after),
            change = change,
        ),
        Measure::Latency(_) | Measure::Errors => message!(
            "change-of-latency",
            metric = plain_name(measure),
            before = value_of(measure, before, clock),
            after = value_of(measure, after, clock),
            change = change,
        ),
    }
}

/// Two means, finer than their clock where it would show either as nothing.
pub fn both_means(means_ns: [f64; 2], clock: Clock) -> [String; 2] {
    let shown = means_ns.map(|ns| units::mean(ns, clock));
    match shown.iter().any(|mean| mean.starts_with('<')) {
        true => means_ns.map(|ns| units::mean(ns, Clock::Nanosecond)),
        false => shown,
    }
}

/// `+24%`, `×7.3`
pub fn how_much(measure: Measure, before: f64, after: f64) -> String {
    if measure == Measure::Errors {
        return signed(measure, after - before);
    }
    if before > 0.0 && after >= 3.0 * before {
        return format!("×{}", units::rough_count(after / before));
    }
    relative(after - before, before).unwrap_or_else(|| signed(measure, after - before))
}

/// `the sink, on table shop.payments`
pub fn who(cause: &Cause) -> Message {
    let owner = match &cause.owner {
        _ if cause.manner == Manner::RateLimit => Limit::Throttle.noun(),
        Owner::Component(component) => Limit::of_component(*component).noun(),
        Owner::Service(service) => Message::verbatim(text::name(service)),
        Owner::Stage(stage) => message!("the-stage", stage = StageId::parse(stage)),
    };
    match &cause.member {
        None => owner,
        Some(Member::Table(table)) => {
            message!("change-on-table", owner = owner, table = text::name(table))
        }
        Some(Member::Task(task)) => message!(
            "change-in-task",
            owner = owner,
            task = tasks::task(TaskId(*task), None)
        ),
        Some(Member::Instance(instance)) => message!(
            "change-on-instance",
            owner = owner,
            instance = text::name(instance)
        ),
        Some(Member::Operator(operator)) => message!(
            "change-in-operator",
            owner = owner,
            operator = text::name(operator)
        ),
    }
}

/// `emailservice went from 5 ms to 400 ms (×80) in the 4% of traces that pass it`
pub fn work_changed(cause: &Cause, is_worse: bool, clock: Clock) -> Message {
    let (before_ns, after_ns) = match cause.times_ns {
        Some(times) if is_worse => (times.fast, times.slow),
        Some(times) => (times.slow, times.fast),
        None => (0.0, 0.0),
    };
    let [before, after] = both_means([before_ns, after_ns], clock);
    let clause = message!(
        "change-of-work",
        who = who(cause),
        before = before,
        after = after,
        change = how_much(Measure::MEDIAN, before_ns, after_ns),
    );
    if cause.reach > MOST_REACH_OF_A_SIDE_PATH {
        return clause;
    }
    message!(
        "change-on-side-path",
        clause = clause,
        share = units::whole_percent(cause.reach)
    )
}

pub fn errors_rose(rise: &ErrorRise) -> Message {
    message!(
        "change-of-errors",
        before = error_rate(rise.before.failed_share()),
        after = error_rate(rise.now.failed_share()),
    )
}

/// A sentence on the cause's own time, where that can be seen.
pub fn own_time(cause: &Cause, is_worse: bool, clock: Clock) -> Option<Message> {
    let times = cause.times_ns.filter(|times| times.slow > times.fast)?;
    let time = units::mean(times.slow, clock);
    Some(match cause.manner {
        Manner::New if is_worse => message!("change-new-work", time = time),
        Manner::New => message!("change-gone-work", time = time),
        _ => {
            let (before_ns, after_ns) = if is_worse {
                (times.fast, times.slow)
            } else {
                (times.slow, times.fast)
            };
            let [before, after] = both_means([before_ns, after_ns], clock);
            match cause.parts[..] {
                [] => message!("change-own-time", before = before, after = after),
                _ => message!("change-part-of-a-row", before = before, after = after),
            }
        }
    })
}

/// A sentence on how the cause acts, where that is more than by taking longer itself.
pub fn manner(cause: &Cause, is_worse: bool) -> Option<Message> {
    let stage = cause.stage.as_deref().map(StageId::parse);
    Some(match cause.manner {
        Manner::WaitedFor => message!("change-waited-for", stage = stage?),
        Manner::FillsTheQueue => message!("change-fills-the-queue"),
        Manner::CallsToIt => message!("change-in-calls-to-it", stage = stage?),
        Manner::CallsFromIt { callees } => message!("change-in-calls-from-it", callees = callees),
        Manner::FewerLanes { slow, fast } if is_worse => {
            message!("change-of-lanes", before = fast, after = slow)
        }
        Manner::FewerLanes { slow, fast } => {
            message!("change-of-lanes", before = slow, after = fast)
        }
        Manner::OwnWork if matches!(cause.owner, Owner::Service(_)) => {
            message!("change-in-span", stage = stage?)
        }
        Manner::OwnWork | Manner::New | Manner::Limit | Manner::RateLimit => return None,
    })
}
