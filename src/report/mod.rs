//! Where the analysis ends: plain, owned data, which is all that a renderer reads.

mod allowance;
mod change;
mod checks;
mod comparison;
mod diagnosis;
mod evidence;
mod figures;
pub mod history;
mod input;
mod intervals;
mod job;
pub mod lineage;
mod numbers;
pub mod ranked_record;
pub mod record;
mod section;
pub mod selection;
mod state;
mod throughput;
mod whole;

pub use allowance::Allowance;
pub use change::{Culprit, WhatChanged};
pub use checks::figures::value_of;
pub use checks::{CheckResult, Checks};
pub use comparison::{ComparedStage, Comparison};
pub use diagnosis::{
    Advice, CausedShares, Diagnosis, FailedRun, Finding, Note, Pressure, Prominence, RateOutlook,
    Tone, Upstream, Urgency, Verdict, WhatIf,
};
pub use evidence::{Course, Exhibit, InStage, Oddity, Order, Selection};
pub use figures::{ChartedStage, Distributions, Figures, Stage, Window, Windows};
pub use input::Input;
pub use intervals::IntervalLog;
pub use job::{Job, Member, Table, Task};
pub use numbers::{LatencyKeys, Milliseconds, rounded};
pub use section::{
    ChartGroup, ChartSeries, Colour, Column, ColumnChart, Section, SectionTable, Unit,
};
pub use state::{State, Use};
pub use throughput::{
    Basis, LaneRate, Limit, OverTime, PartLatency, PartRate, Picture, RateLine, SinkRate,
    TableRate, Throughput,
};
pub use whole::{Contents, Gap, Layout, MOST_CHARTED_JOBS, Report};

// Plain values that a report holds as the earlier layers made them.
pub use crate::analysis::Latency;
pub use crate::summary::{Histogram, Outcomes};
