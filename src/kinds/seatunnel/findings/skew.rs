//! A lane that gets far more than its share of the rows.
//!
//! It is not seen beside a straggler or a slow table, which are reported first.

use super::idle_lanes::could_fill_every_lane;
use super::{Finding, Subject};
use crate::diagnosis::{Estimate, Exhibit, Unit};
use crate::kinds::seatunnel::rates::{Lane, Lanes};
use crate::kinds::seatunnel::{Facts, advice};
use crate::language::{message, units};

/// Of the heaviest lane's rows to an even share. It is also how much faster even lanes would be.
const LEAST_RATIO: f64 = 1.4;
/// Of the heaviest lane's time.
const LONGEST_LIGHT_LANE: f64 = 0.65;
/// A lane with fewer samples than this cannot be told from one that just missed its last.
const FEWEST_SAMPLES: u64 = 4;

pub fn find(lanes: &Lanes<'_>, facts: &Facts<'_, '_>) -> Option<Finding> {
    lanes
        .pipelines()
        .find_map(|pipeline| in_pipeline(pipeline, lanes, facts))
}

fn in_pipeline(pipeline: &[Lane<'_>], lanes: &Lanes<'_>, facts: &Facts<'_, '_>) -> Option<Finding> {
    let heaviest = pipeline.iter().rev().max_by_key(|lane| lane.rows)?;
    if heaviest.rows < FEWEST_SAMPLES * lanes.sample_interval || !lanes.runs_to_the_end(heaviest) {
        return None;
    }
    if pipeline.iter().any(|lane| lane.is_starved) {
        return None;
    }
    // A lane that got a split and left no trace got fewer rows than the interval.
    let filled_lanes = could_fill_every_lane(facts.files)
        .filter(|_| heaviest.is_seen_from_start && !lanes.is_crowded);
    let count = pipeline.len().max(filled_lanes.unwrap_or(0));
    let rows: f64 = pipeline.iter().map(|lane| lane.rows as f64).sum();
    let most_unseen_rows = (count - 1) as f64 * lanes.sample_interval as f64 / 2.0;
    let least_ratio = heaviest.rows as f64 * count as f64 / (rows + most_unseen_rows);

    let ends_early = |lane: &Lane<'_>| {
        (lane.time_ns.end.saturating_sub(heaviest.time_ns.start) as f64)
            <= LONGEST_LIGHT_LANE * heaviest.running_ns() as f64
    };
    let others_end_early = count > pipeline.len() || pipeline.iter().any(ends_early);
    // Uneven lanes do a stream no harm while the heaviest keeps up.
    let backlog_of = |lane: &Lane<'_>| lanes.backlog(lane.slowest_route());
    let falls_behind_alone =
        backlog_of(heaviest).is_full() && pipeline.iter().any(|lane| backlog_of(lane).is_empty());
    if least_ratio < LEAST_RATIO || !(others_end_early || falls_behind_alone) {
        return None;
    }

    let share_of_rows = heaviest.rows as f64 / rows;
    let gain = share_of_rows * count as f64;
    let name = lanes.name_of(heaviest);
    let finding = Finding::new(
        Subject::Skew {
            task: heaviest.slowest_route().id.sink,
            lane: heaviest.task,
            share_of_rows,
        },
        message!(
            "skew",
            lane = name.clone(),
            share = units::whole_percent(share_of_rows)
        ),
        message!(
            "skew-evidence",
            rows = units::count(heaviest.rows),
            lanes = count,
            even = units::count((rows / count as f64) as u64),
        ),
        Exhibit::new(message!("heading-rows"), Unit::Count)
            .with_bar(name, heaviest.rows as f64)
            .with_bar(message!("bar-even-share"), (rows / count as f64).floor()),
        advice::against_skew(facts.files.config),
    );
    let saved_ns = (lanes.running_ns as f64 * (1.0 - 1.0 / gain)) as u64;
    Some(finding.saving(message!("if-lanes-even"), saved_ns, Estimate::WithMoreLanes))
}
