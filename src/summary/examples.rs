//! The best few records by some score.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use crate::model::{KeptRecord, Merge, Record};

/// Keeps the `LIMIT` records with the highest scores, or fewer once [`limit_to`](Self::limit_to) says so.
#[derive(Clone, Debug)]
pub struct Examples<const LIMIT: usize> {
    /// The worst is on top.
    heap: BinaryHeap<Scored>,
    limit: usize,
    /// No lower score can get in. Nearly every record is turned away by this one comparison.
    threshold: u64,
}

impl<const LIMIT: usize> Default for Examples<LIMIT> {
    fn default() -> Self {
        Self { heap: BinaryHeap::new(), limit: LIMIT, threshold: 0 }
    }
}

impl<const LIMIT: usize> Examples<LIMIT> {
    pub fn limited_to(limit: usize) -> Self {
        Self { limit: limit.min(LIMIT), ..Self::default() }
    }

    /// The best first.
    pub fn records(&self) -> impl Iterator<Item = &KeptRecord> + use<'_, LIMIT> {
        self.ranked().into_iter().map(|(_, record)| record)
    }

    #[inline]
    pub fn offer(&mut self, score: u64, record: &Record<'_>) {
        if score >= self.threshold {
            self.consider(score, record);
        }
    }

    pub fn len(&self) -> usize {
        self.heap.len()
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn offer_if(&mut self, score: Option<u64>, record: &Record<'_>) {
        score.into_iter().for_each(|score| self.offer(score, record));
    }

    pub fn threshold(&self) -> u64 {
        self.threshold
    }

    #[cold]
    #[inline(never)]
    fn consider(&mut self, score: u64, record: &Record<'_>) {
        if self.heap.len() < self.limit {
            if self.limit == 1 {
                // There is a list of one for every table and window, and a vector would make room for four.
                self.heap.reserve_exact(1);
            }
            self.heap.push(Scored { score, record: Box::new(record.keep()) });
        } else if let Some(mut worst) = self.heap.peek_mut()
            && (Reverse(score), record.tie_break()) < (Reverse(worst.score), worst.record.as_record().tie_break())
        {
            worst.score = score;
            worst.record.overwrite(record);
        }
        self.raise_threshold();
    }

    fn raise_threshold(&mut self) {
        if self.heap.len() >= self.limit {
            self.threshold = self.heap.peek().map_or(u64::MAX, |worst| worst.score);
        }
    }

    pub fn limit_to(&mut self, limit: usize) {
        self.limit = self.limit.min(limit);
        while self.heap.len() > self.limit {
            self.heap.pop();
        }
        self.heap.shrink_to(self.limit);
        self.raise_threshold();
    }

    /// With their scores, the best first.
    pub fn ranked(&self) -> Vec<(u64, &KeptRecord)> {
        let mut ranked: Vec<&Scored> = self.heap.iter().collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|scored| (scored.score, &*scored.record)).collect()
    }
}

impl<const LIMIT: usize> Merge for Examples<LIMIT> {
    fn merge(&mut self, other: &Self) {
        self.limit_to(other.limit);
        for scored in &other.heap {
            self.offer(scored.score, &scored.record.as_record());
        }
    }
}

/// The better of two is the lesser.
#[derive(Clone, Debug)]
struct Scored {
    score: u64,
    /// Boxed, so that the heap moves and compares small things.
    record: Box<KeptRecord>,
}

impl Ord for Scored {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_record = || self.record.as_record().tie_break().cmp(&other.record.as_record().tie_break());
        other.score.cmp(&self.score).then_with(by_record)
    }
}

impl PartialOrd for Scored {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Scored {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Scored {}
