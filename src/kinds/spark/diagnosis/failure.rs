//! Runs of a query that ended in an exception.

use serde_json::json;

use super::Wording;
use super::query::{KeptBatch, Query};
use crate::diagnosis::{Exhibit, FailedRun, Finding, Order, Selection, Unit};
use crate::language::{Message, message, text};
use crate::model::JobRun;

pub const KIND: &str = "query_failed";
const MOST_FINDINGS: usize = 5;

/// The latest first.
pub fn find(query: &Query<'_>) -> Vec<Finding> {
    let latest = failed(query).take(MOST_FINDINGS);
    latest.map(|run| finding(run, query)).collect()
}

/// Whether the query is down, or keeps failing. It has recovered once it has run a batch since its last failure, and
/// more batches than any restart that failed again.
pub fn is_current(query: &Query<'_>) -> bool {
    let batches_of = |run: &JobRun| {
        run.numbers
            .map_or(0, |(first, last)| last.saturating_sub(first) + 1)
    };
    let since = query
        .runs
        .iter()
        .rev()
        .take_while(|run| run.failure.is_none());
    let since: u64 = since.map(|run| batches_of(run)).sum();
    let failures = failed(query).count();
    let mut failed_restarts = failed(query).take(failures.saturating_sub(1));
    failures > 0 && (since == 0 || failed_restarts.any(|run| batches_of(run) >= since))
}

pub fn failed_runs(query: &Query<'_>) -> Vec<FailedRun> {
    let described = failed(query).map(|run| FailedRun {
        last_record: last_batch(run, query).map(|kept| kept.record.trace_id),
        remark: message!("failed-after-this-batch", error = exception(run)),
    });
    described.collect()
}

fn failed<'a>(query: &Query<'a>) -> impl Iterator<Item = &'a JobRun> {
    let latest_first = query.runs.iter().rev().copied();
    latest_first.filter(|run| run.failure.is_some())
}

fn exception(run: &JobRun) -> Message {
    Message::quoting(run.failure.as_deref().unwrap_or_default())
}

fn last_batch<'a>(run: &JobRun, query: &Query<'a>) -> Option<KeptBatch<'a>> {
    let (_, last) = run.numbers?;
    let mut batches = query.batches.iter().copied();
    batches.rfind(|kept| kept.batch.id == last && kept.run_id() == run.id)
}

fn finding(run: &JobRun, query: &Query<'_>) -> Finding {
    let runs = query.runs.len();
    let failures = failed(query).count();
    let clause = match run.numbers {
        Some((_, last)) => message!("query-failed-after", batch = last.to_string()),
        None => message!("query-failed-at-once"),
    };
    let clause = if is_current(query) {
        clause
    } else {
        message!("query-recovered", failure = clause)
    };
    let mut evidence = message!(
        "query-failed-evidence",
        run = text::name(&run.id),
        error = exception(run)
    );
    if failures == runs && runs > 1 {
        evidence = Message::paragraph([evidence, message!("all-runs-failed", runs = runs)]);
    }
    let wording = Wording {
        title: message!("title-failed-query"),
        clause,
        evidence,
        exhibit: Exhibit::new(message!("heading-runs"), Unit::Count)
            .with_bar(message!("bar-failed"), failures as f64)
            .with_bar(message!("bar-sound"), (runs - failures) as f64),
        advice: message!("advice-failed-query"),
        batches: None,
    };
    let figures = json!({"run_id": run.id, "message": run.failure});
    Finding {
        selection: Selection {
            table: Some(run.id.to_string()),
            order: Order::Latest,
            ..Selection::default()
        },
        examples: Vec::from_iter(last_batch(run, query).map(|kept| kept.record.clone())),
        ..wording.finding(KIND, "runs", figures)
    }
}
