//! What `history` prints: each change, the latest first, and then the latest runs.

use std::fmt::Write;

use super::table;
use crate::language::{Voice, message, units};
use crate::report::history::History;

const MOST_RUNS: usize = 20;

pub fn history(history: &History, voice: Voice) -> String {
    let mut out = String::new();
    let shifts = history.leading_shifts();
    if (shifts.first()).is_none_or(|latest| latest.headline != history.headline) {
        _ = writeln!(out, "{}", history.headline.text(voice));
    }
    for sentence in shifts
        .iter()
        .map(|shift| shift.text())
        .chain(history.remarks.clone())
    {
        _ = writeln!(out, "{}", sentence.text(voice));
    }

    let mut headings = vec![
        format!("<{}", voice.say("history-run")),
        format!("<{}", voice.say("history-start")),
    ];
    headings.extend(history.trends.iter().map(|trend| trend.name.text(voice)));
    headings.push("<".to_owned());
    let listed = history.listed_runs(MOST_RUNS);
    let unlisted = history.runs.len() - listed.len();
    let rows = listed.into_iter().map(|position| {
        let run = &history.runs[position];
        let mut cells = vec![run.name.clone(), units::time(run.start_ns)];
        cells.extend(history.values_of(position).map(|value| value.text(voice)));
        cells.push(
            history
                .mark_of(position)
                .map(|mark| mark.text(voice))
                .unwrap_or_default(),
        );
        cells
    });
    _ = write!(out, "\n{}", table(&headings, rows));
    if unlisted > 0 {
        _ = writeln!(
            out,
            "  {}",
            message!("history-unlisted-runs", runs = unlisted).text(voice)
        );
    }
    out
}
