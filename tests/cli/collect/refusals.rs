//! What is refused, and with which status and cause.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::support::{Collector, GZIP, JSON, Reply, event, export, numbers, pair, span};
use crate::support::{BINARY, Sandbox, assert_has, finish, gzip, lines_taking_ms};

const PROTOBUF: (&str, &str) = ("Content-Type", "application/x-protobuf");
const EVENT: &str = "/api/lineage";
const EVENTS: &str = "/api/v1/lineage/batch";
const TRACES: &str = "/v1/traces";

impl Reply {
    #[track_caller]
    fn refused(&self, status: u16, cause: &str) {
        assert!(
            self.status == status && self.body.contains(cause),
            "{self:?}"
        );
    }
}

#[test]
fn a_malformed_body_gets_its_cause_and_stores_nothing() {
    let collector = Collector::start(&[]);
    let good = event(1).to_string();
    let check =
        |path: &str, body: &str, cause: &str| collector.post(path, body).refused(400, cause);
    check(EVENT, "{\"eventTime\":", "not valid JSON");
    check(EVENT, &good.repeat(2), "more follows");
    check(EVENT, "[]", "not a JSON object");
    check(EVENT, &good.replace("2026-03-02T", ""), "eventTime is");
    check(
        EVENT,
        &good.replace("\"name\"", "\"nom\""),
        "job.name is missing",
    );
    check(
        EVENTS,
        &format!("[{good},{{}}]"),
        "event 2: eventTime is missing",
    );
    check(TRACES, "{\"resourceSpans\":7}", "not an OTLP trace export");
    check(TRACES, &good, "post it to /api/v1/lineage");
    check(
        TRACES,
        "{\"trace\":{\"resourceSpans\":[]}}",
        "reply of a query API",
    );
    // The cause quotes the body, whose words must not choose the status.
    check(
        TRACES,
        "{\"resourceSpans\":\"the limit of\"}",
        "not an OTLP trace export",
    );

    let reply = collector.post(EVENT, b"{\"a\":\"\xff\"}");
    reply.refused(400, "not UTF-8");
    let reply = collector.try_post(EVENT, &[JSON, GZIP], &good);
    reply.unwrap().refused(400, "not valid gzip");
    let reply = collector.try_post(TRACES, &[PROTOBUF], b"\x0a\xff");
    reply.unwrap().refused(400, "not an OTLP trace export");

    assert_eq!(collector.stored(), "");
    assert_eq!(collector.metric("refused_total{status=\"400\"}"), 13);
}

#[test]
fn an_unknown_route_type_or_encoding_is_refused() {
    let collector = Collector::start(&[]);
    let good = event(1).to_string();
    let post =
        |path: &str, headers: &[(&str, &str)]| collector.try_post(path, headers, &good).unwrap();
    let form = ("Content-Type", "application/x-www-form-urlencoded");
    post(EVENT, &[PROTOBUF]).refused(415, "has to be application/json");
    post(EVENT, &[form]).refused(415, "has to be");
    post(TRACES, &[JSON, ("Content-Encoding", "br")]).refused(415, "only gzip");
    post("/v1/logs", &[JSON]).refused(404, "/v1/traces");
    post("/metrics", &[JSON]).refused(405, "takes GET");
    assert_eq!(collector.stored(), "");
}

#[test]
fn a_body_is_bounded_as_sent_decompressed_and_decoded() {
    let collector = Collector::start(&["--max-body-mb", "1"]);
    let large = event(1).to_string() + &" ".repeat(3 << 20);
    collector.post(EVENT, &large).refused(413, "limit of 1 MiB");
    let reply = collector.try_post(EVENT, &[JSON, GZIP], gzip(large));
    reply.unwrap().refused(413, "once decompressed");

    let mut empty_spans = b"\x0a\x85\x80\x80\x02\x12\x80\x80\x80\x02".to_vec();
    empty_spans.extend(b"\x12\x00".repeat(1 << 21));
    let reply = Collector::start(&[]).try_post(TRACES, &[PROTOBUF], empty_spans);
    reply.unwrap().refused(413, "parts");
    assert_eq!(collector.stored(), "");
}

#[test]
fn json_is_bounded_once_parsed() {
    let collector = Collector::start(&[]);
    let empty_resources = "{},".repeat(2_500_000);
    let reply = collector.post_spans(format!("{{\"resourceSpans\":[{empty_resources}{{}}]}}"));
    reply.refused(413, "its parts pass the limit of 160 MiB");
}

#[test]
fn slow_clients_time_out() {
    let collector = Collector::start(&["--timeout", "300ms"]);
    let reply_to = |start: &str| {
        let mut stream = TcpStream::connect(&collector.address).unwrap();
        let mut reply = String::new();
        stream.write_all(start.as_bytes()).unwrap();
        stream.read_to_string(&mut reply).map(|_| reply).unwrap()
    };
    assert!(!reply_to("POST /api/lineage HTTP/1.1\r\nHo").contains("200"));
    assert_has(
        &reply_to(
            "POST /api/lineage HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n{",
        ),
        &["408"],
    );
}

#[test]
fn another_address_needs_a_token_and_a_token_is_needed_once_set() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&["collect", "--dir", "out", "--listen", "0.0.0.0:0"])
        .refused(&["bearer token", "--allow-unauthenticated"]);
    sandbox.write("bad.toml", "log = true\ndorp = []\n");
    sandbox
        .run(&["collect", "--config", "bad.toml"])
        .refused(&["bad.toml:2", "dorp"]);
    sandbox
        .run(&["collect", "--dir", "bad.toml/out"])
        .refused(&["cannot write to"]);
    assert_eq!(sandbox.names(), ["bad.toml"]);
    sandbox.write("token", "sesame\n");
    let collector = Collector::start_in(sandbox, "", &["--token-file", "token"]);
    let status = |value| {
        collector
            .try_post(
                "/api/lineage",
                &[JSON, ("Authorization", value)],
                event(1).to_string(),
            )
            .unwrap()
            .status
    };
    assert_eq!(
        [
            collector.post_event(2).status,
            status("Bearer sesam"),
            status("Basic sesame"),
            status("Bearer sesame")
        ],
        [401, 401, 401, 201]
    );
    assert_eq!(numbers(&collector.stored()), [1].into());
}

#[test]
fn an_empty_token_is_no_setting() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(BINARY);
    command.args(["collect", "--dir", "out", "--listen", "127.0.0.1:0"]);
    finish(command.env("STAINTRACE_TOKEN", ""), b"")
        .refused(&["STAINTRACE_TOKEN has to hold a token"]);
}

#[test]
fn a_span_that_the_readers_would_skip_is_not_acknowledged() {
    let collector = Collector::start(&[]);
    let record = lines_taking_ms([5]);
    let long = "x".repeat(70_000);
    let nested = |levels| (0..levels).fold(json!(1), |inner, _| json!([inner]));
    let with_extra = |extra: Value| {
        let mut span = span("GET", json!([]));
        span["extra"] = extra;
        export("api", &[span])
    };
    let unreadable = [
        record.replacen(
            "task_id\",\"value\":{\"intValue\":\"",
            "task_id\",\"value\":{\"intValue\":\"x",
            1,
        ),
        record.replace(
            "\"seatunnel.task_id\",\"value\":{\"intValue\":\"",
            "\"seatunnel.task_id\",\"value\":{\"intValue\":\"x",
        ),
        record.replace("shop.", &long),
        export("api", &[span(&long, json!([]))]),
        export(&long, &[span("GET", json!([]))]),
        with_extra(nested(122)),
    ];
    for (position, body) in unreadable.iter().enumerate() {
        assert_eq!(collector.post_spans(body).status, 400, "{position}");
    }
    assert_eq!(collector.post_spans(with_extra(nested(121))).body, "{}");
    assert_eq!(collector.sandbox.json(&["out", "--strict"])["records"], 1);
}

#[test]
fn a_large_export_is_taken_by_default() {
    let collector = Collector::start(&[]);
    let large = |number: u64| {
        let mut span = span("GET", json!([pair("body", &"x".repeat(20_000))]));
        span["traceId"] = json!(format!("{number:032x}"));
        span
    };
    let spans = Vec::from_iter((1..=1_000).map(large));
    assert_eq!(collector.post_spans(export("api", &spans)).body, "{}");
    assert_eq!(
        collector.sandbox.json(&["out", "--strict"])["records"],
        1_000
    );
}
