//! What the input says beside its records. Saved summaries hold it, so its serde names are a released format.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Kind, Lineage, Merge, Name, TRACEBACK};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Context {
    /// Of the records. A saved summary has it in its own key.
    #[serde(skip)]
    pub kind: Kind,
    /// By job and run id.
    #[serde(rename = "query_runs", skip_serializing_if = "Vec::is_empty")]
    pub job_runs: Vec<JobRun>,
    #[serde(skip_serializing_if = "Lineage::is_empty")]
    pub lineage: Lineage,
    /// The jobs of the lineage whose runs are records. A saved summary has them as its jobs and their groups.
    #[serde(skip)]
    pub root_jobs: BTreeSet<Name>,
    /// A job's id, and what its log or its agent counted, in the JSON of its kind.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub counts: BTreeSet<(String, String)>,
}

/// A job that numbers its records, from one start to one stop.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JobRun {
    #[serde(rename = "query")]
    pub job: String,
    #[serde(rename = "run")]
    pub id: String,
    /// The job's.
    pub name: Option<String>,
    /// The input tells of the start itself, and not only of records.
    pub has_start: bool,
    pub start_ns: Option<u64>,
    /// When its last record ended.
    pub end_ns: Option<u64>,
    /// Those of its first and its last record.
    #[serde(rename = "batches")]
    pub numbers: Option<(u64, u64)>,
    pub failure: Option<String>,
}

impl Merge for JobRun {
    fn merge(&mut self, other: &Self) {
        self.name = self.name.take().max(other.name.clone());
        self.has_start |= other.has_start;
        self.start_ns = self.start_ns.into_iter().chain(other.start_ns).min();
        self.end_ns = self.end_ns.max(other.end_ns);
        if let Some((first, last)) = other.numbers {
            let (own_first, own_last) = self.numbers.unwrap_or((first, last));
            self.numbers = Some((own_first.min(first), own_last.max(last)));
        }
        // The longest message says the most, unless it ends before Python's error.
        let failures = self.failure.take().into_iter().chain(other.failure.clone());
        self.failure = failures
            .max_by_key(|message| (!message.contains(TRACEBACK), message.len(), message.clone()));
    }
}

impl JobRun {
    fn key(&self) -> (&str, &str) {
        (&self.job, &self.id)
    }

    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.job)
    }
}

impl Context {
    pub fn is_empty(&self) -> bool {
        self.job_runs.is_empty() && self.lineage.is_empty() && self.counts.is_empty()
    }

    pub fn add_job_runs(&mut self, runs: impl IntoIterator<Item = JobRun>) {
        self.job_runs.extend(runs);
        self.job_runs
            .sort_by(|one, other| one.key().cmp(&other.key()));
        self.job_runs.dedup_by(|next, first| {
            let is_same = next.key() == first.key();
            if is_same {
                first.merge(next);
            }
            is_same
        });
    }

    pub fn job_run(&self, job: &str, id: &str) -> Option<&JobRun> {
        let position = self.job_runs.binary_search_by_key(&(job, id), JobRun::key);
        Some(&self.job_runs[position.ok()?])
    }

    /// The earliest first.
    pub fn runs_of(&self, job: &str) -> Vec<&JobRun> {
        let first = self.job_runs.partition_point(|run| *run.job < *job);
        let mut runs: Vec<_> = self.job_runs[first..]
            .iter()
            .take_while(|run| run.job == job)
            .collect();
        runs.sort_by_key(|run| run.start_ns.unwrap_or(u64::MAX));
        runs
    }

    /// A job's name, where that is not its id. It looks at every run of the job.
    pub fn name_of(&self, job: &str) -> Option<&str> {
        let mut latest_first = self.runs_of(job).into_iter().rev();
        let of_a_run = latest_first.find_map(|run| run.name.as_deref());
        of_a_run.or_else(|| Some(&self.root_job(job)?.name))
    }

    /// The one whose id is `namespace/name`.
    fn root_job(&self, id: &str) -> Option<&Name> {
        let mut names = id
            .match_indices('/')
            .map(|(at, _)| Name::new(&id[..at], &id[at + 1..]));
        names.find_map(|name| self.root_jobs.get(&name))
    }
}

/// The names that jobs of several namespaces have. Such a job's id is `namespace/name`, and any other's is its name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Namesakes(BTreeSet<Arc<str>>);

impl Namesakes {
    pub fn add_those_among(&mut self, jobs: &BTreeSet<Name>) {
        let neighbours = jobs.iter().zip(jobs.iter().skip(1));
        let shared = neighbours.filter(|(one, next)| one.name == next.name);
        self.0.extend(shared.map(|(job, _)| job.name.clone()));
    }

    pub fn id_of(&self, job: &Name) -> String {
        if self.0.contains(&job.name) {
            job.qualified()
        } else {
            job.name.to_string()
        }
    }

    /// An id that holds the job's name tells it from its namesakes.
    pub fn label<'a>(id: &'a str, name: &'a str) -> &'a str {
        let is_qualified = id
            .strip_suffix(name)
            .is_some_and(|start| start.ends_with('/'));
        if is_qualified { id } else { name }
    }
}

impl Merge for Context {
    fn merge(&mut self, other: &Self) {
        self.kind = self.kind.max(other.kind);
        self.lineage.merge(&other.lineage);
        self.counts.extend(other.counts.iter().cloned());
        self.root_jobs.extend(other.root_jobs.iter().cloned());
        self.add_job_runs(other.job_runs.iter().cloned());
    }
}
