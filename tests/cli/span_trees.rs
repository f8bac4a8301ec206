//! Which span a trace waited for, where ids are shared, work is asynchronous, or clocks differ.

use serde_json::{Value, json};

use crate::spans::{request, span};
use crate::support::{Sandbox, assert_has, list};

const SERVER: u8 = 2;
const CLIENT: u8 = 3;
const PRODUCER: u8 = 4;
const CONSUMER: u8 = 5;

fn of_kind(kind: u8, ids: [u64; 2], name: &str, times_ms: [u64; 2]) -> Value {
    let mut span = span(1, ids, name, times_ms);
    span["kind"] = json!(kind);
    span
}

fn with_services(services: &[(&str, &[Value])]) -> Sandbox {
    let sandbox = Sandbox::new();
    let requests = services
        .iter()
        .map(|(service, spans)| request(service, spans));
    sandbox.write("in", String::from_iter(requests));
    sandbox
}

/// Each stage with its milliseconds.
pub fn critical_path(report: &Value) -> Value {
    let time = |stage: &Value| {
        (
            stage["name"].as_str().unwrap().to_owned(),
            stage["latency"]["max_ms"].clone(),
        )
    };
    list(&report["stages"]).iter().map(time).collect()
}

#[test]
fn a_server_that_shares_its_clients_id_is_its_child() {
    let front = [
        span(1, [1, 0], "page", [0, 200]),
        of_kind(CLIENT, [2, 1], "ask", [20, 180]),
    ];
    for parent_of_server in [0, 1] {
        let back = [
            of_kind(SERVER, [2, parent_of_server], "answer", [30, 170]),
            span(1, [3, 2], "query", [50, 150]),
        ];
        let report = with_services(&[("back", &back), ("front", &front)]).json(&["in"]);
        assert_eq!(
            critical_path(&report),
            json!({"front: page": 40, "front: ask": 20, "back: answer": 40, "back: query": 100})
        );
    }
}

#[test]
fn a_consumer_is_waited_for_only_if_it_ends_in_time() {
    let front = [
        span(1, [1, 0], "order", [0, 100]),
        of_kind(PRODUCER, [2, 1], "send", [10, 15]),
        span(1, [3, 1], "save", [15, 90]),
    ];
    let path_until = |end_ms| {
        let worker = [of_kind(CONSUMER, [4, 1], "handle", [20, end_ms])];
        critical_path(&with_services(&[("front", &front), ("worker", &worker)]).json(&["in"]))
    };
    assert_eq!(
        path_until(5_000),
        json!({"front: order": 20, "front: send": 5, "front: save": 75})
    );
    assert_eq!(path_until(95)["worker: handle"], 75);
}

#[test]
fn a_server_on_another_clock_is_moved_into_its_call_and_the_report_says_so() {
    let front = [of_kind(CLIENT, [1, 0], "call", [500, 600])];
    for start_ms in [100, 900] {
        let back = [
            of_kind(SERVER, [2, 1], "serve", [start_ms, start_ms + 60]),
            span(1, [3, 2], "query", [start_ms + 10, start_ms + 50]),
        ];
        let sandbox = with_services(&[("front", &front), ("back", &back)]);
        sandbox.run(&["summarize", "in", "-o", "saved"]).ok();
        for path in ["in", "saved"] {
            let report = sandbox.json(&[path]);
            assert_eq!(
                critical_path(&report),
                json!({"front: call": 40, "back: serve": 20, "back: query": 40})
            );
            assert_has(&report["jobs"][0]["notes"].to_string(), &["clock_skew"]);
        }
        assert_has(
            &sandbox.run(&["show", "1", "in"]).ok().stdout,
            &["clock skew: moved by"],
        );
    }
}
