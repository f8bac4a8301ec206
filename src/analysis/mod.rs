//! From a summary to figures and rankings, and to each job's diagnosis by its kind.
//!
//! Pure: no I/O, and no records but the examples that the summary kept.

pub mod findings;
pub mod graph;
mod job;
mod loose_end;
pub mod notes;
mod pipeline;
mod ranking;
mod scope;
pub mod services;
mod shares;
pub mod spans;
mod suggest;

use std::cmp::Reverse;

use rayon::prelude::*;

use job::Diagnose;
pub use job::{Evidence, GroupFigures, Job};
pub use loose_end::{Ending, LooseEnd};
pub use pipeline::{Pipeline, Queue, Stage};
pub use ranking::{Ranking, StageFigures};
pub use scope::Scope;
pub use shares::{Member, Owner, Shares, Work};
pub use suggest::nothing_matches;

use crate::diagnosis::Note;
use crate::model::{Context, Kind, Map, Merge, StageId, StampKind, Workers};
pub use crate::summary::Latency;
use crate::summary::{JobSummary, StampCounts, Summary};

/// The jobs share these. In a chain of jobs, whole lists would take the square of its length.
const NAMED_DOWNSTREAM: usize = 100_000;
const FEWEST_NAMED_DOWNSTREAM: usize = 20;

pub struct Analysis<'a> {
    pub kind: Kind,
    /// On what the input holds that belongs to no job.
    notes_on_context: Vec<Note>,
    pub context: &'a Context,
    pub run: Scope<'a>,
    pub graph: graph::Graph<'a>,
    /// By id.
    pub jobs: Vec<Job<'a>>,
    /// Positions in `jobs`: the most urgent first, and then the highest p99.
    pub ranking: Vec<usize>,
}

impl<'a> Analysis<'a> {
    pub fn of(
        summary: &'a Summary,
        workers: &'a Workers,
        notes_on_context: Vec<Note>,
        diagnose: Diagnose<'_>,
    ) -> Self {
        let context = &summary.context;
        let by_id = summary.jobs();
        let summaries: Vec<&JobSummary> = by_id.iter().map(|&(_, job)| job).collect();
        let (run, mut jobs): (_, Vec<Job<'a>>) = rayon::join(
            || Scope::of(&summaries),
            || {
                by_id
                    .par_iter()
                    .map(|&(id, job)| Job::of(id, job, context, workers, diagnose))
                    .collect()
            },
        );
        tell_namesakes_apart(&mut jobs);
        if let [job] = &mut jobs[..] {
            job.diagnosis.notes.extend(notes_on_context.clone());
        }
        let graph = graph::Graph::of(&context.lineage, &jobs);
        if !context.lineage.is_empty() {
            let most = (NAMED_DOWNSTREAM / jobs.len().max(1)).max(FEWEST_NAMED_DOWNSTREAM);
            for job in &mut jobs {
                job.find_what_is_downstream(&graph, most);
            }
        }
        Self {
            kind: context.kind,
            notes_on_context,
            context,
            run,
            graph,
            ranking: rank(&jobs),
            jobs,
        }
    }

    /// The stage's part of the time of all jobs, with each wait moved to the stage that was waited for.
    pub fn caused_share(&self, stage: StageId) -> f64 {
        if !self.kind.is_rows() {
            let figures = self
                .run
                .ranking
                .stages
                .iter()
                .find(|figures| figures.id == stage);
            return figures.map_or(0.0, |figures| figures.share);
        }
        let time_ns = |scope: &Scope<'_>| scope.profile.end_to_end.sum_ns() as f64;
        let caused_ns = |job: &Job<'_>| job.diagnosis.caused_share(stage) * time_ns(&job.scope);
        self.jobs.iter().map(caused_ns).sum::<f64>() / time_ns(&self.run).max(1.0)
    }

    /// Those that occur, with how often.
    pub fn stamps(&self) -> Vec<(StampKind, u64)> {
        let mut stamps = StampCounts::default();
        for job in &self.jobs {
            stamps.merge(&job.summary.stamps);
        }
        stamps.sorted()
    }

    pub fn notes(&self) -> Vec<Note> {
        let mut notes = notes::of_scope(&self.run);
        notes.extend(self.notes_on_context.clone());
        notes
    }

    pub fn ranked_jobs(&self) -> Vec<&Job<'a>> {
        let positions = self.ranking.iter();
        positions.map(|&position| &self.jobs[position]).collect()
    }
}

fn rank(jobs: &[Job<'_>]) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..jobs.len()).collect();
    positions.sort_by_key(|&position| {
        let job = &jobs[position];
        let p99_ns = job.scope.end_to_end.map(|latency| latency.p99_ns);
        Reverse((job.diagnosis.urgency, p99_ns))
    });
    positions
}

fn tell_namesakes_apart(jobs: &mut [Job<'_>]) {
    let mut counts = Map::<String, usize>::default();
    for job in jobs.iter() {
        *counts.entry(job.name.clone()).or_default() += 1;
    }
    for job in jobs.iter_mut().filter(|job| counts[&job.name] > 1) {
        // A UUID differs in its first digits, and SeaTunnel's numbers only in their last.
        let digits = if job.id.contains('-') {
            8
        } else {
            job.id.len()
        };
        job.name = format!("{} ({:.digits$})", job.name, job.id);
    }
}
