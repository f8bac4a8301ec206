//! Everything that is kept about one job.

use std::cmp::Ordering;

use compact_str::CompactString;
use xxhash_rust::xxh3::xxh3_64;

use super::groups::GroupName;
use super::stage_places::StagePlaces;
use super::{
    Candidate, Examples, Extremes, Groups, Histogram, Moments, Outcomes, OwnPart, Profile, Recent,
    Series, StampCounts, Summarizes,
};
use crate::model::{Clock, KeptRecord, Kind, Merge, PerStage, Record, TaskId};

pub const SLOWEST_RECORDS: usize = 100;
const SAMPLED_RECORDS: usize = 2_048;
const UNUSUAL_RECORDS: usize = 10;

/// How much is kept of each job. It shrinks as jobs are added, so that memory grows far more slowly than their number.
/// A part never has more jobs than the whole, so it never drops what the whole would keep.
#[derive(Clone, Copy, Debug)]
pub struct Detail {
    pub windows: usize,
    pub stage_windows: usize,
    pub recent_seconds: usize,
    pub sampled_records: usize,
}

impl Detail {
    pub fn for_jobs(jobs: usize) -> Self {
        let share = |total: usize, least: usize, most: usize| {
            (total / jobs.next_power_of_two()).clamp(least, most)
        };
        Self {
            windows: share(16_384, 64, 256),
            stage_windows: share(65_536, 128, 1_024),
            recent_seconds: share(262_144, 512, 4_096),
            sampled_records: share(4_096, 128, SAMPLED_RECORDS),
        }
    }
}

/// The records that started in one window of time.
#[derive(Clone, Debug, Default)]
pub struct Window {
    /// To within 3%.
    pub end_to_end: Histogram<5>,
    pub slowest: Examples<1>,
}

impl Merge for Window {
    fn merge(&mut self, other: &Self) {
        self.end_to_end.merge(&other.end_to_end);
        self.slowest.merge(&other.slowest);
    }
}

#[derive(Debug)]
pub struct JobSummary {
    pub kind: Kind,
    pub outcomes: Outcomes,
    pub clock: Clock,
    pub first_start_ns: u64,
    pub last_start_ns: u64,
    pub stamps: StampCounts,
    pub profile: Profile,
    pub by_group: Groups<CompactString>,
    pub by_task: Groups<TaskId>,
    pub windows: Series<Window>,
    /// By when the stage began, not the record: behind a backlog, the two can be minutes apart.
    pub stage_windows: Series<PerStage<Moments>>,
    pub recent: Recent,
    pub extremes: PerStage<Extremes>,
    pub slowest: Examples<SLOWEST_RECORDS>,
    /// Scored by a hash of the record, which makes it a uniform sample that merges.
    pub sample: Examples<SAMPLED_RECORDS>,
    /// Samples of the records that ended in an error, and of those in which the clock stepped back.
    pub errors: Examples<UNUSUAL_RECORDS>,
    pub stepped_back: Examples<UNUSUAL_RECORDS>,
    /// What only its kind keeps.
    pub own: Box<dyn OwnPart>,
}

impl JobSummary {
    pub fn new(kind: Kind, summarizer: &dyn Summarizes, detail: Detail) -> Self {
        Self {
            kind,
            outcomes: Outcomes::default(),
            clock: Clock::default(),
            first_start_ns: u64::MAX,
            last_start_ns: 0,
            stamps: StampCounts::default(),
            profile: Profile::default(),
            by_group: Groups::default(),
            by_task: Groups::default(),
            windows: Series::new(detail.windows),
            stage_windows: Series::new(detail.stage_windows),
            recent: Recent::new(detail.recent_seconds),
            extremes: PerStage::default(),
            slowest: Examples::default(),
            sample: Examples::limited_to(detail.sampled_records),
            errors: Examples::default(),
            stepped_back: Examples::default(),
            own: summarizer.new_part(detail),
        }
    }

    #[inline(never)]
    pub fn add(&mut self, record: &Record<'_>) {
        let timeline = record.timeline;
        let start_ns = timeline.start_ns();
        self.outcomes.add(timeline);
        if timeline.has_stamps() {
            self.stamps.add(timeline);
        } else {
            self.profile.add_measures(timeline);
        }
        self.own.add(record);
        self.clock = self.clock.min(timeline.clock);
        self.first_start_ns = self.first_start_ns.min(start_ns);
        self.last_start_ns = self.last_start_ns.max(start_ns);

        let record = &Candidate::new(record);
        let hash = sampling_hash(record);
        self.sample.offer_shared(hash, record);
        if timeline.outcome.is_error() {
            self.errors.offer_shared(hash, record);
        }
        if timeline.step_back_ns > 0 {
            self.stepped_back.offer_shared(hash, record);
        }

        let group = self.by_group.add(GroupName(record.group), record);
        let task = if timeline.has_stamps() {
            self.by_task.add(record.task, record)
        } else {
            None
        };
        let Some(latency_ns) = timeline.latency_ns() else {
            return;
        };
        self.slowest.offer_shared(latency_ns, record);
        self.recent.add(record, latency_ns);
        let window = self.windows.at(start_ns);
        window.end_to_end.record(latency_ns);
        window.slowest.offer_shared(latency_ns, record);
        let places = StagePlaces {
            profile: self.profile.add_latency(latency_ns),
            extremes: &mut self.extremes,
            group,
            task,
        };
        places.add_all(record, &mut self.stage_windows);
    }

    /// Every record that is kept, each once, in the order of their files and lines.
    pub fn kept_records(&self) -> Vec<&KeptRecord> {
        self.kept_records_where(|_| true)
    }

    pub fn kept_records_where(&self, is_wanted: impl Fn(&KeptRecord) -> bool) -> Vec<&KeptRecord> {
        let mut kept = Vec::new();
        let mut keep = |record| {
            if is_wanted(record) {
                kept.push(record);
            }
        };
        for group in self
            .by_group
            .groups
            .values()
            .chain(self.by_task.groups.values())
        {
            group.slowest.in_any_order().for_each(&mut keep);
        }
        for (_, window) in self.windows.windows() {
            window.slowest.in_any_order().for_each(&mut keep);
        }
        for (_, extremes) in self.extremes.iter() {
            extremes.records.in_any_order().for_each(&mut keep);
        }
        self.slowest.in_any_order().for_each(&mut keep);
        self.sample.in_any_order().for_each(&mut keep);
        self.errors.in_any_order().for_each(&mut keep);
        self.stepped_back.in_any_order().for_each(&mut keep);
        self.own.kept_records().into_iter().for_each(&mut keep);
        kept.sort_unstable_by(|one, other| by_place(one, other));
        kept.dedup_by(|next, first| std::ptr::eq(*next, *first) || next == first);
        kept
    }

    pub fn limit_to(&mut self, detail: Detail) {
        self.windows.limit_to(detail.windows);
        self.stage_windows.limit_to(detail.stage_windows);
        self.recent.limit_to(detail.recent_seconds);
        self.sample.limit_to(detail.sampled_records);
        self.own.limit_to(detail);
        self.by_group.trim();
        self.by_task.trim();
        self.slowest.limit_to(SLOWEST_RECORDS);
        // With thousands of small jobs, their room to grow adds up.
        self.profile.bands.shrink_to_fit();
        self.extremes.values_mut().for_each(Extremes::settle);
    }
}

impl Merge for JobSummary {
    fn merge(&mut self, other: &Self) {
        self.outcomes.merge(&other.outcomes);
        self.clock = self.clock.min(other.clock);
        self.first_start_ns = self.first_start_ns.min(other.first_start_ns);
        self.last_start_ns = self.last_start_ns.max(other.last_start_ns);
        self.stamps.merge(&other.stamps);
        self.profile.merge(&other.profile);
        self.by_group.merge(&other.by_group);
        self.by_task.merge(&other.by_task);
        self.windows.merge(&other.windows);
        self.stage_windows.merge(&other.stage_windows);
        self.recent.merge(&other.recent);
        self.extremes.merge(&other.extremes);
        self.slowest.merge(&other.slowest);
        self.sample.merge(&other.sample);
        self.errors.merge(&other.errors);
        self.stepped_back.merge(&other.stepped_back);
        self.own.merge(&*other.own);
    }
}

/// One line can hold many records, so their contents settle the rest.
fn by_place(one: &KeptRecord, other: &KeptRecord) -> Ordering {
    one.origin
        .cmp(&other.origin)
        .then(one.trace_id.cmp(&other.trace_id))
        .then(one.task.cmp(&other.task))
        .then(one.timeline.start_ns().cmp(&other.timeline.start_ns()))
        .then(one.latency_ns().cmp(&other.latency_ns()))
        .then_with(|| one.group.cmp(&other.group))
}

/// From the record's contents and not its place, so that rearranged files give the same sample.
#[inline]
pub fn sampling_hash(record: &Record<'_>) -> u64 {
    let id = record.trace_id.0;
    let words = [
        id as u64,
        (id >> 64) as u64,
        record.task.0 as u64,
        record.timeline.start_ns(),
    ];
    xxh3_64(words.map(u64::to_le_bytes).as_flattened())
}
