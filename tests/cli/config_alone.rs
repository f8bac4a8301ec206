//! A config as the only input.

use serde_json::json;

use crate::support::*;

#[test]
fn a_config_alone_shows_what_does_nothing() {
    let cases = [
        (
            "parallelism = 8",
            "Jdbc { query = q }",
            "Console {}",
            "only 1 of the 8 lanes will get a split",
        ),
        (
            "parallelism = 4",
            "MySQL-CDC { startup.mode = latest }",
            "Console {}",
            "only 1 of the 4 lanes",
        ),
        (
            "paralelism = 8",
            "Kafka {}",
            "Console {}",
            "paralelism in env does nothing, where parallelism would",
        ),
        (
            "",
            "Jdbc { fetchSize = 9000 }",
            "Console {}",
            "fetchSize in the Jdbc source does nothing",
        ),
        (
            "",
            "Jdbc { url = \"jdbc:mysql://h\", fetch_size = 9 }",
            "Console {}",
            "the Jdbc source ignores fetch_size",
        ),
        (
            "",
            "Jdbc { query = q, partition_column = id, split.size = 9 }",
            "Console {}",
            "ignores split.size",
        ),
        (
            "",
            "Kafka { max.partition.fetch.bytes = 9 }",
            "Console {}",
            "does nothing where it stands",
        ),
        (
            "",
            "Http {}",
            "Jdbc { url = \"jdbc:mysql://h\", properties { rewriteBatchedStatements = true } }",
            "properties.rewriteBatchedStatements in",
        ),
        (
            "",
            "Http {}",
            "Doris {}",
            "the first key to try is doris.batch.size",
        ),
        (
            "checkpoint.interval = 500",
            "Http {}",
            "Paimon {}",
            "the first key to try is checkpoint.interval",
        ),
        (
            "",
            "Elasticsearch { scroll_size = 1000, scroll_time = 1m }",
            "Kafka { kafka.config { fetch.min.bytes = 1 } }",
            "no key that is known to be slow",
        ),
    ];
    let sandbox = Sandbox::new();
    for (env, source, sink, words) in cases {
        sandbox.write(
            "job.conf",
            format!("env {{ {env} }}\nsource {{ {source} }}\nsink {{ {sink} }}"),
        );
        let printed = sandbox.run(&["report", "job.conf", "--strict"]).ok().stdout;
        assert_has(printed.lines().next().unwrap(), &[words]);
    }
    let job = &sandbox.json(&["job.conf"])["jobs"][0];
    assert_eq!(
        json!([job["id"], job["state"], job["throughput"]]),
        json!(["job.conf", null, null])
    );
    sandbox
        .run(&["check", "job.conf", "--max", "p50=1s"])
        .refused(&["a config alone has no rows"]);
}

/// The changes of the advice on that config alone.
fn advised(config: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.write("job.conf", config);
    let report = sandbox.json(&["job.conf"]);
    let advice = report["jobs"][0]["advice"].as_array().unwrap().iter();
    let changes = advice.flat_map(|advice| advice["changes"].as_array().unwrap());
    let changes =
        changes.map(|change| format!("{}={}", change["key"].as_str().unwrap(), change["value"]));
    changes.collect()
}

#[test]
fn a_query_is_split_only_where_the_rows_stay_the_same() {
    let split_by = |source: &str| {
        let changes = advised(&format!(
            "env {{ parallelism = 4 }}\nsource {{ Jdbc {{ fetch_size = 5000, {source} }} }}\nsink {{ Jdbc {{ primary_keys = [id] }} }}"
        ));
        changes
            .into_iter()
            .find(|change| change.starts_with("partition_"))
    };
    let by_id = Some(r#"partition_column="id""#.to_owned());
    let by_the_users_choice = Some("partition_column=null".to_owned());
    let cases = [
        (r#"query = "select * from t""#, &by_id),
        (r#"query = "select t.id, a from t""#, &by_id),
        (
            r#"query = "select a.x, b.id from a left join b on a.k = b.k""#,
            &by_the_users_choice,
        ),
        (
            r#"query = "select 2 * x as y from t""#,
            &by_the_users_choice,
        ),
        (
            r#"query = "select * from ${table} where day = '${day}'""#,
            &by_the_users_choice,
        ),
        (r#"query = "select * from t;""#, &by_id),
        (r#"query = "select * from t where a = 'b';""#, &None),
        (r#"query = "select * from t -- all""#, &None),
        (r#"query = "select * from t; /* all */""#, &None),
        (
            r#"query = "select * from t where a <> '--'""#,
            &by_the_users_choice,
        ),
        (r#"query = "select distinct on (id) * from t""#, &None),
        (
            r#"query = "select * from t", partition_column = seq, partition_num = 1"#,
            &None,
        ),
        (r#"query = "select * from t ${tail}""#, &None),
        (r#"query = "select * from t offset 5""#, &None),
        (
            r#"query = "select * from t where day = current_date""#,
            &None,
        ),
        (
            r#"query = "select * from t", partition_upper_bound = 100"#,
            &None,
        ),
        (
            r#"query = "select * from t limit 9", partition_column = id, partition_num = 1"#,
            &None,
        ),
    ];
    for (source, expected) in cases {
        assert_eq!(&split_by(source), expected, "{source}");
    }
}

#[test]
fn lanes_are_added_only_where_the_job_still_runs_and_keeps_each_keys_last_row() {
    let (by_id, by_seq) = (
        "Jdbc { query = q, partition_column = id }",
        "Jdbc { query = q, partition_column = seq }",
    );
    let cases = [
        (by_seq, "Console {}", true),
        (by_id, "Jdbc { primary_keys = [ID, day] }", true),
        (by_seq, "Jdbc { primary_keys = [id] }", false),
        (
            by_seq,
            r#"Jdbc { primary_keys = ["${primary_key}"] }"#,
            true,
        ),
        (
            by_seq,
            r#"Paimon { paimon.table.primary-keys = "a,b" }"#,
            false,
        ),
        (
            by_id,
            r#"Jdbc { query = "insert into t values (?) on conflict (id) do nothing" }"#,
            true,
        ),
        (
            by_seq,
            r#"Jdbc { query = "update t set seq = ? where id = ?" }"#,
            false,
        ),
        (
            by_id,
            r#"Jdbc { query = "insert into t values (?) on duplicate key update a = 1" }"#,
            false,
        ),
        (
            by_id,
            r#"Jdbc { query = "update t set a = ? where id = ?" }"#,
            true,
        ),
        (
            by_id,
            r#"Jdbc { query = "update t set a = 1 where sku = ? and id < ?" }"#,
            false,
        ),
        (
            by_id,
            r#"Jdbc { query = "delete from t where id = ? or sku = ?" }"#,
            false,
        ),
        (
            by_id,
            r#"Jdbc { primary_keys = [id], query = "insert into t values (?) on conflict (sku) do nothing" }"#,
            false,
        ),
        ("MySQL-CDC { server-id = 5400 }", "Console {}", false),
        (
            r#"MySQL-CDC { server-id = "5400-5402" }"#,
            "Console {}",
            false,
        ),
        (
            r#"MySQL-CDC { server-id = "5400-5403" }"#,
            "Console {}",
            true,
        ),
    ];
    for (source, sink, is_safe) in cases {
        let changes = advised(&format!(
            "env {{ execution.parallelism = 4 }}\nsource {{ {source} }}\nsink {{ {sink} }}"
        ));
        assert_eq!(
            changes.contains(&"parallelism=4".to_owned()),
            is_safe,
            "{source} {sink}"
        );
    }
}

#[test]
fn a_query_loses_its_semicolon_when_it_is_split() {
    let changes = advised(
        "env { parallelism = 4 }\nsource { Jdbc { query = \"select * from t; \" } }\nsink { Console {} }",
    );
    assert!(
        changes.contains(&r#"query="select * from t""#.to_owned()),
        "{changes:?}"
    );
}

#[test]
fn what_a_variable_hides_is_not_taken_for_safe() {
    for sink in [
        r#"url = "jdbc:postgresql://h/d", query = ${sql}"#,
        r#"url = "jdbc:mysql://h/d"${parameters}"#,
    ] {
        let changes = advised(&format!(
            "env {{}}\nsource {{ Http {{}} }}\nsink {{ Jdbc {{ {sink} }} }}"
        ));
        assert_eq!(changes, [""; 0], "{sink}");
    }
}
