//! Where in the input something was found.
//!
//! A file is read in chunks, by any thread and in any order, so a thread knows only the line within its chunk.
//! The line within the file is known once every earlier chunk has been counted.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::secrets;

/// One input file or stream.
#[derive(Debug)]
pub struct Source {
    /// The path as the user gave it.
    pub name: String,
    lines: Mutex<LineCounts>,
}

#[derive(Debug, Default)]
struct LineCounts {
    in_chunk: Vec<u64>,
    /// The running total, as far as it has been asked for.
    through_chunk: Vec<u64>,
}

impl Source {
    pub fn new(name: String) -> Arc<Self> {
        Arc::new(Self {
            // A download is often named after its signed URL.
            name: secrets::mask(&name).into_owned(),
            lines: Mutex::default(),
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn set_line_count(&self, chunk: u32, lines: u64) {
        let in_chunk = &mut self.line_counts().in_chunk;
        in_chunk.resize(in_chunk.len().max(chunk as usize + 1), 0);
        in_chunk[chunk as usize] = lines;
    }

    fn lines_before(&self, chunk: u32) -> u64 {
        let Some(previous) = (chunk as usize).checked_sub(1) else {
            return 0;
        };
        let mut counts = self.line_counts();
        for next in counts.through_chunk.len()..=previous {
            let before = counts.through_chunk.last().copied().unwrap_or(0);
            let lines = counts.in_chunk.get(next).copied().unwrap_or(0);
            counts.through_chunk.push(before + lines);
        }
        counts.through_chunk[previous]
    }

    fn line_counts(&self) -> MutexGuard<'_, LineCounts> {
        self.lines.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A line of a source. Ordered by file name, then line.
#[derive(Clone, Debug)]
pub struct Origin {
    pub source: Arc<Source>,
    pub chunk: u32,
    /// From 1. 0 stands for the file as a whole.
    pub line_in_chunk: u64,
}

impl Origin {
    pub fn whole_file(source: Arc<Source>) -> Self {
        Self {
            source,
            chunk: 0,
            line_in_chunk: 0,
        }
    }

    /// As `clone_from`, without counting references when the file stays the same.
    pub fn overwrite(&mut self, other: &Self) {
        if !Arc::ptr_eq(&self.source, &other.source) {
            self.source = other.source.clone();
        }
        self.chunk = other.chunk;
        self.line_in_chunk = other.line_in_chunk;
    }

    pub fn file(&self) -> &str {
        &self.source.name
    }

    /// The line in the file, from 1. Ask only once the file has been read up to here.
    pub fn line(&self) -> Option<u64> {
        (self.line_in_chunk > 0).then(|| self.source.lines_before(self.chunk) + self.line_in_chunk)
    }
}

impl Ord for Origin {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_file = if Arc::ptr_eq(&self.source, &other.source) {
            Ordering::Equal
        } else {
            self.file().cmp(other.file())
        };
        by_file
            .then(self.chunk.cmp(&other.chunk))
            .then(self.line_in_chunk.cmp(&other.line_in_chunk))
    }
}

impl PartialOrd for Origin {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Origin {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Origin {}

/// Without the file's name, which is slow to hash.
impl Hash for Origin {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.chunk, self.line_in_chunk).hash(state);
    }
}
