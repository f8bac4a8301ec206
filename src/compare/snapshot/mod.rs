//! All that a comparison needs of one run. A slim summary is a snapshot, so the serde names are a released format.

mod figure;
mod pace;
mod pool;
mod slim;
mod stages;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use figure::Figure;
pub use pace::Pace;
pub use pool::Pool;
pub use stages::Stage;

use super::Measure;
use crate::analysis::{Analysis, Ending, Member, Work};
use crate::diagnosis::{Finding, Subject};
use crate::kinds;
use crate::model::{Clock, KeptRecord, Kind, Merge, StageId};
use crate::summary::Histogram;

/// For charts, to within 1%.
pub type Durations = Histogram<7>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    /// The path that it was read from, and the label and the kind that its file gives.
    #[serde(skip)]
    pub file: String,
    #[serde(skip)]
    pub label: Option<String>,
    #[serde(skip)]
    pub kind: Kind,
    pub clock: Clock,
    pub first_start_ns: u64,
    pub last_start_ns: u64,
    pub counts: Counts,
    pub latency: Durations,
    /// By measure.
    pub figures: BTreeMap<String, Figure>,
    /// By name.
    pub stages: BTreeMap<String, Stage>,
    /// By the name of the service or the stage.
    pub work: BTreeMap<String, Work>,
    /// A slim summary had no room for some stages or work, so their absence means nothing.
    pub is_trimmed: bool,
    /// `None` where the rows cannot be known.
    pub pace: Option<Pace>,
    /// The rate and the pace by a log's or the agent's counts, where those above are by the traces alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counted: Option<(Figure, Pace)>,
    /// Those that the run's own diagnosis blames.
    pub blamed: BTreeSet<Member>,
    /// The kinds of its findings.
    #[serde(default)]
    pub findings: BTreeSet<String>,
    #[serde(default)]
    pub jobs: usize,
    /// A record near the median.
    #[serde(skip)]
    pub typical: Option<KeptRecord>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    pub records: u64,
    /// Records that ended in an error.
    pub errors: u64,
    /// Failures that left no record.
    pub crashes: u64,
    /// Records that were cut short or lack a part, and work that never ended.
    pub unfinished: u64,
}

impl Counts {
    pub fn failed_share(self) -> f64 {
        (self.errors + self.crashes) as f64 / (self.records + self.crashes).max(1) as f64
    }
}

impl Merge for Counts {
    fn merge(&mut self, other: &Self) {
        self.records.merge(&other.records);
        self.errors.merge(&other.errors);
        self.crashes.merge(&other.crashes);
        self.unfinished.merge(&other.unfinished);
    }
}

impl Snapshot {
    /// It has a figure for each of `measures` that the run has.
    pub fn of(analysis: &Analysis<'_>, measures: &[Measure]) -> Self {
        let run = &analysis.run;
        let producer = kinds::producer(analysis.kind);
        let mut work = BTreeMap::<String, Work>::new();
        let mut owners = Vec::new();
        // The most urgent job last, so that its word on a stage's owner stands.
        for job in analysis.ranked_jobs().into_iter().rev() {
            let shares = producer.shares(job);
            for (name, of_job) in shares.work {
                work.entry(name)
                    .and_modify(|known| known.merge(&of_job))
                    .or_insert(of_job);
            }
            owners.extend(shares.owners);
        }
        let figures = measures
            .par_iter()
            .filter_map(|&measure| Some((measure.to_string(), Figure::of(measure, analysis)?)));
        Self {
            file: String::new(),
            label: None,
            kind: analysis.kind,
            clock: run.clock,
            first_start_ns: run.first_start_ns,
            last_start_ns: run.last_start_ns,
            counts: counts(analysis),
            latency: run.profile.end_to_end.at_precision(),
            figures: figures.collect(),
            stages: stages::of(analysis, &owners.into_iter().collect()),
            work,
            is_trimmed: false,
            counted: None,
            pace: Pace::of(analysis),
            blamed: blamed(analysis),
            findings: findings(analysis)
                .map(|finding| finding.kind().to_owned())
                .collect(),
            jobs: analysis.jobs.len(),
            typical: run.typical.first().copied().cloned(),
        }
    }

    pub fn figure(&self, measure: Measure) -> Option<&Figure> {
        self.figures.get(&measure.to_string())
    }

    /// Of a stage, or end to end.
    pub fn durations(&self, stage: Option<StageId>) -> Option<&Durations> {
        match stage {
            Some(stage) => Some(&self.stages.get(&stage.to_string())?.durations),
            None => Some(&self.latency),
        }
    }

    pub fn stage_and_operator_names(&self) -> Vec<String> {
        let members = self.work.values().flat_map(|work| work.members.keys());
        let operators = members.filter_map(|member| match member {
            Member::Operator(name) => Some(name),
            _ => None,
        });
        self.stages.keys().chain(operators).cloned().collect()
    }

    /// Whether both were made of the same records.
    pub fn is_same_run(&self, other: &Self) -> bool {
        let identity = |run: &Self| {
            (
                run.first_start_ns,
                run.last_start_ns,
                run.counts.records,
                run.latency.sum_ns(),
            )
        };
        identity(self) == identity(other)
    }

    /// A snapshot keeps no records, so only its times can tell: it is `run`, or a longer one that ends at the very same moment.
    pub fn seems_to_hold(&self, run: &Self) -> bool {
        self.is_same_run(run)
            || self.last_start_ns == run.last_start_ns
                && self.first_start_ns < run.first_start_ns
                && self.counts.records > run.counts.records
    }

    /// With how many records each has, for a kind whose work has tables.
    pub fn tables(&self) -> BTreeMap<&str, u64> {
        let mut tables = BTreeMap::new();
        for (member, times) in self.work.values().flat_map(|work| &work.members) {
            if let Member::Table(name) = member {
                let records = tables.entry(name.as_str()).or_default();
                *records = times.count.max(*records);
            }
        }
        tables
    }
}

fn counts(analysis: &Analysis<'_>) -> Counts {
    let outcomes = analysis.run.outcomes;
    let producer = kinds::producer(analysis.kind);
    let partial: u64 = analysis
        .jobs
        .iter()
        .map(|job| producer.partial_records(job))
        .sum();
    let loose_ends = producer.loose_ends(analysis.context);
    let crashes = loose_ends.iter().filter(|end| end.ending == Ending::Failed);
    let unended = loose_ends
        .iter()
        .filter(|end| end.ending == Ending::Unknown && end.stage.is_none());
    Counts {
        records: outcomes.records,
        errors: outcomes.errors(),
        crashes: crashes.count() as u64,
        unfinished: outcomes.truncated + partial + unended.count() as u64,
    }
}

/// The most urgent job's first.
pub fn findings<'a>(analysis: &'a Analysis<'_>) -> impl Iterator<Item = &'a Finding> {
    let jobs = analysis.ranked_jobs().into_iter();
    jobs.flat_map(|job| &job.diagnosis.findings)
}

fn blamed(analysis: &Analysis<'_>) -> BTreeSet<Member> {
    let members = findings(analysis).filter_map(|finding| match &finding.subject {
        Subject::SlowTable { table } => Some(Member::Table(table.clone())),
        Subject::ClockSkew { .. } => None,
        subject => Some(Member::Task(subject.tasks().first()?.0)),
    });
    members.collect()
}
