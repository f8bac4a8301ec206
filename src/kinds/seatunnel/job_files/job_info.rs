//! The engine's reply to `GET job-info/ID`, or its list of such replies. A job that is submitted over REST has no log.

use memchr::memmem;
use serde_json::Value;

use super::job_log::{Ended, Ending, JobLog, ProgressTable, Totals, own_name};
use super::log_lines::{CHECKPOINT_EXPIRED, MOST_ROWS, time_at};
use crate::formats::looks_like_traces;
use crate::model::{DAY_NS, SECOND_NS};

pub fn starts_as_job_info(start: &[u8]) -> bool {
    matches!(start.trim_ascii_start().first(), Some(b'{' | b'['))
        && memmem::find(start, b"\"jobStatus\"").is_some()
        && !looks_like_traces(start)
}

#[derive(Debug, thiserror::Error)]
pub enum JobInfoError {
    #[error("the job-info reply is not whole JSON: {0}")]
    Syntax(#[from] serde_json::Error),
    #[error("the job-info reply has no {0}")]
    Lacks(&'static str),
}

/// Each job with its id. A script that polls may have put several replies in one file.
pub fn read(json: &[u8]) -> impl Iterator<Item = Result<(String, JobLog), JobInfoError>> {
    let values = serde_json::Deserializer::from_slice(json).into_iter::<Value>();
    values.flat_map(|value| match value {
        Ok(Value::Array(replies)) => replies.iter().map(job_in).collect(),
        Ok(reply) => vec![job_in(&reply)],
        Err(error) => vec![Err(error.into())],
    })
}

fn job_in(reply: &Value) -> Result<(String, JobLog), JobInfoError> {
    let time_ns = |key: &str| reply[key].as_str().and_then(time_at);
    let id: u64 = number(&reply["jobId"]).ok_or(JobInfoError::Lacks("jobId"))?;
    let start_ns = time_ns("createTime").ok_or(JobInfoError::Lacks("createTime"))?;
    let metrics = &reply["metrics"];
    let count = |key: &str| number(&metrics[key]).filter(|&rows| rows <= MOST_ROWS);
    let counts = count("SourceReceivedCount").zip(count("SinkWriteCount"));
    // A running job's reply has no time of its own, but its rate is its count over the time since it began.
    let rate = number::<f64>(&metrics["SourceReceivedQPS"]).filter(|&rate| rate > 0.0);
    let running_ns = counts.zip(rate).map_or(0, |((read, _), rate)| {
        (read as f64 / rate * SECOND_NS as f64) as u64
    });
    let end_ns = time_ns("finishTime").unwrap_or(start_ns + running_ns.min(3_650 * DAY_NS));
    let how = reply["jobStatus"].as_str().and_then(Ended::in_state);
    let error = reply["errorMsg"].as_str().unwrap_or_default();
    let mut log = JobLog {
        name: reply["jobName"].as_str().and_then(own_name),
        submits_ns: vec![start_ns],
        ending: how.map(|how| Ending {
            time_ns: end_ns,
            how,
        }),
        has_expired_checkpoint: error.contains(CHECKPOINT_EXPIRED),
        ..JobLog::default()
    };
    match counts {
        Some((read, written)) if how.is_some() => log.totals.push(Totals {
            start_ns,
            end_ns: end_ns.max(start_ns + SECOND_NS),
            read,
            written,
        }),
        Some((read, written)) if read == 0 || running_ns > 0 => log.progress.push(ProgressTable {
            time_ns: end_ns,
            read,
            written,
            previous_ns: None,
            read_per_s: None,
        }),
        _ => {}
    }
    Ok((id.to_string(), log))
}

/// The engine puts most numbers in quotes.
fn number<T: std::str::FromStr>(value: &Value) -> Option<T> {
    match value {
        Value::String(text) => text.parse().ok(),
        other => other.to_string().parse().ok(),
    }
}
