//! A job's verdict and advice, where its rows a second are known.

use super::{Lang, VerdictText, findings};
use crate::analysis::{Cause, Finding, Job};
use crate::kinds::seatunnel::{Limit, RateVerdict, Subject, Throughput};
use crate::language::{Message, message};
use crate::render::units;

/// One thing to try.
pub struct AdviceText {
    pub key: Option<&'static str>,
    pub present: Option<String>,
    pub suggested: Option<String>,
    pub text: String,
}

impl AdviceText {
    fn without_key(text: String) -> Self {
        Self {
            key: None,
            present: None,
            suggested: None,
            text,
        }
    }
}

pub(super) fn verdict(
    job: &Job<'_>,
    verdict: &RateVerdict,
    throughput: &Throughput,
    lang: Lang,
) -> VerdictText {
    let evidence: Vec<String> = verdict
        .evidence
        .iter()
        .map(|sentence| sentence.text(lang))
        .collect();
    VerdictText {
        headline: headline(job, verdict, throughput, lang).text(lang),
        evidence: lang.paragraph(&Vec::from_iter(evidence.iter().map(String::as_str))),
        advice: advice(job, lang)
            .into_iter()
            .next()
            .map(|advice| advice.text)
            .unwrap_or_default(),
    }
}

fn headline(job: &Job<'_>, verdict: &RateVerdict, throughput: &Throughput, lang: Lang) -> Message {
    let rate = units::rough_count(throughput.rows_per_s);
    let (Some(limit), Some(reason)) = (throughput.limit, verdict.reason.clone()) else {
        return message!("headline-without-limit", rate = rate);
    };
    // Without the config, a key is only a guess.
    let first_advice = job
        .rates
        .advice
        .first()
        .filter(|_| job.config.is_some() && !is_led_by_latency(job));
    let key = first_advice.and_then(|advice| advice.key);
    let Some(finding) = job.findings.first() else {
        return match key {
            _ if verdict.keeps_up => message!("headline-keeps-up", rate = rate),
            Some(key) => message!("headline-with-key", rate = rate, limit = reason, key = key),
            None => message!("headline", rate = rate, limit = reason),
        };
    };
    let clause = findings::clause(finding, job, None, lang);
    match key {
        _ if verdict.keeps_up => message!("headline-keeps-up-but", rate = rate, finding = clause),
        _ if !explains(finding, limit, job) => {
            message!(
                "headline-with-other-finding",
                rate = rate,
                limit = limit.noun(),
                finding = clause
            )
        }
        Some(key) => {
            message!(
                "headline-with-finding-and-key",
                rate = rate,
                limit = limit.noun(),
                finding = clause,
                key = key
            )
        }
        None => message!(
            "headline-with-finding",
            rate = rate,
            limit = limit.noun(),
            finding = clause
        ),
    }
}

/// Whether it is the reason for the limit, and not something that happened besides.
fn explains(finding: &Finding<'_>, limit: Limit, job: &Job<'_>) -> bool {
    match &finding.cause {
        Cause::Rate(finding) => !matches!(
            finding.subject,
            Subject::Stall {
                is_ongoing: false,
                ..
            }
        ),
        Cause::Straggler { .. } | Cause::SlowTable { .. } | Cause::Drift { .. } => {
            finding
                .stage
                .and_then(|stage| job.pipeline.stage(stage))
                .map(|stage| stage.owner)
                == limit.component()
        }
        _ => false,
    }
}

fn is_led_by_latency(job: &Job<'_>) -> bool {
    let limit = job
        .rates
        .throughput
        .as_ref()
        .and_then(|throughput| throughput.limit);
    let first = job
        .findings
        .first()
        .filter(|finding| !matches!(finding.cause, Cause::Rate(_)));
    first
        .zip(limit)
        .is_some_and(|(finding, limit)| explains(finding, limit, job))
}

/// The most useful first, for a job of any kind.
pub fn advice(job: &Job<'_>, lang: Lang) -> Vec<AdviceText> {
    let by_rates = job.rates.advice.iter().map(|advice| AdviceText {
        key: advice.key,
        present: advice.present.clone(),
        suggested: advice.suggested.clone(),
        text: advice.text.text(lang),
    });
    let by_latency = match job.findings.first() {
        _ if job.rates.verdict.is_none() => Some(super::verdict(job, lang).advice),
        Some(finding) if is_led_by_latency(job) => {
            Some(findings::finding(finding, job, lang).advice)
        }
        _ => None,
    };
    by_latency
        .into_iter()
        .filter(|text| !text.is_empty())
        .map(AdviceText::without_key)
        .chain(by_rates)
        .collect()
}

pub fn what_ifs(job: &Job<'_>, lang: Lang) -> Vec<String> {
    let rows_per_s = job
        .rates
        .throughput
        .as_ref()
        .map_or(0.0, |throughput| throughput.rows_per_s);
    job.rates
        .what_ifs
        .iter()
        .map(|what_if| what_if.text(rows_per_s).text(lang))
        .collect()
}
