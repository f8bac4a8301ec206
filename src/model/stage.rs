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
    pub fn as_basic(self) -> Option<BasicStage> {
        self.basic_index().map(BasicStage)
    }

    /// Where it stands among the others of a [`PerStage`], if those are the agent's.
    #[inline]
    fn likely_place(self) -> usize {
        static PLACES: [u8; 128] = {
            let (mut places, mut place) = ([0; 128], 0);
            while place < StampKind::AGENTS_STAGES.len() {
                places[StampKind::AGENTS_STAGES[place].0 as usize] = place as u8;
                place += 1;
            }
            places
        };
        PLACES[self.name.0 as usize % PLACES.len()].into()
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

/// A value for each stage. The five stages that nearly every record has need neither a search nor an allocation, and
/// those that the agent adds need no search.
#[derive(Clone, Debug, Default)]
pub struct PerStage<T> {
    basic: [T; BASIC_STAGES.len()],
    others: Vec<(StageId, T)>,
}

/// What finds a stage's value in a [`PerStage`].
pub trait StageKey: Copy {
    fn entry_in<T: Default>(self, values: &mut PerStage<T>) -> &mut T;
}

/// A stage that is known to be basic. Code that looks one stage up in many places asks that once, and not in each.
#[derive(Clone, Copy)]
pub struct BasicStage(usize);

impl StageKey for BasicStage {
    #[inline(always)]
    fn entry_in<T: Default>(self, values: &mut PerStage<T>) -> &mut T {
        &mut values.basic[self.0]
    }
}

impl StageKey for StageId {
    #[inline(always)]
    fn entry_in<T: Default>(self, values: &mut PerStage<T>) -> &mut T {
        match self.as_basic() {
            Some(basic) => basic.entry_in(values),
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
        self.basic.iter_mut().chain(others)
    }

    #[inline(always)]
    fn other_entry(&mut self, stage: StageId) -> &mut T {
        let place = stage.likely_place();
        if self
            .others
            .get(place)
            .is_some_and(|(other, _)| other.search_key() == stage.search_key())
        {
            return &mut self.others[place].1;
        }
        self.search_or_insert(stage)
    }

    #[cold]
    #[inline(never)]
    fn search_or_insert(&mut self, stage: StageId) -> &mut T {
        let index = self.find(stage).unwrap_or_else(|index| {
            if self.others.len() == 4 {
                // The agent's would leave a quarter of a doubled vector empty.
                self.others
                    .reserve_exact(StampKind::AGENTS_STAGES.len() - 4);
            }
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

    /// A basic stage that never occurred has its default value.
    pub fn get(&self, stage: StageId) -> Option<&T> {
        match stage.basic_index() {
            Some(index) => Some(&self.basic[index]),
            None => self.find(stage).ok().map(|index| &self.others[index].1),
        }
    }

    /// In no fixed order, and including the basic stages that never occurred.
    pub fn iter(&self) -> impl Iterator<Item = (StageId, &T)> {
        let basic = (0..).zip(&self.basic).map(|(index, value)| {
            let stage = StageId {
                name: Symbol(index),
                occurrence: 1,
            };
            (stage, value)
        });
        basic.chain(self.others.iter().map(|(stage, value)| (*stage, value)))
    }
}

impl<T: Merge + Default> Merge for PerStage<T> {
    #[inline(always)]
    fn merge(&mut self, other: &Self) {
        for (own, value) in self.basic.iter_mut().zip(&other.basic) {
            own.merge(value);
        }
        for (stage, value) in &other.others {
            self.other_entry(*stage).merge(value);
        }
    }
}
