//! A streaming query's runs and operators, and the keys of its findings.

use serde_json::{Value, json};

use super::{LatencyReport, Milliseconds};
use crate::analysis::{Query, Reason, Trouble};
use crate::model::{OperatorTime, timestamp};

pub(super) fn query(query: &Query<'_>) -> Value {
    let runs = query.runs.iter().map(|run| {
        json!({
            "run_id": run.run,
            "start": run.start_ns.map(|ns| timestamp(ns).to_string()),
            "first_batch": run.batches.map(|it| it.0),
            "last_batch": run.batches.map(|it| it.1),
            "failure": run.failure,
        })
    });
    let operators = query.operators.iter().map(|figures| {
        let (latest, mut keys) = (figures.latest, json!(figures.totals));
        (keys["name"], keys["rows_total"]) = (json!(latest.name), json!(latest.rows_total));
        (keys["memory_bytes"], keys["shuffle_partitions"]) =
            (json!(latest.memory_bytes), json!(latest.shuffle_partitions));
        keys["state_store_instances"] = json!(latest.state_store_instances);
        for time in OperatorTime::ALL {
            keys[time.name()] = json!(LatencyReport(figures.times[time as usize]));
            let for_each_task = figures
                .mean_for_each_task_ns(time)
                .map(|ns| Milliseconds(ns.round() / 1e6));
            keys[time.name()]["mean_for_each_task_ms"] = json!(for_each_task);
        }
        keys
    });
    let typical_ms = (!query.peers.is_empty()).then(|| Milliseconds::of(query.typical_ns()));
    json!({"typical_ms": typical_ms, "runs": Vec::from_iter(runs), "operators": Vec::from_iter(operators)})
}

pub(super) fn own_keys(trouble: &Trouble<'_>) -> Value {
    match trouble {
        Trouble::Failed(run) => json!({"run_id": run.run, "message": run.failure}),
        Trouble::SlowBatch(slow) => json!({
            "batch": slow.kept.batch.id,
            "run_id": *slow.kept.record.table,
            "reason": slow.reason.name(),
            "operator": if let Reason::Operator(name, _) = slow.reason { Some(name) } else { None },
            "latency_ms": Milliseconds::of(slow.kept.record.latency_ns()),
            "typical_ms": Milliseconds::of(slow.typical_ns),
        }),
        Trouble::FallingBehind {
            batches,
            input_rows_per_s,
            processed_rows_per_s,
            is_ongoing,
        } => json!({
            "batches": batches,
            "input_rows_per_s": input_rows_per_s,
            "processed_rows_per_s": processed_rows_per_s,
            "ongoing": is_ongoing,
        }),
        Trouble::Slowdown {
            since_batch,
            times_ns,
        } => {
            let [early_ms, late_ms] = times_ns.map(Milliseconds::of);
            json!({"since_batch": since_batch, "early_ms": early_ms, "late_ms": late_ms})
        }
        Trouble::GrowingState {
            batches,
            operator,
            first_rows,
        } => {
            json!({"operator": operator.name, "batches": batches, "rows": [first_rows, operator.rows_total]})
        }
        Trouble::FruitlessRemoval {
            operator,
            typical_ns,
            since_batch,
        } => {
            json!({"operator": operator, "typical_ms": Milliseconds::of(*typical_ns), "since_batch": since_batch})
        }
    }
}
