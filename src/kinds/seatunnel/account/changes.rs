//! The one search for changes over time: stalls and drifts, in the steps of a lane or of a log.
//!
//! It cannot see a stall during start-up, one that the sink's own queue absorbs, or a fall in the rate of a stream that the
//! sink keeps up with.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use super::{Loss, Lost};
use crate::analysis::findings::MOST_OF_A_KIND;
use crate::diagnosis::{RateContrast, TimeUse, Use};
use crate::kinds::seatunnel::Limit;
use crate::kinds::seatunnel::rates::{
    LEAST_LOST_NS, LEAST_RATIO_TO_PAUSES, LONGEST_START_UP_NS, Pace, Step,
};
use crate::model::{TaskId, overlap};
use crate::stats::{best_run, mean, weighted_quantile};

/// A step adds to a stretch if it takes this many times the run's mean for its rows.
const CANDIDATE_RATIO: f64 = 1.25;
const LEAST_RATIO: f64 = 2.5;
/// Where a backlog appears with it, there is no doubt that the rows were held back.
const LEAST_RATIO_WITH_BACKLOG: f64 = 1.4;
/// Of a lane's time. With less, there is no usual rate to compare with.
const LEAST_CALM_SHARE: f64 = 0.25;

pub struct Stall {
    time_ns: Range<u64>,
    contrast: RateContrast,
    lost_ns: u64,
    is_in_sink: bool,
    is_ongoing: bool,
    /// By their source tasks.
    lanes: BTreeSet<TaskId>,
}

/// The steps of one route or of a log, without start-up.
pub struct Course<'a> {
    pub lane: TaskId,
    pub steps: Vec<&'a Step<'a>>,
    pub is_backed_up: bool,
    /// Its steps count the queued rows, where traces only sample their waits.
    pub is_logged: bool,
}

/// Neighbouring steps of a course, by their positions.
type Stretch = Range<usize>;

impl Course<'_> {
    /// Its last quarter against its first, if each quarter is slower than the one before and no one step down explains it.
    pub fn drift(&self) -> Option<RateContrast> {
        const QUARTERS: usize = 4;
        let start_ns = self.steps.first()?.time_ns.start;
        let length_ns = (self.steps.last()?.time_ns.end - start_ns).max(1);
        let quarter_of = |step: &Step<'_>| {
            (step.time_ns.start - start_ns) as u128 * QUARTERS as u128 / length_ns as u128
        };
        let quarters = self
            .steps
            .chunk_by(|one, next| quarter_of(one) == quarter_of(next));
        let paces = Vec::from_iter(quarters.map(|steps| Pace::of(steps.iter().copied())));
        let &[first, _, _, last] = &paces[..] else {
            return None;
        };
        let fall = |from: &Pace, to: &Pace| (from.rows_per_s() / to.rows_per_s()).ln();
        let is_steady = paces.windows(2).all(|pair| {
            pair[1].steps > 1
                && (0.1..0.7).contains(&(fall(&pair[0], &pair[1]) / fall(&first, &last)))
        });
        let contrast = last.against(&first);
        (is_steady
            && contrast.ratio() >= LEAST_RATIO_WITH_BACKLOG
            && first.at_least() > last.at_most())
        .then_some(contrast)
    }

    /// A stream's source has nothing to give whenever its input is quiet, so only a batch job's can stall.
    pub fn stalls(&self, source_can_stall: bool) -> Vec<Stall> {
        let whole = self.pace_of(&(0..self.steps.len()));
        let mut candidates = slow_stretches(&self.steps, &whole);
        candidates.retain(|stretch| source_can_stall || self.is_in_sink(stretch));
        let standouts = self.standing_out(candidates, &whole);

        let is_calm = |index: &usize| !standouts.iter().any(|stretch| stretch.contains(index));
        let calm: Vec<&Step<'_>> = (0..self.steps.len())
            .filter(is_calm)
            .map(|index| self.steps[index])
            .collect();
        let calm_ns = Pace::of(calm.iter().copied()).ns;
        // Where the job went on as before, its rate on both sides is the usual one, however long the stall.
        let has_recovered = calm_ns >= LONGEST_START_UP_NS / 2
            && standouts
                .iter()
                .all(|stretch| stretch.start > 0 && stretch.end < self.steps.len());
        if (calm_ns as f64) < LEAST_CALM_SHARE * whole.ns as f64 && !has_recovered {
            return Vec::new();
        }
        standouts
            .iter()
            .filter_map(|stretch| self.stall_in(stretch, &calm))
            .collect()
    }

    fn pace_of(&self, stretch: &Stretch) -> Pace {
        Pace::of(self.steps[stretch.clone()].iter().copied())
    }

    /// Sparse samples seldom meet a stall, but behind a full queue it is the sink's anyway.
    fn is_in_sink(&self, stretch: &Stretch) -> bool {
        let waiting_ns: u64 = self.steps[stretch.clone()]
            .iter()
            .map(|step| step.waiting_ns)
            .sum();
        self.is_backed_up && !self.is_logged || waiting_ns > self.pace_of(stretch).ns / 2
    }

    /// The few that lose far more time than all the others. Where none do, they are the pauses of ordinary batches.
    fn standing_out(&self, mut candidates: Vec<Stretch>, whole: &Pace) -> Vec<Stretch> {
        let lost_ns = |stretch: &Stretch| self.pace_of(stretch).lost_ns(whole.rows_per_s());
        candidates.sort_by_key(|stretch| Reverse(lost_ns(stretch)));
        let stands_clear = |&count: &usize| {
            let next_lost_ns = candidates.get(count).map_or(0, lost_ns);
            lost_ns(&candidates[count - 1]) as f64 >= LEAST_RATIO_TO_PAUSES * next_lost_ns as f64
        };
        let count = (1..=candidates.len().min(MOST_OF_A_KIND))
            .find(stands_clear)
            .unwrap_or(0);
        candidates.truncate(count);
        candidates
    }

    /// `None` unless the stretch is much slower than the calm steps.
    fn stall_in(&self, stretch: &Stretch, calm: &[&Step<'_>]) -> Option<Stall> {
        // One that is slow from the start is still warming up, or shares the destination with lanes that finish later.
        if stretch.start == 0 {
            return None;
        }
        let steps = &self.steps[stretch.clone()];
        let pace = self.pace_of(stretch);
        let usual = Pace::of(calm.iter().copied());
        let stall = Stall {
            time_ns: steps[0].time_ns.start..steps[steps.len() - 1].time_ns.end,
            contrast: pace.against(&usual),
            lost_ns: pace.lost_ns(usual.rows_per_s()),
            is_in_sink: self.is_in_sink(stretch),
            is_ongoing: stretch.end == self.steps.len(),
            lanes: BTreeSet::from([self.lane]),
        };

        let latency_ns =
            |steps: &[&Step<'_>]| mean(steps.iter().map(|step| step.latency_ns as f64));
        let brings_backlog =
            !self.is_backed_up && stall.is_in_sink && latency_ns(steps) > 3.0 * latency_ns(calm);
        let least_ratio = if brings_backlog {
            LEAST_RATIO_WITH_BACKLOG
        } else {
            LEAST_RATIO
        };
        // The cap on traces hides some pauses within longer steps, so that the others would seem to stand out. But where
        // rows were seen to wait throughout, the ordinary waits are the measure.
        let is_seen_whole = steps.iter().all(|step| step.waiting_ns == step.ns());
        let pause_ns = |step: &Step<'_>| {
            step.ns().min(if is_seen_whole {
                step.latency_ns
            } else {
                u64::MAX
            })
        };
        let by_time = calm
            .iter()
            .map(|step| (pause_ns(step), step.ns() as f64))
            .collect();
        let usual_pause_ns = weighted_quantile(by_time, 0.5).unwrap_or(0);
        let is_large = stall.contrast.ratio() >= least_ratio
            && stall.lost_ns >= LEAST_LOST_NS
            && pace.ns as f64 >= LEAST_RATIO_TO_PAUSES * usual_pause_ns as f64;
        is_large.then_some(stall)
    }
}

/// The stretches that lose the most time against the whole. There is one more than can be reported, to compare with.
fn slow_stretches(steps: &[&Step<'_>], whole: &Pace) -> Vec<Stretch> {
    let allowed_ns_per_row = CANDIDATE_RATIO * whole.ns as f64 / whole.rows as f64;
    let mut scores: Vec<f64> = steps
        .iter()
        .map(|step| step.ns() as f64 - allowed_ns_per_row * step.rows as f64)
        .collect();
    let mut stretches = Vec::new();
    while stretches.len() <= MOST_OF_A_KIND
        && let Some(stretch) = best_run(scores.iter().copied())
    {
        scores[stretch.clone()].fill(f64::NEG_INFINITY);
        stretches.push(stretch);
    }
    stretches
}

/// Stalls that overlap are one, with the figures of the worst. The job has this many lanes.
pub fn losses(mut stalls: Vec<Stall>, lanes: usize) -> Vec<Loss> {
    stalls.sort_by_key(|stall| stall.time_ns.start);
    let mut joined: Vec<Stall> = Vec::new();
    for stall in stalls {
        match joined.last_mut() {
            Some(known) if overlap(&known.time_ns, &stall.time_ns) => known.absorb(stall),
            _ => joined.push(stall),
        }
    }
    joined.sort_by_key(|stall| Reverse(stall.lost_ns));
    let worst = joined.into_iter().take(MOST_OF_A_KIND);
    worst.map(|stall| stall.into_loss(lanes)).collect()
}

impl Stall {
    fn absorb(&mut self, later: Self) {
        self.time_ns.end = self.time_ns.end.max(later.time_ns.end);
        self.lanes.extend(later.lanes);
        self.is_in_sink |= later.is_in_sink;
        if later.lost_ns > self.lost_ns {
            self.lost_ns = later.lost_ns;
            self.contrast = later.contrast;
            self.is_ongoing = later.is_ongoing;
        }
    }

    fn into_loss(self, lanes: usize) -> Loss {
        let (used, waited_for) = match self.is_in_sink {
            true => (Use::Write, Limit::Sink),
            false => (Use::Read, Limit::Source),
        };
        Loss {
            what: Lost::Stall {
                contrast: self.contrast,
                lanes: self.lanes.len(),
            },
            time_ns: self.time_ns,
            ns: self.lost_ns / lanes as u64 * self.lanes.len() as u64,
            used,
            measured: TimeUse::default(),
            waited_for: Some(waited_for),
            is_ongoing: self.is_ongoing,
        }
    }
}
