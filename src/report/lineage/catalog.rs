//! The whole of a selection, for other programs to read.

use std::sync::Arc;

use super::{ColumnLink, Direction, Link, Node, NodeLink, Role, TableLink, Unresolved, UntimedRun};
use crate::analysis::graph::{Graph, Selection};
use crate::model::Name;

/// Nodes, and the edges between them, which name them by [`Node::number`].
pub struct Subgraph {
    pub nodes: Vec<Node>,
    pub links: Vec<NodeLink>,
}

impl Subgraph {
    pub fn of(graph: &Graph<'_>, selection: &Selection<'_>) -> Self {
        let selected = &selection.nodes;
        let links = graph
            .edges
            .iter()
            .filter(|(edge, _)| selected.contains(&edge.from) && selected.contains(&edge.to))
            .map(|(&edge, &derived)| Link::new(edge, derived));
        let nodes = selected.iter().map(|&number| Node::of(graph, number));
        Self {
            nodes: nodes.collect(),
            links: links.collect(),
        }
    }
}

/// Datasets and jobs, and the edges between tables and between columns.
pub struct Catalog {
    pub table_links: Vec<TableLink>,
    pub column_links: Vec<ColumnLink>,
    pub datasets: Vec<CatalogDataset>,
    pub jobs: Vec<CatalogJob>,
    /// These two are of the whole input, whatever is selected.
    pub untimed_runs: Vec<UntimedRun>,
    pub unresolved: Vec<Unresolved>,
}

pub struct CatalogDataset {
    pub node: Node,
    pub columns: Vec<Arc<str>>,
}

pub struct CatalogJob {
    pub node: Node,
    pub inputs: Vec<Name>,
    pub outputs: Vec<Name>,
}

impl Catalog {
    pub fn of(graph: &Graph<'_>, selection: &Selection<'_>) -> Self {
        let lineage = graph.lineage;
        let table_links = selection
            .edges
            .iter()
            .map(|&edge| Link::new(edge.clone(), lineage.edges[edge]));
        let column_links = selection
            .columns
            .iter()
            .map(|&edge| Link::new(edge.clone(), lineage.columns[edge]));
        Self {
            datasets: datasets(graph, selection),
            jobs: jobs(graph, selection),
            table_links: table_links.collect(),
            column_links: column_links.collect(),
            untimed_runs: super::untimed_runs(lineage),
            unresolved: lineage.unresolved.iter().cloned().collect(),
        }
    }
}

fn selected_nodes(
    graph: &Graph<'_>,
    selection: &Selection<'_>,
    role: Role,
) -> impl Iterator<Item = Node> {
    let numbers = selection.nodes.iter().copied();
    numbers
        .filter(move |&number| graph.nodes[number].role == role)
        .map(|number| Node::of(graph, number))
}

fn datasets(graph: &Graph<'_>, selection: &Selection<'_>) -> Vec<CatalogDataset> {
    let mut columns = graph.columns();
    selected_nodes(graph, selection, Role::Dataset)
        .map(|node| {
            let own_columns = columns.remove(&node.name).unwrap_or_default();
            CatalogDataset {
                columns: own_columns.into_iter().cloned().collect(),
                node,
            }
        })
        .collect()
}

fn jobs(graph: &Graph<'_>, selection: &Selection<'_>) -> Vec<CatalogJob> {
    let names_beside = |job: &Node, direction| {
        let datasets = graph.datasets_beside(job.number, direction).into_iter();
        datasets
            .map(|number| graph.nodes[number].name.clone())
            .collect()
    };
    selected_nodes(graph, selection, Role::Job)
        .map(|node| CatalogJob {
            inputs: names_beside(&node, Direction::Upstream),
            outputs: names_beside(&node, Direction::Downstream),
            node,
        })
        .collect()
}
