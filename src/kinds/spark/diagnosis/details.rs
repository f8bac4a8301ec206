//! A query's runs and operators, for the JSON. Scripts rely on these keys.

use serde_json::{Value, json};

use super::query::{OperatorFigures, Query};
use crate::diagnosis::{LatencyKeys, Milliseconds};
use crate::kinds::spark::batch::OperatorTime;
use crate::model::{JobRun, timestamp};

pub fn of_query(query: &Query<'_>) -> Value {
    let runs: Vec<Value> = query.runs.iter().map(|run| of_run(run)).collect();
    let operators: Vec<Value> = query.operators.iter().map(of_operator).collect();
    let typical_ms = (!query.peers.is_empty()).then(|| Milliseconds::of(query.typical_ns()));
    json!({"typical_ms": typical_ms, "runs": runs, "operators": operators})
}

fn of_run(run: &JobRun) -> Value {
    json!({
        "run_id": run.id,
        "start": run.start_ns.map(|ns| timestamp(ns).to_string()),
        "first_batch": run.numbers.map(|(first, _)| first),
        "last_batch": run.numbers.map(|(_, last)| last),
        "failure": run.failure,
    })
}

fn of_operator(figures: &OperatorFigures<'_>) -> Value {
    let latest = figures.latest;
    let mut keys = json!(figures.totals);
    keys["name"] = json!(latest.name);
    keys["rows_total"] = json!(latest.rows_total);
    keys["memory_bytes"] = json!(latest.memory_bytes);
    keys["shuffle_partitions"] = json!(latest.shuffle_partitions);
    keys["state_store_instances"] = json!(latest.state_store_instances);
    for time in OperatorTime::ALL {
        let for_each_task = figures
            .mean_for_each_task_ns(time)
            .map(Milliseconds::of_mean);
        keys[time.name()] = json!(LatencyKeys(figures.times(time)));
        keys[time.name()]["mean_for_each_task_ms"] = json!(for_each_task);
    }
    keys
}
