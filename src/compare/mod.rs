//! The CI gate: limits on a run's figures, and comparisons with earlier runs. `docs/gate.md` gives the method.

mod blame;
mod compare;
mod limits;
mod metric;
mod resample;
mod rules;
mod tally;

#[cfg(test)]
mod tests;

pub use compare::{Comparison, compare};
pub use limits::judge_limits;
pub use metric::{Metric, Stat};
pub use rules::{Every, Limit, Rule, parse_rules, parse_share};
pub use tally::Gate;

use crate::analysis::nothing_matches;
use crate::model::{Clock, Component, KeptRecord, StageId};

/// The worse of two is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Pass,
    Inconclusive,
    Fail,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Inconclusive => "inconclusive",
            Self::Fail => "fail",
        }
    }
}

/// The result of one rule, or of comparing one metric.
pub struct Check<'a> {
    pub status: Status,
    pub subject: Subject<'a>,
    /// Why it is inconclusive.
    pub doubt: Option<Doubt>,
    /// What lies behind a failure.
    pub blame: Option<Blame<'a>>,
    pub records: u64,
    pub clock: Clock,
}

pub enum Subject<'a> {
    /// `observed` is in the limit's own unit. For a rule that holds for every group, it is the worst group's.
    Limit {
        rule: &'a Rule,
        observed: f64,
        worst: Option<Worst>,
    },
    Baseline(Comparison<'a>),
}

pub struct Worst {
    pub group: tally::GroupKey,
    /// How many groups have its status, and how many there are.
    pub alike: usize,
    pub groups: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    FewRecords {
        has: u64,
        needs: u64,
        in_baseline: bool,
    },
    /// A summary knows the figure only to lie in a range that holds the limit.
    InsideBucket,
    /// The figure is several times the baseline's, but the run or the baselines vary too much to be sure.
    Unsteady,
}

pub struct Blame<'a> {
    /// `None` for errors.
    pub stage: Option<StageId>,
    /// Its mean time in the records that decide the figure, and in those that they are compared with.
    pub slow_ns: f64,
    pub usual_ns: Option<f64>,
    pub component: Option<Component>,
    pub examples: Vec<&'a KeptRecord>,
}

pub use tally::GroupKey;
