//! What the engine has said of one job, in a client's log or in its replies to `job-info`.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::JobConfig;
use super::log_lines::MOST_ROWS;
use crate::diagnosis::State;
use crate::model::{secrets, zone};

/// Times are the client's local ones, taken to be in the zone of the process. Each list is in the order of time.
/// Summaries hold it, so the names here are a released format.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct JobLog {
    pub name: Option<String>,
    #[serde(skip)]
    pub config: Option<JobConfig>,
    /// A job that is resumed from a savepoint is submitted again, under the same id.
    pub submits_ns: Vec<u64>,
    pub progress: Vec<ProgressTable>,
    pub totals: Vec<Totals>,
    /// The latest.
    pub ending: Option<Ending>,
    pub has_expired_checkpoint: bool,
    /// The agent counted, so its times are true ones.
    pub is_agents: bool,
}

/// A `Job Progress Information` table.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgressTable {
    pub time_ns: u64,
    pub read: u64,
    pub written: u64,
    /// When the table before it was made, and the engine's own rate since then.
    pub previous_ns: Option<u64>,
    pub read_per_s: Option<u64>,
}

/// A `Job Statistic Information` table.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub start_ns: u64,
    pub end_ns: u64,
    pub read: u64,
    pub written: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Ending {
    pub time_ns: u64,
    pub how: Ended,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Ended {
    /// The client could no longer reach any server, so it does not know.
    OutOfReach,
    /// The log has its totals, and not the line that says how.
    Somehow,
    Finished,
    Canceled,
    Failed,
}

impl Ended {
    /// `None` for the states of a job that goes on.
    pub fn in_state(state: &str) -> Option<Self> {
        match state {
            "FINISHED" | "SAVEPOINT_DONE" => Some(Self::Finished),
            "CANCELED" => Some(Self::Canceled),
            "FAILED" | "FAILING" => Some(Self::Failed),
            _ => None,
        }
    }

    pub fn state(self) -> Option<State> {
        match self {
            Self::Finished => Some(State::Finished),
            Self::Canceled => Some(State::Canceled),
            Self::Failed => Some(State::Failed),
            Self::OutOfReach | Self::Somehow => None,
        }
    }
}

/// `None` for the names that the engine gives every job that has none.
pub fn own_name(name: &str) -> Option<String> {
    let name = name.trim();
    let is_own = !matches!(name, "" | "SeaTunnel" | "SeaTunnel_Job");
    is_own.then(|| secrets::mask(name).into_owned())
}

impl JobLog {
    pub fn has_counts(&self) -> bool {
        !self.progress.is_empty() || !self.totals.is_empty()
    }

    /// For a summary. Of many tables, it keeps some that are evenly spaced, and the last.
    pub fn saved(&self) -> Option<String> {
        const MOST_TABLES: usize = 1_024;
        let mut log = self.clone();
        if log.progress.len() > MOST_TABLES {
            let kept = self
                .progress
                .iter()
                .rev()
                .step_by(self.progress.len().div_ceil(MOST_TABLES))
                .rev();
            log.progress = kept
                .map(|&table| ProgressTable {
                    previous_ns: None,
                    read_per_s: None,
                    ..table
                })
                .collect();
        }
        serde_json::to_string(&log)
            .ok()
            .filter(|_| log.has_counts())
    }

    pub fn load(saved: &str) -> Option<Self> {
        let mut log = Self::default();
        let loaded: Self = serde_json::from_str(saved).ok()?;
        let of_tables = loaded
            .progress
            .iter()
            .map(|table| table.read.max(table.written));
        let most_rows = of_tables
            .chain(
                loaded
                    .totals
                    .iter()
                    .map(|totals| totals.read.max(totals.written)),
            )
            .max()?;
        let is_sound = most_rows <= MOST_ROWS
            && *loaded.time_ns()?.end() < 1 << 62
            && loaded
                .totals
                .iter()
                .all(|totals| totals.start_ns < totals.end_ns);
        log.is_agents = loaded.is_agents;
        log.absorb(loaded);
        is_sound.then_some(log)
    }

    /// Adds another part of the same job's log. The parts may overlap.
    pub fn absorb(&mut self, other: Self) {
        self.config = other.config.or(self.config.take());
        self.name = other.name.or(self.name.take());
        self.ending = self.ending.max(other.ending);
        self.has_expired_checkpoint |= other.has_expired_checkpoint;
        join(&mut self.submits_ns, other.submits_ns, |&time_ns| time_ns);
        join(&mut self.progress, other.progress, |table| table.time_ns);
        join(&mut self.totals, other.totals, |totals| totals.end_ns);
    }

    /// Adds what the server said after this log ends. Its zone may be another than the client's.
    pub fn continue_with(&mut self, mut replies: Self) {
        if let Some((&own_ns, &other_ns)) = self
            .submits_ns
            .last()
            .zip(replies.submits_ns.pop().as_ref())
        {
            replies.shift(zone::offset_between(other_ns, own_ns));
        }
        let (last_ns, read) = self
            .progress
            .last()
            .map_or((0, 0), |table| (table.time_ns, table.read));
        replies
            .progress
            .retain(|table| table.time_ns > last_ns && table.read >= read);
        if self.totals.is_empty() {
            self.absorb(replies);
        }
    }

    /// Moves it to another clock.
    pub fn shift(&mut self, offset_ns: i64) {
        let of_tables = (self.progress.iter_mut())
            .flat_map(|table| [Some(&mut table.time_ns), table.previous_ns.as_mut()]);
        let of_totals =
            (self.totals.iter_mut()).flat_map(|totals| [&mut totals.start_ns, &mut totals.end_ns]);
        let times_ns = (self.submits_ns.iter_mut())
            .chain(of_tables.flatten())
            .chain(of_totals)
            .chain(self.ending.as_mut().map(|ending| &mut ending.time_ns));
        for time_ns in times_ns {
            *time_ns = time_ns.saturating_add_signed(offset_ns);
        }
    }

    /// `None` where it has only a config.
    pub fn time_ns(&self) -> Option<RangeInclusive<u64>> {
        let of_tables =
            (self.progress.iter()).flat_map(|table| [Some(table.time_ns), table.previous_ns]);
        let of_totals = (self.totals.iter()).flat_map(|totals| [totals.start_ns, totals.end_ns]);
        let times_ns = (self.submits_ns.iter().copied())
            .chain(of_tables.flatten())
            .chain(of_totals)
            .chain(self.ending.map(|ending| ending.time_ns));
        Some(times_ns.clone().min()?..=times_ns.max()?)
    }

    /// Its ending, unless the job was seen to run after that.
    pub fn last_ending(&self) -> Option<Ending> {
        let last_table_ns = self.progress.last().map(|table| table.time_ns);
        let last_ns = last_table_ns.max(self.submits_ns.last().copied());
        let by_totals = self.totals.last().map(|totals| Ending {
            time_ns: totals.end_ns,
            how: if totals.read == totals.written {
                Ended::Finished
            } else {
                Ended::Somehow
            },
        });
        let is_last = |ending: &Ending| Some(ending.time_ns) >= last_ns;
        self.ending.filter(is_last).or(by_totals.filter(is_last))
    }
}

fn join<T>(known: &mut Vec<T>, more: Vec<T>, time_ns: impl Fn(&T) -> u64) {
    let from = known.len().saturating_sub(1);
    known.extend(more);
    // Nearly always, it only goes on.
    if !known[from..].is_sorted_by(|one, next| time_ns(one) < time_ns(next)) {
        known.sort_by_key(&time_ns);
        known.dedup_by_key(|item| time_ns(item));
    }
}
