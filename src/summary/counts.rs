//! A count for each bucket that is in use.
//!
//! Every record adds to a dozen of these. A general hash table takes three times the instructions for that, and waits for
//! two cache lines where this waits for one.

/// A bucket's number sits in the low bits of its slot and its count in the rest. A free slot is 0.
const COUNT_SHIFT: u32 = u16::BITS;
/// Where it takes at most this many places for each bucket in use, every bucket in their range gets one. That spares the
/// search, whose branches cannot be predicted on a fine clock.
const MOST_PLACES_EACH: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Counts {
    /// The counts of the buckets from `first_in_range` on. Either this is empty or `slots` is.
    range: Box<[u32]>,
    first_in_range: u16,
    /// Open addressing: a bucket is in the first slot from its home on that was free. Some always are.
    slots: Box<[u64]>,
    used_slots: u32,
    /// Bucket 0 has no place. On a millisecond clock, it gets about half of all durations.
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
        let place = usize::from(bucket.wrapping_sub(self.first_in_range));
        if bucket == 0 {
            self.zeros += count;
        } else if let Some(known) = self.range.get_mut(place)
            && let Ok(sum) = u32::try_from(u64::from(*known) + count)
        {
            *known = sum;
        } else {
            match self.slots.get_mut(self.home(bucket)) {
                Some(slot) if *slot as u16 == bucket => *slot += count << COUNT_SHIFT,
                _ => self.search_and_add(bucket, count),
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, bucket: u16) -> u64 {
        match self
            .range
            .get(usize::from(bucket.wrapping_sub(self.first_in_range)))
        {
            _ if bucket == 0 => self.zeros,
            Some(&count) => count.into(),
            None if self.slots.is_empty() => 0,
            None => self.slots[self.slot_of(bucket)] >> COUNT_SHIFT,
        }
    }

    /// Its own, or the free one that it would take.
    #[inline(always)]
    fn slot_of(&self, bucket: u16) -> usize {
        let mut at = self.home(bucket);
        while self.slots[at] != 0 && self.slots[at] as u16 != bucket {
            at = if at + 1 == self.slots.len() {
                0
            } else {
                at + 1
            };
        }
        at
    }

    #[inline(never)]
    fn search_and_add(&mut self, bucket: u16, count: u64) {
        if self.used_slots as usize * 3 >= self.slots.len() * 2 {
            return self.make_room_and_add(bucket, count);
        }
        let at = self.slot_of(bucket);
        self.used_slots += u32::from(self.slots[at] == 0);
        self.slots[at] = (self.slots[at] | u64::from(bucket)) + (count << COUNT_SHIFT);
    }

    #[cold]
    fn make_room_and_add(&mut self, bucket: u16, count: u64) {
        let (mut lowest, mut highest, mut most, mut used) = (bucket, bucket, 0, 0);
        self.iter()
            .filter(|&(bucket, _)| bucket > 0)
            .for_each(|(bucket, count)| {
                (lowest, highest) = (lowest.min(bucket), highest.max(bucket));
                (most, used) = (most.max(count), used + 1);
            });
        // With room on both sides, so that it seldom has to grow.
        let room = (highest - lowest) / 8 + 16;
        let first = lowest.saturating_sub(room);
        let places = usize::from(highest.saturating_add(room) - first) + 1;
        let old = std::mem::take(self);
        if places <= MOST_PLACES_EACH * used && most + count <= u32::MAX.into() {
            self.range = vec![0; places].into();
            self.first_in_range = first;
        } else {
            self.slots = vec![0; used * 3 + 6].into();
        }
        self.add_each(&old);
        self.add(bucket, count);
    }

    pub fn add_all(&mut self, other: &Self) {
        // Slots come in the order of their homes, and would pile up at one end of a smaller table.
        if self.room() < other.room() {
            let smaller = std::mem::replace(self, other.clone());
            self.add_each(&smaller);
        } else {
            self.add_each(other);
        }
    }

    fn room(&self) -> usize {
        self.range.len() + self.slots.len()
    }

    fn add_each(&mut self, other: &Self) {
        other
            .iter()
            .for_each(|(bucket, count)| self.add(bucket, count));
    }

    /// In no fixed order.
    pub fn iter(&self) -> impl Iterator<Item = (u16, u64)> {
        let first = self.first_in_range;
        let in_range = self.range.iter().enumerate();
        let in_range =
            in_range.map(move |(place, &count)| (first + place as u16, u64::from(count)));
        let in_slots = self
            .slots
            .iter()
            .map(|&slot| (slot as u16, slot >> COUNT_SHIFT));
        std::iter::once((0, self.zeros))
            .chain(in_range)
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
            additions in prop::collection::vec((any::<u16>(), 0..16_u32, 1..1_000_u64), 0..6_000),
            in_first_part in 0..6_000_usize,
            fewest_shifts in 0..5_u32,
            count_shift in prop::sample::select(&[0, 0, 19, 24][..]),
        ) {
            let mut parts = [Counts::default(), Counts::default()];
            let mut expected = BTreeMap::new();
            for (index, (bits, shift, count)) in additions.into_iter().enumerate() {
                let (shift, count) = (shift.max(fewest_shifts), count << count_shift);
                parts[usize::from(index >= in_first_part)].add(bits >> shift, count);
                *expected.entry(bits >> shift).or_default() += count;
            }
            let [mut whole, other] = parts;
            whole.add_all(&other);
            assert!((0..=u16::MAX).all(|bucket| whole.get(bucket) == expected.get(&bucket).copied().unwrap_or(0)));
            let mut found = Vec::from_iter(whole.iter());
            found.sort_unstable();
            assert_eq!(found, Vec::from_iter(expected));
        }
    }
}
