//! Replies, as each protocol's clients expect them.

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::{Response, StatusCode};
use serde::Serialize;
use serde_json::json;
use staintrace_wire::{Message, PartialSuccess, RpcStatus};

use crate::decode::RejectedSpans;
use crate::refusal::Refusal;

pub const JSON: &str = "application/json";
pub const PROTOBUF: &str = "application/x-protobuf";

pub type Reply = Response<Full<Bytes>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Json,
    Protobuf,
}

impl Format {
    fn media_type(self) -> &'static str {
        match self {
            Self::Json => JSON,
            Self::Protobuf => PROTOBUF,
        }
    }

    fn encode(self, message: &(impl Message + Serialize)) -> Vec<u8> {
        match self {
            Self::Json => serde_json::to_vec(message).unwrap_or_default(),
            Self::Protobuf => message.encode_to_vec(),
        }
    }
}

pub fn with(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Reply {
    let mut reply = Response::new(Full::new(body.into()));
    *reply.status_mut() = status;
    set_header(&mut reply, header::CONTENT_TYPE, content_type);
    reply
}

pub fn events_stored(count: u64) -> Reply {
    let summary = json!({"received": count, "successful": count, "failed": 0, "retriable": 0, "non_retriable": 0});
    let body = json!({"status": "success", "summary": summary});
    with(StatusCode::OK, JSON, body.to_string())
}

pub fn spans_stored(rejected: Option<RejectedSpans>, format: Format) -> Reply {
    let partial_success = rejected.map(|spans| PartialSuccess {
        rejected_spans: spans.count,
        error_message: spans.first_cause.to_string(),
    });
    let body = format.encode(&staintrace_wire::Response { partial_success });
    with(StatusCode::OK, format.media_type(), body)
}

pub fn refused(refusal: &Refusal, status: StatusCode, format: Format) -> Reply {
    // OTLP does not use the code.
    let body = format.encode(&RpcStatus {
        code: 0,
        message: refusal.to_string(),
    });
    let mut reply = with(status, format.media_type(), body);
    match refusal {
        Refusal::WrongMethod { allowed } => set_header(&mut reply, header::ALLOW, allowed),
        Refusal::Unauthenticated => set_header(&mut reply, header::WWW_AUTHENTICATE, "Bearer"),
        Refusal::TooSlow => set_header(&mut reply, header::CONNECTION, "close"),
        Refusal::TooManyBodies
        | Refusal::QueueFull { .. }
        | Refusal::Stopping
        | Refusal::NotStored(_) => {
            set_header(&mut reply, header::RETRY_AFTER, "1");
        }
        Refusal::DiskFull => set_header(&mut reply, header::RETRY_AFTER, "30"),
        Refusal::UnknownRoute
        | Refusal::Unsupported(_)
        | Refusal::Malformed(_)
        | Refusal::TooLarge(_) => {}
    }
    reply
}

fn set_header(reply: &mut Reply, name: HeaderName, value: &'static str) {
    let value = HeaderValue::from_static(value);
    reply.headers_mut().insert(name, value);
}
