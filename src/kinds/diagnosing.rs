//! What a kind is asked once its records are summarized.

use crate::analysis::Evidence;
use crate::model::Context;
use crate::report::{Diagnosis, Layout, Note};

pub trait Diagnoses {
    fn layout(&self) -> Layout;

    fn diagnose(&self, job: &Evidence<'_, '_>) -> Diagnosis;

    /// On what the input holds that belongs to no job, since it has no record.
    fn notes_on_context(&self, _context: &Context) -> Vec<Note> {
        Vec::new()
    }
}
