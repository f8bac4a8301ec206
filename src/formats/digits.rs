//! Decimal and hexadecimal text to numbers, eight characters in each machine word.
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
    u64::from_le_bytes(std::array::from_fn(|index| text[offset + index]))
}

/// Exactly 19 digits: a time in nanoseconds between the years 2001 and 2286.
#[inline(always)]
pub fn nineteen_digits(text: &[u8; 19]) -> Option<u64> {
    let words = [word_at(text, 0), word_at(text, 3), word_at(text, 11)];
    let digits = words.iter().fold(HIGH_BITS, |all, &word| all & bytes_within(word, b'0', b'9'));
    (digits == HIGH_BITS).then(|| {
        (decimal_value(words[0] << 40) * 100_000_000 + decimal_value(words[1])) * 100_000_000 + decimal_value(words[2])
    })
}

/// The number that `text` starts with and its length, if it has 1 to 15 digits.
#[inline(always)]
pub fn leading_number(text: &[u8; 16]) -> Option<(u64, usize)> {
    const POWERS: [u64; 8] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000];
    let digits_in = |word| (!bytes_within(word, b'0', b'9') & HIGH_BITS).trailing_zeros() as usize / 8;
    let first_digits = |word: u64, count: usize| decimal_value(word << (64 - 8 * count));
    let (first, second) = (word_at(text, 0), word_at(text, 8));
    match (digits_in(first), digits_in(second)) {
        (0, _) | (8, 8) => None,
        (8, 0) => Some((decimal_value(first), 8)),
        (8, more) => Some((decimal_value(first) * POWERS[more % 8] + first_digits(second, more), 8 + more)),
        (count, _) => Some((first_digits(first, count), count)),
    }
}

/// Exactly 16 lower-case hexadecimal digits.
#[inline(always)]
pub fn sixteen_hex_digits(text: &[u8; 16]) -> Option<u64> {
    let half = |word: u64| {
        let letters = bytes_within(word, b'a', b'f');
        let nibbles = ((word & (0x0f * ONES)) + (letters >> 7) * 9).swap_bytes();
        let pairs = (nibbles | nibbles >> 4) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs | pairs >> 8) & 0x0000_ffff_0000_ffff;
        (letters | bytes_within(word, b'0', b'9') == HIGH_BITS).then_some((fours | fours >> 16) & 0xffff_ffff)
    };
    Some(half(word_at(text, 0))? << 32 | half(word_at(text, 8))?)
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
        for text in variations(b"1772438400566987321") {
            assert_eq!(nineteen_digits(&text), plain(&text, 10));
        }
        for text in variations(b"6f0ce587540ab9d6") {
            assert_eq!(sixteen_hex_digits(&text), plain(&text, 16));
        }
        for text in variations(b"9081726354453627") {
            let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
            assert_eq!(leading_number(&text), plain(&text[..length], 10).filter(|_| length < 16).map(|n| (n, length)));
        }
    }
}
