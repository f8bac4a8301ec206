//! No password, token or signature in the input reaches an output. All inputs are simulated.

use std::io::Read;

use serde_json::json;

use crate::support::*;
use crate::{lineage, spans, spark};

const SECRET: &str = "Zq7hunter2";

fn unpacked(bytes: &[u8]) -> String {
    let mut text = String::new();
    match flate2::read::MultiGzDecoder::new(bytes).read_to_string(&mut text) {
        Ok(_) => text,
        Err(_) => String::from_utf8_lossy(bytes).into_owned(),
    }
}

#[track_caller]
fn assert_no_leak(sandbox: &Sandbox, input: &str) {
    let commands = [
        "report -o out.html --json out.json",
        "summarize -o out.summary",
        "summarize --slim -o out.slim",
        "check --max-error-rate 0% --max p50=1ms --junit out.xml --markdown out.md",
        "slowest",
        "export --format jsonl",
        "export --format openlineage",
        "lineage --dot out.dot",
    ];
    let mut all = String::new();
    for command in commands {
        let run = sandbox.run(&Vec::from_iter(command.split(' ').chain([input])));
        all.extend([run.stdout, run.stderr]);
    }
    for name in sandbox
        .names()
        .iter()
        .filter(|name| name.starts_with("out."))
    {
        all += &unpacked(&std::fs::read(sandbox.path(name)).unwrap());
    }
    assert!(all.contains("***") && !all.contains(SECRET), "{input}");
}

fn failing_spans() -> String {
    let spans = (1..=30).map(|trace| {
        let name = format!("GET https://pay/v1?api_key={SECRET}{}", trace % 2);
        let mut span = spans::span(trace, [1, 0], &name, [0, 40]);
        span["status"] =
            json!({"code": 2, "message": format!("refused Authorization: Basic {SECRET}")});
        span
    });
    spans::request("shop", &Vec::from_iter(spans))
}

#[test]
fn secrets_are_masked_in_every_kind_of_input() {
    let url = format!("jdbc:postgresql://db/shop?password={SECRET}");
    let mut failed = lineage::event("FAIL", 1, "load", 9);
    failed["run"]["facets"] = json!({"errorMessage": {"message": format!("no driver for {url}")}});
    failed["inputs"] = json!([{"namespace": format!("postgres://etl:{SECRET}@db"), "name": format!("/f.csv?sig={SECRET}")}]);
    failed["job"]["facets"] = json!({"sql": {"query": format!("CALL connect('etl', '{SECRET}')")}});
    let died = spark::event(
        "QueryTerminatedEvent",
        json!({"id": "q-1", "runId": "run-1", "exception": url}),
    );
    let rows = lines_taking_ms(1..=30).replace(
        "table_id\",\"value\":{\"stringValue\":\"",
        &format!("table_id\",\"value\":{{\"stringValue\":\"{url}&table="),
    );
    let damaged = lines_taking_ms([1]).replace(
        "\"timeUnixNano\":\"",
        &format!("\"timeUnixNano\":\"amqp://a-long-user-name:{SECRET}{SECRET}@"),
    );
    let inputs = [
        ("spans", failing_spans()),
        (
            "events",
            json_lines(&[lineage::event("START", 1, "load", 0), failed]),
        ),
        (
            "batches",
            json_lines(&Vec::from_iter((0..5).map(spark::progress))) + &died,
        ),
        (
            &format!("t.jsonl?X-Amz-Signature={SECRET}"),
            rows + &damaged,
        ),
    ];
    for (name, text) in inputs {
        let sandbox = Sandbox::new();
        sandbox.write(name, text);
        assert_no_leak(&sandbox, name);
    }
}

#[test]
fn a_summary_from_before_the_masking_opens_whole_and_masked() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "spans",
        failing_spans()
            .replace("api_key=", "api_kay=")
            .replace("Authorization", "Authorizatiun"),
    );
    sandbox.run(&["summarize", "spans", "-o", "new"]).ok();
    let old = unpacked(&std::fs::read(sandbox.path("new")).unwrap())
        .replace(",\"masked\":true", "")
        .replace("api_kay=", "api_key=")
        .replace("Authorizatiun", "Authorization");
    assert!(old.contains(SECRET));
    sandbox.write("old", gzip(old));
    assert_no_leak(&sandbox, "old");
    let report = sandbox.json(&["old"]);
    let tables = list(&report["jobs"][0]["tables"]).iter();
    assert_eq!(
        tables
            .map(|table| table["records"].as_u64().unwrap())
            .sum::<u64>(),
        30
    );
}
