//! Rows that a sink routed or dropped as errors, and traces or runs with a failure in them.
//!
//! Rows that fail before the sink leave no record, and are not seen.

use std::cmp::Reverse;

use super::{EXAMPLES, Evidence};
use crate::diagnosis::{Exhibit, Finding, Subject, Unit};
use crate::language::{Message, message, text, units};
use crate::model::{KeptRecord, Span};
use crate::spans::SpanTree;
use crate::summary::{JobSummary, Outcomes};

/// Those with any errors, the one with the most first.
fn failing_tables(summary: &JobSummary) -> Vec<(&str, Outcomes)> {
    let tables = summary
        .by_group
        .sorted()
        .into_iter()
        .map(|(table, group)| (table.as_str(), group.outcomes));
    let mut failing: Vec<_> = tables
        .filter(|(_, outcomes)| outcomes.errors() > 0)
        .collect();
    failing.sort_by_key(|(_, outcomes)| Reverse(outcomes.errors()));
    failing
}

pub fn find(evidence: &Evidence<'_, '_>) -> Option<Finding> {
    let summary = evidence.summary;
    let failing = failing_tables(summary);
    let &(table, in_table) = failing.first()?;
    let Outcomes {
        records,
        routed,
        dropped,
        ..
    } = summary.outcomes;
    let share = units::percent(in_table.errors() as f64 / in_table.records as f64);
    let mut finding = Finding::new(
        Subject::Errors {
            table: table.to_owned(),
            routed,
            dropped,
        },
        message!(
            "rows-ended-in-errors",
            share = share,
            table = text::name(table)
        ),
        message!(
            "errors-evidence",
            records = units::count(records),
            dropped = units::count(dropped),
            routed = units::count(routed)
        ),
        failed_against_sound(&in_table),
        message!("advice-errors"),
    );
    let tables = failing.len();
    finding
        .evidence
        .extend((tables > 1).then(|| message!("tables-with-errors", tables = tables)));
    finding.selection.count = Some(in_table.errors());
    Some(finding)
}

/// The span named is the one in which most of the sampled failures began.
pub fn failures<'a>(evidence: &Evidence<'a, '_>) -> Option<Finding> {
    let summary = evidence.summary;
    let &(table, _) = failing_tables(summary).first()?;
    let with_origin = |record: &'a KeptRecord| {
        let tree: &SpanTree = record.timeline.body()?;
        Some((record, tree.trace.first_failure()?))
    };
    let mut failed: Vec<(&KeptRecord, &Span)> =
        summary.errors.records().filter_map(with_origin).collect();
    let origins: Vec<_> = failed
        .iter()
        .map(|(_, span)| (span.service, span.name))
        .collect();
    let failures_in = |span: &Span| {
        origins
            .iter()
            .filter(|&&origin| origin == (span.service, span.name))
            .count()
    };
    failed.sort_by_key(|(_, span)| Reverse(failures_in(span)));

    let &(record, origin) = failed.first()?;
    let span = record.timeline.body::<SpanTree>()?.label(origin);
    let (name, in_job) = (text::name(&span), summary.outcomes);
    let all = Message::records(in_job.records);
    let clause = match in_job.failed == in_job.records {
        true => message!(
            "all-records-failed",
            count = in_job.records.min(2) as usize,
            all = all
        ),
        false => message!(
            "records-had-failures",
            failed = units::count(in_job.failed),
            all = all
        ),
    };
    let error = Message::quoting(origin.error().unwrap_or_default());
    let mut finding = Finding::new(
        Subject::Failures {
            table: table.to_owned(),
            failed: in_job.failed,
            span,
            error: origin.error().map(String::from),
        },
        clause,
        message!("span-failed", span = &*name, error = error),
        failed_against_sound(&in_job),
        message!("advice-failures", span = name),
    );
    finding.selection.count = Some(in_job.failed);
    let examples = failed.iter().take(EXAMPLES);
    finding.examples = examples.map(|&(record, _)| record.clone()).collect();
    Some(finding)
}

/// What the finding about errors says, if there is one.
pub fn among(findings: &[Finding]) -> Option<Message> {
    let errors = findings.iter().find(|finding| finding.kind() == "errors")?;
    Some(Message::paragraph(errors.sentences()))
}

fn failed_against_sound(outcomes: &Outcomes) -> Exhibit {
    let failed = outcomes.errors();
    Exhibit::new(message!("heading-record-count"), Unit::Count)
        .with_bar(message!("bar-failed"), failed as f64)
        .with_bar(message!("bar-sound"), (outcomes.records - failed) as f64)
}
