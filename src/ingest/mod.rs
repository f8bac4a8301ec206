//! Joins the scan, the formats, the filters and a fold: paths in, one result out.

mod accounts;
mod damage;
mod filter;
mod nothing_found;
mod saved;
mod worker;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};

use damage::{DamageLog, Extent};
pub use filter::Filter;
use nothing_found::Rejected;
pub use saved::save_summary;
use worker::{Part, Worker};

use crate::formats::TextReader;
use crate::model::{Kind, Map, Origin, Record, Source};
use crate::scan::{self, Discovery, FileIdentity, InputFile, Pruning};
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
    /// Files that hold no traces and were not expected to.
    pub passed_over: u64,
    /// Files that were removed before their turn came.
    pub vanished: u64,
    /// Banners, and the other lines of logs.
    pub other_lines: u64,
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
        let (mut fold, mut reading, found) = fold_files(&self.discovery, &self.filter, warm_from_ns.as_ref(), new_fold);
        for summary in self.discovery.summaries.iter().chain(found) {
            reading.files += 1;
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

    /// The files that no output may replace.
    pub fn files(&self) -> Vec<FileIdentity> {
        self.discovery.protected.clone()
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
        let (JobStarts(starts), ..) = fold_files(&whole_jobs.discovery, &whole_jobs.filter, None, JobStarts::default);
        Ok(starts.into_iter().map(|(job, start_ns)| (job, start_ns.saturating_add(warmup_ns))).collect())
    }
}

/// Also returns the summaries that were found in a directory with no traces. Beside traces, a summary is most likely of
/// those same traces, and would count them twice.
fn fold_files<'a, F: Fold>(
    discovery: &'a Discovery,
    filter: &Filter,
    warm_from_ns: Option<&Map<String, u64>>,
    new_fold: impl Fn() -> F + Sync,
) -> (F, Reading, Vec<&'a InputFile>) {
    let whole = Mutex::new(new_fold());
    let hand_in = |part: &mut F| {
        let part = std::mem::replace(part, new_fold());
        whole.lock().unwrap_or_else(PoisonError::into_inner).absorb(part);
    };
    let workers = scan::scan(discovery, || Worker {
        reader: TextReader::default(),
        part: Part::new(new_fold(), filter, warm_from_ns),
        hand_in: &hand_in,
    });
    let mut reading = Reading {
        pruned_directories: discovery.pruned.values().map(|dates| dates.len() as u64).sum(),
        passed_over: discovery.passed_over,
        ..Reading::default()
    };
    for (path, error) in &discovery.unreadable {
        let origin = Origin::whole_file(Source::new(path.to_string_lossy().into_owned()));
        reading.damage.note(Extent::File, &origin, &format_args!("cannot be read: {error}"));
    }
    let mut accounts = Vec::new();
    for Worker { mut part, .. } in workers {
        hand_in(&mut part.fold);
        reading.absorb(part.reading);
        accounts.push(part.accounts);
    }
    let settlement = accounts::settle(accounts.into_iter().flatten(), &mut reading);
    let mut roots_with_traces = discovery.pruned_roots.clone();
    roots_with_traces.extend(settlement.files_with_values.iter().map(|&file| discovery.files[file].root));
    let summaries = settlement.summaries.iter().map(|&file| &discovery.files[file]);
    let summaries = summaries.filter(|file| !roots_with_traces.contains(&file.root)).collect();
    (whole.into_inner().unwrap_or_else(PoisonError::into_inner), reading, summaries)
}

impl Reading {
    fn absorb(&mut self, other: Self) {
        self.records += other.records;
        self.filtered += other.filtered;
        for (kind, count) in other.left_out {
            *self.left_out.entry(kind).or_default() += count;
        }
        self.damage.absorb(other.damage);
        self.rejected.absorb(other.rejected);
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
