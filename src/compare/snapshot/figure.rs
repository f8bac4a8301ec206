//! A measure's value in one run, with how far it might be off.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::pace::run_rate;
use crate::analysis::Analysis;
use crate::compare::resample::{REPLICATES, deviations_ns};
use crate::compare::{Measure, Metric, Stat};
use crate::summary::Bucket;

const SEED: u64 = 0x5741_494e;
/// The shares of repeated runs at which the spread is kept, each with its place in a normal distribution.
const QUANTILES: [(f64, f64); 11] = [
    (0.001, -3.09),
    (0.01, -2.33),
    (0.05, -1.64),
    (0.16, -1.0),
    (0.3, -0.52),
    (0.5, 0.0),
    (0.7, 0.52),
    (0.84, 1.0),
    (0.95, 1.64),
    (0.99, 2.33),
    (0.999, 3.09),
];
/// Of the two that lie one standard deviation from the middle.
const LOW_QUANTILE: usize = 3;
const HIGH_QUANTILE: usize = 7;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Figure {
    pub value: f64,
    pub records: u64,
    /// How far from `value` a repeat of the run might have come out, at each of the quantiles.
    spread: [f32; QUANTILES.len()],
    /// Of an end-to-end figure: each stage's mean in the records that decide it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub stage_means_ns: BTreeMap<String, f32>,
}

impl Figure {
    /// `None` where the run does not have it.
    pub fn of(measure: Measure, analysis: &Analysis<'_>) -> Option<Self> {
        match measure {
            Measure::Latency(metric) => Self::of_latency(metric, analysis),
            Measure::Errors => None,
            Measure::Rate => {
                let rate = run_rate(analysis.jobs.iter())?;
                Some(Self {
                    value: rate.rows_per_s,
                    records: analysis.run.outcomes.records,
                    spread: QUANTILES.map(|(_, z)| rough(z * rate.error)),
                    stage_means_ns: BTreeMap::new(),
                })
            }
        }
    }

    fn of_latency(metric: Metric, analysis: &Analysis<'_>) -> Option<Self> {
        let durations = metric.durations(&analysis.run.profile)?;
        let value = metric.stat.of_ns(durations);
        // Seeded for each figure, so that none depends on which others are asked for.
        let mut deviations_ns = deviations_ns(metric, analysis, &mut Rng::with_seed(SEED));
        deviations_ns.sort_by(f64::total_cmp);
        Some(Self {
            value,
            records: durations.count(),
            spread: QUANTILES
                .map(|(share, _)| rough(deviations_ns[(share * REPLICATES as f64) as usize])),
            stage_means_ns: match (metric.stage, metric.stat) {
                (Some(_), _) => BTreeMap::new(),
                (None, Stat::Mean) => stage_means_from(0, analysis),
                (None, _) => stage_means_from(value as u64, analysis),
            },
        })
    }

    pub fn standard_error(&self) -> f64 {
        f64::from(self.spread[HIGH_QUANTILE] - self.spread[LOW_QUANTILE]).abs() / 2.0
    }

    /// Five in six repeats of the run come out at least this high.
    pub fn low_estimate(&self) -> f64 {
        (self.value + f64::from(self.spread[LOW_QUANTILE]).min(0.0)).max(0.0)
    }

    /// How far off one repeat of the run comes out.
    pub fn draw_deviation(&self, rng: &mut Rng) -> f64 {
        let share = rng.f64();
        let above = QUANTILES
            .partition_point(|&(known, _)| known < share)
            .clamp(1, QUANTILES.len() - 1);
        let (low_share, _) = QUANTILES[above - 1];
        let (high_share, _) = QUANTILES[above];
        let part = ((share - low_share) / (high_share - low_share)).clamp(0.0, 1.0);
        f64::from(self.spread[above - 1]) * (1.0 - part) + f64::from(self.spread[above]) * part
    }
}

/// Over the records that take at least this long.
fn stage_means_from(latency_ns: u64, analysis: &Analysis<'_>) -> BTreeMap<String, f32> {
    let band = analysis.run.profile.band(Bucket::of(latency_ns)..);
    let stages = analysis.run.ranking.stages.iter();
    stages
        .map(|stage| (stage.name.clone(), rough(band.mean_ns(stage.id))))
        .filter(|&(_, mean_ns)| mean_ns > 0.0)
        .collect()
}

/// To four digits, which is more than is known and keeps a slim summary small.
fn rough(value: f64) -> f32 {
    format!("{value:.3e}").parse().unwrap_or(0.0)
}
