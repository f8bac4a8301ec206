//! The saved forms of the longest stage times: those of each stage, and that of each recent second.

use super::array::stored_as_array;
use super::checks::{self, Loaded};
use super::records::{FileNames, JobSources, StoredExamples};
use crate::model::{SECOND_NS, StageId, TaskId};
use crate::summary::recent::Second;
use crate::summary::{Extremes, Peak, Recent};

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

impl StoredExtremes {
    pub fn of(extremes: &Extremes, scale: TimeScale, files: &mut FileNames) -> Self {
        Self {
            cutoff_ns: extremes.cutoff_ns,
            peaks: extremes
                .peaks()
                .iter()
                .map(|peak| StoredPeak::of(peak, scale))
                .collect(),
            records: StoredExamples::of(&extremes.records, files),
        }
    }

    pub fn load(self, scale: TimeScale, sources: JobSources<'_>) -> Loaded<Extremes> {
        let mut extremes = Extremes::default();
        extremes.cut_at(self.cutoff_ns);
        for peak in self.peaks {
            extremes.add_peak(peak.load(scale)?);
        }
        extremes.records = self.records.load(sources)?;
        Ok(extremes)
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
