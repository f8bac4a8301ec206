//! A folder with all that its owner has of a job. The jobs are simulated.

use serde_json::{Value, json};
use staintrace_simulator::Job;

use crate::long_streams::Stream;
use crate::states::{BATCH, log};
use crate::support::*;

const CONFIG: &str = "env {}\nsource { Jdbc {} }\nsink { Jdbc { batch_size = 20 } }\n";

fn reply(status: &str, read: u64, written: u64) -> Value {
    json!({
        "jobId": Job::default().id, "jobStatus": status, "createTime": "2026-05-01 10:00:00",
        "metrics": {"SourceReceivedCount": read.to_string(), "SinkWriteCount": written.to_string(), "SourceReceivedQPS": "250.0"},
    })
}

fn job_in(sandbox: &Sandbox, path: &str) -> Value {
    sandbox.json(&[path, "--strict"])["jobs"][0].take()
}

#[test]
fn the_config_and_the_log_are_found_whatever_their_names() {
    let preamble = "[INFO] waiting for the task before it\n".repeat(3_000);
    let sandbox = Sandbox::new();
    sandbox.write("job/copy_orders.template", CONFIG);
    sandbox.write(
        "job/logs/nohup.out",
        "\0".repeat(900) + &preamble + &log(0, [60_000; 5], 2_050, None),
    );
    sandbox.write("job/notes.txt", "the source is slow, or the sink\n");
    let job = job_in(&sandbox, "job");
    assert_eq!(
        [&job["state"], &job["advice"][0]["key"]],
        ["moving", "batch_size"]
    );
}

#[test]
fn a_config_that_could_be_any_jobs_is_left_out_with_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("job/client.log", log(0, [60_000; 5], 2_050, None));
    sandbox.write("job/one.conf", CONFIG);
    sandbox.write("job/two.conf", CONFIG);
    let run = sandbox.run(&["report", "job"]).ok();
    assert_has(
        &run.stderr,
        &["one.conf is left out", "two.conf is left out"],
    );
    assert!(!run.stdout.contains("now 20"));
}

#[test]
fn a_log_in_any_zone_adds_the_standstill_to_the_traces() {
    let rows = [[60_000; 20], [0; 20]].concat();
    for zone_minutes in [0, 330, 480] {
        let sandbox = Sandbox::new();
        sandbox.write("job/t.jsonl", Stream::default().run(1_200).text());
        sandbox.write(
            "job/client.log",
            BATCH.to_owned() + &log(zone_minutes, rows.clone(), 2_050, None),
        );
        let job = job_in(&sandbox, "job");
        assert_eq!(
            [&job["state"], &job["throughput"]["basis"]],
            ["stuck", "traces"]
        );
        assert_has(
            job["verdict"]["text"].as_str().unwrap(),
            &["no row has moved for 20 min"],
        );
        assert_eq!(
            job["throughput"]["rows_per_s"].as_f64().unwrap().round(),
            499.0
        );
    }
}

#[test]
fn traces_that_go_on_after_the_log_are_the_later_word() {
    let sandbox = Sandbox::new();
    sandbox.write("job/t.jsonl", Stream::default().run(6_000).text());
    sandbox.write("job/client.log", log(0, [60_000; 10], 0, None));
    let throughput = job_in(&sandbox, "job")["throughput"].take();
    assert_eq!(throughput["rows"], 6_000_000);
    assert_eq!(throughput["rows_per_s"].as_f64().unwrap().round(), 1_000.0);
}

#[test]
fn a_reply_to_job_info_stands_in_for_the_log() {
    let mut failed = reply("FAILED", 30_000, 30_000);
    failed["finishTime"] = json!("2026-05-01 10:05:00");
    let polled = [
        reply("RUNNING", 15_000, 15_000),
        reply("RUNNING", 30_000, 30_000),
    ];
    let cases = [
        (failed.to_string(), json!(["failed", 30_000, 100.0])),
        // One reply cannot show that it still moves.
        (format!("[{}]", polled[1]), json!([null, 30_000, 250.0])),
        (json_lines(&polled), json!(["moving", 30_000, 250.0])),
        (
            reply("RUNNING", 0, 0).to_string(),
            json!(["never_started", 0, 0.0]),
        ),
    ];
    for (text, expected) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("job/reply.json", text);
        let job = job_in(&sandbox, "job");
        let asks_again = job["advice"][0].to_string().contains("second count");
        assert_eq!(asks_again, job["state"].is_null());
        assert_eq!(
            json!([
                job["state"],
                job["throughput"]["rows"],
                job["throughput"]["rows_per_s"]
            ]),
            expected
        );
    }
    let cut_off = &failed.to_string()[..120];
    Sandbox::new()
        .pipe(cut_off.as_bytes(), &["report", "-"])
        .refused(&["not whole JSON"]);
}

#[test]
fn logs_count_in_a_comparison_only_where_both_sides_have_one() {
    let sandbox = Sandbox::new();
    let field = |path: &str| testdata(&format!("field/{path}"));
    let rate_against = |baseline: &str| {
        let arguments = [
            &field("held-lock"),
            "--baseline",
            &field(baseline),
            "--metric",
            "rows_per_s",
        ];
        let (code, result) = sandbox.check(&arguments);
        assert_eq!(code, 1);
        assert_has(
            result["change"]["text"].as_str().unwrap(),
            &["Worse: job", "is stuck"],
        );
        result["checks"][0]["observed"].as_f64().unwrap()
    };
    assert!(rate_against("update-no-index") < 1_200.0);
    assert!(rate_against("update-no-index/traces") > 7_000.0);
}

#[test]
fn the_tail_of_a_log_long_after_the_traces_shows_the_hang() {
    let whole = log(0, [&[60_000; 20][..], &[0; 100]].concat(), 2_050, None);
    let tail = Vec::from_iter(whole.split("Job Id").skip(110)).join("Job Id");
    let sandbox = Sandbox::new();
    sandbox.write("job/t.jsonl", Stream::default().run(1_200).text());
    sandbox.write("job/client.log", "Job Id".to_owned() + &tail);
    let job = job_in(&sandbox, "job");
    assert_eq!(job["throughput"]["rows"], 1_200_000);
    assert_has(
        job["verdict"]["text"].as_str().unwrap(),
        &["Stuck since", "for 1 h 40 min"],
    );
}

#[test]
fn a_log_of_either_run_shows_that_the_pause_between_them_was_no_outage() {
    let traces = Stream::default()
        .run(600)
        .restart_after(3_000)
        .run(600)
        .text();
    let logs = [
        log(0, [60_000; 10], 0, Some("SAVEPOINT_DONE")),
        log(60, [60_000; 10], 0, None),
    ];
    for text in logs {
        let sandbox = Sandbox::new();
        sandbox.write("job/t.jsonl", &traces);
        sandbox.write("job/client.log", text);
        let throughput = job_in(&sandbox, "job")["throughput"].take();
        assert_eq!(throughput["rows"], 1_200_000);
        for key in ["rows_per_s", "moving_rows_per_s"] {
            assert_eq!(throughput[key].as_f64().unwrap().round(), 1_000.0);
        }
    }
}

#[test]
fn a_reply_with_no_counts_still_fails_the_traces_of_a_failed_job() {
    let mut failed = reply("FAILED", 0, 0);
    failed["metrics"] = json!({});
    let sandbox = Sandbox::new();
    sandbox.write("job/t.jsonl", Stream::default().run(600).text());
    sandbox.write("job/reply.json", failed.to_string());
    assert_eq!(sandbox.check(&["job", "--min", "rows_per_s=10"]).0, 1);
}
