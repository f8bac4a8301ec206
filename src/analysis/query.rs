//! A streaming query: its runs, the batches that the summary kept, and its state operators.

use super::Latency;
use crate::model::{Batch, Context, KeptRecord, Operator, OperatorTime, QueryRun, StageId};
use crate::stats::median;
use crate::summary::{JobSummary, OperatorTotals};

/// With fewer batches that had input than this, those without are peers too.
const FEWEST_PEERS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct KeptBatch<'a> {
    pub record: &'a KeptRecord,
    pub batch: &'a Batch,
}

impl<'a> KeptBatch<'a> {
    pub fn all(records: impl IntoIterator<Item = &'a KeptRecord>) -> Vec<Self> {
        let batches = records.into_iter().filter_map(|record| {
            Some(Self {
                record,
                batch: record.timeline.batch()?,
            })
        });
        let mut batches: Vec<Self> = batches.collect();
        batches.sort_by_key(|it| {
            (
                it.record.timeline.start_ns(),
                it.batch.id,
                it.record.trace_id,
            )
        });
        batches.dedup_by_key(|it| it.record.trace_id);
        batches
    }

    pub fn phase_ns(&self, phase: StageId) -> u64 {
        self.record
            .timeline
            .stage(phase)
            .map_or(0, |step| step.duration_ns)
    }
}

pub struct Query<'a> {
    /// The earliest first, as are the batches.
    pub runs: Vec<&'a QueryRun>,
    /// All of them, or on a long run a uniform sample with the slowest, the latest and each run's first.
    pub batches: Vec<KeptBatch<'a>>,
    /// What a batch is compared with: sampled batches that had input and did not begin a run.
    pub peers: Vec<KeptBatch<'a>>,
    /// Most batches begin a run, as with a scheduled `availableNow` job, so warm-up is part of a typical one.
    pub is_scheduled: bool,
    pub operators: Vec<OperatorFigures<'a>>,
}

pub struct OperatorFigures<'a> {
    /// As of the latest batch.
    pub latest: &'a Operator,
    pub totals: OperatorTotals,
    /// Of [`OperatorTime::ALL`], each summed over a batch's tasks.
    pub times: [Option<Latency>; 3],
}

impl OperatorFigures<'_> {
    pub fn mean_for_each_task_ns(&self, time: OperatorTime) -> Option<f64> {
        Some(
            self.times[time as usize]?.mean_ns
                / self.latest.shuffle_partitions.filter(|&count| count > 0)? as f64,
        )
    }
}

impl<'a> Query<'a> {
    pub fn of(id: &str, summary: &'a JobSummary, context: &'a Context) -> Self {
        let section = &summary.section;
        let kept = summary.sample.records().chain(summary.slowest.records());
        let batches = KeptBatch::all(
            kept.chain(section.latest.records())
                .chain(section.firsts.records()),
        );
        let mut peers = KeptBatch::all(summary.sample.records());
        let firsts = peers.iter().filter(|it| it.batch.is_first_of_run()).count();
        let is_scheduled = firsts >= FEWEST_PEERS && 2 * firsts > peers.len();
        peers.retain(|it| is_scheduled || !it.batch.is_first_of_run());
        if peers.iter().filter(|it| it.batch.input_rows > 0).count() >= FEWEST_PEERS {
            peers.retain(|it| it.batch.input_rows > 0);
        }
        let operators = section.operators.iter().filter_map(|(name, &totals)| {
            let times = OperatorTime::ALL
                .map(|time| Latency::of(summary.profile.measures.get(time.measure(name))?));
            Some(OperatorFigures {
                latest: batches
                    .iter()
                    .rev()
                    .find_map(|it| it.batch.operator(name))?,
                totals,
                times,
            })
        });
        Self {
            runs: context.runs_of(id),
            operators: operators.collect(),
            batches,
            peers,
            is_scheduled,
        }
    }

    pub fn can_compare(&self) -> bool {
        self.peers.len() >= FEWEST_PEERS
    }

    /// The median over the peers that have the figure; 0 if none has.
    pub fn typical(&self, figure: impl Fn(&KeptBatch<'a>) -> Option<u64>) -> u64 {
        median(self.peers.iter().filter_map(figure)).unwrap_or(0)
    }

    pub fn typical_ns(&self) -> u64 {
        self.typical(|it| it.record.timeline.latency_ns())
    }
}
