//! `analyze-traces.sh`

use std::os::unix::fs::symlink;

use crate::support::*;

/// A copy of the script in `my tools`, and an input in `my traces`.
fn installed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "my tools/analyze-traces.sh",
        include_str!("../../analyze-traces.sh"),
    );
    sandbox.write(
        "my traces/a.jsonl",
        lines_taking_ms([5, 50]) + &lines(&short_job("other"), &[row(0, [0; 3])]),
    );
    sandbox
}

fn link(sandbox: &Sandbox, target: &str, name: &str) {
    std::fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
    symlink(target, sandbox.path(name)).unwrap();
}

fn run(sandbox: &Sandbox, script: &str, arguments: &[&str]) -> Outcome {
    let path = format!("{}:/usr/bin:/bin", sandbox.path("bin").display());
    finish(
        sandbox
            .command("bash")
            .env("PATH", path)
            .arg(script)
            .args(arguments),
        b"",
    )
}

const SCRIPT: &str = "my tools/analyze-traces.sh";

#[test]
fn it_takes_seatunnels_arguments_and_passes_flags_on() {
    let sandbox = installed();
    link(&sandbox, BINARY, "my tools/staintrace");
    let job = "1039019685871353999";
    let check = |arguments: &[&str], printed: &str, written: &str| {
        assert_has(&run(&sandbox, SCRIPT, arguments).ok().stdout, &[printed]);
        assert!(sandbox.path(written).exists(), "{arguments:?}");
    };
    check(&["my traces"], "3 records", "trace-report.html");
    check(
        &[
            "my traces",
            "my report.html",
            job,
            "2026-03-02",
            "--bottleneck",
        ],
        "QUEUE_OUT ->",
        "my report.html",
    );
    check(
        &[
            "-b",
            "--threads",
            "1",
            "my traces",
            "--strict",
            "a.html",
            "",
            "20260302",
        ],
        "3 records",
        "a.html",
    );
    check(
        &[
            "my traces",
            "b.html",
            "--json",
            "my figures.json",
            "--job=other",
        ],
        "1 record ",
        "my figures.json",
    );
    check(
        &["-o", "c.html", "-i", "my traces", "-j", job],
        "2 records",
        "c.html",
    );
    run(&sandbox, SCRIPT, &["my traces", "r.html", "nobody"]).refused(&["matched nothing"]);
    run(&sandbox, SCRIPT, &["my traces", "r.html", "", "", "more"])
        .refused(&["too many arguments"]);
}

#[test]
fn it_finds_a_binary_in_lib_or_on_the_path() {
    for binary in ["my tools/lib/staintrace", "bin/staintrace"] {
        let sandbox = installed();
        link(&sandbox, SCRIPT, "linked.sh");
        run(&sandbox, "linked.sh", &["my traces"]).refused(&["found no staintrace"]);
        link(&sandbox, BINARY, binary);
        assert_has(
            &run(&sandbox, "linked.sh", &["my traces"]).ok().stdout,
            &["3 records"],
        );
    }
}

const MANIFEST: &str = r#"
[package]
name = "staintrace"
version = "0.1.0"
edition = "2024"

[workspace]

[features]
default = ["collect"]
collect = []

[profile.script]
inherits = "release"
"#;

/// Runs the script in a checkout of a one-line program of the same name, built by the real cargo.
fn run_in_checkout(sandbox: &Sandbox, source: &str) -> Outcome {
    sandbox.write("my tools/Cargo.toml", MANIFEST);
    sandbox.write(
        "my tools/Cargo.lock",
        "version = 4\n[[package]]\nname = \"staintrace\"\nversion = \"0.1.0\"\n",
    );
    sandbox.write("my tools/src/main.rs", source);
    finish(
        sandbox
            .command("bash")
            .env("CARGO_TARGET_DIR", sandbox.path("my build"))
            .arg(SCRIPT),
        b"",
    )
}

#[test]
fn in_a_checkout_it_never_runs_a_stale_build() {
    let sandbox = installed();
    for word in ["first", "second"] {
        let source = format!("fn main() {{ print!({word:?}) }}");
        assert_eq!(run_in_checkout(&sandbox, &source).ok().stdout, word);
    }
    run_in_checkout(&sandbox, "not Rust").refused(&["could not build"]);
}

#[test]
fn it_builds_no_collector_and_leaves_the_release_build_alone() {
    assert!(include_str!("../../Cargo.toml").contains("[profile.script]"));
    let sandbox = installed();
    let source = r#"fn main() { print!("{}", cfg!(feature = "collect")) }"#;
    assert_eq!(run_in_checkout(&sandbox, source).ok().stdout, "false");
    assert!(!sandbox.path("my build/release").exists());
}
