//! The records that the page offers in its explorer, most wanted first.

use std::collections::BTreeSet;

use foldhash::HashSet;
use rayon::prelude::*;

use super::record::FullRecord;
use super::{Allowance, MOST_CHARTED_JOBS};
use crate::analysis::{Analysis, Job};
use crate::model::{Component, KeptRecord, Map, Origin, TaskId, TraceId};
use crate::spans::SpanTree;

const MOST_SAMPLED: usize = 2_048;
const SLOWEST_OF_A_VIEWED_JOB: usize = 10;

#[derive(Default)]
pub struct RecordSelection {
    pub records: Vec<FullRecord>,
    /// The page takes from each in turn. A record can be in several.
    pub tiers: Vec<Tier>,
    /// How many records the input has.
    pub total: u64,
    /// Those that the input has stamps of.
    pub components: Vec<Component>,
}

/// Records that are wanted for the same reason.
pub struct Tier {
    /// Positions in [`RecordSelection::records`].
    pub records: Vec<usize>,
    /// The tier is cut when this much of the room is taken, so that the later ones get some.
    pub share_of_room: f64,
    pub is_sample: bool,
}

impl RecordSelection {
    /// It fills the page's full allowance, or any smaller one.
    pub fn of(analysis: &Analysis<'_>) -> Self {
        let listed = analysis.ranked_jobs();
        let viewed = &listed[..listed.len().min(Allowance::FULL.job_views)];
        let charted = &listed[..listed.len().min(MOST_CHARTED_JOBS)];
        let rows = Allowance::FULL.rows_for_each(
            viewed
                .iter()
                .flat_map(|job| [job.tables.len(), job.tasks.len()]),
        );
        let mut selector = Selector {
            jobs: analysis.jobs.iter().map(|job| (job.id, job)).collect(),
            positions: Map::default(),
            records: Vec::new(),
        };
        let sample = in_turn(&listed, |job| job.summary.sample.records().collect());
        // Whatever the page links to comes first, so that every finding, row and column of the heatmap leads somewhere.
        let tiers = vec![
            selector.tier(0.3, in_turn(viewed, examples_of_findings)),
            selector.tier(0.4, analysis.run.slowest.iter().copied()),
            selector.tier(
                0.4,
                slowest_of_each_job(&listed).chain(in_turn(viewed, slowest_of_job)),
            ),
            selector.tier(0.5, in_turn(viewed, |job| job.scope.typical.clone())),
            selector.tier(0.8, in_turn(viewed, |job| slowest_of_rows(job, rows))),
            selector.tier(0.8, in_turn(charted, slowest_of_windows)),
            Tier {
                is_sample: true,
                ..selector.tier(1.0, sample.take(MOST_SAMPLED))
            },
        ];
        Self {
            records: selector
                .records
                .into_par_iter()
                .map(|(record, job)| copy_of(record, job))
                .collect(),
            tiers,
            total: analysis.run.outcomes.records,
            components: components(analysis),
        }
    }
}

/// Takes each record once.
struct Selector<'a> {
    jobs: Map<&'a str, &'a Job<'a>>,
    positions: Map<Identity<'a>, usize>,
    records: Vec<(&'a KeptRecord, &'a Job<'a>)>,
}

#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    trace_id: TraceId,
    task: TaskId,
    origin: &'a Origin,
}

impl<'a> Selector<'a> {
    /// It takes no more records than could ever fit.
    fn tier(&mut self, share_of_room: f64, wanted: impl Iterator<Item = &'a KeptRecord>) -> Tier {
        let mut room = (Allowance::FULL.record_bytes as f64 * share_of_room) as usize;
        let mut seen = HashSet::default();
        let mut records = Vec::new();
        for record in wanted {
            if room == 0 {
                break;
            }
            let Some(position) = self.position_of(record) else {
                continue;
            };
            if seen.insert(position) {
                records.push(position);
                room = room.saturating_sub(least_bytes(record));
            }
        }
        Tier {
            records,
            share_of_room,
            is_sample: false,
        }
    }

    fn position_of(&mut self, record: &'a KeptRecord) -> Option<usize> {
        let job = *self.jobs.get(&*record.job)?;
        let identity = Identity {
            trace_id: record.trace_id,
            task: record.task,
            origin: &record.origin,
        };
        let position = self.positions.entry(identity).or_insert_with(|| {
            self.records.push((record, job));
            self.records.len() - 1
        });
        Some(*position)
    }
}

fn copy_of(record: &KeptRecord, job: &Job<'_>) -> FullRecord {
    let mut copy = FullRecord::of(&record.as_record()).on_workers(|task| job.worker(task));
    copy.head.job_name = job.name.as_str().into();
    let mut failed_runs = job.diagnosis.failed_runs.iter();
    copy.remark = failed_runs
        .find(|run| run.last_record == Some(record.trace_id))
        .map(|run| run.remark.clone());
    copy
}

/// A record never takes less than this on the page.
fn least_bytes(record: &KeptRecord) -> usize {
    let spans = record
        .timeline
        .body::<SpanTree>()
        .map_or(0, |tree| tree.trace.spans.len());
    32 + 2 * record.timeline.stages().len() + 16 * spans
}

/// One record of each job in turn, so that a cut takes from all alike.
fn in_turn<'a>(
    jobs: &[&'a Job<'a>],
    records_of: impl Fn(&'a Job<'a>) -> Vec<&'a KeptRecord>,
) -> impl Iterator<Item = &'a KeptRecord> {
    let lists: Vec<Vec<&KeptRecord>> = jobs.iter().copied().map(records_of).collect();
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    (0..longest).flat_map(move |turn| {
        let records = lists.iter().filter_map(|list| list.get(turn).copied());
        records.collect::<Vec<_>>()
    })
}

fn examples_of_findings<'a>(job: &'a Job<'a>) -> Vec<&'a KeptRecord> {
    job.diagnosis
        .findings
        .iter()
        .flat_map(|finding| &finding.examples)
        .collect()
}

fn slowest_of_each_job<'a>(jobs: &[&'a Job<'a>]) -> impl Iterator<Item = &'a KeptRecord> {
    jobs.iter()
        .filter_map(|job| job.scope.slowest.first().copied())
}

fn slowest_of_job<'a>(job: &'a Job<'a>) -> Vec<&'a KeptRecord> {
    let slowest = job.scope.slowest.iter().copied();
    slowest.take(SLOWEST_OF_A_VIEWED_JOB).collect()
}

fn slowest_of_rows<'a>(job: &'a Job<'a>, rows: usize) -> Vec<&'a KeptRecord> {
    let tasks = job.tasks.iter().take(rows).map(|task| task.group);
    let tables = job.tables.iter().take(rows).map(|table| table.group);
    tasks
        .chain(tables)
        .flat_map(|group| group.slowest.records())
        .collect()
}

fn slowest_of_windows<'a>(job: &'a Job<'a>) -> Vec<&'a KeptRecord> {
    let windows = job.summary.windows.windows().into_iter();
    windows
        .flat_map(|(_, window)| window.slowest.records())
        .collect()
}

fn components(analysis: &Analysis<'_>) -> Vec<Component> {
    let counts = analysis.stamps();
    let components: BTreeSet<Component> = counts
        .iter()
        .map(|(stamp, _)| Component::of_name(stamp.name()))
        .collect();
    components.into_iter().collect()
}
