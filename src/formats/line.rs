//! A place in a line of text, and the ways to move on from it.

use memchr::{memchr, memchr_iter, memmem};

use super::otlp;

/// Keeps the time spent on broken text in proportion to its length.
const MOST_FAULTS: usize = 16;

/// A place in the text, on a line that ends at `end`.
pub struct Line<'a> {
    /// From the start of the first line to the end of the block.
    pub text: &'a [u8],
    pub at: usize,
    pub end: usize,
    pub has_prefix: bool,
    pub faults: usize,
}

impl<'a> Line<'a> {
    pub fn first_of(text: &'a [u8]) -> Self {
        Self {
            text,
            at: 0,
            end: line_end(text, 0),
            has_prefix: false,
            faults: 0,
        }
    }

    pub fn is_at_end(&self) -> bool {
        self.at == self.end || self.text[self.at] == b'\n'
    }

    pub fn is_at_object(&self) -> bool {
        opens_object(&self.text[self.at..])
    }

    pub fn next_lines(&self) -> &'a [u8] {
        &self.text[self.end..]
    }

    pub fn next_object(&self) -> Option<usize> {
        memchr_iter(b'{', &self.text[self.at..self.end])
            .map(|offset| self.at + offset)
            .find(|&brace| opens_object(&self.text[brace..]))
    }

    /// Moves to `position`, which may be on a later line. Returns how many lines later.
    pub fn move_to(&mut self, position: usize) -> u64 {
        let mut lines = 0;
        if position >= self.end && position > self.at {
            lines = memchr_iter(b'\n', &self.text[self.at..position - 1]).count();
            self.end = line_end(self.text, position - 1);
        }
        self.at = position;
        lines as u64
    }

    /// White space, the punctuation of an outer array, the zeros that log rotation leaves, and the byte-order marks
    /// that `cat` leaves in the middle of a stream.
    pub fn skip_padding(&mut self) {
        let mut has_opened_array = false;
        loop {
            self.at += match self.text[self.at..self.end] {
                [b' ' | b'\t' | b'\r' | b',' | b']' | 0 | 0x1e, ..] => 1,
                [b'[', ..] if !has_opened_array => {
                    has_opened_array = true;
                    1
                }
                [0xef, 0xbb, 0xbf, ..] => 3,
                _ => return,
            };
        }
    }

    /// A writer that died and started again leaves its next value right behind the torn one, which starts here.
    pub fn value_behind_torn_one(&self) -> Option<usize> {
        if self.faults > MOST_FAULTS {
            return None;
        }
        let after = self.at + 1;
        let rest = &self.text[after..self.end];
        let offset = self.text[self.at..self.end]
            .first_chunk::<12>()
            .and_then(|same_opening| memmem::find(rest, same_opening))
            .or_else(|| memmem::find(rest, otlp::OPENING))?;
        Some(after + offset)
    }

    /// The end of the lines that continue a pretty-printed value from this one: those indented further, and its closing.
    pub fn end_of_continuation(&self) -> usize {
        let own_indent = indent(self.text);
        let mut end = self.end;
        let last_byte = self.text[..end].trim_ascii_end().last();
        if !matches!(last_byte, Some(b'{' | b'[' | b',' | b':')) {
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

fn indent(line: &[u8]) -> usize {
    line.iter()
        .take_while(|byte| matches!(byte, b' ' | b'\t'))
        .count()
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
