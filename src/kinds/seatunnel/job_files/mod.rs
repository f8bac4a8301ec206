//! What users hold beside the traces: the job's config, the client's log, the engine's `job-info` reply,
//! and samples of its threads.

mod agent_counts;
mod client_log;
mod dossier;
mod gathering;
mod job_info;
mod job_log;
mod log_lines;
mod logged_config;
mod sample_files;
mod task_mapping;

pub use dossier::Dossier;
pub use gathering::GatheredFiles;
pub use job_log::own_name;
pub use job_log::{Ended, Ending, JobLog, ProgressTable};

use super::JobConfig;
use super::threads::JobSamples;
use crate::ingest::Filter;

/// What is known of one job beyond its records.
#[derive(Clone, Copy, Debug)]
pub struct JobFiles<'a> {
    pub config: Option<&'a JobConfig>,
    pub log: Option<&'a JobLog>,
    pub samples: Option<&'a JobSamples>,
    pub filter: &'a Filter,
    /// A filter chose among the job's records, and may have left out whole lanes.
    pub is_filtered: bool,
    /// A file could not be read, and may have held them.
    pub lacks_files: bool,
}

impl JobFiles<'_> {
    /// `None` where nothing says.
    pub fn is_streaming(&self) -> Option<bool> {
        let by_config = self.config.and_then(|config| config.is_streaming);
        by_config.or(self.samples.and_then(|samples| samples.is_streaming))
    }
}

impl<'a> JobFiles<'a> {
    pub fn name(&self) -> Option<&'a str> {
        let logged = self.log.and_then(|log| log.name.as_deref());
        logged.or(self.config.and_then(|config| config.name.as_deref()))
    }
}
