//! The gate passes only if what it could not read could not change the result. All runs are simulated.

use std::io::Write;

use crate::support::*;

const LIMIT: [&str; 2] = ["--max", "p99=50ms"];

fn code(sandbox: &Sandbox, arguments: &[&str]) -> i32 {
    sandbox.run(&[&["check", "in"], arguments].concat()).code
}

fn with_a_good_worker() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/good.jsonl", lines_at(0..1_000, 20));
    sandbox
}

#[test]
fn a_file_that_may_have_held_records_leaves_it_undecided() {
    let page = b"<html><body>403</body></html>".to_vec();
    let zeros = vec![0; 5_000];
    let files = [
        ("w.jsonl", Vec::new()),
        ("w.jsonl", b"\n".to_vec()),
        ("w.json", Vec::new()),
        ("w.json", br#"{"resource"#.to_vec()),
        ("w.json", page.clone()),
        ("w.jsonl", zeros.clone()),
        (
            "w.jsonl",
            [lines_at(1_000..1_010, 20).into_bytes(), zeros].concat(),
        ),
        ("w.jsonl", page.clone()),
        ("w.jsonl", b"Access denied\n".to_vec()),
        ("traces-2.jsonl", br#"{"error": "forbidden"}"#.to_vec()),
        ("w.tar.gz", page),
        ("w.zip", Vec::new()),
        (
            "w",
            b"\xfd7zXZ\0\0\x04\xe6\xd6\xb4F\x02\0!\x01\x16\0\0\0t/".to_vec(),
        ),
    ];
    for (name, contents) in files {
        let sandbox = with_a_good_worker();
        sandbox.write(&format!("in/{name}"), &contents);
        let run = sandbox.run(&[&["check", "in"], &LIMIT[..]].concat());
        assert_eq!(run.code, 3, "{name}: {contents:.20?}");
        assert_has(&run.stderr, &[name]);
        assert_eq!(code(&sandbox, &[LIMIT[0], LIMIT[1], "--strict"]), 2);
    }
}

#[test]
fn files_that_are_plainly_something_else_do_not() {
    let sandbox = with_a_good_worker();
    sandbox.write("in/_SUCCESS", "");
    sandbox.write("in/good.jsonl.html", "<html></html>");
    sandbox.write(
        "in/server.log.gz",
        gzip("a line of a log, and no trace\n".repeat(9)),
    );
    sandbox
        .run(&["summarize", "in", "-o", "in/own.summary"])
        .ok();
    assert_eq!(code(&sandbox, &[LIMIT[0], LIMIT[1], "--strict"]), 0);
}

#[cfg(unix)]
#[test]
fn a_link_to_nowhere_leaves_it_undecided() {
    let sandbox = with_a_good_worker();
    std::os::unix::fs::symlink("../unmounted", sandbox.path("in/worker-2")).unwrap();
    assert_eq!(code(&sandbox, &LIMIT), 3);
}

#[test]
fn damaged_lines_matter_once_there_are_enough_to_decide_the_check() {
    let sandbox = with_a_good_worker();
    sandbox.write("before.jsonl", lines_at(5_000..6_000, 20));
    let torn = format!("{:.400}\n", lines_at(0..1, 20));
    let cases: [(usize, &[&str], i32); 10] = [
        (10, &LIMIT, 0),
        (11, &LIMIT, 3),
        (900, &["--max", "p50=50ms"], 0),
        (1, &["--max", "max=50ms"], 3),
        (1, &["--max", "mean=50ms"], 3),
        (1, &["--max-error-rate", "0%"], 3),
        (10, &["--max-error-rate", "1%"], 0),
        (90, &["--min-records", "1000"], 0),
        (10, &["--baseline", "before.jsonl"], 0),
        (11, &["--baseline", "before.jsonl"], 3),
    ];
    for (damaged, check, expected) in cases {
        sandbox.write(
            "in/good.jsonl",
            lines_at(0..1_000, 20) + &torn.repeat(damaged),
        );
        assert_eq!(code(&sandbox, check), expected, "{damaged} {check:?}");
    }
}

#[test]
fn a_run_that_ended_early_or_is_its_own_baseline_is_undecided() {
    let sandbox = with_a_good_worker();
    let against = ["--baseline", "main.summary"];
    for slim in [&[][..], &["--slim"]] {
        sandbox
            .run(&[&["summarize", "in", "-o", "main.summary"], slim].concat())
            .ok();
        assert_eq!(code(&sandbox, &against), 3);
    }
    assert_eq!(code(&sandbox, &["--baseline", "in"]), 3);
    let torn = &lines_at(0..1, 20)[..300];
    for (records, ending, expected) in [(700, "", 0), (700, torn, 3), (400, "", 3), (990, torn, 0)]
    {
        sandbox.write(
            "in/good.jsonl",
            lines_at(5_000..5_000 + records, 20) + ending,
        );
        assert_eq!(code(&sandbox, &against), expected, "{records}");
    }
}

#[test]
fn a_summary_beside_the_traces_counts_if_it_is_another_part_of_their_run() {
    let sandbox = with_a_good_worker();
    let summarize = |tenths, name: &str| {
        sandbox.write("other.jsonl", lines_at(tenths, 900));
        sandbox.run(&["summarize", "other.jsonl", "-o", name]).ok();
    };
    summarize(500..1_500, "in/other.summary");
    assert_eq!(sandbox.json(&["in"])["records"], 2_000);
    assert_eq!(code(&sandbox, &LIMIT), 1);

    summarize(5_000..6_000, "in/other.summary");
    assert_eq!(code(&sandbox, &LIMIT), 3);
    assert_eq!(code(&sandbox, &["--baseline", "in/other.summary"]), 0);

    summarize(500..1_500, "member");
    std::fs::remove_file(sandbox.path("in/other.summary")).unwrap();
    sandbox.write(
        "in/w.tar",
        tar_of(&[("w.summary", &std::fs::read(sandbox.path("member")).unwrap())]),
    );
    assert_eq!(code(&sandbox, &LIMIT), 1);
}

#[test]
fn data_that_fails_its_checksum_is_left_out_and_sound_members_before_it_count() {
    let slow = lines_at(2_000..2_500, 900);
    let with_last_bytes_changed = |mut packed: Vec<u8>, from_end: usize| {
        let at = packed.len() - from_end;
        packed[at] ^= 1;
        packed
    };
    let bad_gzip = |text: &[u8]| with_last_bytes_changed(gzip(text), 6);
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.write_all(slow.as_bytes()).unwrap();
    let bad_zstd = with_last_bytes_changed(encoder.finish().unwrap(), 1);
    let sound = lines_at(1_000..1_100, 20);
    let files = [
        ([gzip(&sound), bad_gzip(slow.as_bytes())].concat(), 1_100),
        ([zstd(&sound), bad_zstd].concat(), 1_100),
        (bad_gzip(&tar_of(&[("t.jsonl", slow.as_bytes())])), 1_000),
        (
            tar_of(&[
                ("t.gz", &bad_gzip(slow.as_bytes())),
                ("u", sound.as_bytes()),
            ]),
            1_100,
        ),
    ];
    for (contents, records) in files {
        let sandbox = with_a_good_worker();
        sandbox.write("in/w", &contents);
        let report = sandbox.json(&["in"]);
        assert_eq!(
            (&report["records"], &report["end_to_end"]["max_ms"]),
            (&records.into(), &22.into())
        );
        assert_eq!(code(&sandbox, &LIMIT), 3);
        let exported = sandbox
            .run(&["export", "in", "--format", "jsonl"])
            .ok()
            .stdout;
        assert_eq!(exported.lines().count(), records);
        sandbox
            .pipe(&contents, &["report", "-"])
            .refused(&["corrupt", "save the input to a file"]);
    }
}

#[test]
fn a_large_change_that_noise_could_explain_is_undecided() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("runs")).unwrap();
    for (day, latency_ms) in (1..).zip([100, 60, 150, 90, 170, 70, 110, 100]) {
        sandbox.write("in", lines_at(day * 1_000..day * 1_000 + 300, latency_ms));
        sandbox
            .run(&[
                "summarize",
                "in",
                "--slim",
                "-o",
                &format!("runs/{day}.summary"),
            ])
            .ok();
    }
    for (latency_ms, status) in [(105, "same"), (180, "undecided")] {
        sandbox.write("in", lines_at(20_000..20_300, latency_ms));
        assert_eq!(
            sandbox.check(&["in", "--history", "runs"]).1["change"]["status"],
            status
        );
    }
}
