//! The bare `NaN` and `Infinity` that Python's `json.dumps` writes, and that JSON does not have.

use super::limits::MOST_NESTING;
use super::nesting::Nesting;

const WORDS: [&[u8]; 3] = [b"NaN", b"Infinity", b"-Infinity"];

pub struct Quoted {
    pub json: Vec<u8>,
    /// Of the value as it stood in the text.
    pub original_length: usize,
}

/// The object that `text` starts with, with each such word as a string. `None` if the error is about something else,
/// or if the object has no end.
pub fn quote(text: &[u8], error: &serde_json::Error) -> Option<Quoted> {
    let mut lines = text.split(|&byte| byte == b'\n');
    let line = lines.nth(error.line().checked_sub(1)?)?;
    word_at(line.get(error.column().checked_sub(1)?..)?)?;

    let mut json = Vec::new();
    let mut nesting = Nesting::default();
    let mut at = 0;
    loop {
        if !nesting.in_string
            && let Some(word) = word_at(&text[at..])
        {
            json.extend([b"\"", word, b"\""].concat());
            at += word.len();
        }
        let &byte = text.get(at)?;
        json.push(byte);
        nesting.advance(byte);
        at += 1;
        if nesting.depth == 0 {
            return Some(Quoted {
                json,
                original_length: at,
            });
        }
        if nesting.depth > MOST_NESTING || (nesting.in_string && byte == b'\n') {
            return None;
        }
    }
}

fn word_at(text: &[u8]) -> Option<&'static [u8]> {
    WORDS.into_iter().find(|word| text.starts_with(word))
}
