//! A layered layout, after Sugiyama: edges run to later layers, except those that close a cycle.

use super::{Direction, Graph};

const SWEEPS: usize = 3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub layer: usize,
    /// Within the layer. Any part of the graph is drawn by keeping the order and closing the gaps.
    pub rank: usize,
}

impl Graph<'_> {
    pub fn places(&self) -> Vec<Place> {
        let (order, mut places) = (
            self.nearly_topological_order(),
            vec![Place::default(); self.nodes.len()],
        );
        let mut position = vec![0; order.len()];
        order
            .iter()
            .enumerate()
            .for_each(|(at, &node)| position[node] = at);
        let position = &position;
        let around = |node: usize, direction: Direction| {
            let neighbours = self.nodes[node].neighbours[direction as usize]
                .iter()
                .copied();
            neighbours.filter(move |&other| {
                (position[other] > position[node]) == (direction == Direction::Downstream)
            })
        };
        for &node in &order {
            places[node].layer = around(node, Direction::Upstream)
                .map(|it| places[it].layer + 1)
                .max()
                .unwrap_or(0);
        }
        // A source stands just before its first reader, and not at the far end of a long edge.
        for &node in order
            .iter()
            .filter(|&&node| around(node, Direction::Upstream).next().is_none())
        {
            places[node].layer = around(node, Direction::Downstream)
                .map(|it| places[it].layer - 1)
                .min()
                .unwrap_or(0);
        }
        let mut layers = vec![Vec::new(); places.iter().map(|it| it.layer + 1).max().unwrap_or(0)];
        (0..order.len()).for_each(|node| layers[places[node].layer].push(node));
        for sweep in 0..=2 * SWEEPS {
            let direction = if sweep % 2 == 0 {
                Direction::Upstream
            } else {
                Direction::Downstream
            };
            for layer in &mut layers {
                // Each node moves to the mean rank of its neighbours, which undoes most crossings.
                layer.sort_by_cached_key(|&node| {
                    let (count, sum) = around(node, direction).fold((0, 0), |(count, sum), it| {
                        (count + 1, sum + places[it].rank)
                    });
                    let is_alone = self.nodes[node].neighbours.iter().all(Vec::is_empty);
                    (
                        is_alone,
                        (sum * 64)
                            .checked_div(count)
                            .unwrap_or(places[node].rank * 64),
                    )
                });
                layer
                    .iter()
                    .enumerate()
                    .for_each(|(rank, &node)| places[node].rank = rank);
            }
            layers.reverse();
        }
        places
    }

    /// The reverse of the order in which a depth-first search, from the sources first, finishes with the nodes.
    fn nearly_topological_order(&self) -> Vec<usize> {
        let (mut is_seen, mut finished) = (vec![false; self.nodes.len()], Vec::new());
        let mut starts = Vec::from_iter(0..self.nodes.len());
        starts.sort_by_key(|&node| {
            !self.nodes[node].neighbours[Direction::Upstream as usize].is_empty()
        });
        for start in starts {
            let mut path = Vec::from_iter(
                (!std::mem::replace(&mut is_seen[start], true)).then_some((start, 0)),
            );
            while let Some((node, next)) = path.pop() {
                let Some(&child) =
                    self.nodes[node].neighbours[Direction::Downstream as usize].get(next)
                else {
                    finished.push(node);
                    continue;
                };
                path.push((node, next + 1));
                path.extend((!std::mem::replace(&mut is_seen[child], true)).then_some((child, 0)));
            }
        }
        finished.reverse();
        finished
    }
}
