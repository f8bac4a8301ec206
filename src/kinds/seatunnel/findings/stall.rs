//! A stretch of time in which a lane's rows came out far more slowly than in the rest of its run.

use std::ops::Range;

use super::slow_table::SlowTable;
use super::{MOST_OF_A_KIND, RateContrast, RateFinding, Subject};
use crate::analysis::statistics::{best_run, weighted_quantile};
use crate::kinds::seatunnel::rates::{Lanes, Pace, Route, Step, length_ns, mean, overlap};
use crate::kinds::seatunnel::{Advice, Evidence, WhatIf};
use crate::language::{message, units};
use crate::model::{Component, SECOND_NS};

/// A step adds to a stretch if it takes this many times the run's mean for its rows.
const CANDIDATE_RATIO: f64 = 1.25;
const LEAST_RATIO: f64 = 2.5;
/// Where a backlog appears with it, there is no doubt that the rows were held back.
const LEAST_RATIO_WITH_BACKLOG: f64 = 1.4;
pub const LEAST_LOST_NS: u64 = 3 * SECOND_NS / 2;
/// Every batch is a pause. A stall has to lose this many times more than the longest of the ordinary ones.
const LEAST_RATIO_TO_PAUSES: f64 = 2.75;
/// Of a lane's time. With less, there is no usual rate to compare with.
const LEAST_CALM_SHARE: f64 = 0.25;

#[derive(Clone)]
struct Stall {
    time_ns: Range<u64>,
    contrast: RateContrast,
    lost_ns: u64,
    is_in_sink: bool,
    is_ongoing: bool,
    lanes: usize,
}

pub fn find(lanes: &Lanes<'_>, slow_tables: &[SlowTable<'_>], evidence: &Evidence<'_, '_>) -> Vec<RateFinding> {
    // A stream's source has nothing to give whenever its input is quiet.
    let source_can_stall = evidence.files.config.is_some_and(|config| config.is_streaming == Some(false));
    let mut stalls = Vec::new();
    for lane in &lanes.lanes {
        // Behind one full queue, the other sinks only repeat its pauses.
        let slowest = lane.slowest_route();
        let routes = if lanes.backlog(slowest).is_mostly_full() { std::slice::from_ref(slowest) } else { &lane.routes };
        let in_routes = routes.iter().flat_map(|route| of_route(route, lanes, slow_tables, source_can_stall));
        stalls.extend(joined(in_routes.collect()).into_iter().map(|stall| Stall { lanes: 1, ..stall }));
    }
    let mut stalls = joined(stalls);
    stalls.sort_by_key(|stall| !stall.lost_ns);
    stalls.iter().take(MOST_OF_A_KIND).map(|stall| stall.finding(lanes)).collect()
}

fn of_route(route: &Route<'_>, lanes: &Lanes<'_>, slow_tables: &[SlowTable<'_>], source_can_stall: bool) -> Vec<Stall> {
    let is_of_slow_table = |step: &&Step<'_>| slow_tables.iter().any(|table| step.table == Some(table.name));
    let steps: Vec<&Step<'_>> =
        route.steps.iter().filter(|step| !step.is_start_up && !is_of_slow_table(step)).collect();
    let whole = Pace::of(steps.iter().copied());
    let pace_of = |run: &Range<usize>| Pace::of(steps[run.clone()].iter().copied());
    // Sparse samples seldom meet a stall, but behind a full queue it is the sink's anyway.
    let is_backed_up = lanes.backlog(route).is_mostly_full();
    let is_in_sink = |run: &Range<usize>| {
        is_backed_up || steps[run.clone()].iter().map(|step| step.waiting_ns).sum::<u64>() * 2 > pace_of(run).ns
    };

    let mut runs = slow_runs(&steps, &whole);
    runs.retain(|run| source_can_stall || is_in_sink(run));
    let lost_ns = |run: &Range<usize>| pace_of(run).lost_ns(whole.rows_per_s()) as f64;
    runs.sort_by(|one, other| lost_ns(other).total_cmp(&lost_ns(one)));
    let stands_clear =
        |&count: &usize| lost_ns(&runs[count - 1]) >= LEAST_RATIO_TO_PAUSES * runs.get(count).map_or(0.0, lost_ns);
    let count = (1..=runs.len().min(MOST_OF_A_KIND)).find(stands_clear).unwrap_or(0);
    runs.truncate(count);

    let is_calm = |index: &usize| !runs.iter().any(|run| run.contains(index));
    let calm: Vec<&Step<'_>> = (0..steps.len()).filter(is_calm).map(|index| steps[index]).collect();
    let usual = Pace::of(calm.iter().copied());
    if (usual.ns as f64) < LEAST_CALM_SHARE * whole.ns as f64 {
        return Vec::new();
    }
    // The cap on traces hides some pauses within longer steps, so that the others would seem to stand out.
    let by_time = calm.iter().map(|step| (step.ns(), step.ns() as f64)).collect();
    let shortest_ns = LEAST_RATIO_TO_PAUSES * weighted_quantile(by_time, 0.5).unwrap_or(0) as f64;
    let latency_ns = |steps: &[&Step<'_>]| mean(steps.iter().map(|step| step.latency_ns as f64));
    let mut stalls = Vec::new();
    for run in &runs {
        let pace = pace_of(run);
        let contrast = RateContrast {
            slow_rows_per_s: pace.rows_per_s(),
            usual_rows_per_s: usual.rows_per_s(),
            records: pace.steps,
        };
        let brings_backlog =
            !is_backed_up && is_in_sink(run) && latency_ns(&steps[run.clone()]) > 3.0 * latency_ns(&calm);
        let least_ratio = if brings_backlog { LEAST_RATIO_WITH_BACKLOG } else { LEAST_RATIO };
        let stall = Stall {
            time_ns: steps[run.start].time_ns.start..steps[run.end - 1].time_ns.end,
            contrast,
            lost_ns: pace.lost_ns(usual.rows_per_s()),
            is_in_sink: is_in_sink(run),
            is_ongoing: run.end == steps.len(),
            lanes: 1,
        };
        // One that is slow from the start is still warming up, or shares the destination with lanes that finish later.
        let is_start_up = run.start == 0;
        let is_large =
            contrast.ratio() >= least_ratio && stall.lost_ns >= LEAST_LOST_NS && pace.ns as f64 >= shortest_ns;
        if is_large && !is_start_up && !slow_tables.iter().any(|table| table.borders_on(&stall.time_ns)) {
            stalls.push(stall);
        }
    }
    stalls
}

/// The runs of steps that lose the most time against the whole. There is one more than can be reported, to compare with.
fn slow_runs(steps: &[&Step<'_>], whole: &Pace) -> Vec<Range<usize>> {
    let allowed_ns_per_row = CANDIDATE_RATIO * whole.ns as f64 / whole.rows as f64;
    let mut scores: Vec<f64> =
        steps.iter().map(|step| step.ns() as f64 - allowed_ns_per_row * step.rows as f64).collect();
    let mut runs = Vec::new();
    while runs.len() <= MOST_OF_A_KIND
        && let Some(run) = best_run(scores.iter().copied())
    {
        scores[run.clone()].fill(f64::NEG_INFINITY);
        runs.push(run);
    }
    runs
}

/// Stalls that overlap are one, with the figures of the worst.
fn joined(mut stalls: Vec<Stall>) -> Vec<Stall> {
    stalls.sort_by_key(|stall| stall.time_ns.start);
    let mut joined: Vec<Stall> = Vec::new();
    for stall in stalls {
        match joined.last_mut().filter(|known| overlap(&known.time_ns, &stall.time_ns)) {
            Some(known) => {
                let time_ns = known.time_ns.start..known.time_ns.end.max(stall.time_ns.end);
                let lanes = known.lanes + stall.lanes;
                let is_in_sink = known.is_in_sink || stall.is_in_sink;
                let worst = if stall.lost_ns > known.lost_ns { stall } else { known.clone() };
                *known = Stall { time_ns, lanes, is_in_sink, ..worst };
            }
            None => joined.push(stall),
        }
    }
    joined
}

impl Stall {
    fn finding(&self, lanes: &Lanes<'_>) -> RateFinding {
        let start = units::time(self.time_ns.start);
        let length = units::rough_duration(length_ns(&self.time_ns));
        let ratio = units::significant(self.contrast.ratio(), 2);
        let part = if self.is_in_sink { message!("the-sink") } else { message!("the-source") };
        let clause = if self.is_ongoing && self.contrast.records > 1 {
            message!("slowed-for-good", part = part, ratio = ratio, start = &*start)
        } else if self.contrast.ratio() < 10.0 && self.contrast.records > 1 {
            message!("slowed", part = part, ratio = ratio, length = length, start = &*start)
        } else {
            message!("stalled", part = part, length = length, start = &*start)
        };
        let mean_lost_ns = self.lost_ns / lanes.lanes.len() as u64 * self.lanes as u64;
        let possible_rows_per_s = lanes.rows_per_s_within(lanes.running_ns.saturating_sub(mean_lost_ns));
        RateFinding {
            subject: Subject::Stall { time_ns: self.time_ns.clone(), is_ongoing: self.is_ongoing },
            component: Some(if self.is_in_sink { Component::Sink } else { Component::Source }),
            contrast: Some(self.contrast),
            clause,
            evidence: message!(
                "stall-evidence",
                lanes = self.lanes,
                slow = units::rough_count(self.contrast.slow_rows_per_s),
                usual = units::rough_count(self.contrast.usual_rows_per_s),
            ),
            advice: Advice::without_key(if self.is_in_sink {
                message!("advice-stall-in-sink", start = start)
            } else {
                message!("advice-stall-in-source", start = start)
            }),
            what_if: Some(WhatIf::like_the_others(message!("if-no-stall"), possible_rows_per_s)),
        }
    }
}
