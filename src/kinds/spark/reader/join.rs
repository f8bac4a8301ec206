//! Progress reports to micro-batches: each once, however many forms it was found in.
//!
//! A log's first batch begins a run only if it is batch 0, follows the last batch of an earlier run, or has no input rate.

use std::sync::Arc;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::progress::Progress;
use crate::formats::Placed;
use crate::ingest::Filter;
use crate::ingest::reads::{Emit, Shard};
use crate::model::{Context, JobRun, Record, SECOND_NS, TaskId, Timeline, TraceId, zone};

/// From the event of a run's start to its first batch.
const LONGEST_START_UP_NS: u64 = 30 * SECOND_NS;

type Report = Placed<Box<Progress>>;

/// Adds the batches' runs to the context.
pub fn batches(mut reports: Vec<Report>, context: &mut Context) -> Shard {
    reports.sort_unstable_by(|one, other| {
        let by_batch = run_and_batch(one).cmp(&run_and_batch(other));
        by_batch.then_with(|| one.place.origin.cmp(&other.place.origin))
    });
    reports.dedup_by(|next, first| run_and_batch(next) == run_and_batch(first));
    let runs = reports.chunk_by(is_same_run);
    context.add_job_runs(runs.map(|run| query_run(&run[0].fragment, &run[run.len() - 1].fragment)));
    let last_batches: HashSet<(&str, u64)> = context
        .job_runs
        .iter()
        .filter_map(|run| Some((run.job.as_str(), run.numbers?.1)))
        .collect();
    for run in reports.chunk_by_mut(is_same_run) {
        let earliest = &run[0].fragment;
        let follows_a_run =
            last_batches.contains(&(earliest.query.as_str(), earliest.batch.id.wrapping_sub(1)));
        if follows_a_run || starts_its_run(run, context) {
            let first_id = run[0].fragment.batch.id;
            for report in run {
                let batch = &mut report.fragment.batch;
                batch.nth_in_run = Some(batch.id - first_id);
            }
        }
    }
    reports.sort_by_key(|report| report.fragment.start_ns);
    Box::new(move |emit| {
        for report in reports {
            emit_record(report, emit);
        }
        Ok(())
    })
}

fn run_and_batch(report: &Report) -> (&str, u64) {
    (&report.fragment.run, report.fragment.batch.id)
}

fn is_same_run(one: &Report, other: &Report) -> bool {
    one.fragment.run == other.fragment.run
}

fn query_run(first: &Progress, last: &Progress) -> JobRun {
    JobRun {
        job: first.query.clone(),
        id: first.run.clone(),
        name: first.batch.query_name.clone(),
        start_ns: Some(first.start_ns),
        end_ns: Some(last.end_ns),
        numbers: Some((first.batch.id, last.batch.id)),
        ..JobRun::default()
    }
}

/// `recentProgress` and a rotated log begin in the middle of a run. So does a compacted one, which keeps the event of the
/// start. What tells is that Spark gives a run's first batch no input rate.
fn starts_its_run(run: &[Report], context: &Context) -> bool {
    let has_rate = |report: &Report| {
        report
            .fragment
            .batch
            .input_rows_per_s
            .is_some_and(|rate| rate > 0.0)
    };
    let earliest = &run[0].fragment;
    if earliest.batch.id == 0 || has_rate(&run[0]) {
        return earliest.batch.id == 0;
    }
    let should_have_rate =
        earliest.batch.input_rows > 0 && (run.len() == 1 || run.iter().any(has_rate));
    let start = context
        .job_run(&earliest.query, &earliest.run)
        .filter(|run| run.has_start);
    let start_ns = start.and_then(|run| run.start_ns);
    should_have_rate
        || start_ns.is_some_and(|start_ns| earliest.start_ns <= start_ns + LONGEST_START_UP_NS)
}

fn emit_record(report: Report, emit: Emit<'_>) {
    let progress = *report.fragment;
    let trace_id = TraceId(xxh3_128_with_seed(
        progress.run.as_bytes(),
        progress.batch.id,
    ));
    let batch = Arc::new(progress.batch);
    let timeline = Timeline::of_stages(progress.start_ns, progress.phases_ns, batch);
    let record = Record {
        job: &progress.query,
        group: &progress.run,
        task: TaskId::UNKNOWN,
        trace_id,
        timeline: &timeline,
        origin: &report.place.origin,
    };
    emit(&record, report.place.date);
}

/// Returns whether the run is to be shown. A failure lies at its run's end, and goes if that does.
pub fn trim_to_filter(run: &mut JobRun, filter: &Filter) -> bool {
    let end_ns = run.end_ns.or(run.start_ns);
    if end_ns.is_some_and(|end_ns| !filter.accepts_time(end_ns, None)) {
        run.failure = None;
    }
    let times_ns = run.start_ns.zip(end_ns);
    times_ns.is_none_or(|(start_ns, end_ns)| overlaps(start_ns, end_ns, filter))
        && (filter.accepts_job(&run.job) || filter.accepts_job(run.label()))
        && filter.accepts_table(&run.id)
}

fn overlaps(start_ns: u64, end_ns: u64, filter: &Filter) -> bool {
    let days = zone::civil(start_ns).date()..=zone::civil(end_ns).date();
    filter.since_ns.is_none_or(|since_ns| end_ns >= since_ns)
        && filter.until_ns.is_none_or(|until_ns| start_ns < until_ns)
        && (filter.dates.is_empty() || filter.dates.iter().any(|date| days.contains(date)))
}
