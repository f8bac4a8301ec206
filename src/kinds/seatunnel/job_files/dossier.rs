//! The files that were given beside the traces, and which job each belongs to.

use super::task_mapping::{TaskMappingError, read_task_mapping};
use super::{JobConfig, JobFiles, JobLog};
use crate::model::{Map, Workers};

#[derive(Debug, Default)]
pub struct Dossier {
    pub workers: Workers,
    /// By job.
    pub logs: Map<String, JobLog>,
    /// By job. One given here is used in place of the copy in the job's log.
    pub configs: Map<String, JobConfig>,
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

    /// Reads any bytes as a config and as a log, and adds the log's jobs to `summary`.
    #[cfg(fuzzing)]
    pub fn of_any_bytes(bytes: &[u8], summary: &mut crate::summary::Summary) -> Self {
        _ = JobConfig::parse(&String::from_utf8_lossy(bytes));
        let log = super::client_log::ClientLog::read(bytes).expect("a slice can be read");
        for (job, log) in &log.jobs {
            if let Some(time_ns) = log.time_ns() {
                summary.add_job_without_records(job, time_ns);
            }
        }
        Self {
            logs: log.jobs,
            ..Self::default()
        }
    }

    pub fn files_of(&self, job: &str) -> JobFiles<'_> {
        let log = self.logs.get(job);
        let logged_config = log.and_then(|log| log.config.as_ref());
        JobFiles {
            config: self.configs.get(job).or(logged_config),
            log,
            is_filtered: self.is_filtered,
            lacks_files: self.lacks_files,
        }
    }
}
