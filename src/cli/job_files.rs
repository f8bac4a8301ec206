//! `--job-config` and `--job-log`, and a job's own files among the paths.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;

use super::output;
use crate::ingest::{Filter, Input, Reading};
use crate::kinds::{Dossier, GatheredFiles};
use crate::render::terminal;
use crate::scan::FileIdentity;
use crate::summary::Summary;
use crate::{report, scan};

#[derive(Args, Default)]
pub struct JobFileOptions {
    /// The SeaTunnel job's config, in HOCON or JSON: it names the plugins, the lanes, a rate limit and the keys to change
    #[arg(long = "job-config", value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// The log of SeaTunnel's client, which holds the config too (repeat for several)
    #[arg(long = "job-log", value_name = "FILE")]
    pub logs: Vec<PathBuf>,
}

impl JobFileOptions {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.config.iter().chain(&self.logs)
    }

    /// Takes the jobs' own files out of `input`, where no output may then replace them. A file that is missing is an error; one that is damaged, a warning.
    pub fn read(&self, input: &mut Input, is_strict: bool) -> Result<GatheredFiles> {
        for path in self.paths() {
            if path.as_os_str() != scan::STDIN_PATH {
                path.metadata()
                    .with_context(|| format!("cannot read {}", path.display()))?;
            }
        }
        let mut gathered = GatheredFiles::default();
        if let Some(path) = &self.config {
            gathered.read_config(path);
        }
        for path in &self.logs {
            gathered.read_log(path);
        }
        gathered.take_from(&mut input.discovery.files);
        let own = self.paths().chain(&gathered.taken);
        input
            .discovery
            .protected
            .extend(own.filter_map(|path| FileIdentity::of(path)));

        for damage in &gathered.damage {
            output::warn(&format!("warning: {damage}\n"));
        }
        if is_strict && !gathered.damage.is_empty() {
            bail!("the job's config, log or samples are damaged, and --strict is set");
        }
        Ok(gathered)
    }
}

/// One run, once its traces have been read.
pub struct Run<'a> {
    pub input: &'a Input,
    pub filter: &'a Filter,
    pub summary: &'a mut Summary,
    pub reading: &'a mut Reading,
}

impl Run<'_> {
    /// Gives each file to its job.
    pub fn assign(&mut self, files: &GatheredFiles, dossier: &mut Dossier) {
        dossier.is_filtered = self.filter.looks_inside_jobs() || self.reading.has_partial_summary;
        dossier.filter = self.filter.clone();
        dossier.lacks_files = self.reading.damage.files() > 0;
        dossier.name_workers_after_folders(self.summary);
        for mismatch in files.assign(self.summary, self.filter, dossier) {
            output::warn(&format!("warning: {mismatch}\n"));
        }
    }

    /// As [`assign`](Self::assign), and a run with no job at all is an error.
    pub fn add(mut self, files: &GatheredFiles, dossier: &mut Dossier) -> Result<()> {
        self.assign(files, dossier);
        let Self {
            input,
            summary,
            reading,
            ..
        } = self;
        let has_only_job_files = reading.records == 0 && reading.damage.count() == 0;
        if reading.files == 0 {
            files.count_in(reading);
        }
        if reading.records > 0 || dossier.has_only_configs {
            return Ok(());
        } else if !summary.jobs().is_empty() && dossier.logs.len() + dossier.samples.len() > 0 {
            // The run was not traced, so no folder lacks its traces.
            reading.empty_directories.clear();
            return Ok(());
        }
        output::warn(&terminal::warnings(&report::Input::of(reading)));
        match files.explain_no_job().filter(|_| has_only_job_files) {
            Some(cause) => bail!(cause),
            None => bail!(input.explain_no_records(std::mem::take(reading))),
        }
    }
}
