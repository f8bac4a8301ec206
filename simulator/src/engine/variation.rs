//! Random jobs with one planted cause, to score a diagnosis on.

use super::{EngineJob, Lane, Sink};
use crate::dice::Dice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scenario {
    HealthyStream,
    SlowSource,
    RateLimit,
    SlowTransform,
    SlowSink,
    /// The transform is busy half the time or more, and the sink is still slower.
    SinkBehindTransform,
    SmallBatches,
    /// About a dozen records in each lane.
    SparseSamples,
    Restart,
    IdleLanes,
    Skew,
    Straggler,
    SlowTable,
    SlowSinkOfSeveral,
    Lock,
}

impl Scenario {
    /// Varies the rate, the length, the lanes, the batches, the fetches and the sampling.
    pub fn job(self, seed: u64) -> EngineJob {
        let mut dice = Dice::new(seed, self as u64);
        // What the limit takes for a row.
        let row_ms = dice.between(0.25, 2.0);
        let duration_s = dice.between(25.0, 60.0);
        let rows = (duration_s * 1e3 / row_ms) as u64;
        let several_lanes = dice.pick(&[2, 3, 4, 6]);
        let any_lanes = dice.pick(&[1, 1, 2, 4]);
        let lanes = if matches!(self, Self::IdleLanes | Self::Skew | Self::Straggler) {
            several_lanes
        } else {
            any_lanes
        };
        let chosen_lane = dice.rng.usize(..lanes);

        let slow_sink = Sink {
            batch_rows: dice.pick(&[500, 1_000, 1_000, 2_000]),
            ..Sink::taking_ms(row_ms)
        };
        let quick_sink = Sink {
            row_ms: row_ms * dice.between(0.02, 0.6),
            ..slow_sink
        };
        let mut job = EngineJob {
            seed: dice.rng.u64(..),
            lanes: vec![Lane::reading(rows); lanes],
            fetch_rows: dice.pick(&[100, 1_000, 2_000]),
            transform_ms: dice.rng.bool().then(|| row_ms * dice.between(0.01, 0.2)),
            sinks: vec![slow_sink],
            sample_interval: dice.pick(&[50, 97, 100, 250, 1_000]).min(rows / 50),
            ..EngineJob::default()
        };
        if matches!(
            self,
            Self::HealthyStream | Self::SlowSource | Self::RateLimit | Self::SlowTransform
        ) {
            job.sinks = vec![quick_sink];
        }
        match self {
            Self::SlowSink => {}
            Self::HealthyStream => job.stream_rows_per_s = Some(1e3 / row_ms),
            Self::SlowSource => job.read_ms = row_ms,
            Self::RateLimit => job.rate_limit = Some((1e3 / row_ms) as u64),
            Self::SlowTransform => job.transform_ms = Some(row_ms),
            Self::SinkBehindTransform => job.transform_ms = Some(row_ms * dice.between(0.5, 0.7)),
            Self::SmallBatches => {
                let batch_rows = dice.pick(&[1, 5, 10, 50]);
                job.sinks = vec![Sink {
                    row_ms: 0.01,
                    commit_ms: row_ms * batch_rows as f64,
                    batch_rows,
                }];
            }
            Self::SparseSamples => job.sample_interval = rows / 12,
            Self::Restart => {
                job.restart_after_rows = Some((rows as f64 * dice.between(0.3, 0.8)) as u64)
            }
            Self::IdleLanes => {
                for lane in &mut job.lanes {
                    lane.table_rows.clear();
                }
                job.lanes[chosen_lane] = Lane::reading(rows);
            }
            Self::Skew => {
                job.lanes.fill(Lane::reading(
                    (rows as f64 * dice.between(0.01, 0.3)) as u64,
                ));
                job.lanes[chosen_lane] = Lane::reading(rows);
            }
            Self::Straggler => job.lanes[chosen_lane].write_factor = dice.between(2.5, 8.0),
            Self::SlowTable => {
                let tables = dice.rng.usize(3..=5);
                for lane in &mut job.lanes {
                    lane.table_rows = vec![(rows / 3).max(8_000); tables];
                }
                job.slow_table = Some((dice.rng.usize(..tables), dice.between(3.0, 10.0)));
            }
            Self::SlowSinkOfSeveral => {
                job.sinks = vec![quick_sink; dice.pick(&[1, 2])];
                job.sinks
                    .insert(dice.rng.usize(..=job.sinks.len()), slow_sink);
            }
            Self::Lock => {
                let start_s = duration_s * dice.between(0.3, 0.6);
                // Long enough to fill the hidden queue, and to stand out from a batch.
                let three_batches_s = 3.0 * row_ms * slow_sink.batch_rows as f64 / 1e3;
                let end_s = start_s + dice.between(4.0, 8.0) + three_batches_s;
                job.lock_s = Some(start_s..end_s);
                job.lanes.fill(Lane::reading(rows + 6_000));
                if dice.rng.bool() {
                    job.read_ms = row_ms;
                    job.sinks = vec![quick_sink];
                }
            }
        }
        job
    }
}
