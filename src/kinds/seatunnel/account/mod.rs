//! The account of a job's time. Every answer about the job is a question put to it.
//!
//! It covers the job from its start to its end, or to the last moment that any file shows. That time has two parts:
//!
//! - the [`Loss`]es, in which no rows moved or far fewer than usual. No second is in two of them.
//! - the rest, which the [`Budget`] shares out among the uses of the thread that sets the pace.
//!
//! The traces and the log each fill what they can see. The traces time the lanes and their threads, but only from the
//! first sampled row to the last. The log counts every row, and sees the time before and after.
//! Samples of the threads measure every use, in place of what those two infer. Records whose ids
//! hold no row numbers give no rate, and only their [`Waits`] show a limit.

mod assembly;
mod budget;
mod changes;
mod lag;
mod load;
mod losses;
mod measured;
mod sampled;
mod story;
mod waits;

use std::ops::Range;

pub use budget::Budget;
pub use lag::Lag;
pub use load::Load;
pub use measured::Measured;
pub use sampled::Sampled;
pub use waits::Waits;

use super::job_files::{Ended, Ending};
use super::rates::{Lanes, Logged, length_ns, per_second};
use super::{Facts, Limit};
use crate::diagnosis::{
    Basis, OverTime, Pressure, RateContrast, State, Throughput, TimeUse, Use, rounded,
};
use crate::model::{Component, SECOND_NS};

/// A log's times are whole seconds, so traces of the same time can seem to reach this far beyond it.
const LOG_PRECISION_NS: u64 = 2 * SECOND_NS;
const SHORTEST_STANDSTILL_NS: u64 = 10 * SECOND_NS;

#[derive(Default)]
pub struct Account<'a> {
    pub lanes: Option<Lanes<'a>>,
    /// Beside traces, it is on their clock.
    pub logged: Option<Logged>,
    pub time_ns: Range<u64>,
    /// From each end of a run, as at a savepoint, to the next start.
    breaks_ns: Vec<Range<u64>>,
    /// Its time without those.
    pub ns: u64,
    /// All that is charged to outages.
    down_ns: Vec<Range<u64>>,
    pub ending: Option<Ending>,
    pub rows_read: u64,
    pub rows_written: Option<u64>,
    /// Those that left the job within its time, written or dropped. A row that had to be read again counts once.
    rows_done: f64,
    pub losses: Vec<Loss>,
    /// Of a lane's rate at the end against the start, where it fell steadily.
    pub drift: Option<RateContrast>,
    /// Of the lanes that set the pace.
    pub load: Option<Load>,
    /// In its place, where the ids hold no row numbers.
    pub waits: Option<Waits>,
    pub sampled: Option<Sampled<'a>>,
    pub budget: Budget,
    is_streaming: Option<bool>,
}

#[derive(Clone, Debug)]
pub struct Loss {
    pub what: Lost,
    pub time_ns: Range<u64>,
    /// What it cost the job.
    pub ns: u64,
    pub used: Use,
    /// All its uses, where samples cover it.
    measured: TimeUse,
    /// `None` where the files cannot tell.
    pub waited_for: Option<Limit>,
    /// It lasts until the files end.
    pub is_ongoing: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Lost {
    BeforeFirstRow,
    Stall {
        contrast: RateContrast,
        lanes: usize,
    },
    /// All of them together. The time is that of the longest.
    Outages {
        count: usize,
        redone_rows: u64,
    },
    AfterLastRow,
}

impl Loss {
    /// The job moves no row, up to the end of the files.
    fn is_now(&self) -> bool {
        self.is_ongoing && !matches!(self.what, Lost::Stall { .. })
    }

    /// Each with its share.
    fn uses(&self) -> impl Iterator<Item = (Use, f64)> {
        let inferred = self.measured.0.is_empty().then_some((self.used, 1.0));
        self.measured.0.iter().copied().chain(inferred)
    }
}

impl Account<'_> {
    /// Whether any file counts the rows.
    pub fn has_rate(&self) -> bool {
        self.lanes.is_some() || self.logged.is_some()
    }

    /// How much of that time is the job's.
    pub fn ns_within(&self, time_ns: &Range<u64>) -> u64 {
        let shared = |break_ns: &Range<u64>| {
            length_ns(&(break_ns.start.max(time_ns.start)..break_ns.end.min(time_ns.end)))
        };
        length_ns(time_ns).saturating_sub(self.breaks_ns.iter().map(shared).sum())
    }

    /// The log, unless the traces go on after it.
    fn log_of_the_end(&self) -> Option<&Logged> {
        self.logged
            .as_ref()
            .filter(|logged| logged.time_ns().end + LOG_PRECISION_NS >= self.time_ns.end)
    }

    pub fn how_it_ended(&self) -> Option<Ended> {
        Some(self.ending?.how)
    }

    /// `None` where the files do not show it. Traces end in the same way whether the job ends or hangs.
    pub fn state(&self) -> Option<State> {
        let sampled = self.sampled.as_ref();
        let by_samples = sampled.and_then(|sampled| sampled.standing_state(self.is_streaming));
        let standing = self.standstill().map(|loss| match loss.waited_for {
            Some(Limit::Sink | Limit::Gc) => State::Stuck,
            _ => by_samples.unwrap_or(State::Quiet),
        });
        let is_logged_moving = self
            .log_of_the_end()
            .is_some_and(|logged| !logged.is_one_reply);
        match (self.how_it_ended(), standing) {
            (None | Some(Ended::Canceled), Some(State::Stuck)) => standing,
            (Some(Ended::OutOfReach), _) if self.limit() == Some(Limit::Gc) => Some(State::Failed),
            (Some(how), _) => how.state(),
            (None, _) if self.rows_read == 0 && self.has_rate() => by_samples
                .filter(|&state| state == State::Idle)
                .or(Some(State::NeverStarted)),
            (None, Some(_)) => standing,
            (None, None) => (is_logged_moving
                || sampled.is_some_and(|sampled| {
                    sampled.shows_movement() && !sampled.outlived_the_job()
                }))
            .then_some(State::Moving),
        }
    }

    /// The time after the last row.
    pub fn standstill(&self) -> Option<&Loss> {
        self.losses
            .iter()
            .find(|loss| matches!(loss.what, Lost::AfterLastRow))
    }

    /// The stalls that ended. They say nothing of what limits the job otherwise, while one that lasts is that limit.
    pub fn past_stalls_ns(&self) -> Vec<Range<u64>> {
        let stalls = (self.losses.iter())
            .filter(|loss| matches!(loss.what, Lost::Stall { .. }) && !loss.is_ongoing);
        stalls.map(|loss| loss.time_ns.clone()).collect()
    }

    pub fn moving_ns(&self) -> u64 {
        self.ns
            .saturating_sub(self.losses.iter().map(|loss| loss.ns).sum())
    }

    pub fn rows_per_s(&self) -> f64 {
        self.rows_per_s_saving(0)
    }

    pub fn moving_rows_per_s(&self) -> f64 {
        self.rows_per_s_saving(self.ns - self.moving_ns())
    }

    /// The rate if the same rows had taken so much less time.
    pub fn rows_per_s_saving(&self, saved_ns: u64) -> f64 {
        match self.ns.saturating_sub(saved_ns) {
            0 => 0.0,
            ns => per_second(self.rows_done, ns),
        }
    }

    /// How many rows reach the sink for each one read, where a transform drops or adds some.
    pub fn rows_passed_on(&self) -> Option<f64> {
        let share = self.rows_written? as f64 / self.rows_read.max(1) as f64;
        let is_of_a_queue = self.logged.as_ref()?.doubt.is_none() || (0.9..=1.1).contains(&share);
        (!is_of_a_queue && self.rows_read > 0).then_some(share)
    }

    /// Every second of the job once: its use, and the part that it is charged to.
    fn entries(&self) -> impl Iterator<Item = (Use, f64, Option<Limit>)> {
        let moving_ns = self.moving_ns() as f64;
        let moving =
            (self.budget.shares()).map(move |(used, share, part)| (used, share * moving_ns, part));
        let lost = self.losses.iter().flat_map(|loss| {
            loss.uses()
                .map(|(used, share)| (used, share * loss.ns as f64, loss.waited_for))
        });
        moving.chain(lost)
    }

    pub fn time(&self) -> TimeUse {
        self.entries().map(|(used, ns, _)| (used, ns)).collect()
    }

    /// Of the whole time: its work, and the waits for it.
    pub fn share_of(&self, component: Component) -> f64 {
        let (mut own_ns, mut whole_ns) = (0.0, f64::MIN_POSITIVE);
        for (_, ns, part) in self.entries() {
            whole_ns += ns;
            if part.and_then(Limit::component) == Some(component) {
                own_ns += ns;
            }
        }
        own_ns / whole_ns
    }

    /// What the job waits for now, if it stands still; else what it waited for longest. `None` where the files cannot tell.
    pub fn limit(&self) -> Option<Limit> {
        if let Some(loss) = self.losses.iter().find(|loss| loss.is_now()) {
            return loss.waited_for;
        }
        // No part is to blame for an outage, or for an ordinary start.
        let charged =
            (self.losses.iter()).filter(|loss| loss.used != Use::Down && self.is_notable(loss));
        let waits = charged.map(|loss| (loss.waited_for, loss.ns));
        let waits = Vec::from_iter(waits.chain([(self.budget.limit, self.moving_ns())]));
        let ns_for = |limit: &Option<Limit>| -> u64 {
            let own = waits.iter().filter(|(other, _)| other == limit);
            own.map(|(_, ns)| ns).sum()
        };
        waits.iter().map(|&(limit, _)| limit).max_by_key(ns_for)?
    }

    /// The part that the limit lies in. Full cores lie in the one that uses them most.
    pub fn limiting_part(&self) -> Option<Component> {
        match (self.limit()?, &self.sampled) {
            (Limit::Cpu, Some(sampled)) => sampled.present.largest_part()?.component(),
            (limit, _) => limit.component(),
        }
    }

    /// Whether that is what sets the pace while rows move, and not the cause of a loss.
    pub fn is_limited_by_its_pace(&self) -> bool {
        self.limit() == self.budget.limit && !self.state().is_some_and(State::stands_still)
    }

    /// Whether the queue before the limit stays full.
    pub fn is_backed_up(&self) -> bool {
        let is_full = match (&self.load, &self.waits) {
            (Some(load), _) => load.backlog.is_mostly_full(),
            (None, Some(waits)) if !self.logged.as_ref().is_some_and(Logged::is_backed_up) => {
                waits.pressure() == Pressure::Chronic
            }
            (None, _) => self.sampled.as_ref().is_none_or(Sampled::is_held_back),
        };
        match self.limit() {
            Some(Limit::Sink) if self.state() == Some(State::Stuck) => true,
            Some(Limit::Transform) if self.load.is_none() && self.sampled.is_some() => false,
            limit => {
                is_full
                    && matches!(
                        limit,
                        Some(Limit::Sink | Limit::Transform | Limit::Checkpoint)
                    )
            }
        }
    }

    /// For a stream. A source that is held back has more to give. An empty queue proves nothing, since its reads may be
    /// slow: that takes the source's own figure of its lag.
    pub fn keeps_up(&self) -> Option<bool> {
        let sampled = self.sampled.as_ref();
        let is_held_back = match self.limit() {
            Some(Limit::Sink | Limit::Checkpoint) => sampled.map_or(
                self.has_rate() || self.is_backed_up(),
                Sampled::is_held_back,
            ),
            Some(Limit::Transform | Limit::Throttle) => {
                self.has_rate() || self.is_backed_up() || sampled.is_some()
            }
            limit => matches!(limit, Some(Limit::Gc | Limit::Cpu)),
        };
        match self.state() {
            _ if self.is_streaming != Some(true) => None,
            Some(State::Failed | State::Stuck) => Some(false),
            _ if is_held_back => Some(false),
            Some(State::Quiet | State::NeverStarted) | None => None,
            _ => sampled?.lag?.is_small(),
        }
    }

    pub fn basis(&self) -> Basis {
        match (&self.lanes, &self.logged) {
            (Some(_), _) => Basis::Traces,
            (None, Some(logged)) if logged.is_agents => Basis::Samples,
            (None, _) => Basis::Log,
        }
    }

    pub fn throughput(&self, facts: &Facts<'_, '_>) -> Option<Throughput> {
        let rates = self.lanes.as_ref().map(|lanes| lanes.rates(facts.summary));
        let (mut lanes, mut sinks, tables) = rates.unwrap_or_default();
        let over_time = self.over_time()?;
        if let Some(traced) = &self.lanes {
            let stalls_ns = self.past_stalls_ns();
            for ((rate, lane), line) in lanes.iter_mut().zip(&traced.lanes).zip(&over_time.lines) {
                let load = Load::of(&[lane], traced, &stalls_ns, facts);
                rate.threads = Budget::of_traces(&load, &over_time.total, facts).threads;
                rate.over_time = Vec::from_iter(line.iter().map(|rate| rate.map(rounded)));
            }
        }
        let passed_on = self.rows_passed_on().unwrap_or(1.0);
        for sink in &mut sinks {
            sink.rows = (sink.rows as f64 * passed_on).round() as u64;
            sink.rows_per_s *= passed_on;
        }
        Some(Throughput {
            basis: self.basis(),
            rows: self.rows_read,
            rows_written: self.rows_written,
            rows_per_s: self.rows_per_s(),
            moving_rows_per_s: self.moving_rows_per_s(),
            ns: self.ns,
            limit: self.limit(),
            lanes,
            sinks,
            tables,
            over_time,
        })
    }

    pub fn over_time(&self) -> Option<OverTime> {
        let Some(lanes) = &self.lanes else {
            return Some(self.logged.as_ref()?.over_time());
        };
        let mut time_ns = lanes.time_ns.clone();
        for loss in self.losses.iter().filter(|loss| self.is_notable(loss)) {
            match loss.what {
                Lost::BeforeFirstRow if loss.time_ns.end + loss.ns > time_ns.start => {
                    time_ns.start = time_ns.start.min(loss.time_ns.start)
                }
                Lost::AfterLastRow if loss.time_ns.start < time_ns.end + loss.ns => {
                    time_ns.end = time_ns.end.max(loss.time_ns.end)
                }
                _ => {}
            }
        }
        Some(OverTime::of_lanes(lanes, &time_ns))
    }
}
