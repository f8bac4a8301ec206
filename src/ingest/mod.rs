//! Joins the scan, the formats, the filters and a fold: paths in, one result out.

mod damage;
mod filter;
mod nothing_found;
mod saved;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};

use damage::{DamageLog, Extent};
pub use filter::Filter;
use nothing_found::Rejected;
pub use saved::save_summary;

use crate::formats::{LineReader, Receiver};
use crate::model::{Kind, Map, Origin, Record, Source};
use crate::scan::{self, BlockConsumer, Discovery, FileIdentity, InputFile, Pruning};
use crate::summary::Fold;

/// The files to read, and which of their records count.
pub struct Input {
    pub paths: Vec<PathBuf>,
    pub discovery: Discovery,
    filter: Filter,
}

/// What a pass over the input met.
#[derive(Debug, Default)]
pub struct Reading {
    pub files: u64,
    pub summaries: u64,
    pub pruned_directories: u64,
    /// After decompression.
    pub bytes: u64,
    pub lines: u64,
    pub engine_layout_lines: u64,
    pub records: u64,
    pub filtered: u64,
    /// Values of the kinds that this run does not time.
    pub left_out: BTreeMap<Kind, u64>,
    pub damage: DamageLog,
    rejected: Rejected,
}

impl Input {
    pub fn find(paths: Vec<PathBuf>, filter: Filter) -> Result<Self> {
        let discovery = scan::discover(&paths, Pruning { jobs: &filter.jobs, dates: &filter.dates })?;
        Ok(Self { paths, discovery, filter })
    }

    /// Folds the records that pass the filter.
    pub fn fold<F: Fold>(&self, new_fold: impl Fn() -> F + Sync) -> Result<(F, Reading)> {
        let warm_from_ns = self.filter.warmup_ns.map(|warmup_ns| self.warmup_ends(warmup_ns)).transpose()?;
        let (mut fold, mut reading) = fold_files(&self.discovery, &self.filter, warm_from_ns.as_ref(), new_fold);
        for summary in &self.discovery.summaries {
            saved::load_into(summary, &self.filter, &mut fold, &mut reading)?;
        }
        Ok((fold, reading))
    }

    /// Visits the records that pass the filter in the order of their files and lines, for as long as `visit` returns
    /// true. That order takes a single thread.
    pub fn for_each(&self, visit: impl FnMut(&Record<'_>) -> bool + Send) -> Result<Reading> {
        if let Some(summary) = self.discovery.summaries.first() {
            bail!("{} is a summary, which does not hold every record; use the traces", summary.path.display());
        }
        let visit = Mutex::new(visit);
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        one_thread.install(|| self.fold(|| Visitor { visit: &visit, goes_on: true })).map(|(_, reading)| reading)
    }

    /// Every file that will be read.
    pub fn files(&self) -> Vec<FileIdentity> {
        self.discovery.identities.iter().cloned().collect()
    }

    /// A job starts when it starts, whichever of its dates, tables or tasks are asked for.
    fn warmup_ends(&self, warmup_ns: u64) -> Result<Map<String, u64>> {
        if let Some(pipe) = self.discovery.files.iter().find(|file| file.size.is_none()) {
            bail!(
                "--skip-warmup reads its input twice, which {} does not allow; save it to a file",
                pipe.path.display()
            );
        }
        if self.discovery.files.is_empty() {
            return Ok(Map::default());
        }
        let whole_jobs =
            Self::find(self.paths.clone(), Filter { jobs: self.filter.jobs.clone(), ..Filter::default() })?;
        let (JobStarts(starts), _) = fold_files(&whole_jobs.discovery, &whole_jobs.filter, None, JobStarts::default);
        Ok(starts.into_iter().map(|(job, start_ns)| (job, start_ns.saturating_add(warmup_ns))).collect())
    }
}

fn fold_files<F: Fold>(
    discovery: &Discovery,
    filter: &Filter,
    warm_from_ns: Option<&Map<String, u64>>,
    new_fold: impl Fn() -> F + Sync,
) -> (F, Reading) {
    let whole = Mutex::new(new_fold());
    let hand_in = |part: &mut F| {
        let part = std::mem::replace(part, new_fold());
        whole.lock().unwrap_or_else(PoisonError::into_inner).absorb(part);
    };
    let workers = scan::scan(&discovery.files, || Worker {
        reader: LineReader::default(),
        part: Part { fold: new_fold(), reading: Reading::default(), filter, warm_from_ns, file_date: None },
        hand_in: &hand_in,
    });
    let mut reading = Reading {
        files: (discovery.files.len() + discovery.summaries.len()) as u64,
        pruned_directories: discovery.pruned.values().map(|dates| dates.len() as u64).sum(),
        ..Reading::default()
    };
    for (path, error) in &discovery.unreadable {
        let origin = Origin::whole_file(Source::new(path.to_string_lossy().into_owned()));
        reading.damage.note(Extent::File, &origin, &format_args!("cannot be read: {error}"));
    }
    for Worker { reader, mut part, .. } in workers {
        hand_in(&mut part.fold);
        reading.engine_layout_lines += reader.engine_layout_lines;
        reading.absorb(part.reading);
    }
    (whole.into_inner().unwrap_or_else(PoisonError::into_inner), reading)
}

impl Reading {
    fn absorb(&mut self, other: Self) {
        self.bytes += other.bytes;
        self.lines += other.lines;
        self.records += other.records;
        self.filtered += other.filtered;
        for (kind, count) in other.left_out {
            *self.left_out.entry(kind).or_default() += count;
        }
        self.damage.absorb(other.damage);
        self.rejected.absorb(other.rejected);
    }
}

struct Worker<'a, F> {
    reader: LineReader,
    part: Part<'a, F>,
    hand_in: &'a (dyn Fn(&mut F) + Sync),
}

/// One thread's share of the result.
struct Part<'a, F> {
    fold: F,
    reading: Reading,
    filter: &'a Filter,
    warm_from_ns: Option<&'a Map<String, u64>>,
    file_date: Option<jiff::civil::Date>,
}

impl<F: Fold> BlockConsumer for Worker<'_, F> {
    fn lines(&mut self, file: &InputFile, block: &[u8], origin: &mut Origin) {
        let line_before = origin.line_in_chunk;
        self.part.file_date = file.date;
        self.reader.read(block, origin, &mut self.part);
        self.part.reading.bytes += block.len() as u64;
        self.part.reading.lines += origin.line_in_chunk - line_before;
        if self.part.fold.is_large() {
            (self.hand_in)(&mut self.part.fold);
        }
    }

    fn is_finished(&self) -> bool {
        self.part.fold.is_finished()
    }

    fn unreadable(&mut self, origin: &Origin, cause: &str) {
        self.part.reading.damage.note(Extent::File, origin, &cause);
    }
}

impl<F: Fold> Receiver for Part<'_, F> {
    #[inline]
    fn record(&mut self, record: &Record<'_>) {
        let is_warm =
            |ends: &Map<String, u64>| ends.get(record.job).is_some_and(|&end| record.timeline.start_ns() >= end);
        if self.filter.kind.is_some_and(|kind| kind != Kind::Staintrace) {
            self.other_kind(Kind::Staintrace);
        } else if self.filter.accepts(record, self.file_date) && self.warm_from_ns.is_none_or(is_warm) {
            self.reading.records += 1;
            self.fold.add(record);
        } else {
            self.reading.filtered += 1;
            if self.reading.records == 0 {
                self.reading.rejected.note(record, self.file_date);
            }
        }
    }

    fn other_kind(&mut self, kind: Kind) {
        *self.reading.left_out.entry(kind).or_default() += 1;
    }

    fn damage(&mut self, origin: &Origin, cause: &dyn Display) {
        self.reading.damage.note(Extent::Value, origin, cause);
    }
}

struct Visitor<'a, V> {
    visit: &'a Mutex<V>,
    goes_on: bool,
}

impl<V: FnMut(&Record<'_>) -> bool + Send> Fold for Visitor<'_, V> {
    fn add(&mut self, record: &Record<'_>) {
        self.goes_on = self.goes_on && self.visit.lock().unwrap_or_else(PoisonError::into_inner)(record);
    }

    fn absorb(&mut self, _: Self) {}

    fn is_finished(&self) -> bool {
        !self.goes_on
    }
}

#[derive(Default)]
struct JobStarts(Map<String, u64>);

impl JobStarts {
    fn note(&mut self, job: &str, start_ns: u64) {
        match self.0.get_mut(job) {
            Some(earliest) => *earliest = start_ns.min(*earliest),
            None => _ = self.0.insert(job.to_owned(), start_ns),
        }
    }
}

impl Fold for JobStarts {
    fn add(&mut self, record: &Record<'_>) {
        self.note(record.job, record.timeline.start_ns());
    }

    fn absorb(&mut self, other: Self) {
        for (job, start_ns) in other.0 {
            self.note(&job, start_ns);
        }
    }
}
