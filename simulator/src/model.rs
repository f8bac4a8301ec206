//! The general pipeline's queueing model. Every row is simulated, and the sampled ones are kept. Times are seconds from the job's start.

use std::collections::VecDeque;

use fastrand::Rng;

use crate::{Cause, Job, Shape, codes};

#[derive(Clone, Copy, Debug)]
pub struct Stamp {
    pub code: u8,
    pub task: i64,
    pub time_ns: u64,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub trace_id: u64,
    pub table: usize,
    pub stamps: Vec<Stamp>,
}

impl Row {
    pub fn latency_ns(&self) -> u64 {
        self.stamps
            .windows(2)
            .map(|pair| pair[1].time_ns.saturating_sub(pair[0].time_ns))
            .sum()
    }
}

/// As the engine makes it, from a row's first stamp and its number in its source task.
pub fn trace_id(emit: Stamp, row: u64) -> u64 {
    let mut id = (emit.task as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        ^ row.wrapping_mul(0xC2B2_AE3D_27D4_EB4F)
        ^ (emit.time_ns / 1_000_000);
    id ^= id >> 33;
    id = id.wrapping_mul(0xFF51_AFD7_ED55_8CCD);
    (id ^ (id >> 33)) & (u64::MAX >> 1)
}

impl Job {
    /// The sampled rows, in the order in which the engine would write them.
    pub fn simulate(&self) -> Vec<Row> {
        let mut rng = Rng::with_seed(self.seed);
        let mut rows: Vec<Row> = (0..self.lanes)
            .flat_map(|index| Lane::new(self, index, rng.fork()).run())
            .collect();
        rows.sort_by_key(|row| row.stamps.last().map(|stamp| stamp.time_ns));
        rows
    }
}

/// A stamp in the model's own terms, before a task's id and its clock are applied.
#[derive(Clone, Copy)]
struct Event {
    code: u8,
    /// Its place in the lane, from 0 for the source.
    task: usize,
    time_s: f64,
}

/// A bounded queue and the task that consumes it.
#[derive(Default)]
struct Queue {
    /// When each of the latest rows was taken. The oldest says when there is room for another.
    taken_s: VecDeque<f64>,
    consumer_free_s: f64,
}

struct Lane<'a> {
    job: &'a Job,
    index: usize,
    rng: Rng,
    queues: [Queue; 2],
    source_free_s: f64,
    /// The row in flight: the time, the task that holds it, and what has happened to it.
    now_s: f64,
    task: usize,
    events: Vec<Event>,
}

impl<'a> Lane<'a> {
    fn new(job: &'a Job, index: usize, rng: Rng) -> Self {
        Self {
            job,
            index,
            rng,
            queues: Default::default(),
            source_free_s: 0.0,
            now_s: 0.0,
            task: 0,
            events: Vec::new(),
        }
    }

    fn run(mut self) -> Vec<Row> {
        let job = self.job;
        let mut rows = Vec::new();
        let mut arrival_s = 0.0;
        let phase = self.rng.u64(..job.sample_interval);
        for number in 0.. {
            arrival_s -= (1.0 - self.rng.f64()).ln() / job.rows_per_s;
            // A source that was held back does not catch up afterwards.
            arrival_s = f64::max(arrival_s, self.source_free_s);
            if arrival_s >= job.duration_s {
                break;
            }
            let table = self.rng.usize(..job.tables);
            self.carry_row(number, table, arrival_s);
            if number % job.sample_interval == phase {
                let stamps: Vec<Stamp> = self
                    .events
                    .iter()
                    .map(|&event| self.recorded(event))
                    .collect();
                let random_id = self.rng.u64(1..);
                let trace_id = if job.numbers_rows {
                    trace_id(stamps[0], number + 1)
                } else {
                    random_id
                };
                rows.push(Row {
                    trace_id,
                    table,
                    stamps,
                });
            }
        }
        rows
    }

    fn carry_row(&mut self, number: u64, table: usize, arrival_s: f64) {
        self.now_s = arrival_s;
        self.task = 0;
        self.events.clear();
        self.stamp(codes::SOURCE_EMIT);
        if self.job.shape == Shape::TransformBeforeQueue {
            self.transform();
        }
        self.cross_queue();
        if matches!(
            self.job.shape,
            Shape::TransformAfterQueue | Shape::TwoQueues
        ) {
            self.transform();
        }
        if self.job.shape == Shape::TwoQueues {
            self.cross_queue();
        }
        let cost_ms = self.job.sink_ms * self.sink_factor(number, table);
        self.work(if self.job.hides_sink_work {
            self.job.sink_ms / 100.0
        } else {
            cost_ms
        });
        let is_dropped = match self.job.cause {
            Cause::DroppedRows {
                table: faulty,
                share,
            } => faulty == table && self.rng.f64() < share,
            _ => false,
        };
        self.stamp(if is_dropped {
            codes::SINK_ERROR_DROPPED
        } else {
            codes::SINK_WRITE_DONE
        });
        if self.job.hides_sink_work {
            self.work(cost_ms);
        }
        self.queues[self.task - 1].consumer_free_s = self.now_s;
    }

    fn stamp(&mut self, code: u8) {
        self.events.push(Event {
            code,
            task: self.task,
            time_s: self.now_s,
        });
    }

    fn work(&mut self, mean_ms: f64) {
        let normal = (-2.0 * (1.0 - self.rng.f64()).ln()).sqrt()
            * (std::f64::consts::TAU * self.rng.f64()).cos();
        let spread = self.job.spread;
        self.now_s += mean_ms / 1e3 * (spread * normal - spread * spread / 2.0).exp();
    }

    fn transform(&mut self) {
        self.stamp(codes::TRANSFORM_IN);
        let factor = if let Cause::SlowTransform { factor } = self.job.cause {
            factor
        } else {
            1.0
        };
        self.work(self.job.transform_ms * factor);
        self.stamp(codes::TRANSFORM_OUT);
    }

    fn cross_queue(&mut self) {
        self.stamp(codes::QUEUE_IN);
        let queue = &mut self.queues[self.task];
        if queue.taken_s.len() == self.job.queue_capacity {
            self.now_s = self
                .now_s
                .max(queue.taken_s.pop_front().unwrap_or_default());
        }
        let put_s = self.now_s;
        self.now_s = self.now_s.max(queue.consumer_free_s);
        if let Cause::PeriodicStall { period_s, stall_s } = self.job.cause
            && self.now_s > period_s
            && (self.task == 1 || self.job.shape != Shape::TwoQueues)
        {
            self.now_s += (stall_s - self.now_s % period_s).max(0.0);
        }
        queue.taken_s.push_back(self.now_s);
        match self.task {
            0 => self.source_free_s = put_s,
            producer => self.queues[producer - 1].consumer_free_s = put_s,
        }
        self.task += 1;
        self.stamp(codes::QUEUE_OUT);
    }

    fn sink_factor(&self, number: u64, table: usize) -> f64 {
        match self.job.cause {
            Cause::SlowSink { factor } => factor,
            Cause::BatchFlush { rows, factor } if (number + 1).is_multiple_of(rows) => {
                factor * rows as f64
            }
            Cause::BatchFlush { .. } => 0.02,
            Cause::Straggler { lane, factor } if lane == self.index => factor,
            Cause::SlowTable {
                table: slow,
                factor,
            } if slow == table => factor,
            Cause::Incident {
                start_s,
                end_s,
                factor,
            } if (start_s..end_s).contains(&self.now_s) => factor,
            Cause::SlowSpells {
                period_s,
                spell_s,
                factor,
            } if self.now_s % period_s < spell_s => factor,
            Cause::Drift { factor } => 1.0 + (factor - 1.0) * self.now_s / self.job.duration_s,
            _ => 1.0,
        }
    }

    fn recorded(&self, event: Event) -> Stamp {
        let task = self.job.task_id(self.index, event.task);
        let offset_ms = match self.job.cause {
            Cause::ClockSkew { lane, offset_ms } if task == self.job.sink_task_id(lane) => {
                offset_ms
            }
            _ => 0.0,
        };
        let time_ns = self
            .job
            .start_ns
            .saturating_add_signed((event.time_s * 1e9 + offset_ms * 1e6) as i64);
        Stamp {
            code: event.code,
            task,
            time_ns: time_ns - time_ns % self.job.tick_ns,
        }
    }
}
