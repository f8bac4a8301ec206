//! Gathers each trace's spans from every thread's store, and makes a record of them.

use std::cmp::{Ordering, Reverse};
use std::io;
use std::sync::Arc;

use super::critical_path::{Rows, Tree};
use super::piles::{PILES, Pile, Piles, StoredSpan};
use super::stages::Stages;
use super::store::{Operation, SpanStore};
use super::{JobIs, SpanTree, TraceStyle};
use crate::formats::Place;
use crate::ingest::reads::{Emit, Shard};
use crate::model::{
    Irregularities, Map, Name, Namesakes, Origin, Record, ShownSpan, Span, StageId, Symbol, TaskId,
    Timeline, Trace,
};

const MOST_SHOWN_SPANS: usize = 500;

/// Piles whose traces are in no others, each with the places of its store.
type Share = Vec<(Pile, Arc<Vec<Place>>)>;

#[derive(Clone, Copy)]
struct Found<'a> {
    stored: &'a StoredSpan,
    place: &'a Place,
}

impl<'a> Found<'a> {
    fn span(&self) -> &'a Span {
        &self.stored.span.span
    }

    fn origin(&self) -> Origin {
        Origin {
            line_in_chunk: self.stored.line.into(),
            ..self.place.origin.clone()
        }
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
            .then_with(|| self.origin().cmp(&other.origin()))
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
    let is_dealt_by_time = in_order && matches!(&stores[..], [only] if only.piles.are_many());
    let count = if in_order { 1 } else { PILES };
    let mut shares: Vec<Share> = (0..count).map(|_| Vec::new()).collect();
    for store in stores {
        let places = Arc::new(store.places);
        for (index, pile) in store.piles.piles.into_iter().enumerate() {
            shares[index % count].push((pile, places.clone()));
        }
    }
    let shard = |share: Share| -> Shard {
        let (stages, namesakes) = (stages.clone(), namesakes.clone());
        Box::new(move |emit| {
            let mut joiner = Joiner {
                stages: &stages,
                namesakes: &namesakes,
                style,
                tree: Tree::default(),
                times_ns: Map::default(),
                latest_names: None,
            };
            let parts = if is_dealt_by_time {
                dealt_by_time(share)?
            } else {
                vec![share]
            };
            parts
                .into_iter()
                .try_for_each(|part| for_each_trace(part, |_, trace| joiner.join(trace, emit)))
        })
    };
    shares
        .into_iter()
        .filter(|share| !share.is_empty())
        .map(shard)
        .collect()
}

/// The traces of one store in new piles, the earliest first, so that no more than a pile has to be sorted at once.
fn dealt_by_time(share: Share) -> io::Result<Vec<Share>> {
    let places = share[0].1.clone();
    let (mut by_time, mut bounds_ns) = (Piles::for_many(), Vec::new());
    for pile in share {
        let mut traces = Vec::new();
        for_each_trace(vec![pile], |start_ns, trace| {
            traces.push((
                start_ns,
                Vec::from_iter(trace.iter().map(|found| found.stored.clone())),
            ))
        })?;
        // A pile is a fair sample of all.
        if bounds_ns.is_empty() && !traces.is_empty() {
            bounds_ns.extend((1..PILES).map(|rank| traces[rank * traces.len() / PILES].0));
        }
        for (start_ns, spans) in traces {
            let pile = bounds_ns.partition_point(|&bound_ns| bound_ns <= start_ns);
            spans
                .into_iter()
                .for_each(|stored| by_time.add(pile, stored));
        }
    }
    Ok(by_time
        .piles
        .into_iter()
        .map(|pile| vec![(pile, places.clone())])
        .collect())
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

/// The earliest first, with its start. Each trace's spans are chained together, which is several times quicker than sorting them.
fn for_each_trace(share: Share, mut visit: impl FnMut(u64, &mut Vec<Found<'_>>)) -> io::Result<()> {
    let loaded = share
        .into_iter()
        .map(|(pile, places)| Ok((pile.load()?, places)));
    let loaded = io::Result::<Vec<_>>::from_iter(loaded)?;
    let spans = loaded.iter().flat_map(|(spans, places)| {
        spans.iter().map(|stored| Found {
            stored,
            place: &places[stored.place as usize],
        })
    });
    let mut links = Vec::new();
    let mut chains = Map::default();
    for found in spans {
        let trace = found.stored.span.trace;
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
        visit(chain.start_ns, &mut trace);
    }
    Ok(())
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
            trace_id: root.stored.span.trace_id(),
            timeline: &timeline,
            origin: &root.origin(),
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
