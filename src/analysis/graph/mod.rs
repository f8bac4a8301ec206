//! The lineage as one graph of jobs, tasks and datasets, with the time on it.

mod columns;
mod layers;

use std::collections::{BTreeMap, BTreeSet};

pub use columns::{Reached, Selection};
pub use layers::Place;

use super::{Job, Latency};
use crate::model::{Derived, ENGINE_NAMESPACE, JobFacts, Kind, Lineage, Merge, Name};
use crate::summary::Outcomes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Job,
    /// Its namespace is its job's id.
    Task,
    Dataset,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Job => "job",
            Self::Task => "task",
            Self::Dataset => "dataset",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Upstream,
    Downstream,
}

pub struct Node<'a> {
    pub role: Role,
    pub name: Name,
    /// For a job of OpenLineage or of SQL.
    pub runs: Option<&'a JobFacts>,
    /// For what StainTrace timed. Where several jobs write a table, the one with the highest p99.
    pub rows: Option<(Latency, Outcomes)>,
    /// By [`Direction`], the neighbours in their order.
    pub neighbours: [Vec<usize>; 2],
}

impl Node<'_> {
    pub fn failures(&self) -> u64 {
        self.runs.map_or(0, |it| it.failed) + self.rows.map_or(0, |(_, outcomes)| outcomes.errors())
    }

    /// The p99 of its rows, or the mean of its runs.
    pub fn time_ns(&self) -> Option<u64> {
        self.rows
            .map(|(latency, _)| latency.p99_ns)
            .or_else(|| self.runs?.sum_ns.checked_div(self.runs?.timed))
    }
}

pub struct Graph<'a> {
    pub lineage: &'a Lineage,
    pub nodes: Vec<Node<'a>>,
    pub edges: BTreeMap<(usize, usize), Derived>,
    positions: BTreeMap<(Role, Name), usize>,
    /// The dataset that each of StainTrace's tables is.
    tables: BTreeMap<&'a str, usize>,
}

impl<'a> Graph<'a> {
    pub fn of(lineage: &'a Lineage, jobs: &[Job<'a>]) -> Self {
        let mut graph = Self {
            lineage,
            nodes: Vec::new(),
            edges: BTreeMap::new(),
            positions: BTreeMap::new(),
            tables: BTreeMap::new(),
        };
        lineage
            .datasets
            .keys()
            .for_each(|name| _ = graph.node(Role::Dataset, name));
        for (name, facts) in &lineage.jobs {
            let job = graph.node(Role::Job, name);
            graph.nodes[job].runs = Some(facts);
            for (dataset, &derived) in &facts.inputs {
                let edge = (graph.node(Role::Dataset, dataset), job);
                graph.edges.insert(edge, derived);
            }
            for (dataset, &derived) in &facts.outputs {
                let edge = (job, graph.node(Role::Dataset, dataset));
                graph.edges.insert(edge, derived);
            }
        }
        if jobs.first().is_some_and(|job| job.kind == Kind::Staintrace) {
            let mut by_last_part = BTreeMap::<String, Vec<&Name>>::new();
            lineage.datasets.keys().for_each(|it| {
                by_last_part
                    .entry(Name::last_part(&it.name))
                    .or_default()
                    .push(it)
            });
            jobs.iter()
                .for_each(|job| graph.add_traced(job, &by_last_part));
        }
        for &(from, to) in graph.edges.keys() {
            graph.nodes[from].neighbours[Direction::Downstream as usize].push(to);
            graph.nodes[to].neighbours[Direction::Upstream as usize].push(from);
        }
        graph
    }

    fn node(&mut self, role: Role, name: &Name) -> usize {
        *self
            .positions
            .entry((role, name.clone()))
            .or_insert_with(|| {
                self.nodes.push(Node {
                    role,
                    name: name.clone(),
                    runs: None,
                    rows: None,
                    neighbours: Default::default(),
                });
                self.nodes.len() - 1
            })
    }

    fn timed_node(
        &mut self,
        role: Role,
        name: &Name,
        latency: Option<Latency>,
        outcomes: Outcomes,
    ) -> usize {
        let index = self.node(role, name);
        let rows = &mut self.nodes[index].rows;
        *rows = rows
            .iter()
            .copied()
            .chain(latency.map(|it| (it, outcomes)))
            .max_by_key(|(latency, _)| latency.p99_ns);
        index
    }

    fn add_traced(&mut self, job: &Job<'a>, datasets: &BTreeMap<String, Vec<&Name>>) {
        let own = self.timed_node(
            Role::Job,
            &Name::new(ENGINE_NAMESPACE, job.id),
            job.scope.end_to_end,
            job.scope.outcomes,
        );
        let mut tasks = BTreeMap::new();
        for task in &job.tasks {
            let node = self.timed_node(
                Role::Task,
                &Name::new(job.id, &task.key.to_string()),
                task.latency,
                task.group.outcomes,
            );
            self.edges.insert((own, node), Derived(false));
            tasks.insert(*task.key, node);
        }
        for table in &job.tables {
            let others = datasets
                .get(&Name::last_part(table.key))
                .into_iter()
                .flatten()
                .filter(|it| &*it.namespace != ENGINE_NAMESPACE);
            let name = match Name::closest(table.key, others.copied())[..] {
                [only] => only.clone(),
                _ => Name::new(ENGINE_NAMESPACE, table.key),
            };
            let node = self.timed_node(Role::Dataset, &name, table.latency, table.group.outcomes);
            self.tables.insert(table.key, node);
        }
        for &(task, table) in &job.tasks_of_tables {
            if let (Some(&task), Some(&table)) = (tasks.get(&task), self.tables.get(table)) {
                self.edges
                    .entry((task, table))
                    .or_default()
                    .merge(&Derived(false));
            }
        }
    }

    pub fn position(&self, role: Role, name: &Name) -> Option<usize> {
        self.positions.get(&(role, name.clone())).copied()
    }

    pub fn table(&self, name: &str) -> Option<usize> {
        self.tables.get(name).copied()
    }

    /// The other nodes that way, the nearest first, each with the node that it was reached from.
    pub fn reach(&self, starts: &[usize], direction: Direction) -> Vec<(usize, usize)> {
        let (mut seen, mut found) = (
            BTreeSet::from_iter(starts.iter().copied()),
            Vec::from_iter(starts.iter().map(|&it| (it, it))),
        );
        let mut next = 0;
        while let Some(&(node, _)) = found.get(next) {
            let new = self.nodes[node].neighbours[direction as usize]
                .iter()
                .filter(|&&it| seen.insert(it));
            found.extend(new.map(|&it| (it, node)));
            next += 1;
        }
        found.split_off(starts.len())
    }

    /// A job's inputs or outputs, through its tasks where it has any.
    pub fn datasets_beside(&self, job: usize, direction: Direction) -> BTreeSet<usize> {
        let beside = |node: usize| {
            self.nodes[node].neighbours[direction as usize]
                .iter()
                .copied()
        };
        let through_tasks = beside(job)
            .filter(|&it| self.nodes[it].role == Role::Task)
            .flat_map(beside);
        beside(job)
            .filter(|&it| self.nodes[it].role == Role::Dataset)
            .chain(through_tasks)
            .collect()
    }

    /// The names of the datasets that depend on these nodes, the nearest first.
    pub fn datasets_downstream(&self, starts: &[usize]) -> Vec<String> {
        let nodes = self
            .reach(starts, Direction::Downstream)
            .into_iter()
            .map(|(node, _)| &self.nodes[node]);
        nodes
            .filter(|node| node.role == Role::Dataset)
            .map(|node| node.name.name.to_string())
            .collect()
    }

    /// The same for the job of that name, in any namespace.
    pub fn downstream_of_job(&self, name: &str) -> Vec<String> {
        let namesakes = self
            .positions
            .range((Role::Job, Name::new("", name))..)
            .take_while(|((role, it), _)| *role == Role::Job && &*it.name == name);
        self.datasets_downstream(&Vec::from_iter(namesakes.map(|(_, &node)| node)))
    }
}
