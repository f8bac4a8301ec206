//! Rotating files. The requests that are waiting are written together, and taken back together if that fails.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use staintrace_writer::Sink;
use staintrace_writer::relay::{Allowance, Appender, Kept, Layout, Rotation};
use wildmatch::WildMatch;

use crate::Error;
use crate::batch::{Batch, Line, Series};
use crate::settings::Settings;

const MOST_OPEN_FILES: usize = 128;

pub struct Files {
    base: PathBuf,
    most_lines: u64,
    most_bytes: u64,
    /// The one used longest ago first.
    rotations: IndexMap<Series, Rotation>,
    appender: Appender,
    /// The size that the files are kept within, if they are.
    retention: Option<(u64, Allowance)>,
}

impl Files {
    pub fn new(base: &Path, settings: &Settings) -> Result<Self, Error> {
        let probe = std::fs::create_dir_all(base).and_then(|()| tempfile::tempfile_in(base));
        probe.map_err(|error| Error::CannotWrite(base.to_owned(), error))?;
        let mut files = Self {
            base: base.to_owned(),
            most_lines: settings.file_lines,
            most_bytes: settings
                .file_bytes
                .min(settings.kept_bytes.map_or(u64::MAX, |bytes| bytes / 4)),
            rotations: IndexMap::default(),
            appender: Appender::new(settings.fsync),
            retention: settings
                .kept_bytes
                .map(|bytes| (bytes, Allowance::within(bytes))),
        };
        // A collector that starts on a full disk gets no request to make room for.
        files.make_room(1)?;
        Ok(files)
    }

    fn make_room(&mut self, bytes: u64) -> io::Result<()> {
        let Some((most_bytes, allowance)) = &mut self.retention else {
            return Ok(());
        };
        allowance.spend(bytes, |grant_bytes| {
            // `traces/JOB/DATE/FILE` is the deepest.
            Kept::under(&self.base, 4, is_own).shrink_to(most_bytes.saturating_sub(grant_bytes));
            Ok(())
        })
    }

    /// Only the engine's layout has date directories, since `--date` believes those before a record's own time.
    fn rotation(&self, series: &Series) -> Rotation {
        let (directory, layout) = match series {
            Series::Events => (self.base.join("lineage"), Layout("events-%F-%H-%M-%S")),
            Series::Spans => (self.base.join("otlp"), Layout("spans-%F-%H-%M-%S")),
            Series::Job(id) => {
                // The engine's names will not do where files are deleted by name.
                let layout = match self.retention {
                    Some(_) => Layout("%F/traces-collected-%H-%M-%S"),
                    None => Layout::ENGINE,
                };
                (self.base.join("traces").join(&**id), layout)
            }
        };
        Rotation::new(&directory, layout, self.most_lines, self.most_bytes)
    }

    fn write_all<'a>(&mut self, lines: impl Iterator<Item = &'a Line>) -> io::Result<()> {
        let mut by_series = IndexMap::<&Series, Vec<&Line>>::new();
        let mut bytes = 0;
        for line in lines {
            by_series.entry(&line.series).or_default().push(line);
            bytes += line.json.len() as u64 + 1;
        }
        self.make_room(bytes)?;
        let written = by_series
            .into_iter()
            .try_for_each(|(series, lines)| self.append(series, &lines));
        if written.is_ok() {
            self.appender.commit();
        } else {
            self.rotations.clear();
            self.appender.roll_back();
        }
        written
    }

    fn append(&mut self, series: &Series, lines: &[&Line]) -> io::Result<()> {
        let open = self.rotations.shift_remove(series);
        let mut rotation = open.unwrap_or_else(|| self.rotation(series));
        let timed = lines
            .iter()
            .map(|line| (line.time_ns, line.json.as_bytes()));
        self.appender.append(&mut rotation, timed)?;
        if self.rotations.len() == MOST_OPEN_FILES {
            self.rotations.shift_remove_index(0);
        }
        self.rotations.insert(series.clone(), rotation);
        Ok(())
    }
}

fn is_own(name: &str) -> bool {
    let patterns = ["events-????-??-??", "spans-????-??-??", "traces-collected"];
    patterns
        .iter()
        .any(|start| WildMatch::new(&format!("{start}-??-??-??-????????.jsonl")).matches(name))
}

impl Sink<Batch> for Files {
    fn write(&mut self, batch: &Batch) -> io::Result<()> {
        self.write_all(batch.lines.iter())
    }

    fn write_many(&mut self, batches: &[Arc<Batch>]) -> io::Result<usize> {
        match self.write_all(batches.iter().flat_map(|batch| &batch.lines)) {
            // The fault may be another request's.
            Err(_) if batches.len() > 1 => self.write(&batches[0]).map(|()| 1),
            written => written.map(|()| batches.len()),
        }
    }
}
