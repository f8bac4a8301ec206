//! The files that were given beside the traces, and which job each belongs to.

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
}

impl Dossier {
    pub fn files_of(&self, job: &str) -> JobFiles<'_> {
        let log = self.logs.get(job);
        let logged_config = log.and_then(|log| log.config.as_ref());
        JobFiles {
            config: self.configs.get(job).or(logged_config),
            log,
            is_filtered: self.is_filtered,
        }
    }
}
