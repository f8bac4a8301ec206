//! A record beside the others of its job, as `show` prints it.

use super::record::FullRecord;
use crate::summary::{Histogram, Profile};

pub struct RankedRecord {
    pub record: FullRecord,
    /// How many records it is compared with.
    pub peers: u64,
    pub rank: Rank,
    /// One for each of the record's stages.
    pub stage_ranks: Vec<Option<Rank>>,
}

/// The part of the peers that were quicker, counting ties as half: on a coarse clock most records tie.
#[derive(Clone, Copy)]
pub struct Rank {
    pub per_mille: u64,
}

impl RankedRecord {
    pub fn among(record: FullRecord, peers: &Profile) -> Self {
        let stage_ranks = record.stages.iter().map(|time| {
            let stage = peers.stages.get(time.stage)?;
            Some(Rank::among(time.duration_ns, &stage.durations))
        });
        Self {
            peers: peers.end_to_end.count(),
            rank: Rank::among(record.head.latency_ns.unwrap_or(0), &peers.end_to_end),
            stage_ranks: stage_ranks.collect(),
            record,
        }
    }
}

impl Rank {
    fn among<const BITS: u32>(duration_ns: u64, peers: &Histogram<BITS>) -> Self {
        let (quicker, tied) = peers.below_and_at(duration_ns);
        Self {
            per_mille: (quicker * 1_000 + tied * 500) / peers.count().max(1),
        }
    }
}
