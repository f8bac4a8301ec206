//! What a job is doing, and the time that it lost, from simulated logs.

use serde_json::{Value, json};

use crate::support::*;

pub const BATCH: &str = r#"Parsed config file: {"env": {"parallelism": 1}, "source": [{"plugin_name": "Jdbc"}], "sink": [{"plugin_name": "Jdbc"}]}
"#;

/// So many minutes after the simulated jobs begin.
fn time(minute: u64) -> String {
    let start_s = staintrace_simulator::Job::default().start_ns / 1_000 / MS;
    let instant = jiff::Timestamp::from_second((start_s + 60 * minute) as i64).unwrap();
    instant.strftime("%F %T").to_string()
}

/// A table each minute from `first`, with the rows of each minute, of which `queued` are not written yet.
pub fn log(
    first: u64,
    rows: impl IntoIterator<Item = u64>,
    queued: u64,
    ending: Option<&str>,
) -> String {
    let id = staintrace_simulator::Job::default().id;
    let mut text = format!(
        "{},120 INFO Start submit job, job id: {id}, with\n",
        time(first)
    );
    let (mut read, mut minute) = (0, first);
    for more in rows {
        (read, minute) = (read + more, minute + 1);
        text += &format!(
            "Job Id : {id}\nRead Count So Far : {read}\nWrite Count So Far : {}\nAverage Read Count : {}/s\nLast Statistic Time : {}\nCurrent Statistic Time : {}\n",
            read.saturating_sub(queued),
            more / 60,
            time(minute - 1),
            time(minute)
        );
    }
    if let Some(state) = ending {
        let (start, end) = (time(first), time(minute));
        let written = if state == "FAILED" {
            read - queued
        } else {
            read
        };
        text += &format!(
            "{end},500 INFO Job ({id}) end with state {state}\nStart Time : {start}\nEnd Time : {end}\nTotal Read Count : {read}\nTotal Write Count : {written}\n"
        );
    }
    text
}

fn job_of(log: &str) -> Value {
    let arguments = ["report", "-", "--strict", "--json", "-"];
    Sandbox::new()
        .pipe((BATCH.to_owned() + log).as_bytes(), &arguments)
        .json()["jobs"][0]
        .take()
}

pub fn kinds(job: &Value) -> Vec<&str> {
    let findings = list(&job["findings"]).iter();
    findings
        .map(|finding| finding["kind"].as_str().unwrap())
        .collect()
}

/// Each is so many minutes at so many rows a second.
fn spells(spells: &[(usize, u64)]) -> Vec<u64> {
    spells
        .iter()
        .flat_map(|&(minutes, rate)| vec![60 * rate; minutes])
        .collect()
}

#[test]
fn each_state_has_its_limit_its_finding_and_its_rates() {
    let cases = [
        (
            spells(&[(9, 500)]),
            2_050,
            None,
            json!(["moving", "sink", [], 496, 496]),
        ),
        (
            spells(&[(9, 500)]),
            0,
            Some("FINISHED"),
            json!(["finished", "source_or_transform", [], 500, 500]),
        ),
        (
            spells(&[(9, 500)]),
            2_050,
            Some("FAILED"),
            json!(["failed", "sink", [], 496, 496]),
        ),
        (
            spells(&[(9, 500)]),
            0,
            Some("CANCELED"),
            json!(["canceled", "source_or_transform", [], 500, 500]),
        ),
        (
            spells(&[(8, 500), (2, 0)]),
            2_050,
            None,
            json!(["stuck", "sink", ["incident"], 397, 496]),
        ),
        (
            spells(&[(8, 500), (2, 0)]),
            0,
            None,
            json!(["quiet", "source", ["incident"], 400, 500]),
        ),
        (
            spells(&[(7, 0)]),
            0,
            None,
            json!(["never_started", "source", ["slow_start"], 0, 0]),
        ),
        (
            spells(&[(6, 0), (4, 500)]),
            2_050,
            Some("FINISHED"),
            json!(["finished", "source", ["slow_start"], 200, 500]),
        ),
        (
            spells(&[(4, 500), (6, 0)]),
            0,
            Some("FINISHED"),
            json!(["finished", null, ["idle_end"], 200, 500]),
        ),
        (
            spells(&[(9, 500), (2, 0), (9, 500)]),
            2_050,
            None,
            json!(["moving", "sink", ["incident"], 448, 498]),
        ),
    ];
    for (rows, queued, ending, expected) in cases {
        let job = job_of(&log(0, rows, queued, ending));
        let rate = |key: &str| job["throughput"][key].as_f64().unwrap().round() as u64;
        let said = json!([
            job["state"],
            job["throughput"]["limit"],
            kinds(&job),
            rate("rows_per_s"),
            rate("moving_rows_per_s")
        ]);
        assert_eq!(said, expected);
        let shares = list(&job["time"])
            .iter()
            .map(|used| used["share"].as_f64().unwrap());
        assert!((shares.sum::<f64>() - 1.0).abs() < 0.01, "{}", job["time"]);
    }
}

#[test]
fn a_job_that_stands_still_is_not_tuned_and_fails_a_check_of_its_rate() {
    let stuck = log(0, spells(&[(8, 500), (2, 0)]), 2_050, None);
    let job = job_of(&stuck);
    assert!(
        list(&job["advice"])
            .iter()
            .all(|advice| advice["key"].is_null())
    );
    assert_has(
        job["verdict"]["text"].as_str().unwrap(),
        &[&format!("Stuck since {}", time(8))],
    );
    let moving = log(0, spells(&[(10, 500)]), 2_050, None);
    let quiet = log(0, spells(&[(8, 500), (2, 0)]), 0, None);
    for (text, code) in [(moving, 0), (stuck, 1), (quiet, 3)] {
        let sandbox = Sandbox::new();
        sandbox.write("job/client.log", text);
        assert_eq!(sandbox.check(&["job", "--min", "rows_per_s=100"]).0, code);
    }
}

#[test]
fn a_pause_like_the_usual_ones_is_no_standstill() {
    let bursts = spells(&[(1, 100), (3, 0)]).repeat(5);
    assert_eq!(job_of(&log(0, bursts, 0, None))["state"], "moving");
}

#[test]
fn a_steady_fall_is_a_drift_and_one_step_down_is_not() {
    let falling = (0..24).map(|minute| 300_000 - 9_000 * minute);
    assert_eq!(kinds(&job_of(&log(0, falling, 2_050, None))), ["drift"]);
    let stepping = spells(&[(12, 5_000), (12, 1_000)]);
    assert_eq!(kinds(&job_of(&log(0, stepping, 2_050, None))), ["incident"]);
}

#[test]
fn the_time_between_a_savepoint_and_the_next_run_is_not_the_jobs() {
    let first = log(0, spells(&[(10, 500)]), 0, Some("SAVEPOINT_DONE"));
    let job = job_of(&(first + &log(2_000, spells(&[(5, 500)]), 0, None)));
    let throughput = &job["throughput"];
    assert_eq!(
        json!([
            job["state"],
            throughput["rows"],
            throughput["rows_per_s"],
            kinds(&job)
        ]),
        json!(["moving", 450_000, 500.0, []])
    );
}

#[test]
fn a_log_with_no_table_still_says_how_the_job_ended() {
    let ended = format!(
        "{},9 INFO Job (7) end with state FAILED\nCheckpoint expired before completing\n",
        time(1)
    );
    let job = job_of(&ended);
    assert_eq!(
        [&job["state"], &job["advice"][0]["key"]],
        ["failed", "checkpoint.timeout"]
    );
}

#[test]
fn no_loss_includes_the_time_after_a_savepoint() {
    let first = log(0, spells(&[(10, 500)]), 0, Some("SAVEPOINT_DONE"));
    let job = job_of(&(first + &log(2_000, spells(&[(2, 0)]), 0, None)));
    assert_has(
        job["verdict"]["text"].as_str().unwrap(),
        &["no row has moved for 2 min"],
    );
}

#[test]
fn a_clock_that_is_set_back_and_a_count_that_dips_add_no_rows() {
    let tables = (1..=180).map(|minute| {
        let shown = if minute < 120 { minute } else { minute - 60 };
        let rows = 60_000 * minute - if minute == 30 { 60_001 } else { 0 };
        crate::job_files::table(
            &format!("{:02}:{:02}:00", shown / 60, shown % 60),
            rows,
            rows,
        )
    });
    let throughput = job_of(&tables.collect::<String>())["throughput"].take();
    assert_eq!(
        json!([throughput["rows"], throughput["rows_per_s"]]),
        json!([10_800_000, 1_000.0])
    );
}
