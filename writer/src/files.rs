//! Rotating files in the engine's layout: `BASE/traces/JOB/DATE/traces-HH-mm-ss-ID-ring.jsonl`, by local time.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io, slice};

use crate::ring::Ring;
use crate::rotation::{Layout, Rotation};
use crate::stream::{Lines, WRITE_BYTES};
use crate::{EngineSettings, FinishedTrace, Sink};

pub(crate) struct FileSink {
    rotation: Rotation,
    lines: Lines,
    /// Of the last write, which is not yet counted against the bound.
    uncounted_bytes: u64,
}

impl FileSink {
    pub(crate) fn new(base: &Path, job_id: &str, settings: &EngineSettings) -> Self {
        let most_lines = settings.file_max_events_per_file;
        let total_bytes = settings.file_max_total_size_mb.saturating_mul(1 << 20);
        let mut most_bytes = settings.file_max_size_mb.saturating_mul(1 << 20);
        if total_bytes > 0 {
            // Otherwise the file being written would have to make way for itself.
            most_bytes = most_bytes.min(total_bytes / 4);
        }
        let directory = base.join("traces").join(job_id);
        let mut rotation = Rotation::new(&directory, Layout::ENGINE, most_lines, most_bytes);
        let root = rotation.directory.parent().filter(|_| total_bytes > 0);
        // A write is counted only after it is made, so the bound leaves room for one.
        let counted_bytes = total_bytes.saturating_sub(WRITE_BYTES as u64);
        rotation.ring = root.map(|root| Ring::new(root.to_owned(), counted_bytes));
        Self {
            rotation,
            lines: Lines::default(),
            uncounted_bytes: 0,
        }
    }

    fn write_some<'a>(
        &mut self,
        traces: impl Iterator<Item = &'a FinishedTrace> + Clone,
    ) -> io::Result<usize> {
        let Some(first) = traces.clone().next() else {
            return Ok(0);
        };
        let rotation = &mut self.rotation;
        // The last write is counted before a file is chosen, since one that has long been idle may be the oldest.
        rotation.make_room(self.uncounted_bytes)?;
        self.uncounted_bytes = 0;
        let mut open = rotation.take(self.lines.fill([first], u64::MAX), first.finished_ns)?;
        let same_day = traces.take_while(|trace| trace.finished_ns < open.day_ns.end);
        let room = usize::try_from(rotation.most_lines - open.lines).unwrap_or(usize::MAX);
        self.lines.fill(
            same_day.take(room),
            rotation.most_bytes.saturating_sub(open.bytes),
        );

        let progress = self.lines.write_to(&mut open.file);
        open.lines += progress.whole_lines as u64;
        open.bytes += progress.whole_bytes as u64;
        self.uncounted_bytes = progress.whole_bytes as u64;
        if progress.error.is_none() {
            rotation.current = Some(open);
        } else if open.lines == 0 {
            _ = fs::remove_file(&open.path);
        } else {
            // If even this fails, the torn line is the file's last: the next write starts a new file.
            _ = open.file.set_len(open.bytes);
        }
        progress
            .into_result()
            .map_err(|error| rotation.with_path(&error))
    }
}

impl Sink<FinishedTrace> for FileSink {
    fn write(&mut self, trace: &FinishedTrace) -> io::Result<()> {
        self.write_some(slice::from_ref(trace).iter()).map(drop)
    }

    fn write_many(&mut self, traces: &[Arc<FinishedTrace>]) -> io::Result<usize> {
        self.write_some(traces.iter().map(Arc::as_ref))
    }
}
