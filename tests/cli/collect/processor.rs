//! `--drop` and `--redact`.

use serde_json::json;

use super::support::{Collector, event, export, numbers, pair, span};
use crate::support::{Sandbox, assert_has};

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
