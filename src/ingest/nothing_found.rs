//! Explains a run that found no records.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use jiff::civil::Date;

use super::filter::record_date;
use super::{Input, Reading};
use crate::model::{Kind, Record, TaskId, timestamp};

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
        let mut names: Vec<String> = self.0.iter().take(LISTED).map(|value| format!("{value:.100}")).collect();
        names.extend((self.0.len() > LISTED).then(|| "and more".to_owned()));
        if !names.is_empty() {
            _ = write!(message, "\n  {title}: {}", names.join(", ").replace(char::is_control, " "));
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
}

impl Rejected {
    pub fn note(&mut self, record: &Record<'_>, directory_date: Option<Date>) {
        for (listing, name) in [(&mut self.jobs, record.job), (&mut self.tables, record.table)] {
            if !listing.0.contains(name) {
                listing.extend([name.to_owned()]);
            }
        }
        let date = record_date(record, directory_date);
        if self.latest_date.replace(date) != Some(date) {
            self.dates.extend([date.to_string()]);
        }
        self.tasks.extend([record.task]);
        self.widen((record.timeline.start_ns(), record.timeline.start_ns()));
    }

    pub fn note_job(&mut self, job: String) {
        self.jobs.extend([job]);
    }

    fn widen(&mut self, (first, last): (u64, u64)) {
        self.starts_ns = Some(self.starts_ns.map_or((first, last), |(low, high)| (low.min(first), high.max(last))));
    }

    pub fn absorb(&mut self, other: Self) {
        self.jobs.extend(other.jobs.0);
        self.dates.extend(other.dates.0);
        self.tables.extend(other.tables.0);
        self.tasks.extend(other.tasks.0);
        other.starts_ns.into_iter().for_each(|starts| self.widen(starts));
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
        let cause = if let Some(kind) = self.filter.kind.filter(|&kind| kind != Kind::Staintrace) {
            format!("--kind {} was asked for, and only staintrace records can be timed", kind.name())
        } else if !self.discovery.unreadable.is_empty() {
            "part of it could not be read; the warnings above say why".to_owned()
        } else if reading.filtered > 0 || reading.pruned_directories > 0 {
            self.explain_filter(reading.rejected)
        } else if !reading.left_out.is_empty() {
            format!("it holds OTLP spans, but none with StainTrace stamps.\n{SWITCHES}")
        } else if reading.damage.count() > 0 {
            "nothing in it could be read as traces; the warnings above say why".to_owned()
        } else if reading.files > 0 {
            let files =
                if reading.files == 1 { "it is".to_owned() } else { format!("all {} files are", reading.files) };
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
            _ = write!(message, "\n  records from {} to {}", timestamp(first), timestamp(last));
        }
        message
    }
}
