//! Tasks, and the workers that they run on.

use std::collections::HashMap;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId(pub i64);

/// What an engine's task id is made of.
#[derive(Debug, PartialEq, Eq)]
pub struct TaskParts {
    pub pipeline: i64,
    pub group: i64,
    /// 0 is the source with its fused transforms; each higher one consumes a queue.
    pub index: i64,
    /// Which of the parallel copies.
    pub subtask: i64,
}

impl TaskId {
    /// Stands in where the input names no task.
    pub const UNKNOWN: Self = Self(i64::MIN);
    pub const NETWORK: Self = Self(-1);

    pub fn text(self, buffer: &mut itoa::Buffer) -> &str {
        if self == Self::UNKNOWN {
            "unknown"
        } else {
            buffer.format(self.0)
        }
    }

    /// `None` for the ids of older engines and of other producers, which are shown as they are.
    pub fn parts(self) -> Option<TaskParts> {
        let field = |power: u32| self.0 / 10_i64.pow(power) % 10_000;
        let parts = TaskParts {
            pipeline: self.0 / 10_i64.pow(12),
            group: field(8),
            index: field(4),
            subtask: field(0),
        };
        // A task group holds a handful of tasks, so a high index marks a number that only happens to be this long.
        ((1..10_000).contains(&parts.pipeline) && parts.index < 100).then_some(parts)
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.text(&mut itoa::Buffer::new()))
    }
}

/// As text, since many readers of JSON would round such a number.
impl serde::Serialize for TaskId {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.text(&mut itoa::Buffer::new()))
    }
}

/// The worker of each task, by job: task ids repeat across jobs.
#[derive(Clone, Debug, Default)]
pub struct Workers(pub HashMap<String, HashMap<TaskId, String>>);

impl Workers {
    pub fn get(&self, job: &str, task: TaskId) -> Option<&str> {
        self.0.get(job)?.get(&task).map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_engines_ids_are_decoded() {
        assert_eq!(
            TaskId(2_000_300_010_007).parts(),
            Some(TaskParts {
                pipeline: 2,
                group: 3,
                index: 1,
                subtask: 7
            })
        );
        for other in [-1, 0, 50_001, 1_772_438_400_566, i64::MAX, i64::MIN] {
            assert_eq!(TaskId(other).parts(), None, "{other}");
        }
    }
}
