//! Lanes that the cap on traces hides.
//!
//! The cap lets the first traces of each second through. Lanes that write equal batches emit their bursts in step, so
//! the same few lanes come first second after second, and the others seem to have ended or never to have begun.

use super::route::START_UP_ROWS;
use super::{Lane, Lanes};
use crate::kinds::seatunnel::Facts;
use crate::summary::JobSummary;

/// The engine's default for each worker, less one that may fall on the other side of a second.
const CAPPED_TRACES: u64 = 49;
/// Of the best-sampled lane's part of its due traces. Lanes that share the cap fairly differ by less.
const STARVED_COVERAGE: f64 = 1.0 / 3.0;

/// Whether a lane's silence at the end of the job may be the cap's doing.
pub fn is_crowded(lanes: &Lanes<'_>, facts: &Facts<'_, '_>) -> bool {
    let sinks = lanes.lanes.iter().map(Lane::copies).max().unwrap_or(1) as u64;
    let halfway_ns = lanes.time_ns.start.midpoint(lanes.time_ns.end);
    let mut seconds = facts.summary.recent.seconds();
    seconds.retain(|&(start_ns, _)| start_ns >= halfway_ns);
    let capped = seconds
        .iter()
        .filter(|(_, second)| second.records >= CAPPED_TRACES * sinks)
        .count();
    if !lanes.is_engine || lanes.is_adaptive || capped == 0 || capped * 4 < seconds.len() * 3 {
        return false;
    }
    let files = facts.files;
    if !files.is_filtered
        && let Some(totals) = files.log.and_then(|log| log.totals.last())
    {
        return totals.read as f64 > 1.15 * lanes.rows() as f64;
    }
    // One lane that takes the whole cap is far more likely to be the only one left.
    let last_lanes = lanes
        .lanes
        .iter()
        .filter(|lane| lanes.runs_to_the_end(lane));
    last_lanes.count() > 1
}

/// In a crowded job, the lanes that were already losing their traces to the others while they were still seen.
pub fn starved_lanes(lanes: &Lanes<'_>, summary: &JobSummary) -> Vec<bool> {
    let coverage = |lane: &Lane<'_>| {
        let records = summary
            .by_task
            .get(&lane.slowest_route().id.sink)
            .map_or(0, |task| task.outcomes.records);
        records as f64 * lanes.sample_interval as f64 / lane.rows as f64
    };
    let best = lanes
        .lanes
        .iter()
        .filter(|lane| lanes.runs_to_the_end(lane))
        .map(coverage)
        .fold(0.0, f64::max);
    let is_starved = |lane: &Lane<'_>| {
        !lanes.runs_to_the_end(lane)
            && lane.rows > START_UP_ROWS
            && coverage(lane) < STARVED_COVERAGE * best
    };
    lanes.lanes.iter().map(is_starved).collect()
}
