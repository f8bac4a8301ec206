//! HdrHistogram's interval log. Values are nanoseconds; end-to-end latency has no tag, and a stage has its name.

use std::io::{self, Write};
use std::time::{Duration, UNIX_EPOCH};

use hdrhistogram::serialization::V2DeflateSerializer;
use hdrhistogram::serialization::interval_log::{IntervalLogWriterBuilder, Tag};

use crate::model::{MILLISECOND_NS, SECOND_NS};
use crate::summary::Intervals;

pub fn write(intervals: &Intervals, mut out: impl Write) -> io::Result<()> {
    let series = intervals.0.widened_to(SECOND_NS);
    let windows = series.windows();
    let base_ns = windows.first().map_or(0, |&(start_ns, _)| start_ns);
    let base = UNIX_EPOCH + Duration::from_nanos(base_ns);
    let mut serializer = V2DeflateSerializer::new();
    let mut log = IntervalLogWriterBuilder::new()
        .add_comment("Latency in nanoseconds, by when each record started. Untagged intervals are end to end.")
        .with_start_time(base)
        .with_base_time(base)
        .with_max_value_divisor(MILLISECOND_NS as f64)
        .begin_log_with(&mut out, &mut serializer)?;
    for (start_ns, interval) in windows {
        // A tag ends at a comma or at white space.
        let tag = |stage: String| {
            stage.replace(
                |it: char| it == ',' || it.is_whitespace() || it.is_control(),
                "_",
            )
        };
        let mut stages: Vec<_> = interval
            .stages
            .iter()
            .map(|(stage, it)| (Some((tag(stage.to_string()), stage.to_string())), it))
            .collect();
        stages.sort_by(|a, b| a.0.cmp(&b.0));
        for (names, histogram) in [(None, &interval.end_to_end)].into_iter().chain(stages) {
            let Some(dense) = histogram.to_hdrhistogram() else {
                continue;
            };
            let (start, length) = (
                Duration::from_nanos(start_ns - base_ns),
                Duration::from_nanos(series.width_ns()),
            );
            let tag = names.as_ref().and_then(|(tag, _)| Tag::new(tag));
            log.write_histogram(&dense, start, length, tag)
                .map_err(|error| match error {
                    hdrhistogram::serialization::interval_log::IntervalLogWriterError::IoError(
                        error,
                    ) => error,
                    other => io::Error::other(other.to_string()),
                })?;
        }
    }
    Ok(())
}
