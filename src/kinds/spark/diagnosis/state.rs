//! What goes wrong with an operator's state.

use serde_json::json;

use super::Wording;
use super::query::{KeptBatch, OperatorFigures, Query};
use super::trend::{FEWEST_BATCHES, STRETCH_BATCHES};
use crate::diagnosis::{Exhibit, Finding, Milliseconds, Unit};
use crate::kinds::spark::batch::{Operator, OperatorTime};
use crate::language::{Message, message, text, units};
use crate::model::StageId;
use crate::stats::lower_median;

const FEWEST_GROWING_BATCHES: usize = 10;
const LEAST_GROWTH: f64 = 1.2;
/// Of `addBatch`, in each task.
const LEAST_REMOVAL_SHARE: f64 = 0.1;

#[derive(Clone, Copy)]
struct Size {
    batch: u64,
    rows: u64,
}

/// State that fills a window and then holds steady grows only at the start.
pub fn growing(query: &Query<'_>, operator: &OperatorFigures<'_>) -> Option<Finding> {
    let name = &operator.latest.name;
    let size_in = |kept: &KeptBatch<'_>| {
        Some(Size {
            batch: kept.batch.id,
            rows: kept.batch.operator(name)?.rows_total?,
        })
    };
    let sizes: Vec<Size> = query.batches.iter().filter_map(size_in).collect();
    let first = *sizes.first()?;
    let last = *sizes.last()?;
    let last_quarter_from = last.batch - last.batch.saturating_sub(first.batch) / 4;
    let late = sizes.iter().find(|size| size.batch >= last_quarter_from)?;
    let rises = sizes
        .windows(2)
        .filter(|pair| pair[1].rows > pair[0].rows)
        .count();
    let only_grows = sizes.len() >= FEWEST_GROWING_BATCHES
        && sizes.is_sorted_by_key(|size| size.rows)
        && rises * 2 >= sizes.len()
        && last.rows as f64 >= LEAST_GROWTH * first.rows as f64
        && (last.rows - late.rows) * 10 >= last.rows - first.rows;
    if !only_grows {
        return None;
    }

    let wording = Wording {
        title: message!("title-growing-state"),
        clause: message!("growing-state", operator = text::name(name)),
        evidence: message!(
            "growing-state-evidence",
            from = units::count(first.rows),
            first = first.batch.to_string(),
            to = units::count(operator.latest.rows_total.unwrap_or(0)),
            last = last.batch.to_string(),
        ),
        exhibit: Exhibit::new(message!("measure-state-rows"), Unit::Count)
            .with_bar(
                message!("bar-batch", batch = last.batch.to_string()),
                last.rows as f64,
            )
            .with_bar(
                message!("bar-batch", batch = first.batch.to_string()),
                first.rows as f64,
            ),
        advice: message!("advice-growing-state"),
        batches: Some(first.batch..=last.batch),
    };
    let figures = json!({
        "operator": name,
        "batches": [first.batch, last.batch],
        "rows": [first.rows, operator.latest.rows_total],
    });
    Some(wording.finding("growing_state", "operators", figures))
}

/// Over the whole run, or over a long stretch at its end.
pub fn fruitless_removal(query: &Query<'_>, figures: &OperatorFigures<'_>) -> Option<Finding> {
    const TIME: OperatorTime = OperatorTime::Removal;
    let name = &figures.latest.name;
    let latest_first = query
        .batches
        .iter()
        .rev()
        .filter_map(|kept| Some((kept, kept.batch.operator(name)?)));
    let fruitless: Vec<(&KeptBatch<'_>, &Operator)> = latest_first
        .take_while(|(_, operator)| operator.rows_removed == Some(0))
        .collect();

    let add_batch = StageId::parse("addBatch");
    let time_in_a_task_ns = |operator: &Operator| {
        operator
            .time_for_each_task_ns(TIME)
            .or(operator.time_ns(TIME))
            .unwrap_or(0)
    };
    let costly = fruitless.iter().filter(|(kept, operator)| {
        time_in_a_task_ns(operator) as f64 > LEAST_REMOVAL_SHARE * kept.phase_ns(add_batch) as f64
    });
    let fewest = if figures.totals.rows_removed == Some(0) {
        FEWEST_BATCHES
    } else {
        2 * STRETCH_BATCHES
    };
    if fruitless.len() < fewest || 2 * costly.count() <= fruitless.len() {
        return None;
    }

    let typical_ns = lower_median(
        fruitless
            .iter()
            .filter_map(|(_, operator)| operator.time_ns(TIME)),
    )?;
    let in_a_task_ns = lower_median(
        fruitless
            .iter()
            .map(|(_, operator)| time_in_a_task_ns(operator)),
    )?;
    let add_batch_ns = lower_median(fruitless.iter().map(|(kept, _)| kept.phase_ns(add_batch)))?;
    let (latest, _) = fruitless.first()?;
    let (earliest, _) = fruitless.last()?;
    let since_batch = earliest.batch.id;
    let wording = Wording {
        title: message!("title-fruitless-removal"),
        clause: message!("fruitless-removal", operator = text::name(name)),
        evidence: message!(
            "fruitless-removal-evidence",
            time = units::duration(typical_ns),
            batch = since_batch.to_string()
        ),
        exhibit: Exhibit::new(message!("measure-time-in-a-batch"), Unit::Nanoseconds)
            .with_bar(message!("bar-removal-in-a-task"), in_a_task_ns as f64)
            .with_bar(Message::stage(add_batch), add_batch_ns as f64),
        advice: message!("advice-fruitless-removal"),
        batches: Some(since_batch..=latest.batch.id),
    };
    let figures = json!({"operator": name, "typical_ms": Milliseconds::of(typical_ns), "since_batch": since_batch});
    Some(wording.finding("fruitless_removal", "operators", figures))
}
