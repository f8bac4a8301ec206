//! The driver's own words about a query.

use serde::Deserialize;

use crate::formats::{Scalar, Text, parse_as};
use crate::model::{JobRun, TRACEBACK, message};

const TERMINATED: &str = "] terminated with error";

#[derive(Deserialize)]
struct FailureEntry<'a> {
    #[serde(borrow)]
    exception: Exception<'a>,
}

#[derive(Deserialize)]
struct Exception<'a> {
    #[serde(borrow, default)]
    msg: Scalar<'a>,
}

/// Python's traceback has its heading within so many lines of the exception's start.
const LINES_NEARBY: usize = 4;
const LONGEST_EXCEPTION_BYTES: usize = 64 << 10;

pub fn announces_progress(words: &[u8]) -> bool {
    memchr::memmem::find(words, b"made progress: {").is_some()
}

/// `Query NAME [id = …, runId = …] terminated with error`. `exception` is the text that follows it.
pub fn failure_in_text(line: &[u8], exception: &[u8]) -> Option<JobRun> {
    let line = line.trim_ascii_end().strip_suffix(TERMINATED.as_bytes())?;
    let (before, ids) = str::from_utf8(line).ok()?.rsplit_once("[id = ")?;
    let (query, run) = ids.split_once(", runId = ")?;
    let (_, name) = before.split_once("Query ")?;
    let name = Some(name.trim()).filter(|name| !name.is_empty());
    Some(JobRun {
        job: query.to_owned(),
        id: run.to_owned(),
        name: name.map(String::from),
        failure: Some(message(&exception_at(exception)).into()),
        ..JobRun::default()
    })
}

/// The first line. A traceback goes on until the log's next entry, which starts with its time.
fn exception_at(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(&text[..text.len().min(LONGEST_EXCEPTION_BYTES)]);
    let mut lines = text.lines();
    let first = lines.next().unwrap_or_default();
    let starts_with_time = |line: &str| line.starts_with(|first: char| first.is_ascii_digit());
    let rest = lines.take_while(|line| starts_with_time(first) || !starts_with_time(line));
    let own = Vec::from_iter([first].into_iter().chain(rest));
    if own
        .iter()
        .take(LINES_NEARBY)
        .any(|line| line.contains(TRACEBACK))
    {
        own.join("\n")
    } else {
        first.to_owned()
    }
}

/// The same in a JSON log, where the exception is a key of the entry.
pub fn failure_in_entry(line: &str, entry: Text<'_>) -> Option<JobRun> {
    if !line.ends_with(TERMINATED) {
        return None;
    }
    let exception = match parse_as::<FailureEntry<'_>>(entry, "a log entry") {
        Ok((entry, _)) => entry.exception.msg,
        Err(_) => Scalar::Missing,
    };
    let exception = exception.as_text().unwrap_or_default();
    failure_in_text(line.as_bytes(), exception.as_bytes())
}
