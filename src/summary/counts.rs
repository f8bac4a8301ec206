//! A count for each bucket that is in use.
//!
//! Every record adds to nine of these. A general hash table takes three times the instructions for that, and waits for
//! two cache lines where this waits for one.

/// A bucket's number sits in the low bits of its slot and its count in the rest. A free slot is 0.
const COUNT_SHIFT: u32 = u16::BITS;

#[derive(Clone, Debug, Default)]
pub struct Counts {
    /// Open addressing: a bucket is in the first slot from its home on that was free. Some always are.
    slots: Box<[u64]>,
    used: usize,
    /// Bucket 0 has no slot. On a millisecond clock, it gets about half of all durations.
    zeros: u64,
}

impl Counts {
    /// Multiplying by the golden ratio spreads neighbouring buckets evenly, so that few share a home.
    #[inline(always)]
    fn home(&self, bucket: u16) -> usize {
        let hash = u32::from(bucket).wrapping_mul(0x9e37_79b9);
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    /// `count` is not 0.
    #[inline(always)]
    pub fn add(&mut self, bucket: u16, count: u64) {
        if bucket == 0 {
            self.zeros += count;
            return;
        }
        match self.slots.get_mut(self.home(bucket)) {
            Some(slot) if *slot as u16 == bucket => *slot += count << COUNT_SHIFT,
            _ => self.search_and_add(bucket, count),
        }
    }

    #[inline(never)]
    fn search_and_add(&mut self, bucket: u16, count: u64) {
        if self.used * 3 >= self.slots.len() * 2 {
            self.reserve(self.used + self.used / 2);
        }
        let mut at = self.home(bucket);
        while self.slots[at] != 0 && self.slots[at] as u16 != bucket {
            at = if at + 1 == self.slots.len() {
                0
            } else {
                at + 1
            };
        }
        self.used += usize::from(self.slots[at] == 0);
        self.slots[at] = (self.slots[at] | u64::from(bucket)) + (count << COUNT_SHIFT);
    }

    #[cold]
    fn reserve(&mut self, buckets: usize) {
        let larger = Self {
            slots: vec![0; buckets * 3 / 2 + 5].into(),
            used: 0,
            zeros: 0,
        };
        let old = std::mem::replace(self, larger);
        self.add_each(&old);
    }

    pub fn add_all(&mut self, other: &Self) {
        // Slots come in the order of their homes, and would pile up at one end of a smaller table.
        if self.slots.len() < other.slots.len() {
            let smaller = std::mem::replace(self, other.clone());
            self.add_each(&smaller);
        } else {
            self.add_each(other);
        }
    }

    fn add_each(&mut self, other: &Self) {
        other
            .iter()
            .for_each(|(bucket, count)| self.add(bucket, count));
    }

    /// In no fixed order.
    pub fn iter(&self) -> impl Iterator<Item = (u16, u64)> {
        let in_slots = self
            .slots
            .iter()
            .map(|&slot| (slot as u16, slot >> COUNT_SHIFT));
        std::iter::once((0, self.zeros))
            .chain(in_slots)
            .filter(|&(_, count)| count > 0)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn counts_are_those_of_a_map(
            additions in prop::collection::vec((any::<u16>(), 0..16_u32, 1..1_000_u64), 0..2_000),
            in_first_part in 0..2_000_usize,
        ) {
            let mut parts = [Counts::default(), Counts::default()];
            let mut expected = BTreeMap::new();
            for (index, (bits, shift, count)) in additions.into_iter().enumerate() {
                parts[usize::from(index >= in_first_part)].add(bits >> shift, count);
                *expected.entry(bits >> shift).or_default() += count;
            }
            let [mut whole, other] = parts;
            whole.add_all(&other);
            let mut found = Vec::from_iter(whole.iter());
            found.sort_unstable();
            assert_eq!(found, Vec::from_iter(expected));
        }
    }
}
