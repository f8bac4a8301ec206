//! What a kind of input makes of one job, as plain data. The serde names are the keys of `report --json`.

mod advice;
mod evidence;
mod finding;
pub mod numbers;
mod profile;
mod record_head;
mod section;
mod state;
mod story;
mod subject;
mod throughput;
mod windows;

use std::sync::Arc;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::json;

pub use advice::{Advice, Block, Change, Statement};
pub use evidence::{Course, Exhibit, InStage, Oddity, Order, Selection};
pub use finding::{Compared, Contrast, Estimate, Finding, RateContrast, Saving, ShownIn};
pub use numbers::{LatencyKeys, Milliseconds, rounded};
pub use profile::{Call, Flame, WaitsOn};
pub use record_head::RecordHead;
pub use section::{
    ChartGroup, ChartSeries, Colour, Column, ColumnChart, Section, SectionTable, Unit,
};
pub use state::{State, TimeUse, Use};
pub use story::{Band, Story, Stretch};
pub use subject::{LostTime, Subject};
pub use throughput::{
    Basis, LaneRate, Limit, OverTime, Part, Picture, SinkRate, TableRate, Threads, Throughput,
};
pub use windows::{Window, Windows};

use crate::language::Message;
use crate::model::{StageId, TaskId, TraceId};
use numbers::{as_ms, as_rounded};

#[derive(Clone, Debug)]
pub struct Diagnosis {
    /// The job's own, where only its other files have it.
    pub name: Option<String>,
    /// `None` where the files do not show it.
    pub state: Option<State>,
    /// For a stream, where there is evidence.
    pub keeps_up: Option<bool>,
    /// Of the thread that sets the pace, over the job's whole time.
    pub time: TimeUse,
    /// What limits it, also where no rate is known.
    pub limit: Option<Limit>,
    /// Both are empty without samples of its threads. The largest of each is first.
    pub calls: Vec<Call>,
    pub flames: Vec<Flame>,
    pub verdict: Verdict,
    /// The weightiest first.
    pub findings: Vec<Finding>,
    /// The most useful first. The first stands with the verdict.
    pub advice: Vec<Advice>,
    pub what_ifs: Vec<WhatIf>,
    pub notes: Vec<Note>,
    /// `None` where the rows cannot be known.
    pub throughput: Option<Throughput>,
    /// `None` where no file shows the job's time.
    pub story: Option<Arc<Story>>,
    pub picture: Picture,
    pub caused_shares: CausedShares,
    /// What only this kind has to show: on the page, and as further keys of the job in the JSON.
    pub sections: Vec<Section>,
    pub details: serde_json::Map<String, serde_json::Value>,
    pub urgency: Urgency,
    pub failed_runs: Vec<FailedRun>,
    /// What failed and how, in a sentence or two, for a list of all the jobs' failures.
    pub failure: Option<Message>,
}

/// Each work stage's part of the time, with the waits for it added: of the job's time where that is known, else of its records'.
#[derive(Clone, Debug, Default)]
pub struct CausedShares(Vec<(StageId, f64)>);

impl CausedShares {
    /// 0 for a stage that is not among them.
    pub fn of(&self, stage: StageId) -> f64 {
        let found = self.0.iter().find(|(other, _)| *other == stage);
        found.map_or(0.0, |&(_, share)| share)
    }
}

impl FromIterator<(StageId, f64)> for CausedShares {
    fn from_iter<I: IntoIterator<Item = (StageId, f64)>>(shares: I) -> Self {
        Self(shares.into_iter().collect())
    }
}

/// Jobs are ranked by this, and then by their p99.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    #[default]
    Usual,
    Troubled,
    Failed,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    /// One sentence that names the cause.
    pub headline: Message,
    pub evidence: Vec<Message>,
    /// The source, the transform or the sink; where a kind has no such parts, a stage. `None` where nothing stands out.
    pub component: Option<String>,
    pub stage: Option<StageId>,
    pub pressure: Pressure,
    pub tone: Tone,
    /// Among several jobs, it is worth the reader's time even if this job has no finding.
    pub is_notable: bool,
    pub upstream: Option<Upstream>,
}

/// How far a queue is backed up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pressure {
    None,
    /// On some rows: for a while, or in one lane.
    Partial,
    /// On most rows.
    Chronic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Good,
    /// Every job has a limit, so a limit alone is no cause for alarm.
    Calm,
    Mixed,
    Bad,
}

impl Tone {
    pub fn name(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Calm => "calm",
            Self::Mixed => "mixed",
            Self::Bad => "bad",
        }
    }
}

/// What is to blame, by its name in the lineage, so that the datasets that depend on it can be listed.
#[derive(Clone, Debug)]
pub enum Upstream {
    Table(String),
    Job(String),
}

/// A run that died. The record that it died in was never reported, so no record counts as failed.
#[derive(Clone, Debug)]
pub struct FailedRun {
    /// The last that it finished, if the summary kept that.
    pub last_record: Option<TraceId>,
    /// What to say beside that record.
    pub remark: Message,
}

#[derive(Clone, Debug, Serialize)]
pub struct WhatIf {
    pub stage: String,
    /// An estimate has either this or `rate`.
    #[serde(
        rename = "p99_ms",
        serialize_with = "as_ms",
        skip_serializing_if = "Option::is_none"
    )]
    pub p99_ns: Option<u64>,
    #[serde(flatten)]
    pub rate: Option<RateOutlook>,
    pub text: Message,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct RateOutlook {
    #[serde(serialize_with = "as_rounded")]
    pub rows_per_s: f64,
    #[serde(rename = "at_most")]
    pub is_upper_bound: bool,
    pub next_limit: Option<Limit>,
}

/// What the data cannot support.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Note {
    pub kind: &'static str,
    pub text: Message,
    #[serde(skip)]
    pub prominence: Prominence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prominence {
    /// It stands with the first verdict, which it may undo.
    Urgent,
    /// It is printed even where its job is one of several.
    High,
    Usual,
}

impl Diagnosis {
    /// With nothing but what every job has.
    pub fn new(verdict: Verdict, advice: Vec<Advice>) -> Self {
        Self {
            name: None,
            story: None,
            state: None,
            keeps_up: None,
            time: TimeUse::default(),
            limit: None,
            calls: Vec::new(),
            flames: Vec::new(),
            verdict,
            findings: Vec::new(),
            advice,
            what_ifs: Vec::new(),
            notes: Vec::new(),
            throughput: None,
            picture: Picture::None,
            caused_shares: CausedShares::default(),
            sections: Vec::new(),
            details: serde_json::Map::new(),
            urgency: Urgency::Usual,
            failed_runs: Vec::new(),
            failure: None,
        }
    }

    /// Whether the advice has weighed that finding's own, which then need not stand beside it.
    pub fn covers(&self, finding: &Finding) -> bool {
        finding.saving.is_some()
            || self
                .advice
                .iter()
                .any(|advice| advice.text == finding.advice.text)
    }

    pub fn rate_what_ifs(&self) -> impl Iterator<Item = &Message> {
        self.what_ifs
            .iter()
            .filter(|what_if| what_if.rate.is_some())
            .map(|what_if| &what_if.text)
    }

    pub fn latency_what_ifs(&self) -> impl Iterator<Item = &Message> {
        self.what_ifs
            .iter()
            .filter(|what_if| what_if.rate.is_none())
            .map(|what_if| &what_if.text)
    }

    /// Among several jobs, it is worth the reader's time.
    pub fn is_notable(&self) -> bool {
        self.verdict.is_notable || !self.findings.is_empty()
    }

    pub fn blames_table(&self, name: &str) -> bool {
        self.findings
            .iter()
            .any(|finding| finding.subject.table() == Some(name))
    }

    pub fn blames_task(&self, task: TaskId) -> bool {
        self.findings
            .iter()
            .any(|finding| finding.selection.tasks.contains(&task))
    }

    pub fn caused_share(&self, stage: StageId) -> f64 {
        self.caused_shares.of(stage)
    }
}

impl Serialize for Diagnosis {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let verdict = &self.verdict;
        let sentences = [&verdict.headline]
            .into_iter()
            .chain(&verdict.evidence)
            .cloned()
            .chain(self.advice.first().map(Advice::in_full));
        let verdict = json!({
            "component": verdict.component,
            "backpressure": verdict.pressure != Pressure::None,
            "chronic": verdict.pressure == Pressure::Chronic,
            "stage": verdict.stage,
            "text": Message::paragraph(sentences),
        });
        let mut keys = out.serialize_map(None)?;
        keys.serialize_entry("verdict", &verdict)?;
        keys.serialize_entry("state", &self.state)?;
        keys.serialize_entry("keeps_up", &self.keeps_up)?;
        keys.serialize_entry("time", &self.time)?;
        keys.serialize_entry("calls", &self.calls)?;
        match &self.throughput {
            None if !self.calls.is_empty() => {
                keys.serialize_entry("throughput", &Throughput::keys_without_rows(self.limit))
            }
            throughput => keys.serialize_entry("throughput", throughput),
        }?;
        keys.serialize_entry("advice", &self.advice)?;
        keys.serialize_entry("findings", &self.findings)?;
        keys.serialize_entry("what_if", &self.what_ifs)?;
        keys.serialize_entry("notes", &self.notes)?;
        for (key, value) in &self.details {
            keys.serialize_entry(key, value)?;
        }
        keys.end()
    }
}

impl Note {
    pub fn new(kind: &'static str, text: Message) -> Self {
        Self {
            kind,
            text,
            prominence: Prominence::Usual,
        }
    }

    pub fn with_prominence(self, prominence: Prominence) -> Self {
        Self { prominence, ..self }
    }

    pub fn is_urgent(&self) -> bool {
        self.prominence == Prominence::Urgent
    }
}
