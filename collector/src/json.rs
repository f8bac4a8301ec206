//! Parses the envelope of a request within a limit on memory, and puts its values on one line.

use serde::Deserialize;
pub use staintrace_wire::lists::List;
use staintrace_wire::lists::{self, MOST_PARSED_BYTES};

use crate::refusal::{Malformed, Refusal, TooLarge};

/// `expected` completes "not …".
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str, expected: &'static str) -> Result<T, Refusal> {
    lists::make_room();
    serde_json::from_str(json).map_err(|error| {
        if lists::have_no_room() {
            Refusal::TooLarge(TooLarge::Parsed {
                most_bytes: MOST_PARSED_BYTES,
                line: error.line(),
                column: error.column(),
            })
        } else if error.is_data() {
            let cause = error.to_string();
            Malformed::Shape { expected, cause }.into()
        } else {
            Malformed::Json(error).into()
        }
    })
}

/// Valid JSON on one line, for every reader's idea of a line and safe on a terminal. Values keep their bytes.
pub fn one_line(json: &str) -> String {
    let is_suspect = |byte: u8| byte < b' ' || byte == 0x7f || byte == 0xc2 || byte == 0xe2;
    // Unlike `any`, a fold does not stop early, and so is vectorized.
    let has_suspect = json
        .bytes()
        .fold(false, |found, byte| found | is_suspect(byte));
    if !has_suspect {
        return json.trim_ascii().to_owned();
    }
    let mut line = String::with_capacity(json.len());
    let mut in_string = false;
    let mut is_escaped = false;
    for character in json.chars() {
        match character {
            ' ' | '\t' | '\n' | '\r' if !in_string => continue,
            '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' => {
                line += &format!("\\u{:04x}", u32::from(character));
            }
            _ => line.push(character),
        }
        if character == '"' && !is_escaped {
            in_string = !in_string;
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    line.shrink_to_fit();
    line
}
