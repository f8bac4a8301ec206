//! Why a request is refused, and the status that says so.

use std::io;
use std::str::Utf8Error;

use hyper::StatusCode;

use crate::Unreadable;
use crate::reply::{JSON, PROTOBUF};

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("post to /api/lineage, /api/v1/lineage, /api/v1/lineage/batch or /v1/traces")]
    UnknownRoute,
    #[error("this route takes {allowed}")]
    WrongMethod { allowed: &'static str },
    #[error("send the collector's token as Authorization: Bearer TOKEN")]
    Unauthenticated,
    #[error("the body came too slowly")]
    TooSlow,
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    #[error(transparent)]
    Malformed(#[from] Malformed),
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    #[error("too many large requests are on their way in")]
    TooManyBodies,
    #[error("the queue of sink {sink} is full; nothing was stored")]
    QueueFull { sink: String },
    #[error(
        "the disk is down to its reserve, so nothing is stored; free some space, or start it with a --keep-mb below its files' size"
    )]
    DiskFull,
    #[error("the collector is stopping; nothing was stored")]
    Stopping,
    #[error("nothing was stored: {0}")]
    NotStored(#[from] NotStored),
}

impl Refusal {
    /// `when_busy` is the one that the operator has chosen.
    pub fn status(&self, when_busy: StatusCode) -> StatusCode {
        match self {
            Self::UnknownRoute => StatusCode::NOT_FOUND,
            Self::WrongMethod { .. } => StatusCode::METHOD_NOT_ALLOWED,
            Self::Unauthenticated => StatusCode::UNAUTHORIZED,
            Self::TooSlow => StatusCode::REQUEST_TIMEOUT,
            Self::Unsupported(_) => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::Malformed(_) => StatusCode::BAD_REQUEST,
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TooManyBodies | Self::QueueFull { .. } => when_busy,
            Self::DiskFull | Self::Stopping | Self::NotStored(_) => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Unsupported {
    #[error("Content-Type is \"{0:.80}\", and has to be {json}", json = JSON)]
    EventType(String),
    #[error("Content-Type is \"{0:.80}\", and has to be {json} or {protobuf}", json = JSON, protobuf = PROTOBUF)]
    TraceType(String),
    #[error("Content-Encoding is \"{0:.80}\", and only gzip is known")]
    Encoding(String),
}

#[derive(Debug, thiserror::Error)]
pub enum Malformed {
    #[error("the body cannot be read: {0}")]
    Transfer(hyper::Error),
    #[error("the body is not valid gzip: {0}")]
    Gzip(io::Error),
    #[error("the body is not UTF-8: {0}")]
    Utf8(Utf8Error),
    #[error("not valid JSON: {0}")]
    Json(serde_json::Error),
    #[error("not {expected}: {cause:.200}")]
    Shape {
        expected: &'static str,
        cause: String,
    },
    #[error("not an OTLP trace export: {0}")]
    Protobuf(staintrace_wire::Error),
    #[error("not an OTLP trace export: it is not a JSON object")]
    ExportIsNoObject,
    #[error("this is an OpenLineage event; post it to /api/v1/lineage")]
    EventForSpans,
    #[error(
        "this is the reply of a query API, and no OTLP export; `staintrace report` reads it as a file"
    )]
    ReplyOfAnApi,
    #[error("event {position}: {cause}")]
    EventOfMany { position: usize, cause: Unreadable },
    #[error(transparent)]
    Unreadable(Unreadable),
}

impl From<Unreadable> for Refusal {
    fn from(cause: Unreadable) -> Self {
        Malformed::Unreadable(cause).into()
    }
}

impl From<staintrace_wire::Error> for Refusal {
    fn from(error: staintrace_wire::Error) -> Self {
        match error {
            staintrace_wire::Error::TooManyParts(limit) => TooLarge::Protobuf(limit).into(),
            _ => Malformed::Protobuf(error).into(),
        }
    }
}

/// Each with its limit.
#[derive(Debug, thiserror::Error)]
pub enum TooLarge {
    #[error("the body is over the limit of {} MiB as it is", most_bytes >> 20)]
    AsSent { most_bytes: usize },
    #[error("the body is over the limit of {} MiB once decompressed", most_bytes >> 20)]
    Decompressed { most_bytes: usize },
    #[error("the body is over the limit of {} MiB once written as lines", most_bytes >> 20)]
    AsLines { most_bytes: usize },
    #[error(transparent)]
    Protobuf(staintrace_wire::TooManyParts),
    #[error("its parts pass the limit of {} MiB at line {line} column {column}", most_bytes >> 20)]
    Parsed {
        most_bytes: usize,
        line: usize,
        column: usize,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum NotStored {
    /// The client hears the kind of failure, and the operator the path.
    #[error("{0}")]
    Write(io::ErrorKind),
    #[error("the collector is stopping")]
    Stopping,
    #[error(transparent)]
    Decoder(tokio::task::JoinError),
}
