//! Joins the scan, the formats, the filters and a fold: paths in, one result out.

mod accounts;
mod damage;
mod error;
mod filter;
mod gzip;
mod job_starts;
mod listing;
mod nothing_found;
mod overlap;
mod pass;
mod passed_over;
pub mod reads;
mod relay;
mod repeats;
mod saved;
mod summaries;
mod worker;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::PathBuf;

use anyhow::Result;

use damage::DamageLog;
use error::InputError;
pub use filter::Filter;
use job_starts::JobStarts;
pub use listing::Listing;
use nothing_found::Rejected;
pub use overlap::share_records;
use pass::{Lessons, Pass};
use passed_over::PassedOver;
use reads::Producers;
pub use saved::{open_slim, save_slim, save_summary};

use crate::model::{Kind, Map, Record};
use crate::scan::{self, Corruption, Discovery, FileIdentity, InputFile, Pruning};
use crate::summary::{Fold, Lack};

/// The files to read, and which of their records count.
pub struct Input {
    pub paths: Vec<PathBuf>,
    pub discovery: Discovery,
    filter: Filter,
    producers: Producers,
}

/// What a pass over the input met.
#[derive(Debug, Default)]
pub struct Reading {
    /// What is timed.
    pub kind: Kind,
    pub files: u64,
    pub summaries: u64,
    pub pruned_directories: u64,
    pub passed_over: PassedOver,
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
    /// Records that were read again, and count once.
    pub repeats: u64,
    /// Those of the damaged files that hold nothing.
    empty_files: u64,
    /// How many records, spans or events a value holds on average, and so how many records a damaged one can affect.
    pub records_in_a_value: u64,
    /// A summary was made with a filter that chose among its jobs' records.
    pub has_partial_summary: bool,
    /// Directories on the command line in which nothing was found.
    pub empty_directories: Vec<PathBuf>,
    /// Of the summaries.
    pub labels: BTreeSet<String>,
    /// Values of the kinds that this run does not time.
    pub left_out: BTreeMap<Kind, u64>,
    pub damage: DamageLog,
    rejected: Rejected,
    /// A kind's own explanation, if there are no records.
    why_no_records: Option<String>,
}

impl Input {
    pub fn find(paths: Vec<PathBuf>, filter: Filter, producers: Producers) -> Result<Self> {
        let pruning = Pruning {
            jobs: &filter.jobs,
            dates: &filter.dates,
        };
        let discovery = scan::discover(&paths, pruning)?;
        Ok(Self {
            paths,
            discovery,
            filter,
            producers,
        })
    }

    /// Folds the records that pass the filter.
    pub fn fold<F: Fold>(&self, new_fold: impl Fn() -> F + Sync) -> Result<(F, Reading)> {
        let warm_from_ns = self
            .filter
            .warmup_ns
            .map(|warmup_ns| self.warmup_ends(warmup_ns))
            .transpose()?;
        let pass = Pass {
            paths: &self.paths,
            discovery: &self.discovery,
            filter: &self.filter,
            warm_from_ns: warm_from_ns.as_ref(),
            corruption: Corruption::default(),
            producers: self.producers,
            new_fold,
        };
        // Neither a pipe nor what an export has written can be gone back to.
        let is_export = (pass.new_fold)().needs_order();
        let has_pipe = self.discovery.files.iter().any(|file| file.size.is_none());
        if is_export {
            scan::find_corruption(&self.discovery.files, &pass.corruption);
        }
        let mut lessons = Lessons {
            has_repeats: is_export || has_pipe,
            corrupt_streams: pass.corruption.streams(),
            ..Lessons::default()
        };
        loop {
            let (fold, reading, learned) = pass.run(&lessons)?;
            if learned == lessons {
                return Ok((fold, reading));
            }
            if is_export || has_pipe {
                return Err(InputError::ReadOnce(learned.news_since(&lessons)).into());
            }
            lessons = learned;
        }
    }

    /// Visits the records that pass the filter (rows in the order of their files and lines, others by time) for as long as `visit` returns
    /// true. That order takes a single thread to read them, so another visits them meanwhile.
    pub fn for_each(&self, visit: impl FnMut(&Record<'_>) -> bool + Send) -> Result<Reading> {
        if let Some(summary) = self.discovery.summaries.first() {
            return Err(InputError::SummaryLacks {
                path: summary.path.clone(),
                lack: Lack::EveryRecord,
            }
            .into());
        }
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        relay::visit_elsewhere(visit, |new_relay| {
            Ok(one_thread.install(|| self.fold(new_relay))?.1)
        })
    }

    /// Takes the `.sql` files out of the scan, and reads them.
    pub fn take_sql(&mut self) -> Result<Vec<(PathBuf, String)>> {
        let is_sql = |file: &mut InputFile| {
            let extension = file.path.extension();
            extension.is_some_and(|extension| extension.eq_ignore_ascii_case("sql"))
        };
        let mut scripts = Vec::new();
        for file in self.discovery.files.extract_if(.., is_sql) {
            let text = read_sql(&file)?;
            scripts.push((file.path, text));
        }
        Ok(scripts)
    }

    /// Whether both read any one file.
    pub fn shares_files_with(&self, other: &Self) -> bool {
        !self
            .discovery
            .identities
            .is_disjoint(&other.discovery.identities)
    }

    /// The files that no output may replace.
    pub fn files(&self) -> Vec<FileIdentity> {
        self.discovery.protected.clone()
    }

    /// A job starts when it starts, whichever of its dates, tables or tasks are asked for.
    fn warmup_ends(&self, warmup_ns: u64) -> Result<Map<String, u64>> {
        if let Some(pipe) = self.discovery.files.iter().find(|file| file.size.is_none()) {
            let path = pipe.path.clone();
            return Err(InputError::WarmupOfPipe { path }.into());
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
            Self::find(self.paths.clone(), filter, self.producers)?.fold(JobStarts::default)?;
        Ok(starts
            .into_iter()
            .map(|(job, start_ns)| (job, start_ns.saturating_add(warmup_ns)))
            .collect())
    }
}

fn read_sql(file: &InputFile) -> Result<String, InputError> {
    const MOST_BYTES: u64 = 16 << 20;
    let path = file.path.clone();
    let mut bytes = Vec::new();
    let read = scan::open_whole(file)
        .and_then(|reader| reader.take(MOST_BYTES + 1).read_to_end(&mut bytes));
    if let Err(source) = read {
        return Err(InputError::Unreadable { path, source });
    }
    if bytes.len() as u64 > MOST_BYTES {
        let most_mib = MOST_BYTES >> 20;
        return Err(InputError::TooLong { path, most_mib });
    }
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

impl Reading {
    /// That of its summaries, if they agree on one.
    pub fn label(&self) -> Option<String> {
        self.labels
            .first()
            .filter(|_| self.labels.len() == 1)
            .cloned()
    }

    /// Whether or not they passed the filter.
    fn has_met_records(&self) -> bool {
        self.records > 0 || self.filtered > 0
    }

    fn leave_out(&mut self, kind: Kind, count: u64) {
        *self.left_out.entry(kind).or_default() += count;
    }

    fn absorb(&mut self, other: Self) {
        self.records += other.records;
        self.filtered = self.filtered.saturating_add(other.filtered);
        self.repeats += other.repeats;
        self.records_in_a_value = self.records_in_a_value.max(other.records_in_a_value);
        self.summaries += other.summaries;
        self.has_partial_summary |= other.has_partial_summary;
        self.labels.extend(other.labels);
        self.empty_directories.extend(other.empty_directories);
        for (kind, count) in other.left_out {
            self.leave_out(kind, count);
        }
        self.damage.absorb(other.damage);
        self.rejected.absorb(other.rejected);
    }
}
