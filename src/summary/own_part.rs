//! What a kind keeps of a job beyond the figures that all kinds share.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use serde_json::value::RawValue;

use super::stored::{FileNames, JobSources, LoadError, Loaded};
use super::{Detail, JobSummary};
use crate::model::{Body, KeptRecord, Kind, Record};

/// The kinds are handed down.
pub type Summarizers = fn(Kind) -> &'static dyn Summarizes;

pub trait Summarizes {
    fn new_part(&self, detail: Detail) -> Box<dyn OwnPart>;

    /// Reads what [`OwnPart::save`] wrote into `job`, whose shared figures are loaded.
    fn load_part(
        &self,
        saved: &RawValue,
        job: &mut JobSummary,
        sources: JobSources<'_>,
    ) -> Loaded<()>;

    /// Reads what [`Body::save`] wrote.
    fn load_body(&self, _saved: &RawValue) -> Loaded<Arc<dyn Body>> {
        Err(LoadError::ForeignRecord)
    }
}

/// A kind's part of a job's summary. Like the rest, it is bounded and does not depend on the order of the records.
pub trait OwnPart: Any + Debug + Send + Sync {
    fn add(&mut self, record: &Record<'_>);

    /// `other` is of the same type, since one summary is of one kind.
    fn merge(&mut self, other: &dyn OwnPart);

    /// `None` where there is nothing to save. `job` is the summary that it is a part of.
    fn save(&self, job: &JobSummary, files: &mut FileNames) -> Option<Box<RawValue>>;

    fn limit_to(&mut self, _detail: Detail) {}

    /// In any order.
    fn kept_records(&self) -> Vec<&KeptRecord> {
        Vec::new()
    }
}

impl dyn OwnPart {
    /// `T` is the type that the kind's [`Summarizes::new_part`] makes.
    pub fn get<T: OwnPart>(&self) -> &T {
        let part: &dyn Any = self;
        part.downcast_ref().expect("a kind asks for its own part")
    }

    pub fn get_mut<T: OwnPart>(&mut self) -> &mut T {
        let part: &mut dyn Any = self;
        part.downcast_mut().expect("a kind asks for its own part")
    }
}
