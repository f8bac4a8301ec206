//! The datasets that depend on what a finding blames.

use std::collections::VecDeque;

use foldhash::HashSet;

use super::Graph;
use crate::diagnosis::Upstream;
use crate::model::{Name, TableEdge};

impl Graph<'_> {
    /// The nearest first. A chain of jobs can be long, so they are found only as they are asked for.
    pub fn datasets_downstream(&self, of: &Upstream) -> impl Iterator<Item = &Name> + use<'_> {
        let (table, outputs) = match of {
            Upstream::Table(table) => (self.table(table), Vec::new()),
            Upstream::Job(job) => {
                let jobs = self.jobs_named(job).into_iter();
                (
                    None,
                    jobs.flat_map(|job| self.nodes[job].downstream.clone())
                        .collect(),
                )
            }
        };
        let starts = table
            .into_iter()
            .chain(outputs)
            .map(|number| &self.nodes[number].name);
        let mut seen = HashSet::default();
        let mut waiting: VecDeque<&Name> = starts.filter(|&name| seen.insert(name)).collect();
        let reached = std::iter::from_fn(move || {
            let dataset = waiting.pop_front()?;
            waiting.extend(self.made_from(dataset).filter(|&name| seen.insert(name)));
            Some(dataset)
        });
        // A table does not depend on itself.
        reached.skip(usize::from(table.is_some()))
    }

    fn made_from<'g>(&'g self, dataset: &'g Name) -> impl Iterator<Item = &'g Name> {
        let least = Name::new("", "");
        let first = TableEdge {
            from: dataset.clone(),
            to: least.clone(),
            job: least,
        };
        let edges = self.lineage.edges.range(first..).map(|(edge, _)| edge);
        edges
            .take_while(move |edge| edge.from == *dataset)
            .map(|edge| &edge.to)
    }
}
