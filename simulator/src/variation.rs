//! Random jobs of one kind, to score a diagnosis on.

use crate::dice::Dice;
use crate::{Cause, Job, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scenario {
    Healthy,
    HealthyHeavyTail,
    /// The sink is busy half the time or more, but keeps up.
    HealthyBusy,
    HealthyManyTables,
    HealthyFewRecords,
    SlowSink,
    SlowTransformBeforeQueue,
    SlowTransformAfterQueue,
    BatchFlush,
    Straggler,
    SlowTable,
    Incident,
    PeriodicStall,
    SlowSpells,
    Drift,
    ClockBehind,
    ClockAhead,
    DroppedRows,
    /// The sink only buffers, so the cause shows in nothing but the wait.
    HiddenStraggler,
    HiddenIncident,
}

impl Scenario {
    /// Varies the shape, lanes, tables, duration, sampling, spread, load, clock, and costs from one to eight times.
    pub fn job(self, seed: u64) -> Job {
        use Shape::{NoTransform, TransformAfterQueue, TransformBeforeQueue, TwoQueues};
        let mut dice = Dice::new(seed, self as u64);
        let cost = dice.between(1.0, 8.0);
        let load = dice.between(0.1, 0.25);
        let mut job = Job {
            seed: dice.rng.u64(..),
            shape: dice.pick(&[
                NoTransform,
                TransformBeforeQueue,
                TransformBeforeQueue,
                TransformAfterQueue,
                TwoQueues,
            ]),
            lanes: dice.between(2.0, 17.0) as usize,
            tables: dice.between(2.0, 30.0) as usize,
            duration_s: dice.between(120.0, 1_200.0),
            rows_per_s: load * 1e3 / cost,
            queue_capacity: dice.pick(&[512, 1_024, 2_048]),
            transform_ms: 0.5 * cost,
            sink_ms: cost,
            spread: dice.between(0.3, 0.7),
            tick_ns: dice.pick(&[1_000_000, 1_000_000, 1_000_000, 1]),
            ..Job::default()
        };
        // Enough to take the sink past its capacity.
        let factor = dice.between(1.6, 4.0) / load;
        let lane = dice.rng.usize(..job.lanes);
        let table = dice.rng.usize(..job.tables);
        let mut records = dice.between(700.0, 8_000.0);
        let start_s = job.duration_s * dice.between(0.15, 0.7);
        let incident = Cause::Incident {
            start_s,
            end_s: start_s + job.duration_s * dice.between(0.06, 0.2),
            factor,
        };
        let period_s = job.duration_s / dice.between(5.0, 30.0);
        let offset_ms = dice.between(30.0, 2_000.0) * cost;
        job.hides_sink_work = matches!(self, Self::HiddenStraggler | Self::HiddenIncident);
        job.cause = match self {
            Self::SlowSink => Cause::SlowSink { factor },
            Self::SlowTransformBeforeQueue | Self::SlowTransformAfterQueue => {
                Cause::SlowTransform {
                    factor: 2.0 * factor,
                }
            }
            Self::BatchFlush => Cause::BatchFlush {
                rows: dice.rng.u64(100..500),
                factor,
            },
            Self::Straggler | Self::HiddenStraggler => Cause::Straggler { lane, factor },
            Self::SlowTable => Cause::SlowTable {
                table,
                factor: factor * job.tables as f64,
            },
            Self::Incident | Self::HiddenIncident => incident,
            Self::PeriodicStall => Cause::PeriodicStall {
                period_s,
                stall_s: period_s * dice.between(0.03, 0.12),
            },
            Self::SlowSpells => Cause::SlowSpells {
                period_s,
                spell_s: period_s * dice.between(0.08, 0.15),
                factor,
            },
            Self::Drift => Cause::Drift {
                factor: dice.between(2.5, 0.85 / load),
            },
            Self::ClockBehind => Cause::ClockSkew {
                lane,
                offset_ms: -offset_ms,
            },
            Self::ClockAhead => Cause::ClockSkew { lane, offset_ms },
            Self::DroppedRows => Cause::DroppedRows {
                table,
                share: dice.between(0.05, 0.5),
            },
            _ => Cause::None,
        };
        match self {
            Self::HealthyHeavyTail => job.spread = dice.between(1.0, 1.4),
            Self::HealthyBusy => {
                // A transform after the queue shares the sink's thread, and costs half as much as the sink.
                let work = if job.shape == TransformAfterQueue {
                    1.5
                } else {
                    1.0
                };
                job.rows_per_s *= dice.between(0.5, 0.8) / load / work;
            }
            Self::HealthyManyTables => {
                job.tables = 200;
                job.spread = dice.between(0.4, 1.3);
            }
            Self::HealthyFewRecords => {
                records = 50.0;
                job.spread = dice.between(0.4, 1.3);
            }
            Self::SlowTransformBeforeQueue => job.shape = TransformBeforeQueue,
            Self::SlowTransformAfterQueue => {
                job.shape = dice.pick(&[TransformAfterQueue, TwoQueues])
            }
            _ => {}
        }
        job.sample_interval =
            (job.rows_per_s * job.duration_s * job.lanes as f64 / records).ceil() as u64;
        job
    }
}
