//! From a row's stamps to its stages. `docs/reference.md` gives the rules.
//!
//! A row that goes to several sinks carries its siblings' stamps. They are dropped only if its own sink task stamped it.
//! Of several `QUEUE_IN` in a row by one task, the first stays. Equal times keep their recorded order.

use super::{Step, Timeline};
use crate::model::{Clock, Outcome, StageId, StampKind, TaskId};

/// About a record's stamps as they were given, before any were dropped.
pub struct Stamped {
    pub earliest_ns: u64,
    pub latest_ns: u64,
    /// Whether the timeline can be [restamped](Timeline::restamp).
    pub is_plain: bool,
}

impl Timeline {
    #[inline]
    pub fn clear(&mut self) {
        self.steps.clear();
    }

    #[inline(always)]
    pub fn stamp(&mut self, kind: StampKind, task: TaskId, time_ns: u64) {
        self.steps.push(Step {
            kind,
            task,
            time_ns,
            duration_ns: 0,
            stage: StageId {
                name: kind.stage,
                occurrence: 1,
            },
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
        let mut previous_ns = 0;
        let mut left = self.steps.len();
        for step in &mut self.steps {
            left -= 1;
            let (task, time_ns) = next(step.kind, left == 0)?;
            step.task = task;
            step.time_ns = time_ns;
            step.duration_ns = time_ns.checked_sub(previous_ns)?;
            previous_ns = time_ns;
            if is_taken_by_other(step, sink_task) {
                return None;
            }
        }
        let first = self.steps.first_mut()?;
        first.duration_ns = 0;
        self.start_ns = first.time_ns;
        self.total_ns = previous_ns - first.time_ns;
        self.clock = self.clock_of_stamps();
        Some(())
    }

    /// Nearly every path is plain: a final stamp, no name twice, no queue that another task took from, and no step back.
    /// It declines any other.
    #[inline(always)]
    fn measure_plain_path(&mut self, sink_task: TaskId) -> Option<Stamped> {
        let [first, stages @ ..] = &mut self.steps[..] else {
            return None;
        };
        let outcome = stages
            .iter()
            .rev()
            .find_map(|step| Outcome::ended_by(step.kind))?;
        if is_taken_by_other(first, sink_task) {
            return None;
        }
        let start_ns = first.time_ns;
        let mut end_ns = start_ns;
        let mut names_seen = name_bit(first.kind);
        for step in stages {
            step.duration_ns = step.time_ns.checked_sub(end_ns)?;
            let name = name_bit(step.kind);
            if names_seen & name != 0 || is_taken_by_other(step, sink_task) {
                return None;
            }
            end_ns = step.time_ns;
            names_seen |= name;
        }
        self.start_ns = start_ns;
        self.total_ns = end_ns - start_ns;
        self.step_back_ns = 0;
        self.outcome = outcome;
        self.clock = self.clock_of_stamps();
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
        let earliest_ns = times_ns.clone().min().unwrap_or(u64::MAX);
        let latest_ns = times_ns.max().unwrap_or(0);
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
        self.number_repeated_stages();
    }

    fn number_repeated_stages(&mut self) {
        for index in 1..self.steps.len() {
            let name = self.steps[index].stage.name;
            let same_name = self.steps[1..index]
                .iter()
                .rfind(|earlier| earlier.stage.name == name);
            self.steps[index].stage.occurrence =
                same_name.map_or(1, |earlier| earlier.stage.occurrence + 1);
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
        self.start_ns = self.steps.first().map_or(0, |step| step.time_ns);
        self.total_ns = 0;
        self.step_back_ns = 0;
        let mut previous_ns = self.start_ns;
        for step in &mut self.steps {
            step.duration_ns = step.time_ns.saturating_sub(previous_ns);
            self.total_ns = self.total_ns.wrapping_add(step.duration_ns);
            let step_back_ns = previous_ns.saturating_sub(step.time_ns);
            self.step_back_ns = self.step_back_ns.max(step_back_ns);
            previous_ns = step.time_ns;
        }
        self.outcome = self
            .steps
            .iter()
            .rev()
            .find_map(|step| Outcome::ended_by(step.kind))
            .unwrap_or_default();
        self.clock = self.clock_of_stamps();
    }

    #[inline(always)]
    fn clock_of_stamps(&self) -> Clock {
        Clock::of(self.steps.iter().map(|step| step.time_ns))
    }
}

/// Whether another task than the record's sink took it from a queue here.
#[inline(always)]
fn is_taken_by_other(step: &Step, sink_task: TaskId) -> bool {
    step.kind == StampKind::QUEUE_OUT && step.task != sink_task
}

/// One bit for each stage's name, modulo 64. Two names that share a bit only cost the slower way.
#[inline(always)]
fn name_bit(kind: StampKind) -> u64 {
    1 << (kind.stage.0 % 64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::MILLISECOND_NS;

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
        assert_eq!(timeline.latency_ns(), Some(9_000_000));
        assert_eq!(timeline.step_back_ns, 42_000_000);
    }

    #[test]
    fn one_stamp_has_no_latency_and_is_truncated() {
        let timeline = check(&[(1, 1, 3)], "");
        assert_eq!(timeline.latency_ns(), None);
        assert_eq!(timeline.outcome, Outcome::Truncated);
    }
}
