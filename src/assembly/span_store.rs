//! Every span of the input, until all of it has been read.

use jiff::civil::Date;

use crate::model::{Map, Origin, Span, SpanPiece, Symbol};

/// Few enough spans are in each to be joined within a core's own cache. Chosen with `cargo bench --bench analyzer -- spans`.
pub const SHARDS: usize = 256;

/// One thread's spans. All those of a trace are in the same shard of each store.
#[derive(Default)]
pub struct SpanStore {
    /// Each with its position among the places.
    pub shards: Vec<Vec<(SpanPiece, usize)>>,
    /// The lines, with the dates of their directories. Most hold hundreds of spans.
    pub places: Vec<(Origin, Option<Date>)>,
    /// By service and name.
    pub totals_ns: Map<(Symbol, Symbol), u64>,
}

impl SpanStore {
    #[inline]
    pub fn add(&mut self, piece: SpanPiece, origin: &Origin, date: Option<Date>) {
        self.add_with(piece.trace[0] ^ piece.trace[1], piece, origin, date);
    }

    /// Traces with the same `key` share a shard.
    #[inline]
    pub fn add_with(&mut self, key: u64, piece: SpanPiece, origin: &Origin, date: Option<Date>) {
        if !self.places.last().is_some_and(|(last, _)| last.is(origin)) {
            self.places.push((origin.clone(), date));
            self.shards.resize_with(SHARDS, Vec::new);
        }
        let Span { service, name, .. } = piece.span;
        let total_ns = self.totals_ns.entry((service, name)).or_default();
        *total_ns = total_ns.saturating_add(piece.span.duration_ns());
        let shard = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        self.shards[shard as usize % SHARDS].push((piece, self.places.len() - 1));
    }
}
