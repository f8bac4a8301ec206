//! OTLP traces in protobuf, turned into a line of JSON for each resource.
//!
//! A request is nothing but its resources, one after another, so any number of requests read like one.

use std::io::{self, BufRead};

use super::Undecoded;
use super::codecs::{RECORD_END, bytes, copy};

/// The keys of fields 1 and 2, where they hold a string or a message.
const FIRST_FIELD: u8 = 0x0a;
const SECOND_FIELD: u8 = 0x12;
const LONGEST_LENGTH_BYTES: usize = 5;
/// Set in every byte of a length but its last.
const MORE_FOLLOWS: u8 = 0x80;

/// The first key is also a line feed. But the second one is never far off, and no text has that.
pub fn is_protobuf(head: &[u8]) -> bool {
    let Some((&FIRST_FIELD, rest)) = head.split_first() else {
        return false;
    };
    let length_bytes = 1 + rest
        .iter()
        .take_while(|&&byte| byte >= MORE_FOLLOWS)
        .count();
    matches!(rest.get(length_bytes), Some(&(FIRST_FIELD | SECOND_FIELD)))
        && rest.contains(&SECOND_FIELD)
}

pub fn resource_as_line(packed: &mut dyn BufRead, out: &mut Vec<u8>) -> io::Result<()> {
    let request = next_resource(packed).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => io::Error::other("its last message is cut off"),
        _ => error,
    })?;
    if let Some(request) = request {
        *out = staintrace_wire::to_json(&request)
            .unwrap_or_else(|cause| Undecoded::because(cause).to_json());
        out.push(b'\n');
    }
    Ok(())
}

/// With its key and its length, so that it is a request by itself. `None` for what lies between two records.
fn next_resource(packed: &mut dyn BufRead) -> io::Result<Option<Vec<u8>>> {
    let not_a_request = || io::Error::other("what follows is not OTLP in protobuf");
    let mut request = match bytes(packed)? {
        start if start == RECORD_END => return Ok(None),
        start @ [FIRST_FIELD, _] => Vec::from(start),
        _ => return Err(not_a_request()),
    };
    while request.last().is_some_and(|&byte| byte >= MORE_FOLLOWS) {
        if request.len() > LONGEST_LENGTH_BYTES {
            return Err(not_a_request());
        }
        request.extend(bytes::<1>(packed)?);
    }
    let length =
        staintrace_wire::decode_length_delimiter(&request[1..]).map_err(io::Error::other)?;
    copy(packed, length, &mut request)?;
    Ok(Some(request))
}
