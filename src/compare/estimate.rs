//! A metric's value in one run or in several, with how far it might be off.

use fastrand::Rng;

use super::resample::{REPLICATES, deviations_ns};
use super::{CheckError, Metric, Missing, Side};
use crate::analysis::Analysis;
use crate::stats::draw_student_t;

/// With fewer, Student's tails would let any regression through.
const FEWEST_DEGREES_OF_FREEDOM: usize = 3;

pub struct Estimate {
    pub ns: f64,
    pub records: u64,
    /// One for each replicate.
    deviations_ns: Vec<f64>,
}

impl Estimate {
    pub fn of(
        metric: Metric,
        analysis: &Analysis<'_>,
        side: Side,
        rng: &mut Rng,
    ) -> Result<Self, CheckError> {
        let profile = &analysis.run.profile;
        let Some(durations) = metric.durations(profile) else {
            let missing = match metric.stage {
                Some(stage) => Missing::Stage {
                    name: stage.to_string(),
                    known: Vec::from_iter(profile.names()),
                },
                None => Missing::Latency,
            };
            return Err(CheckError::MetricMatchesNothing {
                metric,
                side,
                missing,
            });
        };
        Ok(Self {
            ns: metric.stat.of_ns(durations),
            records: durations.count(),
            deviations_ns: deviations_ns(metric, analysis, rng),
        })
    }

    /// Runs differ by more than each varies within itself. That excess is added twice: the mean of the baselines has
    /// its part of it, and the run being checked has all of it.
    pub fn across_runs(runs: &[Self], rng: &mut Rng) -> Self {
        let count = runs.len() as f64;
        let mean_ns = mean_over(runs, |run| run.ns);
        let variance_between =
            mean_over(runs, |run| (run.ns - mean_ns).powi(2)) * count / (count - 1.0).max(1.0);
        let variance_within = mean_over(runs, Self::variance);
        let excess_variance = (variance_between - variance_within).max(0.0);
        let spread_ns = (excess_variance * (1.0 + 1.0 / count)).sqrt();
        let freedom = (runs.len() - 1).max(FEWEST_DEGREES_OF_FREEDOM);
        let deviations_ns = (0..REPLICATES).map(|replicate| {
            let within_ns = mean_over(runs, |run| run.deviations_ns[replicate]);
            within_ns + spread_ns * draw_student_t(freedom, rng)
        });
        Self {
            ns: mean_ns,
            records: runs.iter().map(|run| run.records).min().unwrap_or(0),
            deviations_ns: deviations_ns.collect(),
        }
    }

    fn variance(&self) -> f64 {
        let squares = self.deviations_ns.iter().map(|ns| ns * ns);
        squares.sum::<f64>() / REPLICATES as f64
    }

    fn replicates_ns(&self) -> impl Iterator<Item = f64> {
        self.deviations_ns
            .iter()
            .map(|deviation_ns| (self.ns + deviation_ns).max(0.0))
    }
}

fn mean_over(runs: &[Estimate], value: impl Fn(&Estimate) -> f64) -> f64 {
    runs.iter().map(value).sum::<f64>() / runs.len() as f64
}

/// The values that a figure of two estimates might have had, in ascending order.
pub struct Replicates(Vec<f64>);

impl Replicates {
    pub fn of(current: &Estimate, baseline: &Estimate, figure: impl Fn(f64, f64) -> f64) -> Self {
        let mut values: Vec<f64> = current
            .replicates_ns()
            .zip(baseline.replicates_ns())
            .map(|(current_ns, baseline_ns)| figure(current_ns, baseline_ns))
            .collect();
        values.sort_by(f64::total_cmp);
        Self(values)
    }

    pub fn quantile(&self, part: f64) -> f64 {
        let index = (part * REPLICATES as f64) as usize;
        self.0[index.min(REPLICATES - 1)]
    }
}
