//! What a finding shows for its claim: the figures that it compared, and the records that it is about.

use std::ops::{Range, RangeInclusive};

use super::{Unit, Window};
use crate::language::Message;
use crate::model::{KeptRecord, StageId, TaskId, overlap};

/// The small chart beside a finding.
#[derive(Clone, Debug)]
pub struct Exhibit {
    /// What the figures are of, such as the mean time in a stage.
    pub measure: Message,
    pub unit: Unit,
    /// The figure that the finding is about, and then those that it is set against.
    pub bars: Vec<Bar>,
    /// The same measure over the run, for a finding about time.
    pub course: Option<Course>,
}

#[derive(Clone, Debug)]
pub struct Bar {
    pub label: Message,
    pub value: f64,
}

#[derive(Clone, Debug)]
pub struct Course {
    /// In order. There is at least one.
    pub windows: Vec<Window<f64>>,
    /// The stretch that the finding is about.
    pub marked_ns: Option<Range<u64>>,
}

impl Exhibit {
    pub fn new(measure: Message, unit: Unit) -> Self {
        Self {
            measure,
            unit,
            bars: Vec::new(),
            course: None,
        }
    }

    pub fn with_bar(mut self, label: Message, value: f64) -> Self {
        self.bars.push(Bar { label, value });
        self
    }

    pub fn with_course(self, windows: Vec<Window<f64>>, marked_ns: Option<Range<u64>>) -> Self {
        let course = (!windows.is_empty()).then_some(Course { windows, marked_ns });
        Self { course, ..self }
    }
}

/// The filter that selects a finding's records. The default selects all.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Any of these sink tasks.
    pub tasks: Vec<TaskId>,
    pub table: Option<String>,
    pub oddity: Option<Oddity>,
    pub in_stage: Option<InStage>,
    /// The record was on its way at some moment of this time.
    pub in_flight_ns: Option<Range<u64>>,
    /// Where a job numbers its records.
    pub numbers: Option<RangeInclusive<u64>>,
    pub order: Order,
    /// How many of the job's records it selects, where the finding has counted them.
    pub count: Option<u64>,
}

impl Selection {
    /// `assets/filters.js` does the same on the page.
    pub fn accepts(&self, record: &KeptRecord) -> bool {
        let timeline = &record.timeline;
        let flight_ns = timeline.start_ns()..timeline.start_ns() + record.latency_ns() + 1;
        let is_so = |oddity| match oddity {
            Oddity::Failed => timeline.outcome.is_error(),
            Oddity::ClockSteppedBack => timeline.step_back_ns > 0,
        };
        let was_in_stage = |wanted: &InStage| match wanted {
            InStage::Began { stage, time_ns } => {
                Some(time_ns.contains(&timeline.stage(*stage)?.start_ns()))
            }
            InStage::TookAtLeast { stage, ns } => Some(timeline.stage(*stage)?.duration_ns >= *ns),
        };
        (self.tasks.is_empty() || self.tasks.contains(&record.task))
            && self
                .table
                .as_ref()
                .is_none_or(|table| record.group == table)
            && self.oddity.is_none_or(is_so)
            && self
                .in_stage
                .iter()
                .all(|wanted| was_in_stage(wanted) == Some(true))
            && self
                .in_flight_ns
                .iter()
                .all(|time_ns| overlap(time_ns, &flight_ns))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Oddity {
    Failed,
    ClockSteppedBack,
}

#[derive(Clone, Debug)]
pub enum InStage {
    Began { stage: StageId, time_ns: Range<u64> },
    TookAtLeast { stage: StageId, ns: u64 },
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Order {
    #[default]
    Slowest,
    Earliest,
    Latest,
}
