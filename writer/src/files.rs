//! Rotating files in the engine's layout: `BASE/traces/JOB/DATE/traces-HH-mm-ss-ID.jsonl`, by local time.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use crate::stream::Lines;
use crate::{EngineSettings, FinishedTrace, Sink};

pub(crate) struct FileSink {
    job_directory: PathBuf,
    zone: TimeZone,
    most_lines: u64,
    most_bytes: u64,
    /// Opened with its first line, so that there are no empty files.
    current: Option<OpenFile>,
    lines: Lines,
}

struct OpenFile {
    file: File,
    path: PathBuf,
    lines: u64,
    bytes: u64,
    next_midnight_ns: u64,
}

impl FileSink {
    pub(crate) fn new(base: &Path, job_id: &str, settings: &EngineSettings) -> Self {
        // A relative path would otherwise move whenever the process changed its directory.
        let base = std::path::absolute(base).unwrap_or_else(|_| base.to_owned());
        Self {
            job_directory: base.join("traces").join(job_id),
            zone: TimeZone::system(),
            most_lines: settings.file_max_events_per_file,
            most_bytes: settings.file_max_size_mb.saturating_mul(1 << 20),
            current: None,
            lines: Lines::default(),
        }
    }

    fn write_some<'a>(&mut self, traces: impl Iterator<Item = &'a FinishedTrace> + Clone) -> io::Result<usize> {
        let Some(first) = traces.clone().next() else { return Ok(0) };
        let first_bytes = self.lines.fill([first], u64::MAX);
        let still_fits = |open: &OpenFile| {
            open.lines < self.most_lines
                && open.bytes + first_bytes <= self.most_bytes
                && first.finished_ns < open.next_midnight_ns
                // Writes to a file that has been removed succeed, and are lost.
                && open.path.exists()
        };
        let mut open = match self.current.take().filter(still_fits) {
            Some(open) => open,
            None => self.open(first.finished_ns).map_err(|error| with_path(&error, &self.job_directory))?,
        };
        let same_day = traces.take_while(|trace| trace.finished_ns < open.next_midnight_ns);
        let room = usize::try_from(self.most_lines - open.lines).unwrap_or(usize::MAX);
        self.lines.fill(same_day.take(room), self.most_bytes.saturating_sub(open.bytes));

        let progress = self.lines.write_to(&mut open.file);
        open.lines += progress.whole_lines as u64;
        open.bytes += progress.whole_bytes as u64;
        if progress.error.is_none() {
            self.current = Some(open);
        } else if open.lines == 0 {
            _ = fs::remove_file(&open.path);
        } else {
            // If even this fails, the torn line is the file's last: the next write starts a new file.
            _ = open.file.set_len(open.bytes);
        }
        progress.into_result().map_err(|error| with_path(&error, &self.job_directory))
    }

    fn open(&self, time_ns: u64) -> io::Result<OpenFile> {
        let time = ZonedDateTime::new(
            Timestamp::from_nanosecond(time_ns.into()).map_err(io::Error::other)?,
            self.zone.clone(),
        );
        let next_midnight = time.tomorrow().and_then(|it| it.start_of_day()).map_err(io::Error::other)?;
        let next_midnight_ns = u64::try_from(next_midnight.timestamp().as_nanosecond()).map_err(io::Error::other)?;
        let directory = self.job_directory.join(time.strftime("%F").to_string());
        fs::create_dir_all(&directory)?;
        loop {
            let path = directory.join(format!("traces-{}-{:08x}.jsonl", time.strftime("%H-%M-%S"), fastrand::u32(..)));
            match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                file => return Ok(OpenFile { file: file?, path, lines: 0, bytes: 0, next_midnight_ns }),
            }
        }
    }
}

fn with_path(error: &io::Error, path: &Path) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

impl Sink<FinishedTrace> for FileSink {
    fn write(&mut self, trace: &FinishedTrace) -> io::Result<()> {
        self.write_some(slice::from_ref(trace).iter()).map(drop)
    }

    fn write_many(&mut self, traces: &[Arc<FinishedTrace>]) -> io::Result<usize> {
        self.write_some(traces.iter().map(Arc::as_ref))
    }
}
