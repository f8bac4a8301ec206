//! Why something is not a readable value, in words. They are worked out only for the few faults that are shown.

use std::fmt::{self, Display};

use serde::de::IgnoredAny;

use super::limits::is_nested_too_deeply;
use super::parse::ParseError;
use super::signature;
use crate::model::secrets;
use crate::scan::Undecoded;

/// What an error says, without its place.
fn message(error: &serde_json::Error) -> String {
    let whole = secrets::mask(&error.to_string()).into_owned();
    match whole.rsplit_once(" at line ") {
        Some((message, _)) => message.to_owned(),
        None => whole,
    }
}

/// Where in its value an error is.
fn place(error: &serde_json::Error) -> String {
    let column = error.column();
    match error.line() {
        0 => String::new(),
        1 => format!(" at column {column}"),
        line => format!(" at column {column} of the value's line {line}"),
    }
}

/// Sound JSON that no kind reads.
pub struct UnknownJson<'a>(pub &'a [u8]);

impl Display for UnknownJson<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(undecoded) = Undecoded::in_json(self.0) {
            return undecoded.fmt(f);
        }
        let mut names: Vec<&str> = signature::all().map(|signature| signature.name).collect();
        let last = names.pop().unwrap_or_default();
        let others = names.join(", ");
        write!(f, "JSON of no known format: it is not {others} or {last}")
    }
}

/// Text that should have been JSON, with its line ending if it has one.
pub struct NotJson<'a>(pub &'a [u8]);

impl Display for NotJson<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.0;
        if is_nested_too_deeply(text) {
            return ParseError::TooDeep.fmt(f);
        }
        let Err(error) = serde_json::from_slice::<IgnoredAny>(text.trim_ascii_end()) else {
            return UnknownJson(text).fmt(f);
        };
        let place = place(&error);
        let lines = error.line();
        if !error.is_eof() {
            write!(f, "not valid JSON: {}{place}", message(&error))
        } else if !text.ends_with(b"\n") {
            f.write_str("the last line is cut off; the file may still be being written")
        } else if lines <= 1 {
            write!(f, "the line ends in the middle of its JSON,{place}")
        } else {
            write!(
                f,
                "the value that starts here is cut off after {lines} lines"
            )
        }
    }
}

/// JSON that is not what its keys promise.
#[derive(Debug)]
pub struct WrongShape {
    pub expected: &'static str,
    pub error: ParseError,
}

impl std::error::Error for WrongShape {}

impl Display for WrongShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.error {
            ParseError::TooDeep => self.error.fmt(f),
            ParseError::TooLarge(error) => f.write_str(&message(error)),
            ParseError::Shape(error) => {
                write!(
                    f,
                    "not {}: {:.120}{}",
                    self.expected,
                    message(error),
                    place(error)
                )
            }
            ParseError::Syntax(error) => {
                write!(f, "not valid JSON: {}{}", message(error), place(error))
            }
        }
    }
}
