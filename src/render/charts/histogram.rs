//! How many records took how long, on a logarithmic scale.

use plotters::style::text_anchor::HPos;

use super::Svg;
use super::axis::{Axis, LogScale};
use super::plot::{Frame, HALF_WIDTH, THIRD_WIDTH};
use crate::model::Clock;
use crate::render::units;
use crate::report::{Bucket, Histogram, Latency};

pub fn log_scale<const BITS: u32>(durations: &Histogram<BITS>, clock: Clock) -> LogScale {
    let values = durations
        .buckets()
        .filter(|(bucket, _)| bucket.lowest_ns() > 0)
        .map(|(bucket, _)| bucket);
    let smallest_ns = values.min().map(|bucket| durations.value_ns(bucket));
    LogScale::new(
        smallest_ns,
        durations.max_ns(),
        durations.min_ns() == 0,
        clock,
    )
}

/// Ranges of about equal width on the scale. The first holds the zeros.
pub struct Bins {
    scale: LogScale,
    clock: Clock,
    /// Round, and whole ticks of the clock: an edge between ticks would leave bins that nothing can fall into.
    edges_ns: Vec<u64>,
}

impl Bins {
    pub fn new(scale: LogScale, clock: Clock, count: usize) -> Self {
        let inner = (1..count).map(|index| {
            let ns =
                scale.lowest_ns as f64 * 10_f64.powf(scale.decades() * index as f64 / count as f64);
            let unit = 10_u64
                .pow((ns as u64).ilog10().saturating_sub(2))
                .max(clock.tick_ns());
            (ns / unit as f64).round() as u64 * unit
        });
        let mut edges_ns: Vec<u64> = [0, scale.lowest_ns]
            .into_iter()
            .chain(inner)
            .chain([scale.highest_ns])
            .collect();
        edges_ns.dedup();
        Self {
            scale,
            clock,
            edges_ns,
        }
    }

    /// With each edge moved down to that of its bucket, so that no bucket lies in two bins.
    pub fn on_buckets_of<const BITS: u32>(mut self) -> Self {
        let inner = 1..self.edges_ns.len() - 1;
        for edge_ns in &mut self.edges_ns[inner] {
            *edge_ns = Bucket::<BITS>::of(*edge_ns)
                .lowest_ns()
                .next_multiple_of(self.clock.tick_ns());
        }
        self.edges_ns.dedup();
        self
    }

    /// After [`on_buckets_of`](Self::on_buckets_of), just the records between each bin's edges.
    pub fn exact_counts<const BITS: u32>(&self, durations: &Histogram<BITS>) -> Vec<u64> {
        self.count(
            durations
                .buckets()
                .map(|(bucket, count)| (bucket.highest_ns(), count)),
        )
    }

    fn counts<const BITS: u32>(&self, durations: &Histogram<BITS>) -> Vec<u64> {
        // Finding the duration that stands for a bucket takes long, and matters only to the few that an edge cuts.
        let cut = Vec::from_iter(self.edges_ns.iter().map(|&ns| Bucket::of(ns)));
        self.count(
            durations
                .buckets()
                .map(|(bucket, count)| match cut.binary_search(&bucket) {
                    Ok(_) => (durations.value_ns(bucket), count),
                    Err(_) => (bucket.lowest_ns(), count),
                }),
        )
    }

    fn count(&self, durations_ns: impl Iterator<Item = (u64, u64)>) -> Vec<u64> {
        let mut counts = vec![0; self.edges_ns.len() - 1];
        for (ns, count) in durations_ns {
            let bin = self.edges_ns.partition_point(|&edge| edge <= ns) - 1;
            counts[bin.clamp(usize::from(ns > 0), self.edges_ns.len() - 2)] += count;
        }
        counts
    }

    pub fn len(&self) -> usize {
        self.edges_ns.len() - 1
    }

    /// From its lowest duration up to the next bin's.
    pub fn edges_ns(&self, bin: usize) -> (u64, u64) {
        (self.edges_ns[bin], self.edges_ns[bin + 1])
    }

    /// Where a bin starts and ends on the scale.
    pub fn extent(&self, bin: usize) -> (f64, f64) {
        match bin {
            0 => (
                -0.95 * self.scale.zero_room(),
                -0.45 * self.scale.zero_room(),
            ),
            _ => (
                self.scale.position(self.edges_ns[bin]),
                self.scale.position(self.edges_ns[bin + 1]),
            ),
        }
    }

    pub fn label(&self, bin: usize) -> String {
        let (low_ns, high_ns) = self.edges_ns(bin);
        if bin == 0 || high_ns - low_ns == self.clock.tick_ns() {
            units::measured(low_ns, self.clock)
        } else {
            format!(
                "{} – <{}",
                units::duration(low_ns),
                units::duration(high_ns)
            )
        }
    }
}

/// With a stage's class it is drawn small, in that stage's colour.
pub fn histogram<const BITS: u32>(
    durations: &Histogram<BITS>,
    latency: &Latency,
    clock: Clock,
    stage_class: Option<&str>,
    description: &str,
) -> Svg {
    let mut scale = log_scale(durations, clock);
    // Labels side by side need more room than labels above each other.
    scale.zero_part *= 1.6;
    let (size, bars, x_ticks, y_ticks) = if stage_class.is_some() {
        ((THIRD_WIDTH, 160), 24, 4, 4)
    } else {
        ((HALF_WIDTH, 250), 44, 6, 6)
    };
    let bins = Bins::new(scale, clock, bars);
    let counts = bins.counts(durations);
    let y = Axis::counts(counts.iter().copied().max().unwrap_or(0), y_ticks);
    let top = y.range.end;
    Frame::new(size, scale.axis(x_ticks), y).draw(description, |plot| {
        let filled = || counts.iter().enumerate().filter(|&(_, &count)| count > 0);
        let bars = filled().map(|(bin, &count)| (bins.extent(bin), count as f64));
        plot.rectangles(
            bars.map(|((from, to), count)| [(from, 0.0), (to, count)]),
            stage_class.unwrap_or("bar"),
        )?;
        let mut last_label_x = i32::MIN;
        for (name, ns) in [("p50", latency.p50_ns), ("p99", latency.p99_ns)] {
            let x = scale.position(ns);
            if plot.pixel((x, top)).0 > last_label_x.saturating_add(34) {
                last_label_x = plot.pixel((x, top)).0;
                plot.line(vec![(x, 0.0), (x, top)], "marker")?;
                // Clear of the axis's own labels.
                let shift = (plot.pixel((-scale.zero_room(), top)).0 + 14 - last_label_x).max(0);
                plot.label(name, (x, top), (shift, -10), HPos::Center, "note")?;
                last_label_x += shift;
            }
        }
        filled().try_for_each(|(bin, &count)| {
            let (from, to) = bins.extent(bin);
            let share = units::percent(count as f64 / latency.count as f64);
            plot.column(
                from,
                to,
                "hit",
                format!("{}: {} ({share})", bins.label(bin), units::count(count)),
            )
        })
    })
}
