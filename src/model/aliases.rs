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
        let tables = self.aliases.iter().filter(|pair| pair.is_table);
        let tables: BTreeSet<&Name> = tables.map(|pair| &pair.alias).collect();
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

    /// An alias of an alias names the same dataset.
    fn names_of_each_dataset(&self) -> Vec<Vec<&Name>> {
        let mut neighbours = BTreeMap::<&Name, Vec<&Name>>::new();
        for Alias { dataset, alias, .. } in &self.aliases {
            neighbours.entry(dataset).or_default().push(alias);
            neighbours.entry(alias).or_default().push(dataset);
        }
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

/// The values of keys that become equal are merged.
fn change_keys<K: Ord, V: Merge + Default>(map: &mut BTreeMap<K, V>, change: impl Fn(&mut K)) {
    for (mut key, value) in std::mem::take(map) {
        change(&mut key);
        map.entry(key).or_default().merge(&value);
    }
}
