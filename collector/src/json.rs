//! Parses the envelope of a request within a limit on memory. `{},` is three bytes and tens of them once parsed, so the
//! size of a body is no such limit.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::{self, Deserialize, Deserializer, SeqAccess};

use crate::refusal::{Malformed, Refusal, TooLarge};

const MOST_PARSED_BYTES: usize = 160 << 20;

thread_local! {
    /// What the lists of the body being parsed may still take, or `None` once they have asked for more. Derived
    /// deserializers can pass no state along.
    static ROOM_BYTES: Cell<Option<usize>> = const { Cell::new(None) };
}

/// `expected` completes "not …".
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str, expected: &'static str) -> Result<T, Refusal> {
    ROOM_BYTES.set(Some(MOST_PARSED_BYTES));
    serde_json::from_str(json).map_err(|error| {
        if ROOM_BYTES.get().is_none() {
            Refusal::TooLarge(TooLarge::Parsed {
                most_bytes: MOST_PARSED_BYTES,
                line: error.line(),
                column: error.column(),
            })
        } else if error.is_data() {
            let cause = error.to_string();
            Malformed::Shape { expected, cause }.into()
        } else {
            Malformed::Json(error).into()
        }
    })
}

fn take_room(bytes: usize) -> bool {
    let left = ROOM_BYTES.get().and_then(|room| room.checked_sub(bytes));
    ROOM_BYTES.set(left);
    left.is_some()
}

/// An array, or null.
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

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a sequence")
    }

    fn visit_unit<E>(self) -> Result<List<T>, E> {
        Ok(List::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<List<T>, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element()? {
            if list.len() == list.capacity() {
                let more = (list.len() / 2).max(1);
                if !take_room(more * size_of::<T>()) {
                    return Err(de::Error::custom("no room is left"));
                }
                list.reserve_exact(more);
            }
            list.push(item);
        }
        Ok(List(list))
    }
}

/// Valid JSON on one line, for every reader's idea of a line and safe on a terminal. Values keep their bytes.
pub fn one_line(json: &str) -> String {
    let is_suspect = |byte: u8| byte < b' ' || byte == 0x7f || byte == 0xc2 || byte == 0xe2;
    // Unlike `any`, a fold does not stop early, and so is vectorized.
    let has_suspect = json
        .bytes()
        .fold(false, |found, byte| found | is_suspect(byte));
    if !has_suspect {
        return json.trim_ascii().to_owned();
    }
    let mut line = String::with_capacity(json.len());
    let mut in_string = false;
    let mut is_escaped = false;
    for character in json.chars() {
        match character {
            ' ' | '\t' | '\n' | '\r' if !in_string => continue,
            '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' => {
                line += &format!("\\u{:04x}", u32::from(character));
            }
            _ => line.push(character),
        }
        if character == '"' && !is_escaped {
            in_string = !in_string;
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    line.shrink_to_fit();
    line
}
