//! Table and column lineage from SQL. What cannot be resolved is said, and gives no edge. `docs/lineage.md` has the rules.

mod catalog;
mod expression;
mod from;
mod operands;
mod parse;
mod query;
mod relation;
mod statement;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::model::{Derived, Lineage, Merge, Name, Sql, Unresolved};
use catalog::Catalog;
pub use parse::DIALECTS;
use statement::Write;

/// Each round carries schemas one table further.
const MOST_ROUNDS: usize = 50;
/// A syntax tree is walked and freed by recursion, and `a + b + …` is as deep as it is long. Only what is used is backed
/// by memory.
const STACK_BYTES: usize = 512 << 20;

/// The SQL of a job or a file, and what is known about it.
pub struct Script {
    pub sql: Sql,
    pub job: Name,
    pub inputs: BTreeSet<Name>,
    pub outputs: BTreeSet<Name>,
    pub file: String,
    /// That of its event. In a file of its own, each statement has its line.
    pub line: Option<u64>,
}

#[derive(Default)]
struct Outcome {
    writes: Vec<Write>,
    /// Each with its statement's line.
    doubts: Vec<(u64, String)>,
}

/// Adds what the scripts say. One script may define a table that another selects `*` from, in any order.
pub fn derive(scripts: &[Script], lineage: &mut Lineage) {
    if scripts.is_empty() {
        return;
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(rayon::current_num_threads())
        .stack_size(STACK_BYTES)
        .build();
    let outcomes = pool
        .map(|pool| pool.install(|| settle(scripts, Catalog::of(lineage))))
        .unwrap_or_else(|error| {
            Vec::from_iter(scripts.iter().map(|_| Outcome {
                writes: Vec::new(),
                doubts: vec![(1, format!("no thread could parse it: {error}"))],
            }))
        });
    let mut said = BTreeSet::new();
    for (script, outcome) in scripts.iter().zip(outcomes) {
        for Write {
            table,
            schema,
            reads,
            columns,
        } in outcome.writes
        {
            // A table that is only declared has no job.
            if !reads.is_empty() || schema.is_none() {
                lineage.link(
                    &script.job,
                    &reads,
                    &BTreeSet::from([table.clone()]),
                    Derived(true),
                );
            }
            let known = lineage.datasets.entry(table).or_default();
            schema
                .filter(|_| known.0.is_empty())
                .into_iter()
                .for_each(|schema| known.merge(&schema));
            columns
                .into_iter()
                .for_each(|edge| _ = lineage.columns.entry(edge).or_default());
        }
        for (line, cause) in outcome.doubts {
            let line = script.line.unwrap_or(line);
            // Every run of a job has the same doubts.
            if script.line.is_none() || said.insert((&script.job, cause.clone())) {
                lineage.unresolved.insert(Unresolved {
                    job: script.job.clone(),
                    cause,
                    file: script.file.clone(),
                    line: Some(line),
                });
            }
        }
    }
}

/// Works a script out again whenever a table that it looked up has since gained a schema.
fn settle(scripts: &[Script], mut catalog: Catalog) -> Vec<Outcome> {
    let mut outcomes: Vec<(Outcome, BTreeSet<Name>)> = scripts
        .par_iter()
        .map(|it| statement::follow(it, &catalog))
        .collect();
    for _ in 0..MOST_ROUNDS {
        let writes = outcomes.iter().flat_map(|(outcome, _)| &outcome.writes);
        let learned =
            catalog.learn(writes.filter_map(|write| Some((&write.table, write.schema.as_ref()?))));
        if learned.is_empty() {
            break;
        }
        let stale = outcomes
            .par_iter_mut()
            .zip(scripts)
            .filter(|((_, lacked), _)| !lacked.is_disjoint(&learned));
        stale.for_each(|(outcome, script)| *outcome = statement::follow(script, &catalog));
    }
    outcomes.into_iter().map(|(outcome, _)| outcome).collect()
}
