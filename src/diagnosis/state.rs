//! What a job is doing, and what its threads spend their time on.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Limit, rounded};
use crate::language::{Message, message};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum State {
    Moving,
    Finished,
    Canceled,
    Failed,
    /// No row moves, though some wait for the sink, or its threads wait for an answer.
    Stuck,
    /// It waits for input that does not come.
    Idle,
    /// No row moves and none waits. The source may have nothing to give, or be stuck.
    Quiet,
    NeverStarted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum Use {
    /// Before the first row.
    Starting,
    /// For a stream, with the wait for input.
    Read,
    /// Behind an empty queue.
    Idle,
    Limiter,
    Transform,
    /// Before a full queue.
    Blocked,
    Write,
    Checkpoint,
    Gc,
    /// Between a failure and the restart, with the work that was then done again.
    Down,
    Unseen,
}

/// The uses of one thread's time, the largest first. Their shares sum to 1.
#[derive(Clone, Debug, Default)]
pub struct TimeUse(pub Vec<(Use, f64)>);

impl TimeUse {
    pub fn share_of(&self, wanted: Use) -> f64 {
        let found = self.0.iter().find(|&&(used, _)| used == wanted);
        found.map_or(0.0, |&(_, share)| share)
    }
}

/// From amounts of time in any unit, and in any order.
impl FromIterator<(Use, f64)> for TimeUse {
    fn from_iter<I: IntoIterator<Item = (Use, f64)>>(amounts: I) -> Self {
        let mut by_use = BTreeMap::<Use, f64>::new();
        for (used, amount) in amounts.into_iter().filter(|&(_, amount)| amount > 0.0) {
            *by_use.entry(used).or_default() += amount;
        }
        let whole: f64 = by_use.values().sum();
        let mut shares = Vec::from_iter(
            by_use
                .into_iter()
                .map(|(used, amount)| (used, amount / whole)),
        );
        shares.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        Self(shares)
    }
}

impl Serialize for TimeUse {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let keys = |&(used, share)| json!({"use": used, "share": rounded(share)});
        out.collect_seq(self.0.iter().map(keys))
    }
}

impl From<State> for &str {
    fn from(state: State) -> Self {
        match state {
            State::Moving => "moving",
            State::Finished => "finished",
            State::Canceled => "canceled",
            State::Failed => "failed",
            State::Stuck => "stuck",
            State::Idle => "idle",
            State::Quiet => "quiet",
            State::NeverStarted => "never_started",
        }
    }
}

impl State {
    /// It has not ended, and moves no row.
    pub fn stands_still(self) -> bool {
        matches!(
            self,
            Self::Stuck | Self::Idle | Self::Quiet | Self::NeverStarted
        )
    }

    /// It has certainly not done its work, and is not doing it.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Stuck | Self::NeverStarted)
    }
}

impl From<Use> for &str {
    fn from(used: Use) -> Self {
        used.name()
    }
}

impl Use {
    pub fn name(self) -> &'static str {
        match self {
            Self::Starting => "starting",
            Self::Read => "read",
            Self::Idle => "idle",
            Self::Limiter => "limiter",
            Self::Transform => "transform",
            Self::Blocked => "blocked",
            Self::Write => "write",
            Self::Checkpoint => "checkpoint",
            Self::Gc => "gc",
            Self::Down => "down",
            Self::Unseen => "unseen",
        }
    }

    /// The part that does the work, or that is waited for.
    pub fn charged_to(self) -> Option<Limit> {
        match self {
            Self::Read => Some(Limit::Source),
            Self::Limiter => Some(Limit::Throttle),
            Self::Transform => Some(Limit::Transform),
            Self::Blocked | Self::Write => Some(Limit::Sink),
            Self::Checkpoint => Some(Limit::Checkpoint),
            Self::Gc => Some(Limit::Gc),
            Self::Starting | Self::Idle | Self::Down | Self::Unseen => None,
        }
    }

    pub fn noun(self) -> Message {
        match self {
            Self::Starting => message!("use-starting"),
            Self::Read => message!("use-read"),
            Self::Idle => message!("use-idle"),
            Self::Limiter => message!("use-limiter"),
            Self::Transform => message!("use-transform"),
            Self::Blocked => message!("use-blocked"),
            Self::Write => message!("use-write"),
            Self::Checkpoint => message!("use-checkpoint"),
            Self::Gc => message!("use-gc"),
            Self::Down => message!("use-down"),
            Self::Unseen => message!("use-unseen"),
        }
    }
}
