//! Jobs of a real SeaTunnel, each with a planted cause.

use serde_json::{Value, json};

use crate::support::*;

fn truths() -> Vec<(String, Value)> {
    let truths: Value =
        serde_json::from_slice(&std::fs::read(testdata("engine/truth.json")).unwrap()).unwrap();
    truths.as_object().unwrap().clone().into_iter().collect()
}

fn traces(job: &str) -> String {
    testdata(&format!("engine/{job}/traces.jsonl.gz"))
}

pub fn client_log(job: &str) -> String {
    testdata(&format!("engine/{job}/client.log"))
}

fn only_job(arguments: &[&str]) -> Value {
    Sandbox::new().json(arguments)["jobs"][0].take()
}

fn kinds(job: &Value) -> Vec<&Value> {
    list(&job["findings"])
        .iter()
        .map(|finding| &finding["kind"])
        .collect()
}

#[test]
fn traces_alone_give_the_limit_and_the_planted_finding() {
    for (name, truth) in truths() {
        let job = only_job(&[&traces(&name)]);
        let limit = if truth["limit"] == "rate_limit" {
            &json!("source")
        } else {
            &truth["limit"]
        };
        assert_eq!(
            [&job["throughput"]["limit"], &job["verdict"]["component"]],
            [limit; 2],
            "{name}"
        );
        // Lanes that read nothing leave no trace.
        let finding = truth
            .get("finding")
            .filter(|&finding| finding != "idle_lanes");
        assert_eq!(kinds(&job), Vec::from_iter(finding), "{name}");
    }
}

#[test]
fn the_log_adds_the_rate_limit_the_idle_lanes_and_the_key() {
    for (name, truth) in truths() {
        let job = only_job(&[&traces(&name), "--job-log", &client_log(&name), "--strict"]);
        assert_eq!(job["throughput"]["limit"], truth["limit"], "{name}");
        assert_eq!(kinds(&job), Vec::from_iter(truth.get("finding")), "{name}");
        assert!(
            truth
                .get("key")
                .is_none_or(|key| *key == job["advice"][0]["key"]),
            "{name}: {}",
            job["advice"]
        );
        let seen = job["throughput"]["rows"].as_f64().unwrap() / truth["rows"].as_f64().unwrap();
        assert!(
            seen == 1.0 || name == "streaming-keeps-up" && seen > 0.9,
            "{name}: {seen}"
        );
    }
}

#[test]
fn a_log_alone_tells_the_sink_from_the_rest() {
    for (name, truth) in truths() {
        let job = only_job(&[&client_log(&name)]);
        let limit = match truth["limit"].as_str().unwrap() {
            _ if name == "two-sinks" => Value::Null,
            // Four tables are too few to show that the rate is even.
            _ if name == "rate-bytes" => json!("source_or_transform"),
            "source" | "transform" => json!("source_or_transform"),
            limit => json!(limit),
        };
        assert_eq!(job["throughput"]["limit"], limit, "{name}");
        assert!(
            name == "streaming-keeps-up" || job["throughput"]["rows"] == truth["rows"],
            "{name}"
        );
    }
}

#[test]
fn findings_name_the_planted_lane_table_sink_and_time() {
    let cases = [
        ("straggler", json!({"task": "1000400010002"})),
        (
            "skewed-splits",
            json!({"task": "1000200010000", "lane": "1000200000000"}),
        ),
        (
            "slow-table-in-turn",
            json!({"table": "postgres.shop.payments"}),
        ),
        ("two-sinks", json!({"tasks": ["1000200010000"]})),
        ("one-lane-of-four", json!({"lanes_used": 1, "lanes": 4})),
        ("locked-table", json!({"ongoing": false, "stage": "sink"})),
    ];
    for (name, keys) in cases {
        let job = only_job(&[&traces(name), "--job-log", &client_log(name)]);
        let finding = &job["findings"][0];
        keys.as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(&finding[key], value, "{finding}"));
        assert!(!list(&finding["examples"]).is_empty());
    }
}

#[test]
fn after_the_state_the_first_sentence_has_the_rate_and_the_limit_in_either_language() {
    let first_line = |name, more: &[&str]| {
        let printed = Sandbox::new()
            .run(&[&["report", &traces(name)], more].concat())
            .ok()
            .stdout;
        let line = printed.lines().next().unwrap();
        line.split_once([',', '，'])
            .unwrap()
            .1
            .trim_start_matches(" at ")
            .to_owned()
    };
    assert_eq!(
        first_line("slow-transform", &[]),
        "820 rows/s, limited by the transform, which is busy 94% of the time."
    );
    assert_eq!(
        first_line("slow-transform", &["--lang=zh"]),
        "820 行/秒，受限于转换，它有 94% 的时间处于忙碌状态。"
    );
    assert_eq!(
        first_line(
            "small-batches",
            &["--job-log", &client_log("small-batches")]
        ),
        "860 rows/s, limited by the sink, whose queue is backed up; the first key to try is batch_size."
    );
    assert_eq!(
        first_line(
            "streaming-keeps-up",
            &["--job-log", &client_log("streaming-keeps-up")]
        ),
        "1,600 rows/s, limited by the source, which the rest of the job keeps up with."
    );
}

#[test]
fn advice_has_the_present_value_the_value_to_try_and_the_evidence() {
    let advice = &only_job(&[
        &traces("small-batches"),
        "--job-log",
        &client_log("small-batches"),
    ])["advice"][0];
    assert_eq!(
        [&advice["key"], &advice["value"], &advice["try"]],
        ["batch_size", "10", "1000"]
    );
    assert_has(
        advice["text"].as_str().unwrap(),
        &["a round trip for every 10 rows"],
    );
    let without_config = only_job(&[&traces("rate-limit")])["advice"].to_string();
    assert_has(&without_config, &["an even 1,000 rows/s", "--job-config"]);
}

#[test]
fn rates_are_the_same_from_any_threads_and_from_summaries_of_parts() {
    let sandbox = Sandbox::new();
    let names = ["straggler", "restored", "slow-table-in-turn", "two-sinks"];
    let lines: Vec<String> = names
        .iter()
        .flat_map(|name| {
            gunzip(&traces(name))
                .lines()
                .map(String::from)
                .collect::<Vec<_>>()
        })
        .collect();
    for part in 0..3 {
        let own: Vec<&str> = lines
            .iter()
            .skip(part)
            .step_by(3)
            .map(String::as_str)
            .collect();
        sandbox.write(&format!("in/{part}.jsonl"), own.join("\n") + "\n");
        sandbox
            .run(&[
                "summarize",
                &format!("in/{part}.jsonl"),
                "-o",
                &format!("{part}.summary"),
            ])
            .ok();
    }
    let rates = |arguments: &[&str]| {
        Vec::from_iter(
            list(&sandbox.json(arguments)["jobs"])
                .iter()
                .map(|job| job["throughput"].clone()),
        )
    };
    let expected = rates(&["in", "--threads", "1"]);
    assert!(expected.len() == names.len() && expected.iter().all(Value::is_object));
    assert_eq!(rates(&["in", "--threads", "7"]), expected);
    assert_eq!(rates(&["2.summary", "0.summary", "1.summary"]), expected);
}

#[test]
fn a_stored_summary_keeps_its_rates_and_one_without_says_that_they_are_unknown() {
    assert_eq!(
        only_job(&[&testdata("summaries/v1-rates.summary")])["throughput"],
        only_job(&[&traces("straggler")])["throughput"]
    );
    for job in list(&Sandbox::new().json(&[&testdata("summaries/v1.summary")])["jobs"]) {
        assert_eq!(job["throughput"], Value::Null);
        assert!(
            list(&job["notes"])
                .iter()
                .any(|note| note["kind"] == "rates_unknown")
        );
    }
}

#[test]
fn a_filter_does_not_make_lanes_look_idle() {
    let job = only_job(&[
        &traces("slow-sink-x4"),
        "--job-log",
        &client_log("slow-sink-x4"),
        "--task",
        "1000500010003",
    ]);
    assert_eq!(
        (kinds(&job), list(&job["throughput"]["lanes"]).len()),
        (vec![], 1)
    );

    let sandbox = Sandbox::new();
    sandbox
        .run(&[
            "summarize",
            &traces("slow-sink-x4"),
            "--task",
            "1000500010003",
            "-o",
            "one.summary",
        ])
        .ok();
    let saved =
        &sandbox.json(&["one.summary", "--job-log", &client_log("slow-sink-x4")])["jobs"][0];
    assert_eq!(saved["verdict"], job["verdict"]);
    assert_has(
        job["verdict"]["text"].as_str().unwrap(),
        &["that the filter kept"],
    );
}

fn gunzip(path: &str) -> String {
    std::io::read_to_string(flate2::read::MultiGzDecoder::new(
        std::fs::File::open(path).unwrap(),
    ))
    .unwrap()
}
