//! What every format is read into: records, their stamps and the stages between them. No I/O happens here.

mod origin;
mod record;
mod stage;
mod stamp;
mod symbol;
mod task;
mod timeline;

pub use origin::{Origin, Source};
pub use record::{KeptRecord, Kind, Record, TraceId};
pub use stage::{Component, PerStage, StageId};
pub use stamp::StampKind;
pub use task::{TaskId, Workers};
pub use timeline::{Clock, Outcome, Step, Timeline};

pub const MICROSECOND_NS: u64 = 1_000;
pub const MILLISECOND_NS: u64 = 1_000_000;
pub const SECOND_NS: u64 = 1_000_000_000;
pub const MINUTE_NS: u64 = 60 * SECOND_NS;
pub const HOUR_NS: u64 = 60 * MINUTE_NS;
pub const DAY_NS: u64 = 24 * HOUR_NS;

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

pub fn timestamp(time_ns: u64) -> jiff::Timestamp {
    jiff::Timestamp::UNIX_EPOCH + jiff::SignedDuration::new((time_ns / SECOND_NS) as i64, (time_ns % SECOND_NS) as i32)
}

pub fn utc(time_ns: u64) -> jiff::civil::DateTime {
    jiff::tz::Offset::UTC.to_datetime(timestamp(time_ns))
}
