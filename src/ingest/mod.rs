//! Joins the scan, the formats, the filters and a fold: paths in, one result out.

mod accounts;
mod damage;
mod filter;
mod nothing_found;
mod pass;
mod saved;
mod worker;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail};

use damage::DamageLog;
pub use filter::Filter;
use nothing_found::Rejected;
use pass::Pass;
pub use saved::save_summary;

use crate::model::{Kind, Map, Record};
use crate::scan::{self, Discovery, FileIdentity, Pruning};
use crate::summary::{Fold, Summary};

/// The files to read, and which of their records count.
pub struct Input {
    pub paths: Vec<PathBuf>,
    pub discovery: Discovery,
    filter: Filter,
}

/// What a pass over the input met.
#[derive(Debug, Default)]
pub struct Reading {
    /// What is timed.
    pub kind: Kind,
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
    /// Of known formats.
    values: u64,
    pub engine_layout_lines: u64,
    pub records: u64,
    pub filtered: u64,
    /// A summary was made with a filter that chose among its jobs' records.
    pub has_partial_summary: bool,
    /// Values of the kinds that this run does not time.
    pub left_out: BTreeMap<Kind, u64>,
    pub damage: DamageLog,
    rejected: Rejected,
}

impl Input {
    pub fn find(paths: Vec<PathBuf>, filter: Filter) -> Result<Self> {
        let discovery = scan::discover(
            &paths,
            Pruning {
                jobs: &filter.jobs,
                dates: &filter.dates,
            },
        )?;
        Ok(Self {
            paths,
            discovery,
            filter,
        })
    }

    /// Folds the records that pass the filter.
    pub fn fold<F: Fold>(&self, new_fold: impl Fn() -> F + Sync) -> Result<(F, Reading)> {
        let warm_from_ns = self
            .filter
            .warmup_ns
            .map(|warmup_ns| self.warmup_ends(warmup_ns))
            .transpose()?;
        Pass {
            discovery: &self.discovery,
            filter: &self.filter,
            warm_from_ns: warm_from_ns.as_ref(),
            new_fold,
        }
        .run()
    }

    /// Visits the records that pass the filter (rows in the order of their files and lines, others by time) for as long as `visit` returns
    /// true. That order takes a single thread.
    pub fn for_each(&self, visit: impl FnMut(&Record<'_>) -> bool + Send) -> Result<Reading> {
        if let Some(summary) = self.discovery.summaries.first() {
            bail!(
                "{} is a summary, which does not hold every record; use the traces",
                summary.path.display()
            );
        }
        let visit = Mutex::new(visit);
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        one_thread
            .install(|| {
                self.fold(|| Visitor {
                    visit: &visit,
                    goes_on: true,
                })
            })
            .map(|(_, reading)| reading)
    }

    /// Takes the `.sql` files out of the scan, and reads them.
    pub fn take_sql(&mut self) -> Result<Vec<(PathBuf, String)>> {
        const MOST_BYTES: u64 = 16 << 20;
        let is_sql = |file: &mut scan::InputFile| {
            file.path
                .extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("sql"))
        };
        let texts = self.discovery.files.extract_if(.., is_sql).map(|file| {
            let mut text = Vec::new();
            let read = scan::open_whole(&file)
                .and_then(|reader| reader.take(MOST_BYTES + 1).read_to_end(&mut text));
            if read.with_context(|| format!("cannot read {}", file.path.display()))? as u64
                > MOST_BYTES
            {
                bail!(
                    "{} is longer than the limit of {} MiB",
                    file.path.display(),
                    MOST_BYTES >> 20
                );
            }
            Ok((
                file.path,
                String::from_utf8_lossy(&text)
                    .trim_start_matches('\u{feff}')
                    .to_owned(),
            ))
        });
        texts.collect()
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
        let filter = Filter {
            jobs: self.filter.jobs.clone(),
            kind: self.filter.kind,
            ..Filter::default()
        };
        let (JobStarts(starts), _) =
            Self::find(self.paths.clone(), filter)?.fold(JobStarts::default)?;
        Ok(starts
            .into_iter()
            .map(|(job, start_ns)| (job, start_ns.saturating_add(warmup_ns)))
            .collect())
    }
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
        self.goes_on =
            self.goes_on && self.visit.lock().unwrap_or_else(PoisonError::into_inner)(record);
    }

    fn absorb(&mut self, _: Self) {}

    fn needs_order(&self) -> bool {
        true
    }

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

    /// It has had its own warm-up left out.
    fn absorb_summary(&mut self, _: Summary) -> Result<(), &'static str> {
        Ok(())
    }

    fn absorb(&mut self, other: Self) {
        for (job, start_ns) in other.0 {
            self.note(&job, start_ns);
        }
    }
}
