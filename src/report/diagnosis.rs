//! What a kind of input makes of one job.

use std::ops::Range;

use super::{Exhibit, Picture, Section, Selection, Throughput};
use crate::language::{Message, message};
use crate::model::{KeptRecord, StageId, TaskId, TraceId};

#[derive(Clone, Debug)]
pub struct Diagnosis {
    /// `None` where the files do not show it.
    pub state: Option<super::State>,
    pub verdict: Verdict,
    /// The weightiest first.
    pub findings: Vec<Finding>,
    /// The most useful first. The first stands with the verdict.
    pub advice: Vec<Advice>,
    pub what_ifs: Vec<WhatIf>,
    pub notes: Vec<Note>,
    /// `None` where the rows cannot be known.
    pub throughput: Option<Throughput>,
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

    pub fn stages(&self) -> impl Iterator<Item = StageId> {
        self.0.iter().map(|&(stage, _)| stage)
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
    Passing,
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

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: &'static str,
    pub title: Message,
    /// A few words that can stand inside a sentence.
    pub clause: Message,
    /// Whole sentences.
    pub evidence: Vec<Message>,
    pub advice: Message,
    /// Where it shows first. A wait, if no work stage shows it.
    pub stage: Option<StageId>,
    /// The part of the job's latency that it explains, backlog included; for one from rates, of the job's time.
    pub share: f64,
    /// What it is about, and the figures that it compared, under their keys in the JSON.
    pub figures: serde_json::Value,
    pub exhibit: Exhibit,
    /// The job's chart or section that shows it among the rest.
    pub chart: &'static str,
    pub selection: Selection,
    /// The time that it covers, if it is an incident.
    pub incident_ns: Option<Range<u64>>,
    pub examples: Vec<KeptRecord>,
    pub upstream: Option<Upstream>,
    /// The datasets that depend on that, the nearest first.
    pub downstream: Vec<String>,
}

/// A run that died. The record that it died in was never reported, so no record counts as failed.
#[derive(Clone, Debug)]
pub struct FailedRun {
    /// The last that it finished, if the summary kept that.
    pub last_record: Option<TraceId>,
    /// What to say beside that record.
    pub remark: Message,
}

#[derive(Clone, Debug)]
pub struct Advice {
    /// `None` where no setting applies.
    pub key: Option<&'static str>,
    /// `None` where it is unset, or not known.
    pub present: Option<String>,
    /// `None` where only the user can choose one, as for a column.
    pub suggested: Option<String>,
    pub text: Message,
}

#[derive(Clone, Debug)]
pub struct WhatIf {
    pub stage: String,
    /// An estimate has either this or `rate`.
    pub p99_ns: Option<u64>,
    pub rate: Option<RateOutlook>,
    pub text: Message,
}

#[derive(Clone, Copy, Debug)]
pub struct RateOutlook {
    /// `None` where the files cannot tell.
    pub rows_per_s: Option<f64>,
    pub is_upper_bound: bool,
    pub next_limit: Option<&'static str>,
}

/// What the data cannot support.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub kind: &'static str,
    pub text: Message,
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
            state: None,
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

    pub fn first_advice(&self) -> Option<&Message> {
        self.advice.first().map(|advice| &advice.text)
    }

    /// All but the first, which stands with the verdict.
    pub fn further_advice(&self) -> impl Iterator<Item = &Message> {
        self.advice.iter().skip(1).map(|advice| &advice.text)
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
            .any(|finding| finding.table() == Some(name))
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

impl Finding {
    /// The clause as a sentence, and then the evidence.
    pub fn sentences(&self) -> Vec<Message> {
        let clause = message!("sentence", clause = self.clause.clone());
        [clause].into_iter().chain(self.evidence.clone()).collect()
    }

    /// The table that it blames.
    pub fn table(&self) -> Option<&str> {
        match &self.upstream {
            Some(Upstream::Table(table)) => Some(table),
            _ => None,
        }
    }
}

impl Advice {
    pub fn without_key(text: Message) -> Self {
        Self {
            key: None,
            present: None,
            suggested: None,
            text,
        }
    }

    pub fn for_key(key: &'static str, text: Message) -> Self {
        Self {
            key: Some(key),
            ..Self::without_key(text)
        }
    }

    pub fn changing(self, present: Option<impl ToString>, suggested: impl ToString) -> Self {
        Self {
            present: present.map(|value| value.to_string()),
            suggested: Some(suggested.to_string()),
            ..self
        }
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
