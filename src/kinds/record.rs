//! What a kind adds to a single record.

use crate::model::Timeline;
use crate::report::record::Details;

pub trait DescribesRecords {
    /// What it knows of one of its records beyond the stages.
    fn details(&self, timeline: &Timeline) -> Details;
}
