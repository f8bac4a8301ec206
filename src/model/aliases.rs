//! Datasets that go by several names, such as a table and the path of its files.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Lineage, Merge, Name};

/// Two names of one dataset. The names of the fields are keys of saved summaries.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Alias {
    pub dataset: Name,
    pub alias: Name,
    /// The alias is a table's name, and not a location.
    pub is_table: bool,
}

impl Lineage {
    /// Gives each dataset one name throughout.
    pub fn join_aliases(&mut self) {
        let mut chosen = self.chosen_names();
        chosen.retain(|name, _| self.datasets.contains_key(name));
        if chosen.is_empty() {
            return;
        }
        let rename = |name: &mut Name| {
            if let Some(new) = chosen.get(name) {
                name.clone_from(new);
            }
        };
        change_keys(&mut self.datasets, rename);
        for facts in self.jobs.values_mut() {
            change_keys(&mut facts.inputs, rename);
            change_keys(&mut facts.outputs, rename);
        }
        change_keys(&mut self.edges, |edge| {
            rename(&mut edge.from);
            rename(&mut edge.to);
        });
        change_keys(&mut self.columns, |edge| {
            rename(&mut edge.from);
            rename(&mut edge.to);
        });
    }

    /// For each other name of a dataset, the one that it goes by. That is one that some job uses, and a table's if it can be.
    pub fn chosen_names(&self) -> BTreeMap<Name, Name> {
        let tables = self.named_tables();
        let mut chosen = BTreeMap::new();
        for names in self.names_of_each_dataset() {
            let used = names.iter().filter(|name| self.datasets.contains_key(name));
            if let Some(&best) = used.min_by_key(|&name| (!tables.contains(name), name)) {
                let others = names.iter().filter(|&&name| name != best);
                chosen.extend(others.map(|&name| (name.clone(), best.clone())));
            }
        }
        chosen
    }

    /// A symlink leads to a table's name, or from a table to its location.
    fn named_tables(&self) -> BTreeSet<&Name> {
        let pairs = self.aliases.iter();
        pairs
            .map(|pair| {
                if pair.is_table {
                    &pair.alias
                } else {
                    &pair.dataset
                }
            })
            .collect()
    }

    /// An alias of an alias names the same dataset. A name that two tables share, such as their database's folder, joins
    /// nothing.
    fn names_of_each_dataset(&self) -> Vec<Vec<&Name>> {
        let mut neighbours = BTreeMap::<&Name, Vec<&Name>>::new();
        for Alias { dataset, alias, .. } in &self.aliases {
            neighbours.entry(dataset).or_default().push(alias);
            neighbours.entry(alias).or_default().push(dataset);
        }
        let tables = self.named_tables();
        neighbours.retain(|_, joined| !has_two_tables_of_one_catalog(joined, &tables));
        let mut datasets = Vec::new();
        while let Some((first, mut waiting)) = neighbours.pop_first() {
            let mut names = vec![first];
            while let Some(name) = waiting.pop() {
                if let Some(further) = neighbours.remove(name) {
                    names.push(name);
                    waiting.extend(further);
                }
            }
            datasets.push(names);
        }
        datasets
    }
}

fn has_two_tables_of_one_catalog(names: &[&Name], tables: &BTreeSet<&Name>) -> bool {
    let mut first_of_catalog = BTreeMap::new();
    names
        .iter()
        .filter(|name| tables.contains(*name))
        .any(|table| {
            let first = first_of_catalog
                .entry(&table.namespace)
                .or_insert(&table.name);
            staintrace_sql::name_distance(first, &table.name).is_none()
        })
}

/// The values of keys that become equal are merged.
fn change_keys<K: Ord, V: Merge + Default>(map: &mut BTreeMap<K, V>, change: impl Fn(&mut K)) {
    for (mut key, value) in std::mem::take(map) {
        change(&mut key);
        map.entry(key).or_default().merge(&value);
    }
}
