//! Where text can be cut without cutting a JSON value in two.

/// How many bytes before a line ending [`line_starts_afresh`] looks at.
pub const LOOK_BEHIND: usize = 2;

/// Whether the line after the line ending at `newline` cannot be the continuation of a pretty-printed value. It looks
/// only at the bytes on either side, so any part of a file gives the same answer.
#[inline]
pub fn line_starts_afresh(text: &[u8], newline: usize) -> bool {
    let before = text[..newline]
        .strip_suffix(b"\r")
        .unwrap_or(&text[..newline]);
    let continues = |byte: &u8| {
        matches!(
            byte,
            b' ' | b'\t' | b'\r' | b'\n' | b'}' | b']' | b'"' | b','
        )
    };
    !text.get(newline + 1).is_none_or(continues) && !matches!(before.last(), Some(b',' | b'['))
}

/// Last first, among the line endings from `from` on.
fn endings_before_fresh_lines(text: &[u8], from: usize) -> impl Iterator<Item = usize> {
    let newlines = memchr::memrchr_iter(b'\n', &text[from..]).map(move |at| from + at);
    newlines.filter(|&newline| line_starts_afresh(text, newline))
}

/// The start of the last such line, looking at the line endings from `from` on.
pub fn last_fresh_line(text: &[u8], from: usize) -> Option<usize> {
    endings_before_fresh_lines(text, from)
        .next()
        .map(|newline| newline + 1)
}

/// As [`last_fresh_line`], but not after a line of a log that belongs with the next, nor within a value whose
/// lines have a prefix.
pub fn best_cut(text: &[u8], from: usize) -> Option<usize> {
    endings_before_fresh_lines(text, from)
        .find(|&newline| {
            !may_precede_exception(text[..newline].trim_ascii_end())
                && !may_be_in_prefixed_value(text, newline)
        })
        .map(|newline| newline + 1)
}

/// Spark's "terminated with error" has its exception on the next line, and Python's error follows its frames.
fn may_precede_exception(text: &[u8]) -> bool {
    const LINES_OF_A_FRAME: usize = 4;
    let near = &text[text.len().saturating_sub(1 << 10)..];
    let mut last_breaks = memchr::memrchr_iter(b'\n', near).take(LINES_OF_A_FRAME);
    text.ends_with(b"error")
        || near.ends_with(b"below.")
        || last_breaks.any(|at| near[at..].starts_with(b"\n  File \""))
}

/// A prefix hides how a line starts, so only its end can tell. Within a value, a line that ends in neither a comma nor
/// an opening comes before one that only closes: `}`, `} ],` or `}, {`.
fn may_be_in_prefixed_value(text: &[u8], newline: usize) -> bool {
    const LONGEST_CLOSING_LINE: usize = 1 << 10;
    let after = &text[newline + 1..];
    if after.starts_with(b"{\"") {
        return false;
    }
    let after = &after[..after.len().min(LONGEST_CLOSING_LINE)];
    let may_close = match memchr::memchr(b'\n', after) {
        Some(end) => {
            let line = after[..end].trim_ascii_end();
            let line = line
                .strip_suffix(b", {")
                .or(line.strip_suffix(b","))
                .unwrap_or(line);
            line.ends_with(b" }") || line.ends_with(b" ]")
        }
        // The rest of it has not been read yet.
        None => after.len() < LONGEST_CLOSING_LINE,
    };
    may_close || text[..newline].trim_ascii_end().ends_with(b"{")
}

/// Follows the braces of text that has no fresh line: a long array, or values run together. Brackets are not counted,
/// so the elements of an outer array stand alone.
#[derive(Default)]
pub struct Braces {
    read: usize,
    depth: usize,
    in_string: bool,
}

impl Braces {
    /// Reads on from where it stopped. Returns the last place, in what is new, that lies between two values.
    pub fn last_gap(&mut self, text: &[u8]) -> Option<usize> {
        let mut gap = None;
        while let Some(&byte) = text.get(self.read) {
            self.read += 1;
            match byte {
                // No string holds a line ending, so one that is open here is torn, and so is its value.
                b'\n' | 0 if self.in_string || self.depth == 0 => {
                    self.in_string = false;
                    self.depth = 0;
                    gap = Some(self.read);
                }
                b'"' => self.in_string = self.depth > 0 && !self.in_string,
                b'\\' if self.in_string => self.read += 1,
                b'{' if !self.in_string => self.depth += 1,
                b'}' if !self.in_string && self.depth > 0 => {
                    self.depth -= 1;
                    if self.depth == 0 {
                        gap = Some(self.read);
                    }
                }
                _ => {}
            }
        }
        gap
    }
}
