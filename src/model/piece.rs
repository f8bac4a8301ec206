//! What a reader finds that is not yet a record: it has to be joined with others, or may repeat one.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Batch, ColumnEdge, Kind, Name, QueryRun, Schema, Span, TraceId};

#[derive(Debug, PartialEq)]
pub enum Piece {
    Span(SpanPiece),
    Batch(Box<BatchPiece>),
    /// The start or the end of a run.
    QueryEvent(Box<QueryRun>),
    Lineage(LineageEvent),
}

impl Piece {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Span(_) => Kind::Otlp,
            Self::Batch(_) | Self::QueryEvent(_) => Kind::Spark,
            Self::Lineage(_) => Kind::Openlineage,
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
        Self {
            trace: [(id >> 64) as u64, id as u64],
            span,
        }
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

#[derive(Debug, PartialEq)]
pub struct LineageEvent {
    pub time_ns: u64,
    /// Job and dataset events have none.
    pub run: Option<TraceId>,
    pub parent: Option<TraceId>,
    pub transition: Transition,
    pub error: Option<Box<str>>,
    /// Shared by the events that say the same, as those of one job mostly do.
    pub facts: Arc<EventFacts>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transition {
    Start,
    Complete,
    Fail,
    Abort,
    Other,
}

#[derive(Debug, Default, PartialEq)]
pub struct EventFacts {
    /// A hash of all the rest.
    pub digest: u128,
    pub job: Option<Name>,
    pub inputs: BTreeSet<Name>,
    pub outputs: BTreeSet<Name>,
    pub schemas: Vec<(Name, Schema)>,
    pub columns: Vec<ColumnEdge>,
    pub sql: Option<Sql>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sql {
    pub text: Arc<str>,
    pub dialect: Option<Arc<str>>,
}
