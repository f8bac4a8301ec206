//! From the paths on the command line to the list of files to read.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use jiff::civil::Date;
use walkdir::{DirEntry, WalkDir};

use super::FileIdentity;
use super::layout::{directory_date, directory_job};
use super::open::{Peeked, holds_summary};

pub const STDIN_PATH: &str = "-";

pub struct InputFile {
    pub path: PathBuf,
    /// `None` for standard input and pipes, which can be read only once.
    pub size: Option<u64>,
    /// The date directory that holds it.
    pub date: Option<Date>,
    pub(super) peeked: Peeked,
}

impl InputFile {
    pub(super) fn new(path: PathBuf, size: Option<u64>, date: Option<Date>) -> Self {
        Self { path, size, date, peeked: Peeked::default() }
    }
}

/// The jobs and dates to keep. An empty list keeps all.
#[derive(Clone, Copy, Default)]
pub struct Pruning<'a> {
    pub jobs: &'a [String],
    pub dates: &'a [Date],
}

impl Pruning<'_> {
    fn keeps(&self, job: Option<&str>, date: Date) -> bool {
        let keeps_job = self.jobs.is_empty() || job.is_none_or(|job| self.jobs.iter().any(|wanted| wanted == job));
        keeps_job && (self.dates.is_empty() || self.dates.contains(&date))
    }
}

#[derive(Default)]
pub struct Discovery {
    pub files: Vec<InputFile>,
    pub summaries: Vec<InputFile>,
    pub unreadable: Vec<(PathBuf, io::Error)>,
    /// The date directories that were not read, by job where the path names one.
    pub pruned: BTreeMap<Option<String>, BTreeSet<Date>>,
    /// Files in a directory that are not trace files.
    pub passed_over: u64,
    pub identities: HashSet<FileIdentity>,
}

/// Fails only for a path that does not exist: that is a mistake in the command, not damage in the data.
pub fn discover(paths: &[PathBuf], pruning: Pruning<'_>) -> Result<Discovery> {
    let mut discovery = Discovery::default();
    for path in paths {
        if path.as_os_str() != STDIN_PATH {
            path.metadata().map_err(|error| anyhow!("cannot read {}: {error}", path.display()))?;
            discovery.walk(path, pruning);
        } else if discovery.files.iter().chain(&discovery.summaries).all(|file| file.path != *path) {
            discovery.identities.extend(FileIdentity::of_stdin());
            discovery.add_by_contents(InputFile::new(path.clone(), None, None));
        }
    }
    Ok(discovery)
}

/// Whether a scan of its directory would read this file.
fn is_trace_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    // macOS leaves a `._` file of metadata beside each file that it copies.
    (name.ends_with(b".jsonl") || name.ends_with(b".jsonl.gz")) && !name.starts_with(b"._")
}

impl Discovery {
    fn walk(&mut self, root: &Path, pruning: Pruning<'_>) {
        // `.` and `..` hide the names of the job and date directories above the root.
        let resolved_root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
        let (files_before, pruned_before, mut others) = (self.files.len(), self.pruned.len(), Vec::new());
        let mut entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    self.note_failure(error);
                    continue;
                }
            };
            let resolved = resolved_root.join(entry.path().strip_prefix(root).unwrap_or(entry.path()));
            if entry.file_type().is_dir() || entry.depth() == 0 && root.is_dir() {
                if directory_job(&resolved).is_some() && self.prunes(&resolved, pruning) {
                    entries.skip_current_dir();
                }
            } else if entry.depth() > 0 && !(entry.file_type().is_file() && is_trace_file(entry.path())) {
                self.passed_over += 1;
                others.extend(entry.file_type().is_file().then_some(entry));
            } else if let Some(directory) = resolved.parent().filter(|directory| !self.prunes(directory, pruning)) {
                let is_named = entry.depth() == 0;
                match self.admit(entry, directory_date(directory)) {
                    Some(file) if is_named => self.add_by_contents(file),
                    file => self.files.extend(file),
                }
            }
        }
        // Beside traces, a summary is most likely of those same traces, and would count them twice.
        if self.files[files_before..].iter().all(|file| file.size == Some(0)) && self.pruned.len() == pruned_before {
            others.retain(|entry| holds_summary(&InputFile::new(entry.path().to_owned(), Some(0), None)));
            for entry in others {
                let summary = self.admit(entry, None);
                self.summaries.extend(summary);
            }
        }
    }

    fn prunes(&mut self, directory: &Path, pruning: Pruning<'_>) -> bool {
        let Some(date) = directory_date(directory) else { return false };
        let job = directory_job(directory);
        let prunes = !pruning.keeps(job, date);
        if prunes {
            self.pruned.entry(job.map(String::from)).or_default().insert(date);
        }
        prunes
    }

    /// `None` for a file that has been reached before, or that cannot be read.
    fn admit(&mut self, entry: DirEntry, date: Option<Date>) -> Option<InputFile> {
        let path = entry.into_path();
        let metadata = path.metadata().map_err(|error| self.unreadable.push((path.clone(), error))).ok()?;
        let is_new = self.identities.insert(FileIdentity::new(&path, &metadata));
        is_new.then(|| InputFile::new(path, metadata.is_file().then_some(metadata.len()), date))
    }

    fn add_by_contents(&mut self, file: InputFile) {
        if holds_summary(&file) { &mut self.summaries } else { &mut self.files }.push(file);
    }

    fn note_failure(&mut self, error: walkdir::Error) {
        let path = error.path().map(Path::to_owned).unwrap_or_default();
        // A link that loops has no I/O error, and hides nothing that the walk does not reach anyway.
        let Some(error) = error.into_io_error() else { return };
        if !is_trace_file(&path) && !path.is_dir() {
            self.passed_over += 1;
        } else if self.unreadable.iter().all(|(known, _)| *known != path) {
            self.unreadable.push((path, error));
        }
    }
}
