//! Advice that could lose rows or fail the job is never given, and no job is called healthy without evidence.

use staintrace_simulator::engine::EngineJob;

use crate::job_files::{keys, table, with_traces};
use crate::support::*;

#[test]
fn no_key_is_advised_that_could_fail_the_job_or_lose_rows() {
    let slow_sink = with_traces(&EngineJob::default());
    let keyed_sink = "sink { Jdbc { generate_sink_sql = true, primary_keys = [id] } }";
    let cases: [(&str, &[&str]); 9] = [
        ("source { MySQL-CDC { startup.mode = latest } }", &[]),
        (
            &format!("source {{ MySQL-CDC {{}} }}, {keyed_sink}"),
            &["parallelism"],
        ),
        ("source { Http {} }", &[]),
        ("source { Kafka {}, redis {} }", &[]),
        ("source { OurOwnConnector {} }", &[]),
        ("source { S3File {} }", &["parallelism"]),
        ("source { Jdbc { fetch_size = 100000 } }", &["fetch_size"]),
        (
            r#"source { Http {} }, sink { Jdbc { url = "jdbc:postgresql://db/x", query = "insert into t values (?) ON CONFLICT (id) do update set n = 1" } }"#,
            &[],
        ),
        (
            r#"source { Http {} }, sink { Jdbc { url = "jdbc:mysql://db/x", properties { rewriteBatchedStatements = true } } }"#,
            &["rewriteBatchedStatements"],
        ),
    ];
    for (config, expected) in cases {
        assert_eq!(
            keys(&slow_sink, &format!("env {{}}\n{config}")),
            expected,
            "{config}"
        );
    }
}

#[test]
fn parallelism_gets_a_number_only_where_the_present_one_is_known() {
    let sandbox = Sandbox::new();
    let tables = (1..=5).map(|step| {
        table(
            &format!("08:0{step}:00"),
            90_000 * step + 16_400,
            90_000 * step,
        )
    });
    sandbox.write("client.log", tables.collect::<String>());
    let tried = |more: &[&str]| {
        let report = sandbox.json(&[&["client.log"], more].concat());
        let advice = list(&report["jobs"][0]["advice"]).iter();
        let mut of_lanes = advice.filter(|advice| advice["key"] == "parallelism");
        of_lanes.next().unwrap()["try"].as_str().map(String::from)
    };
    assert_eq!(tried(&[]), None);
    for (lanes, expected) in [("${lanes}", None), ("8", Some("16"))] {
        sandbox.write(
            "job.conf",
            format!("env {{ parallelism = {lanes} }}, source {{ Kafka {{}} }}"),
        );
        assert_eq!(tried(&["--job-config", "job.conf"]).as_deref(), expected);
    }
}

#[test]
fn an_empty_queue_does_not_make_a_stream_healthy() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "job.conf",
        "env { job.mode = STREAMING }, source { Kafka {} }",
    );
    let moving: String = (1..=5)
        .map(|step| table(&format!("08:0{step}:00"), 600 * step, 600 * step))
        .collect();
    let stopped = moving.clone() + &table("08:30:00", 3_000, 3_000);
    let failed = moving.clone() + "Job (7) end with state FAILED\n";
    let cannot_tell = "cannot tell a source with nothing more to give";
    for (log, words) in [
        (moving, cannot_tell),
        (stopped, "Idle or stuck since"),
        (failed, "Failed at"),
    ] {
        sandbox.write("client.log", log);
        let printed = sandbox
            .run(&["report", "client.log", "--job-config", "job.conf"])
            .ok()
            .stdout;
        assert_has(&printed, &[words]);
        assert!(
            !printed.contains("healthy") && !printed.contains("Nothing needs"),
            "{printed}"
        );
    }
}
