//! Parses one value, within limits on its depth and its memory.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, Range};

use serde::de::{self, Deserialize, Deserializer, SeqAccess};

use super::faults::WrongShape;
use super::limits::{MOST_NESTING, is_nested_too_deeply};
use super::quick;
use super::scalar::Scalar;

/// `{},` is three bytes and a parsed span a hundred times that, so the size of a value does not bound its memory.
const MOST_PARSED_BYTES: usize = 160 << 20;

thread_local! {
    /// What the lists of the value being parsed may still take, or `None` once they have asked for more. Derived
    /// deserializers can pass no state along, and serde's errors hold only text.
    static ROOM_BYTES: Cell<Option<usize>> = const { Cell::new(Some(MOST_PARSED_BYTES)) };
}

#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    #[error("it is nested deeper than the limit of {MOST_NESTING} levels")]
    TooDeep,
    /// Its lists take too much memory.
    #[error(transparent)]
    TooLarge(serde_json::Error),
    /// Sound JSON that does not fit the type.
    #[error(transparent)]
    Shape(serde_json::Error),
    #[error(transparent)]
    Syntax(serde_json::Error),
}

impl ParseError {
    /// For an error of the value that this thread has just parsed.
    fn of(error: serde_json::Error) -> Self {
        if ROOM_BYTES.get().is_none() {
            Self::TooLarge(error)
        } else if error.is_data() {
            Self::Shape(error)
        } else {
            Self::Syntax(error)
        }
    }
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
pub fn parse_as<'a, T: Deserialize<'a>>(
    text: Text<'a>,
    expected: &'static str,
) -> Result<(T, usize), WrongShape> {
    ROOM_BYTES.set(Some(MOST_PARSED_BYTES));
    if let Some(parsed) = text.checked.and_then(quick::parse) {
        return Ok(parsed);
    }
    parse_with_serde(text.bytes).map_err(|error| WrongShape { expected, error })
}

fn parse_with_serde<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<(T, usize), ParseError> {
    ROOM_BYTES.set(Some(MOST_PARSED_BYTES));
    let mut values = serde_json::Deserializer::from_slice(json).into_iter();
    let value = values
        .next()
        .unwrap_or_else(|| Err(de::Error::custom("it is empty")))
        .map_err(ParseError::of)?;
    let length = values.byte_offset();
    if is_nested_too_deeply(&json[..length]) {
        return Err(ParseError::TooDeep);
    }
    Ok((value, length))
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
        let room = ROOM_BYTES
            .get()
            .and_then(|room| room.checked_sub(more * size_of::<T>()));
        ROOM_BYTES.set(room);
        if room.is_none() {
            let most_mib = MOST_PARSED_BYTES >> 20;
            return Err(E::custom(format_args!(
                "its parts pass the limit of {most_mib} MiB"
            )));
        }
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
