//! The stretches of time in which a stage was clearly slower, whatever the cause.

use std::ops::Range;

use super::MOST_OF_A_KIND;
use super::track::{Cell, blocks, total};
use crate::diagnosis::Contrast;
use crate::model::{SECOND_NS, overlap};
use crate::stats::{best_run, mean, separation_needed};
use crate::summary::{Moments, Peak, separation_given};

const FEWEST_RECORDS: u64 = 6;
const LEAST_RATIO: f64 = 2.5;
/// In doublings: how far above the usual a window has to be to add to a stretch.
const WORK_MARGIN: f64 = 0.6;
const WAIT_MARGIN: f64 = 3.0;
/// Wider windows cannot place an incident's ends, nor show one that is much shorter than they are.
pub const SHARP_WINDOW_NS: u64 = 4 * SECOND_NS;
/// How much denser than in the whole run the longest times have to lie to be an incident by themselves.
const BURST_DENSITY: f64 = 30.0;

pub struct Stretch {
    pub time_ns: Range<u64>,
    pub contrast: Contrast,
}

/// `peaks` are the stage's longest times, and `width_ns` is that of a cell.
pub fn find(cells: &[Cell], peaks: &[Peak], is_wait: bool, width_ns: u64) -> Vec<Stretch> {
    let (mut stretches, usual) = slow_windows(cells, is_wait);
    if width_ns > SHARP_WINDOW_NS {
        for stretch in &mut stretches {
            sharpen(stretch, cells, peaks, width_ns);
        }
        add_bursts(&mut stretches, cells, peaks, usual.mean_ns(), width_ns);
    }
    stretches
}

/// The runs of windows that stand clear of the rest, and the rest.
fn slow_windows(cells: &[Cell], is_wait: bool) -> (Vec<Stretch>, Moments) {
    let margin = if is_wait { WAIT_MARGIN } else { WORK_MARGIN };
    let usual_level = calm(cells, Moments::level);
    let mut runs: Vec<Range<usize>> = Vec::new();
    while runs.len() < 2 * MOST_OF_A_KIND {
        let run_above = |level: f64| {
            let is_taken = |index| runs.iter().any(|run| run.contains(&index));
            let score = |(index, cell): (usize, &Cell)| {
                if is_taken(index) {
                    f64::NEG_INFINITY
                } else {
                    (cell.moments.level() - level) * cell.moments.count as f64
                }
            };
            best_run(cells.iter().enumerate().map(score))
        };
        let Some(rough) = run_above(usual_level + margin) else {
            break;
        };
        // Halfway between the two levels is where a window is as likely to be inside as outside.
        let halfway = usual_level.midpoint(total(&cells[rough.clone()]).level());
        runs.push(if is_wait {
            rough
        } else {
            run_above(halfway.max(usual_level + margin)).unwrap_or(rough)
        });
    }
    // A run was picked for being high, which leaves both it and the rest tidier than chance. So it is measured against
    // the scatter of the whole, and against as many comparisons as there are runs to pick.
    let whole = total(cells);
    let needed = separation_needed(cells.len() * cells.len());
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
    let large = stretches.filter(|stretch| stretch.contrast.ratio() >= LEAST_RATIO);
    (large.collect(), usual)
}

/// A figure of the run's calmer parts, and not its median: an incident may take up most of a run.
pub fn calm(cells: &[Cell], figure: fn(&Moments) -> f64) -> f64 {
    let mut figures: Vec<f64> = blocks(cells, 16)
        .iter()
        .map(|block| figure(&block.moments))
        .collect();
    figures.sort_by(f64::total_cmp);
    figures.get(figures.len() / 8).copied().unwrap_or(0.0)
}

/// How many records began the stage before this time, taking them to be spread evenly within a window.
fn records_before(cells: &[Cell]) -> impl Fn(u64) -> f64 {
    let mut totals = Vec::with_capacity(cells.len());
    let mut total = 0;
    for cell in cells {
        totals.push(total);
        total += cell.moments.count;
    }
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
    let scores = peaks.windows(2).map(|pair| {
        let records_between = before(pair[1].start_ns()) - before(pair[0].start_ns());
        1.0 - cost * records_between
    });
    let run = best_run(scores)?;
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
    let near_ns = start.saturating_sub(width_ns)..end + width_ns;
    let is_near = |peak: &Peak| near_ns.contains(&peak.start_ns());
    let near = by_start(peaks.iter().copied().filter(is_near));
    let cost = near.len() as f64 / stretch.contrast.records as f64 / 5.0;
    let Some(burst) = densest(&near, cells, cost) else {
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
        let slow_ns = mean(burst.iter().map(|peak| peak.duration_ns as f64));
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
