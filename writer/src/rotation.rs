//! Which file the next line goes to. Files rotate by lines, by bytes and at local midnight.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use crate::disk::BLOCK_BYTES;
use crate::ring::{self, Ring};

/// What follows the directory, before `-ID.jsonl`, as a format for the local time.
#[derive(Clone, Copy, Debug)]
pub struct Layout(pub &'static str);

impl Layout {
    /// Under `BASE/traces/JOB`.
    pub const ENGINE: Self = Self("%F/traces-%H-%M-%S");
}

/// A series of files in one directory.
pub struct Rotation {
    pub(crate) directory: PathBuf,
    layout: Layout,
    pub(crate) zone: TimeZone,
    pub(crate) most_lines: u64,
    pub(crate) most_bytes: u64,
    /// Opened with its first line, so that there are no empty files.
    pub(crate) current: Option<OpenFile>,
    /// Under a bound, full files are compressed, and the oldest deleted.
    pub(crate) ring: Option<Ring>,
}

pub(crate) struct OpenFile {
    pub file: File,
    pub path: PathBuf,
    pub lines: u64,
    pub bytes: u64,
    pub day_ns: Range<u64>,
}

impl Rotation {
    /// Nothing is created until there is a line.
    pub fn new(directory: &Path, layout: Layout, most_lines: u64, most_bytes: u64) -> Self {
        // A relative path would otherwise move whenever the process changed its directory.
        let directory = std::path::absolute(directory).unwrap_or_else(|_| directory.to_owned());
        Self {
            directory,
            layout,
            zone: TimeZone::system(),
            most_lines,
            most_bytes,
            current: None,
            ring: None,
        }
    }

    fn has_room(&self, open: &OpenFile, bytes: u64, time_ns: u64) -> bool {
        open.lines < self.most_lines
            && open.bytes + bytes <= self.most_bytes
            && time_ns < open.day_ns.end
    }

    /// A file with room for this line. The caller puts it back, unless writing fails.
    pub(crate) fn take(&mut self, bytes: u64, time_ns: u64) -> io::Result<OpenFile> {
        // Writes to a file that has been removed succeed, and are lost.
        match self.current.take().filter(|open| open.path.exists()) {
            Some(open) if self.has_room(&open, bytes, time_ns) => return Ok(open),
            Some(full) if self.ring.is_some() => ring::compress(&full.path),
            _ => {}
        }
        self.make_room(BLOCK_BYTES)?;
        self.open(time_ns).map_err(|error| self.with_path(&error))
    }

    pub(crate) fn make_room(&mut self, bytes: u64) -> io::Result<()> {
        let made = self
            .ring
            .as_mut()
            .map_or(Ok(()), |ring| ring.make_room(bytes));
        made.map_err(|error| self.with_path(&error))
    }

    fn open(&self, time_ns: u64) -> io::Result<OpenFile> {
        let time = ZonedDateTime::new(
            Timestamp::from_nanosecond(time_ns.into()).map_err(io::Error::other)?,
            self.zone.clone(),
        );
        let midnight_ns = |day: Result<ZonedDateTime, _>| {
            let start = day
                .and_then(|day| day.start_of_day())
                .map_err(io::Error::other)?;
            io::Result::Ok(u64::try_from(start.timestamp().as_nanosecond()).unwrap_or(0))
        };
        let day_ns = midnight_ns(Ok(time.clone()))?..midnight_ns(time.tomorrow())?;
        loop {
            let path = self.directory.join(format!(
                "{}-{:08x}{}",
                time.strftime(self.layout.0),
                fastrand::u32(..),
                if self.ring.is_some() {
                    ring::ENDING
                } else {
                    ".jsonl"
                },
            ));
            fs::create_dir_all(path.parent().unwrap_or(&self.directory))?;
            match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                file => {
                    return Ok(OpenFile {
                        file: file?,
                        path,
                        lines: 0,
                        bytes: 0,
                        day_ns,
                    });
                }
            }
        }
    }

    pub(crate) fn with_path(&self, error: &io::Error) -> io::Error {
        io::Error::new(
            error.kind(),
            format!("{}: {error}", self.directory.display()),
        )
    }
}

/// Writes to any number of rotations, all or nothing.
#[cfg(feature = "relay")]
#[derive(Default)]
pub struct Appender {
    /// Each file that was written to, and its length before.
    touched: Vec<(PathBuf, u64)>,
    buffer: Vec<u8>,
    syncs: bool,
}

#[cfg(feature = "relay")]
impl Appender {
    /// With `syncs`, lines are on the disk and not only in the file by the time that they are appended.
    pub fn new(syncs: bool) -> Self {
        Self {
            syncs,
            ..Self::default()
        }
    }

    /// Each line comes with its time, and without its ending.
    pub fn append<'a>(
        &mut self,
        rotation: &mut Rotation,
        lines: impl IntoIterator<Item = (u64, &'a [u8])>,
    ) -> io::Result<()> {
        let mut lines = lines.into_iter().peekable();
        while let Some(&(time_ns, first)) = lines.peek() {
            rotation.current.take_if(|open| time_ns < open.day_ns.start);
            let mut open = rotation.take(first.len() as u64 + 1, time_ns)?;
            let length_before = open.bytes;
            self.touched.push((open.path.clone(), length_before));
            self.buffer.clear();
            while let Some((_, line)) = lines.next_if(|&(time_ns, line)| {
                self.buffer.is_empty()
                    || rotation.has_room(&open, line.len() as u64 + 1, time_ns)
                        && time_ns >= open.day_ns.start
            }) {
                self.buffer.extend_from_slice(line);
                self.buffer.push(b'\n');
                open.lines += 1;
                open.bytes += line.len() as u64 + 1;
            }
            self.write(&mut open, length_before == 0)
                .map_err(|error| rotation.with_path(&error))?;
            rotation.current = Some(open);
        }
        Ok(())
    }

    fn write(&self, open: &mut OpenFile, is_new: bool) -> io::Result<()> {
        io::Write::write_all(&mut open.file, &self.buffer)?;
        if !self.syncs {
            return Ok(());
        }
        open.file.sync_data()?;
        if is_new && cfg!(unix) {
            // A new file needs its name on the disk too, and so may the directories up to the base.
            for path in open.path.ancestors().skip(1).take(4) {
                if let Ok(directory) = File::open(path) {
                    directory.sync_all()?;
                }
            }
        }
        Ok(())
    }

    /// Keeps what has been appended.
    pub fn commit(&mut self) {
        self.touched.clear();
    }

    /// Takes back what has been appended since the last commit. The rotations are of no further use.
    pub fn roll_back(&mut self) {
        for (path, length) in self.touched.drain(..).rev() {
            _ = match length {
                0 => fs::remove_file(path),
                _ => File::options()
                    .write(true)
                    .open(path)
                    .and_then(|file| file.set_len(length)),
            };
        }
    }
}
