//! How one measure has changed since earlier runs, and whether that is more than noise.

mod between_runs;
mod within_runs;

use super::snapshot::{Figure, Pool, Snapshot};
use super::{CheckError, Doubt, Judgement, Measure, Missing, Side, Spare, Stat};
use crate::model::Clock;
use crate::stats::quantile;

pub use between_runs::FEWEST_RUNS as FEWEST_RUNS_TO_LEARN_FROM;

const FEWEST_RECORDS: u64 = 30;
const FEWEST_RECORDS_BEYOND: u64 = 3;
/// A change for the worse by so many times the tolerance never passes: if it is not significant, it is undecided.
const DOUBTFUL_TOLERANCES: f64 = 3.0;
/// By this factor, it fails even on the word of one or two records.
const GLARING_FACTOR: f64 = 3.0;

/// All figures are in the measure's unit.
#[derive(Clone, Debug)]
pub struct Change {
    pub measure: Measure,
    pub current: f64,
    /// The mean over the earlier runs.
    pub baseline: f64,
    /// The tolerance, or two ticks of the clock if that is more. Like `detectable`, it has the sign of a worse change.
    pub allowed: f64,
    /// Where the true change lies.
    pub interval: Interval,
    /// A change of this much would have failed four times in five.
    pub detectable: f64,
    pub judgement: Judgement,
    pub is_better: bool,
    pub records: u64,
    /// It fails on the word of one or two records, and not glaringly.
    pub is_thin: bool,
    /// A larger change for the worse would not pass.
    most_passing: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
    pub confidence: f64,
}

/// What every measure is held to.
#[derive(Clone, Copy)]
pub struct Standard {
    pub tolerance: f64,
    /// The coarsest of all the runs'.
    pub clock: Clock,
    /// How many metrics of latency share the risk of a false alarm.
    pub metrics: usize,
    /// The earlier runs are a history, and so a fair sample of how runs vary.
    pub learns_noise: bool,
}

/// One measure in the runs that are compared.
struct Trial<'a> {
    measure: Measure,
    standard: Standard,
    current: &'a Figure,
    earlier: Vec<&'a Figure>,
}

/// What a statistical test makes of a trial.
struct Outcome {
    baseline: f64,
    interval: Interval,
    /// A size, without a sign.
    detectable: f64,
    is_worse: bool,
    is_better: bool,
}

impl Change {
    pub fn of(
        measure: Measure,
        run: &Snapshot,
        earlier: &Pool<'_>,
        standard: Standard,
    ) -> Result<Self, CheckError> {
        let trial = Trial {
            measure,
            standard,
            current: run
                .figure(measure)
                .ok_or_else(|| CheckError::for_missing(measure, Side::ThisRun, run))?,
            earlier: earlier
                .runs
                .iter()
                .filter_map(|run| run.figure(measure))
                .collect(),
        };
        if trial.earlier.is_empty() {
            return Err(CheckError::for_missing(
                measure,
                Side::Baseline,
                &earlier.whole,
            ));
        }
        let outcome = if trial.learns_noise() {
            between_runs::test(&trial)
        } else {
            within_runs::test(&trial)
        };
        let lack_of_records = trial.lack_of_records();
        let judgement = match lack_of_records {
            Some(doubt) => Judgement::Inconclusive(doubt),
            None if outcome.is_worse => Judgement::Fail,
            None if trial.worsening(trial.current.value, trial.usual())
                > trial.doubtful(trial.usual()) =>
            {
                Judgement::Inconclusive(Doubt::Unsteady)
            }
            None => Judgement::Pass,
        };
        Ok(Self {
            measure,
            current: trial.current.value,
            baseline: outcome.baseline,
            allowed: measure.sign_of_worse() * trial.allowed(outcome.baseline),
            interval: outcome.interval,
            detectable: measure.sign_of_worse() * outcome.detectable,
            judgement,
            is_better: outcome.is_better && lack_of_records.is_none(),
            records: trial.current.records,
            most_passing: trial.doubtful(outcome.baseline),
            is_thin: judgement == Judgement::Fail && trial.has_thin_tail() && !trial.is_glaring(),
        })
    }

    /// Unseen records are at their worst if the run's are slow, and the baseline's fast.
    pub(super) fn spare(&self, run: &Snapshot, before: &Snapshot) -> Spare {
        let metric = match self.measure {
            _ if self.judgement != Judgement::Pass => return Spare::ANY,
            Measure::Latency(metric) => metric,
            _ => {
                return Spare {
                    this_run: Spare::of_a_total(run.counts.records),
                    baseline: Spare::of_a_total(before.counts.records),
                };
            }
        };
        let spare = |side: &Snapshot, bound_ns: f64, rule: fn(Stat, u64, u64) -> u64| {
            side.durations(metric.stage).map_or(0, |durations| {
                let (over, _) = durations.above(bound_ns as u64);
                rule(metric.stat, durations.count() - over, durations.count())
            })
        };
        let lowest_ns = self.current - self.most_passing;
        Spare {
            this_run: spare(run, self.baseline + self.most_passing, Spare::under_a_bound),
            baseline: if lowest_ns > 0.0 {
                spare(before, lowest_ns, Spare::over_a_bound)
            } else {
                u64::MAX
            },
        }
    }

    /// Whether it is worse than allowed, be that certain or not.
    pub fn is_past_tolerance(&self) -> bool {
        (self.current - self.baseline - self.allowed) * self.measure.sign_of_worse() > 0.0
    }
}

impl CheckError {
    /// For a run that has no figure for the measure.
    pub fn for_missing(measure: Measure, side: Side, run: &Snapshot) -> Self {
        let known = run.stage_and_operator_names();
        let missing = match (measure, measure.stage().map(|stage| stage.to_string())) {
            (Measure::Rate, _) => Missing::Rate,
            (_, None) => Missing::Latency,
            (_, Some(name)) if known.contains(&name) || run.is_trimmed => {
                Missing::NotInSlim { name }
            }
            (_, Some(name)) => Missing::Stage { name, known },
        };
        Self::MeasureMatchesNothing {
            measure,
            side,
            missing,
        }
    }
}

impl Trial<'_> {
    fn learns_noise(&self) -> bool {
        self.standard.learns_noise && self.earlier.len() >= FEWEST_RUNS_TO_LEARN_FROM
    }

    /// The finest difference that can be measured.
    fn tick(&self) -> f64 {
        match self.measure {
            Measure::Latency(_) => self.standard.clock.tick_ns() as f64,
            _ => 0.0,
        }
    }

    /// A size, without a sign.
    fn allowed(&self, baseline: f64) -> f64 {
        (self.standard.tolerance * baseline).max(2.0 * self.tick())
    }

    /// Positive for a change for the worse.
    fn worsening(&self, current: f64, baseline: f64) -> f64 {
        (current - baseline) * self.measure.sign_of_worse()
    }

    /// How many times worse it is than the worst that is allowed.
    fn factor_past_tolerance(&self, baseline: f64) -> f64 {
        let worst_allowed = baseline + self.measure.sign_of_worse() * self.allowed(baseline);
        (self.current.value / worst_allowed).powf(self.measure.sign_of_worse())
    }

    /// The most that can pass, as a size without a sign.
    fn doubtful(&self, baseline: f64) -> f64 {
        let of_a_tail = if self.learns_noise() {
            between_runs::least_factor(self.measure) - 1.0
        } else {
            0.0
        };
        (DOUBTFUL_TOLERANCES * self.allowed(baseline)).max(of_a_tail * baseline)
    }

    fn is_glaring(&self) -> bool {
        self.factor_past_tolerance(self.usual()) > GLARING_FACTOR
    }

    /// The median, so that one bad run among the earlier ones cannot switch a check off.
    fn usual(&self) -> f64 {
        let sign = self.measure.sign_of_worse();
        let worst_first = self.earlier.iter().map(|figure| -sign * figure.value);
        quantile(worst_first, 0.5).map_or(0.0, f64::abs)
    }

    fn usual_records(&self) -> u64 {
        quantile(self.earlier.iter().map(|figure| figure.records as f64), 0.5).unwrap_or(0.0) as u64
    }

    /// Resampling cannot show how a percentile varies that has hardly any records beyond it.
    fn has_thin_tail(&self) -> bool {
        let Measure::Latency(metric) = self.measure else {
            return false;
        };
        let records = self.current.records.min(self.usual_records());
        !self.learns_noise() && records < FEWEST_RECORDS_BEYOND * metric.stat.fewest_records()
    }

    fn lack_of_records(&self) -> Option<Doubt> {
        let Measure::Latency(metric) = self.measure else {
            return None;
        };
        let needs = metric.stat.fewest_records().max(FEWEST_RECORDS);
        let lack =
            |side, has, needs| (has < needs).then_some(Doubt::FewRecords { side, has, needs });
        if self.learns_noise() {
            // The history shows how a figure of so few records varies, so a nightly job's single run will do.
            return lack(
                Side::ThisRun,
                self.current.records,
                needs.min(self.usual_records().div_ceil(2)),
            );
        }
        let fewest = self
            .earlier
            .iter()
            .map(|figure| figure.records)
            .min()
            .unwrap_or(0);
        lack(Side::ThisRun, self.current.records, needs).or(lack(Side::Baseline, fewest, needs))
    }
}
