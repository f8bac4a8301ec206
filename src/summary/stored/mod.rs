//! A summary as it is saved. This is a released format: add optional keys, or add a version and keep reading this one.
//!
//! Loading goes through the same merges as folding does, so a file cannot break the summary's invariants.

mod parts;
mod records;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Band, Bucket, Detail, Extremes, Fold, Group, JobSummary, OperatorTotals, Outcomes, Summary,
    Window,
};
use crate::kinds::seatunnel::StoredProgress;
use crate::model::{Clock, Context, Irregularities, Merge, StageId, StampKind, TaskId};
use parts::{ByStage, StoredHistogram, StoredMoments, StoredPeak, by_stage, load_stages};
pub use parts::{StoredSeries, count, time_ns};
use records::{Files, StoredExamples};

/// What makes a file unusable although it is valid JSON.
pub type Loaded<T> = Result<T, &'static str>;

#[derive(Serialize, Deserialize)]
pub struct StoredSummary {
    files: Vec<String>,
    jobs: BTreeMap<String, StoredJob>,
    #[serde(default, skip_serializing_if = "Context::is_empty")]
    context: Context,
}

#[derive(Serialize, Deserialize)]
struct StoredJob {
    outcomes: Outcomes,
    tick_ns: u64,
    first_start_ns: u64,
    last_start_ns: u64,
    stamps: Vec<(String, u64)>,
    end_to_end: StoredHistogram,
    /// Each with its position.
    stages: ByStage<(usize, StoredHistogram)>,
    /// The sums in the order of the buckets of `end_to_end`, in ticks.
    bands: ByStage<Vec<u64>>,
    tables: StoredGroups<String>,
    tasks: StoredGroups<i64>,
    windows: StoredSeries<(StoredHistogram, StoredExamples)>,
    stage_windows: StoredSeries<ByStage<StoredMoments>>,
    /// A second's distance from the one before, its records, and its longest stage.
    recent: Vec<(u64, u64, String, StoredPeak)>,
    /// The cutoff, the peaks and their records.
    extremes: ByStage<(u64, Vec<StoredPeak>, StoredExamples)>,
    slowest: StoredExamples,
    sample: StoredExamples,
    errors: StoredExamples,
    stepped_back: StoredExamples,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    section: Option<StoredSection>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    progress: Option<StoredProgress>,
}

#[derive(Serialize, Deserialize)]
struct StoredSection {
    latest: StoredExamples,
    firsts: StoredExamples,
    operators: BTreeMap<String, OperatorTotals>,
    irregularities: Irregularities,
    measures: ByStage<StoredHistogram>,
}

#[derive(Serialize, Deserialize)]
struct StoredGroups<K> {
    cutoff: Option<u64>,
    groups: Vec<(K, StoredGroup)>,
}

#[derive(Serialize, Deserialize)]
struct StoredGroup {
    outcomes: Outcomes,
    end_to_end: StoredHistogram,
    stages: ByStage<StoredMoments>,
    slowest: StoredExamples,
}

impl StoredSummary {
    pub fn of(summary: &Summary) -> Self {
        let mut files = Files::default();
        let jobs = summary
            .jobs()
            .into_iter()
            .map(|(id, job)| (id.to_owned(), StoredJob::of(job, &mut files)))
            .collect();
        Self {
            files: files.names(),
            jobs,
            context: summary.context.clone(),
        }
    }

    pub fn records(&self) -> u64 {
        self.jobs
            .values()
            .fold(0, |total, job| job.outcomes.records.saturating_add(total))
    }

    /// The jobs whose id or name `wanted` accepts, and the ids of the others.
    pub fn load(self, wanted: impl Fn(&str) -> bool) -> Loaded<(Summary, Vec<(String, u64)>)> {
        let (files, detail) = (Files::named(self.files), Detail::for_jobs(self.jobs.len()));
        let (mut part, mut others) = (Summary::default(), Vec::new());
        part.context.merge(&self.context);
        part.context
            .query_runs
            .retain(|run| wanted(&run.query) || wanted(run.label()));
        for (id, job) in self.jobs {
            if wanted(&id) || part.context.name_of(&id).is_some_and(&wanted) {
                part.records += job.outcomes.records;
                let job = job.load(&id, detail, &files)?;
                part.jobs.insert(id.into(), job);
            } else {
                others.push((id, job.outcomes.records));
            }
        }
        let mut summary = Summary::default();
        summary.absorb(part);
        Ok((summary, others))
    }
}

impl StoredJob {
    fn of(job: &JobSummary, files: &mut Files) -> Self {
        let (profile, tick_ns, origin_ns) = (&job.profile, job.clock.tick_ns(), job.first_start_ns);
        let mut bands: Vec<_> = profile.bands.iter().collect();
        bands.sort_unstable_by_key(|&(bucket, _)| bucket);
        let sums = |stage| {
            bands
                .iter()
                .map(|(_, band)| band.sum_ns(stage) / tick_ns)
                .collect()
        };
        let peak = |peak: &super::Peak, after_ns| StoredPeak::of(peak, after_ns, tick_ns);
        let mut previous_s = 0;
        let recent = job.recent.seconds().into_iter().map(|(start_ns, second)| {
            let time_s = start_ns / crate::model::SECOND_NS;
            (
                time_s - std::mem::replace(&mut previous_s, time_s),
                second.records,
                second.stage.to_string(),
                peak(&second.peak, start_ns),
            )
        });
        let occurs = |stage: StageId| {
            profile
                .stages
                .get(stage)
                .is_some_and(|it| it.durations.count() > 0)
        };
        Self {
            outcomes: job.outcomes,
            tick_ns,
            first_start_ns: job.first_start_ns,
            last_start_ns: job.last_start_ns,
            stamps: job
                .stamps
                .sorted()
                .into_iter()
                .map(|(kind, count)| (kind.name().to_owned(), count))
                .collect(),
            end_to_end: StoredHistogram::of(&profile.end_to_end),
            stages: by_stage(&profile.stages, |id, it| {
                occurs(id).then(|| (it.position, StoredHistogram::of(&it.durations)))
            }),
            bands: by_stage(&profile.stages, |id, _| occurs(id).then(|| sums(id))),
            tables: StoredGroups::of(
                job.tables.cutoff,
                job.tables
                    .sorted()
                    .into_iter()
                    .map(|(key, it)| (key.to_string(), it)),
                files,
            ),
            tasks: StoredGroups::of(
                job.tasks.cutoff,
                job.tasks.sorted().into_iter().map(|(key, it)| (key.0, it)),
                files,
            ),
            windows: StoredSeries::of(&job.windows, |it| {
                (
                    StoredHistogram::of(&it.end_to_end),
                    files.store(&it.slowest),
                )
            }),
            stage_windows: StoredSeries::of(&job.stage_windows, |stages| {
                by_stage(stages, |_, it| StoredMoments::of(it))
            }),
            recent: recent.collect(),
            extremes: by_stage(&job.extremes, |id, it| {
                let peaks = it.peaks().iter().map(|it| peak(it, origin_ns)).collect();
                occurs(id).then(|| (it.cutoff_ns, peaks, files.store(&it.records)))
            }),
            slowest: files.store(&job.slowest),
            sample: files.store(&job.sample),
            errors: files.store(&job.errors),
            stepped_back: files.store(&job.stepped_back),
            progress: StoredProgress::of(&job.progress, origin_ns),
            section: job
                .sample
                .records()
                .any(|record| record.timeline.anatomy.is_some())
                .then(|| StoredSection {
                    latest: files.store(&job.section.latest),
                    firsts: files.store(&job.section.firsts),
                    operators: job.section.operators.clone(),
                    irregularities: job.section.irregularities,
                    measures: by_stage(&profile.measures, |_, it| {
                        (it.count() > 0).then(|| StoredHistogram::of(it))
                    }),
                }),
        }
    }

    fn load(self, id: &str, detail: Detail, files: &Files) -> Loaded<JobSummary> {
        let (mut job, tick_ns) = (JobSummary::new(detail), self.tick_ns);
        job.clock = Clock::with_tick(tick_ns).ok_or("a clock is unknown")?;
        (job.outcomes, job.first_start_ns, job.last_start_ns) =
            (self.outcomes, self.first_start_ns, self.last_start_ns);
        for (name, count) in self.stamps {
            *job.stamps.count_of(StampKind::named(&name)) += parts::count(count)?;
        }
        job.profile.end_to_end = self.end_to_end.load()?;
        let is_sound = (1..=parts::MOST_RECORDS).contains(&job.outcomes.records)
            && job.profile.end_to_end.count() <= job.outcomes.records
            && job.first_start_ns <= parts::time_ns(job.last_start_ns)?;
        if !is_sound {
            return Err("a job's counts or times contradict each other");
        }
        job.profile.stages = load_stages(self.stages, |(position, it)| {
            Ok(super::profile::StageProfile {
                durations: it.load()?,
                position,
            })
        })?;
        let mut buckets: Vec<(Bucket<10>, u64)> = job.profile.end_to_end.buckets().collect();
        buckets.sort_unstable();
        job.profile.bands = buckets
            .into_iter()
            .map(|(bucket, records)| {
                (
                    bucket,
                    Band {
                        records,
                        ..Band::default()
                    },
                )
            })
            .collect();
        for (stage, sums) in self.bands {
            let stage = StageId::parse(&stage);
            for (band, ticks) in job
                .profile
                .bands
                .values_mut()
                .zip(sums)
                .filter(|&(_, ticks)| ticks > 0)
            {
                *band.stage_sums_ns.entry(stage) = ticks.saturating_mul(tick_ns);
            }
        }
        (job.tables.cutoff, job.tasks.cutoff) = (self.tables.cutoff, self.tasks.cutoff);
        for (table, group) in self.tables.groups {
            job.tables
                .groups
                .insert(table.into(), group.load(id, files)?);
        }
        for (task, group) in self.tasks.groups {
            job.tasks
                .groups
                .insert(TaskId(task), group.load(id, files)?);
        }
        let window = |(it, slowest): (StoredHistogram, _)| {
            Ok(Window {
                end_to_end: it.load()?,
                slowest: files.load(slowest, id)?,
            })
        };
        self.windows.load_into(&mut job.windows, window)?;
        self.stage_windows
            .load_into(&mut job.stage_windows, |stages| {
                load_stages(stages, StoredMoments::load)
            })?;
        let mut time_s = 0_u64;
        for (step_s, records, stage, peak) in self.recent {
            time_s = time_s.saturating_add(step_s);
            let peak = peak.load(
                parts::time_ns(time_s.saturating_mul(crate::model::SECOND_NS))?,
                tick_ns,
            )?;
            job.recent.add_second(
                time_s,
                &super::recent::Second {
                    records: parts::count(records)?,
                    peak,
                    stage: StageId::parse(&stage),
                },
            );
        }
        job.extremes = load_stages(self.extremes, |(cutoff_ns, peaks, records)| {
            let mut extremes = Extremes::default();
            extremes.cut_at(cutoff_ns);
            peaks.into_iter().try_for_each(|peak| {
                peak.load(self.first_start_ns, tick_ns)
                    .map(|peak| extremes.add_peak(peak))
            })?;
            extremes.records = files.load(records, id)?;
            Ok(extremes)
        })?;
        job.sample.merge(&files.load(self.sample, id)?);
        job.slowest = files.load(self.slowest, id)?;
        job.errors = files.load(self.errors, id)?;
        job.stepped_back = files.load(self.stepped_back, id)?;
        if let Some(progress) = self.progress {
            progress.load_into(&mut job.progress, self.first_start_ns)?;
        }
        if let Some(StoredSection {
            latest,
            firsts,
            operators,
            irregularities,
            measures,
        }) = self.section
        {
            job.section = super::Section {
                latest: files.load(latest, id)?,
                firsts: files.load(firsts, id)?,
                operators,
                irregularities,
            };
            job.profile.measures = load_stages(measures, StoredHistogram::load)?;
        }
        Ok(job)
    }
}

impl<K> StoredGroups<K> {
    fn of<'a>(
        cutoff: Option<u64>,
        groups: impl Iterator<Item = (K, &'a Group)>,
        files: &mut Files,
    ) -> Self {
        let groups = groups.map(|(key, group)| {
            let (end_to_end, stages) = (
                StoredHistogram::of(&group.end_to_end),
                by_stage(&group.stages, |_, it| StoredMoments::of(it)),
            );
            (
                key,
                StoredGroup {
                    outcomes: group.outcomes,
                    end_to_end,
                    stages,
                    slowest: files.store(&group.slowest),
                },
            )
        });
        Self {
            cutoff,
            groups: groups.collect(),
        }
    }
}

impl StoredGroup {
    fn load(self, job: &str, files: &Files) -> Loaded<Group> {
        let (end_to_end, stages) = (
            self.end_to_end.load()?,
            load_stages(self.stages, StoredMoments::load)?,
        );
        parts::count(self.outcomes.records)?;
        Ok(Group {
            outcomes: self.outcomes,
            end_to_end,
            stages,
            slowest: files.load(self.slowest, job)?,
        })
    }
}
