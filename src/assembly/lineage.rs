//! What runs and job events say feeds what. Facets accumulate over a run's events.

use std::collections::BTreeSet;

use super::Placed;
use super::runs::Run;
use crate::model::{Derived, EventFacts, JobFacts, Lineage, LineageEvent, Map, Merge, Name};
use crate::sql::{self, Script};

/// `others` are the events that belong to no run.
pub fn gather<'a>(
    runs: impl Iterator<Item = &'a Run<'a>>,
    others: impl Iterator<Item = &'a &'a Placed<LineageEvent>>,
) -> Lineage {
    let (mut lineage, mut jobs) = (Lineage::default(), Map::<&Name, JobFacts>::default());
    let runs = runs.inspect(|run| {
        jobs.entry(run.job)
            .or_default()
            .merge(&run.count_in(&mut lineage))
    });
    // Most runs of a job say the same as each other.
    let mut distinct = Map::<Vec<u128>, &[&Placed<LineageEvent>]>::default();
    for events in runs
        .map(|run| run.events)
        .chain(others.map(std::slice::from_ref))
    {
        let mut digests = Vec::from_iter(events.iter().map(|it| it.piece.facts.digest));
        digests.sort_unstable();
        digests.dedup();
        distinct.entry(digests).or_insert(events);
    }
    lineage.jobs = jobs
        .into_iter()
        .map(|(name, facts)| (name.clone(), facts))
        .collect();
    let scripts: Vec<Script> = distinct
        .into_values()
        .filter_map(|events| add(events, &mut lineage))
        .collect();
    sql::derive(&scripts, &mut lineage);
    lineage
}

/// Returns the SQL, if it is all that there is to say where the columns come from.
fn add(events: &[&Placed<LineageEvent>], lineage: &mut Lineage) -> Option<Script> {
    let facts = || events.iter().map(|it| &*it.piece.facts);
    for (dataset, schema) in facts().flat_map(|it| &it.schemas) {
        lineage
            .datasets
            .entry(dataset.clone())
            .or_default()
            .merge(schema);
    }
    let job = facts().find_map(|it| it.job.as_ref())?;
    let all = |part: fn(&EventFacts) -> &BTreeSet<Name>| {
        BTreeSet::from_iter(facts().flat_map(part).cloned())
    };
    let (inputs, outputs) = (all(|it| &it.inputs), all(|it| &it.outputs));
    lineage.link(job, &inputs, &outputs, Derived(false));

    let sql = events
        .iter()
        .rev()
        .find_map(|it| Some((it.piece.facts.sql.as_ref()?, &it.origin)));
    // dbt names a table function, such as range(50), as if it were a dataset.
    let is_function =
        |from: &Name| sql.is_some_and(|(sql, _)| sql.text.contains(&format!(" {}(", from.name)));
    let mut described = BTreeSet::new();
    for edge in facts().flat_map(|it| &it.columns) {
        described.insert(&edge.to);
        if lineage
            .columns
            .insert(edge.clone(), Derived(false))
            .is_none()
            && !inputs.contains(&edge.from)
            && !is_function(&edge.from)
        {
            lineage.link(
                job,
                &[edge.from.clone()].into(),
                &[edge.to.clone()].into(),
                Derived(false),
            );
        }
    }
    let (sql, origin) = sql.filter(|_| described.is_empty())?;
    Some(Script {
        sql: sql.clone(),
        job: job.clone(),
        inputs,
        outputs,
        file: origin.file().to_owned(),
        line: origin.line(),
    })
}
