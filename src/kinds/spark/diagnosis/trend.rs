//! What goes wrong over many batches: the query falls behind, or all its batches slow down.

use serde_json::json;

use super::Wording;
use super::query::{KeptBatch, Query};
use crate::diagnosis::{Exhibit, Finding, Milliseconds, Unit};
use crate::language::{message, units};
use crate::model::{MILLISECOND_NS, StageId};
use crate::stats::{lower_median, weighted_quantile};

pub const STRETCH_BATCHES: usize = 10;
pub const FEWEST_BATCHES: usize = 5;
/// Of the input rate to the processing rate. A query that starts each batch as the last one ends hovers around 1.
const LEAST_LAG: f64 = 1.1;
const LEAST_SLOWDOWN_NS: u64 = 100 * MILLISECOND_NS;

/// In rows a second.
struct Rates {
    batch: u64,
    input: f64,
    processed: f64,
    /// The query mostly waited since the batch before. Spark divides the rows by the time since the last look at the
    /// source, even an empty one, so the input rate is then far too high.
    follows_a_pause: bool,
}

impl Rates {
    /// `neighbour` is the nearest kept batch of the same run.
    fn of(kept: &KeptBatch<'_>, neighbour: Option<&KeptBatch<'_>>) -> Option<Self> {
        let batch = kept.batch;
        let period_ns = neighbour.and_then(|other| {
            let apart_ns = kept
                .record
                .timeline
                .start_ns()
                .abs_diff(other.record.timeline.start_ns());
            apart_ns.checked_div(batch.id.abs_diff(other.batch.id))
        });
        Some(Self {
            batch: batch.id,
            input: batch.input_rows_per_s?,
            processed: batch.processed_rows_per_s?,
            follows_a_pause: period_ns.is_some_and(|period_ns| period_ns > 2 * kept.duration_ns()),
        })
    }

    fn lags(&self) -> bool {
        self.input >= LEAST_LAG * self.processed && self.input > 0.0 && !self.follows_a_pause
    }
}

/// A limit on the rows of each trigger keeps the input rate down to the processing rate. Then only the source can tell.
pub fn growing_backlog(query: &Query<'_>) -> Option<Finding> {
    let run = query.batches.last()?.run_id();
    let latest_first = query
        .batches
        .iter()
        .rev()
        .take_while(|kept| kept.run_id() == run);
    let backlogs = latest_first.map_while(|kept| Some((kept.batch.id, kept.batch.backlog?)));
    let backlogs = Vec::from_iter(backlogs.take(STRETCH_BATCHES + 1));
    let (&(last, now), &(first, before)) = backlogs.first().zip(backlogs.last())?;
    let rises = backlogs
        .windows(2)
        .filter(|pair| pair[0].1 > pair[1].1)
        .count();
    if backlogs.len() <= FEWEST_BATCHES || rises * 10 < (backlogs.len() - 1) * 8 || now <= before {
        return None;
    }
    let wording = Wording {
        title: message!("title-falling-behind"),
        clause: message!("falling-behind"),
        evidence: message!(
            "growing-backlog-evidence",
            first = first.to_string(),
            last = last.to_string(),
            before = units::count(before),
            now = units::count(now),
        ),
        exhibit: Exhibit::new(message!("measure-backlog"), Unit::Count)
            .with_bar(message!("bar-backlog-now"), now as f64)
            .with_bar(message!("bar-backlog-before"), before as f64),
        advice: message!("advice-growing-source-backlog"),
        batches: Some(first..=last),
    };
    let figures = json!({"batches": [first, last], "backlog": now, "earlier_backlog": before, "ongoing": true});
    Some(wording.finding("falling_behind", "rates", figures))
}

/// The latest stretch in which nearly every batch took in rows faster than it processed them.
pub fn falling_behind(query: &Query<'_>) -> Option<Finding> {
    let mut rates = Vec::new();
    for run in query
        .batches
        .chunk_by(|one, other| one.run_id() == other.run_id())
    {
        for (index, kept) in run.iter().enumerate() {
            if !kept.batch.is_first_of_run() && kept.batch.input_rows > 0 {
                rates.extend(Rates::of(kept, run.get(index.checked_sub(1).unwrap_or(1))));
            }
        }
    }
    let width = rates.len().clamp(FEWEST_BATCHES, STRETCH_BATCHES);
    let mostly_lags =
        |window: &[Rates]| window.iter().filter(|rates| rates.lags()).count() * 10 >= width * 8;
    let is_behind: Vec<bool> = rates.windows(width).map(mostly_lags).collect();

    let last_window = is_behind.iter().rposition(|&is_behind| is_behind)?;
    let window_before = is_behind[..last_window]
        .iter()
        .rposition(|&is_behind| !is_behind);
    let stretch = &rates[window_before.map_or(0, |before| before + 1)..last_window + width];
    let stretch =
        &stretch[stretch.iter().position(Rates::lags)?..=stretch.iter().rposition(Rates::lags)?];

    let median_of = |rate: fn(&Rates) -> f64| {
        weighted_quantile(
            stretch.iter().map(|rates| (rate(rates), 1.0)).collect(),
            0.5,
        )
    };
    let input = median_of(|rates| rates.input)?;
    let processed = median_of(|rates| rates.processed)?;
    let first = stretch[0].batch;
    let last = stretch[stretch.len() - 1].batch;
    let is_ongoing = last_window + 1 == is_behind.len();

    let wording = Wording {
        title: message!("title-falling-behind"),
        clause: if is_ongoing {
            message!("falling-behind")
        } else {
            message!("fell-behind")
        },
        evidence: message!(
            "falling-behind-evidence",
            first = first.to_string(),
            last = last.to_string(),
            input = units::rate(input),
            processed = units::rate(processed),
        ),
        exhibit: Exhibit::new(message!("heading-rates"), Unit::Count)
            .with_bar(message!("series-processed"), processed)
            .with_bar(message!("series-input"), input),
        advice: message!("advice-falling-behind"),
        batches: Some(first..=last),
    };
    let figures = json!({
        "batches": [first, last],
        "input_rows_per_s": input,
        "processed_rows_per_s": processed,
        "ongoing": is_ongoing,
    });
    Some(wording.finding("falling_behind", "rates", figures))
}

/// Once most batches are slow, none stands out from the typical one. So the last quarter is compared with the first.
pub fn slowdown(query: &Query<'_>) -> Option<Finding> {
    let peers = &query.peers;
    let quarter = peers.len() / 4;
    if quarter < FEWEST_BATCHES {
        return None;
    }
    let early = &peers[..quarter];
    let late = &peers[peers.len() - quarter..];
    let early_ns = lower_median(early.iter().map(KeptBatch::duration_ns))?;
    let late_ns = lower_median(late.iter().map(KeptBatch::duration_ns))?;
    if late_ns < (2 * early_ns).max(early_ns + LEAST_SLOWDOWN_NS) {
        return None;
    }

    let growth_ns = |&phase: &StageId| {
        let median_ns = |batches: &[KeptBatch<'_>]| {
            lower_median(batches.iter().map(|kept| kept.phase_ns(phase))).unwrap_or(0)
        };
        median_ns(late).saturating_sub(median_ns(early))
    };
    let phases = late
        .last()?
        .record
        .timeline
        .stages()
        .iter()
        .map(|step| step.stage());
    let phase = phases.max_by_key(growth_ns)?;

    let is_slow = |kept: &KeptBatch<'_>| kept.duration_ns() > early_ns + (late_ns - early_ns) / 4;
    let first_three_slow = peers.windows(3).find(|three| three.iter().all(is_slow));
    let since_batch = first_three_slow.unwrap_or(late)[0].batch.id;

    let wording = Wording {
        title: message!("title-slowdown"),
        clause: message!(
            "slowdown",
            early = units::duration(early_ns),
            late = units::duration(late_ns),
            phase = phase
        ),
        evidence: message!("slowdown-evidence", batch = since_batch.to_string()),
        exhibit: Exhibit::new(message!("measure-median-batch"), Unit::Nanoseconds)
            .with_bar(message!("bar-at-the-end"), late_ns as f64)
            .with_bar(message!("bar-at-the-start"), early_ns as f64),
        advice: message!("advice-slowdown"),
        batches: Some(since_batch..=query.batches.last()?.batch.id),
    };
    let figures = json!({
        "since_batch": since_batch,
        "early_ms": Milliseconds::of(early_ns),
        "late_ms": Milliseconds::of(late_ns),
    });
    Some(Finding {
        stage: Some(phase),
        ..wording.finding("drift", "batches", figures)
    })
}
