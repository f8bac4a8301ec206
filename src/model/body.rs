//! What a record that is not a row holds beyond its stages, such as its spans.

use std::any::Any;
use std::fmt::Debug;

use serde_json::value::RawValue;

use super::{Kind, StageId};

/// Only its own kind knows the type. These are the questions that any part of the program may ask of it.
pub trait Body: Any + Debug + Send + Sync {
    fn kind(&self) -> Kind;

    /// Its form in a saved summary, which its kind loads.
    fn save(&self) -> Box<RawValue>;

    fn has_failed(&self) -> bool {
        false
    }

    /// Where a job numbers its records.
    fn number(&self) -> Option<u64> {
        None
    }

    /// Where a job has a name beside its id.
    fn job_name(&self) -> Option<&str> {
        None
    }

    /// Stages are laid end to end, so those that ran side by side are cut to fit. This is such a stage's whole time.
    fn uncut_ns(&self, _stage: StageId) -> Option<u64> {
        None
    }

    /// Times that a rule can name, and that are no part of the latency.
    fn measures(&self) -> Vec<(StageId, u64)> {
        Vec::new()
    }
}

impl PartialEq for dyn Body {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::addr_eq(self, other) || self.save().get() == other.save().get()
    }
}
