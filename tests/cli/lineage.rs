//! OpenLineage, on simulated events. `tests/producers` has the real client's.

use serde_json::{Value, json};
use staintrace_simulator::{Cause, Job};

use crate::support::{Sandbox, assert_has, gzip, list, named};

fn run_id(run: u64) -> String {
    format!("0190a000-0000-7000-8000-{run:012x}")
}

pub fn event(kind: &str, run: u64, job: &str, second: u64) -> Value {
    json!({
        "eventType": kind, "eventTime": format!("2026-03-02T08:{:02}:{:02}Z", second / 60, second % 60),
        "run": {"runId": run_id(run)}, "job": {"namespace": "etl", "name": job},
        "producer": "test", "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
    })
}

pub fn datasets(names: &[&str]) -> Value {
    names
        .iter()
        .map(|name| json!({"namespace": "pg", "name": name}))
        .collect()
}

/// Its inputs are in its first event, and its outputs in its last.
pub fn step(
    run: u64,
    parent: u64,
    job: &str,
    [from, to]: [u64; 2],
    inputs: &[&str],
    outputs: &[&str],
) -> [Value; 2] {
    let mut events = [
        event("START", run, job, from),
        event("COMPLETE", run, job, to),
    ];
    events[0]["run"]["facets"] = json!({"parent": {"run": {"runId": run_id(parent)}}});
    events[0]["inputs"] = datasets(inputs);
    events[1]["outputs"] = datasets(outputs);
    events
}

fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}

/// `clean` has SQL and `load` a facet. `load` fails.
fn daily() -> Vec<Value> {
    let mut clean = step(2, 1, "clean", [2, 40], &["db.raw"], &["db.clean"]);
    let query = "select id, (temp_f - 32) / 1.8 as temp_c from raw where ok";
    clean[0]["job"]["facets"] = json!({"sql": {"query": query}});
    let mut load = step(3, 1, "load", [40, 55], &["db.clean"], &["db.mart"]);
    let field = |name, kind, subtype| json!({"namespace": "pg", "name": "db.clean", "field": name, "transformations": [{"type": kind, "subtype": subtype}]});
    let inputs = [
        field("temp_c", "DIRECT", "AGGREGATION"),
        field("id", "INDIRECT", "GROUP_BY"),
    ];
    load[1]["outputs"][0]["facets"] =
        json!({"columnLineage": {"fields": {"mean": {"inputFields": inputs}}}});
    load[1]["eventType"] = json!("FAIL");
    load[1]["run"]["facets"] = json!({"errorMessage": {"message": "disk full"}});
    [
        step(1, 99, "daily", [0, 60], &[], &[]),
        clean,
        load,
        step(4, 1, "publish", [55, 56], &["db.mart"], &["db.board"]),
    ]
    .concat()
}

/// Each edge as a line of words: its ends, its use, and whether it is derived.
pub fn summary(edges: &Value) -> Vec<String> {
    let line = |edge: &Value| {
        let keys = ["from", "from_column", "to", "to_column", "use"];
        let mut words: Vec<&str> = keys.iter().filter_map(|key| edge[key].as_str()).collect();
        if edge["derived"] == true {
            words.push("derived");
        }
        words.join(" ")
    };
    list(edges).iter().map(line).collect()
}

#[test]
fn root_runs_are_records_in_every_form_and_order() {
    let sandbox = Sandbox::new();
    let mut events = daily();
    events.extend([
        event("COMPLETE", 1, "daily", 70),
        event("START", 7, "stuck", 5),
    ]);
    events[0]["eventTime"] = json!("2026-03-02T16:00:00+08:00");
    events[1]["eventTime"] = json!("2026-03-02T08:01:00.000");
    events.reverse();
    sandbox.write("in/plain", lines(&events).repeat(2));
    let logged = lines(&events)
        .replace("START", "start")
        .replace("COMPLETE", "complete")
        .replace("{\"eventTime", "[2026-03-02 08:00:00] {\"eventTime");
    sandbox.write("in/gravitino.log.gz", gzip(logged));
    for (index, event) in events.iter().enumerate() {
        sandbox.write(&format!("in/each/{index}.json"), format!("{event:#}"));
    }
    sandbox.run(&["summarize", "in", "-o", "saved"]).ok();
    for path in ["in/plain", "in/gravitino.log.gz", "in/each", "in", "saved"] {
        let report = sandbox.json(&[path, "--strict"]);
        assert_eq!(
            json!([
                report["kind"],
                report["records"],
                report["end_to_end"]["max_ms"]
            ]),
            json!(["openlineage", 1, 60_000])
        );
        assert_eq!(
            ["clean", "load", "daily"]
                .map(|name| named(&report["stages"], name)["latency"]["max_ms"].clone()),
            [38_000, 15_000, 6_000]
        );
        assert_eq!(
            json!([
                report["untimed_runs"][0]["job"],
                report["untimed_runs"][0]["reason"]
            ]),
            json!(["stuck", "no end"])
        );
        let job = &report["jobs"][0];
        assert_has(
            job["verdict"]["text"].as_str().unwrap(),
            &[
                "“clean” takes the most",
                "Downstream of it: db.clean, db.mart, db.board.",
            ],
        );
        assert_eq!(
            json!([
                job["findings"][0]["message"],
                job["findings"][0]["downstream"]
            ]),
            json!(["disk full", ["db.mart", "db.board"]])
        );
    }
    assert_eq!(
        sandbox.run(&["check", "in", "--max", "clean.max=37s"]).code,
        1
    );
    assert_has(
        &sandbox.run(&["show", &run_id(1), "in"]).ok().stdout,
        &["ERROR disk full"],
    );
    sandbox
        .pipe(lines(&events[..1]).as_bytes(), &["report", "-"])
        .refused(&["stuck (no end)"]);
}

#[test]
fn runs_in_a_cycle_or_under_an_untimed_run_still_count() {
    let mut events = [
        step(1, 2, "a", [0, 9], &[], &[]),
        step(2, 1, "b", [1, 5], &[], &[]),
        step(4, 3, "d", [6, 8], &[], &[]),
    ]
    .concat();
    events.push(step(3, 1, "c", [5, 9], &[], &[])[0].clone());
    let report = Sandbox::new()
        .pipe(lines(&events).as_bytes(), &["report", "-", "--json", "-"])
        .json();
    assert_eq!(
        ["a", "b", "d"].map(|name| named(&report["stages"], name)["latency"]["max_ms"].clone()),
        [3_000, 4_000, 2_000]
    );
}

#[test]
fn edges_come_from_datasets_facets_and_sql() {
    let sandbox = Sandbox::new();
    sandbox.write("in/events", lines(&daily()));
    sandbox.write(
        "in/top.SQL",
        "\u{feff}-- a report\r\ncreate view top as select * from db.clean;\r\n\r\nselect oops from;",
    );
    let lineage = sandbox.run(&["lineage", "in", "--json", "-"]).json();
    assert_eq!(
        summary(&lineage["edges"]),
        [
            "db.clean db.mart",
            "db.clean top derived",
            "db.mart db.board",
            "db.raw db.clean"
        ]
    );
    let columns = [
        "db.raw id db.clean id identity derived",
        "db.raw temp_f db.clean temp_c transformation derived",
        "db.clean temp_c db.mart mean aggregation",
        "db.clean id top id identity derived",
        "db.clean temp_c top temp_c identity derived",
    ];
    assert_eq!(summary(&lineage["columns"]), columns);
    assert_eq!(
        summary(&lineage["indirect_columns"]),
        [
            "db.raw ok db.clean filter derived",
            "db.clean id db.mart mean grouping"
        ]
    );
    assert_eq!(
        json!([
            lineage["unresolved"][0]["file"],
            lineage["unresolved"][0]["line"]
        ]),
        json!(["in/top.SQL", 4])
    );

    let ask = |flags: &[&str]| {
        sandbox
            .run(&[&["lineage", "in/events", "--json", "-"], flags].concat())
            .json()
    };
    assert_eq!(
        summary(&ask(&["--downstream", "clean"])["edges"]),
        ["db.clean db.mart", "db.mart db.board"]
    );
    assert_eq!(
        summary(&ask(&["--upstream", "mart.mean", "--direct"])["columns"]),
        columns[1..3]
    );
    let text = |flags: &[&str]| {
        sandbox
            .run(&[&["lineage", "in/events"], flags].concat())
            .ok()
            .stdout
    };
    assert_has(
        &text(&["--upstream", "db.mart.mean"]),
        &["5 upstream", "db.raw.temp_f", "db.raw.ok"],
    );
    assert_has(
        &text(&["--downstream", "raw.ok"]),
        &["db.clean (its rows)", "db.board (any column)"],
    );
    assert_has(
        &text(&["--downstream", "raw.temp_f"]),
        &["3 downstream", "db.board (any column)"],
    );
    assert_has(
        &text(&[]),
        &["job load  Runs: 1; mean 15 s, max 15 s. 1 failed, the latest with “disk full”."],
    );
    sandbox
        .run(&["lineage", "in", "--upstream", "db.marts"])
        .refused(&["did you mean \"db.mart\""]);
}

#[test]
fn namespaces_keep_datasets_apart_and_names_stay_text() {
    let sandbox = Sandbox::new();
    let hostile = "a\"]; evil -> x [\\N &lt; </script><b>\u{1b}[2J\\";
    let mut events = [
        step(1, 0, hostile, [0, 1], &["t", hostile], &["t"]),
        step(2, 0, "back", [1, 2], &["t"], &[hostile]),
    ]
    .concat();
    events[0]["inputs"][0]["namespace"] = json!("mysql");
    sandbox.write("in", lines(&events));
    assert_eq!(
        list(&sandbox.run(&["lineage", "in", "--json", "-"]).json()["datasets"]).len(),
        3
    );
    sandbox
        .run(&["lineage", "in", "--upstream", "t"])
        .refused(&["t in mysql", "t in pg", "--namespace"]);
    let answer = sandbox
        .run(&["lineage", "in", "--upstream", "t", "--namespace", "pg"])
        .ok()
        .stdout;
    assert!(
        answer.contains("2 upstream of t [pg]") && !answer.contains('\u{1b}'),
        "{answer}"
    );
    let dot = sandbox.run(&["lineage", "in", "--dot", "-"]).ok().stdout;
    assert_has(
        &dot,
        &[r#"[label="a\"]; evil -> x [\\N &amp;lt; </script><b>\\u{1b}[2J\\\npg"];"#],
    );
    assert!(
        !sandbox
            .run(&["report", "in", "-o", "-"])
            .ok()
            .stdout
            .contains("</script><b>")
    );
}

#[test]
fn a_finding_about_a_table_says_what_is_downstream_and_an_export_reads_back() {
    let sandbox = Sandbox::new();
    let job = Job {
        cause: Cause::SlowTable {
            table: 1,
            factor: 8.0,
        },
        duration_s: 120.0,
        sample_interval: 20,
        ..Job::default()
    };
    sandbox.add_job("in", &job);
    let table = job.table_name(1);
    sandbox.write(
        "in/events",
        lines(&step(
            1,
            0,
            "copy",
            [0, 9],
            &[&format!("lake.{table}")],
            &["board"],
        )),
    );
    let report = sandbox.json(&["in"]);
    let finding = list(&report["jobs"][0]["findings"])
        .iter()
        .find(|finding| finding["kind"] == "slow_table")
        .unwrap();
    assert_has(
        finding["text"].as_str().unwrap(),
        &["Downstream of it: board."],
    );

    let export = |flags: &[&str]| {
        sandbox
            .run(&[&["export", "in", "--format", "openlineage"], flags].concat())
            .ok()
            .stdout
    };
    let last = |text: &str| serde_json::from_str::<Value>(text.lines().last().unwrap()).unwrap();
    let whole = last(&export(&[]));
    let part = last(&export(&["--skip-warmup", "30s"]));
    assert_eq!(whole["run"]["runId"], part["run"]["runId"]);
    assert_eq!(
        whole["run"]["facets"]["staintrace_latency"]["end_to_end"],
        report["end_to_end"]
    );
    let lineage = sandbox
        .pipe(
            export(&[]).as_bytes(),
            &["lineage", "-", "--json", "-", "--strict"],
        )
        .json();
    assert_eq!(
        json!([
            lineage["jobs"][0]["runs"],
            list(&lineage["jobs"][0]["outputs"]).len()
        ]),
        json!([1, job.tables])
    );
}

#[test]
fn a_temporary_table_is_its_jobs_own_and_a_column_keeps_the_spelling_of_events() {
    let sandbox = Sandbox::new();
    for n in [1, 2] {
        sandbox.write(
            &format!("in/{n}.sql"),
            format!(
                "create temp view tmp as select a from s{n}; insert into t{n} (a) select a from tmp"
            ),
        );
    }
    let mut events = step(1, 0, "load", [0, 1], &["RAW"], &["S1"]);
    events[1]["outputs"][0]["facets"] = json!({"columnLineage": {"fields": {"A": {"inputFields": [{"namespace": "pg", "name": "RAW", "field": "X"}]}}}});
    sandbox.write("in/events", lines(&events));
    let answer = sandbox
        .run(&["lineage", "in", "--downstream", "raw.x"])
        .ok()
        .stdout;
    assert!(
        answer.contains("3 downstream") && answer.contains("t1.a"),
        "{answer}"
    );
}
