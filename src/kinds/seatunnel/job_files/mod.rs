//! What users hold beside the traces: the job's config, the client's log, and the engine's `job-info` reply.

mod client_log;
mod config;
mod dossier;
mod gathering;
mod hocon;
mod job_info;
mod job_log;
mod logged_config;
mod task_mapping;

pub use config::{JobConfig, MYSQL_REWRITING, Plugin, Setting};
pub use dossier::Dossier;
pub use gathering::GatheredFiles;
pub use job_log::{Ended, Ending, JobLog, ProgressTable};

/// What is known of one job beyond its records.
#[derive(Clone, Copy, Debug, Default)]
pub struct JobFiles<'a> {
    pub config: Option<&'a JobConfig>,
    pub log: Option<&'a JobLog>,
    /// A filter chose among the job's records, and may have left out whole lanes.
    pub is_filtered: bool,
    /// A file could not be read, and may have held them.
    pub lacks_files: bool,
}
