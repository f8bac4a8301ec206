//! What is upstream or downstream of a table or a column.

use std::collections::{BTreeMap, BTreeSet};

use super::{Direction, Graph, Role, Subject};
use crate::model::{ColumnEdge, Lineage, Name, TableEdge};

/// A table or a column that lies some steps away from what was asked about.
pub struct Reached<'a> {
    pub subject: Subject<'a>,
    pub distance: usize,
    /// The job of the last step, and its edge if it joins columns.
    pub job: &'a Name,
    pub column_edge: Option<&'a ColumnEdge>,
}

/// A part of the lineage, or all of it.
#[derive(Default)]
pub struct Selection<'a> {
    pub edges: BTreeSet<&'a TableEdge>,
    pub columns: BTreeSet<&'a ColumnEdge>,
    pub nodes: BTreeSet<usize>,
}

impl Graph<'_> {
    pub fn everything(&self) -> Selection<'_> {
        Selection {
            edges: self.lineage.edges.keys().collect(),
            columns: self.lineage.columns.keys().collect(),
            nodes: (0..self.nodes.len()).collect(),
        }
    }

    /// Adds what lies that way to the selection, and returns it, the nearest first. A column that decides a table's rows
    /// leads to the whole table, and on from there; and so does a job that does not say where its columns come from.
    pub fn follow<'g>(
        &'g self,
        start: Subject<'g>,
        direction: Direction,
        selection: &mut Selection<'g>,
    ) -> Vec<Reached<'g>> {
        let mut steps = UntakenSteps::of(self.lineage, start, direction);
        let mut reached = Vec::new();
        let mut seen = BTreeSet::from([start]);
        let mut frontier = vec![start];
        let mut distance = 0;
        while !frontier.is_empty() {
            distance += 1;
            for step in steps.take_from(&std::mem::take(&mut frontier)) {
                self.select_step(&step, selection);
                if seen.insert(step.target) {
                    frontier.push(step.target);
                    reached.push(Reached {
                        subject: step.target,
                        distance,
                        job: step.job(),
                        column_edge: step.column_edge(),
                    });
                }
            }
        }
        let start_node = self.number(Role::Dataset, start.table);
        selection.nodes.extend(start_node);
        if start.column.is_none() {
            self.select_columns_of_tables(selection);
        }
        reached
    }

    fn select_step<'g>(&'g self, step: &Step<'g>, selection: &mut Selection<'g>) {
        match step.along {
            Along::Tables(edge) => {
                selection.edges.insert(edge);
            }
            Along::Columns(edge) => {
                selection.columns.insert(edge);
                let known = self.lineage.edges.get_key_value(&edge.between_tables());
                selection.edges.extend(known.map(|(tables, _)| tables));
            }
        }
        selection.nodes.extend(self.number(Role::Job, step.job()));
        let dataset = self.number(Role::Dataset, step.target.table);
        selection.nodes.extend(dataset);
    }

    fn select_columns_of_tables<'g>(&'g self, selection: &mut Selection<'g>) {
        for edge in self.lineage.columns.keys() {
            if selection.edges.contains(&edge.between_tables()) {
                selection.columns.insert(edge);
            }
        }
    }
}

struct Step<'a> {
    target: Subject<'a>,
    along: Along<'a>,
}

#[derive(Clone, Copy)]
enum Along<'a> {
    Tables(&'a TableEdge),
    Columns(&'a ColumnEdge),
}

impl<'a> Step<'a> {
    fn job(&self) -> &'a Name {
        match self.along {
            Along::Tables(edge) => &edge.job,
            Along::Columns(edge) => &edge.job,
        }
    }

    fn column_edge(&self) -> Option<&'a ColumnEdge> {
        match self.along {
            Along::Tables(_) => None,
            Along::Columns(edge) => Some(edge),
        }
    }

    fn is_indirect(&self) -> bool {
        self.column_edge()
            .is_some_and(|edge| !edge.usage.is_direct())
    }
}

/// The steps in one direction, by where they start. Each is taken once.
struct UntakenSteps<'a> {
    direction: Direction,
    between_tables: BTreeMap<Subject<'a>, Vec<Step<'a>>>,
    between_columns: BTreeMap<Subject<'a>, Vec<Step<'a>>>,
    /// The pairs of an input and an output that column edges join.
    described: BTreeSet<(&'a Name, &'a Name)>,
}

impl<'a> UntakenSteps<'a> {
    fn of(lineage: &'a Lineage, start: Subject<'a>, direction: Direction) -> Self {
        let mut steps = Self {
            direction,
            between_tables: BTreeMap::new(),
            between_columns: BTreeMap::new(),
            described: BTreeSet::new(),
        };
        for edge in lineage.edges.keys() {
            let from = Subject::whole(&edge.from);
            let to = Subject::whole(&edge.to);
            steps.add(from, to, Along::Tables(edge));
        }
        // A question about a whole table never comes down to columns.
        if start.column.is_none() {
            return steps;
        }
        for edge in lineage.columns.keys() {
            let from = Subject {
                table: &edge.from,
                column: Some(&edge.from_column),
            };
            let to = Subject {
                table: &edge.to,
                column: edge.to_column.as_deref(),
            };
            steps.add(from, to, Along::Columns(edge));
            steps.described.insert((&edge.from, &edge.to));
        }
        steps
    }

    fn add(&mut self, from: Subject<'a>, to: Subject<'a>, along: Along<'a>) {
        let steps = match along {
            Along::Tables(_) => &mut self.between_tables,
            Along::Columns(_) => &mut self.between_columns,
        };
        let mut add = |start, target| steps.entry(start).or_default().push(Step { target, along });
        match self.direction {
            Direction::Upstream => add(to, from),
            Direction::Downstream => add(from, to),
        }
    }

    /// Those that carry a value come first.
    fn take_from(&mut self, frontier: &[Subject<'a>]) -> Vec<Step<'a>> {
        let mut taken = Vec::new();
        for subject in frontier {
            taken.extend(self.between_columns.remove(subject).unwrap_or_default());
            // Upstream, a column also depends on what decides its table's rows.
            if self.direction == Direction::Upstream {
                let rows = Subject::whole(subject.table);
                taken.extend(self.between_columns.remove(&rows).unwrap_or_default());
            }
        }
        for subject in frontier {
            let Some(steps) = self.between_tables.get_mut(&Subject::whole(subject.table)) else {
                continue;
            };
            // From a column, a step to a whole table is taken only where nothing says more.
            let is_described = |step: &Step<'a>| match step.along {
                Along::Tables(edge) => self.described.contains(&(&edge.from, &edge.to)),
                Along::Columns(_) => true,
            };
            taken.extend(
                steps.extract_if(.., |step| subject.column.is_none() || !is_described(step)),
            );
        }
        taken.sort_by_key(|step| (step.is_indirect(), step.target));
        taken
    }
}
