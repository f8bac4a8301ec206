//! `check --json`. Scripts rely on these keys: add to them, and never rename or remove one.

use serde_json::{Value, json};

use super::{CI_VOICE, Line};
use crate::compare::{
    Blame, Change, Doubt, Judgement, Limit, LimitResult, Measure, RATE_NAME, Subject,
};
use crate::language::Message;
use crate::model::MILLISECOND_NS;
use crate::render::json::change;
use crate::report::{CheckResult, Checks, Milliseconds, WhatChanged, rounded};

pub fn json(
    checks: &Checks,
    change: Option<&WhatChanged>,
    records: u64,
    skipped: u64,
) -> serde_json::Result<Vec<u8>> {
    let mut document = json!({
        "version": 1,
        "status": checks.status.name(),
        "records": records,
        "skipped": skipped,
        "checks": checks_json(checks),
    });
    if let Some(change) = change {
        document["change"] = change::what_changed(change, super::voice_of(change));
    }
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
        Subject::Work(cause) => json!({
            "kind": "work",
            "metric": "mean",
            "observed_ms": cause.times_ns.map(|times| milliseconds(times.slow)),
            "baseline_ms": cause.times_ns.map(|times| milliseconds(times.fast)),
            "share_of_records": rounded(cause.reach),
        }),
        Subject::Errors(rise) => json!({
            "kind": "errors",
            "metric": "error_rate",
            "observed": rise.now.failed_share(),
            "baseline": rise.before.failed_share(),
        }),
        Subject::Hole(_) => json!({"kind": "input", "metric": "input"}),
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
    if let Subject::Work(cause) = &figures.subject {
        keys["component"] = json!(cause.owner.name());
        keys["stage"] = json!(cause.stage);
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
        Limit::LeastRate(least) => {
            json!({"metric": RATE_NAME, "observed": rounded(observed), "limit": least})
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

/// The keys of a latency end in `_ms`, and those of the rate have no ending.
fn change_json(change: &Change) -> Value {
    let number = |value| change::number(change.measure, value);
    let interval = change.interval;
    let mut keys = json!({"kind": "baseline", "metric": change.measure.to_string(), "confidence": interval.confidence});
    let unit = if change.measure == Measure::Rate {
        ""
    } else {
        "_ms"
    };
    for (name, value) in [
        ("observed", number(change.current)),
        ("baseline", number(change.baseline)),
        ("allowed", number(change.allowed)),
        (
            "interval",
            json!([number(interval.low), number(interval.high)]),
        ),
        ("detectable", number(change.detectable)),
    ] {
        keys[format!("{name}{unit}")] = value;
    }
    keys
}

fn add_blame(keys: &mut Value, blame: &Blame) {
    keys["stage"] = json!(blame.stage());
    keys["component"] = json!(blame.component().map(|component| component.name()));
    keys["examples"] = json!(blame.examples);
}

fn milliseconds(ns: f64) -> Milliseconds {
    Milliseconds(ns.round() / MILLISECOND_NS as f64)
}
