//! The page of a history. It has no script.

use std::io;

use askama::Template;

use super::assets;
use crate::language::{Message, Voice, message, text, units};
use crate::render::charts::{self, Svg};
use crate::report::history::{History, Trend};

#[derive(Template)]
#[template(path = "history.html")]
struct Page<'a> {
    history: &'a History,
    listed: Vec<usize>,
    voice: Voice,
}

pub fn page(history: &History, voice: Voice, out: &mut dyn io::Write) -> io::Result<()> {
    const LISTED_RUNS: usize = 300;
    let listed = Vec::from_iter(history.listed_runs(LISTED_RUNS));
    Page {
        history,
        listed,
        voice,
    }
    .write_into(out)
}

impl Page<'_> {
    fn text(&self, message: &Message) -> String {
        message.text(self.voice)
    }

    fn unlisted(&self) -> String {
        self.text(&message!(
            "history-unlisted-runs",
            runs = self.history.runs.len() - self.listed.len()
        ))
    }

    fn tone(&self) -> &'static str {
        if self.history.is_latest_change_worse {
            "bad"
        } else {
            "good"
        }
    }

    fn subtitle(&self) -> String {
        let runs = &self.history.runs;
        let time = units::time_range(runs[0].start_ns, runs[runs.len() - 1].start_ns);
        self.text(&message!(
            "history-subtitle",
            runs = runs.len(),
            time = time
        ))
    }

    /// On each change, the latest first, without the page's own headline.
    fn sentences(&self) -> Vec<String> {
        let shifts = self.history.leading_shifts();
        let of_shifts = shifts
            .iter()
            .map(|shift| match shift.headline == self.history.headline {
                true => Message::paragraph(shift.evidence.clone()),
                false => shift.text(),
            });
        let sentences = self.history.remarks.iter().cloned().chain(of_shifts);
        sentences
            .map(|sentence| self.text(&sentence))
            .filter(|text| !text.is_empty())
            .collect()
    }

    fn chart(&self, trend: &Trend) -> Svg {
        charts::trend(trend, self.history, self.voice)
    }
}
