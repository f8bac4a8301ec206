//! What an event says of its job and datasets, which most runs of a job repeat.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use super::columns::add_column_edges;
use super::event::EventError;
use super::json::{self, Dataset, is_word};
use super::stated::Stated;
use crate::formats::Scalar;
use crate::formats::limits::check_name;
use crate::model::{Alias, ColumnEdge, Map, Name, Schema, Sql, secrets};

#[derive(Debug, Default)]
pub struct Facts {
    /// A hash of all the rest.
    pub digest: u128,
    pub job: Option<Name>,
    pub inputs: BTreeSet<Name>,
    pub outputs: BTreeSet<Name>,
    pub schemas: Vec<(Name, Schema)>,
    pub columns: Vec<ColumnEdge>,
    pub sql: Option<Sql>,
    pub stated: Stated,
    pub aliases: Vec<Alias>,
}

impl Facts {
    pub fn read(event: &json::Event<'_>) -> Result<Self, EventError> {
        let mut facts = Self {
            inputs: names_of(&event.inputs)?,
            outputs: names_of(&event.outputs)?,
            ..Self::default()
        };
        for dataset in event
            .inputs
            .iter()
            .chain(event.outputs.iter())
            .chain(&event.dataset)
        {
            facts.aliases.extend(aliases_of(dataset));
            let schema = schema_of(dataset);
            if !schema.0.is_empty() || event.job.is_none() {
                let name = dataset_name(&dataset.namespace, &dataset.name)?;
                facts.schemas.push((name, schema));
            }
        }
        if let Some(job) = &event.job {
            let name = Name {
                name: identifier(&job.name, "job.name")?,
                namespace: identifier(&job.namespace, "job.namespace")?,
            };
            for output in event.outputs.iter() {
                add_column_edges(output, &name, &mut facts.columns)?;
            }
            facts.sql = sql_of(job);
            facts.job = Some(name);
        }
        facts.stated = Stated::read(event, facts.job.as_ref(), &mut facts.columns)?;
        Ok(facts)
    }
}

/// The second is what `collect --redact` leaves. Taken for a name, it would make one dataset of all that have it.
const NO_NAMES: [&str; 2] = ["", "[redacted]"];

fn aliases_of<'d>(dataset: &'d Dataset<'_>) -> impl Iterator<Item = Alias> + 'd {
    let facet = dataset.facets.iter().flat_map(|facets| &facets.symlinks);
    facet
        .flat_map(|facet| facet.identifiers.iter())
        .filter_map(|link| {
            let alias = dataset_name(&link.namespace, &link.name).ok();
            Some(Alias {
                dataset: dataset_name(&dataset.namespace, &dataset.name).ok()?,
                alias: alias.filter(|alias| !NO_NAMES.contains(&&*alias.name))?,
                is_table: is_word(&link.kind, "TABLE"),
            })
        })
}

fn names_of(datasets: &[Dataset<'_>]) -> Result<BTreeSet<Name>, EventError> {
    datasets
        .iter()
        .map(|dataset| dataset_name(&dataset.namespace, &dataset.name))
        .collect()
}

fn schema_of(dataset: &Dataset<'_>) -> Schema {
    let columns = dataset
        .facets
        .iter()
        .flat_map(|facets| &facets.schema)
        .flat_map(|schema| schema.fields.iter())
        .filter_map(|field| identifier(&field.name, "a column's name").ok());
    Schema(columns.collect())
}

fn sql_of(job: &json::Job<'_>) -> Option<Sql> {
    let facet = job.facets.as_ref()?.sql.as_ref()?;
    Some(Sql {
        text: facet.query.as_text()?.into(),
        dialect: facet.dialect.as_text().map(Arc::from),
    })
}

pub fn identifier(value: &Scalar<'_>, what: &'static str) -> Result<Arc<str>, EventError> {
    let text = value
        .as_name()
        .ok_or_else(|| EventError::field(what, value))?;
    Ok(secrets::mask(check_name(&text, what)?).into())
}

pub fn dataset_name(namespace: &Scalar<'_>, name: &Scalar<'_>) -> Result<Name, EventError> {
    Ok(Name {
        name: identifier(name, "a dataset's name")?,
        namespace: identifier(namespace, "a dataset's namespace")?,
    })
}

/// One for each thread.
#[derive(Default)]
pub struct FactsCache {
    by_digest: Map<u128, Arc<Facts>>,
    contents: Contents,
}

impl FactsCache {
    pub fn facts_of(&mut self, event: &json::Event<'_>) -> Result<Arc<Facts>, EventError> {
        self.contents.0.clear();
        event.job.hash(&mut self.contents);
        event.dataset.hash(&mut self.contents);
        event.inputs.hash(&mut self.contents);
        event.outputs.hash(&mut self.contents);
        for facet in event.lineage_facets() {
            facet.hash(&mut self.contents);
        }
        let digest = xxh3_128(&self.contents.0);
        if let Some(known) = self.by_digest.get(&digest) {
            return Ok(known.clone());
        }
        let facts = Arc::new(Facts {
            digest,
            ..Facts::read(event)?
        });
        self.by_digest.insert(digest, facts.clone());
        Ok(facts)
    }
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
