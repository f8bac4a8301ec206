//! Stages side by side: over time, and in typical against slow records.

use std::fmt::Write;

use plotters::style::text_anchor::HPos;

use super::axis::Axis;
use super::plot::{Frame, HALF_WIDTH};
use super::{Svg, row_names, stage_class};
use crate::analysis::{Scope, StageFigures};
use crate::render::{text, units};

const COLUMNS: usize = 60;

/// The mean of each stage in each window, stacked in the order of the pipeline.
pub fn stages_over_time(scope: &Scope<'_>, stages: &[&StageFigures], description: &str) -> Svg {
    let series = scope.charted(&scope.stage_windows, COLUMNS);
    let columns = series.windows().into_iter().map(|(start_ns, window)| {
        (
            start_ns,
            Vec::from_iter(
                stages
                    .iter()
                    .map(|stage| window.get(stage.id).map_or(0.0, |it| it.mean_ns())),
            ),
        )
    });
    let (columns, width_ns) = (columns.collect::<Vec<_>>(), series.width_ns());
    let (Some((first_ns, _)), Some((last_ns, _))) = (columns.first(), columns.last()) else {
        return Svg::default();
    };
    let highest_ns = columns
        .iter()
        .map(|(_, means)| means.iter().sum::<f64>().ceil() as u64)
        .max()
        .unwrap_or(0);
    let (x, y) = (
        Axis::times(*first_ns..last_ns + width_ns, 4),
        Axis::durations(highest_ns, scope.clock.tick_ns(), 6),
    );
    let thinnest_ns = y.range.end / 400.0;
    Frame::new((HALF_WIDTH, 250), x, y).draw(description, |plot| {
        for (index, stage) in stages.iter().enumerate() {
            let bars = columns
                .iter()
                .filter(|(_, means)| means[index] > thinnest_ns)
                .map(|(start_ns, means)| {
                    let below_ns: f64 = means[..index].iter().sum();
                    [
                        (*start_ns as f64, below_ns),
                        ((start_ns + width_ns) as f64, below_ns + means[index]),
                    ]
                });
            plot.rectangles(bars, &stage_class(stage.id))?;
        }
        columns.iter().try_for_each(|(start_ns, means)| {
            let mut tooltip = units::time_range(*start_ns, start_ns + width_ns);
            for (stage, &mean_ns) in stages
                .iter()
                .zip(means)
                .filter(|&(_, &mean_ns)| mean_ns > 0.0)
            {
                _ = write!(
                    tooltip,
                    "\n{}: {}",
                    text::clipped(&stage.name, 30),
                    units::exact_mean(mean_ns)
                );
            }
            plot.column(
                *start_ns as f64,
                (start_ns + width_ns) as f64,
                "hit",
                tooltip,
            )
        })
    })
}

/// Two bars for each stage. `names` are the words for typical and for slow.
pub fn typical_against_slow(
    scope: &Scope<'_>,
    stages: &[&StageFigures],
    names: [&str; 2],
    description: &str,
) -> Svg {
    let longest_ns = stages
        .iter()
        .map(|it| it.slow_mean_ns.max(it.typical_mean_ns).ceil() as u64)
        .max()
        .unwrap_or(0);
    let (x, rows) = (
        Axis::durations(longest_ns, scope.clock.tick_ns(), 5).ending_at(longest_ns),
        stages.len() as f64,
    );
    let (labels, least_left) = row_names(stages.iter().map(|stage| stage.id));
    let frame = Frame::new(
        (
            HALF_WIDTH,
            32 + stages.len() as u32 * if stages.len() <= 6 { 66 } else { 42 },
        ),
        x,
        Axis::blank(0.0..rows),
    );
    Frame {
        top: 6,
        least_left,
        least_right: 104,
        ..frame
    }
    .draw(description, |plot| {
        for (row, (stage, label)) in stages.iter().zip(&labels).enumerate() {
            let middle = rows - row as f64 - 0.5;
            plot.label(label, (0.0, middle), (-8, 0), HPos::Right, "tick")?;
            for (name, ns, y, faint) in [
                (names[0], stage.typical_mean_ns, middle + 0.22, " faint"),
                (names[1], stage.slow_mean_ns, middle - 0.22, ""),
            ] {
                let tooltip = format!("{label}, {name}: {}", units::exact_mean(ns));
                plot.rectangle(
                    [(0.0, y - 0.17), (ns, y + 0.17)],
                    &(stage_class(stage.id) + faint),
                    tooltip,
                )?;
                plot.label(
                    &units::mean(ns, scope.clock),
                    (ns, y),
                    (6, 0),
                    HPos::Left,
                    "note",
                )?;
            }
        }
        Ok(())
    })
}
