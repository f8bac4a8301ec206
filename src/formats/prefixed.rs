//! A pretty-printed value in a log that puts a prefix before each of its lines, as Airflow and syslog do.
//!
//! ```text
//! [08:00:00] {spark_submit.py:571} INFO - Streaming query made progress: {
//! [08:00:00] {spark_submit.py:571} INFO -   "batchId" : 7,
//! [08:00:01] {spark_submit.py:571} INFO - }
//! ```

use super::limits::MOST_NESTING;
use super::nesting::Nesting;

const LONGEST_PREFIX: usize = 500;

pub struct Unprefixed {
    pub json: Vec<u8>,
    /// Of the lines that it took from `next_lines`.
    pub length: usize,
}

/// The object that opens at the end of `line`, if the next lines hold the rest of it behind prefixes of one shape.
/// Each line that is looked at is taken off `budget_bytes`, and with none left there is no further search.
pub fn value_opening_at_end(
    line: &[u8],
    next_lines: &[u8],
    budget_bytes: &mut usize,
) -> Option<Unprefixed> {
    if !line.trim_ascii_end().ends_with(b"{") {
        return None;
    }
    let start = &next_lines[..next_lines.len().min(LONGEST_PREFIX)];
    let first_key = memchr::memchr2(b'"', b'\n', start).filter(|&at| start[at] == b'"')?;
    let model = Some(start[..first_key].trim_ascii_end()).filter(|prefix| !prefix.is_empty())?;

    let mut value = Unprefixed {
        json: Vec::from(*b"{\n"),
        length: 0,
    };
    let mut nesting = Nesting::default();
    nesting.advance(b'{');
    for line in next_lines.split_inclusive(|&byte| byte == b'\n') {
        *budget_bytes = budget_bytes.checked_sub(line.len())?;
        let rest = strip_prefix_like(model, line)?;
        rest.iter().for_each(|&byte| nesting.advance(byte));
        value.json.extend_from_slice(rest);
        value.length += line.len();
        if nesting.in_string || nesting.depth > MOST_NESTING {
            return None;
        }
        if nesting.depth == 0 {
            return Some(value);
        }
    }
    None
}

/// Times and ids differ from line to line, so any word stands for a word, and any spaces for spaces.
fn strip_prefix_like<'a>(model: &[u8], mut line: &'a [u8]) -> Option<&'a [u8]> {
    let are_alike = |one: &u8, other: &u8| {
        one == other || (one.is_ascii_alphanumeric() && other.is_ascii_alphanumeric())
    };
    for run in model.chunk_by(are_alike) {
        let alike = line.iter().take_while(|byte| are_alike(&run[0], byte));
        match alike.count() {
            0 => return None,
            length => line = &line[length..],
        }
    }
    Some(line)
}
