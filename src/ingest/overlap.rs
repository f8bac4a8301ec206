//! Which summaries hold records that other input has too.
//!
//! A summary keeps the records with the highest hashes as its sample. So two that share records share those samples, and
//! no more has to be compared.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use foldhash::HashSet;

use super::InputError;
use super::repeats::{Mark, Sighted};
use crate::model::{Clock, Kind, Map, Record, TaskId, TraceId};
use crate::summary::Summary;

/// The identical lines of a split row can lie on both sides of the cut between two parts, at either end of one.
const MOST_ROWS_AT_CUTS: usize = 2;

/// A file, and which of the summaries that `cat` has joined in it.
pub type SummaryId = (PathBuf, usize);

/// What one summary is known to hold.
#[derive(Clone, PartialEq)]
pub struct Holdings {
    pub id: SummaryId,
    /// It was found in a directory with traces, and so counts only if it is another part of their run.
    pub is_beside_traces: bool,
    kind: Kind,
    /// Its clock is too coarse to tell the pieces of a split row apart.
    may_have_twins: bool,
    records: u64,
    jobs: Map<String, JobHoldings>,
}

#[derive(Clone, PartialEq)]
struct JobHoldings {
    starts_ns: RangeInclusive<u64>,
    tasks: HashSet<TaskId>,
    sample: Map<Mark, TraceId>,
    threshold: u64,
}

impl Holdings {
    pub fn of(summary: &Summary, kind: Kind, id: SummaryId, is_beside_traces: bool) -> Self {
        let jobs = summary.jobs().into_iter().map(|(id, job)| {
            let sample = job.sample.in_any_order();
            let is_whole = job.sample.len() as u64 >= job.outcomes.records;
            let holdings = JobHoldings {
                starts_ns: job.first_start_ns..=job.last_start_ns,
                tasks: job
                    .by_task
                    .sorted()
                    .into_iter()
                    .map(|(&task, _)| task)
                    .collect(),
                sample: sample
                    .map(|record| (Mark::of(&record.as_record()), record.trace_id))
                    .collect(),
                threshold: job
                    .sample
                    .scored()
                    .map(|(hash, _)| hash)
                    .min()
                    .filter(|_| !is_whole)
                    .unwrap_or(0),
            };
            (id.to_owned(), holdings)
        });
        Self {
            id,
            is_beside_traces,
            kind,
            may_have_twins: kind == Kind::Rows
                && (summary.jobs().iter()).any(|(_, job)| job.clock != Clock::Nanosecond),
            records: summary.records(),
            jobs: jobs.collect(),
        }
    }

    /// `None` where it is known that the record is not among its own.
    pub fn covers(&self, record: &Record<'_>) -> Option<Cover> {
        let job = self.jobs.get(record.job).filter(|job| {
            job.starts_ns.contains(&record.timeline.start_ns())
                && (job.tasks.is_empty() || job.tasks.contains(&record.task))
        })?;
        let mark = Mark::of(record);
        let is_lacking = mark.is_above(job.threshold) && !job.sample.contains_key(&mark);
        match is_lacking {
            // A sample of all its records leaves no doubt about any other.
            true if job.threshold == 0 => None,
            true => Some(Cover::Lacking),
            false => Some(Cover::Held),
        }
    }

    fn ran_during(&self, starts_ns: &RangeInclusive<u64>) -> bool {
        self.jobs.values().any(|job| {
            job.starts_ns.start() <= starts_ns.end() && starts_ns.start() <= job.starts_ns.end()
        })
    }

    pub fn cannot_be_divided(&self) -> InputError {
        InputError::Overlap {
            path: self.id.0.clone(),
        }
    }
}

pub enum Cover {
    Held,
    /// Its sample shows that it does not have this one.
    Lacking,
}

/// What has to differ from reading every summary that is not beside traces.
#[derive(Clone, Default, PartialEq)]
pub struct Plan {
    /// Other input has all their records.
    pub copies: BTreeSet<SummaryId>,
    /// Those beside traces that are another part of the run.
    pub further_parts: BTreeSet<SummaryId>,
    /// They have some of the traces' records and more, so the traces' are left out.
    pub covers: Vec<Holdings>,
}

/// What becomes of the summaries beside traces that do not count.
#[derive(Default)]
pub struct LeftOut {
    pub copies: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
}

/// The records of the summaries that count so far.
#[derive(Default)]
struct Counted {
    /// Each with the threshold of the sample that has it.
    marks: Map<Mark, u64>,
    /// Of joined records. Two halves of one have its id and other marks.
    ids: HashSet<TraceId>,
}

/// How a summary's sample stands to what counts already.
#[derive(Default)]
struct Shared {
    with_traces: usize,
    with_summaries: usize,
    /// The records that the others' samples would have, if they had them at all.
    own: usize,
    has_halves: bool,
}

/// `can_add` says whether a summary beside traces could be counted, which a filter or an export does not allow.
pub fn plan(
    mut summaries: Vec<Holdings>,
    traces: &Sighted,
    can_add: bool,
) -> Result<(Plan, LeftOut), InputError> {
    summaries.sort_by_key(|summary| (summary.is_beside_traces, Reverse(summary.records)));
    let mut plan = Plan::default();
    let mut left_out = LeftOut::default();
    let mut counted = Counted::default();
    for summary in summaries {
        let shared = counted.share_of(&summary, traces);
        let is_copy = shared.with_traces + shared.with_summaries > 0 && shared.own == 0;
        let at_cuts = if summary.may_have_twins {
            MOST_ROWS_AT_CUTS
        } else {
            0
        };
        if summary.is_beside_traces {
            let is_of_the_run = traces
                .starts_ns
                .as_ref()
                .is_some_and(|starts_ns| summary.ran_during(starts_ns));
            // A filter keeps some of the traces from being read, so its own summary seems to have more.
            if is_copy || shared.with_traces > 0 && !can_add {
                left_out.copies.push(summary.id.0);
                continue;
            } else if !can_add || !is_of_the_run && shared.with_traces == 0 {
                left_out.others.push(summary.id.0);
                continue;
            }
            plan.further_parts.insert(summary.id.clone());
        } else if is_copy {
            plan.copies.insert(summary.id);
            continue;
        }
        let overlaps_traces = shared.with_traces > at_cuts;
        // The lineage counts runs too, and those cannot be taken out.
        if shared.with_summaries > at_cuts
            || shared.has_halves
            || overlaps_traces && summary.kind.holds_lineage()
        {
            return Err(summary.cannot_be_divided());
        }
        counted.add(&summary);
        plan.covers.extend(overlaps_traces.then_some(summary));
    }
    Ok((plan, left_out))
}

impl Counted {
    fn share_of(&self, summary: &Holdings, traces: &Sighted) -> Shared {
        let mut shared = Shared::default();
        for job in summary.jobs.values() {
            let mut threshold = 0;
            let mut others = Vec::new();
            for (&mark, id) in &job.sample {
                if traces.marks.contains(&mark) {
                    shared.with_traces += 1;
                    threshold = threshold.max(traces.threshold);
                } else if let Some(&of_sample) = self.marks.get(&mark) {
                    shared.with_summaries += 1;
                    threshold = threshold.max(of_sample);
                } else {
                    shared.has_halves |= self.ids.contains(id);
                    others.push(mark);
                }
            }
            shared.own += others
                .iter()
                .filter(|mark| mark.is_above(threshold))
                .count();
        }
        shared
    }

    fn add(&mut self, summary: &Holdings) {
        for job in summary.jobs.values() {
            self.marks
                .extend(job.sample.keys().map(|&mark| (mark, job.threshold)));
            if summary.kind != Kind::Rows {
                self.ids.extend(job.sample.values().filter(|id| id.0 != 0));
            }
        }
    }
}

/// Whether, in any job, most of the smaller one's records are among the other's.
pub fn share_records(one: &Summary, other: &Summary) -> bool {
    let [one, other] = [one, other]
        .map(|summary| Holdings::of(summary, summary.context.kind, SummaryId::default(), false));
    one.jobs.iter().any(|(id, job)| {
        other.jobs.get(id).is_some_and(|known| {
            let threshold = job.threshold.max(known.threshold);
            let comparable = |job: &JobHoldings| {
                job.sample
                    .keys()
                    .filter(|mark| mark.is_above(threshold))
                    .count()
            };
            let shared = job
                .sample
                .keys()
                .filter(|mark| known.sample.contains_key(*mark));
            2 * shared.count() > comparable(job).min(comparable(known))
        })
    })
}
