//! Why something is not a readable value, in words. They are worked out only for the few faults that are shown.

use std::fmt::{self, Display};

use serde::de::IgnoredAny;

use super::limits::{MOST_NESTING, is_nested_too_deeply};

pub const UNKNOWN_JSON: &str =
    "JSON of no known format: it is not OTLP, Spark progress or OpenLineage";

fn message(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message
        .rsplit_once(" at line ")
        .map_or(message.clone(), |(message, _)| message.to_owned())
}

/// Where in its value an error is.
fn place(error: &serde_json::Error) -> String {
    match (error.line(), error.column()) {
        (0, _) => String::new(),
        (1, column) => format!(" at column {column}"),
        (line, column) => format!(" at column {column} of the value's line {line}"),
    }
}

/// Text that should have been JSON, with its line ending if it has one.
pub struct NotJson<'a>(pub &'a [u8]);

impl Display for NotJson<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if is_nested_too_deeply(self.0) {
            return write!(
                f,
                "it is nested deeper than the limit of {MOST_NESTING} levels"
            );
        }
        let Err(error) = serde_json::from_slice::<IgnoredAny>(self.0.trim_ascii_end()) else {
            return f.write_str(UNKNOWN_JSON);
        };
        match (error.is_eof(), self.0.ends_with(b"\n"), error.line()) {
            (true, false, _) => {
                f.write_str("the last line is cut off; the file may still be being written")
            }
            (true, true, ..=1) => write!(
                f,
                "the line ends in the middle of its JSON,{}",
                place(&error)
            ),
            (true, true, lines) => write!(
                f,
                "the value that starts here is cut off after {lines} lines"
            ),
            _ => write!(f, "not valid JSON: {}{}", message(&error), place(&error)),
        }
    }
}

/// Sound JSON that is not what its keys promise.
pub struct WrongShape {
    pub expected: &'static str,
    pub error: serde_json::Error,
}

impl Display for WrongShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (message, place) = (message(&self.error), place(&self.error));
        match self.error.is_data() {
            true if message.contains("the limit of") => f.write_str(&message),
            true => write!(f, "not {}: {message:.120}{place}", self.expected),
            false => write!(f, "not valid JSON: {message}{place}"),
        }
    }
}
