//! Every row is simulated, and the sampled ones are kept. Times are seconds from the job's start.

use std::collections::VecDeque;

use fastrand::Rng;

use super::{EngineJob, Sink};
use crate::model::trace_id;
use crate::{Job, Row, Stamp, codes};

const QUEUE_ROWS: usize = 2_048;
const HIDDEN_QUEUE_ROWS: usize = 1_024;
const RESTART_S: f64 = 3.0;
/// The limiter saves up unused permits for this long.
const LIMITER_BURST_S: f64 = 1.0;

/// What a job did.
pub struct Run {
    /// The traced rows, once for each sink, in the order in which the engine would write them.
    pub rows: Vec<Row>,
    pub rows_read: u64,
    /// Until the last row left the first queue.
    pub duration_s: f64,
}

impl EngineJob {
    /// Its id, its start, and the names of its tasks and tables are those of the default [`Job`].
    pub fn simulate(&self) -> Run {
        let mut rng = Rng::with_seed(self.seed);
        let mut run = Run {
            rows: Vec::new(),
            rows_read: 0,
            duration_s: 0.0,
        };
        let mut traces = Vec::new();
        for index in 0..self.lanes.len() {
            let mut lane = LaneState::new(self, index, rng.fork());
            if let Some(rows) = self.restart_after_rows {
                lane.read(rows, &mut traces, &mut run);
                lane.restart();
            }
            lane.read(u64::MAX, &mut traces, &mut run);
        }
        traces.sort_by(|one: &Trace, other| one.emit_s.total_cmp(&other.emit_s));
        let seconds = traces.chunk_by(|one, other| one.emit_s.floor() == other.emit_s.floor());
        let admitted = seconds.flat_map(|second| second.iter().take(self.most_traces_per_s));
        run.rows = admitted.flat_map(|trace| trace.rows.clone()).collect();
        run.rows
            .sort_by_key(|row| row.stamps.last().map(|stamp| stamp.time_ns));
        run
    }
}

/// A row whose turn to be traced came, before the cap has had its say.
struct Trace {
    emit_s: f64,
    rows: Vec<Row>,
}

/// When each of a bounded queue's latest rows was taken. The oldest says when there is room for another.
struct Queue {
    taken_s: VecDeque<f64>,
    capacity: usize,
    consumer_free_s: f64,
}

/// When a row went into a queue, and when it came out.
struct Passage {
    put_s: f64,
    taken_s: f64,
}

impl Queue {
    fn new(capacity: usize) -> Self {
        Self {
            taken_s: VecDeque::new(),
            capacity,
            consumer_free_s: 0.0,
        }
    }

    fn pass(&mut self, offered_s: f64) -> Passage {
        let room_s = if self.taken_s.len() == self.capacity {
            self.taken_s.pop_front()
        } else {
            None
        };
        let put_s = offered_s.max(room_s.unwrap_or(0.0));
        let taken_s = put_s.max(self.consumer_free_s);
        self.taken_s.push_back(taken_s);
        Passage { put_s, taken_s }
    }
}

/// When a sink task took a row, and when it had handed it on.
struct Handling {
    taken_s: f64,
    done_s: f64,
}

struct SinkState {
    sink: Sink,
    queue: Queue,
    hidden_queue: Queue,
    batch_rows: u64,
    batch_ms: f64,
}

struct LaneState<'a> {
    job: &'a EngineJob,
    index: usize,
    rng: Rng,
    now_s: f64,
    started_s: f64,
    arrival_s: f64,
    permit_s: f64,
    sinks: Vec<SinkState>,
}

impl<'a> LaneState<'a> {
    fn new(job: &'a EngineJob, index: usize, mut rng: Rng) -> Self {
        let now_s = rng.f64() * 0.3;
        let mut lane = Self {
            job,
            index,
            rng,
            now_s,
            started_s: 0.0,
            arrival_s: 0.0,
            permit_s: 0.0,
            sinks: Vec::new(),
        };
        lane.start();
        lane
    }

    fn start(&mut self) {
        let empty = |&sink| SinkState {
            sink,
            queue: Queue::new(QUEUE_ROWS),
            hidden_queue: Queue::new(HIDDEN_QUEUE_ROWS),
            batch_rows: 0,
            batch_ms: 0.0,
        };
        self.sinks = self.job.sinks.iter().map(empty).collect();
        self.started_s = self.now_s;
        self.arrival_s = self.now_s;
        self.permit_s = self.now_s;
    }

    fn restart(&mut self) {
        let drained_s = self
            .sinks
            .iter()
            .map(|sink| sink.queue.consumer_free_s)
            .fold(self.now_s, f64::max);
        self.now_s = drained_s + RESTART_S;
        self.start();
    }

    fn read(&mut self, most_rows: u64, traces: &mut Vec<Trace>, run: &mut Run) {
        let job = self.job;
        let table_rows = job.lanes[self.index].table_rows.iter().enumerate();
        let tables = table_rows.flat_map(|(table, &rows)| (0..rows).map(move |_| table));
        for (number, table) in (1..=most_rows).zip(tables) {
            self.wait_for_row(number);
            let emit_s = self.now_s;
            self.now_s += job.transform_ms.map_or(0.0, |ms| self.seconds_for(ms));
            let transformed_s = self.now_s;

            let mut rows = Vec::new();
            for sink in 0..self.sinks.len() {
                let handling = self.hand_to(sink, table);
                run.duration_s = run.duration_s.max(handling.done_s);
                if !number.is_multiple_of(job.sample_interval) {
                    continue;
                }
                let mut stamps = vec![self.stamp(codes::SOURCE_EMIT, 0, emit_s)];
                if job.transform_ms.is_some() {
                    stamps.push(self.stamp(codes::TRANSFORM_IN, 0, emit_s));
                    stamps.push(self.stamp(codes::TRANSFORM_OUT, 0, transformed_s));
                }
                stamps.push(self.stamp(codes::QUEUE_IN, 0, transformed_s));
                stamps.push(self.stamp(codes::QUEUE_OUT, sink + 1, handling.taken_s));
                stamps.push(self.stamp(codes::SINK_WRITE_DONE, sink + 1, handling.done_s));
                rows.push(Row {
                    trace_id: trace_id(stamps[0], number),
                    table,
                    stamps,
                });
            }
            if !rows.is_empty() {
                traces.push(Trace { emit_s, rows });
            }
            run.rows_read += 1;
        }
    }

    fn wait_for_row(&mut self, number: u64) {
        let job = self.job;
        if let Some(rows_per_s) = job.stream_rows_per_s {
            self.arrival_s -= (1.0 - self.rng.f64()).ln() / rows_per_s;
            self.now_s = self.now_s.max(self.arrival_s);
        } else if (number - 1).is_multiple_of(job.fetch_rows) {
            self.now_s += self.seconds_for(job.read_ms * job.fetch_rows as f64);
        }
        if let Some(rate_limit) = job.rate_limit {
            self.permit_s =
                self.permit_s.max(self.now_s - LIMITER_BURST_S) + 1.0 / rate_limit as f64;
            self.now_s = self.now_s.max(self.permit_s);
        }
    }

    fn hand_to(&mut self, sink: usize, table: usize) -> Handling {
        let job = self.job;
        let state = &mut self.sinks[sink];
        let first = state.queue.pass(self.now_s);
        let hidden = state.hidden_queue.pass(first.taken_s);
        self.now_s = first.put_s;
        state.queue.consumer_free_s = hidden.put_s;

        let table_factor = job
            .slow_table
            .filter(|&(slow, _)| slow == table)
            .map_or(1.0, |(_, factor)| factor);
        state.batch_ms += state.sink.row_ms * table_factor;
        state.batch_rows += 1;
        if state.batch_rows == state.sink.batch_rows {
            state.batch_rows = 0;
            let batch_ms = std::mem::take(&mut state.batch_ms) + state.sink.commit_ms;
            let lock_s = job
                .lock_s
                .as_ref()
                .filter(|lock_s| lock_s.contains(&hidden.taken_s));
            let begun_s = lock_s.map_or(hidden.taken_s, |lock_s| lock_s.end);
            let written_s =
                begun_s + self.seconds_for(batch_ms * job.lanes[self.index].write_factor);
            self.sinks[sink].hidden_queue.consumer_free_s = written_s;
        }
        Handling {
            taken_s: first.taken_s,
            done_s: hidden.put_s,
        }
    }

    /// Work varies by a tenth either way, and is slower until the JVM has warmed up.
    fn seconds_for(&mut self, mean_ms: f64) -> f64 {
        let warm_up = 1.0 + 0.5 * (1.0 - (self.now_s - self.started_s)).max(0.0);
        mean_ms / 1e3 * warm_up * (0.9 + 0.2 * self.rng.f64())
    }

    fn stamp(&self, code: u8, task: usize, time_s: f64) -> Stamp {
        let names = Job::default();
        Stamp {
            code,
            task: names.task_id(self.index, task),
            time_ns: names.start_ns + (time_s * 1e3) as u64 * 1_000_000,
        }
    }
}
