//! Parses one value, within limits on its depth and its memory.

use std::fmt;
use std::ops::Range;

use serde::de::{self, Deserialize, Deserializer};
use staintrace_wire::lists;

use super::faults::WrongShape;
use super::limits::{MOST_NESTING, is_nested_too_deeply};
use super::quick;
use super::scalar::Scalar;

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
        if lists::have_no_room() {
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
    lists::make_room();
    if let Some(parsed) = text.checked.and_then(quick::parse) {
        return Ok(parsed);
    }
    parse_with_serde(text.bytes).map_err(|error| WrongShape { expected, error })
}

fn parse_with_serde<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<(T, usize), ParseError> {
    lists::make_room();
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
            lists::push(&mut self.0, entry)?;
        }
        Ok(self)
    }
}
