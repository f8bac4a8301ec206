//! The files that were given beside the traces, and which job each belongs to.

use std::path::PathBuf;

use super::task_mapping::{TaskMappingError, read_task_mapping};
use super::{JobConfig, JobFiles, JobLog};
use crate::ingest::Filter;
use crate::kinds::seatunnel::threads::JobSamples;
use crate::model::{Map, TaskId, Workers};
use crate::summary::Summary;

#[derive(Debug, Default)]
pub struct Dossier {
    pub workers: Workers,
    /// By job.
    pub logs: Map<String, JobLog>,
    /// By job. One given here is used in place of the copy in the job's log.
    pub configs: Map<String, JobConfig>,
    /// By job, the user's own file of it, which a log's copy cannot stand in for.
    pub config_files: Map<String, PathBuf>,
    pub has_only_configs: bool,
    /// By job.
    pub samples: Map<String, JobSamples>,
    pub filter: Filter,
    pub is_filtered: bool,
    pub lacks_files: bool,
}

impl Dossier {
    /// Returns how many tasks it names the worker of.
    pub fn add_task_mapping(&mut self, json: &[u8]) -> Result<usize, TaskMappingError> {
        let (job, workers) = read_task_mapping(json)?;
        let tasks = workers.len();
        self.workers.0.entry(job).or_default().extend(workers);
        Ok(tasks)
    }

    /// Reads any bytes as a config, as a log and as samples, and adds their jobs to `summary`.
    #[cfg(fuzzing)]
    pub fn of_any_bytes(bytes: &[u8], summary: &mut Summary) -> Self {
        _ = JobConfig::parse(bytes);
        super::job_info::read(bytes).for_each(drop);
        let log = super::client_log::ClientLog::read(bytes, false).expect("a slice can be read");
        for (job, log) in &log.jobs {
            if let Some(time_ns) = log.time_ns() {
                summary.add_job_without_records(job, time_ns);
            }
        }
        let mut dossier = Self {
            logs: log.jobs,
            ..Self::default()
        };
        if let Some(form) = super::super::threads::Form::of(bytes) {
            let (mut samples, _) = super::super::threads::Samples::read(form, bytes);
            samples.settle();
            super::sample_files::assign(&samples, summary, &Filter::default(), &mut dossier);
        }
        dossier
    }

    /// A worker's agent writes to that worker's disk, and users copy each to a folder of its own. So where a job's
    /// tasks each lie in one of several folders, those name the workers.
    pub fn name_workers_after_folders(&mut self, summary: &Summary) {
        for (id, job) in summary.jobs() {
            let job_folder = format!("/{id}/");
            let mut folders = Map::<TaskId, Option<&str>>::default();
            let places = job
                .sample
                .in_any_order()
                .map(|record| (record.task, record.origin.source.name()));
            for (task, path) in foldhash::HashSet::from_iter(places) {
                let folder = path.rsplit_once(&job_folder).map(|(folder, _)| folder);
                let known = folders.entry(task).or_insert(folder);
                *known = known.filter(|_| *known == folder);
            }
            let all = Option::<Vec<&str>>::from_iter(folders.values().copied()).unwrap_or_default();
            let level_at = |folder: &str, depth| folder.split('/').nth(depth).map(String::from);
            let deepest = all.iter().map(|folder| folder.split('/').count()).min();
            let differing = (0..deepest.unwrap_or(0)).find(|&depth| {
                (all.iter()).any(|folder| level_at(folder, depth) != level_at(all[0], depth))
            });
            if let Some(depth) = differing {
                let names = folders.keys().zip(all);
                let names =
                    names.filter_map(|(&task, folder)| Some((task, level_at(folder, depth)?)));
                self.workers
                    .0
                    .entry(id.to_owned())
                    .or_insert(names.collect());
            }
        }
    }

    pub fn has_counts(&self) -> bool {
        self.logs.values().any(JobLog::has_counts)
    }

    /// The traces alone miss the time before the first sampled row and after the last, and so can give a far higher rate.
    pub fn save_logs_in(&self, summary: &mut Summary) {
        let logs = self.logs.iter().filter(|(job, _)| summary.has_job(job));
        for (job, saved) in Vec::from_iter(logs.filter_map(|(job, log)| Some((job, log.saved()?))))
        {
            summary.context.counts.retain(|(other, _)| other != job);
            summary.context.counts.insert((job.clone(), saved));
        }
    }

    /// Where summaries differ on a job, each may have counted only its own worker, and none is used.
    pub(super) fn add_saved_logs(&mut self, summary: &Summary) {
        let saved = Vec::from_iter(&summary.context.counts);
        for of_job in saved.chunk_by(|one, next| one.0 == next.0) {
            if let [(job, saved)] = of_job
                && summary.has_job(job)
                && !self.logs.get(job).is_some_and(JobLog::has_counts)
                && let Some(log) = JobLog::load(saved)
            {
                self.logs.insert(job.clone(), log);
            }
        }
    }

    /// Without the logs, configs and samples, as a run that has none would be seen.
    pub fn of_traces_alone(&self) -> Self {
        Self {
            workers: self.workers.clone(),
            is_filtered: self.is_filtered,
            lacks_files: self.lacks_files,
            ..Self::default()
        }
    }

    pub fn files_of(&self, job: &str) -> JobFiles<'_> {
        let log = self.logs.get(job);
        let logged_config = log.and_then(|log| log.config.as_ref());
        JobFiles {
            config: self.configs.get(job).or(logged_config),
            log,
            samples: self.samples.get(job),
            filter: &self.filter,
            is_filtered: self.is_filtered,
            lacks_files: self.lacks_files,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_that_differ_are_saved_again_so_that_no_later_merge_uses_one_of_them() {
        let mut summary = crate::kinds::new_summary();
        summary.add_job_without_records("7", 0..=0);
        let counts = ["of one worker", "of another"].map(|counts| ("7".into(), counts.into()));
        summary.context.counts = counts.clone().into();
        let mut dossier = Dossier::default();
        dossier.add_saved_logs(&summary);
        dossier.save_logs_in(&mut summary);
        assert!(dossier.logs.is_empty());
        assert_eq!(summary.context.counts, counts.into());
    }
}
