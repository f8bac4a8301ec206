//! What a forward's target says: whether to try again and when, and which spans it would not take.

use std::time::{Duration, SystemTime};

use serde_json::Value;
use ureq::Body;
use ureq::http::{Response, StatusCode};

use crate::batch::Signal;

const MOST_REPLY_BYTES: u64 = 64 << 10;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the target replied {status}: {text:.200}")]
    Refused {
        status: StatusCode,
        text: String,
        retry_after: Option<Duration>,
    },
    #[error(transparent)]
    NoReply(#[from] ureq::Error),
}

impl Failure {
    pub fn is_worth_a_retry(&self, signal: Signal) -> bool {
        let Self::Refused { status, .. } = self else {
            return true;
        };
        match signal {
            // OTLP forbids any other.
            Signal::Traces => matches!(status.as_u16(), 429 | 502..=504),
            // OpenLineage has no rule, and its own clients also retry 500.
            Signal::Lineage => matches!(status.as_u16(), 408 | 429 | 500 | 502..=599),
        }
    }

    /// It is down, out of reach or too busy, whatever is sent.
    pub fn is_of_an_absent_target(&self) -> bool {
        match self {
            Self::Refused { status, .. } => matches!(status.as_u16(), 429 | 502..=504),
            Self::NoReply(_) => true,
        }
    }

    pub fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Refused { retry_after, .. } => *retry_after,
            Self::NoReply(_) => None,
        }
    }
}

/// The text of a success.
pub fn read(mut reply: Response<Body>) -> Result<String, Failure> {
    // Reading it frees the connection for the next request.
    let text = reply
        .body_mut()
        .with_config()
        .limit(MOST_REPLY_BYTES)
        .lossy_utf8(true)
        .read_to_string()
        .unwrap_or_default();
    if reply.status().is_success() {
        return Ok(text);
    }
    let retry_after = reply.headers().get("Retry-After");
    Err(Failure::Refused {
        status: reply.status(),
        text,
        retry_after: retry_after.and_then(|header| time_to_wait(header.to_str().ok()?)),
    })
}

/// From a number of seconds, or a date.
fn time_to_wait(retry_after: &str) -> Option<Duration> {
    if let Ok(seconds) = retry_after.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = httpdate::parse_http_date(retry_after).ok()?;
    date.duration_since(SystemTime::now()).ok()
}

/// With no spans rejected, its message is a warning.
pub struct PartialSuccess {
    pub rejected_spans: u64,
    pub message: String,
}

impl PartialSuccess {
    /// `None` for a full success.
    pub fn in_reply(text: &str) -> Option<Self> {
        let reply: Value = serde_json::from_str(text).ok()?;
        let partial = field(&reply, "partialSuccess", "partial_success")?;
        let rejected_spans = field(partial, "rejectedSpans", "rejected_spans")
            .and_then(|count| count.as_u64().or_else(|| count.as_str()?.parse().ok()))
            .unwrap_or(0);
        let message = field(partial, "errorMessage", "error_message").and_then(Value::as_str);
        let message = message.unwrap_or_default().to_owned();
        (rejected_spans > 0 || !message.is_empty()).then_some(Self {
            rejected_spans,
            message,
        })
    }
}

fn field<'a>(object: &'a Value, name: &str, other_name: &str) -> Option<&'a Value> {
    object.get(name).or(object.get(other_name))
}
