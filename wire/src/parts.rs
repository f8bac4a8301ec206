//! A bound on the memory that decoding takes. A string or a message is two bytes on the wire at least, and up to fifty
//! times that once decoded, so they are counted first.

use prost::encoding::{WireType, decode_key, decode_varint};

const MOST_PARTS: usize = 1 << 20;
/// prost refuses what is nested deeper.
const MOST_DEPTH: u32 = 100;
/// A span is field 2 of a scope's spans, which lies two messages deep in a request.
const SPAN_FIELD: u32 = 2;
const SCOPE_DEPTH: u32 = 2;

#[derive(Debug, thiserror::Error)]
#[error("it has more than the limit of {MOST_PARTS} parts")]
pub struct TooManyParts;

/// Each span counts as one part, since it stays encoded until its turn comes.
pub fn check_request(bytes: &[u8]) -> Result<(), TooManyParts> {
    check(bytes, 0)
}

pub fn check_span(bytes: &[u8]) -> Result<(), TooManyParts> {
    check(bytes, SCOPE_DEPTH + 1)
}

fn check(bytes: &[u8], depth: u32) -> Result<(), TooManyParts> {
    if bytes.len() / 2 > MOST_PARTS && count(bytes, depth) > MOST_PARTS {
        return Err(TooManyParts);
    }
    Ok(())
}

/// At least as many as there are strings and messages in it.
fn count(mut bytes: &[u8], depth: u32) -> usize {
    let mut parts = 0;
    while let Ok((number, wire_type)) = decode_key(&mut bytes) {
        let length = match wire_type {
            WireType::Varint => decode_varint(&mut bytes).map(|_| 0),
            WireType::LengthDelimited => decode_varint(&mut bytes),
            WireType::SixtyFourBit => Ok(8),
            WireType::ThirtyTwoBit => Ok(4),
            WireType::StartGroup | WireType::EndGroup => Ok(0),
        };
        let Some((field, rest)) = length
            .ok()
            .and_then(|length| bytes.split_at_checked(usize::try_from(length).ok()?))
        else {
            break;
        };
        if wire_type == WireType::LengthDelimited && depth <= MOST_DEPTH {
            let is_span = depth == SCOPE_DEPTH && number == SPAN_FIELD;
            parts += 1 + if is_span { 0 } else { count(field, depth + 1) };
        }
        bytes = rest;
    }
    parts
}
