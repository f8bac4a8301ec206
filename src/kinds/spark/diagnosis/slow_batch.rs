//! A micro-batch that took much longer than its query's typical one, and what differed.

use serde_json::json;

use super::Wording;
use super::query::{KeptBatch, Query};
use crate::analysis::Evidence;
use crate::diagnosis::{Exhibit, Finding, Milliseconds, Unit};
use crate::kinds::spark::batch::{Operator, OperatorTime};
use crate::language::{Message, message, text, units};
use crate::model::{MILLISECOND_NS, StageId};

const MOST_SLOW_BATCHES: usize = 20;
/// A little under 3, so that three times the median of all batches is found although the peers leave some out.
const LEAST_RATIO: f64 = 2.75;
const LEAST_EXCESS_NS: u64 = 100 * MILLISECOND_NS;
/// The JVM is still compiling for this many batches, which slows every phase.
const EARLY_BATCHES: u64 = 10;
const SHARE_OF_ONE_CAUSE: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Reason<'a> {
    Input,
    Operator(&'a str, OperatorTime),
    Planning,
    Offsets,
    /// Time in `addBatch` that the operators do not explain.
    Sink,
    Elsewhere,
}

/// A figure in this batch, and in a typical one.
#[derive(Clone, Copy)]
struct Comparison {
    own: u64,
    typical: u64,
}

struct SlowBatch<'a> {
    kept: KeptBatch<'a>,
    typical_ns: u64,
    phase: StageId,
    reason: Reason<'a>,
    /// Rows for input, and otherwise nanoseconds.
    what_differed: Comparison,
}

/// The slowest first.
pub fn find<'a>(job: &Evidence<'a, '_>, query: &Query<'a>) -> Vec<Finding> {
    if !query.can_compare() {
        return Vec::new();
    }
    let typical_ns = query.typical_ns();
    let least_ns = ((typical_ns as f64 * LEAST_RATIO) as u64).max(typical_ns + LEAST_EXCESS_NS);
    let slow_records = job
        .summary
        .slowest
        .records()
        .take_while(|record| record.latency_ns() >= least_ns);
    let slow: Vec<SlowBatch<'_>> = slow_records
        .filter_map(|record| SlowBatch::of(KeptBatch::of(record)?, typical_ns, query))
        .collect();

    let listed = slow.iter().take(MOST_SLOW_BATCHES).enumerate();
    let unlisted = slow.len().saturating_sub(MOST_SLOW_BATCHES);
    listed
        .map(|(rank, batch)| {
            batch.finding(
                if rank + 1 == MOST_SLOW_BATCHES {
                    unlisted
                } else {
                    0
                },
                job,
            )
        })
        .collect()
}

impl Comparison {
    fn excess(self) -> u64 {
        self.own.saturating_sub(self.typical)
    }

    fn ratio(self) -> f64 {
        self.own as f64 / self.typical.max(1) as f64
    }
}

impl<'a> SlowBatch<'a> {
    /// `None` for one that is only warming up.
    fn of(kept: KeptBatch<'a>, typical_ns: u64, query: &Query<'a>) -> Option<Self> {
        let phases = kept.record.timeline.stages().iter().map(|step| {
            let typical = query.typical(|peer| Some(peer.phase_ns(step.stage())));
            (
                step.stage(),
                Comparison {
                    own: step.duration_ns,
                    typical,
                },
            )
        });
        let (phase, phase_ns) = phases.max_by_key(|(_, phase_ns)| phase_ns.excess())?;
        let share_of_excess = phase_ns.excess() as f64 / (kept.duration_ns() - typical_ns) as f64;
        if !query.is_scheduled && is_warm_up(&kept, query, share_of_excess) {
            return None;
        }
        let (reason, what_differed) = match phase.base_name() {
            "addBatch" => within_add_batch(&kept, query, phase_ns),
            "queryPlanning" => (Reason::Planning, phase_ns),
            "walCommit" | "getBatch" => (Reason::Offsets, phase_ns),
            name if name.contains("Offset") => (Reason::Offsets, phase_ns),
            _ => (Reason::Elsewhere, phase_ns),
        };
        Some(Self {
            kept,
            typical_ns,
            phase,
            reason,
            what_differed,
        })
    }

    /// `unlisted` is how many more there are among the slowest that the summary kept.
    fn finding(&self, unlisted: usize, job: &Evidence<'_, '_>) -> Finding {
        let duration_ns = self.kept.duration_ns();
        let wording = Wording {
            title: message!("title-slow-batch"),
            clause: message!(
                "slow-batch",
                batch = self.kept.batch.id.to_string(),
                time = units::duration(duration_ns),
                typical = units::duration(self.typical_ns),
                reason = self.reason.noun(),
            ),
            evidence: self.evidence(),
            exhibit: self.exhibit(),
            advice: self.reason.advice(),
            batches: Some(self.kept.batch.id..=self.kept.batch.id),
        };
        let figures = json!({
            "batch": self.kept.batch.id,
            "run_id": self.kept.run_id(),
            "reason": self.reason.name(),
            "operator": if let Reason::Operator(name, _) = self.reason { Some(name) } else { None },
            "latency_ms": Milliseconds::of(duration_ns),
            "typical_ms": Milliseconds::of(self.typical_ns),
        });
        let mut finding = Finding {
            stage: Some(self.phase),
            share: job.share_of_latency((duration_ns - self.typical_ns) as f64),
            examples: vec![self.kept.record.clone()],
            ..wording.finding("slow_batch", "batches", figures)
        };
        // A run that is restarted repeats its last batch's number.
        finding.selection.table = Some(self.kept.run_id().to_owned());
        finding
            .evidence
            .extend((unlisted > 0).then(|| message!("more-slow-batches", count = unlisted)));
        finding.evidence.push(message!(
            "explains-latency",
            share = units::percent(finding.share)
        ));
        finding
    }

    /// Of what differed. The finding's first sentence has the whole times.
    fn exhibit(&self) -> Exhibit {
        let exhibit = match self.reason {
            Reason::Input => Exhibit::new(message!("script-input-rows"), Unit::Count),
            Reason::Operator(..) => {
                let measure = message!("measure-over-all-tasks", work = self.reason.noun());
                Exhibit::new(measure, Unit::Nanoseconds)
            }
            _ => {
                let measure = message!("measure-time-in-stage", stage = self.phase);
                Exhibit::new(measure, Unit::Nanoseconds)
            }
        };
        let own = message!("bar-batch", batch = self.kept.batch.id.to_string());
        exhibit
            .with_bar(own, self.what_differed.own as f64)
            .with_bar(
                message!("bar-typical-batch"),
                self.what_differed.typical as f64,
            )
    }

    fn evidence(&self) -> Message {
        let own = units::duration(self.what_differed.own);
        let usual = units::duration(self.what_differed.typical);
        let lacks_operator_times = self
            .kept
            .batch
            .operators
            .iter()
            .any(|operator| operator.update_ms.is_none());
        match self.reason {
            Reason::Input => message!(
                "slow-batch-input",
                own = units::count(self.what_differed.own),
                usual = units::count(self.what_differed.typical),
            ),
            Reason::Operator(..) => message!("slow-batch-operator", own = own, usual = usual),
            Reason::Sink if lacks_operator_times => {
                message!(
                    "slow-batch-sink-or-state",
                    phase = self.phase,
                    own = own,
                    usual = usual
                )
            }
            Reason::Sink => message!(
                "slow-batch-sink",
                phase = self.phase,
                own = own,
                usual = usual
            ),
            _ => message!(
                "slow-batch-phase",
                phase = self.phase,
                own = own,
                usual = usual
            ),
        }
    }
}

/// `share_of_excess` is the part that one phase has.
fn is_warm_up(kept: &KeptBatch<'_>, query: &Query<'_>, share_of_excess: f64) -> bool {
    let is_longer_first = |first: &KeptBatch<'_>| {
        first.batch.is_first_of_run()
            && first.run_id() == kept.run_id()
            && first.duration_ns() > kept.duration_ns()
    };
    let is_early = kept.batch.nth_in_run.is_some_and(|nth| nth < EARLY_BATCHES);
    let is_slow_throughout = share_of_excess < SHARE_OF_ONE_CAUSE;
    kept.batch.is_first_of_run()
        || is_early && is_slow_throughout && query.batches.iter().any(is_longer_first)
}

fn within_add_batch<'a>(
    kept: &KeptBatch<'a>,
    query: &Query<'a>,
    add_batch_ns: Comparison,
) -> (Reason<'a>, Comparison) {
    // More rows mean more of every other work, so they come first.
    let rows = Comparison {
        own: kept.batch.input_rows,
        typical: query.typical(|peer| Some(peer.batch.input_rows)),
    };
    if rows.ratio() >= (add_batch_ns.ratio() / 2.0).max(2.0) {
        return (Reason::Input, rows);
    }
    let compare = |operator: &Operator, time| Comparison {
        own: operator.time_ns(time).unwrap_or(0),
        typical: query.typical(|peer| peer.batch.operator(&operator.name)?.time_ns(time)),
    };
    let mut best = (Reason::Sink, add_batch_ns);
    // The times are sums over tasks, and one task may have had all of the excess.
    let mut least_excess_ns = add_batch_ns.excess() / 2;
    for operator in &kept.batch.operators {
        for time in OperatorTime::ALL {
            let time_ns = compare(operator, time);
            // Update time can include removal time.
            let included_ns = match time {
                OperatorTime::Update => compare(operator, OperatorTime::Removal).excess(),
                _ => 0,
            };
            let excess_ns = time_ns.excess().saturating_sub(included_ns);
            if excess_ns >= least_excess_ns && time_ns.ratio() >= 2.0 {
                least_excess_ns = excess_ns;
                best = (Reason::Operator(&operator.name, time), time_ns);
            }
        }
    }
    best
}

impl Reason<'_> {
    fn name(self) -> &'static str {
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

    fn noun(self) -> Message {
        match self {
            Self::Input => message!("reason-input"),
            Self::Operator(name, OperatorTime::Update) => {
                message!("reason-updates", operator = text::name(name))
            }
            Self::Operator(name, OperatorTime::Removal) => {
                message!("reason-removal", operator = text::name(name))
            }
            Self::Operator(name, OperatorTime::Commit) => {
                message!("reason-commit", operator = text::name(name))
            }
            Self::Planning => message!("reason-planning"),
            Self::Offsets => message!("reason-offsets"),
            Self::Sink => message!("reason-sink"),
            Self::Elsewhere => message!("reason-elsewhere"),
        }
    }

    fn advice(self) -> Message {
        match self {
            Self::Input => message!("advice-input-burst"),
            Self::Operator(_, OperatorTime::Update) => message!("advice-state-updates"),
            Self::Operator(_, OperatorTime::Removal) => message!("advice-state-removal"),
            Self::Operator(_, OperatorTime::Commit) => message!("advice-state-commit"),
            Self::Planning => message!("advice-planning"),
            Self::Offsets => message!("advice-offsets"),
            Self::Sink => message!("advice-sink-or-user-code"),
            Self::Elsewhere => message!("advice-driver-pause"),
        }
    }
}
