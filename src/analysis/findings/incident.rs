//! A stretch of time in which one stage was much slower than in the rest of the run.

use std::ops::Range;

use super::track::{Cell, Tracks, blocks, overlap, total};
use super::{Cause, Contrast, Evidence, Found, MOST_OF_A_KIND};
use crate::analysis::pipeline::{BACKLOG_ROWS, Stage};
use crate::model::SECOND_NS;
use crate::stats::{best_run, separation_given, separation_needed};
use crate::summary::{Moments, Peak};

const FEWEST_RECORDS: u64 = 6;
const LEAST_RATIO: f64 = 2.5;
/// In doublings: how far above the usual a window has to be to add to a stretch.
const WORK_MARGIN: f64 = 0.6;
const WAIT_MARGIN: f64 = 3.0;
/// A backlog with no slow work behind it has to be this many rows deep: a busy queue has shallow ones all the time.
const UNEXPLAINED_BACKLOG_ROWS: f64 = 100.0;
const LEAST_SHARE: f64 = 0.02;
const LEAST_SHARE_OF_A_WAIT: f64 = 0.1;
/// Wider windows cannot place an incident's ends, nor show one that is much shorter than they are.
const SHARP_WINDOW_NS: u64 = 4 * SECOND_NS;
/// How much denser than in the whole run the longest times have to lie to be an incident by themselves.
const BURST_DENSITY: f64 = 30.0;

struct Stretch {
    time_ns: Range<u64>,
    contrast: Contrast,
}

pub fn find<'a>(
    evidence: &Evidence<'a, '_>,
    tracks: &Tracks<'_>,
    stage: &Stage,
    known: &[&Found<'a>],
) -> Vec<Found<'a>> {
    let cells = tracks.cells(stage.id);
    let (Some(first), Some(last)) = (cells.first(), cells.last()) else {
        return Vec::new();
    };
    let (run_ns, peaks) = (
        first.time_ns.start..last.time_ns.end,
        evidence.peaks(stage.id),
    );
    let (mut stretches, usual) = slow_windows(
        &cells,
        if stage.is_wait {
            WAIT_MARGIN
        } else {
            WORK_MARGIN
        },
    );
    if tracks.width_ns > SHARP_WINDOW_NS {
        stretches
            .iter_mut()
            .for_each(|stretch| sharpen(stretch, &cells, &peaks, tracks.width_ns));
        add_bursts(
            &mut stretches,
            &cells,
            &peaks,
            usual.mean_ns(),
            tracks.width_ns,
        );
    }

    let work_ns: f64 = evidence.pipeline.work().map(|stage| stage.sum_ns).sum();
    let findings = stretches.into_iter().filter_map(
        |Stretch {
             mut time_ns,
             contrast,
         }| {
            let near_ns =
                time_ns.start.saturating_sub(tracks.width_ns)..time_ns.end + tracks.width_ns;
            let (backlog_ns, longest_wait_ns) = backlog(evidence, tracks, &time_ns);
            let share = evidence.share_of_latency(
                backlog_ns
                    + if stage.is_wait {
                        0.0
                    } else {
                        contrast.excess_ns()
                    },
            );
            let is_large = if stage.is_wait {
                let row_ns = evidence
                    .pipeline
                    .usual_work_ns()
                    .max(evidence.pipeline.least_notable_ns() / 2.0);
                // A queue that fills early and stays full is the verdict, not an incident.
                let is_flush = |work: &Stage| work.latency.max_ns as f64 >= contrast.slow_ns / 4.0;
                let has_flushes = stage.latency.p50_ns as f64 > contrast.slow_ns / 4.0
                    && evidence.pipeline.work_in(stage.segment).any(is_flush);
                let is_the_rule = has_flushes || contrast.records * 4 >= stage.latency.count * 3;
                !is_the_rule
                    && share >= LEAST_SHARE_OF_A_WAIT
                    && contrast.slow_ns >= UNEXPLAINED_BACKLOG_ROWS * row_ns
                    && contrast.ratio() >= 2.0 * BACKLOG_ROWS
            } else {
                evidence.matters(&contrast)
                    && (share >= LEAST_SHARE || contrast.excess_ns() >= LEAST_SHARE * work_ns)
            };
            let is_known = known.iter().any(|finding| match &finding.cause {
                Cause::Incident {
                    time_ns: other_ns, ..
                } => overlap(other_ns, &near_ns),
                Cause::Periodic {
                    period_ns,
                    stall_ns,
                    ..
                } => {
                    let is_its_own = time_ns.end - time_ns.start < *period_ns
                        || contrast.slow_ns < 2.0 * *stall_ns as f64;
                    // A slow spell and the wait behind it are one stall, whichever of the two showed the period.
                    let is_one_stall = match stage.is_wait {
                        true => contrast.slow_ns < *period_ns as f64,
                        false => {
                            time_ns.end - time_ns.start < period_ns / 2
                                && (stall_ns / 2..2 * stall_ns).contains(&longest_wait_ns)
                        }
                    };
                    if finding.stage == Some(stage.id) {
                        is_its_own
                    } else {
                        is_one_stall
                    }
                }
                // Once the source has stopped, only the backlog is left, and that is all the slow group's.
                Cause::Straggler { .. } | Cause::SlowTable { .. } => {
                    near_ns.start + 3 * tracks.width_ns >= evidence.summary.last_start_ns
                }
                _ => false,
            });
            if !is_large || is_known {
                return None;
            }
            let edge_ns = tracks
                .width_ns
                .min(SHARP_WINDOW_NS)
                .max((run_ns.end - run_ns.start) / 200);
            let (from_start, to_end) = (
                time_ns.start <= run_ns.start + edge_ns,
                time_ns.end + edge_ns >= run_ns.end,
            );
            let is_inside = |start_ns| time_ns.contains(&start_ns);
            let examples = evidence.examples(stage.id, |it| {
                it.timeline
                    .stage(stage.id)
                    .is_some_and(|step| is_inside(step.start_ns()))
            });
            if stage.is_wait {
                time_ns.end = release_ns(&peaks, &time_ns).unwrap_or(time_ns.end);
            }
            let cause = Cause::Incident {
                time_ns,
                contrast,
                longest_wait_ns,
                from_start,
                to_end,
            };
            Some(Found {
                cause,
                stage: Some(stage.id),
                share,
                examples,
            })
        },
    );
    findings.collect()
}

/// The runs of windows that stand clear of the rest, and the rest.
fn slow_windows(cells: &[Cell], margin: f64) -> (Vec<Stretch>, Moments) {
    let usual_level = calm(cells, Moments::level);
    let mut runs: Vec<Range<usize>> = Vec::new();
    while runs.len() < 2 * MOST_OF_A_KIND {
        let run_above = |level: f64| {
            let is_taken = |index| runs.iter().any(|run| run.contains(&index));
            let score = |(index, cell): (usize, &Cell)| match is_taken(index) {
                true => f64::NEG_INFINITY,
                false => (cell.moments.level() - level) * cell.moments.count as f64,
            };
            best_run(cells.iter().enumerate().map(score))
        };
        let Some(rough) = run_above(usual_level + margin) else {
            break;
        };
        // Halfway between the two levels is where a window is as likely to be inside as outside.
        let halfway = usual_level.midpoint(total(&cells[rough.clone()]).level());
        runs.push(if margin == WAIT_MARGIN {
            rough
        } else {
            run_above(halfway.max(usual_level + margin)).unwrap_or(rough)
        });
    }
    // A run was picked for being high, which leaves both it and the rest tidier than chance. So it is measured against
    // the scatter of the whole, and against as many comparisons as there are runs to pick.
    let (whole, needed) = (total(cells), separation_needed(cells.len() * cells.len()));
    runs.retain(|run| {
        let slow = total(&cells[run.clone()]);
        let rest = whole.without(&slow);
        slow.count.min(rest.count) >= FEWEST_RECORDS
            && separation_given(&slow, &rest, whole.level_variance()) >= needed
    });
    let usual = runs
        .iter()
        .fold(whole, |rest, run| rest.without(&total(&cells[run.clone()])));
    let stretches = runs.into_iter().map(|run| {
        let slow = total(&cells[run.clone()]);
        let contrast = Contrast {
            slow_ns: slow.mean_ns(),
            usual_ns: usual.mean_ns(),
            records: slow.count,
        };
        Stretch {
            time_ns: cells[run.start].time_ns.start..cells[run.end - 1].time_ns.end,
            contrast,
        }
    });
    (
        stretches
            .filter(|stretch| stretch.contrast.ratio() >= LEAST_RATIO)
            .collect(),
        usual,
    )
}

/// A figure of the run's calmer parts, and not its median: an incident may take up most of a run.
fn calm(cells: &[Cell], figure: fn(&Moments) -> f64) -> f64 {
    let mut figures: Vec<f64> = blocks(cells, 16)
        .iter()
        .map(|block| figure(&block.moments))
        .collect();
    figures.sort_by(f64::total_cmp);
    figures.get(figures.len() / 8).copied().unwrap_or(0.0)
}

/// How many records began the stage before this time, taking them to be spread evenly within a window.
fn records_before(cells: &[Cell]) -> impl Fn(u64) -> f64 {
    let totals: Vec<u64> = cells
        .iter()
        .scan(0, |total, cell| {
            Some(std::mem::replace(total, *total + cell.moments.count))
        })
        .collect();
    move |time_ns| {
        let index = cells
            .partition_point(|cell| cell.time_ns.start <= time_ns)
            .saturating_sub(1);
        let Cell {
            time_ns: window,
            moments,
        } = &cells[index];
        let part = time_ns.saturating_sub(window.start) as f64 / (window.end - window.start) as f64;
        totals[index] as f64 + part.min(1.0) * moments.count as f64
    }
}

/// The densest run of peaks, where each earns 1 and each record between two of them costs `cost`.
fn densest<'p>(peaks: &'p [Peak], cells: &[Cell], cost: f64) -> Option<&'p [Peak]> {
    let before = records_before(cells);
    let run = best_run(
        peaks
            .windows(2)
            .map(|pair| 1.0 - cost * (before(pair[1].start_ns()) - before(pair[0].start_ns()))),
    )?;
    Some(&peaks[run.start..=run.end]).filter(|burst| burst.len() as u64 >= 2 * FEWEST_RECORDS)
}

fn by_start(peaks: impl Iterator<Item = Peak>) -> Vec<Peak> {
    let mut peaks: Vec<Peak> = peaks.collect();
    peaks.sort_by_key(Peak::start_ns);
    peaks
}

/// Moves each end of a stretch to the nearest of its longest times, where they are dense enough to tell.
fn sharpen(stretch: &mut Stretch, cells: &[Cell], peaks: &[Peak], width_ns: u64) {
    let Range { start, end } = stretch.time_ns;
    let near =
        by_start(peaks.iter().copied().filter(|it| {
            (start.saturating_sub(width_ns)..end + width_ns).contains(&it.start_ns())
        }));
    let Some(burst) = densest(
        &near,
        cells,
        near.len() as f64 / stretch.contrast.records as f64 / 5.0,
    ) else {
        return;
    };
    let closer = |coarse_ns: u64, exact_ns: u64| {
        if coarse_ns.abs_diff(exact_ns) <= width_ns {
            exact_ns
        } else {
            coarse_ns
        }
    };
    stretch.time_ns =
        closer(start, burst[0].start_ns())..closer(end, burst[burst.len() - 1].start_ns() + 1);
}

/// Adds the incidents that are too short to move a window's level.
fn add_bursts(
    stretches: &mut Vec<Stretch>,
    cells: &[Cell],
    peaks: &[Peak],
    usual_ns: f64,
    width_ns: u64,
) {
    let cost = BURST_DENSITY * peaks.len() as f64 / total(cells).count as f64;
    let mut rest = by_start(peaks.iter().copied());
    for _ in 0..MOST_OF_A_KIND {
        let Some(burst) = densest(&rest, cells, cost) else {
            return;
        };
        let time_ns = burst[0].start_ns()..burst[burst.len() - 1].start_ns() + 1;
        let slow_ns = burst
            .iter()
            .map(|peak| peak.duration_ns as f64)
            .sum::<f64>()
            / burst.len() as f64;
        let contrast = Contrast {
            slow_ns,
            usual_ns,
            records: burst.len() as u64,
        };
        rest.retain(|peak| !time_ns.contains(&peak.start_ns()));
        let near_ns = time_ns.start.saturating_sub(width_ns)..time_ns.end + width_ns;
        let is_new = stretches
            .iter()
            .all(|known| !overlap(&known.time_ns, &near_ns));
        if is_new && time_ns.end - time_ns.start <= 2 * width_ns && contrast.ratio() >= LEAST_RATIO
        {
            stretches.push(Stretch { time_ns, contrast });
        }
    }
}

/// The waiting that an incident added, in every queue and until it had drained, and the longest wait.
fn backlog(evidence: &Evidence<'_, '_>, tracks: &Tracks<'_>, time_ns: &Range<u64>) -> (f64, u64) {
    let (mut added_ns, mut longest_ns) = (0.0, 0);
    for wait in evidence.pipeline.queues.iter().map(|queue| &queue.stage) {
        let cells = tracks.cells(wait.id);
        let usual_ns = calm(&cells, Moments::mean_ns);
        let drained_ns = 2.0 * usual_ns + evidence.pipeline.least_notable_ns();
        let from_start = cells
            .iter()
            .skip_while(|cell| cell.time_ns.end <= time_ns.start);
        let affected: Vec<_> = from_start
            .take_while(|it| it.time_ns.start < time_ns.end || it.moments.mean_ns() > drained_ns)
            .collect();
        added_ns += affected
            .iter()
            .map(|it| it.moments.sum_ns() - usual_ns * it.moments.count as f64)
            .sum::<f64>()
            .max(0.0);
        let until_ns = affected.last().map_or(0, |cell| cell.time_ns.end);
        let peaks = evidence
            .peaks(wait.id)
            .into_iter()
            .filter(|it| it.end_ns() >= time_ns.start && it.start_ns() < until_ns);
        longest_ns = peaks
            .map(|peak| peak.duration_ns)
            .fold(longest_ns, u64::max);
    }
    (added_ns, longest_ns)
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
