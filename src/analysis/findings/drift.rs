//! A stage that gets steadily slower.

use std::ops::Range;

use super::Evidence;
use super::track::{Cell, Tracks, blocks, total};
use super::wording::Slowness;
use crate::analysis::pipeline::Stage;
use crate::diagnosis::{Contrast, Finding, Subject};
use crate::language::message;
use crate::model::overlap;
use crate::stats::{correlation, separation_needed};
use crate::summary::separation;

const BLOCKS: usize = 12;
const FEWEST_BLOCKS: usize = 8;
const FEWEST_RECORDS: u64 = 40;
/// Of all pairs of blocks, the later is the slower in this part (the Mann-Kendall test). Blocks, unlike records, are
/// nearly independent even in a queue.
const LEAST_RISING_PAIRS: f64 = 0.8;
const LEAST_RISING_PAIRS_OF_A_WAIT: f64 = 0.92;
const LEAST_RATIO: f64 = 1.5;
const LEAST_RATIO_OF_A_WAIT: f64 = 3.0;

/// `incidents` are this stage's. Those that are only the slow end of a drift are removed.
pub fn find(
    evidence: &Evidence<'_, '_>,
    tracks: &Tracks<'_>,
    stage: &Stage,
    incidents: &mut Vec<Finding>,
    known: &[Finding],
) -> Option<Finding> {
    let mut cells = tracks.cells(stage.id);
    if stage.is_wait && known.iter().any(|finding| finding.stage.is_some()) {
        // A backlog that grows is then what one of those findings leads to.
        return None;
    }
    if rise(evidence, stage, &cells).is_some() && !is_a_step(&cells) {
        let late_ns = blocks(&cells, 4).pop()?.time_ns;
        incidents.retain(|incident| {
            let time_ns = incident.subject.time_ns();
            !time_ns.is_some_and(|time_ns| overlap(time_ns, &late_ns))
        });
    }
    for incident in incidents.iter() {
        if let Some(time_ns) = incident.subject.time_ns() {
            cells.retain(|cell| !overlap(&cell.time_ns, time_ns));
        }
    }
    let (contrast, records_ns) = rise(evidence, stage, &cells)?;
    let whole = total(&cells);
    let excess_ns = whole.sum_ns() - contrast.usual_ns * whole.count as f64;
    let share = evidence.share_of_latency(evidence.pipeline.latency_caused_by(stage, excess_ns));
    let slowness = Slowness {
        job: evidence,
        stage,
        contrast,
    };
    let (clause, advice) = match stage.is_wait {
        true => (
            message!("latency-growing-backlog", stage = stage.id),
            message!("advice-growing-backlog"),
        ),
        false => (
            message!(
                "latency-drift",
                stage = stage.id,
                much = slowness.how_much()
            ),
            message!("advice-drift"),
        ),
    };
    let bars = [message!("bar-at-the-end"), message!("bar-at-the-start")];
    let finding = slowness.finding(Subject::Drift, clause, bars, advice, share);
    Some(slowness.during(records_ns, finding))
}

/// The last sixth of the records against the first, and its time, if the rise between them is steady, clear and large.
fn rise(
    evidence: &Evidence<'_, '_>,
    stage: &Stage,
    cells: &[Cell],
) -> Option<(Contrast, Range<u64>)> {
    let blocks = blocks(cells, BLOCKS);
    if blocks.len() < FEWEST_BLOCKS || total(cells).count < FEWEST_RECORDS {
        return None;
    }
    let levels: Vec<f64> = blocks.iter().map(|block| block.moments.level()).collect();
    let rising: usize = (0..levels.len())
        .map(|late| {
            levels[..late]
                .iter()
                .filter(|&&earlier| earlier < levels[late])
                .count()
        })
        .sum();
    let rising_share = rising as f64 / (levels.len() * (levels.len() - 1) / 2) as f64;
    let ends = |count: usize| {
        (
            total(&blocks[..count]),
            total(&blocks[blocks.len() - count..]),
        )
    };
    let (early, late) = ends(blocks.len() / 3);
    let (first, last) = ends(2);
    let contrast = Contrast {
        slow_ns: last.mean_ns(),
        usual_ns: first.mean_ns(),
        records: last.count,
    };
    let is_large = if stage.is_wait {
        rising_share >= LEAST_RISING_PAIRS_OF_A_WAIT
            && contrast.ratio() >= LEAST_RATIO_OF_A_WAIT
            && contrast.slow_ns >= evidence.pipeline.least_notable_ns()
    } else {
        rising_share >= LEAST_RISING_PAIRS && contrast.ratio() >= LEAST_RATIO
    };
    // A drift raises the usual time of a record as well, so the bar for what matters is lower than elsewhere.
    let matters = contrast.slow_ns - contrast.usual_ns >= evidence.pipeline.usual_work_ns() / 4.0;
    let is_clear = separation(&late, &early) >= separation_needed(evidence.pipeline.stages.len());
    let last_ns = blocks[blocks.len() - 2].time_ns.start..blocks[blocks.len() - 1].time_ns.end;
    (is_large && matters && is_clear).then_some((contrast, last_ns))
}

/// Whether one sudden change fits the blocks better than a straight line does, in their means or in their levels.
fn is_a_step(cells: &[Cell]) -> bool {
    let blocks = blocks(cells, 2 * BLOCKS);
    let times: Vec<f64> = blocks
        .iter()
        .map(|block| {
            (block.time_ns.start.midpoint(block.time_ns.end) - cells[0].time_ns.start) as f64
        })
        .collect();
    let step_wins = |values: Vec<f64>| {
        let step_at =
            |split| Vec::from_iter((0..values.len()).map(|index| f64::from(index >= split)));
        (1..values.len())
            .any(|split| correlation(&step_at(split), &values) > correlation(&times, &values))
    };
    step_wins(blocks.iter().map(|block| block.moments.level()).collect())
        && step_wins(blocks.iter().map(|block| block.moments.mean_ns()).collect())
}
