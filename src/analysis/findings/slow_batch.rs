//! A micro-batch that took much longer than its query's typical one, and what differed.

use super::streaming::Trouble;
use super::{Cause, Evidence, Finding};
use crate::analysis::{KeptBatch, Query};
use crate::model::{MILLISECOND_NS, OperatorTime};

/// A little under 3, so that three times the median of all batches is found although the peers leave some out.
const LEAST_RATIO: f64 = 2.75;
const LEAST_EXCESS_NS: u64 = 100 * MILLISECOND_NS;
/// The JVM is still compiling for this many batches, which slows every phase.
const EARLY_BATCHES: u64 = 10;
const SHARE_OF_ONE_CAUSE: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason<'a> {
    Input,
    Operator(&'a str, OperatorTime),
    Planning,
    Offsets,
    /// Time in `addBatch` that the operators do not explain.
    Sink,
    Elsewhere,
}

impl Reason<'_> {
    pub fn name(self) -> &'static str {
        match self {
            Self::Input => "input_burst",
            Self::Operator(_, OperatorTime::Update) => "state_updates",
            Self::Operator(_, OperatorTime::Removal) => "state_removal",
            Self::Operator(_, OperatorTime::Commit) => "state_commit",
            Self::Planning => "planning",
            Self::Offsets => "offsets",
            Self::Sink => "sink_or_user_code",
            Self::Elsewhere => "other",
        }
    }
}

#[derive(Clone, Debug)]
pub struct SlowBatch<'a> {
    pub kept: KeptBatch<'a>,
    pub typical_ns: u64,
    pub reason: Reason<'a>,
    /// What differed, in this batch and in a typical one: rows for input, and otherwise nanoseconds.
    pub figures: [u64; 2],
    /// For the last that is listed, how many more there are among the 100 slowest.
    pub unlisted: usize,
}

/// The slowest first.
pub fn find<'a>(evidence: &Evidence<'a, '_>, query: &Query<'a>) -> Vec<Finding<'a>> {
    let typical_ns = query.typical_ns();
    let least_ns = ((typical_ns as f64 * LEAST_RATIO) as u64).max(typical_ns + LEAST_EXCESS_NS);
    let slow = evidence
        .summary
        .slowest
        .records()
        .take_while(|it| query.can_compare() && it.latency_ns() >= least_ns);
    let findings = slow.filter_map(|record| {
        let (kept, excess_ns) = (
            KeptBatch {
                record,
                batch: record.timeline.batch()?,
            },
            record.latency_ns() - typical_ns,
        );
        let phases = record.timeline.stages().iter().map(|step| {
            (
                step.stage(),
                [
                    step.duration_ns,
                    query.typical(|peer| Some(peer.phase_ns(step.stage()))),
                ],
            )
        });
        let (phase, times_ns) = phases.max_by_key(|&(_, times_ns)| excess(times_ns))?;
        if !query.is_scheduled
            && is_warm_up(&kept, query, excess(times_ns) as f64 / excess_ns as f64)
        {
            return None;
        }
        let (reason, figures) = match phase.base_name() {
            "addBatch" => within_add_batch(&kept, query, times_ns),
            "queryPlanning" => (Reason::Planning, times_ns),
            "walCommit" | "getBatch" => (Reason::Offsets, times_ns),
            name if name.contains("Offset") => (Reason::Offsets, times_ns),
            _ => (Reason::Elsewhere, times_ns),
        };
        let cause = Cause::Streaming(Trouble::SlowBatch(SlowBatch {
            kept,
            typical_ns,
            reason,
            figures,
            unlisted: 0,
        }));
        Some(Finding {
            downstream: Vec::new(),
            cause,
            stage: Some(phase),
            share: evidence.share(excess_ns as f64),
            examples: vec![record],
        })
    });
    findings.collect()
}

fn excess([own, typical]: [u64; 2]) -> u64 {
    own.saturating_sub(typical)
}

fn ratio([own, typical]: [u64; 2]) -> f64 {
    own as f64 / typical.max(1) as f64
}

/// `share` is the part of its excess that one phase has.
fn is_warm_up(kept: &KeptBatch<'_>, query: &Query<'_>, share: f64) -> bool {
    let is_longer_first = |first: &KeptBatch<'_>| {
        first.batch.is_first_of_run()
            && first.record.table == kept.record.table
            && first.record.latency_ns() > kept.record.latency_ns()
    };
    let is_early = kept.batch.nth_in_run.is_some_and(|nth| nth < EARLY_BATCHES);
    kept.batch.is_first_of_run()
        || is_early && share < SHARE_OF_ONE_CAUSE && query.batches.iter().any(is_longer_first)
}

fn within_add_batch<'a>(
    kept: &KeptBatch<'a>,
    query: &Query<'a>,
    add_batch_ns: [u64; 2],
) -> (Reason<'a>, [u64; 2]) {
    // More rows mean more of every other work, so they come first.
    let rows = [
        kept.batch.input_rows,
        query.typical(|peer| Some(peer.batch.input_rows)),
    ];
    if ratio(rows) >= (ratio(add_batch_ns) / 2.0).max(2.0) {
        return (Reason::Input, rows);
    }
    let candidates = kept.batch.operators.iter().flat_map(|operator| {
        let times_ns = move |time| {
            [
                operator.time_ns(time).unwrap_or(0),
                query.typical(|peer| peer.batch.operator(&operator.name)?.time_ns(time)),
            ]
        };
        OperatorTime::ALL.map(|time| {
            // Update time can include removal time.
            let included_ns = if time == OperatorTime::Update {
                excess(times_ns(OperatorTime::Removal))
            } else {
                0
            };
            (
                excess(times_ns(time)).saturating_sub(included_ns),
                Reason::Operator(&operator.name, time),
                times_ns(time),
            )
        })
    });
    // The times are sums over tasks, and one task may have had all of the excess.
    let explaining = candidates.filter(|&(excess_ns, _, times_ns)| {
        excess_ns >= excess(add_batch_ns) / 2 && ratio(times_ns) >= 2.0
    });
    explaining
        .max_by_key(|it| it.0)
        .map_or((Reason::Sink, add_batch_ns), |(_, reason, times_ns)| {
            (reason, times_ns)
        })
}
