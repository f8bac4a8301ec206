//! Gathers each trace's spans from every thread's store, and makes a record of them.

use std::cmp::{Ordering, Reverse};
use std::sync::Arc;

use super::critical_path::{Rows, Tree};
use super::stages::Stages;
use super::store::{Operation, SHARDS, SpanStore, StoredSpan, TraceSpan};
use super::{JobIs, SpanTree, TraceStyle};
use crate::formats::Place;
use crate::ingest::reads::{Emit, Shard};
use crate::model::{
    Irregularities, Map, Name, Namesakes, Record, ShownSpan, Span, StageId, Symbol, TaskId,
    Timeline, Trace,
};

const MOST_SHOWN_SPANS: usize = 500;

/// One store's spans of one shard.
struct Share {
    spans: Vec<StoredSpan>,
    places: Arc<Vec<Place>>,
}

impl Share {
    fn iter(&self) -> impl Iterator<Item = Found<'_>> {
        self.spans.iter().map(|stored| Found {
            in_trace: &stored.span,
            place: &self.places[stored.place],
        })
    }
}

#[derive(Clone, Copy)]
struct Found<'a> {
    in_trace: &'a TraceSpan,
    place: &'a Place,
}

impl<'a> Found<'a> {
    fn span(&self) -> &'a Span {
        &self.in_trace.span
    }

    /// By id. Of a span's repeats, the fullest comes first.
    fn order(&self, other: &Self) -> Ordering {
        let one = self.span();
        let two = other.span();
        one.id
            .cmp(&two.id)
            .then_with(|| one.service.as_str().cmp(two.service.as_str()))
            .then_with(|| one.name.as_str().cmp(two.name.as_str()))
            .then_with(|| one.role.cmp(&two.role))
            .then_with(|| one.end_ns.cmp(&two.end_ns).reverse())
            .then_with(|| one.start_ns.cmp(&two.start_ns))
            .then_with(|| one.parent.cmp(&two.parent).reverse())
            .then_with(|| one.remarks.is_none().cmp(&two.remarks.is_none()))
            .then_with(|| self.place.origin.cmp(&other.place.origin))
    }
}

/// `in_order` gives a single shard.
pub fn join(
    stores: Vec<SpanStore>,
    style: &'static TraceStyle,
    namesakes: Namesakes,
    in_order: bool,
) -> Vec<Shard> {
    let namesakes = Arc::new(namesakes);
    let stages = Arc::new(Stages::of(&stores, style));
    let count = if in_order { 1 } else { SHARDS };
    let mut shards: Vec<Vec<Share>> = (0..count).map(|_| Vec::new()).collect();
    for store in stores {
        let places = Arc::new(store.places);
        for (index, spans) in store.shards.into_iter().enumerate() {
            if !spans.is_empty() {
                let places = places.clone();
                shards[index % count].push(Share { spans, places });
            }
        }
    }
    shards
        .into_iter()
        .filter(|shares| !shares.is_empty())
        .map(|shares| shard(shares, stages.clone(), namesakes.clone(), style))
        .collect()
}

fn shard(
    shares: Vec<Share>,
    stages: Arc<Stages>,
    namesakes: Arc<Namesakes>,
    style: &'static TraceStyle,
) -> Shard {
    Box::new(move |emit| {
        let mut joiner = Joiner {
            stages: &stages,
            namesakes: &namesakes,
            style,
            tree: Tree::default(),
            times_ns: Map::default(),
            latest_names: None,
        };
        let spans = shares.iter().flat_map(Share::iter);
        for_each_trace(spans, |trace| joiner.join(trace, emit));
    })
}

/// A trace's spans, as a list that runs backwards. The fields are in the order in which traces are sorted.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Chain {
    start_ns: u64,
    trace: [u64; 2],
    last: Option<usize>,
}

struct Link<'a> {
    found: Found<'a>,
    previous: Option<usize>,
}

/// The earliest first. Each trace's spans are chained together, which is several times quicker than sorting them.
fn for_each_trace<'a>(
    spans: impl Iterator<Item = Found<'a>>,
    mut visit: impl FnMut(&mut Vec<Found<'a>>),
) {
    let mut links = Vec::new();
    let mut chains = Map::default();
    for found in spans {
        let trace = found.in_trace.trace;
        // Spans with no trace id have nothing to be joined by, and meet only their own repeats.
        let span = found.span();
        let alone =
            (trace == [0; 2]).then(|| (span.id, span.start_ns, span.end_ns, Operation::of(span)));
        let chain = chains.entry((trace, alone)).or_insert(Chain {
            start_ns: u64::MAX,
            trace,
            last: None,
        });
        chain.start_ns = chain.start_ns.min(found.span().start_ns);
        let previous = chain.last.replace(links.len());
        links.push(Link { found, previous });
    }
    let mut chains: Vec<Chain> = chains.into_values().collect();
    chains.sort_unstable();
    let mut trace = Vec::new();
    for chain in chains {
        let positions = std::iter::successors(chain.last, |&index| links[index].previous);
        trace.clear();
        trace.extend(positions.map(|index| links[index].found));
        visit(&mut trace);
    }
}

#[derive(Clone, Copy)]
struct RecordNames {
    root: Operation,
    job: &'static str,
    group: &'static str,
}

struct Joiner<'a> {
    stages: &'a Stages,
    namesakes: &'a Namesakes,
    style: &'static TraceStyle,
    tree: Tree,
    times_ns: Map<StageId, u64>,
    /// Those of the root before, since looking a name up takes a lock.
    latest_names: Option<RecordNames>,
}

impl Joiner<'_> {
    fn join(&mut self, found: &mut Vec<Found<'_>>, emit: Emit<'_>) {
        found.sort_unstable_by(Found::order);
        let with_repeats = found.len();
        found.dedup_by(|next, first| is_repeat(next.span(), first.span()));
        let spans: Vec<&Span> = found.iter().map(Found::span).collect();
        let Rows { root, rows, skews } = self.tree.rows(&spans, self.style.has_calls);
        let root = found[root];

        for (index, row) in rows.iter().enumerate() {
            if row.critical_ns > 0 || index == 0 {
                let stage = self.stages.of_span(&row.span);
                *self.times_ns.entry(stage).or_default() += row.critical_ns;
            }
        }
        let irregularities = Irregularities {
            orphan_spans: rows.iter().filter(|row| row.is_orphan).count() as u64,
            repeated_spans: (with_repeats - found.len()) as u64,
            rootless_traces: u64::from(root.span().parent != 0),
            skews,
        };
        let trace = Trace {
            unshown: rows.len().saturating_sub(MOST_SHOWN_SPANS) as u64,
            spans: most_telling(rows),
            irregularities,
        };
        let names = self.names_of(Operation::of(root.span()));
        let body = Arc::new(SpanTree {
            style: self.style,
            trace,
        });
        let timeline = Timeline::of_stages(root.span().start_ns, self.times_ns.drain(..), body);
        let record = Record {
            job: names.job,
            group: names.group,
            task: TaskId::UNKNOWN,
            trace_id: root.in_trace.trace_id(),
            timeline: &timeline,
            origin: &root.place.origin,
        };
        emit(&record, root.place.date);
    }

    fn names_of(&mut self, root: Operation) -> RecordNames {
        if let Some(names) = self.latest_names.filter(|names| names.root == root) {
            return names;
        }
        let service = root.service.as_str();
        let name = root.name.as_str();
        let names = match self.style.job_is {
            JobIs::RootService => RecordNames {
                root,
                job: service,
                group: name,
            },
            JobIs::RootName => RecordNames {
                root,
                job: Symbol::intern(&self.namesakes.id_of(&Name::new(service, name))).as_str(),
                group: service,
            },
        };
        self.latest_names = Some(names);
        names
    }
}

/// A client and its server may share an id, and spans that have none differ only in their times.
fn is_repeat(one: &Span, other: &Span) -> bool {
    one.id == other.id
        && Operation::of(one) == Operation::of(other)
        && one.role == other.role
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
