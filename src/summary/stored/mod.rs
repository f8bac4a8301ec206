//! A summary as it is saved. This is a released format: add optional keys, or add a version and keep reading this one.
//!
//! Loading goes through the same merges as folding does, so a file cannot break the summary's invariants.

mod array;
mod checks;
mod groups;
mod job;
mod json;
mod parts;
mod peaks;
mod records;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Detail, Fold, Summarizers, Summary};
use crate::model::{Context, Kind, Merge, Name, Namesakes, Source};
pub use checks::{LoadError, Loaded, count, time_ns};
use job::StoredJob;
pub use job::StoredMeasures;
pub use json::{from_json, from_keyed_json, to_json, to_keyed_json};
pub use parts::StoredSeries;
pub use records::{FileNames, JobSources, StoredExamples};

#[derive(Serialize, Deserialize)]
pub struct StoredSummary {
    files: Vec<String>,
    jobs: BTreeMap<String, StoredJob>,
    #[serde(default, skip_serializing_if = "Context::is_empty")]
    context: Context,
}

impl StoredSummary {
    pub fn of(summary: &Summary) -> Self {
        let mut files = FileNames::default();
        let jobs = summary
            .jobs()
            .into_iter()
            .map(|(id, job)| (id.to_owned(), StoredJob::of(job, &mut files)))
            .collect();
        Self {
            files: files.into_list(),
            jobs,
            context: summary.context.clone(),
        }
    }

    pub fn records(&self) -> u64 {
        self.jobs
            .values()
            .map(StoredJob::records)
            .fold(0, u64::saturating_add)
    }

    /// The jobs whose id or name `wanted` accepts, and the id and the number of records of each other job.
    pub fn load(
        self,
        kind: Kind,
        summarizers: Summarizers,
        namesakes: &Namesakes,
        wanted: impl Fn(&str) -> bool,
    ) -> Loaded<(Summary, Vec<(String, u64)>)> {
        let files = Vec::from_iter(self.files.into_iter().map(Source::new));
        let detail = Detail::for_jobs(self.jobs.len());
        let mut part = Summary::new(summarizers);
        part.context.merge(&self.context);
        part.context
            .job_runs
            .retain(|run| wanted(&run.job) || wanted(run.label()));

        let mut others = Vec::new();
        for (mut id, stored) in self.jobs {
            if let Some(job) = root_job(&id, &stored, &self.context) {
                if *job.name == id {
                    id = namesakes.id_of(&job);
                }
                part.context.root_jobs.insert(job);
            }
            if wanted(&id) || part.context.name_of(&id).is_some_and(&wanted) {
                let sources = JobSources {
                    kind,
                    summarizer: summarizers(kind),
                    job: &id,
                    files: &files,
                };
                let job = stored.load(detail, sources)?;
                part.records += job.outcomes.records;
                part.jobs.insert(id.into(), job);
            } else {
                others.push((id, stored.records()));
            }
        }
        let mut summary = Summary::new(summarizers);
        summary.absorb(part);
        Ok((summary, others))
    }
}

/// The job of the lineage whose runs these are. Their one group is its namespace.
fn root_job(id: &str, stored: &StoredJob, context: &Context) -> Option<Name> {
    let namespace = stored.only_group()?;
    let unqualified = id
        .strip_prefix(namespace)
        .and_then(|rest| rest.strip_prefix('/'));
    let mut names = [id]
        .into_iter()
        .chain(unqualified)
        .map(|name| Name::new(namespace, name));
    names.find(|name| context.lineage.jobs.contains_key(name))
}
