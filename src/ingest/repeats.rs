//! Makes a row that is read twice count once: from a copy of its file, or from lines that were delivered again.
//!
//! Remembering every row would cost the scan memory and time. So a first pass only keeps [`Sightings`], a bounded sample
//! in which a repeat shows. If one does, a second pass reads on one thread, in order, through [`Once`].
//!
//! On a coarse clock, the lines of a split row can be identical too, and all count. They are told apart by being neighbours.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::RangeInclusive;
use std::sync::Arc;

use foldhash::HashSet;
use foldhash::fast::FixedState;

use crate::model::{Clock, Map, Record, Source, TaskId, TraceId};
use crate::summary::sampling_hash;

/// With fewer records than this, every repeat shows. With more, at least half as many are sampled.
const MOST_SIGHTINGS: usize = 1 << 15;
/// Other lanes can put so many lines between two of one split row.
const MOST_LINES_BETWEEN: u64 = 64;
/// Of a split row's distinct marks, only so many of the latest are searched.
const MOST_MARKS_OF_A_ROW: usize = 64;

/// The same for a record and its copies. The upper half is that of its hash in a summary's sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mark(u64);

impl Mark {
    pub fn of(record: &Record<'_>) -> Self {
        Self::with_hash(sampling_hash(record), record)
    }

    fn with_hash(hash: u64, record: &Record<'_>) -> Self {
        let details = (
            record.job_name(),
            record.group,
            record.timeline.latency_ns(),
        );
        Self(hash ^ (FixedState::default().hash_one(details) >> 32))
    }

    /// Whether a sample of the hashes above `threshold` would have it.
    pub fn is_above(self, threshold: u64) -> bool {
        threshold == 0 || self.0 >> 32 > threshold >> 32
    }
}

/// A row, and the file that it is being read from.
struct Visit {
    row: (TraceId, u64),
    source: Arc<Source>,
}

impl Visit {
    /// Returns whether the record may be another piece of the row that it was at.
    fn move_to(visit: &mut Option<Self>, record: &Record<'_>) -> bool {
        let row = (record.trace_id, record.timeline.start_ns());
        let source = &record.origin.source;
        let is_same = match visit {
            Some(visit) if Arc::ptr_eq(&visit.source, source) => {
                std::mem::replace(&mut visit.row, row) == row
            }
            _ => {
                let source = source.clone();
                let left = visit.replace(Self { row, source });
                left.is_some_and(|left| left.row == row && left.may_go_on_in(record))
            }
        };
        is_same && record.timeline.clock != Clock::Nanosecond
    }

    /// A producer begins its next file at any line.
    fn may_go_on_in(&self, record: &Record<'_>) -> bool {
        let [one, next] = [&self.source, &record.origin.source].map(|source| {
            let (directory, name) = source.name().rsplit_once("traces-")?;
            Some((directory, name.split('.').next()))
        });
        one.zip(next)
            .is_some_and(|(one, next)| one.0 == next.0 && one.1 != next.1)
    }
}

/// The records with the highest hashes. A copy has its original's hash, so the two are in it together or not at all.
#[derive(Default)]
pub struct Sightings {
    marks: Vec<Mark>,
    /// Its lower half is 0.
    threshold: u64,
    visit: Option<Visit>,
    /// How many of the last marks are of that visit.
    marks_of_visit: usize,
    starts_ns: Option<RangeInclusive<u64>>,
}

impl Sightings {
    #[inline(always)]
    pub fn note(&mut self, record: &Record<'_>) {
        let hash = sampling_hash(record);
        if hash >= self.threshold {
            self.keep(hash, record);
        }
    }

    #[inline(never)]
    fn keep(&mut self, hash: u64, record: &Record<'_>) {
        let mark = Mark::with_hash(hash, record);
        if !Visit::move_to(&mut self.visit, record) {
            self.marks_of_visit = 0;
            self.note_start(record.timeline.start_ns());
        }
        let mut of_visit = self
            .marks
            .iter()
            .rev()
            .take(self.marks_of_visit.min(MOST_MARKS_OF_A_ROW));
        if !of_visit.any(|&known| known == mark) {
            self.marks.push(mark);
            self.marks_of_visit += 1;
            self.thin();
        }
    }

    fn note_start(&mut self, start_ns: u64) {
        let known = self.starts_ns.take().unwrap_or(start_ns..=start_ns);
        self.starts_ns = Some(start_ns.min(*known.start())..=start_ns.max(*known.end()));
    }

    /// A part never halves its share more often than the whole would, so the result does not depend on the threads.
    fn thin(&mut self) {
        while self.marks.len() >= MOST_SIGHTINGS {
            if self.threshold.leading_ones() == 32 {
                // They are all of a few rows, whose repeats show in any two.
                return self.marks.truncate(MOST_SIGHTINGS / 2);
            }
            self.raise_threshold(self.threshold >> 1 | 1 << 63);
        }
    }

    fn raise_threshold(&mut self, threshold: u64) {
        self.threshold = self.threshold.max(threshold);
        self.marks.retain(|mark| mark.0 >= self.threshold);
    }

    pub fn absorb(&mut self, other: Self) {
        self.marks.extend(other.marks);
        self.raise_threshold(other.threshold);
        self.thin();
        if let Some(starts_ns) = other.starts_ns {
            self.note_start(*starts_ns.start());
            self.note_start(*starts_ns.end());
        }
    }

    pub fn settle(self) -> Sighted {
        let marks = HashSet::from_iter(self.marks.iter().copied());
        Sighted {
            has_repeats: marks.len() < self.marks.len(),
            marks,
            threshold: self.threshold,
            starts_ns: self.starts_ns,
        }
    }
}

pub struct Sighted {
    pub has_repeats: bool,
    pub marks: HashSet<Mark>,
    pub threshold: u64,
    pub starts_ns: Option<RangeInclusive<u64>>,
}

/// Remembers every row. It has to be given the lines of each file in their order.
#[derive(Default)]
pub struct Once {
    /// The hash of all of each record, plus how many identical neighbours came before it.
    seen: HashSet<u64>,
    sinks: Map<TaskId, Neighbours>,
    records: u64,
}

/// The records of the row that a sink task had last.
#[derive(Default)]
struct Neighbours {
    visit: Option<Visit>,
    counts: Map<u64, u64>,
    /// The number of the latest, among all records.
    latest: u64,
}

impl Once {
    pub fn is_new(&mut self, record: &Record<'_>) -> bool {
        self.records += 1;
        let neighbours = self.sinks.entry(record.task).or_default();
        let lines_between =
            self.records - std::mem::replace(&mut neighbours.latest, self.records) - 1;
        if !Visit::move_to(&mut neighbours.visit, record) || lines_between > MOST_LINES_BETWEEN {
            neighbours.counts.clear();
        }
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        Mark::of(record).hash(&mut hasher);
        for stamp in record.timeline.stamps() {
            (stamp.kind, stamp.task, stamp.time_ns).hash(&mut hasher);
        }
        let hash = hasher.finish();
        let count = neighbours.counts.entry(hash).or_default();
        *count += 1;
        self.seen.insert(hash.wrapping_add(*count))
    }
}
