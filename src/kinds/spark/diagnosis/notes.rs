//! Notes on a query's runs.

use super::query::Query;
use crate::analysis::{Evidence, notes};
use crate::diagnosis::{Note, Prominence};
use crate::language::{Message, message, text, units};
use crate::model::Context;

const MOST_OF_A_KIND: usize = 5;

pub fn of_query(job: &Evidence<'_, '_>, query: &Query<'_>) -> Vec<Note> {
    let own = overlapping_phases(job)
        .into_iter()
        .chain(restarts(query))
        .chain(warm_ups(query));
    let mut all: Vec<Note> = own
        .map(|note| note.with_prominence(Prominence::High))
        .collect();
    all.extend(notes::of_scope(job.scope));
    all.extend(notes::groups_capped(job.summary));
    all
}

/// Each phase is rounded to a millisecond, so a small excess means nothing.
fn overlapping_phases(job: &Evidence<'_, '_>) -> Option<Note> {
    const NOTABLE_EXCESS: f64 = 0.02;
    let profile = &job.summary.profile;
    let phases = profile.stages.iter();
    let phases_ns: u128 = phases.map(|(_, phase)| phase.durations.sum_ns()).sum();
    let excess = phases_ns as f64 / profile.end_to_end.sum_ns().max(1) as f64 - 1.0;
    (excess > NOTABLE_EXCESS).then(|| {
        let text = message!("note-overlapping-phases", excess = units::percent(excess));
        Note::new("overlapping_phases", text)
    })
}

fn restarts(query: &Query<'_>) -> Option<Note> {
    let restarts = query.runs.get(1..)?;
    let latest = restarts.last()?;
    let times = restarts.len();
    let time = latest.start_ns.map(units::time);
    let batch = latest.numbers.map(|(first, _)| first.to_string());
    let text = match (time, batch) {
        (Some(time), Some(batch)) => message!(
            "note-restarted-at-with",
            times = times,
            time = time,
            batch = batch
        ),
        (Some(time), None) => message!("note-restarted-at", times = times, time = time),
        (None, Some(batch)) => message!("note-restarted-with", times = times, batch = batch),
        (None, None) => message!("note-restarted", times = times),
    };
    Some(Note::new("restart", text))
}

fn warm_ups(query: &Query<'_>) -> Vec<Note> {
    let typical_ns = query.typical_ns();
    let firsts = query
        .batches
        .iter()
        .filter(|kept| kept.batch.is_first_of_run() && !query.is_scheduled);
    let notes = firsts.take(MOST_OF_A_KIND).map(|kept| {
        let batch = kept.batch.id.to_string();
        let time = units::duration(kept.duration_ns());
        let text = if typical_ns > 0 {
            message!(
                "note-warm-up",
                batch = batch,
                time = time,
                typical = units::duration(typical_ns)
            )
        } else {
            message!("note-warm-up-alone", batch = batch, time = time)
        };
        Note::new("warm_up", text)
    });
    notes.collect()
}

pub fn of_queries_without_batches(context: &Context) -> Vec<Note> {
    let queries = context.job_runs.chunk_by(|one, other| one.job == other.job);
    let runs = queries
        .filter(|runs| runs.iter().all(|run| run.numbers.is_none()))
        .flatten();
    let notes = runs.filter_map(|run| {
        let error = Message::quoting(run.failure.as_deref()?);
        let text = message!(
            "note-failed-before-any-batch",
            query = text::name(run.label()),
            error = error
        );
        Some(Note::new("query_failed", text).with_prominence(Prominence::Urgent))
    });
    notes.take(MOST_OF_A_KIND).collect()
}
