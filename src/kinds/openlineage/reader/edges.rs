//! Which of a run's inputs feed which of its outputs. Facets accumulate over a run's events.

use std::collections::{BTreeMap, BTreeSet};

use super::facts::Facts;
use super::runs::PlacedEvent;
use crate::model::{Derived, Lineage, Merge, Name, Sql, Unresolved};
use crate::sql::{self, Script, Sources};

/// Of an input and an output, where nothing says more than that each feeds each.
const MOST_PAIRS: usize = 250_000;
const STATED: Derived = Derived(false);

/// Each item has the events of one run, or one event that is of no run.
pub fn add<'a>(runs: impl Iterator<Item = &'a [&'a PlacedEvent]>, lineage: &mut Lineage) {
    let mut with_scripts = Vec::new();
    let mut scripts = Vec::new();
    for events in runs {
        let run = Work::of(events);
        run.add_what_is_stated(lineage);
        match run.script() {
            Some(script) => {
                scripts.push(script);
                with_scripts.push(run);
            }
            None => run.add_the_rest(Sources::new(), lineage),
        }
    }
    let sources = sql::derive(&scripts, lineage).unwrap_or_else(|error| {
        for run in &with_scripts {
            run.list_as_unresolved(error.to_string(), lineage);
        }
        vec![Sources::new(); scripts.len()]
    });
    for (run, sources) in with_scripts.iter().zip(sources) {
        run.add_the_rest(sources, lineage);
    }
    lineage.join_aliases();
}

/// What the events of one run say together.
struct Work<'a> {
    events: &'a [&'a PlacedEvent],
    /// A dataset's event has none.
    job: Option<&'a Name>,
    inputs: BTreeSet<&'a Name>,
    outputs: BTreeSet<&'a Name>,
    /// From a dataset's path to its table's name, which is what SQL and other jobs call it.
    tables: BTreeMap<&'a Name, &'a Name>,
}

impl<'a> Work<'a> {
    fn of(events: &'a [&'a PlacedEvent]) -> Self {
        let facts = || events.iter().map(|event| &*event.fragment.facts);
        let aliases = facts().flat_map(|facts| &facts.aliases);
        Self {
            events,
            job: facts().find_map(|facts| facts.job.as_ref()),
            inputs: facts().flat_map(|facts| &facts.inputs).collect(),
            outputs: facts().flat_map(|facts| &facts.outputs).collect(),
            tables: aliases
                .filter(|pair| pair.is_table)
                .map(|pair| (&pair.dataset, &pair.alias))
                .collect(),
        }
    }

    fn facts(&self) -> impl Iterator<Item = &'a Facts> + use<'a> {
        self.events.iter().map(|event| &*event.fragment.facts)
    }

    /// By the job's `lineage` facet.
    fn is_stated_whole(&self) -> bool {
        self.facts().any(|facts| facts.stated.is_complete)
    }

    fn as_table(&self, dataset: &'a Name) -> &'a Name {
        self.tables.get(dataset).copied().unwrap_or(dataset)
    }

    /// The latest, with its event.
    fn sql(&self) -> Option<(&'a Sql, &'a PlacedEvent)> {
        let mut latest_first = self.events.iter().rev();
        latest_first.find_map(|&event| Some((event.fragment.facts.sql.as_ref()?, event)))
    }

    fn add_what_is_stated(&self, lineage: &mut Lineage) {
        if let Some(job) = self.job {
            lineage.attach(
                job,
                self.inputs.iter().copied(),
                self.outputs.iter().copied(),
                STATED,
            );
        }
        // dbt names a table function, such as range(50), as if it were a dataset.
        let sql = self.sql();
        let is_function = |from: &Name| {
            sql.is_some_and(|(sql, _)| sql.text.contains(&format!(" {}(", from.name)))
        };
        for facts in self.facts() {
            lineage.aliases.extend(facts.aliases.iter().cloned());
            for (dataset, schema) in &facts.schemas {
                lineage
                    .datasets
                    .entry(dataset.clone())
                    .or_default()
                    .merge(schema);
            }
            for flow in &facts.stated.flows {
                self.link_all(
                    &flow.job,
                    &Vec::from_iter(&flow.inputs),
                    &Vec::from_iter(&flow.outputs),
                    lineage,
                );
            }
            for edge in &facts.columns {
                let is_new = lineage.columns.insert(edge.clone(), STATED).is_none();
                // The search of the SQL is spared for an edge that an earlier run had.
                let is_from_a_table =
                    self.inputs.contains(&edge.from) || (is_new && !is_function(&edge.from));
                if is_from_a_table {
                    lineage.link(&edge.job, [&edge.from], &edge.to, STATED);
                }
            }
        }
    }

    /// `None` where the SQL could add nothing to the facets.
    fn script(&self) -> Option<Script> {
        let (sql, event) = self.sql()?;
        let has_stated_columns = self.facts().any(|facts| !facts.columns.is_empty());
        if self.is_stated_whole() || (has_stated_columns && self.outputs.len() < 2) {
            return None;
        }
        let as_tables = |datasets: &BTreeSet<&'a Name>| {
            datasets
                .iter()
                .map(|&dataset| self.as_table(dataset).clone())
                .collect()
        };
        Some(Script {
            sql: sql.clone(),
            job: self.job?.clone(),
            inputs: as_tables(&self.inputs),
            outputs: as_tables(&self.outputs),
            file: event.place.origin.file().to_owned(),
            line: event.place.origin.line(),
            has_stated_columns,
        })
    }

    /// An output whose sources the SQL or its columns show has those, and any input that nothing accounts for: it may
    /// lie behind a view. Any other output has every input, unless a `lineage` facet has spoken for it.
    fn add_the_rest(&self, mut shown: Sources, lineage: &mut Lineage) {
        let Some(job) = self.job.filter(|_| !self.is_stated_whole()) else {
            return;
        };
        for edge in self.facts().flat_map(|facts| &facts.columns) {
            let sources = shown.entry(self.as_table(&edge.to).clone()).or_default();
            sources.insert(self.as_table(&edge.from).clone());
        }
        let by_table: BTreeMap<&Name, &Name> = self
            .inputs
            .union(&self.outputs)
            .map(|&dataset| (self.as_table(dataset), dataset))
            .collect();
        let flows = self.facts().flat_map(|facts| &facts.stated.flows);
        let spoken_for: BTreeSet<&Name> = flows.flat_map(|flow| &flow.outputs).collect();

        let mut explained = Vec::new();
        let mut unexplained = Vec::new();
        for &output in self.outputs.difference(&spoken_for) {
            match shown.get(self.as_table(output)) {
                Some(sources) => {
                    let inputs = sources
                        .iter()
                        .filter_map(|source| by_table.get(source).copied());
                    lineage.link(job, inputs, output, STATED);
                    explained.push(output);
                }
                None => unexplained.push(output),
            }
        }
        let accounted_for: BTreeSet<&Name> = shown.values().flatten().collect();
        let mut inputs = Vec::from_iter(self.inputs.iter().copied());
        self.link_all(job, &inputs, &unexplained, lineage);
        inputs.retain(|input| !accounted_for.contains(self.as_table(input)));
        self.link_all(job, &inputs, &explained, lineage);
    }

    fn link_all(&self, job: &Name, inputs: &[&Name], outputs: &[&Name], lineage: &mut Lineage) {
        lineage.attach(job, inputs.iter().copied(), outputs.iter().copied(), STATED);
        if inputs.len() * outputs.len() > MOST_PAIRS {
            let cause = format!(
                "its {} inputs and {} outputs pass the limit of {MOST_PAIRS} pairs, so no edges join them",
                inputs.len(),
                outputs.len()
            );
            return self.list_as_unresolved(cause, lineage);
        }
        for output in outputs {
            lineage.link(job, inputs.iter().copied(), output, STATED);
        }
    }

    fn list_as_unresolved(&self, cause: String, lineage: &mut Lineage) {
        let origin = &self.events[0].place.origin;
        lineage.unresolved.extend(self.job.map(|job| Unresolved {
            job: job.clone(),
            cause,
            file: origin.file().to_owned(),
            line: origin.line(),
        }));
    }
}
