//! A bounded fold of records. Nothing in it depends on the order of the records or on how they were shared out.

mod bands;
mod counts;
mod examples;
mod extremes;
mod groups;
mod hints;
mod histogram;
mod job;
mod latency;
mod moments;
mod outcomes;
mod own_part;
mod profile;
mod queries;
mod recent;
mod series;
mod stage_places;
mod stamps;
pub mod stored;
mod trace_search;

use std::ops::RangeInclusive;

use rayon::prelude::*;

pub use bands::Band;
pub use examples::{Candidate, Examples};
pub use extremes::{Extremes, Peak};
pub use groups::{Group, Groups, MAX_GROUPS};
pub use histogram::{Bucket, Histogram};
pub use job::{Detail, JobSummary, Window, sampling_hash};
pub use latency::Latency;
pub use moments::{Moments, difference_variance, separation, separation_given};
pub use outcomes::Outcomes;
pub use own_part::{OwnPart, Summarizers, Summarizes};
pub use profile::{PRECISE, Profile};
pub use queries::{Intervals, Slowest};
pub use recent::Recent;
pub use series::Series;
pub use stamps::StampCounts;
pub use stored::StoredSummary;
pub use trace_search::{TraceQuery, TraceSearch};

use crate::model::{Context, Kind, Map, Merge, Record, same_name};

/// Anything that is computed from records in one pass, in parts that are then combined.
pub trait Fold: Send {
    /// Whether the context has to include the lineage, which can take parsing SQL.
    const NEEDS_LINEAGE: bool = false;

    fn add(&mut self, record: &Record<'_>);

    fn absorb(&mut self, other: Self);

    /// Takes a saved summary in place of its records.
    fn absorb_summary(&mut self, _summary: Summary) -> Result<(), Lack> {
        Err(Lack::EveryRecord)
    }

    /// Takes what the input says beside its records.
    fn absorb_context(&mut self, _context: Context) {}

    /// Whether records that were assembled have to come in order of time.
    fn needs_order(&self) -> bool {
        false
    }

    /// Whether a thread should hand this part in and start afresh, so that memory does not grow with the threads.
    fn is_large(&self) -> bool {
        false
    }

    /// Whether the rest of the input can be left unread.
    fn is_finished(&self) -> bool {
        false
    }
}

/// Why a saved summary cannot stand in for its records. Each completes "this is a summary, which".
#[derive(Debug, thiserror::Error)]
pub enum Lack {
    #[error("does not hold every record")]
    EveryRecord,
    #[error("holds only the {} slowest records of each job", job::SLOWEST_RECORDS)]
    MoreOfTheSlowest,
    #[error("cannot be cut into the windows of a rule")]
    WindowsOfARule,
    #[error("has no percentiles for a stage of one table")]
    StagesOfATable,
    #[error("does not hold all of its tables")]
    EveryTable,
}

#[derive(Debug)]
pub struct Summary {
    summarizers: Summarizers,
    jobs: Map<Box<str>, JobSummary>,
    /// Lines of one job come in long runs, so the job before is tried first.
    latest_job: usize,
    records: u64,
    pub context: Context,
}

impl Summary {
    pub fn new(summarizers: Summarizers) -> Self {
        Self {
            summarizers,
            jobs: Map::default(),
            latest_job: 0,
            records: 0,
            context: Context::default(),
        }
    }

    pub fn records(&self) -> u64 {
        self.records
    }

    /// By id.
    pub fn jobs(&self) -> Vec<(&str, &JobSummary)> {
        let mut jobs: Vec<_> = self.jobs.iter().map(|(id, job)| (&**id, job)).collect();
        jobs.sort_unstable_by_key(|&(id, _)| id);
        jobs
    }

    pub fn has_job(&self, id: &str) -> bool {
        self.jobs.contains_key(id)
    }

    /// Drops the jobs whose id and name `is_wanted` both refuse, unless that is all of them.
    pub fn keep_jobs_if_any(&mut self, is_wanted: impl Fn(&str) -> bool) {
        let context = &self.context;
        let keeps = |id: &str| is_wanted(id) || context.name_of(id).is_some_and(&is_wanted);
        if self.jobs.keys().any(|id| keeps(id)) {
            self.jobs.retain(|id, _| keeps(id));
            self.records = self.jobs.values().map(|job| job.outcomes.records).sum();
            self.context
                .job_runs
                .retain(|run| self.jobs.contains_key(run.job.as_str()));
        }
    }

    pub fn drop_jobs_without_records(&mut self) {
        self.jobs.retain(|_, job| job.outcomes.records > 0);
        self.latest_job = 0;
    }

    /// A job that only its log tells of.
    pub fn add_job_without_records(&mut self, id: &str, time_ns: RangeInclusive<u64>) {
        self.turn_to_job(id, Kind::Rows);
        let job = &mut self.jobs[self.latest_job];
        job.first_start_ns = *time_ns.start();
        job.last_start_ns = *time_ns.end();
    }

    #[inline(never)]
    fn turn_to_job(&mut self, id: &str, kind: Kind) {
        self.latest_job = self
            .jobs
            .get_index_of(id)
            .unwrap_or_else(|| self.open_job(id, kind));
    }

    fn open_job(&mut self, id: &str, kind: Kind) -> usize {
        const FEWEST_JOBS_TO_TRIM: usize = 16;
        let earlier_jobs = self.jobs.len();
        let detail = Detail::for_jobs(earlier_jobs + 1);
        if earlier_jobs >= FEWEST_JOBS_TO_TRIM {
            if earlier_jobs.is_power_of_two() {
                // The detail shrinks at each doubling of the jobs, and the earlier ones need not hold more until the end.
                self.jobs.values_mut().for_each(|job| job.limit_to(detail));
            } else if let Some((_, last)) = self.jobs.last_mut() {
                // Jobs mostly come one after another, so the new one can use the room that the last had to grow in.
                last.limit_to(detail);
            }
        }
        let job = JobSummary::new(kind, (self.summarizers)(kind), detail);
        self.jobs.insert(id.into(), job);
        earlier_jobs
    }

    #[cfg(test)]
    pub fn settle(&mut self) {
        self.merge_and_settle(Vec::new());
    }

    /// Merges `more`, which is by the jobs' positions, and trims every part to its exact limit. Until then a part may hold
    /// more, by an amount that depends on order.
    fn merge_and_settle(&mut self, more: Vec<Option<Box<JobSummary>>>) {
        let detail = Detail::for_jobs(self.jobs.len());
        let settle = |(job, more): (&mut JobSummary, Option<Box<JobSummary>>)| {
            if let Some(more) = more {
                job.merge(&more);
            }
            job.limit_to(detail);
        };
        let jobs = self
            .jobs
            .values_mut()
            .zip(more.into_iter().chain(std::iter::repeat_with(|| None)));
        // A thread of the pool holds a lock here, and must not take up other work that may want it.
        if rayon::current_thread_index().is_some() {
            jobs.for_each(settle);
        } else {
            Vec::from_iter(jobs).into_par_iter().for_each(settle);
        }
    }
}

impl Fold for Summary {
    const NEEDS_LINEAGE: bool = true;

    #[inline(always)]
    fn add(&mut self, record: &Record<'_>) {
        let latest = self.jobs.get_index(self.latest_job);
        if latest.is_none_or(|(id, _)| !same_name(id.as_bytes(), record.job.as_bytes())) {
            self.turn_to_job(record.job, record.timeline.kind());
        }
        self.jobs[self.latest_job].add(record);
        self.records += 1;
    }

    fn absorb(&mut self, other: Self) {
        self.records += other.records;
        self.context.merge(&other.context);
        let mut more: Vec<_> = self.jobs.values().map(|_| None).collect();
        for (id, job) in other.jobs {
            match self.jobs.get_index_of(&id) {
                Some(known) => more[known] = Some(Box::new(job)),
                None => _ = self.jobs.insert(id, job),
            }
        }
        self.merge_and_settle(more);
    }

    fn absorb_summary(&mut self, summary: Summary) -> Result<(), Lack> {
        self.absorb(summary);
        Ok(())
    }

    fn absorb_context(&mut self, mut context: Context) {
        // The new one is nearly always the larger.
        context.merge(&self.context);
        self.context = context;
    }

    fn is_large(&self) -> bool {
        // A merge costs about as much as adding its cells again, so it waits for enough records to pay for it.
        if self.records < 50_000 {
            return false;
        }
        let groups = self
            .jobs
            .values()
            .map(|job| job.by_group.len() + job.by_task.len());
        self.jobs.len() > 8 || groups.sum::<usize>() > 1_000
    }
}
