//! Questions: what is upstream or downstream of a table or a column.

use std::collections::{BTreeMap, BTreeSet};

use super::{Direction, Graph, Role};
use crate::model::{ColumnEdge, Name, TableEdge};

/// A table, or one of its columns.
pub type Subject<'a> = (&'a Name, Option<&'a str>);

/// A step away from what was asked about.
pub struct Reached<'a> {
    pub subject: Subject<'a>,
    pub distance: usize,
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

    /// Each dataset's columns: those of its schema, and then the others that an edge names.
    pub fn columns(&self) -> BTreeMap<&Name, Vec<&str>> {
        let schemas = self
            .lineage
            .datasets
            .iter()
            .flat_map(|(name, schema)| schema.0.iter().map(move |it| (name, &**it)));
        let of_edges = self.lineage.columns.keys().flat_map(|edge| {
            edge.to_column
                .as_deref()
                .map(|it| (&edge.to, it))
                .into_iter()
                .chain([(&edge.from, &*edge.from_column)])
        });
        let (mut columns, mut seen) = (
            BTreeMap::<&Name, Vec<&str>>::new(),
            foldhash::HashSet::default(),
        );
        schemas
            .chain(of_edges)
            .filter(|&it| seen.insert(it))
            .for_each(|(name, column)| columns.entry(name).or_default().push(column));
        columns
    }

    /// `TABLE` or `TABLE.COLUMN`, where the table may leave out its first qualifiers.
    pub fn find(&self, written: &str, namespace: Option<&str>) -> Result<Subject<'_>, String> {
        let datasets = || {
            let datasets = self
                .nodes
                .iter()
                .filter(|node| node.role == Role::Dataset)
                .map(|node| &node.name);
            datasets.filter(|it| namespace.is_none_or(|wanted| wanted == &*it.namespace))
        };
        let tables = |written: &str| {
            Vec::from_iter(
                Name::closest(written, datasets())
                    .into_iter()
                    .filter(|it| it.name.len() >= written.len()),
            )
        };
        let (columns, mut found) = (
            self.columns(),
            Vec::from_iter(tables(written).into_iter().map(|it| (it, None))),
        );
        for (at, _) in written
            .rmatch_indices('.')
            .filter(|_| tables(written).is_empty())
        {
            for table in tables(&written[..at]) {
                let column = columns
                    .get(table)
                    .into_iter()
                    .flatten()
                    .find(|it| it.eq_ignore_ascii_case(&written[at + 1..]));
                found.extend(column.map(|&column| (table, Some(column))));
            }
        }
        match found[..] {
            [only] => Ok(only),
            [] => {
                let of_columns = columns
                    .iter()
                    .flat_map(|(table, all)| all.iter().map(|it| format!("{}.{it}", table.name)));
                Err(crate::analysis::nothing_matches(
                    "table or column",
                    written,
                    datasets().map(|it| it.name.to_string()).chain(of_columns),
                ))
            }
            _ => {
                let names = Vec::from_iter(
                    found
                        .iter()
                        .take(10)
                        .map(|(it, _)| format!("{} in {}", it.name, it.namespace)),
                );
                Err(format!(
                    "\"{written}\" could be {}; give the whole name, or --namespace",
                    names.join(", or ")
                ))
            }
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
        let is_downstream = direction == Direction::Downstream;
        let ends = |from, to| {
            if is_downstream {
                (from, to)
            } else {
                (to, from)
            }
        };
        let mut steps =
            BTreeMap::<Subject<'g>, Vec<(Subject<'g>, Result<&ColumnEdge, &TableEdge>)>>::new();
        let described =
            BTreeSet::from_iter(self.lineage.columns.keys().map(|it| (&it.from, &it.to)));
        let mut of_tables = BTreeMap::<&Name, Vec<_>>::new();
        for edge in self.lineage.edges.keys() {
            let (near, far) = ends((&edge.from, None), (&edge.to, None));
            of_tables.entry(near.0).or_default().push((far, edge));
        }
        for edge in self.lineage.columns.keys().filter(|_| start.1.is_some()) {
            let (near, far) = ends(
                (&edge.from, Some(&*edge.from_column)),
                (&edge.to, edge.to_column.as_deref()),
            );
            steps.entry(near).or_default().push((far, Ok(edge)));
        }
        let (mut reached, mut seen, mut frontier, mut distance) =
            (Vec::new(), BTreeSet::from([start]), vec![start], 0);
        while !frontier.is_empty() {
            distance += 1;
            // Upstream, a column also depends on what decides its table's rows.
            let nears = frontier.iter().flat_map(|&(table, column)| {
                [
                    Some((table, column)),
                    (!is_downstream).then_some((table, None)),
                ]
            });
            let mut found: Vec<_> = nears
                .flatten()
                .filter_map(|near| steps.remove(&near))
                .flatten()
                .collect();
            for (table, column) in &frontier {
                let is_open = |edge: &TableEdge| {
                    column.is_none() || !described.contains(&(&edge.from, &edge.to))
                };
                let taken = of_tables.get_mut(table).into_iter().flat_map(|edges| {
                    edges
                        .extract_if(.., |(_, edge)| is_open(edge))
                        .collect::<Vec<_>>()
                });
                found.extend(taken.map(|(far, edge)| (far, Err(edge))));
            }
            found.sort_by_key(|(far, edge)| (edge.is_ok_and(|it| !it.usage.is_direct()), *far));
            frontier.clear();
            for (subject, edge) in found {
                let (from, to, job) = edge.map_or_else(
                    |it| (&it.from, &it.to, &it.job),
                    |it| (&it.from, &it.to, &it.job),
                );
                let table_edge = self.lineage.edges.get_key_value(&TableEdge {
                    from: from.clone(),
                    to: to.clone(),
                    job: job.clone(),
                });
                selection.edges.extend(table_edge.map(|(edge, _)| edge));
                selection.columns.extend(edge.ok());
                selection.nodes.extend(
                    [
                        self.position(Role::Job, job),
                        self.position(Role::Dataset, subject.0),
                    ]
                    .into_iter()
                    .flatten(),
                );
                if seen.insert(subject) {
                    frontier.push(subject);
                    reached.push(Reached {
                        subject,
                        distance,
                        job,
                        column_edge: edge.ok(),
                    });
                }
            }
        }
        selection
            .nodes
            .extend(self.position(Role::Dataset, start.0));
        if start.1.is_none() {
            let is_selected = |it: &&ColumnEdge| {
                selection.edges.contains(&TableEdge {
                    from: it.from.clone(),
                    to: it.to.clone(),
                    job: it.job.clone(),
                })
            };
            let columns: Vec<_> = self.lineage.columns.keys().filter(is_selected).collect();
            selection.columns.extend(columns);
        }
        reached
    }
}
