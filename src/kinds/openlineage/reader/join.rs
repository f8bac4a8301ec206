//! Events to the records of root runs, and to the lineage of the runs that the filter accepts.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::lineage;
use super::runs::{self, PlacedEvent, Run};
use crate::ingest::Filter;
use crate::ingest::reads::{JoinRequest, Shard};
use crate::kinds::openlineage::OpenLineage;
use crate::model::{Context, Kind, Lineage, Name, Remarks, Role, Span, Symbol, SymbolCache};
use crate::spans::{self, HasSpans, SpanStore, TraceSpan};

/// `found` has each thread's events.
pub fn join(
    found: Vec<Vec<PlacedEvent>>,
    request: &JoinRequest<'_>,
    context: &mut Context,
) -> Vec<Shard> {
    let is_timed = request.timed == Some(Kind::OpenLineage);
    // The filters are for the kind that is timed.
    let accept_all = Filter::default();
    let filter = if is_timed {
        request.filter
    } else {
        &accept_all
    };
    let events = by_run_and_time(&found);
    let runs = runs::of(&events);
    let roots = runs.iter().filter(|run| is_timed && run.parent.is_none());
    let root_jobs: BTreeSet<&Name> = roots.map(|run| run.job).collect();
    context.root_jobs = root_jobs.into_iter().cloned().collect();
    let mut namesakes = request.namesakes.clone();
    namesakes.add_those_among(&context.root_jobs);
    let (lineage, store) = rayon::join(
        || accepted_lineage(&events, &runs, filter, request.needs_lineage),
        || is_timed.then(|| spans_of(&runs)),
    );
    context.lineage = lineage;
    match store {
        Some(store) => spans::join(vec![store], OpenLineage::STYLE, namesakes, request.in_order),
        None => Vec::new(),
    }
}

/// Those of no run come first.
fn by_run_and_time(found: &[Vec<PlacedEvent>]) -> Vec<&PlacedEvent> {
    // With its key beside it, an event is seldom looked at while sorting.
    let mut keyed: Vec<_> = found
        .iter()
        .flatten()
        .map(|event| ((event.fragment.run, event.fragment.time_ns), event))
        .collect();
    keyed.par_sort_unstable_by(|(key, event), (other_key, other)| {
        key.cmp(other_key)
            .then_with(|| event.place.origin.cmp(&other.place.origin))
            .then_with(|| {
                event
                    .fragment
                    .facts
                    .digest
                    .cmp(&other.fragment.facts.digest)
            })
    });
    keyed.into_iter().map(|(_, event)| event).collect()
}

/// A run is chosen by its root's start and namespace, and by its own job or its root's.
fn accepted_lineage<'a>(
    events: &'a [&'a PlacedEvent],
    runs: &'a [Run<'a>],
    filter: &Filter,
    needs_edges: bool,
) -> Lineage {
    let accepts = |job: &Name, root_job: &Name, first: &PlacedEvent| {
        (filter.accepts_job(&job.name)
            || filter.accepts_job(&root_job.name)
            || filter.accepts_job(&root_job.qualified()))
            && filter.accepts_table(&root_job.namespace)
            && filter.accepts_time(first.fragment.time_ns, first.place.date)
    };
    let accepted_runs = runs.iter().filter(|run| {
        let root = &runs[run.root];
        accepts(run.job, root.job, root.first_event())
    });
    if !needs_edges {
        return lineage::of_untimed_runs(runs, accepted_runs);
    }
    let without_run = events
        .iter()
        .take_while(|event| event.fragment.run.is_none());
    let accepted_others = without_run.filter(|event| {
        let job = event.fragment.facts.job.as_ref();
        job.is_none_or(|job| accepts(job, job, event))
    });
    lineage::gather(runs, accepted_runs, accepted_others)
}

/// The timed runs under timed roots. A run whose parent is not timed hangs from its nearest ancestor that is.
fn spans_of(runs: &[Run<'_>]) -> SpanStore {
    let times_of_runs = Vec::from_iter(runs.iter().map(|run| run.times_ns().ok()));
    let is_timed = |run: usize| times_of_runs[run].is_some();
    let mut names = SymbolCache::default();
    let mut store = SpanStore::default();
    for (run, times_ns) in runs.iter().zip(&times_of_runs) {
        let Some(times_ns) = times_ns.as_ref().filter(|_| is_timed(run.root)) else {
            continue;
        };
        let mut ancestors = std::iter::successors(run.parent, |&parent| runs[parent].parent);
        let parent = ancestors.find(|&ancestor| is_timed(ancestor));
        let remarks = run.failure().map(|(_, message)| Remarks {
            error: Some(message.into()),
            ..Remarks::default()
        });
        let span = Span {
            id: span_id(run),
            parent: parent.map_or(0, |parent| span_id(&runs[parent])),
            service: names.intern(&run.job.namespace),
            name: names.intern(&run.job.name),
            start_ns: times_ns.start,
            end_ns: times_ns.end,
            role: Role::Unknown,
            instance: Symbol::none(),
            remarks: remarks.map(Arc::new),
        };
        let root = &runs[run.root];
        // Each job's summary is then built by one thread, and needs no merge.
        let key = xxh3_64(root.job.name.as_bytes());
        let place = &run.first_event().place;
        store.add_with(
            key,
            TraceSpan::new(root.id, span),
            &place.origin,
            place.date,
        );
    }
    store
}

fn span_id(run: &Run<'_>) -> u64 {
    xxh3_64(&run.id.0.to_le_bytes()).max(1)
}
