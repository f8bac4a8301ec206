//! Joins the lineage that events and SQL describe with the tasks and tables that records show.

use std::collections::BTreeMap;

use super::{Edge, Graph, Node, Role, Rows};
use crate::analysis::{Job, Latency};
use crate::model::{Derived, JOB_NAMESPACE, Lineage, Merge, Name};
use crate::summary::Group;

/// For the node of each traced table: the jobs that write it, by id, with their rows of it.
type Writers<'a> = BTreeMap<usize, Vec<(&'a str, &'a Group)>>;

impl<'a> Graph<'a> {
    pub fn of(lineage: &'a Lineage, jobs: &[Job<'a>]) -> Self {
        let mut graph = Self {
            lineage,
            nodes: Vec::new(),
            edges: BTreeMap::new(),
            numbers: BTreeMap::new(),
            tables: BTreeMap::new(),
        };
        graph.add_lineage();
        let mut known_datasets = None;
        let mut writers = Writers::new();
        for job in jobs.iter().filter(|job| !job.tasks.is_empty()) {
            let known = known_datasets.get_or_insert_with(|| KnownDatasets::of(lineage));
            graph.add_tasks_and_tables(job, known, &mut writers);
        }
        for (node, writers) in writers.iter().filter(|(_, writers)| writers.len() > 1) {
            graph.nodes[*node].share_between(writers);
        }
        for edge in graph.edges.keys() {
            graph.nodes[edge.from].downstream.push(edge.to);
            graph.nodes[edge.to].upstream.push(edge.from);
        }
        graph
    }

    fn add_lineage(&mut self) {
        let lineage = self.lineage;
        for name in lineage.datasets.keys() {
            self.add_node(Role::Dataset, name);
        }
        for (name, facts) in &lineage.jobs {
            let job = self.add_node(Role::Job, name);
            self.nodes[job].runs = Some(facts);
            for (dataset, &derived) in &facts.inputs {
                let input = self.add_node(Role::Dataset, dataset);
                self.add_edge(input, job, derived);
            }
            for (dataset, &derived) in &facts.outputs {
                let output = self.add_node(Role::Dataset, dataset);
                self.add_edge(job, output, derived);
            }
        }
    }

    fn add_tasks_and_tables(
        &mut self,
        job: &Job<'a>,
        known: &KnownDatasets<'_>,
        writers: &mut Writers<'a>,
    ) {
        let job_node = self.add_node(Role::Job, &Name::new(JOB_NAMESPACE, job.id));
        self.nodes[job_node].rows = Rows::of(job.scope.end_to_end, &job.scope.outcomes);

        let mut task_nodes = BTreeMap::new();
        for task in &job.tasks {
            let node = self.add_node(Role::Task, &Name::new(job.id, &task.key.to_string()));
            self.nodes[node].rows = Rows::of(task.latency, &task.group.outcomes);
            self.add_edge(job_node, node, Derived(false));
            task_nodes.insert(*task.key, node);
        }
        for table in &job.tables {
            let node = self.add_node(Role::Dataset, &known.dataset_for(table.key));
            self.nodes[node].rows = Rows::of(table.latency, &table.group.outcomes);
            writers.entry(node).or_default().push((job.id, table.group));
            self.tables.insert(table.key, node);
        }
        for &(task, table) in &job.tasks_of_tables {
            if let Some(&task_node) = task_nodes.get(&task)
                && let Some(table_node) = self.table(table)
            {
                self.add_edge(task_node, table_node, Derived(false));
            }
        }
    }

    /// Returns the node's number, whether or not it was there before.
    fn add_node(&mut self, role: Role, name: &Name) -> usize {
        let number = self.numbers.entry((role, name.clone()));
        *number.or_insert_with(|| {
            self.nodes.push(Node {
                role,
                name: name.clone(),
                runs: None,
                rows: None,
                rows_by_job: Vec::new(),
                upstream: Vec::new(),
                downstream: Vec::new(),
            });
            self.nodes.len() - 1
        })
    }

    fn add_edge(&mut self, from: usize, to: usize, derived: Derived) {
        self.edges.insert(Edge { from, to }, derived);
    }
}

impl<'a> Node<'a> {
    fn share_between(&mut self, writers: &[(&'a str, &Group)]) {
        let rows_of = |group: &Group| Rows::of(Latency::of(&group.end_to_end), &group.outcomes);
        let mut all = Group::default();
        for &(job, group) in writers {
            all.outcomes.merge(&group.outcomes);
            all.end_to_end.merge(&group.end_to_end);
            self.rows_by_job
                .extend(rows_of(group).map(|rows| (job, rows)));
        }
        self.rows = rows_of(&all);
    }
}

/// The datasets that a traced table could be, by the last part of their names.
struct KnownDatasets<'a>(BTreeMap<String, Vec<&'a Name>>);

impl<'a> KnownDatasets<'a> {
    fn of(lineage: &'a Lineage) -> Self {
        let mut by_last_part = BTreeMap::<String, Vec<&Name>>::new();
        for dataset in lineage.datasets.keys() {
            if &*dataset.namespace != JOB_NAMESPACE {
                let last_part = Name::last_part(&dataset.name);
                by_last_part.entry(last_part).or_default().push(dataset);
            }
        }
        Self(by_last_part)
    }

    /// The one dataset that has the table's name, or else a dataset of the table's own.
    fn dataset_for(&self, table: &str) -> Name {
        let candidates = self.0.get(&Name::last_part(table)).into_iter().flatten();
        match Name::closest(table, candidates.copied())[..] {
            [only] => only.clone(),
            _ => Name::new(JOB_NAMESPACE, table),
        }
    }
}
