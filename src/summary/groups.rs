//! Figures by the records' group (such as a table) and by task, never by their product.

use std::fmt::Display;
use std::hash::Hash;

use compact_str::CompactString;
use indexmap::Equivalent;
use xxhash_rust::xxh3::xxh3_64;

use super::hints::{Hinted, Hints, scrambled};
use super::{Candidate, Examples, Histogram, Moments, Outcomes};
use crate::model::{Map, Merge, PerStage, TaskId, same_name};

/// For each job, of tables and of tasks.
pub const MAX_GROUPS: usize = 50_000;

#[derive(Clone, Debug, Default)]
pub struct Group {
    pub outcomes: Outcomes,
    /// Two significant digits.
    pub end_to_end: Histogram<7>,
    pub stages: PerStage<Moments>,
    pub slowest: Examples<1>,
}

impl Group {
    #[inline(always)]
    fn add(&mut self, record: &Candidate<'_>) {
        self.outcomes.add(record.timeline);
        if let Some(latency_ns) = record.timeline.latency_ns() {
            self.end_to_end.record(latency_ns);
            self.slowest.offer_shared(latency_ns, record);
        }
    }
}

impl Merge for Group {
    fn merge(&mut self, other: &Self) {
        self.outcomes.merge(&other.outcomes);
        self.end_to_end.merge(&other.end_to_end);
        self.stages.merge(&other.stages);
        self.slowest.merge(&other.slowest);
    }
}

/// Past the limit, the groups whose names have the smallest hashes stay. No order of reading changes which those are,
/// and each of them is complete.
#[derive(Clone, Debug)]
pub struct Groups<K, const LIMIT: usize = MAX_GROUPS> {
    pub(super) groups: Map<K, Group>,
    /// The smallest hash that was ever dropped.
    pub(super) cutoff: Option<u64>,
    pub(super) hints: Hints<256>,
}

/// Finds a group by its name without a call to `memcmp`.
#[derive(Clone, Copy, Hash)]
pub struct GroupName<'a>(pub &'a str);

impl Equivalent<CompactString> for GroupName<'_> {
    #[inline(always)]
    fn equivalent(&self, key: &CompactString) -> bool {
        same_name(self.0.as_bytes(), key.as_bytes())
    }
}

/// Names tend to differ at their ends.
impl Hinted for GroupName<'_> {
    #[inline(always)]
    fn hint_number(&self) -> usize {
        match self.0.as_bytes().last_chunk() {
            Some(&end) => scrambled(u64::from_be_bytes(end)),
            None => self.0.bytes().map(usize::from).sum(),
        }
    }
}

impl Hinted for TaskId {
    #[inline(always)]
    fn hint_number(&self) -> usize {
        scrambled(self.0.cast_unsigned())
    }
}

impl From<GroupName<'_>> for CompactString {
    fn from(name: GroupName<'_>) -> Self {
        name.0.into()
    }
}

impl<K, const LIMIT: usize> Default for Groups<K, LIMIT> {
    fn default() -> Self {
        Self {
            groups: Map::default(),
            cutoff: None,
            hints: Hints::default(),
        }
    }
}

fn stable_hash(key: &(impl Display + ?Sized)) -> u64 {
    xxh3_64(key.to_string().as_bytes())
}

impl<K: Hash + Ord + Display + Clone, const LIMIT: usize> Groups<K, LIMIT> {
    /// Adds all but the record's stages, and returns where they belong. `None` for a group that is past the limit.
    #[inline(always)]
    pub fn add<Q>(&mut self, key: Q, record: &Candidate<'_>) -> Option<&mut PerStage<Moments>>
    where
        Q: Hinted + Equivalent<K> + Into<K>,
    {
        let index = self
            .hints
            .index_in(&self.groups, &key)
            .or_else(|| self.open(key.into()))?;
        let group = &mut self.groups[index];
        group.add(record);
        Some(&mut group.stages)
    }

    #[cold]
    fn open(&mut self, key: K) -> Option<usize> {
        if self.groups.len() >= LIMIT + LIMIT / 4 {
            self.trim();
        }
        if self
            .cutoff
            .is_some_and(|cutoff| stable_hash(&key) >= cutoff)
        {
            return None;
        }
        let (index, _) = self.groups.insert_full(key, Group::default());
        Some(index)
    }

    pub fn trim(&mut self) {
        if self.groups.len() > LIMIT {
            let mut hashes: Vec<u64> = self.groups.keys().map(stable_hash).collect();
            let (_, first_dropped, _) = hashes.select_nth_unstable(LIMIT);
            self.cut_at(*first_dropped);
        }
    }

    fn cut_at(&mut self, hash: u64) {
        let cutoff = self.cutoff.map_or(hash, |earlier| earlier.min(hash));
        self.groups.retain(|key, _| stable_hash(key) < cutoff);
        self.cutoff = Some(cutoff);
    }

    pub fn get(&self, key: &K) -> Option<&Group> {
        self.groups.get(key)
    }

    pub fn len(&self) -> usize {
        self.groups.len()
    }

    /// Whether there were more groups than the limit.
    pub fn is_capped(&self) -> bool {
        self.cutoff.is_some()
    }

    /// By key.
    pub fn sorted(&self) -> Vec<(&K, &Group)> {
        let mut groups: Vec<_> = self.groups.iter().collect();
        groups.sort_unstable_by_key(|&(key, _)| key);
        groups
    }
}

impl<K: Hash + Ord + Display + Clone, const LIMIT: usize> Merge for Groups<K, LIMIT> {
    fn merge(&mut self, other: &Self) {
        for (key, group) in &other.groups {
            self.groups.entry(key.clone()).or_default().merge(group);
        }
        if let Some(cutoff) = other.cutoff.or(self.cutoff) {
            self.cut_at(cutoff);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::TaskId;
    use crate::testing::record_taking_ms;

    #[test]
    fn the_groups_kept_past_the_limit_are_complete_and_independent_of_order() {
        let record = record_taking_ms(5);
        let kept = |parts: usize, stride: i64| {
            let mut groups = vec![Groups::<TaskId, 8>::default(); parts];
            for index in 0..300 {
                groups[index as usize % parts].add(
                    TaskId(index * stride % 100),
                    &Candidate::new(&record.as_record()),
                );
            }
            let mut whole = Groups::<TaskId, 8>::default();
            groups.iter().for_each(|part| whole.merge(part));
            whole.trim();
            assert!(whole.is_capped());
            whole
                .sorted()
                .iter()
                .map(|(task, group)| (task.0, group.outcomes.records))
                .collect::<Vec<_>>()
        };
        let in_order = kept(1, 1);
        assert_eq!(
            in_order
                .iter()
                .map(|&(_, records)| records)
                .collect::<Vec<_>>(),
            [3; 8]
        );
        assert_eq!([kept(3, 7), kept(16, 99)], [in_order.clone(), in_order]);
    }
}
