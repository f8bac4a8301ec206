//! The saved form of one job.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::array::stored_as_array;
use super::checks::{self, LoadError, Loaded, MOST_RECORDS};
use super::groups::{StoredGroups, StoredWindow};
use super::parts::{ByStage, StoredHistogram, StoredMoments, StoredSeries, by_stage, load_stages};
use super::peaks::{
    LongRecords, StoredExtremes, StoredSecond, TimeScale, load_extremes, load_recent, store_recent,
};
use super::records::{FileNames, JobSources, StoredExamples};
use crate::model::{Kind, Merge, StageId, StampKind, TaskId};
use crate::summary::profile::StageProfile;
use crate::summary::{Detail, JobSummary, Outcomes, Profile};

#[derive(Serialize, Deserialize)]
pub struct StoredJob {
    outcomes: Outcomes,
    tick_ns: u64,
    first_start_ns: u64,
    last_start_ns: u64,
    /// Each stamp's name, and how often it occurs.
    stamps: Vec<(String, u64)>,
    end_to_end: StoredHistogram,
    stages: ByStage<StoredStage>,
    /// The sums in the order of the buckets of `end_to_end`, in ticks.
    bands: ByStage<Vec<u64>>,
    tables: StoredGroups<String>,
    tasks: StoredGroups<i64>,
    windows: StoredSeries<StoredWindow>,
    stage_windows: StoredSeries<ByStage<StoredMoments>>,
    recent: Vec<StoredSecond>,
    extremes: ByStage<StoredExtremes>,
    slowest: StoredExamples,
    sample: StoredExamples,
    errors: StoredExamples,
    stepped_back: StoredExamples,
    /// The kind's own part, unless the records are rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    section: Option<Box<RawValue>>,
    /// The own part of a job of rows. Older summaries have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    progress: Option<Box<RawValue>>,
}

impl StoredJob {
    /// Files are numbered as they are met, so the order of the fields here decides the bytes.
    pub fn of(job: &JobSummary, files: &mut FileNames) -> Self {
        let profile = &job.profile;
        let scale = TimeScale {
            origin_ns: job.first_start_ns,
            tick_ns: job.clock.tick_ns(),
        };
        let mut long_records = LongRecords::default();
        let mut stored = Self {
            outcomes: job.outcomes,
            tick_ns: scale.tick_ns,
            first_start_ns: job.first_start_ns,
            last_start_ns: job.last_start_ns,
            stamps: job
                .stamps
                .sorted()
                .into_iter()
                .map(|(kind, count)| (kind.name().to_owned(), count))
                .collect(),
            end_to_end: StoredHistogram::of(&profile.end_to_end),
            stages: by_stage(&profile.stages, |id, stage| {
                occurs(id, profile).then(|| StoredStage::of(stage))
            }),
            bands: store_bands(profile, scale.tick_ns),
            tables: StoredGroups::of(&job.by_group, CompactString::to_string, files),
            tasks: StoredGroups::of(&job.by_task, |task| task.0, files),
            windows: StoredSeries::of(&job.windows, |window| StoredWindow::of(window, files)),
            stage_windows: StoredSeries::of(&job.stage_windows, StoredMoments::of_stages),
            recent: store_recent(&job.recent, scale.tick_ns),
            extremes: by_stage(&job.extremes, |id, extremes| {
                occurs(id, profile)
                    .then(|| StoredExtremes::of(extremes, scale, &mut long_records, files))
            }),
            slowest: StoredExamples::of(&job.slowest, files),
            sample: StoredExamples::of(&job.sample, files),
            errors: StoredExamples::of(&job.errors, files),
            stepped_back: StoredExamples::of(&job.stepped_back, files),
            section: None,
            progress: None,
        };
        if job.kind == Kind::Rows {
            stored.progress = job.own.save(job, files);
        } else {
            stored.section = job.own.save(job, files);
        }
        stored
    }

    pub fn records(&self) -> u64 {
        self.outcomes.records
    }

    pub fn only_group(&self) -> Option<&str> {
        self.tables.only_key().map(String::as_str)
    }

    pub fn load(self, detail: Detail, sources: JobSources<'_>) -> Loaded<JobSummary> {
        let mut job = JobSummary::new(sources.kind, sources.summarizer, detail);
        job.clock = checks::clock(self.tick_ns)?;
        job.outcomes = self.outcomes;
        job.first_start_ns = self.first_start_ns;
        job.last_start_ns = self.last_start_ns;
        for (name, count) in self.stamps {
            *job.stamps.count_of(StampKind::named(&name)) += checks::count(count)?;
        }
        job.profile.end_to_end = self.end_to_end.load()?;
        check_totals(&job)?;

        job.profile.stages = load_stages(self.stages, StoredStage::load)?;
        load_bands(self.bands, self.tick_ns, &mut job.profile);
        job.by_group = self.tables.load(CompactString::from, sources)?;
        job.by_task = self.tasks.load(TaskId, sources)?;
        self.windows
            .load_into(&mut job.windows, |window| window.load(sources))?;
        self.stage_windows
            .load_into(&mut job.stage_windows, |stages| {
                load_stages(stages, StoredMoments::load)
            })?;

        let scale = TimeScale {
            origin_ns: self.first_start_ns,
            tick_ns: self.tick_ns,
        };
        load_recent(self.recent, self.tick_ns, &mut job.recent)?;
        job.extremes = load_extremes(self.extremes, scale, sources)?;

        job.sample.merge(&self.sample.load(sources)?);
        job.slowest = self.slowest.load(sources)?;
        job.errors = self.errors.load(sources)?;
        job.stepped_back = self.stepped_back.load(sources)?;
        if let Some(own) = self.progress.or(self.section) {
            sources.summarizer.load_part(&own, &mut job, sources)?;
        }
        Ok(job)
    }
}

fn check_totals(job: &JobSummary) -> Loaded<()> {
    let is_sound = (1..=MOST_RECORDS).contains(&job.outcomes.records)
        && job.profile.end_to_end.count() <= job.outcomes.records
        && job.first_start_ns <= checks::time_ns(job.last_start_ns)?;
    if !is_sound {
        return Err(LoadError::InconsistentJob);
    }
    Ok(())
}

fn occurs(id: StageId, profile: &Profile) -> bool {
    let stage = profile.stages.get(id);
    stage.is_some_and(|stage| stage.durations.count() > 0)
}

fn store_bands(profile: &Profile, tick_ns: u64) -> ByStage<Vec<u64>> {
    let mut bands: Vec<_> = profile.bands.iter().collect();
    bands.sort_unstable_by_key(|&(bucket, _)| bucket);
    by_stage(&profile.stages, |id, _| {
        let sums = bands.iter().map(|(_, band)| band.sum_ns(id) / tick_ns);
        occurs(id, profile).then(|| sums.collect())
    })
}

/// The bands and their numbers of records are the buckets of the profile's `end_to_end`, which is loaded first.
fn load_bands(stored: ByStage<Vec<u64>>, tick_ns: u64, profile: &mut Profile) {
    let mut buckets: Vec<_> = profile.end_to_end.buckets().collect();
    buckets.sort_unstable();
    for &(bucket, records) in &buckets {
        profile.bands.entry(bucket).records = records;
    }
    for (name, sums) in stored {
        let stage = StageId::parse(&name);
        for (&(bucket, _), ticks) in buckets.iter().zip(sums) {
            if ticks > 0 {
                *profile.bands.entry(bucket).stage_sums_ns.entry(stage) =
                    ticks.saturating_mul(tick_ns);
            }
        }
    }
}

stored_as_array! {
    struct StoredStage {
        position: usize,
        durations: StoredHistogram,
    }
}

impl StoredStage {
    fn of(stage: &StageProfile) -> Self {
        Self {
            position: stage.position,
            durations: StoredHistogram::of(&stage.durations),
        }
    }

    fn load(self) -> Loaded<StageProfile> {
        Ok(StageProfile {
            position: self.position,
            durations: self.durations.load()?,
        })
    }
}

/// A kind whose records have measures saves them in its own part.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct StoredMeasures(ByStage<StoredHistogram>);

impl StoredMeasures {
    pub fn of(profile: &Profile) -> Self {
        Self(by_stage(&profile.measures, |_, durations| {
            (durations.count() > 0).then(|| StoredHistogram::of(durations))
        }))
    }

    pub fn load_into(self, profile: &mut Profile) -> Loaded<()> {
        profile.measures = load_stages(self.0, StoredHistogram::load)?;
        Ok(())
    }
}
