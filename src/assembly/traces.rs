//! Spans to traces, whose stages are the times on the critical path.

use std::cmp::Reverse;
use std::sync::Arc;

use super::critical_path::Tree;
use super::{Emit, Placed, Shard};
use crate::model::{
    Anatomy, Irregularities, Kind, Map, Record, ShownSpan, Span, SpanPiece, StageId, Symbol, TaskId, Timeline, Trace,
};

/// Names that hold an id have no end, and each stage costs memory in every window of time.
const MOST_STAGES: usize = 4_096;
const OTHER_SPANS: &str = "(other spans)";
const MOST_SHOWN_SPANS: usize = 500;

pub type Spans = Vec<Placed<SpanPiece>>;

/// All the spans of a trace are in the lists of one shard.
pub fn assemble(shards: Vec<Vec<Spans>>, kind: Kind) -> Vec<Shard> {
    let stages = Arc::new(Stages::of(shards.iter().flatten().flatten().map(|it| &it.piece.span), kind));
    let shard = |lists: Vec<Spans>| -> Shard {
        let stages = stages.clone();
        Box::new(move |emit| join(&lists, &stages, emit))
    };
    shards.into_iter().map(shard).collect()
}

/// The stage of each service and name. Past the limit, those with the least time share one.
struct Stages {
    named: Map<(Symbol, Symbol), StageId>,
    others: StageId,
    kind: Kind,
}

impl Stages {
    fn of<'a>(spans: impl Iterator<Item = &'a Span>, kind: Kind) -> Self {
        let mut totals = Map::<_, (u64, &Span)>::default();
        for span in spans {
            let (total_ns, _) = totals.entry((span.service, span.name)).or_insert((0, span));
            *total_ns = total_ns.saturating_add(span.duration_ns());
        }
        let mut totals: Vec<_> = totals.into_values().collect();
        totals.sort_by_cached_key(|&(total_ns, span)| (Reverse(total_ns), span.service.as_str(), span.name.as_str()));
        let named = totals.into_iter().take(MOST_STAGES);
        let named = named.map(|(_, span)| ((span.service, span.name), StageId::parse(&kind.span_label(span))));
        Self { named: named.collect(), others: StageId::parse(OTHER_SPANS), kind }
    }

    fn of_span(&self, span: &Span) -> StageId {
        self.named.get(&(span.service, span.name)).copied().unwrap_or(self.others)
    }
}

fn join(lists: &[Spans], stages: &Stages, emit: Emit<'_>) {
    let mut sorted: Vec<_> = lists.iter().flatten().map(|it| ((it.piece.trace, it.piece.span.id), it)).collect();
    sorted.sort_unstable_by(|(one_key, one), (other_key, other)| {
        let fullness = |Placed { piece: SpanPiece { span, .. }, .. }: &Placed<SpanPiece>| {
            (
                span.service.as_str(),
                span.name.as_str(),
                !span.end_ns,
                span.start_ns,
                !span.parent,
                span.remarks.is_none(),
            )
        };
        one_key.cmp(other_key).then_with(|| (fullness(one), &one.origin).cmp(&(fullness(other), &other.origin)))
    });
    // Spans with no trace id have nothing to be joined by.
    let mut traces: Vec<_> = sorted.chunk_by(|(one, _), (other, _)| one.0 == other.0 && one.0 != [0; 2]).collect();
    traces.sort_by_cached_key(|spans| spans.iter().map(|(_, it)| it.piece.span.start_ns).min());
    let (mut tree, mut spans, mut times) = (Tree::default(), Vec::new(), Map::<StageId, u64>::default());
    for placed in traces {
        spans.clear();
        spans.extend(placed.iter().map(|(_, it)| &it.piece.span));
        spans.dedup_by(|next, first| is_repeat(next, first));
        let rows = tree.rows(&spans);
        let root = rows[0].span.clone();
        let (_, home) = placed.iter().find(|(_, it)| it.piece.span == root).unwrap_or(&placed[0]);

        times.clear();
        for (index, row) in rows.iter().enumerate() {
            if row.critical_ns > 0 || index == 0 {
                *times.entry(stages.of_span(&row.span)).or_default() += row.critical_ns;
            }
        }
        let is_run = stages.kind == Kind::Openlineage;
        let irregularities = Irregularities {
            orphan_spans: rows.iter().filter(|row| row.is_orphan).count() as u64,
            repeated_spans: (placed.len() - spans.len()) as u64,
            rootless_traces: u64::from(root.parent != 0 && !is_run),
        };
        let unshown = rows.len().saturating_sub(MOST_SHOWN_SPANS) as u64;
        let trace = Trace { spans: most_telling(rows), unshown, irregularities };
        let (anatomy, job, table) = match is_run {
            true => (Anatomy::Run(trace), root.name.as_str(), root.service.as_str()),
            false => (Anatomy::Trace(trace), root.service.as_str(), root.name.as_str()),
        };
        let timeline = &Timeline::of_stages(root.start_ns, times.drain(..), Arc::new(anatomy));
        let (trace_id, origin) = (home.piece.trace_id(), &home.origin);
        emit(&Record { job, table, task: TaskId::UNKNOWN, trace_id, timeline, origin }, home.date);
    }
}

/// A client and its server may share an id, and spans that have none differ only in their times.
fn is_repeat(one: &Span, other: &Span) -> bool {
    (one.id, one.service, one.name) == (other.id, other.service, other.name) && (one.id != 0 || one == other)
}

/// The root, the errors, the critical path and then the longest, in their order.
fn most_telling(rows: Vec<ShownSpan>) -> Vec<ShownSpan> {
    if rows.len() <= MOST_SHOWN_SPANS {
        return rows;
    }
    let mut kept: Vec<usize> = (0..rows.len()).collect();
    kept.sort_by_key(|&index| {
        let row = &rows[index];
        Reverse((index == 0, row.span.error().map(|_| row.depth), row.critical_ns, row.span.duration_ns()))
    });
    kept.truncate(MOST_SHOWN_SPANS);
    kept.sort_unstable();
    kept.into_iter().map(|index| rows[index].clone()).collect()
}
