//! What is written where.

use std::process::Stdio;

use staintrace_simulator::Job;

use crate::support::*;

#[test]
fn only_report_offers_the_bottleneck_flag_and_the_others_still_accept_it() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", lines_taking_ms([5]));
    let offers = |command| {
        sandbox
            .run(&[command, "--help"])
            .ok()
            .stdout
            .contains("--bottleneck")
    };
    assert_eq!(
        ["report", "slowest", "check"].map(offers),
        [true, false, false]
    );
    for arguments in [["slowest", "a.jsonl", "-b"], ["-b", "slowest", "a.jsonl"]] {
        assert_has(&sandbox.run(&arguments).ok().stdout, &["5 ms"]);
    }
}

fn with_input() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in/traces/1039019685871353999/2026-03-02/a.jsonl",
        lines_taking_ms(1..=40),
    );
    sandbox
}

#[test]
fn html_is_the_default_unless_json_is_asked_for() {
    let sandbox = with_input();
    sandbox.run(&["report", "in", "--json", "r.json"]).ok();
    assert_eq!(sandbox.names(), ["in", "r.json"]);
    assert_has(
        &sandbox.run(&["report", "in"]).stdout,
        &["40 records", "Wrote trace-report.html"],
    );
    assert_eq!(
        sandbox.run(&["report", "in", "-o", "-", "-b"]).stdout,
        sandbox.read("trace-report.html")
    );
}

#[test]
fn seatunnels_flags_work_without_a_command() {
    let sandbox = with_input();
    let run = sandbox
        .run(&[
            "-i",
            "in",
            "-o",
            "r.html",
            "-j",
            "1039019685871353999",
            "-d",
            "2026-03-02",
            "-b",
        ])
        .ok();
    assert_has(&sandbox.read("r.html"), &["<svg"]);
    let gaps: Vec<_> = run
        .stdout
        .lines()
        .filter(|line| line.contains("QUEUE_OUT -> SINK_WRITE_DONE"))
        .collect();
    let lengths = gaps.iter().map(|line| {
        line.split_whitespace()
            .next()
            .unwrap()
            .parse::<u64>()
            .unwrap()
    });
    assert_eq!(
        lengths.collect::<Vec<_>>(),
        (21..=40).rev().collect::<Vec<_>>()
    );
    sandbox
        .run(&["-j", "other", "report", "in"])
        .refused(&["--job cannot come before `report`"]);
}

#[test]
fn only_gaps_over_10_ms_are_bottlenecks() {
    let run = Sandbox::new()
        .pipe(lines_taking_ms([10, 11]).as_bytes(), &["-b", "report", "-"])
        .ok();
    assert_eq!(run.stdout.matches("QUEUE_OUT ->").count(), 1);
}

#[test]
fn an_input_is_never_overwritten() {
    let sandbox = with_input();
    let input = "in/traces/1039019685871353999/2026-03-02/a.jsonl";
    sandbox.write("named.log", lines_taking_ms([1]));
    sandbox
        .run(&["report", "in", "-o", input])
        .refused(&["one of the inputs"]);
    sandbox
        .run(&[
            "report",
            "in",
            "named.log",
            "--json",
            input,
            "-d",
            "20260303",
        ])
        .refused(&["a trace file"]);
    sandbox
        .run(&["report", "named.log", "-o", "in/../named.log"])
        .refused(&["one of the inputs"]);
    assert_eq!(sandbox.read(input), lines_taking_ms(1..=40));
    for _ in 0..2 {
        sandbox
            .run(&["report", "in", "-o", "in/report.html", "--strict"])
            .ok();
    }
}

#[test]
fn a_failed_run_leaves_the_earlier_report_and_nothing_else() {
    let sandbox = with_input();
    sandbox.write("r.html", "earlier");
    sandbox
        .run(&["report", "in", "-o", "r.html", "--json", "missing/r.json"])
        .refused(&["cannot write missing/r.json"]);
    sandbox
        .run(&["report", "in", "-o", "r.html", "--json", "./r.html"])
        .refused(&["two outputs"]);
    sandbox
        .run(&["report", "in", "-o", "in"])
        .refused(&["is a directory"]);
    #[cfg(target_os = "linux")]
    sandbox
        .run(&["report", "in", "-o", "r.html", "--json", "/dev/full"])
        .refused(&["No space left"]);
    assert_eq!(
        (sandbox.names(), sandbox.read("r.html")),
        (vec!["in".into(), "r.html".into()], "earlier".into())
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = with_input();
    let mut command = sandbox.command(BINARY);
    let mut child = command
        .args(["report", "in", "-o", "-"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}

#[test]
fn names_cannot_steer_the_terminal() {
    let sandbox = Sandbox::new();
    let job = Job {
        id: "\u{1b}]0;title\u{7}\r\nfake".into(),
        ..Job::default()
    };
    sandbox.write(
        "x.jsonl",
        lines(&job, &[row(0, [0, 0, 50 * MS])]).replace("QUEUE_IN", "\\u001b[2J") + "\u{1b}[2J\n",
    );
    for flags in [&["-b"][..], &["--job", "other"]] {
        let run = sandbox.run(&[&["report", "x.jsonl"], flags].concat());
        assert!(!(run.stdout + &run.stderr).contains(['\u{1b}', '\u{7}', '\r']));
    }
}
