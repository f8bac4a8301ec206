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

use super::findings::SlowTable;
use super::job_files::{Ended, Ending};
use super::rates::{Doubt, Lanes, Logged, length_ns, per_second};
use super::{Facts, Limit};
use crate::diagnosis::{
    Basis, Finding, OverTime, Pressure, RateContrast, State, Throughput, TimeUse, Use, rounded,
};
use crate::model::{Component, SECOND_NS, overlap};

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

impl<'a> Account<'a> {
    /// A slow table's turn is no stall, so those are left out of the search.
    pub fn of(
        lanes: Option<Lanes<'a>>,
        slow_tables: &[SlowTable<'_>],
        facts: &Facts<'a, '_>,
    ) -> Self {
        let files = facts.files;
        let logged = files.log.and_then(|log| match &lanes {
            Some(lanes) => Logged::beside(log, files.config, lanes),
            None => Logged::of(log, files.config),
        });
        let log_offset_ns = logged.as_ref().map_or(0, |logged| logged.offset_ns);
        // The log counts the records that a filter left out too, so then it tells only what became of the job.
        let (logged, unfiltered) = match files.is_filtered && lanes.is_some() {
            true => (None, logged),
            false => (logged, None),
        };
        let log = files.log.filter(|_| unfiltered.is_none());
        let mut account = match (lanes, logged) {
            (Some(lanes), Some(logged)) => Self::of_log(logged, facts).with_traces(lanes),
            (Some(lanes), None) => Self::of_traces(lanes, facts),
            (None, Some(logged)) => Self::of_log(logged, facts),
            (None, None) => Self {
                time_ns: facts.scope.first_start_ns..facts.scope.last_start_ns + 1,
                ..Self::default()
            },
        };
        account.ns = account.ns_within(&account.time_ns);
        account.ending = match (&account.logged, log) {
            (None, Some(log)) => log.last_ending(),
            _ => account.log_of_the_end().and_then(|logged| logged.ending),
        };
        account.is_streaming = files.is_streaming();
        account.find_losses(slow_tables, facts);
        if let Some(logged) = unfiltered {
            account.end_as(Self::of_log(logged, facts), facts);
        }
        if let Some(lanes) = &account.lanes {
            let load = Load::of_job(lanes, &account.past_stalls_ns(), facts);
            account.budget = Budget::of_traces(
                &load,
                &OverTime::of_lanes(lanes, &lanes.time_ns).total,
                facts,
            );
            account.load = Some(load);
        }
        account.add_samples(log_offset_ns, facts);
        account
    }

    /// Takes over the ending and the standstill of the whole job, unless a filter chooses an earlier time.
    fn end_as(&mut self, mut whole: Self, facts: &Facts<'_, '_>) {
        let end_ns = whole.time_ns.end;
        if end_ns + LOG_PRECISION_NS >= self.time_ns.end
            && facts.files.filter.accepts_time(end_ns, None)
        {
            whole.ending = whole.logged.as_ref().and_then(|logged| logged.ending);
            whole.find_losses(&[], facts);
            self.ending = whole.ending;
            if let Some(loss) = whole.standstill().filter(|loss| loss.is_ongoing) {
                self.add_standstill(loss.clone());
            }
        }
    }

    /// Nothing shows the time between the account's end and its start.
    fn add_standstill(&mut self, loss: Loss) {
        self.breaks_ns.push(self.time_ns.end..loss.time_ns.start);
        self.time_ns.end = self.time_ns.end.max(loss.time_ns.end);
        self.ns = self.ns_within(&self.time_ns);
        self.losses.push(loss);
    }

    /// For records with no row numbers. `first` is the weightiest finding in their stages' times.
    pub fn charge_waits(&mut self, first: Option<&Finding>, facts: &Facts<'_, '_>) {
        if self.lanes.is_none() && facts.summary.outcomes.records > 0 {
            let waits = Waits::of(facts.pipeline, first);
            // A passing backlog adds latency, but a log knows better what sets the pace.
            let in_source_task = waits.limit.as_ref().is_some_and(|stage| stage.segment == 0);
            let tells_more =
                self.logged.is_none() || in_source_task || waits.pressure() == Pressure::Chronic;
            if tells_more && !self.budget.is_measured {
                self.budget = Budget::of_waits(&waits);
            }
            self.waits = Some(waits);
        }
    }

    /// Whether any file counts the rows.
    pub fn has_rate(&self) -> bool {
        self.lanes.is_some() || self.logged.is_some()
    }

    fn of_log(logged: Logged, facts: &Facts<'_, '_>) -> Self {
        let config = facts.files.config;
        let (first, last) = (&logged.readings[0], logged.last());
        // With several sinks, releases count one or the sum. Only a transform can drop rows.
        let may_be_of_one_sink = config.is_some_and(|config| {
            config.sinks.len() > 1
                || config.transforms.is_empty() && logged.doubt == Some(Doubt::CountsDiverge)
        });
        Self {
            time_ns: logged.time_ns(),
            breaks_ns: logged.breaks_ns().collect(),
            rows_read: last.read,
            rows_written: (!may_be_of_one_sink).then_some(last.written),
            rows_done: logged
                .rows_done(last)
                .saturating_sub(logged.rows_done(first)) as f64,
            budget: Budget::of_log(&logged, config),
            logged: Some(logged),
            ..Self::default()
        }
    }

    fn of_traces(lanes: Lanes<'a>, facts: &Facts<'_, '_>) -> Self {
        let start_ns = losses::first_read_ns(&lanes, facts)
            .map_or(lanes.time_ns.start, |read_ns| read_ns.start);
        Self {
            time_ns: start_ns..lanes.last_write_ns,
            rows_read: lanes.rows(),
            rows_done: lanes.rows_per_s() * lanes.running_ns as f64 / SECOND_NS as f64,
            lanes: Some(lanes),
            ..Self::default()
        }
    }

    /// The log's counts are exact, so the traces add only the time that it does not cover.
    fn with_traces(mut self, lanes: Lanes<'a>) -> Self {
        let Range { start, end } = lanes.time_ns;
        let logged_ns = self.time_ns.clone();
        if let Some(logged) = &self.logged {
            // Where the two do not meet, both still count from the job's start, unless it was resumed in between.
            let (first, last) = (logged.readings[0], *logged.last());
            let is_from_the_start = logged.is_from_the_start();
            let has_ended = logged
                .ending
                .is_some_and(|ending| ending.how != Ended::OutOfReach);
            if start + LOG_PRECISION_NS < logged_ns.start {
                let pause_ns = pause_at(logged_ns.start, &lanes);
                let until_log = lanes
                    .total_at(pause_ns.start.max(start))
                    .max(logged.rows_done(&first) as f64);
                self.rows_done += until_log - lanes.total_at(start);
                if is_from_the_start {
                    self.rows_read += until_log as u64;
                    self.breaks_ns.push(pause_ns.start..logged_ns.start);
                }
            }
            if end > logged_ns.end + LOG_PRECISION_NS {
                let pause_ns = pause_at(logged_ns.end, &lanes);
                let mut until_then = lanes.total_at(pause_ns.start);
                if has_ended {
                    self.breaks_ns.push(logged_ns.end..pause_ns.end);
                } else if start > logged_ns.end {
                    until_then = until_then.min(last.read as f64);
                }
                self.rows_done += lanes.total_at(end) - until_then;
                self.rows_read += (lanes.total_at(end) - until_then) as u64;
            }
            self.rows_read = self.rows_read.max(lanes.rows());
            self.rows_written = self
                .rows_written
                .filter(|_| self.rows_read as f64 <= 1.01 * last.read as f64);
        }
        self.time_ns = logged_ns.start.min(start)..logged_ns.end.max(end);
        self.lanes = Some(lanes);
        self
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

/// The time around this moment in which the traces show no run. Empty where they show one.
fn pause_at(time_ns: u64, lanes: &Lanes<'_>) -> Range<u64> {
    let outside = [0..lanes.time_ns.start, lanes.time_ns.end..u64::MAX];
    let mut pauses_ns = lanes.outages_ns().cloned().chain(outside);
    let near_ns = time_ns.saturating_sub(LOG_PRECISION_NS)..time_ns + LOG_PRECISION_NS;
    let around = pauses_ns.find(|pause_ns| overlap(pause_ns, &near_ns));
    around.unwrap_or(time_ns..time_ns)
}
