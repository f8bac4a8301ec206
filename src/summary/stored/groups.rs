//! The saved forms of a job's tables, tasks and windows.

use std::fmt::Display;
use std::hash::Hash;

use serde::{Deserialize, Serialize};

use super::array::stored_as_array;
use super::checks::{self, Loaded};
use super::parts::{ByStage, StoredHistogram, StoredMoments, load_stages};
use super::records::{FileNames, JobSources, StoredExamples};
use crate::summary::{Group, Groups, Outcomes, Window};

#[derive(Serialize, Deserialize)]
pub struct StoredGroups<S> {
    cutoff: Option<u64>,
    groups: Vec<(S, StoredGroup)>,
}

impl<S> StoredGroups<S> {
    pub fn of<K: Hash + Ord + Display + Clone>(
        groups: &Groups<K>,
        store_key: impl Fn(&K) -> S,
        files: &mut FileNames,
    ) -> Self {
        Self {
            cutoff: groups.cutoff,
            groups: groups
                .sorted()
                .into_iter()
                .map(|(key, group)| (store_key(key), StoredGroup::of(group, files)))
                .collect(),
        }
    }

    pub fn only_key(&self) -> Option<&S> {
        match &self.groups[..] {
            [(key, _)] => Some(key),
            _ => None,
        }
    }

    pub fn load<K: Hash + Eq>(
        self,
        load_key: impl Fn(S) -> K,
        sources: JobSources<'_>,
    ) -> Loaded<Groups<K>> {
        let mut loaded = Groups {
            cutoff: self.cutoff,
            ..Groups::default()
        };
        for (key, group) in self.groups {
            loaded.groups.insert(load_key(key), group.load(sources)?);
        }
        Ok(loaded)
    }
}

#[derive(Serialize, Deserialize)]
struct StoredGroup {
    outcomes: Outcomes,
    end_to_end: StoredHistogram,
    stages: ByStage<StoredMoments>,
    slowest: StoredExamples,
}

impl StoredGroup {
    fn of(group: &Group, files: &mut FileNames) -> Self {
        Self {
            outcomes: group.outcomes,
            end_to_end: StoredHistogram::of(&group.end_to_end),
            stages: StoredMoments::of_stages(&group.stages),
            slowest: StoredExamples::of(&group.slowest, files),
        }
    }

    fn load(self, sources: JobSources<'_>) -> Loaded<Group> {
        let end_to_end = self.end_to_end.load()?;
        let stages = load_stages(self.stages, StoredMoments::load)?;
        checks::count(self.outcomes.records)?;
        Ok(Group {
            outcomes: self.outcomes,
            end_to_end,
            stages,
            slowest: self.slowest.load(sources)?,
        })
    }
}

stored_as_array! {
    pub struct StoredWindow {
        end_to_end: StoredHistogram,
        slowest: StoredExamples,
    }
}

impl StoredWindow {
    pub fn of(window: &Window, files: &mut FileNames) -> Self {
        Self {
            end_to_end: StoredHistogram::of(&window.end_to_end),
            slowest: StoredExamples::of(&window.slowest, files),
        }
    }

    pub fn load(self, sources: JobSources<'_>) -> Loaded<Window> {
        Ok(Window {
            end_to_end: self.end_to_end.load()?,
            slowest: self.slowest.load(sources)?,
        })
    }
}
