//! `check --json`. Scripts rely on these keys: add to them, and never rename or remove one.

use serde_json::{Value, json};

use super::{CI_VOICE, Line};
use crate::compare::{Blame, Change, Doubt, Judgement, Limit, LimitResult, Subject};
use crate::language::Message;
use crate::model::MILLISECOND_NS;
use crate::render::json::Example;
use crate::report::{CheckResult, Checks, Milliseconds};

pub fn json(checks: &Checks, records: u64, skipped: u64) -> serde_json::Result<Vec<u8>> {
    let document = json!({
        "version": 1,
        "status": checks.status.name(),
        "records": records,
        "skipped": skipped,
        "checks": checks_json(checks),
    });
    let mut bytes = serde_json::to_vec_pretty(&document)?;
    bytes.push(b'\n');
    Ok(bytes)
}

pub fn checks_json(checks: &Checks) -> Vec<Value> {
    checks.results.iter().map(check_json).collect()
}

fn check_json(result: &CheckResult) -> Value {
    let figures = &result.figures;
    let mut keys = match &figures.subject {
        Subject::Limit(limit) => limit_json(limit, result.worst_group.as_ref()),
        Subject::Baseline(change) => change_json(change),
    };
    let line = Line::of(result, CI_VOICE);
    keys["name"] = json!(line.name);
    keys["status"] = json!(result.status.name());
    keys["records"] = json!(figures.records);
    keys["text"] = if line.explanation.is_empty() {
        json!(line.remark)
    } else {
        json!(line.explanation.join(" "))
    };
    if let Judgement::Inconclusive(Doubt::FewRecords { needs, .. }) = figures.judgement {
        keys["records_needed"] = json!(needs);
    }
    if let Some(blame) = &figures.blame {
        add_blame(&mut keys, blame);
    }
    keys
}

fn limit_json(result: &LimitResult, worst_group: Option<&Message>) -> Value {
    let observed = result.observed;
    let mut keys = match result.rule.limit {
        Limit::Latency { metric, most_ns } => json!({
            "metric": metric.to_string(),
            "observed_ms": milliseconds(observed),
            "limit_ms": milliseconds(most_ns as f64),
        }),
        Limit::FewestRecords(count) => {
            json!({"metric": "min_records", "observed": observed as u64, "limit": count})
        }
        Limit::MostRecords(count) => {
            json!({"metric": "max_records", "observed": observed as u64, "limit": count})
        }
        Limit::ErrorRate(most) => {
            json!({"metric": "error_rate", "observed": observed, "limit": most})
        }
    };
    keys["kind"] = json!("limit");
    keys["job"] = json!(result.rule.job);
    keys["table"] = json!(result.rule.table);
    keys["worst"] = match (&result.worst, worst_group) {
        (Some(worst), Some(name)) => {
            json!({"group": name.text(CI_VOICE), "alike": worst.alike, "groups": worst.groups})
        }
        _ => Value::Null,
    };
    keys
}

fn change_json(change: &Change) -> Value {
    let interval = change.interval;
    json!({
        "kind": "baseline",
        "metric": change.metric.to_string(),
        "observed_ms": milliseconds(change.current_ns),
        "baseline_ms": milliseconds(change.baseline_ns),
        "allowed_ms": milliseconds(change.allowed_ns),
        "interval_ms": [milliseconds(interval.low_ns), milliseconds(interval.high_ns)],
        "confidence": interval.confidence,
        "detectable_ms": milliseconds(change.detectable_ns),
    })
}

fn add_blame(keys: &mut Value, blame: &Blame) {
    let examples: Vec<_> = blame
        .examples
        .iter()
        .map(|record| Example::of(&record.as_record()))
        .collect();
    keys["stage"] = json!(blame.stage().map(|stage| stage.to_string()));
    keys["component"] = json!(blame.component().map(|component| component.name()));
    keys["examples"] = json!(examples);
}

fn milliseconds(ns: f64) -> Milliseconds {
    Milliseconds(ns.round() / MILLISECOND_NS as f64)
}
