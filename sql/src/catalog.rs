//! The datasets that a name in SQL can stand for, and their columns.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use crate::cause::Cause;
use crate::name::closest;
use crate::{Known, Name, Outcome, Schema, Script, Write};

/// What a statement does with a table.
#[derive(Clone, Copy)]
pub enum Access {
    Read,
    Write,
}

#[derive(Default)]
pub struct Catalog {
    /// By their names in lower case.
    declared: HashMap<String, Vec<Name>>,
    schemas: BTreeMap<Name, Schema>,
    /// The tables whose schema an event gave. It can be partial: dbt's has only the documented columns.
    stated: BTreeSet<Name>,
    /// How events spell each column, by its table and its name in lower case.
    spellings: HashMap<(Name, String), Arc<str>>,
}

impl Catalog {
    pub fn of(known: Known) -> Self {
        let mut catalog = Self::default();
        for (table, column) in &known.columns {
            catalog.note_spelling(table, column);
        }
        for (table, schema) in known.datasets {
            for column in &schema {
                catalog.note_spelling(&table, column);
            }
            let key = table.name.to_ascii_lowercase();
            catalog.declared.entry(key).or_default().push(table.clone());
            if !schema.is_empty() {
                catalog.stated.insert(table.clone());
                catalog.schemas.insert(table, schema);
            }
        }
        catalog
    }

    fn note_spelling(&mut self, table: &Name, column: &Arc<str>) {
        if column.contains(char::is_uppercase) {
            let key = (table.clone(), column.to_lowercase());
            self.spellings.insert(key, column.clone());
        }
    }

    pub fn schema(&self, table: &Name) -> Option<&Schema> {
        self.schemas.get(table)
    }

    pub fn spelling(&self, table: &Name, column: Arc<str>) -> Arc<str> {
        let schema = self.schema(table);
        if schema.is_some_and(|schema| schema.contains(&column)) {
            return column;
        }
        let key = (table.clone(), column.to_lowercase());
        self.spellings.get(&key).cloned().unwrap_or(column)
    }

    /// Takes in the schemas that scripts define, and the columns that they write. Returns the tables that gained any.
    pub fn learn(&mut self, outcomes: &[Outcome]) -> BTreeSet<Name> {
        let mut learned = BTreeMap::<Name, Schema>::new();
        for write in outcomes.iter().flat_map(|outcome| &outcome.writes) {
            if self.stated.contains(&write.table) {
                let known = learned.get(&write.table).or(self.schema(&write.table));
                if let Some(schema) = known.and_then(|known| completed(known, write)) {
                    learned.insert(write.table.clone(), schema);
                }
            } else if let Some(schema) = &write.schema
                && !self.schemas.contains_key(&write.table)
            {
                // Tables mostly gain columns, so the longer is taken for the later.
                let kept = learned.entry(write.table.clone()).or_default();
                if (schema.len(), schema) > (kept.len(), kept) {
                    kept.clone_from(schema);
                }
            }
        }
        let tables = learned.keys().cloned().collect();
        self.schemas.extend(learned);
        tables
    }

    /// One of the script's own inputs or outputs; or else the only dataset of that very name; or else a new one, beside
    /// the script's own.
    pub fn dataset(
        &self,
        written: &str,
        script: &Script<'_>,
        access: Access,
    ) -> Result<Name, Cause> {
        let expected = match access {
            Access::Read => &script.inputs,
            Access::Write => &script.outputs,
        };
        let own = closest(written, script.inputs.union(&script.outputs));
        let mut preferred = own.clone();
        preferred.retain(|dataset| expected.contains(dataset));
        if let [only] = preferred[..] {
            return Ok(only.clone());
        }
        match own[..] {
            [] => Ok(self.undeclared_dataset(written, script)),
            [only] => Ok(only.clone()),
            [one, other, ..] => Err(Cause::AmbiguousTable {
                written: written.to_owned(),
                one: one.clone(),
                other: other.clone(),
            }),
        }
    }

    fn undeclared_dataset(&self, written: &str, script: &Script<'_>) -> Name {
        let namespaces: BTreeSet<&Arc<str>> = script
            .inputs
            .union(&script.outputs)
            .map(|dataset| &dataset.namespace)
            .collect();
        let namesakes: Vec<&Name> = self
            .declared
            .get(&written.to_ascii_lowercase())
            .into_iter()
            .flatten()
            .filter(|dataset| namespaces.is_empty() || namespaces.contains(&dataset.namespace))
            .collect();
        if let [only] = namesakes[..] {
            return only.clone();
        }
        match namespaces.first() {
            Some(shared) if namespaces.len() == 1 => Name::new(shared, written),
            _ => Name::new(&script.job.namespace, written),
        }
    }
}

/// `None` where the write shows no further column. One that defines the table also shows their order.
fn completed(known: &Schema, write: &Write) -> Option<Schema> {
    let defined = write.schema.iter().flatten();
    let written = write
        .columns
        .iter()
        .filter_map(|edge| edge.to_column.as_ref());
    let mut columns = match write.schema {
        Some(_) => Vec::from_iter(defined.chain(known).cloned()),
        None => Vec::from_iter(known.iter().chain(written).cloned()),
    };
    let mut seen = HashSet::new();
    columns.retain(|column| seen.insert(column.to_lowercase()));
    (columns.len() > known.len()).then_some(columns)
}
