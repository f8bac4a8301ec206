//! Fills the account from samples of the threads. They measure what the traces and the log can only infer.

use std::ops::Range;

use super::measured::ENOUGH_SAMPLES;
use super::{Account, Budget, LOG_PRECISION_NS, Lag, Loss, Lost, Measured, SHORTEST_STANDSTILL_NS};
use crate::diagnosis::{Limit, State, TimeUse, Use};
use crate::kinds::seatunnel::Facts;
use crate::kinds::seatunnel::rates::{LEAST_RATIO_TO_PAUSES, START_UP_ROWS, length_ns};
use crate::kinds::seatunnel::threads::{Doing, Frozen, Paced, Timeline};

const PAUSES_TO_COMPARE: usize = 10;

pub struct Sampled<'a> {
    pub timeline: Timeline<'a>,
    /// Of the standstill, if the job stands still; else of all the samples.
    pub present: Measured<'a>,
    /// Of the time in which rows move, where the budget is taken from it.
    pub moving: Option<Measured<'a>>,
    /// No thread that the rows depend on has run for a while.
    is_frozen: bool,
    pub lag: Option<Lag>,
}

impl<'a> Account<'a> {
    /// `log_offset_ns` was added to the log's times.
    pub(super) fn add_samples(&mut self, log_offset_ns: i64, facts: &Facts<'a, '_>) -> Option<()> {
        let job = facts.files.samples?;
        let unshifted = Timeline::of(job, None, log_offset_ns);
        // A job that hangs leaves no more traces, so its dumps can come at any time after them.
        let may_be_later =
            !self.has_rate() || self.logged.is_none() && frozen_since_ns(&unshifted).is_some();
        let timeline = if may_be_later {
            unshifted
        } else {
            Timeline::of(job, Some(&self.time_ns), log_offset_ns)
        };
        let lag = Lag::of(&timeline, self.ending.is_some());
        let has_caught_up = lag
            .and_then(Lag::is_small)
            .filter(|_| self.is_streaming != Some(false));
        let measure = |is_wanted: &dyn Fn(u64) -> bool| {
            Some(Measured::of(
                timeline.tally(is_wanted)?,
                &timeline,
                has_caught_up == Some(true),
                facts,
            ))
        };
        let (all, sampled_ns) = (measure(&|_| true)?, timeline.time_ns()?);
        if !self.has_rate() && facts.summary.outcomes.records == 0 {
            self.time_ns = sampled_ns.clone();
        }
        let frozen_since_ns =
            frozen_since_ns(&timeline).filter(|&since_ns| self.may_have_stopped_by(since_ns));
        if let Some(since_ns) = frozen_since_ns {
            self.stand_still(since_ns..sampled_ns.end);
        }
        self.ns = self.ns_within(&self.time_ns);

        self.time_the_outage(&timeline);
        let (mut present, mut drains_ns) = (None, Vec::new());
        for loss in self.losses.iter_mut().filter(|loss| loss.used != Use::Down) {
            let is_now = loss.is_now();
            let Range { start, end } = loss.time_ns;
            let Some(measured) = measure(&|time_ns| time_ns >= start && (is_now || time_ns < end))
            else {
                continue;
            };
            let limit = measured
                .limit()
                .or(measured.largest_part().filter(|_| is_now));
            if limit.is_some() && (is_now || 2 * length_ns(&measured.tally.time_ns) >= end - start)
            {
                loss.measured = measured.time();
                loss.used = loss.measured.0[0].0;
                loss.waited_for = limit;
            }
            let in_producer = |paced: &Paced<'_>| paced.thread.stack.awaits_kafkas_producer();
            if !loss.is_ongoing && measured.tally.share_where(in_producer) > 0.5 {
                drains_ns.push(start..end);
            }
            if is_now {
                present = Some(measured);
            }
        }
        // The producer's buffer takes 32 MB at once, and no row moves while it is sent. Behind a slow link that is the
        // job's pace, and it ends so too. A broker that was down for a while leaves the end quick.
        let ends_so = self
            .standstill()
            .is_some_and(|loss| drains_ns.contains(&loss.time_ns));
        if ends_so {
            self.losses
                .retain(|loss| !drains_ns.contains(&loss.time_ns));
        }
        // Rows count as written once they are queued. Where all fit into the queues, the writing after that is the job's pace.
        let lanes = self
            .lanes
            .as_ref()
            .map_or(1, |lanes| lanes.lanes.len() as u64);
        if self.rows_read <= START_UP_ROWS * lanes {
            self.losses.retain(|loss| {
                loss.is_ongoing
                    || !matches!((loss.what, loss.used), (Lost::AfterLastRow, Use::Write))
            });
        }
        // A slowdown that lasts is the job's pace.
        let is_lost = |time_ns| {
            self.losses
                .iter()
                .any(|loss| loss.time_ns.contains(&time_ns) && (loss.is_now() || !loss.is_ongoing))
        };
        let moving = measure(&|time_ns| !is_lost(time_ns)).filter(|moving| self.yields_to(moving));
        if let Some(moving) = &moving {
            self.budget = Budget::of_samples(moving.time(), moving.limit());
        }
        let present = present.unwrap_or(all);
        self.sampled = Some(Sampled {
            lag,
            moving,
            timeline,
            present,
            is_frozen: frozen_since_ns.is_some(),
        });
        Some(())
    }

    /// The traces end before a failure does, since the rows that are lost in it leave none. The agent sees the threads go.
    fn time_the_outage(&mut self, timeline: &Timeline<'_>) {
        for loss in self.losses.iter_mut().filter(|loss| loss.used == Use::Down) {
            let down = timeline.job.moments().filter(|moment| {
                moment.threads.is_empty() && loss.time_ns.contains(&moment.time_ns)
            });
            if let Some(start_ns) = down.map(|moment| moment.time_ns).min() {
                if matches!(loss.what, Lost::Outages { redone_rows: 0, .. }) {
                    loss.ns = loss.ns.saturating_sub(start_ns - loss.time_ns.start);
                    for down_ns in self.down_ns.iter_mut().filter(|ns| **ns == loss.time_ns) {
                        down_ns.start = start_ns;
                    }
                }
                loss.time_ns.start = start_ns;
            }
        }
    }

    /// A few samples, or a short stretch of a long job, do not overrule what its other files show.
    fn yields_to(&self, moving: &Measured<'_>) -> bool {
        let (tally, limit) = (&moving.tally, moving.limit());
        // Half as many will do, if hardly any of them finds the rows waiting for the part that was inferred.
        let is_unseen =
            |known: Limit| known.component().is_some() && moving.share_of(Some(known)) < 0.15;
        let enough = ENOUGH_SAMPLES
            / if self.budget.limit.is_some_and(is_unseen) {
                2
            } else {
                1
            };
        let is_representative =
            tally.samples >= enough && 4 * length_ns(&tally.time_ns) >= self.moving_ns();
        match (self.budget.limit, limit) {
            (None, _) => tally.samples > 1,
            (Some(_), None) => false,
            (
                Some(Limit::SourceOrTransform),
                Some(Limit::Source | Limit::Transform | Limit::Throttle),
            ) => true,
            (Some(known), Some(limit)) => {
                is_representative || known == limit || limit.is_overhead()
            }
        }
    }

    /// Whether no other file shows a row after that, or the job's end.
    fn may_have_stopped_by(&self, time_ns: u64) -> bool {
        let traced_ns = self.lanes.as_ref().map(|lanes| lanes.last_write_ns);
        let logged_ns = self
            .logged
            .as_ref()
            .and_then(|logged| Some(logged.interval_around(logged.moving_ns()?.end).start));
        traced_ns.max(logged_ns) <= Some(time_ns + LOG_PRECISION_NS)
    }

    fn stand_still(&mut self, time_ns: Range<u64>) {
        if self.losses.iter().any(Loss::is_now) || self.ending.is_some() {
            return;
        }
        self.add_standstill(Loss {
            what: Lost::AfterLastRow,
            ns: length_ns(&time_ns),
            time_ns,
            used: Use::Unseen,
            measured: TimeUse::default(),
            waited_for: None,
            is_ongoing: true,
        });
    }
}

impl Sampled<'_> {
    /// Of a job that moves no row. A stream's reader may stand in one call just because nothing comes.
    pub fn standing_state(&self, is_streaming: Option<bool>) -> Option<State> {
        let present = &self.present;
        let is_mostly =
            |is_wanted: &dyn Fn(&Paced<'_>) -> bool| present.tally.share_where(is_wanted) > 0.5;
        let awaits_an_answer = is_streaming == Some(false)
            || is_mostly(&|paced| {
                matches!(paced.doing, Doing::Closing | Doing::Opening)
                    || paced.thread.stack.has(".jdbc.")
            });
        match self.lag {
            _ if is_mostly(&|paced| paced.doing >= Doing::Transform) => Some(State::Stuck),
            _ if is_mostly(&|paced| paced.doing == Doing::NoSplit) => {
                (!is_cdc(&self.timeline)).then_some(State::Stuck)
            }
            _ if self.is_frozen && awaits_an_answer => Some(State::Stuck),
            Some(Lag::Messages { count: 0, .. }) => Some(State::Idle),
            Some(Lag::Messages { .. }) => Some(State::Stuck),
            _ => None,
        }
    }

    /// Whether the rows were seen to get on, in the later half of the samples.
    pub fn shows_movement(&self) -> bool {
        let mut pairs = self.timeline.jvms.iter().flat_map(|(jvm, _)| {
            jvm.moments
                .windows(2)
                .skip(jvm.moments.len().saturating_sub(2) / 2)
        });
        pairs.any(|pair| {
            pair[1]
                .pacers()
                .any(|pacer| pacer.has_worked_since(&pair[0]))
        })
    }

    /// Whether any of its stacks has such a frame.
    pub fn shows(&self, part_of_frame: &str) -> bool {
        shows(&self.timeline, part_of_frame)
    }

    /// A CDC source's reader is held back in it, too, so the lag alone does not tell.
    pub fn is_in_a_snapshot(&self) -> bool {
        let mut latest = self
            .timeline
            .jvms
            .iter()
            .flat_map(|(jvm, _)| &jvm.moments[jvm.moments.len() / 2..]);
        !self.shows("StreamFetcher")
            && latest.any(|moment| {
                moment
                    .threads
                    .iter()
                    .any(|thread| thread.stack.doing == Doing::Snapshot)
            })
    }

    /// Later dumps no longer have the job's threads.
    pub fn outlived_the_job(&self) -> bool {
        self.timeline
            .jvms
            .iter()
            .all(|(jvm, _)| jvm.outlived_the_job)
    }

    /// It is a stream or its source mostly polls, and that does not tell whether there is more to read.
    pub fn may_lack_input(&self, is_streaming: Option<bool>) -> bool {
        let polls = self
            .present
            .tally
            .share_where(|paced| matches!(paced.doing, Doing::Poll | Doing::PollChanges));
        self.lag.is_none() && is_streaming.unwrap_or(polls > 0.5)
    }

    /// Its threads have work, and are not seen to get on with it.
    pub fn may_be_stuck(&self) -> bool {
        self.present
            .tally
            .share_where(|paced| paced.doing > Doing::PollChanges)
            > 0.5
            && !self.shows_movement()
    }

    /// Whether the source mostly cannot get rid of its rows.
    pub fn is_held_back(&self) -> bool {
        self.present.tally.held_back_share >= 0.5
    }
}

/// Every batch is a pause, so the last has to be far longer than those before it.
fn frozen_since_ns(timeline: &Timeline<'_>) -> Option<u64> {
    let end_ns = timeline.time_ns()?.end;
    let (mut since_ns, mut usual_ns) = (None, 0);
    for &(jvm, offset_ns) in &timeline.jvms {
        let last = jvm.moments.last()?;
        let is_over = jvm.outlived_the_job
            || last.time_ns.saturating_add_signed(offset_ns) + SHORTEST_STANDSTILL_NS < end_ns;
        if is_over || last.pacers().all(|pacer| pacer.doing == Doing::Idle) {
            continue;
        }
        let mut runs = Frozen::all_in(&jvm.moments);
        let run = runs.pop().filter(|run| std::ptr::eq(run.last, last))?;
        let longest_ns = runs
            .iter()
            .rev()
            .take(PAUSES_TO_COMPARE)
            .map(Frozen::ns)
            .max()
            .unwrap_or(0);
        let awaits_checkpoint =
            last.pacers().any(|pacer| pacer.doing == Doing::NoSplit) && is_cdc(timeline);
        if awaits_checkpoint {
            return None;
        }
        usual_ns = longest_ns.max(usual_ns);
        since_ns = since_ns.max(Some(run.first.time_ns.saturating_add_signed(offset_ns)));
    }
    let least_ns = SHORTEST_STANDSTILL_NS.max((LEAST_RATIO_TO_PAUSES * usual_ns as f64) as u64);
    since_ns.filter(|&since_ns| end_ns - since_ns >= least_ns)
}

/// Between its snapshot and its changes, such a source has no split until the next checkpoint.
fn is_cdc(timeline: &Timeline<'_>) -> bool {
    shows(timeline, "IncrementalSource")
}

fn shows(timeline: &Timeline<'_>, part_of_frame: &str) -> bool {
    let mut threads = timeline.job.moments().flat_map(|moment| &moment.threads);
    // Most threads share a few stacks.
    let mut searched = foldhash::HashSet::default();
    threads.any(|thread| {
        searched.insert(std::sync::Arc::as_ptr(&thread.stack)) && thread.stack.has(part_of_frame)
    })
}
