//! The report of one run.

use rayon::prelude::*;

use serde::Serialize;

use super::lineage::{self, Diagram, UntimedRun};
use super::selection::RecordSelection;
use super::{Comparison, Distributions, Figures, Input, Job, Note};
use crate::analysis::Analysis;
use crate::ingest::Reading;
use crate::model::{KeptRecord, Kind, StageId, StampKind};

/// No page has room for the charts of more.
pub const MOST_CHARTED_JOBS: usize = 32;
const SLOWEST_RECORDS: usize = 20;
const LONGEST_GAPS: usize = 20;

#[derive(Serialize)]
pub struct Report {
    #[serde(skip)]
    pub kind: Kind,
    #[serde(flatten)]
    pub run: Figures,
    /// Of the whole run, where it has several jobs and the page is wanted.
    #[serde(skip)]
    pub distributions: Option<Distributions>,
    pub slowest: Vec<KeptRecord>,
    /// By id.
    pub jobs: Vec<Job>,
    /// Positions in `jobs`: the one to look at first, first.
    #[serde(skip)]
    ranking: Vec<usize>,
    pub notes: Vec<Note>,
    /// The stamps that occur, with how often.
    #[serde(skip)]
    pub stamps: Vec<(StampKind, u64)>,
    /// Empty unless they are wanted.
    #[serde(skip)]
    pub longest_gaps: Vec<Gap>,
    /// With a baseline, where one was given.
    #[serde(skip)]
    pub comparison: Option<Comparison>,
    #[serde(skip)]
    pub untimed_runs: Vec<UntimedRun>,
    pub input: Input,
    /// For the page's explorer, where the page is wanted.
    #[serde(skip)]
    pub selection: RecordSelection,
    /// Only where the page is wanted.
    #[serde(skip)]
    pub diagram: Option<Diagram>,
}

/// Which of the costlier parts are wanted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contents {
    pub has_page: bool,
    pub has_json: bool,
    pub has_gaps: bool,
}

/// One stage of one record.
#[derive(Clone, Debug)]
pub struct Gap {
    pub duration_ns: u64,
    pub stage: StageId,
    /// The stamps that it lies between, where records have stamps.
    pub stamps: Option<[StampKind; 2]>,
    pub record: KeptRecord,
}

impl Report {
    pub fn of(
        analysis: &Analysis<'_>,
        reading: &Reading,
        comparison: Option<Comparison>,
        contents: Contents,
    ) -> Self {
        let ranking = analysis.ranking.clone();
        let charted = &ranking[..ranking.len().min(MOST_CHARTED_JOBS)];
        let jobs = analysis.jobs.par_iter().enumerate().map(|(position, job)| {
            Job::of(
                job,
                contents,
                contents.has_page && charted.contains(&position),
            )
        });
        let run = Figures::of(&analysis.run, |stage| analysis.caused_share(stage));
        let has_overview = contents.has_page && analysis.jobs.len() > 1;
        let selection = || contents.has_page.then(|| RecordSelection::of(analysis));
        let overview = || {
            let distributions = has_overview.then(|| Distributions::of(&analysis.run, &run));
            let diagram = contents.has_page.then(|| Diagram::of(analysis));
            (distributions.flatten(), diagram.flatten())
        };
        let (selection, (jobs, (distributions, diagram))) =
            rayon::join(selection, || rayon::join(|| jobs.collect(), overview));
        Self {
            kind: analysis.kind,
            run,
            distributions,
            slowest: analysis
                .run
                .slowest
                .iter()
                .take(SLOWEST_RECORDS)
                .copied()
                .cloned()
                .collect(),
            jobs,
            ranking,
            notes: analysis.notes(),
            stamps: analysis.stamps(),
            longest_gaps: if contents.has_gaps {
                longest_gaps(analysis)
            } else {
                Vec::new()
            },
            comparison,
            untimed_runs: lineage::untimed_runs(&analysis.context.lineage),
            input: Input::of(reading),
            selection: selection.unwrap_or_default(),
            diagram,
        }
    }

    /// The one to look at first, first.
    pub fn ranked_jobs(&self) -> Vec<&Job> {
        self.ranking
            .iter()
            .map(|&position| &self.jobs[position])
            .collect()
    }
}

/// The longest single stages of any record, the longest first.
fn longest_gaps(analysis: &Analysis<'_>) -> Vec<Gap> {
    let mut candidates = Vec::new();
    for (stage, extremes) in analysis
        .jobs
        .iter()
        .flat_map(|job| job.summary.extremes.iter())
    {
        let records = extremes.records.ranked().into_iter();
        candidates.extend(records.map(|(duration_ns, record)| (duration_ns, stage, record)));
    }
    candidates.sort_by_cached_key(|&(duration_ns, stage, record)| {
        (
            std::cmp::Reverse(duration_ns),
            record.as_record().tie_break(),
            stage.to_string(),
        )
    });
    let gap = |(duration_ns, stage, record): (u64, StageId, &KeptRecord)| {
        let pair = record
            .timeline
            .stamps()
            .windows(2)
            .find(|pair| pair[1].stage() == stage);
        let stamps = pair.map(|pair| [pair[0].kind, pair[1].kind]);
        Gap {
            duration_ns,
            stage,
            stamps,
            record: record.clone(),
        }
    };
    candidates.into_iter().take(LONGEST_GAPS).map(gap).collect()
}
