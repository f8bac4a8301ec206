//! The block bootstrap (Künsch, 1989). Latencies in a queue come in runs, so stretches of time are resampled and not
//! records: treating records as independent would make every interval far too narrow.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::{Metric, Stat};
use crate::analysis::Analysis;
use crate::model::{KeptRecord, Merge};
use crate::summary::Histogram;

pub const REPLICATES: usize = 2_000;
const RECORDS_IN_A_BLOCK: u64 = 100;
const FEWEST_BLOCKS: u64 = 10;
const MOST_BLOCKS: u64 = 48;
const MOST_WINDOWS: usize = 256;
/// Blocks that resemble their neighbours more than this are too short, and are joined.
const MOST_CORRELATION: f64 = 0.3;

/// The durations in one stretch of time.
type Block = Histogram<5>;

/// How far the metric might have been from what was observed, had the run been repeated: one value for each replicate.
pub fn deviations_ns(metric: Metric, analysis: &Analysis<'_>, rng: &mut Rng) -> Vec<f64> {
    let blocks = Blocks::new(join_into_blocks(&windows(metric, analysis)));
    let count = blocks.blocks.len();
    let all: Vec<usize> = (0..count).collect();
    let observed_ns = blocks.statistic_ns(metric.stat, &all);
    // The bootstrap understates the spread of a few blocks, as the normal distribution does that of Student's t.
    let widening = 1.0 + 2.0 / count.max(1) as f64;
    let replicate = |_| {
        let chosen: Vec<usize> = (0..count).map(|_| rng.usize(..count)).collect();
        (blocks.statistic_ns(metric.stat, &chosen) - observed_ns) * widening
    };
    (0..REPLICATES).map(replicate).collect()
}

/// Gives a percentile of any choice of blocks without merging them.
struct Blocks {
    blocks: Vec<Block>,
    /// In ascending order.
    values: Vec<Value>,
}

struct Value {
    ns: u64,
    /// For each block, how many of its records take at most this long.
    at_most: Vec<u64>,
}

impl Blocks {
    fn new(blocks: Vec<Block>) -> Self {
        let mut counts_by_value: BTreeMap<u64, Vec<u64>> = BTreeMap::new();
        for (index, block) in blocks.iter().enumerate() {
            for (bucket, count) in block.buckets() {
                let counts = counts_by_value
                    .entry(bucket.value_ns())
                    .or_insert_with(|| vec![0; blocks.len()]);
                counts[index] += count;
            }
        }
        let mut totals = vec![0; blocks.len()];
        let mut values = Vec::new();
        for (ns, counts) in counts_by_value {
            for (total, count) in totals.iter_mut().zip(counts) {
                *total += count;
            }
            let at_most = totals.clone();
            values.push(Value { ns, at_most });
        }
        Self { blocks, values }
    }

    /// A block may be chosen more than once.
    fn statistic_ns(&self, stat: Stat, chosen: &[usize]) -> f64 {
        let blocks = || chosen.iter().map(|&index| &self.blocks[index]);
        let count: u64 = blocks().map(Block::count).sum();
        let Some(rank) = stat.rank(count) else {
            let sum_ns: f64 = blocks().map(|block| block.sum_ns() as f64).sum();
            return sum_ns / count.max(1) as f64;
        };
        let position = self.values.partition_point(|value| {
            let at_most: u64 = chosen.iter().map(|&index| value.at_most[index]).sum();
            at_most < rank
        });
        let value = self.values.get(position);
        value.map_or(0.0, |value| value.ns as f64)
    }
}

/// The durations in time order. The summary's windows have only end-to-end histograms, so a stage's come from the
/// sample, which can only widen its interval.
fn windows(metric: Metric, analysis: &Analysis<'_>) -> Vec<Block> {
    if metric.stage.is_none() {
        let windows = analysis.run.windows.windows().into_iter();
        return windows
            .map(|(_, window)| window.end_to_end.clone())
            .collect();
    }
    let mut durations_by_start: Vec<(u64, u64)> = even_sample(analysis)
        .into_iter()
        .filter_map(|record| {
            let duration_ns = metric.duration_ns(&record.timeline)?;
            Some((record.timeline.start_ns(), duration_ns))
        })
        .collect();
    durations_by_start.sort_unstable();
    let records_in_a_window = durations_by_start.len() / MOST_WINDOWS + 1;
    let windows = durations_by_start.chunks(records_in_a_window).map(|chunk| {
        let mut window = Block::default();
        for &(_, duration_ns) in chunk {
            window.record(duration_ns);
        }
        window
    });
    windows.collect()
}

/// The same part of every job, or small jobs would count for too much.
fn even_sample<'a>(analysis: &'a Analysis<'_>) -> Vec<&'a KeptRecord> {
    let part = analysis
        .jobs
        .iter()
        .map(|job| job.summary.sample.len() as f64 / job.scope.outcomes.records as f64)
        .fold(1.0, f64::min);
    let sampled = analysis.jobs.iter().flat_map(|job| {
        let count = (part * job.scope.outcomes.records as f64).ceil() as usize;
        job.summary.sample.records().take(count)
    });
    sampled.collect()
}

fn join_into_blocks(windows: &[Block]) -> Vec<Block> {
    let records: u64 = windows.iter().map(Block::count).sum();
    let mut count = (records / RECORDS_IN_A_BLOCK).clamp(FEWEST_BLOCKS, MOST_BLOCKS);
    loop {
        let blocks = join_evenly(windows, records, count);
        if count < 2 * FEWEST_BLOCKS || neighbour_correlation(&blocks) <= MOST_CORRELATION {
            return blocks;
        }
        count /= 2;
    }
}

/// Into at most `count` blocks. Each window goes to the block that its middle record falls in.
fn join_evenly(windows: &[Block], records: u64, count: u64) -> Vec<Block> {
    let mut blocks = vec![Block::default(); count as usize];
    let mut records_before = 0;
    for window in windows.iter().filter(|window| window.count() > 0) {
        let middle = records_before + window.count() / 2;
        let index = (middle * count / records).min(count - 1);
        blocks[index as usize].merge(window);
        records_before += window.count();
    }
    blocks.retain(|block| block.count() > 0);
    blocks
}

/// Of the logarithms of the blocks' means.
fn neighbour_correlation(blocks: &[Block]) -> f64 {
    let levels: Vec<f64> = blocks
        .iter()
        .map(|block| (block.sum_ns() as f64 / block.count() as f64).ln_1p())
        .collect();
    let mean = levels.iter().sum::<f64>() / levels.len() as f64;
    let scatter: f64 = levels.iter().map(|level| (level - mean).powi(2)).sum();
    let shared_scatter: f64 = levels
        .windows(2)
        .map(|pair| (pair[0] - mean) * (pair[1] - mean))
        .sum();
    shared_scatter / scatter.max(f64::MIN_POSITIVE)
}
