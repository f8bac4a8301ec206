//! Each sink task's rows. Row numbers count a source's rows, so those are passed on to its sinks.

use std::collections::BTreeMap;

use super::Lane;
use crate::diagnosis::{LaneRate, SinkRate};
use crate::model::TaskId;
use crate::summary::JobSummary;

/// `lane_rates` are in the order of `lanes`.
pub fn rates(lanes: &[Lane<'_>], lane_rates: &[LaneRate], summary: &JobSummary) -> Vec<SinkRate> {
    let records_of = |task: TaskId| {
        let group = summary.by_task.get(&task);
        group.map_or(0, |group| group.outcomes.records)
    };
    let mut sinks = BTreeMap::<TaskId, SinkRate>::new();
    for (lane, rate) in lanes.iter().zip(lane_rates) {
        let tasks = || lane.routes.iter().map(|route| route.id.sink);
        let all_records: u64 = tasks().map(records_of).sum();
        for task in tasks() {
            let share = if lane.copies_rows {
                1.0
            } else {
                records_of(task) as f64 / all_records.max(1) as f64
            };
            let sink = sinks.entry(task).or_insert(SinkRate {
                task,
                rows: 0,
                rows_per_s: 0.0,
            });
            sink.rows += (rate.rows as f64 * share).round() as u64;
            sink.rows_per_s += rate.rows_per_s * share;
        }
    }
    sinks.into_values().collect()
}
