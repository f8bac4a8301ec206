//! The datasets that a name in SQL can stand for, and their columns.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Script;
use crate::model::{Lineage, Map, Merge, Name, Schema};

pub struct Catalog {
    /// By the last part of the name, in lower case.
    declared: Map<String, Vec<Name>>,
    schemas: BTreeMap<Name, Schema>,
    /// How events spell each column, by its name in lower case.
    spellings: Map<(Name, String), Arc<str>>,
}

impl Catalog {
    pub fn of(lineage: &Lineage) -> Self {
        let mut declared = Map::<String, Vec<Name>>::default();
        lineage.datasets.keys().for_each(|it| {
            declared
                .entry(Name::last_part(&it.name))
                .or_default()
                .push(it.clone())
        });
        let schemas = lineage
            .datasets
            .iter()
            .filter(|(_, schema)| !schema.0.is_empty());
        let of_edges = lineage.columns.keys().flat_map(|it| {
            it.to_column
                .iter()
                .map(|column| (&it.to, column))
                .chain([(&it.from, &it.from_column)])
        });
        let columns = of_edges.chain(
            schemas
                .clone()
                .flat_map(|(table, schema)| schema.0.iter().map(move |column| (table, column))),
        );
        let spellings = columns
            .filter(|(_, it)| it.contains(char::is_uppercase))
            .map(|(table, it)| ((table.clone(), it.to_lowercase()), it.clone()))
            .collect();
        Self {
            declared,
            spellings,
            schemas: schemas
                .map(|(name, schema)| (name.clone(), schema.clone()))
                .collect(),
        }
    }

    pub fn schema(&self, table: &Name) -> Option<&Schema> {
        self.schemas.get(table)
    }

    pub fn spelling(&self, table: &Name, column: Arc<str>) -> Arc<str> {
        let of_schema = || self.schema(table)?.0.iter().find(|it| **it == column);
        of_schema()
            .or_else(|| self.spellings.get(&(table.clone(), column.to_lowercase())))
            .cloned()
            .unwrap_or(column)
    }

    /// Returns the tables that had no schema before.
    pub fn learn<'a>(
        &mut self,
        schemas: impl Iterator<Item = (&'a Name, &'a Schema)>,
    ) -> BTreeSet<Name> {
        let mut new = BTreeMap::<Name, Schema>::new();
        for (table, schema) in schemas.filter(|(table, _)| !self.schemas.contains_key(table)) {
            new.entry(table.clone()).or_default().merge(schema);
        }
        let names = new.keys().cloned().collect();
        self.schemas.extend(new);
        names
    }

    /// One of the script's own inputs or outputs; or else the only dataset of that very name; or else a new one, beside
    /// the script's own. The error says that it could be several of its own.
    pub fn dataset(&self, written: &str, script: &Script, is_target: bool) -> Result<Name, String> {
        let (first, second) = if is_target {
            (&script.outputs, &script.inputs)
        } else {
            (&script.inputs, &script.outputs)
        };
        let own = Name::closest(written, first.iter().chain(second));
        let preferred: Vec<&Name> = own
            .iter()
            .copied()
            .filter(|it| first.contains(it))
            .collect();
        match (&own[..], &preferred[..]) {
            ([only], _) | (_, [only]) => return Ok((*only).clone()),
            ([one, other, ..], _) => {
                return Err(format!(
                    "table {written} is ambiguous: it could be {} in {} or {} in {}",
                    one.name, one.namespace, other.name, other.namespace
                ));
            }
            _ => {}
        }
        let namespaces = BTreeSet::from_iter(first.iter().chain(second).map(|it| &it.namespace));
        let namesakes = self
            .declared
            .get(&Name::last_part(written))
            .into_iter()
            .flatten()
            .filter(|it| {
                it.name.eq_ignore_ascii_case(written)
                    && (namespaces.is_empty() || namespaces.contains(&it.namespace))
            });
        Ok(
            match (
                &Vec::from_iter(namesakes)[..],
                namespaces.first().filter(|_| namespaces.len() == 1),
            ) {
                ([only], _) => (*only).clone(),
                (_, shared) => Name::new(shared.unwrap_or(&&script.job.namespace), written),
            },
        )
    }
}
