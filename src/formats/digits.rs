//! Checks and conversions on sixteen characters at a time, with the vector instructions that every 64-bit CPU has.
//!
//! A line of stamps holds about 240 digits, and reading them one at a time would cost more than the rest of it.

use bytemuck::cast;
use wide::{i16x8, i32x4, i32x8, u8x16, u16x8};

#[inline(always)]
pub fn sixteen_at(text: &[u8], offset: usize) -> u8x16 {
    let mut bytes = [0; 16];
    bytes.copy_from_slice(&text[offset..offset + 16]);
    u8x16::from_array(bytes)
}

/// 0 for each byte in `low..=high`.
#[inline(always)]
pub fn outside(text: u8x16, low: u8, high: u8) -> u8x16 {
    (text - u8x16::splat(low)).saturating_sub(u8x16::splat(high - low))
}

/// One bit for each byte that is 0, the first byte's lowest.
#[inline(always)]
pub fn zero_bits(bytes: u8x16) -> u32 {
    bytes.simd_eq(u8x16::splat(0)).to_bitmask()
}

/// Each pair of digits as one number.
#[inline(always)]
fn pairs(digits: u8x16, base: u16) -> u16x8 {
    let pairs: u16x8 = cast(digits);
    let low = pairs & u16x8::splat(0xff);
    let high = pairs >> 8_u32;
    if cfg!(target_endian = "little") {
        low * u16x8::splat(base) + high
    } else {
        high * u16x8::splat(base) + low
    }
}

/// The value is meaningless unless these are digits. A zero byte counts as the digit 0.
#[inline(always)]
pub fn decimal_value(text: u8x16) -> u64 {
    let twos: i16x8 = cast(pairs(text & u8x16::splat(0x0f), 10));
    let fours = twos.dot(i16x8::from_array([100, 1, 100, 1, 100, 1, 100, 1]));
    let fours = i16x8::from_i32x8_saturate(cast::<[i32x4; 2], i32x8>([fours; 2]));
    let [high, low, ..] = fours
        .dot(i16x8::from_array([10_000, 1, 10_000, 1, 0, 0, 0, 0]))
        .to_array();
    u64::from(high as u32) * 100_000_000 + u64::from(low as u32)
}

/// The value is meaningless unless these are lower-case hexadecimal digits.
#[inline(always)]
pub fn hex_value(text: u8x16) -> u64 {
    let digits = (text - u8x16::splat(b'0')).min(text - u8x16::splat(b'a' - 10));
    let bytes: i16x8 = cast(pairs(digits & u8x16::splat(0x0f), 16));
    let [bytes, _]: [[u8; 8]; 2] = cast(u8x16::narrow_i16x8(bytes, bytes));
    u64::from_be_bytes(bytes)
}

/// The number that `text` starts with and its length, if it has 1 to 15 digits.
#[inline(always)]
pub fn leading_number(text: &[u8; 16]) -> Option<(u64, usize)> {
    let length = zero_bits(outside(u8x16::from_array(*text), b'0', b'9')).trailing_ones() as usize;
    if length == 0 || length == 16 {
        return None;
    }
    let at_the_end = u128::from_le_bytes(*text) << (128 - 8 * length);
    Some((
        decimal_value(u8x16::from_array(at_the_end.to_le_bytes())),
        length,
    ))
}

/// How many bytes come before the first quote, backslash or control character: 16 if there is none.
#[inline(always)]
pub fn plain_bytes(text: u8x16) -> usize {
    before_first_zero(zero_where_special(text))
}

/// The same, or before the first `:` or `=`.
#[inline(always)]
pub fn name_bytes(text: u8x16) -> usize {
    let joiners = (text ^ u8x16::splat(b':')).min(text ^ u8x16::splat(b'='));
    before_first_zero(zero_where_special(text).min(joiners))
}

#[inline(always)]
fn zero_where_special(text: u8x16) -> u8x16 {
    outside(text, 0, 0x1f)
        .min(text ^ u8x16::splat(b'"'))
        .min(text ^ u8x16::splat(b'\\'))
}

#[inline(always)]
fn before_first_zero(bytes: u8x16) -> usize {
    (zero_bits(bytes) | 1 << 16).trailing_zeros() as usize
}

/// A time in nanoseconds since 1970, from 2001 to 2286.
#[inline]
pub fn nineteen_digits(text: &[u8]) -> Option<u64> {
    let text: &[u8; 19] = text.try_into().ok()?;
    let faults =
        outside(sixteen_at(text, 0), b'0', b'9') | outside(sixteen_at(text, 3), b'0', b'9');
    let high = text[..3]
        .iter()
        .fold(0, |value, digit| value * 10 + u64::from(digit & 0xf));
    (zero_bits(faults) == 0xffff)
        .then(|| high * 10_u64.pow(16) + decimal_value(sixteen_at(text, 3)))
}

/// An id of 16 or 32 digits.
#[inline]
pub fn lower_hex(text: &[u8]) -> Option<u128> {
    let (halves @ ([_] | [_, _]), []) = text.as_chunks::<16>() else {
        return None;
    };
    halves
        .iter()
        .map(|half| u8x16::from_array(*half))
        .try_fold(0, |id: u128, half| {
            let faults = outside(half, b'0', b'9').min(outside(half, b'a', b'f'));
            (zero_bits(faults) == 0xffff).then(|| id << 64 | u128::from(hex_value(half)))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Puts every byte value at every position of `sound`.
    fn variations(sound: &[u8; 16]) -> impl Iterator<Item = [u8; 16]> {
        (0..16).flat_map(move |at| {
            (0..=255)
                .map(move |byte| std::array::from_fn(|i| if i == at { byte } else { sound[i] }))
        })
    }

    fn plain(text: &[u8], radix: u32) -> Option<u64> {
        let is_digit = |byte: &u8| char::from(*byte).is_digit(radix) && !byte.is_ascii_uppercase();
        text.iter()
            .all(is_digit)
            .then(|| u64::from_str_radix(str::from_utf8(text).unwrap(), radix).ok())?
    }

    #[test]
    fn vectors_agree_with_the_standard_library() {
        for text in variations(b"shop.order_items") {
            let is_plain = |byte: &&u8| **byte >= b' ' && !b"\"\\".contains(byte);
            assert_eq!(
                plain_bytes(u8x16::from_array(text)),
                text.iter().take_while(is_plain).count()
            );
        }
        for text in variations(b"6f0ce587540ab9d6") {
            let value = hex_value(u8x16::from_array(text));
            assert!(plain(&text, 16).is_none_or(|expected| value == expected));
        }
        for text in variations(b"9081726354453627") {
            let value = decimal_value(u8x16::from_array(text));
            assert!(plain(&text, 10).is_none_or(|expected| value == expected));
            let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
            assert_eq!(
                leading_number(&text),
                plain(&text[..length], 10)
                    .filter(|_| length < 16)
                    .map(|n| (n, length))
            );
        }
    }
}
