//! Explains a run that found no records.

use std::ops::RangeInclusive;

use jiff::civil::Date;

use super::filter::record_date;
use super::reads::{Absence, Producers};
use super::{Input, Listing, Reading};
use crate::language::units;
use crate::model::{Record, TaskId};
use crate::scan::STDIN_PATH;

/// What the records that the filter turned away looked like.
#[derive(Debug, Default)]
pub struct Rejected {
    jobs: Listing<String>,
    dates: Listing<String>,
    tables: Listing<String>,
    tasks: Listing<TaskId>,
    starts_ns: Option<RangeInclusive<u64>>,
    latest_date: Option<Date>,
}

impl Rejected {
    pub fn note(&mut self, record: &Record<'_>, directory_date: Option<Date>) {
        if !self.jobs.contains(record.job_name()) {
            self.jobs.add(record.job_name().to_owned());
        }
        if !self.tables.contains(record.group) {
            self.tables.add(record.group.to_owned());
        }
        let start_ns = record.timeline.start_ns();
        let date = record_date(start_ns, directory_date);
        if self.latest_date.replace(date) != Some(date) {
            self.dates.add(date.to_string());
        }
        self.tasks.add(record.task);
        self.note_start(start_ns);
    }

    pub fn note_job(&mut self, job: String) {
        self.jobs.add(job);
    }

    fn note_start(&mut self, start_ns: u64) {
        let known = self.starts_ns.take().unwrap_or(start_ns..=start_ns);
        self.starts_ns = Some(start_ns.min(*known.start())..=start_ns.max(*known.end()));
    }

    pub fn absorb(&mut self, other: Self) {
        self.jobs.absorb(other.jobs);
        self.dates.absorb(other.dates);
        self.tables.absorb(other.tables);
        self.tasks.absorb(other.tasks);
        if let Some(starts_ns) = other.starts_ns {
            self.note_start(*starts_ns.start());
            self.note_start(*starts_ns.end());
        }
    }
}

impl Input {
    /// The likely cause, and what to do about it.
    pub fn explain_no_records(&self, reading: Reading) -> String {
        let place = match &self.paths[..] {
            [path] if path.as_os_str() == STDIN_PATH => "standard input".to_owned(),
            [path] => path.display().to_string().replace(char::is_control, " "),
            paths => format!("the {} paths given", paths.len()),
        };
        let cause = if !self.discovery.unreadable.is_empty() {
            "part of it could not be read; the warnings above say why".to_owned()
        } else if reading.filtered > 0 || reading.pruned_directories > 0 {
            self.explain_filter(reading.rejected)
        } else if let Some(cause) = reading.why_no_records {
            cause
        } else if !reading.left_out.is_empty() {
            explain_other_kinds(&reading, self.producers)
        } else {
            explain_contents(&reading, self.producers)
        };
        format!("no records in {place}: {cause}")
    }

    fn explain_filter(&self, mut rejected: Rejected) -> String {
        for (job, dates) in &self.discovery.pruned {
            if let Some(job) = job {
                rejected.jobs.add(job.clone());
            }
            for date in dates {
                rejected.dates.add(date.to_string());
            }
        }
        let mut message = "the filters matched nothing. The input has".to_owned();
        message += &rejected.jobs.line("jobs");
        message += &rejected.dates.line("dates");
        if !self.filter.tables.is_empty() {
            message += &rejected.tables.line("tables");
        }
        if !self.filter.tasks.is_empty() {
            message += &rejected.tasks.line("tasks");
        }
        let mut pruned_jobs = self.discovery.pruned.keys().flatten();
        if pruned_jobs.any(|job| !self.filter.accepts_job(job)) {
            message += "\n  (directories in traces/JOB/DATE are chosen by their names, without being read)";
        }
        if let Some(starts_ns) = rejected.starts_ns {
            let first = units::exact_time(*starts_ns.start());
            let last = units::exact_time(*starts_ns.end());
            message += &format!("\n  records from {first} to {last}");
        }
        message
    }
}

fn explain_other_kinds(reading: &Reading, producers: Producers) -> String {
    let wanted = reading.kind.name();
    let found: Vec<&str> = reading.left_out.keys().map(|kind| kind.name()).collect();
    let cause = format!(
        "it holds none of kind {wanted}, only {}",
        found.join(" and ")
    );
    match (producers.reads)(reading.kind).advise(Absence::OnlyOtherKinds) {
        Some(advice) => format!("{cause}.\n{advice}"),
        None => cause,
    }
}

fn explain_contents(reading: &Reading, producers: Producers) -> String {
    // Nothing shows which kind was meant, so each may add its advice.
    let with_advice = |cause: &str, absence| {
        let advice = producers.all().filter_map(|kind| kind.advise(absence));
        advice.fold(cause.to_owned(), |text, sentence| {
            format!("{text} {sentence}")
        })
    };
    if reading.damage.count() > reading.empty_files {
        "nothing in it could be read as traces; the warnings above say why".to_owned()
    } else if reading.values > 0 {
        let cause = "it is in a known format, but holds no span, finished batch or run.";
        with_advice(cause, Absence::NoRecordInValues)
    } else if reading.files == 1 {
        with_advice("it is empty.", Absence::EmptyFiles)
    } else if reading.files > 1 {
        let cause = format!("all {} files are empty.", reading.files);
        with_advice(&cause, Absence::EmptyFiles)
    } else {
        let others = match reading.passed_over.count {
            0 => String::new(),
            count => format!(", only {count} of other kinds"),
        };
        let cause = format!("it has no trace files{others}. Is this the right path?");
        with_advice(&cause, Absence::NoFiles)
    }
}
