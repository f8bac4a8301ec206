//! One thing that costs a job time, or that is wrong with it. Every rule of every kind makes this one type.

use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Advice, Exhibit, LostTime, Milliseconds, Selection, Subject, Unit, Upstream, rounded};
use crate::language::{Message, message};
use crate::model::{Component, KeptRecord, StageId};

#[derive(Clone, Debug)]
pub struct Finding {
    pub subject: Subject,
    /// A few words that can stand inside a sentence.
    pub clause: Message,
    /// Whole sentences.
    pub evidence: Vec<Message>,
    pub exhibit: Exhibit,
    pub advice: Advice,
    pub compared: Option<Compared>,
    /// Where it is known to lie.
    pub component: Option<Component>,
    /// Where it shows first. A wait, if no work stage shows it.
    pub stage: Option<StageId>,
    /// The part of the job's time that it costs; for one in a stage's times, of the latency, backlog included.
    pub share: f64,
    /// The job without it, where the account can tell.
    pub saving: Option<Saving>,
    pub selection: Selection,
    pub examples: Vec<KeptRecord>,
    pub upstream: Option<Upstream>,
    /// The datasets that depend on that, the nearest first.
    pub downstream: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ShownIn {
    Story,
    Heatmap,
    /// Each by its id.
    List(&'static str),
    Section(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub enum Compared {
    Rates(RateContrast),
    Means(Contrast),
}

/// A lane's rows a second where the finding applies, and elsewhere.
#[derive(Clone, Copy, Debug)]
pub struct RateContrast {
    pub slow_rows_per_s: f64,
    pub usual_rows_per_s: f64,
    /// How many known rows the slow rate rests on.
    pub records: usize,
}

/// A stage's mean time where the finding applies, and elsewhere.
#[derive(Clone, Copy, Debug)]
pub struct Contrast {
    pub slow_ns: f64,
    pub usual_ns: f64,
    pub records: u64,
}

/// The time that one change would save the job.
#[derive(Clone, Debug)]
pub struct Saving {
    /// A clause, such as "with even lanes".
    pub change: Message,
    /// `None` where the files cannot tell.
    pub ns: Option<u64>,
    pub estimate: Estimate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Estimate {
    /// The slow part does what its peers were seen to do.
    About,
    /// Something that the files do not show may stop it sooner.
    AtMost,
    /// More lanes work at once, at the rate of those that work today. They share the databases at both ends.
    WithMoreLanes,
}

impl Finding {
    pub fn new(
        subject: Subject,
        clause: Message,
        evidence: Message,
        exhibit: Exhibit,
        advice: impl Into<Advice>,
    ) -> Self {
        Self {
            selection: subject.selection(),
            upstream: subject
                .table()
                .map(|table| Upstream::Table(table.to_owned())),
            subject,
            clause,
            evidence: vec![evidence],
            exhibit,
            advice: advice.into(),
            compared: None,
            component: None,
            stage: None,
            share: 0.0,
            saving: None,
            examples: Vec::new(),
            downstream: Vec::new(),
        }
    }

    pub fn saving(self, change: Message, ns: u64, estimate: Estimate) -> Self {
        let saving = Saving {
            change,
            ns: Some(ns),
            estimate,
        };
        Self {
            saving: Some(saving),
            ..self
        }
    }

    pub fn comparing(self, rates: RateContrast) -> Self {
        Self {
            compared: Some(Compared::Rates(rates)),
            ..self
        }
    }

    pub fn lying_in(self, component: Option<Component>) -> Self {
        Self { component, ..self }
    }

    pub fn kind(&self) -> &'static str {
        self.subject.names().0
    }

    pub fn title(&self) -> Message {
        match (&self.subject, self.means()) {
            (
                Subject::Time {
                    kind: LostTime::Stall,
                    ..
                },
                None,
            ) => message!("title-lost-time"),
            (subject, _) => subject.names().1,
        }
    }

    pub fn means(&self) -> Option<Contrast> {
        match self.compared? {
            Compared::Means(means) => Some(means),
            Compared::Rates(_) => None,
        }
    }

    /// The part of the job's page that marks it among the rest. `None` where only its own exhibit does.
    pub fn shown_in(&self) -> Option<ShownIn> {
        Some(match (&self.subject, self.means()) {
            (Subject::Own { section, .. }, _) => ShownIn::Section(section),
            (Subject::SlowTable { .. } | Subject::Errors { .. }, _) => ShownIn::List("tables"),
            (Subject::SlowSink { .. } | Subject::ClockSkew { .. }, _)
            | (Subject::Straggler { .. }, Some(_)) => ShownIn::List("tasks"),
            (Subject::Time { .. }, Some(_)) => ShownIn::Heatmap,
            (
                Subject::Periodic { .. } | Subject::Failures { .. } | Subject::IdleLanes { .. },
                _,
            )
            | (Subject::Drift, Some(_)) => return None,
            _ => ShownIn::Story,
        })
    }

    /// The clause as a sentence, and then the evidence.
    pub fn sentences(&self) -> Vec<Message> {
        let clause = message!("sentence", clause = self.clause.clone());
        [clause].into_iter().chain(self.evidence.clone()).collect()
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut keys = self.subject.keys();
        keys["kind"] = json!(self.kind());
        keys["text"] = json!(Message::paragraph(self.sentences()));
        keys["advice"] = json!(self.advice.text);
        keys["stage"] = json!(self.stage);
        keys["share"] = json!(self.share);
        keys["examples"] = json!(self.examples);
        match self.compared {
            Some(Compared::Rates(rates)) => {
                keys["rows_per_s"] = json!(rounded(rates.slow_rows_per_s));
                keys["usual_rows_per_s"] = json!(rounded(rates.usual_rows_per_s));
                keys["records"] = json!(rates.records);
            }
            Some(Compared::Means(means)) => {
                keys["mean_ms"] = json!(Milliseconds::of_mean(means.slow_ns));
                keys["usual_mean_ms"] = json!(Milliseconds::of_mean(means.usual_ns));
                keys["records"] = json!(means.records);
            }
            None => {}
        }
        if !self.downstream.is_empty() {
            keys["downstream"] = json!(self.downstream);
        }
        keys.serialize(out)
    }
}

impl RateContrast {
    pub fn ratio(&self) -> f64 {
        self.usual_rows_per_s / self.slow_rows_per_s
    }

    pub fn exhibit(&self, slow: Message, usual: Message) -> Exhibit {
        Exhibit::new(message!("measure-rate-of-a-lane"), Unit::Count)
            .with_bar(slow, self.slow_rows_per_s)
            .with_bar(usual, self.usual_rows_per_s)
    }
}

impl Contrast {
    pub fn ratio(&self) -> f64 {
        self.slow_ns / self.usual_ns.max(1.0)
    }

    pub fn excess_ns(&self) -> f64 {
        (self.slow_ns - self.usual_ns) * self.records as f64
    }
}
