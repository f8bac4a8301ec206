//! OpenLineage: a record is a root run, and the runs under it are its spans.

mod diagnosis;
mod reader;
mod record;

#[cfg(feature = "collect")]
pub use reader::{EventError, check_event};

pub struct OpenLineage;
