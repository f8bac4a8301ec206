//! Which records count.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use jiff::civil::Date;

use crate::model::{Kind, Record, TaskId, timestamp, zone};

const FLAGS_INSIDE_JOBS: [&str; 6] = [
    "--date",
    "--table",
    "--task",
    "--since",
    "--until",
    "--skip-warmup",
];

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
    /// For a baseline that holds the run being checked: that run's jobs, each with when its records start.
    pub excluded: Vec<(String, RangeInclusive<u64>)>,
}

/// The engine names a date directory in its own time zone, so the directory is believed before the record's time.
pub fn record_date(start_ns: u64, directory_date: Option<Date>) -> Date {
    directory_date.unwrap_or_else(|| zone::civil(start_ns).date())
}

fn values_of<'a>(flag: &str, words: &'a [String]) -> BTreeSet<&'a str> {
    words
        .iter()
        .filter_map(|word| word.strip_prefix(flag)?.strip_prefix('='))
        .collect()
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

    pub fn accepts_all(&self) -> bool {
        self.words().is_empty() && self.excluded.is_empty()
    }

    pub fn chooses_a_time(&self) -> bool {
        self.since_ns.is_some() || self.until_ns.is_some() || !self.dates.is_empty()
    }

    pub fn looks_inside_jobs(&self) -> bool {
        self.finer_than(&[]).is_some()
    }

    /// A flag that a summary made with the flags `applied` cannot honour. It keeps only its jobs apart.
    pub fn finer_than(&self, applied: &[String]) -> Option<&'static str> {
        let words = self.words();
        FLAGS_INSIDE_JOBS.into_iter().find(|flag| {
            let wanted = values_of(flag, &words);
            let applied = values_of(flag, applied);
            !wanted.is_empty() && (applied.is_empty() || !applied.is_subset(&wanted))
        })
    }

    #[inline(always)]
    pub fn accepts_job(&self, job: &str) -> bool {
        self.jobs.is_empty() || self.jobs.iter().any(|wanted| wanted == job)
    }

    #[inline(always)]
    pub fn accepts_table(&self, table: &str) -> bool {
        self.tables.is_empty() || self.tables.iter().any(|wanted| wanted == table)
    }

    #[inline(always)]
    pub fn accepts(&self, record: &Record<'_>, directory_date: Option<Date>) -> bool {
        (self.jobs.is_empty() || self.jobs.iter().any(|job| record.is_of_job(job)))
            && self.accepts_table(record.group)
            && (self.tasks.is_empty() || self.tasks.contains(&record.task))
            && self.accepts_time(record.timeline.start_ns(), directory_date)
            && (self.excluded.is_empty() || !self.excludes(record))
    }

    #[cold]
    fn excludes(&self, record: &Record<'_>) -> bool {
        let mut excluded = self.excluded.iter();
        excluded.any(|(job, starts_ns)| {
            job == record.job && starts_ns.contains(&record.timeline.start_ns())
        })
    }

    #[inline(always)]
    pub fn accepts_time(&self, start_ns: u64, directory_date: Option<Date>) -> bool {
        (self.dates.is_empty() || self.dates.contains(&record_date(start_ns, directory_date)))
            && self.since_ns.is_none_or(|since_ns| start_ns >= since_ns)
            && self.until_ns.is_none_or(|until_ns| start_ns < until_ns)
    }
}
