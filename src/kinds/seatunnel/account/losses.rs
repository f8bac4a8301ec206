//! Finds the time that a job lost: before its first row, in stalls and outages, and after its last row.

use std::ops::Range;

use super::changes::{self, Course};
use super::{Account, LOG_PRECISION_NS, Loss, Lost, SHORTEST_STANDSTILL_NS};
use crate::diagnosis::{RateContrast, TimeUse, Use};
use crate::kinds::seatunnel::JobConfig;
use crate::kinds::seatunnel::findings::SlowTable;
use crate::kinds::seatunnel::job_files::Ended;
use crate::kinds::seatunnel::rates::{
    ENGINE_QUEUE_ROWS, LEAST_LOST_NS, LEAST_RATIO_TO_PAUSES, LONGEST_START_UP_NS, Lanes, Logged,
    MOSTLY_FULL, START_UP_ROWS, Step, length_ns,
};
use crate::kinds::seatunnel::{Facts, Limit, Stamper};
use crate::model::{MINUTE_NS, TaskId, overlap};

/// A loss matters from this part of the job's time on, and in a long stream from this length on.
const NOTABLE_SHARE: f64 = 0.1;
const ALWAYS_NOTABLE_NS: u64 = 5 * MINUTE_NS;

/// The stalls, and the drift.
type Changes = (Vec<Loss>, Option<RateContrast>);

impl Account<'_> {
    pub(super) fn find_losses(&mut self, slow_tables: &[SlowTable<'_>], facts: &Facts<'_, '_>) {
        let config = facts.files.config;
        let is_batch = facts.files.is_streaming() == Some(false);
        let ends = [self.before_first_row(facts), self.after_last_row(config)];
        self.losses.extend(ends.into_iter().flatten());
        self.down_ns = self.add_outages(config);
        let charged_ns = [&self.down_ns[..], &self.breaks_ns].concat();
        let (mut stalls, traced_drift) = self.changes_in_traces(slow_tables, is_batch);
        let (logged_stalls, logged_drift) = self.changes_in_log(is_batch, config);
        stalls.extend(logged_stalls);
        self.drift = if self.lanes.is_some() {
            traced_drift
        } else {
            logged_drift
        };
        for stall in stalls {
            let is_explained = (self.losses.iter().map(|known| &known.time_ns))
                .chain(&charged_ns)
                .any(|known_ns| overlap(known_ns, &stall.time_ns))
                || slow_tables
                    .iter()
                    .any(|table| table.borders_on(&stall.time_ns))
                || stall.is_ongoing && self.drift.is_some();
            if !is_explained {
                self.losses.push(stall);
            }
        }
    }

    /// Whether it is worth a finding.
    pub fn is_notable(&self, loss: &Loss) -> bool {
        let is_much = loss.ns as f64 >= NOTABLE_SHARE * self.ns as f64
            || self.ns_within(&loss.time_ns) >= ALWAYS_NOTABLE_NS;
        match loss.what {
            Lost::Stall { .. } => true,
            Lost::Outages { .. } => is_much && loss.ns >= LEAST_LOST_NS,
            _ if loss.is_ongoing => loss.ns > 0,
            // Deploying the tasks takes a few seconds too.
            Lost::BeforeFirstRow if loss.used == Use::Starting => {
                is_much && loss.ns >= LONGEST_START_UP_NS
            }
            Lost::BeforeFirstRow => is_much && loss.ns >= LONGEST_START_UP_NS / 2,
            Lost::AfterLastRow => is_much,
        }
    }

    fn before_first_row(&self, facts: &Facts<'_, '_>) -> Option<Loss> {
        let logged = self.logged.as_ref().filter(|logged| {
            logged.is_from_the_start()
                && logged.time_ns().start <= self.time_ns.start + LOG_PRECISION_NS
        });
        let by_log_ns = logged.map(|logged| {
            logged
                .moving_ns()
                .map_or(logged.time_ns().end, |moving_ns| moving_ns.start)
        });
        let read_ns = self
            .lanes
            .as_ref()
            .and_then(|lanes| first_read_ns(lanes, facts));
        let by_traces_ns = match logged.zip(by_log_ns) {
            // The traces tell when, between two tables.
            Some((logged, table_ns)) => {
                (self.lanes.as_ref().and_then(Lanes::first_row_ns)).filter(|&row_ns| {
                    row_ns <= logged.interval_around(table_ns + 1).end + LOG_PRECISION_NS
                })
            }
            None => read_ns.as_ref().map(|read_ns| read_ns.end),
        };
        let time_ns = self.time_ns.start..by_log_ns.max(by_traces_ns)?.min(self.time_ns.end);
        let ns = self.ns_within(&time_ns);
        let is_read = read_ns.is_some_and(|read_ns| 2 * length_ns(&read_ns) >= ns);
        Some(Loss {
            what: Lost::BeforeFirstRow,
            time_ns,
            ns,
            used: if is_read { Use::Read } else { Use::Starting },
            measured: TimeUse::default(),
            waited_for: Some(Limit::Source),
            is_ongoing: self.rows_read == 0 && self.ending.is_none(),
        })
    }

    /// Only a log sees it. It has to be longer than the job's ordinary pauses, or the next row may just be due.
    fn after_last_row(&self, config: Option<&JobConfig>) -> Option<Loss> {
        let logged = self.log_of_the_end().filter(|_| self.rows_read > 0)?;
        let Range { start, end } = logged.time_ns();
        let table_ns = logged.moving_ns().map_or(start, |moving_ns| moving_ns.end);
        let least_ns = (LEAST_RATIO_TO_PAUSES * usual_pause_ns(logged) as f64) as u64;
        if self.ns_within(&(table_ns..end)) < least_ns.max(SHORTEST_STANDSTILL_NS) {
            return None;
        }
        // The traces tell when, if they have the last row but for those that are queued.
        let untraced = self.lanes.as_ref().map(|lanes| Untraced::of(lanes, logged));
        let traced_ns = self
            .lanes
            .as_ref()
            .map(|lanes| lanes.last_write_ns)
            .filter(|row_ns| {
                logged.interval_around(table_ns).contains(row_ns)
                    || *row_ns < start && untraced != Some(Untraced::More)
            });
        let time_ns = traced_ns.unwrap_or(table_ns)..end;
        let is_ongoing = !matches!(self.how_it_ended(), Some(Ended::Finished | Ended::Somehow));
        let (used, waited_for) = match logged.doubt {
            // The sink may commit, or the source search on in vain.
            _ if !is_ongoing => (Use::Unseen, None),
            None if logged.is_backed_up_at(logged.last()) => (Use::Write, Some(Limit::Sink)),
            None if config.is_some_and(|config| config.sinks.len() > 1) => match untraced {
                Some(Untraced::FullQueues) => (Use::Write, Some(Limit::Sink)),
                _ => (Use::Unseen, None),
            },
            None if config.is_some_and(|config| config.transforms.is_empty()) => {
                (Use::Unseen, Some(Limit::Source))
            }
            None => (Use::Unseen, Some(Limit::SourceOrTransform)),
            Some(_) if untraced == Some(Untraced::FullQueues) => (Use::Write, Some(Limit::Sink)),
            Some(_) => (Use::Unseen, None),
        };
        Some(Loss {
            what: Lost::AfterLastRow,
            ns: self.ns_within(&time_ns),
            time_ns,
            used,
            measured: TimeUse::default(),
            waited_for,
            is_ongoing,
        })
    }

    /// A job with no checkpoints begins again from its first row, and so also loses all the work before. Returns all the
    /// times that are charged to outages.
    fn add_outages(&mut self, config: Option<&JobConfig>) -> Vec<Range<u64>> {
        let is_outage = |time_ns: &&Range<u64>| {
            !self
                .breaks_ns
                .iter()
                .any(|break_ns| overlap(break_ns, time_ns))
        };
        let pauses_ns = self.lanes.iter().flat_map(Lanes::outages_ns);
        let mut charged_ns = Vec::from_iter(pauses_ns.filter(is_outage).cloned());
        let count = charged_ns.len();
        let longest_ns = charged_ns.iter().cloned().max_by_key(length_ns);
        let redoes_its_work = config.and_then(JobConfig::has_checkpoints) == Some(false);
        let lanes = self.lanes.iter().flat_map(|lanes| &lanes.lanes);
        let lasts = lanes
            .filter(|_| redoes_its_work)
            .map(|lane| lane.slowest_route().last());
        let redone_rows = lasts.map(|last| last.total - last.row).sum();
        self.rows_done = (self.rows_done - redone_rows as f64).max(0.0);
        let Some((lanes, time_ns)) = self.lanes.as_ref().zip(longest_ns) else {
            return charged_ns;
        };
        if redoes_its_work {
            charged_ns.drain(..count - 1);
            charged_ns[0].start = lanes.time_ns.start;
        }
        self.losses.push(Loss {
            what: Lost::Outages { count, redone_rows },
            time_ns,
            ns: charged_ns
                .iter()
                .map(|time_ns| self.ns_within(time_ns))
                .sum(),
            used: Use::Down,
            measured: TimeUse::default(),
            waited_for: None,
            is_ongoing: false,
        });
        charged_ns
    }

    fn changes_in_traces(&self, slow_tables: &[SlowTable<'_>], is_batch: bool) -> Changes {
        let Some(lanes) = &self.lanes else {
            return Changes::default();
        };
        let is_plain = |step: &&Step<'_>| {
            !step.is_start_up
                && slow_tables
                    .iter()
                    .all(|table| step.table != Some(table.name))
        };
        let mut stalls = Vec::new();
        let mut drifts = Vec::new();
        for lane in &lanes.lanes {
            let slowest = lane.slowest_route();
            let is_backed_up = lanes.is_backed_up(lane);
            // Behind one full queue, the other sinks only repeat its pauses.
            for route in
                (lane.routes.iter()).filter(|route| !is_backed_up || route.id == slowest.id)
            {
                // Behind a filter, the queues take that many more of the rows read before they are full.
                let start_up_rows = self
                    .rows_passed_on()
                    .filter(|&share| share < 1.0)
                    .map_or(0.0, |share| START_UP_ROWS as f64 / share.max(0.01));
                let mut rows = route.first().row;
                let is_start_up = |step: &&Step<'_>| {
                    rows += step.rows;
                    ((rows - step.rows) as f64) < start_up_rows
                };
                let course = Course {
                    lane: lane.task,
                    steps: route
                        .steps
                        .iter()
                        .skip_while(is_start_up)
                        .filter(is_plain)
                        .collect(),
                    is_backed_up: lanes.backlog(route).is_mostly_full(),
                    is_logged: false,
                };
                stalls.extend(course.stalls(is_batch));
                // Tables that take turns differ anyway.
                if (is_backed_up || is_batch) && route.turns().len() <= 1 {
                    drifts.extend(course.drift());
                }
            }
        }
        let is_of_most_lanes = 2 * drifts.len() >= lanes.lanes.len();
        let worst = (drifts.into_iter()).max_by(|one, other| one.ratio().total_cmp(&other.ratio()));
        (
            changes::losses(stalls, lanes.lanes.len()),
            worst.filter(|_| is_of_most_lanes),
        )
    }

    /// The traces time a stall better. So beside them, it adds those outside their time, and those in which no row moved.
    fn changes_in_log(&self, is_batch: bool, config: Option<&JobConfig>) -> Changes {
        let Some(logged) = &self.logged else {
            return Changes::default();
        };
        let steps = logged.steps();
        let course = Course {
            lane: TaskId::UNKNOWN,
            steps: steps.iter().filter(|step| !step.is_start_up).collect(),
            is_backed_up: logged.is_backed_up(),
            is_logged: true,
        };
        // With several lanes that the sink keeps up with, the rate falls as they finish.
        let has_one_lane = config.and_then(JobConfig::lanes) == Some(1);
        let fall_is_telling = course.is_backed_up || is_batch && has_one_lane;
        let mut stalls = changes::losses(course.stalls(is_batch || course.is_backed_up), 1);
        stalls.retain(|stall| {
            let is_whole = stall.ns == length_ns(&stall.time_ns);
            let is_traced =
                (self.lanes.iter()).any(|lanes| overlap(&lanes.time_ns, &stall.time_ns));
            (is_whole || !is_traced) && (fall_is_telling || !stall.is_ongoing)
        });
        // The log may count only a sink that has room.
        let has_several_sinks = config.is_some_and(|config| config.sinks.len() > 1);
        let is_in_doubt = |stall: &&mut Loss| {
            logged.doubt.is_some() || has_several_sinks && stall.waited_for != Some(Limit::Sink)
        };
        for stall in stalls.iter_mut().filter(is_in_doubt) {
            (stall.used, stall.waited_for) = (Use::Unseen, None);
        }
        (stalls, course.drift().filter(|_| fall_is_telling))
    }
}

/// How many more rows the log counts as read than the traces reach. A row that never leaves its queue has no trace.
#[derive(Clone, Copy, PartialEq)]
enum Untraced {
    /// No more than the sampling may have passed over.
    Few,
    FullQueues,
    More,
}

impl Untraced {
    fn of(lanes: &Lanes<'_>, logged: &Logged) -> Self {
        let rows = logged.last().read as f64 - lanes.total_at(lanes.time_ns.end);
        let beyond_sampling = rows / lanes.lanes.len() as f64 - lanes.sample_interval as f64;
        // A filter makes the queues hold more of the rows that were read.
        let passed_on = (logged.last().written as f64 / logged.last().read as f64).clamp(0.01, 1.0);
        match beyond_sampling * passed_on / ENGINE_QUEUE_ROWS {
            ..MOSTLY_FULL => Self::Few,
            ..3.0 => Self::FullQueues,
            _ => Self::More,
        }
    }
}

/// The agent stamps a lane's first row, and when the read that gave it began.
pub fn first_read_ns(lanes: &Lanes<'_>, facts: &Facts<'_, '_>) -> Option<Range<u64>> {
    let has_first_row = (lanes.lanes.iter()).any(|lane| {
        lane.time_ns.start == lanes.time_ns.start && lane.slowest_route().first().row == 1
    });
    let start_ns = facts.summary.first_start_ns.min(lanes.time_ns.start);
    (has_first_row && facts.stamper == Stamper::Agent).then_some(start_ns..lanes.time_ns.start)
}

/// The second longest, since the longest may have been a stall.
fn usual_pause_ns(logged: &Logged) -> u64 {
    let steps = logged.steps();
    let pauses = steps.split(|step| step.rows > 0);
    let mut pauses_ns = Vec::from_iter(pauses.map(|pause| pause.iter().map(Step::ns).sum::<u64>()));
    pauses_ns.sort_unstable();
    pauses_ns.iter().rev().nth(1).copied().unwrap_or(0)
}
