//! The test against a history: is this run outside the range in which another run like those would fall?
//!
//! It works on logarithms, since a busy machine stretches times by a factor, and far more often up than down.

use super::{Interval, Outcome, Trial};
use crate::compare::{Measure, Metric, Stat};
use crate::stats::{mean, student_t_for, variance};

pub const FEWEST_RUNS: usize = 5;
/// The chance that an unchanged run falls above the range, for each measure, and its place in a normal distribution.
const RISK: f64 = 0.002;
const RISK_Z: f64 = 2.878;
/// Four in five lie above it.
const POWER_Z: f64 = 0.842;

pub(super) fn test(trial: &Trial<'_>) -> Outcome {
    // 0 on a clock means less than a tick.
    let offset = trial.tick() / 2.0;
    let level_of = |value: f64| (value + offset).max(f64::MIN_POSITIVE).ln();
    let value_of = |level: f64| (level.exp() - offset).max(0.0);

    let levels = Vec::from_iter(trial.earlier.iter().map(|figure| level_of(figure.value)));
    let runs = levels.len();
    let centre = mean(levels.iter().copied());
    let within = mean(
        trial
            .earlier
            .iter()
            .map(|figure| (figure.standard_error() / (figure.value + offset)).powi(2)),
    );
    // A shorter run than usual has more noise of its own.
    let shortness =
        (trial.usual_records() as f64 / trial.current.records.max(1) as f64 - 1.0).max(0.0);
    let noise = (variance(&levels) * (1.0 + 1.0 / runs as f64) + within * shortness).sqrt();
    let reach = (student_t_for(RISK_Z, runs - 1) * noise).max(least_factor(trial.measure).ln());

    let current = trial.current.value;
    let baseline = value_of(centre);
    let sign = trial.measure.sign_of_worse();
    let worsening = trial.worsening(current, baseline);
    let is_outside = (level_of(current) - centre).abs() > reach;
    // One short burst of other work on the machine lifts a tail, but not in the resamples that miss it.
    let is_tail = least_factor(trial.measure) > 1.0;
    let may_be_a_burst = is_tail && level_of(trial.current.low_estimate()) - centre <= reach;
    let least_failing =
        (sign * (level_of(baseline + sign * trial.allowed(baseline)) - centre)).max(reach);
    Outcome {
        baseline,
        interval: Interval {
            low: current - value_of(centre + reach),
            high: current - value_of(centre - reach),
            confidence: 1.0 - 2.0 * RISK,
        },
        detectable: (value_of(centre + sign * (least_failing + POWER_Z * noise)) - baseline).abs(),
        is_worse: is_outside && !may_be_a_burst && worsening > trial.allowed(baseline),
        is_better: is_outside && -worsening > trial.allowed(baseline.min(current)),
    }
}

/// A tail grows by about this much when other work starts on the machine, which a history of quiet runs cannot show.
/// The median and the rate hardly move then.
pub(super) fn least_factor(measure: Measure) -> f64 {
    match measure {
        Measure::Latency(Metric {
            stat: Stat::PerMille(990..),
            ..
        }) => 1.65,
        Measure::Latency(Metric {
            stat: Stat::PerMille(900..),
            ..
        }) => 1.4,
        _ => 1.0,
    }
}
