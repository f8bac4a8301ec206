//! A SeaTunnel job as the engine runs it.
//!
//! Each lane reads its splits in fetches, transforms in the same thread, and puts each row into a queue of 2,048 for each
//! sink. A sink task only moves rows to a second queue of 1,024, from which an untraced thread writes them in batches.

mod model;
mod variation;

use std::ops::Range;

pub use model::Run;
pub use variation::Scenario;

#[derive(Clone, Debug)]
pub struct EngineJob {
    pub seed: u64,
    pub lanes: Vec<Lane>,
    /// The source's time for a row. It is spent once for each fetch.
    pub read_ms: f64,
    pub fetch_rows: u64,
    /// Rows arrive at random, at this rate in each lane. Otherwise they are all there from the start.
    pub stream_rows_per_s: Option<f64>,
    /// For each lane.
    pub rate_limit: Option<u64>,
    pub transform_ms: Option<f64>,
    pub sinks: Vec<Sink>,
    /// A table, and how many times as long its rows take to write.
    pub slow_table: Option<(usize, f64)>,
    /// No batch is written in this time, in seconds from the start.
    pub lock_s: Option<Range<f64>>,
    /// Each lane fails after this many rows, and starts again from its first.
    pub restart_after_rows: Option<u64>,
    pub sample_interval: u64,
    pub most_traces_per_s: usize,
}

#[derive(Clone, Debug)]
pub struct Lane {
    /// The rows that it reads of each table, one table after another. An idle lane has none.
    pub table_rows: Vec<u64>,
    /// How many times as long its writes take.
    pub write_factor: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Sink {
    pub row_ms: f64,
    pub commit_ms: f64,
    pub batch_rows: u64,
}

impl Lane {
    pub fn reading(rows: u64) -> Self {
        Self {
            table_rows: vec![rows],
            write_factor: 1.0,
        }
    }
}

impl Sink {
    pub fn taking_ms(row_ms: f64) -> Self {
        Self {
            row_ms,
            commit_ms: 0.0,
            batch_rows: 1_000,
        }
    }
}

impl Default for EngineJob {
    fn default() -> Self {
        Self {
            seed: 1,
            lanes: vec![Lane::reading(25_000)],
            read_ms: 0.005,
            fetch_rows: 1_000,
            stream_rows_per_s: None,
            rate_limit: None,
            transform_ms: None,
            sinks: vec![Sink::taking_ms(1.0)],
            slow_table: None,
            lock_s: None,
            restart_after_rows: None,
            sample_interval: 97,
            most_traces_per_s: 50,
        }
    }
}

impl EngineJob {
    /// The job's config, in HOCON.
    pub fn config(&self) -> String {
        let mode = if self.stream_rows_per_s.is_some() {
            "STREAMING"
        } else {
            "BATCH"
        };
        let rate_limit = self
            .rate_limit
            .map(|rows| format!("read_limit.rows_per_second = {rows}"))
            .unwrap_or_default();
        let splits = self.split_options();
        let transform = if self.transform_ms.is_some() {
            "Sql {}"
        } else {
            ""
        };
        let sinks: String = self
            .sinks
            .iter()
            .map(|sink| format!("Jdbc {{ batch_size = {} }}\n", sink.batch_rows))
            .collect();
        format!(
            "env {{\njob.mode = {mode}\nparallelism = {}\n{rate_limit}\n}}\n\
             source {{ Jdbc {{ {splits} }} }}\ntransform {{ {transform} }}\nsink {{\n{sinks}}}\n",
            self.lanes.len()
        )
    }

    /// The source's options that would share the rows out among the lanes as they are here.
    fn split_options(&self) -> String {
        if self.lanes.iter().any(|lane| lane.table_rows.len() > 1) {
            return "table_list = []".to_owned();
        }
        let busy_lanes = self.lanes.iter().filter(|lane| !lane.table_rows.is_empty());
        match busy_lanes.count() {
            1 => String::new(),
            splits => format!("partition_column = id, partition_num = {splits}"),
        }
    }
}
