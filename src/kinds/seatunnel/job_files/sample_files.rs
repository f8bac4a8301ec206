//! Reads the thread dumps and the agent's samples among the input, and gives them to their jobs.

use std::io::BufReader;

use rayon::prelude::*;

use super::gathering::Damage;
use super::{Dossier, JobLog};
use crate::ingest::Filter;
use crate::kinds::seatunnel::threads::{Form, Samples};
use crate::scan::{self, InputFile};
use crate::summary::Summary;

/// The agent writes thousands for a long job, so they are read side by side.
pub fn read(files: &[(InputFile, Form)]) -> (Samples, Vec<Damage>) {
    let read_one = |(file, form): &(InputFile, Form)| {
        let (samples, read) = match scan::open_whole(file) {
            Ok(text) => Samples::read(*form, BufReader::with_capacity(64 << 10, text)),
            Err(error) => (Samples::default(), Err(error)),
        };
        let faults = samples
            .faults
            .iter()
            .map(|&(line, cause)| Damage::new(&file.path, Some(line), cause));
        let error = read.err().map(|error| {
            Damage::new(
                &file.path,
                None,
                &format!("it cannot be read to its end: {error}"),
            )
        });
        let damage = Vec::from_iter(faults.chain(error));
        (samples, damage)
    };
    let (mut samples, damage) =
        files
            .par_iter()
            .map(read_one)
            .reduce(Default::default, |mut all, (samples, damage)| {
                all.0.absorb(samples);
                all.1.extend(damage);
                all
            });
    samples.settle();
    (samples, damage)
}

/// A dump has every job of its server, so beside other files only their jobs are taken from it. Returns the jobs of dumps
/// that are of no use for that reason.
pub fn assign(
    samples: &Samples,
    summary: &mut Summary,
    filter: &Filter,
    dossier: &mut Dossier,
) -> Vec<String> {
    let has_other_files = !summary.jobs().is_empty();
    let is_of_rows = summary.records() == 0 || summary.context.kind.is_rows();
    let mut unused = Vec::new();
    for (id, job) in samples
        .jobs
        .iter()
        .filter(|(id, _)| is_of_rows && filter.accepts_job(id))
    {
        let (id, mut job) = (id.clone(), job.clone());
        if job.is_agents && filter.chooses_a_time() {
            job.retain(|time_ns| filter.accepts_time(time_ns, None));
        }
        let Some(time_ns) = job.time_ns() else {
            continue;
        };
        let chooses_records = !filter.tables.is_empty() || !filter.tasks.is_empty();
        if !summary.has_job(&id) {
            if has_other_files && (!job.is_agents || chooses_records) {
                unused.extend((!job.is_agents).then_some(id));
                continue;
            }
            summary.add_job_without_records(&id, time_ns);
        }
        if let Some(agents) = JobLog::of_agent(&job) {
            let log = dossier.logs.entry(id.clone()).or_default();
            *log = std::mem::take(log).or_agents(agents);
        }
        if job.jvms.len() > 1 && !job.workers.is_empty() {
            dossier
                .workers
                .0
                .entry(id.clone())
                .or_insert_with(|| job.workers.clone().into_iter().collect());
        }
        dossier.samples.insert(id, job);
    }
    unused.retain(|_| dossier.samples.is_empty());
    unused
}
