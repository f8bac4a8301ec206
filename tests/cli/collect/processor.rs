//! `--drop` and `--redact`.

use serde_json::json;

use super::support::{Collector, event, export, numbers, pair, span};
use crate::support::{Sandbox, assert_has, lines_taking_ms};

#[test]
fn the_processor_drops_and_redacts() {
    let sandbox = Sandbox::new();
    let settings = r#"
        drop = ["job=tmp_*", "namespace=scratch", "attribute=url.path=/health*"]
        redact = ["attribute=db.statement", "attribute=sql.query", "job=payroll"]"#;
    sandbox.write("settings.toml", settings);
    let collector = Collector::start_in(sandbox, "", &["--config", "settings.toml"]);
    let event_of = |number: u64, namespace: &str, name: &str| {
        let facets = json!({"sql": {"_producer": "p", "query": "secret"}, "doc": {"text": format!("about {name}")}});
        let mut event = event(number);
        event["job"] = json!({"namespace": namespace, "name": name, "facets": facets});
        event
    };
    let events = [
        event_of(1, "etl", "tmp_1"),
        event_of(2, "scratch", "a"),
        event_of(3, "etl", "b"),
        event_of(4, "etl", "payroll"),
    ];
    assert_eq!(collector.post_events(events).status, 200);
    let spans = [
        span("probe", json!([pair("url.path", "/healthz")])),
        span(
            "query",
            json!([pair("db.statement", "secret"), pair("db.name", "shop")]),
        ),
    ];
    for body in [
        export("shop", &spans),
        export("tmp_2", &spans),
        export("payroll", &[span("pay", json!([pair("who", "secret")]))]),
    ] {
        assert_eq!(collector.post_spans(body).status, 200);
    }
    let stored = collector.stored();
    assert_eq!(numbers(&stored), [3, 4].into());
    assert_has(
        &stored,
        &[
            "about b",
            "\"_producer\":\"p\"",
            "db.name",
            "\"pay\"",
            "[redacted]",
        ],
    );
    assert!(
        ["secret", "probe", "tmp_", "about payroll"]
            .iter()
            .all(|word| !stored.contains(word)),
        "{stored}"
    );
    assert_eq!(
        collector.metric("dropped_total{sink=\"files\",reason=\"filtered\"}"),
        5
    );
}

#[test]
fn what_is_redacted_stays_valid() {
    let collector = Collector::start(&["--redact", "attribute=*"]);
    let mut sent = event(1);
    sent["run"]["facets"] = json!({
        "parent": {"run": {"runId": "0190a000-0000-7000-8000-00000000beef"}},
        "nominalTime": {"nominalStartTime": "2026-03-02T09:00:00+01:00"},
    });
    let facets = json!({"dataSource": {"uri": "postgres://secret"}, "lifecycleStateChange": {"lifecycleStateChange": "DROP"}});
    sent["outputs"] = json!([{"namespace": "pg", "name": "t", "facets": facets}]);
    assert_eq!(collector.post_events([sent]).status, 200);
    let stored: serde_json::Value = collector.stored().parse().unwrap();
    assert_eq!(
        json!([stored["run"]["facets"], stored["outputs"][0]["facets"]]),
        json!([
            {
                "parent": {"run": {"runId": "00000000-0000-0000-0000-000000000000"}},
                "nominalTime": {"nominalStartTime": "1970-01-01T00:00:00Z"},
            },
            {"dataSource": {"uri": "urn:staintrace:redacted"}, "lifecycleStateChange": {"lifecycleStateChange": "DROP"}},
        ])
    );

    assert_eq!(collector.post_spans(lines_taking_ms([5])).status, 200);
    assert_eq!(
        collector.sandbox.json(&["out", "--strict"])["end_to_end"]["max_ms"],
        5
    );
}
