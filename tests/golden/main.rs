//! Every output of every kind, in both languages, pinned in `snapshots/`.
//!
//! After a change that is meant to alter one, `INSTA_UPDATE=always cargo test --test golden` rewrites them, and
//! `git diff` shows what users will see.

mod page_text;

use std::process::Command;

use insta::assert_snapshot;

const LANGUAGES: [&str; 2] = ["en", "zh"];

/// Standard output, then standard error and the exit code. Paths are relative to `testdata/`.
fn run(arguments: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_staintrace"))
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata"))
        .env_remove("COLUMNS")
        .env_remove("CLICOLOR_FORCE")
        .args(arguments)
        .output()
        .unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    format!("{stdout}{stderr}[{}]\n", output.status)
}

fn run_on(input: &[&str], command: &str, flags: &[&str]) -> String {
    run(&[&[command], input, flags].concat())
}

fn pin_report(name: &str, input: &[&str]) {
    for language in LANGUAGES {
        let terminal = run_on(
            input,
            "report",
            &["--lang", language, "-b", "-v", "-o", "/dev/null"],
        );
        assert_snapshot!(format!("{name}.terminal.{language}"), terminal);

        let page = run_on(input, "report", &["--lang", language, "-o", "-"]);
        assert_snapshot!(format!("{name}.page.{language}"), page_text::of(&page));
    }

    assert_snapshot!(
        format!("{name}.screen"),
        run_on(input, "report", &["-o", "/dev/null"])
    );

    let english = run_on(input, "report", &["--json", "-"]);
    let chinese = run_on(input, "report", &["--json", "-", "--lang", "zh"]);
    assert_eq!(english.lines().count(), chinese.lines().count());
    let translated_lines: Vec<&str> = (chinese.lines().zip(english.lines()))
        .filter(|(chinese_line, english_line)| chinese_line != english_line)
        .map(|(chinese_line, _)| chinese_line)
        .collect();
    assert_snapshot!(format!("{name}.json.zh"), translated_lines.join("\n"));
    assert_snapshot!(format!("{name}.json.en"), english);
}

/// Saves the records that start before `time` as an earlier run, and returns its path.
fn earlier_run(input: &str, time: &str) -> String {
    let path = format!("{}/{time}.summary", env!("CARGO_TARGET_TMPDIR"));
    let saved = run(&["summarize", input, "--until", time, "-o", &path]);
    assert!(saved.starts_with("Wrote"), "{saved}");
    path
}

fn pin_check_of_halves(name: &str, input: &str, middle: &str) {
    pin_check(
        name,
        &[input, "--since", middle],
        &earlier_run(input, middle),
    );
}

/// One rule fails and one passes, and the baseline is another run.
fn pin_check(name: &str, input: &[&str], baseline: &str) {
    let rules = [
        "--max",
        "p50=1ms",
        "--max",
        "max=1h",
        "--baseline",
        baseline,
    ];
    assert_snapshot!(
        format!("{name}.check.terminal"),
        run_on(input, "check", &rules)
    );
    for format in ["json", "markdown", "junit"] {
        let flag = format!("--{format}");
        let flags = [&rules[..], &[&flag, "-"]].concat();
        assert_snapshot!(
            format!("{name}.check.{format}"),
            run_on(input, "check", &flags)
        );
    }
}

fn pin_records(name: &str, input: &str) {
    let slowest = run_on(&[input], "slowest", &["-n", "3"]);
    let is_trace_id =
        |word: &&str| word.len() == 32 && word.chars().all(|digit| digit.is_ascii_hexdigit());
    let trace_id = slowest.split_whitespace().find(is_trace_id).unwrap();
    let mut text = format!("{slowest}\n{}", run(&["show", trace_id, input]));
    for format in ["csv", "jsonl", "perfetto"] {
        let export = run_on(&[input], "export", &["--format", format]);
        let first_lines: Vec<&str> = export.lines().take(3).collect();
        text += &format!("\n{}\n", first_lines.join("\n"));
    }
    assert_snapshot!(format!("{name}.records"), text);
}

fn pin_lineage(name: &str, input: &str) {
    let outputs = [&[][..], &["--json", "-"], &["--dot", "-"]];
    let text: Vec<String> = outputs
        .iter()
        .map(|flags| run_on(&[input], "lineage", flags))
        .collect();
    assert_snapshot!(format!("{name}.lineage"), text.join("\n"));
}

#[test]
fn seatunnel_with_rates() {
    let traces = "engine/straggler/traces.jsonl.gz";
    pin_report(
        "seatunnel",
        &[traces, "--job-log", "engine/straggler/client.log"],
    );
    pin_check("seatunnel", &[traces], "engine/rate-limit/traces.jsonl.gz");
    pin_records("seatunnel", traces);
    pin_lineage("seatunnel", traces);
}

#[test]
fn seatunnel_log_alone() {
    pin_report("seatunnel-log", &["engine/one-lane-of-four/client.log"]);
}

#[test]
fn seatunnel_without_rates_against_a_baseline() {
    pin_report(
        "seatunnel-latency",
        &["demo", "--baseline", "edge/two-sinks.jsonl"],
    );
}

#[test]
fn seatunnel_jobs_together() {
    pin_report("seatunnel-jobs", &["edge", "engine/locked-table"]);
}

#[test]
fn spark() {
    pin_report("spark", &["spark/events"]);
    pin_check_of_halves("spark", "spark/events", "2026-12-25T02:38:09Z");
    pin_records("spark", "spark/events");
}

#[test]
fn otlp() {
    pin_report("otlp", &["otlp"]);
    pin_check_of_halves("otlp", "otlp", "2026-12-25T09:50:45.7Z");
    pin_records("otlp", "otlp");
}

#[test]
fn openlineage() {
    pin_report("openlineage", &["openlineage"]);
    pin_check_of_halves("openlineage", "openlineage", "2026-03-02T10:30:00Z");
    pin_records("openlineage", "openlineage");
    pin_lineage("openlineage", "openlineage");
}

/// They have to open whole in every release.
#[test]
fn stored_summaries() {
    for name in ["v1", "v1-rates", "v1-spark", "v1-otlp", "v1-openlineage"] {
        let summary = format!("summaries/{name}.summary");
        let terminal = run(&["report", &summary, "-v", "-o", "/dev/null"]);
        assert_snapshot!(format!("summary-{name}.terminal"), terminal);
    }
}
