//! What a job is doing, and what its threads spend their time on.

use serde::Serialize;

use super::Limit;
use crate::language::{Message, message};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Moving,
    Finished,
    Canceled,
    Failed,
    /// No row moves, though some wait for the sink.
    Stuck,
    /// No row moves and none waits. The source may have nothing to give, or be stuck.
    Quiet,
    NeverStarted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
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
    /// Between a failure and the restart, with the work that was then done again.
    Down,
    Unseen,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Moving => "moving",
            Self::Finished => "finished",
            Self::Canceled => "canceled",
            Self::Failed => "failed",
            Self::Stuck => "stuck",
            Self::Quiet => "quiet",
            Self::NeverStarted => "never_started",
        }
    }

    /// It has not ended, and moves no row.
    pub fn stands_still(self) -> bool {
        matches!(self, Self::Stuck | Self::Quiet | Self::NeverStarted)
    }

    /// It has certainly not done its work, and is not doing it.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Stuck | Self::NeverStarted)
    }
}

impl Use {
    /// The part that does the work, or that is waited for.
    pub fn charged_to(self) -> Option<Limit> {
        match self {
            Self::Read => Some(Limit::Source),
            Self::Limiter => Some(Limit::Throttle),
            Self::Transform => Some(Limit::Transform),
            Self::Blocked | Self::Write => Some(Limit::Sink),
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
            Self::Down => message!("use-down"),
            Self::Unseen => message!("use-unseen"),
        }
    }
}
