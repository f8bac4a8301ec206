//! `--job-config`, `--job-log`, and a log on its own.

use serde_json::{Value, json};
use staintrace_simulator::engine::EngineJob;
use staintrace_simulator::{Job, write_job};

use crate::engine::client_log;
use crate::support::*;

pub fn with_traces(job: &EngineJob) -> Sandbox {
    let sandbox = Sandbox::new();
    write_job(
        &sandbox.path("in"),
        &Job::default(),
        &job.simulate().rows,
        1_000,
    )
    .unwrap();
    sandbox
}

pub fn table(time: &str, read: u64, written: u64) -> String {
    format!(
        "Job Id : 7\nRead Count So Far : {read}\nWrite Count So Far : {written}\nCurrent Statistic Time : 2026-03-02 {time}\n"
    )
}

#[test]
fn no_secret_reaches_any_output() {
    let sandbox = with_traces(&EngineJob::default());
    let config = r#"{"env": {"job.name": "orders password=s3cr3t"}, "source": [{"plugin_name": "Http s3cr3t=", "token": "s3cr3t"}],
        "sink": [{"plugin_name": "Jdbc", "url": "jdbc:mysql://me:s3cr3t@db/x?password=s3cr3t", "batch_size": "s3cr3t"}]}"#;
    sandbox.write("job.json", config);
    sandbox.write("broken.conf", config.replace("\"s3cr3t\"", "s3cr3t+$"));
    let log = format!(
        "Parsed config file: {config}\n{}{}",
        table("08:00:05", 7_050, 5_000),
        table("08:00:10", 12_050, 10_000)
    );
    sandbox.write("client.log", &log);
    sandbox.write(
        "broken.log",
        log.replace("7050", "s3cr3t").replace("]}", ""),
    );
    let inputs: [&[&str]; 4] = [
        &["in", "--job-config", "job.json"],
        &["in", "--job-config", "broken.conf"],
        &["client.log"],
        &["broken.log", "client.log"],
    ];
    for input in inputs {
        let run = sandbox
            .run(&[&["report", "-o", "r.html", "--json", "r.json"], input].concat())
            .ok();
        let all = [
            run.stdout,
            run.stderr,
            sandbox.read("r.html"),
            sandbox.read("r.json"),
        ]
        .concat();
        assert!(
            all.contains("limited by the sink") && !all.contains("s3cr3t"),
            "{input:?}"
        );
    }
}

#[test]
fn a_bad_file_is_a_warning_and_the_traces_still_count() {
    let sandbox = with_traces(&EngineJob::default());
    sandbox.write(
        "cut.conf",
        "env {\n  parallelism = 2\n}\nsink {\n  Jdbc { url = \"jdbc:\n",
    );
    sandbox.write("other.conf", "akka { loglevel = INFO }");
    sandbox.write("notes.txt", "nothing to see\n");
    sandbox.write("other.log", table("08:00:05", 1, 1));
    let cases = [
        (
            ["--job-config", "cut.conf"],
            "cut.conf:5: not HOCON, JSON or SQL",
        ),
        (["--job-config", "other.conf"], "not a job's config"),
        (["--job-log", "notes.txt"], "not a SeaTunnel client's log"),
        (["--job-log", "other.log"], "of job 7, which has no records"),
    ];
    for (flag, warning) in cases {
        let run = sandbox.run(&[&["report", "in"], &flag[..]].concat()).ok();
        assert_has(&run.stderr, &[warning]);
        assert_has(&run.stdout, &["limited by the sink"]);
    }
    sandbox
        .run(&["report", "other.log", "--job", "8"])
        .refused(&["The logs and samples have jobs: 7"]);
    sandbox
        .run(&["report", "in", "--job-config", "cut.conf", "--strict"])
        .refused(&["--strict"]);
    sandbox
        .run(&["report", "in", "--job-config", "missing.conf"])
        .refused(&["cannot read missing.conf"]);
    sandbox
        .run(&["report", "in", "--job-log", "other.log", "-o", "other.log"])
        .refused(&["one of the inputs"]);
}

#[test]
fn a_log_is_read_from_a_pipe_packed_with_crlf_or_as_one_pasted_table() {
    let sandbox = Sandbox::new();
    let log = std::fs::read_to_string(client_log("slow-sink")).unwrap();
    let throughput = |log: &[u8]| {
        sandbox.pipe(log, &["report", "-", "--json", "-"]).json()["jobs"][0]["throughput"].take()
    };
    let whole = throughput(log.as_bytes());
    assert_eq!(
        (&whole["rows"], &whole["rows_per_s"], &whole["basis"]),
        (&json!(25_000), &json!(833.3), &json!("log"))
    );
    assert_eq!(throughput(log.replace('\n', "\r\n").as_bytes()), whole);
    assert_eq!(throughput(&gzip(&log)), whole);

    let table_from = |label| &log[log.rfind(label).unwrap()..][..420];
    let last_table = throughput(table_from("Read Count So Far").as_bytes());
    assert_eq!(
        (&last_table["rows_per_s"], &last_table["limit"]),
        (&json!(800.0), &json!("sink"))
    );
    let totals = throughput(&log.as_bytes()[log.find("Start Time").unwrap()..]);
    assert_eq!(
        (&totals["rows_per_s"], &totals["limit"]),
        (&json!(833.3), &Value::Null)
    );

    let printed = sandbox
        .run(&["report", &client_log("slow-sink")])
        .ok()
        .stdout;
    assert_has(
        &printed,
        &[
            "830 rows/s, limited by the sink",
            "A log cannot time",
            "no traces",
        ],
    );
    assert!(!printed.contains("UTC"));
}

#[test]
fn a_log_does_not_take_filtered_rows_for_a_backlog() {
    let sandbox = Sandbox::new();
    let tables = (1..=5).map(|step| table(&format!("08:00:{step}0"), 10_000 * step, 8_000 * step));
    sandbox.write("client.log", tables.collect::<String>());
    let job = &sandbox.json(&["client.log"])["jobs"][0];
    assert_eq!(
        (
            &job["throughput"]["rows_per_s"],
            &job["throughput"]["limit"]
        ),
        (&json!(1_000.0), &Value::Null)
    );
    assert_has(job["verdict"]["text"].as_str().unwrap(), &["filters rows"]);
}

#[test]
fn an_expired_checkpoint_comes_before_all_other_advice() {
    let sandbox = Sandbox::new();
    let failure = "CheckpointException: Checkpoint expired before completing. Please increase checkpoint timeout\n";
    sandbox.write(
        "client.log",
        table("08:00:05", 7_050, 5_000) + &table("08:00:10", 8_050, 6_000) + failure,
    );
    assert_eq!(
        sandbox.json(&["client.log"])["jobs"][0]["advice"][0]["key"],
        "checkpoint.timeout"
    );
}
