//! What is accepted, and what is written for it.

use serde_json::{Value, json};

use super::support::{Collector, GZIP, JSON, event, eventually, export, numbers, span};
use crate::support::{assert_has, gzip, lines_taking_ms};

#[test]
fn each_route_stores_what_it_acknowledges() {
    let collector = Collector::start(&["--log", "--fsync", "--file-lines", "2"]);
    assert_eq!(collector.post_event(1).status, 201);
    let packed = gzip(format!("{:#}", event(2)));
    let reply = collector.try_post("/api/v1/lineage", &[JSON, GZIP], packed);
    assert_eq!(reply.unwrap().status, 200);
    let reply = collector.post_events([event(3), event(4)]);
    assert_has(&reply.body, &["\"successful\":2"]);
    let as_curl = [
        ("Content-Type", "application/x-www-form-urlencoded"),
        ("User-Agent", "curl/8"),
    ];
    let reply = collector.try_post("/api/lineage", &as_curl, event(5).to_string());
    assert_eq!(reply.unwrap().status, 201);

    assert_eq!(numbers(&collector.stored()), (1..=5).collect());
    assert_eq!(collector.files().len(), 3);
    assert_eq!(collector.metric("received_total{signal=\"lineage\"}"), 5);
    assert_eq!(collector.metric("written_total{sink=\"files\"}"), 5);
    eventually(|| numbers(&collector.sandbox.read("log")).len() == 5);

    let spans = [span("a", json!([])), json!({"name": "no times"})];
    let reply = collector.post_spans(export("shop", &spans));
    assert_has(&reply.body, &["\"rejectedSpans\":\"1\"", "no timestamps"]);
    let report = collector.sandbox.json(&["out", "--strict"]);
    assert_eq!(report["end_to_end"]["max_ms"], 7);
    assert_eq!(collector.post_spans("{}").body, "{}");
}

#[test]
fn staintrace_records_go_into_the_engines_layout_and_no_id_chooses_a_path() {
    let collector = Collector::start(&[]);
    let lines = lines_taking_ms([5, 6, 7]);
    let resources: Vec<&str> = lines
        .lines()
        .map(|line| &line[18..line.len() - 2])
        .collect();
    let request = format!("{{\"resourceSpans\":[{}]}}", resources.join(","));
    assert_eq!(collector.post_spans(request).status, 200);
    let job = staintrace_simulator::Job::default().id;
    let files = collector.files();
    let directory = format!("out/traces/{job}/2026-03-0");
    assert!(files[0].path.starts_with(&directory), "{files:?}");
    assert_eq!(files[0].text, lines);

    let first = lines.lines().next().unwrap();
    for id in ["../../up", "/tmp/x", "a\\u0000b", "..", &"x".repeat(300)] {
        assert_eq!(collector.post_spans(first.replace(&job, id)).status, 200);
    }
    assert_eq!(collector.sandbox.names(), ["log", "out"]);
    assert_eq!(collector.files().len(), 2);
    let report = collector.sandbox.json(&["out", "--job", "../../up"]);
    assert_eq!(report["records"], 1);
}

#[test]
fn nothing_breaks_a_line() {
    let collector = Collector::start(&[]);
    let mut hostile = event(1);
    hostile["job"]["name"] = json!("a\n\r\u{85}\u{2028} \\\" {\u{9b}é€");
    let reply = collector.post("/api/lineage", format!("\n{hostile:#}\r\n"));
    assert_eq!(reply.status, 201);
    let stored = collector.stored();
    let breaks = stored.matches(['\n', '\r', '\u{85}', '\u{2028}', '\u{9b}']);
    assert_eq!(breaks.count(), 1);
    assert_eq!(serde_json::from_str::<Value>(&stored).unwrap(), hostile);
}
