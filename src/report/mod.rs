//! Where the analysis ends: plain, owned data, which is all that a renderer reads.

pub mod lineage;
pub mod ranked_record;
pub mod record;
pub mod selection;
