//! Summaries that keep the counts of a log or of the agent.

use crate::support::{Sandbox, assert_has, testdata};

fn field(name: &str) -> String {
    testdata(&format!("field/{name}"))
}

fn summarize(sandbox: &Sandbox, words: &[&str], output: &str) -> String {
    sandbox
        .run(&[&["summarize", "-o", output], words].concat())
        .ok()
        .stderr
}

/// This run's and the baseline's.
fn rates(sandbox: &Sandbox, words: &[&str]) -> [f64; 2] {
    let printed = sandbox.run(&[&["check", "--metric=rows_per_s", "--json=-"], words].concat());
    let checks: serde_json::Value = serde_json::from_str(&printed.stdout).unwrap();
    ["observed", "baseline"].map(|key| checks["checks"][0][key].as_f64().unwrap())
}

#[test]
fn stored_summaries_with_counts_still_open() {
    let sandbox = Sandbox::new();
    let report = sandbox.json(&[&testdata("summaries/v1-counts.summary")]);
    assert_eq!(report["jobs"][0]["state"], "stuck");
    let slim = testdata("summaries/v1-slim-counts.summary");
    let checked = sandbox.run(&[
        "check",
        &testdata("field/healthy-batch"),
        "--baseline",
        &slim,
    ]);
    assert_has(&checked.stdout, &["went from 1,510"]);
}

#[test]
fn a_summary_has_the_rate_and_the_state_of_its_folder() {
    for name in [
        "agent/rows-fit-the-queue",
        "field/slow-first-row",
        "field/held-lock",
    ] {
        let (sandbox, folder) = (Sandbox::new(), testdata(name));
        sandbox
            .run(&["summarize", &folder, "-o", "whole.summary"])
            .ok();
        sandbox
            .run(&["summarize", &folder, "--slim", "-o", "slim.summary"])
            .ok();
        let [of_folder, of_summary] =
            [&*folder, "whole.summary"].map(|path| sandbox.json(&[path])["jobs"][0].take());
        assert_eq!(of_summary["state"], of_folder["state"], "{name}");
        let rate = &of_folder["throughput"]["rows_per_s"];
        assert_eq!(&of_summary["throughput"]["rows_per_s"], rate, "{name}");
        let other = testdata("field/healthy-batch");
        let headline = |baseline| {
            sandbox
                .run(&[
                    "check",
                    &other,
                    "--baseline",
                    baseline,
                    "--metric",
                    "rows_per_s",
                ])
                .stdout
        };
        let rates = |text: String| {
            text.split_once("went from")
                .unwrap()
                .1
                .split_once('(')
                .unwrap()
                .0
                .to_owned()
        };
        for summary in ["whole.summary", "slim.summary"] {
            assert_eq!(rates(headline(summary)), rates(headline(&folder)), "{name}");
        }
    }
}

#[test]
fn another_jobs_log_gives_a_summary_no_counts() {
    let (sandbox, traces) = (Sandbox::new(), field("healthy-batch/traces"));
    let warned = summarize(
        &sandbox,
        &[&traces, &field("cpu-bound/client.log.gz"), "--slim"],
        "stray",
    );
    assert_has(&warned, &["a log is of job"]);
    summarize(&sandbox, &[&traces, "--slim"], "alone");
    let against = |baseline| rates(&sandbox, &[&field("checkpoint-xa"), "--baseline", baseline]);
    assert_eq!(against("stray"), against("alone"));
}

#[test]
fn a_folder_and_a_summary_are_baselines_alike() {
    let (sandbox, one, other) = (Sandbox::new(), field("cpu-bound"), field("filter-99"));
    summarize(&sandbox, &[&other], "other");
    let against = |other| {
        rates(
            &sandbox,
            &[
                &field("slow-first-row"),
                "--baseline",
                &one,
                "--baseline",
                other,
            ],
        )
    };
    assert_eq!(against("other"), against(&other));
}

#[test]
fn a_job_that_is_filtered_out_leaves_no_counts() {
    let sandbox = Sandbox::new();
    let saved = testdata("summaries/v1-counts.summary");
    summarize(&sandbox, &[&saved, "--job=1", "--allow-empty"], "none");
    let packed = std::fs::File::open(sandbox.path("none")).unwrap();
    let text = std::io::read_to_string(flate2::read::MultiGzDecoder::new(packed)).unwrap();
    assert!(!text.contains("1191729103095463937"), "{text}");
}
