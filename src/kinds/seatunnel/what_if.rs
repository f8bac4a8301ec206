//! How fast a job could go after one change, and what would limit it then.

use super::account::{Account, Load};
use super::{JobConfig, Limit};
use crate::language::{Message, message, units};
use crate::model::Component;
use crate::report::{self, RateOutlook};

/// A part that is less busy than this is too far from its limit for the samples to place it.
const LEAST_TELLING_BUSY: f64 = 0.1;

#[derive(Clone, Debug)]
pub struct WhatIf {
    /// A clause, such as "with even lanes".
    pub change: Message,
    /// Of the job's time. `None` where the files cannot tell.
    pub saved_ns: Option<u64>,
    pub estimate: Estimate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Estimate {
    /// The slow part does what its peers were seen to do.
    About,
    /// Something that the files do not show may stop it sooner.
    AtMost,
    /// More lanes work at once, at the rate of those that work today. They share the databases at both ends.
    WithMoreLanes,
}

impl WhatIf {
    pub fn saving(change: Message, saved_ns: u64, estimate: Estimate) -> Self {
        Self {
            change,
            saved_ns: Some(saved_ns),
            estimate,
        }
    }

    /// A part that is busy for a share of the time can go faster by the inverse of that share, and no more. It comes with
    /// that part.
    pub fn limit_lifted(
        limit: Limit,
        account: &Account<'_>,
        config: Option<&JobConfig>,
    ) -> (Self, Option<Limit>) {
        let change = match limit {
            Limit::Source => message!("if-source-lifted"),
            Limit::Transform => message!("if-transform-lifted"),
            Limit::Sink => message!("if-sink-lifted"),
            Limit::Throttle => message!("if-rate-limit-lifted"),
            Limit::SourceOrTransform => message!("if-limit-lifted"),
        };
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
        let what_if = Self {
            change,
            saved_ns: next.map(|(_, busy)| ((1.0 - busy) * account.moving_ns() as f64) as u64),
            estimate: match others.iter().all(|(_, busy)| busy.is_some()) {
                true => Estimate::About,
                false => Estimate::AtMost,
            },
        };
        (what_if, next.map(|(part, _)| part))
    }

    pub fn describe(&self, next_limit: Option<Limit>, account: &Account<'_>) -> report::WhatIf {
        let possible = self
            .saved_ns
            .map(|saved_ns| account.rows_per_s_saving(saved_ns));
        let rows_per_s = possible.filter(|&rate| rate > 0.0);
        let changed = account.limit().and_then(Limit::component);
        report::WhatIf {
            stage: changed
                .map_or(Limit::SourceOrTransform.name(), Component::name)
                .to_owned(),
            p99_ns: None,
            rate: Some(RateOutlook {
                rows_per_s,
                is_upper_bound: rows_per_s.is_some() && self.estimate != Estimate::About,
                next_limit: next_limit.map(Limit::name),
            }),
            text: match rows_per_s {
                Some(rate) => self.text(rate, rate / account.rows_per_s(), next_limit),
                None => message!("what-if-unknown", change = self.change.clone()),
            },
        }
    }

    fn text(&self, rows_per_s: f64, gain: f64, next_limit: Option<Limit>) -> Message {
        let change = self.change.clone();
        let rate = units::rough_count(rows_per_s);
        let gain = units::significant(gain, 2);
        let next = next_limit.map_or_else(|| message!("something-else"), Limit::noun);
        match self.estimate {
            Estimate::WithMoreLanes => message!(
                "what-if-more-lanes",
                change = change,
                rate = rate,
                gain = gain,
                next = next
            ),
            Estimate::AtMost => message!(
                "what-if-at-most",
                change = change,
                rate = rate,
                gain = gain,
                next = next
            ),
            Estimate::About => message!(
                "what-if-about",
                change = change,
                rate = rate,
                gain = gain,
                next = next
            ),
        }
    }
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
