//! For standard error: what was skipped or left out.

use std::fmt::Write;

use crate::ingest::Reading;
use crate::language::{text, units};

const DAMAGE_EXAMPLES: usize = 10;

pub fn warnings(reading: &Reading) -> String {
    let mut out = String::new();
    let examples = reading.damage.examples(DAMAGE_EXAMPLES);
    for (origin, cause) in &examples {
        _ = writeln!(
            out,
            "warning: {}: {}",
            text::place(origin),
            text::printable(cause)
        );
    }
    match reading.damage.count() {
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
    // A driver's log is mostly other text.
    if reading.other_lines > 0 && !crate::kinds::of(reading.kind).is_mostly_other_text() {
        _ = writeln!(
            out,
            "note: passed over {} of other text",
            units::counted(reading.other_lines, "line")
        );
    }
    if reading.vanished > 0 {
        _ = writeln!(
            out,
            "note: {} vanished before being read",
            units::counted(reading.vanished, "file")
        );
    }
    for (kind, &count) in &reading.left_out {
        _ = writeln!(
            out,
            "note: left out {} of kind {1}; --kind {1} times those",
            units::counted(count, "value"),
            kind.name()
        );
    }
    out
}
