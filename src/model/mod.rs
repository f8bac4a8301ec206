//! What every format is read into: records, their stamps and the stages between them. No I/O happens here.

mod aliases;
mod body;
mod clock;
mod context;
mod kind;
mod lineage;
mod origin;
mod outcome;
mod record;
pub mod secrets;
mod span;
mod sql;
mod stage;
mod stamp;
mod symbol;
mod task;
mod time;
mod timeline;
pub mod zone;

pub use aliases::Alias;
pub use body::Body;
pub use clock::Clock;
pub use context::{Context, JobRun, Namesakes};
pub use kind::{JOB_NAMESPACE, Kind};
pub use lineage::{
    ColumnEdge, Derived, JobFacts, Lineage, Name, Schema, TableEdge, Unresolved, UntimedRun, Usage,
    pairs,
};
pub use origin::{Origin, Source};
pub use outcome::Outcome;
pub use record::{KeptRecord, Record, TraceId};
pub use span::{
    Irregularities, Remarks, Role, ShownSpan, Skews, Span, SpanEvent, TRACEBACK, Trace, message,
};
pub use sql::Sql;
pub use stage::{Component, PerStage, StageId, StageKey};
pub use stamp::{CATALOG, StampKind, TooManyStampNames};
pub use symbol::{Symbol, SymbolCache};
pub use task::{TaskId, Workers};
pub use time::*;
pub use timeline::{Step, Timeline};

/// Combines two partial results. Every implementation is associative and commutative, which is what makes the
/// output independent of the number of threads.
pub trait Merge {
    fn merge(&mut self, other: &Self);
}

impl Merge for u64 {
    fn merge(&mut self, other: &Self) {
        *self = self.saturating_add(*other);
    }
}

/// The hasher is seeded per process, so nothing shown to the user may follow this map's order.
pub type Map<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;

/// `==`, without the call to `memcmp` for names as long as most jobs' and tables', which every record compares.
#[inline(always)]
pub fn same_name(one: &[u8], other: &[u8]) -> bool {
    match one.len() {
        length if length != other.len() => false,
        8..=16 => {
            one.first_chunk::<8>() == other.first_chunk()
                && one.last_chunk::<8>() == other.last_chunk()
        }
        17..=32 => {
            one.first_chunk::<16>() == other.first_chunk()
                && one.last_chunk::<16>() == other.last_chunk()
        }
        _ => one == other,
    }
}
