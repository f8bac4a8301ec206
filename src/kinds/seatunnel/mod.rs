//! Apache SeaTunnel: how many rows a second a job moves, what limits them, and which key to change.
//!
//! Latency cannot tell that. A slow source or transform adds none, and behind a full queue every lane and table waits.
//! So rows are counted, and every answer is read from one `account` of the job's time.

mod account;
mod advice;
mod agent;
mod cause;
mod config;
mod connectors;
mod diagnosis;
mod facts;
mod findings;
mod job_files;
mod no_records;
mod notes;
mod parts;
mod progress;
mod rate_cap;
mod rates;
mod record;
mod threads;
mod trace_id;
mod verdict;
mod what_if;

#[cfg(test)]
mod tests;

pub use config::apply as apply_changes;
pub use job_files::{Dossier, GatheredFiles};

use crate::diagnosis::{Advice, Finding, Limit, Part, Subject};
use config::JobConfig;
use facts::{Facts, Stamper};
use job_files::{JobFiles, JobLog};

pub struct SeaTunnel;
