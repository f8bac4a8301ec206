//! Where the analysis ends: plain, owned data, which is all that a renderer reads.

mod checks;
mod comparison;
pub mod lineage;
pub mod ranked_record;
pub mod record;
pub mod selection;

pub use checks::{CheckResult, Checks};
pub use comparison::Comparison;
