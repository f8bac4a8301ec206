//! Why a streaming query's batches are slow. Each rule has a file, and the verdict is the first finding.

mod details;
mod failure;
mod for_the_gate;
mod notes;
mod query;
mod sections;
mod slow_batch;
mod state;
mod trend;

use std::ops::RangeInclusive;

use serde_json::Value;

use super::Spark;
use crate::analysis::{Evidence, Job, LooseEnd, Shares};
use crate::diagnosis::{
    Advice, Diagnosis, Exhibit, Finding, Note, Order, Pressure, Subject, Tone, Urgency, Verdict,
};
use crate::kinds::{Diagnoses, Dossier};
use crate::language::{Message, message, units};
use crate::model::Context;
use query::Query;

/// These come before the findings about the state, and the other slow batches after them.
const LEADING_SLOW_BATCHES: usize = 3;
const LEADING_SHARE_OF_A_PHASE: f64 = 2.0 / 3.0;

impl Diagnoses for Spark {
    fn diagnose(&self, job: &Evidence<'_, '_>, _: &Dossier) -> Diagnosis {
        let query = Query::of(job);
        let findings = find(job, &query);
        let is_failing = failure::is_current(&query);
        let leading = findings
            .first()
            .filter(|finding| is_failing || finding.kind() != failure::KIND);
        let advice = match leading {
            Some(finding) => finding.advice.text.clone(),
            None if query.can_compare() => message!("advice-largest-phase"),
            None => message!("advice-more-batches"),
        };
        let verdict = verdict(job, &query, &findings, leading);
        // Warm-up often decides a query's p99, so that alone would rank the queries badly.
        let urgency = match findings.first() {
            Some(_) if is_failing => Urgency::Failed,
            Some(_) => Urgency::Troubled,
            None => Urgency::Usual,
        };
        Diagnosis {
            notes: notes::of_query(job, &query),
            caused_shares: job.scope.ranking.shares(),
            sections: sections::of_query(job, &query, &findings),
            details: [("streaming".to_owned(), details::of_query(&query))]
                .into_iter()
                .collect(),
            urgency,
            picture: job.scope.ranking.picture(verdict.stage),
            failed_runs: failure::failed_runs(&query),
            failure: findings
                .first()
                .filter(|_| urgency == Urgency::Failed)
                .map(|finding| Message::paragraph(finding.sentences())),
            findings,
            ..Diagnosis::new(verdict, vec![Advice::from(advice)])
        }
    }

    fn shares(&self, job: &Job<'_>) -> Shares {
        for_the_gate::shares(job)
    }

    fn final_failure<'a>(&self, job: &Job<'_>, context: &'a Context) -> Option<&'a str> {
        context.runs_of(job.id).last()?.failure.as_deref()
    }

    fn loose_ends(&self, context: &Context) -> Vec<LooseEnd> {
        for_the_gate::crashes(context)
    }

    fn notes_on_context(&self, context: &Context) -> Vec<Note> {
        notes::of_queries_without_batches(context)
    }
}

/// The most urgent first.
fn find(job: &Evidence<'_, '_>, query: &Query<'_>) -> Vec<Finding> {
    let mut past_failures = failure::find(query);
    let mut findings = Vec::new();
    if failure::is_current(query) {
        findings.append(&mut past_failures);
    }
    findings.extend(trend::falling_behind(query).or_else(|| trend::growing_backlog(query)));
    findings.extend(trend::slowdown(query));

    let mut slow_batches = slow_batch::find(job, query).into_iter();
    findings.extend(slow_batches.by_ref().take(LEADING_SLOW_BATCHES));
    for operator in &query.operators {
        findings.extend(state::growing(query, operator));
        findings.extend(state::fruitless_removal(query, operator));
    }
    findings.extend(past_failures);
    findings.extend(slow_batches);
    findings
}

/// What every finding about a query says.
struct Wording {
    title: Message,
    clause: Message,
    evidence: Message,
    exhibit: Exhibit,
    advice: Message,
    /// The first and the last that it is about.
    batches: Option<RangeInclusive<u64>>,
}

impl Wording {
    fn finding(self, kind: &'static str, section: &'static str, keys: Value) -> Finding {
        let subject = Subject::Own {
            kind,
            title: self.title,
            section,
            keys,
        };
        let mut finding = Finding::new(
            subject,
            self.clause,
            self.evidence,
            self.exhibit,
            self.advice,
        );
        (finding.selection.numbers, finding.selection.order) = (self.batches, Order::Earliest);
        finding
    }
}

fn verdict(
    job: &Evidence<'_, '_>,
    query: &Query<'_>,
    findings: &[Finding],
    leading: Option<&Finding>,
) -> Verdict {
    let largest = job.scope.ranking.stages.first();
    let dominant = largest.filter(|phase| phase.share >= LEADING_SHARE_OF_A_PHASE);
    let stage = findings
        .iter()
        .find_map(|finding| finding.stage)
        .or(dominant.map(|phase| phase.id));

    // The exception says more than any timing.
    let failure = leading.filter(|finding| finding.kind() == failure::KIND);
    let mut evidence = failure.map_or(Vec::new(), |finding| finding.evidence.clone());
    if !query.peers.is_empty() {
        evidence.push(message!(
            "typical-batch",
            time = units::duration(query.typical_ns())
        ));
    }
    evidence.extend(largest.map(|phase| {
        message!(
            "largest-phase",
            phase = phase.id,
            share = units::percent(phase.share)
        )
    }));
    Verdict {
        headline: match leading {
            Some(finding) => message!("sentence", clause = finding.clause.clone()),
            None if query.can_compare() => message!("no-batch-stands-out"),
            None => message!("too-few-batches"),
        },
        evidence,
        component: stage.map(|stage| stage.to_string()),
        stage,
        pressure: Pressure::None,
        tone: if failure.is_some() {
            Tone::Bad
        } else if findings.is_empty() && !query.can_compare() {
            Tone::Calm
        } else if findings.is_empty() {
            Tone::Good
        } else {
            Tone::Mixed
        },
        // Every query has a largest phase.
        is_notable: false,
        upstream: None,
    }
}
