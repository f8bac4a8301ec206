//! JSON's arrays, within a limit on the memory that one value takes.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::{self, Deserialize, Deserializer, SeqAccess};

/// `{},` is three bytes and a parsed span a hundred times that, so the size of a value does not bound its memory.
pub const MOST_PARSED_BYTES: usize = 160 << 20;

thread_local! {
    /// What the lists of the value being parsed may still take, or `None` once they have asked for more. Derived
    /// deserializers can pass no state along, and serde's errors hold only text.
    static ROOM_BYTES: Cell<Option<usize>> = const { Cell::new(Some(MOST_PARSED_BYTES)) };
}

/// Call it before each value is parsed.
#[inline]
pub fn make_room() {
    ROOM_BYTES.set(Some(MOST_PARSED_BYTES));
}

/// Whether that is why this thread's last value failed to parse.
pub fn have_no_room() -> bool {
    ROOM_BYTES.get().is_none()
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
pub fn push<T, E: de::Error>(list: &mut Vec<T>, item: T) -> Result<(), E> {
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
