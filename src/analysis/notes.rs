//! What the data cannot support, whatever its kind.

use super::Scope;
use crate::diagnosis::Note;
use crate::language::{Message, message, units};
use crate::model::Clock;
use crate::summary::{JobSummary, MAX_GROUPS};

/// A percentile is trusted once this many records lie beyond it.
const RECORDS_BEYOND: u64 = 10;

pub fn of_scope(scope: &Scope<'_>) -> Vec<Note> {
    if scope.outcomes.records == 0 {
        return Vec::new();
    }
    let truncated = scope.outcomes.truncated;
    let far = scope.uncharted_records;
    let mut notes = Vec::from_iter(few_records(scope));
    notes.extend(coarse_clock(scope));
    if truncated > 0 {
        let text = message!("note-truncated", records = units::count(truncated));
        notes.push(Note::new("truncated", text));
    }
    if far > 0 {
        let text = message!("note-far-in-time", records = units::count(far));
        notes.push(Note::new("far_in_time", text));
    }
    notes
}

pub fn groups_capped(summary: &JobSummary) -> Option<Note> {
    let text = || {
        message!(
            "note-groups-capped",
            limit = units::count(MAX_GROUPS as u64)
        )
    };
    (summary.by_group.is_capped() || summary.by_task.is_capped())
        .then(|| Note::new("groups_capped", text()))
}

fn few_records(scope: &Scope<'_>) -> Option<Note> {
    let records = scope.profile.end_to_end.count();
    let needed_for = |percentile: u64| RECORDS_BEYOND * 100 / (100 - percentile);
    let percentile = [50, 95, 99]
        .into_iter()
        .find(|&percentile| records < needed_for(percentile))?;
    let text = message!(
        "note-few-records",
        records = units::count(records),
        percentile = percentile.to_string(),
        needed = units::count(needed_for(99)),
        factor = needed_for(99).div_ceil(records.max(1)).to_string(),
    );
    Some(Note::new("few_records", text))
}

/// A stage that is too quick for the clock matters only where the whole latency is a few ticks.
fn coarse_clock(scope: &Scope<'_>) -> Option<Note> {
    let few_ticks_ns = 10 * scope.clock.tick_ns();
    if scope.clock == Clock::Nanosecond || scope.end_to_end?.p50_ns >= few_ticks_ns {
        return None;
    }
    let mut unseen = scope.ranking.in_pipeline_order();
    unseen.retain(|stage| stage.latency.p50_ns == 0 && stage.latency.p99_ns < few_ticks_ns);
    let stages = Message::first_few(unseen.iter().map(|stage| Message::stage(stage.id)));
    let text = message!(
        "note-coarse-clock",
        tick = units::duration(scope.clock.tick_ns()),
        stages = stages
    );
    (!unseen.is_empty()).then(|| Note::new("coarse_clock", text))
}
