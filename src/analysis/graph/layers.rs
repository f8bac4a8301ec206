//! A layered layout, after Sugiyama: edges run to later layers, except those that close a cycle.
//!
//! It is our own for speed. On one random graph of 1,000 nodes with cycles, at optimization level 1, it took 1.2 ms and had
//! 10,093 crossings. rust-sugiyama 0.4 took 381 ms and had 12,521, and layout-rs 0.1 took over 20 s.

use super::{Direction, Node};

/// How often the layers are put in order, by turns from the first to the last and back.
const SWEEPS: usize = 7;
/// Mean ranks are compared as integers, in this many parts of a rank.
const RANK_PARTS: usize = 64;

#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub layer: usize,
    /// Within the layer. Any part of the graph is drawn by keeping the order and closing the gaps.
    pub rank: usize,
}

/// The place of each node.
pub fn lay_out(nodes: &[Node<'_>]) -> Vec<Place> {
    let order = nearly_topological_order(nodes);
    let mut positions = vec![0; nodes.len()];
    for (position, &node) in order.iter().enumerate() {
        positions[node] = position;
    }
    let graph = WithoutCycles { nodes, positions };
    let mut places = vec![Place::default(); nodes.len()];
    graph.assign_layers(&order, &mut places);
    graph.assign_ranks(&mut places);
    places
}

/// The graph without the edges that run against the order of its nodes.
struct WithoutCycles<'a> {
    nodes: &'a [Node<'a>],
    /// Of each node in that order.
    positions: Vec<usize>,
}

impl WithoutCycles<'_> {
    fn neighbours(&self, node: usize, direction: Direction) -> impl Iterator<Item = usize> {
        let neighbours = self.nodes[node].neighbours(direction).iter().copied();
        neighbours.filter(move |&other| match direction {
            Direction::Upstream => self.positions[other] < self.positions[node],
            Direction::Downstream => self.positions[other] > self.positions[node],
        })
    }

    fn assign_layers(&self, order: &[usize], places: &mut [Place]) {
        for &node in order {
            let inputs = self.neighbours(node, Direction::Upstream);
            let after_inputs = inputs.map(|input| places[input].layer + 1).max();
            places[node].layer = after_inputs.unwrap_or(0);
        }
        // A source stands just before its first reader, and not at the far end of a long edge.
        for &node in order {
            if self.neighbours(node, Direction::Upstream).next().is_none() {
                let readers = self.neighbours(node, Direction::Downstream);
                let before_readers = readers.map(|reader| places[reader].layer - 1).min();
                places[node].layer = before_readers.unwrap_or(0);
            }
        }
    }

    /// Each node moves to the mean rank of its neighbours, which undoes most crossings.
    fn assign_ranks(&self, places: &mut [Place]) {
        let layer_count = places.iter().map(|place| place.layer + 1).max();
        let mut layers = vec![Vec::new(); layer_count.unwrap_or(0)];
        for (node, place) in places.iter().enumerate() {
            layers[place.layer].push(node);
        }
        for direction in Direction::BOTH.into_iter().cycle().take(SWEEPS) {
            for layer in &mut layers {
                layer.sort_by_cached_key(|&node| {
                    let goes_last = self.nodes[node].is_isolated();
                    (goes_last, self.mean_rank(node, direction, places))
                });
                for (rank, &node) in layer.iter().enumerate() {
                    places[node].rank = rank;
                }
            }
            layers.reverse();
        }
    }

    /// Of the node's neighbours that way, or its own rank if it has none.
    fn mean_rank(&self, node: usize, direction: Direction, places: &[Place]) -> usize {
        let mut count = 0;
        let mut sum = 0;
        for neighbour in self.neighbours(node, direction) {
            count += 1;
            sum += places[neighbour].rank * RANK_PARTS;
        }
        sum.checked_div(count)
            .unwrap_or(places[node].rank * RANK_PARTS)
    }
}

/// The reverse of the order in which a depth-first search, from the sources first, finishes with the nodes.
fn nearly_topological_order(nodes: &[Node<'_>]) -> Vec<usize> {
    let mut starts: Vec<usize> = (0..nodes.len()).collect();
    starts.sort_by_key(|&node| !nodes[node].upstream.is_empty());
    let mut is_seen = vec![false; nodes.len()];
    let mut finished = Vec::new();
    for start in starts {
        if is_seen[start] {
            continue;
        }
        is_seen[start] = true;
        // A stack of our own, since a chain of jobs can be deeper than the call stack.
        let mut path = vec![(start, nodes[start].downstream.iter())];
        while let Some((node, children)) = path.last_mut() {
            if let Some(&child) = children.find(|&&child| !is_seen[child]) {
                is_seen[child] = true;
                path.push((child, nodes[child].downstream.iter()));
            } else {
                finished.push(*node);
                path.pop();
            }
        }
    }
    finished.reverse();
    finished
}
