//! Stage identities, and a container with one value for each stage.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::symbol::Symbol;
use super::{Merge, StampKind};

pub(super) const BASIC_STAGES: [&str; 5] = ["dispatch", "transform", "enqueue", "queue", "sink"];

/// The part of a pipeline that a stage belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Component {
    Source,
    Transform,
    Queue,
    Sink,
    Network,
    Checkpoint,
    FlowControl,
    Other,
}

impl Component {
    /// By the start of a stamp's or a stage's name.
    pub fn of_name(name: &str) -> Self {
        let known = [
            ("source", Self::Source),
            ("transform", Self::Transform),
            ("queue", Self::Queue),
            ("sink", Self::Sink),
            ("record", Self::Network),
            ("checkpoint", Self::Checkpoint),
            ("flow", Self::FlowControl),
        ];
        let first_word = name.split('_').next().unwrap_or(name);
        known
            .into_iter()
            .find(|(word, _)| word.eq_ignore_ascii_case(first_word))
            .map_or(Self::Other, |(_, component)| component)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Transform => "transform",
            Self::Queue => "queue",
            Self::Sink => "sink",
            Self::Network => "network",
            Self::Checkpoint => "checkpoint",
            Self::FlowControl => "flow control",
            Self::Other => "other",
        }
    }
}

/// A stage name and which occurrence of it within a record: `queue`, `queue#2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StageId {
    pub(super) name: Symbol,
    pub(super) occurrence: u32,
}

impl StageId {
    /// The inverse of its display form.
    pub fn parse(text: &str) -> Self {
        let (name, occurrence) = split_occurrence(text).unwrap_or((text, 1));
        Self {
            name: Symbol::intern(name),
            occurrence,
        }
    }

    pub fn occurrence(self) -> u32 {
        self.occurrence
    }

    /// The name without its occurrence.
    pub fn base_name(self) -> &'static str {
        self.name.as_str()
    }

    /// The position in [`BASIC_STAGES`], for the first occurrence of one of those.
    #[inline]
    pub fn basic_index(self) -> Option<usize> {
        let index = self.name.0 as usize;
        (self.occurrence == 1 && index < BASIC_STAGES.len()).then_some(index)
    }

    #[inline]
    pub fn as_common(self) -> Option<CommonStage> {
        static PLACES: [u8; 128] = {
            let (mut places, mut place) = ([u8::MAX; 128], 0);
            while place < COMMON_STAGES.len() {
                places[COMMON_STAGES[place].0 as usize] = place as u8;
                place += 1;
            }
            places
        };
        let place = usize::from(*PLACES.get(self.name.0 as usize)?);
        (self.occurrence == 1 && place < COMMON_STAGES.len()).then_some(CommonStage(place))
    }

    #[inline]
    fn search_key(self) -> u64 {
        u64::from(self.occurrence) << 32 | u64::from(self.name.0)
    }
}

/// `queue#2` as `queue` and 2. A number that a stage would not be displayed with is part of the name.
fn split_occurrence(text: &str) -> Option<(&str, u32)> {
    let (name, number) = text.rsplit_once('#')?;
    let occurrence = number.parse().ok()?;
    let is_as_displayed = occurrence > 1 && !number.starts_with(['0', '+']);
    is_as_displayed.then_some((name, occurrence))
}

impl Serialize for StageId {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.occurrence {
            1 => out.serialize_str(self.base_name()),
            _ => out.collect_str(self),
        }
    }
}

impl fmt::Display for StageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.occurrence {
            1 => f.write_str(self.base_name()),
            occurrence => write!(f, "{}#{occurrence}", self.base_name()),
        }
    }
}

/// The basic stages, and those that the agent's stamps end beside them.
const COMMON_STAGES: [Symbol; 11] = [
    Symbol(0),
    Symbol(1),
    Symbol(2),
    Symbol(3),
    Symbol(4),
    StampKind::SOURCE_EMIT.stage,
    StampKind::SOURCE_READ_END.stage,
    StampKind::SINK_WRITE_START.stage,
    StampKind::SINK_WRITE_END.stage,
    StampKind::FLOW_CONTROL_AUDIT_START.stage,
    StampKind::FLOW_CONTROL_AUDIT_END.stage,
];

/// A value for each stage. The common ones need neither a search nor an allocation.
#[derive(Clone, Debug, Default)]
pub struct PerStage<T> {
    common: [T; COMMON_STAGES.len()],
    others: Vec<(StageId, T)>,
}

/// What finds a stage's value in a [`PerStage`].
pub trait StageKey: Copy {
    fn entry_in<T: Default>(self, values: &mut PerStage<T>) -> &mut T;
}

/// A stage that is known to be common. Code that looks one stage up in many places asks that once, and not in each.
#[derive(Clone, Copy)]
pub struct CommonStage(usize);

impl StageKey for CommonStage {
    #[inline(always)]
    fn entry_in<T: Default>(self, values: &mut PerStage<T>) -> &mut T {
        &mut values.common[self.0]
    }
}

impl StageKey for StageId {
    #[inline(always)]
    fn entry_in<T: Default>(self, values: &mut PerStage<T>) -> &mut T {
        match self.as_common() {
            Some(common) => common.entry_in(values),
            None => values.other_entry(self),
        }
    }
}

impl<T: Default> PerStage<T> {
    #[inline(always)]
    pub fn entry(&mut self, stage: impl StageKey) -> &mut T {
        stage.entry_in(self)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        let others = self.others.iter_mut().map(|(_, value)| value);
        self.common.iter_mut().chain(others)
    }

    #[inline(never)]
    fn other_entry(&mut self, stage: StageId) -> &mut T {
        let index = self.find(stage).unwrap_or_else(|index| {
            self.others.insert(index, (stage, T::default()));
            index
        });
        &mut self.others[index].1
    }
}

impl<T> PerStage<T> {
    fn find(&self, stage: StageId) -> Result<usize, usize> {
        self.others
            .binary_search_by_key(&stage.search_key(), |(other, _)| other.search_key())
    }

    /// A common stage that never occurred has its default value.
    pub fn get(&self, stage: StageId) -> Option<&T> {
        match stage.as_common() {
            Some(CommonStage(place)) => Some(&self.common[place]),
            None => self.find(stage).ok().map(|index| &self.others[index].1),
        }
    }

    /// In no fixed order, and including the common stages that never occurred.
    pub fn iter(&self) -> impl Iterator<Item = (StageId, &T)> {
        let ids = COMMON_STAGES.iter().map(|&name| StageId {
            name,
            occurrence: 1,
        });
        ids.zip(&self.common)
            .chain(self.others.iter().map(|(stage, value)| (*stage, value)))
    }
}

impl<T: Merge + Default> Merge for PerStage<T> {
    #[inline(always)]
    fn merge(&mut self, other: &Self) {
        for (own, value) in self.common.iter_mut().zip(&other.common) {
            own.merge(value);
        }
        for (stage, value) in &other.others {
            self.other_entry(*stage).merge(value);
        }
    }
}
