//! How fast a job could go after one change, and what would limit it then.
//!
//! An estimate for more lanes assumes that the databases scale. One is "at most" where some part's work cannot be seen.

mod at_median;

use super::account::{Account, Load};
use super::{Facts, Finding, JobConfig, Limit};
use crate::diagnosis::{Estimate, RateOutlook, Saving, WhatIf};
use crate::language::{message, units};
use crate::model::Component;

/// A part that is less busy than this is too far from its limit for the samples to place it.
const LEAST_TELLING_BUSY: f64 = 0.1;

/// The largest gain first, and last the job with its limit lifted.
pub fn all(account: &Account<'_>, findings: &[Finding], facts: &Facts<'_, '_>) -> Vec<WhatIf> {
    let mut what_ifs = Vec::new();
    if account.rows_read > 0 && account.keeps_up() != Some(true) {
        let mut savings = Vec::from_iter(findings.iter().flat_map(|finding| &finding.saving));
        savings.dedup_by(|one, other| one.change == other.change);
        // None of those changes touches the pace.
        what_ifs.extend(
            savings
                .iter()
                .filter_map(|saving| describe(saving, account.budget.limit, account)),
        );
        let limit = account.limit().filter(|_| account.is_limited_by_its_pace());
        what_ifs.extend(limit.and_then(|limit| limit_lifted(limit, account, facts.files.config)));
    }
    if account.waits.is_some() {
        what_ifs.extend(at_median::estimate(facts));
    }
    what_ifs
}

/// A part that is busy for a share of the time can go faster by the inverse of that share, and no more.
fn limit_lifted(limit: Limit, account: &Account<'_>, config: Option<&JobConfig>) -> Option<WhatIf> {
    let change = match limit {
        Limit::Source => message!("if-source-lifted"),
        Limit::Transform => message!("if-transform-lifted"),
        Limit::Sink => message!("if-sink-lifted"),
        Limit::Throttle => message!("if-rate-limit-lifted"),
        Limit::SourceOrTransform | Limit::Cpu => message!("if-limit-lifted"),
        Limit::Checkpoint => message!("if-no-checkpoints"),
        Limit::Gc => message!("if-no-collections"),
    };
    if account.budget.is_measured && limit.is_overhead() {
        let own = account
            .budget
            .shares()
            .filter(|&(.., part)| part == Some(limit));
        let share: f64 = own.map(|(_, share, _)| share).sum();
        let ns = (share > 0.0).then(|| (share * account.moving_ns() as f64) as u64);
        return describe(
            &Saving {
                change,
                ns,
                estimate: Estimate::AtMost,
            },
            None,
            account,
        );
    }
    let others = account
        .load
        .as_ref()
        .map(|load| other_parts(limit, load, config));
    let others = others.unwrap_or_default();
    let known = others
        .iter()
        .filter_map(|&(part, busy)| Some((part, busy?)));
    let next = known
        .filter(|&(_, busy)| busy >= LEAST_TELLING_BUSY)
        .max_by(|(_, one), (_, other)| one.total_cmp(other));
    let saving = Saving {
        change,
        ns: next.map(|(_, busy)| ((1.0 - busy) * account.moving_ns() as f64) as u64),
        estimate: match others.iter().all(|(_, busy)| busy.is_some()) {
            true => Estimate::About,
            false => Estimate::AtMost,
        },
    };
    describe(&saving, next.map(|(part, _)| part), account)
}

/// `None` where the files give no figure.
fn describe(saving: &Saving, next_limit: Option<Limit>, account: &Account<'_>) -> Option<WhatIf> {
    let rows_per_s = Some(account.rows_per_s_saving(saving.ns?)).filter(|&rate| rate > 0.0)?;
    let text = message!(
        "what-if",
        estimate = match saving.estimate {
            Estimate::About => "about",
            Estimate::AtMost => "at-most",
            Estimate::WithMoreLanes => "more-lanes",
        },
        change = saving.change.clone(),
        rate = units::rough_count(rows_per_s),
        gain = units::significant(rows_per_s / account.rows_per_s(), 2),
        next = next_limit.map_or_else(|| message!("something-else"), Limit::noun),
    );
    let changed = account.limit().and_then(Limit::component);
    Some(WhatIf {
        stage: (changed.map_or(Limit::SourceOrTransform.name(), Component::name)).to_owned(),
        p99_ns: None,
        rate: Some(RateOutlook {
            rows_per_s,
            is_upper_bound: saving.estimate != Estimate::About,
            next_limit,
        }),
        text,
    })
}

/// Each part but the limit, with how busy it is. `None` where that cannot be seen.
fn other_parts(limit: Limit, load: &Load, config: Option<&JobConfig>) -> Vec<(Limit, Option<f64>)> {
    let traced = load
        .parts
        .iter()
        .map(|part| (Limit::of_component(part.component), part.busy));
    let mut parts: Vec<_> = traced.filter(|&(part, _)| part != limit).collect();
    if limit != Limit::Source {
        // The source's own time is what a transform leaves of their thread, unless a queue or a limiter holds it back.
        let is_seen = limit == Limit::Transform
            && load.backlog.is_empty()
            && load.source_share() >= LEAST_TELLING_BUSY;
        parts.push((Limit::Source, is_seen.then(|| load.source_share())));
    }
    if limit != Limit::Throttle
        && let Some(rate_limit) = config.and_then(|config| config.rows_per_second.value())
    {
        let busy = load.lane_rows_per_s / rate_limit.max(1) as f64;
        parts.push((Limit::Throttle, Some(busy.min(1.0))));
    }
    parts
}
