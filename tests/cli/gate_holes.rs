//! Data that is missing, dropped or unfinished never turns into a pass.

use std::ops::Range;

use serde_json::{Value, json};
use staintrace_simulator::Job;

use crate::support::*;
use crate::{lineage, spans, spark};

/// The exit code of a check of `input`, which a summary of it has to share.
fn code(sandbox: &Sandbox, input: &str, flags: &[&str]) -> i32 {
    sandbox.run(&["summarize", input, "-o", "saved"]).ok();
    let [of_input, of_summary] =
        [input, "saved"].map(|path| sandbox.check(&[&[path], flags].concat()).0);
    assert_eq!(of_input, of_summary, "{flags:?}");
    of_input
}

/// Two runs of a minute each, and these events.
fn runs_and(more: &[Value]) -> Sandbox {
    let sandbox = Sandbox::new();
    let whole = [(1, 0), (2, 100)].map(|(run, start_s)| {
        [
            lineage::event("START", run, "load", start_s),
            lineage::event("COMPLETE", run, "load", start_s + 60),
        ]
    });
    sandbox.write(
        "events.jsonl",
        json_lines(whole.as_flattened().iter().chain(more)),
    );
    sandbox
}

#[test]
fn a_failed_run_counts_though_it_has_no_start() {
    let sandbox = runs_and(&[lineage::event("FAIL", 3, "load", 300)]);
    assert_eq!(
        code(&sandbox, "events.jsonl", &["--max-error-rate", "33%"]),
        1
    );
    assert_eq!(
        code(&sandbox, "events.jsonl", &["--max-error-rate", "34%"]),
        0
    );

    let [_, mut failed_step] = lineage::step(4, 1, "clean", [10, 20], &[], &[]);
    failed_step["eventType"] = json!("FAIL");
    failed_step["run"]["facets"] =
        json!({"parent": {"run": {"runId": lineage::event("START", 1, "", 0)["run"]["runId"]}}});
    assert_eq!(
        code(
            &runs_and(&[failed_step]),
            "events.jsonl",
            &["--max-error-rate", "0%"]
        ),
        1
    );
}

#[test]
fn a_run_that_hangs_fails_once_it_is_seen_past_the_limit_and_is_undecided_until_then() {
    let sandbox = runs_and(&[
        lineage::event("START", 3, "load", 200),
        lineage::event("RUNNING", 3, "load", 1_100),
    ]);
    let (_, json) = sandbox.check(&["events.jsonl", "--max", "max=2m"]);
    assert_eq!(json["checks"][0]["observed_ms"], 900_000);
    for (flags, expected) in [
        (["--max", "max=2m"], 1),
        (["--max", "mean=2m"], 1),
        (["--max", "max=20m"], 3),
        (["--max", "p50=2m"], 0),
        (["--max-error-rate", "0%"], 3),
    ] {
        assert_eq!(
            code(&sandbox, "events.jsonl", &flags),
            expected,
            "{flags:?}"
        );
    }
}

#[test]
fn a_query_that_died_fails_an_error_rule_and_a_comparison() {
    let sandbox = Sandbox::new();
    let batches = json_lines(&Vec::from_iter((0..120).map(spark::progress)));
    let death = spark::event(
        "QueryTerminatedEvent",
        json!({"id": "q-1", "runId": "run-1", "exception": "disk full"}),
    );
    sandbox.write("sound.jsonl", &batches);
    sandbox.write("died.jsonl", batches + &death);
    assert_eq!(code(&sandbox, "died.jsonl", &["--max-error-rate", "0%"]), 1);
    assert_eq!(
        code(&sandbox, "died.jsonl", &["--baseline", "sound.jsonl"]),
        1
    );
    assert_has(
        &sandbox
            .run(&["check", "died.jsonl", "--baseline", "sound.jsonl"])
            .stdout,
        &["Worse: the share of failures", "disk full"],
    );
}

#[test]
fn phases_that_sum_past_their_batch_keep_their_whole_times() {
    let sandbox = Sandbox::new();
    let mut batches = Vec::from_iter((0..5).map(spark::progress));
    for batch in &mut batches {
        batch["durationMs"] = json!({"walCommit": 300, "addBatch": 900, "commitOffsets": 300, "triggerExecution": 1_000});
    }
    sandbox.write("progress.jsonl", json_lines(&batches));
    for (rule, expected) in [
        ("addBatch.max=899ms", 1),
        ("commitOffsets.max=299ms", 1),
        ("walCommit.min=299ms", 1),
        ("max=1s", 0),
    ] {
        assert_eq!(
            code(&sandbox, "progress.jsonl", &["--max", rule]),
            expected,
            "{rule}"
        );
    }
    let job = &sandbox.json(&["progress.jsonl"])["jobs"][0];
    assert_eq!(named(&job["stages"], "addBatch")["share"], 0.6);
    assert!(
        list(&job["notes"])
            .iter()
            .any(|note| note["kind"] == "overlapping_phases")
    );
}

fn rows_at(seconds: impl IntoIterator<Item = u64>, latency_ms: u64) -> String {
    let rows = Vec::from_iter(
        seconds
            .into_iter()
            .map(|second| row(second * 1_000, [0, 0, latency_ms * MS])),
    );
    lines(&Job::default(), &rows)
}

#[test]
fn empty_windows_count_and_partial_ends_are_held_to_their_share() {
    let sandbox = Sandbox::new();
    let gate = |seconds: Vec<u64>, rule: [&str; 2]| {
        sandbox.write("rows.jsonl", rows_at(seconds, 5));
        sandbox.check(&[&["rows.jsonl", "--every", "1m"], &rule[..]].concat())
    };
    let at_least_50 = ["--min-records", "50"];
    let with_outage = || (0..60).chain(180..240).collect();
    let (code, json) = gate(with_outage(), at_least_50);
    assert_eq!(
        json!([
            code,
            json["checks"][0]["worst"]["alike"],
            json["checks"][0]["worst"]["groups"]
        ]),
        json!([1, 2, 4])
    );
    assert_eq!(gate(with_outage(), ["--max", "p95=1s"]).0, 3);
    assert_eq!(gate((0..65).collect(), at_least_50).0, 0);
    assert_eq!(gate((55..120).collect(), at_least_50).0, 0);
    assert_eq!(gate((0..60).chain([119]).collect(), at_least_50).0, 1);
    assert_eq!(gate((55..65).collect(), at_least_50).0, 1);
    assert_eq!(gate((30..90).collect(), at_least_50).0, 0);
}

/// As [`rows_at`], of another table.
fn payments_at(seconds: impl IntoIterator<Item = u64>) -> String {
    let table = Job::default().table_name(0);
    rows_at(seconds, 5).replace(&table, "payments")
}

#[test]
fn windows_after_a_table_or_a_stream_has_stopped_count() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.jsonl", rows_at(0..600, 5) + &payments_at(0..180));
    sandbox.write(
        "rules.toml",
        "[[rule]]\ntable = 'payments'\nevery = '1m'\nmin_records = 50",
    );
    assert_eq!(sandbox.check(&["rows.jsonl", "--rules", "rules.toml"]).0, 1);
    for (until, expected) in [("2026-03-02T08:10:30Z", 0), ("2026-03-02T08:11:00Z", 1)] {
        let rule = ["rows.jsonl", "--every", "1m", "--min-records", "50"];
        let range = ["--since", "2026-03-02T08:00:00Z", "--until", until];
        assert_eq!(sandbox.check(&[&rule[..], &range].concat()).0, expected);
    }
}

#[test]
fn a_second_query_of_the_same_name_hides_no_outage() {
    let sandbox = Sandbox::new();
    let batch = |id: &str, second: u64| {
        let mut batch = spark::progress(second);
        batch["id"] = json!(id);
        batch["name"] = json!("orders");
        batch["timestamp"] = json!(format!(
            "2026-03-02T08:{:02}:{:02}Z",
            second / 60,
            second % 60
        ));
        batch
    };
    let first = (0..60).chain(240..300).map(|second| batch("first", second));
    let second = (300..360).map(|second| batch("second", second));
    sandbox.write(
        "batches.jsonl",
        json_lines(&Vec::from_iter(first.chain(second))),
    );
    sandbox.write(
        "rules.toml",
        "[[rule]]\njob = 'orders'\nevery = '1m'\nmax = 'p95=1m'",
    );
    assert_eq!(
        sandbox.check(&["batches.jsonl", "--rules", "rules.toml"]).0,
        3
    );
}

#[test]
fn a_table_that_is_gone_is_undecided_unless_another_took_its_place() {
    let sandbox = Sandbox::new();
    sandbox.write("before.jsonl", rows_at(0..200, 5) + &payments_at(0..200));
    sandbox.write("gone.jsonl", rows_at(500..900, 5));
    let (code, json) = sandbox.check(&["gone.jsonl", "--baseline", "before.jsonl"]);
    assert_eq!(code, 3);
    assert_has(
        json["change"]["text"].as_str().unwrap(),
        &["Undecided: table payments"],
    );

    let renamed = payments_at(500..700).replace("payments", "payments_2");
    sandbox.write("renamed.jsonl", rows_at(500..700, 5) + &renamed);
    assert_eq!(
        sandbox
            .check(&["renamed.jsonl", "--baseline", "before.jsonl"])
            .0,
        0
    );
    sandbox
        .run(&[
            "check",
            "before.jsonl",
            "--table",
            "payments",
            "--table",
            "other",
            "--max",
            "p50=1s",
        ])
        .refused(&["--table other has no records"]);
}

#[test]
fn a_sink_that_wrote_nothing_is_no_improvement() {
    let sandbox = Sandbox::new();
    let both = testdata("engine/two-sinks/traces.jsonl.gz");
    let text = std::io::read_to_string(flate2::read::MultiGzDecoder::new(
        std::fs::File::open(&both).unwrap(),
    ))
    .unwrap();
    let of_quick_sink = text
        .split_inclusive('\n')
        .filter(|line| !line.contains("1000200010000"));
    sandbox.write("one.jsonl", String::from_iter(of_quick_sink));
    assert_has(
        &sandbox
            .run(&["check", "one.jsonl", "--baseline", &both])
            .stdout,
        &["rows reached 1 of the sink tasks, against 2 before"],
    );
}

#[test]
fn a_run_far_smaller_than_its_history_is_undecided() {
    let sandbox = Sandbox::new();
    sandbox.write("runs/.keep", "");
    for run in 0..5 {
        sandbox.write("rows.jsonl", rows_at(run * 1_000..run * 1_000 + 400, 5));
        sandbox
            .run(&[
                "summarize",
                "rows.jsonl",
                "--slim",
                "-o",
                &format!("runs/{run}"),
            ])
            .ok();
    }
    for (records, expected) in [(201, 0), (200, 3)] {
        sandbox.write("now.jsonl", rows_at(9_000..9_000 + records, 5));
        assert_eq!(
            sandbox.check(&["now.jsonl", "--history", "runs"]).0,
            expected
        );
    }
}

#[test]
fn traces_that_lost_their_roots_are_no_improvement() {
    let sandbox = Sandbox::new();
    let traces = |ids: Range<u64>, has_roots: bool| {
        let spans = ids.flat_map(|id| {
            let root = has_roots.then(|| spans::span(id, [1, 0], "serve", [0, 90]));
            root.into_iter()
                .chain([spans::span(id, [2, 1], "query", [10, 30])])
        });
        json!({"resourceSpans": [{"scopeSpans": [{"spans": Vec::from_iter(spans)}]}]}).to_string()
    };
    sandbox.write("whole.json", traces(1..200, true));
    sandbox.write("rootless.json", traces(200..400, false));
    sandbox.write("rootless-too.json", traces(400..600, false));
    let against = |baseline| code(&sandbox, "rootless.json", &["--baseline", baseline]);
    assert_eq!(
        [against("whole.json"), against("rootless-too.json")],
        [3, 0]
    );
}

#[test]
fn truncated_records_decide_nothing() {
    let sandbox = Sandbox::new();
    let mut rows = Vec::from_iter((0..200).map(|second| row(second * 1_000, [0, MS, MS])));
    sandbox.write("sound.jsonl", lines(&Job::default(), &rows));
    for row in &mut rows[..20] {
        row.stamps.pop();
    }
    sandbox.write("cut.jsonl", lines(&Job::default(), &rows));
    assert_eq!(code(&sandbox, "cut.jsonl", &["--max", "p50=5ms"]), 0);
    assert_eq!(code(&sandbox, "cut.jsonl", &["--max", "p95=5ms"]), 3);
    assert_eq!(
        code(&sandbox, "cut.jsonl", &["--baseline", "sound.jsonl"]),
        3
    );
}

#[test]
fn much_damage_a_cut_file_or_an_empty_directory_is_undecided() {
    let sandbox = Sandbox::new();
    let sound = rows_at(0..200, 5);
    let torn = format!("{}\n", &sound[..100]);
    let rule = ["--max", "p95=1s"];
    sandbox.write("little.jsonl", sound.clone() + &torn);
    assert_eq!(code(&sandbox, "little.jsonl", &rule), 0);
    sandbox.write("much.jsonl", sound.clone() + &torn.repeat(50));
    assert_eq!(code(&sandbox, "much.jsonl", &rule), 3);
    assert_eq!(
        sandbox
            .check(&["little.jsonl", "--baseline", "much.jsonl"])
            .0,
        3
    );
    let packed = gzip(&sound);
    sandbox.write("cut.jsonl.gz", &packed[..packed.len() * 3 / 4]);
    assert_eq!(code(&sandbox, "cut.jsonl.gz", &rule), 3);

    sandbox.write("worker-1/rows.jsonl", &sound);
    sandbox.write("worker-2/notes.txt", "none");
    assert_eq!(
        sandbox
            .check(&["worker-1", "worker-1", "--max", "p50=1s"])
            .0,
        0
    );
    assert_eq!(
        sandbox
            .check(&["worker-1", "worker-2", "--max", "p50=1s"])
            .0,
        3
    );
    sandbox
        .run(&["summarize", "worker-1", "worker-2", "-o", "both"])
        .ok();
    assert_eq!(sandbox.check(&["both", "--max", "p50=1s"]).0, 3);
    sandbox
        .run(&[
            "check",
            "worker-1",
            "--job",
            &Job::default().id,
            "--job",
            "7",
            "--max",
            "p50=1s",
        ])
        .refused(&["--job 7 has no records"]);
}

#[test]
fn a_summary_cut_anywhere_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.jsonl", rows_at(0..100, 5));
    sandbox.write("parts/.keep", "");
    sandbox
        .run(&["summarize", "rows.jsonl", "-o", "parts/whole"])
        .ok();
    let whole = std::fs::read(sandbox.path("parts/whole")).unwrap();
    for (name, shortest) in [("parts/cut.summary", 0), ("parts/cut", 4)] {
        for length in (shortest..200).step_by(7) {
            sandbox.write(name, &whole[..length]);
            sandbox
                .run(&["report", "parts", "--strict", "--json", "-"])
                .refused(&[name]);
        }
        std::fs::remove_file(sandbox.path(name)).unwrap();
    }
}

#[test]
fn summaries_of_two_kinds_give_the_same_in_either_order() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.jsonl", rows_at(0..50, 5));
    let mut batches = Vec::from_iter((0..10).map(spark::progress));
    batches[9]["timestamp"] = json!("never");
    sandbox.write("spark.jsonl", json_lines(&batches));
    for kind in ["rows", "spark"] {
        sandbox
            .run(&["summarize", &format!("{kind}.jsonl"), "-o", kind])
            .ok();
    }
    assert_eq!(
        sandbox.json(&["rows", "spark", "--strict"]),
        sandbox.json(&["spark", "rows", "--strict"])
    );
}

#[test]
fn a_baseline_never_silently_holds_the_run_itself() {
    let sandbox = Sandbox::new();
    sandbox.write("all/old.jsonl", rows_at(0..200, 100));
    sandbox.write("all/new.jsonl", rows_at(1_000..1_600, 200));
    for run in [
        &["all/new.jsonl"][..],
        &["all", "--since", "2026-03-02T08:10:00Z"],
    ] {
        let outcome = sandbox.run(&[&["check", "--baseline", "all"], run].concat());
        assert_eq!(outcome.code, 1);
        assert_has(&outcome.stderr, &["overlaps the run being checked"]);
    }
    sandbox.write("runs/.keep", "");
    sandbox.run(&["summarize", "all", "-o", "runs/saved"]).ok();
    sandbox
        .run(&["summarize", "all", "--slim", "-o", "slim"])
        .ok();
    for earlier in ["--baseline=runs/saved", "--baseline=slim", "--history=runs"] {
        assert_eq!(sandbox.check(&["all/new.jsonl", earlier]).0, 3, "{earlier}");
    }
    for same in ["all", "runs/saved", "slim"] {
        let run = sandbox.run(&["check", "all", "--baseline", same]);
        assert_eq!(run.code, 3);
        assert_has(&run.stdout, &["compared with itself"]);
    }
}

#[test]
fn a_job_that_the_baseline_has_by_name_is_compared_with_itself_alone() {
    let sandbox = Sandbox::new();
    let job = |id: &str, start_s: u64, latency_ms| {
        rows_at(start_s..start_s + 200, latency_ms).replace(&Job::default().id, id)
    };
    sandbox.write(
        "before.jsonl",
        job("quick", 0, 10) + &job("slow", 0, 900) + &job("slower", 0, 999),
    );
    sandbox.write("now.jsonl", job("quick", 500, 50));
    assert_eq!(
        sandbox
            .check(&["now.jsonl", "--job", "quick", "--baseline", "before.jsonl"])
            .0,
        1
    );
    sandbox
        .run(&["summarize", "before.jsonl", "--slim", "-o", "slim"])
        .ok();
    sandbox
        .run(&["check", "now.jsonl", "--job", "quick", "--baseline", "slim"])
        .refused(&["--job cannot choose among them"]);
}
