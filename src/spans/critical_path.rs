//! One trace's spans as a tree, and the time that each has on the critical path.

use std::cmp::Reverse;

use super::parents::parent_of;
use super::skew;
use crate::model::{Role, ShownSpan, Skews, Span};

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

pub struct Rows {
    /// Its position among the spans.
    pub root: usize,
    /// They start with the root, and their critical times sum to its duration.
    pub rows: Vec<ShownSpan>,
    pub skews: Skews,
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
    /// `spans` are sorted by id, and there is at least one. `has_calls` is the style's.
    pub fn rows(&mut self, spans: &[&Span], has_calls: bool) -> Rows {
        self.nodes.clear();
        self.nodes.extend((0..spans.len()).map(|index| Node {
            parent: parent_of(index, spans),
            ..Node::default()
        }));
        let root = (0..spans.len())
            .min_by_key(|&index| self.claim_to_the_top(spans, index))
            .unwrap_or(0);
        self.nodes[root].parent = None;

        let mut skews = Skews::default();
        let rows = if has_calls && self.has_skew(spans) {
            let moved = self.on_the_roots_clock(spans, root, &mut skews);
            self.lay_out(&Vec::from_iter(&moved), root)
        } else {
            self.lay_out(spans, root)
        };
        Rows { root, rows, skews }
    }

    /// The least is a span that names no parent; failing that, one whose parent is missing; and then one in a cycle.
    fn claim_to_the_top(&self, spans: &[&Span], index: usize) -> impl Ord + use<> {
        let span = spans[index];
        (
            self.nodes[index].parent.is_some(),
            span.parent != 0,
            Reverse(span.duration_ns()),
            span.start_ns,
            index,
        )
    }

    fn has_skew(&self, spans: &[&Span]) -> bool {
        let mut with_nodes = spans.iter().zip(&self.nodes);
        with_nodes.any(|(span, node)| {
            node.parent
                .is_some_and(|parent| skew::offset_ns(span, spans[parent]).is_some())
        })
    }

    /// The spans, each moved to within its caller where it has to be, and with it those below it on the same clock.
    fn on_the_roots_clock(&mut self, spans: &[&Span], root: usize, skews: &mut Skews) -> Vec<Span> {
        self.chain_children(spans);
        let mut moved: Vec<Span> = spans.iter().copied().cloned().collect();
        let mut to_visit = vec![(root, 0)];
        while let Some((parent, parents_offset_ns)) = to_visit.pop() {
            for child in children(&self.nodes, parent) {
                let own_offset_ns = skew::offset_ns(spans[child], &moved[parent]);
                let inherited_ns =
                    skew::share_a_clock(spans[child], spans[parent]).then_some(parents_offset_ns);
                let offset_ns = own_offset_ns.or(inherited_ns).unwrap_or(0);
                skew::shift(&mut moved[child], offset_ns);
                if own_offset_ns.is_some() {
                    skew::note_shift(&mut moved[child], offset_ns);
                    skews.add(offset_ns.unsigned_abs());
                }
                to_visit.push((child, offset_ns));
            }
        }
        moved
    }

    fn lay_out(&mut self, spans: &[&Span], root: usize) -> Vec<ShownSpan> {
        self.chain_children(spans);
        self.walk_back(spans, root);

        let mut rows = Vec::with_capacity(spans.len());
        self.show(spans, root, &mut rows);
        let mut orphans =
            Vec::from_iter((0..spans.len()).filter(|&index| !self.nodes[index].is_shown));
        orphans.sort_unstable_by_key(|&index| self.claim_to_the_top(spans, index));
        for top in orphans {
            self.show(spans, top, &mut rows);
        }
        rows
    }

    fn chain_children(&mut self, spans: &[&Span]) {
        for node in &mut self.nodes {
            node.first_child = None;
        }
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
                if start_ns < end_ns && is_waited_for(spans[child], spans[stretch.span]) {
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

/// The sender of a message goes on without its delivery or its handling. A call that outlives its parent is another
/// matter: the parent waited for it, until it gave up.
fn is_waited_for(child: &Span, parent: &Span) -> bool {
    let handles_parents_message =
        parent.role == Role::Consumer && skew::share_a_clock(child, parent);
    match child.role {
        Role::Follower => false,
        Role::Consumer if handles_parents_message => true,
        Role::Consumer | Role::Producer => child.end_ns <= parent.end_ns,
        Role::Client | Role::Server | Role::Unknown => true,
    }
}

fn children(nodes: &[Node], parent: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(nodes[parent].first_child, |&child| {
        nodes[child].next_sibling
    })
}
