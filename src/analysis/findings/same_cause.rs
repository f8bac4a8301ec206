//! One cause makes one finding.
//!
//! A slow table that one task writes also looks like a straggler, and like an incident if it is copied in one go. The
//! summary holds no products of tables, tasks and time, but its sample does.

use crate::diagnosis::{Finding, Selection, Subject};
use crate::model::{KeptRecord, StageId};
use crate::summary::Moments;

const FEWEST_RECORDS: u64 = 3;

pub fn keep_one_for_each_cause(findings: &mut Vec<Finding>, sample: &[&KeptRecord]) {
    // Where two explain each other equally, the earlier in this order stays.
    findings.sort_by_key(|finding| match finding.subject {
        Subject::SlowTable { .. } => 0,
        Subject::Time { .. } => 1,
        _ => 2,
    });
    for index in (0..findings.len()).rev() {
        let finding = &findings[index];
        let explains = |other: &Finding| {
            let stage = finding.stage.filter(|&stage| {
                other.stage == Some(stage)
                    && other.kind() != finding.kind()
                    && picks_out_records(other)
            });
            stage.is_some_and(|stage| {
                vanishes_without(&finding.selection, &other.selection, stage, sample)
            })
        };
        if picks_out_records(finding) && findings.iter().any(explains) {
            findings.remove(index);
        }
    }
}

fn picks_out_records(finding: &Finding) -> bool {
    !matches!(finding.subject, Subject::Drift | Subject::Periodic { .. })
}

/// Whether the records of `cause` are no longer slow once those of `other` are set aside.
fn vanishes_without(
    cause: &Selection,
    other: &Selection,
    stage: StageId,
    sample: &[&KeptRecord],
) -> bool {
    let moments_of = |in_cause: bool, in_other: bool| -> Moments {
        let wanted = sample.iter().filter(|record| {
            cause.accepts(record) == in_cause && other.accepts(record) == in_other
        });
        wanted
            .filter_map(|record| {
                Some(Moments::of(
                    record.timeline.stage(stage)?.duration_ns,
                    record.timeline.clock,
                ))
            })
            .sum()
    };
    let shared = moments_of(true, true);
    let alone = moments_of(true, false);
    let neither = moments_of(false, false);
    let excess_ns = |part: &Moments| (part.mean_ns() - neither.mean_ns()) * part.count as f64;
    let is_slow_alone = alone.count >= FEWEST_RECORDS && alone.level() - neither.level() >= 0.5;
    shared.count >= FEWEST_RECORDS && !is_slow_alone && excess_ns(&shared) > excess_ns(&alone)
}
