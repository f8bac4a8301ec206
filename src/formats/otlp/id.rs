//! Trace and span ids: hexadecimal, or base64 as protobuf's own JSON has them.

use staintrace_wire::spellings;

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
        Scalar::Text(text) => lower_hex(text.as_bytes())
            .filter(|_| text.len() <= digits)
            .or_else(|| spellings::id(text, BYTES)),
        _ => None,
    };
    id.ok_or_else(|| IdError {
        key,
        value: value.to_string(),
        digits,
    })
}
