//! The account's losses and its drift, as findings.

use super::{LostTime, RateContrast, RateFinding, Subject};
use crate::kinds::seatunnel::account::{Account, Loss, Lost};
use crate::kinds::seatunnel::rates::length_ns;
use crate::kinds::seatunnel::verdict::moment;
use crate::kinds::seatunnel::what_if::Estimate;
use crate::kinds::seatunnel::{Advice, Evidence, Limit, WhatIf};
use crate::language::{Message, message, units};
use crate::report::{Exhibit, Unit, Use};

pub fn find(account: &Account<'_>, evidence: &Evidence<'_, '_>) -> Vec<RateFinding> {
    // A stream's first row comes when there is one.
    let is_stream =
        (evidence.files().config).is_some_and(|config| config.is_streaming == Some(true));
    let is_wait_for_input =
        |loss: &Loss| is_stream && matches!(loss.what, Lost::BeforeFirstRow) && !loss.is_ongoing;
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

fn finding(loss: &Loss, account: &Account<'_>) -> RateFinding {
    let words = words(loss, account);
    let contrast = match loss.what {
        Lost::Stall { contrast, .. } => Some(contrast),
        _ => None,
    };
    let exhibit = match contrast {
        Some(contrast) => contrast.exhibit(message!("bar-meanwhile"), message!("bar-otherwise")),
        None => Exhibit::new(message!("measure-job-time"), Unit::Nanoseconds)
            .with_bar(message!("bar-lost"), loss.ns as f64)
            .with_bar(message!("bar-moving"), account.moving_ns() as f64),
    };
    let change = match words.kind {
        LostTime::Stall => message!("if-no-stall"),
        _ => message!("if-no-time-lost"),
    };
    RateFinding {
        subject: Subject::Time {
            kind: words.kind,
            time_ns: loss.time_ns.clone(),
            is_ongoing: loss.is_ongoing,
        },
        component: loss.waited_for.and_then(Limit::component),
        contrast,
        clause: words.clause,
        evidence: words.evidence,
        exhibit,
        advice: Advice::without_key(words.advice),
        what_if: Some(WhatIf::saving(change, loss.ns, Estimate::About)),
    }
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
            match redone_rows {
                0 => (
                    LostTime::Outage,
                    down,
                    message!("advice-outage", start = start),
                ),
                rows => (
                    LostTime::Outage,
                    message!("began-again", down = down, rows = units::count(rows)),
                    message!("advice-outage-without-checkpoints", start = start),
                ),
            }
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
            _ => message!("advice-stall-in-source", start = start),
        },
    }
}

fn drift(contrast: RateContrast, account: &Account<'_>) -> RateFinding {
    let component = account.budget.limit.and_then(Limit::component);
    let mean_rows_per_s = contrast.slow_rows_per_s.midpoint(contrast.usual_rows_per_s);
    let saved_ns = account.moving_ns() as f64 * (1.0 - mean_rows_per_s / contrast.usual_rows_per_s);
    RateFinding {
        subject: Subject::Drift,
        component,
        contrast: Some(contrast),
        clause: message!(
            "rate-drift",
            ratio = units::significant(contrast.ratio(), 2)
        ),
        evidence: message!(
            "rate-drift-evidence",
            first = units::rough_count(contrast.usual_rows_per_s),
            last = units::rough_count(contrast.slow_rows_per_s),
        ),
        exhibit: contrast.exhibit(message!("bar-last-quarter"), message!("bar-first-quarter")),
        advice: Advice::without_key(match account.budget.limit {
            Some(Limit::Sink) => message!("advice-drift-in-sink"),
            _ => message!("advice-drift-in-source"),
        }),
        what_if: Some(WhatIf::saving(
            message!("if-no-drift"),
            saved_ns as u64,
            Estimate::About,
        )),
    }
}
