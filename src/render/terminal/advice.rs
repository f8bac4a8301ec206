//! What to try, and how fast the job could go.

use std::fmt::Write;

use super::screen;
use crate::language::Voice;
use crate::render::diff;
use crate::report::{Advice, Diagnosis, Tone};

pub fn first(diagnosis: &Diagnosis, voice: Voice) -> String {
    let label = screen::strong(&voice.say("label-what-to-try"));
    let first = diagnosis.advice.first();
    first.map_or_else(String::new, |advice| {
        format!("{label} {}", whole(advice, "    ", voice))
    })
}

pub fn next_steps(diagnosis: &Diagnosis, voice: Voice) -> String {
    let further = diagnosis
        .advice
        .iter()
        .skip(1)
        .map(|advice| whole(advice, "      ", voice));
    let what_ifs = diagnosis
        .rate_what_ifs()
        .map(|text| text.text(voice) + "\n");
    list(&voice.say("heading-advice"), further) + &list(&voice.say("heading-what-if"), what_ifs)
}

/// Its statement and its diff are indented, so that no line of them is broken.
fn whole(advice: &Advice, indent: &str, voice: Voice) -> String {
    let mut out = advice.words().text(voice) + "\n";
    for line in advice.sql().unwrap_or_default().lines() {
        _ = writeln!(out, "{indent}{line}");
    }
    for line in diff::lines(&advice.changes) {
        let styled = match line.as_bytes()[0] {
            b'+' => screen::in_tone(&line, Tone::Good),
            b'-' => screen::in_tone(&line, Tone::Bad),
            _ => screen::quiet(&line),
        };
        _ = writeln!(out, "{indent}{styled}");
    }
    out
}

/// Empty where it has no items.
fn list(heading: &str, items: impl Iterator<Item = String>) -> String {
    match String::from_iter(items.map(|item| format!("  - {item}"))) {
        items if items.is_empty() => items,
        items => format!("{}\n{items}\n", screen::strong(heading)),
    }
}
