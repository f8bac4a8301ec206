//! Which records count.

use std::collections::BTreeSet;

use jiff::civil::Date;

use crate::assembly::LineageScope;
use crate::model::{Kind, QueryRun, Record, TaskId, timestamp, utc};

/// An empty list accepts everything.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub jobs: Vec<String>,
    pub dates: Vec<Date>,
    pub tables: Vec<String>,
    pub tasks: Vec<TaskId>,
    /// Inclusive.
    pub since_ns: Option<u64>,
    /// Exclusive.
    pub until_ns: Option<u64>,
    pub kind: Option<Kind>,
    pub warmup_ns: Option<u64>,
}

/// The engine names a date directory in its own time zone, so the directory is believed before the record's time.
pub fn record_date(start_ns: u64, directory_date: Option<Date>) -> Date {
    directory_date.unwrap_or_else(|| utc(start_ns).date())
}

impl Filter {
    /// The flags that choose the records, in a fixed form.
    pub fn words(&self) -> Vec<String> {
        fn all<T: ToString>(flag: &str, values: impl IntoIterator<Item = T>) -> Vec<String> {
            values
                .into_iter()
                .map(|value| format!("--{flag}={}", value.to_string()))
                .collect()
        }
        [
            all("job", &self.jobs),
            all("date", &self.dates),
            all("table", &self.tables),
            all("task", &self.tasks),
            all("since", self.since_ns.map(timestamp)),
            all("until", self.until_ns.map(timestamp)),
            all("kind", self.kind.map(Kind::name)),
            all(
                "skip-warmup",
                self.warmup_ns.map(|ns| format!("{}s", ns as f64 / 1e9)),
            ),
        ]
        .concat()
    }

    /// For a baseline. Jobs and times differ between runs, while tables, tasks and the warm-up mean the same.
    pub fn for_another_run(self) -> Self {
        Self {
            tables: self.tables,
            tasks: self.tasks,
            kind: self.kind,
            warmup_ns: self.warmup_ns,
            ..Self::default()
        }
    }

    pub fn looks_inside_jobs(&self) -> bool {
        self.finer_than(&[]).is_some()
    }

    /// A flag that a summary made with the flags `applied` cannot honour. It keeps only its jobs apart.
    pub fn finer_than(&self, applied: &[String]) -> Option<&'static str> {
        let values =
            |words: &[String], flag: &str| {
                BTreeSet::from_iter(words.iter().filter_map(|word| {
                    Some(word.strip_prefix(flag)?.strip_prefix('=')?.to_owned())
                }))
            };
        [
            "--date",
            "--table",
            "--task",
            "--since",
            "--until",
            "--skip-warmup",
        ]
        .into_iter()
        .find(|flag| {
            let (wanted, applied) = (values(&self.words(), flag), values(applied, flag));
            !wanted.is_empty() && (applied.is_empty() || !applied.is_subset(&wanted))
        })
    }

    /// Returns whether the run is to be shown. A failure lies at its run's end, and goes if that does.
    pub fn trim_query_run(&self, run: &mut QueryRun) -> bool {
        let (start_ns, end_ns) = (run.start_ns, run.end_ns.or(run.start_ns));
        run.failure
            .take_if(|_| end_ns.is_some_and(|ns| !self.accepts_time(ns, None)));
        let overlaps = start_ns.zip(end_ns).is_none_or(|(start_ns, end_ns)| {
            self.since_ns.is_none_or(|since_ns| end_ns >= since_ns)
                && self.until_ns.is_none_or(|until_ns| start_ns < until_ns)
                && (self.dates.is_empty()
                    || self
                        .dates
                        .iter()
                        .any(|date| (utc(start_ns).date()..=utc(end_ns).date()).contains(date)))
        });
        overlaps
            && (self.accepts_job(&run.query) || self.accepts_job(run.label()))
            && (self.tables.is_empty() || self.tables.contains(&run.run))
    }

    pub fn accepts_run(&self, run: &LineageScope<'_>) -> bool {
        (self.accepts_job(&run.job.name) || self.accepts_job(&run.root_job.name))
            && (self.tables.is_empty()
                || self.tables.iter().any(|it| **it == *run.root_job.namespace))
            && self.accepts_time(run.start_ns, run.date)
    }

    #[inline(always)]
    pub fn accepts_job(&self, job: &str) -> bool {
        self.jobs.is_empty() || self.jobs.iter().any(|wanted| wanted == job)
    }

    #[inline(always)]
    pub fn accepts(&self, record: &Record<'_>, directory_date: Option<Date>) -> bool {
        (self.jobs.is_empty() || self.jobs.iter().any(|job| record.is_of_job(job)))
            && (self.tables.is_empty() || self.tables.iter().any(|table| table == record.table))
            && (self.tasks.is_empty() || self.tasks.contains(&record.task))
            && self.accepts_time(record.timeline.start_ns(), directory_date)
    }

    #[inline(always)]
    fn accepts_time(&self, start_ns: u64, directory_date: Option<Date>) -> bool {
        (self.dates.is_empty() || self.dates.contains(&record_date(start_ns, directory_date)))
            && self.since_ns.is_none_or(|since_ns| start_ns >= since_ns)
            && self.until_ns.is_none_or(|until_ns| start_ns < until_ns)
    }
}
