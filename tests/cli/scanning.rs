//! Finding files and reading them in parallel.

use staintrace_simulator::{Cause, Job};

use crate::support::*;

#[test]
fn the_thread_count_changes_no_byte() {
    let sandbox = Sandbox::new();
    for seed in 0..11 {
        let cause = if seed % 2 == 0 {
            Cause::None
        } else {
            Cause::SlowSink { factor: 14.0 }
        };
        let duration_s = if seed < 2 { 400.0 } else { 20.0 };
        let tick_ns = if seed % 3 == 0 { 1 } else { MS };
        sandbox.add_job(
            "in",
            &Job {
                seed,
                cause,
                duration_s,
                tick_ns,
                ..short_job(&format!("job{seed}"))
            },
        );
    }
    sandbox.write(
        "in/ties.jsonl.gz",
        gzip((lines_taking_ms([7]) + "bad\n").repeat(900)),
    );
    let outputs = ["1", "2", "16"].map(|threads| {
        let run = sandbox
            .run(&[
                "report",
                "in",
                "-b",
                "-o",
                "r.html",
                "--json",
                "r.json",
                "--threads",
                threads,
            ])
            .ok();
        [
            run.stdout,
            run.stderr,
            sandbox.read("r.html"),
            sandbox.read("r.json"),
        ]
    });
    assert!(outputs[0] == outputs[1] && outputs[0] == outputs[2]);
}

#[test]
fn lines_are_numbered_through_a_file_that_is_read_in_parts() {
    let sandbox = Sandbox::new();
    let text = lines_taking_ms((1..=14_000).map(|line| if line % 1_999 == 0 { line } else { 1 }))
        + "\nnot json\n";
    assert!(text.len() > 17 << 20);
    sandbox.write("big.jsonl", &text);
    sandbox.write("big.jsonl.gz", gzip(&text));
    let from_stdin = sandbox
        .pipe(
            text.as_bytes(),
            &["report", "-", "--json", "-", "--threads", "3"],
        )
        .json();
    for report in [
        sandbox.json(&["big.jsonl", "--threads", "3"]),
        sandbox.json(&["big.jsonl.gz"]),
        from_stdin,
    ] {
        assert_eq!(report["records"], 14_000);
        assert_eq!(report["input"]["fast_path_lines"], 14_000);
        assert_eq!(report["input"]["damage"][0]["line"], 14_002);
        for (slow, nth) in list(&report["slowest"]).iter().zip((1..=7).rev()) {
            assert_eq!([&slow["line"], &slow["latency_ms"]], [nth * 1_999; 2]);
        }
    }
}

#[test]
fn a_file_reached_twice_is_read_once() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.jsonl", lines_taking_ms([1, 2, 3]));
    sandbox.write("other.jsonl", lines_taking_ms([0, 0, 0]));
    #[cfg(unix)]
    for (target, link) in [("a.jsonl", "in/link.jsonl"), ("..", "in/loop")] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    let report = sandbox.json(&["in/a.jsonl", "./in", "in", "other.jsonl"]);
    assert_eq!(
        [
            &report["records"],
            &report["skipped"],
            &report["input"]["files"]
        ],
        [6, 0, 2]
    );
    assert_eq!(report["slowest"][1]["file"], "in/a.jsonl");
}

#[test]
fn line_endings_and_other_files_make_no_difference() {
    let sandbox = Sandbox::new();
    let text = lines_taking_ms([1, 2, 3]);
    sandbox.write(
        "in/windows.jsonl",
        format!("\u{feff}{}", text.replace('\n', "\r\n\r\n")),
    );
    sandbox.write(
        "in/unterminated.jsonl",
        lines_taking_ms([2, 3, 1]).trim_end(),
    );
    let text = lines_taking_ms([3, 1, 2]);
    sandbox.write(
        "in/members.jsonl.gz",
        [gzip(&text[..900]), gzip(&text[900..])].concat(),
    );
    for name in [
        "in/README.md",
        "in/._windows.jsonl",
        "in/.windows.jsonl.crc",
    ] {
        sandbox.write(name, "not traces");
    }
    sandbox.write("in/_SUCCESS", "");
    let report = sandbox.json(&["in", "--strict"]);
    assert_eq!(
        [&report["records"], &report["end_to_end"]["mean_ms"]],
        [9, 2]
    );
}
