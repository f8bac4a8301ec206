//! What the agent's further stamps show: the wait for the rate limiter, and the write that really reaches the
//! destination. They lie before the engine's first stamp and after its last, so the engine's own stages stay as they are.

mod limiter;
mod writes;

pub use limiter::LimiterWaits;
pub use writes::Writes;

use crate::model::{KeptRecord, StampKind, Step};

pub fn step_ended_by(stamp: StampKind, record: &KeptRecord) -> Option<&Step> {
    record
        .timeline
        .stages()
        .iter()
        .find(|step| step.kind == stamp)
}
