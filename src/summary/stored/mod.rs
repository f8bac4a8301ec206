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

use std::cell::RefCell;
use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Detail, Fold, JobSummary, Outcomes, Summarizers, Summary};
use crate::model::{Context, Kind, Merge, Name, Namesakes, Source};
pub use checks::{LoadError, Loaded, count, time_ns};
use job::StoredJob;
pub use job::StoredMeasures;
pub use json::{from_json, from_keyed_json, to_json, to_keyed_json};
pub use parts::StoredSeries;
pub use records::{FileNames, JobSources, StoredExamples};

/// The saved forms of all jobs would take more memory than the summary.
const JOBS_AT_ONCE: usize = 16;

#[derive(Deserialize)]
pub struct StoredSummary<'a> {
    /// Each is a [`StoredJob`].
    #[serde(borrow)]
    jobs: BTreeMap<String, &'a RawValue>,
    files: Vec<String>,
    #[serde(default)]
    context: Context,
}

/// As a [`StoredSummary`].
impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let jobs = JobsToStore {
            jobs: self.jobs(),
            files: RefCell::default(),
        };
        let mut object = out.serialize_map(None)?;
        object.serialize_entry("jobs", &jobs)?;
        object.serialize_entry("files", &jobs.files.take().into_list())?;
        if !self.context.is_empty() {
            object.serialize_entry("context", &self.context)?;
        }
        object.end()
    }
}

struct JobsToStore<'a> {
    jobs: Vec<(&'a str, &'a JobSummary)>,
    files: RefCell<FileNames>,
}

impl Serialize for JobsToStore<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let files = &mut self.files.borrow_mut();
        out.collect_map(self.jobs.chunks(JOBS_AT_ONCE).flat_map(|jobs| {
            let stored = Vec::from_iter(
                jobs.iter()
                    .map(|&(id, job)| (id, StoredJob::of(job, files))),
            );
            let texts = stored.par_iter().map(|(id, job)| (*id, to_json(job)));
            texts.collect::<Vec<_>>()
        }))
    }
}

impl StoredSummary<'_> {
    pub fn records(&self) -> Loaded<u64> {
        #[derive(Deserialize)]
        struct Counted {
            outcomes: Outcomes,
        }
        let counts = self
            .jobs
            .par_iter()
            .map(|(_, job)| Ok(from_json::<Counted>(job)?.outcomes.records));
        counts.try_reduce(|| 0, |one, other| Ok(one.saturating_add(other)))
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
        let jobs = Vec::from_iter(self.jobs);
        let parsed = jobs.chunks(JOBS_AT_ONCE).flat_map(|jobs| {
            let parsed = jobs
                .par_iter()
                .map(|(id, job)| (id.clone(), from_json::<StoredJob>(job)));
            parsed.collect::<Vec<_>>()
        });
        for (mut id, stored) in parsed {
            let stored = stored?;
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
        part.context
            .counts
            .retain(|(job, _)| part.jobs.contains_key(job.as_str()));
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
