//! OpenLineage run, job and dataset events, with the facets that are used.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::Deserialize;
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_128;

use super::limits::{Entries, List, check_name, check_times};
use super::scalar::Scalar;
use crate::model::{
    ColumnEdge, EventFacts, LineageEvent, Map, Name, Schema, Sql, TraceId, Transition, Usage,
    message, parse_time_ns,
};

/// Each input feeds each output.
const MOST_TABLE_EDGES: usize = 250_000;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "an OpenLineage event")]
pub struct Event<'a> {
    #[serde(borrow)]
    event_time: Scalar<'a>,
    event_type: Scalar<'a>,
    #[serde(rename = "schemaURL")]
    schema_url: Scalar<'a>,
    run: Option<Run<'a>>,
    job: Option<Job<'a>>,
    dataset: Option<Dataset<'a>>,
    inputs: List<Dataset<'a>>,
    outputs: List<Dataset<'a>>,
}

/// Any key may be missing, and unknown ones are passed over.
macro_rules! objects {
    ($($what:literal $name:ident { $($(#[$note:meta])* $field:ident: $type:ty),* })*) => {$(
        #[derive(Default, Deserialize, Hash)]
        #[serde(rename_all = "camelCase", default, expecting = $what, bound(deserialize = "'de: 'a"))]
        struct $name<'a> { $($(#[$note])* $field: $type),* }
    )*};
}

objects! {
    "a run" Run { run_id: Scalar<'a>, facets: Option<RunFacets<'a>> }
    "a run's facets" RunFacets { parent: Option<Parent<'a>>, parent_run: Option<Parent<'a>>, error_message: Option<ErrorMessage<'a>> }
    "a parent facet" Parent { run: Option<ParentRun<'a>> }
    "a parent run" ParentRun { run_id: Scalar<'a> }
    "an error facet" ErrorMessage { message: Scalar<'a> }
    "a job" Job { namespace: Scalar<'a>, name: Scalar<'a>, facets: Option<JobFacets<'a>> }
    "a job's facets" JobFacets { sql: Option<SqlFacet<'a>> }
    "an SQL facet" SqlFacet { query: Scalar<'a>, dialect: Scalar<'a> }
    "a dataset" Dataset { namespace: Scalar<'a>, name: Scalar<'a>, facets: Option<DatasetFacets<'a>>, output_facets: Option<DatasetFacets<'a>> }
    "a dataset's facets" DatasetFacets { schema: Option<SchemaFacet<'a>>, column_lineage: Option<ColumnLineage<'a>> }
    "a schema facet" SchemaFacet { fields: List<SchemaField<'a>> }
    "a schema's field" SchemaField { name: Scalar<'a> }
    "a column lineage facet" ColumnLineage { fields: Option<Entries<'a, OutputField<'a>>>, dataset: List<InputField<'a>> }
    "a column's lineage" OutputField { input_fields: List<InputField<'a>>, transformation_type: Scalar<'a> }
    "an input field" InputField { namespace: Scalar<'a>, name: Scalar<'a>, field: Scalar<'a>, transformations: List<Transformation<'a>> }
    "a transformation" Transformation { #[serde(rename = "type")] kind: Scalar<'a>, subtype: Scalar<'a> }
}

/// One for each thread.
#[derive(Default)]
pub struct EventReader {
    known: Map<u128, Arc<EventFacts>>,
    contents: Contents,
}

/// Gathers what is hashed, since one long input is hashed far more quickly than many short ones.
#[derive(Default)]
struct Contents(Vec<u8>);

impl Hasher for Contents {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxh3_128(&self.0) as u64
    }
}

impl EventReader {
    pub fn read(&mut self, event: &Event<'_>) -> Result<LineageEvent, String> {
        let (time_ns, run) = event.time_and_run()?;
        self.contents.0.clear();
        (&event.job, &event.dataset, &event.inputs, &event.outputs).hash(&mut self.contents);
        let digest = xxh3_128(&self.contents.0);
        let facts = match self.known.entry(digest) {
            indexmap::map::Entry::Occupied(known) => known.get().clone(),
            indexmap::map::Entry::Vacant(new) => new
                .insert(Arc::new(EventFacts {
                    digest,
                    ..event.facts()?
                }))
                .clone(),
        };
        let facets = event.run.as_ref().and_then(|run| run.facets.as_ref());
        let parent = facets.and_then(|it| {
            run_id(
                &it.parent
                    .as_ref()
                    .or(it.parent_run.as_ref())?
                    .run
                    .as_ref()?
                    .run_id,
            )
        });
        let error = facets
            .and_then(|it| it.error_message.as_ref()?.message.as_text())
            .map(message);
        let transitions = [
            ("START", Transition::Start),
            ("COMPLETE", Transition::Complete),
            ("FAIL", Transition::Fail),
            ("ABORT", Transition::Abort),
        ];
        let transition = transitions
            .into_iter()
            .find(|(name, _)| is(&event.event_type, name))
            .map_or(Transition::Other, |it| it.1);
        Ok(LineageEvent {
            time_ns,
            run,
            parent,
            transition,
            error,
            facts,
        })
    }
}

fn is(value: &Scalar<'_>, word: &str) -> bool {
    value
        .as_text()
        .is_some_and(|text| text.eq_ignore_ascii_case(word))
}

/// The specification asks for a UUID, and not every producer gives one.
fn run_id(value: &Scalar<'_>) -> Option<TraceId> {
    let text = value.as_name().filter(|text| !text.is_empty())?;
    let uuid = Uuid::try_parse(&text).ok().filter(|id| !id.is_nil());
    Some(TraceId(uuid.map_or_else(
        || xxh3_128(text.as_bytes()),
        |id| id.as_u128(),
    )))
}

fn word(value: &Scalar<'_>, what: &str) -> Result<Arc<str>, String> {
    check_name(
        &value
            .as_name()
            .ok_or_else(|| format!("{what} is {value}"))?,
        what,
    )
    .map(Arc::from)
}

fn name(
    namespace: &Scalar<'_>,
    name: &Scalar<'_>,
    [of_namespace, of_name]: [&str; 2],
) -> Result<Name, String> {
    Ok(Name {
        name: word(name, of_name)?,
        namespace: word(namespace, of_namespace)?,
    })
}

const OF_DATASET: [&str; 2] = ["a dataset's namespace", "a dataset's name"];

impl Event<'_> {
    pub fn is_openlineage(&self) -> bool {
        let has_schema = self
            .schema_url
            .as_text()
            .is_some_and(|url| url.contains("OpenLineage.json"));
        let has_subject = self.job.is_some() || self.dataset.is_some() || self.run.is_some();
        has_schema
            || has_subject
                && (self.event_time != Scalar::Missing || self.event_type != Scalar::Missing)
    }

    /// Whether it can be read.
    #[cfg(feature = "collect")]
    pub fn check(&self) -> Result<(), String> {
        self.time_and_run().and_then(|_| self.facts()).map(drop)
    }

    fn time_and_run(&self) -> Result<(u64, Option<TraceId>), String> {
        let time_ns = self
            .event_time
            .as_text()
            .and_then(parse_time_ns)
            .filter(|&ns| check_times(ns, ns, "").is_ok());
        let time_ns = time_ns.ok_or_else(|| {
            format!(
                "eventTime is {}, not a time from 2000 to 2099",
                self.event_time
            )
        })?;
        if self.job.is_none() && (self.dataset.is_none() || self.run.is_some()) {
            return Err("the event has no job".to_owned());
        }
        let run = self
            .run
            .as_ref()
            .map(|run| run_id(&run.run_id).ok_or_else(|| format!("run.runId is {}", run.run_id)));
        Ok((time_ns, run.transpose()?))
    }

    fn facts(&self) -> Result<EventFacts, String> {
        if self.inputs.len() * self.outputs.len() > MOST_TABLE_EDGES {
            return Err(format!(
                "its inputs and outputs make more than the limit of {MOST_TABLE_EDGES} edges"
            ));
        }
        let names =
            |datasets: &[Dataset<'_>]| datasets.iter().map(Dataset::name).collect::<Result<_, _>>();
        let mut facts = EventFacts {
            inputs: names(&self.inputs)?,
            outputs: names(&self.outputs)?,
            ..EventFacts::default()
        };
        for dataset in self
            .inputs
            .iter()
            .chain(self.outputs.iter())
            .chain(&self.dataset)
        {
            let fields = dataset
                .facets
                .iter()
                .flat_map(|it| &it.schema)
                .flat_map(|it| it.fields.iter());
            let schema = Schema(
                fields
                    .filter_map(|field| word(&field.name, "").ok())
                    .collect(),
            );
            if !schema.0.is_empty() || self.job.is_none() {
                facts.schemas.push((dataset.name()?, schema));
            }
        }
        let Some(job) = &self.job else {
            return Ok(facts);
        };
        let job_name = name(&job.namespace, &job.name, ["job.namespace", "job.name"])?;
        for output in self.outputs.iter() {
            output.add_column_edges(&job_name, &mut facts.columns)?;
        }
        facts.sql = job.facets.as_ref().and_then(|facets| {
            let sql = facets.sql.as_ref()?;
            Some(Sql {
                text: sql.query.as_text()?.into(),
                dialect: sql.dialect.as_text().map(Arc::from),
            })
        });
        Ok(EventFacts {
            job: Some(job_name),
            ..facts
        })
    }
}

impl Dataset<'_> {
    fn name(&self) -> Result<Name, String> {
        name(&self.namespace, &self.name, OF_DATASET)
    }

    fn add_column_edges(&self, job: &Name, edges: &mut Vec<ColumnEdge>) -> Result<(), String> {
        // It belongs among the facets, but the Python client's third argument is the output facets.
        let Some(facet) = self
            .facets
            .iter()
            .chain(&self.output_facets)
            .find_map(|it| it.column_lineage.as_ref())
        else {
            return Ok(());
        };
        let to = self.name()?;
        let mut add = |to_column: Option<Arc<str>>, inputs: &[InputField<'_>], unsaid: Usage| {
            inputs.iter().try_for_each(|input| {
                let (from, from_column) = (
                    name(&input.namespace, &input.name, OF_DATASET)?,
                    word(&input.field, "an input field")?,
                );
                let edge = ColumnEdge {
                    to: to.clone(),
                    to_column: to_column.clone(),
                    from,
                    from_column,
                    usage: unsaid,
                    job: job.clone(),
                };
                let said = input
                    .transformations
                    .iter()
                    .map(Transformation::usage)
                    .filter(|it| unsaid.is_direct() || !it.is_direct());
                let before = edges.len();
                edges.extend(said.map(|usage| ColumnEdge {
                    usage,
                    ..edge.clone()
                }));
                edges.extend((edges.len() == before).then_some(edge));
                Ok::<(), String>(())
            })
        };
        for (column, field) in facet.fields.iter().flat_map(|fields| &fields.0) {
            let unsaid = if is(&field.transformation_type, "IDENTITY") {
                Usage::Identity
            } else {
                Usage::Direct
            };
            add(
                Some(word(column, "a column's name")?),
                &field.input_fields,
                unsaid,
            )?;
        }
        add(None, &facet.dataset, Usage::Indirect)
    }
}

impl Transformation<'_> {
    fn usage(&self) -> Usage {
        use Usage::{
            Aggregation, Conditional, Filter, Grouping, Identity, Join, Sort, Transformation,
            Window,
        };
        let is_direct = !is(&self.kind, "INDIRECT");
        let is_named = |usage: &Usage| {
            is(
                &self.subtype,
                if *usage == Grouping {
                    "GROUP_BY"
                } else {
                    usage.name()
                },
            )
        };
        let named = [
            Identity,
            Transformation,
            Aggregation,
            Join,
            Filter,
            Grouping,
            Sort,
            Window,
            Conditional,
        ]
        .into_iter()
        .find(is_named);
        named
            .filter(|usage| usage.is_direct() == is_direct)
            .unwrap_or(if is_direct {
                Usage::Direct
            } else {
                Usage::Indirect
            })
    }
}
