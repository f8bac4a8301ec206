//! Replies, and the reasons for refusing a request.

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{self, HeaderValue};
use hyper::{Response, StatusCode};

use super::protobuf;

pub const JSON: &str = "application/json";
pub const PROTOBUF: &str = "application/x-protobuf";

pub type Reply = Response<Full<Bytes>>;

pub fn reply(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Reply {
    let mut reply = Response::new(Full::new(body.into()));
    *reply.status_mut() = status;
    reply
        .headers_mut()
        .insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    reply
}

pub struct Refusal {
    pub status: StatusCode,
    pub cause: String,
}

impl Refusal {
    pub fn new(status: StatusCode, cause: impl Into<String>) -> Self {
        Self {
            status,
            cause: cause.into(),
        }
    }

    pub fn malformed(cause: String) -> Self {
        Self::new(StatusCode::BAD_REQUEST, cause)
    }

    pub fn too_large(when: &str, most_bytes: usize) -> Self {
        Self::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!(
                "the body is over the limit of {} MiB {when}",
                most_bytes >> 20
            ),
        )
    }

    pub fn into_reply(self, is_protobuf: bool) -> Reply {
        let mut reply = reply(
            self.status,
            if is_protobuf { PROTOBUF } else { JSON },
            protobuf::failure(self.cause, is_protobuf),
        );
        let (name, value) = match self.status {
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                (header::RETRY_AFTER, "1")
            }
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer"),
            StatusCode::REQUEST_TIMEOUT => (header::CONNECTION, "close"),
            _ => return reply,
        };
        reply
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
        reply
    }
}
