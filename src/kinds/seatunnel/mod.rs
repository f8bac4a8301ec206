//! Apache SeaTunnel: how many rows a second a job moves, what limits them, and which key to change.
//!
//! Latency cannot tell that. A slow source or transform adds none, and behind a full queue every lane and table waits.
//! `docs/diagnosis.md` gives the rules.

mod advice;
mod by_latency;
mod by_rates;
mod connectors;
mod diagnosis;
mod findings;
mod job_files;
mod limit;
mod notes;
mod progress;
mod rates;
mod reader;
mod record;
mod trace_id;
mod verdict;
mod what_if;

#[cfg(test)]
mod tests;

pub use job_files::{
    ClientLog, Dossier, JobConfig, JobFiles, JobLog, UNNAMED_JOB, may_be_client_log,
};
pub use progress::{Progress, StoredProgress};
#[cfg(feature = "collect")]
pub use reader::{RecordError, check_record};
pub use reader::{RecordReader, read_task_mapping};

use crate::analysis::Evidence;
use crate::report::{Advice, Limit, PartRate, Throughput};
use findings::{RateFinding, Subject};
use what_if::WhatIf;

pub struct SeaTunnel;
