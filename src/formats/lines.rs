//! Finds the JSON values in text: one to a line, several, spread over many, in an array, or behind a log's prefix.

use std::fmt::Display;

use memchr::{memchr_iter, memmem};

use super::faults::{NotJson, UnknownJson};
use super::line::Line;
use super::values::{Malformed, Value, ValueReader};
use super::{KindReader, LogText, Receiver, Stray, Text, prefixed};
use crate::model::Origin;

/// Keeps the time spent on broken text in proportion to its length.
const MOST_OVERRUNS_IN_A_BLOCK: usize = 16;
/// The same for prefixed values, each of whose inner objects is tried in turn if the whole is of no use.
const MOST_PASSES_FOR_PREFIXES: usize = 32;

/// Fewer are too few to have been a line.
const FEWEST_ZEROS: usize = 128;

/// What a block held.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Of known formats.
    pub values: u64,
    /// Those that stood behind a log's prefix or in its message.
    pub logged_values: u64,
    pub engine_layout_lines: u64,
    /// Log rotation leaves them before a file's first value. After one, they stand where a power cut lost lines.
    pub has_zeros: bool,
    pub has_zeros_after_a_value: bool,
}

impl Tally {
    pub fn add(&mut self, other: Self) {
        self.has_zeros_after_a_value |= other.has_zeros_after_a_value;
        self.has_zeros |= other.has_zeros;
        self.values += other.values;
        self.logged_values += other.logged_values;
        self.engine_layout_lines += other.engine_layout_lines;
    }
}

/// One for each thread.
pub struct TextReader {
    values: ValueReader,
    tally: Tally,
    is_in_banner: bool,
    /// Broken values that took the parser far into the lines after them.
    overruns: usize,
    prefix_budget_bytes: usize,
    broken_values: u64,
    is_in_message: bool,
    #[cfg(any(test, fuzzing))]
    pub skips_fast_path: bool,
}

impl TextReader {
    pub fn new(readers: Vec<KindReader>) -> Self {
        Self {
            values: ValueReader::new(readers),
            tally: Tally::default(),
            is_in_banner: false,
            overruns: 0,
            prefix_budget_bytes: 0,
            broken_values: 0,
            is_in_message: false,
            #[cfg(any(test, fuzzing))]
            skips_fast_path: false,
        }
    }

    /// `origin` is the line before the block, and is left at the block's last line.
    pub fn read(
        &mut self,
        mut block: &[u8],
        origin: &mut Origin,
        receiver: &mut impl Receiver,
    ) -> Tally {
        self.is_in_banner = origin.chunk == 0 && origin.line_in_chunk == 0;
        self.overruns = 0;
        self.prefix_budget_bytes = MOST_PASSES_FOR_PREFIXES * block.len();
        let mut checked = None;
        while !block.is_empty() {
            origin.line_in_chunk += 1;
            block = match self.read_engine_lines(block, origin, receiver) {
                Some(rest) => rest,
                None => {
                    let text = checked
                        .get_or_insert_with(|| self.text_of(block))
                        .last(block.len());
                    self.read_any_line(text, origin, receiver)
                }
            };
        }
        std::mem::take(&mut self.tally)
    }

    /// Each kind's reader, with the fragments that it has kept.
    pub fn into_readers(self) -> Vec<KindReader> {
        self.values.readers
    }

    fn text_of<'a>(&self, bytes: &'a [u8]) -> Text<'a> {
        #[cfg(any(test, fuzzing))]
        if self.skips_fast_path {
            return Text {
                bytes,
                checked: None,
            };
        }
        Text::new(bytes)
    }

    #[inline(never)]
    fn read_engine_lines<'a>(
        &mut self,
        text: &'a [u8],
        origin: &mut Origin,
        receiver: &mut impl Receiver,
    ) -> Option<&'a [u8]> {
        #[cfg(any(test, fuzzing))]
        if self.skips_fast_path {
            return None;
        }
        let first_line = origin.line_in_chunk;
        let rest = self.values.rows.read_lines(text, origin, receiver)?;
        let lines = origin.line_in_chunk - first_line + 1;
        self.tally.values += lines;
        self.tally.engine_layout_lines += lines;
        Some(rest)
    }

    /// Reads the line that `text` starts with, and any that its values run on to. Returns the text after them.
    #[inline(never)]
    fn read_any_line<'a>(
        &mut self,
        text: Text<'a>,
        origin: &mut Origin,
        receiver: &mut impl Receiver,
    ) -> &'a [u8] {
        if let [b'\n', rest @ ..] = text.bytes {
            return rest;
        }
        let mut line = Line::first_of(text.bytes);
        loop {
            let start = line.at;
            line.skip_padding();
            if line.text[start..line.at].ends_with(&[0; FEWEST_ZEROS]) {
                self.tally.has_zeros = true;
                self.tally.has_zeros_after_a_value |= self.tally.values > 0;
            }
            if line.is_at_end() {
                return line.next_lines();
            }
            if !line.is_at_object()
                && (self.read_prefixed_value(&mut line, origin, receiver)
                    || !self.skip_text(&mut line, start, origin, receiver))
            {
                return line.next_lines();
            }
            if line.at > 0
                && let Some(rest) = self.read_engine_lines(&text.bytes[line.at..], origin, receiver)
            {
                self.tally.logged_values += u64::from(line.has_prefix);
                return rest;
            }
            let end = self.read_object(text, &mut line, origin, receiver);
            origin.line_in_chunk += line.move_to(end);
        }
    }

    /// Returns where to read on.
    fn read_object(
        &mut self,
        text: Text<'_>,
        line: &mut Line<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> usize {
        let reach = if self.overruns < MOST_OVERRUNS_IN_A_BLOCK {
            text.bytes.len()
        } else {
            line.end
        };
        match self
            .values
            .read(text.part(line.at..reach), origin, receiver)
        {
            Ok((value, length)) => {
                self.note_value(value, line, origin, receiver);
                line.at + length
            }
            Err(malformed) => self.skip_malformed(&malformed, line, origin, receiver),
        }
    }

    /// If the line opens one, reads it and moves to the end of its last line.
    fn read_prefixed_value(
        &mut self,
        line: &mut Line<'_>,
        origin: &mut Origin,
        receiver: &mut impl Receiver,
    ) -> bool {
        let words = &line.text[line.at..line.end];
        let Some(value) =
            prefixed::value_opening_at_end(words, line.next_lines(), &mut self.prefix_budget_bytes)
        else {
            return false;
        };
        let is_read = self.read_message(&value.json, origin, receiver);
        if is_read {
            origin.line_in_chunk += line.move_to(line.end + value.length);
        }
        is_read
    }

    /// Moves on to the next object in the line, and returns whether there is one. The text begins at `start`.
    fn skip_text(
        &mut self,
        line: &mut Line<'_>,
        start: usize,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> bool {
        let object = line.next_object();
        let words = &line.text[line.at..object.unwrap_or(line.end)];
        let log_text = LogText {
            words,
            precedes_object: object.is_some(),
            next_lines: line.next_lines(),
        };
        self.values.read_log_text(&log_text, origin, receiver);
        // What is left of a value that lost its start, as to log rotation.
        let is_remnant =
            memmem::find(words, b"\":").is_some() || words.trim_ascii_end().ends_with(b"]}");
        if object.is_none() || is_remnant {
            let stray = if is_remnant || words.starts_with(b"{") {
                Stray::Text
            } else {
                self.banner_or_text()
            };
            let cause = NotJson(&line.text[start..line.end]);
            self.report_once(stray, line, origin, &cause, receiver);
        }
        line.has_prefix |= !is_remnant;
        if let Some(object) = object {
            line.at = object;
        }
        object.is_some()
    }

    fn banner_or_text(&self) -> Stray {
        if self.is_in_banner && self.tally.values == 0 {
            Stray::Banner
        } else {
            Stray::Text
        }
    }

    /// A line is one fault, however many parts it falls into.
    fn report_once(
        &mut self,
        stray: Stray,
        line: &mut Line<'_>,
        origin: &Origin,
        cause: &dyn Display,
        receiver: &mut impl Receiver,
    ) {
        self.is_in_banner &= stray == Stray::Banner;
        self.broken_values += u64::from(stray == Stray::Broken);
        if (line.faults == 0 && !self.is_in_message) || stray == Stray::Broken {
            receiver.stray(stray, origin, cause);
        }
        line.faults = line.faults.max(1);
    }

    fn note_value(
        &mut self,
        value: Value,
        line: &mut Line<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) {
        match value {
            Value::Known => {
                self.tally.values += 1;
                self.tally.logged_values += u64::from(line.has_prefix || self.is_in_message);
                // What follows a value in a log is the log's own.
                line.faults = line.faults.max(usize::from(line.has_prefix));
            }
            Value::Broken(fault) => self.report_once(Stray::Broken, line, origin, &fault, receiver),
            Value::Text(ref message) if self.read_message(message.as_bytes(), origin, receiver) => {
            }
            Value::Text(_) | Value::Companion | Value::Unknown => {
                let stray = match value {
                    Value::Companion => Stray::Companion,
                    _ if line.has_prefix => self.banner_or_text(),
                    _ => Stray::Json,
                };
                let cause = UnknownJson(&line.text[line.at..]);
                self.report_once(stray, line, origin, &cause, receiver);
            }
        }
    }

    /// Returns whether it held a value, be it a broken one. A message within a message is not looked into.
    fn read_message(
        &mut self,
        message: &[u8],
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> bool {
        if self.is_in_message {
            return false;
        }
        let values_before = self.tally.values + self.broken_values;
        let mut rest = message;
        let whole = self.text_of(rest);
        self.is_in_message = true;
        while !rest.is_empty() {
            rest = self.read_any_line(whole.last(rest.len()), &mut origin.clone(), receiver);
        }
        self.is_in_message = false;
        self.tally.values + self.broken_values > values_before
    }

    /// Returns where to read on.
    fn skip_malformed(
        &mut self,
        malformed: &Malformed,
        line: &mut Line<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> usize {
        let end = if malformed.lines > 1 {
            line.end_of_continuation()
        } else {
            line.end
        };
        let value = &line.text[line.at..end];
        self.overruns += usize::from(malformed.lines > 3 + memchr_iter(b'\n', value).count());
        let stray = if malformed.is_of_known_format {
            Stray::Broken
        } else if line.has_prefix {
            Stray::Text
        } else {
            Stray::Torn
        };
        self.report_once(stray, line, origin, &NotJson(value), receiver);
        line.faults += 1;
        line.value_behind_torn_one().unwrap_or(end)
    }
}
