//! The saved forms of the longest stage times: those of each stage, and that of each recent second.

use foldhash::HashSet;

use super::array::stored_as_array;
use super::checks::{self, Loaded};
use super::parts::ByStage;
use super::records::{FileNames, JobSources, StoredExamples};
use crate::model::{KeptRecord, PerStage, SECOND_NS, StageId, TaskId, TraceId};
use crate::summary::recent::Second;
use crate::summary::{Candidate, Extremes, Peak, Recent};

/// What saved times are counted from, and in.
#[derive(Clone, Copy)]
pub struct TimeScale {
    pub origin_ns: u64,
    pub tick_ns: u64,
}

stored_as_array! {
    struct StoredPeak {
        duration_ticks: i64,
        end_ticks: i64,
        task: i64,
    }
}

impl StoredPeak {
    fn of(peak: &Peak, scale: TimeScale) -> Self {
        Self {
            duration_ticks: (peak.duration_ns / scale.tick_ns) as i64,
            end_ticks: (peak.end_ns() as i64 - scale.origin_ns as i64) / scale.tick_ns as i64,
            task: peak.task.0,
        }
    }

    fn load(self, scale: TimeScale) -> Loaded<Peak> {
        let end_ns = checks::time_after(scale.origin_ns, self.end_ticks, scale.tick_ns)?;
        let duration_ns = checks::time_after(0, self.duration_ticks, scale.tick_ns)?;
        Ok(Peak::ending_at(end_ns, duration_ns, TaskId(self.task)))
    }
}

stored_as_array! {
    pub struct StoredExtremes {
        cutoff_ns: u64,
        /// Their ends count from the job's first start.
        peaks: Vec<StoredPeak>,
        records: StoredExamples,
    }
}

/// A record with more stages than this is saved under one of them alone, and offered to all when it is loaded. Under
/// each, it would take the square of its length.
const MOST_STAGES_OF_A_REPEATED_RECORD: usize = 32;

/// The records of many stages that have been saved or loaded.
#[derive(Default)]
pub struct LongRecords(HashSet<(TraceId, TaskId, u64, String, Option<u64>)>);

impl LongRecords {
    fn is_long(record: &KeptRecord) -> bool {
        record.timeline.stages().len() > MOST_STAGES_OF_A_REPEATED_RECORD
    }

    /// Returns whether it is new.
    fn insert(&mut self, record: &KeptRecord) -> bool {
        let KeptRecord {
            trace_id,
            task,
            timeline,
            origin,
            ..
        } = record;
        self.0.insert((
            *trace_id,
            *task,
            timeline.start_ns(),
            origin.file().to_owned(),
            origin.line(),
        ))
    }
}

impl StoredExtremes {
    pub fn of(
        extremes: &Extremes,
        scale: TimeScale,
        saved: &mut LongRecords,
        files: &mut FileNames,
    ) -> Self {
        let is_wanted = |record| !LongRecords::is_long(record) || saved.insert(record);
        Self {
            cutoff_ns: extremes.cutoff_ns,
            peaks: extremes
                .peaks()
                .iter()
                .map(|peak| StoredPeak::of(peak, scale))
                .collect(),
            records: StoredExamples::of_some(&extremes.records, is_wanted, files),
        }
    }
}

pub fn load_extremes(
    stored: ByStage<StoredExtremes>,
    scale: TimeScale,
    sources: JobSources<'_>,
) -> Loaded<PerStage<Extremes>> {
    let mut all = PerStage::<Extremes>::default();
    let mut loaded = LongRecords::default();
    for (name, stored) in stored {
        let stage = StageId::parse(&name);
        let extremes = all.entry(stage);
        extremes.cut_at(stored.cutoff_ns);
        for peak in stored.peaks {
            extremes.add_peak(peak.load(scale)?);
        }
        for scored in stored.records.load_each(sources) {
            let (score, record) = scored?;
            if !LongRecords::is_long(&record) {
                all.entry(stage).records.offer(score, &record.as_record());
            } else if loaded.insert(&record) {
                offer_to_each_stage(&Candidate::new(&record.as_record()), &mut all);
            }
        }
    }
    Ok(all)
}

fn offer_to_each_stage(record: &Candidate<'_>, all: &mut PerStage<Extremes>) {
    for step in record
        .timeline
        .stages()
        .iter()
        .filter(|step| step.duration_ns > 0)
    {
        all.entry(step.stage())
            .records
            .offer_shared(step.duration_ns, record);
    }
}

stored_as_array! {
    pub struct StoredSecond {
        /// From the second before.
        distance_s: u64,
        records: u64,
        longest_stage: String,
        /// Its end counts from the start of this second.
        peak: StoredPeak,
    }
}

pub fn store_recent(recent: &Recent, tick_ns: u64) -> Vec<StoredSecond> {
    let mut stored = Vec::new();
    let mut previous_s = 0;
    for (origin_ns, second) in recent.seconds() {
        let time_s = origin_ns / SECOND_NS;
        stored.push(StoredSecond {
            distance_s: time_s - previous_s,
            records: second.records,
            longest_stage: second.stage.to_string(),
            peak: StoredPeak::of(&second.peak, TimeScale { origin_ns, tick_ns }),
        });
        previous_s = time_s;
    }
    stored
}

pub fn load_recent(seconds: Vec<StoredSecond>, tick_ns: u64, recent: &mut Recent) -> Loaded<()> {
    let mut time_s = 0_u64;
    for stored in seconds {
        time_s = time_s.saturating_add(stored.distance_s);
        let origin_ns = checks::time_ns(time_s.saturating_mul(SECOND_NS))?;
        let second = Second {
            peak: stored.peak.load(TimeScale { origin_ns, tick_ns })?,
            records: checks::count(stored.records)?,
            stage: StageId::parse(&stored.longest_stage),
        };
        recent.add_second(time_s, &second);
    }
    Ok(())
}
