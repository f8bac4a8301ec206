//! A query's batches in the order in which they ran. Stops between runs take no room.

use std::fmt::Write;

use plotters::style::text_anchor::HPos;

use super::axis::Axis;
use super::plot::{Drawing, FULL_WIDTH, Frame, Plot};
use super::{Svg, stage_class};
use crate::analysis::KeptBatch;
use crate::model::{MILLISECOND_NS, StageId, utc};
use crate::render::{text, units};

#[derive(Clone, Copy)]
pub enum Unit {
    Count,
    Nanoseconds,
    Bytes,
}

impl Unit {
    fn axis(self, most: u64) -> Axis {
        match self {
            Self::Count => Axis::counts(most, 5),
            Self::Nanoseconds => Axis::durations(most, MILLISECOND_NS, 5),
            Self::Bytes => Axis::bytes(most, 5),
        }
    }

    fn show(self, value: f64) -> String {
        match self {
            Self::Count => units::rate(value),
            Self::Nanoseconds => units::duration(value as u64),
            Self::Bytes => units::bytes(value as u64),
        }
    }
}

pub struct Line<'a> {
    pub name: &'a str,
    pub class: &'static str,
    /// One for each column.
    pub values: Vec<Option<f64>>,
}

/// At most `most` batches. Where neighbours share a column the slowest stands for them, so that no spike is lost.
pub fn columns<'a>(batches: &[KeptBatch<'a>], most: usize) -> Vec<KeptBatch<'a>> {
    let chunks = batches.chunks(batches.len().div_ceil(most).max(1));
    chunks
        .filter_map(|chunk| {
            chunk
                .iter()
                .max_by_key(|it| it.record.latency_ns())
                .copied()
        })
        .collect()
}

fn batch_axis(
    columns: &[KeptBatch<'_>],
    most_ticks: usize,
    label: impl Fn(&KeptBatch<'_>) -> String,
) -> Axis {
    let ticks = columns
        .iter()
        .enumerate()
        .step_by(columns.len().div_ceil(most_ticks).max(1));
    Axis {
        range: 0.0..columns.len().max(most_ticks) as f64,
        ticks: ticks.map(|(at, it)| (at as f64 + 0.5, label(it))).collect(),
    }
}

fn heading(it: &KeptBatch<'_>) -> String {
    format!(
        "#{} · {}",
        it.batch.id,
        units::time(it.record.timeline.start_ns())
    )
}

fn mark_restarts(plot: &Plot<'_>, columns: &[KeptBatch<'_>]) -> Drawing {
    let height = plot.area.get_y_range().end;
    let mut restarts =
        (1..columns.len()).filter(|&at| columns[at].record.table != columns[at - 1].record.table);
    restarts.try_for_each(|at| plot.line(vec![(at as f64, 0.0), (at as f64, height)], "marker"))
}

/// Each batch's duration, stacked by phase. `slow` are the ids to name above their bars.
pub fn phases(
    columns: &[KeptBatch<'_>],
    phases: &[StageId],
    slow: &[u64],
    description: &str,
) -> Svg {
    let y = Unit::Nanoseconds.axis(
        columns
            .iter()
            .map(|it| it.record.latency_ns())
            .max()
            .unwrap_or(0),
    );
    let x = batch_axis(columns, 6, |it| {
        format!(
            "#{} {}",
            it.batch.id,
            utc(it.record.timeline.start_ns()).strftime("%T")
        )
    });
    let least_gap = x.range.end / 14.0;
    Frame::new((FULL_WIDTH, 280), x, y).draw(description, |plot| {
        for (index, &phase) in phases.iter().enumerate() {
            let bars = columns
                .iter()
                .enumerate()
                .filter(|(_, it)| it.phase_ns(phase) > 0)
                .map(|(at, it)| {
                    let below_ns: u64 = phases[..index]
                        .iter()
                        .map(|&earlier| it.phase_ns(earlier))
                        .sum();
                    [
                        (at as f64 + 0.1, below_ns as f64),
                        (at as f64 + 0.9, (below_ns + it.phase_ns(phase)) as f64),
                    ]
                });
            plot.rectangles(bars, &stage_class(phase))?;
        }
        mark_restarts(plot, columns)?;
        let mut free_from = 0.0;
        for (at, it) in columns.iter().enumerate() {
            let (at, latency_ns) = (at as f64, it.record.latency_ns());
            if slow.contains(&it.batch.id) && at >= free_from {
                plot.label(
                    &format!("#{}", it.batch.id),
                    (at + 0.5, latency_ns as f64),
                    (0, -10),
                    HPos::Center,
                    "alert",
                )?;
                free_from = at + least_gap;
            }
            let mut tooltip = format!("{}\n{}", heading(it), units::duration(latency_ns));
            for &phase in phases.iter().filter(|&&phase| it.phase_ns(phase) > 0) {
                _ = write!(
                    tooltip,
                    "\n{}: {}",
                    text::clipped(&phase.to_string(), 30),
                    units::duration(it.phase_ns(phase))
                );
            }
            plot.column(at, at + 1.0, "hit", tooltip)?;
        }
        Ok(())
    })
}

pub fn lines(
    columns: &[KeptBatch<'_>],
    lines: &[Line<'_>],
    unit: Unit,
    size: (u32, u32),
    description: &str,
) -> Svg {
    let most = lines
        .iter()
        .flat_map(|line| line.values.iter().flatten())
        .fold(0.0, |most: f64, &it| most.max(it));
    let x = batch_axis(columns, size.0 as usize / 110, |it| {
        format!("#{}", it.batch.id)
    });
    Frame {
        top: 10,
        ..Frame::new(size, x, unit.axis(most.ceil() as u64))
    }
    .draw(description, |plot| {
        for line in lines {
            let values = line
                .values
                .iter()
                .enumerate()
                .filter_map(|(at, value)| Some((at as f64, (*value)?)));
            let steps = values.flat_map(|(at, value)| [(at + 0.25, value), (at + 0.75, value)]);
            plot.line(steps.collect(), &format!("series {}", line.class))?;
        }
        mark_restarts(plot, columns)?;
        columns.iter().enumerate().try_for_each(|(at, it)| {
            let values = lines.iter().filter_map(|line| {
                Some(format!("\n{}: {}", line.name, unit.show(line.values[at]?)))
            });
            plot.column(
                at as f64,
                at as f64 + 1.0,
                "hit",
                format!("#{}{}", it.batch.id, String::from_iter(values)),
            )
        })
    })
}
