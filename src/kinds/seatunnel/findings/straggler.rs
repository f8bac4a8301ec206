//! A lane that moves its rows more slowly than the others do.
//!
//! It cannot see anything where most lanes are slow.

use std::collections::BTreeSet;
use std::ops::Range;

use super::slow_table::SlowTable;
use super::{Finding, RateContrast, Subject};
use crate::diagnosis::Estimate;
use crate::kinds::seatunnel::Facts;
use crate::kinds::seatunnel::account::Load;
use crate::kinds::seatunnel::rates::{FEWEST_STEPS, Lane, Lanes, Pace, ns_for};
use crate::language::{message, text, units};
use crate::model::TaskId;
use crate::stats::peers::Standing;
use crate::stats::upper_median;

/// Of the job's time. A lane that is done sooner has shown only how fast empty queues fill.
const SHORTEST_PEER: f64 = 0.02;

struct Straggler<'a, 'b> {
    lane: &'b Lane<'a>,
    contrast: RateContrast,
    /// The others keep up with a stream, so their rate is not all that they could do.
    peers_have_room: bool,
}

/// A slow table makes its lane slow. That is the table's finding, unless all of the lane's several tables are slow: then
/// they are taken out of `slow_tables`.
pub fn find(
    lanes: &Lanes<'_>,
    slow_tables: &mut Vec<SlowTable<'_>>,
    stalls_ns: &[Range<u64>],
    facts: &Facts<'_, '_>,
) -> Vec<Finding> {
    let mut found: Vec<Straggler<'_, '_>> = lanes
        .pipelines()
        .flat_map(|pipeline| in_pipeline(pipeline, lanes, stalls_ns, facts))
        .collect();
    let all_slow_tables: BTreeSet<&str> = slow_tables.iter().map(|table| table.name).collect();
    slow_tables.retain(|table| {
        !found
            .iter()
            .any(|straggler| straggler.explains(table, &all_slow_tables))
    });
    found.retain(|straggler| {
        slow_tables
            .iter()
            .all(|table| !straggler.tables().contains(table.name))
    });
    found.sort_by(|one, other| other.contrast.ratio().total_cmp(&one.contrast.ratio()));

    let groups = facts.by_worker(&found, Straggler::task).into_iter();
    groups
        .map(|(worker, group)| finding(&group, worker, &found, lanes))
        .collect()
}

fn in_pipeline<'a, 'b>(
    pipeline: &'b [Lane<'a>],
    lanes: &Lanes<'a>,
    stalls_ns: &[Range<u64>],
    facts: &Facts<'_, '_>,
) -> Vec<Straggler<'a, 'b>> {
    let pace_of = |lane: &Lane<'_>| {
        let steps = lane.slowest_route().steps.iter();
        Pace::of(steps.filter(|step| !step.is_start_up && !step.meets_any(stalls_ns)))
    };
    let mut timed: Vec<(&Lane<'a>, Pace)> =
        pipeline.iter().map(|lane| (lane, pace_of(lane))).collect();
    timed.retain(|(_, pace)| {
        pace.steps >= FEWEST_STEPS && pace.ns as f64 >= SHORTEST_PEER * lanes.running_ns as f64
    });
    let Standing {
        mut slow,
        mut peers,
        usual,
    } = Pace::standing(timed);
    // In a stream, a lane can fall behind at nearly the others' rate.
    let backlog = |lane: &Lane<'_>| lanes.backlog(lane.slowest_route());
    let with_room =
        (peers.iter()).filter(|(lane, _)| lanes.runs_to_the_end(lane) && backlog(lane).is_empty());
    let peers_have_room = 2 * with_room.count() >= slow.len() + peers.len();
    slow.extend(peers.extract_if(.., |(lane, _)| peers_have_room && backlog(lane).is_full()));

    let of_peers = |figure: fn(&Lane<'_>) -> u64| {
        upper_median(peers.iter().map(|(lane, _)| figure(lane) as f64)).unwrap_or(0.0)
    };
    let (usual_ns, usual_rows) = (
        of_peers(|lane| lane.running_ns()),
        of_peers(|lane| lane.rows),
    );
    slow.retain(|(lane, _)| {
        let is_held_back = || Load::of(&[lane], lanes, stalls_ns, facts).is_held_back();
        // A lane that only gets fewer rows of a stream is slower too, but it neither queues them nor ends later.
        let ends_later =
            lane.running_ns() as f64 >= 1.5 * usual_ns && lane.rows as f64 >= usual_rows / 2.0;
        lanes.runs_to_the_end(lane) && (ends_later || is_held_back())
    });
    let straggler = |(lane, pace): (_, Pace)| Straggler {
        lane,
        contrast: pace.against(&usual),
        peers_have_room,
    };
    slow.into_iter().map(straggler).collect()
}

impl Straggler<'_, '_> {
    fn tables(&self) -> BTreeSet<&str> {
        self.lane
            .slowest_route()
            .steps
            .iter()
            .filter_map(|step| step.table)
            .collect()
    }

    /// Whether the table is slow only for being in this lane, where every one of several tables is.
    fn explains(&self, table: &SlowTable<'_>, slow_tables: &BTreeSet<&str>) -> bool {
        let own = self.tables();
        own.len() > 1 && own.contains(table.name) && own.is_subset(slow_tables)
    }

    fn task(&self) -> TaskId {
        self.lane.slowest_route().id.sink
    }
}

/// `group` are on one worker, the slowest first.
fn finding(
    group: &[&Straggler<'_, '_>],
    worker: Option<&str>,
    all: &[Straggler<'_, '_>],
    lanes: &Lanes<'_>,
) -> Finding {
    let Straggler {
        lane,
        contrast,
        peers_have_room,
    } = group[0];
    let name = lanes.name_of(lane);
    let who = match worker.map(text::name) {
        Some(worker) => message!(
            "lanes-on-worker",
            lane = name.clone(),
            others = group.len() - 1,
            worker = worker
        ),
        None => name.clone(),
    };
    let clause = if *peers_have_room && lanes.backlog(lane.slowest_route()).is_full() {
        message!("straggler-in-stream", who = who.clone())
    } else {
        message!(
            "straggler",
            who = who.clone(),
            ratio = units::significant(contrast.ratio(), 2)
        )
    };
    Finding::new(
        Subject::Straggler {
            tasks: group.iter().map(|straggler| straggler.task()).collect(),
            worker: worker.map(String::from),
        },
        clause,
        message!(
            "straggler-evidence",
            task = group[0].task().to_string(),
            slow = units::rough_count(contrast.slow_rows_per_s),
            usual = units::rough_count(contrast.usual_rows_per_s),
        ),
        contrast.exhibit(name, message!("bar-usual-lane")),
        match worker {
            Some(_) => message!("advice-slow-worker", who = who),
            None => message!("advice-straggler", who = who),
        },
    )
    .comparing(*contrast)
    .saving(
        message!("if-lanes-as-fast"),
        time_saved_without(all, lanes),
        Estimate::About,
    )
}

fn time_saved_without(stragglers: &[Straggler<'_, '_>], lanes: &Lanes<'_>) -> u64 {
    let contrast_of = |lane: &Lane<'_>| {
        stragglers
            .iter()
            .find(|straggler| straggler.lane.task == lane.task)
            .map(|straggler| straggler.contrast)
    };
    if lanes.lanes.iter().all(|lane| lanes.runs_to_the_end(lane)) {
        // Where no lane runs out of rows, each adds its own rate.
        let gains = lanes
            .lanes
            .iter()
            .filter_map(contrast_of)
            .map(|lane| lane.usual_rows_per_s - lane.slow_rows_per_s);
        let gain = gains.sum::<f64>().max(0.0);
        return (lanes.running_ns as f64 * gain / (lanes.rows_per_s() + gain)) as u64;
    }
    let needed_ns = |lane: &Lane<'_>| match contrast_of(lane) {
        Some(contrast) => ns_for(lane.rows as f64, contrast.usual_rows_per_s),
        None => lane.running_ns(),
    };
    lanes
        .running_ns
        .saturating_sub(lanes.lanes.iter().map(needed_ns).max().unwrap_or(0))
}
