//! Where the analysis ends: plain, owned data, which is all that a renderer reads.

mod allowance;
mod change;
mod checks;
mod comparison;
mod figures;
pub mod history;
mod input;
mod intervals;
mod job;
pub mod lineage;
pub mod ranked_record;
pub mod record;
mod run_names;
pub mod selection;
mod whole;

pub use allowance::Allowance;
pub use change::{Culprit, WhatChanged};
pub use checks::figures::value_of;
pub use checks::{CheckResult, Checks};
pub use comparison::{ComparedStage, Comparison};
pub use figures::{ChartedStage, Distributions, Figures, Stage, folded};
pub use input::Input;
pub use intervals::IntervalLog;
pub use job::{Job, Member, Table, TracedRun};
pub use whole::{Contents, Gap, MOST_CHARTED_JOBS, Report};

// Plain values that a report holds as the earlier layers made them.
pub use crate::diagnosis::*;
pub use crate::summary::{Bucket, Histogram, Latency};
