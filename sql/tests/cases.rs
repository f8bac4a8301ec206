use std::collections::BTreeSet;

use staintrace_sql::{Known, Name, Outcome, Script, derive};

fn outcome_of(text: &str, outputs: &[&str]) -> Outcome {
    let script = Script {
        text,
        dialect: None,
        job: Name::new("db", "job"),
        inputs: BTreeSet::new(),
        outputs: outputs.iter().map(|name| Name::new("db", name)).collect(),
    };
    derive(&[script], Known::default()).unwrap().remove(0)
}

/// The items on the lines that start with `mark`.
fn marked<'a>(case: &'a str, mark: &str) -> Vec<&'a str> {
    case.lines()
        .filter_map(|line| line.strip_prefix(mark))
        .flat_map(|items| items.split(", "))
        .collect()
}

/// As the cases write them, in order.
fn edges(outcome: &Outcome) -> Vec<String> {
    let mut edges = BTreeSet::new();
    for write in &outcome.writes {
        for edge in &write.columns {
            let from = format!("{}.{}", edge.from.name, edge.from_column);
            let usage = format!("{:?}", edge.usage).to_lowercase();
            let column = edge.to_column.as_deref().unwrap_or("*");
            edges.insert(format!("{from} {usage} {}.{column}", write.table.name));
        }
    }
    Vec::from_iter(edges)
}

/// `cases.sql` has a paragraph for each case: its SQL, then `-- > edge` and `-- ! doubt` lines.
#[test]
fn each_case_gives_its_edges_and_doubts() {
    let cases: Vec<&str> = include_str!("cases.sql").split("\n\n").skip(1).collect();
    assert!(cases.len() > 25);
    let mut faults = Vec::new();
    for case in cases {
        let outcome = outcome_of(case, &marked(case, "-- output "));
        let edges = edges(&outcome);
        let mut expected_edges = marked(case, "-- > ");
        expected_edges.sort_unstable();
        let doubts: Vec<&String> = outcome.doubts.iter().map(|doubt| &doubt.cause).collect();
        let expected_doubts = marked(case, "-- ! ");
        let says_each = expected_doubts
            .iter()
            .all(|part| doubts.iter().any(|doubt| doubt.contains(part)));
        if edges != expected_edges || doubts.len() != expected_doubts.len() || !says_each {
            faults.push(format!("{case}\ngave {}\nand {doubts:?}", edges.join(", ")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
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
        assert!(!outcome_of(&text, &[]).doubts.is_empty());
    }
}
