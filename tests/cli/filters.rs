use staintrace_simulator::Job;

use crate::support::*;

fn records(sandbox: &Sandbox, arguments: &[&str]) -> usize {
    sandbox.json(arguments)["records"].as_u64().unwrap() as usize
}

#[test]
fn job_and_date_prune_directories_unread() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "base/traces/a/2026-03-02/x.jsonl",
        lines(&short_job("a"), &[row(0, [0; 3])]),
    );
    sandbox.write("base/traces/a/2026-03-03/x.jsonl", "damage");
    sandbox.write("base/traces/b/2026-03-02/x.jsonl", "damage");
    for root in [
        "base",
        "base/traces",
        "base/traces/a",
        "base/traces/a/2026-03-02/x.jsonl",
    ] {
        assert_eq!(
            records(
                &sandbox,
                &[root, "--job", "a", "--date", "20260302", "--strict"]
            ),
            1
        );
    }
}

#[test]
fn the_date_directory_counts_before_the_utc_date() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in/traces/1039019685871353999/20260303/x.jsonl",
        lines_taking_ms([1, 1]),
    );
    sandbox.write("in/2026-01-01/loose/x.jsonl", lines_taking_ms([2]));
    assert_eq!(records(&sandbox, &["in", "--date", "2026-03-03"]), 2);
    assert_eq!(records(&sandbox, &["in", "--date", "2026-03-02"]), 1);
    let mut inside = sandbox.command(BINARY);
    inside.current_dir(sandbox.path("in/traces/1039019685871353999/20260303"));
    inside.args(["report", ".", "-d", "2026-03-03", "--json", "-"]);
    assert_eq!(finish(&mut inside, b"").json()["records"], 2);
}

#[test]
fn records_are_filtered_wherever_they_lie() {
    let sandbox = Sandbox::new();
    let job = short_job("a");
    let rows = job.simulate();
    sandbox.write(
        "prod/2026-03-02/mixed.jsonl",
        lines(&job, &rows) + &lines(&short_job("b"), &rows[..5]),
    );
    let count = |flags: &[&str]| records(&sandbox, &[&["prod", "--job", "a"], flags].concat());
    assert_eq!(count(&[]), rows.len());
    assert_eq!(count(&["--job", "b"]), rows.len() + 5);
    assert_eq!(
        count(&["--table", "仓库.shipments"]),
        rows.iter().filter(|row| row.table == 3).count()
    );
    let task = job.sink_task_id(2);
    assert_eq!(
        count(&["--task", &task.to_string()]),
        rows.iter().filter(|row| row.stamps[5].task == task).count()
    );
}

#[test]
fn since_is_inclusive_and_until_is_not() {
    let sandbox = Sandbox::new();
    sandbox.write("x.jsonl", lines_taking_ms(0..10));
    let report = sandbox.json(&[
        "x.jsonl",
        "--since",
        "2026-03-02T16:00:03+08:00",
        "--until",
        "2026-03-02 08:00:07",
    ]);
    assert_eq!(
        [
            &report["end_to_end"]["min_ms"],
            &report["end_to_end"]["max_ms"],
            &report["input"]["filtered"]
        ],
        [3, 6, 6]
    );
}

#[test]
fn warmup_runs_from_each_jobs_own_start() {
    let sandbox = Sandbox::new();
    let late = [60_000, 61_000, 64_000].map(|start_ms| row(start_ms, [0; 3]));
    sandbox.write(
        "x.jsonl",
        lines(
            &Job {
                id: "late".into(),
                ..Job::default()
            },
            &late,
        ) + &lines_taking_ms(0..10),
    );
    let report = sandbox.json(&["x.jsonl", "--skip-warmup", "4s"]);
    assert_eq!(
        [&report["jobs"][0]["records"], &report["jobs"][1]["records"]],
        [6, 1]
    );
    sandbox
        .run(&["report", "-", "--skip-warmup", "4s"])
        .refused(&["reads its input twice"]);
}

#[test]
fn other_kinds_are_named_and_never_timed() {
    let sandbox = Sandbox::new();
    let general = r#"{"resourceSpans":[{"scopeSpans":[{"spans":[{"name":"GET /"}]}]}]}"#;
    sandbox.write("x.jsonl", lines_taking_ms([5]) + general);
    let run = sandbox.run(&[
        "report",
        "x.jsonl",
        "--json",
        "-",
        "--strict",
        "--kind",
        "staintrace",
    ]);
    assert_has(&run.stderr, &["left out 1 value of kind otlp"]);
    assert_eq!(run.json()["records"], 1);
    sandbox
        .run(&["report", "x.jsonl", "--kind", "spark"])
        .refused(&["no records", "spark"]);
}
