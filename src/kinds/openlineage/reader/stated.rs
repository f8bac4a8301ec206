//! The `lineage` facet, in which a job or a dataset states exactly what feeds what.

use std::collections::BTreeSet;

use super::columns::Target;
use super::event::EventError;
use super::facts::{dataset_name, identifier};
use super::json::{self, InputField, LineageEntry, is_word};
use crate::formats::Scalar;
use crate::model::{ColumnEdge, Map, Name, Usage};

/// A job that makes each of the outputs from all of the inputs.
#[derive(Debug)]
pub struct Flow {
    pub job: Name,
    pub inputs: BTreeSet<Name>,
    pub outputs: BTreeSet<Name>,
}

#[derive(Debug, Default)]
pub struct Stated {
    pub flows: Vec<Flow>,
    /// The job has the facet, so that nothing else feeds anything.
    pub is_complete: bool,
}

impl Stated {
    /// Adds the facets' edges between columns to `columns`.
    pub fn read(
        event: &json::Event<'_>,
        job: Option<&Name>,
        columns: &mut Vec<ColumnEdge>,
    ) -> Result<Self, EventError> {
        let mut reader = Reader {
            flows: Vec::new(),
            through_jobs: Map::default(),
            columns,
        };
        for dataset in event.outputs.iter().chain(&event.dataset) {
            let facet = dataset
                .facets
                .as_ref()
                .and_then(|facets| facets.lineage.as_ref());
            if let Some(facet) =
                facet.filter(|facet| facet.inputs.is_some() || facet.fields.is_some())
            {
                let name = dataset_name(&dataset.namespace, &dataset.name)?;
                // Every edge has a job. With none, as for a view, the dataset stands in.
                reader.add_dataset(&name, facet, job.unwrap_or(&name))?;
            }
        }
        let mut is_complete = false;
        if let Some(job) = job {
            for entries in event.lineage_facets().flat_map(|facet| &facet.entries) {
                is_complete = true;
                for entry in entries.iter() {
                    reader.add_entry(entry, job)?;
                }
            }
        }
        reader.flows.extend(reader.through_jobs.into_values());
        Ok(Self {
            flows: reader.flows,
            is_complete,
        })
    }
}

struct Reader<'a> {
    flows: Vec<Flow>,
    /// Where an entry or an input is a job, and not a dataset.
    through_jobs: Map<Name, Flow>,
    columns: &'a mut Vec<ColumnEdge>,
}

impl Reader<'_> {
    fn add_entry(&mut self, entry: &LineageEntry<'_>, own_job: &Name) -> Result<(), EventError> {
        if !is_job(&entry.kind) {
            return self.add_dataset(
                &dataset_name(&entry.namespace, &entry.name)?,
                entry,
                own_job,
            );
        }
        let inputs = datasets_among(whole_inputs(entry))?;
        self.flow_through(&entry.namespace, &entry.name, own_job)?
            .inputs
            .extend(inputs);
        Ok(())
    }

    fn add_dataset(
        &mut self,
        dataset: &Name,
        entry: &LineageEntry<'_>,
        job: &Name,
    ) -> Result<(), EventError> {
        let fields = || entry.fields.iter().flat_map(|fields| &fields.0);
        let inputs = || {
            whole_inputs(entry)
                .iter()
                .chain(fields().flat_map(|(_, field)| field.inputs.iter()))
        };
        for input in inputs().filter(|input| is_job(&input.kind)) {
            self.flow_through(&input.namespace, &input.name, job)?
                .outputs
                .insert(dataset.clone());
        }
        self.flows.push(Flow {
            job: job.clone(),
            inputs: datasets_among(inputs())?,
            outputs: BTreeSet::from([dataset.clone()]),
        });

        let names_a_field =
            |input: &&InputField<'_>| input.field != Scalar::Missing && !is_job(&input.kind);
        let target = |column, default_usage| Target {
            job,
            dataset,
            column,
            default_usage,
        };
        for (column, field) in fields() {
            let column = identifier(column, "a column's name")?;
            target(Some(column), Usage::Direct)
                .add_edges(field.inputs.iter().filter(names_a_field), self.columns)?;
        }
        target(None, Usage::Indirect).add_edges(
            whole_inputs(entry).iter().filter(names_a_field),
            self.columns,
        )
    }

    /// A job with no name is the event's own.
    fn flow_through(
        &mut self,
        namespace: &Scalar<'_>,
        name: &Scalar<'_>,
        own_job: &Name,
    ) -> Result<&mut Flow, EventError> {
        let job = match name {
            Scalar::Missing => own_job.clone(),
            _ => dataset_name(namespace, name)?,
        };
        let flow = self.through_jobs.entry(job.clone());
        Ok(flow.or_insert(Flow {
            job,
            inputs: BTreeSet::new(),
            outputs: BTreeSet::new(),
        }))
    }
}

/// Those that feed it as a whole, and no one field of it.
fn whole_inputs<'e, 'a>(entry: &'e LineageEntry<'a>) -> &'e [InputField<'a>] {
    entry.inputs.as_deref().unwrap_or_default()
}

fn is_job(kind: &Scalar<'_>) -> bool {
    is_word(kind, "JOB")
}

fn datasets_among<'a>(
    inputs: impl IntoIterator<Item = &'a InputField<'a>>,
) -> Result<BTreeSet<Name>, EventError> {
    let datasets = inputs.into_iter().filter(|input| !is_job(&input.kind));
    datasets
        .map(|input| dataset_name(&input.namespace, &input.name))
        .collect()
}
