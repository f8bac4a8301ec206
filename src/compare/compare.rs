//! One run against earlier ones.

use fastrand::Rng;

use super::resample::{REPLICATES, deviations_ns};
use super::{Check, Doubt, Metric, Status, Subject, blame, nothing_matches};
use crate::analysis::Analysis;
use crate::model::Merge;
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

pub struct Comparison<'a> {
    pub metric: &'a Metric,
    pub current_ns: f64,
    /// The mean over the baseline runs.
    pub baseline_ns: f64,
    /// The tolerance, or two ticks of the clock if that is more.
    pub allowed_ns: f64,
    /// Of the change.
    pub interval_ns: (f64, f64),
    pub confidence: f64,
    /// An increase of this much would have failed four times in five.
    pub detectable_ns: f64,
}

/// Fails for a metric that one of the runs does not have.
pub fn compare<'a>(
    run: &Analysis<'a>,
    baselines: &[Analysis<'_>],
    metrics: &'a [Metric],
    tolerance: f64,
) -> Result<Vec<Check<'a>>, String> {
    if let Some(other) = baselines.iter().find(|baseline| baseline.kind != run.kind) {
        return Err(format!(
            "this run is of kind {} and its baseline of kind {}",
            run.kind.name(),
            other.kind.name()
        ));
    }
    let clock = baselines
        .iter()
        .map(|baseline| baseline.run.clock)
        .fold(run.run.clock, Ord::max);
    let mut pooled = Profile::default();
    baselines
        .iter()
        .for_each(|baseline| pooled.merge(&baseline.run.profile));
    let risk = RISK / metrics.len() as f64;

    let check = |metric: &'a Metric| {
        // Seeded for each metric, so that none depends on which others are asked for.
        let mut rng = Rng::with_seed(SEED);
        let current = Estimate::of(*metric, run, "this run", &mut rng)?;
        let earlier = baselines
            .iter()
            .map(|it| Estimate::of(*metric, it, "the baseline", &mut rng))
            .collect::<Result<Vec<_>, _>>()?;
        let baseline = Estimate::across_runs(&earlier, &mut rng);
        let allowed_ns =
            |baseline_ns: f64| (tolerance * baseline_ns).max(2.0 * clock.tick_ns() as f64);
        let replicates = |figure: &dyn Fn(f64, f64) -> f64| {
            let pairs = current.deviations_ns.iter().zip(&baseline.deviations_ns);
            let mut values: Vec<f64> = pairs
                .map(|(now, before)| {
                    figure((current.ns + now).max(0.0), (baseline.ns + before).max(0.0))
                })
                .collect();
            values.sort_by(f64::total_cmp);
            move |part: f64| values[((part * REPLICATES as f64) as usize).min(REPLICATES - 1)]
        };
        let (change, excess) = (
            replicates(&|now, before| now - before),
            replicates(&|now, before| now - before - allowed_ns(before)),
        );
        let observed_excess_ns = current.ns - baseline.ns - allowed_ns(baseline.ns);
        let margin_ns = |part| (observed_excess_ns - excess(part)).max(0.0);

        let highest_baseline_ns = replicates(&|_, before| before + allowed_ns(before))(1.0 - risk);
        let is_overwhelming = current.ns > OVERWHELMING_FACTOR * highest_baseline_ns;
        // The median, so that one bad run among the baselines cannot switch the check off.
        let mut earlier_ns: Vec<f64> = earlier.iter().map(|run| run.ns).collect();
        earlier_ns.sort_by(f64::total_cmp);
        let usual_ns = earlier_ns[(earlier_ns.len() - 1) / 2];

        let needs = metric.stat.fewest_records().max(FEWEST_RECORDS);
        let few = [(current.records, false), (baseline.records, true)]
            .into_iter()
            .find(|&(has, _)| has < needs);
        let (status, doubt) = match few {
            Some((has, in_baseline)) => (
                Status::Inconclusive,
                Some(Doubt::FewRecords {
                    has,
                    needs,
                    in_baseline,
                }),
            ),
            None if is_overwhelming || observed_excess_ns > 0.0 && excess(risk) > 0.0 => {
                (Status::Fail, None)
            }
            None if current.ns > GLARING_FACTOR * (usual_ns + allowed_ns(usual_ns)) => {
                (Status::Inconclusive, Some(Doubt::Unsteady))
            }
            None => (Status::Pass, None),
        };
        let comparison = Comparison {
            metric,
            current_ns: current.ns,
            baseline_ns: baseline.ns,
            allowed_ns: allowed_ns(baseline.ns),
            interval_ns: (change(risk), change(1.0 - risk)),
            confidence: 1.0 - 2.0 * risk,
            detectable_ns: allowed_ns(baseline.ns) + margin_ns(risk) + margin_ns(1.0 - POWER),
        };
        let is_worse = status == Status::Fail || doubt == Some(Doubt::Unsteady);
        let blame = if is_worse {
            blame::for_regression(*metric, run, &pooled)
        } else {
            None
        };
        Ok(Check {
            status,
            subject: Subject::Baseline(comparison),
            doubt,
            blame,
            records: current.records,
            clock,
        })
    };
    metrics.iter().map(check).collect()
}

struct Estimate {
    ns: f64,
    records: u64,
    deviations_ns: Vec<f64>,
}

impl Estimate {
    fn of(metric: Metric, run: &Analysis<'_>, name: &str, rng: &mut Rng) -> Result<Self, String> {
        let durations = metric.durations(&run.run.profile).ok_or_else(|| {
            let stages = run.run.profile.names();
            let cause = metric
                .stage
                .map_or("no record has a latency".to_owned(), |it| {
                    nothing_matches("stage", &it.to_string(), stages)
                });
            format!("{metric} matches nothing in {name}: {cause}")
        })?;
        Ok(Self {
            ns: metric.stat.of_ns(durations),
            records: durations.count(),
            deviations_ns: deviations_ns(metric, run, rng),
        })
    }

    /// Runs differ by more than each varies within itself. That excess is added twice: the mean of the baselines has
    /// its part of it, and the run being checked has all of it.
    fn across_runs(runs: &[Self], rng: &mut Rng) -> Self {
        let count = runs.len() as f64;
        let mean = |value: &dyn Fn(&Self) -> f64| runs.iter().map(value).sum::<f64>() / count;
        let ns = mean(&|run| run.ns);
        let between = mean(&|run| (run.ns - ns).powi(2)) * count / (count - 1.0).max(1.0);
        let within = mean(&|run| {
            run.deviations_ns.iter().map(|it| it * it).sum::<f64>() / REPLICATES as f64
        });
        let spread_ns = ((between - within).max(0.0) * (1.0 + 1.0 / count)).sqrt();
        // With fewer than 3 degrees of freedom, Student's tails would let any regression through.
        let freedom = (runs.len() - 1).max(3);
        let deviations = (0..REPLICATES)
            .map(|index| mean(&|run| run.deviations_ns[index]) + spread_ns * student(freedom, rng));
        Self {
            ns,
            records: runs.iter().map(|run| run.records).min().unwrap_or(0),
            deviations_ns: deviations.collect(),
        }
    }
}

/// A draw from Student's t, by Box and Muller's normal draws.
fn student(freedom: usize, rng: &mut Rng) -> f64 {
    let mut normal =
        || (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos();
    let squares: f64 = (0..freedom).map(|_| normal().powi(2)).sum();
    normal() / (squares / freedom as f64).sqrt()
}
