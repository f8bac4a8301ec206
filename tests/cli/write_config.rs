//! `--write-config`.

use staintrace_simulator::engine::EngineJob;

use crate::job_files::with_traces;
use crate::support::*;

/// For the config alone.
fn rewritten(config: impl AsRef<[u8]>) -> Vec<u8> {
    let sandbox = Sandbox::new();
    sandbox.write("job.conf", config);
    sandbox
        .run(&[
            "report",
            "job.conf",
            "--strict",
            "--write-config",
            "new.conf",
        ])
        .ok();
    std::fs::read(sandbox.path("new.conf")).unwrap()
}

/// `«old→new»` marks all that may change.
#[track_caller]
fn assert_rewritten(marked: &str) {
    let side = |index: usize| {
        let parts = marked.split(['«', '»']).enumerate();
        String::from_iter(parts.map(|(place, part)| {
            if place % 2 == 0 {
                part
            } else {
                part.split('→').nth(index).unwrap()
            }
        }))
    };
    for line_end in ["\n", "\r\n"] {
        let [before, after] = [0, 1].map(|index| side(index).replace('\n', line_end));
        assert_eq!(String::from_utf8(rewritten(before)).unwrap(), after);
    }
}

#[test]
fn only_the_advised_values_change() {
    let sinks = [
        "Jdbc {\n  # 每批 batch_size = 10\n  batch_size = «10→1000» // 小\n  password = ${secret}\n}",
        "Jdbc { 注释 = \"说明\", batch_size : «\"10\"→1000», a = 1 }",
        "Jdbc { batch_size = 5, batch_size = «10→1000» }",
        "Jdbc { batch_size = \"${batch:«10→1000»}\" }",
        "Jdbc { batch_size = ${batch:«10→1000»} }",
        "Console {}\nJdbc {}\nJdbc { batch_size = «10→1000» }",
        "Elasticsearch { # here {«→\n\tmax_batch_size = 1000»\n\t# ours\n\thosts = [a]\n}",
        "Elasticsearch {«→max_batch_size = 1000»}",
        "StarRocks { «→batch_max_rows = 100000, batch_max_bytes = 52428800, »table = t }",
        "Jdbc { url = \"jdbc:mysql://db/x«→?rewriteBatchedStatements=true»\" }",
        "Jdbc { url = \"\"\"jdbc:mysql://db/x?a=b«→&rewriteBatchedStatements=true»\"\"\" }",
        "Jdbc { url = \"jdbc:mysql://db/x?rewriteBatchedStatements=«false→true»&a=b\" }",
        "Jdbc { url = \"jdbc:mysql://\"${host}\"/\"${db}«→\"?rewriteBatchedStatements=true\"» }",
        "Jdbc { url = \"jdbc:mysql://db/x?rewriteBatchedStatements=${rw:«false→true»}\" }",
        "Jdbc { url = \"jdbc:mysql://db/${db:shop}«→?rewriteBatchedStatements=true»\" }",
        "Jdbc { url = \"jdbc:mysql://db/x«→?rewriteBatchedStatements=true»\", batch_size = «1→1000» }",
    ];
    for sink in sinks {
        assert_rewritten(&format!(
            "\u{feff}# a job\nenv {{}}\nsource {{ Http {{}} }}\nsink {{\n{sink}\n}}\n"
        ));
    }
    assert_rewritten(
        "env { parallelism = 1 }\nsource { Http {} }\nsink { Console {} }\nenv { read_limit.rows_per_second = «100→200» }",
    );
    assert_rewritten(
        "env {}\nsource { Kafka { kafka.config = { max.partition.fetch.bytes = «1024→8388608» } } }\nsink { Console {} }",
    );
    assert_rewritten(
        "env { «→parallelism = 6, »execution.parallelism = 6 }\nsource { Jdbc { partition_column = id, partition_num = «2→6» } }\nsink { Console {} }",
    );
}

#[test]
fn json_stays_json_and_sql_stays_sql() {
    assert_rewritten(
        "{\"env\": {}, \"source\": [{\"plugin_name\": \"Http\"}], \"sink\": [\n  {«→\n    \"max_batch_size\": 1000,»\n    \"plugin_name\": \"Elasticsearch\"\n  }\n]}",
    );
    let sql = |source: &str, sink: &str| {
        format!(
            "-- it's a job\n/* config\nenv {{ job.mode = BATCH }}\n*/\nCREATE TABLE a WITH ({source}'type' = 'source');\n\
             create table b with ({sink}'type'='sink');\nINSERT INTO b SELECT * FROM a;"
        )
    };
    assert_rewritten(&sql(
        "'connector' = 'http', ",
        "'connector' = 'jdbc', 'query' = 'x '';'' y', 'batch_size' = '«30→1000»', ",
    ));
    assert_rewritten(&sql(
        "'connector' = 'http', ",
        "«→\n  'max_batch_size' = '1000',»\n  'connector' = 'elasticsearch',\n  ",
    ));
    assert_rewritten(&sql(
        "'connector' = 'kafka', 'kafka.config' = '{ max.partition.fetch.bytes = «9→8388608» }', ",
        "'connector' = 'console', ",
    ));
}

#[test]
fn a_comment_in_another_encoding_is_kept() {
    let config = |rows: &str| {
        [
            &b"# \xc5\xfa\xb4\xce\nenv {}, source { Http {} }, sink { Jdbc { batch_size = "[..],
            rows.as_bytes(),
            b" } }",
        ]
        .concat()
    };
    assert_eq!(rewritten(config("10")), config("1000"));
}

#[cfg(unix)]
#[test]
fn the_copy_is_as_private_as_the_original_and_never_takes_its_place() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = with_traces(&EngineJob::default());
    let config = "env {}, source { Http {} }, sink { Jdbc { batch_size = 10 } }";
    sandbox.write("in/job.conf", config);
    sandbox.write("new.conf", "anyone may read this");
    std::fs::set_permissions(
        sandbox.path("in/job.conf"),
        PermissionsExt::from_mode(0o600),
    )
    .unwrap();
    std::os::unix::fs::symlink("in/job.conf", sandbox.path("link.conf")).unwrap();
    sandbox
        .run(&["report", "in", "--write-config", "new.conf"])
        .ok();
    assert_eq!(
        sandbox
            .path("new.conf")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
    for (name, reason) in [
        ("in/job.conf", "one of the inputs"),
        ("link.conf", "one of the inputs"),
        ("-", "needs a file"),
        ("trace-report.html", "two outputs"),
    ] {
        sandbox
            .run(&["report", "in", "--write-config", name])
            .refused(&[reason]);
    }
    for command in [
        "report in -o in/job.conf",
        "check in --max p50=1s --json in/job.conf",
    ] {
        sandbox
            .run(&Vec::from_iter(command.split(' ')))
            .refused(&["one of the inputs"]);
    }
    assert_eq!(sandbox.read("in/job.conf"), config);
}

#[test]
fn what_cannot_be_applied_whole_is_not_written() {
    let sandbox = Sandbox::new();
    sandbox.write("split.conf", "env { parallelism = 4 }, source { Jdbc { query = \"select * from t\" } }, sink { Console {} }");
    sandbox.write(
        "variable.conf",
        "env {}, source { Jdbc {} }, sink { Jdbc { batch_size = ${rows} } }",
    );
    sandbox.write(
        "other.conf",
        "env {}, source { Jdbc {} }, sink { Console {} }",
    );
    let log = testdata("guide/before/client.log");
    let cases: [(&[&str], &str); 4] = [
        (&["split.conf"], "--partition-column"),
        (
            &[&testdata("field/held-lock")],
            "changes nothing in the config",
        ),
        (&[&log], "--job-config"),
        (&[&log, "variable.conf"], "a variable sets batch_size"),
    ];
    for (input, reason) in cases
        .into_iter()
        .chain([(&[&*log, "other.conf"][..], "other.conf")])
    {
        let run = sandbox.run(&[&["report", "--write-config", "new.conf"], input].concat());
        assert_has(&run.stderr, &["new.conf was not written", reason]);
        assert!(
            run.code == 2
                && run.stdout.contains("What to try")
                && !sandbox.path("new.conf").exists()
        );
    }
    sandbox
        .run(&[
            "report",
            "split.conf",
            "--write-config",
            "new.conf",
            "--partition-column",
            "id",
        ])
        .ok();
    assert_has(
        &sandbox.read("new.conf"),
        &["{ partition_column = \"id\", partition_num = 4, query"],
    );
}

#[test]
fn a_column_outside_the_sinks_key_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("job.conf", "env { parallelism = 4 }\nsource { Jdbc { query = \"select * from t\" } }\nsink { Jdbc { primary_keys = [sku] } }");
    let write = |column| {
        sandbox.run(&[
            "report",
            "job.conf",
            "--write-config",
            "new.conf",
            "--partition-column",
            column,
        ])
    };
    assert_has(&write("id").stderr, &["no part of that key"]);
    write("sku").ok();
}

#[test]
fn a_filter_is_moved_only_as_the_file_itself_has_it() {
    let job = testdata("field/filter-99");
    let config = std::fs::read_to_string(format!("{job}/job.conf")).unwrap();
    assert!(config.contains("amount = 7"));
    let edits =
        ["amount = 8", "amount = ${amount:7}"].map(|filter| config.replace("amount = 7", filter));
    for (position, edited) in edits
        .into_iter()
        .chain([format!("include \"more.conf\"\n{config}")])
        .enumerate()
    {
        let sandbox = Sandbox::new();
        sandbox.write("job/job.conf", edited);
        sandbox.write(
            "job/client.log.gz",
            std::fs::read(format!("{job}/client.log.gz")).unwrap(),
        );
        let outcome = sandbox.run(&["report", "job", "--write-config", "new.conf"]);
        assert!(
            outcome.code == 2 && !sandbox.path("new.conf").exists(),
            "{outcome:?}"
        );
        let given = sandbox.json(&["job", "--job-config", "job/job.conf"]);
        assert_eq!(given.to_string().contains("where_condition"), position == 0);
    }
}
