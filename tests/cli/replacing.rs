//! Which files an output may replace, and what it leaves behind.

use staintrace_simulator::Job;

use crate::support::*;

fn with_input() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in.jsonl", lines_taking_ms(1..=40));
    sandbox
}

#[test]
fn only_summarize_replaces_a_summary() {
    let sandbox = with_input();
    for flags in [&[][..], &["--slim"]] {
        sandbox
            .run(&[&["summarize", "in.jsonl", "-o", "main"], flags].concat())
            .ok();
        let saved = std::fs::read(sandbox.path("main")).unwrap();
        for command in [
            &["report", "in.jsonl", "-o"][..],
            &["check", "in.jsonl", "--max", "p50=1s", "--junit"],
            &["export", "in.jsonl", "--format", "csv", "-o"],
        ] {
            sandbox
                .run(&[command, &["main"]].concat())
                .refused(&["a saved summary"]);
        }
        assert_eq!(std::fs::read(sandbox.path("main")).unwrap(), saved);
    }
}

#[test]
fn a_read_only_file_stays() {
    let sandbox = with_input();
    sandbox.write("kept.html", "earlier");
    let mut permissions = sandbox.path("kept.html").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(sandbox.path("kept.html"), permissions).unwrap();
    sandbox
        .run(&["report", "in.jsonl", "-o", "kept.html"])
        .refused(&["read-only"]);
    assert_eq!(sandbox.read("kept.html"), "earlier");
}

#[test]
fn an_export_replaces_its_own_events_and_nobody_elses() {
    let sandbox = with_input();
    let export = || {
        sandbox.run(&[
            "export",
            "in.jsonl",
            "--format",
            "openlineage",
            "-o",
            "events",
        ])
    };
    export().ok();
    export().ok();
    let mixed = sandbox.read("events") + &crate::lineage::event("START", 1, "daily", 0).to_string();
    sandbox.write("events", &mixed);
    export().refused(&["a trace file"]);
    assert_eq!(sandbox.read("events"), mixed);
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_no_temporary_file() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Stdio;

    for (name, number) in [("KILL", 9), ("TERM", 15)] {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(BINARY);
        command.args(["export", "-", "--format", "csv", "-o", "rows.csv"]);
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        // More than a pipe holds, so that the export is under way once this is written.
        let mut input = child.stdin.take().unwrap();
        std::io::Write::write_all(&mut input, lines_taking_ms(1..=2_000).as_bytes()).unwrap();
        let kill = format!("kill -s {name} {}", child.id());
        finish(sandbox.command("sh").args(["-c", &kill]), b"").ok();
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(sandbox.names(), [""; 0]);
    }
}

#[test]
fn names_cannot_give_a_ci_runner_commands() {
    let sandbox = Sandbox::new();
    let job = |id: &str| Job {
        id: id.to_owned(),
        ..Job::default()
    };
    let of_job = |id| lines(&job(id), &[row(0, [0, 0, 50 * MS])]);
    sandbox.write(
        "in",
        of_job("::error::one") + &of_job("##vso[task.complete]"),
    );
    for command in ["report", "slowest"] {
        let run = sandbox.run(&[command, "in"]);
        let text = run.stdout + &run.stderr;
        assert_has(&text, &["error::one"]);
        assert!(
            !text.contains("##vso[")
                && !text.lines().any(|line| line.trim_start().starts_with("::")),
            "{text}"
        );
    }
    assert_has(
        &sandbox
            .run(&["export", "in", "--format", "csv"])
            .ok()
            .stdout,
        &["\n'::error::one,"],
    );
}
