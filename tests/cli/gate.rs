//! `check`. The error rates of its comparison are scored in `src/compare/tests.rs`.

use serde_json::json;
use staintrace_simulator::{Cause, Job};

use crate::support::*;

/// `traces.jsonl` and `saved`, whose p99 is exactly this.
fn with_p99(ms: u64) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "traces.jsonl",
        lines_taking_ms([1; 197].into_iter().chain([ms, 2 * ms, 3 * ms])),
    );
    sandbox
        .run(&["summarize", "traces.jsonl", "-o", "saved"])
        .ok();
    sandbox
}

fn code(sandbox: &Sandbox, arguments: &[&str]) -> i32 {
    sandbox.run(&[&["check"], arguments].concat()).code
}

#[test]
fn limits_are_exact_and_a_summary_admits_what_it_cannot_tell() {
    let cases = [
        (100, "p99=100ms", [0, 0]),
        (100, "p99=99ms", [1, 1]),
        (100, "sink.p99=0.1s", [0, 0]),
        (100, "max=299ms", [1, 1]),
        (100, "mean=3.985ms", [0, 0]),
        (100, "mean=3.984ms", [1, 1]),
        (5_003, "p99=5003ms", [0, 3]),
        (5_003, "p99=5002ms", [1, 3]),
        (5_003, "p99=5010ms", [0, 0]),
        (5_003, "p99=4990ms", [1, 1]),
    ];
    for (p99_ms, rule, expected) in cases {
        let sandbox = with_p99(p99_ms);
        assert_eq!(
            ["traces.jsonl", "saved"].map(|input| code(&sandbox, &[input, "--max", rule])),
            expected,
            "{rule}"
        );
    }
    assert_has(
        &with_p99(5_003)
            .run(&["check", "traces.jsonl", "--max", "p99=5002ms"])
            .stdout,
        &["p99 is 5.003 s, and has to be at most 5.002 s"],
    );
}

#[test]
fn too_few_records_never_pass_by_default() {
    let sandbox = Sandbox::new();
    sandbox.write("99.jsonl", lines_taking_ms([5; 99]));
    sandbox.write("100.jsonl", lines_taking_ms([5; 100]));
    let run = sandbox.run(&["check", "99.jsonl", "--max", "p99=5ms"]);
    assert!(
        run.code == 3
            && run
                .stdout
                .contains("needs at least 100 records, and this run has 99")
    );
    assert_eq!(
        code(
            &sandbox,
            &["99.jsonl", "--max", "p99=5ms", "--allow-inconclusive"]
        ),
        0
    );
    assert_eq!(
        code(
            &sandbox,
            &["99.jsonl", "--max", "p99=5ms", "--max", "p99=4ms"]
        ),
        1
    );
    assert_eq!(code(&sandbox, &["100.jsonl", "--max", "p99=5ms"]), 0);
    assert_eq!(code(&sandbox, &["100.jsonl", "--baseline", "99.jsonl"]), 3);
}

#[test]
fn mistakes_in_rules_are_refused_with_a_suggestion() {
    let sandbox = with_p99(100);
    let check = |arguments: &[&str]| sandbox.run(&[&["check", "traces.jsonl"], arguments].concat());
    check(&["--max", "qeue.p95=1s"]).refused(&["did you mean \"queue\""]);
    check(&["--baseline", "saved", "--metric", "snk.p50"]).refused(&["did you mean \"sink\""]);
    check(&["--max", "p99=250"]).refused(&["with its unit"]);
    check(&["--baseline", "saved", "--tolerance", "10"]).refused(&["percentage"]);
    check(&["--max", "p99=1s", "--table", "none"]).refused(&["no records"]);
    check(&[]).refused(&["nothing to check"]);
    let files = [
        (
            "[[rule]]\nmax = \"p99=1s\"\ntable = \"shop.oders\"",
            "did you mean \"shop.orders\"",
        ),
        (
            "# limits\n[[rule]]\nmaks = \"p99=1s\"",
            "rules.toml:3: unknown field `maks`",
        ),
        (
            "\n[[rule]]\nmax = \"p98=1s\"",
            "rules.toml:2: \"p98\" is not a metric",
        ),
        ("# nothing yet", "no [[rule]]"),
    ];
    for (toml, reason) in files {
        sandbox.write("rules.toml", toml);
        check(&["--rules", "rules.toml"]).refused(&[reason]);
    }
}

#[test]
fn rules_hold_for_a_job_a_table_every_table_or_every_window() {
    let sandbox = Sandbox::new();
    let job = |id: &str, cause| Job {
        id: id.into(),
        cause,
        duration_s: 300.0,
        sample_interval: 30,
        ..Job::default()
    };
    sandbox.add_job(
        "in",
        &job(
            "table",
            Cause::SlowTable {
                table: 2,
                factor: 20.0,
            },
        ),
    );
    sandbox.add_job(
        "in",
        &job(
            "burst",
            Cause::Incident {
                start_s: 130.0,
                end_s: 135.0,
                factor: 9.0,
            },
        ),
    );
    sandbox.add_job(
        "in",
        &job(
            "errors",
            Cause::DroppedRows {
                table: 0,
                share: 0.5,
            },
        ),
    );
    let rules = [
        (
            "job = 'table'\ntable = 'shop.orders'\nmax = 'sink.p95=5ms'",
            "pass",
        ),
        (
            "job = 'table'\nevery = 'table'\nmax = 'sink.p95=5ms'",
            "fail",
        ),
        ("job = 'burst'\nmax = 'sink.p95=4ms'", "pass"),
        ("job = 'burst'\nevery = '30s'\nmax = 'sink.p95=4ms'", "fail"),
        ("max_error_rate = '5%'", "pass"),
        ("every = 'job'\nmax_error_rate = '5%'", "fail"),
        ("every = 'job'\nmin_records = 3000", "pass"),
        ("max_records = 3000", "fail"),
    ];
    sandbox.write(
        "rules.toml",
        rules
            .map(|(rule, _)| format!("[[rule]] # why\n{rule}\n"))
            .concat(),
    );
    assert_eq!(
        code(
            &sandbox,
            &["in", "--rules", "rules.toml", "--json", "r.json"]
        ),
        1
    );
    let results: serde_json::Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
    assert_eq!(
        Vec::from_iter(
            list(&results["checks"])
                .iter()
                .map(|check| check["status"].clone())
        ),
        rules.map(|(_, status)| status)
    );
    assert_eq!(
        results["checks"][1]["worst"],
        json!({"group": "table shop.payments", "alike": 1, "groups": 5})
    );
    assert_eq!(
        results["checks"][3]["worst"]["group"],
        "2026-03-02 08:02:00 – 08:02:30 UTC"
    );

    sandbox.run(&["summarize", "in", "-o", "saved"]).ok();
    assert_eq!(
        code(
            &sandbox,
            &[
                "saved", "--job", "table", "--every", "table", "--max", "p50=15ms"
            ]
        ),
        1
    );
    sandbox
        .run(&["check", "saved", "--rules", "rules.toml"])
        .refused(&["is a summary"]);
}

fn with_regression() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, seed, sink_ms) in [("before", 1, 4.0), ("same", 2, 4.0), ("worse", 3, 8.5)] {
        sandbox.add_job(
            name,
            &Job {
                id: format!("job_{name}"),
                seed,
                sink_ms,
                ..Job::default()
            },
        );
    }
    sandbox.run(&["summarize", "before", "-o", "saved"]).ok();
    sandbox
}

#[test]
fn a_regression_explains_itself_and_a_pass_says_what_it_could_see() {
    let sandbox = with_regression();
    let passed = sandbox
        .run(&["check", "same", "--baseline", "saved", "--job", "job_same"])
        .ok()
        .stdout;
    assert_has(
        &passed,
        &["Passed: 3 of 3", "noise hides a change of up to +"],
    );
    let failed = sandbox.run(&["check", "worse", "--baseline", "saved"]);
    assert_eq!(
        (failed.code, &failed.stdout),
        (
            1,
            &sandbox
                .run(&["check", "worse", "--baseline", "before", "--threads", "5"])
                .stdout
        )
    );
    assert_has(
        &failed.stdout,
        &[
            "p99 went from",
            "interval is +",
            "The stage that grew is queue",
            "The sink is behind it",
            ".jsonl:",
        ],
    );

    let report = sandbox.json(&["worse", "--baseline", "saved", "-o", "r.html"]);
    assert_eq!(report["comparison"][2]["status"], "fail");
    assert_has(
        &sandbox.read("r.html"),
        &[
            "Against saved, of 2026",
            "line before",
            "Mean of each stage, by growth",
        ],
    );
}

#[test]
fn a_report_in_chinese_compares_in_chinese() {
    let sandbox = with_regression();
    let arguments = ["report", "worse", "--baseline", "saved", "--lang", "zh"];
    let terminal = sandbox.run(&arguments).ok().stdout;
    assert_has(
        &terminal,
        &["p99 与基线对比", "变慢的阶段是队列", "原因在于写入端。"],
    );
    assert!(!terminal.contains("baseline"), "{terminal}");
    assert_has(
        &sandbox.read("trace-report.html"),
        &["对比 saved", "各阶段的均值，按增幅排序"],
    );
}

#[test]
fn names_stay_text_in_junit_and_markdown() {
    let sandbox = Sandbox::new();
    let name = r#"<b>]]>&|`*[x](y)\"\u0001@all"#;
    sandbox.write(
        "x.jsonl",
        lines_taking_ms([9; 30]).replace("shop.orders", name),
    );
    let rules = [
        "--every", "table", "--max", "p50=1ms", "--max", "p99=1s", "--max", "min=1s",
    ];
    let run = sandbox.run(
        &[
            &["check", "x.jsonl", "--junit", "-", "--markdown", "r.md"][..],
            &rules,
        ]
        .concat(),
    );
    let junit = roxmltree::Document::parse(&run.stdout).unwrap();
    let cases: Vec<_> = junit
        .descendants()
        .filter(|node| node.has_tag_name("testcase"))
        .map(|case| case.first_element_child().unwrap())
        .collect();
    assert_eq!(
        Vec::from_iter(cases.iter().map(|case| case.tag_name().name())),
        ["failure", "error", "system-out"]
    );
    assert_has(
        cases[0].attribute("message").unwrap(),
        &["<b>]]>&|`*[x](y)\""],
    );
    let markdown = sandbox.read("r.md");
    assert!(
        ["<b>", "[x]", "@all"]
            .iter()
            .all(|markup| !markdown.contains(markup)),
        "{markdown}"
    );
    assert!(
        markdown
            .lines()
            .filter(|line| line.starts_with('|'))
            .all(|row| row.replace("\\|", "").matches('|').count() == 6)
    );
}

#[test]
fn githubs_step_summary_is_added_to_and_errors_have_examples() {
    let sandbox = Sandbox::new();
    sandbox.write("step.md", "earlier\n");
    let mut command = sandbox.command(BINARY);
    command
        .env("GITHUB_STEP_SUMMARY", "step.md")
        .args(["check", &testdata("edge/error-outcomes.jsonl")]);
    assert_eq!(
        finish(
            command.args(["--max-error-rate", "1%", "--markdown", "step.md"]),
            b""
        )
        .code,
        1
    );
    assert_has(
        &sandbox.read("step.md"),
        &[
            "earlier\n",
            "rows of default.default.default",
            "error-outcomes.jsonl:3",
        ],
    );
}
