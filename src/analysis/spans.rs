//! The diagnosis of records that are trees of spans. They cross no queue, so each stage causes the time that it takes.

use super::findings::{self, LEADING_SHARE, errors};
use super::{Evidence, StageFigures, notes, services};
use crate::diagnosis::{
    Advice, Diagnosis, Finding, Note, Pressure, Prominence, Subject, Tone, Upstream, Urgency,
    Verdict,
};
use crate::language::{Message, message, text, units};
use crate::model::{Irregularities, Skews, StageId};
use crate::spans::{SpanTree, TreeFigures};

/// A span with this much of the tail stands out, if p99 is twice the median.
const LEADING_TAIL_SHARE: f64 = 0.5;
const LEADING_SHARE_OF_A_SPAN: f64 = 0.4;

/// Why a stage is named.
enum Reason<'a> {
    Finding(&'a Finding, StageId),
    MakesTheTail(&'a StageFigures),
    TakesTheMost(&'a StageFigures),
}

/// `upstream_of` gives what the lineage calls the span of some name, if it knows spans.
pub fn diagnose(job: &Evidence<'_, '_>, upstream_of: fn(&str) -> Option<Upstream>) -> Diagnosis {
    let mut findings = findings::in_spans(job);
    for finding in &mut findings {
        finding.upstream = match &finding.subject {
            Subject::Failures { span, .. } => upstream_of(span),
            _ => finding
                .stage
                .and_then(|stage| upstream_of(&stage.to_string())),
        };
    }
    let reason = reason(job, &findings);
    let stage = reason.as_ref().map(Reason::stage);
    let answerer = stage.and_then(|stage| services::answerers(job.summary).get(&stage).copied());
    let call = answerer.and_then(|answerer| Some((answerer.service, answerer.serving_stage?)));
    let mut headline = headline(reason.as_ref(), job);
    let mut evidence = largest_shares(job);
    if let Some((callee, _)) = call {
        let callee = text::name(callee.as_str());
        headline = message!(
            "span-is-a-call",
            callee = callee.as_str(),
            sentence = headline
        );
        evidence.insert(0, message!("span-call-explained", callee = callee));
    }
    let outcomes = job.scope.outcomes;
    let total_failure = findings.iter().find_map(|found| match &found.subject {
        Subject::Failures { span, .. } if outcomes.failed == outcomes.records => {
            Some((found, span))
        }
        _ => None,
    });
    if let Some((found, span)) = total_failure {
        headline = message!(
            "all-failed-and-verdict",
            failure = found.clause.clone(),
            span = text::name(span),
            sentence = headline
        );
    }
    let blamed = call.map(|(_, serving_stage)| serving_stage).or(stage);
    let verdict = Verdict {
        headline,
        evidence,
        component: blamed.map(|stage| stage.to_string()),
        stage,
        pressure: Pressure::None,
        tone: if total_failure.is_some() {
            Tone::Bad
        } else if stage.is_none() && findings.is_empty() {
            Tone::Good
        } else {
            Tone::Mixed
        },
        is_notable: stage.is_some(),
        upstream: stage.and_then(|stage| upstream_of(&stage.to_string())),
    };
    let advice = if let Some((found, _)) = total_failure {
        found.advice.text.clone()
    } else if stage.is_some_and(|stage| is_mostly_the_root(stage, job)) {
        message!("advice-root-span")
    } else {
        message!("advice-waterfall")
    };

    let mut notes = notes::of_scope(job.scope);
    let irregularities = job.summary.own.get::<TreeFigures>().irregularities;
    notes.extend(clock_skew(irregularities.skews));
    notes.extend(irregular(irregularities));
    notes.extend(notes::groups_capped(job.summary));
    Diagnosis {
        notes,
        caused_shares: job.scope.ranking.shares(),
        picture: job.scope.ranking.picture(stage),
        urgency: total_failure.map_or(Urgency::Usual, |_| Urgency::Failed),
        failure: errors::among(&findings),
        findings,
        ..Diagnosis::new(verdict, vec![Advice::from(advice)])
    }
}

fn reason<'a>(job: &'a Evidence<'_, '_>, findings: &'a [Finding]) -> Option<Reason<'a>> {
    let mut weighty = findings
        .iter()
        .filter(|finding| finding.share >= LEADING_SHARE);
    let by_finding = weighty.find_map(|finding| Some(Reason::Finding(finding, finding.stage?)));

    let ranking = &job.scope.ranking;
    let has_tail = job
        .scope
        .end_to_end
        .is_some_and(|latency| latency.p99_ns >= 2 * latency.p50_ns);
    let of_tail = ranking
        .first_in_the_tail()
        .filter(|stage| has_tail && stage.tail_share >= LEADING_TAIL_SHARE);
    let largest = ranking
        .stages
        .first()
        .filter(|stage| stage.share >= LEADING_SHARE_OF_A_SPAN);
    by_finding
        .or(of_tail.map(Reason::MakesTheTail))
        .or(largest.map(Reason::TakesTheMost))
}

impl Reason<'_> {
    fn stage(&self) -> StageId {
        match self {
            Self::Finding(_, stage) => *stage,
            Self::MakesTheTail(stage) | Self::TakesTheMost(stage) => stage.id,
        }
    }
}

fn headline(reason: Option<&Reason<'_>>, job: &Evidence<'_, '_>) -> Message {
    match reason {
        Some(Reason::Finding(finding, _)) => message!("sentence", clause = finding.clause.clone()),
        Some(Reason::MakesTheTail(stage)) => message!(
            "span-makes-the-tail",
            span = stage.id,
            slow = units::mean(stage.slow_mean_ns, job.scope.clock),
            usual = units::mean(stage.typical_mean_ns, job.scope.clock),
        ),
        Some(Reason::TakesTheMost(stage)) => {
            message!(
                "span-takes-the-most",
                span = stage.id,
                share = units::percent(stage.share)
            )
        }
        None => message!("no-span-dominates"),
    }
}

fn largest_shares(job: &Evidence<'_, '_>) -> Vec<Message> {
    let ranking = &job.scope.ranking;
    let with_share = |stage: StageId, share| {
        message!(
            "span-with-share",
            span = stage,
            share = units::percent(share)
        )
    };
    let largest = ranking
        .stages
        .iter()
        .take(3)
        .map(|stage| with_share(stage.id, stage.share));
    let of_tail = ranking.first_in_the_tail().map(|stage| {
        let time = units::mean(stage.tail_ns(), job.scope.clock);
        message!("largest-span-of-tail", span = stage.id, time = time)
    });
    let mut sentences = vec![message!(
        "largest-spans",
        spans = Message::first_few(largest)
    )];
    sentences.extend(of_tail);
    sentences
}

/// Whether, in the slowest record, the stage is the root's own time and not that of a namesake below it.
fn is_mostly_the_root(stage: StageId, job: &Evidence<'_, '_>) -> bool {
    let Some(timeline) = job.scope.slowest.first().map(|record| &record.timeline) else {
        return false;
    };
    let root = timeline
        .body::<SpanTree>()
        .and_then(|tree| tree.trace.spans.first());
    let first_stage = timeline.stages().first();
    first_stage.zip(root).is_some_and(|(step, root)| {
        step.stage() == stage && 2 * root.critical_ns >= step.duration_ns
    })
}

fn clock_skew(skews: Skews) -> Option<Note> {
    (!skews.is_empty()).then(|| {
        let text = message!(
            "note-skewed-spans",
            count = units::count(skews.spans),
            distance = units::duration(skews.longest_ns)
        );
        Note::new("clock_skew", text).with_prominence(Prominence::High)
    })
}

fn irregular(counts: Irregularities) -> Option<Note> {
    let Irregularities {
        orphan_spans,
        rootless_traces,
        repeated_spans,
        ..
    } = counts;
    let sentences = [
        (orphan_spans > 0)
            .then(|| message!("note-orphan-spans", count = units::count(orphan_spans))),
        (rootless_traces > 0).then(|| {
            message!(
                "note-rootless-traces",
                count = units::count(rootless_traces)
            )
        }),
        (repeated_spans > 0)
            .then(|| message!("note-repeated-spans", count = units::count(repeated_spans))),
    ];
    let sentences: Vec<Message> = sentences.into_iter().flatten().collect();
    (!sentences.is_empty()).then(|| {
        Note::new("irregular_traces", Message::paragraph(sentences))
            .with_prominence(Prominence::High)
    })
}
