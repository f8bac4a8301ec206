//! Advice that could lose rows or fail the job is never given, and no job is called healthy without evidence.

use serde_json::json;

use crate::advice::{advice_for, for_slow_sink};
use crate::job_files::table;
use crate::support::*;

#[test]
fn no_key_is_advised_that_could_fail_the_job_or_lose_rows() {
    let keyed_sink = "sink { Jdbc { generate_sink_sql = true, primary_keys = [id] } }";
    let cases: [(&str, &[&str]); 12] = [
        ("source { MySQL-CDC { startup.mode = latest } }", &[]),
        (
            &format!("source {{ MySQL-CDC {{}} }}, {keyed_sink}"),
            &["parallelism"],
        ),
        ("source { Http {} }", &[]),
        ("source { FakeSource {} }", &[]),
        ("source { Kafka {}, redis {} }", &[]),
        ("source { OurOwnConnector {} }", &[]),
        ("source { S3File {} }", &["parallelism"]),
        (
            "source { S3File {} }, sink { LocalFile { custom_filename = true } }",
            &[],
        ),
        (
            r#"source { Jdbc { query = "select * from t order by at limit 9" } }"#,
            &[],
        ),
        ("source { Jdbc { query = ${query} } }", &[]),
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
        let advice = advice_for(config, 8_000, 1.0, 2_050);
        assert_eq!(
            Vec::from_iter(advice.iter().filter_map(|advice| advice["key"].as_str())),
            expected,
            "{config}"
        );
    }
}

#[test]
fn a_column_to_split_by_is_named_only_where_it_cannot_be_null() {
    let cases = [
        ("select * from t", "primary_keys = [id]", json!("id")),
        (
            "select order_id, a from t",
            "primary_keys = [order_id]",
            json!("order_id"),
        ),
        ("select id, a from t", "", json!(null)),
        ("select * from t", "primary_keys = [id, day]", json!(null)),
        ("select * from t", "primary_keys = [paid]", json!(null)),
        (
            "select a from t where id > 0",
            "primary_keys = [id]",
            json!(null),
        ),
    ];
    for (query, keys, column) in cases {
        let advice = for_slow_sink(&format!(
            "source {{ Jdbc {{ query = \"{query}\" }} }}, sink {{ Jdbc {{ {keys} }} }}"
        ));
        let split = advice
            .iter()
            .find(|advice| advice["key"] == "partition_column")
            .unwrap();
        assert_eq!(split["changes"][0]["value"], column, "{query}, {keys}");
    }
}

#[test]
fn more_lanes_need_a_known_number_of_them_and_cores_to_spare() {
    let tried = |lanes: &str, rows_per_s| {
        let advice = advice_for(
            &format!("env {{ parallelism = {lanes} }}, source {{ Jdbc {{ table_path = a.b }} }}"),
            rows_per_s,
            1.0,
            16_400,
        );
        advice
            .first()
            .and_then(|advice| advice["try"].as_str().map(String::from))
    };
    assert_eq!(tried("8", 1_500).as_deref(), Some("16"));
    assert_eq!(
        [tried("${lanes}", 1_500), tried("8", 800_000)],
        [None, None]
    );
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
