//! A job's shape: which stages are work and which are waiting, and whose work each wait is for.

use std::ops::Range;

use super::{Latency, Ranking};
use crate::diagnosis::Pressure;
use crate::model::{
    Clock, Component, KeptRecord, MICROSECOND_NS, MILLISECOND_NS, Map, StageId, StampKind,
};
use crate::summary::JobSummary;

/// By Little's law, a wait divided by the consumer's time for a row is about the number of rows ahead. A queue that
/// keeps up stays below this until its consumer is more than 90% busy.
pub const BACKLOG_ROWS: f64 = 10.0;
const FEWEST_WAITING_RECORDS: u64 = 3;
/// Twice the engine's queue capacity. A wait worth more rows than this is for work that the sampled rows never met.
const IMPOSSIBLE_BACKLOG_ROWS: f64 = 4_096.0;
const LONGEST_BUFFERING_NS: u64 = 100 * MICROSECOND_NS;

#[derive(Clone, Debug)]
pub struct Stage {
    pub id: StageId,
    pub latency: Latency,
    pub sum_ns: f64,
    /// The task that does the work, or that the wait is for: 0 is the source's, and each queue leads to the next.
    pub segment: usize,
    pub is_wait: bool,
    /// The source, the transform or the sink.
    pub owner: Component,
}

#[derive(Clone, Debug)]
pub struct Queue {
    /// The segment that takes from it.
    pub consumer: usize,
    /// Its stage, or where further stamps divide the wait, the longest part.
    pub stage: Stage,
    /// The consumer's mean time for a row.
    pub service_ns: f64,
    /// A longer wait is behind a backlog.
    pub backlog_ns: f64,
    pub pressure: Pressure,
    /// The part of the records that waited behind a backlog.
    pub backlogged_share: f64,
}

#[derive(Clone, Debug)]
pub struct Pipeline {
    /// In the order in which rows pass them.
    pub stages: Vec<Stage>,
    pub queues: Vec<Queue>,
    pub clock: Clock,
    pub total_ns: f64,
    /// A row may pass thousands of queues, so what is asked for each stage is worked out once. By segment: where it
    /// starts among the stages as they were sorted, and the time of the waits that are for it.
    segment_starts: Vec<usize>,
    waits_for_segments_ns: Vec<f64>,
    usual_work_ns: f64,
}

impl Stage {
    /// For a wait: whether it is in the sink's own queue or batch, after the engine has handed the row over.
    fn is_inside_the_sink(&self) -> bool {
        Some(self.id.base_name()) == StampKind::SINK_WRITE_START.stage_ended()
    }

    /// A sink whose writes take no time.
    pub fn only_buffers(&self) -> bool {
        self.owner == Component::Sink && self.latency.p90_ns < LONGEST_BUFFERING_NS
    }
}

fn sum_ns<'a>(stages: impl Iterator<Item = &'a Stage>) -> f64 {
    stages.map(|stage| stage.sum_ns).sum()
}

fn heaviest<'a>(stages: impl Iterator<Item = &'a Stage>) -> Option<&'a Stage> {
    stages.max_by(|one, other| one.sum_ns.total_cmp(&other.sum_ns))
}

impl Pipeline {
    pub fn of(summary: &JobSummary, ranking: &Ranking, sample: &[&KeptRecord]) -> Self {
        let rare = summary
            .extremes
            .iter()
            .filter_map(|(_, extremes)| extremes.records.records().next());
        let common = sample.iter().copied().step_by(sample.len() / 200 + 1);
        let places = usual_places(common.chain(rare));
        let stages = ranking.in_pipeline_order().into_iter().map(|figures| {
            let Place { segment, is_wait } = places.get(&figures.id).copied().unwrap_or_default();
            let sum_ns = figures.latency.mean_ns * figures.latency.count as f64;
            Stage {
                id: figures.id,
                latency: figures.latency,
                sum_ns,
                segment,
                is_wait,
                owner: Component::Other,
            }
        });
        let mut stages = Vec::from_iter(stages);
        stages.sort_by_key(|stage| (stage.segment, !stage.is_wait));
        let segments = stages.last().map_or(0, |stage| stage.segment);
        let start_of = |segment| stages.partition_point(|stage| stage.segment < segment);
        let mut pipeline = Self {
            segment_starts: (0..=segments).map(start_of).collect(),
            stages,
            queues: Vec::new(),
            clock: summary.clock,
            total_ns: summary.profile.end_to_end.sum_ns() as f64,
            waits_for_segments_ns: Vec::new(),
            usual_work_ns: 0.0,
        };
        // Backwards, because a blocked put belongs to the queue that follows it and not to its own segment's work.
        for consumer in (1..=segments).rev() {
            pipeline.add_queue(consumer, summary);
        }
        pipeline.queues.reverse();
        pipeline.assign_owners();
        pipeline.waits_for_segments_ns = pipeline.sum_waits_by_segment();
        pipeline.usual_work_ns = pipeline.sum_usual_work_ns();
        pipeline
    }

    /// The positions of a segment's stages, and of those of the segment before, from which it may take a put.
    fn around(&self, segment: usize) -> Range<usize> {
        let start_of = |segment: usize| {
            self.segment_starts
                .get(segment)
                .copied()
                .unwrap_or(self.stages.len())
        };
        start_of(segment.saturating_sub(1))..start_of(segment + 1)
    }

    fn add_queue(&mut self, consumer: usize, summary: &JobSummary) {
        let around = self.around(consumer);
        let waits = self.stages[around.clone()].iter().filter(|stage| {
            stage.is_wait && stage.segment == consumer && !stage.is_inside_the_sink()
        });
        let Some(stage) = heaviest(waits).cloned() else {
            return;
        };
        let service_ns = sum_ns(self.work_in(consumer)) / stage.latency.count as f64;
        let backlog_ns = (BACKLOG_ROWS * service_ns).max(self.least_notable_ns());
        let backlogged = summary
            .profile
            .stages
            .get(stage.id)
            .map_or(0, |times| times.durations.above(backlog_ns as u64).0);
        // In a job whose records take several paths, one or two on a path of their own say nothing about the job.
        let is_rare =
            stage.latency.count < FEWEST_WAITING_RECORDS.min(summary.profile.end_to_end.count());
        let pressure = if stage.latency.p50_ns as f64 > backlog_ns && !is_rare {
            Pressure::Chronic
        } else if stage.latency.mean_ns > backlog_ns && backlogged >= FEWEST_WAITING_RECORDS {
            Pressure::Partial
        } else {
            Pressure::None
        };
        // With the Disruptor queue, QUEUE_IN is stamped after the put, so the wait for room shows up before it.
        let puts = self.stages[around]
            .iter_mut()
            .filter(|put| put.segment == consumer - 1 && put.id.base_name() == "enqueue");
        for put in puts.filter(|_| pressure != Pressure::None) {
            put.segment = consumer;
            put.is_wait = true;
        }
        let backlogged_share = backlogged as f64 / stage.latency.count as f64;
        self.queues.push(Queue {
            consumer,
            stage,
            service_ns,
            backlog_ns,
            pressure,
            backlogged_share,
        });
    }

    /// A stage that names no owner belongs to whatever comes next in its task.
    fn assign_owners(&mut self) {
        let mut next: Option<(usize, Component)> = None;
        for stage in self.stages.iter_mut().rev() {
            let name = stage.id.base_name();
            let in_source_task = stage.segment == 0;
            let following = next
                .filter(|&(segment, _)| segment == stage.segment)
                .map(|(_, owner)| owner);
            stage.owner = match Component::of_name(name) {
                owner @ (Component::Source | Component::Transform | Component::Sink) => owner,
                Component::Checkpoint | Component::FlowControl if in_source_task => {
                    Component::Source
                }
                // The gap after SOURCE_EMIT is the wait for the checkpoint lock.
                _ if in_source_task && matches!(name, "dispatch" | "enqueue") => Component::Source,
                _ if in_source_task => following.unwrap_or(Component::Source),
                _ if name == "enqueue" => Component::Transform,
                _ => following.unwrap_or(Component::Sink),
            };
            next = Some((stage.segment, stage.owner));
        }
    }

    pub fn work(&self) -> impl Iterator<Item = &Stage> {
        self.stages.iter().filter(|stage| !stage.is_wait)
    }

    pub fn work_in(&self, segment: usize) -> impl Iterator<Item = &Stage> {
        let around = self.stages[self.around(segment)].iter();
        around.filter(move |stage| stage.segment == segment && !stage.is_wait)
    }

    pub fn stage(&self, id: StageId) -> Option<&Stage> {
        self.stages.iter().find(|stage| stage.id == id)
    }

    /// The component's work stage that takes the most time.
    pub fn heaviest_of(&self, component: Component) -> Option<StageId> {
        heaviest(self.work().filter(|stage| stage.owner == component)).map(|stage| stage.id)
    }

    pub fn queue_before(&self, segment: usize) -> Option<&Queue> {
        let position = self
            .queues
            .binary_search_by_key(&segment, |queue| queue.consumer);
        position.ok().map(|position| &self.queues[position])
    }

    /// The stage of a task that the queue before it waits for. `suspect` is one that is known to have slowed down.
    pub fn culprit<'a>(&'a self, segment: usize, suspect: Option<&'a Stage>) -> Option<&'a Stage> {
        let sink = heaviest(
            self.work_in(segment)
                .filter(|stage| stage.owner == Component::Sink),
        );
        let queue = self.queue_before(segment);
        let is_chronic = queue.is_some_and(|queue| queue.pressure == Pressure::Chronic);
        let hides_work = queue.is_some_and(|queue| {
            queue.stage.latency.p50_ns as f64 > IMPOSSIBLE_BACKLOG_ROWS * queue.service_ns
        });
        match suspect.filter(|stage| stage.segment == segment) {
            Some(stage) if !stage.is_wait => Some(stage),
            // A stall between rows is a flush or a checkpoint, and those are the sink's.
            Some(_) if sink.is_some() && !is_chronic => sink,
            _ if hides_work && sink.is_some_and(Stage::only_buffers) => sink,
            _ => heaviest(self.work_in(segment)),
        }
    }

    /// The queue at which the pressure on `queue` ends: the last of an unbroken line that is as backed up as it is.
    pub fn pressure_source<'a>(&'a self, queue: &'a Queue) -> &'a Queue {
        let next = self
            .queues
            .partition_point(|other| other.consumer <= queue.consumer);
        self.queues[next..]
            .iter()
            .take_while(|later| later.pressure >= queue.pressure.max(Pressure::Partial))
            .last()
            .unwrap_or(queue)
    }

    /// Of the waits that are for this segment, directly or through other queues.
    pub fn wait_for_ns(&self, segment: usize) -> f64 {
        self.waits_for_segments_ns
            .get(segment)
            .copied()
            .unwrap_or(0.0)
    }

    fn sum_waits_by_segment(&self) -> Vec<f64> {
        let mut sums_ns = vec![0.0; self.segment_starts.len()];
        for wait in self.stages.iter().filter(|stage| stage.is_wait) {
            let queue = self.queue_before(wait.segment);
            let segment = queue.map_or(wait.segment, |queue| self.pressure_source(queue).consumer);
            sums_ns[segment] += wait.sum_ns;
        }
        sums_ns
    }

    /// The latency that follows from this much work in a stage: itself, and its part of the wait for its task.
    pub fn latency_caused_by(&self, stage: &Stage, work_ns: f64) -> f64 {
        let wait_ns = if stage.is_wait {
            0.0
        } else {
            self.wait_for_ns(stage.segment)
        };
        let all_work_ns = sum_ns(self.work_in(stage.segment));
        work_ns * (1.0 + wait_ns / all_work_ns.max(1.0))
    }

    /// What an ordinary record spends in all its work stages: the yardstick for whether a slowdown matters.
    pub fn usual_work_ns(&self) -> f64 {
        self.usual_work_ns
    }

    fn sum_usual_work_ns(&self) -> f64 {
        let usual = |stage: &Stage| {
            stage
                .latency
                .mean_ns
                .min((stage.latency.p50_ns + self.clock.tick_ns() / 2) as f64)
        };
        self.work().map(usual).sum()
    }

    /// Shorter waits are the cost of waking a thread, or lost in the clock's rounding.
    pub fn least_notable_ns(&self) -> f64 {
        MILLISECOND_NS.max(2 * self.clock.tick_ns()) as f64
    }
}

/// Where a stage lies in a record.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place {
    segment: usize,
    is_wait: bool,
}

/// For each stage, the place that most of these records have it in.
fn usual_places<'a>(records: impl Iterator<Item = &'a KeptRecord>) -> Map<StageId, Place> {
    // One record can be the longest in each of thousands of stages. It is walked once, and has that many votes.
    let mut weighted = Map::<*const KeptRecord, (&KeptRecord, u32)>::default();
    for record in records {
        weighted.entry(record).or_insert((record, 0)).1 += 1;
    }
    let mut votes: Map<(StageId, Place), u32> = Map::default();
    for (record, weight) in weighted.into_values() {
        let mut segment = 0;
        let mut in_queue = false;
        let mut is_handed_over = false;
        for (index, step) in record.timeline.stamps().iter().enumerate() {
            let leaves_queue = step.kind == StampKind::QUEUE_OUT;
            // Between the two ends of a queue, only a gap that a stamp closes, such as serialization, is work.
            let is_wait = leaves_queue || (in_queue && !step.stage().base_name().ends_with("_end"));
            let waits_in_sink = is_handed_over && step.kind == StampKind::SINK_WRITE_START;
            is_handed_over |= step.kind.is_final();
            if index > 0 {
                let place = Place {
                    segment: segment + usize::from(is_wait),
                    is_wait: is_wait || waits_in_sink,
                };
                *votes.entry((step.stage(), place)).or_default() += weight;
            }
            segment += usize::from(leaves_queue);
            in_queue = (in_queue || step.kind == StampKind::QUEUE_IN) && !leaves_queue;
        }
    }
    // The place with the most votes comes last, and so replaces the stage's others.
    votes.sort_by(|(_, one_place), one, (_, other_place), other| {
        (one, one_place).cmp(&(other, other_place))
    });
    votes.into_keys().collect()
}
