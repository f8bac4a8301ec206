//! How often each stamp occurs.

use crate::model::{CATALOG, Map, Merge, StampKind, Timeline};

#[derive(Clone, Debug)]
pub struct StampCounts {
    of_catalog: [u64; CATALOG.len()],
    others: Map<StampKind, u64>,
}

impl Default for StampCounts {
    fn default() -> Self {
        Self {
            of_catalog: [0; CATALOG.len()],
            others: Map::default(),
        }
    }
}

impl StampCounts {
    #[inline]
    pub fn add(&mut self, timeline: &Timeline) {
        for stamp in timeline.stamps() {
            *self.count_of(stamp.kind) += 1;
        }
    }

    #[inline(always)]
    pub(super) fn count_of(&mut self, kind: StampKind) -> &mut u64 {
        match self.of_catalog.get_mut(kind.catalog_index()) {
            Some(count) => count,
            None => self.others.entry(kind).or_default(),
        }
    }

    /// The stamps that occur: those of the catalog in its order, then the rest by name.
    pub fn sorted(&self) -> Vec<(StampKind, u64)> {
        let all = (0..CATALOG.len())
            .map(StampKind::at)
            .zip(self.of_catalog)
            .chain(self.others.iter().map(|(&kind, &count)| (kind, count)));
        let mut counts: Vec<_> = all.filter(|&(_, count)| count > 0).collect();
        counts.sort_by_key(|(kind, _)| {
            let place_in_catalog = kind.code().map_or(usize::MAX, |_| kind.catalog_index());
            (place_in_catalog, kind.name())
        });
        counts
    }
}

impl Merge for StampCounts {
    fn merge(&mut self, other: &Self) {
        for (kind, count) in other.sorted() {
            *self.count_of(kind) += count;
        }
    }
}
