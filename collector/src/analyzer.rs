//! What the collector needs of the analyzer, on which it cannot depend.

use std::io::{self, Write};
use std::time::Duration;

/// The analyzer's own rules. With its readers' checks, the collector accepts only what they can read.
pub trait Analyzer: Sync {
    /// Of one OpenLineage event.
    fn check_event(&self, json: &str) -> Result<(), Unreadable>;

    /// Of one OTLP span. For a StainTrace record, returns the time of its last stamp, in nanoseconds.
    fn check_span(&self, json: &str) -> Result<Option<u64>, Unreadable>;

    /// The StainTrace job of an OTLP resource.
    fn job_of_resource(&self, json: &str) -> Result<Option<String>, Unreadable>;

    /// Of a whole line as it will be stored, whose parts have passed the other checks.
    fn check_line(&self, json: &str) -> Result<(), Unreadable>;

    /// As every other flag spells a duration.
    fn parse_duration(&self, text: &str) -> Result<Duration, Unreadable>;

    /// The text, made safe to show on a terminal.
    fn printable(&self, text: &str) -> String;
}

/// Why the analyzer cannot read something, in its own words. They are passed on, and never looked into.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unreadable(String);

impl Unreadable {
    pub fn because(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

/// Tells the operator, on standard error, since standard output may be a sink.
pub fn say(analyzer: &dyn Analyzer, line: &str) {
    _ = writeln!(io::stderr(), "{}", analyzer.printable(line));
}
