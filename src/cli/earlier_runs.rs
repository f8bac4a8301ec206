//! Reads the runs that a run is compared with: baselines, or the summaries in a history.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::job_files::Run;
use super::output;
use crate::compare::{Hole, Measure, Side, Snapshot};
use crate::ingest::{Filter, Input, Reading, open_slim, share_records};
use crate::kinds;
use crate::kinds::{Dossier, GatheredFiles, analyze, new_summary};
use crate::model::Kind;
use crate::render::text;
use crate::scan::{self, InputFile};
use crate::summary::Summary;

const FILES_AT_ONCE: usize = 256;

type Slim = (Snapshot, Reading);

/// How runs are read, and what is kept of each.
pub struct Reader<'a> {
    /// That of the run being checked.
    pub filter: Filter,
    pub is_strict: bool,
    pub measures: &'a [Measure],
}

/// One earlier run.
pub struct Earlier {
    pub snapshot: Snapshot,
    pub holes: Vec<Hole>,
}

pub struct PastRuns {
    pub kept: Vec<Snapshot>,
    /// Each file with the reason.
    pub left_out: Vec<(String, String)>,
}

/// Those beside an earlier run's traces.
#[derive(Clone, Copy)]
pub struct JobFiles<'a> {
    pub gathered: &'a GatheredFiles,
    /// Otherwise they give only a second rate, for where every run has one.
    pub count_in_full: bool,
}

/// The run being checked.
#[derive(Clone, Copy)]
pub struct Current<'a> {
    pub input: &'a Input,
    pub summary: &'a Summary,
    pub dossier: &'a Dossier,
}

impl Reader<'_> {
    pub fn find(&self, path: &Path) -> Result<Input> {
        Input::find(
            vec![path.to_owned()],
            self.filter.clone().for_another_run(),
            kinds::PRODUCERS,
        )
    }

    pub fn baseline(
        &self,
        input: &Input,
        files: JobFiles<'_>,
        current: Current<'_>,
        run: &Snapshot,
    ) -> Result<Earlier> {
        if let Some(slim) = open_slim(input)? {
            let slim = self.of_slim(slim, input)?;
            let holds_it = slim.snapshot.seems_to_hold(run);
            return Ok(slim.holding_the_run(holds_it));
        }
        let path = &input.paths[0];
        let name = text::printable(&path.to_string_lossy());
        if input.shares_files_with(current.input) {
            let (others, reading) = self.without(current.summary, path)?.fold(new_summary)?;
            if reading.records > 0 && reading.summaries == 0 {
                output::warn(&format!(
                    "warning: the baseline {name} overlaps the run being checked, whose own records are left out of it\n"
                ));
                return self.of_summary(others, reading, input, files);
            }
        }
        let (summary, reading) = input.fold(new_summary)?;
        let holds_it = share_records(&summary, current.summary);
        let earlier = self.of_summary(summary, reading, input, files)?;
        // Two logs have no records to share.
        let holds_it = holds_it || run.counts.records == 0 && earlier.snapshot.is_same_run(run);
        Ok(earlier.holding_the_run(holds_it))
    }

    fn without(&self, run: &Summary, path: &Path) -> Result<Input> {
        let jobs = run.jobs().into_iter();
        let filter = Filter {
            excluded: jobs
                .map(|(id, job)| (id.to_owned(), job.first_start_ns..=job.last_start_ns))
                .collect(),
            ..self.filter.clone().for_another_run()
        };
        Input::find(vec![path.to_owned()], filter, kinds::PRODUCERS)
    }

    /// The earliest first. One that cannot be used is named and left out, and so is one of another kind than `kind`,
    /// or else than the latest run.
    pub fn history(&self, files: &[PathBuf], kind: Option<Kind>) -> Result<PastRuns> {
        let (mut runs, mut left_out) = (Vec::new(), Vec::new());
        let mut leave_out = |file: &Path, reason: &str| {
            leave_out(file, reason);
            left_out.push((file.to_string_lossy().into_owned(), reason.to_owned()));
        };
        // A whole summary takes all the threads by itself, and warnings have to come in order.
        let opened = files.chunks(FILES_AT_ONCE).flat_map(|files| {
            files
                .par_iter()
                .map(|file| self.open(file))
                .collect::<Vec<_>>()
        });
        for (file, opened) in files.iter().zip(opened) {
            match opened.and_then(|opened| self.past_run(opened)) {
                Ok(run) => runs.push(run),
                Err(error) if self.is_strict => return Err(error),
                Err(error) => leave_out(file, &format!("{error:#}")),
            }
        }
        runs.sort_by(|one, other| {
            (one.first_start_ns, &one.file).cmp(&(other.first_start_ns, &other.file))
        });
        let kind = kind.or(runs.last().map(|run| run.kind));
        let mut kept: Vec<Snapshot> = Vec::new();
        for run in runs {
            if Some(run.kind) != kind {
                leave_out(
                    Path::new(&run.file),
                    &format!("it is of kind {}", run.kind.name()),
                );
            } else if let Some(twin) = kept.last().filter(|known| known.is_same_run(&run)) {
                leave_out(
                    Path::new(&run.file),
                    &format!("it has the same records as {}", twin.file),
                );
            } else {
                kept.push(run);
            }
        }
        Ok(PastRuns { kept, left_out })
    }

    fn open(&self, file: &Path) -> Result<(Input, Option<Slim>)> {
        let input = self.find(file)?;
        if input.discovery.summaries.is_empty() {
            bail!(
                "{} is not a summary, or is cut off at its start",
                file.display()
            );
        }
        let slim = open_slim(&input)?;
        Ok((input, slim))
    }

    fn past_run(&self, (input, slim): (Input, Option<Slim>)) -> Result<Snapshot> {
        if let Some(slim) = slim {
            return Ok(self.of_slim(slim, &input)?.snapshot);
        }
        let (summary, reading) = input.fold(new_summary)?;
        let files = JobFiles {
            gathered: &GatheredFiles::default(),
            count_in_full: false,
        };
        Ok(self.of_summary(summary, reading, &input, files)?.snapshot)
    }

    fn of_slim(&self, (snapshot, mut reading): Slim, input: &Input) -> Result<Earlier> {
        let wanted_jobs = self.filter.jobs.len();
        if wanted_jobs > 0 && snapshot.jobs > wanted_jobs {
            bail!(
                "{} is a slim summary of {} jobs together, so --job cannot choose among them; give `summarize` the same --job",
                input.paths[0].display(),
                snapshot.jobs
            );
        }
        reading.records = snapshot.counts.records;
        self.accept(snapshot, &reading, input)
    }

    fn of_summary(
        &self,
        mut summary: Summary,
        mut reading: Reading,
        input: &Input,
        files: JobFiles<'_>,
    ) -> Result<Earlier> {
        let (mut dossier, no_files) = (Dossier::default(), GatheredFiles::default());
        // A log alone has nothing to set against traces alone.
        let are_of_use = files.count_in_full || reading.records > 0;
        let run = Run {
            input,
            filter: &self.filter.clone().for_another_run(),
            summary: &mut summary,
            reading: &mut reading,
        };
        run.add(
            if are_of_use {
                files.gathered
            } else {
                &no_files
            },
            &mut dossier,
        )?;
        // A job's id is new in every run, but a query's name or a service's is not.
        summary.keep_jobs_if_any(|job| self.filter.accepts_job(job));
        let seen_with = |dossier| Snapshot::of(&analyze(&summary, dossier), self.measures);
        let traces_alone = dossier.of_traces_alone();
        let snapshot = match files.count_in_full {
            true => seen_with(&dossier),
            false => seen_with(&traces_alone).with_counts_of(&summary, &dossier),
        };
        self.accept(snapshot, &reading, input)
    }

    fn accept(&self, snapshot: Snapshot, reading: &Reading, input: &Input) -> Result<Earlier> {
        super::input::accept_damage(reading, self.is_strict)?;
        Ok(Earlier {
            snapshot: Snapshot {
                file: input.paths[0].to_string_lossy().into_owned(),
                label: reading.label(),
                kind: reading.kind,
                ..snapshot
            },
            holes: Hole::in_reading(reading, Side::Baseline),
        })
    }
}

pub fn leave_out(file: &Path, reason: &str) {
    let file = text::printable(&file.to_string_lossy());
    output::warn(&format!(
        "warning: {file} is left out of the history: {}\n",
        text::printable(reason)
    ));
}

/// The summaries at any depth, and the files that are named like one.
pub fn summaries_in(directory: &Path) -> Result<Vec<PathBuf>> {
    let unreadable = || format!("cannot read {}", directory.display());
    if !directory.metadata().with_context(unreadable)?.is_dir() {
        bail!(
            "{} is not a directory; a history is a directory of summaries",
            directory.display()
        );
    }
    let mut files = Vec::new();
    let entries = WalkDir::new(directory)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    for entry in entries.filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    }) {
        let entry = entry.with_context(unreadable)?;
        let is_named_so = entry
            .path()
            .extension()
            .is_some_and(|extension| extension == "summary");
        if entry.file_type().is_file()
            && (is_named_so || scan::holds_summary(&InputFile::named(entry.path())))
        {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

impl Earlier {
    /// A run that is compared with itself passes whatever it did.
    fn holding_the_run(mut self, holds_it: bool) -> Self {
        let file = self.snapshot.file.clone();
        self.holes
            .extend(holds_it.then_some(Hole::OwnRecords { file }));
        self
    }
}
