//! Directories as people have them: with unrelated files, odd names, and files that change while they are read.

use crate::support::*;

#[test]
fn unrelated_files_change_nothing_but_their_count() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in/a.jsonl",
        lines_taking_ms(0..300) + "{\"resourceSpans\":7}\n",
    );
    let outputs = [
        "report",
        "in",
        "-o",
        "in/report.html",
        "--json",
        "in/report.json",
    ];
    let report = || {
        let warnings = sandbox.run(&outputs).ok().stderr;
        let mut json: serde_json::Value = sandbox.read("in/report.json").parse().unwrap();
        let passed_over = json["input"]["passed_over"].take();
        (
            passed_over,
            [warnings, sandbox.read("in/report.html"), json.to_string()],
        )
    };
    let (passed_over_before, before) = report();
    sandbox
        .run(&[
            "export",
            "in",
            "--format",
            "jsonl",
            "-o",
            "in/records.jsonl",
        ])
        .ok();
    sandbox
        .run(&["summarize", "in", "-o", "in/run.summary"])
        .ok();
    sandbox.write(
        "in/README.md",
        format!("# Traces\n```\n{}```\n", lines_taking_ms([1])),
    );
    sandbox.write(
        "in/notes.txt",
        "A line looks like\n\n{\"resourceSpans\":[...]}\n",
    );
    sandbox.write("in/.DS_Store", b"\0\0\0\x01Bud1\0\0\x10\0\0\0\x08\0");
    sandbox.write("in/logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    sandbox.write(
        "in/settings.json",
        r#"{"batches": 4, "result": "ok", "message": "{x}"}"#,
    );
    sandbox.write("in/old.log.gz", gzip("started\n"));
    let (passed_over, after) = report();
    assert_eq!([passed_over_before, passed_over], [0, 10]);
    assert!(after == before, "{}", after[0]);
}

#[test]
fn a_named_file_of_no_known_format_says_what_it_looks_like() {
    let sandbox = Sandbox::new();
    let files: [(&[u8], &str); 7] = [
        (b"id,ms\n1,2\n", "CSV"),
        (b"<!DOCTYPE html><p>", "an HTML page"),
        (b"PAR1\x15\x04\x15\x01", "a Parquet file"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "PNG"),
        (b"\xfd7zXZ\0\0\x04\x01\x02", "xz data"),
        (b"{\n  \"name\": \"x\"\n}\n", "JSON of another kind"),
        (&gzip("hello\n"), "plain text"),
    ];
    for (contents, appearance) in files {
        sandbox.write("x.jsonl", contents);
        sandbox
            .run(&["report", "x.jsonl"])
            .refused(&["x.jsonl", "no known format", appearance]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = Sandbox::new();
    let directory = sandbox
        .path("in")
        .join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    std::fs::create_dir_all(&directory).unwrap();
    std::fs::write(
        directory.join(std::ffi::OsStr::from_bytes(b"\xff")),
        lines_taking_ms([4]),
    )
    .unwrap();
    assert_eq!(
        sandbox.json(&["in", "--strict"])["slowest"][0]["file"],
        "in/caf\u{fffd}/\u{fffd}"
    );
}

/// Standard input is read first and holds the only thread, so the files change after they have been listed.
#[cfg(unix)]
#[test]
fn files_may_grow_shrink_and_vanish() {
    use std::io::Write;
    use std::process::Stdio;

    use serde_json::Value;

    let sandbox = Sandbox::new();
    let line = lines_taking_ms([4]);
    for (name, lines) in [
        ("in/grows", 1),
        ("in/shrinks", 14_000),
        ("in/vanishes.jsonl", 1),
    ] {
        sandbox.write(name, line.repeat(lines));
    }
    let mut command = sandbox.command(BINARY);
    command.args([
        "report",
        "-",
        "in",
        "--json",
        "-",
        "--strict",
        "--threads",
        "1",
    ]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .as_mut()
        .unwrap()
        .write_all(line.repeat(2_000).as_bytes())
        .unwrap();
    sandbox.write("in/grows", lines_at(10..30, 1));
    sandbox.write("in/shrinks", lines_at(30..33, 1));
    std::fs::remove_file(sandbox.path("in/vanishes.jsonl")).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stderr),
        "note: 1 file vanished before being read\n"
    );
    assert_eq!(
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["records"],
        2_023
    );
}
