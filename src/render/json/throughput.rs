//! A job's rows a second.

use serde::Serialize;

use crate::model::timestamp;
use crate::report::{Basis, Limit, OverTime, Throughput, rounded};

#[derive(Serialize)]
pub struct ThroughputReport<'a> {
    rows: u64,
    rows_written: Option<u64>,
    rows_per_s: f64,
    moving_rows_per_s: f64,
    limit: Option<&'static str>,
    basis: &'static str,
    lanes: Vec<LaneReport>,
    tables: Vec<TableReport<'a>>,
    over_time: Vec<ColumnReport>,
}

#[derive(Serialize)]
struct LaneReport {
    task: String,
    rows: u64,
    rows_per_s: f64,
    rows_queued: f64,
    restarts: usize,
    /// For each column of the job's `over_time`.
    over_time: Vec<Option<f64>>,
}

#[derive(Serialize)]
struct TableReport<'a> {
    name: &'a str,
    rows: u64,
    rows_per_s: Option<f64>,
}

#[derive(Serialize)]
struct ColumnReport {
    start: String,
    end: String,
    rows_per_s: f64,
}

impl<'a> ThroughputReport<'a> {
    pub fn of(throughput: &'a Throughput) -> Self {
        let lanes = throughput
            .lanes
            .iter()
            .zip(&throughput.over_time.lines)
            .map(|(lane, line)| LaneReport {
                task: lane.task.to_string(),
                rows: lane.rows,
                rows_per_s: rounded(lane.rows_per_s),
                rows_queued: rounded(lane.rows_queued),
                restarts: lane.restarts,
                over_time: line
                    .rows_per_s
                    .iter()
                    .map(|rate| rate.map(rounded))
                    .collect(),
            });
        let tables = throughput.tables.iter().map(|table| TableReport {
            name: &table.name,
            rows: table.rows,
            rows_per_s: table.rows_per_s.map(rounded),
        });
        Self {
            rows: throughput.rows,
            rows_written: throughput.rows_written,
            rows_per_s: rounded(throughput.rows_per_s),
            moving_rows_per_s: rounded(throughput.moving_rows_per_s),
            limit: throughput.limit.map(Limit::name),
            basis: match throughput.basis {
                Basis::Traces => "traces",
                Basis::Log => "log",
            },
            lanes: lanes.collect(),
            tables: tables.collect(),
            over_time: columns(&throughput.over_time),
        }
    }
}

fn columns(over_time: &OverTime) -> Vec<ColumnReport> {
    let column = |(index, &rate)| {
        let time_ns = over_time.column(index);
        ColumnReport {
            start: timestamp(time_ns.start).to_string(),
            end: timestamp(time_ns.end).to_string(),
            rows_per_s: rounded(rate),
        }
    };
    over_time.total.iter().enumerate().map(column).collect()
}
