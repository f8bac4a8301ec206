//! A general pipeline, such as our writer's users build: any queue size, and a sink that works in its own thread.

/// Where the transform runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    NoTransform,
    TransformBeforeQueue,
    TransformAfterQueue,
    TwoQueues,
}

/// The fault that is planted. A factor multiplies the usual cost; times are seconds from the job's start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    None,
    SlowSink {
        factor: f64,
    },
    SlowTransform {
        factor: f64,
    },
    /// The sink only buffers, and pays for a whole batch on its last row.
    BatchFlush {
        rows: u64,
        factor: f64,
    },
    Straggler {
        lane: usize,
        factor: f64,
    },
    SlowTable {
        table: usize,
        factor: f64,
    },
    /// The sink is slow for a while.
    Incident {
        start_s: f64,
        end_s: f64,
        factor: f64,
    },
    /// The sink's writes are slow for the first part of every period.
    SlowSpells {
        period_s: f64,
        spell_s: f64,
        factor: f64,
    },
    /// The sinks take nothing from their queues, as during a checkpoint.
    PeriodicStall {
        period_s: f64,
        stall_s: f64,
    },
    /// The sink's cost grows evenly, to this factor at the end.
    Drift {
        factor: f64,
    },
    /// One sink task's clock is off by this much.
    ClockSkew {
        lane: usize,
        offset_ms: f64,
    },
    DroppedRows {
        table: usize,
        share: f64,
    },
}

/// Parallel lanes, each a source, bounded queues and a sink. Rows arrive at random, and a full queue holds the source.
#[derive(Clone, Debug)]
pub struct Job {
    pub id: String,
    pub seed: u64,
    pub shape: Shape,
    pub cause: Cause,
    pub lanes: usize,
    pub tables: usize,
    pub start_ns: u64,
    pub duration_s: f64,
    /// In each lane, while nothing holds the source back.
    pub rows_per_s: f64,
    /// One row in this many is traced.
    pub sample_interval: u64,
    pub queue_capacity: usize,
    /// Mean costs. They are log-normal, and `spread` is the standard deviation of their logarithm.
    pub transform_ms: f64,
    pub sink_ms: f64,
    pub spread: f64,
    pub tick_ns: u64,
    /// The sink's time passes between rows, where no stamp sees it, as it does for a sink that only buffers.
    pub hides_sink_work: bool,
    /// Trace ids hold row numbers, as our writer's do. Otherwise they are random, as other producers' are.
    pub numbers_rows: bool,
}

impl Default for Job {
    fn default() -> Self {
        Self {
            id: "1039019685871353999".to_owned(),
            seed: 1,
            shape: Shape::TransformBeforeQueue,
            cause: Cause::None,
            lanes: 4,
            tables: 5,
            // 2026-03-02 08:00:00 UTC
            start_ns: 1_772_438_400_000_000_000,
            duration_s: 600.0,
            rows_per_s: 100.0,
            sample_interval: 60,
            queue_capacity: 2_048,
            transform_ms: 0.5,
            sink_ms: 1.0,
            spread: 0.5,
            tick_ns: 1_000_000,
            hides_sink_work: false,
            numbers_rows: false,
        }
    }
}

impl Job {
    pub fn table_name(&self, table: usize) -> String {
        const NAMES: [&str; 5] = [
            "shop.orders",
            "shop.customers",
            "shop.payments",
            "仓库.shipments",
            "shop.refunds",
        ];
        NAMES.get(table).map_or_else(
            || format!("shop.events_{table:04}"),
            |name| (*name).to_owned(),
        )
    }

    /// Index 0 is the source; each higher one consumes a queue.
    pub fn task_id(&self, lane: usize, index: usize) -> i64 {
        (1_000_000_000_000 + (lane + 2) * 100_000_000 + index * 10_000 + lane) as i64
    }

    pub fn sink_task_id(&self, lane: usize) -> i64 {
        self.task_id(lane, if self.shape == Shape::TwoQueues { 2 } else { 1 })
    }
}
