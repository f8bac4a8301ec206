//! Which nodes to show first, where there is no room for all.

use std::cmp::Reverse;

use super::{Direction, Graph, Role};
use crate::analysis::Job;

/// Of the focus's relatives on each side, how many come before the rest of the graph.
const NEAREST: usize = 60;

impl Graph<'_> {
    /// Every node: the focus, then what is near it, then the jobs and the rest, the slowest first. `jobs` has the most
    /// urgent first.
    pub fn nodes_by_interest(&self, jobs: &[&Job<'_>]) -> Vec<usize> {
        let Some(focus) = self.focus(jobs) else {
            return Vec::new();
        };
        let mut numbers = vec![focus];
        for direction in Direction::BOTH {
            numbers.extend(self.reach(&[focus], direction).into_iter().take(NEAREST));
        }
        let mut all: Vec<usize> = (0..self.nodes.len()).collect();
        all.sort_by_key(|&number| {
            let node = &self.nodes[number];
            (node.role != Role::Job, Reverse(node.time_ns()))
        });
        numbers.extend(all);

        let mut is_listed = vec![false; self.nodes.len()];
        numbers.retain(|&number| !std::mem::replace(&mut is_listed[number], true));
        numbers
    }

    /// A table that a finding is about, or else a job that failed, or else the slowest.
    fn focus(&self, jobs: &[&Job<'_>]) -> Option<usize> {
        let table_of_finding = jobs
            .iter()
            .flat_map(|job| &job.diagnosis.findings)
            .find_map(|finding| self.table(finding.subject.table()?));
        table_of_finding
            .or_else(|| (0..self.nodes.len()).min_by_key(|&number| Reverse(self.interest(number))))
    }

    fn interest(&self, number: usize) -> Interest {
        let node = &self.nodes[number];
        Interest {
            has_neighbours: !node.is_isolated(),
            has_failed: node.failures() > 0,
            is_job: node.role == Role::Job,
            time_ns: node.time_ns(),
        }
    }
}

/// An earlier field outweighs all the later ones.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Interest {
    has_neighbours: bool,
    has_failed: bool,
    is_job: bool,
    time_ns: Option<u64>,
}
