//! Finds the JSON values in text: one to a line, several, spread over many, in an array, or behind a log's prefix.

use memchr::{memchr, memchr_iter, memmem};

use super::faults::{NotJson, UNKNOWN_JSON};
use super::limits::Text;
use super::spark::failure_in_log;
use super::values::{Malformed, Value, ValueReader};
use super::{Receiver, Stray};
use crate::model::{Kind, Origin};

/// These two keep the time spent on broken text in proportion to its length.
const MOST_FAULTS_IN_A_LINE: usize = 16;
const MOST_OVERRUNS_IN_A_BLOCK: usize = 16;

/// What a block held.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Of known formats.
    pub values: u64,
    /// Those that stood behind a log's prefix or in its message.
    pub logged_values: u64,
    pub engine_layout_lines: u64,
}

impl Tally {
    pub fn add(&mut self, other: Self) {
        self.values += other.values;
        self.logged_values += other.logged_values;
        self.engine_layout_lines += other.engine_layout_lines;
    }
}

/// One for each thread.
#[derive(Default)]
pub struct TextReader {
    values: ValueReader,
    tally: Tally,
    is_in_banner: bool,
    /// Broken values that took the parser far into the lines after them.
    overruns: usize,
    is_in_message: bool,
    #[cfg(any(test, fuzzing))]
    skips_fast_path: bool,
}

impl TextReader {
    #[cfg(any(test, fuzzing))]
    pub fn without_fast_path() -> Self {
        Self {
            skips_fast_path: true,
            ..Self::default()
        }
    }

    /// `origin` is the line before the block, and is left at the block's last line.
    pub fn read(
        &mut self,
        mut block: &[u8],
        origin: &mut Origin,
        receiver: &mut impl Receiver,
    ) -> Tally {
        (self.is_in_banner, self.overruns) = (origin.chunk == 0 && origin.line_in_chunk == 0, 0);
        let (mut job, mut checked) = ("", None);
        while !block.is_empty() {
            origin.line_in_chunk += 1;
            block = match self.read_engine_line(block, &mut job, origin, receiver) {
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
    fn read_engine_line<'a>(
        &mut self,
        text: &'a [u8],
        job: &mut &'a str,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> Option<&'a [u8]> {
        #[cfg(any(test, fuzzing))]
        if self.skips_fast_path {
            return None;
        }
        let rest = self
            .values
            .spans
            .read_engine_line(text, job, origin, receiver)?;
        self.tally.values += 1;
        self.tally.engine_layout_lines += 1;
        Some(rest)
    }

    /// Reads the line that `text` starts with, and any that its values run on to. Returns the text after them.
    #[inline(never)]
    fn read_any_line<'a>(
        &mut self,
        whole: Text<'a>,
        origin: &mut Origin,
        receiver: &mut impl Receiver,
    ) -> &'a [u8] {
        let text = whole.bytes;
        if let [b'\n', rest @ ..] = text {
            return rest;
        }
        let mut line = Line {
            text,
            at: 0,
            end: line_end(text, 0),
            has_prefix: false,
            faults: 0,
        };
        loop {
            let padding = line.at;
            line.skip_padding();
            if line.at == line.end || text[line.at] == b'\n' {
                return &text[line.end..];
            }
            if !opens_object(&text[line.at..])
                && !self.skip_text(&mut line, padding, origin, receiver)
            {
                return &text[line.end..];
            }
            if line.at > 0
                && let Some(rest) =
                    self.read_engine_line(&text[line.at..], &mut "", origin, receiver)
            {
                self.tally.logged_values += u64::from(line.has_prefix);
                return rest;
            }
            let reach = if self.overruns < MOST_OVERRUNS_IN_A_BLOCK {
                text.len()
            } else {
                line.end
            };
            let end = match self
                .values
                .read(whole.part(line.at..reach), origin, receiver)
            {
                Ok((value, length)) => {
                    self.note_value(value, &mut line, origin, receiver);
                    line.at + length
                }
                Err(malformed) => self.skip_malformed(&malformed, &mut line, origin, receiver),
            };
            if end >= line.end && end > line.at {
                origin.line_in_chunk += memchr_iter(b'\n', &text[line.at..end - 1]).count() as u64;
                line.end = line_end(text, end - 1);
            }
            line.at = end;
        }
    }

    /// Moves on to the next object in the line, and returns whether there is one. The text begins at `start`.
    fn skip_text(
        &mut self,
        line: &mut Line<'_>,
        start: usize,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> bool {
        let text = line.text;
        let mut braces = memchr_iter(b'{', &text[line.at..line.end]).map(|at| line.at + at);
        let object = braces.find(|&at| opens_object(&text[at..]));
        let skipped = &text[line.at..object.unwrap_or(line.end)];
        if let Some(failure) = failure_in_log(skipped, &text[line.end..]) {
            receiver.piece(failure, origin);
        }
        if object.is_none() && skipped.trim_ascii_end().ends_with(b"made progress: {") {
            let cause = "the progress report's lines do not follow it; if each has a prefix, remove that first";
            receiver.faulty_piece(Kind::Spark, origin, &cause);
        }
        // What is left of a value that lost its start, as to log rotation.
        let is_fragment =
            memmem::find(skipped, b"\":").is_some() || skipped.trim_ascii_end().ends_with(b"]}");
        if object.is_none() || is_fragment {
            let is_banner = self.is_in_banner
                && self.tally.values == 0
                && !is_fragment
                && !skipped.starts_with(b"{");
            let stray = if is_banner {
                Stray::Banner
            } else {
                Stray::Text
            };
            self.report_once(
                stray,
                line,
                origin,
                &NotJson(&text[start..line.end]),
                receiver,
            );
        }
        line.has_prefix |= !is_fragment;
        object.inspect(|&at| line.at = at).is_some()
    }

    /// A line is one fault, however many pieces it falls into.
    fn report_once(
        &mut self,
        stray: Stray,
        line: &mut Line<'_>,
        origin: &Origin,
        cause: &dyn std::fmt::Display,
        receiver: &mut impl Receiver,
    ) {
        self.is_in_banner &= stray == Stray::Banner;
        if line.faults == 0 && !self.is_in_message || stray == Stray::Broken {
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
            Value::Text(message)
                if !self.is_in_message && self.read_message(&message, origin, receiver) => {}
            _ if line.has_prefix => {
                let stray = if self.is_in_banner && self.tally.values == 0 {
                    Stray::Banner
                } else {
                    Stray::Text
                };
                self.report_once(stray, line, origin, &UNKNOWN_JSON, receiver);
            }
            _ => self.report_once(Stray::Json, line, origin, &UNKNOWN_JSON, receiver),
        }
    }

    /// Returns whether it held a value.
    fn read_message(
        &mut self,
        message: &str,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> bool {
        let (values_before, mut rest) = (self.tally.values, message.as_bytes());
        let whole = self.text_of(rest);
        self.is_in_message = true;
        while !rest.is_empty() {
            rest = self.read_any_line(whole.last(rest.len()), &mut origin.clone(), receiver);
        }
        self.is_in_message = false;
        self.tally.values > values_before
    }

    /// Returns where to read on.
    fn skip_malformed(
        &mut self,
        malformed: &Malformed,
        line: &mut Line<'_>,
        origin: &Origin,
        receiver: &mut impl Receiver,
    ) -> usize {
        let (text, start) = (line.text, line.at);
        let end = if malformed.lines > 1 {
            line.end_of_continuation()
        } else {
            line.end
        };
        self.overruns +=
            usize::from(malformed.lines > 3 + memchr_iter(b'\n', &text[start..end]).count());
        let stray = match malformed.is_of_known_format {
            true => Stray::Broken,
            false if line.has_prefix => Stray::Text,
            false => Stray::Torn,
        };
        self.report_once(stray, line, origin, &NotJson(&text[start..end]), receiver);
        line.faults += 1;
        // A writer that died and started again leaves its next value right behind the torn one.
        let opening = text[start..line.end]
            .first_chunk::<12>()
            .filter(|_| line.faults <= MOST_FAULTS_IN_A_LINE);
        let next = opening.and_then(|opening| memmem::find(&text[start + 1..line.end], opening));
        let next = next.or_else(|| {
            memmem::find(&text[start + 1..line.end], b"{\"resourceSpans\"")
                .filter(|_| line.faults <= MOST_FAULTS_IN_A_LINE)
        });
        next.map_or(end, |at| start + 1 + at)
    }
}

/// A place in the text, on a line that ends at `end`.
struct Line<'a> {
    /// From the start of the first line to the end of the block.
    text: &'a [u8],
    at: usize,
    end: usize,
    has_prefix: bool,
    faults: usize,
}

impl Line<'_> {
    /// White space, the punctuation of an outer array, the zeros that log rotation leaves, and the byte-order marks
    /// that `cat` leaves in the middle of a stream.
    fn skip_padding(&mut self) {
        let mut has_opened_array = false;
        loop {
            self.at += match self.text[self.at..self.end] {
                [b' ' | b'\t' | b'\r' | b',' | b']' | 0 | 0x1e, ..] => 1,
                [b'[', ..] if !std::mem::replace(&mut has_opened_array, true) => 1,
                [0xef, 0xbb, 0xbf, ..] => 3,
                _ => return,
            };
        }
    }

    /// The end of the lines that continue a pretty-printed value from this one: those indented further, and its closing.
    fn end_of_continuation(&self) -> usize {
        let indent = |line: &[u8]| {
            line.iter()
                .take_while(|byte| matches!(byte, b' ' | b'\t'))
                .count()
        };
        let (own_indent, mut end) = (indent(self.text), self.end);
        if !matches!(
            self.text[..end].trim_ascii_end().last(),
            Some(b'{' | b'[' | b',' | b':')
        ) {
            return end;
        }
        loop {
            let rest = &self.text[end..];
            match rest.get(indent(rest)) {
                Some(b'}' | b']' | b'"' | b',') => {}
                Some(_) if indent(rest) > own_indent => {}
                _ => return end,
            }
            end = line_end(self.text, end);
        }
    }
}

/// Just past the line ending, if there is one.
fn line_end(text: &[u8], from: usize) -> usize {
    memchr(b'\n', &text[from..]).map_or(text.len(), |at| from + at + 1)
}

/// Braces in a log's own words, such as `{user=7}`, open none.
fn opens_object(text: &[u8]) -> bool {
    text.strip_prefix(b"{")
        .is_some_and(|rest| matches!(rest.trim_ascii_start().first(), Some(b'"' | b'}') | None))
}
