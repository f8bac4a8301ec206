//! The driver's own words about a query.

use serde::Deserialize;

use crate::formats::{Scalar, Text, parse_as};
use crate::model::{JobRun, message};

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

/// The exception of a query that "terminated with error" is on the next line.
pub fn may_precede_exception(line_end: &[u8]) -> bool {
    line_end.ends_with(b"error")
}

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
    let first_line = exception
        .split(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    Some(JobRun {
        job: query.to_owned(),
        id: run.to_owned(),
        name: name.map(String::from),
        failure: Some(message(&String::from_utf8_lossy(first_line)).into()),
        ..JobRun::default()
    })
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
