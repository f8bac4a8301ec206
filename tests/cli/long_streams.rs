//! Simulated jobs of days and weeks, of which a summary keeps few rows.

use serde_json::Value;
use staintrace_simulator::{Job, Row, trace_id};

use crate::states::kinds;
use crate::support::*;

const DAY_S: u64 = 86_400;

/// One lane at 1,000 rows a second, with a record each 20 s.
#[derive(Default)]
pub struct Stream {
    rows: Vec<Row>,
    now_s: u64,
    number: u64,
}

impl Stream {
    pub fn run(&mut self, seconds: u64) -> &mut Self {
        (0..seconds / 20).for_each(|_| self.record(20, 0, 0));
        self
    }

    fn record(&mut self, after_s: u64, wait_s: u64, table: usize) {
        self.now_s += after_s;
        self.number += 20_000;
        let mut row = row(self.now_s * 1_000, [0, (4 + 1_000 * wait_s) * MS, 0]);
        row.trace_id = trace_id(row.stamps[0], self.number);
        self.rows.push(Row { table, ..row });
        self.now_s += wait_s;
    }

    pub fn restart_after(&mut self, down_s: u64) -> &mut Self {
        (self.now_s, self.number) = (self.now_s + down_s, 0);
        self
    }

    pub fn text(&self) -> String {
        lines(&Job::default(), &self.rows)
    }

    /// The same from any threads, and from summaries of its parts.
    fn job(&self) -> Value {
        let sandbox = Sandbox::new();
        let job = Job {
            tables: 4_000,
            ..Job::default()
        };
        let mut summaries = Vec::new();
        for (part, rows) in self.rows.chunks(self.rows.len() / 3 + 1).enumerate() {
            let (file, summary) = (format!("in/{part}.jsonl"), format!("{part}.summary"));
            sandbox.write(&file, lines(&job, rows));
            sandbox.run(&["summarize", &file, "-o", &summary]).ok();
            summaries.push(summary);
        }
        let job_of = |arguments: &[&str]| sandbox.json(arguments)["jobs"][0].take();
        let whole = job_of(&["in", "--threads", "1"]);
        assert_eq!(
            job_of(&["in", "--threads", "5"])["throughput"],
            whole["throughput"]
        );
        assert_eq!(
            job_of(&Vec::from_iter(summaries.iter().map(String::as_str)))["throughput"],
            whole["throughput"]
        );
        whole
    }
}

fn rate(job: &Value, key: &str) -> u64 {
    job["throughput"][key].as_f64().unwrap().round() as u64
}

#[test]
fn a_stall_of_minutes_is_found_in_weeks() {
    let mut stream = Stream::default();
    stream.run(5 * DAY_S).record(20, 240, 0);
    let job = stream.run(4 * DAY_S).job();
    assert_eq!(kinds(&job), ["incident"]);
    assert_has(
        job["findings"][0]["text"].as_str().unwrap(),
        &["sink stalled for 4 min"],
    );
    assert_eq!(job["throughput"]["limit"], "source");
}

#[test]
fn every_restart_of_a_crash_loop_counts() {
    let mut stream = Stream::default();
    stream.run(3 * DAY_S);
    for _ in 0..33 {
        stream.restart_after(30).run(200);
    }
    let job = stream.run(3 * DAY_S).job();
    assert_eq!(job["throughput"]["lanes"][0]["restarts"], 33);
    assert_eq!(job["throughput"]["rows"], 1_000 * (6 * DAY_S + 33 * 200));
    assert_eq!(
        [rate(&job, "rows_per_s"), rate(&job, "moving_rows_per_s")],
        [998, 1_000]
    );
}

#[test]
fn an_outage_is_in_the_rate_and_is_a_finding() {
    let job = Stream::default()
        .run(4_000)
        .restart_after(8_000)
        .run(4_000)
        .job();
    assert_eq!(kinds(&job), ["outage"]);
    assert_eq!(job["time"][0]["use"], "down");
    assert_eq!(
        [rate(&job, "rows_per_s"), rate(&job, "moving_rows_per_s")],
        [499, 1_000]
    );
}

#[test]
fn an_even_job_is_even_to_its_last_column() {
    let job = Stream::default().run(10_740).job();
    for column in list(&job["throughput"]["over_time"]) {
        assert!(
            (column["rows_per_s"].as_f64().unwrap() - 1_000.0).abs() < 5.0,
            "{column}"
        );
    }
}

#[test]
fn a_slow_table_is_named_among_thousands() {
    let mut stream = Stream::default();
    for table in 0..4_000 {
        let (records, after_s) = if table == 1_500 { (400, 100) } else { (4, 20) };
        (0..records).for_each(|_| stream.record(after_s, 0, table));
    }
    let job = stream.job();
    assert_eq!(kinds(&job), ["slow_table"]);
    assert_eq!(
        job["findings"][0]["table"],
        Job::default().table_name(1_500)
    );
}
