//! From a record's stamps to its stages. `docs/input.md` gives the rules and their reasons.

use std::sync::Arc;

use super::{
    Anatomy, Batch, Kind, MICROSECOND_NS, MILLISECOND_NS, StageId, StampKind, TaskId, Trace,
};

/// A stamp, and the stage that it ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub kind: StampKind,
    pub task: TaskId,
    /// Since the Unix epoch.
    pub time_ns: u64,
    /// Since the stamp before; 0 for the first stamp and where the clock stepped back.
    pub duration_ns: u64,
    occurrence: u32,
}

impl Step {
    #[inline]
    pub fn stage(&self) -> StageId {
        StageId {
            name: self.kind.stage,
            occurrence: self.occurrence,
        }
    }

    /// When the stage began.
    #[inline]
    pub fn start_ns(&self) -> u64 {
        self.time_ns - self.duration_ns
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    Written,
    Routed,
    Dropped,
    /// No final sink stamp: the record was cut at the stamp limit.
    #[default]
    Truncated,
    /// These two are for records that are not rows.
    Completed,
    Failed,
}

impl Outcome {
    #[inline]
    fn ended_by(kind: StampKind) -> Option<Self> {
        match kind {
            StampKind::SINK_WRITE_DONE => Some(Self::Written),
            StampKind::SINK_ERROR_ROUTED => Some(Self::Routed),
            StampKind::SINK_ERROR_DROPPED => Some(Self::Dropped),
            _ => None,
        }
    }

    #[inline]
    pub fn is_error(self) -> bool {
        matches!(self, Self::Routed | Self::Dropped | Self::Failed)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Written => "written",
            Self::Routed => "error_routed",
            Self::Dropped => "error_dropped",
            Self::Truncated => "truncated",
            Self::Completed => "completed",
            Self::Failed => "failed",
        }
    }
}

/// The coarsest clock that could have produced a set of stamps. The finer of two is the lesser.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clock {
    Nanosecond,
    Microsecond,
    #[default]
    Millisecond,
}

impl Clock {
    #[inline(always)]
    fn of(steps: &[Step]) -> Self {
        let ticks_by = |tick_ns: u64| {
            steps
                .iter()
                .all(|step| step.time_ns.is_multiple_of(tick_ns))
        };
        match ticks_by(MILLISECOND_NS) {
            true => Self::Millisecond,
            false if ticks_by(MICROSECOND_NS) => Self::Microsecond,
            false => Self::Nanosecond,
        }
    }

    pub fn with_tick(tick_ns: u64) -> Option<Self> {
        [Self::Nanosecond, Self::Microsecond, Self::Millisecond]
            .into_iter()
            .find(|clock| clock.tick_ns() == tick_ns)
    }

    #[inline]
    pub fn tick_ns(self) -> u64 {
        match self {
            Self::Nanosecond => 1,
            Self::Microsecond => MICROSECOND_NS,
            Self::Millisecond => MILLISECOND_NS,
        }
    }
}

/// About a record's stamps as they were given, before any were dropped.
pub struct Stamped {
    pub earliest_ns: u64,
    pub latest_ns: u64,
    /// Whether the timeline can be [restamped](Timeline::restamp).
    pub is_plain: bool,
}

/// A record's path. A reader reuses one: [`clear`](Self::clear), [`stamp`](Self::stamp) each event, then
/// [`assemble`](Self::assemble).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timeline {
    steps: Vec<Step>,
    total_ns: u64,
    /// The largest amount by which a stamp precedes the one before it.
    pub step_back_ns: u64,
    pub outcome: Outcome,
    pub clock: Clock,
    pub anatomy: Option<Arc<Anatomy>>,
}

impl Timeline {
    /// Stages that are laid end to end. There is at least one, and no name comes twice.
    pub fn of_stages(
        start_ns: u64,
        stages: impl IntoIterator<Item = (StageId, u64)>,
        anatomy: Arc<Anatomy>,
    ) -> Self {
        let stages = stages.into_iter();
        let mut timeline = Self {
            steps: Vec::with_capacity(1 + stages.size_hint().0),
            ..Self::default()
        };
        timeline.stamp(StampKind::SOURCE_EMIT, TaskId::UNKNOWN, start_ns);
        let mut time_ns = start_ns;
        for (StageId { name, occurrence }, duration_ns) in stages {
            time_ns += duration_ns;
            timeline.steps.push(Step {
                kind: StampKind::ending(name),
                task: TaskId::UNKNOWN,
                time_ns,
                duration_ns,
                occurrence,
            });
        }
        timeline.measure_stages();
        timeline.anatomy = Some(anatomy);
        let has_failed = timeline
            .trace()
            .is_some_and(|trace| trace.first_failure().is_some());
        timeline.outcome = if has_failed {
            Outcome::Failed
        } else {
            Outcome::Completed
        };
        timeline
    }

    pub fn kind(&self) -> Kind {
        match self.anatomy.as_deref() {
            None => Kind::Staintrace,
            Some(Anatomy::Batch(_)) => Kind::Spark,
            Some(Anatomy::Trace(_)) => Kind::Otlp,
            Some(Anatomy::Run(_)) => Kind::Openlineage,
        }
    }

    pub fn batch(&self) -> Option<&Batch> {
        if let Anatomy::Batch(batch) = self.anatomy.as_deref()? {
            Some(batch)
        } else {
            None
        }
    }

    pub fn trace(&self) -> Option<&Trace> {
        if let Anatomy::Trace(trace) | Anatomy::Run(trace) = self.anatomy.as_deref()? {
            Some(trace)
        } else {
            None
        }
    }

    /// Of a stage, or of an operator's update, removal or commit.
    pub fn duration_ns(&self, stage: StageId) -> Option<u64> {
        let measured = || {
            self.batch()?
                .measures()
                .find(|&(measure, _)| measure == stage)
                .map(|(_, ns)| ns)
        };
        self.stage(stage)
            .map(|step| step.duration_ns)
            .or_else(measured)
    }

    #[inline]
    pub fn clear(&mut self) {
        self.steps.clear();
    }

    pub fn overwrite(&mut self, other: &Self) {
        let mut steps = std::mem::take(&mut self.steps);
        steps.clone_from(&other.steps);
        *self = Self {
            steps,
            anatomy: other.anatomy.clone(),
            ..*other
        };
    }

    #[inline(always)]
    pub fn stamp(&mut self, kind: StampKind, task: TaskId, time_ns: u64) {
        self.steps.push(Step {
            kind,
            task,
            time_ns,
            duration_ns: 0,
            occurrence: 1,
        });
    }

    #[inline]
    pub fn assemble(&mut self, sink_task: TaskId) -> Stamped {
        self.measure_plain_path(sink_task)
            .unwrap_or_else(|| self.assemble_any_path(sink_task))
    }

    /// Turns a plain path into that of another record with the same stamps. `next` gives each one's task and time, and
    /// is told which is the last. After `None`, the timeline has to be cleared.
    #[inline(always)]
    pub fn restamp(
        &mut self,
        sink_task: TaskId,
        mut next: impl FnMut(StampKind, bool) -> Option<(TaskId, u64)>,
    ) -> Option<()> {
        let (mut previous_ns, mut left) = (0, self.steps.len());
        for step in &mut self.steps {
            left -= 1;
            (step.task, step.time_ns) = next(step.kind, left == 0)?;
            step.duration_ns = step.time_ns.checked_sub(previous_ns)?;
            previous_ns = step.time_ns;
            if step.kind == StampKind::QUEUE_OUT && step.task != sink_task {
                return None;
            }
        }
        let first = self.steps.first_mut()?;
        (first.duration_ns, self.total_ns) = (0, previous_ns - first.time_ns);
        self.clock = Clock::of(&self.steps);
        Some(())
    }

    /// Nearly every path is plain: the emit first, a final stamp last, no name twice, no queue that another task took
    /// from, and no step back. It declines any other.
    #[inline(always)]
    fn measure_plain_path(&mut self, sink_task: TaskId) -> Option<Stamped> {
        let [first, stages @ ..] = &mut self.steps[..] else {
            return None;
        };
        let outcome = Outcome::ended_by(stages.last()?.kind)
            .filter(|_| first.kind == StampKind::SOURCE_EMIT)?;
        let (start_ns, mut end_ns) = (first.time_ns, first.time_ns);
        // One bit for each name, modulo 64. Two names that share a bit only cost the slower way.
        let mut names_seen = 1_u64 << (StampKind::SOURCE_EMIT.stage.0 % 64);
        for step in stages {
            step.duration_ns = step.time_ns.checked_sub(end_ns)?;
            let name = 1 << (step.kind.stage.0 % 64);
            if names_seen & name != 0 || step.kind == StampKind::QUEUE_OUT && step.task != sink_task
            {
                return None;
            }
            (end_ns, names_seen) = (step.time_ns, names_seen | name);
        }
        (self.total_ns, self.step_back_ns, self.outcome) = (end_ns - start_ns, 0, outcome);
        self.clock = Clock::of(&self.steps);
        Some(Stamped {
            earliest_ns: start_ns,
            latest_ns: end_ns,
            is_plain: true,
        })
    }

    #[cold]
    #[inline(never)]
    fn assemble_any_path(&mut self, sink_task: TaskId) -> Stamped {
        let times_ns = self.steps.iter().map(|step| step.time_ns);
        let (earliest_ns, latest_ns) = times_ns.fold((u64::MAX, 0), |(earliest, latest), ns| {
            (ns.min(earliest), ns.max(latest))
        });
        self.keep_own_path(sink_task);
        self.measure_as_it_is();
        Stamped {
            earliest_ns,
            latest_ns,
            is_plain: false,
        }
    }

    fn keep_own_path(&mut self, sink_task: TaskId) {
        let is_emit = |step: &Step| step.kind == StampKind::SOURCE_EMIT;
        if !self.steps.first().is_some_and(is_emit) && self.steps.iter().any(is_emit) {
            self.steps.sort_by_key(|step| step.time_ns);
        }
        self.remove_sibling_sinks(sink_task);
        self.steps.dedup_by(|next, first| {
            next.kind == StampKind::QUEUE_IN
                && first.kind == StampKind::QUEUE_IN
                && next.task == first.task
        });
    }

    /// For stamps that are already the record's own path.
    pub fn measure_as_it_is(&mut self) {
        self.measure_stages();
        self.steps.iter_mut().for_each(|step| step.occurrence = 1);
        for index in 2..self.steps.len() {
            let same_name = self.steps[1..index]
                .iter()
                .rfind(|other| other.kind.stage == self.steps[index].kind.stage);
            self.steps[index].occurrence = same_name.map_or(1, |other| other.occurrence + 1);
        }
    }

    /// Sinks that share a row also share its stamps. A sibling takes from a queue and puts into none.
    fn remove_sibling_sinks(&mut self, sink_task: TaskId) {
        if !self.steps.iter().any(|step| step.task == sink_task) {
            return;
        }
        let feeds_a_queue = |task| {
            self.steps
                .iter()
                .any(|step| step.kind == StampKind::QUEUE_IN && step.task == task)
        };
        let consumers = self
            .steps
            .iter()
            .filter(|step| step.kind == StampKind::QUEUE_OUT)
            .map(|step| step.task);
        let siblings: Vec<TaskId> = consumers
            .filter(|&task| task != sink_task && !feeds_a_queue(task))
            .collect();
        self.steps.retain(|step| !siblings.contains(&step.task));
    }

    fn measure_stages(&mut self) {
        let (mut previous_ns, mut total_ns, mut step_back_ns) = (self.start_ns(), 0_u64, 0);
        for step in &mut self.steps {
            step.duration_ns = step.time_ns.saturating_sub(previous_ns);
            step_back_ns = step_back_ns.max(previous_ns.saturating_sub(step.time_ns));
            (previous_ns, total_ns) = (step.time_ns, total_ns.wrapping_add(step.duration_ns));
        }
        (self.total_ns, self.step_back_ns) = (total_ns, step_back_ns);
        self.outcome = self
            .steps
            .iter()
            .rev()
            .find_map(|step| Outcome::ended_by(step.kind))
            .unwrap_or_default();
        self.clock = Clock::of(&self.steps);
    }

    #[inline]
    pub fn stamps(&self) -> &[Step] {
        &self.steps
    }

    /// Every stamp but the first, which ends no stage.
    #[inline]
    pub fn stages(&self) -> &[Step] {
        self.steps.get(1..).unwrap_or_default()
    }

    #[inline]
    pub fn start_ns(&self) -> u64 {
        self.steps.first().map_or(0, |step| step.time_ns)
    }

    pub fn stage(&self, stage: StageId) -> Option<&Step> {
        self.stages().iter().find(|step| step.stage() == stage)
    }

    /// The sum of the stages. One stamp gives no latency.
    #[inline]
    pub fn latency_ns(&self) -> Option<u64> {
        (self.steps.len() > 1).then_some(self.total_ns)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stamps are (code, task, ms). The sink task is 9.
    fn check(stamps: &[(i64, i64, u64)], expected: &str) -> Timeline {
        let mut timeline = Timeline::default();
        for &(code, task, ms) in stamps {
            let kind = StampKind::from_code(code)
                .unwrap_or_else(|| StampKind::unknown(&format!("STAGE_{code}")));
            timeline.stamp(kind, TaskId(task), ms * MILLISECOND_NS);
        }
        timeline.assemble(TaskId(9));
        let stages = timeline
            .stages()
            .iter()
            .map(|step| format!("{}={}", step.stage(), step.duration_ns / 1_000_000));
        assert_eq!(stages.collect::<Vec<_>>().join(" "), expected);
        timeline
    }

    #[test]
    fn tied_stamps_keep_their_recorded_order() {
        check(
            &[
                (1, 1, 5),
                (2, 1, 5),
                (3, 9, 5),
                (4, 9, 5),
                (5, 9, 5),
                (6, 9, 7),
            ],
            "enqueue=0 queue=0 dispatch=0 transform=0 sink=2",
        );
    }

    #[test]
    fn stamps_are_sorted_only_when_the_emit_is_out_of_place() {
        check(
            &[(6, 9, 9), (2, 1, 1), (1, 1, 0), (3, 9, 4)],
            "enqueue=1 queue=3 sink=5",
        );
        check(&[(3, 9, 4), (2, 1, 1), (6, 9, 9)], "enqueue=0 sink=8");
    }

    #[test]
    fn a_siblings_stamps_are_left_out() {
        let stamps = [
            (1, 1, 0),
            (2, 1, 1),
            (2, 1, 2),
            (3, 8, 5),
            (222, 8, 8),
            (3, 9, 40),
            (6, 9, 100),
        ];
        assert_eq!(
            check(&stamps, "enqueue=1 queue=39 sink=60").outcome,
            Outcome::Written
        );
    }

    #[test]
    fn nothing_is_a_sibling_when_the_sink_task_never_stamped() {
        check(
            &[(1, 1, 0), (2, 1, 1), (3, 8, 5), (6, 8, 8)],
            "enqueue=1 queue=4 sink=3",
        );
    }

    #[test]
    fn a_task_between_two_queues_is_on_the_path() {
        check(
            &[
                (1, 1, 0),
                (2, 1, 1),
                (3, 2, 3),
                (2, 2, 6),
                (3, 9, 10),
                (250, 9, 11),
                (221, 9, 16),
            ],
            "enqueue=1 queue=2 enqueue#2=3 queue#2=4 stage_250=1 sink=5",
        );
    }

    #[test]
    fn a_step_back_counts_as_zero() {
        let timeline = check(
            &[(1, 1, 100), (2, 1, 102), (3, 9, 60), (6, 9, 67)],
            "enqueue=2 queue=0 sink=7",
        );
        assert_eq!(
            (timeline.latency_ns(), timeline.step_back_ns),
            (Some(9_000_000), 42_000_000)
        );
    }

    #[test]
    fn one_stamp_has_no_latency_and_is_truncated() {
        let timeline = check(&[(1, 1, 3)], "");
        assert_eq!(
            (timeline.latency_ns(), timeline.outcome),
            (None, Outcome::Truncated)
        );
    }
}
