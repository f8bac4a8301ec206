//! A task or a table whose own work is slow. Tables that only wait behind it are not compared on their waits.
//!
//! It cannot see most tasks being slow, the only task of a job, or a slow table in a sink that only buffers.

use super::wording::{Slowness, tasks_named};
use super::{Evidence, MOST_OF_A_KIND, Shows, Sight};
use crate::analysis::pipeline::{BACKLOG_ROWS, Stage};
use crate::diagnosis::{Contrast, Finding, Subject};
use crate::language::{Message, message, text};
use crate::model::{StageId, TaskId};
use crate::stats::peers::Standing;
use crate::stats::separation_needed;
use crate::summary::{Group, Moments, separation};

const FEWEST_RECORDS: u64 = 6;
/// Of a group that is over ten times slower.
const FEWEST_TENFOLD_RECORDS: u64 = 3;
const LEAST_RATIO: f64 = 2.0;
/// In doublings. The mean alone would let one long write mark a group.
const LEAST_LEVEL_GAP: f64 = 0.5;
/// Waits are autocorrelated, so lanes that are alike differ by more than a test on single records allows for.
const LEAST_WAIT_LEVEL_GAP: f64 = 4.0;

struct Outlier<'a, 'b, K> {
    key: &'a K,
    group: &'a Group,
    stage: &'b Stage,
    contrast: Contrast,
}

fn moments(group: &Group, stage: StageId) -> Moments {
    group.stages.get(stage).copied().unwrap_or_default()
}

/// The groups that are clearly slower in this stage than their peers.
fn outliers<'a, 'b, K>(
    evidence: &Evidence<'a, '_>,
    groups: &[(&'a K, &'a Group)],
    stage: &'b Stage,
) -> Vec<Outlier<'a, 'b, K>> {
    let members = groups
        .iter()
        .map(|&member| (member, moments(member.1, stage.id)));
    let members = Vec::from_iter(members.filter(|(_, times)| times.count > 0));
    let needed = separation_needed(members.len() * evidence.pipeline.stages.len());
    let least_gap = if stage.is_wait {
        LEAST_WAIT_LEVEL_GAP
    } else {
        LEAST_LEVEL_GAP
    };
    let is_slow = |slow: &Moments, usual: &Moments| {
        slow.level() - usual.level() >= least_gap && separation(slow, usual) >= needed
    };

    let Standing { slow, usual, .. } = Standing::of(members, |times| -times.level(), is_slow);
    let outliers = slow.into_iter().filter_map(|((key, group), slow)| {
        let contrast = Contrast {
            slow_ns: slow.mean_ns(),
            usual_ns: usual.mean_ns(),
            records: slow.count,
        };
        let is_tenfold = slow.level() - usual.level() > 10_f64.log2();
        let fewest = if is_tenfold {
            FEWEST_TENFOLD_RECORDS
        } else {
            FEWEST_RECORDS
        };
        let is_large =
            slow.count >= fewest && contrast.ratio() >= LEAST_RATIO && evidence.matters(&contrast);
        is_large.then_some(Outlier {
            key,
            group,
            stage,
            contrast,
        })
    });
    outliers.collect()
}

/// Each slow group once, with the stage in which it loses the most. The worst first.
fn slow_in_their_work<'a, 'b, K: Ord>(
    evidence: &'b Evidence<'a, '_>,
    sight: Sight<'_>,
    groups: &[(&'a K, &'a Group)],
) -> Vec<Outlier<'a, 'b, K>> {
    let stages = evidence
        .stages_showing(Shows::Everything, sight)
        .into_iter();
    let mut found: Vec<_> = stages
        .filter(|stage| !stage.is_wait)
        .flat_map(|stage| outliers(evidence, groups, stage))
        .collect();
    found.sort_by(|one, other| {
        other
            .contrast
            .excess_ns()
            .total_cmp(&one.contrast.excess_ns())
    });
    let mut seen = std::collections::BTreeSet::new();
    found.retain(|outlier| seen.insert(outlier.key));
    found
}

pub fn slow_tables(evidence: &Evidence<'_, '_>, sight: Sight<'_>) -> Vec<Finding> {
    let found = slow_in_their_work(evidence, sight, &evidence.summary.by_group.sorted());
    let findings = found.into_iter().take(MOST_OF_A_KIND).map(|outlier| {
        let (stage, contrast, name) = (outlier.stage, outlier.contrast, text::name(outlier.key));
        let slowness = Slowness {
            job: evidence,
            stage,
            contrast,
        };
        slowness.finding(
            Subject::SlowTable {
                table: outlier.key.to_string(),
            },
            message!(
                "latency-slow-table",
                table = &*name,
                much = slowness.how_much()
            ),
            [Message::verbatim(&*name), message!("bar-other-tables")],
            message!("advice-table-adds-latency", table = name),
            evidence.share_of_latency(
                evidence
                    .pipeline
                    .latency_caused_by(stage, contrast.excess_ns()),
            ),
        )
    });
    findings.collect()
}

/// Where sampling falls in step with a batch size, one task's samples meet its flushes and the others' never do. A task
/// that was really slower would also have the longer wait.
fn is_sampling_artefact(evidence: &Evidence<'_, '_>, outlier: &Outlier<'_, '_, TaskId>) -> bool {
    let queue = evidence.pipeline.queue_before(outlier.stage.segment);
    queue.is_some_and(|queue| {
        let own = moments(outlier.group, queue.stage.id);
        let others_ns = (queue.stage.sum_ns - own.sum_ns())
            / (queue.stage.latency.count - own.count).max(1) as f64;
        let backlog_ns =
            (BACKLOG_ROWS * outlier.contrast.slow_ns).max(evidence.pipeline.least_notable_ns());
        others_ns > backlog_ns.min(BACKLOG_ROWS * BACKLOG_ROWS * evidence.pipeline.usual_work_ns())
            && own.mean_ns() < 1.25 * others_ns
    })
}

pub fn stragglers(
    evidence: &Evidence<'_, '_>,
    sight: Sight<'_>,
    earlier: &[Finding],
) -> Vec<Finding> {
    let tasks = evidence.summary.by_task.sorted();
    let mut found = slow_in_their_work(evidence, sight, &tasks);
    found.retain(|outlier| !is_sampling_artefact(evidence, outlier));
    // A sink that only buffers shows no slow work. Its lane is the one that is backed up while the others are not.
    let is_skewed = |task| {
        earlier
            .iter()
            .any(|finding| finding.subject.tasks().contains(task))
    };
    let queues = evidence.pipeline.queues.iter().rev();
    for queue in queues.filter(|queue| sight(&queue.stage) == Shows::Everything) {
        for outlier in outliers(evidence, &tasks, &queue.stage) {
            let is_new =
                found.iter().all(|known| known.key != outlier.key) && !is_skewed(outlier.key);
            if is_new
                && outlier.contrast.slow_ns > queue.backlog_ns
                && outlier.contrast.ratio() >= BACKLOG_ROWS
            {
                found.push(outlier);
            }
        }
    }

    let is_found = |task: &TaskId| found.iter().any(|outlier| outlier.key == task);
    let mut other_records = 0;
    let mut others_ns = 0;
    for (_, group) in tasks.iter().filter(|(task, _)| !is_found(task)) {
        other_records += group.end_to_end.count();
        others_ns += group.end_to_end.sum_ns();
    }
    let excess_ns = |group: &Group| {
        group.end_to_end.sum_ns() as f64
            - group.end_to_end.count() as f64 * others_ns as f64 / other_records.max(1) as f64
    };

    let groups = evidence
        .by_worker(&found, |outlier| *outlier.key)
        .into_iter();
    let findings = groups.map(|(worker, outliers)| {
        let tasks = Vec::from_iter(outliers.iter().map(|outlier| *outlier.key));
        let (task, stage, contrast) = (tasks[0], outliers[0].stage, outliers[0].contrast);
        let slowness = Slowness {
            job: evidence,
            stage,
            contrast,
        };
        let caused_ns = (outliers.iter())
            .map(|outlier| excess_ns(outlier.group).max(outlier.contrast.excess_ns()));
        let who = tasks_named(&tasks, worker);
        slowness.finding(
            Subject::Straggler {
                tasks,
                worker: worker.map(String::from),
            },
            match stage.is_wait {
                true => message!("latency-backlogged-task", who = who),
                false => message!("latency-slow-task", who = who, much = slowness.how_much()),
            },
            [tasks_named(&[task], None), message!("bar-other-tasks")],
            message!("advice-slow-task"),
            evidence.share_of_latency(caused_ns.sum()),
        )
    });
    findings.collect()
}
