//! The bound on the size of all jobs' files under one base path. As in a flight recorder, the oldest make way.
//!
//! The Java agent keeps to the same rules, so the two can share a directory.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::disk::{Allowance, Kept, room_above_reserve};

/// Only a file with this in its name was written under a bound, and no other is ever deleted.
pub(crate) const ENDING: &str = "-ring.jsonl";
/// The analyzer does not open such a file.
const UNFINISHED: &str = ".staintrace-";
/// `JOB/DATE/FILE`
const DEPTH: usize = 3;

pub(crate) struct Ring {
    root: PathBuf,
    most_bytes: u64,
    allowance: Allowance,
    /// The most that the files took since the disk came down to its reserve. They keep that room, which compression
    /// would otherwise give up bit by bit.
    held_bytes: u64,
}

impl Ring {
    pub(crate) fn new(root: PathBuf, most_bytes: u64) -> Self {
        Self {
            root,
            most_bytes,
            allowance: Allowance::within(most_bytes),
            held_bytes: 0,
        }
    }

    /// On a disk that is down to its reserve, the files stop growing before they reach their bound.
    pub(crate) fn make_room(&mut self, bytes: u64) -> io::Result<()> {
        self.allowance.spend(bytes, |grant_bytes| {
            let mut kept = Kept::under(&self.root, DEPTH, is_own);
            let free_bytes = room_above_reserve(&self.root, None)?;
            self.held_bytes = match free_bytes {
                0 => self.held_bytes.max(kept.bytes),
                _ => 0,
            };
            let room_bytes = kept.bytes.saturating_add(free_bytes).max(self.held_bytes);
            match self.most_bytes.min(room_bytes).checked_sub(grant_bytes) {
                Some(most_bytes) if kept.shrink_to(most_bytes) => Ok(()),
                _ => Err(io::Error::new(
                    io::ErrorKind::StorageFull,
                    "the disk is down to its reserve, or old traces cannot be deleted",
                )),
            }
        })
    }
}

fn is_own(name: &str) -> bool {
    let name = name.strip_prefix(UNFINISHED).unwrap_or(name);
    name.starts_with("traces-") && name.strip_suffix(".gz").unwrap_or(name).ends_with(ENDING)
}

/// If that fails, the file stays as it is.
pub(crate) fn compress(path: &Path) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let unfinished = path.with_file_name(format!("{UNFINISHED}{name}.gz"));
    let replace = || {
        let mut plain = File::open(path)?;
        let mut encoder = GzEncoder::new(File::create(&unfinished)?, Compression::fast());
        io::copy(
            &mut io::BufReader::with_capacity(64 << 10, &mut plain),
            &mut encoder,
        )?;
        let packed = encoder.finish()?;
        packed.set_modified(plain.metadata()?.modified()?)?;
        // Otherwise a power cut could leave neither.
        packed.sync_all()?;
        fs::rename(&unfinished, path.with_file_name(format!("{name}.gz")))?;
        fs::remove_file(path)
    };
    if replace().is_err() {
        _ = fs::remove_file(&unfinished);
    }
}
