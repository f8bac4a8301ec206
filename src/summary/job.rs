//! Everything that is kept about one job.

use xxhash_rust::xxh3::xxh3_64;

use super::{Examples, Groups, Histogram, Profile, Series};
use crate::model::{Clock, Merge, Outcome, PerStage, Record, TaskId, Timeline};

const SLOWEST_RECORDS: usize = 100;
const LONGEST_GAPS: usize = 20;
const SAMPLED_RECORDS: usize = 2_048;

/// How much is kept of each job. It shrinks as jobs are added, so that memory grows far more slowly than their number.
/// A part never has more jobs than the whole, so it never drops what the whole would keep.
#[derive(Clone, Copy, Debug)]
pub struct Detail {
    pub windows: usize,
    pub sampled_records: usize,
}

impl Detail {
    pub fn for_jobs(jobs: usize) -> Self {
        let share = |total: usize, least: usize, most: usize| (total / jobs.next_power_of_two()).clamp(least, most);
        Self { windows: share(16_384, 64, 256), sampled_records: share(8_192, 32, SAMPLED_RECORDS) }
    }
}

/// How many records there were, and how many of them were out of the ordinary.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcomes {
    pub records: u64,
    pub routed: u64,
    pub dropped: u64,
    pub truncated: u64,
    /// Records in which the clock stepped back.
    pub stepped_back: u64,
}

impl Outcomes {
    #[inline]
    pub fn add(&mut self, timeline: &Timeline) {
        self.records += 1;
        self.stepped_back += u64::from(timeline.step_back_ns > 0);
        match timeline.outcome {
            Outcome::Written => {}
            Outcome::Routed => self.routed += 1,
            Outcome::Dropped => self.dropped += 1,
            Outcome::Truncated => self.truncated += 1,
        }
    }

    pub fn errors(&self) -> u64 {
        self.routed + self.dropped
    }
}

impl Merge for Outcomes {
    fn merge(&mut self, other: &Self) {
        self.records += other.records;
        self.routed += other.routed;
        self.dropped += other.dropped;
        self.truncated += other.truncated;
        self.stepped_back += other.stepped_back;
    }
}

/// The records that started in one window of time.
#[derive(Clone, Debug, Default)]
pub struct Window {
    /// To within 3%.
    pub end_to_end: Histogram<5>,
}

impl Merge for Window {
    fn merge(&mut self, other: &Self) {
        self.end_to_end.merge(&other.end_to_end);
    }
}

#[derive(Clone, Debug)]
pub struct JobSummary {
    pub outcomes: Outcomes,
    pub clock: Clock,
    pub first_start_ns: u64,
    pub last_start_ns: u64,
    pub profile: Profile,
    pub tables: Groups<String>,
    pub tasks: Groups<TaskId>,
    pub windows: Series<Window>,
    pub slowest: Examples<SLOWEST_RECORDS>,
    /// Scored by the time in that stage.
    pub longest_gaps: PerStage<Examples<LONGEST_GAPS>>,
    /// Scored by a hash of the record, which makes it a uniform sample that merges.
    pub sample: Examples<SAMPLED_RECORDS>,
}

impl JobSummary {
    pub fn new(detail: Detail) -> Self {
        let mut sample = Examples::default();
        sample.limit_to(detail.sampled_records);
        Self {
            outcomes: Outcomes::default(),
            clock: Clock::default(),
            first_start_ns: u64::MAX,
            last_start_ns: 0,
            profile: Profile::default(),
            tables: Groups::default(),
            tasks: Groups::default(),
            windows: Series::new(detail.windows),
            slowest: Examples::default(),
            longest_gaps: PerStage::default(),
            sample,
        }
    }

    #[inline(never)]
    pub fn add(&mut self, record: &Record<'_>) {
        let (timeline, start_ns) = (record.timeline, record.timeline.start_ns());
        self.outcomes.add(timeline);
        self.clock = self.clock.min(timeline.clock);
        self.first_start_ns = self.first_start_ns.min(start_ns);
        self.last_start_ns = self.last_start_ns.max(start_ns);
        self.tables.add(record.table, record);
        self.tasks.add(&record.task, record);
        self.sample.offer(sampling_hash(record), record);
        let Some(latency_ns) = timeline.latency_ns() else { return };
        self.profile.add(timeline, latency_ns);
        self.windows.at(start_ns).end_to_end.record(latency_ns);
        self.slowest.offer(latency_ns, record);
        for step in timeline.stages() {
            self.longest_gaps.entry(step.stage()).offer_unless_zero(step.duration_ns, record);
        }
    }

    pub fn limit_to(&mut self, detail: Detail) {
        self.windows.limit_to(detail.windows);
        self.sample.limit_to(detail.sampled_records);
        self.tables.trim();
        self.tasks.trim();
    }
}

impl Merge for JobSummary {
    fn merge(&mut self, other: &Self) {
        self.outcomes.merge(&other.outcomes);
        self.clock = self.clock.min(other.clock);
        self.first_start_ns = self.first_start_ns.min(other.first_start_ns);
        self.last_start_ns = self.last_start_ns.max(other.last_start_ns);
        self.profile.merge(&other.profile);
        self.tables.merge(&other.tables);
        self.tasks.merge(&other.tasks);
        self.windows.merge(&other.windows);
        self.slowest.merge(&other.slowest);
        self.longest_gaps.merge(&other.longest_gaps);
        self.sample.merge(&other.sample);
    }
}

/// From the record's contents and not its place, so that rearranged files give the same sample.
#[inline]
fn sampling_hash(record: &Record<'_>) -> u64 {
    let id = record.trace_id.0;
    let words = [id as u64, (id >> 64) as u64, record.task.0 as u64, record.timeline.start_ns()];
    xxh3_64(words.map(u64::to_le_bytes).as_flattened())
}
