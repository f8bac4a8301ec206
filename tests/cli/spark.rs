//! Spark Structured Streaming, on simulated progress reports. `tests/producers` has the real thing.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has, list, named, testdata};

/// A batch of about 500 ms, one a second.
pub fn progress(batch: u64) -> Value {
    json!({
        "id": "q-1", "runId": "run-1", "name": "orders", "batchId": batch,
        "timestamp": format!("2026-03-02T08:{:02}:{:02}.000Z", batch / 60, batch % 60),
        "numInputRows": 100, "inputRowsPerSecond": 100.0, "processedRowsPerSecond": 200.0,
        "durationMs": {"latestOffset": 50, "walCommit": 40, "getBatch": 10, "queryPlanning": 50,
            "addBatch": 300 + batch % 7, "commitOffsets": 40, "triggerExecution": 500 + batch % 7},
        "stateOperators": [{"operatorName": "dedupe", "numRowsTotal": 50, "numRowsUpdated": 10, "allUpdatesTimeMs": 400,
            "numRowsRemoved": 10, "allRemovalsTimeMs": 20, "commitTimeMs": 200, "memoryUsedBytes": 9000,
            "numRowsDroppedByWatermark": 1, "numShufflePartitions": 4, "numStateStoreInstances": 4}],
        "sources": [{"numInputRows": 60, "inputRowsPerSecond": 60.0}, {"numInputRows": 40, "inputRowsPerSecond": "NaN"}],
    })
}

fn add(value: &mut Value, more: u64) {
    *value = json!(value.as_u64().unwrap() + more);
}

pub fn slow_down(batch: &mut Value, phase: &str, ms: u64) {
    add(&mut batch["durationMs"][phase], ms);
    add(&mut batch["durationMs"]["triggerExecution"], ms);
}

fn query(count: u64) -> Vec<Value> {
    let mut batches: Vec<Value> = (0..count).map(progress).collect();
    slow_down(&mut batches[0], "addBatch", 4_000);
    batches
}

fn each(batches: &[Value], form: impl Fn(&Value) -> String) -> String {
    batches.iter().map(|batch| form(batch) + "\n").collect()
}

pub fn event(name: &str, mut fields: Value) -> String {
    fields["Event"] = json!(format!(
        "org.apache.spark.sql.streaming.StreamingQueryListener${name}"
    ));
    fields.to_string()
}

pub fn job_of(batches: &[Value]) -> Value {
    Sandbox::new()
        .pipe(
            each(batches, Value::to_string).as_bytes(),
            &["report", "-", "--json", "-"],
        )
        .json()["jobs"][0]
        .take()
}

pub fn kinds(items: &Value) -> Vec<&str> {
    list(items)
        .iter()
        .map(|item| item["kind"].as_str().unwrap())
        .collect()
}

#[test]
fn every_form_gives_the_same_batches_and_together_they_count_once() {
    let sandbox = Sandbox::new();
    let mut batches = query(30);
    let mut idle = progress(7);
    idle["durationMs"] = json!({"latestOffset": 3, "triggerExecution": 4});
    batches.insert(7, idle);
    let said = |batch: &Value| format!("Streaming query made progress: {batch:#}");
    let forms = [
        ("listener", each(&batches, Value::to_string)),
        ("recent", format!("{:#}", json!(batches))),
        (
            "driver",
            each(&batches, |batch| {
                format!(
                    "26/03/02 INFO Other: {{a=1}}\n26/03/02 INFO Reporter: {}",
                    said(batch)
                )
            }),
        ),
        (
            "json-log",
            each(&batches, |batch| {
                json!({"level": "INFO", "msg": said(batch), "context": {}}).to_string()
            }),
        ),
        (
            "events",
            each(&batches, |batch| {
                let mut progress = batch.clone();
                progress.as_object_mut().unwrap().remove("numInputRows");
                format!(
                    "{{\"Event\":\"SparkListenerJobEnd\"}}\n{}",
                    event("QueryProgressEvent", json!({"progress": progress}))
                )
            }),
        ),
    ];
    let mut paths = vec!["in".to_owned()];
    for (name, text) in &forms {
        let path = format!("in/{name}");
        sandbox.write(&path, text);
        paths.push(path);
    }
    for path in paths {
        let report = sandbox.json(&[&path, "--strict"]);
        let figures = json!([
            report["kind"],
            report["records"],
            report["end_to_end"]["p50_ms"],
            report["end_to_end"]["max_ms"]
        ]);
        assert_eq!(figures, json!(["spark", 30, 503, 4_500]), "{path}");
        assert_eq!(named(&report["stages"], "other")["latency"]["max_ms"], 10);
        let exported = sandbox
            .run(&["export", &path, "--format", "jsonl"])
            .ok()
            .stdout;
        assert_eq!(
            exported.matches("\"input_rows\":100,").count(),
            30,
            "{path}"
        );
    }
}

#[test]
fn event_logs_open_in_each_of_sparks_codecs() {
    let sandbox = Sandbox::new();
    let plain = sandbox.json(&[&testdata("spark/events")]);
    for codec in ["lz4", "lzf", "snappy", "zstd"] {
        let path = testdata(&format!("spark/events.{codec}"));
        assert_eq!(
            sandbox.json(&[&path, "--strict"])["end_to_end"],
            plain["end_to_end"],
            "{codec}"
        );
        let packed = std::fs::read(path).unwrap();
        sandbox.write("cut", &packed[..packed.len() - 30]);
        assert_has(
            &sandbox.run(&["report", "cut"]).stderr,
            &["the compressed data is cut off"],
        );
    }
}

#[test]
fn a_slow_batch_has_the_right_reason() {
    let cases = [
        (
            "input_burst",
            "addBatch",
            &[("allUpdatesTimeMs", 3_000)][..],
        ),
        ("state_updates", "addBatch", &[("allUpdatesTimeMs", 4_000)]),
        (
            "state_removal",
            "addBatch",
            &[("allUpdatesTimeMs", 1_150), ("allRemovalsTimeMs", 1_100)],
        ),
        ("state_commit", "addBatch", &[("commitTimeMs", 4_400)]),
        ("sink_or_user_code", "addBatch", &[("commitTimeMs", 150)]),
        ("planning", "queryPlanning", &[]),
        ("offsets", "latestOffset", &[]),
        ("offsets", "walCommit", &[]),
    ];
    for (reason, phase, times) in cases {
        let mut batches = query(20);
        slow_down(&mut batches[3], phase, 1_010);
        for &(key, ms) in times {
            add(&mut batches[3]["stateOperators"][0][key], ms);
        }
        add(
            &mut batches[3]["numInputRows"],
            if reason == "input_burst" { 5_000 } else { 20 },
        );
        let job = job_of(&batches);
        let found: Vec<_> = list(&job["findings"])
            .iter()
            .map(|finding| json!([finding["kind"], finding["batch"], finding["reason"]]))
            .collect();
        assert_eq!(found, [json!(["slow_batch", 3, reason])]);
        assert_eq!(job["verdict"]["component"], phase);
    }
}

#[test]
fn warm_up_is_a_note_but_a_log_that_starts_late_has_none() {
    let mut batches = query(30);
    slow_down(&mut batches[1], "addBatch", 700);
    slow_down(&mut batches[1], "queryPlanning", 400);
    let job = job_of(&batches);
    assert_eq!(
        (kinds(&job["findings"]), kinds(&job["notes"])[0]),
        (vec![], "warm_up")
    );
    slow_down(&mut batches[12], "addBatch", 2_000);
    assert_eq!(job_of(&batches[12..])["findings"][0]["batch"], 12);
}

#[test]
fn trouble_over_the_whole_run_is_found() {
    let after = |change: &dyn Fn(&mut Value, u64)| {
        let mut batches = query(30);
        for (batch, index) in batches.iter_mut().zip(0..) {
            change(batch, index);
        }
        kinds(&job_of(&batches)["findings"]).join(" ")
    };
    assert_eq!(
        after(&|batch, _| batch["inputRowsPerSecond"] = json!(260)),
        "falling_behind"
    );
    assert_eq!(
        after(&|batch, index| batch["inputRowsPerSecond"] =
            json!(if index % 2 == 0 { 260 } else { 150 })),
        ""
    );
    assert_eq!(
        after(&|batch, index| batch["stateOperators"][0]["numRowsTotal"] = json!(100 * index)),
        "growing_state"
    );
    assert_eq!(
        after(
            &|batch, index| batch["stateOperators"][0]["numRowsTotal"] = json!(100 * index.min(18))
        ),
        ""
    );
    let removing_nothing = |ms: u64| {
        after(&|batch, _| {
            let operator = &mut batch["stateOperators"][0];
            operator["numRowsRemoved"] = json!(0);
            operator["allRemovalsTimeMs"] = json!(ms);
        })
    };
    assert_eq!(
        [removing_nothing(600), removing_nothing(20)],
        ["fruitless_removal", ""]
    );
}

#[test]
fn a_restart_and_a_failure_are_shown_and_survive_a_summary() {
    let sandbox = Sandbox::new();
    let mut batches = query(20);
    for batch in &mut batches[10..] {
        batch["runId"] = json!("run-2");
    }
    slow_down(&mut batches[10], "addBatch", 3_000);
    let exception = "java.io.IOException: <b>disk</b> full\n\tat Somewhere";
    let end = event(
        "QueryTerminatedEvent",
        json!({"id": "q-1", "runId": "run-1", "exception": exception}),
    );
    let in_log = format!(
        "ERROR Stream: Query orders [id = q-1, runId = run-1] terminated with error\n{exception}\n"
    );
    sandbox.write("events", each(&batches, Value::to_string) + &end);
    sandbox.write(
        "log",
        each(&batches, |batch| format!("INFO progress: {batch}")) + &in_log,
    );
    sandbox.run(&["summarize", "events", "-o", "saved"]).ok();
    for path in ["events", "log", "saved"] {
        let job = &sandbox.json(&[path, "--job", "orders"])["jobs"][0];
        assert_eq!(kinds(&job["findings"]), ["query_failed"]);
        assert_eq!(
            job["findings"][0]["message"],
            "java.io.IOException: <b>disk</b> full"
        );
        assert_eq!(kinds(&job["notes"])[..3], ["restart", "warm_up", "warm_up"]);
        let operator = &job["streaming"]["operators"][0];
        assert_eq!(
            json!([
                operator["rows_removed"],
                operator["commit"]["mean_for_each_task_ms"]
            ]),
            json!([200, 50])
        );
    }
    assert_eq!(
        sandbox.json(&["saved"])["jobs"],
        sandbox.json(&["events"])["jobs"]
    );
    for filter in [
        ["--table", "run-2"],
        ["--since", "2026-03-02T08:00:12Z"],
        ["--until", "2026-03-02T08:00:05Z"],
    ] {
        assert_eq!(
            sandbox.json(&[&["events"], &filter[..]].concat())["jobs"][0]["findings"],
            json!([])
        );
    }
    assert_eq!(sandbox.json(&["events", "saved"])["records"], 20);
    let page = sandbox.run(&["report", "events", "-o", "-"]).ok().stdout;
    assert_has(
        &page,
        &[
            "query failed after batch 9, and has recovered",
            "Batch duration by phase",
            "Time for each task",
        ],
    );
    assert!(!page.contains("<b>disk"));
    sandbox
        .pipe(end.as_bytes(), &["report", "-"])
        .refused(&["no batch was finished", "disk"]);
}

#[test]
fn rules_name_phases_and_operator_times() {
    let sandbox = Sandbox::new();
    sandbox.write("in", each(&query(40), Value::to_string));
    sandbox.run(&["summarize", "in", "-o", "saved"]).ok();
    for path in ["in", "saved"] {
        let code = |rule| sandbox.run(&["check", path, "--max", rule]).code;
        assert_eq!(
            ["addBatch.p95=306ms", "addBatch.p95=305ms"].map(code),
            [0, 1]
        );
        assert_eq!(
            ["dedupe.commit.p50=200ms", "dedupe.commit.p50=199ms"].map(code),
            [0, 1]
        );
        sandbox
            .run(&["check", path, "--max", "dedupe.comit.max=1s"])
            .refused(&["did you mean \"dedupe.commit\""]);
    }
    let (_, compared) = sandbox.check(&["in", "--baseline=saved", "--metric=dedupe.update.mean"]);
    assert_eq!(compared["checks"][0]["status"], "pass");
    sandbox
        .run(&["check", "in", "--baseline", &testdata("demo")])
        .refused(&["of kind spark", "of kind staintrace"]);
}

#[test]
fn a_faulty_report_damages_itself_alone() {
    let mut batches = query(6);
    batches[2]["timestamp"] = json!("yesterday");
    batches[4]["durationMs"]["addBatch"] = json!(-5);
    let outcome = Sandbox::new().pipe(
        each(&batches, Value::to_string).as_bytes(),
        &["report", "-", "--json", "-"],
    );
    assert_has(
        &outcome.stderr,
        &[
            "-:3: the progress report's timestamp is \"yesterday\"",
            "-:5: durationMs.addBatch is -5",
        ],
    );
    assert_eq!(outcome.json()["records"], 4);
}

#[test]
fn a_driver_log_reads_the_same_from_a_container() {
    let sandbox = Sandbox::new();
    let log = each(&query(300), |batch| {
        format!("INFO Other: text\nINFO Reporter: Streaming query made progress: {batch:#}")
    });
    let prefixes = [
        "spark-1  | ",
        "[pod/driver/spark] 2026-03-02T08:00:00.123456789Z ",
        "2026-03-02T08:00:00.1+01:00 stderr F ",
        "Mar 02 host java[7]: ",
    ];
    let wrapped = |wrap: &dyn Fn(&str) -> String| {
        log.lines()
            .map(|line| wrap(line) + "\n")
            .collect::<String>()
    };
    let docker =
        wrapped(&|line| json!({"log": format!("{line}\n"), "stream": "stderr"}).to_string());
    sandbox.write("in/log", &log);
    let plain = sandbox.json(&["in"]);
    let prefixed = prefixes.map(|prefix| wrapped(&|line| format!("{prefix}{line}")));
    for text in prefixed.into_iter().chain([docker]) {
        sandbox.write("in/log", text);
        assert_eq!(sandbox.json(&["in", "--strict"])["jobs"], plain["jobs"]);
    }
    sandbox.write(
        "in/log",
        "INFO Reporter: Streaming query made progress: {\nINFO Other: text\n",
    );
    sandbox
        .run(&["report", "in"])
        .refused(&["in/log:1", "lines do not follow it"]);
}

#[test]
fn a_lasting_slowdown_and_a_slow_scheduled_run_are_found() {
    let mut batches = query(50);
    for batch in &mut batches[20..] {
        slow_down(batch, "walCommit", 3_000);
    }
    let finding = &job_of(&batches)["findings"][0];
    assert_eq!(
        json!([finding["kind"], finding["since_batch"], finding["stage"]]),
        json!(["drift", 20, "walCommit"])
    );

    let mut runs: Vec<Value> = (0..12).map(progress).collect();
    for batch in &mut runs {
        batch["runId"] = json!(format!("run-{}", batch["batchId"]));
    }
    slow_down(&mut runs[7], "addBatch", 9_000);
    assert_eq!(job_of(&runs)["findings"][0]["batch"], 7);

    let mut batches = query(40);
    for batch in &mut batches[6..=27] {
        batch["inputRowsPerSecond"] = json!(300);
    }
    let finding = &job_of(&batches)["findings"][0];
    assert_eq!(
        json!([finding["batches"], finding["ongoing"]]),
        json!([[6, 27], false])
    );
}
