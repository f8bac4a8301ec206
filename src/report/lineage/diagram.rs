//! The graph laid out for a page, with the nodes that matter most first.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{
    ColumnLink, Excerpt, Link, Node, NodeLink, Place, Relatives, Role, Unresolved, UntimedRun,
};
use crate::analysis::graph::{Edge, Graph};
use crate::analysis::{Analysis, Job};
use crate::report::Allowance;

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
    /// The ranks of the report's jobs that this node is, or is a step of.
    pub owners: BTreeSet<usize>,
    /// For a table that several jobs write: the figures of each, by its rank.
    pub by_job: Vec<(usize, Node)>,
    /// In the whole graph. `None` where there was no time to count them.
    pub relatives: Option<Relatives>,
    /// For a job in which not every input feeds every output: the pairs that do, as indexes into the nodes.
    pub feeds: Option<Vec<Edge>>,
}

impl Diagram {
    /// `None` where there are no nodes, or no records to report on.
    pub fn of(analysis: &Analysis<'_>) -> Option<Self> {
        let graph = &analysis.graph;
        if graph.nodes.is_empty() || analysis.run.outcomes.records == 0 {
            return None;
        }
        let ranked = analysis.ranked_jobs();
        let viewed = &ranked[..ranked.len().min(Allowance::FULL.job_views)];
        let mut numbers = graph.nodes_by_interest(&ranked);
        numbers.truncate(MOST_NODES);
        let lineage = graph.lineage;
        let column_links = lineage
            .columns
            .iter()
            .map(|(edge, &derived)| Link::new(edge.clone(), derived));
        Some(Self {
            nodes: placed_nodes(graph, &numbers, viewed),
            total_nodes: graph.nodes.len(),
            links: links_between(graph, &numbers),
            column_links: (column_links.len() <= MOST_COLUMN_LINKS).then(|| column_links.collect()),
            has_lineage: !lineage.is_empty(),
            untimed_runs: super::latest_untimed_runs(lineage, LISTED),
            unresolved: super::unresolved(lineage, LISTED),
        })
    }
}

fn placed_nodes(graph: &Graph<'_>, numbers: &[usize], viewed: &[&Job<'_>]) -> Vec<DiagramNode> {
    let places = graph.places();
    let columns = graph.known_columns();
    let feeds = graph.feeds();
    let relatives = graph.count_relatives(numbers, &feeds);
    let indexes = indexes(graph, numbers);
    let mut owners = owners(graph, viewed);
    let ranks: BTreeMap<&str, usize> = viewed.iter().map(|job| job.id).zip(0..).collect();
    let place = |(index, &number): (usize, &usize)| {
        let node = Node::of(graph, number);
        let rows_by_job = graph.nodes[number].rows_by_job.iter();
        let by_job = rows_by_job
            .filter_map(|&(job, rows)| Some((*ranks.get(job)?, node.with_only(rows))))
            .collect();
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
            owners: owners.remove(&number).unwrap_or_default(),
            by_job,
            relatives: relatives.get(index).copied(),
            feeds: feeds.get(&number).map(|pairs| {
                pairs
                    .iter()
                    .filter_map(|pair| indexed(pair, &indexes))
                    .collect()
            }),
        }
    };
    numbers.iter().enumerate().map(place).collect()
}

/// By node. The lineage knows a job by its id or its name, and a step by the name of its stage.
fn owners(graph: &Graph<'_>, viewed: &[&Job<'_>]) -> BTreeMap<usize, BTreeSet<usize>> {
    let mut owners = BTreeMap::<usize, BTreeSet<usize>>::new();
    for (rank, job) in viewed.iter().enumerate() {
        let steps = job.scope.ranking.stages.iter().map(|stage| &*stage.name);
        for name in [job.id, job.given_name].into_iter().chain(steps) {
            for number in graph.jobs_named(name) {
                owners.entry(number).or_default().insert(rank);
            }
        }
    }
    owners
}

/// By node, its place among the `numbers`.
fn indexes(graph: &Graph<'_>, numbers: &[usize]) -> Vec<Option<usize>> {
    let mut indexes = vec![None; graph.nodes.len()];
    for (index, &number) in numbers.iter().enumerate() {
        indexes[number] = Some(index);
    }
    indexes
}

fn indexed(edge: &Edge, indexes: &[Option<usize>]) -> Option<Edge> {
    Some(Edge {
        from: indexes[edge.from]?,
        to: indexes[edge.to]?,
    })
}

fn links_between(graph: &Graph<'_>, numbers: &[usize]) -> Vec<NodeLink> {
    let indexes = indexes(graph, numbers);
    let links = graph.edges.iter();
    links
        .filter_map(|(edge, &derived)| Some(Link::new(indexed(edge, &indexes)?, derived)))
        .collect()
}
