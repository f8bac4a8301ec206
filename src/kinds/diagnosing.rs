//! What a kind is asked once its records are summarized.

use super::Dossier;
use crate::analysis::{Evidence, Job, LooseEnd, Shares};
use crate::diagnosis::{Diagnosis, Note};
use crate::model::Context;

pub trait Diagnoses {
    fn diagnose(&self, job: &Evidence<'_, '_>, dossier: &Dossier) -> Diagnosis;

    /// Whom its time is charged to, when two runs are compared.
    fn shares(&self, job: &Job<'_>) -> Shares {
        Shares::by_stage(job)
    }

    /// How many of its records were timed though a part of them is missing.
    fn partial_records(&self, _job: &Job<'_>) -> u64 {
        0
    }

    /// The error of the job's latest run, if that failed. It may be empty.
    fn final_failure<'a>(&self, _job: &Job<'_>, _context: &'a Context) -> Option<&'a str> {
        None
    }

    fn loose_ends(&self, _context: &Context) -> Vec<LooseEnd> {
        Vec::new()
    }

    /// On what the input holds that belongs to no job, since it has no record.
    fn notes_on_context(&self, _context: &Context) -> Vec<Note> {
        Vec::new()
    }
}
