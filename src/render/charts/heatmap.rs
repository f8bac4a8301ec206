//! How many records started when, and took how long.

use serde::Serialize;

use super::axis::Axis;
use super::histogram::{Bins, log_scale};
use super::plot::{FULL_WIDTH, Frame, Plot};
use super::{Mark, Svg};
use crate::model::MILLISECOND_NS;
use crate::report::Distributions;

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

pub fn heatmap(distributions: &Distributions, incidents: &[Mark], description: &str) -> Heatmap {
    let Some(time_ns) = distributions.heatmap.time_ns() else {
        return Heatmap::default();
    };
    let width_ns = distributions.heatmap.width_ns;
    let scale = log_scale(&distributions.durations, distributions.clock);
    let bins = Bins::new(scale, distributions.clock, ROWS).on_buckets_of::<5>();
    let mut counts = vec![Vec::new(); ((time_ns.end - time_ns.start) / width_ns) as usize];
    for window in &distributions.heatmap.windows {
        let column = &mut counts[((window.time_ns.start - time_ns.start) / width_ns) as usize];
        *column = bins.exact_counts(&window.value);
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

    let mut cells = Cells {
        start_ms: time_ns.start as f64 / MILLISECOND_NS as f64,
        width_ms: width_ns as f64 / MILLISECOND_NS as f64,
        ..Cells::default()
    };
    let frame = Frame::new(
        (FULL_WIDTH, 320),
        Axis::times(time_ns.clone(), 9),
        scale.axis(11),
    );
    let svg = frame.draw(description, |plot| {
        for shade in 0..SHADES {
            let filled = counts.iter().enumerate().flat_map(|(column, rows)| {
                let x = (time_ns.start + column as u64 * width_ns) as f64;
                let rows = rows
                    .iter()
                    .enumerate()
                    .filter(|&(_, &count)| count > 0 && shade_of(count) == shade);
                let extents = rows.map(|(row, _)| bins.extent(row));
                extents.map(move |(low, high)| [(x, low), (x + width_ns as f64, high)])
            });
            plot.rectangles(filled, &format!("h{shade}"))?;
        }
        cells.left = pixel_x(plot, time_ns.start);
        cells.right = pixel_x(plot, time_ns.end);
        cells.rows = (0..bins.len())
            .map(|bin| Row::of(bin, &bins, plot))
            .collect();
        plot.mark_times(incidents)
    });
    Heatmap {
        svg,
        most,
        cells: Cells { counts, ..cells },
    }
}

fn pixel_x(plot: &Plot<'_>, time_ns: u64) -> i32 {
    plot.pixel((time_ns as f64, 0.0)).0
}

impl Row {
    fn of(bin: usize, bins: &Bins, plot: &Plot<'_>) -> Self {
        let (low, high) = bins.extent(bin);
        let (low_ns, high_ns) = bins.edges_ns(bin);
        let pixel_y = |position| plot.pixel((0.0, position)).1;
        Self {
            top: pixel_y(high),
            bottom: pixel_y(low),
            low_ns,
            high_ns,
            label: bins.label(bin),
        }
    }
}
