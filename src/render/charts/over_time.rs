//! Latency percentiles in each window of time.

use super::Svg;
use super::axis::Axis;
use super::histogram::log_scale;
use super::plot::{Frame, HALF_WIDTH};
use crate::analysis::{Latency, Scope};
use crate::render::units;

const COLUMNS: usize = 60;

pub fn latency_over_time(scope: &Scope<'_>, description: &str) -> Svg {
    let series = scope.charted(&scope.windows, COLUMNS);
    let windows = series.windows().into_iter();
    let windows: Vec<_> = windows
        .filter_map(|(start_ns, it)| Some((start_ns, Latency::of(&it.end_to_end)?)))
        .collect();
    let (Some(&(first_ns, _)), Some(&(last_ns, _))) = (windows.first(), windows.last()) else {
        return Svg::default();
    };
    let (width_ns, scale) = (
        series.width_ns(),
        log_scale(&scope.profile.end_to_end, scope.clock),
    );
    Frame::new(
        (HALF_WIDTH, 250),
        Axis::times(first_ns..last_ns + width_ns, 4),
        scale.axis(9),
    )
    .draw(description, |plot| {
        // A line breaks where no record started.
        for unbroken in windows.chunk_by(|before, after| after.0 == before.0 + width_ns) {
            for (class, pick) in [
                ("line p99", (|it| it.p99_ns) as fn(&Latency) -> u64),
                ("line", |it| it.p50_ns),
            ] {
                let steps = unbroken.iter().flat_map(|(start_ns, latency)| {
                    [*start_ns, start_ns + width_ns]
                        .map(|ns| (ns as f64, scale.position(pick(latency))))
                });
                plot.line(steps.collect(), class)?;
            }
        }
        windows.iter().try_for_each(|&(start_ns, latency)| {
            let [p50, p99, max] = [latency.p50_ns, latency.p99_ns, latency.max_ns]
                .map(|ns| units::measured(ns, scope.clock));
            let (when, records) = (
                units::time_range(start_ns, start_ns + width_ns),
                units::count(latency.count),
            );
            let tooltip = format!("{when}\nn = {records}\np50 {p50}, p99 {p99}, max {max}");
            plot.column(
                start_ns as f64,
                (start_ns + width_ns) as f64,
                "hit",
                tooltip,
            )
        })
    })
}
