//! Which of a run's ends is the real one.
//!
//! Each `START` has one, and a later one is a repeat. Some producers send a `START` and an end for each part of a run, as
//! Spark's does for each job of a query, and the parts may overlap. Others say `RUNNING` between two ends.

use super::event::{Event, Transition};
use super::runs::PlacedEvent;

/// Of events in order of time. A run has no end while its latest part is open.
pub fn end_of_run<'a>(events: &[&'a PlacedEvent]) -> Option<&'a Event> {
    let starts = without_repeats(events, |transition| transition == Transition::Start);
    let ends = without_repeats(events, Transition::is_end);
    let (Some(first_start), Some(last_start)) = (starts.first(), starts.last()) else {
        return ends.first().copied();
    };
    let ends_before = |start: &Event| ends.partition_point(|end| end.time_ns < start.time_ns);
    let since_first_start = &ends[ends_before(first_start)..];
    if since_first_start.is_empty() {
        return ends.first().copied();
    }
    let since_last_start = &ends[ends_before(last_start)..];
    let closed_parts = since_first_start.len() - since_last_start.len();
    let open_parts = starts.len().saturating_sub(closed_parts).max(1);
    let end = *since_last_start.iter().take(open_parts).next_back()?;

    let last_end = *ends.last()?;
    let runs_on = events.iter().any(|event| {
        event.fragment.transition == Transition::Running
            && (end.time_ns + 1..last_end.time_ns).contains(&event.fragment.time_ns)
    });
    Some(if runs_on { last_end } else { end })
}

/// An event that is sent twice has the same time.
fn without_repeats<'a>(
    events: &[&'a PlacedEvent],
    is_wanted: impl Fn(Transition) -> bool,
) -> Vec<&'a Event> {
    let mut wanted: Vec<&Event> = events
        .iter()
        .map(|event| &event.fragment)
        .filter(|event| is_wanted(event.transition))
        .collect();
    wanted.dedup_by_key(|event| event.time_ns);
    wanted
}
