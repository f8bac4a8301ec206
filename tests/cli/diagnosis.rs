//! The diagnosis as users get it. Its accuracy is scored in `src/kinds/seatunnel/`.

#[path = "../../writer/examples/pipeline/job.rs"]
mod pipeline;

use clap::Parser;
use serde_json::{Value, json};
use staintrace_simulator::{Cause, Job};

use crate::support::*;

fn with_cause(cause: Cause) -> (Sandbox, Job) {
    let sandbox = Sandbox::new();
    let job = Job {
        cause,
        duration_s: 300.0,
        ..Job::default()
    };
    sandbox.add_job("in", &job);
    (sandbox, job)
}

#[test]
fn the_first_sentence_names_the_cause() {
    let cases = [
        (Cause::None, "No traced stage limits this job."),
        (
            Cause::SlowSink { factor: 15.0 },
            "The sink is the bottleneck: at 14.9 ms a row",
        ),
        (
            Cause::SlowTransform { factor: 30.0 },
            "The transform adds latency",
        ),
        (
            Cause::BatchFlush {
                rows: 317,
                factor: 15.0,
            },
            "The sink is the bottleneck: it only buffers",
        ),
        (
            Cause::SlowTable {
                table: 3,
                factor: 80.0,
            },
            "The sink is the bottleneck: table 仓库.shipments is",
        ),
    ];
    for (cause, start) in cases {
        let printed = with_cause(cause).0.run(&["report", "in"]).ok().stdout;
        assert!(printed.starts_with(start), "{printed}");
    }
}

#[test]
fn findings_have_their_own_keys_and_examples_that_are_in_the_file() {
    let cases = [
        (
            Cause::Straggler {
                lane: 1,
                factor: 15.0,
            },
            json!({"kind": "straggler", "task": "1000300010001"}),
        ),
        (
            Cause::SlowTable {
                table: 0,
                factor: 9.0,
            },
            json!({"kind": "slow_table", "table": "shop.orders"}),
        ),
        (
            Cause::Incident {
                start_s: 60.0,
                end_s: 90.0,
                factor: 20.0,
            },
            json!({"kind": "incident", "start": "2026-03-02T08:01:00Z"}),
        ),
        (
            Cause::PeriodicStall {
                period_s: 20.0,
                stall_s: 2.0,
            },
            json!({"kind": "periodic", "stage": "queue"}),
        ),
        (
            Cause::Drift { factor: 5.0 },
            json!({"kind": "drift", "stage": "sink"}),
        ),
        (
            Cause::ClockSkew {
                lane: 0,
                offset_ms: -50.0,
            },
            json!({"kind": "clock_skew", "task": "1000200010000", "offset_ms": -50}),
        ),
        (
            Cause::DroppedRows {
                table: 1,
                share: 0.2,
            },
            json!({"kind": "errors", "table": "shop.customers"}),
        ),
    ];
    for (cause, keys) in cases {
        let sandbox = with_cause(cause).0;
        let report = sandbox.json(&["in"]);
        let [finding] = list(&report["jobs"][0]["findings"]) else {
            panic!("{}", report["jobs"][0]["findings"])
        };
        keys.as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(&finding[key], value, "{finding}"));
        let example = &finding["examples"][0];
        let file = sandbox.read(example["file"].as_str().unwrap());
        let line = file
            .lines()
            .nth(example["line"].as_u64().unwrap() as usize - 1)
            .unwrap();
        assert!(line.contains(example["trace_id"].as_str().unwrap()));
        let chinese = &sandbox.json(&["in", "--lang", "zh"])["jobs"][0]["findings"][0];
        assert!(
            ["text", "advice"]
                .iter()
                .all(|key| chinese[key].as_str().unwrap().ends_with('。')),
            "{chinese}"
        );
    }
}

#[test]
fn a_task_mapping_names_the_slow_worker() {
    let sandbox = Sandbox::new();
    let job = Job {
        cause: Cause::Straggler {
            lane: 1,
            factor: 6.0,
        },
        duration_s: 200.0,
        ..Job::default()
    };
    let text = lines(&job, &job.simulate());
    sandbox.write(
        "in/x.jsonl",
        text.clone() + &text.replace("10003000", "10009000"),
    );
    let item = |task: i64, worker: &str| json!({"taskId": task, "pipelineId": 1, "worker": worker});
    let items = [
        item(1_000_300_010_001, "db-2:5801"),
        item(1_000_900_010_001, "db-2:5801"),
        item(1_000_200_010_000, "db-1:5801"),
    ];
    sandbox.write(
        "names.json",
        json!({"jobId": 1_039_019_685_871_353_999_u64, "items": items}).to_string(),
    );
    sandbox.write(
        "other.json",
        json!({"jobId": "7", "items": items}).to_string(),
    );

    assert_eq!(list(&sandbox.json(&["in"])["jobs"][0]["findings"]).len(), 2);
    let report = sandbox.json(&["in", "--task-names", "names.json"]);
    let [finding] = list(&report["jobs"][0]["findings"]) else {
        panic!()
    };
    assert_eq!(
        (&finding["worker"], list(&finding["tasks"]).len()),
        (&json!("db-2:5801"), 2)
    );
    assert_has(
        &sandbox
            .run(&["report", "in", "--task-names", "other.json"])
            .ok()
            .stderr,
        &["is for job 7"],
    );
    sandbox.write(
        "ended.json",
        json!({"jobId": "1039019685871353999", "items": []}).to_string(),
    );
    assert_has(
        &sandbox
            .run(&["report", "in", "--task-names", "ended.json"])
            .ok()
            .stderr,
        &["names no worker"],
    );
    sandbox
        .run(&["report", "in", "--task-names", "in/x.jsonl"])
        .refused(&["not a task-mapping reply"]);
    sandbox
        .run(&[
            "report",
            "in",
            "--task-names",
            "names.json",
            "--json",
            "names.json",
        ])
        .refused(&["one of the inputs"]);
}

/// Real threads and a real clock. A busy machine can add true findings, so only the planted one is asked for.
#[test]
fn causes_planted_in_the_writers_example_are_named() {
    let cases = [
        (
            "--slow-sink",
            json!({"component": "sink", "backpressure": true}),
            Value::Null,
        ),
        (
            "--slow-transform",
            json!({"component": "transform"}),
            Value::Null,
        ),
        (
            "--slow-task=2",
            json!({"component": "sink"}),
            json!({"kind": "straggler", "task": "1000300010002"}),
        ),
        (
            "--slow-table=shop.stock",
            json!({"component": "sink"}),
            json!({"kind": "slow_table", "table": "shop.stock"}),
        ),
    ];
    let has = |found: &Value, keys: &Value| {
        keys.as_object()
            .unwrap()
            .iter()
            .all(|(key, value)| found[key] == *value)
    };
    let check = |(flag, verdict, finding): &(&str, Value, Value)| {
        let sandbox = Sandbox::new();
        pipeline::run(&pipeline::Options::parse_from([
            "pipeline",
            sandbox.path("out").to_str().unwrap(),
            flag,
        ]))
        .unwrap();
        let job = &sandbox.json(&["out", "--strict"])["jobs"][0];
        assert!(has(&job["verdict"], verdict), "{flag}: {}", job["verdict"]);
        assert_eq!(job["throughput"]["limit"], verdict["component"], "{flag}");
        assert!(
            finding.is_null()
                || list(&job["findings"])
                    .iter()
                    .any(|found| has(found, finding)),
            "{flag}: {}",
            job["findings"]
        );
    };
    std::thread::scope(|scope| {
        cases
            .iter()
            .for_each(|case| _ = scope.spawn(|| check(case)))
    });
}
