//! The ways in which producers spell OTLP's ids, enums and 64-bit numbers in JSON.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};

/// The names of an enum, in the order of their numbers.
pub const SPAN_KINDS: &[&str] = &[
    "UNSPECIFIED",
    "INTERNAL",
    "SERVER",
    "CLIENT",
    "PRODUCER",
    "CONSUMER",
];
pub const STATUS_CODES: &[&str] = &["UNSET", "OK", "ERROR"];

/// An id of so many bytes: hexadecimal, or base64 as protobuf's own JSON has it.
pub fn id(text: &str, bytes: usize) -> Option<u128> {
    let from_hex = text.bytes().try_fold(0, |id: u128, byte| {
        Some(id << 4 | u128::from(char::from(byte).to_digit(16)?))
    });
    from_hex
        .filter(|_| text.len() <= 2 * bytes)
        .or_else(|| from_base64(text, bytes))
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

/// From its name, with or without the enum's prefix, or from its number as text.
pub fn number_in_enum(word: &str, names: &[&str]) -> Option<i64> {
    let word = word.rsplit('_').next()?;
    let position = names
        .iter()
        .position(|name| name.eq_ignore_ascii_case(word));
    position
        .map(|position| position as i64)
        .or_else(|| word.parse().ok())
}

/// JavaScript's `Long`, whose halves may be signed.
pub fn of_halves(low: i64, high: i64) -> Option<i64> {
    let bits = |half: i64| {
        let signed = i32::try_from(half).map(i32::cast_unsigned);
        signed.or(u32::try_from(half)).ok().map(u64::from)
    };
    Some((bits(high)? << 32 | bits(low)?).cast_signed())
}
