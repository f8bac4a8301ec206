//! One run against earlier ones.

use fastrand::Rng;

use super::estimate::{Estimate, Replicates};
use super::{Check, CheckError, Doubt, Judgement, Metric, Side, Subject, blame};
use crate::analysis::Analysis;
use crate::model::{Clock, Merge};
use crate::summary::Profile;

const SEED: u64 = 0x5741_494e;
/// The chance of failing a run that is worse by exactly the tolerance, over all metrics together.
const RISK: f64 = 0.1;
const POWER: f64 = 0.8;
const FEWEST_RECORDS: u64 = 30;
/// An increase of this factor never passes, even if it is not significant.
const GLARING_FACTOR: f64 = 3.0;
/// One bad stretch is never significant against the run's own noise, which it creates. Against the baseline's noise it
/// is, and at this factor that is enough.
const OVERWHELMING_FACTOR: f64 = 10.0;

/// How one metric has changed since the baseline.
#[derive(Clone)]
pub struct Change {
    pub metric: Metric,
    pub current_ns: f64,
    /// The mean over the baseline runs.
    pub baseline_ns: f64,
    /// The tolerance, or two ticks of the clock if that is more.
    pub allowed_ns: f64,
    pub interval: Interval,
    /// An increase of this much would have failed four times in five.
    pub detectable_ns: f64,
}

/// Where the true change lies.
#[derive(Clone, Copy)]
pub struct Interval {
    pub low_ns: f64,
    pub high_ns: f64,
    pub confidence: f64,
}

/// One check for each metric, and none without a baseline.
pub fn judge_changes(
    run: &Analysis<'_>,
    baselines: &[Analysis<'_>],
    metrics: &[Metric],
    tolerance: f64,
) -> Result<Vec<Check>, CheckError> {
    if baselines.is_empty() {
        return Ok(Vec::new());
    }
    if let Some(other) = baselines.iter().find(|baseline| baseline.kind != run.kind) {
        return Err(CheckError::DifferentKinds {
            run: run.kind,
            baseline: other.kind,
        });
    }
    let coarsest_clock = baselines
        .iter()
        .map(|baseline| baseline.run.clock)
        .fold(run.run.clock, Ord::max);
    let standard = Standard {
        tolerance,
        clock: coarsest_clock,
        risk: RISK / metrics.len() as f64,
    };
    let pooled = pooled_profile(baselines);

    let mut checks = Vec::new();
    for &metric in metrics {
        let test = Test::of(metric, run, baselines, standard)?;
        let judgement = test.judgement();
        let blame = if judgement.looks_bad() {
            blame::for_regression(metric, run, &pooled)
        } else {
            None
        };
        checks.push(Check {
            judgement,
            subject: Subject::Baseline(test.change()),
            blame,
            records: test.current.records,
            clock: coarsest_clock,
        });
    }
    Ok(checks)
}

/// The records of all these runs together.
pub fn pooled_profile(runs: &[Analysis<'_>]) -> Profile {
    let mut pooled = Profile::default();
    for analysis in runs {
        pooled.merge(&analysis.run.profile);
    }
    pooled
}

/// What every metric is held to.
#[derive(Clone, Copy)]
struct Standard {
    tolerance: f64,
    clock: Clock,
    /// One metric's part of [`RISK`].
    risk: f64,
}

impl Standard {
    fn allowed_ns(self, baseline_ns: f64) -> f64 {
        (self.tolerance * baseline_ns).max(2.0 * self.clock.tick_ns() as f64)
    }

    fn highest_allowed_ns(self, baseline_ns: f64) -> f64 {
        baseline_ns + self.allowed_ns(baseline_ns)
    }

    /// The part of an increase that is not allowed.
    fn excess_ns(self, current_ns: f64, baseline_ns: f64) -> f64 {
        current_ns - baseline_ns - self.allowed_ns(baseline_ns)
    }
}

/// The statistical test of one metric.
struct Test {
    metric: Metric,
    standard: Standard,
    current: Estimate,
    baseline: Estimate,
    /// The median, so that one bad run among the baselines cannot switch the check off.
    usual_ns: f64,
}

impl Test {
    fn of(
        metric: Metric,
        run: &Analysis<'_>,
        baselines: &[Analysis<'_>],
        standard: Standard,
    ) -> Result<Self, CheckError> {
        // Seeded for each metric, so that none depends on which others are asked for.
        let mut rng = Rng::with_seed(SEED);
        let current = Estimate::of(metric, run, Side::ThisRun, &mut rng)?;
        let earlier = baselines
            .iter()
            .map(|baseline| Estimate::of(metric, baseline, Side::Baseline, &mut rng))
            .collect::<Result<Vec<_>, _>>()?;
        let mut earlier_ns: Vec<f64> = earlier.iter().map(|estimate| estimate.ns).collect();
        earlier_ns.sort_by(f64::total_cmp);
        Ok(Self {
            metric,
            standard,
            current,
            baseline: Estimate::across_runs(&earlier, &mut rng),
            usual_ns: earlier_ns[(earlier_ns.len() - 1) / 2],
        })
    }

    fn judgement(&self) -> Judgement {
        let glaring_ns = GLARING_FACTOR * self.standard.highest_allowed_ns(self.usual_ns);
        if let Some(doubt) = self.lack_of_records() {
            Judgement::Inconclusive(doubt)
        } else if self.is_overwhelming() || self.is_significant() {
            Judgement::Fail
        } else if self.current.ns > glaring_ns {
            Judgement::Inconclusive(Doubt::Unsteady)
        } else {
            Judgement::Pass
        }
    }

    fn lack_of_records(&self) -> Option<Doubt> {
        let needs = self.metric.stat.fewest_records().max(FEWEST_RECORDS);
        let lack = |side, has| (has < needs).then_some(Doubt::FewRecords { side, has, needs });
        lack(Side::ThisRun, self.current.records).or(lack(Side::Baseline, self.baseline.records))
    }

    fn is_overwhelming(&self) -> bool {
        let ceilings =
            self.replicates(|_, baseline_ns| self.standard.highest_allowed_ns(baseline_ns));
        self.current.ns > OVERWHELMING_FACTOR * ceilings.quantile(1.0 - self.standard.risk)
    }

    fn is_significant(&self) -> bool {
        self.observed_excess_ns() > 0.0 && self.excesses().quantile(self.standard.risk) > 0.0
    }

    fn change(&self) -> Change {
        let risk = self.standard.risk;
        let allowed_ns = self.standard.allowed_ns(self.baseline.ns);
        let changes = self.replicates(|current_ns, baseline_ns| current_ns - baseline_ns);
        let excesses = self.excesses();
        let margin_ns = |part| (self.observed_excess_ns() - excesses.quantile(part)).max(0.0);
        Change {
            metric: self.metric,
            current_ns: self.current.ns,
            baseline_ns: self.baseline.ns,
            allowed_ns,
            interval: Interval {
                low_ns: changes.quantile(risk),
                high_ns: changes.quantile(1.0 - risk),
                confidence: 1.0 - 2.0 * risk,
            },
            detectable_ns: allowed_ns + margin_ns(risk) + margin_ns(1.0 - POWER),
        }
    }

    fn observed_excess_ns(&self) -> f64 {
        self.standard.excess_ns(self.current.ns, self.baseline.ns)
    }

    fn excesses(&self) -> Replicates {
        self.replicates(|current_ns, baseline_ns| self.standard.excess_ns(current_ns, baseline_ns))
    }

    fn replicates(&self, figure: impl Fn(f64, f64) -> f64) -> Replicates {
        Replicates::of(&self.current, &self.baseline, figure)
    }
}
