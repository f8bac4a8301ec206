//! A sink task whose clock differs from its producer's.
//!
//! It cannot see an offset smaller than the usual wait, and a fixed delay in the network looks the same.

use super::Evidence;
use super::wording::tasks_named;
use crate::analysis::pipeline::{BACKLOG_ROWS, Queue};
use crate::diagnosis::{Exhibit, Finding, Subject, Unit};
use crate::language::{message, units};
use crate::model::{Map, TaskId};
use crate::stats::lower_median;

/// A clock that is set back once touches only the few records in flight.
const LEAST_AFFECTED_SHARE: f64 = 0.2;
const FEWEST_WAITS: usize = 8;

struct Skew {
    task: TaskId,
    offset_ns: i64,
    records: u64,
}

pub fn find(evidence: &Evidence<'_, '_>) -> Vec<Finding> {
    let mut skews = behind(evidence);
    for queue in &evidence.pipeline.queues {
        skews.extend(ahead(evidence, queue));
    }
    skews.sort_by_key(|skew| (skew.offset_ns, skew.task));
    // Tasks that are off by about the same amount share a clock.
    let slack_ns = evidence.pipeline.least_notable_ns() as u64;
    let same_clock = |one: &Skew, other: &Skew| {
        one.offset_ns.abs_diff(other.offset_ns) <= slack_ns + one.offset_ns.unsigned_abs() / 5
    };
    skews
        .chunk_by(same_clock)
        .map(|skews| finding(evidence, skews))
        .collect()
}

fn finding(evidence: &Evidence<'_, '_>, skews: &[Skew]) -> Finding {
    let tasks: Vec<_> = skews.iter().map(|skew| skew.task).collect();
    let offset_ns = skews[skews.len() / 2].offset_ns;
    let records = skews.iter().map(|skew| skew.records).sum();
    let shares_worker = |worker: &&str| {
        tasks
            .iter()
            .all(|&task| evidence.worker_of(task) == Some(worker))
    };
    let worker = evidence.worker_of(tasks[0]).filter(shares_worker);
    let (who, count) = (tasks_named(&tasks, worker), units::count(records));
    let offset = units::duration(offset_ns.unsigned_abs());
    let (clause, proof) = match offset_ns {
        ..0 => (
            message!("clock-behind", who = who, offset = offset),
            message!("clock-behind-evidence", records = count),
        ),
        _ => (
            message!("clock-ahead", who = who, offset = offset),
            message!("clock-ahead-evidence", records = count),
        ),
    };
    let exhibit = Exhibit::new(message!("measure-clock-offset"), Unit::Nanoseconds)
        .with_bar(
            tasks_named(&tasks[..1], None),
            offset_ns.unsigned_abs() as f64,
        )
        .with_bar(message!("bar-its-producer"), 0.0);
    let subject = Subject::ClockSkew {
        tasks,
        worker: worker.map(String::from),
        offset_ns,
        records,
    };
    let mut finding = Finding::new(
        subject,
        clause,
        proof,
        exhibit,
        message!("advice-clock-skew"),
    );
    // A clock that is ahead adds latency that no row had. One that is behind hides some.
    finding.share = evidence.share_of_latency(offset_ns as f64 * records as f64);
    finding.selection.count = Some(records);
    finding
}

/// Rows leave the queue before they entered it. The row that waited least shows most of the offset.
fn behind(evidence: &Evidence<'_, '_>) -> Vec<Skew> {
    let tasks = evidence
        .summary
        .by_task
        .sorted()
        .into_iter()
        .map(|(&task, group)| (task, group.outcomes));
    let affected = tasks.filter(|(_, outcomes)| {
        outcomes.stepped_back as f64 >= LEAST_AFFECTED_SHARE * outcomes.records as f64
    });
    affected
        .map(|(task, outcomes)| Skew {
            task,
            offset_ns: -(outcomes.longest_step_back_ns as i64),
            records: outcomes.stepped_back,
        })
        .collect()
}

/// Every row of one task seems to wait the same time on top of the usual. A real backlog varies far more than that.
fn ahead(evidence: &Evidence<'_, '_>, queue: &Queue) -> Vec<Skew> {
    let mut waits_ns: Map<TaskId, Vec<u64>> = Map::default();
    for record in evidence.sample {
        let wait = record.timeline.stage(queue.stage.id);
        let of_task = waits_ns.entry(record.task).or_default();
        of_task.extend(wait.map(|step| step.duration_ns));
    }
    waits_ns.retain(|_, waits| waits.len() >= FEWEST_WAITS);
    for waits in waits_ns.values_mut() {
        waits.sort_unstable();
    }
    let spread_ns = |waits: &[u64]| waits[waits.len() * 3 / 4] - waits[0];
    let usual = |figure: &dyn Fn(&[u64]) -> u64| {
        lower_median(waits_ns.values().map(|waits| figure(waits))).unwrap_or(0) as f64
    };
    let notable_ns = evidence.pipeline.least_notable_ns();
    let usual_least_ns = usual(&|waits| waits[0]);
    // Where most tasks wait long, the queue is really backed up.
    let usual_ns = usual(&|waits| waits[waits.len() / 2]);
    let widest_ns = notable_ns
        + 3.0 * usual(&spread_ns).max(queue.service_ns.min(evidence.pipeline.usual_work_ns()));
    let skews = waits_ns.iter().filter_map(|(&task, waits)| {
        let least_ns = waits[0];
        let spread_ns = spread_ns(waits) as f64;
        let long_wait_ns = BACKLOG_ROWS * usual_least_ns.max(notable_ns / 2.0);
        let beyond_scatter_ns = 4.0 * spread_ns.max(usual_ns);
        let is_offset = least_ns as f64 >= long_wait_ns.max(beyond_scatter_ns);
        let records = evidence.summary.by_task.get(&task)?.outcomes.records;
        (is_offset && spread_ns <= widest_ns).then_some(Skew {
            task,
            offset_ns: least_ns as i64,
            records,
        })
    });
    skews.collect()
}
