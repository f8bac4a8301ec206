//! Latency percentiles in each window of time.

use super::Svg;
use super::axis::Axis;
use super::histogram::log_scale;
use super::plot::{Frame, HALF_WIDTH};
use crate::language::{Voice, message, units};
use crate::report::{Distributions, Latency, Window};

pub fn latency_over_time(distributions: &Distributions, voice: Voice) -> Svg {
    let Some(time_ns) = distributions.percentiles.time_ns() else {
        return Svg::default();
    };
    let windows = &distributions.percentiles.windows;
    let scale = log_scale(&distributions.durations, distributions.clock);
    let steps = |windows: &[Window<Latency>], percentile_ns: fn(&Latency) -> u64| {
        let ends = windows.iter().flat_map(|window| {
            let y = scale.position(percentile_ns(&window.value));
            [
                (window.time_ns.start as f64, y),
                (window.time_ns.end as f64, y),
            ]
        });
        ends.collect()
    };
    let frame = Frame::new((HALF_WIDTH, 250), Axis::times(time_ns, 4), scale.axis(9));
    frame.draw(&voice.say("chart-percentiles-over-time"), |plot| {
        // A line breaks where no record started.
        for unbroken in windows.chunk_by(|before, after| before.time_ns.end == after.time_ns.start)
        {
            plot.line(steps(unbroken, |latency| latency.p99_ns), "line p99")?;
            plot.line(steps(unbroken, |latency| latency.p50_ns), "line")?;
        }
        for Window {
            time_ns,
            value: latency,
        } in windows
        {
            let shown = |ns| units::measured(ns, distributions.clock);
            let figures = message!(
                "window-percentiles",
                median = shown(latency.p50_ns),
                tail = shown(latency.p99_ns),
                max = shown(latency.max_ns)
            );
            let when = units::time_range(time_ns.start, time_ns.end);
            let tooltip = format!(
                "{when}\nn = {}\n{}",
                units::count(latency.count),
                figures.text(voice)
            );
            plot.column(time_ns.start as f64, time_ns.end as f64, "hit", tooltip)?;
        }
        Ok(())
    })
}
