//! Stalls that recur at a fixed period, as checkpoints and timed flushes do.
//!
//! The test is on the gaps between successive stalls, which have to be whole multiples of one period. Unlike a test on
//! their phase, it survives a timer that slips; unlike one on equal gaps, it survives stalls that no sampled row met.
//!
//! It cannot see a period close to the gap between one task's samples, or stalls that a chronic backlog hides. In a long run,
//! it finds periods down to about 3 seconds.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Evidence, Shows, Sight};
use crate::analysis::pipeline::Stage;
use crate::diagnosis::{Exhibit, Finding, InStage, Subject, Unit, Window};
use crate::language::{message, units};
use crate::model::{Map, TaskId};
use crate::stats::{chance_of_hits, lower_median};
use crate::summary::Peak;

/// A stall is this many times a usual record's work. Each is tried, since lesser noise can hide a period.
const STALL_FACTORS: [f64; 4] = [5.0, 20.0, 100.0, 1_000.0];
/// How far from a multiple a gap may be, as a part of the period.
const TOLERANCES: [f64; 3] = [0.02, 0.05, 0.12];
const MOST_GAPS: usize = 128;
const MOST_PERIODS_IN_A_GAP: usize = 48;
const GREATEST_CHANCE: f64 = 1e-5;
/// A few stalls cannot be significant by their timing alone, but are if each held up this many records, this much.
const CLEAR_STALL_RECORDS: usize = 3;
const CLEAR_STALL_FACTOR: f64 = 100.0;

/// Long times that overlap or lie close together.
struct Stall {
    /// When the first of them ended. Rows wait for a stall from different times, but it releases them all at once.
    time_ns: u64,
    longest_ns: u64,
    records: usize,
    /// `None` if it held up several.
    task: Option<TaskId>,
}

/// A period that the gaps between stalls are multiples of.
struct Fit {
    period_ns: f64,
    /// How many of the gaps are.
    hits: usize,
    /// Of that many, for stalls at random times.
    chance: f64,
}

struct Rhythm {
    fit: Fit,
    stall_ns: u64,
    time_ns: Range<u64>,
}

pub fn find(evidence: &Evidence<'_, '_>, sight: Sight<'_>, earlier: &[Finding]) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let has_straggler = earlier
        .iter()
        .any(|finding| matches!(finding.subject, Subject::Straggler { .. }));
    for stage in evidence.stages_showing(Shows::Stalls, sight) {
        // The long times of this stage are a slow group's, and follow the rhythm of the sampling.
        let is_explained = earlier
            .iter()
            .any(|finding| finding.stage == Some(stage.id));
        if is_explained || (stage.is_wait && has_straggler) {
            continue;
        }
        let Some(rhythm) = best_rhythm(evidence, stage) else {
            continue;
        };
        let stalled_ns = stalled_ns(evidence, stage);
        let share = evidence.share_of_latency(stalled_ns);
        let same_period = findings
            .iter_mut()
            .find(|known| rhythm.repeats(&known.subject));
        if let Some(known) = same_period {
            known.share = (known.share + share).min(1.0);
        } else if stalled_ns >= stage.sum_ns / 10.0 {
            findings.push(rhythm.finding(evidence, stage, share));
        }
    }
    findings
}

impl Rhythm {
    fn finding(&self, evidence: &Evidence<'_, '_>, stage: &Stage, share: f64) -> Finding {
        const DRAWN_STALLS: usize = 120;
        let (period_ns, stalls, stall_ns) =
            (self.fit.period_ns as u64, self.fit.hits + 1, self.stall_ns);
        // Means over windows would blur a rhythm, so each long time is drawn where it ended.
        let mut peaks = evidence.peaks(stage.id);
        peaks.sort_by_key(|peak| Reverse(peak.duration_ns));
        peaks.truncate(DRAWN_STALLS);
        peaks.sort_by_key(Peak::end_ns);
        let moments = peaks.iter().map(|peak| Window {
            time_ns: peak.end_ns()..peak.end_ns() + 1,
            value: peak.duration_ns as f64,
        });
        let measure = message!("measure-time-in-stage", stage = stage.id);
        let [period, stall] = [period_ns, stall_ns].map(units::rough_duration);
        let when = units::time_range(self.time_ns.start, self.time_ns.end);
        let mut finding = Finding::new(
            Subject::Periodic {
                period_ns,
                stalls,
                stall_ns,
            },
            message!(
                "latency-periodic",
                stage = stage.id,
                period = period,
                stall = stall
            ),
            message!("stalls-fit-period", stalls = stalls, when = when),
            Exhibit::new(measure, Unit::Nanoseconds)
                .with_bar(message!("bar-in-a-stall"), stall_ns as f64)
                .with_bar(message!("bar-median"), stage.latency.p50_ns as f64)
                .with_course(moments.collect(), None),
            message!("advice-periodic"),
        );
        (finding.stage, finding.share) = (Some(stage.id), share);
        // A row that comes late in a stall waits for only a part of it.
        finding.selection.in_stage = Some(InStage::TookAtLeast {
            stage: stage.id,
            ns: stall_ns / 4,
        });
        finding
    }

    /// Whether its period is that of a known cause, or a multiple of it.
    fn repeats(&self, known: &Subject) -> bool {
        let Subject::Periodic { period_ns, .. } = *known else {
            return false;
        };
        is_multiple(self.fit.period_ns, period_ns as f64, 0.1)
    }
}

/// The sum of the stage's times that are long enough to be stalls.
fn stalled_ns(evidence: &Evidence<'_, '_>, stage: &Stage) -> f64 {
    let Some(times) = evidence.summary.profile.stages.get(stage.id) else {
        return 0.0;
    };
    let shortest_stall_ns = STALL_FACTORS[0] * usual_ns(evidence, stage);
    let (_, sum_ns) = times.durations.above(shortest_stall_ns as u64);
    sum_ns
}

fn usual_ns(evidence: &Evidence<'_, '_>, stage: &Stage) -> f64 {
    evidence
        .pipeline
        .usual_work_ns()
        .max(stage.latency.p50_ns as f64)
        .max(evidence.pipeline.least_notable_ns() / 2.0)
}

/// Looks in the longest times of the whole run, and in those of each second of its latest stretch.
fn best_rhythm(evidence: &Evidence<'_, '_>, stage: &Stage) -> Option<Rhythm> {
    let summary = evidence.summary;
    let seconds = summary.recent.seconds();
    let mut recent: Vec<Peak> = seconds
        .iter()
        .filter(|(_, second)| second.stage == stage.id)
        .map(|(_, second)| second.peak)
        .collect();
    recent.sort_unstable_by_key(|peak| (peak.end_ns(), *peak));
    let (first_second_ns, _) = seconds.first()?;
    let (last_second_ns, _) = seconds.last()?;
    let recent_ns = last_second_ns - first_second_ns;
    let run_ns = summary.last_start_ns - summary.first_start_ns;

    let mut rhythms = rhythms_in(evidence, stage, &evidence.peaks(stage.id), run_ns);
    rhythms.extend(rhythms_in(evidence, stage, &recent, recent_ns));
    rhythms
        .into_iter()
        .min_by(|one, other| one.fit.chance.total_cmp(&other.fit.chance))
}

/// `peaks` come from a stretch of this length, and a rhythm has to last two fifths of it.
fn rhythms_in(
    evidence: &Evidence<'_, '_>,
    stage: &Stage,
    peaks: &[Peak],
    stretch_ns: u64,
) -> Vec<Rhythm> {
    let mut rhythms = Vec::new();
    let mut peaks_tried = 0;
    for factor in STALL_FACTORS.into_iter().rev() {
        let threshold_ns = (factor * usual_ns(evidence, stage)) as u64;
        let long: Vec<Peak> = peaks
            .iter()
            .copied()
            .filter(|peak| peak.duration_ns > threshold_ns)
            .collect();
        if long.len() == peaks_tried {
            continue;
        }
        peaks_tried = long.len();
        let overlapping = stalls(&long, 0);
        let clustered = natural_break_ns(&overlapping).map(|join_ns| stalls(&long, join_ns));
        for stalls in [overlapping].into_iter().chain(clustered) {
            if let [first, _, .., last] = stalls.as_slice()
                && last.time_ns - first.time_ns >= stretch_ns / 5 * 2
            {
                rhythms.extend(rhythm(evidence, &stalls, factor >= CLEAR_STALL_FACTOR));
            }
        }
    }
    rhythms
}

/// `peaks` are in the order in which they ended.
fn stalls(peaks: &[Peak], join_ns: u64) -> Vec<Stall> {
    let together = |before: &Peak, after: &Peak| after.start_ns() <= before.end_ns() + join_ns;
    let stall = |peaks: &[Peak]| Stall {
        time_ns: peaks[0].end_ns(),
        longest_ns: peaks.iter().map(|peak| peak.duration_ns).max().unwrap_or(0),
        records: peaks.len(),
        task: Some(peaks[0].task).filter(|&task| peaks.iter().all(|peak| peak.task == task)),
    };
    peaks.chunk_by(together).map(stall).collect()
}

fn gaps_ns<'s>(stalls: impl IntoIterator<Item = &'s Stall>) -> Vec<u64> {
    let times: Vec<u64> = stalls.into_iter().map(|stall| stall.time_ns).collect();
    times.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

/// A length between the gaps within slow spells and the gaps between them, if the two are clearly apart.
fn natural_break_ns(stalls: &[Stall]) -> Option<u64> {
    let mut gaps = gaps_ns(stalls);
    gaps.sort_unstable();
    gaps[..gaps.len().checked_sub(1)?]
        .windows(2)
        .rfind(|pair| pair[1] > 3 * pair[0])
        .map(|pair| pair[1] / 2)
}

fn rhythm(evidence: &Evidence<'_, '_>, stalls: &[Stall], are_deep: bool) -> Option<Rhythm> {
    let are_clear = are_deep
        && stalls
            .iter()
            .all(|stall| stall.records >= CLEAR_STALL_RECORDS);
    let in_one_task = stalls
        .windows(2)
        .filter(|pair| pair[0].task.is_some() && pair[0].task == pair[1].task)
        .count();
    let mut by_task: Map<TaskId, Vec<&Stall>> = Map::default();
    for stall in stalls {
        let task = stall.task.unwrap_or(TaskId::UNKNOWN);
        by_task.entry(task).or_default().push(stall);
    }
    // Tasks that flush on their own timers have one period but not one phase.
    let stall_alone =
        stalls.iter().filter(|stall| stall.task.is_some()).count() * 5 >= stalls.len() * 4;
    let own_gaps: Option<Vec<u64>> = (stall_alone && by_task.len() > 1).then(|| {
        by_task
            .values()
            .flat_map(|own| gaps_ns(own.iter().copied()))
            .collect()
    });

    // Every N-th row is sampled, so one task's records are themselves nearly periodic.
    let summary = evidence.summary;
    let job_spacing_ns =
        (summary.last_start_ns - summary.first_start_ns) as f64 / summary.outcomes.records as f64;
    let task_spacing_ns = job_spacing_ns * summary.by_task.len() as f64;
    let is_sampling = |period_ns: f64, follows_a_task: bool| {
        [job_spacing_ns, task_spacing_ns]
            .iter()
            .any(|spacing_ns| (period_ns / spacing_ns - 1.0).abs() < 0.1)
            || (follows_a_task && (0.4..4.0).contains(&(period_ns / task_spacing_ns)))
    };
    let fit_of = |gaps_ns: &[u64], follows_a_task: bool| {
        common_period(gaps_ns, are_clear).filter(|fit| !is_sampling(fit.period_ns, follows_a_task))
    };
    let mostly_in_one_task = in_one_task * 2 > stalls.len();
    let fit = fit_of(&gaps_ns(stalls), mostly_in_one_task).or_else(|| fit_of(&own_gaps?, true))?;
    let stall_ns = lower_median(stalls.iter().map(|stall| stall.longest_ns))?;
    Some(Rhythm {
        fit,
        stall_ns,
        time_ns: stalls[0].time_ns..stalls[stalls.len() - 1].time_ns,
    })
}

fn is_multiple(gap: f64, period: f64, tolerance: f64) -> bool {
    let periods = gap / period;
    periods > 0.5 && (periods - (periods + 0.5) as i64 as f64).abs() <= tolerance
}

/// The longest period that the gaps are multiples of.
fn common_period(gaps_ns: &[u64], are_clear: bool) -> Option<Fit> {
    let gaps_ns = &gaps_ns[gaps_ns.len().saturating_sub(MOST_GAPS)..];
    let usual_gap =
        lower_median(gaps_ns.iter().copied()).filter(|&gap| gap > 0 && gaps_ns.len() >= 2)? as f64;
    let gaps: Vec<f64> = gaps_ns.iter().map(|&gap| gap as f64).collect();
    let most_periods = (gaps.len() / 3).clamp(1, MOST_PERIODS_IN_A_GAP) as f64;
    let fits = TOLERANCES.into_iter().filter_map(|tolerance| {
        let hits_of = |period: f64| {
            gaps.iter()
                .filter(move |&&gap| is_multiple(gap, period, tolerance))
        };
        let mut period = usual_gap;
        let mut hits = hits_of(usual_gap).count();
        // Half a period fits every gap too, so a shorter one has to fit clearly more of them.
        let steps = ((most_periods - 0.5) / tolerance * 2.0) as usize;
        for candidate in (0..steps).map(|step| usual_gap / (0.8 + step as f64 * tolerance / 2.0)) {
            let count = hits_of(candidate).count();
            let margin = if candidate > 0.9 * period {
                0
            } else {
                hits / 4
            };
            if count > hits + margin {
                period = candidate;
                hits = count;
            }
        }
        let periods: f64 = hits_of(period).map(|gap| (gap / period).round()).sum();
        let chance = chance_of_hits(hits, gaps.len(), 2.0 * tolerance) * most_periods / tolerance;
        let is_steady =
            are_clear && tolerance <= 0.05 && hits == gaps.len() && periods <= hits as f64 + 1.0;
        let is_significant = chance <= GREATEST_CHANCE && hits * 2 >= gaps.len();
        (is_significant || is_steady).then(|| Fit {
            period_ns: hits_of(period).sum::<f64>() / periods,
            hits,
            chance,
        })
    });
    fits.min_by(|one, other| one.chance.total_cmp(&other.chance))
}
