//! From the paths on the command line to the list of files to read.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::civil::Date;
use walkdir::{DirEntry, WalkDir};

use super::FileIdentity;
use super::layout::{directory_date, directory_job};
use super::open::{Peeked, holds_summary, open_raw, rest_of};

pub const STDIN_PATH: &str = "-";
const PACKED_ENDINGS: [&str; 9] = [
    "bz2", "gz", "summary", "tar", "tgz", "xz", "zip", "zst", "zstd",
];

/// How sure it is that a file should hold traces. It decides what is damage, never how the file is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expectation {
    /// Found in a directory or an archive.
    Anything,
    /// Found there, with the ending of a summary or of a packed file.
    PackedName,
    /// Found there, with `.jsonl` in its name.
    TraceName,
    /// Given on the command line.
    Named,
}

impl Expectation {
    /// `None` for the files that other tools leave beside real ones, and for documentation, which may quote a trace.
    pub(super) fn of_name(path: &Path) -> Option<Self> {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        let is_leftover = [&b"._"[..], b".staintrace-"]
            .iter()
            .any(|start| name.starts_with(start))
            || [&b".crc"[..], b".swp"]
                .iter()
                .any(|end| name.ends_with(end));
        if is_leftover || name.eq_ignore_ascii_case(b"readme.md") {
            None
        } else if memchr::memmem::find(name, b".jsonl").is_some() && !name.ends_with(b".html") {
            Some(Self::TraceName)
        } else if path.extension().is_some_and(|ending| {
            PACKED_ENDINGS
                .iter()
                .any(|known| ending.eq_ignore_ascii_case(known))
        }) {
            Some(Self::PackedName)
        } else {
            Some(Self::Anything)
        }
    }
}

pub struct InputFile {
    pub path: PathBuf,
    /// `None` for standard input and pipes, which can be read only once.
    pub size: Option<u64>,
    /// The date directory that holds it.
    pub date: Option<Date>,
    pub expectation: Expectation,
    /// Which of the paths on the command line it was found under.
    pub root: usize,
    pub(super) peeked: Peeked,
    /// Of a summary from a pipe or an archive, which may have to be read again.
    pub contents: Option<Arc<[u8]>>,
}

impl InputFile {
    /// A file that is read on its own, and not scanned.
    pub fn named(path: &Path) -> Self {
        Self::new(path.to_owned(), Some(0), Expectation::Named)
    }

    pub(super) fn new(path: PathBuf, size: Option<u64>, expectation: Expectation) -> Self {
        Self {
            path,
            size,
            date: None,
            expectation,
            root: 0,
            peeked: Peeked::default(),
            contents: None,
        }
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
        let keeps_job = self.jobs.is_empty()
            || job.is_none_or(|job| self.jobs.iter().any(|wanted| wanted == job));
        keeps_job && (self.dates.is_empty() || self.dates.contains(&date))
    }
}

#[derive(Default)]
pub struct Discovery {
    pub files: Vec<InputFile>,
    /// Those that were named. Others come up when their files are read.
    pub summaries: Vec<InputFile>,
    pub unreadable: Vec<(PathBuf, io::Error)>,
    /// The date directories that were not read, by job where the path names one.
    pub pruned: BTreeMap<Option<String>, BTreeSet<Date>>,
    /// The paths on the command line under which any was.
    pub pruned_roots: BTreeSet<usize>,
    /// Those with a file that an earlier path had reached.
    pub repeated_roots: BTreeSet<usize>,
    /// Files in a directory that are not even opened.
    pub passed_over: Vec<PathBuf>,
    pub identities: HashSet<FileIdentity>,
    /// Of the files that are named or have a trace file's name. Any other may be an earlier output.
    pub protected: Vec<FileIdentity>,
    root: usize,
}

/// A path that does not exist is a mistake in the command, not damage in the data.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", .path.display())]
pub struct UnusablePath {
    path: PathBuf,
    cause: io::Error,
}

pub fn discover(paths: &[PathBuf], pruning: Pruning<'_>) -> Result<Discovery, UnusablePath> {
    let mut discovery = Discovery::default();
    for (root, path) in paths.iter().enumerate() {
        discovery.root = root;
        if path.as_os_str() == STDIN_PATH {
            discovery.add_stdin();
            continue;
        }
        if let Err(cause) = path.metadata() {
            let path = path.clone();
            return Err(UnusablePath { path, cause });
        }
        discovery.walk(path, pruning);
    }
    Ok(discovery)
}

impl Discovery {
    /// Once, however often it is named.
    fn add_stdin(&mut self) {
        let path = Path::new(STDIN_PATH);
        let mut known = self.files.iter().chain(&self.summaries);
        if known.any(|file| file.path == path) {
            return;
        }
        self.identities.extend(FileIdentity::of_stdin());
        self.protected.extend(FileIdentity::of_stdin());
        self.add(InputFile::new(path.to_owned(), None, Expectation::Named));
    }

    fn walk(&mut self, root: &Path, pruning: Pruning<'_>) {
        // `.` and `..` hide the names of the job and date directories above the root.
        let resolved_root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
        let mut entries = WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    self.note_failure(error);
                    continue;
                }
            };
            let resolved =
                resolved_root.join(entry.path().strip_prefix(root).unwrap_or(entry.path()));
            if entry.file_type().is_dir() || entry.depth() == 0 && root.is_dir() {
                let is_repository = entry.depth() > 0 && entry.file_name() == ".git";
                if is_repository
                    || directory_job(&resolved).is_some() && self.prunes(&resolved, pruning)
                {
                    entries.skip_current_dir();
                }
                continue;
            }
            let expectation = match entry.depth() {
                0 => Some(Expectation::Named),
                _ => Expectation::of_name(entry.path()).filter(|_| entry.file_type().is_file()),
            };
            let Some(expectation) = expectation else {
                self.passed_over.push(entry.into_path());
                continue;
            };
            if let Some(directory) = resolved.parent()
                && !self.prunes(directory, pruning)
            {
                self.add_entry(entry, expectation, directory_date(directory));
            }
        }
    }

    fn prunes(&mut self, directory: &Path, pruning: Pruning<'_>) -> bool {
        let Some(date) = directory_date(directory) else {
            return false;
        };
        let job = directory_job(directory);
        let prunes = !pruning.keeps(job, date);
        if prunes {
            self.pruned
                .entry(job.map(String::from))
                .or_default()
                .insert(date);
            self.pruned_roots.insert(self.root);
        }
        prunes
    }

    /// Leaves out a file that has been reached before.
    fn add_entry(&mut self, entry: DirEntry, expectation: Expectation, date: Option<Date>) {
        let path = entry.into_path();
        let metadata = match path.metadata() {
            Ok(metadata) => metadata,
            Err(error) => return self.note_unreadable(path, error),
        };
        let identity = FileIdentity::new(&path, &metadata);
        let size = metadata.is_file().then_some(metadata.len());
        let file = InputFile {
            date,
            root: self.root,
            ..InputFile::new(path, size, expectation)
        };
        if expectation >= Expectation::TraceName {
            self.protected.push(identity.clone());
        }
        if self.identities.insert(identity.clone()) {
            return self.add(file);
        }
        self.repeated_roots.insert(self.root);
        if expectation == Expectation::Named {
            self.add_again_if_summary(file, &identity);
        }
    }

    /// A summary that is named counts, even if a directory given before has it beside traces.
    fn add_again_if_summary(&mut self, file: InputFile, identity: &FileIdentity) {
        let is_same = |known: &InputFile| FileIdentity::of(&known.path).as_ref() == Some(identity);
        if self.summaries.iter().any(is_same) || file.size.is_none() || !holds_summary(&file) {
            return;
        }
        self.files
            .retain(|known| known.size != file.size || !is_same(known));
        self.summaries.push(file);
    }

    fn add(&mut self, mut file: InputFile) {
        if file.expectation == Expectation::Named && holds_summary(&file) {
            if file.size.is_none() {
                file.contents = open_raw(&file).ok().map(rest_of);
            }
            self.summaries.push(file);
        } else {
            self.files.push(file);
        }
    }

    /// Leaves out the files, found in a directory, that the command has another use for.
    pub fn leave_out(&mut self, used: &[FileIdentity]) {
        let used: HashSet<&FileIdentity> = used
            .iter()
            .filter(|file| self.identities.contains(file))
            .collect();
        let is_used = |file: &mut InputFile| {
            file.expectation < Expectation::TraceName
                && !used.is_empty()
                && FileIdentity::of(&file.path).is_some_and(|file| used.contains(&file))
        };
        let left_out = self.files.extract_if(.., is_used);
        self.passed_over.extend(left_out.map(|file| file.path));
    }

    fn note_failure(&mut self, error: walkdir::Error) {
        let path = error.path().map(Path::to_owned).unwrap_or_default();
        // A link that loops has no I/O error, and hides nothing that the walk does not reach anyway.
        if let Some(error) = error.into_io_error() {
            self.note_unreadable(path, error);
        }
    }

    fn note_unreadable(&mut self, path: PathBuf, error: io::Error) {
        let has_vanished = error.kind() == io::ErrorKind::NotFound && !path.is_symlink();
        if has_vanished || Expectation::of_name(&path).is_none() {
            self.passed_over.push(path);
        } else if self.unreadable.iter().all(|(known, _)| *known != path) {
            self.unreadable.push((path, error));
        }
    }
}
