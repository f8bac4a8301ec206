//! The CI gate: limits on a run's figures, and comparisons with earlier runs. `docs/ci.md` describes its use.
//!
//! Every run is first reduced to a snapshot. One comparison holds both the checks and the answer to "what changed?", so
//! `check` and `report` cannot disagree.

mod blame;
mod cause;
mod change;
mod comparison;
mod gate;
mod growth;
mod history;
mod hole;
mod limits;
mod measure;
mod metric;
mod onset;
mod rate_limits;
mod resample;
mod rules;
mod shortfall;
mod snapshot;
mod tally;
mod windows;

#[cfg(test)]
mod tests;

pub use blame::{Blame, StageGrowth};
pub use cause::{Cause, Manner, Times};
pub use change::{Change, FEWEST_RUNS_TO_LEARN_FROM};
pub use comparison::{Comparison, Direction, ErrorRise, Lead, Terms};
pub use gate::{Gate, GroupKey};
pub use history::{FEWEST_RUNS_FOR_A_STEP, History, Move, Point};
pub use hole::Hole;
use hole::Spare;
pub use limits::{LimitResult, WorstGroup, judge_limits};
pub use measure::{Measure, RATE_NAME};
pub use metric::{Metric, NotAMetric, Stat};
pub use onset::Onset;
pub use rules::{Every, Limit, Rule, parse_least_rate, parse_rules, parse_share};
pub use snapshot::{Durations, Snapshot};

use crate::analysis::{Analysis, nothing_matches};
use crate::model::{Clock, Kind};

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

/// A status, with its reason where that is in doubt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Judgement {
    Pass,
    Inconclusive(Doubt),
    Fail,
}

impl Judgement {
    pub fn status(self) -> Status {
        match self {
            Self::Pass => Status::Pass,
            Self::Inconclusive(_) => Status::Inconclusive,
            Self::Fail => Status::Fail,
        }
    }

    /// Whether the figure is too high, even if that is not certain.
    pub fn looks_bad(self) -> bool {
        matches!(
            self,
            Self::Fail | Self::Inconclusive(Doubt::Unsteady | Doubt::ThinTail)
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    FewRecords {
        side: Side,
        has: u64,
        needs: u64,
    },
    /// A summary knows the figure only to lie in a range that holds the limit.
    InsideBucket,
    /// The figure is well past the tolerance, but the run or the baselines vary too much to be sure.
    Unsteady,
    /// A percentile is too high, but one or two records decide it, and nothing else has changed.
    ThinTail,
    /// So many records never ended that they could decide it either way.
    Unfinished {
        count: u64,
    },
    /// The check is a [`Hole`].
    Hole,
}

/// Of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    ThisRun,
    Baseline,
}

impl Side {
    fn name(self) -> &'static str {
        match self {
            Self::ThisRun => "this run",
            Self::Baseline => "the baseline",
        }
    }
}

/// The result of one rule, or of one part of a comparison.
#[derive(Clone)]
pub struct Check {
    pub judgement: Judgement,
    pub subject: Subject,
    pub blame: Option<Blame>,
    spare: Spare,
    pub records: u64,
    pub clock: Clock,
}

impl Check {
    /// On the whole run, with nobody to blame.
    fn new(judgement: Judgement, subject: Subject, analysis: &Analysis<'_>) -> Self {
        Self {
            judgement,
            subject,
            blame: None,
            spare: Spare::ANY,
            records: analysis.run.outcomes.records,
            clock: analysis.run.clock,
        }
    }

    fn is_of_rate(&self) -> bool {
        match &self.subject {
            Subject::Limit(result) => matches!(result.rule.limit, Limit::LeastRate(_)),
            Subject::Baseline(change) => change.measure == Measure::Rate,
            _ => false,
        }
    }
}

#[derive(Clone)]
pub enum Subject {
    Limit(LimitResult),
    Baseline(Change),
    /// One service or stage of work that slowed down, though no measure of the whole run failed.
    Work(Cause),
    Errors(ErrorRise),
    Hole(Hole),
}

/// A check that cannot be made. That is a mistake in the command, and must not pass.
#[derive(Debug, thiserror::Error)]
pub enum CheckError {
    #[error("this run is of kind {} and its baseline of kind {}", .run.name(), .baseline.name())]
    DifferentKinds { run: Kind, baseline: Kind },
    #[error("a rule matches nothing: {0}")]
    RuleMatchesNothing(Missing),
    #[error("{measure} matches nothing in {}: {missing}", .side.name())]
    MeasureMatchesNothing {
        measure: Measure,
        side: Side,
        missing: Missing,
    },
}

/// What a rule or a metric asks for and the run does not have.
#[derive(Debug, thiserror::Error)]
pub enum Missing {
    #[error("{}", nothing_matches("job", .name, .known.clone()))]
    Job { name: String, known: Vec<String> },
    #[error("{}", nothing_matches("table", .name, .known.clone()))]
    Table { name: String, known: Vec<String> },
    #[error("{}", nothing_matches("stage", .name, .known.clone()))]
    Stage { name: String, known: Vec<String> },
    #[error("no record has a latency")]
    Latency,
    #[error(
        "the rows a second are not known; they need a client's log, the agent's files or trace ids that hold row numbers, and an old summary of such traces has to be made again"
    )]
    Rate,
    #[error(
        "a slim summary keeps figures only for its largest stages, and \"{name}\" is not among them"
    )]
    NotInSlim { name: String },
}
