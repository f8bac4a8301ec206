//! What a request's path and headers say: where it goes, how its body is encoded, and who sent it.

use hyper::StatusCode;
use hyper::header::{self, HeaderMap, HeaderName};
use sha2::{Digest, Sha256};

use crate::batch::Signal;
use crate::body;
use crate::decode::{self, Decoded, Decoder};
use crate::refusal::{Refusal, Unsupported};
use crate::reply::{Format, JSON, PROTOBUF};

/// A route that is posted to.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    /// One event, with the status that acknowledges it.
    Event(StatusCode),
    Events,
    Traces,
}

impl Route {
    pub fn of(path: &str) -> Option<Self> {
        match path {
            "/api/lineage" => Some(Self::Event(StatusCode::CREATED)),
            "/api/v1/lineage" => Some(Self::Event(StatusCode::OK)),
            "/api/v1/lineage/batch" => Some(Self::Events),
            "/v1/traces" => Some(Self::Traces),
            _ => None,
        }
    }

    pub fn signal(self) -> Signal {
        match self {
            Self::Event(_) | Self::Events => Signal::Lineage,
            Self::Traces => Signal::Traces,
        }
    }

    /// That of the request, and so of its reply.
    pub fn format(self, headers: &HeaderMap) -> Format {
        if self == Self::Traces && media_type(headers).eq_ignore_ascii_case(PROTOBUF) {
            Format::Protobuf
        } else {
            Format::Json
        }
    }
}

/// What a body holds, and how it is encoded.
#[derive(Clone, Copy)]
pub struct Content {
    pub route: Route,
    pub format: Format,
    pub is_gzip: bool,
}

impl Content {
    pub fn of(route: Route, headers: &HeaderMap) -> Result<Self, Unsupported> {
        let format = route.format(headers);
        let media = media_type(headers);
        if format == Format::Json && !media.eq_ignore_ascii_case(JSON) {
            if route == Route::Traces {
                return Err(Unsupported::TraceType(media.to_owned()));
            }
            if !is_plain_curl(headers) {
                return Err(Unsupported::EventType(media.to_owned()));
            }
        }
        let encoding = header_text(headers, header::CONTENT_ENCODING)
            .trim()
            .to_ascii_lowercase();
        let is_gzip = match &*encoding {
            "" | "identity" => false,
            "gzip" | "x-gzip" => true,
            _ => return Err(Unsupported::Encoding(encoding)),
        };
        Ok(Self {
            route,
            format,
            is_gzip,
        })
    }

    pub fn decode(self, mut bytes: Vec<u8>, decoder: Decoder) -> Result<Decoded, Refusal> {
        if self.is_gzip {
            bytes = body::gunzip(&bytes, decoder.most_bytes)?;
        }
        if self.format == Format::Protobuf {
            bytes = staintrace_wire::to_json(&bytes)?;
        }
        let json = decode::text(&bytes)?;
        match self.route {
            Route::Event(_) => decoder.event(json),
            Route::Events => decoder.events(json),
            Route::Traces => decoder.spans(json),
        }
    }
}

/// Digests are compared, so that the time taken says nothing about the token.
pub fn bears_token(headers: &HeaderMap, token: &str) -> bool {
    let Some((scheme, given)) = header_text(headers, header::AUTHORIZATION).split_once(' ') else {
        return false;
    };
    scheme.eq_ignore_ascii_case("bearer") && Sha256::digest(given.trim()) == Sha256::digest(token)
}

/// `curl -d` calls anything a form. So can a web page, which must not be able to post here, and cannot pass for curl.
fn is_plain_curl(headers: &HeaderMap) -> bool {
    media_type(headers) == "application/x-www-form-urlencoded"
        && header_text(headers, header::USER_AGENT).starts_with("curl/")
        && !headers.contains_key(header::ORIGIN)
}

fn header_text(headers: &HeaderMap, name: HeaderName) -> &str {
    headers
        .get(name)
        .map_or("", |value| value.to_str().unwrap_or("?"))
}

fn media_type(headers: &HeaderMap) -> &str {
    header_text(headers, header::CONTENT_TYPE)
        .split(';')
        .next()
        .unwrap_or_default()
        .trim()
}
