//! For standard error: what was skipped or left out.

use std::fmt::Write;

use crate::language::{text, units};
use crate::report::Input;

const DAMAGE_EXAMPLES: usize = 10;

pub fn warnings(input: &Input) -> String {
    let mut out = String::new();
    let examples = &input.damage[..input.damage.len().min(DAMAGE_EXAMPLES)];
    for damage in examples {
        _ = writeln!(
            out,
            "warning: {}: {}",
            text::place(&damage.origin),
            text::printable(&damage.cause)
        );
    }
    match input.damaged {
        0 => {}
        1 => out += "warning: skipped 1 damaged line or file\n",
        count => {
            let unnamed = count - examples.len() as u64;
            let unnamed = if unnamed > 0 {
                format!(", {} of them not listed", units::count(unnamed))
            } else {
                String::new()
            };
            _ = writeln!(
                out,
                "warning: skipped {} damaged lines or files{unnamed}",
                units::count(count)
            );
        }
    }
    if input.other_lines > 0 && !input.is_mostly_other_text {
        _ = writeln!(
            out,
            "note: passed over {} of other text",
            units::counted(input.other_lines, "line")
        );
    }
    if input.repeats > 0 {
        let records = units::counted(input.repeats, "record");
        _ = writeln!(
            out,
            "note: left out {records} that the input has more than once"
        );
    }
    if input.vanished > 0 {
        _ = writeln!(
            out,
            "note: {} vanished before being read",
            units::counted(input.vanished, "file")
        );
    }
    for (kind, &count) in &input.left_out {
        _ = writeln!(
            out,
            "note: left out {} of kind {kind}; --kind {kind} times those",
            units::counted(count, "value"),
        );
    }
    out
}
