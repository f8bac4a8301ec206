//! A job's lanes: each source task, with its routes to the sinks.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::route::Route;
use super::{Backlog, LaneRate, TableRate, crowding, length_ns, ns_for, per_second, sinks, tables};
use crate::diagnosis::{SinkRate, Threads};
use crate::kinds::seatunnel::progress::{Mark, Progress, RouteId};
use crate::kinds::seatunnel::{Facts, Stamper};
use crate::language::{Message, message, tasks};
use crate::model::{KeptRecord, Map, SECOND_NS, TaskId};
use crate::stats::mean;
use crate::summary::JobSummary;

/// The queues' rows, and what the cap on traces can hide of a start.
const UNSEEN_START_ROWS: f64 = 4_096.0;
const UNSEEN_START_S: f64 = 3.0;

#[derive(Debug)]
pub struct Lane<'a> {
    pub task: TaskId,
    /// By sink task.
    pub routes: Vec<Route<'a>>,
    /// Whether each row goes to every sink. Otherwise the sink tasks share the rows out.
    pub copies_rows: bool,
    /// The route whose rows wait longest. Its sink sets the lane's pace, if any does.
    slowest: usize,
    /// From its first emit until its last row was done.
    pub time_ns: Range<u64>,
    pub rows: u64,
    /// Otherwise a filter or a deleted file hides its first rows, and they are not counted.
    pub is_seen_from_start: bool,
    /// The cap on traces hid its end, and it is taken to have run on like the others.
    pub is_starved: bool,
}

#[derive(Debug)]
pub struct Lanes<'a> {
    /// At least one, by task.
    pub lanes: Vec<Lane<'a>>,
    /// Only the engine's queues are of a known size.
    pub is_engine: bool,
    /// One row in this many was due to be traced.
    pub sample_interval: u64,
    /// The agent chose the gaps, so that every lane had its share of the cap.
    pub is_adaptive: bool,
    pub time_ns: Range<u64>,
    /// Not before the end of that time.
    pub last_write_ns: u64,
    /// From the start of `time_ns` to `last_write_ns`, without the pauses before restarts.
    pub running_ns: u64,
    /// The cap on traces may have hidden whole lanes.
    pub is_crowded: bool,
    /// The job's sample, by route.
    sampled: Map<RouteId, Vec<&'a KeptRecord>>,
}

impl<'a> Lanes<'a> {
    /// `None` where the rows cannot be known. `clock_lead_ns` is how far a sink task's clock is ahead.
    pub fn of(facts: &Facts<'a, '_>, clock_lead_ns: impl Fn(TaskId) -> u64) -> Option<Self> {
        let summary = facts.summary;
        let progress: &Progress = summary.own.get();
        if progress.numbered_records() * 2 <= summary.outcomes.records {
            return None;
        }
        let mut marks = BTreeMap::<RouteId, Vec<(Mark, Option<&'a str>)>>::new();
        for (route, mark) in progress.marks() {
            marks.entry(route).or_default().push((mark, None));
        }
        let mut sampled = Map::<RouteId, Vec<&'a KeptRecord>>::default();
        for &record in facts.sample {
            if let Some((route, mark)) = Mark::of(&record.as_record())
                && let Some(known) = marks.get_mut(&route)
            {
                known.push((mark, Some(&record.group)));
                sampled.entry(route).or_default().push(record);
            }
        }

        // In a long run, these alone show a short stall.
        for record in summary.slowest.in_any_order() {
            if let Some((route, mark)) = Mark::of(&record.as_record())
                && let Some(known) = marks.get_mut(&route)
            {
                known.push((mark, None));
            }
        }

        let is_engine = facts.stamper.is_in_engine();
        let mut routes = BTreeMap::<TaskId, Vec<Route<'a>>>::new();
        for (id, mut marks) in marks {
            let lead_ns = clock_lead_ns(id.sink);
            for (mark, _) in &mut marks {
                mark.latency_ns = mark.latency_ns.saturating_sub(lead_ns);
            }
            routes
                .entry(id.source)
                .or_default()
                .push(Route::new(id, marks, is_engine)?);
        }
        let fixed_interval = fixed_interval(routes.values().flatten());
        let sample_interval = fixed_interval
            .unwrap_or_else(|| mean_interval(routes.values().flatten(), summary.outcomes.records));
        let lanes: Vec<Lane<'a>> = routes
            .into_iter()
            .map(|(task, routes)| Lane::new(task, routes, sample_interval, summary.first_start_ns))
            .collect();

        let start_ns = lanes.iter().map(|lane| lane.time_ns.start).min()?;
        let end_ns = lanes.iter().map(|lane| lane.time_ns.end).max()?;
        let paused_ns = lanes.iter().map(Lane::paused_ns).max()?;
        let running_ns = (end_ns - start_ns).saturating_sub(paused_ns);
        let has_rate = running_ns > 0
            && lanes
                .iter()
                .any(|lane| !lane.slowest_route().steps.is_empty());
        let time_ns = start_ns..end_ns;
        has_rate.then(|| {
            Self {
                lanes,
                is_engine,
                sample_interval,
                is_adaptive: fixed_interval.is_none() && facts.stamper == Stamper::Agent,
                time_ns,
                last_write_ns: end_ns,
                running_ns,
                is_crowded: false,
                sampled,
            }
            .allowing_for_the_cap(facts)
            .until_the_last_write(facts)
        })
    }

    /// The sampled records on the lane's slowest route.
    pub fn sample_of(&self, lane: &Lane<'_>) -> &[&'a KeptRecord] {
        self.sampled
            .get(&lane.slowest_route().id)
            .map_or(&[], Vec::as_slice)
    }

    fn allowing_for_the_cap(mut self, facts: &Facts<'_, '_>) -> Self {
        self.is_crowded = crowding::is_crowded(&self, facts);
        if self.is_crowded {
            let starved = crowding::starved_lanes(&self, facts.summary);
            for (lane, is_starved) in self.lanes.iter_mut().zip(starved) {
                lane.is_starved = is_starved;
            }
        }
        self
    }

    /// A sink that is the limit still has its own queue and batch to write after the engine's last stamp, which in a
    /// short job is much of the time. Only the agent stamps those writes.
    fn until_the_last_write(mut self, facts: &Facts<'_, '_>) -> Self {
        if facts.stamper == Stamper::Agent && self.lanes.iter().any(|lane| self.is_backed_up(lane))
        {
            let ends_ns = facts
                .sample
                .iter()
                .map(|record| record.timeline.start_ns() + record.latency_ns());
            self.last_write_ns = ends_ns.max().unwrap_or(0).max(self.time_ns.end);
            self.running_ns += self.last_write_ns - self.time_ns.end;
        }
        self
    }

    /// Whether the cap seems to have hidden a lane, in part or whole.
    pub fn hides_lanes(&self, configured: Option<usize>) -> bool {
        let lacks_lanes = |pipeline: &[Lane<'_>]| {
            let expected = configured.or(Lane::fewest_in(pipeline));
            expected.is_some_and(|expected| pipeline.len() < expected)
        };
        self.is_crowded
            && (self.lanes.iter().any(|lane| lane.is_starved) || self.pipelines().any(lacks_lanes))
    }

    pub fn rows(&self) -> u64 {
        self.lanes
            .iter()
            .map(|lane| lane.rows)
            .fold(0, u64::saturating_add)
    }

    /// The rows that passed between the job's first stamp and its last, over that time.
    pub fn rows_per_s(&self) -> f64 {
        let rows_in_time = |lane: &Lane<'_>| {
            if lane.is_starved {
                return lane.rows as f64 * self.running_ns as f64
                    / (lane.time_ns.end - self.time_ns.start).max(1) as f64;
            }
            // A lane was already reading before its first known row, and went on after its last.
            let rows_in = |ns: u64| lane.rows_per_s().unwrap_or(0.0) * ns as f64 / SECOND_NS as f64;
            let before =
                rows_in(lane.time_ns.start - self.time_ns.start).min(lane.first_row() as f64);
            let after =
                rows_in(self.time_ns.end - lane.time_ns.end).min(self.sample_interval as f64 - 1.0);
            before + lane.rows_between_points() as f64 + after
        };
        per_second(self.lanes.iter().map(rows_in_time).sum(), self.running_ns)
    }

    /// Of all lanes together, as their counters stood.
    pub fn total_at(&self, time_ns: u64) -> f64 {
        let routes = self.lanes.iter().map(Lane::slowest_route);
        routes.map(|route| route.total_at(time_ns)).sum()
    }

    /// When their counters reached this many rows, or the nearer end of their time.
    pub fn time_of_total(&self, rows: f64) -> u64 {
        let Range { mut start, mut end } = self.time_ns;
        while start < end {
            let middle = start.midpoint(end);
            if self.total_at(middle) < rows {
                start = middle + 1;
            } else {
                end = middle;
            }
        }
        start
    }

    /// When the first row was read. `None` where the files begin in mid-job.
    pub fn first_row_ns(&self) -> Option<u64> {
        let began_ns = |lane: &Lane<'_>| {
            let before_ns = ns_for(
                lane.first_row() as f64 - 1.0,
                lane.rows_per_s().unwrap_or(0.0),
            );
            lane.is_seen_from_start
                .then(|| lane.time_ns.start.saturating_sub(before_ns))
        };
        self.lanes.iter().map(began_ns).min()?
    }

    /// The pauses before restarts in which no other lane ran either.
    pub fn outages_ns(&self) -> impl Iterator<Item = &Range<u64>> {
        let most_paused = self.lanes.iter().max_by_key(|lane| lane.paused_ns());
        let pauses_ns = most_paused
            .into_iter()
            .flat_map(|lane| &lane.slowest_route().pauses_ns);
        pauses_ns.filter(|pause_ns| {
            let middle_ns = pause_ns.start.midpoint(pause_ns.end);
            let runs_then = |lane: &Lane<'_>| {
                let pauses_ns = &lane.slowest_route().pauses_ns;
                let next =
                    pauses_ns.get(pauses_ns.partition_point(|own_ns| own_ns.end <= middle_ns));
                lane.time_ns.contains(&middle_ns)
                    && next.is_none_or(|own_ns| own_ns.start > middle_ns)
            };
            !self.lanes.iter().any(runs_then)
        })
    }

    /// Whether it was still at work in the job's last fifth. A lane that finishes early holds nothing up.
    pub fn runs_to_the_end(&self, lane: &Lane<'_>) -> bool {
        lane.is_starved || self.time_ns.end - lane.time_ns.end <= self.running_ns / 5
    }

    /// Lanes of different pipelines read different sources, and cannot be compared.
    pub fn pipelines(&self) -> impl Iterator<Item = &[Lane<'a>]> {
        self.lanes
            .chunk_by(|one, other| one.pipeline() == other.pipeline())
    }

    /// By its number, where that tells it from the others; else by its task.
    pub fn name_of(&self, lane: &Lane<'_>) -> Message {
        let number = |lane: &Lane<'_>| {
            lane.task
                .parts()
                .map(|parts| (parts.pipeline, parts.subtask))
        };
        let namesakes = self
            .lanes
            .iter()
            .filter(|other| number(other) == number(lane));
        match number(lane) {
            Some((pipeline, number)) if namesakes.count() == 1 => {
                tasks::lane_numbered(pipeline, number)
            }
            _ => message!("lane", name = lane.task.to_string()),
        }
    }

    pub fn backlog(&self, route: &Route<'_>) -> Backlog {
        Backlog::of(route, route.steady_steps(), self.is_engine)
    }

    pub fn is_backed_up(&self, lane: &Lane<'_>) -> bool {
        self.backlog(lane.slowest_route()).is_mostly_full()
    }

    pub fn rates(&self, summary: &JobSummary) -> (Vec<LaneRate>, Vec<SinkRate>, Vec<TableRate>) {
        let lane_rate = |lane: &Lane<'_>| LaneRate {
            task: lane.task,
            rows: lane.rows,
            rows_per_s: lane
                .rows_per_s()
                .unwrap_or_else(|| per_second(lane.rows as f64, self.running_ns)),
            rows_queued: self.backlog(lane.slowest_route()).rows,
            restarts: lane.slowest_route().restarts,
            over_time: Vec::new(),
            threads: Threads::default(),
        };
        let lanes: Vec<LaneRate> = self.lanes.iter().map(lane_rate).collect();
        let sinks = sinks::rates(&self.lanes, &lanes, summary);
        (lanes, sinks, tables::rates(self, summary))
    }
}

impl<'a> Lane<'a> {
    /// `routes` are at least one.
    fn new(task: TaskId, routes: Vec<Route<'a>>, sample_interval: u64, job_start_ns: u64) -> Self {
        let latency =
            |route: &Route<'_>| mean(route.points.iter().map(|point| point.latency_ns as f64));
        let slowest = (0..routes.len())
            .max_by(|&one, &other| latency(&routes[one]).total_cmp(&latency(&routes[other])));
        let points = || routes.iter().flat_map(|route| &route.points);
        let distinct_rows: BTreeSet<(u64, u64)> =
            points().map(|point| (point.emit_ns, point.row)).collect();
        let start_ns = points().map(|point| point.emit_ns).min().unwrap_or(0);
        let end_ns = points().map(|point| point.done_ns).max().unwrap_or(0);
        let mut lane = Self {
            task,
            copies_rows: distinct_rows.len() < points().count(),
            slowest: slowest.unwrap_or(0),
            routes,
            time_ns: start_ns..end_ns,
            rows: 0,
            is_seen_from_start: false,
            is_starved: false,
        };
        let unseen_s =
            UNSEEN_START_S + start_ns.saturating_sub(job_start_ns) as f64 / SECOND_NS as f64;
        let unseen_rows = UNSEEN_START_ROWS + unseen_s * lane.rows_per_s().unwrap_or(0.0);
        lane.is_seen_from_start =
            lane.first_row().saturating_sub(sample_interval) as f64 <= unseen_rows;
        let first_rows = if lane.is_seen_from_start {
            lane.first_row()
        } else {
            sample_interval
        };
        lane.rows = first_rows + lane.rows_between_points();
        lane
    }

    pub fn slowest_route(&self) -> &Route<'a> {
        &self.routes[self.slowest]
    }

    /// How many sinks get each of its rows.
    pub fn copies(&self) -> usize {
        if self.copies_rows {
            self.routes.len()
        } else {
            1
        }
    }

    /// The engine numbers a pipeline's lanes from 0, so the highest number shows how many it has at least.
    pub fn fewest_in(pipeline: &[Self]) -> Option<usize> {
        pipeline
            .iter()
            .filter_map(|lane| lane.task.parts())
            .map(|parts| parts.subtask as usize + 1)
            .max()
    }

    pub fn pipeline(&self) -> Option<i64> {
        self.task.parts().map(|parts| parts.pipeline)
    }

    fn first_row(&self) -> u64 {
        let firsts = self.routes.iter().map(Route::first);
        firsts
            .min_by_key(|point| (point.emit_ns, point.row))
            .map_or(0, |point| point.row)
    }

    fn rows_between_points(&self) -> u64 {
        let last_total = self
            .routes
            .iter()
            .map(|route| route.last().total)
            .max()
            .unwrap_or(0);
        last_total.saturating_sub(self.first_row())
    }

    fn paused_ns(&self) -> u64 {
        self.slowest_route().pauses_ns.iter().map(length_ns).sum()
    }

    pub fn running_ns(&self) -> u64 {
        length_ns(&self.time_ns).saturating_sub(self.paused_ns())
    }

    /// `None` where it has only one known row, or they all passed within one tick.
    pub fn rows_per_s(&self) -> Option<f64> {
        let rows = self.rows_between_points();
        (rows > 0 && self.running_ns() > 0).then(|| per_second(rows as f64, self.running_ns()))
    }
}

/// The engine traces every N-th row, so N divides them all. Our writer and the agent can vary the interval.
fn fixed_interval<'a>(routes: impl Iterator<Item = &'a Route<'a>>) -> Option<u64> {
    fn greatest_common_divisor(one: u64, other: u64) -> u64 {
        if other == 0 {
            one
        } else {
            greatest_common_divisor(other, one % other)
        }
    }
    let rows = routes
        .flat_map(|route| &route.points)
        .map(|point| point.row);
    Some(rows.fold(0, greatest_common_divisor)).filter(|&interval| interval > 1)
}

fn mean_interval<'a>(routes: impl Iterator<Item = &'a Route<'a>>, records: u64) -> u64 {
    let spans = routes.map(|route| route.last().total - route.first().total);
    (spans.fold(0, u64::saturating_add) / records.max(1)).max(1)
}
