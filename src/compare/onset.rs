//! When, within a run that is worse, the change came.

use super::cause::Cause;
use super::snapshot::findings;
use crate::analysis::Analysis;
use crate::diagnosis::Subject;
use crate::model::StageId;
use crate::stats::segments::Course;
use crate::stats::{mean, upper_median};

const MOST_COLUMNS: usize = 32;
const FEWEST_COLUMNS: usize = 8;
/// A shift within the run explains the change if it is at least this share of it.
const EXPLAINING_SHARE: f64 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Onset {
    /// The run is even, so the change lies between the runs.
    FromTheStart,
    Step {
        time_ns: u64,
    },
    Drift,
}

/// Logarithms over time, in which more is worse.
struct Levels {
    times_ns: Vec<u64>,
    levels: Vec<f64>,
}

impl Onset {
    /// `factor` is how many times worse the rate is. `None` where the run is too short or too uneven to tell.
    pub fn of_rate(factor: f64, analysis: &Analysis<'_>) -> Option<Self> {
        let [job] = &analysis.jobs[..] else {
            return None;
        };
        let throughput = job.diagnosis.throughput.as_ref()?;
        let over_time = &throughput.over_time;
        // Where a lane finishes early, the rate falls for want of work.
        let all_lanes_run =
            |&column: &usize| over_time.lines.iter().all(|line| line[column].is_some());
        let columns = (0..over_time.total.len()).filter(all_lanes_run);
        let least_rate = throughput.rows_per_s / 100.0;
        let (times_ns, levels) = columns
            .map(|column| {
                (
                    over_time.column(column).start,
                    -over_time.total[column].max(least_rate).ln(),
                )
            })
            .unzip();
        Levels { times_ns, levels }.onset(factor.ln(), analysis)
    }

    pub fn of_cause(cause: &Cause, before_ns: f64, analysis: &Analysis<'_>) -> Option<Self> {
        let stage = StageId::parse(cause.stage.as_ref()?);
        let run = &analysis.run;
        let series = run.charted(&run.stage_windows, MOST_COLUMNS);
        let offset_ns = run.clock.tick_ns() as f64 / 2.0;
        let windows = series
            .windows()
            .into_iter()
            .filter_map(|(start_ns, stages)| {
                let times = stages.get(stage).filter(|times| times.count > 0)?;
                Some((start_ns, (times.mean_ns() + offset_ns).ln()))
            });
        let (times_ns, levels) = windows.unzip();
        let durations = run.profile.durations(stage)?;
        let now_ns = durations.sum_ns() as f64 / durations.count() as f64;
        Levels { times_ns, levels }.onset(
            ((now_ns + offset_ns) / (before_ns + offset_ns)).ln(),
            analysis,
        )
    }
}

impl Levels {
    /// `change` is how far the whole run lies above the baseline.
    fn onset(&self, change: f64, analysis: &Analysis<'_>) -> Option<Onset> {
        if self.levels.len() < FEWEST_COLUMNS || change <= 0.0 {
            return None;
        }
        let least_shift = EXPLAINING_SHARE * change;
        let course = Course::of(&self.levels, 0.0, least_shift / 4.0);
        let rise = course.fitted.last()? - course.fitted.first()?;
        let largest_step = course
            .steps
            .iter()
            .max_by(|one, other| (one.after - one.before).total_cmp(&(other.after - other.before)));
        let is_even = course
            .fitted
            .iter()
            .all(|level| (level - course.fitted[0]).abs() < least_shift);
        // Rows seem to slow down while their queues fill, so for them the run's own diagnosis decides.
        let is_drift = match analysis.kind.is_rows() {
            true => findings(analysis).any(|finding| matches!(finding.subject, Subject::Drift)),
            false => course.drifts.iter().any(|drift| drift.after > drift.before),
        };
        let baseline = mean(self.levels.iter().copied()) - change;
        let early_excess =
            upper_median(self.levels[..self.levels.len() / 3].iter().copied())? - baseline;
        match largest_step {
            _ if rise < least_shift => {
                (is_even && course.spikes.is_empty()).then_some(Onset::FromTheStart)
            }
            Some(step)
                if step.after - step.before > EXPLAINING_SHARE * rise
                    && course.drifts.is_empty() =>
            {
                Some(Onset::Step {
                    time_ns: self.times_ns[step.positions.start],
                })
            }
            _ if is_drift => Some(Onset::Drift),
            _ => (early_excess >= least_shift).then_some(Onset::FromTheStart),
        }
    }
}
