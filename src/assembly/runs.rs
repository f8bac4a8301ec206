//! OpenLineage events to runs, and runs to the spans of their root's trace.

use std::sync::Arc;

use rayon::prelude::*;
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_64;

use super::Placed;
use super::span_store::SpanStore;
use crate::model::{
    DAY_NS, JobFacts, Lineage, LineageEvent, Map, Name, Remarks, Span, SpanPiece, SymbolCache,
    TraceId, Transition, UntimedRun,
};

const LONGEST_NS: u64 = 30 * DAY_NS;

pub struct Run<'a> {
    /// In order of time. There is at least one.
    pub events: &'a [&'a Placed<LineageEvent>],
    pub job: &'a Name,
    id: TraceId,
    /// Positions among the runs.
    parent: Option<usize>,
    pub root: usize,
}

fn start_or_first<'a>(events: &[&'a Placed<LineageEvent>]) -> &'a Placed<LineageEvent> {
    events
        .iter()
        .find(|it| it.piece.transition == Transition::Start)
        .unwrap_or(&events[0])
}

/// By id. The events come sorted by run and then by time.
pub fn runs<'a>(events: &'a [&'a Placed<LineageEvent>]) -> Vec<Run<'a>> {
    let runs = events
        .par_chunk_by(|a, b| a.piece.run == b.piece.run)
        .filter_map(|events| {
            let first = start_or_first(events);
            Some(Run {
                events,
                job: first.piece.facts.job.as_ref()?,
                id: first.piece.run?,
                parent: None,
                root: usize::MAX,
            })
        });
    let mut runs: Vec<Run<'_>> = runs.collect();
    let positions: Map<u128, usize> = runs
        .iter()
        .enumerate()
        .map(|(index, run)| (run.id.0, index))
        .collect();
    runs.par_iter_mut().for_each(|run| {
        let parent = run.events.iter().find_map(|it| it.piece.parent);
        run.parent = parent.and_then(|id| positions.get(&id.0).copied());
    });
    const ON_THE_PATH: usize = usize::MAX - 1;
    for start in 0..runs.len() {
        let (mut path, mut at) = (Vec::new(), start);
        while runs[at].root == usize::MAX {
            runs[at].root = ON_THE_PATH;
            path.push(at);
            at = runs[at].parent.unwrap_or(at);
        }
        // The path has met itself, at a run with no parent or in a cycle, where the earliest run counts as the root.
        if let Some(cycle) = path.iter().position(|&run| run == at) {
            at = path[cycle..]
                .iter()
                .copied()
                .min_by_key(|&run| (runs[run].events[0].piece.time_ns, run))
                .unwrap_or(at);
            (runs[at].root, runs[at].parent) = (at, None);
        }
        let root = runs[at].root;
        path.into_iter().for_each(|run| runs[run].root = root);
    }
    runs
}

impl Run<'_> {
    fn earliest(&self, wanted: impl Fn(Transition) -> bool) -> Option<&Placed<LineageEvent>> {
        self.events
            .iter()
            .copied()
            .find(|it| wanted(it.piece.transition))
    }

    pub fn first_event(&self) -> &Placed<LineageEvent> {
        start_or_first(self.events)
    }

    /// Its start and end, or why it cannot be timed.
    fn times_ns(&self) -> Result<(u64, u64), &'static str> {
        let start = self.earliest(|it| it == Transition::Start);
        let end = self.earliest(|it| {
            matches!(
                it,
                Transition::Complete | Transition::Fail | Transition::Abort
            )
        });
        match (
            start.map(|it| it.piece.time_ns),
            end.map(|it| it.piece.time_ns),
        ) {
            (None, None) => Err("no start or end"),
            (None, _) => Err("no start"),
            (_, None) => Err("no end"),
            (Some(start_ns), Some(end_ns)) if end_ns < start_ns => {
                Err("its end is before its start")
            }
            (Some(start_ns), Some(end_ns)) if end_ns - start_ns > LONGEST_NS => {
                Err("longer than 30 days")
            }
            (Some(start_ns), Some(end_ns)) => Ok((start_ns, end_ns)),
        }
    }

    /// Some producers send a `COMPLETE` as well as the `FAIL`.
    fn failure(&self) -> Option<(u64, &str)> {
        let end = &self
            .earliest(|it| matches!(it, Transition::Fail | Transition::Abort))?
            .piece;
        let message = end.error.as_deref().or_else(|| {
            self.events
                .iter()
                .rev()
                .find_map(|it| it.piece.error.as_deref())
        });
        Some((
            end.time_ns,
            message.unwrap_or(if end.transition == Transition::Abort {
                "aborted"
            } else {
                ""
            }),
        ))
    }

    /// Lists it if it cannot be timed, and returns what it adds to its job.
    pub fn count_in(&self, lineage: &mut Lineage) -> JobFacts {
        let (times_ns, failure) = (
            self.times_ns(),
            self.failure().map(|(ns, message)| (ns, message.to_owned())),
        );
        if let Err(reason) = times_ns {
            let Placed { piece, origin, .. } = self.first_event();
            lineage.untimed_runs += 1;
            lineage.list_untimed(UntimedRun {
                time_ns: piece.time_ns,
                job: self.job.clone(),
                run: Uuid::from_u128(self.id.0).to_string(),
                reason: reason.to_owned(),
                failure: failure.clone().map(|(_, message)| message),
                file: origin.file().to_owned(),
                line: origin.line(),
            });
        }
        let (timed, ns) = times_ns.map_or((0, 0), |(start_ns, end_ns)| (1, end_ns - start_ns));
        JobFacts {
            runs: 1,
            timed,
            sum_ns: ns,
            max_ns: ns,
            failed: u64::from(failure.is_some()),
            failure,
            ..JobFacts::default()
        }
    }

    fn span_id(&self) -> u64 {
        xxh3_64(&self.id.0.to_le_bytes()).max(1)
    }
}

/// The timed runs under timed roots. A run whose parent is not timed hangs from its nearest ancestor that is.
pub fn spans(runs: &[Run<'_>]) -> SpanStore {
    let (mut names, is_timed) = (
        SymbolCache::default(),
        Vec::from_iter(runs.iter().map(|run| run.times_ns().is_ok())),
    );
    let spans = runs
        .iter()
        .filter(|run| is_timed[run.root])
        .filter_map(|run| {
            let (start_ns, end_ns) = run.times_ns().ok()?;
            let mut ancestors = std::iter::successors(run.parent, |&parent| runs[parent].parent);
            let span = Span {
                id: run.span_id(),
                parent: ancestors
                    .find(|&it| is_timed[it])
                    .map_or(0, |parent| runs[parent].span_id()),
                service: names.intern(&run.job.namespace),
                name: names.intern(&run.job.name),
                start_ns,
                end_ns,
                remarks: run.failure().map(|(_, message)| {
                    Arc::new(Remarks {
                        error: Some(message.into()),
                        ..Remarks::default()
                    })
                }),
            };
            let Placed { origin, date, .. } = run.first_event();
            // Each job's summary is then built by one thread, and needs no merge.
            let key = xxh3_64(runs[run.root].job.name.as_bytes());
            Some((key, SpanPiece::new(runs[run.root].id, span), origin, *date))
        });
    let mut store = SpanStore::default();
    spans.for_each(|(key, piece, origin, date)| store.add_with(key, piece, origin, date));
    store
}
