//! One record as a waterfall: a row for each stage, or for each span.

use std::cmp::Reverse;

use plotters::style::text_anchor::HPos;

use super::axis::Axis;
use super::plot::{Frame, HALF_WIDTH};
use super::{Svg, row_names, stage_class};
use crate::language::{Voice, tasks, text, units};
use crate::model::StageId;
use crate::report::folded;
use crate::report::record::{FullRecord, RecordHead, SpanRow};

const MOST_ROWS: usize = 20;
const MOST_EVENTS: usize = 4;
const ROW_HEIGHT: u32 = 20;
/// As a share of a row's height.
const HALF_A_BAR: f64 = 0.33;
/// From the end of the axis to the end of a row's duration, in pixels.
const DURATION_OFFSET: (i32, i32) = (104, 0);
const INDENT: u32 = 8;
const DEEPEST_INDENT: u32 = 6;

pub fn timeline(record: &FullRecord, description: &str, voice: Voice) -> Svg {
    if record.details.spans.is_empty() {
        of_stages(record, description, voice)
    } else {
        of_spans(record, description)
    }
}

fn time_axis(head: &RecordHead, most_ticks: u64) -> Axis {
    let latency_ns = head.latency_ns.unwrap_or(0);
    Axis::durations(latency_ns, head.clock.tick_ns(), most_ticks).ending_at(latency_ns)
}

fn frame(time: Axis, rows: usize, least_left: u32) -> Frame {
    let size = (HALF_WIDTH, 28 + ROW_HEIGHT * rows as u32);
    Frame {
        top: 4,
        least_left,
        least_right: 108,
        ..Frame::new(size, time, Axis::blank(0.0..rows as f64))
    }
}

/// The first row is at the top.
fn middle_of(row: usize, rows: usize) -> f64 {
    (rows - row) as f64 - 0.5
}

fn bar(from: f64, to: f64, y: f64) -> [(f64, f64); 2] {
    [(from, y - HALF_A_BAR), (to, y + HALF_A_BAR)]
}

fn of_stages(record: &FullRecord, description: &str, voice: Voice) -> Svg {
    let latency_ns = record.head.latency_ns.unwrap_or(0).max(1) as f64;
    let shares = record
        .stages
        .iter()
        .map(|time| time.duration_ns as f64 / latency_ns);
    let is_folded = folded(&Vec::from_iter(shares));
    let mut stages = Vec::new();
    let mut elapsed_ns = 0;
    for (time, is_folded) in record.stages.iter().zip(is_folded) {
        stages.extend((!is_folded).then_some((elapsed_ns, time)));
        elapsed_ns += time.duration_ns;
    }
    stages.truncate(MOST_ROWS);
    let axis = time_axis(&record.head, 5);
    let end = axis.range.end;
    let (names, room) = row_names(stages.iter().map(|(_, time)| voice.stage_name(time.stage)));
    frame(axis, stages.len(), room).draw(description, |plot| {
        for (row, (&(from_ns, time), name)) in stages.iter().zip(&names).enumerate() {
            let y = middle_of(row, stages.len());
            let duration = units::measured(time.duration_ns, record.head.clock);
            let mut tooltip = format!("{}: {duration}", voice.stage_name(time.stage));
            if record.has_tasks() {
                tooltip += &format!("\n{}", tasks::name(time.task).text(voice));
            }
            let corners = bar(from_ns as f64, (from_ns + time.duration_ns) as f64, y);
            plot.rectangle(corners, &stage_class(time.stage), tooltip)?;
            plot.label(name, (0.0, y), (-8, 0), HPos::Right, "tick")?;
            plot.label(&duration, (end, y), DURATION_OFFSET, HPos::Right, "note")?;
        }
        Ok(())
    })
}

/// The root, and those with the most time on the critical path, in their order.
fn telling_spans(spans: &[SpanRow]) -> Vec<&SpanRow> {
    let mut telling = Vec::from_iter(spans.iter().enumerate());
    telling.sort_by_key(|&(position, row)| (position > 0, Reverse(row.critical_ns)));
    telling.truncate(MOST_ROWS);
    telling.sort_by_key(|&(position, _)| position);
    telling.into_iter().map(|(_, row)| row).collect()
}

fn of_spans(record: &FullRecord, description: &str) -> Svg {
    let spans = telling_spans(&record.details.spans);
    let axis = time_axis(&record.head, 4);
    let end = axis.range.end;
    let (names, room) = row_names(spans.iter().map(|row| row.span.name.as_str()));
    let left = room + spans.iter().map(|row| indent(row)).max().unwrap_or(0);
    let x_of = |time_ns: u64| time_ns.saturating_sub(record.head.start_ns) as f64;
    frame(axis, spans.len(), left).draw(description, |plot| {
        for (position, (row, name)) in spans.iter().zip(&names).enumerate() {
            let span = &row.span;
            let y = middle_of(position, spans.len());
            let duration = units::measured(span.duration_ns(), record.head.clock);
            let corners = bar(x_of(span.start_ns), x_of(span.end_ns), y);
            plot.rectangle(corners, &span_class(row), span_tooltip(row, &duration))?;
            for event in span.events().iter().take(MOST_EVENTS) {
                plot.dot(
                    (x_of(event.time_ns), y),
                    3,
                    "event",
                    text::name(&event.text),
                )?;
            }
            let name_offset = (indent(row) as i32 - left as i32, 0);
            let name_class = if span.error().is_some() {
                "alert"
            } else {
                "tick"
            };
            plot.label(name, (0.0, y), name_offset, HPos::Left, name_class)?;
            plot.label(&duration, (end, y), DURATION_OFFSET, HPos::Right, "note")?;
        }
        Ok(())
    })
}

fn indent(row: &SpanRow) -> u32 {
    INDENT * row.depth.min(DEEPEST_INDENT)
}

/// Spans off the critical path are pale.
fn span_class(row: &SpanRow) -> String {
    let colour = stage_class(StageId::parse(&row.label));
    if row.is_critical() {
        colour
    } else {
        colour + " faint"
    }
}

fn span_tooltip(row: &SpanRow, duration: &str) -> String {
    let mut tooltip = format!("{}: {duration}", text::name(&row.label));
    if let Some(error) = row.span.error() {
        tooltip += &format!("\n✕ {}", text::printable(error));
    }
    tooltip
}
