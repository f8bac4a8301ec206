//! The lineage as one graph of jobs, tasks and datasets. A node is known by its number, which is its index in `nodes`.

mod build;
mod count;
mod downstream;
mod find;
mod focus;
mod follow;
mod layers;
mod node;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

pub use count::Relatives;
pub use find::Subject;
pub use follow::{Reached, Selection};
pub use layers::Place;
pub use node::{Direction, Node, Role, Rows};

use crate::model::{Derived, Lineage, Name};

/// From a dataset to a job that reads it, or from a job or a task to what it runs or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
}

pub struct Graph<'a> {
    pub lineage: &'a Lineage,
    pub nodes: Vec<Node<'a>>,
    pub edges: BTreeMap<Edge, Derived>,
    numbers: BTreeMap<(Role, Name), usize>,
    /// The dataset that each traced table is.
    tables: BTreeMap<&'a str, usize>,
}

impl Graph<'_> {
    pub fn number(&self, role: Role, name: &Name) -> Option<usize> {
        self.numbers.get(&(role, name.clone())).copied()
    }

    /// The dataset that a traced table is.
    pub fn table(&self, name: &str) -> Option<usize> {
        self.tables.get(name).copied()
    }

    /// Where each node is drawn.
    pub fn places(&self) -> Vec<Place> {
        layers::lay_out(&self.nodes)
    }

    /// Each dataset's columns: those of its schema, and then the others that an edge names.
    pub fn columns(&self) -> BTreeMap<&Name, Vec<&Arc<str>>> {
        self.columns_with(|_| true)
    }

    /// The same, without those that a query reads although the dataset's schema lacks them and nothing writes them.
    pub fn known_columns(&self) -> BTreeMap<&Name, Vec<&Arc<str>>> {
        let datasets = &self.lineage.datasets;
        self.columns_with(|dataset| {
            datasets
                .get(dataset)
                .is_none_or(|schema| schema.0.is_empty())
        })
    }

    fn columns_with<'s>(
        &'s self,
        trusts_readers_of: impl Fn(&Name) -> bool,
    ) -> BTreeMap<&'s Name, Vec<&'s Arc<str>>> {
        let mut columns = BTreeMap::<&Name, Vec<&Arc<str>>>::new();
        let mut seen = foldhash::HashSet::default();
        let mut add = |dataset, column: &'s Arc<str>| {
            // A catalog and a query often spell one column differently.
            if seen.insert((dataset, column.to_lowercase())) {
                columns.entry(dataset).or_default().push(column);
            }
        };
        for (dataset, schema) in &self.lineage.datasets {
            for column in &schema.0 {
                add(dataset, column);
            }
        }
        for edge in self.lineage.columns.keys() {
            if let Some(to_column) = &edge.to_column {
                add(&edge.to, to_column);
            }
            if trusts_readers_of(&edge.from) {
                add(&edge.from, &edge.from_column);
            }
        }
        columns
    }

    /// The other nodes that way, the nearest first.
    pub fn reach(&self, starts: &[usize], direction: Direction) -> Vec<usize> {
        let mut seen: BTreeSet<usize> = starts.iter().copied().collect();
        let mut waiting: VecDeque<usize> = starts.iter().copied().collect();
        let mut reached = Vec::new();
        while let Some(node) = waiting.pop_front() {
            for &neighbour in self.nodes[node].neighbours(direction) {
                if seen.insert(neighbour) {
                    reached.push(neighbour);
                    waiting.push_back(neighbour);
                }
            }
        }
        reached
    }

    /// A job's inputs or outputs, through its tasks where it has any.
    pub fn datasets_beside(&self, job: usize, direction: Direction) -> BTreeSet<usize> {
        let mut datasets = BTreeSet::new();
        for &number in self.nodes[job].neighbours(direction) {
            let neighbour = &self.nodes[number];
            if neighbour.role == Role::Task {
                datasets.extend(neighbour.neighbours(direction));
            } else {
                datasets.insert(number);
            }
        }
        datasets
    }

    /// In any namespace.
    pub fn jobs_named(&self, name: &str) -> Vec<usize> {
        let first_namesake = (Role::Job, Name::new("", name));
        self.numbers
            .range(first_namesake..)
            .take_while(|((role, other), _)| *role == Role::Job && &*other.name == name)
            .map(|(_, &number)| number)
            .collect()
    }
}
