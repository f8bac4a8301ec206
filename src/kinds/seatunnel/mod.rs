//! Apache SeaTunnel: how many rows a second a job moves, what limits them, and which key to change.
//!
//! Latency cannot tell that. A slow source or transform adds none, and behind a full queue every lane and table waits.
//! `docs/diagnosis.md` gives the rules.

mod advice;
mod connectors;
mod diagnosis;
mod findings;
mod job_files;
mod limit;
mod progress;
mod rates;
mod reader;
mod record;
mod trace_id;
mod verdict;
mod what_if;

#[cfg(test)]
mod tests;

pub use advice::Advice;
pub use diagnosis::{Diagnosis, Evidence};
pub use findings::{RateContrast, RateFinding, Subject};
pub use job_files::{
    ClientLog, Dossier, JobConfig, JobFiles, JobLog, UNNAMED_JOB, may_be_client_log,
};
pub use limit::Limit;
pub use progress::{Progress, StoredProgress};
pub use rates::{Basis, OverTime, Throughput};
#[cfg(feature = "collect")]
pub use reader::{RecordError, check_record};
pub use reader::{RecordReader, read_task_mapping};
pub use verdict::{PartRate, RateVerdict, plugin_names};
pub use what_if::{Outlook, WhatIf};

pub struct SeaTunnel;
