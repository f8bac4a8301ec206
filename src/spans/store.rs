//! Every span of the input, until all of it has been read.

use std::sync::Arc;

use jiff::civil::Date;

use super::piles::{PILES, Piles, StoredSpan};
use crate::formats::Place;
use crate::model::{Map, Origin, Span, Symbol, TraceId};

/// A span, and the trace that it belongs to.
#[derive(Clone, Debug)]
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

/// One thread's spans. All those of a trace are in the same pile of each store.
#[derive(Debug, Default)]
pub struct SpanStore {
    pub(super) piles: Piles,
    /// The chunks of the files.
    pub(super) places: Vec<Place>,
    pub(super) totals_ns: Map<Operation, u64>,
}

impl SpanStore {
    #[inline]
    pub fn add(&mut self, span: TraceSpan, origin: &Origin, date: Option<Date>) {
        self.add_with(span.trace[0] ^ span.trace[1], span, origin, date);
    }

    /// Traces with the same `key` share a pile.
    #[inline]
    pub fn add_with(&mut self, key: u64, span: TraceSpan, origin: &Origin, date: Option<Date>) {
        let is_here = |place: &Place| {
            Arc::ptr_eq(&place.origin.source, &origin.source) && place.origin.chunk == origin.chunk
        };
        if !self.places.last().is_some_and(is_here) {
            let origin = origin.clone();
            self.places.push(Place { origin, date });
        }
        let total_ns = self.totals_ns.entry(Operation::of(&span.span)).or_default();
        *total_ns = total_ns.saturating_add(span.span.duration_ns());
        let pile = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        let (place, line) = (
            self.places.len() as u32 - 1,
            u32::try_from(origin.line_in_chunk).unwrap_or(0),
        );
        self.piles
            .add(pile as usize % PILES, StoredSpan { span, place, line });
    }
}
