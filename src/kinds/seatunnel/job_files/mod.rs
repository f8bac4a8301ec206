//! What users hold beside the traces: the job's config and the client's log.

mod client_log;
mod config;
mod dossier;
mod hocon;
mod logged_config;

pub use client_log::{
    ClientLog, JobLog, Progress as LoggedProgress, UNNAMED_JOB, may_be_client_log,
};
pub use config::{JobConfig, MYSQL_REWRITING, Plugin, Setting};
pub use dossier::Dossier;

/// What is known of one job beyond its records.
#[derive(Clone, Copy, Debug, Default)]
pub struct JobFiles<'a> {
    pub config: Option<&'a JobConfig>,
    pub log: Option<&'a JobLog>,
    /// A filter chose among the job's records, and may have left out whole lanes.
    pub is_filtered: bool,
}
