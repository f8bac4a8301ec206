//! The lineage graph, and answers about it.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::table;
use crate::analysis::graph::{Direction, Graph, Reached, Role};
use crate::model::{Lineage, Name};
use crate::render::words::{self, Lang};
use crate::render::{text, units};

const LISTED: usize = 50;

/// Gives a name its namespace only where another has the same name.
pub struct Namer<'a>(BTreeMap<(Role, &'a str), usize>);

impl<'a> Namer<'a> {
    pub fn of(graph: &'a Graph<'_>) -> Self {
        let mut counts = BTreeMap::new();
        graph
            .nodes
            .iter()
            .for_each(|node| *counts.entry((node.role, &*node.name.name)).or_default() += 1);
        Self(counts)
    }

    fn name(&self, role: Role, name: &Name, column: Option<&str>) -> String {
        let own = column
            .into_iter()
            .fold(text::path(&name.name), |table, column| {
                format!("{table}.{}", text::name(column))
            });
        if self.0.get(&(role, &*name.name)) > Some(&1) {
            format!("{own} [{}]", text::name(&name.namespace))
        } else {
            own
        }
    }
}

fn mark(derived: bool) -> &'static str {
    if derived { " (derived)" } else { "" }
}

/// Each job with what it reads and writes, from the sources on.
pub fn graph(graph: &Graph<'_>) -> String {
    let (namer, places, lineage) = (Namer::of(graph), graph.places(), graph.lineage);
    let count = |role| graph.nodes.iter().filter(|node| node.role == role).count() as u64;
    let mut out = format!(
        "{} and {}\n",
        units::counted(count(Role::Job), "job"),
        units::counted(count(Role::Dataset), "dataset")
    );
    let mut columns = BTreeMap::<_, BTreeMap<_, Vec<String>>>::new();
    for (edge, derived) in &lineage.columns {
        let source = format!(
            "{} ({}{})",
            namer.name(Role::Dataset, &edge.from, Some(&edge.from_column)),
            edge.usage.name(),
            if derived.0 { ", derived" } else { "" }
        );
        columns
            .entry((&edge.job, &edge.to))
            .or_default()
            .entry((edge.to_column.is_none(), edge.to_column.as_deref()))
            .or_default()
            .push(source);
    }
    let mut order = Vec::from_iter(0..graph.nodes.len());
    order.sort_by_key(|&node| (places[node].layer, places[node].rank));
    for index in order {
        let node = &graph.nodes[index];
        if node.role == Role::Dataset && node.neighbours.iter().all(Vec::is_empty) {
            _ = writeln!(
                out,
                "\n{}  No job reads or writes it.",
                namer.name(node.role, &node.name, None)
            );
        }
        if node.role != Role::Job {
            continue;
        }
        _ = writeln!(
            out,
            "\n{}",
            format!(
                "job {}  {}",
                namer.name(node.role, &node.name, None),
                words::graph::figures(node, Lang::English)
            )
            .trim_end()
        );
        for (verb, direction) in [
            ("reads ", Direction::Upstream),
            ("writes", Direction::Downstream),
        ] {
            for other in graph.datasets_beside(index, direction) {
                let edge = if direction == Direction::Upstream {
                    (other, index)
                } else {
                    (index, other)
                };
                let (dataset, derived) = (
                    &graph.nodes[other],
                    graph.edges.get(&edge).is_some_and(|it| it.0),
                );
                let line = format!(
                    "  {verb} {}{}  {}",
                    namer.name(dataset.role, &dataset.name, None),
                    mark(derived),
                    words::graph::brief(dataset, Lang::English)
                );
                _ = writeln!(out, "{}", line.trim_end());
                let of_output = columns
                    .get(&(&node.name, &dataset.name))
                    .filter(|_| direction == Direction::Downstream);
                for ((_, column), sources) in of_output.into_iter().flatten() {
                    _ = writeln!(
                        out,
                        "    {} <- {}",
                        column.map_or("(its rows)".to_owned(), text::name),
                        sources.join(", ")
                    );
                }
            }
        }
    }
    if lineage.untimed_runs > 0 {
        let rows = lineage.untimed.iter().rev().take(LISTED).map(|it| {
            [
                text::name(&it.job.name),
                it.run.clone(),
                units::time(it.time_ns),
                text::printable(&it.reason),
                place(&it.file, it.line),
            ]
        });
        _ = write!(
            out,
            "\nRuns that are not timed: {}\n{}",
            units::count(lineage.untimed_runs),
            table(&["<job", "<run", "<seen", "<why", "<file"], rows)
        );
    }
    out
}

pub fn answer(
    graph: &Graph<'_>,
    (subject, column): (&Name, Option<&str>),
    direction: Direction,
    reached: &[Reached<'_>],
) -> String {
    let (namer, way) = (
        Namer::of(graph),
        if direction == Direction::Upstream {
            "upstream"
        } else {
            "downstream"
        },
    );
    let name = namer.name(Role::Dataset, subject, column);
    let writers = graph
        .position(Role::Dataset, subject)
        .filter(|_| direction == Direction::Upstream && reached.is_empty());
    let writers = writers
        .into_iter()
        .flat_map(|it| graph.reach(&[it], direction))
        .map(|(it, _)| &graph.nodes[it])
        .filter(|it| it.role == Role::Job);
    if reached.is_empty() {
        let writers = String::from_iter(
            writers
                .filter(|_| column.is_none())
                .map(|job| format!(" Job {} writes it.", text::name(&job.name.name))),
        );
        return format!(
            "No {} is known to be {way} of {name}.{writers}\n",
            if column.is_some() { "column" } else { "table" }
        );
    }
    let rows = reached.iter().map(|it| {
        let job = graph
            .position(Role::Job, it.job)
            .map(|job| words::graph::brief(&graph.nodes[job], Lang::English));
        let whole = match (column, it.subject.1, it.column_edge) {
            (Some(_), None, Some(_)) => " (its rows)",
            (Some(_), None, None) => " (any column)",
            _ => "",
        };
        let usage = it.column_edge.map(|edge| {
            format!(
                "{}{}",
                edge.usage.name(),
                mark(graph.lineage.columns[edge].0)
            )
        });
        [
            it.distance.to_string(),
            namer.name(Role::Dataset, it.subject.0, it.subject.1) + whole,
            usage.unwrap_or_default(),
            namer.name(Role::Job, it.job, None),
            job.unwrap_or_default(),
        ]
    });
    let headings = if column.is_some() {
        ["steps", "<column", "<use", "<through job", "<"]
    } else {
        ["steps", "<table", "<", "<through job", "<"]
    };
    format!(
        "{} {way} of {name}:\n{}",
        units::count(reached.len() as u64),
        table(&headings, rows)
    )
}

pub fn unresolved(lineage: &Lineage) -> String {
    let lines = lineage.unresolved.iter().take(LISTED).map(|it| {
        format!(
            "  {}: {}: {}\n",
            place(&it.file, it.line),
            text::name(&it.job.name),
            text::clipped(&it.cause, 400)
        )
    });
    match lineage.unresolved.len() {
        0 => String::new(),
        count => format!(
            "\nNot resolved in SQL: {}\n{}",
            units::count(count as u64),
            String::from_iter(lines)
        ),
    }
}

fn place(file: &str, line: Option<u64>) -> String {
    line.into_iter()
        .fold(text::path(file), |file, line| format!("{file}:{line}"))
}
