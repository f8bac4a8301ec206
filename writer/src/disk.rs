//! Keeps files within a size by deleting the oldest, and tells how much of a disk may still be used.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use walkdir::WalkDir;

/// What a file takes at the least.
pub(crate) const BLOCK_BYTES: u64 = 4 << 10;
const LARGEST_RESERVE_BYTES: u64 = 1 << 30;
const LARGEST_GRANT_BYTES: u64 = 8 << 20;

/// The free bytes beyond the reserve, which unless it is given is a twentieth of the disk, and at most 1 GiB.
pub fn room_above_reserve(path: &Path, reserve_bytes: Option<u64>) -> io::Result<u64> {
    let existing = path.ancestors().find(|path| path.exists());
    let disk = fs4::statvfs(existing.unwrap_or(Path::new(".")))?;
    let usual_bytes = (disk.total_space() / 20).min(LARGEST_RESERVE_BYTES);
    // Some network file systems give no size.
    Ok(match disk.total_space() {
        0 => u64::MAX,
        _ => disk
            .available_space()
            .saturating_sub(reserve_bytes.unwrap_or(usual_bytes)),
    })
}

/// What may be written before the files have to be counted again, which takes a walk through their directories.
pub struct Allowance {
    left_bytes: u64,
    grant_bytes: u64,
}

impl Allowance {
    /// For files that are to stay within `most_bytes`.
    pub fn within(most_bytes: u64) -> Self {
        Self {
            left_bytes: 0,
            grant_bytes: (most_bytes / 8).min(LARGEST_GRANT_BYTES),
        }
    }

    /// Where too little is left, `make_room` is called with the size of the next grant.
    pub fn spend(
        &mut self,
        bytes: u64,
        make_room: impl FnOnce(u64) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.left_bytes < bytes {
            let grant_bytes = self.grant_bytes.max(bytes);
            make_room(grant_bytes)?;
            self.left_bytes = grant_bytes;
        }
        self.left_bytes -= bytes;
        Ok(())
    }
}

/// The files under a directory that may be deleted.
pub struct Kept {
    root: PathBuf,
    /// The oldest last.
    files: Vec<(SystemTime, PathBuf, u64)>,
    /// Their size.
    pub bytes: u64,
}

impl Kept {
    /// Those at most `depth` levels down whose names `is_own` accepts. No link is followed.
    pub fn under(root: &Path, depth: usize, is_own: impl Fn(&str) -> bool) -> Self {
        let entries = WalkDir::new(root).max_depth(depth).into_iter().flatten();
        let own = entries.filter(|entry| {
            entry.file_type().is_file() && entry.file_name().to_str().is_some_and(&is_own)
        });
        let described = own.filter_map(|entry| {
            let metadata = entry.metadata().ok()?;
            Some((
                metadata.modified().ok()?,
                entry.into_path(),
                metadata.len().max(BLOCK_BYTES),
            ))
        });
        let mut files = Vec::from_iter(described);
        files.sort_unstable_by(|one, other| other.cmp(one));
        Self {
            root: root.to_owned(),
            bytes: files.iter().map(|(_, _, bytes)| bytes).sum(),
            files,
        }
    }

    /// Deletes the oldest, and the directories that this empties. Returns whether the rest is within the size.
    pub fn shrink_to(&mut self, most_bytes: u64) -> bool {
        while self.bytes > most_bytes
            && let Some((_, path, bytes)) = self.files.pop()
        {
            if fs::remove_file(&path).is_ok() || !path.exists() {
                self.bytes -= bytes;
            }
            for directory in path
                .ancestors()
                .skip(1)
                .take_while(|&directory| directory != self.root)
            {
                _ = fs::remove_dir(directory);
            }
        }
        self.bytes <= most_bytes
    }
}
