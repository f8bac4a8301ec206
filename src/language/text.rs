//! Makes text from users' files safe to show.

use std::fmt::Write;

use xxhash_rust::xxh3::xxh3_64;

use crate::model::Origin;

const NAME_CHARS: usize = 80;
const PATH_CHARS: usize = 300;

/// Writes out the characters that would move a terminal's cursor or reverse the text around them, and those
/// that XML forbids.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || is_unsafe_to_show(character) {
            _ = write!(shown, "{}", character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

fn is_unsafe_to_show(character: char) -> bool {
    let sets_direction = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let breaks_line = matches!(character, '\u{2028}' | '\u{2029}');
    let is_forbidden_in_xml = matches!(character, '\u{fffe}' | '\u{ffff}');
    sets_direction || breaks_line || is_forbidden_in_xml
}

/// A CI runner takes some of a job's output for commands: GitHub Actions a line that starts with `::` after any
/// indent, and both it and Azure Pipelines `##[` or `##vso[` anywhere. A backslash takes their meaning away.
pub fn without_ci_commands(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let words = line.trim_start();
        if words.starts_with("::") {
            let indent = &line[..line.len() - words.len()];
            // In place of a space, so that a table's columns stay in line.
            shown.extend([indent.strip_suffix(' ').unwrap_or(indent), "\\", words]);
        } else {
            shown.push_str(line);
        }
    }
    shown.replace("##[", "##\\[").replace("##vso[", "##vso\\[")
}

/// Printable, and cut in the middle: long names tend to differ at their ends.
pub fn clipped(text: &str, most_chars: usize) -> String {
    let kept = most_chars / 2;
    if text.chars().nth(most_chars).is_none() {
        return printable(text);
    }
    let head_end = text.char_indices().nth(kept).map_or(0, |(at, _)| at);
    let tail_start = text
        .char_indices()
        .nth_back(kept.saturating_sub(2))
        .map_or(text.len(), |(at, _)| at);
    format!(
        "{}…{}",
        printable(&text[..head_end]),
        printable(&text[tail_start..])
    )
}

/// A job, table or stage name. One that is cut gets a hash of the whole, since the page tells things apart by their names.
pub fn name(text: &str) -> String {
    match clipped(text, NAME_CHARS) {
        _ if text.is_empty() => "(none)".to_owned(),
        shown if text.chars().nth(NAME_CHARS).is_none() => shown,
        shown => format!("{shown} #{:06x}", xxh3_64(text.as_bytes()) >> 40),
    }
}

pub fn path(text: &str) -> String {
    clipped(text, PATH_CHARS)
}

/// `file:line`, the form that editors open.
pub fn place(origin: &Origin) -> String {
    let file = path(origin.file());
    origin
        .line()
        .map_or_else(|| file.clone(), |line| format!("{file}:{line}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_written_out() {
        assert_eq!(
            name("a\u{1b}[2J\r\n\u{202e}销售"),
            r"a\u{1b}[2J\r\n\u{202e}销售"
        );
    }

    #[test]
    fn long_names_that_differ_in_the_middle_stay_apart() {
        let long = |middle| format!("{0}{middle}{0}", "a".repeat(NAME_CHARS));
        assert_ne!(name(&long("1")), name(&long("2")));
    }

    #[test]
    fn long_names_keep_both_ends() {
        assert_eq!(clipped("销售.orders_2026_03", 10), "销售.or…6_03");
        assert_eq!(clipped("0123456789", 10), "0123456789");
    }
}
