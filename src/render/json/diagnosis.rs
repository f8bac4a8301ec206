//! A job's verdict, findings, estimates and notes.

use serde::Serialize;
use serde_json::{Value, json};

use super::Milliseconds;
use super::record::Example;
use super::throughput::{AdviceReport, ThroughputReport, rounded};
use crate::analysis::{Cause, Contrast, Finding, Job, Note, Pressure};
use crate::kinds::seatunnel::{Limit, Outlook, RateContrast, RateFinding, Subject};
use crate::model::{Kind, MILLISECOND_NS, SECOND_NS, TaskId, timestamp};
use crate::render::words::{self, Lang};

#[derive(Serialize)]
pub(super) struct Diagnosis<'a> {
    verdict: VerdictReport,
    throughput: Option<ThroughputReport<'a>>,
    advice: Vec<AdviceReport>,
    findings: Vec<FindingReport<'a>>,
    what_if: Vec<WhatIfReport>,
    notes: Vec<NoteReport>,
}

#[derive(Serialize)]
struct VerdictReport {
    component: Option<String>,
    backpressure: bool,
    chronic: bool,
    stage: Option<String>,
    text: String,
}

#[derive(Serialize)]
struct FindingReport<'a> {
    kind: &'static str,
    text: String,
    advice: String,
    stage: Option<String>,
    share: f64,
    #[serde(flatten)]
    own_keys: Value,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    downstream: Vec<String>,
    examples: Vec<Example<'a>>,
}

#[derive(Serialize)]
struct WhatIfReport {
    stage: String,
    p99_ms: Milliseconds,
    #[serde(flatten)]
    rate: Option<RateOutlook>,
    text: String,
}

#[derive(Serialize)]
struct RateOutlook {
    rows_per_s: Option<f64>,
    at_most: bool,
    next_limit: Option<&'static str>,
}

#[derive(Serialize)]
pub(super) struct NoteReport {
    kind: &'static str,
    text: String,
}

impl NoteReport {
    pub fn all(notes: &[Note], lang: Lang) -> Vec<Self> {
        notes
            .iter()
            .map(|note| Self {
                kind: note.kind(),
                text: words::note(note, lang),
            })
            .collect()
    }
}

impl<'a> Diagnosis<'a> {
    pub fn of(job: &'a Job<'_>, lang: Lang) -> Self {
        let verdict = VerdictReport {
            component: job.limit_name(),
            backpressure: job.pressure() != Pressure::None,
            chronic: job.pressure() == Pressure::Chronic,
            stage: job.verdict.limit.as_ref().map(|stage| stage.id.to_string()),
            text: words::verdict(job, lang).whole(lang),
        };
        let what_if = job.what_ifs.iter().map(|it| WhatIfReport {
            stage: it.stage.to_string(),
            p99_ms: Milliseconds::of(it.p99_ns),
            rate: None,
            text: words::what_if(it, &job.scope, lang),
        });
        let by_rates = job
            .rates
            .what_ifs
            .iter()
            .zip(words::what_ifs(job, lang))
            .map(|(what_if, text)| WhatIfReport {
                stage: job
                    .limit_name()
                    .unwrap_or_else(|| Limit::SourceOrTransform.name().to_owned()),
                p99_ms: Milliseconds::of(job.p99_outside_limit_ns(what_if)),
                rate: Some(RateOutlook {
                    rows_per_s: what_if.outlook.rows_per_s().map(rounded),
                    at_most: matches!(what_if.outlook, Outlook::AtMost(_)),
                    next_limit: what_if.next_limit.map(Limit::name),
                }),
                text,
            });
        let findings = job
            .findings
            .iter()
            .map(|finding| FindingReport::of(finding, job, lang));
        Self {
            verdict,
            findings: findings.collect(),
            throughput: job.rates.throughput.as_ref().map(ThroughputReport::of),
            advice: words::advice(job, lang)
                .into_iter()
                .map(AdviceReport::from)
                .collect(),
            what_if: what_if.chain(by_rates).collect(),
            notes: NoteReport::all(&job.notes, lang),
        }
    }
}

impl<'a> FindingReport<'a> {
    fn of(finding: &Finding<'a>, job: &Job<'_>, lang: Lang) -> Self {
        let said = words::finding(finding, job, lang);
        Self {
            kind: finding.cause.kind(),
            text: said.text,
            advice: said.advice,
            stage: finding.stage.map(|stage| stage.to_string()),
            share: finding.share,
            downstream: finding.downstream.clone(),
            own_keys: own_keys(&finding.cause, job.kind),
            examples: finding
                .examples
                .iter()
                .map(|record| Example::of(&record.as_record()))
                .collect(),
        }
    }
}

/// The kinds that latency can also find keep its keys: a mean is then the time between one row and the next.
fn rate_keys(finding: &RateFinding) -> Value {
    let names = |tasks: &[TaskId]| Vec::from_iter(tasks.iter().map(TaskId::to_string));
    let time = |ns: u64| timestamp(ns - ns % MILLISECOND_NS).to_string();
    let mut keys = match &finding.subject {
        Subject::Straggler { tasks, worker } => {
            json!({"task": tasks[0].to_string(), "tasks": names(tasks), "worker": worker})
        }
        Subject::Skew {
            task,
            lane,
            share_of_rows,
        } => {
            json!({"task": task.to_string(), "lane": lane.to_string(), "share_of_rows": rounded(*share_of_rows)})
        }
        Subject::IdleLanes { used, lanes } => json!({"lanes_used": used, "lanes": lanes}),
        Subject::SlowTable { table } => json!({"table": table}),
        Subject::SlowSink { tasks } => json!({"task": tasks[0].to_string(), "tasks": names(tasks)}),
        Subject::Stall {
            time_ns,
            is_ongoing,
        } => {
            json!({"start": time(time_ns.start), "end": time(time_ns.end), "ongoing": is_ongoing})
        }
    };
    if let Some(RateContrast {
        slow_rows_per_s,
        usual_rows_per_s,
        records,
    }) = finding.contrast
    {
        keys["rows_per_s"] = json!(rounded(slow_rows_per_s));
        keys["usual_rows_per_s"] = json!(rounded(usual_rows_per_s));
        keys["mean_ms"] = json!(rounded(1e3 / slow_rows_per_s));
        keys["usual_mean_ms"] = json!(rounded(1e3 / usual_rows_per_s));
        keys["records"] = json!(records);
    }
    keys
}

fn own_keys(cause: &Cause<'_>, kind: Kind) -> Value {
    let ms = |ns: f64| Milliseconds(ns.round() / 1e6);
    let with_contrast = |mut keys: Value, contrast: &Contrast| {
        (keys["mean_ms"], keys["usual_mean_ms"]) =
            (json!(ms(contrast.slow_ns)), json!(ms(contrast.usual_ns)));
        keys["records"] = json!(contrast.records);
        keys
    };
    let of_tasks = |tasks: &[TaskId], worker: &Option<&str>| {
        let tasks: Vec<String> = tasks.iter().map(TaskId::to_string).collect();
        json!({"task": tasks[0], "tasks": tasks, "worker": worker})
    };
    match cause {
        Cause::Rate(finding) => rate_keys(finding),
        Cause::Streaming(trouble) => super::streaming::own_keys(trouble),
        Cause::Failures {
            table,
            in_job,
            origin,
        } => {
            json!({"table": table, "failed": in_job.failed, "span": kind.span_label(origin), "message": origin.error()})
        }
        Cause::Straggler {
            tasks,
            worker,
            contrast,
        } => with_contrast(of_tasks(tasks, worker), contrast),
        Cause::SlowTable { table, contrast } => with_contrast(json!({"table": table}), contrast),
        Cause::Incident {
            time_ns,
            contrast,
            to_end,
            ..
        } => {
            let [start, end] =
                [time_ns.start, time_ns.end].map(|ns| timestamp(ns - ns % 1_000_000).to_string());
            with_contrast(
                json!({"start": start, "end": end, "ongoing": to_end}),
                contrast,
            )
        }
        Cause::Periodic {
            period_ns,
            stalls,
            stall_ns,
            ..
        } => {
            let period_s = (period_ns / 1_000) as f64 / (SECOND_NS / 1_000) as f64;
            json!({"period_s": period_s, "stalls": stalls, "stall_ms": Milliseconds::of(*stall_ns)})
        }
        Cause::Drift { contrast } => with_contrast(json!({}), contrast),
        Cause::ClockSkew {
            tasks,
            worker,
            offset_ns,
            records,
        } => {
            let mut keys = of_tasks(tasks, worker);
            (keys["offset_ms"], keys["records"]) = (json!(ms(*offset_ns as f64)), json!(records));
            keys
        }
        Cause::Errors { table, in_job, .. } => {
            json!({"table": table, "routed": in_job.routed, "dropped": in_job.dropped})
        }
    }
}
