//! The advice follows from the cause, and is one whole change.

use serde_json::{Value, json};

use crate::job_files::table;
use crate::support::*;

/// For a log of five minutes at that rate, of which `written` of the rows arrive and `queued` wait.
pub fn advice_for(config: &str, rows_per_s: u64, written: f64, queued: u64) -> Vec<Value> {
    let sandbox = Sandbox::new();
    let counts = |minute: u64| {
        table(
            &format!("08:0{minute}:00"),
            60 * rows_per_s * minute + queued,
            (written * (60 * rows_per_s * minute) as f64) as u64,
        )
    };
    sandbox.write("client.log", String::from_iter((1..=5).map(counts)));
    sandbox.write("job.conf", format!("env {{}}\n{config}"));
    list(
        &sandbox.json(&["client.log", "--job-config", "job.conf", "--strict"])["jobs"][0]["advice"],
    )
    .to_vec()
}

pub fn for_slow_sink(config: &str) -> Vec<Value> {
    advice_for(config, 1_000, 1.0, 2_050)
}

#[test]
fn the_first_advice_on_each_field_job_is_its_real_fix() {
    let truths: Value =
        serde_json::from_slice(&std::fs::read(testdata("field/truth.json")).unwrap()).unwrap();
    for (name, truth) in truths.as_object().unwrap() {
        let job = Sandbox::new().json(&[&testdata(&format!("field/{name}"))])["jobs"][0].take();
        let advice = list(&job["advice"]);
        assert!(advice.len() <= 3, "{name}");
        match truth["advice"].as_str() {
            Some(words) => assert_has(advice[0]["text"].as_str().unwrap(), &[words]),
            None => assert!(
                advice.iter().all(|advice| advice["key"].is_null()),
                "{name}"
            ),
        }
        let said = job.to_string();
        assert!(
            !said.contains("sample_interval")
                && !said.contains(": unknown")
                && !said.contains("jdbc:"),
            "{name}"
        );
    }
}

#[test]
fn changes_are_all_that_has_to_change_together() {
    let cases = [
        (
            "source { Jdbc { query = q, partition_column = id, partition_num = 2 } }, sink { Http {} }",
            json!([{"block": "env", "index": 0, "key": "parallelism", "value": 4}, {"block": "source", "index": 0, "key": "partition_num", "value": 4}]),
        ),
        (
            "source { Jdbc { parallelism = 1, table_path = a.b, fetch_size = 90000 } }, sink { Http {} }",
            json!([{"block": "source", "index": 0, "key": "parallelism", "value": 4}, {"block": "source", "index": 0, "key": "fetch_size", "value": 5000}]),
        ),
        (
            "source { Http {} }, sink { Jdbc { url = \"jdbc:mysql://db/x\" } }",
            json!([{"block": "sink", "index": 0, "key": "url", "parameter": "rewriteBatchedStatements", "value": true}]),
        ),
        (
            "source { Http {} }, sink { Doris {} }",
            json!([{"block": "sink", "index": 0, "key": "doris.batch.size", "value": 100_000}, {"block": "sink", "index": 0, "key": "sink.buffer-size", "value": 4_194_304}]),
        ),
    ];
    for (config, changes) in cases {
        assert_eq!(for_slow_sink(config)[0]["changes"], changes, "{config}");
    }
}

#[test]
fn each_connector_gets_its_own_keys() {
    let cases = [
        ("Clickhouse { bulk_size = 100 }", Some("bulk_size")),
        ("Elasticsearch {}", Some("max_batch_size")),
        ("StarRocks {}", Some("batch_max_rows")),
        ("Doris { sink.enable-2pc = true }", None),
        ("S3File { batch_size = 10 }", Some("batch_size")),
        ("LocalFile {}", None),
        ("Hive {}", None),
    ];
    for (sink, key) in cases {
        let advice = for_slow_sink(&format!("source {{ Http {{}} }}, sink {{ {sink} }}"));
        assert_eq!(advice[0]["key"].as_str(), key, "{sink}");
        assert!(!json!(advice).to_string().contains("trigger"), "{sink}");
    }
}

#[test]
fn a_costly_row_gets_a_statement_in_its_databases_dialect() {
    let cases = [
        (
            "postgresql://h/d",
            "query = \"insert into dw.orders values (?)\"",
            "schemaname ILIKE 'dw' AND tablename = lower('orders')",
        ),
        (
            "mysql://h/d?rewriteBatchedStatements=true",
            "table = orders",
            "trigger_schema LIKE 'd' AND event_object_table = 'orders'",
        ),
        (
            "mysql://h/d?rewriteBatchedStatements=true",
            "database = dw, table = orders",
            "table_schema LIKE 'dw' AND table_name = 'orders'",
        ),
        (
            "mysql://h/d?rewriteBatchedStatements=true",
            "database = \"x'; --\", table = orders",
            "table_schema LIKE '%' AND table_name = 'orders'",
        ),
        (
            "mysql://h/d",
            "query = \"update `orders` set a = ? where id = ?\"",
            "table_name = 'orders'",
        ),
        (
            "oracle:thin:@h",
            "table = DW.ORDERS",
            "all_triggers WHERE table_name = UPPER('ORDERS')",
        ),
        (
            "sqlserver://h;a=b",
            "table = \"[dbo].[orders]\"",
            "OBJECT_NAME(parent_id) = 'orders'",
        ),
        (
            "postgresql://h/d",
            "table = \"x'); drop table y; --\"",
            "lower('<table>')",
        ),
    ];
    for (url, keys, words) in cases {
        let advice = for_slow_sink(&format!(
            "source {{ Http {{}} }}, sink {{ Jdbc {{ url = \"jdbc:{url}\", {keys} }} }}"
        ));
        assert_has(advice[0]["statement"].as_str().unwrap(), &[words]);
        assert_eq!(advice[0]["changes"], json!([]));
    }
}

#[test]
fn a_query_is_shown_only_if_it_can_hold_no_secret_and_no_second_statement() {
    let cases = [
        (
            "select a\\n  from t where b > 1;",
            "EXPLAIN select a from t where b > 1;",
        ),
        ("select decrypt(a, 's3cr3t') from t", "EXPLAIN <query>;"),
        ("select a from t; drop table t", "EXPLAIN <query>;"),
        ("select a from t -- s3cr3t", "EXPLAIN <query>;"),
    ];
    for (query, statement) in cases {
        let config = format!(
            "source {{ Jdbc {{ url = \"jdbc:postgresql://h/d\", query = \"{query}\" }} }}, sink {{ Console {{}} }}"
        );
        assert_eq!(advice_for(&config, 200, 1.0, 0)[0]["statement"], statement);
    }
}

#[test]
fn only_that_part_of_a_filter_is_moved_which_the_database_cannot_make_stricter() {
    let moved = |condition: &str, sinks: &str| {
        let config = format!(
            "source {{ Jdbc {{ url = \"jdbc:mysql://h/d\", query = q, result_table_name = a }} }}\n\
             transform {{ Sql {{ query = \"select * from a where {condition}\", result_table_name = b }} }}\nsink {{ {sinks} }}"
        );
        let advice = advice_for(&config, 50_000, 0.01, 0);
        assert_has(
            advice[0]["text"].as_str().unwrap(),
            &["drop 99% of the rows"],
        );
        advice[0]["changes"][0]["value"].as_str().map(String::from)
    };
    let cases = [
        ("n = 7 and kind <> 'x'", Some("where `n` = 7")),
        (
            "(kind = 'A' or n % 2 >= 1) and m in (1, 2)",
            Some("where (`kind` = 'A' or `n` % 2 >= 1) and `m` in (1, 2)"),
        ),
        ("n = 7 or kind <> 'x'", None),
        ("not n = 7", None),
        ("kind > 'a'", None),
        ("n = 0.1", None),
        ("upper(kind) = 'A'", None),
        ("password = 's3cr3t'", None),
    ];
    for (condition, expected) in cases {
        assert_eq!(
            moved(condition, "Console {}").as_deref(),
            expected,
            "{condition}"
        );
    }
    assert_eq!(moved("n = 7", "Console { source_table_name = a }"), None);
}

#[test]
fn a_job_whose_traces_end_early_or_see_few_rows_is_judged_by_its_samples() {
    let cases = [
        ("two-filters", "source", "Set partition_column"),
        ("rows-fit-the-queue", "sink", "give the table an index"),
        ("buffered-kafka-sink", "sink", "Raise batch.size"),
        ("rows-fit-the-producer", "sink", "Raise batch.size"),
    ];
    for (name, limit, words) in cases {
        let job = Sandbox::new().json(&[&testdata(&format!("agent/{name}"))])["jobs"][0].take();
        assert_eq!(job["throughput"]["limit"], limit, "{name}");
        assert_has(job["advice"][0]["text"].as_str().unwrap(), &[words]);
    }
}

#[test]
fn lanes_do_not_lead_where_the_samples_show_what_the_time_goes_to() {
    let cases = [
        (
            "rows-fit-the-producer",
            "waits for Kafka to answer flush",
            "batch.size",
        ),
        (
            "distant-kafka-source",
            "waits for rows from Kafka",
            "max.partition.fetch.bytes",
        ),
        ("many-partitions", "opens new files", "partition_by"),
        (
            "half-fit-the-producer",
            "waits for Kafka to answer",
            "batch.size",
        ),
        (
            "distant-snapshot",
            "reads its snapshot",
            "snapshot.split.size",
        ),
        (
            "costly-sql",
            "goes to the transform SQL",
            "in the source's query",
        ),
    ];
    for (name, cause, key) in cases {
        let job = Sandbox::new().json(&[&testdata(&format!("agent/{name}"))])["jobs"][0].take();
        assert_has(job["verdict"]["text"].as_str().unwrap(), &[cause]);
        assert_has(job["advice"][0]["text"].as_str().unwrap(), &[key]);
    }
}

#[test]
fn the_columns_of_an_index_are_named_only_where_the_condition_is_plain() {
    let cases = [
        ("where shop = ? and `order_no`=?", " (shop, order_no)."),
        ("where id in (select id from c where email = ?)", "."),
        ("where shop = 'x' and deleted = ?", "."),
        ("where 订单id = ?", "."),
        ("where id = ? and token = 'hunter2=?x'", "."),
        (", b = (select v from c where code = ?), c = ?", "."),
    ];
    for (condition, columns) in cases {
        let advice = for_slow_sink(&format!(
            "source {{ Http {{}} }}, sink {{ Jdbc {{ url = \"jdbc:mysql://h/d\", query = \"update t set a = ? {condition}\" }} }}"
        ));
        assert_has(
            advice[0]["text"].as_str().unwrap(),
            &[&format!("its WHERE{columns}")],
        );
    }
}

#[test]
fn a_statement_names_no_database_that_may_be_part_of_a_password_or_of_a_name() {
    let cases = [
        ("me:a/Secret9?x@h/d", "t"),
        ("me:a/Secret9;x@h/d", "t"),
        ("(host=h,password=a/Secret9?z)/d", "t"),
        ("h/d&password=ab.Secret9", "t"),
        ("h/d", "`eu.dw`.t"),
    ];
    for (url, table) in cases {
        let advice = for_slow_sink(&format!(
            "source {{ Http {{}} }}, sink {{ Jdbc {{ url = \"jdbc:mysql://{url}\", query = \"update {table} set a = ? where id = ?\" }} }}"
        ));
        assert_has(
            advice[0]["statement"].as_str().unwrap(),
            &["table_schema LIKE '%'"],
        );
    }
}
