//! Which datasets lie on each side of a node, and how many, for a page that holds only a part of the graph.

use std::collections::{BTreeMap, BTreeSet};

use super::{Direction, Edge, Graph, Role};

/// For each job in which not every input feeds every output: the pairs of datasets that do.
pub type Feeds = BTreeMap<usize, BTreeSet<Edge>>;

/// Counting for every node of a long chain takes the square of its length, so it stops after this many edges.
const MOST_STEPS: usize = 4_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Relatives {
    pub datasets_upstream: usize,
    pub datasets_downstream: usize,
}

impl Graph<'_> {
    pub fn feeds(&self) -> Feeds {
        let mut feeds = BTreeMap::<usize, Vec<Edge>>::new();
        for edge in self.lineage.edges.keys() {
            let numbers = [
                (Role::Job, &edge.job),
                (Role::Dataset, &edge.from),
                (Role::Dataset, &edge.to),
            ];
            if let [Some(job), Some(from), Some(to)] =
                numbers.map(|(role, name)| self.number(role, name))
            {
                feeds.entry(job).or_default().push(Edge { from, to });
            }
        }
        let partial = feeds.into_iter().filter(|(job, pairs)| {
            let job = &self.nodes[*job];
            pairs.len() < job.upstream.len() * job.downstream.len()
        });
        partial
            .map(|(job, pairs)| (job, BTreeSet::from_iter(pairs)))
            .collect()
    }

    /// For as many of these nodes, from the first, as can be counted quickly.
    pub fn count_relatives(&self, numbers: &[usize], feeds: &Feeds) -> Vec<Relatives> {
        let mut walker = Walker {
            graph: self,
            feeds,
            last_walk_to: vec![0; self.nodes.len()],
            walk: 0,
            steps: 0,
        };
        let counts = numbers.iter().map_while(|&number| {
            (walker.steps < MOST_STEPS).then(|| Relatives {
                datasets_upstream: walker.count_datasets(number, Direction::Upstream),
                datasets_downstream: walker.count_datasets(number, Direction::Downstream),
            })
        });
        counts.collect()
    }
}

struct Walker<'a> {
    graph: &'a Graph<'a>,
    feeds: &'a Feeds,
    /// For each node. Numbering the walks spares clearing a set for each.
    last_walk_to: Vec<usize>,
    walk: usize,
    steps: usize,
}

impl Walker<'_> {
    fn count_datasets(&mut self, start: usize, direction: Direction) -> usize {
        self.walk += 1;
        self.last_walk_to[start] = self.walk;
        let mut waiting = vec![start];
        let mut datasets = 0;
        while let Some(node) = waiting.pop() {
            let (graph, feeds) = (self.graph, self.feeds);
            let feeds_it = |job: &usize, other: usize| {
                feeds[job].contains(&match direction {
                    Direction::Upstream => Edge {
                        from: other,
                        to: node,
                    },
                    Direction::Downstream => Edge {
                        from: node,
                        to: other,
                    },
                })
            };
            for near in graph.nodes[node].neighbours(direction) {
                let is_passed = feeds.contains_key(near);
                let next = if is_passed {
                    graph.nodes[*near].neighbours(direction)
                } else {
                    std::slice::from_ref(near)
                };
                self.steps += next.len();
                for &other in next
                    .iter()
                    .filter(|&&other| !is_passed || feeds_it(near, other))
                {
                    if self.last_walk_to[other] != self.walk {
                        self.last_walk_to[other] = self.walk;
                        datasets += usize::from(graph.nodes[other].role == Role::Dataset);
                        waiting.push(other);
                    }
                }
            }
        }
        datasets
    }
}
