//! Joins pieces from any number of lines and files into records. The result does not depend on who found which piece.

mod batches;
mod critical_path;
mod lineage;
mod runs;
mod span_store;
#[cfg(test)]
mod tests;
mod traces;

use std::collections::BTreeMap;

use jiff::civil::Date;
use rayon::prelude::*;

use crate::model::{BatchPiece, Context, Kind, LineageEvent, Merge, Name, Origin, Piece, Record};

/// A piece, and where it was found.
pub struct Placed<T> {
    piece: T,
    origin: Origin,
    /// That of its date directory.
    date: Option<Date>,
}

pub type Emit<'a> = &'a mut dyn FnMut(&Record<'_>, Option<Date>);

/// A share of the work, which any thread can turn into records.
pub type Shard = Box<dyn FnOnce(Emit<'_>) + Send>;

/// What one thread has found.
#[derive(Default)]
pub struct Pieces {
    spans: span_store::SpanStore,
    batches: Vec<Placed<Box<BatchPiece>>>,
    events: Vec<Placed<LineageEvent>>,
    context: Context,
    /// Whether they were kept or not.
    pub counts: BTreeMap<Kind, u64>,
}

impl Pieces {
    pub fn count(&mut self, piece: &Piece) {
        if !matches!(piece, Piece::QueryEvent(_)) {
            *self.counts.entry(piece.kind()).or_default() += 1;
        }
    }

    pub fn keep(&mut self, piece: Piece, origin: &Origin, date: Option<Date>) {
        fn placed<T>(piece: T, origin: &Origin, date: Option<Date>) -> Placed<T> {
            Placed {
                piece,
                origin: origin.clone(),
                date,
            }
        }
        match piece {
            Piece::Span(piece) => self.spans.add(piece, origin, date),
            Piece::Batch(piece) => self.batches.push(placed(piece, origin, date)),
            Piece::Lineage(piece) => self.events.push(placed(piece, origin, date)),
            Piece::QueryEvent(run) => self.context.add_query_run(&run),
        }
    }
}

/// What is to be assembled.
pub struct Request<'a> {
    pub kind: Kind,
    /// A single shard, whose records come by start time.
    pub in_order: bool,
    /// Which runs and job events the lineage is of, if it is needed.
    pub lineage: Option<Accepts<'a>>,
}

pub type Accepts<'a> = &'a (dyn Fn(&LineageScope<'_>) -> bool + Sync);

/// A run by its root, or a job event.
pub struct LineageScope<'a> {
    pub job: &'a Name,
    pub root_job: &'a Name,
    pub start_ns: u64,
    pub date: Option<Date>,
}

/// The records of one kind, and their context.
pub fn assemble(
    mut parts: Vec<Pieces>,
    &Request {
        kind,
        in_order,
        lineage,
    }: &Request<'_>,
) -> (Vec<Shard>, Context) {
    let mut context = Context {
        kind,
        ..Context::default()
    };
    let found: Vec<_> = parts
        .iter_mut()
        .map(|part| std::mem::take(&mut part.events))
        .collect();
    let mut keyed = Vec::from_iter(
        found
            .iter()
            .flatten()
            .map(|it| ((it.piece.run, it.piece.time_ns), it)),
    );
    keyed.par_sort_unstable_by(|(a_key, a), (b_key, b)| {
        a_key
            .cmp(b_key)
            .then_with(|| (&a.origin, a.piece.facts.digest).cmp(&(&b.origin, b.piece.facts.digest)))
    });
    let events = Vec::from_iter(keyed.into_iter().map(|(_, event)| event));
    let runs = runs::runs(&events);
    let gather = |accepts: Accepts<'_>| {
        let accepts = |job, root_job, first: &Placed<LineageEvent>| {
            accepts(&LineageScope {
                job,
                root_job,
                start_ns: first.piece.time_ns,
                date: first.date,
            })
        };
        let accepted = runs
            .iter()
            .filter(|run| accepts(run.job, runs[run.root].job, runs[run.root].first_event()));
        let others = events.iter().take_while(|it| it.piece.run.is_none());
        lineage::gather(
            accepted,
            others.filter(|it| {
                it.piece
                    .facts
                    .job
                    .as_ref()
                    .is_none_or(|job| accepts(job, job, it))
            }),
        )
    };
    let (gathered, spans_of_runs) = rayon::join(
        || lineage.map(gather),
        || (kind == Kind::Openlineage).then(|| runs::spans(&runs)),
    );
    context.lineage = gathered.unwrap_or_default();
    let shards = match kind {
        Kind::Staintrace => Vec::new(),
        Kind::Openlineage => traces::assemble(Vec::from_iter(spans_of_runs), kind, in_order),
        Kind::Spark => {
            parts.iter().for_each(|part| context.merge(&part.context));
            vec![batches::assemble(
                parts.into_iter().flat_map(|part| part.batches).collect(),
                &mut context,
            )]
        }
        Kind::Otlp => traces::assemble(
            parts.into_iter().map(|part| part.spans).collect(),
            kind,
            in_order,
        ),
    };
    (shards, context)
}
