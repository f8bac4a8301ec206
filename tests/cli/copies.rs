//! A record counts once, however often the input has it. All are simulated.

use staintrace_simulator::Job;

use crate::spark::progress;
use crate::support::*;

fn records(sandbox: &Sandbox, paths: &[&str]) -> u64 {
    sandbox.json(paths)["records"].as_u64().unwrap()
}

#[test]
fn overlapping_copies_of_files_give_the_figures_of_one() {
    let sandbox = Sandbox::new();
    let whole = lines_at(0..900, 5);
    sandbox.write("once/t.jsonl", &whole);
    let expected = sandbox.json(&["once"])["end_to_end"].take();
    let copies = [
        ("same/u.jsonl", whole.clone().into_bytes()),
        ("earlier/a.jsonl", lines_at(0..300, 5).into_bytes()),
        ("tail/u.jsonl", lines_at(899..900, 5).into_bytes()),
        ("windows/u.jsonl", whole.replace('\n', "\r\n").into_bytes()),
        ("packed/t.jsonl.gz", gzip(&whole)),
        ("archive/a.tar", tar_of(&[("t.jsonl", whole.as_bytes())])),
    ];
    for (name, contents) in copies {
        let (folder, _) = name.split_once('/').unwrap();
        sandbox.write(name, contents);
        sandbox.write(&format!("{folder}/t.jsonl"), &whole);
        for threads in ["1", "5"] {
            assert_eq!(
                sandbox.json(&[folder, "--threads", threads])["end_to_end"],
                expected,
                "{name}"
            );
        }
    }
    let exported = sandbox.run(&["export", "same", "--format", "jsonl"]).ok();
    assert_eq!(exported.stdout.lines().count(), 900);
    assert_has(&exported.stderr, &["left out 900 records"]);
    let piped = sandbox
        .pipe(whole.repeat(2).as_bytes(), &["report", "-", "--json", "-"])
        .json();
    assert_eq!(
        (&piped["end_to_end"], &piped["input"]["repeats"]),
        (&expected, &900.into())
    );
}

#[test]
fn a_member_of_an_archive_counts_whatever_lies_beside_it_under_its_name() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in/a.tar",
        tar_of(&[("t.jsonl", lines_at(0..200, 5).as_bytes())]),
    );
    for (beside, expected) in [(0..50, 200), (200..300, 300), (150..250, 250)] {
        sandbox.write("in/t.jsonl", lines_at(beside, 5));
        assert_eq!(records(&sandbox, &["in"]), expected);
    }
}

#[test]
fn lines_that_come_again_count_once_and_those_of_a_split_row_all_count() {
    let sandbox = Sandbox::new();
    sandbox.write("again.jsonl", lines_at(0..100, 5) + &lines_at(97..200, 5));
    assert_eq!(records(&sandbox, &["again.jsonl"]), 200);

    // Each row is split in three and goes to two sinks, while another lane writes between its lines.
    let job = Job::default();
    let to_sink = |start_ms, lane, sink| {
        let mut row = row(start_ms, [0, 0, 5 * MS]);
        row.stamps[2..]
            .iter_mut()
            .for_each(|stamp| stamp.task = job.task_id(lane, sink));
        row
    };
    let piece = |step: u64| {
        [
            to_sink(step * 10, 0, 1),
            to_sink(step * 10, 0, 2),
            to_sink(step * 10 + 1, 1, 1),
        ]
    };
    let rows = Vec::from_iter(
        (0..50)
            .flat_map(|step| [piece(step), piece(step), piece(step)])
            .flatten(),
    );
    sandbox.write("split/a.jsonl", lines(&job, &rows));
    assert_eq!(records(&sandbox, &["split"]), 450);
    sandbox.write("split/0.jsonl", lines(&job, &rows[..94]));
    assert_eq!(records(&sandbox, &["split"]), 450);
    sandbox.write("rotated/traces-1.jsonl", lines(&job, &rows[..94]));
    sandbox.write("rotated/traces-2.jsonl", lines(&job, &rows[94..]));
    assert_eq!(records(&sandbox, &["rotated"]), 450);
}

#[test]
fn on_a_fine_clock_identical_neighbours_are_repeats() {
    let sandbox = Sandbox::new();
    let rows = (0..40).map(|step| row(step * 10, [0, 0, 5 * MS + 1]));
    let doubled = Vec::from_iter(rows.flat_map(|row| [row.clone(), row]));
    sandbox.write("all", lines(&Job::default(), &doubled));
    assert_eq!(records(&sandbox, &["all"]), 40);
    sandbox.write("one", lines(&Job::default(), &doubled[..1]));
    sandbox.run(&["summarize", "all", "-o", "saved"]).ok();
    assert_eq!(records(&sandbox, &["saved", "one"]), 40);
}

#[test]
fn a_repeat_shows_among_more_records_than_the_first_pass_remembers() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.jsonl", lines_at(0..70_000, 5));
    sandbox.write("in/b.jsonl", lines_at(40_000..40_040, 5));
    assert_eq!(records(&sandbox, &["in"]), 70_000);
}

#[test]
fn a_summary_counts_only_for_what_the_other_input_lacks() {
    let sandbox = Sandbox::new();
    for (name, tenths) in [
        ("all", 0..6_000),
        ("early", 0..4_000),
        ("late", 3_000..6_000),
    ] {
        sandbox.write(&format!("{name}.jsonl"), lines_at(tenths, 5));
        sandbox
            .run(&[
                "summarize",
                &format!("{name}.jsonl"),
                "-o",
                &format!("{name}.summary"),
            ])
            .ok();
    }
    std::fs::copy(sandbox.path("all.summary"), sandbox.path("again.summary")).unwrap();
    for paths in [
        ["all.summary", "again.summary"],
        ["early.summary", "all.summary"],
        ["early.summary", "all.jsonl"],
        ["all.summary", "early.jsonl"],
        ["early.summary", "late.jsonl"],
    ] {
        assert_eq!(records(&sandbox, &paths), 6_000, "{paths:?}");
    }
    sandbox
        .run(&["report", "early.summary", "late.summary"])
        .refused(&["late.summary", "cannot be divided"]);
    let twice = std::fs::read(sandbox.path("all.summary"))
        .unwrap()
        .repeat(2);
    assert_eq!(
        sandbox.pipe(&twice, &["report", "-", "--json", "-"]).json()["records"],
        6_000
    );
}

#[test]
fn a_batch_that_is_in_a_summary_and_in_a_log_counts_once() {
    let sandbox = Sandbox::new();
    let batches = Vec::from_iter((0..30).map(progress));
    sandbox.write("early", json_lines(&batches[..20]));
    sandbox.write("late", json_lines(&batches[10..]));
    sandbox.run(&["summarize", "early", "-o", "saved"]).ok();
    assert_eq!(records(&sandbox, &["saved", "early"]), 20);
    assert_eq!(records(&sandbox, &["saved", "late"]), 30);
}

#[test]
fn the_damage_of_a_summary_counts_though_its_records_are_copies() {
    let sandbox = Sandbox::new();
    sandbox.write("whole", lines_at(0..100, 5));
    sandbox.write("torn", lines_at(0..10, 5) + &lines_at(200..201, 5)[..300]);
    for name in ["whole", "torn"] {
        sandbox
            .run(&["summarize", name, "-o", &format!("{name}.summary")])
            .ok();
    }
    let report = sandbox.json(&["whole.summary", "torn.summary"]);
    assert_eq!([&report["records"], &report["skipped"]], [100, 1]);
}
