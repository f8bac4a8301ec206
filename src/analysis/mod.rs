//! From a summary to figures and rankings. Pure: no I/O, and no records but the examples that the summary kept.

mod latency;
mod ranking;
mod scope;

use rayon::prelude::*;

pub use latency::Latency;
pub use ranking::Ranking;
pub use scope::Scope;

use crate::model::{KeptRecord, StageId, TaskId};
use crate::summary::{Group, Groups, JobSummary, Summary};

pub struct Analysis<'a> {
    pub run: Scope<'a>,
    /// By id.
    pub jobs: Vec<Job<'a>>,
}

pub struct Job<'a> {
    pub id: &'a str,
    pub summary: &'a JobSummary,
    pub scope: Scope<'a>,
    /// The highest p99 first.
    pub tables: Vec<GroupFigures<'a, String>>,
    pub tasks: Vec<GroupFigures<'a, TaskId>>,
}

pub struct GroupFigures<'a, K> {
    pub key: &'a K,
    pub group: &'a Group,
    pub latency: Option<Latency>,
}

/// One stage of one record.
pub struct Gap<'a> {
    pub duration_ns: u64,
    pub stage: StageId,
    pub record: &'a KeptRecord,
}

impl<'a> Analysis<'a> {
    pub fn of(summary: &'a Summary) -> Self {
        let jobs = summary.jobs();
        let summaries: Vec<&JobSummary> = jobs.iter().map(|&(_, job)| job).collect();
        let (run, jobs) =
            rayon::join(|| Scope::of(&summaries), || jobs.par_iter().map(|&(id, job)| Job::of(id, job)).collect());
        Self { run, jobs }
    }

    /// The highest p99 first.
    pub fn jobs_by_p99(&self) -> Vec<&Job<'a>> {
        let mut jobs: Vec<_> = self.jobs.iter().collect();
        jobs.sort_by_key(|job| std::cmp::Reverse(job.scope.end_to_end.map(|latency| latency.p99_ns)));
        jobs
    }

    /// The longest single stages of any record, the longest first. Each job keeps 20 for each stage.
    pub fn longest_gaps(&self) -> Vec<Gap<'a>> {
        let lists = self.jobs.iter().flat_map(|job| job.summary.longest_gaps.iter());
        let mut gaps: Vec<Gap<'a>> = lists
            .flat_map(|(stage, list)| {
                list.ranked().into_iter().map(move |(duration_ns, record)| Gap { duration_ns, stage, record })
            })
            .collect();
        gaps.sort_by_cached_key(|gap| (!gap.duration_ns, gap.record.as_record().tie_break(), gap.stage.to_string()));
        gaps
    }
}

impl<'a> Job<'a> {
    fn of(id: &'a str, summary: &'a JobSummary) -> Self {
        let (tables, tasks) = (rank_groups(&summary.tables), rank_groups(&summary.tasks));
        Self { id, summary, scope: Scope::of(&[summary]), tables, tasks }
    }
}

fn rank_groups<K: std::hash::Hash + Ord + std::fmt::Display + Clone>(groups: &Groups<K>) -> Vec<GroupFigures<'_, K>> {
    let figures = |(key, group)| GroupFigures { key, group, latency: Latency::of(&group.end_to_end) };
    let mut ranked: Vec<GroupFigures<'_, K>> = groups.sorted().into_iter().map(figures).collect();
    ranked.sort_by_key(|group| std::cmp::Reverse(group.latency.map(|latency| latency.p99_ns)));
    ranked
}
