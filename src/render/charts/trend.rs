//! One measure over many runs: each run as a dot, the course without the noise as a line, and each step marked.

use super::Svg;
use super::axis::Axis;
use super::plot::{Frame, HALF_WIDTH};
use crate::compare::Measure;
use crate::language::{Voice, text, units};
use crate::report::history::{History, Trend};
use crate::report::value_of;

const MOST_TICKS: usize = 4;
const MOST_DOTS: usize = 300;
const TICK_CHARS: usize = 16;

pub fn trend(trend: &Trend, history: &History, voice: Voice) -> Svg {
    let runs = &history.runs;
    let middle_of = |run: usize| run as f64 + 0.5;
    let every = runs.len().div_ceil(MOST_TICKS);
    let ticks = runs.iter().enumerate().skip(every / 2).step_by(every);
    let x = Axis {
        range: 0.0..runs.len() as f64,
        ticks: ticks
            .map(|(position, run)| (middle_of(position), text::clipped(&run.name, TICK_CHARS)))
            .collect(),
    };
    let highest = trend
        .points
        .iter()
        .map(|point| point.value)
        .fold(0.0, f64::max);
    let y = match trend.measure {
        Measure::Rate => Axis::counts(highest.ceil() as u64, 6),
        Measure::Errors => Axis {
            range: 0.0..highest * 1.05,
            ticks: Vec::from(
                [0.0, highest / 2.0, highest].map(|share| (share, units::percent(share))),
            ),
        },
        Measure::Latency(_) => Axis::durations(highest.ceil() as u64, history.clock.tick_ns(), 6),
    };
    let steps = Vec::from_iter(
        history
            .steps
            .iter()
            .filter(|step| step.measure == trend.measure),
    );
    let radius = if runs.len() > 60 { 2 } else { 4 };
    let frame = Frame::new((HALF_WIDTH, 220), x, y);
    frame.draw(&trend.name.text(voice), |plot| {
        let height = plot.area.get_y_range();
        for step in &steps {
            let at = step.runs.start as f64;
            plot.line(vec![(at, height.start), (at, height.end)], "marker")?;
        }
        let names = steps.iter().map(|step| {
            (
                step.runs.start as f64,
                text::clipped(&runs[step.runs.start].name, TICK_CHARS),
            )
        });
        plot.labels_along_the_top(names)?;
        let pieces = trend
            .points
            .chunk_by(|_, next| steps.iter().all(|step| step.runs.start != next.run));
        for piece in pieces {
            plot.line(
                piece
                    .iter()
                    .step_by(piece.len().div_ceil(MOST_DOTS))
                    .chain(piece.last())
                    .map(|point| (middle_of(point.run), point.fitted))
                    .collect(),
                "line",
            )?;
        }
        // More dots would only hide each other.
        let every = trend.points.len().div_ceil(MOST_DOTS).max(1);
        let dots = trend
            .points
            .chunks(every)
            .filter_map(|near| near.iter().max_by_key(|point| point.is_spike));
        for point in dots {
            let run = &runs[point.run];
            let value = value_of(trend.measure, point.value, history.clock).text(voice);
            let tooltip = format!("{}: {value}\n{}", run.name, units::time(run.start_ns));
            let class = if point.is_spike {
                "dot p99"
            } else {
                "dot before"
            };
            plot.dot((middle_of(point.run), point.value), radius, class, tooltip)?;
        }
        Ok(())
    })
}
