use staintrace_simulator::Job;

use crate::support::*;

#[test]
fn damage_is_named_everywhere_and_the_rest_counts() {
    let sandbox = Sandbox::new();
    let good = lines_taking_ms([4]);
    sandbox.write("in/a.jsonl", format!("{good}oops\n{good}{}", &good[..700]));
    let run = sandbox.run(&["report", "in", "-o", "r.html", "--json", "-"]);
    for text in [&run.stderr, &sandbox.read("r.html")] {
        assert_has(
            text,
            &[
                "in/a.jsonl:2",
                "not valid JSON",
                "in/a.jsonl:4",
                "the last line is cut off",
            ],
        );
    }
    let report = run.json();
    assert_eq!([&report["records"], &report["skipped"]], [2, 2]);
    sandbox
        .run(&["report", "in", "-o", "strict.html", "--strict"])
        .refused(&["in/a.jsonl:2", "--strict"]);
    assert_eq!(sandbox.names(), ["in", "r.html"]);
}

#[test]
fn a_ruined_file_neither_floods_nor_hides_another() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.jsonl", "junk\n".repeat(50_000));
    sandbox.write("in/z.jsonl", lines_taking_ms([4]) + "junk\n");
    let run = sandbox.run(&["report", "in", "-o", "r.html"]).ok();
    assert_has(&run.stderr, &["in/a.jsonl:1:", "in/z.jsonl:2:", "50,001"]);
    assert!(
        run.stderr.lines().count() <= 12 && sandbox.read("r.html").matches("a.jsonl").count() <= 5
    );
}

#[test]
fn a_cut_off_gzip_gives_what_it_holds() {
    let sandbox = Sandbox::new();
    let whole = gzip(lines_taking_ms(0..1_000));
    sandbox.write("cut.jsonl.gz", &whole[..whole.len() / 2]);
    let report = sandbox.json(&["cut.jsonl.gz"]);
    let records = report["records"].as_u64().unwrap();
    let damage = &report["input"]["damage"][0];
    assert!((400..600).contains(&records), "{records}");
    assert_eq!([&report["skipped"], &damage["line"]], [1, records + 1]);
    assert_eq!(damage["cause"], "the compressed data is cut off here");
}

#[cfg(unix)]
#[test]
fn an_unreadable_file_is_skipped() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.jsonl", lines_taking_ms([4]));
    std::os::unix::fs::symlink("nowhere", sandbox.path("in/gone.jsonl")).unwrap();
    let run = sandbox.run(&["report", "in", "--json", "-"]);
    assert_has(&run.stderr, &["in/gone.jsonl: cannot be read"]);
    let report = run.json();
    assert_eq!([&report["records"], &report["skipped"]], [1, 1]);
}

#[test]
fn no_records_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.write("other/notes.txt", "");
    sandbox.write("empty/a.jsonl", "");
    sandbox.write("empty/b.jsonl", "\n");
    sandbox.write("junk.jsonl", "junk\n");
    sandbox.add_job("in", &short_job("orders"));
    sandbox.add_job(
        "in",
        &Job {
            start_ns: Job::default().start_ns + 86_400_000 * MS,
            ..short_job("stock")
        },
    );
    let cases: [(&[&str], &[&str]); 7] = [
        (&["in", "missing"], &["cannot read missing"]),
        (
            &["other"],
            &["right path", "stain-trace-enabled", "the job's"],
        ),
        (
            &["empty"],
            &["all 2 files are empty", "stain-trace-enabled"],
        ),
        (
            &["junk.jsonl"],
            &["junk.jsonl:1", "nothing in it could be read"],
        ),
        (
            &["in", "--job", "order"],
            &["jobs: orders, stock", "dates: 2026-03-02, 2026-03-03"],
        ),
        (&["in", "--table", "orders"], &["shop.orders"]),
        (
            &["in", "--since", "2027-01-01"],
            &["records from 2026-03-02T08:00:00"],
        ),
    ];
    for (arguments, reasons) in cases {
        sandbox
            .run(&[&["report"], arguments].concat())
            .refused(reasons);
    }
    assert!(!sandbox.path("trace-report.html").exists());
}
