//! From a name as the user wrote it to a table or a column.

use std::collections::BTreeMap;

use super::{Graph, Role};
use crate::analysis::nothing_matches;
use crate::model::Name;

const MOST_CANDIDATES: usize = 10;

/// From a name to the dataset that has it.
type KnownNames<'a> = BTreeMap<Name, &'a Name>;

/// A table, or one of its columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject<'a> {
    pub table: &'a Name,
    pub column: Option<&'a str>,
}

impl<'a> Subject<'a> {
    pub(super) fn whole(table: &'a Name) -> Self {
        Self {
            table,
            column: None,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum FindError {
    #[error("{explanation}")]
    Unknown { explanation: String },
    #[error("\"{written}\" could be {}; give the whole name, or --namespace", alternatives(.tables))]
    Ambiguous { written: String, tables: Vec<Name> },
}

fn alternatives(tables: &[Name]) -> String {
    let names: Vec<String> = tables
        .iter()
        .take(MOST_CANDIDATES)
        .map(|table| format!("{} in {}", table.name, table.namespace))
        .collect();
    names.join(", or ")
}

impl Graph<'_> {
    /// `TABLE` or `TABLE.COLUMN`, where the table may leave out its first qualifiers.
    pub fn find(&self, written: &str, namespace: Option<&str>) -> Result<Subject<'_>, FindError> {
        let datasets = self.known_names(namespace);
        let mut found: Vec<Subject<'_>> = tables_named(written, &datasets)
            .into_iter()
            .map(Subject::whole)
            .collect();
        if found.is_empty() {
            found = self.columns_named(written, &datasets);
        }
        match found[..] {
            [only] => Ok(only),
            [] => {
                let known = self.names_to_suggest(&datasets);
                let explanation = nothing_matches("table or column", written, known);
                Err(FindError::Unknown { explanation })
            }
            _ => Err(FindError::Ambiguous {
                written: written.to_owned(),
                tables: found.iter().map(|subject| subject.table.clone()).collect(),
            }),
        }
    }

    /// Each dataset under each of its names that is in the namespace.
    fn known_names(&self, namespace: Option<&str>) -> KnownNames<'_> {
        let nodes = self.nodes.iter().filter(|node| node.role == Role::Dataset);
        let mut known: KnownNames<'_> = nodes.map(|node| (node.name.clone(), &node.name)).collect();
        for (alias, chosen) in self.lineage.chosen_names() {
            if let Some(&dataset) = known.get(&chosen) {
                known.insert(alias, dataset);
            }
        }
        known.retain(|name, _| namespace.is_none_or(|wanted| wanted == &*name.namespace));
        known
    }

    /// A column's name can have dots too, so any dot may be the one that ends the table's.
    fn columns_named<'g>(&'g self, written: &str, datasets: &KnownNames<'g>) -> Vec<Subject<'g>> {
        let columns = self.columns();
        let mut found = Vec::new();
        for (dot, _) in written.rmatch_indices('.') {
            let wanted = &written[dot + 1..];
            for table in tables_named(&written[..dot], datasets) {
                let mut own_columns = columns.get(table).into_iter().flatten().copied();
                if let Some(column) = own_columns.find(|name| name.eq_ignore_ascii_case(wanted)) {
                    found.push(Subject {
                        table,
                        column: Some(column),
                    });
                }
            }
        }
        found
    }

    fn names_to_suggest(&self, datasets: &KnownNames<'_>) -> Vec<String> {
        let mut names: Vec<String> = datasets
            .keys()
            .map(|dataset| dataset.name.to_string())
            .collect();
        for (table, columns) in self.columns() {
            for column in columns {
                names.push(format!("{}.{column}", table.name));
            }
        }
        names
    }
}

/// What is written may have fewer qualifiers than a table's name, but not more: `orders.id` is not the table `id`.
fn tables_named<'a>(written: &str, datasets: &KnownNames<'a>) -> Vec<&'a Name> {
    let mut names = Name::closest(written, datasets.keys());
    names.retain(|name| name.name.len() >= written.len());
    let mut tables: Vec<&Name> = names.into_iter().map(|name| datasets[name]).collect();
    tables.sort_unstable();
    tables.dedup();
    tables
}
