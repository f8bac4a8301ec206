//! Spans to traces, whose stages are the times on the critical path.

use std::cmp::Reverse;
use std::sync::Arc;

use jiff::civil::Date;

use super::critical_path::Tree;
use super::span_store::{SHARDS, SpanStore};
use super::{Emit, Shard};
use crate::model::{
    Anatomy, Irregularities, Kind, Map, Merge, Origin, Record, ShownSpan, Span, SpanPiece, StageId,
    Symbol, TaskId, Timeline, Trace,
};

/// Names that hold an id have no end, and each stage costs memory in every window of time.
const MOST_STAGES: usize = 4_096;
const OTHER_SPANS: &str = "(other spans)";
const MOST_SHOWN_SPANS: usize = 500;

type Place = (Origin, Option<Date>);
type Found<'a> = (&'a SpanPiece, &'a Place);

/// `in_order` gives a single shard.
pub fn assemble(stores: Vec<SpanStore>, kind: Kind, in_order: bool) -> Vec<Shard> {
    let stages = Arc::new(Stages::of(&stores, kind));
    let mut shards: Vec<Vec<_>> = (0..if in_order { 1 } else { SHARDS })
        .map(|_| Vec::new())
        .collect();
    for store in stores {
        let places = Arc::new(store.places);
        for (index, spans) in store
            .shards
            .into_iter()
            .enumerate()
            .filter(|(_, spans)| !spans.is_empty())
        {
            shards[if in_order { 0 } else { index }].push((spans, places.clone()));
        }
    }
    let shards = shards
        .into_iter()
        .filter(|lists| !lists.is_empty())
        .map(|lists| -> Shard {
            let stages = stages.clone();
            Box::new(move |emit| {
                let found = lists.iter().flat_map(|(spans, places)| {
                    spans.iter().map(|(piece, place)| (piece, &places[*place]))
                });
                let mut joiner = Joiner {
                    stages: &stages,
                    tree: Tree::default(),
                    times_ns: Map::default(),
                    root_names: None,
                };
                for_each_trace(found, |trace| joiner.join(trace, emit));
            })
        });
    shards.collect()
}

/// The stage of each service and name. Past the limit, those with the least time share one.
struct Stages {
    named: Map<(Symbol, Symbol), StageId>,
    others: StageId,
    kind: Kind,
}

impl Stages {
    fn of(stores: &[SpanStore], kind: Kind) -> Self {
        let mut totals_ns = Map::<_, u64>::default();
        stores
            .iter()
            .flat_map(|store| &store.totals_ns)
            .for_each(|(&key, ns)| totals_ns.entry(key).or_default().merge(ns));
        totals_ns.sort_by_cached_key(|(service, name), &total_ns| {
            (Reverse(total_ns), service.as_str(), name.as_str())
        });
        let named = totals_ns.into_keys().take(MOST_STAGES).map(|key| {
            (
                key,
                StageId::parse(&kind.label(key.0.as_str(), key.1.as_str())),
            )
        });
        Self {
            named: named.collect(),
            others: StageId::parse(OTHER_SPANS),
            kind,
        }
    }

    fn of_span(&self, span: &Span) -> StageId {
        self.named
            .get(&(span.service, span.name))
            .copied()
            .unwrap_or(self.others)
    }
}

/// The earliest first. Each trace's spans are chained together, which is several times quicker than sorting them.
fn for_each_trace<'a>(
    spans: impl Iterator<Item = Found<'a>>,
    mut visit: impl FnMut(&mut Vec<Found<'a>>),
) {
    let (mut chained, mut traces) = (Vec::new(), Map::<_, (u64, Option<usize>)>::default());
    for found @ (piece, _) in spans {
        // Spans with no trace id have nothing to be joined by.
        let alone = if piece.trace == [0; 2] {
            chained.len()
        } else {
            0
        };
        let (start_ns, last) = traces
            .entry((piece.trace, alone))
            .or_insert((u64::MAX, None));
        *start_ns = piece.span.start_ns.min(*start_ns);
        chained.push((found, last.replace(chained.len())));
    }
    let mut traces = Vec::from_iter(
        traces
            .into_iter()
            .map(|((id, _), (start_ns, last))| (start_ns, id, last)),
    );
    traces.sort_unstable();
    let mut trace = Vec::new();
    for (_, _, last) in traces {
        trace.clear();
        trace.extend(
            std::iter::successors(last, |&index| chained[index].1).map(|index| chained[index].0),
        );
        visit(&mut trace);
    }
}

struct Joiner<'a> {
    stages: &'a Stages,
    tree: Tree,
    times_ns: Map<StageId, u64>,
    /// Those of the root before, since looking a name up takes a lock.
    root_names: Option<([Symbol; 2], [&'static str; 2])>,
}

impl Joiner<'_> {
    fn join(&mut self, found: &mut Vec<Found<'_>>, emit: Emit<'_>) {
        let fullness = |&(SpanPiece { span, .. }, _): &Found<'_>| {
            (
                span.service.as_str(),
                span.name.as_str(),
                !span.end_ns,
                span.start_ns,
                !span.parent,
                span.remarks.is_none(),
            )
        };
        found.sort_unstable_by(|a, b| {
            a.0.span
                .id
                .cmp(&b.0.span.id)
                .then_with(|| (fullness(a), &a.1.0).cmp(&(fullness(b), &b.1.0)))
        });
        let with_repeats = found.len();
        found.dedup_by(|next, first| is_repeat(&next.0.span, &first.0.span));
        let (root, rows) = self
            .tree
            .rows(&Vec::from_iter(found.iter().map(|(piece, _)| &piece.span)));
        let (piece @ SpanPiece { span: root, .. }, (origin, date)) = found[root];

        for (index, row) in rows.iter().enumerate() {
            if row.critical_ns > 0 || index == 0 {
                *self
                    .times_ns
                    .entry(self.stages.of_span(&row.span))
                    .or_default() += row.critical_ns;
            }
        }
        let is_run = self.stages.kind == Kind::Openlineage;
        let irregularities = Irregularities {
            orphan_spans: rows.iter().filter(|row| row.is_orphan).count() as u64,
            repeated_spans: (with_repeats - found.len()) as u64,
            rootless_traces: u64::from(root.parent != 0),
        };
        let unshown = rows.len().saturating_sub(MOST_SHOWN_SPANS) as u64;
        let trace = Trace {
            spans: most_telling(rows),
            unshown,
            irregularities,
        };
        let symbols = [root.service, root.name];
        self.root_names.take_if(|(before, _)| *before != symbols);
        let (_, [service, name]) = *self
            .root_names
            .get_or_insert_with(|| (symbols, symbols.map(Symbol::as_str)));
        let (anatomy, job, table) = if is_run {
            (Anatomy::Run(trace), name, service)
        } else {
            (Anatomy::Trace(trace), service, name)
        };
        let timeline =
            &Timeline::of_stages(root.start_ns, self.times_ns.drain(..), Arc::new(anatomy));
        emit(
            &Record {
                job,
                table,
                task: TaskId::UNKNOWN,
                trace_id: piece.trace_id(),
                timeline,
                origin,
            },
            *date,
        );
    }
}

/// A client and its server may share an id, and spans that have none differ only in their times.
fn is_repeat(one: &Span, other: &Span) -> bool {
    (one.id, one.service, one.name) == (other.id, other.service, other.name)
        && (one.id != 0 || one == other)
}

/// The root, the errors, the critical path and then the longest, in their order.
fn most_telling(rows: Vec<ShownSpan>) -> Vec<ShownSpan> {
    if rows.len() <= MOST_SHOWN_SPANS {
        return rows;
    }
    let mut kept: Vec<usize> = (0..rows.len()).collect();
    kept.sort_by_key(|&index| {
        let row = &rows[index];
        Reverse((
            index == 0,
            row.span.error().map(|_| row.depth),
            row.critical_ns,
            row.span.duration_ns(),
        ))
    });
    kept.truncate(MOST_SHOWN_SPANS);
    kept.sort_unstable();
    kept.into_iter().map(|index| rows[index].clone()).collect()
}
