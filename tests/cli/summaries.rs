//! Saved summaries in place of traces.

use std::fs;
use std::io::Read;
use std::process::Command;

use serde_json::Value;
use staintrace_simulator::{Cause, Job, Shape};

use crate::support::*;

fn figures(mut report: Value) -> Value {
    report.as_object_mut().unwrap().remove("input");
    report
}

/// Two jobs, spread over the directories `in/0` to `in/2`.
fn in_three_parts() -> Sandbox {
    let sandbox = Sandbox::new();
    let incident = Job {
        cause: Cause::Incident {
            start_s: 90.0,
            end_s: 120.0,
            factor: 20.0,
        },
        sample_interval: 40,
        ..Job::default()
    };
    let skewed = Job {
        id: "skewed".into(),
        cause: Cause::ClockSkew {
            lane: 1,
            offset_ms: -40.0,
        },
        shape: Shape::TwoQueues,
        tick_ns: 1,
        ..Job::default()
    };
    for job in [incident, skewed] {
        for (index, rows) in job.simulate().chunks(700).enumerate() {
            sandbox.write(
                &format!("in/{}/{}-{index}.jsonl", index % 3, job.id),
                lines(&job, rows),
            );
        }
    }
    sandbox.write("in/1/damaged.jsonl", "junk\n".repeat(9));
    sandbox
}

#[test]
fn merged_parts_give_the_figures_and_the_diagnosis_of_the_whole() {
    let sandbox = in_three_parts();
    fs::create_dir(sandbox.path("parts")).unwrap();
    for part in ["0", "1", "2"] {
        sandbox
            .run(&[
                "summarize",
                &format!("in/{part}"),
                "-o",
                &format!("parts/{part}"),
            ])
            .ok();
    }
    sandbox
        .run(&["summarize", "parts/2", "parts/0", "-o", "two"])
        .ok();
    let whole = figures(sandbox.json(&["in"]));
    assert_eq!(
        [&whole["skipped"], &whole["jobs"][0]["findings"][0]["kind"]],
        [&Value::from(9), &Value::from("incident")]
    );
    let joined = ["0", "1", "2"]
        .map(|part| fs::read(sandbox.path(&format!("parts/{part}"))).unwrap())
        .concat();
    let piped = sandbox
        .pipe(&joined, &["report", "-", "--json", "-"])
        .json();
    for report in [
        sandbox.json(&["parts"]),
        sandbox.json(&["two", "in/1"]),
        piped,
    ] {
        assert!(figures(report) == whole);
    }
    for (input, threads, output) in [("in", "1", "a"), ("in", "16", "b"), ("parts", "2", "c")] {
        sandbox
            .run(&["summarize", input, "--threads", threads, "-o", output])
            .ok();
        assert!(fs::read(sandbox.path(output)).unwrap() == fs::read(sandbox.path("a")).unwrap());
    }
}

#[test]
fn a_summary_answers_what_it_can_and_refuses_the_rest() {
    let sandbox = in_three_parts();
    sandbox.run(&["summarize", "in", "-o", "in/saved"]).ok();
    assert_eq!(sandbox.json(&["in"])["input"]["summaries"], 0);
    let id = sandbox.json(&["in"])["slowest"][0]["trace_id"]
        .as_str()
        .unwrap()
        .to_owned();
    for command in [
        &["slowest"][..],
        &["show", &id],
        &["slowest", "--job", "skewed"],
    ] {
        let [saved, traces] =
            ["in/saved", "in"].map(|input| sandbox.run(&[command, &[input]].concat()).ok().stdout);
        assert_eq!(saved, traces);
    }
    for command in [
        &["report", "--table", "shop.orders"][..],
        &["report", "--skip-warmup", "5s"],
        &["slowest", "-n", "101"],
        &["export", "--format", "csv"],
    ] {
        sandbox
            .run(&[command, &["in/saved"]].concat())
            .refused(&["is a summary"]);
    }
    sandbox
        .run(&["report", "in/saved", "--job", "other"])
        .refused(&["skewed"]);
    sandbox
        .run(&["summarize", "in", "--skip-warmup", "5s", "-o", "warm"])
        .ok();
    let (_, compared) = sandbox.check(&["in", "--skip-warmup=5000ms", "--baseline=warm"]);
    assert_eq!(compared["checks"][0]["status"], "pass");
}

#[test]
fn a_damaged_or_newer_summary_is_an_error() {
    let sandbox = Sandbox::new();
    let saved = fs::read(testdata("summaries/v1.summary")).unwrap();
    let mut text = String::new();
    flate2::read::MultiGzDecoder::new(&saved[..])
        .read_to_string(&mut text)
        .unwrap();
    let mut flipped = saved.clone();
    flipped[saved.len() - 6] ^= 1;
    let cases = [
        (saved[..saved.len() / 2].to_vec(), "is damaged"),
        (flipped, "is damaged"),
        (
            gzip(text.replacen("\"tick_ns\":1", "\"tick_ns\":7", 1)),
            "a clock is unknown",
        ),
        (
            gzip(text.replacen("\"end_to_end\":[", "\"end_to_end\":[99999999", 1)),
            "contradicts itself",
        ),
        (
            gzip("{\"staintrace_summary\":2}\nanything"),
            "use a newer staintrace",
        ),
    ];
    for (bytes, reason) in cases {
        sandbox.write("bad", bytes);
        sandbox
            .run(&["report", "bad", &testdata("edge")])
            .refused(&["the summary bad", reason]);
    }
}

/// Runs in the repository, since the summaries there name their files by paths from its root.
fn json_from_root(arguments: &[&str]) -> Value {
    let mut command = Command::new(BINARY);
    command.current_dir(testdata(".."));
    command.args(arguments).args(["--json", "-"]);
    finish(&mut command, b"").json()
}

/// The file was written by version 1 of the format, and is never made again.
#[test]
fn the_first_format_still_opens_whole() {
    let report = |paths: &[&str]| json_from_root(&[&["report"], paths].concat());
    let (saved, traces) = (
        ["testdata/summaries/v1.summary"],
        ["testdata/demo", "testdata/edge"],
    );
    // Some files of `edge/` share a record, which that release counted each time.
    let count = |report: Value| {
        report["records"].as_u64().unwrap() + report["input"]["repeats"].as_u64().unwrap()
    };
    assert_eq!(count(report(&saved)), count(report(&traces)));
    let of_demo =
        |paths: &[&str]| report(&[paths, &["--job", "orders_sync"]].concat())["jobs"].take();
    assert!(of_demo(&saved) == of_demo(&traces));
}

/// As above, for the keys that the other kinds add.
#[test]
fn the_first_format_of_every_kind_still_opens_whole() {
    for (kind, input) in [
        ("spark", "testdata/spark/events"),
        ("otlp", "testdata/otlp"),
        ("openlineage", "testdata/openlineage"),
    ] {
        let saved = format!("testdata/summaries/v1-{kind}.summary");
        let report = json_from_root(&["report", &saved]);
        assert!(
            report["kind"] == kind
                && figures(report) == figures(json_from_root(&["report", input])),
            "{kind}"
        );
    }
    assert_eq!(
        json_from_root(&["lineage", "testdata/summaries/v1-openlineage.summary"]),
        json_from_root(&["lineage", "testdata/openlineage"])
    );
}
