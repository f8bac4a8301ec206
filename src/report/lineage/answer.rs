//! What is upstream or downstream of a table or a column.

use super::label::Labeller;
use super::{Direction, Label, Role, Status};
use crate::analysis::graph::{Graph, Reached, Subject};
use crate::model::{Name, Usage};

pub struct Answer {
    /// What was asked about.
    pub table: Label,
    pub column: Option<String>,
    pub direction: Direction,
    /// The nearest first.
    pub rows: Vec<AnswerRow>,
    /// For a table with no table upstream of it, the jobs that write it all the same.
    pub writers: Vec<Name>,
}

pub struct AnswerRow {
    pub distance: usize,
    pub table: Label,
    pub extent: Extent,
    /// Of the last step, where that joins columns.
    pub usage: Option<Usage>,
    pub is_derived: bool,
    pub job: Label,
    pub job_status: Status,
}

/// How much of a table is meant.
pub enum Extent {
    /// The question was about a table, too.
    Table,
    Column(String),
    /// Which rows it has.
    Rows,
    /// The job does not say which columns.
    AnyColumn,
}

impl Answer {
    pub fn of(
        graph: &Graph<'_>,
        subject: Subject<'_>,
        direction: Direction,
        reached: &[Reached<'_>],
    ) -> Self {
        let labeller = Labeller::of(graph);
        let row = |reached: &Reached<'_>| {
            let job = graph.number(Role::Job, reached.job);
            let edge = reached.column_edge;
            AnswerRow {
                distance: reached.distance,
                table: labeller.label(Role::Dataset, reached.subject.table),
                extent: Extent::of(reached, subject),
                usage: edge.map(|edge| edge.usage),
                is_derived: edge.is_some_and(|edge| graph.lineage.columns[edge].0),
                job: labeller.label(Role::Job, reached.job),
                job_status: job
                    .map(|number| Status::of(&graph.nodes[number]))
                    .unwrap_or_default(),
            }
        };
        let is_a_source =
            direction == Direction::Upstream && subject.column.is_none() && reached.is_empty();
        Self {
            table: labeller.label(Role::Dataset, subject.table),
            column: subject.column.map(String::from),
            direction,
            rows: reached.iter().map(row).collect(),
            writers: if is_a_source {
                jobs_upstream(graph, subject.table)
            } else {
                Vec::new()
            },
        }
    }
}

impl Extent {
    fn of(reached: &Reached<'_>, question: Subject<'_>) -> Self {
        match reached.subject.column {
            Some(column) => Self::Column(column.to_owned()),
            None if question.column.is_none() => Self::Table,
            None if reached.column_edge.is_some() => Self::Rows,
            None => Self::AnyColumn,
        }
    }
}

fn jobs_upstream(graph: &Graph<'_>, table: &Name) -> Vec<Name> {
    let start = graph.number(Role::Dataset, table);
    graph
        .reach(start.as_slice(), Direction::Upstream)
        .into_iter()
        .map(|number| &graph.nodes[number])
        .filter(|node| node.role == Role::Job)
        .map(|node| node.name.clone())
        .collect()
}
