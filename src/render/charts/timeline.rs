//! One record as a waterfall: a row for each stage, or for each span.

use plotters::style::text_anchor::HPos;

use super::axis::Axis;
use super::plot::{Frame, HALF_WIDTH};
use super::{Svg, row_names, stage_class};
use crate::model::{StageId, Timeline, Trace};
use crate::render::{text, units};

const MOST_ROWS: usize = 40;
const ROW_HEIGHT: u32 = 20;

pub fn timeline(timeline: &Timeline, description: &str) -> Svg {
    if let Some(trace) = timeline.trace() {
        return nested(timeline, trace, description);
    }
    let (stages, clock) = (
        &timeline.stages()[..timeline.stages().len().min(MOST_ROWS)],
        timeline.clock,
    );
    let latency_ns = timeline.latency_ns().unwrap_or(0);
    let x = Axis::durations(latency_ns, clock.tick_ns(), 5).ending_at(latency_ns);
    let (rows, end) = (stages.len() as f64, x.range.end);
    let size = (HALF_WIDTH, 28 + ROW_HEIGHT * stages.len() as u32);
    let (names, least_left) = row_names(stages.iter().map(|step| step.stage()));
    Frame {
        top: 4,
        least_left,
        least_right: 108,
        ..Frame::new(size, x, Axis::blank(0.0..rows))
    }
    .draw(description, |plot| {
        let mut elapsed_ns = 0;
        for (row, (step, name)) in stages.iter().zip(&names).enumerate() {
            let (y, from) = (rows - row as f64 - 0.5, elapsed_ns as f64);
            elapsed_ns += step.duration_ns;
            let tooltip = format!("{name}: {}", units::exact(step.duration_ns, clock));
            let tooltip = if timeline.anatomy.is_none() {
                format!("{tooltip}\n{}", step.task)
            } else {
                tooltip
            };
            plot.rectangle(
                [(from, y - 0.33), (elapsed_ns as f64, y + 0.33)],
                &stage_class(step.stage()),
                tooltip,
            )?;
            plot.label(name, (0.0, y), (-8, 0), HPos::Right, "tick")?;
            plot.label(
                &units::measured(step.duration_ns, clock),
                (end, y),
                (104, 0),
                HPos::Right,
                "note",
            )?;
        }
        Ok(())
    })
}

/// Spans off the critical path are pale.
fn nested(timeline: &Timeline, trace: &Trace, description: &str) -> Svg {
    const INDENT: u32 = 8;
    const DEEPEST: u32 = 6;
    let (spans, clock) = (
        &trace.spans[..trace.spans.len().min(MOST_ROWS)],
        timeline.clock,
    );
    let latency_ns = timeline.latency_ns().unwrap_or(0);
    let x = Axis::durations(latency_ns, clock.tick_ns(), 4).ending_at(latency_ns);
    let (rows, end) = (spans.len() as f64, x.range.end);
    let (names, room) = row_names(spans.iter().map(|row| row.span.name.as_str()));
    let least_left = room
        + INDENT
            * spans
                .iter()
                .map(|row| row.depth.min(DEEPEST))
                .max()
                .unwrap_or(0);
    let frame = Frame::new(
        (HALF_WIDTH, 28 + ROW_HEIGHT * spans.len() as u32),
        x,
        Axis::blank(0.0..rows),
    );
    Frame {
        top: 4,
        least_left,
        least_right: 108,
        ..frame
    }
    .draw(description, |plot| {
        let at = |time_ns: u64| time_ns.saturating_sub(timeline.start_ns()) as f64;
        for (index, (row, name)) in spans.iter().zip(&names).enumerate() {
            let (span, y, label) = (
                &row.span,
                rows - index as f64 - 0.5,
                timeline.kind().span_label(&row.span),
            );
            let class = stage_class(StageId::parse(&label))
                + if row.critical_ns > 0 { "" } else { " faint" };
            let error = span
                .error()
                .map(|it| format!("\n✕ {}", text::printable(it)))
                .unwrap_or_default();
            let tooltip = format!(
                "{}: {}{error}",
                text::name(&label),
                units::exact(span.duration_ns(), clock)
            );
            plot.rectangle(
                [(at(span.start_ns), y - 0.33), (at(span.end_ns), y + 0.33)],
                &class,
                tooltip,
            )?;
            for event in span.events().iter().take(4) {
                plot.dot((at(event.time_ns), y), 3, "event", text::name(&event.text))?;
            }
            let indent = (INDENT * row.depth.min(DEEPEST)) as i32 - least_left as i32;
            plot.label(
                name,
                (0.0, y),
                (indent, 0),
                HPos::Left,
                if span.error().is_some() {
                    "alert"
                } else {
                    "tick"
                },
            )?;
            plot.label(
                &units::measured(span.duration_ns(), clock),
                (end, y),
                (104, 0),
                HPos::Right,
                "note",
            )?;
        }
        Ok(())
    })
}
