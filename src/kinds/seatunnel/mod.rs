//! Apache SeaTunnel: how many rows a second a job moves, what limits them, and which key to change.
//!
//! Latency cannot tell that. A slow source or transform adds none, and behind a full queue every lane and table waits.
//! `docs/diagnosis.md` gives the rules.

mod account;
mod advice;
mod agent;
mod by_latency;
mod connectors;
mod diagnosis;
mod findings;
mod job_files;
mod notes;
mod parts;
mod progress;
mod rate_cap;
mod rates;
mod reader;
mod record;
mod trace_id;
mod verdict;
mod what_if;

#[cfg(test)]
mod tests;

pub use job_files::{Dossier, GatheredFiles};
pub use reader::RecordReader;
#[cfg(feature = "collect")]
pub use reader::{RecordError, check_record};

use super::Producer;
use crate::analysis::Evidence;
use crate::report::{Advice, Limit, PartRate, Throughput};
use findings::{RateFinding, Subject};
use job_files::{JobConfig, JobFiles, JobLog};
use what_if::WhatIf;

/// In the lineage, that of the jobs whose rows are traced.
pub const JOB_NAMESPACE: &str = "seatunnel";

pub struct SeaTunnel;

impl Producer for SeaTunnel {
    fn name(&self) -> &'static str {
        "staintrace"
    }
}
