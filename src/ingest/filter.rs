//! Which records count.

use jiff::civil::Date;

use crate::model::{Kind, Record, TaskId, utc};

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
pub fn record_date(record: &Record<'_>, directory_date: Option<Date>) -> Date {
    directory_date.unwrap_or_else(|| utc(record.timeline.start_ns()).date())
}

impl Filter {
    #[inline(always)]
    pub fn accepts(&self, record: &Record<'_>, directory_date: Option<Date>) -> bool {
        let start_ns = record.timeline.start_ns();
        (self.jobs.is_empty() || self.jobs.iter().any(|job| job == record.job))
            && (self.tables.is_empty() || self.tables.iter().any(|table| table == record.table))
            && (self.tasks.is_empty() || self.tasks.contains(&record.task))
            && (self.dates.is_empty() || self.dates.contains(&record_date(record, directory_date)))
            && self.since_ns.is_none_or(|since_ns| start_ns >= since_ns)
            && self.until_ns.is_none_or(|until_ns| start_ns < until_ns)
    }
}
