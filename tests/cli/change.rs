//! "What changed?", for every kind: on simulated runs, and on the real engine's.

use serde_json::{Value, json};
use staintrace_simulator::{Cause, Job};

use crate::shop::{SHOP, Shop};
use crate::support::*;
use crate::{lineage, spark};

/// The exit code of `check now --baseline before`, and its `change`.
fn compared(sandbox: &Sandbox, now: &str, before: &str) -> (i32, Value) {
    let (code, json) = sandbox.check(&[now, "--baseline", before]);
    let of_report = sandbox.json(&[now, "--baseline", before])["change"].clone();
    assert_eq!(of_report, json["change"]);
    (code, of_report)
}

fn verdict((code, change): &(i32, Value)) -> Value {
    json!([code, change["status"], change["component"]])
}

fn text((_, change): &(i32, Value)) -> &str {
    change["text"].as_str().unwrap()
}

impl Shop {
    fn against(self, before: Self) -> (i32, Value) {
        let sandbox = Sandbox::new();
        sandbox.write("before.jsonl", before.traces(1));
        sandbox.write("now.jsonl", self.traces(2));
        let of_traces = compared(&sandbox, "now.jsonl", "before.jsonl");
        for flags in [&[][..], &["--slim"]] {
            sandbox
                .run(&[&["summarize", "before.jsonl", "-o", "saved"], flags].concat())
                .ok();
            assert_eq!(
                compared(&sandbox, "now.jsonl", "saved"),
                of_traces,
                "{flags:?}"
            );
        }
        of_traces
    }
}

#[test]
fn an_unchanged_service_is_the_same_and_one_baseline_says_what_it_cannot_know() {
    let change = SHOP.against(SHOP);
    assert_eq!(verdict(&change), json!([0, "same", null]));
    assert_has(
        text(&change),
        &["The same: p50 stayed at 60 ms", "One baseline cannot show"],
    );
}

#[test]
fn a_slow_call_is_charged_to_its_callee_with_or_without_span_kinds() {
    for has_span_kinds in [true, false] {
        let before = Shop {
            has_span_kinds,
            ..SHOP
        };
        let delayed = Shop {
            to_stock: 100,
            ..before
        };
        let change = delayed.against(before);
        assert_eq!(verdict(&change), json!([1, "worse", "stock"]));
        assert_eq!(change.1["stage"], "front: call stock");
        assert_has(
            text(&change),
            &[
                "because of stock.",
                "outside its own spans",
                "from the start of the run",
            ],
        );
        assert_eq!(
            verdict(&before.against(delayed)),
            json!([0, "better", "stock"])
        );
    }
}

#[test]
fn a_call_is_charged_to_its_callee_with_no_baseline_too() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "now.jsonl",
        Shop {
            to_stock: 100,
            ..SHOP
        }
        .traces(1),
    );
    let verdict = &sandbox.json(&["now.jsonl"])["jobs"][0]["verdict"];
    assert_eq!(verdict["component"], "stock: serve");
    assert_has(
        verdict["text"].as_str().unwrap(),
        &["Calls to stock are the cause."],
    );
}

#[test]
fn a_caller_is_blamed_for_its_own_work_and_when_all_its_calls_slow_down() {
    assert_eq!(
        verdict(&Shop { front: 80, ..SHOP }.against(SHOP)),
        json!([1, "worse", "front"])
    );
    let starved = Shop {
        to_cart: 50,
        to_stock: 60,
        ..SHOP
    };
    assert_eq!(
        verdict(&starved.against(SHOP)),
        json!([1, "worse", "front"])
    );
}

#[test]
fn one_slow_pod_is_named() {
    let change = Shop {
        cart_on_second_pod: 200,
        ..SHOP
    }
    .against(SHOP);
    assert_eq!(verdict(&change), json!([1, "worse", "cart"]));
    assert_eq!(change.1["pod"], "cart-1");
}

#[test]
fn a_path_that_few_traces_take_fails_the_gate_by_itself() {
    let sandbox = Sandbox::new();
    // One slow pod makes the tail, on both sides.
    let shop = |mail| Shop {
        mail,
        cart_on_second_pod: 200,
        ..SHOP
    };
    sandbox.write("before.jsonl", shop(3).traces(1));
    sandbox.write("now.jsonl", shop(35).traces(2));
    let (code, json) = sandbox.check(&["now.jsonl", "--baseline", "before.jsonl"]);
    let failed = Vec::from_iter(
        list(&json["checks"])
            .iter()
            .filter(|check| check["status"] == "fail")
            .map(|check| &check["kind"]),
    );
    assert_eq!(
        json!([code, failed, json["change"]["component"]]),
        json!([1, ["work"], "mail"])
    );
    assert_has(
        json["change"]["text"].as_str().unwrap(),
        &["in the 4% of traces that touch it"],
    );
}

#[test]
fn a_service_that_is_new_or_gone_is_named() {
    let with_fraud = Shop {
        fraud: Some(40),
        ..SHOP
    };
    let added = with_fraud.against(SHOP);
    assert_eq!(verdict(&added), json!([1, "worse", "fraud"]));
    assert_eq!(
        added.1["new_stages"],
        json!(["fraud: serve", "front: call fraud"])
    );
    let removed = SHOP.against(with_fraud);
    assert_eq!(verdict(&removed), json!([0, "better", "fraud"]));
    assert_eq!(removed.1["gone_stages"], added.1["new_stages"]);
}

#[test]
fn the_real_engines_lost_rows_fail_and_name_the_part() {
    let sandbox = Sandbox::new();
    let job = |name: &str| testdata(&format!("engine/{name}/traces.jsonl.gz"));
    let guide = |name: &str| testdata(&format!("guide/{name}/traces.jsonl.gz"));
    for (now, before, component) in [
        (job("slow-source"), job("slow-sink-x4"), "source"),
        (job("slow-transform"), job("slow-sink-x4"), "transform"),
        (guide("before"), guide("after"), "sink"),
    ] {
        let change = compared(&sandbox, &now, &before);
        assert_eq!(
            verdict(&change),
            json!([1, "worse", component]),
            "{}",
            text(&change)
        );
        assert_has(text(&change), &["Worse: rows a second went from"]);
    }
}

#[test]
fn a_real_jobs_new_stall_skew_or_slow_lane_is_told() {
    let sandbox = Sandbox::new();
    let job = |name: &str| testdata(&format!("engine/{name}/traces.jsonl.gz"));
    for (now, before, finding) in [
        ("locked-table", "rate-limit", "the sink stalled for 10 s"),
        (
            "skewed-splits",
            "slow-sink-x4",
            "lane 0 got 93% of the rows",
        ),
        ("straggler", "slow-sink-x4", "lane 2 is 4.8 times slower"),
    ] {
        let change = compared(&sandbox, &job(now), &job(before));
        assert_eq!(verdict(&change), json!([1, "worse", "sink"]), "{now}");
        assert_has(text(&change), &[&format!("New in this run: {finding}")]);
        assert_ne!(change.1["onset"], "drift", "{now}");
    }
}

fn pipeline(seed: u64, cause: Cause) -> Job {
    Job {
        seed,
        cause,
        duration_s: 120.0,
        sample_interval: 20,
        sink_ms: 4.0,
        tick_ns: 1_000,
        ..Job::default()
    }
}

fn against_a_sound_pipeline(job: &Job) -> (i32, Value) {
    let sandbox = Sandbox::new();
    sandbox.add_job(
        "before",
        &Job {
            seed: 1,
            cause: Cause::None,
            ..job.clone()
        },
    );
    sandbox.add_job("now", job);
    compared(&sandbox, "now", "before")
}

#[test]
fn a_wait_is_charged_to_the_sink_with_its_table_or_task() {
    let slow = against_a_sound_pipeline(&pipeline(2, Cause::SlowSink { factor: 3.0 }));
    assert_eq!(verdict(&slow), json!([1, "worse", "sink"]));
    assert_eq!(
        json!([slow.1["stage"], slow.1["table"], slow.1["task"]]),
        json!(["queue", null, null])
    );

    let job = pipeline(
        2,
        Cause::SlowTable {
            table: 2,
            factor: 6.0,
        },
    );
    assert_eq!(against_a_sound_pipeline(&job).1["table"], job.table_name(2));
    let job = pipeline(
        2,
        Cause::Straggler {
            lane: 1,
            factor: 2.2,
        },
    );
    assert_eq!(
        against_a_sound_pipeline(&job).1["task"],
        job.task_id(1, 1).to_string()
    );
}

#[test]
fn a_step_is_told_from_a_drift() {
    let onset = |cause| {
        against_a_sound_pipeline(&Job {
            rows_per_s: 40.0,
            sample_interval: 5,
            ..pipeline(2, cause)
        })
        .1
    };
    let step = onset(Cause::Incident {
        start_s: 60.0,
        end_s: 999.0,
        factor: 2.5,
    });
    assert_eq!(step["onset"], "step");
    assert!(
        ("2026-03-02T08:00:55".."2026-03-02T08:01:05").contains(&step["since"].as_str().unwrap()),
        "{step}"
    );
    assert_eq!(onset(Cause::Drift { factor: 2.5 })["onset"], "drift");
    assert_eq!(
        onset(Cause::SlowSink { factor: 1.8 })["onset"],
        "from_the_start"
    );
}

#[test]
fn a_least_rate_holds_as_a_flag_and_in_a_file() {
    let sandbox = Sandbox::new();
    let traces = testdata("engine/slow-transform/traces.jsonl.gz");
    let rate = sandbox.json(&[&traces])["jobs"][0]["throughput"]["rows_per_s"]
        .as_f64()
        .unwrap();
    sandbox.write(
        "rules.toml",
        format!("[[rule]]\nmin = \"rows_per_s={}\"", rate + 1.0),
    );
    assert_eq!(
        sandbox
            .check(&[&traces, "--min", &format!("rows_per_s={}", rate - 1.0)])
            .0,
        0
    );
    let (code, json) = sandbox.check(&[&traces, "--rules", "rules.toml"]);
    assert_eq!(
        json!([code, json["checks"][0]["observed"]]),
        json!([1, rate])
    );
    assert_has(
        json["checks"][0]["text"].as_str().unwrap(),
        &["limited by the transform"],
    );

    sandbox
        .run(&["check", &testdata("edge"), "--min", "rows_per_s=1"])
        .refused(&["the rows a second are not known"]);
    sandbox
        .run(&["check", &traces, "--min", "p50=1"])
        .refused(&["expected rows_per_s=NUMBER"]);
    sandbox
        .run(&["check", &traces, "--min", "rows_per_s=1", "--every", "5m"])
        .refused(&["not for each window"]);
}

#[test]
fn sparks_phase_and_operator_are_named() {
    let sandbox = Sandbox::new();
    let before = Vec::from_iter((0..40).map(spark::progress));
    let mut now = Vec::from_iter((40..80).map(spark::progress));
    sandbox.write("before.jsonl", json_lines(&before));
    sandbox.write("same.jsonl", json_lines(&now));
    for batch in &mut now {
        spark::slow_down(batch, "addBatch", 400);
        batch["stateOperators"][0]["commitTimeMs"] = json!(1_800);
    }
    sandbox.write("now.jsonl", json_lines(&now));
    let change = compared(&sandbox, "now.jsonl", "before.jsonl");
    assert_eq!(verdict(&change), json!([1, "worse", "addBatch"]));
    assert_eq!(change.1["operator"], "dedupe.commit");

    let same = compared(&sandbox, "same.jsonl", "before.jsonl");
    assert_eq!(verdict(&same), json!([3, "same", null]));
    assert_has(text(&same), &["too few records to compare p99"]);
}

#[test]
fn two_single_runs_are_undecided_and_the_step_that_grew_is_named() {
    let sandbox = Sandbox::new();
    for (name, load_s) in [("before.jsonl", 100), ("now.jsonl", 250)] {
        let mut events = vec![
            lineage::event("START", 1, "daily", 0),
            lineage::event("COMPLETE", 1, "daily", 60 + load_s),
        ];
        events.extend(lineage::step(2, 1, "extract", [0, 60], &[], &[]));
        events.extend(lineage::step(3, 1, "load", [60, 60 + load_s], &[], &[]));
        sandbox.write(name, json_lines(&events));
    }
    assert_eq!(
        verdict(&compared(&sandbox, "now.jsonl", "before.jsonl")),
        json!([3, "undecided", "load"])
    );
}

#[test]
fn the_change_comes_first_on_the_terminal_the_page_and_in_markdown() {
    let sandbox = Sandbox::new();
    sandbox.write("before.jsonl", SHOP.traces(1));
    sandbox.write(
        "now.jsonl",
        Shop {
            to_stock: 100,
            ..SHOP
        }
        .traces(2),
    );
    let sides = ["now.jsonl", "--baseline", "before.jsonl"];
    for command in [
        &["report", "-o", "page.html"][..],
        &["check", "--markdown", "gate.md"],
    ] {
        assert!(
            sandbox
                .run(&[command, &sides].concat())
                .stdout
                .starts_with("Worse: p50 went from")
        );
    }
    assert!(
        sandbox
            .read("gate.md")
            .lines()
            .nth(2)
            .unwrap()
            .starts_with("**Worse: ")
    );
    let page = sandbox.read("page.html");
    let (_, from_heading) = page.split_once("<h1>").unwrap();
    assert!(from_heading.starts_with("Worse: "));
    let (_, stages) = page.split_once("<table class=\"growth\">").unwrap();
    assert_has(
        stages.split_once("</table>").unwrap().0,
        &["front: call stock"],
    );
    assert_has(&page, &["Typical before", "Typical now"]);
}
