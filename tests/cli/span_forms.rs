//! The forms that traces come in besides plain OTLP/JSON, all simulated.

use serde_json::{Value, json};

use crate::span_trees::critical_path;
use crate::spans::{request, span};
use crate::support::{MS, Sandbox, assert_has, gzip, list};

const START_NS: u64 = 1_772_438_400_000 * MS;

fn report_of(contents: impl AsRef<[u8]>) -> Value {
    Sandbox::new()
        .pipe(contents.as_ref(), &["report", "-", "--json", "-"])
        .json()
}

fn counts(report: &Value) -> Value {
    json!([report["records"], report["skipped"]])
}

fn jaeger_trace(id: &str, zero_us: u64) -> Value {
    let span = |own: &str,
                process: &str,
                name: &str,
                [from_ms, to_ms]: [u64; 2],
                references: Value| {
        json!({"traceID": id, "spanID": own, "operationName": name, "processID": process, "references": references,
            "startTime": zero_us + from_ms * 1_000, "duration": (to_ms - from_ms) * 1_000, "tags": null, "warnings": null})
    };
    let reference =
        |kind: &str, trace: &str| json!({"refType": kind, "traceID": trace, "spanID": "root"});
    let link_and_parent = json!([reference("CHILD_OF", "fe"), reference("CHILD_OF", id)]);
    let mut query = span("b", "p2", "SELECT", [10, 70], link_and_parent);
    query["tags"] = json!([{"key": "error", "type": "bool", "value": true}]);
    query["logs"] = json!([{"timestamp": zero_us + 69_000, "fields": [{"key": "message", "value": "lock timeout"}]}]);
    json!({
        "traceID": id,
        "spans": [
            query,
            span("root", "p1", "GET /", [0, 100], json!([reference("CHILD_OF", "fe")])),
            span("c", "p2", "audit", [60, 95], json!([reference("FOLLOWS_FROM", id)])),
        ],
        "processes": {"p1": {"serviceName": "web", "tags": []}, "p2": {"serviceName": "db"}},
    })
}

#[test]
fn jaegers_json_is_read_as_a_reply_or_as_single_traces() {
    let traces = ["a1", "a2"].map(|id| jaeger_trace(id, START_NS / 1_000));
    let reply = json!({"data": traces, "total": 0, "errors": null});
    let from_zero = json!({"data": [jaeger_trace("first", 0), jaeger_trace("second", 0)]});
    for text in [
        reply.to_string(),
        format!("{reply:#}"),
        json!(traces).to_string(),
        from_zero.to_string(),
    ] {
        let report = report_of(text);
        assert_eq!(
            json!([counts(&report), report["failed"]]),
            json!([[2, 0], 2])
        );
        assert_eq!(
            critical_path(&report),
            json!({"web: GET /": 40, "db: SELECT": 60})
        );
        assert_eq!(report["jobs"][0]["findings"][0]["message"], "lock timeout");
    }
}

#[test]
fn a_bad_jaeger_span_costs_itself_and_a_cut_download_is_damage() {
    let sandbox = Sandbox::new();
    let mut trace = jaeger_trace("a1", START_NS / 1_000);
    trace["spans"][0]["duration"] = json!(-5);
    let text = json!({"data": [trace]}).to_string();
    sandbox.write("in/cut.json", &text[..text.len() - 9]);
    sandbox.write(
        "in/other.json",
        json!({"data": [{"spans": [1, 2]}]}).to_string(),
    );
    sandbox.write("in/whole.json", text);
    let report = sandbox.json(&["in"]);
    assert_eq!(
        json!([counts(&report), report["input"]["passed_over"]]),
        json!([[1, 2], 1])
    );
    assert_has(
        &report["input"]["damage"].to_string(),
        &["cut off", "duration is -5"],
    );
}

/// A string or a message.
fn field(number: u8, contents: &[u8]) -> Vec<u8> {
    let mut bytes = vec![number << 3 | 2];
    let mut length = contents.len();
    while length >= 0x80 {
        bytes.push(length as u8 | 0x80);
        length >>= 7;
    }
    [&bytes[..], &[length as u8], contents].concat()
}

/// A request with one span, of as many milliseconds as its number.
fn protobuf(number: u8) -> Vec<u8> {
    let time = |field: u8, ns: u64| [&[field << 3 | 1], &ns.to_le_bytes()[..]].concat();
    let span = [
        field(1, &[number; 16]),
        field(2, &[7; 8]),
        field(5, &[b'x'; 200]),
        time(7, START_NS),
        time(8, START_NS + u64::from(number) * MS),
    ];
    let service = [field(1, b"service.name"), field(2, &field(1, b"api"))].concat();
    field(
        1,
        &[
            field(1, &field(1, &service)),
            field(2, &field(2, &span.concat())),
        ]
        .concat(),
    )
}

fn with_length(record: Vec<u8>) -> Vec<u8> {
    [&(record.len() as u32).to_be_bytes(), &record[..]].concat()
}

#[test]
fn protobuf_is_read_bare_and_in_the_file_exporters_records() {
    let requests = || (1..=30).map(protobuf);
    let compressed = |record: Vec<u8>| zstd::encode_all(&record[..], 1).unwrap();
    let bare = Vec::from_iter(requests().flatten());
    let forms = [
        requests().flat_map(with_length).collect(),
        requests().map(compressed).flat_map(with_length).collect(),
        gzip(&bare),
        bare,
    ];
    for form in forms {
        let report = report_of(form);
        assert_eq!(
            json!([
                counts(&report),
                report["jobs"][0]["id"],
                report["end_to_end"]["max_ms"]
            ]),
            json!([[30, 0], "api", 30])
        );
    }
}

#[test]
fn a_bad_protobuf_message_costs_only_itself() {
    let garbage = field(1, &field(2, &field(2, b"\xff\xff")));
    let report = report_of([&protobuf(1)[..], &garbage, &protobuf(2), &protobuf(3)[..50]].concat());
    assert_eq!(counts(&report), json!([2, 2]));
    let causes = list(&report["input"]["damage"])
        .iter()
        .map(|damage| damage["cause"].to_string());
    assert_has(
        &String::from_iter(causes),
        &["not OTLP traces in protobuf", "its last message is cut off"],
    );
}

#[test]
fn wrappers_and_times_in_two_halves_are_read() {
    let halves = |ns: u64| json!({"low": ns as i32, "high": ns >> 32, "unsigned": true});
    let mut in_halves = span(3, [1, 0], "GET", [0, 0]);
    in_halves["startTimeUnixNano"] = halves(START_NS + 1);
    in_halves["endTimeUnixNano"] = halves(START_NS + 9_000 * MS + 1);
    let of_trace = |trace| request("api", &[span(trace, [1, 0], "GET", [0, 5])]);
    let text = format!(
        "{{\"metrics\": {{}}, \"trace\": {}}}\n{{\"result\": {}}}\n{}",
        of_trace(1).trim(),
        of_trace(2).trim(),
        request("api", &[in_halves]),
    );
    let report = report_of(text);
    assert_eq!(
        json!([counts(&report), report["end_to_end"]["max_ms"]]),
        json!([[3, 0], 9_000])
    );
}

#[test]
fn metrics_and_logs_are_no_damage_and_a_file_without_traces_is_counted() {
    let sandbox = Sandbox::new();
    let others = "{\"resourceMetrics\":[{}]}\n{\"resourceLogs\":[]}\n";
    sandbox.write(
        "in/all.jsonl",
        request("api", &[span(1, [1, 0], "GET", [0, 5])]) + others,
    );
    sandbox.write("in/metrics.jsonl", others);
    sandbox.write("in/README.md", "Traces.");
    sandbox.run(&["summarize", "in", "-o", "in/saved"]).ok();
    let strict = sandbox.run(&["report", "in", "--strict"]).ok();
    assert_has(
        &strict.stderr,
        &[
            "passed over 3 files",
            "in/README.md, in/metrics.jsonl, in/saved",
        ],
    );
    assert_has(&strict.stdout, &["in 1 file (3 more passed over)"]);
    let report = sandbox.json(&["in"]);
    assert_eq!(
        json!([counts(&report), report["input"]["passed_over"]]),
        json!([[1, 0], 3])
    );
    sandbox
        .run(&["report", "in/metrics.jsonl"])
        .refused(&["OTLP's metrics or logs"]);
}
