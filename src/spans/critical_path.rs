//! One trace's spans as a tree, and the time that each has on the critical path.

use std::cmp::Reverse;

use crate::model::{ShownSpan, Span};

#[derive(Clone, Copy, Default)]
struct Node {
    parent: Option<usize>,
    /// Children are chained with the one that ends last first.
    first_child: Option<usize>,
    next_sibling: Option<usize>,
    critical_ns: u64,
    is_shown: bool,
}

/// A span's part of the critical path, which it shares with its children.
struct Stretch {
    span: usize,
    from_ns: u64,
    until_ns: u64,
}

struct Row {
    span: usize,
    depth: u32,
}

/// Holds its buffers from one trace to the next. Nothing recurses, since a trace can be any depth.
#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    order: Vec<usize>,
    to_walk: Vec<Stretch>,
    to_show: Vec<Row>,
}

impl Tree {
    /// `spans` are sorted by id, and there is at least one. Returns the root's position among them, and rows that start
    /// with the root, whose critical times sum to its duration.
    pub fn rows(&mut self, spans: &[&Span]) -> (usize, Vec<ShownSpan>) {
        self.find_parents(spans);
        // Failing a span that names no parent, one whose parent is missing; and failing that, one in a cycle.
        let rank = |nodes: &[Node], index: usize| {
            let span = spans[index];
            (
                span.parent != 0,
                nodes[index].parent.is_some(),
                Reverse(span.duration_ns()),
                span.start_ns,
                index,
            )
        };
        let root = (0..spans.len())
            .min_by_key(|&index| rank(&self.nodes, index))
            .unwrap_or(0);
        self.nodes[root].parent = None;
        self.chain_children(spans);
        self.walk_back(spans, root);

        let mut rows = Vec::with_capacity(spans.len());
        self.show(spans, root, &mut rows);
        let mut orphans =
            Vec::from_iter((0..spans.len()).filter(|&index| !self.nodes[index].is_shown));
        orphans.sort_unstable_by_key(|&index| rank(&self.nodes, index));
        for top in orphans {
            self.show(spans, top, &mut rows);
        }
        (root, rows)
    }

    fn find_parents(&mut self, spans: &[&Span]) {
        self.nodes.clear();
        self.nodes.extend(spans.iter().map(|span| {
            let parent = spans.partition_point(|other| other.id < span.parent);
            let is_there = span.parent != 0
                && spans
                    .get(parent)
                    .is_some_and(|other| other.id == span.parent);
            Node {
                parent: is_there.then_some(parent),
                ..Node::default()
            }
        }));
    }

    fn chain_children(&mut self, spans: &[&Span]) {
        self.order.clear();
        self.order.extend(0..spans.len());
        self.order.sort_unstable_by_key(|&index| {
            (
                spans[index].end_ns,
                Reverse(spans[index].start_ns),
                Reverse(index),
            )
        });
        for &index in &self.order {
            if let Some(parent) = self.nodes[index].parent {
                self.nodes[index].next_sibling = self.nodes[parent].first_child.replace(index);
            }
        }
    }

    /// From the root's end to its start, each moment goes to the child that was running then and ended last, or else
    /// to the span itself. A child counts only within its parent's part of the path.
    fn walk_back(&mut self, spans: &[&Span], root: usize) {
        self.to_walk.push(Stretch {
            span: root,
            from_ns: spans[root].start_ns,
            until_ns: spans[root].end_ns,
        });
        while let Some(stretch) = self.to_walk.pop() {
            let mut until_ns = stretch.until_ns;
            let mut own_ns = 0;
            for child in children(&self.nodes, stretch.span) {
                let start_ns = spans[child].start_ns.max(stretch.from_ns);
                let end_ns = spans[child].end_ns.min(until_ns);
                if start_ns < end_ns {
                    own_ns += until_ns - end_ns;
                    self.to_walk.push(Stretch {
                        span: child,
                        from_ns: start_ns,
                        until_ns: end_ns,
                    });
                    until_ns = start_ns;
                }
            }
            self.nodes[stretch.span].critical_ns = own_ns + until_ns - stretch.from_ns;
        }
    }

    /// Adds a span and all under it, with siblings in the order in which they started.
    fn show(&mut self, spans: &[&Span], top: usize, rows: &mut Vec<ShownSpan>) {
        let is_orphan = !rows.is_empty();
        self.to_show.push(Row {
            span: top,
            depth: 0,
        });
        while let Some(Row { span: index, depth }) = self.to_show.pop() {
            if std::mem::replace(&mut self.nodes[index].is_shown, true) {
                continue;
            }
            rows.push(ShownSpan {
                span: spans[index].clone(),
                depth,
                critical_ns: self.nodes[index].critical_ns,
                is_orphan,
            });
            let before = self.to_show.len();
            self.to_show
                .extend(children(&self.nodes, index).map(|child| Row {
                    span: child,
                    depth: depth + 1,
                }));
            self.to_show[before..]
                .sort_unstable_by_key(|row| Reverse((spans[row.span].start_ns, row.span)));
        }
    }
}

fn children(nodes: &[Node], parent: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(nodes[parent].first_child, |&child| {
        nodes[child].next_sibling
    })
}
