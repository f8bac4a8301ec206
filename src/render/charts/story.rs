//! A job's whole time: for each lane its rows a second, and under them what its time went to.

use std::collections::BTreeMap;

use plotters::style::text_anchor::HPos;

use super::Svg;
use super::axis::Axis;
use super::backend::text_width;
use super::plot::{Drawing, FULL_WIDTH, Frame, Mark, Plot};
use crate::language::{Voice, units};
use crate::model::TaskId;
use crate::report::{Band, Story, Use};

/// In pixels, of all the bands together. The first screen has no more room.
const HEIGHT: u32 = 176;
const MOST_BAND_HEIGHT: u32 = 110;
/// Of a band's height, from its foot: where its uses end, and where its highest rate lies.
const USES_END: f64 = 0.4;
const RATES_END: f64 = 0.92;

/// The bands of the `blamed` sink tasks are marked.
pub fn story(story: &Story, marks: &[Mark], blamed: &[TaskId], voice: Voice) -> Svg {
    let bands = story.bands.len();
    let highest = story.highest_rate();
    let most_height = if highest.is_some() {
        MOST_BAND_HEIGHT
    } else {
        MOST_BAND_HEIGHT / 2
    };
    let height = (HEIGHT / bands as u32).min(most_height) * bands as u32;
    let names = Vec::from_iter(story.bands.iter().map(|band| band.name.text(voice)));
    let x = Axis::times(
        story.time_ns.start..story.column(story.columns.len() - 1).end,
        8,
    );
    let scale = highest.filter(|_| bands == 1).map(units::rough_count);
    let widest = names
        .iter()
        .chain(&scale)
        .map(|name| text_width(name))
        .max();
    let frame = Frame {
        top: 20,
        least_left: widest.unwrap_or(0) + 12,
        ..Frame::new((FULL_WIDTH, height + 44), x, Axis::blank(0.0..bands as f64))
    };
    frame.draw(&voice.say("heading-story"), |plot| {
        let start = story.time_ns.start as f64;
        for (position, (band, name)) in story.bands.iter().zip(&names).enumerate() {
            let foot = (bands - position - 1) as f64;
            draw_uses(
                plot,
                story,
                band,
                foot,
                if highest.is_some() { USES_END } else { 0.85 },
            )?;
            draw_rates(plot, story, band, foot, highest.unwrap_or(0.0))?;
            let is_blamed = band.sinks.iter().any(|sink| blamed.contains(sink));
            let y = foot
                + if scale.is_some() {
                    USES_END / 2.0
                } else {
                    0.45
                };
            plot.label(
                name,
                (start, y),
                (-8, 0),
                HPos::Right,
                if is_blamed { "alert" } else { "note" },
            )?;
        }
        if let Some(scale) = &scale {
            plot.label(scale, (start, RATES_END), (-8, 0), HPos::Right, "tick")?;
        }
        let top = bands as f64;
        for &time_ns in story
            .checkpoints_ns
            .iter()
            .filter(|ns| story.time_ns.contains(ns))
        {
            plot.line(
                vec![(time_ns as f64, top), (time_ns as f64, top * 0.93)],
                "checkpoint",
            )?;
        }
        for &time_ns in &story.restarts_ns {
            plot.line(
                vec![(time_ns as f64, top), (time_ns as f64, 0.0)],
                "marker restart",
            )?;
        }
        plot.mark_times(marks)
    })
}

/// Each column is divided by its uses, always in the same order.
fn draw_uses(plot: &Plot<'_>, story: &Story, band: &Band, foot: f64, height: f64) -> Drawing {
    let mut by_use = BTreeMap::<Use, Vec<[(f64, f64); 2]>>::new();
    for (index, time) in band.time.iter().enumerate() {
        let column_ns = story.column(index);
        let mut low = foot;
        for (used, share) in BTreeMap::from_iter(time.0.iter().copied()) {
            let high = low + share * height;
            if share >= 0.03 {
                let corners = [(column_ns.start as f64, low), (column_ns.end as f64, high)];
                by_use.entry(used).or_default().push(corners);
            }
            low = high;
        }
    }
    by_use
        .into_iter()
        .try_for_each(|(used, cells)| plot.rectangles(cells, &format!("use-{}", used.name())))
}

fn draw_rates(plot: &Plot<'_>, story: &Story, band: &Band, foot: f64, highest: f64) -> Drawing {
    let floor = foot + USES_END;
    let known = band
        .rows_per_s
        .iter()
        .enumerate()
        .filter_map(|(index, rate)| {
            let (column_ns, share) = (
                story.column(index),
                (*rate)? / highest.max(f64::MIN_POSITIVE),
            );
            let y = floor + share * (RATES_END - USES_END);
            Some([(column_ns.start as f64, y), (column_ns.end as f64, y)])
        });
    let steps = Vec::from_iter(known);
    let moving = steps.iter().filter(|[(_, y), _]| *y > floor);
    plot.rectangles(moving.map(|&[(from, _), to]| [(from, floor), to]), "rate")?;
    plot.line(steps.concat(), "rate-line")
}
