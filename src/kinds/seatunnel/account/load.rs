//! How a lane's threads spend the time in which rows move: from how full the queues are, and how busy each part is.
//!
//! A transform that is quicker than the clock's tick is timed by the few records in which the clock ticked. With too few of
//! those it counts as idle, and the verdict says that it could not be timed.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::kinds::seatunnel::agent::{LimiterWaits, Writes};
use crate::kinds::seatunnel::rates::{Backlog, Lane, Lanes, Pace, per_second};
use crate::kinds::seatunnel::{Facts, Limit, Stamper};
use crate::model::{
    Component, KeptRecord, MILLISECOND_NS, PerStage, SECOND_NS, StageId, StampKind,
};
use crate::stats::{mean, upper_median};

pub const MOSTLY_BUSY: f64 = 0.5;
/// A part this busy leaves its thread no time for anything else.
pub const ALWAYS_BUSY: f64 = 0.9;
/// With fewer sampled records in the deciding lanes, those of all lanes are used.
const FEWEST_RECORDS: usize = 6;

/// A transform or a sink, in one thread of a lane.
#[derive(Clone, Debug)]
pub struct Work {
    pub component: Component,
    /// 0 is the source's thread, and each queue leads to the next.
    pub segment: usize,
    pub row_ns: f64,
    /// The part of its thread's time that it takes. `None` for a sink that only hands rows on to a queue of its own.
    pub busy: Option<f64>,
    /// The typical time of the writes that took any.
    pub write_ns: Option<f64>,
}

impl Work {
    /// For a sink whose real writes the agent stamped. `running_ns` is the sum over the lanes that they are of.
    fn take_real_writes(
        &mut self,
        writes: &Writes,
        rows_per_s: f64,
        running_ns: u64,
        backlog: Backlog,
    ) {
        let Some(write_ns) = writes.median_ns() else {
            return;
        };
        self.busy = if backlog.is_full() {
            Some(1.0)
        } else if writes.are_all_seen() {
            Some((writes.total_ns() / running_ns.max(1) as f64).min(1.0))
        } else {
            None
        };
        let between_rows_ns = SECOND_NS as f64 / rows_per_s;
        self.row_ns = self.busy.unwrap_or(0.0) * between_rows_ns;
        // Where a busy sink's writes are shorter than that, they only fill a buffer.
        let is_whole_write = !backlog.is_full() || write_ns >= between_rows_ns / 2.0;
        self.write_ns = is_whole_write.then_some(write_ns);
    }
}

/// How the lanes that set the job's pace spend their time, outside start-up and stalls.
#[derive(Clone, Debug)]
pub struct Load {
    /// Of one such lane.
    pub lane_rows_per_s: f64,
    pub backlog: Backlog,
    pub parts: Vec<Work>,
    /// The segment behind the last queue that holds much of the backlog.
    pub consumer_segment: Option<usize>,
    /// The engine's own stamps do not show them.
    pub limiter_waits: Option<LimiterWaits>,
}

impl Load {
    /// The job ends when its slowest lane does. So of the lanes that run to the end, those that are held back decide.
    pub fn of_job(lanes: &Lanes<'_>, stalls_ns: &[Range<u64>], facts: &Facts<'_, '_>) -> Self {
        let last: Vec<&Lane<'_>> = lanes
            .lanes
            .iter()
            .filter(|lane| lanes.runs_to_the_end(lane))
            .collect();
        let is_held_back =
            |lane: &&Lane<'_>| Self::of(&[lane], lanes, stalls_ns, facts).is_held_back();
        let held_back: Vec<&Lane<'_>> = last.iter().copied().filter(is_held_back).collect();
        let deciding = if held_back.is_empty() {
            last
        } else {
            held_back
        };
        Self::of(&deciding, lanes, stalls_ns, facts)
    }

    pub fn of(
        chosen: &[&Lane<'_>],
        lanes: &Lanes<'_>,
        stalls_ns: &[Range<u64>],
        facts: &Facts<'_, '_>,
    ) -> Self {
        let mut paces = Vec::new();
        let mut backlogs = Vec::new();
        for lane in chosen {
            let route = lane.slowest_route();
            let steps = route
                .steady_steps()
                .filter(|step| !step.meets_any(stalls_ns));
            paces.push(Pace::of(steps.clone()));
            backlogs.push(Backlog::of(route, steps, lanes.is_engine));
        }
        let pace: Pace = paces.into_iter().sum();
        let lane_rows_per_s = if pace.ns > 0 {
            pace.rows_per_s()
        } else {
            per_second(
                mean(chosen.iter().map(|lane| lane.rows as f64)),
                lanes.running_ns,
            )
        };
        let backlog = Backlog::mean_of(backlogs.into_iter());
        let queues = &facts.pipeline.queues;
        let longest_wait_ns = queues
            .iter()
            .map(|queue| queue.stage.sum_ns)
            .fold(0.0, f64::max);
        let consumer_segment = queues
            .iter()
            .rfind(|queue| queue.stage.sum_ns >= longest_wait_ns / 4.0)
            .map(|queue| queue.consumer);
        let Sampled {
            records,
            running_ns,
        } = Sampled::of(chosen, lanes, facts);
        let mut parts = parts(chosen, &records, lanes, lane_rows_per_s, facts);
        if facts.stamper == Stamper::Agent
            && let Some(sink) = parts
                .iter_mut()
                .rfind(|part| part.component == Component::Sink)
        {
            sink.take_real_writes(
                &Writes::of(records.iter().copied()),
                lane_rows_per_s,
                running_ns,
                backlog,
            );
        }
        Self {
            lane_rows_per_s,
            backlog,
            parts,
            limiter_waits: LimiterWaits::of(&records, lane_rows_per_s),
            consumer_segment,
        }
    }

    /// Whether something other than its source certainly sets its pace.
    pub fn is_held_back(&self) -> bool {
        self.backlog.is_full()
            || self
                .busiest(|part| part.segment == 0, ALWAYS_BUSY)
                .is_some()
    }

    /// The part of the time for which the queue holds the source back.
    pub fn blocked_share(&self, is_engine: bool) -> f64 {
        let consumes = |part: &Work| Some(part.segment) == self.consumer_segment;
        // A Disruptor is only half full behind a slow sink. Of our writer's smallest queues, nothing can be seen.
        let is_full_unseen = if is_engine {
            self.backlog.would_mostly_fill_a_disruptor()
                && self.busiest(consumes, MOSTLY_BUSY).is_some()
        } else {
            self.busiest(consumes, ALWAYS_BUSY.midpoint(1.0)).is_some()
        };
        if is_full_unseen || self.backlog.is_full() {
            1.0
        } else {
            self.backlog.fullness
        }
    }

    /// The sink's real work may be hidden, so it is blamed unless a transform is seen to fill the thread.
    pub fn behind_the_queue(&self) -> Limit {
        let consumes = |part: &Work| Some(part.segment) == self.consumer_segment;
        let has_sink =
            (self.parts.iter()).any(|part| consumes(part) && part.component == Component::Sink);
        let least_busy = if has_sink { MOSTLY_BUSY } else { 0.0 };
        self.busiest(consumes, least_busy)
            .map_or(Limit::Sink, |part| Limit::of_component(part.component))
    }

    fn busiest(&self, is_wanted: impl Fn(&Work) -> bool, least_busy: f64) -> Option<&Work> {
        let busy = |part: &Work| part.busy.unwrap_or(0.0);
        let candidates = self
            .parts
            .iter()
            .filter(|part| is_wanted(part) && busy(part) >= least_busy);
        candidates.max_by(|one, other| busy(one).total_cmp(&busy(other)))
    }

    /// The busiest transform, or the sink.
    pub fn part(&self, component: Component) -> Option<&Work> {
        self.busiest(|part| part.component == component, 0.0)
    }

    /// What the traced work leaves of the source thread's time: reading, or waiting for rows or for the rate limiter.
    pub fn source_share(&self) -> f64 {
        let traced: f64 = self
            .parts
            .iter()
            .filter(|part| part.segment == 0)
            .filter_map(|part| part.busy)
            .sum();
        (1.0 - traced).max(0.0)
    }
}

/// The sampled records of some lanes, or of all where those have too few.
struct Sampled<'a> {
    records: Vec<&'a KeptRecord>,
    /// The sum over the lanes that they are of.
    running_ns: u64,
}

impl<'a> Sampled<'a> {
    fn of(chosen: &[&Lane<'_>], lanes: &Lanes<'a>, facts: &Facts<'a, '_>) -> Self {
        let records: Vec<&KeptRecord> = chosen
            .iter()
            .flat_map(|lane| lanes.sample_of(lane))
            .copied()
            .collect();
        if records.len() < FEWEST_RECORDS {
            return Self {
                records: facts.sample.to_vec(),
                running_ns: lanes.lanes.iter().map(Lane::running_ns).sum(),
            };
        }
        Self {
            records,
            running_ns: chosen.iter().map(|lane| lane.running_ns()).sum(),
        }
    }
}

fn parts(
    chosen: &[&Lane<'_>],
    records: &[&KeptRecord],
    lanes: &Lanes<'_>,
    lane_rows_per_s: f64,
    facts: &Facts<'_, '_>,
) -> Vec<Work> {
    let feeding_lanes = chosen
        .iter()
        .map(|lane| lanes_for_each_sink_task(lane, lanes));
    let sink_rows_per_s = lane_rows_per_s * mean(feeding_lanes);
    let last_segment = facts
        .pipeline
        .stages
        .last()
        .map_or(0, |stage| stage.segment);

    let part = |((segment, component), times_ns): ((usize, Component), Vec<f64>)| {
        let row_ns = mean(times_ns.iter().copied());
        let rows_per_s = if segment > 0 && segment == last_segment {
            sink_rows_per_s
        } else {
            lane_rows_per_s
        };
        let busy = (row_ns * rows_per_s / SECOND_NS as f64).min(1.0);
        let is_hidden = lanes.is_engine && component == Component::Sink && busy < MOSTLY_BUSY;
        // Handing a row on takes the engine less than a tick of its own clock.
        let least_ns = if lanes.is_engine && component == Component::Sink {
            MILLISECOND_NS
        } else {
            1
        };
        let write_ns = upper_median(times_ns.into_iter().filter(|&ns| ns >= least_ns as f64));
        Work {
            component,
            segment,
            row_ns,
            busy: (!is_hidden).then_some(busy),
            write_ns,
        }
    };
    times_in_parts(records, facts)
        .into_iter()
        .map(part)
        .collect()
}

/// Each record's time in the transforms and in the sink of each segment. The two longest count as the third: at a high
/// rate, one pause for garbage collection, or one tick of the clock, would stand for more time than the whole run had.
fn times_in_parts(
    records: &[&KeptRecord],
    facts: &Facts<'_, '_>,
) -> BTreeMap<(usize, Component), Vec<f64>> {
    // It happens in a thread of its own, and may be that of a whole batch.
    let is_real_write = |stage: StageId| {
        facts.stamper == Stamper::Agent
            && Some(stage.base_name()) == StampKind::SINK_WRITE_END.stage_ended()
    };
    let mut part_of = PerStage::default();
    let mut times_ns = BTreeMap::new();
    for stage in facts.pipeline.work() {
        if matches!(stage.owner, Component::Transform | Component::Sink) && !is_real_write(stage.id)
        {
            *part_of.entry(stage.id) = Some((stage.segment, stage.owner));
            times_ns.insert((stage.segment, stage.owner), vec![0.0; records.len()]);
        }
    }
    for (position, record) in records.iter().enumerate() {
        for step in record.timeline.stages() {
            if let Some(Some(part)) = part_of.get(step.stage())
                && let Some(of_part) = times_ns.get_mut(part)
            {
                of_part[position] += step.duration_ns as f64;
            }
        }
    }
    if let Some(third_longest) = records.len().checked_sub(3) {
        for of_part in times_ns.values_mut() {
            let (_, third_ns, longer_ns) =
                of_part.select_nth_unstable_by(third_longest, f64::total_cmp);
            longer_ns.fill(*third_ns);
        }
    }
    times_ns
}

/// 1 in the engine. With our writer, several lanes can feed one sink task, or one lane deal its rows out to several.
fn lanes_for_each_sink_task(lane: &Lane<'_>, lanes: &Lanes<'_>) -> f64 {
    let sink = lane.slowest_route().id.sink;
    let feeders = lanes
        .lanes
        .iter()
        .filter(|other| other.routes.iter().any(|route| route.id.sink == sink))
        .count();
    let sharers = if lane.copies_rows {
        1
    } else {
        lane.routes.len()
    };
    feeders as f64 / sharers as f64
}
