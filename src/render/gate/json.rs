//! `check --json`. Scripts rely on these keys: add to them, and never rename or remove one.

use serde_json::{Value, json};

use super::{Line, group_name, overall};
use crate::compare::{Check, Doubt, Limit, Subject};
use crate::render::json::{Example, Milliseconds};

pub fn json(checks: &[Check<'_>], records: u64, skipped: u64) -> serde_json::Result<Vec<u8>> {
    let report = json!({"version": 1, "status": overall(checks).name(), "records": records, "skipped": skipped, "checks": checks_json(checks)});
    serde_json::to_vec_pretty(&report).map(|json| [json, b"\n".to_vec()].concat())
}

pub fn checks_json(checks: &[Check<'_>]) -> Vec<Value> {
    checks.iter().map(check_json).collect()
}

fn check_json(check: &Check<'_>) -> Value {
    let (line, ms) = (Line::of(check), |ns: f64| Milliseconds(ns.round() / 1e6));
    let mut keys = match &check.subject {
        Subject::Limit {
            rule,
            observed,
            worst,
        } => {
            let mut keys = match rule.limit {
                Limit::Latency { metric, most_ns } => {
                    json!({"metric": metric.to_string(), "observed_ms": ms(*observed), "limit_ms": ms(most_ns as f64)})
                }
                Limit::FewestRecords(count) => {
                    json!({"metric": "min_records", "observed": *observed as u64, "limit": count})
                }
                Limit::MostRecords(count) => {
                    json!({"metric": "max_records", "observed": *observed as u64, "limit": count})
                }
                Limit::ErrorRate(most) => {
                    json!({"metric": "error_rate", "observed": observed, "limit": most})
                }
            };
            (keys["kind"], keys["job"], keys["table"]) =
                (json!("limit"), json!(rule.job), json!(rule.table));
            keys["worst"] = json!(worst.as_ref().map(
                |it| json!({"group": group_name(&it.group), "alike": it.alike, "groups": it.groups})
            ));
            keys
        }
        Subject::Baseline(it) => json!({
            "kind": "baseline",
            "metric": it.metric.to_string(),
            "observed_ms": ms(it.current_ns),
            "baseline_ms": ms(it.baseline_ns),
            "allowed_ms": ms(it.allowed_ns),
            "interval_ms": [ms(it.interval_ns.0), ms(it.interval_ns.1)],
            "confidence": it.confidence,
            "detectable_ms": ms(it.detectable_ns),
        }),
    };
    (keys["name"], keys["status"], keys["records"]) = (
        json!(line.name),
        json!(check.status.name()),
        json!(check.records),
    );
    keys["text"] = json!(if line.explanation.is_empty() {
        line.remark
    } else {
        line.explanation.join(" ")
    });
    if let Some(Doubt::FewRecords { needs, .. }) = check.doubt {
        keys["records_needed"] = json!(needs);
    }
    if let Some(blame) = &check.blame {
        (keys["stage"], keys["component"]) = (
            json!(blame.stage.map(|stage| stage.to_string())),
            json!(blame.component.map(|it| it.name())),
        );
        keys["examples"] = json!(Vec::from_iter(
            blame
                .examples
                .iter()
                .map(|record| Example::of(&record.as_record()))
        ));
    }
    keys
}
