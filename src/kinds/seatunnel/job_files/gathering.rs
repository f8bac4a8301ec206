//! Reads the configs, logs, `job-info` replies and samples that were given or found, and finds the job that each belongs to.

use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::client_log::{ClientLog, UNNAMED_JOB, is_prose, starts_as_client_log};
use super::{Dossier, JobConfig, JobLog, job_info, sample_files};
use crate::formats::looks_like_traces;
use crate::ingest::{Filter, Reading};
use crate::kinds::seatunnel::threads::{Form, Samples};
use crate::language::text;
use crate::model::{Map, secrets};
use crate::scan::{self, Expectation, InputFile};
use crate::summary::Summary;

const LONGEST_CONFIG_BYTES: u64 = 4 << 20;
const LONGEST_REPLIES_BYTES: u64 = 64 << 20;
/// A folder with more holds data, and looking into each file would slow the scan.
const MOST_FILES_IN_A_JOB_FOLDER: usize = 200;
const NO_PROGRESS_TABLE: &str = "no log shows a job that was submitted; the client prints a table of its progress every print-job-metrics-info-interval seconds";

const NO_JOB_IN_DUMPS: &str = "the thread dumps show no task of a SeaTunnel job; take them while the job runs, of the worker that runs it and not of its client";

/// What was read, before it is known which jobs have records.
#[derive(Default)]
pub struct GatheredFiles {
    /// Given with `--job-config`.
    config: Option<(PathBuf, JobConfig)>,
    /// Those that lay among the input.
    found_configs: Vec<(PathBuf, JobConfig)>,
    /// By job.
    logs: Map<String, JobLog>,
    replies: Map<String, JobLog>,
    samples: Samples,
    /// Each log and reply, with each job that it tells of.
    jobs_in_files: Vec<(PathBuf, String)>,
    log_files: u64,
    log_lines: u64,
    log_bytes: u64,
    /// Those that were found among the input.
    pub taken: Vec<PathBuf>,
    pub damage: Vec<Damage>,
}

/// A file, or a line of it, that cannot be used.
pub struct Damage {
    path: PathBuf,
    line: Option<u64>,
    cause: String,
}

impl Damage {
    pub(super) fn new(path: &Path, line: Option<u64>, cause: &str) -> Self {
        Self {
            path: path.to_owned(),
            line,
            cause: cause.to_owned(),
        }
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", text::path(&self.path.to_string_lossy()))?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", text::printable(&self.cause))
    }
}

/// What does not fit the records.
#[derive(Debug, thiserror::Error)]
pub enum Mismatch {
    #[error("a log is of job {0}, which has no records here; it is left out")]
    LogOfAnotherJob(String),
    #[error("the thread dumps show only other jobs ({}), and are left out", .0.join(", "))]
    DumpsOfOtherJobs(Vec<String>),
    #[error("of the filters, only --job applies to a log")]
    FilteredLog,
    #[error("--job-config is left out, because there are several jobs; choose one with --job")]
    ConfigForSeveralJobs,
    #[error(
        "--job-config is used, though the log shows that the job ran with other lanes or limits"
    )]
    ConfigContradictsLog,
    #[error("{} is left out, because nothing shows which job ran with it; give --job and --job-config", text::path(&.0.to_string_lossy()))]
    ConfigOfNoKnownJob(PathBuf),
}

fn parse_log(file: &InputFile, leaves_traces: bool) -> io::Result<ClientLog> {
    ClientLog::read(scan::open_whole(file)?, leaves_traces)
}

fn contents(file: &InputFile, most_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut reader = scan::open_whole(file)?.take(most_bytes + 1);
    if reader.read_to_end(&mut bytes)? as u64 > most_bytes {
        return Err(io::Error::other(format!(
            "it is over {} MiB",
            most_bytes >> 20
        )));
    }
    Ok(bytes)
}

impl GatheredFiles {
    pub fn read_log(&mut self, path: &Path) {
        let log = match parse_log(&InputFile::named(path), false) {
            Ok(log) => log,
            Err(error) => {
                return self.note_damage(path, None, &format!("it cannot be read: {error}"));
            }
        };
        if log.jobs.is_empty() {
            let cause =
                "it has no config and no progress table, so it is not a SeaTunnel client's log";
            self.note_damage(path, None, cause);
        }
        self.add_log(path, log);
    }

    pub fn read_config(&mut self, path: &Path) {
        match parse_config(&InputFile::named(path)) {
            Ok(config) => self.config = Some((path.to_owned(), config)),
            Err(damage) => self.damage.push(damage),
        }
    }

    /// Takes a job's own files out of those to be scanned.
    pub fn take_from(&mut self, files: &mut Vec<InputFile>) {
        let mut counts = Map::<PathBuf, usize>::default();
        let folder = |file: &InputFile| file.path.parent().unwrap_or(&file.path).to_owned();
        for file in files
            .iter()
            .filter(|file| file.expectation < Expectation::TraceName)
        {
            *counts.entry(folder(file)).or_default() += 1;
        }
        let mut sampled = Vec::new();
        for file in std::mem::take(files) {
            let is_named_as_samples = file
                .path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"threads"));
            let is_worth_a_look = match file.expectation {
                Expectation::Named => true,
                Expectation::TraceName => false,
                _ => is_named_as_samples || counts[&folder(&file)] <= MOST_FILES_IN_A_JOB_FOLDER,
            };
            match is_worth_a_look.then(|| scan::peek(&file)) {
                Some(start) => match Form::of(&start) {
                    Some(form) => sampled.push((file, form)),
                    None if self.takes(&file, &start) => self.taken.push(file.path),
                    None => files.push(file),
                },
                None => files.push(file),
            }
        }
        let (samples, damage) = sample_files::read(&sampled);
        self.taken
            .extend(sampled.iter().map(|(file, _)| file.path.clone()));
        self.log_files += sampled.len() as u64;
        self.log_lines += samples.lines;
        self.log_bytes += samples.bytes;
        self.samples = samples;
        self.damage.extend(damage);
    }

    /// A file that turns out to be something else is left to the scan. A pipe cannot be given back.
    fn takes(&mut self, file: &InputFile, start: &[u8]) -> bool {
        if job_info::starts_as_job_info(start) {
            self.read_replies(file);
            return true;
        }
        if file.size.is_none() {
            let is_log = is_prose(start)
                && memmem::find(&start.to_ascii_lowercase(), b"seatunnel").is_some();
            return (is_log || starts_as_client_log(start)) && self.takes_as_log(file);
        }
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        let is_likely_log = file.expectation == Expectation::Named
            || name.contains(".log")
            || name.contains(".out");
        if starts_as_client_log(start) {
            self.takes_as_log(file)
        } else {
            self.takes_as_config(file, start)
                || is_likely_log && is_prose(start) && self.takes_as_log(file)
        }
    }

    fn takes_as_config(&mut self, file: &InputFile, start: &[u8]) -> bool {
        if memmem::find(start, b"source").is_none() || looks_like_traces(start) {
            return false;
        }
        let is_named_so =
            (file.path.extension()).is_some_and(|ending| ending == "conf" || ending == "config");
        match parse_config(file) {
            Ok(config) if !config.sources.is_empty() && !config.sinks.is_empty() => {
                self.found_configs.push((file.path.clone(), config));
            }
            Err(damage)
                if is_named_so
                    && damage.line.is_some()
                    && memmem::find(start, b"sink").is_some() =>
            {
                self.damage.push(damage)
            }
            _ => return false,
        }
        true
    }

    fn takes_as_log(&mut self, file: &InputFile) -> bool {
        let is_pipe = file.size.is_none();
        let is_named = file.expectation == Expectation::Named;
        // A server's log names jobs and their failures too.
        let is_of_a_client = |job: &JobLog| job.has_counts() || !job.submits_ns.is_empty();
        let is_log = |log: &ClientLog| {
            let has_any = !log.jobs.is_empty() || !log.faults.is_empty();
            !log.has_traces && (is_named && has_any || log.jobs.values().any(is_of_a_client))
        };
        match parse_log(file, !is_pipe) {
            Ok(log) if is_pipe || is_log(&log) => self.add_log(&file.path, log),
            Err(error) if is_pipe => self.note_damage(&file.path, None, &error.to_string()),
            _ => return false,
        }
        true
    }

    fn read_replies(&mut self, file: &InputFile) {
        let json = match contents(file, LONGEST_REPLIES_BYTES) {
            Ok(json) => json,
            Err(error) => {
                return self.note_damage(&file.path, None, &format!("it cannot be read: {error}"));
            }
        };
        self.log_files += 1;
        self.log_bytes += json.len() as u64;
        for reply in job_info::read(&json) {
            match reply {
                Ok((job, log)) => {
                    self.jobs_in_files.push((file.path.clone(), job.clone()));
                    self.replies.entry(job).or_default().absorb(log);
                }
                Err(error) => self.note_damage(&file.path, None, &error.to_string()),
            }
        }
    }

    /// Whether the engine's or the agent's counts of rows are among them.
    pub fn has_counts(&self) -> bool {
        self.logs
            .values()
            .chain(self.replies.values())
            .any(JobLog::has_counts)
            || self.samples.jobs.values().any(|job| job.is_agents)
    }

    fn add_log(&mut self, path: &Path, log: ClientLog) {
        self.log_files += 1;
        self.log_lines += log.lines;
        self.log_bytes += log.bytes;
        for (line, cause) in &log.faults {
            self.note_damage(path, Some(*line), cause);
        }
        for (job, log) in log.jobs {
            self.jobs_in_files.push((path.to_owned(), job.clone()));
            self.logs.entry(job).or_default().absorb(log);
        }
    }

    fn note_damage(&mut self, path: &Path, line: Option<u64>, cause: &str) {
        self.damage.push(Damage::new(path, line, cause));
    }

    /// Where the logs are all that was read.
    pub fn count_in(&self, reading: &mut Reading) {
        reading.files += self.log_files;
        reading.lines += self.log_lines;
        reading.bytes += self.log_bytes;
    }

    /// Gives each file to its job. Where there are no records, the logs' jobs are added to `summary`.
    pub fn assign(
        &self,
        summary: &mut Summary,
        filter: &Filter,
        dossier: &mut Dossier,
    ) -> Vec<Mismatch> {
        let mut mismatches = Vec::new();
        let has_records = summary.records() > 0;
        let logs = self.logs_by_job(summary).into_iter();
        for (job, log) in logs.filter(|(job, _)| filter.accepts_job(job)) {
            if has_records
                && !summary.has_job(&job)
                && !self.samples.jobs.get(&job).is_some_and(|job| job.is_agents)
            {
                mismatches.push(Mismatch::LogOfAnotherJob(job));
                continue;
            }
            if !has_records && (log.time_ns().is_some() || log.has_expired_checkpoint) {
                summary.add_job_without_records(&job, log.time_ns().unwrap_or(0..=0));
            }
            dossier.logs.insert(job, log);
        }
        if !has_records && !dossier.logs.is_empty() && filter.looks_inside_jobs() {
            mismatches.push(Mismatch::FilteredLog);
        }
        let unused = sample_files::assign(&self.samples, summary, filter, dossier);
        mismatches.extend((!unused.is_empty()).then_some(Mismatch::DumpsOfOtherJobs(unused)));
        dossier.add_saved_logs(summary);
        match &self.config {
            Some((path, config)) => {
                mismatches.extend(assign_config(path, config, summary, dossier))
            }
            None => mismatches.extend(self.assign_found_configs(summary, dossier)),
        }
        mismatches
    }

    /// Each to the job whose log shares its folder, or to the only job. The copy in a log is the one that ran, so it stays.
    fn assign_found_configs(&self, summary: &Summary, dossier: &mut Dossier) -> Vec<Mismatch> {
        let all_jobs = Vec::from_iter(summary.jobs().into_iter().map(|(job, _)| job));
        let mut mismatches = Vec::new();
        for (path, config) in &self.found_configs {
            let is_beside = |other: &Path| other.parent() == path.parent();
            let beside = self
                .jobs_in_files
                .iter()
                .filter(|(other, _)| is_beside(other));
            let mut jobs = Vec::from_iter(
                beside
                    .map(|(_, job)| job.as_str())
                    .filter(|&job| job != UNNAMED_JOB),
            );
            let rivals = self
                .found_configs
                .iter()
                .filter(|(other, _)| jobs.is_empty() || is_beside(other));
            let is_alone = rivals.count() == 1;
            if jobs.is_empty() {
                jobs.clone_from(&all_jobs);
            }
            jobs.sort_unstable();
            jobs.dedup();
            if let ([job], true) = (&jobs[..], is_alone) {
                dossier.config_files.insert((*job).to_owned(), path.clone());
            }
            let is_needed =
                |job: &&str| all_jobs.contains(job) && dossier.files_of(job).config.is_none();
            match jobs[..] {
                _ if !jobs.iter().any(is_needed) => {}
                [job] if is_alone => _ = dossier.configs.insert(job.to_owned(), config.clone()),
                _ => mismatches.push(Mismatch::ConfigOfNoKnownJob(path.clone())),
            }
        }
        mismatches
    }

    /// Where they are all that there is, each is a job, by its file's name.
    pub fn take_configs_as_jobs(
        &self,
        summary: &mut Summary,
        filter: &Filter,
        dossier: &mut Dossier,
    ) {
        if self.log_files > 0 {
            return;
        }
        for (path, config) in &self.found_configs {
            let job = secrets::mask(&path.to_string_lossy()).into_owned();
            if filter.accepts_job(&job) {
                summary.add_job_without_records(&job, 0..=0);
                dossier.configs.insert(job.clone(), config.clone());
                dossier.config_files.insert(job, path.clone());
                dossier.has_only_configs = true;
            }
        }
    }

    /// Why files that are all of the input give no job. `None` where there are none.
    pub fn explain_no_job(&self) -> Option<String> {
        let logs = self.logs.iter().chain(&self.replies);
        let timed = logs.filter(|(_, log)| log.time_ns().is_some());
        let jobs = BTreeSet::from_iter(timed.map(|(job, _)| job).chain(self.samples.jobs.keys()));
        let jobs = Vec::from_iter(jobs.into_iter().map(String::as_str)).join(", ");
        if !jobs.is_empty() {
            Some(format!(
                "--job matched nothing. The logs and samples have jobs: {jobs}"
            ))
        } else if self.samples.lines > 0 {
            Some(NO_JOB_IN_DUMPS.to_owned())
        } else if self.log_files > 0 {
            Some(NO_PROGRESS_TABLE.to_owned())
        } else {
            let cause = "a config alone has no rows; give the client's log or the traces with it";
            self.found_configs.first().map(|_| cause.to_owned())
        }
    }

    fn logs_by_job(&self, summary: &Summary) -> Map<String, JobLog> {
        let mut logs = self.logs.clone();
        let mut known = Vec::from_iter(summary.jobs().into_iter().map(|(job, _)| job));
        if known.is_empty() {
            let named = self.logs.keys().chain(self.replies.keys());
            known.extend(named.map(String::as_str).filter(|&job| job != UNNAMED_JOB));
            known.dedup();
        }
        // A fragment that names no job is of the only job that there is.
        if let [only] = known[..]
            && let Some(log) = logs.shift_remove(UNNAMED_JOB)
        {
            logs.entry(only.to_owned()).or_default().absorb(log);
        }
        for (job, replies) in self.replies.clone() {
            match logs.entry(job).or_default() {
                log if log.time_ns().is_some() => log.continue_with(replies),
                log => log.absorb(replies),
            }
        }
        logs
    }
}

fn parse_config(file: &InputFile) -> Result<JobConfig, Damage> {
    let damage = |line, cause| Damage {
        path: file.path.clone(),
        line,
        cause,
    };
    let bytes = contents(file, LONGEST_CONFIG_BYTES).map_err(|error| {
        damage(
            None,
            format!("it cannot be read as a job's config: {error}"),
        )
    })?;
    JobConfig::parse(bytes)
        .map_err(|error| damage(error.line(), format!("{error}; the config is left out")))
}

/// To the only job, or to the only one with a log.
fn assign_config(
    path: &Path,
    config: &JobConfig,
    summary: &Summary,
    dossier: &mut Dossier,
) -> Option<Mismatch> {
    let jobs: Vec<&str> = summary.jobs().into_iter().map(|(job, _)| job).collect();
    let logged: Vec<&str> = jobs
        .iter()
        .copied()
        .filter(|job| dossier.logs.contains_key(*job))
        .collect();
    let job = match (&jobs[..], &logged[..]) {
        ([job], _) | (_, [job]) => *job,
        ([], _) => return None,
        _ => return Some(Mismatch::ConfigForSeveralJobs),
    };
    let logged_config = dossier.files_of(job).config;
    let is_contradicted = logged_config.is_some_and(|logged| logged.contradicts(config));
    dossier.configs.insert(job.to_owned(), config.clone());
    dossier.config_files.insert(job.to_owned(), path.to_owned());
    is_contradicted.then_some(Mismatch::ConfigContradictsLog)
}
