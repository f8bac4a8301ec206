//! One trace's spans as a tree, and the time that each has on the critical path.

use std::cmp::Reverse;

use crate::model::{ShownSpan, Span};

const NO_PARENT: usize = usize::MAX;

/// Holds its buffers from one trace to the next. Nothing recurses, since a trace can be any depth.
#[derive(Default)]
pub struct Tree {
    /// Parent and child, by parent and then with the child that ends last first.
    links: Vec<(usize, usize)>,
    critical_ns: Vec<u64>,
    is_shown: Vec<bool>,
}

impl Tree {
    /// `spans` are sorted by id. The rows come with the root first, and their critical times sum to its duration.
    pub fn rows(&mut self, spans: &[&Span]) -> Vec<ShownSpan> {
        self.links.clear();
        self.links.extend(spans.iter().enumerate().map(|(index, span)| {
            let parent = spans.partition_point(|other| other.id < span.parent);
            let is_there = span.parent != 0 && spans.get(parent).is_some_and(|it| it.id == span.parent);
            (if is_there { parent } else { NO_PARENT }, index)
        }));
        // Failing a span that names no parent, one whose parent is missing; and failing that, one in a cycle.
        let rank = |&(parent, index): &(usize, usize)| {
            (
                spans[index].parent != 0,
                parent != NO_PARENT,
                Reverse(spans[index].duration_ns()),
                spans[index].start_ns,
                index,
            )
        };
        let mut tops = self.links.clone();
        tops.sort_unstable_by_key(rank);
        let root = tops[0].1;
        self.links[root].0 = NO_PARENT;
        self.links.sort_unstable_by_key(|&(parent, it)| (parent, Reverse(spans[it].end_ns), spans[it].start_ns, it));
        self.walk_back(spans, root);

        self.is_shown.clear();
        self.is_shown.resize(spans.len(), false);
        let (mut rows, mut pending) = (Vec::with_capacity(spans.len()), Vec::new());
        for (_, top) in tops {
            pending.push((top, 0));
            while let Some((index, depth)) = pending.pop() {
                if std::mem::replace(&mut self.is_shown[index], true) {
                    continue;
                }
                let (span, critical_ns) = (spans[index].clone(), self.critical_ns[index]);
                rows.push(ShownSpan { span, depth, critical_ns, is_orphan: top != root });
                let before = pending.len();
                pending.extend(self.links[self.children(index)].iter().map(|&(_, child)| (child, depth + 1)));
                pending[before..].sort_unstable_by_key(|&(child, _)| Reverse((spans[child].start_ns, child)));
            }
        }
        rows
    }

    /// Their positions among the links.
    fn children(&self, parent: usize) -> std::ops::Range<usize> {
        self.links.partition_point(|link| link.0 < parent)..self.links.partition_point(|link| link.0 <= parent)
    }

    /// From the root's end to its start, each moment goes to the child that was running then and ended last, or else
    /// to the span itself. A child counts only within its parent's part of the path.
    fn walk_back(&mut self, spans: &[&Span], root: usize) {
        self.critical_ns.clear();
        self.critical_ns.resize(spans.len(), 0);
        let mut pending = vec![(root, spans[root].start_ns, spans[root].end_ns)];
        while let Some((index, from_ns, mut until_ns)) = pending.pop() {
            for link in self.children(index) {
                let child = self.links[link].1;
                let (start_ns, end_ns) = (spans[child].start_ns.max(from_ns), spans[child].end_ns.min(until_ns));
                if start_ns < end_ns {
                    self.critical_ns[index] += until_ns - end_ns;
                    pending.push((child, start_ns, end_ns));
                    until_ns = start_ns;
                }
            }
            self.critical_ns[index] += until_ns - from_ns;
        }
    }
}
