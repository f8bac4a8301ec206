//! How many records started when, and took how long.

use std::ops::Range;

use plotters::style::text_anchor::HPos;
use serde::Serialize;

use super::Svg;
use super::axis::Axis;
use super::backend::text_width;
use super::histogram::{Bins, log_scale};
use super::plot::{FULL_WIDTH, Frame};
use crate::analysis::Scope;
use crate::model::MILLISECOND_NS;

const COLUMNS: usize = 150;
const ROWS: usize = 26;
const SHADES: u32 = 6;

#[derive(Default)]
pub struct Heatmap {
    pub svg: Svg,
    /// The count that the darkest shade stands for.
    pub most: u64,
    pub cells: Cells,
}

/// What the page's script needs to tell which cell the pointer is on. A tooltip in each would triple the chart's size.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cells {
    start_ms: f64,
    width_ms: f64,
    left: i32,
    right: i32,
    rows: Vec<Row>,
    /// For each column, its rows' counts as far as the last that is not 0.
    counts: Vec<Vec<u64>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    top: i32,
    bottom: i32,
    low_ns: u64,
    high_ns: u64,
    label: String,
}

/// `incidents` are stretches of time to mark, with their labels.
pub fn heatmap(
    scope: &Scope<'_>,
    incidents: &[(Range<u64>, String)],
    description: &str,
) -> Heatmap {
    let series = scope.charted(&scope.windows, COLUMNS);
    let (windows, width_ns) = (series.windows(), series.width_ns());
    let (Some(&(first_ns, _)), Some(&(last_ns, _))) = (windows.first(), windows.last()) else {
        return Heatmap::default();
    };
    let scale = log_scale(&scope.profile.end_to_end, scope.clock);
    let bins = Bins::new(scale, scope.clock, ROWS);
    let mut counts = vec![Vec::new(); ((last_ns - first_ns) / width_ns) as usize + 1];
    for (start_ns, window) in windows {
        let column = &mut counts[((start_ns - first_ns) / width_ns) as usize];
        *column = bins.counts(&window.end_to_end);
        column.truncate(
            column
                .iter()
                .rposition(|&count| count > 0)
                .map_or(0, |last| last + 1),
        );
    }
    let most = counts.iter().flatten().copied().max().unwrap_or(1);
    // Logarithmic, because the few slow records matter as much as the many quick ones.
    let shade_of =
        |count: u64| ((count as f64).ln() / (most as f64 + 1.0).ln() * f64::from(SHADES)) as u32;

    let (span_ns, ms) = (first_ns..last_ns + width_ns, |ns: u64| {
        ns as f64 / MILLISECOND_NS as f64
    });
    let mut cells = Cells {
        start_ms: ms(first_ns),
        width_ms: ms(width_ns),
        ..Cells::default()
    };
    let svg = Frame::new(
        (FULL_WIDTH, 320),
        Axis::times(span_ns.clone(), 9),
        scale.axis(11),
    )
    .draw(description, |plot| {
        for shade in 0..SHADES {
            let filled = counts.iter().enumerate().flat_map(|(column, rows)| {
                let x = (first_ns + column as u64 * width_ns) as f64;
                let rows = rows
                    .iter()
                    .enumerate()
                    .filter(|&(_, &count)| count > 0 && shade_of(count) == shade);
                let extents = rows.map(|(row, _)| bins.extent(row));
                extents.map(move |(low, high)| [(x, low), (x + width_ns as f64, high)])
            });
            plot.rectangles(filled, &format!("h{shade}"))?;
        }
        let (top, mut free_from) = (scale.decades(), i32::MIN);
        let right = plot.pixel((span_ns.end as f64, top)).0;
        for (time_ns, label) in incidents {
            plot.column(
                time_ns.start as f64,
                time_ns.end as f64,
                "incident",
                String::new(),
            )?;
            let (x, width) = (
                plot.pixel((time_ns.start as f64, top)).0,
                text_width(label) as i32,
            );
            let shift = (right - x - width).min(0);
            if x + shift >= free_from {
                plot.label(
                    label,
                    (time_ns.start as f64, top),
                    (shift, -10),
                    HPos::Left,
                    "alert",
                )?;
                free_from = x + shift + width;
            }
        }
        (cells.left, cells.right) = (plot.pixel((first_ns as f64, top)).0, right);
        cells.rows.extend((0..bins.len()).map(|row| {
            let ((low, high), y) = (bins.extent(row), |at| plot.pixel((0.0, at)).1);
            let (low_ns, high_ns) = bins.edges_ns(row);
            Row {
                top: y(high),
                bottom: y(low),
                low_ns,
                high_ns,
                label: bins.label(row),
            }
        }));
        Ok(())
    });
    Heatmap {
        svg,
        most,
        cells: Cells { counts, ..cells },
    }
}
