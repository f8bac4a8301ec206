//! What a value may hold, and the means to hold it to that. `docs/input.md` lists the limits.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, Range};

use serde::de::{self, Deserialize, Deserializer, SeqAccess};

use super::quick;
use super::scalar::Scalar;
use crate::model::{DAY_NS, SECOND_NS};

/// The years 2000 to 2099. A time outside them is a zero, or in the wrong unit.
const PLAUSIBLE_TIMES_NS: Range<u64> = 946_684_800 * SECOND_NS..4_102_444_800 * SECOND_NS;
const MOST_DAYS: u64 = 30;
const MOST_NAME_BYTES: usize = 64 << 10;
pub const MOST_NESTING: usize = 128;
/// `{},` is three bytes and a parsed span a hundred times that, so the size of a value does not bound its memory.
const MOST_PARSED_BYTES: usize = 160 << 20;

/// `what` completes "… lie 40 days apart".
#[inline]
pub fn check_times(earliest_ns: u64, latest_ns: u64, what: &str) -> Result<(), String> {
    if let Some(time_ns) = [earliest_ns, latest_ns]
        .into_iter()
        .find(|it| !PLAUSIBLE_TIMES_NS.contains(it))
    {
        Err(format!(
            "the time {time_ns} is not nanoseconds since 1970 for a year from 2000 to 2099"
        ))
    } else if latest_ns.saturating_sub(earliest_ns) > MOST_DAYS * DAY_NS {
        Err(format!(
            "{what} lie {} days apart (the limit is {MOST_DAYS})",
            (latest_ns - earliest_ns).div_ceil(DAY_NS)
        ))
    } else {
        Ok(())
    }
}

#[inline]
pub fn check_name<'a>(name: &'a str, what: &str) -> Result<&'a str, String> {
    match name.len() {
        ..=MOST_NAME_BYTES => Ok(name),
        bytes => Err(format!(
            "{what} is {bytes} bytes long (the limit is {MOST_NAME_BYTES})"
        )),
    }
}

/// serde_json limits the nesting of what it reads, but not of what it skips.
pub fn is_nested_too_deeply(json: &[u8]) -> bool {
    // Counting without regard to strings is ten times quicker, and nearly always settles it.
    let mut depth = 0_usize;
    let may_be = json.chunks(64).any(|chunk| {
        let count = |brace: u8| {
            usize::from(
                chunk
                    .iter()
                    .map(|&byte| u8::from(byte | 0x20 == brace))
                    .sum::<u8>(),
            )
        };
        let deepest = depth + count(b'{');
        depth = deepest.saturating_sub(count(b'}'));
        deepest > MOST_NESTING
    });
    let (mut depth, mut in_string, mut is_escaped) = (0_usize, false, false);
    may_be
        && json.iter().any(|&byte| {
            match byte {
                _ if std::mem::take(&mut is_escaped) => {}
                b'\\' => is_escaped = in_string,
                b'"' => in_string = !in_string,
                b'{' | b'[' if !in_string => depth += 1,
                b'}' | b']' if !in_string => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth > MOST_NESTING
        })
}

thread_local! {
    /// What the lists of the value being parsed may still take. Derived deserializers can pass no state along.
    static ROOM_BYTES: Cell<usize> = const { Cell::new(MOST_PARSED_BYTES) };
}

/// Text, and the same as a string if it is known to be UTF-8, which the quick parser needs.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub bytes: &'a [u8],
    pub checked: Option<&'a str>,
}

impl<'a> Text<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            checked: str::from_utf8(bytes).ok(),
        }
    }

    pub fn part(self, range: Range<usize>) -> Self {
        Self {
            checked: self.checked.and_then(|text| text.get(range.clone())),
            bytes: &self.bytes[range],
        }
    }

    pub fn last(self, length: usize) -> Self {
        self.part(self.bytes.len() - length..self.bytes.len())
    }
}

/// The value that the text starts with, and its length.
pub fn parse<'a, T: Deserialize<'a>>(text: Text<'a>) -> serde_json::Result<(T, usize)> {
    ROOM_BYTES.set(MOST_PARSED_BYTES);
    if let Some(parsed) = text.checked.and_then(quick::parse) {
        return Ok(parsed);
    }
    ROOM_BYTES.set(MOST_PARSED_BYTES);
    let json = text.bytes;
    let mut values = serde_json::Deserializer::from_slice(json).into_iter();
    let value = values
        .next()
        .unwrap_or_else(|| Err(de::Error::custom("it is empty")))?;
    let length = values.byte_offset();
    match is_nested_too_deeply(&json[..length]) {
        true => Err(de::Error::custom(format_args!(
            "it is nested deeper than the limit of {MOST_NESTING} levels"
        ))),
        false => Ok((value, length)),
    }
}

/// A whole text, for types that only serde_json can fill.
#[cfg(feature = "collect")]
pub fn from_str<'a, T: Deserialize<'a>>(json: &'a str) -> serde_json::Result<T> {
    ROOM_BYTES.set(MOST_PARSED_BYTES);
    serde_json::from_str(json)
}

/// An array, or null. All the lists of one value share a limit on their memory.
#[derive(Hash)]
pub struct List<T>(Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ListVisitor(PhantomData))
    }
}

struct ListVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for ListVisitor<T> {
    type Value = List<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_unit<E>(self) -> Result<List<T>, E> {
        Ok(List::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<List<T>, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element()? {
            push(&mut list, item)?;
        }
        Ok(List(list))
    }
}

#[inline(always)]
fn push<T, E: de::Error>(list: &mut Vec<T>, item: T) -> Result<(), E> {
    if list.len() == list.capacity() {
        // Most lists have one item, and a record has up to eight stamps.
        let more = if list.is_empty() {
            1
        } else {
            (list.len() / 2).max(7)
        };
        let room = ROOM_BYTES.get().checked_sub(more * size_of::<T>());
        ROOM_BYTES.set(room.ok_or_else(|| {
            E::custom(format_args!(
                "its parts pass the limit of {} MiB",
                MOST_PARSED_BYTES >> 20
            ))
        })?);
        list.reserve_exact(more);
    }
    list.push(item);
    Ok(())
}

/// An object with any keys, under the same limit as the lists.
#[derive(Hash)]
pub struct Entries<'a, T>(pub Vec<(Scalar<'a>, T)>);

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Entries<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> de::Visitor<'de> for Entries<'a, T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: de::MapAccess<'de>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some(entry) = object.next_entry()? {
            push(&mut self.0, entry)?;
        }
        Ok(self)
    }
}
