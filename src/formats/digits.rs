//! Digits and plain text, read eight characters at a time in a machine word.
//!
//! An engine line holds about 240 digits, and reading them one at a time would cost more than the rest of it.

const ONES: u64 = u64::from_le_bytes([1; 8]);
const HIGH_BITS: u64 = 0x80 * ONES;

/// The high bit of each byte that lies in `low..=high`, both ASCII.
#[inline(always)]
fn bytes_within(word: u64, low: u8, high: u8) -> u64 {
    let ascii = word & !HIGH_BITS;
    let at_least_low = ascii + u64::from(0x80 - low) * ONES;
    let above_high = ascii + u64::from(0x7f - high) * ONES;
    at_least_low & !above_high & !word & HIGH_BITS
}

/// The value of eight digits whose first is in the lowest byte. A zero byte counts as the digit 0.
#[inline(always)]
fn decimal_value(word: u64) -> u64 {
    let digits = word & (0x0f * ONES);
    let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(1 + (10_000 << 32)) >> 32
}

#[inline(always)]
fn word_at<const N: usize>(text: &[u8; N], offset: usize) -> u64 {
    let mut word = [0; 8];
    word.copy_from_slice(&text[offset..offset + 8]);
    u64::from_le_bytes(word)
}

#[inline(always)]
fn decimal_digits(word: u64) -> u64 {
    bytes_within(word, b'0', b'9')
}

/// Exactly 19 digits, as a time in nanoseconds has from 2001 to 2286. The value is meaningless unless they are valid.
#[inline(always)]
pub fn nineteen_digits(text: &[u8; 19]) -> (u64, bool) {
    let (high, middle, low) = (word_at(text, 0), word_at(text, 3), word_at(text, 11));
    let value = (decimal_value(high << 40) * 100_000_000 + decimal_value(middle)).wrapping_mul(100_000_000);
    let valid = decimal_digits(high) & decimal_digits(middle) & decimal_digits(low) == HIGH_BITS;
    (value.wrapping_add(decimal_value(low)), valid)
}

/// The number that `text` starts with and its length, if it has 1 to 15 digits.
#[inline(always)]
pub fn leading_number(text: &[u8; 16]) -> Option<(u64, usize)> {
    let (first, second) = (word_at(text, 0), word_at(text, 8));
    let others = u128::from(!decimal_digits(second) & HIGH_BITS) << 64 | u128::from(!decimal_digits(first) & HIGH_BITS);
    let length = others.trailing_zeros() as usize / 8;
    if length == 0 || length == 16 {
        return None;
    }
    let digits = u128::from_le_bytes(*text) << (128 - 8 * length);
    Some((decimal_value(digits as u64) * 100_000_000 + decimal_value((digits >> 64) as u64), length))
}

#[inline(always)]
fn eight_hex_digits(word: u64) -> (u64, bool) {
    let letters = bytes_within(word, b'a', b'f');
    let nibbles = ((word & (0x0f * ONES)) + (letters >> 7) * 9).swap_bytes();
    let pairs = (nibbles | nibbles >> 4) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs | pairs >> 8) & 0x0000_ffff_0000_ffff;
    ((fours | fours >> 16) & 0xffff_ffff, letters | decimal_digits(word) == HIGH_BITS)
}

/// Exactly 16 lower-case hexadecimal digits. The value is meaningless unless they are valid.
#[inline(always)]
pub fn sixteen_hex_digits(text: &[u8; 16]) -> (u64, bool) {
    let (high, low) = (eight_hex_digits(word_at(text, 0)), eight_hex_digits(word_at(text, 8)));
    (high.0 << 32 | low.0, high.1 & low.1)
}

/// How many bytes come before the first quote, backslash or control character: 8 if there is none.
#[inline(always)]
pub fn plain_bytes(text: &[u8; 8]) -> usize {
    let word = u64::from_le_bytes(*text);
    let special = bytes_within(word, 0, 0x1f) | bytes_within(word, b'"', b'"') | bytes_within(word, b'\\', b'\\');
    special.trailing_zeros() as usize / 8
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Puts every byte value at every position of `sound`.
    fn variations<const N: usize>(sound: &[u8; N]) -> impl Iterator<Item = [u8; N]> {
        (0..N).flat_map(move |at| {
            (0..=255).map(move |byte| std::array::from_fn(|i| if i == at { byte } else { sound[i] }))
        })
    }

    fn plain(text: &[u8], radix: u32) -> Option<u64> {
        let is_digit = |byte: &u8| char::from(*byte).is_digit(radix) && !byte.is_ascii_uppercase();
        text.iter().all(is_digit).then(|| u64::from_str_radix(str::from_utf8(text).unwrap(), radix).ok())?
    }

    #[test]
    fn words_agree_with_the_standard_library() {
        let if_valid = |(value, valid): (u64, bool)| valid.then_some(value);
        for text in variations(b"shop.tax") {
            let is_plain = |byte: &&u8| **byte >= b' ' && !b"\"\\".contains(byte);
            assert_eq!(plain_bytes(&text), text.iter().take_while(is_plain).count());
        }
        for text in variations(b"1772438400566987321") {
            assert_eq!(if_valid(nineteen_digits(&text)), plain(&text, 10));
        }
        for text in variations(b"6f0ce587540ab9d6") {
            assert_eq!(if_valid(sixteen_hex_digits(&text)), plain(&text, 16));
        }
        for text in variations(b"9081726354453627") {
            let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
            assert_eq!(leading_number(&text), plain(&text[..length], 10).filter(|_| length < 16).map(|n| (n, length)));
        }
    }
}
