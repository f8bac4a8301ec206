//! The account's losses and its drift, as findings.
//!
//! A slow start takes the log or the agent to see, and an idle end the log. From a log alone, an outage looks like a stall,
//! and the rows that a restart repeats look like new ones.

use std::ops::Range;

use super::{Finding, LostTime, RateContrast, Subject};
use crate::diagnosis::{Compared, Estimate, Exhibit, OverTime, State, Unit, Use, Window};
use crate::kinds::seatunnel::account::{Account, Loss, Lost};
use crate::kinds::seatunnel::rates::length_ns;
use crate::kinds::seatunnel::verdict::moment;
use crate::kinds::seatunnel::{Facts, Limit};
use crate::language::{Message, message, units};
use crate::model::overlap;

pub fn find(account: &Account<'_>, facts: &Facts<'_, '_>) -> Vec<Finding> {
    // A stream's first row comes when there is one.
    let is_stream = facts.files.is_streaming() == Some(true);
    let is_wait_for_input =
        |loss: &Loss| is_stream && matches!(loss.what, Lost::BeforeFirstRow) && !loss.is_ongoing;
    if account.state() == Some(State::Idle) {
        return Vec::new();
    }
    let notable =
        (account.losses.iter()).filter(|loss| account.is_notable(loss) && !is_wait_for_input(loss));
    let drift = account.drift.map(|contrast| drift(contrast, account));
    notable
        .map(|loss| finding(loss, account))
        .chain(drift)
        .collect()
}

struct Words {
    kind: LostTime,
    clause: Message,
    evidence: Message,
    advice: Message,
}

fn finding(loss: &Loss, account: &Account<'_>) -> Finding {
    let Words {
        kind,
        clause,
        evidence,
        advice,
    } = words(loss, account);
    let (exhibit, compared) = match loss.what {
        Lost::Stall { contrast, .. } => {
            let bars = contrast.exhibit(message!("bar-meanwhile"), message!("bar-otherwise"));
            let course = slowest_course(&account.over_time(), &loss.time_ns);
            (
                bars.with_course(course, Some(loss.time_ns.clone())),
                Some(Compared::Rates(contrast)),
            )
        }
        _ => {
            let bars = Exhibit::new(message!("measure-job-time"), Unit::Nanoseconds)
                .with_bar(message!("bar-lost"), loss.ns as f64)
                .with_bar(message!("bar-moving"), account.moving_ns() as f64);
            (bars, None)
        }
    };
    let change = match kind {
        LostTime::Stall => message!("if-no-stall"),
        _ => message!("if-no-time-lost"),
    };
    let subject = Subject::Time {
        kind,
        time_ns: loss.time_ns.clone(),
        is_ongoing: loss.is_ongoing,
    };
    Finding {
        compared,
        ..Finding::new(subject, clause, evidence, exhibit, advice)
    }
    .lying_in(loss.waited_for.and_then(Limit::component))
    .saving(change, loss.ns, Estimate::About)
}

/// Of the lane that was slowest in that time.
fn slowest_course(over_time: &Option<OverTime>, time_ns: &Range<u64>) -> Vec<Window<f64>> {
    let courses = over_time.iter().flat_map(|over_time| {
        let window = |(index, rate): (usize, &Option<f64>)| {
            Some(Window {
                time_ns: over_time.column(index),
                value: (*rate)?,
            })
        };
        let lines = over_time.lines.iter();
        lines.map(move |line| Vec::from_iter(line.iter().enumerate().filter_map(window)))
    });
    let rate_meanwhile = |course: &[Window<f64>]| {
        let during = course
            .iter()
            .filter(|window| overlap(&window.time_ns, time_ns));
        during
            .map(|window| window.value)
            .fold(f64::INFINITY, f64::min)
    };
    let slowest =
        courses.min_by(|one, other| rate_meanwhile(one).total_cmp(&rate_meanwhile(other)));
    slowest.unwrap_or_default()
}

fn words(loss: &Loss, account: &Account<'_>) -> Words {
    let start = &*moment(loss.time_ns.start, account.basis());
    let length = &*units::rough_duration(account.ns_within(&loss.time_ns));
    let share = units::whole_percent(loss.ns as f64 / account.ns.max(1) as f64);
    let cost = message!(
        "lost-share",
        lost = units::rough_duration(loss.ns),
        share = share
    );
    let is_in_sink = loss.waited_for == Some(Limit::Sink);
    let (kind, clause, advice) = match loss.what {
        Lost::Stall { contrast, lanes } => return stall(loss, contrast, lanes, start),
        Lost::BeforeFirstRow => {
            let clause = match account.rows_read == 0 {
                true => message!("no-first-row", length = length),
                false => message!("late-first-row", length = length),
            };
            let advice = match loss.used {
                Use::Read => message!("advice-first-query"),
                _ => message!("advice-first-query-or-slots"),
            };
            (LostTime::SlowStart, clause, advice)
        }
        Lost::Outages { count, redone_rows } => {
            let down = message!("was-down", count = count, length = length, start = start);
            let clause = match redone_rows {
                0 => down,
                rows => message!("began-again", down = down, rows = units::count(rows)),
            };
            (
                LostTime::Outage,
                clause,
                message!("advice-outage", start = start),
            )
        }
        Lost::AfterLastRow if !loss.is_ongoing => (
            LostTime::IdleEnd,
            message!("idle-end", length = length, start = start),
            message!("advice-idle-end", start = start),
        ),
        Lost::AfterLastRow if is_in_sink => (
            LostTime::Stall,
            message!("stands-at-the-sink", length = length),
            message!("advice-stuck", start = start),
        ),
        Lost::AfterLastRow => (
            LostTime::Stall,
            message!("stands-still", length = length),
            match loss.waited_for {
                Some(Limit::Gc) => message!("advice-gc"),
                _ if account.state() == Some(State::Stuck) => {
                    message!("advice-stuck-before-the-sink", start = start)
                }
                Some(_) => message!("advice-quiet"),
                None => message!("advice-quiet-at-either-end", start = start),
            },
        ),
    };
    Words {
        kind,
        clause,
        evidence: cost,
        advice,
    }
}

fn stall(loss: &Loss, contrast: RateContrast, lanes: usize, start: &str) -> Words {
    let length = units::rough_duration(length_ns(&loss.time_ns));
    let ratio = units::significant(contrast.ratio().min(1e9), 2);
    let part = loss
        .waited_for
        .map_or_else(|| message!("the-job"), Limit::noun);
    let is_slowdown = contrast.records > 1 && contrast.slow_rows_per_s > 0.0;
    Words {
        kind: LostTime::Stall,
        clause: if is_slowdown && loss.is_ongoing {
            message!("slowed-for-good", part = part, ratio = ratio, start = start)
        } else if is_slowdown && contrast.ratio() < 10.0 {
            message!(
                "slowed",
                part = part,
                ratio = ratio,
                length = length,
                start = start
            )
        } else {
            message!("stalled", part = part, length = length, start = start)
        },
        evidence: message!(
            "stall-evidence",
            lanes = lanes,
            slow = units::rough_count(contrast.slow_rows_per_s),
            usual = units::rough_count(contrast.usual_rows_per_s),
        ),
        advice: match loss.waited_for {
            Some(Limit::Sink) => message!("advice-stall-in-sink", start = start),
            Some(Limit::Source) => message!("advice-stall-in-source", start = start),
            _ => message!("advice-stall-anywhere", start = start),
        },
    }
}

fn drift(contrast: RateContrast, account: &Account<'_>) -> Finding {
    let mean_rows_per_s = contrast.slow_rows_per_s.midpoint(contrast.usual_rows_per_s);
    let saved_ns = account.moving_ns() as f64 * (1.0 - mean_rows_per_s / contrast.usual_rows_per_s);
    Finding::new(
        Subject::Drift,
        message!(
            "rate-drift",
            ratio = units::significant(contrast.ratio(), 2)
        ),
        message!(
            "rate-drift-evidence",
            first = units::rough_count(contrast.usual_rows_per_s),
            last = units::rough_count(contrast.slow_rows_per_s),
        ),
        contrast.exhibit(message!("bar-last-quarter"), message!("bar-first-quarter")),
        match account.budget.limit {
            Some(Limit::Sink) => message!("advice-drift-in-sink"),
            _ => message!("advice-drift-in-source"),
        },
    )
    .comparing(contrast)
    .saving(message!("if-no-drift"), saved_ns as u64, Estimate::About)
}
