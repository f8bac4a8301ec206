//! The graph as a list: each job with what it reads and writes, from the sources on.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::label::Labeller;
use super::{Direction, Excerpt, Label, Node, Role, Status, UntimedRun};
use crate::analysis::graph::{Edge, Graph};
use crate::model::{Name, Usage};

const LISTED_UNTIMED_RUNS: usize = 50;

pub struct Outline {
    pub jobs: usize,
    pub datasets: usize,
    pub entries: Vec<OutlineEntry>,
    /// The latest first.
    pub untimed_runs: Excerpt<UntimedRun>,
}

pub enum OutlineEntry {
    Job(Box<OutlineJob>),
    /// No job reads or writes it.
    UnusedDataset(Label),
}

pub struct OutlineJob {
    pub label: Label,
    pub node: Node,
    pub inputs: Vec<OutlineDataset>,
    pub outputs: Vec<OutlineDataset>,
}

/// An input or an output of one job.
pub struct OutlineDataset {
    pub label: Label,
    pub status: Status,
    pub is_derived: bool,
    /// For an output: by the column that they feed, and then those that decide the rows.
    pub sources: Vec<ColumnSource>,
}

pub struct ColumnSource {
    /// `None` where it decides the rows.
    pub to_column: Option<Arc<str>>,
    pub from: Label,
    pub from_column: Arc<str>,
    pub usage: Usage,
    pub is_derived: bool,
}

impl Outline {
    pub fn of(graph: &Graph<'_>) -> Self {
        let places = graph.places();
        let mut order: Vec<usize> = (0..graph.nodes.len()).collect();
        order.sort_by_key(|&number| (places[number].layer, places[number].rank));
        let mut builder = Builder::of(graph);
        let count = |role| graph.nodes.iter().filter(|node| node.role == role).count();
        Self {
            jobs: count(Role::Job),
            datasets: count(Role::Dataset),
            entries: order
                .into_iter()
                .filter_map(|number| builder.entry(number))
                .collect(),
            untimed_runs: super::latest_untimed_runs(graph.lineage, LISTED_UNTIMED_RUNS),
        }
    }
}

struct Builder<'a> {
    graph: &'a Graph<'a>,
    labeller: Labeller<'a>,
    /// By job and output.
    sources: BTreeMap<(&'a Name, &'a Name), Vec<ColumnSource>>,
}

impl<'a> Builder<'a> {
    fn of(graph: &'a Graph<'a>) -> Self {
        let labeller = Labeller::of(graph);
        let mut sources = BTreeMap::<_, Vec<ColumnSource>>::new();
        for (edge, derived) in &graph.lineage.columns {
            let of_output = sources.entry((&edge.job, &edge.to)).or_default();
            of_output.push(ColumnSource {
                to_column: edge.to_column.clone(),
                from: labeller.label(Role::Dataset, &edge.from),
                from_column: edge.from_column.clone(),
                usage: edge.usage,
                is_derived: derived.0,
            });
        }
        // The edges came in the order of their columns, but with those for the rows first.
        for of_output in sources.values_mut() {
            of_output.sort_by_key(|source| source.to_column.is_none());
        }
        Self {
            graph,
            labeller,
            sources,
        }
    }

    fn entry(&mut self, number: usize) -> Option<OutlineEntry> {
        let graph = self.graph;
        let node = &graph.nodes[number];
        let label = self.labeller.label(node.role, &node.name);
        match node.role {
            Role::Job => Some(OutlineEntry::Job(Box::new(OutlineJob {
                label,
                node: Node::of(graph, number),
                inputs: self.datasets_beside(number, Direction::Upstream),
                outputs: self.datasets_beside(number, Direction::Downstream),
            }))),
            Role::Dataset if node.is_isolated() => Some(OutlineEntry::UnusedDataset(label)),
            Role::Dataset | Role::Task => None,
        }
    }

    fn datasets_beside(&mut self, job: usize, direction: Direction) -> Vec<OutlineDataset> {
        let datasets = self.graph.datasets_beside(job, direction).into_iter();
        datasets
            .map(|dataset| match direction {
                Direction::Upstream => self.input(job, dataset),
                Direction::Downstream => self.output(job, dataset),
            })
            .collect()
    }

    fn input(&self, job: usize, dataset: usize) -> OutlineDataset {
        let edge = Edge {
            from: dataset,
            to: job,
        };
        self.dataset(dataset, edge, Vec::new())
    }

    fn output(&mut self, job: usize, dataset: usize) -> OutlineDataset {
        let edge = Edge {
            from: job,
            to: dataset,
        };
        let nodes = &self.graph.nodes;
        let sources = self
            .sources
            .remove(&(&nodes[job].name, &nodes[dataset].name));
        self.dataset(dataset, edge, sources.unwrap_or_default())
    }

    fn dataset(&self, number: usize, edge: Edge, sources: Vec<ColumnSource>) -> OutlineDataset {
        let node = &self.graph.nodes[number];
        OutlineDataset {
            label: self.labeller.label(node.role, &node.name),
            status: Status::of(node),
            is_derived: self.graph.edges.get(&edge).is_some_and(|derived| derived.0),
            sources,
        }
    }
}
