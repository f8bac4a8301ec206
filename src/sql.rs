//! Adds the lineage that SQL gives to the lineage of a run. The `staintrace-sql` crate works it out, in its own types.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashSet;
pub use staintrace_sql::DIALECTS;
use staintrace_sql::{Doubt, Known, NoThread, Outcome, Write};

use crate::model::{ColumnEdge, Derived, Lineage, Name, Schema, Sql, Unresolved, Usage, secrets};

/// The SQL of a job or a file, and what is known about it.
pub struct Script {
    pub sql: Sql,
    pub job: Name,
    pub inputs: BTreeSet<Name>,
    pub outputs: BTreeSet<Name>,
    pub file: String,
    /// That of its event. In a file of its own, each statement has its line.
    pub line: Option<u64>,
    /// Its event states the columns' edges, so only its [`Sources`] are wanted.
    pub has_stated_columns: bool,
}

/// For each declared output that a script writes, the declared inputs that it is made from; and the other outputs,
/// where the script's own edges are not added.
pub type Sources = BTreeMap<Name, BTreeSet<Name>>;

/// Adds what the scripts say, and returns the sources of each. One script may define a table that another selects `*`
/// from, in any order.
pub fn derive(scripts: &[Script], lineage: &mut Lineage) -> Result<Vec<Sources>, NoThread> {
    if scripts.is_empty() {
        return Ok(Vec::new());
    }
    let inputs: Vec<_> = scripts.iter().map(input_of).collect();
    let outcomes = staintrace_sql::derive(&inputs, known_in(lineage))?;
    let mut sources = Vec::new();
    let mut doubts = Vec::new();
    for (script, outcome) in scripts.iter().zip(outcomes) {
        sources.push(sources_in(script, &outcome));
        if !script.has_stated_columns {
            for write in outcome.writes {
                add_write(write, &script.job, lineage);
            }
            doubts.push((script, outcome.doubts));
        }
    }
    list_unresolved(doubts, lineage);
    Ok(sources)
}

/// Through the script's own intermediate tables. Empty where a part that was not followed may hold more.
fn sources_in(script: &Script, outcome: &Outcome) -> Sources {
    let mut sources = Sources::new();
    if script.outputs.len() < 2 || outcome.doubts.iter().any(|doubt| doubt.may_hide_a_table) {
        return sources;
    }
    for write in &outcome.writes {
        let mut found = BTreeSet::new();
        for read in write.reads.iter().cloned().map(model_name) {
            if script.inputs.contains(&read) {
                found.insert(read);
            } else if !script.outputs.contains(&read) {
                found.extend(sources.get(&read).into_iter().flatten().cloned());
            } else if script.has_stated_columns {
                found.insert(read);
            }
        }
        let is_only_declared = write.reads.is_empty() && write.schema.is_some();
        if !is_only_declared {
            sources
                .entry(model_name(write.table.clone()))
                .or_default()
                .extend(found);
        }
    }
    sources.retain(|table, _| script.outputs.contains(table));
    sources
}

fn list_unresolved(doubts: Vec<(&Script, Vec<Doubt>)>, lineage: &mut Lineage) {
    let written = written_columns(lineage);
    // A schema can be partial: dbt's has only the documented columns.
    let is_settled = |doubt: &Doubt| {
        let missing = doubt.missing_column.as_ref();
        missing.is_some_and(|(table, column)| {
            written.contains(&(table.clone(), column.to_lowercase()))
        })
    };
    let mut said = BTreeSet::new();
    for (script, doubts) in doubts {
        for doubt in doubts.into_iter().filter(|doubt| !is_settled(doubt)) {
            // Every run of a job has the same doubts.
            if script.line.is_none() || said.insert((&script.job, doubt.cause.clone())) {
                lineage.unresolved.insert(Unresolved {
                    job: script.job.clone(),
                    cause: secrets::mask(&doubt.cause).into_owned(),
                    file: script.file.clone(),
                    line: script.line.or(Some(doubt.line)),
                });
            }
        }
    }
}

/// The name of each table with each column that something writes to, in lower case.
fn written_columns(lineage: &Lineage) -> HashSet<(Arc<str>, String)> {
    let edges = lineage.columns.keys();
    edges
        .filter_map(|edge| {
            Some((
                edge.to.name.clone(),
                edge.to_column.as_ref()?.to_lowercase(),
            ))
        })
        .collect()
}

fn input_of(script: &Script) -> staintrace_sql::Script<'_> {
    staintrace_sql::Script {
        text: &script.sql.text,
        dialect: script.sql.dialect.as_deref(),
        job: sql_name(&script.job),
        inputs: script.inputs.iter().map(sql_name).collect(),
        outputs: script.outputs.iter().map(sql_name).collect(),
    }
}

fn known_in(lineage: &Lineage) -> Known {
    let mut known = Known::default();
    for (dataset, Schema(columns)) in &lineage.datasets {
        known.datasets.insert(sql_name(dataset), columns.clone());
    }
    for edge in lineage.columns.keys() {
        if let Some(column) = &edge.to_column {
            known.columns.push((sql_name(&edge.to), column.clone()));
        }
        known
            .columns
            .push((sql_name(&edge.from), edge.from_column.clone()));
    }
    known
}

fn add_write(write: Write, job: &Name, lineage: &mut Lineage) {
    let table = model_name(write.table);
    // A table that is only declared has no job.
    if !write.reads.is_empty() || write.schema.is_none() {
        let inputs: Vec<Name> = write.reads.into_iter().map(model_name).collect();
        lineage.link(job, &inputs, &table, Derived(true));
    }
    let Schema(columns) = lineage.datasets.entry(table.clone()).or_default();
    if columns.is_empty() {
        *columns = write.schema.unwrap_or_default();
    }
    for edge in write.columns {
        let edge = ColumnEdge {
            to: table.clone(),
            to_column: edge.to_column,
            from: model_name(edge.from),
            from_column: edge.from_column,
            usage: model_usage(edge.usage),
            job: job.clone(),
        };
        lineage.columns.entry(edge).or_default();
    }
}

fn sql_name(name: &Name) -> staintrace_sql::Name {
    staintrace_sql::Name {
        name: name.name.clone(),
        namespace: name.namespace.clone(),
    }
}

/// SQL can name a file by its URL.
fn model_name(name: staintrace_sql::Name) -> Name {
    Name {
        name: secrets::mask(&name.name).into(),
        namespace: name.namespace,
    }
}

fn model_usage(usage: staintrace_sql::Usage) -> Usage {
    use staintrace_sql::Usage as InSql;
    match usage {
        InSql::Identity => Usage::Identity,
        InSql::Transformation => Usage::Transformation,
        InSql::Aggregation => Usage::Aggregation,
        InSql::Join => Usage::Join,
        InSql::Filter => Usage::Filter,
        InSql::Grouping => Usage::Grouping,
        InSql::Sort => Usage::Sort,
        InSql::Window => Usage::Window,
    }
}
