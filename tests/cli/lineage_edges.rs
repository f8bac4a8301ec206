//! When a run ends, and which of its inputs feed which of its outputs. The events are simulated.

use serde_json::{Value, json};

use crate::lineage::{datasets, event, summary};
use crate::support::{BINARY, Outcome, Sandbox, assert_has, finish, json_lines, list};

fn run_on(events: &[Value], arguments: &[&str]) -> Outcome {
    Sandbox::new().pipe(
        json_lines(events).as_bytes(),
        &[arguments, &["-", "--json", "-"]].concat(),
    )
}

fn edges_of(events: &[Value]) -> Vec<String> {
    summary(&run_on(events, &["lineage"]).json()["edges"])
}

fn job(number: u64, inputs: &[&str], outputs: &[&str]) -> Value {
    let mut event = event("COMPLETE", number, &format!("job{number}"), number);
    event["inputs"] = datasets(inputs);
    event["outputs"] = datasets(outputs);
    event
}

#[test]
fn a_run_that_starts_again_lasts_until_its_last_part_ends() {
    let longest_ms = |kinds: &[(&str, u64)]| {
        let mut events = vec![
            event("START", 2, "other", 0),
            event("COMPLETE", 2, "other", 1),
        ];
        events.extend(
            kinds
                .iter()
                .map(|&(kind, second)| event(kind, 1, "app", second)),
        );
        run_on(&events, &["report"]).json()["end_to_end"]["max_ms"].take()
    };
    let first_part = [("START", 0), ("COMPLETE", 4)];
    let then = |more: &[(&str, u64)]| longest_ms(&[&first_part, more].concat());
    assert_eq!(then(&[("COMPLETE", 30)]), 4_000);
    assert_eq!(
        then(&[("START", 10), ("COMPLETE", 25), ("COMPLETE", 30)]),
        25_000,
        "both parts had ended, so the last end is a repeat"
    );
    let inner_part = [("START", 10), ("COMPLETE", 25), ("COMPLETE", 25)];
    let outer_part = [("START", 1), ("COMPLETE", 30)];
    assert_eq!(then(&[&inner_part[..], &outer_part].concat()), 30_000);
    assert_eq!(then(&[("RUNNING", 7), ("COMPLETE", 30)]), 30_000);
    assert_eq!(then(&[("START", 4), ("FAIL", 9)]), 9_000);
    assert_eq!(
        then(&[("START", 10)]),
        1_000,
        "it has not ended, so only the other run is timed"
    );
}

#[test]
fn a_path_and_its_table_are_one_dataset_also_in_a_summary() {
    let mut writer = job(1, &["raw"], &[]);
    let table = json!({"namespace": "pg", "name": "dw.facts", "type": "TABLE"});
    writer["outputs"] = json!([{"namespace": "s3://lake", "name": "dw/facts", "facets": {"symlinks": {"identifiers": [table]}}}]);
    let events = [
        event("START", 1, "job1", 0),
        writer,
        job(2, &["dw.facts"], &["dw.daily"]),
    ];
    assert_eq!(edges_of(&events), ["dw.facts dw.daily", "raw dw.facts"]);

    let sandbox = Sandbox::new();
    sandbox.write("in", json_lines(&events));
    sandbox.run(&["summarize", "in", "-o", "saved"]).ok();
    let answer = sandbox
        .run(&[
            "lineage",
            "saved",
            "--downstream",
            "dw/facts",
            "--json",
            "-",
        ])
        .json();
    assert_eq!(summary(&answer["edges"]), ["dw.facts dw.daily"]);
}

#[test]
fn sql_that_is_understood_whole_says_which_input_feeds_which_output() {
    let edges_with = |query: &str| {
        let mut event = job(1, &["a", "b"], &["x", "y"]);
        event["job"]["facets"] = json!({"sql": {"query": query}});
        edges_of(&[event])
    };
    let script = "INSERT INTO x SELECT id FROM a; INSERT INTO y SELECT id FROM b";
    assert_eq!(edges_with(script), ["a x", "b y"]);
    let merge = "MERGE INTO x USING a ON x.id = a.id WHEN MATCHED THEN DELETE; INSERT INTO y SELECT id FROM b";
    assert_eq!(edges_with(merge), ["a x", "b y"]);
    assert_eq!(
        edges_with(&format!("{script}; CALL refresh()")),
        ["a x", "a y", "b x", "b y"]
    );
}

#[test]
fn an_output_that_is_made_from_another_keeps_that_edge_where_columns_are_stated() {
    let mut event = job(1, &["a"], &["x", "y"]);
    let source = json!({"namespace": "pg", "name": "a", "field": "id"});
    event["outputs"][0]["facets"] =
        json!({"columnLineage": {"fields": {"id": {"inputFields": [source]}}}});
    event["job"]["facets"] =
        json!({"sql": {"query": "INSERT INTO x SELECT id FROM a; INSERT INTO y SELECT id FROM x"}});
    assert_eq!(edges_of(&[event]), ["a x", "x y"]);
}

#[test]
fn an_empty_lineage_facet_means_no_edges_and_a_redacted_symlink_no_name() {
    let mut events = [
        job(1, &["a"], &["x"]),
        job(2, &["b"], &["y"]),
        job(3, &["c"], &["z"]),
    ];
    events[0]["job"]["facets"] = json!({"lineage": {"entries": []}});
    for event in &mut events {
        let link = json!({"namespace": "[redacted]", "name": "[redacted]", "type": "[redacted]"});
        event["outputs"][0]["facets"] = json!({"symlinks": {"identifiers": [link]}});
    }
    assert_eq!(edges_of(&events), ["b y", "c z"]);
}

#[test]
fn the_lineage_facet_replaces_all_to_all() {
    let mut event = job(1, &["a", "b"], &["x", "y"]);
    let table = |name: &str| json!({"namespace": "pg", "name": name, "type": "DATASET"});
    let mut entries = [table("x"), table("y")];
    entries[0]["inputs"] = json!([table("b")]);
    let mut source = table("a");
    source["field"] = json!("price");
    entries[1]["fields"] = json!({"total": {"inputs": [source]}});
    event["job"]["facets"] = json!({"lineage": {"entries": entries}, "sql": {"query": "INSERT INTO x SELECT id FROM a"}});
    let lineage = run_on(&[event], &["lineage"]).json();
    assert_eq!(summary(&lineage["edges"]), ["a y", "b x"]);
    assert_eq!(summary(&lineage["columns"]), ["a price y total direct"]);
}

#[test]
fn too_many_pairs_over_a_runs_events_are_listed_and_not_made() {
    let names = |prefix: &str| Vec::from_iter((0..600).map(|number| format!("{prefix}{number}")));
    let (inputs, outputs) = (names("in"), names("out"));
    let events = [
        job(1, &Vec::from_iter(inputs.iter().map(String::as_str)), &[]),
        job(1, &[], &Vec::from_iter(outputs.iter().map(String::as_str))),
    ];
    let lineage = run_on(&events, &["lineage"]).json();
    assert!(list(&lineage["edges"]).is_empty());
    assert_has(
        &lineage["unresolved"].to_string(),
        &["limit of 250000 pairs"],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn sql_is_parsed_in_a_small_address_space() {
    let sandbox = Sandbox::new();
    sandbox.write("view.sql", "CREATE VIEW wide AS SELECT id FROM narrow");
    let script = "ulimit -v 500000; exec \"$0\" lineage view.sql --threads 2 --json -";
    let lineage = finish(sandbox.command("sh").args(["-c", script, BINARY]), b"").json();
    assert_eq!(summary(&lineage["edges"]), ["narrow wide derived"]);
}

#[test]
fn parts_of_a_run_that_overlap_each_have_their_end() {
    let kinds = [
        ("START", 0),
        ("START", 2),
        ("COMPLETE", 5),
        ("COMPLETE", 40),
        ("COMPLETE", 50),
    ];
    let events = kinds.map(|(kind, second)| event(kind, 1, "app", second));
    assert_eq!(
        run_on(&events, &["report"]).json()["end_to_end"]["max_ms"],
        40_000
    );
}

#[test]
fn tables_that_share_a_location_stay_apart() {
    let link = |namespace, name, kind| json!({"symlinks": {"identifiers": [{"namespace": namespace, "name": name, "type": kind}]}});
    let mut events = [
        job(1, &["raw.a"], &["db.a"]),
        job(2, &["raw.b"], &["db.b"]),
        job(3, &[], &["out"]),
    ];
    for event in &mut events[..2] {
        event["outputs"][0]["facets"] = link("s3://lake", "/db", "LOCATION");
    }
    events[2]["inputs"] = json!([{"namespace": "s3://lake", "name": "/db"}]);
    let edges = edges_of(&events).join("\n");
    assert_has(&edges, &["db.a", "db.b", "/db"]);
}

#[test]
fn jobs_of_one_name_in_two_namespaces_are_two_jobs_also_across_summaries() {
    let sandbox = Sandbox::new();
    for (run, namespace, seconds) in [(1, "prod", 9), (2, "staging", 1)] {
        let mut events = [
            event("START", run, "load", 0),
            event("COMPLETE", run, "load", seconds),
        ];
        events
            .iter_mut()
            .for_each(|event| event["job"]["namespace"] = json!(namespace));
        sandbox.write(namespace, json_lines(&events));
        sandbox
            .run(&[
                "summarize",
                namespace,
                "-o",
                &format!("{namespace}.summary"),
            ])
            .ok();
    }
    sandbox
        .run(&["summarize", "prod", "staging", "-o", "both"])
        .ok();
    let jobs = |arguments: &[&str]| {
        let report = sandbox.json(arguments);
        let jobs = list(&report["jobs"]).iter();
        Vec::from_iter(jobs.map(|job| {
            format!(
                "{} {}",
                job["id"].as_str().unwrap(),
                job["end_to_end"]["p50_ms"]
            )
        }))
    };
    let inputs: [&[&str]; 4] = [
        &["prod", "staging"],
        &["prod.summary", "staging"],
        &["prod.summary", "staging.summary"],
        &["both"],
    ];
    for input in inputs {
        assert_eq!(
            jobs(&[input, &["--job", "load"]].concat()),
            ["prod/load 9000", "staging/load 1000"]
        );
    }
    assert_eq!(jobs(&["both", "--job", "prod/load"]), ["prod/load 9000"]);
    assert_eq!(jobs(&["prod"]), ["load 9000"]);
}

#[test]
fn a_schema_that_lists_only_some_columns_does_not_cut_the_lineage() {
    let model = |number, from, to, sql: &str| {
        let mut event = job(number, &[from], &[to]);
        event["job"]["facets"] = json!({"sql": {"query": sql}});
        event["inputs"][0]["facets"] = json!({"schema": {"fields": [{"name": "id"}]}});
        event
    };
    let events = [
        model(
            1,
            "raw",
            "staged",
            "with s as (select * from raw) select id, port from s",
        ),
        model(2, "staged", "copied", "select * from staged"),
        model(3, "copied", "listed", "select * from copied"),
    ];
    let lineage = run_on(&events, &["lineage"]).json();
    let of_port = list(&lineage["columns"])
        .iter()
        .filter(|edge| edge["from_column"] == "port");
    let mut fed = Vec::from_iter(of_port.map(|edge| edge["to"].as_str().unwrap()));
    fed.sort_unstable();
    assert_eq!(fed, ["copied", "listed", "staged"]);
}

#[test]
fn steps_of_one_name_in_two_namespaces_are_two_steps() {
    let mut events = vec![
        event("START", 1, "daily", 0),
        event("COMPLETE", 1, "daily", 50),
    ];
    for (run, namespace, start, end) in [(2, "eu", 0, 10), (3, "us", 10, 50)] {
        for mut step in [
            event("START", run, "load", start),
            event("COMPLETE", run, "load", end),
        ] {
            step["job"]["namespace"] = json!(namespace);
            step["run"]["facets"] =
                json!({"parent": {"run": events[0]["run"], "job": events[0]["job"]}});
            events.push(step);
        }
    }
    let sandbox = Sandbox::new();
    sandbox.write("in", json_lines(&events));
    let stages = sandbox.json(&["in"])["jobs"][0]["stages"].to_string();
    assert_has(&stages, &["eu/load", "us/load"]);
}
