//! Many runs in order: where a measure stepped or drifted, and which runs a new one is to be compared with.

use std::ops::Range;

use super::cause::{Cause, Sides};
use super::comparison::Terms;
use super::snapshot::{Pool, Snapshot};
use super::{FEWEST_RUNS_TO_LEARN_FROM, Measure};
use crate::stats::segments::{Course, SHORTEST_PIECE, Shift};
use crate::stats::upper_median;

pub const FEWEST_RUNS_FOR_A_STEP: usize = 2 * SHORTEST_PIECE;
/// Older runs tell little of today's machines.
const MOST_REFERENCE_RUNS: usize = 30;
/// On each side of a step, to find its cause.
const MOST_EXPLAINING_RUNS: usize = 10;
/// A noisy measure can place a step this many runs from where a clearer one does.
const SLACK_RUNS: usize = 2;

pub struct History<'a> {
    /// The earliest first.
    pub runs: &'a [Snapshot],
    pub trends: Vec<Trend>,
    /// The earliest first, and at one run in the order of the measures.
    pub steps: Vec<Move>,
    pub drifts: Vec<Move>,
    tolerance: f64,
}

/// One measure over the runs that have it.
pub struct Trend {
    pub measure: Measure,
    pub points: Vec<Point>,
}

#[derive(Clone, Debug)]
pub struct Point {
    pub run: usize,
    pub value: f64,
    /// Without the noise.
    pub fitted: f64,
    /// It lies far from the runs around it.
    pub is_spike: bool,
}

/// A step or a drift of one measure.
#[derive(Clone, Debug)]
pub struct Move {
    pub measure: Measure,
    /// A step has the first run after it, alone.
    pub runs: Range<usize>,
    pub before: f64,
    pub after: f64,
    strength: f64,
}

impl Move {
    pub fn is_worse(&self) -> bool {
        (self.after - self.before) * self.measure.sign_of_worse() > 0.0
    }
}

/// A measure in one run.
#[derive(Clone, Copy)]
struct Observed {
    value: f64,
    /// Its standard error.
    error: f64,
    /// The finest difference that the run can show.
    tick: f64,
}

impl Observed {
    fn of(measure: Measure, run: &Snapshot) -> Option<Self> {
        if measure == Measure::Errors {
            // A job of one record a run fails wholly or not at all, and that has to show too.
            let tick = 1.0 / (run.counts.records + run.counts.crashes).max(10) as f64;
            let value = run.counts.failed_share();
            let error = (value * tick + tick * tick / 4.0).sqrt();
            return Some(Self { value, error, tick });
        }
        let figure = run.figure(measure)?;
        let is_latency = measure != Measure::Rate;
        Some(Self {
            value: figure.value,
            error: figure.standard_error(),
            tick: if is_latency {
                run.clock.tick_ns() as f64
            } else {
                0.0
            },
        })
    }
}

impl<'a> History<'a> {
    /// No `measures` stands for the usual ones and the errors. Nothing smaller than `tolerance` is a change.
    pub fn of(runs: &'a [Snapshot], measures: &[Measure], tolerance: f64) -> Self {
        let mut history = Self {
            runs,
            trends: Vec::new(),
            steps: Vec::new(),
            drifts: Vec::new(),
            tolerance,
        };
        let errors = measures.is_empty().then_some(&Measure::Errors);
        for &measure in errors.into_iter().chain(Terms::measures(measures)) {
            history.follow(measure);
        }
        history.align_steps();
        history
    }

    fn follow(&mut self, measure: Measure) {
        let runs = self.runs.iter().enumerate();
        let figures = Vec::from_iter(
            runs.filter_map(|(run, snapshot)| Some((run, Observed::of(measure, snapshot)?))),
        );
        if figures
            .iter()
            .all(|(_, figure)| measure == Measure::Errors && figure.value == 0.0)
        {
            return;
        }
        let ticks = figures.iter().map(|(_, figure)| figure.tick);
        let tick = ticks.fold(0.0, f64::max);
        // 0 on a clock means less than a tick.
        let offset = tick / 2.0;
        let value_of = |level: f64| (level.exp() - offset).max(0.0);
        let levels = Vec::from_iter(
            figures
                .iter()
                .map(|(_, figure)| (figure.value + offset).max(f64::MIN_POSITIVE).ln()),
        );
        let errors = figures
            .iter()
            .map(|(_, figure)| figure.error / (figure.value + offset));
        let course = Course::of(
            &levels,
            upper_median(errors).unwrap_or(0.0),
            self.tolerance.ln_1p(),
        );

        let as_move = |shift: &Shift| {
            let moved = Move {
                measure,
                runs: figures[shift.positions.start].0..figures[shift.positions.end - 1].0 + 1,
                before: value_of(shift.before),
                after: value_of(shift.after),
                strength: shift.strength,
            };
            // A change of one tick may be rounding.
            ((moved.after - moved.before).abs() > 1.5 * tick).then_some(moved)
        };
        self.steps.extend(course.steps.iter().filter_map(as_move));
        self.drifts.extend(course.drifts.iter().filter_map(as_move));
        let points = figures.iter().zip(&course.fitted).enumerate().map(
            |(position, (&(run, figure), &fitted))| Point {
                run,
                value: figure.value,
                fitted: value_of(fitted),
                is_spike: course.spikes.contains(&position)
                    && (figure.value - value_of(fitted)).abs() > 2.0 * tick,
            },
        );
        self.trends.push(Trend {
            measure,
            points: points.collect(),
        });
    }

    fn align_steps(&mut self) {
        let found = self.steps.clone();
        for step in &mut self.steps {
            let near = found
                .iter()
                .filter(|other| other.runs.start.abs_diff(step.runs.start) <= SLACK_RUNS);
            if let Some(clearest) =
                near.max_by(|one, other| one.strength.total_cmp(&other.strength))
            {
                step.runs = clearest.runs.clone();
            }
        }
        self.steps.sort_by_key(|step| step.runs.start);
    }

    /// Whether the run as a whole was unlike those around it. A spike in the tail alone is part of the noise.
    pub fn is_odd(&self, run: usize) -> bool {
        let is_central = |trend: &&Trend| {
            [Measure::Rate, Measure::MEDIAN, Measure::Errors].contains(&trend.measure)
        };
        let mut points = self
            .trends
            .iter()
            .filter(is_central)
            .flat_map(|trend| &trend.points);
        points.any(|point| point.run == run && point.is_spike)
    }

    /// A drift for the worse that reaches the latest run. Of several, the one that began first.
    pub fn creep(&self) -> Option<&Move> {
        let ongoing = self
            .drifts
            .iter()
            .filter(|drift| drift.is_worse() && drift.runs.end == self.runs.len());
        ongoing.min_by_key(|drift| drift.runs.start)
    }

    /// The runs that show the level to be kept, and its noise: the latest since the last change. A creep is no noise and
    /// no new level, so while it goes on they are those before it.
    pub fn reference(&self) -> Range<usize> {
        let mut end = self
            .creep()
            .map_or(self.runs.len(), |creep| creep.runs.start);
        // A creep that changes its pace is several drifts.
        while end < self.runs.len()
            && let Some(earlier) = self
                .drifts
                .iter()
                .find(|drift| drift.is_worse() && drift.runs.end == end)
        {
            end = earlier.runs.start;
        }
        let steps = self.steps.iter().map(|step| step.runs.start);
        let drifts = self.drifts.iter().filter(|drift| drift.runs.end <= end);
        let after_drifts = drifts.map(|drift| {
            drift
                .runs
                .end
                .min(end.saturating_sub(FEWEST_RUNS_TO_LEARN_FROM))
        });
        let first = steps
            .chain(after_drifts)
            .filter(|&run| run <= end)
            .max()
            .unwrap_or(0);
        let start = first.max(end.saturating_sub(MOST_REFERENCE_RUNS));
        let stop = end.max(first + FEWEST_RUNS_TO_LEARN_FROM);
        start..stop.min(self.runs.len())
    }

    /// Without the odd ones, unless all are.
    pub fn pool(&self, runs: Range<usize>) -> Option<Pool<'a>> {
        let usual = runs.clone().filter(|&run| !self.is_odd(run));
        Pool::of(usual.map(|run| &self.runs[run]).collect())
            .or_else(|| Pool::of(self.runs[runs].iter().collect()))
    }

    pub fn cause_of(&self, moved: &Move) -> Option<Cause> {
        if moved.measure == Measure::Errors {
            return None;
        }
        let Range { start, end } = moved.runs;
        let (before, after) = if moved.runs.len() == 1 {
            let steps = self.steps.iter().map(|step| step.runs.start);
            let previous = steps.clone().filter(|&run| run < start).max().unwrap_or(0);
            let next = steps
                .filter(|&run| run > start)
                .min()
                .unwrap_or(self.runs.len());
            (
                previous.max(start.saturating_sub(MOST_EXPLAINING_RUNS))..start,
                start..next.min(start + MOST_EXPLAINING_RUNS),
            )
        } else {
            let third = moved.runs.len() / 3;
            (start..start + third, end - third..end)
        };
        let before = self.pool(before)?;
        let after = self.pool(after)?;
        let (slow, fast) = if moved.is_worse() {
            (&after, &before)
        } else {
            (&before, &after)
        };
        Sides::new(slow, fast, self.tolerance).cause_of(moved.measure)
    }
}
