//! What goes wrong with a streaming query as a whole.

use super::slow_batch::{self, SlowBatch};
use super::{Cause, Evidence, Finding};
use crate::analysis::{KeptBatch, OperatorFigures, Query};
use crate::model::{MILLISECOND_NS, Operator, OperatorTime, QueryRun, StageId};
use crate::stats::{median, weighted_quantile};

const MOST_FAILURES: usize = 5;
const MOST_SLOW_BATCHES: usize = 20;
const LEADING_SLOW_BATCHES: usize = 3;
const STRETCH_BATCHES: usize = 10;
const FEWEST_BATCHES: usize = 5;
/// Of the input rate to the processing rate. A query that starts each batch as the last one ends hovers around 1.
const LEAST_LAG: f64 = 1.1;
const FEWEST_GROWING_BATCHES: usize = 10;
const LEAST_GROWTH: f64 = 1.2;
/// Of `addBatch`, in each task.
const LEAST_REMOVAL_SHARE: f64 = 0.1;

#[derive(Clone, Debug)]
pub enum Trouble<'a> {
    Failed(&'a QueryRun),
    SlowBatch(SlowBatch<'a>),
    /// The rates are medians over these batches.
    FallingBehind {
        batches: [u64; 2],
        input_rows_per_s: f64,
        processed_rows_per_s: f64,
        is_ongoing: bool,
    },
    /// The medians of the first and the last quarter of the batches.
    Slowdown {
        since_batch: u64,
        times_ns: [u64; 2],
    },
    GrowingState {
        batches: [u64; 2],
        operator: &'a Operator,
        first_rows: u64,
    },
    FruitlessRemoval {
        operator: &'a str,
        typical_ns: u64,
        since_batch: u64,
    },
}

impl Trouble<'_> {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Failed(_) => "query_failed",
            Self::SlowBatch(_) => "slow_batch",
            Self::FallingBehind { .. } => "falling_behind",
            Self::Slowdown { .. } => "drift",
            Self::GrowingState { .. } => "growing_state",
            Self::FruitlessRemoval { .. } => "fruitless_removal",
        }
    }
}

/// The most urgent first.
pub fn find<'a>(evidence: &Evidence<'a, '_>, query: &Query<'a>) -> Vec<Finding<'a>> {
    let finding = |trouble| Finding {
        downstream: Vec::new(),
        cause: Cause::Streaming(trouble),
        stage: None,
        share: 0.0,
        examples: Vec::new(),
    };
    let failed = query
        .runs
        .iter()
        .rev()
        .filter(|run| run.failure.is_some())
        .take(MOST_FAILURES);
    let urgent = failed
        .map(|run| Trouble::Failed(run))
        .chain(falling_behind(query));
    let of_state = query.operators.iter().flat_map(|it| {
        growing_state(query, it)
            .into_iter()
            .chain(fruitless_removal(query, it))
    });
    let slowdown = slowdown(query).map(|(trouble, phase)| Finding {
        stage: Some(phase),
        ..finding(trouble)
    });
    let mut slow = slow_batch::find(evidence, query);
    let unlisted = slow.len().saturating_sub(MOST_SLOW_BATCHES);
    slow.truncate(MOST_SLOW_BATCHES);
    if let Some(Finding {
        cause: Cause::Streaming(Trouble::SlowBatch(last)),
        ..
    }) = slow.last_mut()
    {
        last.unlisted = unlisted;
    }
    let lesser = slow.split_off(slow.len().min(LEADING_SLOW_BATCHES));
    urgent
        .map(finding)
        .chain(slowdown)
        .chain(slow)
        .chain(of_state.map(finding))
        .chain(lesser)
        .collect()
}

/// The latest stretch in which nearly every batch took in rows faster than it processed them.
fn falling_behind<'a>(query: &Query<'a>) -> Option<Trouble<'a>> {
    let rates = |it: &KeptBatch<'_>| {
        Some((
            it.batch.id,
            it.batch.input_rows_per_s?,
            it.batch.processed_rows_per_s?,
        ))
    };
    let working = query
        .batches
        .iter()
        .filter(|it| !it.batch.is_first_of_run() && it.batch.input_rows > 0);
    let rates: Vec<(u64, f64, f64)> = working.filter_map(rates).collect();
    let width = rates.len().clamp(FEWEST_BATCHES, STRETCH_BATCHES);
    let lags =
        |&(_, input, processed): &(u64, f64, f64)| input >= LEAST_LAG * processed && input > 0.0;
    let is_behind = Vec::from_iter(
        rates
            .windows(width)
            .map(|it| it.iter().filter(|it| lags(it)).count() * 10 >= width * 8),
    );
    let last = is_behind.iter().rposition(|&it| it)?;
    let stretch = &rates[is_behind[..last]
        .iter()
        .rposition(|&it| !it)
        .map_or(0, |before| before + 1)..last + width];
    let stretch = &stretch[stretch.iter().position(lags)?..=stretch.iter().rposition(lags)?];
    let median = |rate: fn(&(u64, f64, f64)) -> f64| {
        weighted_quantile(stretch.iter().map(|it| (rate(it), 1.0)).collect(), 0.5)
    };
    Some(Trouble::FallingBehind {
        batches: [stretch[0].0, stretch[stretch.len() - 1].0],
        input_rows_per_s: median(|it| it.1)?,
        processed_rows_per_s: median(|it| it.2)?,
        is_ongoing: last + 1 == is_behind.len(),
    })
}

/// Once most batches are slow, none stands out from the typical one.
fn slowdown<'a>(query: &Query<'a>) -> Option<(Trouble<'a>, StageId)> {
    let (peers, latency_ns) = (&query.peers, |it: &KeptBatch<'_>| it.record.latency_ns());
    let quarter = Some(peers.len() / 4).filter(|&count| count >= FEWEST_BATCHES)?;
    let ends = [&peers[..quarter], &peers[peers.len() - quarter..]];
    let medians = |figure: &dyn Fn(&KeptBatch<'_>) -> u64| {
        ends.map(|part| median(part.iter().map(figure)).unwrap_or(0))
    };
    let times_ns @ [early_ns, late_ns] = Some(medians(&latency_ns))
        .filter(|&[early, late]| late >= (2 * early).max(early + 100 * MILLISECOND_NS))?;
    let growth_ns = |&phase: &StageId| {
        Some(medians(&|it| it.phase_ns(phase))).map(|[early, late]| late.saturating_sub(early))
    };
    let phase = peers[peers.len() - 1]
        .record
        .timeline
        .stages()
        .iter()
        .map(|step| step.stage())
        .max_by_key(growth_ns)?;
    let is_slow = |it: &KeptBatch<'_>| latency_ns(it) > (early_ns + (late_ns - early_ns) / 4);
    let first = peers
        .windows(3)
        .find(|three| three.iter().all(is_slow))
        .map_or(&ends[1][0], |three| &three[0]);
    Some((
        Trouble::Slowdown {
            since_batch: first.batch.id,
            times_ns,
        },
        phase,
    ))
}

/// State that fills a window and then holds steady grows only at the start.
fn growing_state<'a>(query: &Query<'a>, operator: &OperatorFigures<'a>) -> Option<Trouble<'a>> {
    let sizes = query.batches.iter().filter_map(|it| {
        Some((
            it.batch.id,
            it.batch.operator(&operator.latest.name)?.rows_total?,
        ))
    });
    let sizes: Vec<(u64, u64)> = sizes.collect();
    let (&(first, first_rows), &(last, last_rows)) = (sizes.first()?, sizes.last()?);
    let late = sizes
        .iter()
        .find(|&&(id, _)| id >= last - last.saturating_sub(first) / 4)?;
    let only_grows = sizes.len() >= FEWEST_GROWING_BATCHES
        && sizes.is_sorted_by_key(|&(_, rows)| rows)
        && sizes
            .windows(2)
            .filter(|pair| pair[1].1 > pair[0].1)
            .count()
            * 2
            >= sizes.len()
        && last_rows as f64 >= LEAST_GROWTH * first_rows as f64
        && (last_rows - late.1) * 10 >= last_rows - first_rows;
    only_grows.then_some(Trouble::GrowingState {
        batches: [first, last],
        operator: operator.latest,
        first_rows,
    })
}

/// Over the whole run, or over a long stretch at its end.
fn fruitless_removal<'a>(query: &Query<'a>, operator: &OperatorFigures<'a>) -> Option<Trouble<'a>> {
    let (time, name, add_batch) = (
        OperatorTime::Removal,
        &operator.latest.name,
        StageId::parse("addBatch"),
    );
    let latest = query
        .batches
        .iter()
        .rev()
        .filter_map(|it| Some((it, it.batch.operator(name)?)));
    let fruitless: Vec<_> = latest
        .take_while(|(_, operator)| operator.rows_removed == Some(0))
        .collect();
    let is_costly = |(kept, operator): &&(&KeptBatch<'_>, &Operator)| {
        let in_a_task_ns = operator
            .time_for_each_task_ns(time)
            .or(operator.time_ns(time))
            .unwrap_or(0);
        in_a_task_ns as f64 > LEAST_REMOVAL_SHARE * kept.phase_ns(add_batch) as f64
    };
    let fewest = if operator.totals.rows_removed == Some(0) {
        FEWEST_BATCHES
    } else {
        2 * STRETCH_BATCHES
    };
    let typical_ns = median(
        fruitless
            .iter()
            .filter_map(|(_, operator)| operator.time_ns(time)),
    )?;
    (fruitless.len() >= fewest && 2 * fruitless.iter().filter(is_costly).count() > fruitless.len())
        .then(|| Trouble::FruitlessRemoval {
            operator: name,
            typical_ns,
            since_batch: fruitless[fruitless.len() - 1].0.batch.id,
        })
}
