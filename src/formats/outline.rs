//! Tells from the keys of an object which formats it may be in.

use std::fmt;

use serde::de::{self, Deserializer, IgnoredAny, MapAccess};

use super::{Scalar, Signature};

const LOG_KEYS: [&str; 5] = ["msg", "message", "log", "MESSAGE", "textPayload"];
/// How far into a value a format's mark is looked for.
const MARKED_BYTES: usize = 4 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The envelope of spans, which can be of several kinds.
    Otlp,
    /// A kind's own JSON, by the position of its reader.
    Own(usize),
    /// A line of a JSON log, whose message may hold a value.
    LogEntry,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Clue {
    pub format: Format,
    /// If the value cannot be read in this format, it is broken, and not merely some other JSON.
    pub is_sure: bool,
}

/// What can be said of an object, as far as it is sound JSON.
pub struct Outline {
    pub length: serde_json::Result<usize>,
    /// The best first.
    pub clues: Vec<Clue>,
    pub has_companion_key: bool,
}

impl Outline {
    /// Of the object that `text` starts with.
    pub fn of(text: &[u8], signatures: &[(Format, &Signature)]) -> Self {
        let mut keys = Keys {
            signatures,
            clues: Vec::new(),
            has_companion_key: false,
        };
        let mut deserializer = serde_json::Deserializer::from_slice(text);
        let read = deserializer.deserialize_map(&mut keys);
        let length = read.map(|()| deserializer.into_iter::<IgnoredAny>().byte_offset());

        let end = *length.as_ref().unwrap_or(&text.len());
        let start = &text[..end.min(MARKED_BYTES)];
        let mut clues = keys.clues;
        for clue in clues.iter_mut().filter(|clue| !clue.is_sure) {
            let is_marked = |&(format, signature): &(Format, &Signature)| {
                format == clue.format && signature.has_mark_in(start)
            };
            clue.is_sure = signatures.iter().any(is_marked);
        }
        clues.sort_by_key(|clue| (!clue.is_sure, clue.format == Format::LogEntry));
        Self {
            length,
            clues,
            has_companion_key: keys.has_companion_key,
        }
    }
}

/// Gathers the clues among an object's keys.
struct Keys<'a> {
    signatures: &'a [(Format, &'a Signature)],
    clues: Vec<Clue>,
    has_companion_key: bool,
}

impl Keys<'_> {
    fn note(&mut self, key: &str) {
        if LOG_KEYS.contains(&key) {
            self.add(Format::LogEntry, false);
        }
        for &(format, signature) in self.signatures {
            let is_sure = signature.keys.contains(&key);
            if is_sure || signature.weak_keys.contains(&key) {
                self.add(format, is_sure);
            }
            self.has_companion_key |= signature.companion_keys.contains(&key);
        }
    }

    fn add(&mut self, format: Format, is_sure: bool) {
        match self.clues.iter_mut().find(|clue| clue.format == format) {
            Some(known) => known.is_sure |= is_sure,
            None => self.clues.push(Clue { format, is_sure }),
        }
    }
}

impl<'de> de::Visitor<'de> for &mut Keys<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some(key) = object.next_key::<Scalar<'de>>()? {
            self.note(key.as_text().unwrap_or_default());
            object.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}
