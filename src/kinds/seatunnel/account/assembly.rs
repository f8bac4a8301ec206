//! Puts the account together from the log, the traces and the samples.

use std::ops::Range;

use super::{Account, Budget, LOG_PRECISION_NS, Load, Loss, Waits, losses};
use crate::diagnosis::{Finding, OverTime, Pressure};
use crate::kinds::seatunnel::Facts;
use crate::kinds::seatunnel::findings::SlowTable;
use crate::kinds::seatunnel::job_files::Ended;
use crate::kinds::seatunnel::rates::{Doubt, Lanes, Logged};
use crate::model::{SECOND_NS, overlap};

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
    pub(super) fn add_standstill(&mut self, loss: Loss) {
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
}

/// The time around this moment in which the traces show no run. Empty where they show one.
fn pause_at(time_ns: u64, lanes: &Lanes<'_>) -> Range<u64> {
    let outside = [0..lanes.time_ns.start, lanes.time_ns.end..u64::MAX];
    let mut pauses_ns = lanes.outages_ns().cloned().chain(outside);
    let near_ns = time_ns.saturating_sub(LOG_PRECISION_NS)..time_ns + LOG_PRECISION_NS;
    let around = pauses_ns.find(|pause_ns| overlap(pause_ns, &near_ns));
    around.unwrap_or(time_ns..time_ns)
}
