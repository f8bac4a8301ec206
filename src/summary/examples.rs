//! The best few records by some score.

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::ops::Deref;
use std::sync::Arc;

use crate::model::{KeptRecord, Merge, Record};

/// A record that is offered to several lists. Those that take it share one copy: a record of a thousand stages may be
/// among the longest of each.
pub struct Candidate<'a> {
    record: &'a Record<'a>,
    copy: OnceCell<Arc<KeptRecord>>,
}

impl<'a> Candidate<'a> {
    #[inline]
    pub fn new(record: &'a Record<'a>) -> Self {
        Self {
            record,
            copy: OnceCell::new(),
        }
    }

    fn copy(&self) -> Arc<KeptRecord> {
        self.copy
            .get_or_init(|| Arc::new(self.record.keep()))
            .clone()
    }

    /// Reuses the allocations of one that no other list holds.
    fn copy_over(&self, evicted: &mut Arc<KeptRecord>) {
        if self.copy.get().is_none()
            && let Some(unshared) = Arc::get_mut(evicted)
        {
            unshared.overwrite(self.record);
            self.copy.get_or_init(|| evicted.clone());
        } else {
            *evicted = self.copy();
        }
    }
}

impl<'a> Deref for Candidate<'a> {
    type Target = Record<'a>;

    #[inline]
    fn deref(&self) -> &Record<'a> {
        self.record
    }
}

/// Keeps the `LIMIT` records with the highest scores, or fewer once [`limit_to`](Self::limit_to) says so.
#[derive(Clone, Debug)]
pub struct Examples<const LIMIT: usize> {
    /// The worst is on top.
    heap: BinaryHeap<Scored>,
    limit: usize,
    /// No lower score can get in. Nearly every record is turned away by this one comparison.
    threshold: u64,
    /// Nor can a record with just that score that starts later than this. On a coarse clock, many have it.
    threshold_start_ns: u64,
}

impl<const LIMIT: usize> Default for Examples<LIMIT> {
    fn default() -> Self {
        Self {
            heap: BinaryHeap::new(),
            limit: LIMIT,
            threshold: 0,
            threshold_start_ns: u64::MAX,
        }
    }
}

impl<const LIMIT: usize> Examples<LIMIT> {
    pub fn limited_to(limit: usize) -> Self {
        Self {
            limit: limit.min(LIMIT),
            ..Self::default()
        }
    }

    /// The best first.
    pub fn records(&self) -> impl Iterator<Item = &KeptRecord> + use<'_, LIMIT> {
        self.ranked().into_iter().map(|(_, record)| record)
    }

    pub fn in_any_order(&self) -> impl Iterator<Item = &KeptRecord> {
        self.heap.iter().map(|scored| &*scored.record)
    }

    /// With their scores, in any order.
    pub fn scored(&self) -> impl Iterator<Item = (u64, &KeptRecord)> {
        self.heap
            .iter()
            .map(|scored| (scored.score, &*scored.record))
    }

    #[inline]
    pub fn offer(&mut self, score: u64, record: &Record<'_>) {
        self.offer_shared(score, &Candidate::new(record));
    }

    #[inline]
    pub fn offer_shared(&mut self, score: u64, record: &Candidate<'_>) {
        if score >= self.threshold
            && (score > self.threshold || record.timeline.start_ns() <= self.threshold_start_ns)
        {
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
        if let Some(score) = score {
            self.offer(score, record);
        }
    }

    pub fn threshold(&self) -> u64 {
        self.threshold
    }

    #[cold]
    #[inline(never)]
    fn consider(&mut self, score: u64, record: &Candidate<'_>) {
        let start_ns = record.timeline.start_ns();
        if self.heap.len() < self.limit {
            if self.limit == 1 {
                // There is a list of one for every table and window, and a vector would make room for four.
                self.heap.reserve_exact(1);
            }
            self.heap.push(Scored {
                score,
                start_ns,
                record: record.copy(),
            });
        } else if let Some(mut worst) = self.heap.peek_mut()
            && (score > worst.score
                || score == worst.score
                    && record.tie_break() < worst.record.as_record().tie_break())
        {
            worst.score = score;
            worst.start_ns = start_ns;
            record.copy_over(&mut worst.record);
        }
        self.raise_threshold();
    }

    fn raise_threshold(&mut self) {
        if self.heap.len() >= self.limit {
            // With a limit of 0 there is no worst, and nothing gets in.
            let worst = self.heap.peek();
            self.threshold = worst.map_or(u64::MAX, |worst| worst.score);
            self.threshold_start_ns = worst.map_or(0, |worst| worst.start_ns);
        }
    }

    pub fn limit_to(&mut self, limit: usize) {
        self.limit = self.limit.min(limit);
        if self.heap.len() > self.limit {
            let mut all = std::mem::take(&mut self.heap).into_vec();
            all.select_nth_unstable(self.limit);
            all.truncate(self.limit);
            self.heap = all.into();
        }
        self.heap.shrink_to_fit();
        self.raise_threshold();
    }

    /// With their scores, the best first.
    pub fn ranked(&self) -> Vec<(u64, &KeptRecord)> {
        let mut ranked: Vec<&Scored> = self.heap.iter().collect();
        ranked.sort_unstable();
        ranked
            .into_iter()
            .map(|scored| (scored.score, &*scored.record))
            .collect()
    }
}

impl<const LIMIT: usize> Merge for Examples<LIMIT> {
    fn merge(&mut self, other: &Self) {
        self.limit_to(other.limit);
        for scored in &other.heap {
            let candidate = Candidate {
                record: &scored.record.as_record(),
                copy: scored.record.clone().into(),
            };
            self.offer_shared(scored.score, &candidate);
        }
    }
}

/// The better of two is the lesser.
#[derive(Clone, Debug)]
struct Scored {
    score: u64,
    /// The record's, which settles most ties without a look at it.
    start_ns: u64,
    record: Arc<KeptRecord>,
}

impl Ord for Scored {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank()
            .cmp(&other.rank())
            .then_with(|| self.cmp_records(other))
    }
}

impl Scored {
    /// One number, so that ties on a coarse clock do not make the comparison unpredictable.
    #[inline(always)]
    fn rank(&self) -> u128 {
        u128::from(!self.score) << 64 | u128::from(self.start_ns)
    }

    #[cold]
    fn cmp_records(&self, other: &Self) -> Ordering {
        self.record
            .as_record()
            .tie_break()
            .cmp(&other.record.as_record().tie_break())
    }
}

impl PartialOrd for Scored {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    /// The heap asks only this, and a plain comparison takes half the instructions of an ordering.
    #[inline(always)]
    fn le(&self, other: &Self) -> bool {
        if self.rank() == other.rank() {
            self.cmp_records(other).is_le()
        } else {
            self.rank() < other.rank()
        }
    }
}

impl PartialEq for Scored {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Scored {}
