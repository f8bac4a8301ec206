//! Rotating files. The requests that are waiting are written together, and taken back together if that fails.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use staintrace_writer::Sink;
use staintrace_writer::relay::{Appender, Layout, Rotation};

use crate::collect::parcel::{Line, Parcel, Shelf};
use crate::collect::settings::Settings;
use crate::model::Map;

const MOST_OPEN_FILES: usize = 128;

pub struct Files {
    base: PathBuf,
    most_lines: u64,
    most_bytes: u64,
    /// The one used longest ago first.
    rotations: Map<Shelf, Rotation>,
    appender: Appender,
}

impl Files {
    pub fn new(base: &Path, settings: &Settings) -> Result<Self> {
        let probe = std::fs::create_dir_all(base).and_then(|()| tempfile::tempfile_in(base));
        probe.with_context(|| format!("cannot write to {}", base.display()))?;
        Ok(Self {
            base: base.to_owned(),
            most_lines: settings.file_lines,
            most_bytes: settings.file_bytes,
            rotations: Map::default(),
            appender: Appender::new(settings.fsync),
        })
    }

    /// Only the engine's layout has date directories, since `--date` believes those before a record's own time.
    fn rotation(&self, shelf: &Shelf) -> Rotation {
        let (directory, layout) = match shelf {
            Shelf::Events => (self.base.join("lineage"), Layout("events-%F-%H-%M-%S")),
            Shelf::Spans => (self.base.join("otlp"), Layout("spans-%F-%H-%M-%S")),
            Shelf::Job(id) => (self.base.join("traces").join(&**id), Layout::ENGINE),
        };
        Rotation::new(&directory, layout, self.most_lines, self.most_bytes)
    }

    fn write_all<'a>(&mut self, lines: impl Iterator<Item = &'a Line>) -> io::Result<()> {
        let mut shelves = Map::<&Shelf, Vec<&Line>>::default();
        lines.for_each(|line| shelves.entry(&line.shelf).or_default().push(line));
        let written = shelves.into_iter().try_for_each(|(shelf, lines)| {
            let mut rotation = self
                .rotations
                .shift_remove(shelf)
                .unwrap_or_else(|| self.rotation(shelf));
            self.appender.append(
                &mut rotation,
                lines
                    .iter()
                    .map(|line| (line.time_ns, line.json.as_bytes())),
            )?;
            if self.rotations.len() == MOST_OPEN_FILES {
                self.rotations.shift_remove_index(0);
            }
            self.rotations.insert(shelf.clone(), rotation);
            Ok(())
        });
        if written.is_ok() {
            self.appender.commit();
        } else {
            self.rotations.clear();
            self.appender.roll_back();
        }
        written
    }
}

impl Sink<Parcel> for Files {
    fn write(&mut self, parcel: &Parcel) -> io::Result<()> {
        self.write_all(parcel.lines.iter())
    }

    fn write_many(&mut self, parcels: &[Arc<Parcel>]) -> io::Result<usize> {
        match self.write_all(parcels.iter().flat_map(|parcel| &parcel.lines)) {
            // The fault may be another request's.
            Err(_) if parcels.len() > 1 => self.write(&parcels[0]).map(|()| 1),
            written => written.map(|()| parcels.len()),
        }
    }
}
