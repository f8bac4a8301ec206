//! What a reader finds that is not yet a record: it has to be joined with others, or may repeat one.

use super::{Batch, Kind, QueryRun, Span, TraceId};

#[derive(Debug, PartialEq)]
pub enum Piece {
    Span(SpanPiece),
    Batch(Box<BatchPiece>),
    /// The start or the end of a run.
    QueryEvent(Box<QueryRun>),
}

impl Piece {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Span(_) => Kind::Otlp,
            Self::Batch(_) | Self::QueryEvent(_) => Kind::Spark,
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct SpanPiece {
    /// In two halves, which spares each of a million spans the padding of a 128-bit number.
    pub trace: [u64; 2],
    pub span: Span,
}

impl SpanPiece {
    pub fn new(TraceId(id): TraceId, span: Span) -> Self {
        Self { trace: [(id >> 64) as u64, id as u64], span }
    }

    pub fn trace_id(&self) -> TraceId {
        TraceId(u128::from(self.trace[0]) << 64 | u128::from(self.trace[1]))
    }
}

#[derive(Debug, PartialEq)]
pub struct BatchPiece {
    pub query: String,
    pub run: String,
    pub start_ns: u64,
    /// They sum to the trigger's time.
    pub phases_ns: Vec<(super::StageId, u64)>,
    pub batch: Batch,
}
