//! The graph laid out for a page, with the nodes that matter most first.

use std::sync::Arc;

use super::{ColumnLink, Excerpt, Link, Node, NodeLink, Place, Role, Unresolved, UntimedRun};
use crate::analysis::Analysis;
use crate::analysis::graph::{Edge, Graph};

/// Each of these two is a little more than a page has room for.
const MOST_NODES: usize = 6_000;
const MOST_COLUMN_LINKS: usize = 15_000;
const MOST_COLUMNS_OF_A_DATASET: usize = 300;
const LISTED: usize = 30;

pub struct Diagram {
    /// The one to focus on comes first, and any cut of the list keeps the best. It is never empty.
    pub nodes: Vec<DiagramNode>,
    pub total_nodes: usize,
    /// Their ends are indexes into `nodes`.
    pub links: Vec<NodeLink>,
    /// All of them, or `None` where there are too many.
    pub column_links: Option<Vec<ColumnLink>>,
    /// Without events or SQL, the graph only repeats the lists of tables and tasks.
    pub has_lineage: bool,
    /// The latest first.
    pub untimed_runs: Excerpt<UntimedRun>,
    pub unresolved: Excerpt<Unresolved>,
}

pub struct DiagramNode {
    pub node: Node,
    pub place: Place,
    pub columns: Excerpt<Arc<str>>,
}

impl Diagram {
    /// `None` where there are no nodes, or no records to report on.
    pub fn of(analysis: &Analysis<'_>) -> Option<Self> {
        let graph = &analysis.graph;
        if graph.nodes.is_empty() || analysis.run.outcomes.records == 0 {
            return None;
        }
        let mut numbers = graph.nodes_by_interest(&analysis.ranked_jobs());
        numbers.truncate(MOST_NODES);
        let lineage = graph.lineage;
        let column_links = lineage
            .columns
            .iter()
            .map(|(edge, &derived)| Link::new(edge.clone(), derived));
        Some(Self {
            nodes: placed_nodes(graph, &numbers),
            total_nodes: graph.nodes.len(),
            links: links_between(graph, &numbers),
            column_links: (column_links.len() <= MOST_COLUMN_LINKS).then(|| column_links.collect()),
            has_lineage: !lineage.is_empty(),
            untimed_runs: super::latest_untimed_runs(lineage, LISTED),
            unresolved: super::unresolved(lineage, LISTED),
        })
    }
}

fn placed_nodes(graph: &Graph<'_>, numbers: &[usize]) -> Vec<DiagramNode> {
    let places = graph.places();
    let columns = graph.columns();
    let place = |&number: &usize| {
        let node = Node::of(graph, number);
        let own_columns = match columns.get(&node.name) {
            Some(own_columns) if node.role == Role::Dataset => own_columns.as_slice(),
            _ => &[],
        };
        let listed = own_columns.iter().take(MOST_COLUMNS_OF_A_DATASET);
        DiagramNode {
            node,
            place: places[number],
            columns: Excerpt {
                listed: listed.copied().cloned().collect(),
                total: own_columns.len() as u64,
            },
        }
    };
    numbers.iter().map(place).collect()
}

fn links_between(graph: &Graph<'_>, numbers: &[usize]) -> Vec<NodeLink> {
    let mut indexes = vec![None; graph.nodes.len()];
    for (index, &number) in numbers.iter().enumerate() {
        indexes[number] = Some(index);
    }
    let links = graph.edges.iter().filter_map(|(edge, &derived)| {
        let from = indexes[edge.from]?;
        let to = indexes[edge.to]?;
        Some(Link::new(Edge { from, to }, derived))
    });
    links.collect()
}
