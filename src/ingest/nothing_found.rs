//! Explains a run that found no records.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use jiff::civil::Date;

use super::filter::record_date;
use super::{Input, Reading};
use crate::model::{Context, Kind, Record, TaskId, timestamp};

const LISTED: usize = 20;
const SWITCHES: &str = "Tracing has to be switched on twice: `stain-trace-enabled: true` and \
    `stain-trace-file-base-path` under `engine` in seatunnel.yaml, and `stain_trace { enabled = true }` in the job's \
    `env`. By default one row in 100,000 is sampled, so a short job also needs a smaller `sample_interval`.";

/// The first few distinct values, in order.
#[derive(Debug)]
struct Listing<T>(BTreeSet<T>);

impl<T> Default for Listing<T> {
    fn default() -> Self {
        Self(BTreeSet::new())
    }
}

impl<T: Ord> Extend<T> for Listing<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        for value in values {
            if self.0.insert(value) && self.0.len() > LISTED + 1 {
                self.0.pop_last();
            }
        }
    }
}

impl<T: Display> Listing<T> {
    fn describe(&self, title: &str, message: &mut String) {
        let mut names: Vec<String> = self
            .0
            .iter()
            .take(LISTED)
            .map(|value| format!("{value:.500}"))
            .collect();
        names.extend((self.0.len() > LISTED).then(|| "and more".to_owned()));
        if !names.is_empty() {
            _ = write!(
                message,
                "\n  {title}: {}",
                names.join(", ").replace(char::is_control, " ")
            );
        }
    }
}

/// What the records that the filter turned away looked like.
#[derive(Debug, Default)]
pub struct Rejected {
    jobs: Listing<String>,
    dates: Listing<String>,
    tables: Listing<String>,
    tasks: Listing<TaskId>,
    starts_ns: Option<(u64, u64)>,
    latest_date: Option<Date>,
    failed_queries: Listing<String>,
    untimed_runs: Listing<String>,
}

impl Rejected {
    pub fn note(&mut self, record: &Record<'_>, directory_date: Option<Date>) {
        for (listing, name) in [
            (&mut self.jobs, record.job_name()),
            (&mut self.tables, record.table),
        ] {
            if !listing.0.contains(name) {
                listing.extend([name.to_owned()]);
            }
        }
        let date = record_date(record.timeline.start_ns(), directory_date);
        if self.latest_date.replace(date) != Some(date) {
            self.dates.extend([date.to_string()]);
        }
        self.tasks.extend([record.task]);
        self.widen((record.timeline.start_ns(), record.timeline.start_ns()));
    }

    pub fn note_job(&mut self, job: String) {
        self.jobs.extend([job]);
    }

    pub fn note_context(&mut self, context: &Context) {
        self.untimed_runs
            .extend(context.lineage.untimed.iter().map(|run| {
                let failure = run
                    .failure
                    .as_ref()
                    .map(|message| format!("; failed: {message}"))
                    .unwrap_or_default();
                format!("{:.80} ({}{failure})", run.job.name, run.reason)
            }));
        let failures = context
            .query_runs
            .iter()
            .filter_map(|run| Some((run.label(), run.failure.as_ref()?)));
        self.failed_queries
            .extend(failures.map(|(query, failure)| format!("{query:.80} ({failure})")));
    }

    fn widen(&mut self, (first, last): (u64, u64)) {
        self.starts_ns = Some(self.starts_ns.map_or((first, last), |(low, high)| {
            (low.min(first), high.max(last))
        }));
    }

    pub fn absorb(&mut self, other: Self) {
        self.jobs.extend(other.jobs.0);
        self.dates.extend(other.dates.0);
        self.tables.extend(other.tables.0);
        self.tasks.extend(other.tasks.0);
        other
            .starts_ns
            .into_iter()
            .for_each(|starts| self.widen(starts));
    }
}

impl Input {
    /// The likely cause, and what to do about it.
    pub fn explain_no_records(&self, reading: Reading) -> String {
        let place = match &self.paths[..] {
            [path] if path.as_os_str() == crate::scan::STDIN_PATH => "standard input".to_owned(),
            [path] => path.display().to_string().replace(char::is_control, " "),
            paths => format!("the {} paths given", paths.len()),
        };
        let cause = if !self.discovery.unreadable.is_empty() {
            "part of it could not be read; the warnings above say why".to_owned()
        } else if reading.filtered > 0 || reading.pruned_directories > 0 {
            self.explain_filter(reading.rejected)
        } else if !reading.rejected.failed_queries.0.is_empty() {
            let mut message = "no batch was finished".to_owned();
            reading
                .rejected
                .failed_queries
                .describe("failed queries", &mut message);
            message
        } else if reading.kind == Kind::Openlineage
            && reading.left_out.is_empty()
            && reading.damage.count() == 0
        {
            let mut message =
                "no root run has both a START and an end; `staintrace lineage` needs neither"
                    .to_owned();
            reading
                .rejected
                .untimed_runs
                .describe("runs that are not timed", &mut message);
            message
        } else if !reading.left_out.is_empty() {
            let kinds: Vec<&str> = reading.left_out.keys().map(|kind| kind.name()).collect();
            let advice = if reading.kind == Kind::Staintrace {
                format!(".\n{SWITCHES}")
            } else {
                String::new()
            };
            format!(
                "it holds none of kind {}, only {}{advice}",
                reading.kind.name(),
                kinds.join(" and ")
            )
        } else if reading.damage.count() > 0 {
            "nothing in it could be read as traces; the warnings above say why".to_owned()
        } else if reading.values > 0 {
            "it is in a known format, but holds no span, finished batch or run. Idle progress reports are not batches"
                .to_owned()
        } else if reading.files > 0 {
            let files = if reading.files == 1 {
                "it is".to_owned()
            } else {
                format!("all {} files are", reading.files)
            };
            format!("{files} empty. The engine flushes every 10 seconds.\n{SWITCHES}")
        } else {
            let others = match reading.passed_over {
                0 => String::new(),
                count => format!(", only {count} of other kinds"),
            };
            format!(
                "it has no trace files{others}. Is this the right path? The engine writes to \
                 BASE/traces/JOB/DATE/.\n{SWITCHES}"
            )
        };
        format!("no records in {place}: {cause}")
    }

    fn explain_filter(&self, mut rejected: Rejected) -> String {
        for (job, dates) in &self.discovery.pruned {
            rejected.jobs.extend(job.clone());
            rejected.dates.extend(dates.iter().map(Date::to_string));
        }
        let mut message = "the filters matched nothing. The input has".to_owned();
        rejected.jobs.describe("jobs", &mut message);
        rejected.dates.describe("dates", &mut message);
        if !self.filter.tables.is_empty() {
            rejected.tables.describe("tables", &mut message);
        }
        if !self.filter.tasks.is_empty() {
            rejected.tasks.describe("tasks", &mut message);
        }
        if self
            .discovery
            .pruned
            .keys()
            .flatten()
            .any(|job| !self.filter.jobs.is_empty() && !self.filter.jobs.contains(job))
        {
            message += "\n  (directories in traces/JOB/DATE are chosen by their names, without being read)";
        }
        if let Some((first, last)) = rejected.starts_ns {
            _ = write!(
                message,
                "\n  records from {} to {}",
                timestamp(first),
                timestamp(last)
            );
        }
        message
    }
}
