//! `history`, `--history` and slim summaries, on simulated runs.

use serde_json::json;
use staintrace_simulator::{Cause, Job};

use crate::support::*;
use crate::{lineage, spans};

const DAY_NS: u64 = 86_400_000 * MS;

/// Beside its own noise, each run's sink costs up to `noise` more or less.
fn run_of_day(day: u64, factor: f64, noise: f64) -> Job {
    let luck = 1.0 + noise * (2.0 * fastrand::Rng::with_seed(day + 1).f64() - 1.0);
    Job {
        id: format!("job-{day}"),
        seed: day + 1,
        start_ns: Job::default().start_ns + day * DAY_NS,
        cause: Cause::SlowSink {
            factor: factor * luck,
        },
        duration_s: 40.0,
        sample_interval: 20,
        rows_per_s: 50.0,
        sink_ms: 3.0,
        tick_ns: 1_000,
        ..Job::default()
    }
}

/// In `runs`, under names that are not in the order of time. Every other one is slim.
fn history_of(factors: impl IntoIterator<Item = f64>, noise: f64) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("runs/README.md", "Summaries of main.");
    for (day, factor) in (0..).zip(factors) {
        let traces = format!("day-{day}");
        sandbox.add_job(&traces, &run_of_day(day, factor, noise));
        let file = format!("runs/{}.summary", 99 - day);
        let label = format!("<b>{day}");
        let slim = if day % 2 == 0 { &["--slim"][..] } else { &[] };
        sandbox
            .run(
                &[
                    &["summarize", &traces, "-o", &file, "--label", &label],
                    slim,
                ]
                .concat(),
            )
            .ok();
    }
    sandbox
}

fn checked(sandbox: &Sandbox, factor: f64) -> (i32, serde_json::Value) {
    let traces = format!("now-{factor}");
    sandbox.add_job(&traces, &run_of_day(50, factor, 0.0));
    let (code, json) = sandbox.check(&[&traces, "--history", "runs"]);
    (code, json["change"].clone())
}

#[test]
fn a_step_is_found_at_its_run_with_its_cause_and_a_spike_is_not() {
    let sandbox = history_of(
        [1.0, 1.0, 2.0, 1.0, 1.0, 1.0, 1.0, 1.5, 1.5, 1.5, 1.5, 1.5],
        0.02,
    );
    let history = sandbox
        .run(&["history", "runs", "--json", "-", "-o", "page.html"])
        .json();
    assert_eq!(
        json!([history["runs"][0]["file"], history["runs"][2]["odd"]]),
        json!(["runs/99.summary", true])
    );
    let changes = list(&history["changes"]);
    assert!(
        changes
            .iter()
            .all(|change| change["file"] == "runs/92.summary" && change["component"] == "sink")
    );
    let factor = changes[0]["after"].as_f64().unwrap() / changes[0]["before"].as_f64().unwrap();
    assert!(
        changes[0]["metric"] == "p50" && (1.3..1.6).contains(&factor),
        "{}",
        changes[0]
    );
    assert_eq!(history["drifts"], json!([]));

    assert!(
        sandbox
            .run(&["history", "runs"])
            .ok()
            .stdout
            .starts_with("Worse from <b>7 on: p50 went from")
    );
    let page = sandbox.read("page.html");
    assert!(!page.contains("<b>7") && page.matches("<svg").count() == 3);

    // The runs since the step are the new normal.
    let (code, change) = checked(&sandbox, 1.5);
    assert_eq!(
        json!([code, change["status"], change["runs"]]),
        json!([0, "same", 5])
    );
    assert_eq!(checked(&sandbox, 2.0).0, 1);
    assert_eq!(checked(&sandbox, 1.0).1["status"], "better");
}

#[test]
fn a_drift_is_no_step_and_the_gate_tells_of_it() {
    let sandbox = history_of((0..14).map(|day| 1.04_f64.powi(day)), 0.005);
    let history = sandbox.run(&["history", "runs", "--json", "-"]).json();
    assert_eq!(
        json!([history["changes"], history["drifts"][0]["component"]]),
        json!([[], "sink"])
    );
    assert_has(
        checked(&sandbox, 1.04_f64.powi(14)).1["text"]
            .as_str()
            .unwrap(),
        &["drift"],
    );
}

#[test]
fn a_history_learns_the_noise_that_one_baseline_takes_for_a_change() {
    let sandbox = history_of([1.0, 1.3, 0.9, 1.2, 1.0, 1.4, 0.95, 1.25, 1.1, 1.35], 0.0);
    assert_eq!(checked(&sandbox, 1.3).0, 0);
    assert_eq!(sandbox.check(&["now-1.3", "--baseline", "day-0"]).0, 1);
    assert_eq!(checked(&sandbox, 3.0).0, 1);
}

#[test]
fn one_bad_run_in_a_history_does_not_blind_the_gate() {
    let sandbox = history_of([1.0, 1.0, 1.0, 1.0, 3.0, 1.0, 1.0, 1.0, 1.0, 1.0], 0.02);
    let (code, change) = checked(&sandbox, 1.3);
    assert_eq!(json!([code, change["runs"]]), json!([1, 9]));
}

#[test]
fn what_is_no_earlier_run_is_left_out_and_named() {
    let sandbox = history_of([1.0; 3], 0.0);
    sandbox.write(
        "runs/cut.summary",
        &std::fs::read(sandbox.path("runs/99.summary")).unwrap()[..300],
    );
    sandbox
        .run(&["summarize", &testdata("otlp"), "-o", "runs/other-kind"])
        .ok();
    let outcome = sandbox.run(&["check", "day-2", "--history", "runs"]).ok();
    assert_has(
        &outcome.stderr,
        &[
            "cut.summary is left out",
            "other-kind is left out",
            "97.summary is left out of the history: it holds this very run",
        ],
    );
    sandbox
        .run(&["history", "runs", "--strict"])
        .refused(&["cut.summary"]);
    sandbox
        .run(&[
            "check",
            "day-2",
            "--history",
            "runs",
            "--json",
            "runs/99.summary",
        ])
        .refused(&["cannot write"]);

    std::fs::create_dir(sandbox.path("none")).unwrap();
    let (code, json) = sandbox.check(&["day-2", "--history", "none"]);
    assert_eq!(
        json!([code, json["change"]["status"]]),
        json!([3, "undecided"])
    );
    sandbox
        .run(&["history", "none"])
        .refused(&["holds no summaries"]);
}

#[test]
fn a_nightly_jobs_one_run_is_enough_against_its_history() {
    let sandbox = Sandbox::new();
    let night = |night: u64, load_s: u64| {
        let start_s = 300 * night;
        let end_s = start_s + 60 + load_s;
        let mut events = vec![
            lineage::event("START", 1, "daily", start_s),
            lineage::event("COMPLETE", 1, "daily", end_s),
        ];
        events.extend(lineage::step(
            2,
            1,
            "extract",
            [start_s, start_s + 60],
            &[],
            &[],
        ));
        events.extend(lineage::step(3, 1, "load", [start_s + 60, end_s], &[], &[]));
        sandbox.write("night.jsonl", json_lines(&events));
    };
    sandbox.write("runs/.keep", "");
    for (index, load_s) in (0..).zip([100, 104, 97, 101, 99, 103, 98, 102]) {
        night(index, load_s);
        sandbox
            .run(&[
                "summarize",
                "night.jsonl",
                "--slim",
                "-o",
                &format!("runs/{index}"),
            ])
            .ok();
    }
    for (load_s, expected) in [(105, json!([0, null])), (150, json!([1, "load"]))] {
        night(9, load_s);
        let (code, json) = sandbox.check(&["night.jsonl", "--history", "runs"]);
        assert_eq!(json!([code, json["change"]["component"]]), expected);
    }
}

#[test]
fn a_slim_summary_stays_under_30_kb_and_serves_only_for_comparing() {
    let sandbox = Sandbox::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let requests = (1..=3_000).map(|trace| {
        let service = json!({"key": "service.name", "value": {"stringValue": format!("{:x}", (trace % 600 + 1) * 0x9e37_79b9_7f4a_u64)}});
        let span = spans::span(trace, [1, 0], &format!("{:x}", rng.u64(..) % 5 * 0x1234_5678_9abc), [0, rng.u64(1..900)]);
        json!({"resourceSpans": [{"resource": {"attributes": [service]}, "scopeSpans": [{"spans": [span]}]}]})
    });
    sandbox.write("wide.jsonl", json_lines(&Vec::from_iter(requests)));
    sandbox
        .run(&["summarize", "wide.jsonl", "--slim", "-o", "slim"])
        .ok();
    assert!(std::fs::metadata(sandbox.path("slim")).unwrap().len() < 30_000);
    let (code, json) = sandbox.check(&["wide.jsonl", "--baseline", "slim"]);
    assert_eq!(json!([code, json["change"]["new_stages"]]), json!([3, []]));
    sandbox
        .run(&["report", "slim"])
        .refused(&["is a slim summary"]);
}

/// The file was written by the first release that had slim summaries, and is never made again.
#[test]
fn the_first_slim_format_still_opens_whole() {
    let traces = testdata("engine/straggler/traces.jsonl.gz");
    let against = |baseline: &str| {
        let run = testdata("engine/slow-transform/traces.jsonl.gz");
        let (code, mut json) = Sandbox::new().check(&[&run, "--baseline", baseline]);
        // That format did not keep the rows, by which a run is seen to be short.
        json["checks"]
            .as_array_mut()
            .unwrap()
            .retain(|check| check["kind"] != "input");
        (code, json)
    };
    assert_eq!(
        against(&testdata("summaries/v1-slim.summary")),
        against(&traces)
    );
}

#[test]
fn one_burst_in_the_tail_is_undecided_and_as_many_slow_records_throughout_fail() {
    let sandbox = Sandbox::new();
    let write_run = |run: u64, is_slow: fn(u64) -> bool| {
        let rows = Vec::from_iter((0..400).map(|second| {
            let sink_ms = if is_slow(second) { 160 } else { 100 };
            row((run * 1_000 + second) * 1_000, [0, 0, sink_ms * MS])
        }));
        sandbox.write("rows.jsonl", lines(&Job::default(), &rows));
    };
    sandbox.write("runs/.keep", "");
    for run in 0..5 {
        write_run(run, |_| false);
        let file = format!("runs/{run}");
        sandbox.run(&["summarize", "rows.jsonl", "-o", &file]).ok();
    }
    let code = || sandbox.check(&["rows.jsonl", "--history", "runs"]).0;
    write_run(9, |second| (202..227).contains(&second));
    assert_eq!(code(), 3);
    write_run(9, |second| second % 16 == 0);
    assert_eq!(code(), 1);
}

/// With a slim summary of what `lines` makes of each day's records.
fn history_of_lines(days: u64, lines: impl Fn(u64, std::ops::Range<u64>) -> String) -> Sandbox {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("runs")).unwrap();
    for day in 0..days {
        sandbox.write("in", lines(day, day * 1_000..day * 1_000 + 300));
        let file = format!("runs/{day}.summary");
        sandbox
            .run(&["summarize", "in", "--slim", "-o", &file])
            .ok();
    }
    sandbox
}

#[test]
fn a_creep_fails_against_the_runs_before_it_until_it_has_stopped() {
    // 2% a day from the sixth to the twentieth.
    let latency_ms = |day: u64| (500.0 * 1.02_f64.powi(day.clamp(5, 20) as i32 - 5)) as u64;
    for (today, expected) in [(8, 0), (14, 1), (20, 1), (28, 0)] {
        let sandbox = history_of_lines(today, |day, tenths| lines_at(tenths, latency_ms(day)));
        sandbox.write("in", lines_at(50_000..50_300, latency_ms(today)));
        assert_eq!(
            sandbox.check(&["in", "--history", "runs"]).0,
            expected,
            "{today}"
        );
        sandbox.write("in", lines_at(50_000..50_300, latency_ms(today) * 23 / 20));
        assert_eq!(sandbox.check(&["in", "--history", "runs"]).0, 1, "{today}");
    }
}

#[test]
fn a_better_median_does_not_hide_a_worse_tail() {
    let sandbox = history_of_lines(10, |day, tenths| match day {
        0..6 => lines_at(tenths, 100),
        _ => {
            lines_at(tenths.start..tenths.end - 30, 70)
                + &lines_at(tenths.end - 30..tenths.end, 900)
        }
    });
    let printed = sandbox.run(&["history", "runs"]).ok().stdout;
    assert!(
        printed.starts_with("Worse from 6.summary on: p95"),
        "{printed}"
    );
    assert_has(&printed, &["Better from 6.summary on: p50"]);
}

#[test]
fn errors_are_followed_and_a_few_by_chance_are_no_change() {
    let with_errors = |errors: fn(u64) -> usize| {
        let sandbox = history_of_lines(12, |day, tenths| {
            lines_at(tenths, 20).replacen("SINK_WRITE_DONE", "SINK_ERROR_DROPPED", errors(day))
        });
        sandbox
            .run(&["history", "runs", "--json", "-", "-o", "page.html"])
            .json()["changes"]
            .take()
    };
    assert_eq!(
        with_errors(|day| [0, 0, 1, 0, 0, 0, 2, 1, 2, 0, 1, 0][day as usize]),
        json!([])
    );
    let changes = with_errors(|day| if day < 8 { 0 } else { 150 });
    assert_eq!(
        json!([
            changes[0]["file"],
            changes[0]["metric"],
            changes[0]["after"]
        ]),
        json!(["runs/8.summary", "error_rate", 0.5])
    );
}

#[test]
fn one_run_that_failed_does_not_excuse_errors_in_later_ones() {
    let failing = |tenths, errors| {
        lines_at(tenths, 20).replacen("SINK_WRITE_DONE", "SINK_ERROR_DROPPED", errors)
    };
    let sandbox = history_of_lines(12, |day, tenths| {
        failing(tenths, if day == 4 { 300 } else { 0 })
    });
    sandbox.write("in", failing(50_000..50_300, 30));
    assert_eq!(sandbox.check(&["in", "--history", "runs"]).0, 1);
}

#[test]
fn a_history_whose_last_run_failed_leads_with_that() {
    let sandbox = history_of_lines(12, |day, tenths| {
        let errors = if day == 11 { 300 } else { 0 };
        lines_at(tenths, 20).replacen("SINK_WRITE_DONE", "SINK_ERROR_DROPPED", errors)
    });
    let printed = sandbox.run(&["history", "runs"]).ok().stdout;
    assert!(
        printed.starts_with("The latest run, 11.summary, is worse: "),
        "{printed}"
    );
    assert_has(printed.lines().next().unwrap(), &["to 100%"]);
}
