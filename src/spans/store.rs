//! Every span of the input, until all of it has been read.

use jiff::civil::Date;

use crate::formats::Place;
use crate::model::{Map, Origin, Span, Symbol, TraceId};

/// Few enough spans are in each to be joined within a core's own cache. Chosen with `cargo bench --bench analyzer -- spans`.
pub const SHARDS: usize = 256;

/// A span, and the trace that it belongs to.
#[derive(Debug)]
pub struct TraceSpan {
    /// In two halves, which spares each of a million spans the padding of a 128-bit number.
    pub(super) trace: [u64; 2],
    pub(super) span: Span,
}

impl TraceSpan {
    pub fn new(TraceId(id): TraceId, span: Span) -> Self {
        Self {
            trace: [(id >> 64) as u64, id as u64],
            span,
        }
    }

    pub(super) fn trace_id(&self) -> TraceId {
        TraceId(u128::from(self.trace[0]) << 64 | u128::from(self.trace[1]))
    }
}

/// What spans of one stage have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Operation {
    pub service: Symbol,
    pub name: Symbol,
}

impl Operation {
    pub fn of(span: &Span) -> Self {
        Self {
            service: span.service,
            name: span.name,
        }
    }
}

#[derive(Debug)]
pub(super) struct StoredSpan {
    pub span: TraceSpan,
    /// Its position among the store's places.
    pub place: usize,
}

/// One thread's spans. All those of a trace are in the same shard of each store.
#[derive(Debug, Default)]
pub struct SpanStore {
    pub(super) shards: Vec<Vec<StoredSpan>>,
    /// The lines. Most hold hundreds of spans.
    pub(super) places: Vec<Place>,
    pub(super) totals_ns: Map<Operation, u64>,
}

impl SpanStore {
    #[inline]
    pub fn add(&mut self, span: TraceSpan, origin: &Origin, date: Option<Date>) {
        self.add_with(span.trace[0] ^ span.trace[1], span, origin, date);
    }

    /// Traces with the same `key` share a shard.
    #[inline]
    pub fn add_with(&mut self, key: u64, span: TraceSpan, origin: &Origin, date: Option<Date>) {
        if !self
            .places
            .last()
            .is_some_and(|last| last.origin.is(origin))
        {
            let origin = origin.clone();
            self.places.push(Place { origin, date });
            self.shards.resize_with(SHARDS, Vec::new);
        }
        let total_ns = self.totals_ns.entry(Operation::of(&span.span)).or_default();
        *total_ns = total_ns.saturating_add(span.span.duration_ns());
        let shard = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        let place = self.places.len() - 1;
        self.shards[shard as usize % SHARDS].push(StoredSpan { span, place });
    }
}
