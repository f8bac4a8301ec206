//! General OTLP traces, simulated. `tests/producers` has the real SDK's.

use serde_json::{Value, json};

use crate::support::{MS, Sandbox, assert_has, lines_taking_ms, list, named};

pub fn span(trace: u64, [id, parent]: [u64; 2], name: &str, [from_ms, to_ms]: [u64; 2]) -> Value {
    let time = |ms: u64| (1_772_438_400_000 * MS + (trace * 1_000 + ms) * MS).to_string();
    json!({
        "traceId": format!("{trace:032x}"), "spanId": format!("{id:016x}"), "name": name,
        "parentSpanId": if parent == 0 { String::new() } else { format!("{parent:016x}") },
        "startTimeUnixNano": time(from_ms), "endTimeUnixNano": time(to_ms),
    })
}

pub fn request(service: &str, spans: &[Value]) -> String {
    let resource =
        json!({"attributes": [{"key": "service.name", "value": {"stringValue": service}}]});
    format!(
        "{}\n",
        json!({"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]})
    )
}

/// 200 traces of 40 ms in two files. `geo` is slow in every tenth, and fails in one.
fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut front = String::new();
    let mut back = String::new();
    for trace in 1..=200 {
        let delay = if trace % 10 == 0 { 100 } else { 0 };
        front += &request("front", &[span(trace, [1, 0], "GET /", [0, 40 + delay])]);
        let mut geo = span(trace, [3, 1], "geo", [5, if delay > 0 { 135 } else { 20 }]);
        if trace == 7 {
            geo["status"] = json!({"code": "STATUS_CODE_ERROR", "message": "no <route>"});
            geo["events"] = json!([{"name": "retry", "timeUnixNano": geo["startTimeUnixNano"]}]);
        }
        back += &request("back", &[span(trace, [2, 1], "user", [5, 35]), geo]);
    }
    sandbox.write("in/front.jsonl", front);
    sandbox.write("in/back.jsonl", &back);
    sandbox.write("in/back-again.jsonl", back);
    sandbox
}

#[test]
fn traces_are_joined_across_files_and_ranked_along_the_critical_path() {
    let sandbox = shop();
    let report = sandbox.json(&["in"]);
    assert_eq!(
        json!([report["kind"], report["records"], report["failed"]]),
        json!(["otlp", 200, 1])
    );
    assert_eq!(
        json!([
            report["end_to_end"]["p50_ms"],
            report["end_to_end"]["max_ms"]
        ]),
        json!([40, 140])
    );
    let shares = |name| {
        ["share", "tail_share"].map(|key| named(&report["stages"], name)[key].as_f64().unwrap())
    };
    assert_eq!(
        ["back: user", "back: geo", "front: GET /"].map(shares),
        [[0.54, -0.3], [0.26, 1.3], [0.2, 0.0]]
    );
    let job = &report["jobs"][0];
    assert_eq!(
        json!([job["id"], job["verdict"]["component"]]),
        json!(["front", "back: geo"])
    );
    assert_eq!(
        json!([job["findings"][0]["span"], job["findings"][0]["message"]]),
        json!(["back: geo", "no <route>"])
    );
    assert_eq!(list(&job["findings"]).len(), 1);

    for threads in ["1", "7"] {
        assert_eq!(sandbox.json(&["in", "--threads", threads]), report);
    }
    sandbox.run(&["summarize", "in", "-o", "saved"]).ok();
    assert_eq!(sandbox.json(&["saved"])["jobs"], report["jobs"]);
}

#[test]
fn the_other_commands_take_traces() {
    let sandbox = shop();
    assert_has(
        &sandbox.run(&["show", "7", "in"]).ok().stdout,
        &[
            "front: GET /",
            "    back: geo",
            "ERROR no <route>",
            "• retry",
        ],
    );
    assert_has(
        &sandbox.run(&["slowest", "in"]).ok().stdout,
        &["service", "back: geo 130 ms"],
    );
    assert_eq!(
        sandbox
            .run(&["check", "in", "--max", "back: geo.max=129ms"])
            .code,
        1
    );
    assert_eq!(
        sandbox
            .run(&["check", "in", "--max-error-rate", "0.4%"])
            .code,
        1
    );
    assert_eq!(
        sandbox.json(&["in", "--skip-warmup", "50s"])["records"],
        150
    );
    let csv = sandbox
        .run(&["export", "in", "--format", "csv"])
        .ok()
        .stdout;
    let ids: Vec<&str> = csv
        .lines()
        .skip(1)
        .map(|row| row.split(',').nth(1).unwrap())
        .collect();
    assert!(ids.len() == 200 && ids.is_sorted());
}

#[test]
fn one_run_times_one_kind_and_names_the_others() {
    let sandbox = shop();
    sandbox
        .run(&["summarize", "in", "-o", "spans.summary"])
        .ok();
    sandbox.write("in/rows.jsonl", lines_taking_ms([5, 6]));
    sandbox.run(&["summarize", "in", "-o", "rows.summary"]).ok();
    for (paths, left_out) in [
        (&["in"][..], 1_000),
        (&["spans.summary", "rows.summary"], 200),
    ] {
        let report = sandbox.json(paths);
        assert_eq!(
            json!([
                report["kind"],
                report["records"],
                report["input"]["left_out"]
            ]),
            json!(["staintrace", 2, {"otlp": left_out}])
        );
        assert_eq!(
            sandbox.json(&[paths, &["--kind", "otlp"]].concat())["records"],
            200
        );
    }
    sandbox
        .run(&["report", "in", "--kind", "spark"])
        .refused(&["none of kind spark, only staintrace and otlp"]);
}

#[test]
fn thousands_of_span_names_fit_the_page() {
    let sandbox = Sandbox::new();
    let trace = |id: u64| {
        let query = span(
            id,
            [2, 1],
            &format!("SELECT * FROM a_rather_long_table_name WHERE id = {id}"),
            [1, 2 + id % 50],
        );
        request(
            "db",
            &[
                span(id, [1, 0], &format!("GET /orders/{id}"), [0, 60]),
                query,
            ],
        )
    };
    sandbox.write("in", (1..=4_000).map(trace).collect::<String>());
    let report = sandbox
        .run(&["report", "in", "-o", "page.html", "--json", "-"])
        .json();
    assert!(sandbox.read("page.html").len() <= 2_000_000);
    let shares: f64 = list(&report["stages"])
        .iter()
        .map(|stage| stage["share"].as_f64().unwrap())
        .sum();
    assert!(
        (shares - 1.0).abs() < 1e-9
            && named(&report["stages"], "(other spans)")["share"].as_f64() > Some(0.0)
    );
}
