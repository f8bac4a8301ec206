//! A job's verdict, findings, advice, estimates and notes.

use serde::Serialize;
use serde_json::Value;

use super::record::Example;
use super::throughput::ThroughputReport;
use crate::language::{Message, Voice};
use crate::report::{Advice, Diagnosis, Finding, Milliseconds, Note, Pressure, WhatIf, rounded};

#[derive(Serialize)]
pub(super) struct DiagnosisReport<'a> {
    verdict: VerdictReport<'a>,
    throughput: Option<ThroughputReport<'a>>,
    advice: Vec<AdviceReport<'a>>,
    findings: Vec<FindingReport<'a>>,
    what_if: Vec<WhatIfReport<'a>>,
    notes: Vec<NoteReport>,
    #[serde(flatten)]
    details: &'a serde_json::Map<String, Value>,
}

impl<'a> DiagnosisReport<'a> {
    pub fn of(diagnosis: &'a Diagnosis, voice: Voice) -> Self {
        Self {
            verdict: VerdictReport::of(diagnosis, voice),
            throughput: diagnosis.throughput.as_ref().map(ThroughputReport::of),
            advice: diagnosis
                .advice
                .iter()
                .map(|advice| AdviceReport::of(advice, voice))
                .collect(),
            findings: diagnosis
                .findings
                .iter()
                .map(|finding| FindingReport::of(finding, voice))
                .collect(),
            what_if: diagnosis
                .what_ifs
                .iter()
                .map(|what_if| WhatIfReport::of(what_if, voice))
                .collect(),
            notes: NoteReport::all(&diagnosis.notes, voice),
            details: &diagnosis.details,
        }
    }
}

#[derive(Serialize)]
struct VerdictReport<'a> {
    component: Option<&'a str>,
    backpressure: bool,
    chronic: bool,
    stage: Option<String>,
    text: String,
}

impl<'a> VerdictReport<'a> {
    fn of(diagnosis: &'a Diagnosis, voice: Voice) -> Self {
        let verdict = &diagnosis.verdict;
        let sentences = [&verdict.headline]
            .into_iter()
            .chain(&verdict.evidence)
            .chain(diagnosis.first_advice());
        Self {
            component: verdict.component.as_deref(),
            backpressure: verdict.pressure != Pressure::None,
            chronic: verdict.pressure == Pressure::Chronic,
            stage: verdict.stage.map(|stage| stage.to_string()),
            text: Message::paragraph(sentences.cloned()).text(voice),
        }
    }
}

#[derive(Serialize)]
struct AdviceReport<'a> {
    key: Option<&'static str>,
    value: Option<&'a str>,
    #[serde(rename = "try")]
    suggested: Option<&'a str>,
    text: String,
}

impl<'a> AdviceReport<'a> {
    fn of(advice: &'a Advice, voice: Voice) -> Self {
        Self {
            key: advice.key,
            value: advice.present.as_deref(),
            suggested: advice.suggested.as_deref(),
            text: advice.text.text(voice),
        }
    }
}

#[derive(Serialize)]
struct FindingReport<'a> {
    kind: &'static str,
    text: String,
    advice: String,
    stage: Option<String>,
    share: f64,
    #[serde(flatten)]
    figures: &'a Value,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    downstream: &'a [String],
    examples: Vec<Example<'a>>,
}

impl<'a> FindingReport<'a> {
    fn of(finding: &'a Finding, voice: Voice) -> Self {
        Self {
            kind: finding.kind,
            text: Message::paragraph(finding.sentences()).text(voice),
            advice: finding.advice.text(voice),
            stage: finding.stage.map(|stage| stage.to_string()),
            share: finding.share,
            figures: &finding.figures,
            downstream: &finding.downstream,
            examples: finding
                .examples
                .iter()
                .map(|record| Example::of(&record.as_record()))
                .collect(),
        }
    }
}

#[derive(Serialize)]
struct WhatIfReport<'a> {
    stage: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    p99_ms: Option<Milliseconds>,
    #[serde(flatten)]
    rate: Option<OutlookReport>,
    text: String,
}

#[derive(Serialize)]
struct OutlookReport {
    rows_per_s: Option<f64>,
    at_most: bool,
    next_limit: Option<&'static str>,
}

impl<'a> WhatIfReport<'a> {
    fn of(what_if: &'a WhatIf, voice: Voice) -> Self {
        let rate = what_if.rate.map(|outlook| OutlookReport {
            rows_per_s: outlook.rows_per_s.map(rounded),
            at_most: outlook.is_upper_bound,
            next_limit: outlook.next_limit,
        });
        Self {
            stage: &what_if.stage,
            p99_ms: what_if.p99_ns.map(Milliseconds::of),
            rate,
            text: what_if.text.text(voice),
        }
    }
}

#[derive(Serialize)]
pub(super) struct NoteReport {
    kind: &'static str,
    text: String,
}

impl NoteReport {
    pub fn all(notes: &[Note], voice: Voice) -> Vec<Self> {
        notes
            .iter()
            .map(|note| Self {
                kind: note.kind,
                text: note.text.text(voice),
            })
            .collect()
    }
}
