//! Joins pieces from any number of lines and files into records. The result does not depend on who found which piece.

mod batches;
mod critical_path;
mod lineage;
mod runs;
#[cfg(test)]
mod tests;
mod traces;

use std::collections::BTreeMap;

use jiff::civil::Date;

use crate::model::{BatchPiece, Context, Kind, LineageEvent, Merge, Name, Origin, Piece, Record, SpanPiece};

/// Traces are spread over this many lists, each of which one thread joins and then frees.
const SHARDS: usize = 64;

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
    spans: Vec<Vec<Placed<SpanPiece>>>,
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
        let origin = origin.clone();
        match piece {
            Piece::Span(piece) => {
                self.spans.resize_with(SHARDS, Vec::new);
                let shard = (piece.trace[0] ^ piece.trace[1]).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
                self.spans[shard as usize % SHARDS].push(Placed { piece, origin, date });
            }
            Piece::Batch(piece) => self.batches.push(Placed { piece, origin, date }),
            Piece::Lineage(piece) => self.events.push(Placed { piece, origin, date }),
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
    pub lineage: Option<&'a dyn Fn(&LineageScope<'_>) -> bool>,
}

/// A run by its root, or a job event.
pub struct LineageScope<'a> {
    pub job: &'a Name,
    pub root_job: &'a Name,
    pub start_ns: u64,
    pub date: Option<Date>,
}

/// The records of one kind, and their context.
pub fn assemble(mut parts: Vec<Pieces>, &Request { kind, in_order, lineage }: &Request<'_>) -> (Vec<Shard>, Context) {
    let mut context = Context { kind, ..Context::default() };
    let mut events: Vec<_> = parts.iter_mut().flat_map(|part| std::mem::take(&mut part.events)).collect();
    let key = |it: &Placed<LineageEvent>| (it.piece.run, it.piece.time_ns);
    events.sort_unstable_by(|a, b| {
        (key(a), &a.origin, a.piece.facts.digest).cmp(&(key(b), &b.origin, b.piece.facts.digest))
    });
    let runs = runs::runs(&events);
    if let Some(accepts) = lineage {
        let accepts = |job, root_job, first: &Placed<LineageEvent>| {
            accepts(&LineageScope { job, root_job, start_ns: first.piece.time_ns, date: first.date })
        };
        let accepted = runs.iter().filter(|run| accepts(run.job, runs[run.root].job, runs[run.root].first_event()));
        let others = events.iter().take_while(|it| it.piece.run.is_none());
        context.lineage = lineage::gather(
            accepted,
            others.filter(|it| it.piece.facts.job.as_ref().is_none_or(|job| accepts(job, job, it))),
        );
    }
    let shards = match kind {
        Kind::Staintrace => Vec::new(),
        Kind::Openlineage => traces::assemble(vec![vec![runs::spans(&runs)]], kind),
        Kind::Spark => {
            parts.iter().for_each(|part| context.merge(&part.context));
            vec![batches::assemble(parts.into_iter().flat_map(|part| part.batches).collect(), &mut context)]
        }
        Kind::Otlp => {
            let mut shards: Vec<Vec<_>> = (0..if in_order { 1 } else { SHARDS }).map(|_| Vec::new()).collect();
            for (index, spans) in parts.iter_mut().flat_map(|part| part.spans.drain(..).enumerate()) {
                shards[if in_order { 0 } else { index }].push(spans);
            }
            traces::assemble(shards, kind)
        }
    };
    (shards, context)
}
