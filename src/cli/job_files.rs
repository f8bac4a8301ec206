//! `--job-config` and `--job-log`, and logs among the paths.

use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;

use super::output;
use crate::ingest::{Filter, Input, Reading};
use crate::kinds::seatunnel::{
    ClientLog, Dossier, JobConfig, JobLog, UNNAMED_JOB, may_be_client_log,
};
use crate::language::text;
use crate::model::Map;
use crate::scan::{self, InputFile};
use crate::summary::Summary;

const LONGEST_CONFIG_BYTES: u64 = 4 << 20;

#[derive(Args)]
pub struct JobFileOptions {
    /// The SeaTunnel job's config, in HOCON or JSON: it names the plugins, the lanes, a rate limit and the keys to change
    #[arg(long = "job-config", value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// The log of SeaTunnel's client, which holds the config too (repeat for several)
    #[arg(long = "job-log", value_name = "FILE")]
    pub logs: Vec<PathBuf>,
}

/// What was read, before it is known which jobs have records.
#[derive(Default)]
pub struct JobFileContents {
    config: Option<JobConfig>,
    /// By job.
    logs: Map<String, JobLog>,
    log_files: u64,
    log_lines: u64,
    log_bytes: u64,
    is_damaged: bool,
}

impl JobFileOptions {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.config.iter().chain(&self.logs)
    }

    /// Takes the clients' logs out of `input`. A file that is missing is an error; one that is damaged, a warning.
    pub fn read(&self, input: &mut Input, is_strict: bool) -> Result<JobFileContents> {
        for path in self
            .paths()
            .filter(|path| path.as_os_str() != scan::STDIN_PATH)
        {
            path.metadata()
                .with_context(|| format!("cannot read {}", path.display()))?;
        }
        let mut contents = JobFileContents::default();
        if let Some(path) = &self.config {
            contents.read_config(path);
        }
        for path in &self.logs {
            let log = match read_log(&InputFile::named(path)) {
                Ok(log) => log,
                Err(error) => {
                    contents.warn(path, None, &format!("it cannot be read: {error}"));
                    continue;
                }
            };
            if log.jobs.is_empty() {
                contents.warn(
                    path,
                    None,
                    "it has no config and no progress table, so it is not a SeaTunnel client's log",
                );
            }
            contents.add_log(path, log);
        }
        input
            .discovery
            .files
            .retain(|file| !contents.takes_as_log(file));
        if is_strict && contents.is_damaged {
            bail!("the job's config or log is damaged, and --strict is set");
        }
        Ok(contents)
    }
}

fn read_log(file: &InputFile) -> io::Result<ClientLog> {
    ClientLog::read(BufReader::new(scan::open_whole(file)?))
}

impl JobFileContents {
    fn read_config(&mut self, path: &Path) {
        let mut bytes = Vec::new();
        let reader = scan::open_whole(&InputFile::named(path));
        if let Err(error) = reader.and_then(|reader| {
            reader
                .take(LONGEST_CONFIG_BYTES + 1)
                .read_to_end(&mut bytes)
        }) {
            return self.warn(path, None, &format!("it cannot be read: {error}"));
        }
        if bytes.len() as u64 > LONGEST_CONFIG_BYTES {
            return self.warn(
                path,
                None,
                &format!(
                    "it is over {} MiB, so it is not a job's config",
                    LONGEST_CONFIG_BYTES >> 20
                ),
            );
        }
        match JobConfig::parse(&String::from_utf8_lossy(&bytes)) {
            Ok(config) => self.config = Some(config),
            Err(error) => self.warn(
                path,
                error.line(),
                &format!("{error}; the config is left out"),
            ),
        }
    }

    /// A file that turns out to be something else is left to the scan. A pipe cannot be given back.
    fn takes_as_log(&mut self, file: &InputFile) -> bool {
        if file.expectation != scan::Expectation::Named || !may_be_client_log(&scan::peek(file)) {
            return false;
        }
        let is_pipe = file.size.is_none();
        let log = match read_log(file) {
            Ok(log)
                if is_pipe
                    || !log.has_traces && (!log.jobs.is_empty() || !log.faults.is_empty()) =>
            {
                log
            }
            Err(error) if is_pipe => ClientLog {
                faults: vec![(1, error.to_string())],
                ..ClientLog::default()
            },
            _ => return false,
        };
        if !log.has_counts() {
            let cause = "this client's log has no whole Job Progress Information or Job Statistic Information table";
            self.warn(&file.path, None, cause);
        }
        self.add_log(&file.path, log);
        true
    }

    fn add_log(&mut self, path: &Path, log: ClientLog) {
        self.log_files += 1;
        self.log_lines += log.lines;
        self.log_bytes += log.bytes;
        for (line, cause) in &log.faults {
            self.warn(path, Some(*line), cause);
        }
        for (job, log) in log.jobs {
            self.logs.entry(job).or_default().absorb(log);
        }
    }

    fn warn(&mut self, path: &Path, line: Option<u64>, cause: &str) {
        self.is_damaged = true;
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        output::warn(&format!(
            "warning: {}{line}: {}\n",
            text::path(&path.to_string_lossy()),
            text::printable(cause)
        ));
    }

    /// Where the logs are all that was read.
    pub fn count_in(&self, reading: &mut Reading) {
        reading.files += self.log_files;
        reading.lines += self.log_lines;
        reading.bytes += self.log_bytes;
    }

    /// Gives each file to its job. Where there are no records, the logs' jobs are added to `summary`.
    pub fn assign(mut self, summary: &mut Summary, filter: &Filter, dossier: &mut Dossier) {
        self.name_the_unnamed(summary);
        let has_records = summary.records() > 0;
        for (job, log) in self
            .logs
            .into_iter()
            .filter(|(job, _)| filter.accepts_job(job))
        {
            if has_records && !summary.has_job(&job) {
                output::warn(&format!(
                    "warning: a log is of job {job}, which has no records here; it is left out\n"
                ));
            } else if let Some(time_ns) = log.time_ns().filter(|_| !has_records) {
                summary.add_job_without_records(&job, time_ns);
            }
            dossier.logs.insert(job, log);
        }
        if !has_records && !dossier.logs.is_empty() && filter.looks_inside_jobs() {
            output::warn("warning: of the filters, only --job applies to a log\n");
        }
        if let Some(config) = self.config {
            assign_config(config, summary, dossier);
        }
    }

    /// Why logs that are all of the input give no job. `None` where there is no log.
    pub fn explain_no_job(&self) -> Option<String> {
        let counted: Vec<&str> = self
            .logs
            .iter()
            .filter(|(_, log)| log.has_counts())
            .map(|(job, _)| job.as_str())
            .collect();
        (self.log_files > 0).then(|| match counted.is_empty() {
            true => "no log has a progress table; the client prints one every print-job-metrics-info-interval seconds"
                .to_owned(),
            false => format!("--job matched nothing. The logs have jobs: {}", counted.join(", ")),
        })
    }

    /// A fragment that names no job is of the only job that there is.
    fn name_the_unnamed(&mut self, summary: &Summary) {
        let mut known: Vec<String> = summary
            .jobs()
            .into_iter()
            .map(|(job, _)| job.to_owned())
            .collect();
        if known.is_empty() {
            known.extend(self.logs.keys().filter(|job| *job != UNNAMED_JOB).cloned());
        }
        if let [only] = &known[..]
            && let Some(log) = self.logs.shift_remove(UNNAMED_JOB)
        {
            self.logs.entry(only.clone()).or_default().absorb(log);
        }
    }
}

/// To the only job, or to the only one with a log.
fn assign_config(config: JobConfig, summary: &Summary, dossier: &mut Dossier) {
    let jobs: Vec<&str> = summary.jobs().into_iter().map(|(job, _)| job).collect();
    let logged: Vec<&str> = jobs
        .iter()
        .copied()
        .filter(|job| dossier.logs.contains_key(*job))
        .collect();
    let job = match (&jobs[..], &logged[..]) {
        ([job], _) | (_, [job]) => *job,
        ([], _) => return,
        _ => {
            return output::warn(
                "warning: --job-config is left out, because there are several jobs; choose one with --job\n",
            );
        }
    };
    if dossier
        .files_of(job)
        .config
        .is_some_and(|logged| logged.contradicts(&config))
    {
        output::warn(
            "warning: --job-config is used, though the log shows that the job ran with other lanes or limits\n",
        );
    }
    dossier.configs.insert(job.to_owned(), config);
}
