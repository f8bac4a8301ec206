//! The readers of the kinds other than rows.
//!
//! Those write *fragments*: spans, reports or events that have to be joined with others, or may repeat one. Each
//! thread's [`Reader`] keeps them until the scan ends.

use std::any::Any;
use std::fmt::Display;

use jiff::civil::Date;

use super::otlp::{ResourceSpans, Span};
use super::{Receiver, Text, WrongShape};
use crate::model::{Kind, Origin};

/// Finds one kind's fragments, and keeps them.
pub trait Reader: Any + Send {
    /// Reads the object that `text` starts with, and returns its length. For an object of another kind it keeps
    /// nothing, and returns `None` or an error.
    fn read_value(
        &mut self,
        _text: Text<'_>,
        _intake: &mut Intake<'_>,
    ) -> Result<Option<usize>, WrongShape> {
        Ok(None)
    }

    /// The spans of a resource that are no rows.
    fn read_spans(
        &mut self,
        _resource: &ResourceSpans<'_>,
        _spans: &[&Span<'_>],
        _intake: &mut Intake<'_>,
    ) {
    }

    fn read_log_text(&mut self, _text: &LogText<'_>, _intake: &mut Intake<'_>) {}

    /// An entry of a JSON log, and its `msg`.
    fn read_log_entry(&mut self, _message: &str, _entry: Text<'_>) {}

    /// All that it has kept, to compare one way of parsing with another.
    #[cfg(any(test, fuzzing))]
    fn describe_kept(&self) -> String;
}

pub struct KindReader {
    pub kind: Kind,
    pub reader: Box<dyn Reader>,
}

/// The part of a line that is no JSON.
pub struct LogText<'a> {
    pub words: &'a [u8],
    /// An object follows it on its line.
    pub precedes_object: bool,
    /// To the end of the block.
    pub next_lines: &'a [u8],
}

/// Where a reader reports what it finds in one value.
pub struct Intake<'a> {
    pub kind: Kind,
    pub origin: &'a Origin,
    pub receiver: &'a mut dyn Receiver,
}

impl Intake<'_> {
    /// Counts a fragment, and returns whether it is worth keeping.
    pub fn count(&mut self) -> bool {
        self.receiver.fragment(self.kind)
    }

    pub fn directory_date(&self) -> Option<Date> {
        self.receiver.directory_date()
    }

    /// Counts a fragment, and adds it to `kept` if it is worth keeping.
    pub fn keep<T>(&mut self, fragment: T, kept: &mut Vec<Placed<T>>) {
        if self.count() {
            let place = Place {
                origin: self.origin.clone(),
                date: self.directory_date(),
            };
            kept.push(Placed { fragment, place });
        }
    }

    pub fn fault(&mut self, cause: &dyn Display) {
        self.receiver.faulty_fragment(self.kind, self.origin, cause);
    }
}

/// Where a fragment was found.
#[derive(Debug)]
pub struct Place {
    pub origin: Origin,
    /// That of its date directory.
    pub date: Option<Date>,
}

#[derive(Debug)]
pub struct Placed<T> {
    pub fragment: T,
    pub place: Place,
}
