//! The block bootstrap (Künsch, 1989). Latencies in a queue come in runs, so stretches of time are resampled and not
//! records: treating records as independent would make every interval far too narrow.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::Metric;
use super::tally::duration_ns;
use crate::analysis::Analysis;
use crate::model::Merge;
use crate::summary::Histogram;

pub const REPLICATES: usize = 2_000;
const RECORDS_IN_A_BLOCK: u64 = 100;
const FEWEST_BLOCKS: u64 = 10;
const MOST_BLOCKS: u64 = 48;
/// Blocks that resemble their neighbours more than this are too short, and are joined.
const MOST_CORRELATION: f64 = 0.3;

type Block = Histogram<5>;

/// How far the metric might have been from what was observed, had the run been repeated: one value for each replicate.
pub fn deviations_ns(metric: Metric, run: &Analysis<'_>, rng: &mut Rng) -> Vec<f64> {
    let blocks = blocks(&pieces(metric, run));
    let mut values: BTreeMap<u64, Vec<u64>> = BTreeMap::new();
    for (index, block) in blocks.iter().enumerate() {
        for (bucket, count) in block.buckets() {
            values
                .entry(bucket.value_ns())
                .or_insert_with(|| vec![0; blocks.len()])[index] += count;
        }
    }
    // For each value, how many of each block's records are at most that.
    let mut at_most: Vec<(u64, Vec<u64>)> = values.into_iter().collect();
    for row in 1..at_most.len() {
        let before = at_most[row - 1].1.clone();
        at_most[row]
            .1
            .iter_mut()
            .zip(before)
            .for_each(|(count, before)| *count += before);
    }
    let statistic = |chosen: &[usize]| {
        let count: u64 = chosen.iter().map(|&block| blocks[block].count()).sum();
        let Some(rank) = metric.stat.rank(count) else {
            return chosen
                .iter()
                .map(|&block| blocks[block].sum_ns() as f64)
                .sum::<f64>()
                / count.max(1) as f64;
        };
        let row = at_most.partition_point(|(_, counts)| {
            chosen.iter().map(|&block| counts[block]).sum::<u64>() < rank
        });
        at_most.get(row).map_or(0.0, |&(ns, _)| ns as f64)
    };
    let observed = statistic(&Vec::from_iter(0..blocks.len()));
    // The bootstrap understates the spread of a few blocks, as the normal distribution does that of Student's t.
    let widening = 1.0 + 2.0 / blocks.len().max(1) as f64;
    let replicate = |_| {
        (statistic(&Vec::from_iter(
            (0..blocks.len()).map(|_| rng.usize(..blocks.len())),
        )) - observed)
            * widening
    };
    (0..REPLICATES).map(replicate).collect()
}

/// The durations in time order. Windows have only end-to-end histograms, so a stage's come from the sample, which can
/// only widen its interval.
fn pieces(metric: Metric, run: &Analysis<'_>) -> Vec<Block> {
    if metric.stage.is_none() {
        return run
            .run
            .windows
            .windows()
            .into_iter()
            .map(|(_, window)| window.end_to_end.clone())
            .collect();
    }
    // The same part of every job, or small jobs would count for too much.
    let part = run
        .jobs
        .iter()
        .map(|job| job.summary.sample.len() as f64 / job.scope.outcomes.records as f64)
        .fold(1.0, f64::min);
    let sampled = run.jobs.iter().flat_map(|job| {
        job.summary
            .sample
            .records()
            .take((part * job.scope.outcomes.records as f64).ceil() as usize)
    });
    let mut timed: Vec<(u64, u64)> = sampled
        .filter_map(|it| {
            Some((
                it.timeline.start_ns(),
                duration_ns(metric, &it.as_record())?,
            ))
        })
        .collect();
    timed.sort_unstable();
    let pieces = timed.chunks(timed.len() / 256 + 1).map(|chunk| {
        let mut piece = Block::default();
        chunk.iter().for_each(|&(_, ns)| piece.record(ns));
        piece
    });
    pieces.collect()
}

fn blocks(pieces: &[Block]) -> Vec<Block> {
    let records: u64 = pieces.iter().map(Block::count).sum();
    let mut count = (records / RECORDS_IN_A_BLOCK).clamp(FEWEST_BLOCKS, MOST_BLOCKS);
    loop {
        let (mut blocks, mut before) = (vec![Block::default(); count as usize], 0);
        for piece in pieces.iter().filter(|piece| piece.count() > 0) {
            blocks[((before + piece.count() / 2) * count / records).min(count - 1) as usize]
                .merge(piece);
            before += piece.count();
        }
        blocks.retain(|block| block.count() > 0);
        if count < 2 * FEWEST_BLOCKS || neighbour_correlation(&blocks) <= MOST_CORRELATION {
            return blocks;
        }
        count /= 2;
    }
}

/// Of the logarithms of the blocks' means.
fn neighbour_correlation(blocks: &[Block]) -> f64 {
    let levels: Vec<f64> = blocks
        .iter()
        .map(|block| (block.sum_ns() as f64 / block.count() as f64).ln_1p())
        .collect();
    let mean = levels.iter().sum::<f64>() / levels.len() as f64;
    let scatter: f64 = levels.iter().map(|level| (level - mean).powi(2)).sum();
    levels
        .windows(2)
        .map(|pair| (pair[0] - mean) * (pair[1] - mean))
        .sum::<f64>()
        / scatter.max(f64::MIN_POSITIVE)
}
