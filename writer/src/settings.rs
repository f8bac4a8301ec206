use std::path::PathBuf;

use serde::Deserialize;

use crate::Error;

/// StainTrace's settings, under its names and defaults. Other keys of the `engine` section are ignored.
///
/// ```
/// # use staintrace_writer::EngineSettings;
/// let yaml = "
/// seatunnel:
///   engine:
///     backup-count: 1
///     stain-trace-enabled: true
///     stain-trace-sample-interval: 1000
/// ";
/// let file: serde_norway::Value = serde_norway::from_str(yaml)?;
/// let settings: EngineSettings = serde_norway::from_value(file["seatunnel"]["engine"].clone())?;
/// assert_eq!((settings.enabled, settings.sample_interval, settings.max_entries_per_trace), (true, 1000, 32));
/// # Ok::<(), serde_norway::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct EngineSettings {
    /// Off by default. The job has a switch too, and both have to be on.
    #[serde(rename = "stain-trace-enabled")]
    pub enabled: bool,
    /// Each sampler traces one row in this many. The default is 100,000.
    #[serde(rename = "stain-trace-sample-interval")]
    pub sample_interval: u64,
    /// From 0, the default, to 1. Each interval varies at random by up to this part of itself, so that sampling cannot
    /// fall in step with a sink's batch size. The mean interval stays the same.
    #[serde(rename = "stain-trace-sample-jitter")]
    pub sample_jitter: f64,
    /// For all the samplers of a tracer together. The default is 50, and `u32::MAX` lifts the cap.
    #[serde(rename = "stain-trace-max-traces-per-second-per-worker")]
    pub max_traces_per_second_per_worker: u32,
    /// Stamps past this many are left out. The default is 32.
    #[serde(rename = "stain-trace-max-entries-per-trace")]
    pub max_entries_per_trace: usize,
    /// Whether every output of a split keeps the trace. By default only the first does.
    #[serde(rename = "stain-trace-propagate-to-all-splits")]
    pub propagate_to_all_splits: bool,
    /// Files go to `traces/JOB/DATE/` under this. By default there are no files.
    #[serde(rename = "stain-trace-file-base-path")]
    pub file_base_path: Option<PathBuf>,
    /// A file holds at most this many traces. The default is 10,000.
    #[serde(rename = "stain-trace-file-max-events-per-file")]
    pub file_max_events_per_file: u64,
    /// A file holds at most this many MiB. The default is 10.
    #[serde(rename = "stain-trace-file-max-size-mb")]
    pub file_max_size_mb: u64,
    /// All jobs' files under the base path take at most this many MiB: full ones are compressed, and the oldest deleted.
    /// Only files that were written under a bound count. The default is 1,024, and 0 keeps every file as it is.
    #[serde(rename = "stain-trace-file-max-total-size-mb")]
    pub file_max_total_size_mb: u64,
    /// The longest that a finished trace may wait for any sink. The default is 10. Traces are in fact handed over within
    /// 0.2 seconds, or with 0 at once.
    #[serde(rename = "stain-trace-file-flush-interval-seconds")]
    pub file_flush_interval_seconds: u64,
}

impl Default for EngineSettings {
    fn default() -> Self {
        Self {
            enabled: false,
            sample_interval: 100_000,
            sample_jitter: 0.0,
            max_traces_per_second_per_worker: 50,
            max_entries_per_trace: 32,
            propagate_to_all_splits: false,
            file_base_path: None,
            file_max_events_per_file: 10_000,
            file_max_size_mb: 10,
            file_max_total_size_mb: 1_024,
            file_flush_interval_seconds: 10,
        }
    }
}

impl EngineSettings {
    /// The defaults, switched on, with files under `base`.
    pub fn writing_to(base: impl Into<PathBuf>) -> Self {
        Self {
            enabled: true,
            file_base_path: Some(base.into()),
            ..Self::default()
        }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let rules = [
            (
                self.sample_interval > 0,
                "the sample interval has to be at least 1",
            ),
            (
                (0.0..=1.0).contains(&self.sample_jitter),
                "stain-trace-sample-jitter has to be from 0 to 1",
            ),
            // The analyzer takes a record with more for damage.
            (
                (1..=4_096).contains(&self.max_entries_per_trace),
                "stain-trace-max-entries-per-trace has to be from 1 to 4096",
            ),
            (
                self.file_max_events_per_file > 0,
                "stain-trace-file-max-events-per-file has to be at least 1",
            ),
            (
                self.file_max_size_mb > 0,
                "stain-trace-file-max-size-mb has to be at least 1",
            ),
        ];
        rules
            .into_iter()
            .find(|(holds, _)| !holds)
            .map_or(Ok(()), |(_, rule)| Err(Error::InvalidSetting(rule)))
    }
}

/// A job's own settings: the `stain_trace` block of its `env`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct JobSettings {
    /// Off by default. The engine has a switch too, and both have to be on.
    pub enabled: bool,
    /// Takes the place of the engine's interval.
    pub sample_interval: Option<u64>,
}

impl JobSettings {
    /// Switched on, with the engine's interval.
    pub fn enabled() -> Self {
        Self {
            enabled: true,
            sample_interval: None,
        }
    }

    /// Switched on, tracing one row in `rows`.
    pub fn every(rows: u64) -> Self {
        Self {
            enabled: true,
            sample_interval: Some(rows),
        }
    }
}
