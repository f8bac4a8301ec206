//! One record as a waterfall: a row for each stage.

use plotters::style::text_anchor::HPos;

use super::axis::Axis;
use super::plot::{Frame, HALF_WIDTH};
use super::{Svg, row_names, stage_class};
use crate::model::Timeline;
use crate::render::units;

const MOST_ROWS: usize = 40;
const ROW_HEIGHT: u32 = 20;

pub fn timeline(timeline: &Timeline, description: &str) -> Svg {
    let (stages, clock) = (&timeline.stages()[..timeline.stages().len().min(MOST_ROWS)], timeline.clock);
    let latency_ns = timeline.latency_ns().unwrap_or(0);
    let x = Axis::durations(latency_ns, clock.tick_ns(), 5).ending_at(latency_ns);
    let (rows, end) = (stages.len() as f64, x.range.end);
    let size = (HALF_WIDTH, 28 + ROW_HEIGHT * stages.len() as u32);
    let (names, least_left) = row_names(stages.iter().map(|step| step.stage()));
    Frame { top: 4, least_left, least_right: 108, ..Frame::new(size, x, Axis::blank(0.0..rows)) }.draw(
        description,
        |plot| {
            let mut elapsed_ns = 0;
            for (row, (step, name)) in stages.iter().zip(&names).enumerate() {
                let (y, from) = (rows - row as f64 - 0.5, elapsed_ns as f64);
                elapsed_ns += step.duration_ns;
                let tooltip = format!("{name}: {}\n{}", units::exact(step.duration_ns, clock), step.task);
                plot.rectangle([(from, y - 0.33), (elapsed_ns as f64, y + 0.33)], &stage_class(step.stage()), tooltip)?;
                plot.label(name, (0.0, y), (-8, 0), HPos::Right, "tick")?;
                plot.label(&units::measured(step.duration_ns, clock), (end, y), (104, 0), HPos::Right, "note")?;
            }
            Ok(())
        },
    )
}
