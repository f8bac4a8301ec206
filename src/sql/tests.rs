use super::{Script, derive};
use crate::model::{Lineage, Name, Sql};

/// `testdata/sql/cases.sql` has a paragraph for each case: its SQL, then `-- > edge` and `-- ! doubt` lines.
#[test]
fn each_case_gives_its_edges_and_doubts() {
    let cases = include_str!("../../testdata/sql/cases.sql")
        .split("\n\n")
        .skip(1);
    let mut faults = Vec::new();
    for case in cases.clone() {
        let lines = |mark| {
            Vec::from_iter(
                case.lines()
                    .filter_map(|line| line.strip_prefix(mark))
                    .flat_map(|it| it.split(", ")),
            )
        };
        let outputs = lines("-- output ")
            .into_iter()
            .map(|name| Name::new("db", name))
            .collect();
        let sql = Sql {
            text: case.into(),
            dialect: None,
        };
        let script = Script {
            sql,
            job: Name::new("db", "job"),
            inputs: [].into(),
            outputs,
            file: "test".into(),
            line: None,
        };
        let mut lineage = Lineage::default();
        derive(&[script], &mut lineage);
        let edges = lineage.columns.keys().map(|it| {
            format!(
                "{}.{} {} {}.{}",
                it.from.name,
                it.from_column,
                it.usage.name(),
                it.to.name,
                it.to_column.as_deref().unwrap_or("*")
            )
        });
        let (mut edges, mut expected) = (Vec::from_iter(edges), lines("-- > "));
        edges.sort_unstable();
        expected.sort_unstable();
        let (doubts, expected_doubts) = (
            Vec::from_iter(lineage.unresolved.iter().map(|it| &it.cause)),
            lines("-- ! "),
        );
        let says_each = expected_doubts
            .iter()
            .all(|part| doubts.iter().any(|doubt| doubt.contains(part)));
        if edges != expected || doubts.len() != expected_doubts.len() || !says_each {
            faults.push(format!("{case}\ngave {}\nand {doubts:?}", edges.join(", ")));
        }
    }
    assert!(
        faults.is_empty() && cases.count() > 25,
        "{}",
        faults.join("\n\n")
    );
}

#[test]
fn involved_statements_end_with_a_doubt() {
    let doubling: String = (0..60)
        .map(|n| format!(", t{} as (select *, * from t{n})", n + 1))
        .collect();
    let statements = [
        format!("create table o as with t0 as (select a from t){doubling} select * from t60"),
        format!(
            "create table o as select {}a as b from t",
            "a + ".repeat(30_000)
        ),
        format!(
            "create table o as select {}a{} as b from t",
            "(".repeat(5_000),
            ")".repeat(5_000)
        ),
        format!("create table o as select {}a from t", "a + ".repeat(24_000)),
    ];
    for text in statements {
        let sql = Sql {
            text: text.into(),
            dialect: None,
        };
        let mut lineage = Lineage::default();
        derive(
            &[Script {
                sql,
                job: Name::new("", "job"),
                inputs: [].into(),
                outputs: [].into(),
                file: "test".into(),
                line: None,
            }],
            &mut lineage,
        );
        assert!(!lineage.unresolved.is_empty());
    }
}
