//! Values for a row of numbered things, such as batches. The time between them takes no room.

use std::fmt::Write;

use plotters::style::text_anchor::HPos;

use super::axis::Axis;
use super::plot::{Drawing, Frame, Plot};
use super::{Svg, stage_class};
use crate::language::{Voice, text, units};
use crate::model::{MILLISECOND_NS, zone};
use crate::report::{ChartSeries, Colour, Column, ColumnChart, Unit};

pub fn columns(chart: &ColumnChart, size: (u32, u32), voice: Voice) -> Svg {
    if chart.is_stacked {
        stacked(chart, size, voice)
    } else {
        lines(chart, size, voice)
    }
}

pub fn colour_class(colour: Colour) -> String {
    match colour {
        Colour::OfStage(stage) => stage_class(stage),
        Colour::First => "s4".to_owned(),
        Colour::Second => "s3".to_owned(),
        Colour::SecondDashed => "s3 dashed".to_owned(),
        Colour::Third => "s1".to_owned(),
    }
}

fn value_axis(unit: Unit, most: u64) -> Axis {
    match unit {
        Unit::Count => Axis::counts(most, 5),
        Unit::Nanoseconds => Axis::durations(most, MILLISECOND_NS, 5),
        Unit::Bytes => Axis::bytes(most, 5),
    }
}

fn column_axis(columns: &[Column], most_ticks: usize, label: impl Fn(&Column) -> String) -> Axis {
    let ticks = columns
        .iter()
        .enumerate()
        .step_by(columns.len().div_ceil(most_ticks).max(1));
    Axis {
        range: 0.0..columns.len().max(most_ticks) as f64,
        ticks: ticks
            .map(|(position, column)| (position as f64 + 0.5, label(column)))
            .collect(),
    }
}

/// A line of a tooltip for each series that has a value in the column.
fn values_at(position: usize, chart: &ColumnChart, names: &[String]) -> String {
    let mut lines = String::new();
    for (series, name) in chart.series.iter().zip(names) {
        let Some(value) = series.values[position].filter(|&value| value > 0.0 || !chart.is_stacked)
        else {
            continue;
        };
        let shown = match chart.unit {
            Unit::Count => units::rate(value),
            Unit::Nanoseconds => units::duration(value as u64),
            Unit::Bytes => units::bytes(value as u64),
        };
        _ = write!(lines, "\n{name}: {shown}");
    }
    lines
}

/// The classes of a column's target. By the last, `assets/charts.js` opens its record.
fn opening(column: &Column) -> String {
    format!("hit opens record-{:x}", column.record.0)
}

fn series_names(chart: &ColumnChart, voice: Voice) -> Vec<String> {
    chart
        .series
        .iter()
        .map(|series| text::clipped(&series.name.text(voice), 30))
        .collect()
}

/// The restarts, and what findings are about.
fn draw_marks(plot: &Plot<'_>, columns: &[Column]) -> Drawing {
    let mut left = 0.0;
    for alike in columns.chunk_by(|one, next| one.is_marked == next.is_marked) {
        let right = left + alike.len() as f64;
        if alike[0].is_marked {
            plot.column(left, right, "incident", String::new())?;
        }
        left = right;
    }
    let height = plot.area.get_y_range().end;
    for (position, _) in columns
        .iter()
        .enumerate()
        .filter(|(_, column)| column.follows_break)
    {
        plot.line(
            vec![(position as f64, 0.0), (position as f64, height)],
            "marker",
        )?;
    }
    Ok(())
}

fn stacked(chart: &ColumnChart, size: (u32, u32), voice: Voice) -> Svg {
    let columns = &chart.columns;
    let y = value_axis(
        chart.unit,
        columns.iter().map(|column| column.total).max().unwrap_or(0),
    );
    let x = column_axis(columns, 6, |column| {
        format!(
            "#{} {}",
            column.number,
            zone::civil(column.start_ns).strftime("%T")
        )
    });
    let least_label_gap = x.range.end / 14.0;
    let names = series_names(chart, voice);
    Frame::new(size, x, y).draw(&chart.title.text(voice), |plot| {
        let mut heights = vec![0.0; columns.len()];
        for series in &chart.series {
            plot.rectangles(stack(series, &mut heights), &colour_class(series.colour))?;
        }
        draw_marks(plot, columns)?;
        let mut free_from = 0.0;
        for (position, column) in columns.iter().enumerate() {
            let left = position as f64;
            let name = format!("#{}", column.number);
            let begins_a_mark =
                column.is_marked && (position == 0 || !columns[position - 1].is_marked);
            if begins_a_mark && left >= free_from {
                plot.label(
                    &name,
                    (left + 0.5, column.total as f64),
                    (0, -10),
                    HPos::Center,
                    "alert",
                )?;
                free_from = left + least_label_gap;
            }
            let start = units::time(column.start_ns);
            let total = units::duration(column.total);
            let tooltip = format!(
                "{name} · {start}\n{total}{}",
                values_at(position, chart, &names)
            );
            plot.column(left, left + 1.0, &opening(column), tooltip)?;
        }
        Ok(())
    })
}

/// The corners of a series' bars, which raise the `heights` that they stand on.
fn stack(series: &ChartSeries, heights: &mut [f64]) -> Vec<[(f64, f64); 2]> {
    let mut bars = Vec::new();
    for (position, (value, height)) in series.values.iter().zip(heights).enumerate() {
        if let Some(value) = value.filter(|&value| value > 0.0) {
            bars.push([
                (position as f64 + 0.1, *height),
                (position as f64 + 0.9, *height + value),
            ]);
            *height += value;
        }
    }
    bars
}

fn lines(chart: &ColumnChart, size: (u32, u32), voice: Voice) -> Svg {
    let values = chart
        .series
        .iter()
        .flat_map(|series| series.values.iter().flatten());
    let most = values.copied().fold(0.0, f64::max);
    let (width, _) = size;
    let x = column_axis(&chart.columns, width as usize / 110, |column| {
        format!("#{}", column.number)
    });
    let names = series_names(chart, voice);
    let frame = Frame {
        top: 10,
        ..Frame::new(size, x, value_axis(chart.unit, most.ceil() as u64))
    };
    frame.draw(&chart.title.text(voice), |plot| {
        for series in &chart.series {
            let known = series
                .values
                .iter()
                .enumerate()
                .filter_map(|(position, value)| Some((position as f64, (*value)?)));
            let steps =
                known.flat_map(|(left, value)| [(left + 0.25, value), (left + 0.75, value)]);
            plot.line(
                steps.collect(),
                &format!("series {}", colour_class(series.colour)),
            )?;
        }
        draw_marks(plot, &chart.columns)?;
        for (position, column) in chart.columns.iter().enumerate() {
            let tooltip = format!("#{}{}", column.number, values_at(position, chart, &names));
            plot.column(position as f64, position as f64 + 1.0, "hit", tooltip)?;
        }
        Ok(())
    })
}
