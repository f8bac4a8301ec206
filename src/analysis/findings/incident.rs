//! A stretch of time in which one stage was so much slower that it matters, with no other finding to explain it.
//!
//! It cannot see one that fills nearly all of the run. Its times are those of the slow work, and not of the backlog after it.

use std::ops::Range;

use super::Evidence;
use super::stretches::{self, SHARP_WINDOW_NS, Stretch};
use super::track::Tracks;
use super::wording::Slowness;
use crate::analysis::pipeline::{BACKLOG_ROWS, Stage};
use crate::diagnosis::{Contrast, Finding, LostTime, Subject};
use crate::language::{message, units};
use crate::model::overlap;
use crate::summary::{Moments, Peak};

/// A backlog with no slow work behind it has to be this many rows deep: a busy queue has shallow ones all the time.
const UNEXPLAINED_BACKLOG_ROWS: f64 = 100.0;
const LEAST_SHARE: f64 = 0.02;
const LEAST_SHARE_OF_A_WAIT: f64 = 0.1;

pub fn find(
    evidence: &Evidence<'_, '_>,
    tracks: &Tracks<'_>,
    stage: &Stage,
    known: &[Finding],
) -> Vec<Finding> {
    let cells = tracks.cells(stage.id);
    let (Some(first), Some(last)) = (cells.first(), cells.last()) else {
        return Vec::new();
    };
    let peaks = evidence.peaks(stage.id);
    let stretches = stretches::find(&cells, &peaks, stage.is_wait, tracks.width_ns);
    let search = Search {
        evidence,
        tracks,
        stage,
        run_ns: first.time_ns.start..last.time_ns.end,
        peaks,
    };

    let mut found = Vec::new();
    for stretch in stretches {
        let backlog = backlog(evidence, tracks, &stretch.time_ns);
        let own_ns = if stage.is_wait {
            0.0
        } else {
            stretch.contrast.excess_ns()
        };
        let share = evidence.share_of_latency(backlog.added_ns + own_ns);
        let is_known = known
            .iter()
            .any(|other| search.follows_from(other, &stretch, backlog.longest_wait_ns));
        if search.is_large(&stretch.contrast, share) && !is_known {
            found.push(search.incident(stretch, share, backlog.longest_wait_ns));
        }
    }
    found
}

/// For incidents in one stage.
struct Search<'b> {
    evidence: &'b Evidence<'b, 'b>,
    tracks: &'b Tracks<'b>,
    stage: &'b Stage,
    run_ns: Range<u64>,
    peaks: Vec<Peak>,
}

impl Search<'_> {
    fn is_large(&self, contrast: &Contrast, share: f64) -> bool {
        let Self {
            evidence, stage, ..
        } = *self;
        let pipeline = evidence.pipeline;
        if !stage.is_wait {
            let work_ns: f64 = pipeline.work().map(|work| work.sum_ns).sum();
            return evidence.matters(contrast)
                && (share >= LEAST_SHARE || contrast.excess_ns() >= LEAST_SHARE * work_ns);
        }
        let row_ns = pipeline
            .usual_work_ns()
            .max(pipeline.least_notable_ns() / 2.0);
        // A queue that fills early and stays full is the verdict, not an incident.
        let is_flush = |work: &Stage| work.latency.max_ns as f64 >= contrast.slow_ns / 4.0;
        let has_flushes = stage.latency.p50_ns as f64 > contrast.slow_ns / 4.0
            && pipeline.work_in(stage.segment).any(is_flush);
        let is_the_rule = has_flushes || contrast.records * 4 >= stage.latency.count * 3;
        !is_the_rule
            && share >= LEAST_SHARE_OF_A_WAIT
            && contrast.slow_ns >= UNEXPLAINED_BACKLOG_ROWS * row_ns
            && contrast.ratio() >= 2.0 * BACKLOG_ROWS
    }

    /// Whether the stretch is only what an earlier finding leads to.
    fn follows_from(&self, earlier: &Finding, stretch: &Stretch, longest_wait_ns: u64) -> bool {
        let Stretch { time_ns, contrast } = stretch;
        let width_ns = self.tracks.width_ns;
        let near_ns = time_ns.start.saturating_sub(width_ns)..time_ns.end + width_ns;
        let length_ns = time_ns.end - time_ns.start;
        match earlier.subject {
            Subject::Time {
                time_ns: ref other_ns,
                ..
            } => overlap(other_ns, &near_ns),
            Subject::Periodic {
                period_ns,
                stall_ns,
                ..
            } if earlier.stage == Some(self.stage.id) => {
                length_ns < period_ns || contrast.slow_ns < 2.0 * stall_ns as f64
            }
            // A slow spell and the wait behind it are one stall, whichever of the two showed the period.
            Subject::Periodic { period_ns, .. } if self.stage.is_wait => {
                contrast.slow_ns < period_ns as f64
            }
            Subject::Periodic {
                period_ns,
                stall_ns,
                ..
            } => {
                length_ns < period_ns / 2 && (stall_ns / 2..2 * stall_ns).contains(&longest_wait_ns)
            }
            // Once the source has stopped, only the backlog is left, and that is all the slow group's.
            Subject::Straggler { .. } | Subject::SlowTable { .. } => {
                near_ns.start + 3 * width_ns >= self.evidence.summary.last_start_ns
            }
            _ => false,
        }
    }

    /// A stretch that was placed more finely than its windows still has their figures. A sample that is the whole job
    /// gives its own.
    fn recounted(&self, contrast: Contrast, time_ns: &Range<u64>) -> Contrast {
        let Evidence {
            sample, summary, ..
        } = self.evidence;
        if self.tracks.width_ns <= SHARP_WINDOW_NS
            || (sample.len() as u64) < summary.outcomes.records
        {
            return contrast;
        }
        let steps = sample
            .iter()
            .filter_map(|record| record.timeline.stage(self.stage.id));
        let inside: Moments = steps
            .filter(|step| time_ns.contains(&step.start_ns()))
            .map(|step| Moments::of(step.duration_ns, summary.clock))
            .sum();
        Contrast {
            slow_ns: inside.mean_ns(),
            records: inside.count,
            ..contrast
        }
    }

    fn incident(&self, stretch: Stretch, share: f64, longest_wait_ns: u64) -> Finding {
        let Self { stage, run_ns, .. } = self;
        let Stretch {
            mut time_ns,
            contrast,
        } = stretch;
        let records_ns = time_ns.clone();
        let contrast = self.recounted(contrast, &records_ns);
        let edge_ns = self
            .tracks
            .width_ns
            .min(SHARP_WINDOW_NS)
            .max((run_ns.end - run_ns.start) / 200);
        let from_start = time_ns.start <= run_ns.start + edge_ns;
        let to_end = time_ns.end + edge_ns >= run_ns.end;
        if stage.is_wait {
            time_ns.end = release_ns(&self.peaks, &time_ns).unwrap_or(time_ns.end);
        }
        let slowness = Slowness {
            job: self.evidence,
            stage,
            contrast,
        };
        let start = units::time(time_ns.start);
        let length = units::rough_duration(time_ns.end - time_ns.start);
        let when = match to_end {
            true => message!("from-time-to-the-end", start = start),
            false => message!("from-time-for", start = start, length = length),
        };
        let clause = match stage.is_wait {
            true => message!("latency-pile-up", stage = stage.id, when = when),
            false => message!(
                "latency-incident",
                stage = stage.id,
                much = slowness.how_much(),
                when = when
            ),
        };
        let advice = match from_start && !to_end {
            true => message!("advice-warm-up"),
            false => message!("advice-incident"),
        };
        let end = message!("ended-at", end = units::time_of_day(time_ns.end));
        let subject = Subject::Time {
            kind: LostTime::Stall,
            time_ns,
            is_ongoing: to_end,
        };
        let bars = [message!("bar-meanwhile"), message!("bar-otherwise")];
        let mut finding = slowness.finding(subject, clause, bars, advice, share);
        if longest_wait_ns as f64 > contrast.slow_ns {
            let wait = units::measured(longest_wait_ns, self.evidence.scope.clock);
            finding.evidence.push(message!("longest-wait", wait = wait));
        }
        finding.evidence.extend((!to_end).then_some(end));
        slowness.during(records_ns, finding)
    }
}

/// The waiting that an incident added, in every queue and until it had drained.
#[derive(Default)]
struct Backlog {
    added_ns: f64,
    longest_wait_ns: u64,
}

fn backlog(evidence: &Evidence<'_, '_>, tracks: &Tracks<'_>, time_ns: &Range<u64>) -> Backlog {
    let mut backlog = Backlog::default();
    for wait in evidence.pipeline.queues.iter().map(|queue| &queue.stage) {
        let cells = tracks.cells(wait.id);
        let usual_ns = stretches::calm(&cells, Moments::mean_ns);
        let drained_ns = 2.0 * usual_ns + evidence.pipeline.least_notable_ns();
        let from_start = cells
            .iter()
            .skip_while(|cell| cell.time_ns.end <= time_ns.start);
        let affected: Vec<_> = from_start
            .take_while(|cell| {
                cell.time_ns.start < time_ns.end || cell.moments.mean_ns() > drained_ns
            })
            .collect();
        let excesses_ns = affected
            .iter()
            .map(|cell| cell.moments.sum_ns() - usual_ns * cell.moments.count as f64);
        backlog.added_ns += excesses_ns.sum::<f64>().max(0.0);

        let until_ns = affected.last().map_or(0, |cell| cell.time_ns.end);
        for peak in evidence.peaks(wait.id) {
            if peak.end_ns() >= time_ns.start && peak.start_ns() < until_ns {
                backlog.longest_wait_ns = backlog.longest_wait_ns.max(peak.duration_ns);
            }
        }
    }
    backlog
}

/// A backlog's cause ends when the last of the longest waits does. The backlog itself drains for a while longer.
fn release_ns(peaks: &[Peak], time_ns: &Range<u64>) -> Option<u64> {
    let inside = || {
        peaks
            .iter()
            .filter(|peak| time_ns.contains(&peak.start_ns()))
    };
    let longest_ns = inside().map(|peak| peak.duration_ns).max()?;
    inside()
        .filter(|peak| peak.duration_ns >= longest_ns / 10 * 9)
        .map(Peak::end_ns)
        .max()
}
