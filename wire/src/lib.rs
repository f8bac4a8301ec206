//! What the analyzer and the collector both read with: OTLP's protobuf, its spellings in JSON, and lists of bounded size.
//!
//! **This crate is internal to `staintrace`, and has no stable interface.**

pub mod lists;
mod messages;
mod parts;
pub mod spellings;

pub use messages::{PartialSuccess, Response, RpcStatus};
pub use parts::TooManyParts;
pub use prost::{Message, decode_length_delimiter};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    TooManyParts(#[from] TooManyParts),
    #[error(transparent)]
    Envelope(#[from] prost::DecodeError),
    /// Spans are decoded while the JSON is written.
    #[error(transparent)]
    Span(#[from] serde_json::Error),
}

/// An `ExportTraceServiceRequest` or a `TracesData`, which are the same on the wire, as JSON on one line.
pub fn to_json(request: &[u8]) -> Result<Vec<u8>, Error> {
    parts::check_request(request)?;
    Ok(serde_json::to_vec(&messages::Request::decode(request)?)?)
}
