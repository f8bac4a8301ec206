//! Rotating files. The requests that are waiting are written together, and taken back together if that fails.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use staintrace_writer::Sink;
use staintrace_writer::relay::{Appender, Layout, Rotation};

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
}

impl Files {
    pub fn new(base: &Path, settings: &Settings) -> Result<Self, Error> {
        let probe = std::fs::create_dir_all(base).and_then(|()| tempfile::tempfile_in(base));
        probe.map_err(|error| Error::CannotWrite(base.to_owned(), error))?;
        Ok(Self {
            base: base.to_owned(),
            most_lines: settings.file_lines,
            most_bytes: settings.file_bytes,
            rotations: IndexMap::default(),
            appender: Appender::new(settings.fsync),
        })
    }

    /// Only the engine's layout has date directories, since `--date` believes those before a record's own time.
    fn rotation(&self, series: &Series) -> Rotation {
        let (directory, layout) = match series {
            Series::Events => (self.base.join("lineage"), Layout("events-%F-%H-%M-%S")),
            Series::Spans => (self.base.join("otlp"), Layout("spans-%F-%H-%M-%S")),
            Series::Job(id) => (self.base.join("traces").join(&**id), Layout::ENGINE),
        };
        Rotation::new(&directory, layout, self.most_lines, self.most_bytes)
    }

    fn write_all<'a>(&mut self, lines: impl Iterator<Item = &'a Line>) -> io::Result<()> {
        let mut by_series = IndexMap::<&Series, Vec<&Line>>::new();
        for line in lines {
            by_series.entry(&line.series).or_default().push(line);
        }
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
