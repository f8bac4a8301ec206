//! Trace and span ids: hexadecimal, or base64 as protobuf's own JSON has them.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};

use super::Span;
use crate::formats::Scalar;
use crate::formats::digits::lower_hex;
use crate::model::TraceId;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{key} is {value}, not {digits} hexadecimal digits")]
pub struct IdError {
    key: &'static str,
    value: String,
    digits: usize,
}

/// Each is 0 where the span has none.
impl Span<'_> {
    pub fn trace_id(&self) -> Result<TraceId, IdError> {
        read::<16>(&self.trace_id, "traceId").map(TraceId)
    }

    pub fn span_id(&self) -> Result<u64, IdError> {
        read::<8>(&self.span_id, "spanId").map(|id| id as u64)
    }

    pub fn parent_span_id(&self) -> Result<u64, IdError> {
        read::<8>(&self.parent_span_id, "parentSpanId").map(|id| id as u64)
    }
}

fn read<const BYTES: usize>(value: &Scalar<'_>, key: &'static str) -> Result<u128, IdError> {
    let digits = 2 * BYTES;
    let id = match value {
        Scalar::Missing => Some(0),
        Scalar::Text(text) => from_hex(text)
            .filter(|_| text.len() <= digits)
            .or_else(|| from_base64(text, BYTES)),
        _ => None,
    };
    id.ok_or_else(|| IdError {
        key,
        value: value.to_string(),
        digits,
    })
}

#[inline]
fn from_hex(text: &str) -> Option<u128> {
    lower_hex(text.as_bytes()).or_else(|| {
        text.bytes().try_fold(0, |id: u128, byte| {
            let digit = char::from(byte).to_digit(16)?;
            Some(id << 4 | u128::from(digit))
        })
    })
}

fn from_base64(text: &str, expected_bytes: usize) -> Option<u128> {
    let text = text.trim_end_matches('=');
    let mut bytes = [0; 18];
    let length = BASE64_STANDARD_NO_PAD
        .decode_slice(text, &mut bytes)
        .or_else(|_| BASE64_URL_SAFE_NO_PAD.decode_slice(text, &mut bytes))
        .ok()?;
    if length != expected_bytes && length != 8 {
        return None;
    }
    Some(
        bytes[..length]
            .iter()
            .fold(0, |id, &byte| id << 8 | u128::from(byte)),
    )
}
