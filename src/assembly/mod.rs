//! Joins pieces from any number of lines and files into records. The result does not depend on who found which piece.

mod batches;
mod critical_path;
#[cfg(test)]
mod tests;
mod traces;

use std::collections::BTreeMap;

use jiff::civil::Date;

use crate::model::{BatchPiece, Context, Kind, Merge, Origin, Piece, Record, SpanPiece};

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
            Piece::QueryEvent(run) => self.context.add_query_run(&run),
        }
    }
}

/// The records of one kind, and their context. `in_order` gives a single shard, whose records come by start time.
pub fn assemble(mut parts: Vec<Pieces>, kind: Kind, in_order: bool) -> (Vec<Shard>, Context) {
    let mut context = Context { kind, ..Context::default() };
    let shards = match kind {
        Kind::Staintrace | Kind::Openlineage => Vec::new(),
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
