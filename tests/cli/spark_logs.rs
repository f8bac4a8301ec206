//! Spark's progress as other programs pass it on, and logs that do not show a whole run. All are simulated.

use serde_json::{Value, json};

use crate::spark::{event, job_of, kinds, progress, slow_down};
use crate::support::{Sandbox, assert_has, json_lines, list};

fn report_of(text: &str) -> Value {
    Sandbox::new()
        .pipe(text.as_bytes(), &["report", "-", "--strict", "--json", "-"])
        .json()
}

#[test]
fn pythons_bare_nan_and_infinity_are_rates_that_are_unknown() {
    let mut batches = Vec::from_iter((0..4).map(progress));
    for (batch, word) in batches.iter_mut().zip(["NaN", "Infinity", "-Infinity"]) {
        batch["name"] = json!("NaN, Infinity");
        batch["processedRowsPerSecond"] = json!(format!("<{word}>"));
    }
    for text in [json_lines(&batches), format!("{:#}", json!(batches))] {
        let report = report_of(&text.replace("\"<", "").replace(">\"", ""));
        assert_eq!(
            json!([report["records"], report["jobs"][0]["name"]]),
            json!([4, "NaN, Infinity"])
        );
    }
}

#[test]
fn a_driver_log_is_read_behind_any_prefix_and_across_blocks() {
    let airflow = |line: usize, text: &str| {
        format!(
            "[2026-03-02T08:00:{:02}.{line}+0000] {{spark_submit.py:645}} INFO - {}\n",
            line % 60,
            text.trim()
        )
    };
    let syslog = |line: usize, text: &str| {
        format!(
            "Mar {:>2} 08:00:00 edge-1 driver[77]: {text}\r\n",
            line % 28
        )
    };
    let said = |number| {
        format!(
            "INFO ProgressReporter: Streaming query made progress: {:#}\n",
            progress(number)
        )
    };
    let log = String::from_iter((0..400).map(said));
    for prefix in [&airflow as &dyn Fn(usize, &str) -> String, &syslog] {
        let text = String::from_iter(
            log.lines()
                .enumerate()
                .map(|(line, text)| prefix(line, text)),
        );
        assert!(text.len() > 500_000);
        let report = report_of(&text);
        assert_eq!(
            json!([report["records"], report["input"]["lines"]]),
            json!([400, log.lines().count()])
        );
        assert_eq!(
            report["slowest"][0]["line"],
            1 + 6 * said(0).lines().count()
        );
    }
}

#[test]
fn the_events_of_other_listeners_are_no_damage() {
    let batch = event("QueryProgressEvent", json!({"progress": progress(0)}));
    let text = format!(
        "{{\"Event\":\"VendorHeader\",\"Rollover\":0}}\n{batch}\n{{\"Event\":\"com.example.Audit\"}}\n"
    );
    assert_eq!(report_of(&text)["records"], 1);
    let broken = text + &event("QueryProgressEvent", json!({"progress": "none"}));
    assert_eq!(
        Sandbox::new()
            .pipe(broken.as_bytes(), &["report", "-", "--strict"])
            .code,
        2
    );
}

#[test]
fn a_query_that_mostly_waits_is_not_falling_behind() {
    let findings_with_batches_every = |seconds: u64| {
        let batch = |number: u64| {
            let mut batch = progress(number * seconds);
            batch["batchId"] = json!(number);
            batch["inputRowsPerSecond"] = json!(9_000.0);
            slow_down(&mut batch, "addBatch", 490);
            batch
        };
        kinds(&job_of(&Vec::from_iter((0..30).map(batch)))["findings"]).join(" ")
    };
    assert_eq!(
        [1, 60].map(findings_with_batches_every),
        ["falling_behind", ""]
    );
}

#[test]
fn the_first_batch_of_a_compacted_log_is_no_warm_up() {
    let start = json!({"id": "q-1", "runId": "run-1", "name": "orders", "timestamp": "2026-03-02T08:00:00.000Z"});
    let mut batches = Vec::from_iter((900..930).map(progress));
    slow_down(&mut batches[0], "addBatch", 5_000);
    let report = report_of(&(event("QueryStartedEvent", start) + "\n" + &json_lines(&batches)));
    let job = &report["jobs"][0];
    assert_eq!(kinds(&job["findings"]), ["slow_batch"]);
    assert!(!kinds(&job["notes"]).contains(&"warm_up"));
}

#[test]
fn a_query_that_died_is_exported_as_failed() {
    let death =
        json!({"id": "q-1", "runId": "run-1", "exception": "java.io.IOException: disk full"});
    let text = json_lines(&[progress(0), progress(1)]) + &event("QueryTerminatedEvent", death);
    let export = Sandbox::new()
        .pipe(text.as_bytes(), &["export", "-", "--format", "openlineage"])
        .ok();
    let events = Value::from_iter(
        export
            .stdout
            .lines()
            .map(|line| line.parse::<Value>().unwrap()),
    );
    let types = Vec::from_iter(list(&events).iter().map(|event| &event["eventType"]));
    assert_eq!(types, ["START", "FAIL"]);
    assert_has(
        &events[1]["run"]["facets"]["errorMessage"].to_string(),
        &["disk full"],
    );
}

#[test]
fn a_driver_log_is_read_from_the_json_logs_of_airflow_and_journald() {
    let said = |number| {
        format!(
            "INFO ProgressReporter: Streaming query made progress: {:#}",
            progress(number)
        )
    };
    let airflow = |line: &str| {
        format!(
            "{{\"timestamp\":\"2026-03-02T08:00:00Z\",\"level\":\"info\",\"event\":{},\"logger\":\"task\"}}\n",
            json!(line.trim())
        )
    };
    let line_by_line = (0..5).map(|number| String::from_iter(said(number).lines().map(airflow)));
    let whole = (0..5).map(|number| format!("{}\n", json!({"MESSAGE": said(number)})));
    for text in [String::from_iter(line_by_line), String::from_iter(whole)] {
        assert_eq!(report_of(&text)["records"], 5);
    }
}

#[test]
fn a_damaged_report_behind_prefixes_is_one_fault() {
    let log = String::from_iter((0..3).flat_map(|number| {
        let report = format!("Streaming query made progress: {:#}", progress(number));
        Vec::from_iter(
            report
                .lines()
                .map(|line| format!("[08:00] INFO - {line}\n")),
        )
    }));
    for (sound, damaged) in [
        ("progress: {", "progress: { stray words"),
        ("\"timestamp\":", "\"timestamp\""),
        ("{\n", "{\nanother program's line\n"),
    ] {
        let text = log.replacen(sound, damaged, 1);
        let run = Sandbox::new().pipe(text.as_bytes(), &["report", "-", "--json", "-"]);
        let report = run.json();
        let counts = json!([report["records"], report["skipped"]]);
        assert_eq!(counts, json!([2, 1]), "{damaged}");
    }
}

#[test]
fn a_query_that_recovered_ranks_below_one_that_is_down() {
    let mut text = String::new();
    for (query, batches) in [("busy", 60), ("down", 5)] {
        for number in 0..batches {
            let mut batch = progress(number);
            batch["id"] = json!(query);
            batch["name"] = json!(query);
            batch["runId"] = json!(format!("{query}-{}", u8::from(number >= 5)));
            slow_down(&mut batch, "addBatch", batches * 10);
            text += &format!("{batch}\n");
        }
        let ids = json!({"id": query, "runId": format!("{query}-0"), "exception": "disk full"});
        text += &(event("QueryTerminatedEvent", ids) + "\n");
    }
    let printed = Sandbox::new()
        .pipe(text.as_bytes(), &["report", "-"])
        .ok()
        .stdout;
    assert!(printed.find("down") < printed.find("busy"), "{printed}");
    let report = report_of(&text);
    let recovered = crate::support::named(&report["jobs"], "busy");
    assert!(
        !recovered["verdict"]["text"]
            .as_str()
            .unwrap()
            .contains("failed")
    );
    assert_has(&recovered["findings"].to_string(), &["has recovered"]);
}

#[test]
fn a_python_error_is_whole_in_a_driver_log_wherever_the_blocks_end() {
    let frames = "  File \"job.py\", line 7, in write\n    raise ValueError(reason)\n".repeat(3);
    let exception = format!(
        "Py4JException: Return Message: Traceback (most recent call last):\n{frames}ValueError: no such shop\n SQLSTATE: 39000\n\tat py4j.Protocol"
    );
    let failure = format!(
        "26/03/02 08:00:09 ERROR Stream: Query orders [id = q-1, runId = run-1] terminated with error\n{exception}\n"
    );
    let in_event_log = event(
        "QueryTerminatedEvent",
        json!({"id": "q-1", "runId": "run-1", "exception": exception}),
    );
    for padding in (146_800..147_400).step_by(100) {
        let log = format!(
            "INFO {}\nINFO ready\n{failure}{}INFO progress: {}\n",
            "x".repeat(padding),
            "INFO more\n".repeat(200),
            progress(0)
        );
        for text in [log.clone(), log + &in_event_log] {
            let report = Sandbox::new()
                .pipe(text.as_bytes(), &["report", "-", "--json", "-"])
                .json();
            assert_eq!(
                report["jobs"][0]["findings"][0]["message"],
                "ValueError: no such shop"
            );
        }
    }
}

#[test]
fn a_backlog_that_grows_behind_a_limit_on_each_trigger_is_found() {
    let kinds_with = |backlog: fn(u64) -> u64| {
        let batches = Vec::from_iter((0..20).map(|number| {
            let mut batch = progress(number);
            batch["sources"][0]["metrics"] =
                json!({"maxOffsetsBehindLatest": backlog(number).to_string()});
            batch
        }));
        crate::states::kinds(&report_of(&json_lines(&batches))["jobs"][0]).join(" ")
    };
    assert_eq!(kinds_with(|number| 700 * number), "falling_behind");
    assert_eq!(kinds_with(|number| 90_000 - 700 * number), "");
    assert_eq!(kinds_with(|number| number % 3), "");
}
