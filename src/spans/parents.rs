//! Which span of a trace is each one's parent.
//!
//! In B3 and Zipkin, the server of a call takes over its client's id. The server is then the client's child, and the
//! spans that name that id are children of the side in their own service.

use crate::model::Span;

/// More spans than this with one id are no call's two sides, and searching them all would take quadratic time.
const MOST_SHARERS: usize = 4;

/// The position of the parent of the span at `index`. `spans` are sorted by id.
pub fn parent_of(index: usize, spans: &[&Span]) -> Option<usize> {
    calling_side(index, spans).or_else(|| named_parent(spans[index], spans))
}

/// For the serving side of a shared id.
fn calling_side(index: usize, spans: &[&Span]) -> Option<usize> {
    let span = spans[index];
    let has_own_id = |neighbour: usize| {
        spans
            .get(neighbour)
            .is_some_and(|other| other.id == span.id)
    };
    if !has_own_id(index.wrapping_sub(1)) && !has_own_id(index + 1) {
        return None;
    }
    let caller = with_id(span.id, spans).min_by_key(|&sharer| inwardness(spans[sharer]))?;
    // A server repeats its client's parent, if it was told of it. Any other parent shows that the ids met by chance.
    let is_same_call = [0, span.id, spans[caller].parent].contains(&span.parent);
    (caller != index && is_same_call).then_some(caller)
}

fn named_parent(span: &Span, spans: &[&Span]) -> Option<usize> {
    with_id(span.parent, spans).max_by_key(|&sharer| {
        let sharer = spans[sharer];
        (sharer.service == span.service, inwardness(sharer))
    })
}

/// Less for a call's client than for its server. Where they have no roles, the client is the longer.
fn inwardness(span: &Span) -> impl Ord {
    (span.role, std::cmp::Reverse(span.duration_ns()))
}

/// The positions of the spans with this id. 0 is no id.
fn with_id(id: u64, spans: &[&Span]) -> impl Iterator<Item = usize> {
    let first = spans.partition_point(|span| span.id < id);
    (first..spans.len())
        .take_while(move |&index| id != 0 && spans[index].id == id)
        .take(MOST_SHARERS)
}
