//! The lineage graph. Each output has a value of its own, so that a command builds only what it prints. All of them
//! share their names with the summary.

mod answer;
mod catalog;
mod diagram;
mod label;
mod outline;

pub use answer::{Answer, AnswerRow, Extent};
pub use catalog::{Catalog, CatalogDataset, CatalogJob, Subgraph};
pub use diagram::{Diagram, DiagramNode};
pub use label::Label;
pub use outline::{ColumnSource, Outline, OutlineDataset, OutlineEntry, OutlineJob};

pub use crate::analysis::graph::{Direction, Place, Relatives, Role, Rows};
pub use crate::model::{Unresolved, UntimedRun};

use crate::analysis::graph;
use crate::model::{ColumnEdge, Derived, JobFacts, Lineage, Name, TableEdge};

/// A job, a task or a dataset.
pub struct Node {
    /// In the whole graph.
    pub number: usize,
    pub role: Role,
    pub name: Name,
    pub status: Status,
    pub runs: Option<Runs>,
    pub rows: Option<Rows>,
    /// How many jobs those rows are of, where that is more than one. Otherwise 0.
    pub sharing_jobs: usize,
}

/// How a node does, at a glance.
#[derive(Clone, Copy, Default)]
pub struct Status {
    pub time: Option<Time>,
    /// Of runs and of rows.
    pub failures: u64,
}

#[derive(Clone, Copy)]
pub enum Time {
    P99OfRows { ns: u64 },
    MeanOfRuns { ns: u64 },
}

pub struct Runs {
    pub count: u64,
    pub failed: u64,
    /// `None` where no run was timed.
    pub times: Option<RunTimes>,
    /// The message of the latest, which may be empty.
    pub failure: Option<String>,
}

#[derive(Clone, Copy)]
pub struct RunTimes {
    pub mean_ns: u64,
    pub max_ns: u64,
}

/// An edge, and whether it was derived from SQL and stated by no event.
pub struct Link<E> {
    pub edge: E,
    pub is_derived: bool,
}

pub type NodeLink = Link<graph::Edge>;
pub type TableLink = Link<TableEdge>;
pub type ColumnLink = Link<ColumnEdge>;

/// The first few of a longer list.
pub struct Excerpt<T> {
    pub listed: Vec<T>,
    pub total: u64,
}

impl Node {
    fn of(graph: &graph::Graph<'_>, number: usize) -> Self {
        let node = &graph.nodes[number];
        Self {
            number,
            role: node.role,
            name: node.name.clone(),
            status: Status::of(node),
            runs: node.runs.map(Runs::of),
            rows: node.rows,
            sharing_jobs: node.rows_by_job.len(),
        }
    }

    /// A shared table, as one of the jobs that write it sees it.
    fn with_only(&self, rows: Rows) -> Self {
        Self {
            name: self.name.clone(),
            status: Status {
                time: Some(Time::P99OfRows {
                    ns: rows.latency.p99_ns,
                }),
                failures: rows.errors,
            },
            runs: None,
            rows: Some(rows),
            sharing_jobs: 0,
            ..*self
        }
    }
}

impl Status {
    fn of(node: &graph::Node<'_>) -> Self {
        let time = node.time_ns().map(|ns| match node.rows {
            Some(_) => Time::P99OfRows { ns },
            None => Time::MeanOfRuns { ns },
        });
        Self {
            time,
            failures: node.failures(),
        }
    }
}

impl Runs {
    fn of(facts: &JobFacts) -> Self {
        Self {
            count: facts.runs,
            failed: facts.failed,
            times: facts.mean_ns().map(|mean_ns| RunTimes {
                mean_ns,
                max_ns: facts.max_ns,
            }),
            failure: facts.failure.as_ref().map(|(_, message)| message.clone()),
        }
    }
}

impl<E> Link<E> {
    fn new(edge: E, derived: Derived) -> Self {
        Self {
            edge,
            is_derived: derived.0,
        }
    }
}

/// All that the summary kept, the earliest first.
pub fn untimed_runs(lineage: &Lineage) -> Vec<UntimedRun> {
    lineage.untimed.iter().cloned().collect()
}

fn latest_untimed_runs(lineage: &Lineage, most: usize) -> Excerpt<UntimedRun> {
    Excerpt {
        listed: lineage.untimed.iter().rev().take(most).cloned().collect(),
        total: lineage.untimed_runs,
    }
}

/// What no edge could be derived from in SQL.
pub fn unresolved(lineage: &Lineage, most: usize) -> Excerpt<Unresolved> {
    Excerpt {
        listed: lineage.unresolved.iter().take(most).cloned().collect(),
        total: lineage.unresolved.len() as u64,
    }
}
