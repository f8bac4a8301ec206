//! What is accepted, what is refused, and what is written for it.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::support::{Collector, JSON, event, numbers};
use crate::support::{Sandbox, assert_has, gzip, lines_taking_ms};

const GZIP: (&str, &str) = ("Content-Encoding", "gzip");

fn span(name: &str, attributes: Value) -> Value {
    json!({"traceId": "ab".repeat(16), "spanId": "cd".repeat(8), "name": name, "attributes": attributes,
        "startTimeUnixNano": "1772438400000000000", "endTimeUnixNano": "1772438400007000000"})
}

fn pair(key: &str, value: &str) -> Value {
    json!({"key": key, "value": {"stringValue": value}})
}

fn export(service: &str, spans: &[Value]) -> String {
    json!({"resourceSpans": [{"resource": {"attributes": [pair("service.name", service)]}, "scopeSpans": [{"spans": spans}]}]}).to_string()
}

#[test]
fn each_route_stores_what_it_acknowledges() {
    let collector = Collector::start(&["--log", "--fsync", "--file-lines", "2"]);
    assert_eq!(collector.post_event(1).status, 201);
    assert_eq!(
        collector
            .try_post(
                "/api/v1/lineage",
                &[JSON, GZIP],
                gzip(format!("{:#}", event(2)))
            )
            .unwrap()
            .status,
        200
    );
    assert_has(
        &collector
            .post(
                "/api/v1/lineage/batch",
                json!([event(3), event(4)]).to_string(),
            )
            .body,
        &["\"successful\":2"],
    );
    let as_curl = [
        ("Content-Type", "application/x-www-form-urlencoded"),
        ("User-Agent", "curl/8"),
    ];
    assert_eq!(
        collector
            .try_post("/api/lineage", &as_curl, event(5).to_string())
            .unwrap()
            .status,
        201
    );
    assert_eq!(
        (numbers(&collector.stored()), collector.files().len()),
        ((1..=5).collect(), 3)
    );
    assert_eq!(
        [
            "received_total{signal=\"lineage\"}",
            "written_total{sink=\"files\"}"
        ]
        .map(|it| collector.metric(it)),
        [5, 5]
    );
    super::support::eventually(|| numbers(&collector.sandbox.read("log")).len() == 5);

    let reply = collector.post(
        "/v1/traces",
        export("shop", &[span("a", json!([])), json!({"name": "no times"})]),
    );
    assert_has(&reply.body, &["\"rejectedSpans\":\"1\"", "no timestamps"]);
    assert_eq!(
        collector.sandbox.json(&["out", "--strict"])["end_to_end"]["max_ms"],
        7
    );
    assert_eq!(collector.post("/v1/traces", "{}").body, "{}");
}

#[test]
fn staintrace_records_go_into_the_engines_layout_and_no_id_chooses_a_path() {
    let (collector, lines) = (Collector::start(&[]), lines_taking_ms([5, 6, 7]));
    let resources: Vec<&str> = lines
        .lines()
        .map(|line| &line[18..line.len() - 2])
        .collect();
    assert_eq!(
        collector
            .post(
                "/v1/traces",
                format!("{{\"resourceSpans\":[{}]}}", resources.join(","))
            )
            .status,
        200
    );
    let (job, files) = (staintrace_simulator::Job::default().id, collector.files());
    assert!(
        files[0]
            .0
            .starts_with(&format!("out/traces/{job}/2026-03-0"))
            && files[0].1 == lines,
        "{files:?}"
    );
    for id in ["../../up", "/tmp/x", "a\\u0000b", "..", &"x".repeat(300)] {
        assert_eq!(
            collector
                .post(
                    "/v1/traces",
                    lines.lines().next().unwrap().replace(&job, id)
                )
                .status,
            200
        );
    }
    assert_eq!(
        (collector.sandbox.names(), collector.files().len()),
        (vec!["log".to_owned(), "out".to_owned()], 2)
    );
    assert_eq!(
        collector.sandbox.json(&["out", "--job", "../../up"])["records"],
        1
    );
}

#[test]
fn nothing_breaks_a_line() {
    let (collector, mut hostile) = (Collector::start(&[]), event(1));
    hostile["job"]["name"] = json!("a\n\r\u{85}\u{2028} \\\" {\u{9b}é€");
    assert_eq!(
        collector
            .post("/api/lineage", format!("\n{hostile:#}\r\n"))
            .status,
        201
    );
    let stored = collector.stored();
    assert_eq!(
        stored
            .matches(['\n', '\r', '\u{85}', '\u{2028}', '\u{9b}'])
            .count(),
        1
    );
    assert_eq!(serde_json::from_str::<Value>(&stored).unwrap(), hostile);
}

#[test]
fn a_bad_request_gets_its_cause_and_stores_nothing() {
    let collector = Collector::start(&["--max-body-mb", "1"]);
    let (good, large) = (
        event(1).to_string(),
        event(1).to_string() + &" ".repeat(3 << 20),
    );
    let protobuf = ("Content-Type", "application/x-protobuf");
    let empty_spans = [
        &b"\x0a\x84\x80\x20\x12\x80\x80\x20"[..],
        &b"\x12\x00".repeat(1 << 18),
    ]
    .concat();
    let cases: [(&str, &[_], Vec<u8>, u16, &str); 19] = [
        (
            "/api/lineage",
            &[JSON],
            "{\"eventTime\":".into(),
            400,
            "not valid JSON",
        ),
        (
            "/api/lineage",
            &[JSON],
            good.repeat(2).into(),
            400,
            "more follows",
        ),
        (
            "/api/lineage",
            &[JSON],
            "[]".into(),
            400,
            "not a JSON object",
        ),
        (
            "/api/lineage",
            &[JSON],
            good.replace("2026-03-02T", "").into(),
            400,
            "eventTime is",
        ),
        (
            "/api/lineage",
            &[JSON],
            good.replace("\"name\"", "\"nom\"").into(),
            400,
            "job.name is missing",
        ),
        (
            "/api/lineage",
            &[JSON],
            b"{\"a\":\"\xff\"}".into(),
            400,
            "not UTF-8",
        ),
        (
            "/api/v1/lineage/batch",
            &[JSON],
            format!("[{good},{{}}]").into(),
            400,
            "event 2: eventTime is missing",
        ),
        (
            "/api/lineage",
            &[JSON, GZIP],
            good.clone().into(),
            400,
            "not valid gzip",
        ),
        (
            "/v1/traces",
            &[JSON],
            "{\"resourceSpans\":7}".into(),
            400,
            "not an OTLP trace export",
        ),
        (
            "/v1/traces",
            &[protobuf],
            b"\x0a\xff".into(),
            400,
            "not an OTLP trace export",
        ),
        (
            "/api/lineage",
            &[protobuf],
            good.clone().into(),
            415,
            "has to be application/json",
        ),
        (
            "/api/lineage",
            &[("Content-Type", "application/x-www-form-urlencoded")],
            good.clone().into(),
            415,
            "has to be",
        ),
        (
            "/v1/traces",
            &[JSON, ("Content-Encoding", "br")],
            "{}".into(),
            415,
            "only gzip",
        ),
        (
            "/api/lineage",
            &[JSON],
            large.clone().into(),
            413,
            "limit of 1 MiB",
        ),
        (
            "/api/lineage",
            &[JSON, GZIP],
            gzip(large),
            413,
            "once decompressed",
        ),
        ("/v1/traces", &[protobuf], empty_spans, 413, "parts"),
        (
            "/v1/traces",
            &[JSON],
            good.clone().into(),
            400,
            "post it to /api/v1/lineage",
        ),
        // Words of the body, which the reply quotes, do not choose its status.
        (
            "/v1/traces",
            &[JSON],
            r#"{"resourceSpans":"the limit of"}"#.into(),
            400,
            "not an OTLP trace export",
        ),
        ("/v1/logs", &[JSON], "{}".into(), 404, "/v1/traces"),
    ];
    for (path, headers, body, status, cause) in cases {
        let reply = collector.try_post(path, headers, body).unwrap();
        assert!(
            reply.status == status && reply.body.contains(cause),
            "{cause}: {reply:?}"
        );
    }
    assert_eq!(
        (
            collector.stored(),
            collector.metric("refused_total{status=\"400\"}")
        ),
        (String::new(), 12)
    );
}

#[test]
fn slow_clients_time_out() {
    let collector = Collector::start(&["--timeout", "300ms"]);
    let reply_to = |start: &str| {
        let (mut stream, mut reply) = (
            TcpStream::connect(&collector.address).unwrap(),
            String::new(),
        );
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
fn the_processor_drops_and_redacts() {
    let sandbox = Sandbox::new();
    let settings = r#"
        drop = ["job=tmp_*", "namespace=scratch", "attribute=url.path=/health*"]
        redact = ["attribute=db.statement", "attribute=sql.query", "job=payroll"]"#;
    sandbox.write("settings.toml", settings);
    let collector = Collector::start_in(sandbox, "", &["--config", "settings.toml"]);
    let events = [("etl", "tmp_1"), ("scratch", "a"), ("etl", "b"), ("etl", "payroll")].into_iter().zip(1..).map(
        |((namespace, name), number)| {
            let (mut event, facets) = (
                event(number),
                json!({"sql": {"_producer": "p", "query": "secret"}, "doc": {"text": format!("about {name}")}}),
            );
            event["job"] = json!({"namespace": namespace, "name": name, "facets": facets});
            event
        },
    );
    assert_eq!(
        collector
            .post(
                "/api/v1/lineage/batch",
                Value::from_iter(events).to_string()
            )
            .status,
        200
    );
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
        assert_eq!(collector.post("/v1/traces", body).status, 200);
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
            .all(|it| !stored.contains(it)),
        "{stored}"
    );
    assert_eq!(
        collector.metric("dropped_total{sink=\"files\",reason=\"filtered\"}"),
        5
    );
}
