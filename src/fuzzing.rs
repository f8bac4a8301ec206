//! What the targets in `fuzz/` call. It exists only in their builds.

use std::io::Write;

use crate::formats::recorder::{read, read_with_serde_alone};
use crate::ingest::{Filter, Input, Reading};
use crate::kinds;
use crate::kinds::{Dossier, analyze, new_summary};
use crate::language::{Lang, Voice};
use crate::render::{html, json, terminal};
use crate::report::{self, Contents, Report};
use crate::summary::Summary;

/// Any text is read, and the fast path reads it as serde_json does.
pub fn text(bytes: &[u8]) {
    assert_eq!(read(bytes).0, read_with_serde_alone(bytes));
}

/// Any file, packed or not, traces or a summary, goes all the way to a report or to an error.
pub fn file(bytes: &[u8]) {
    let mut file = tempfile::NamedTempFile::new().expect("a temporary file");
    file.write_all(bytes).expect("room for a temporary file");
    let input = Input::find(
        vec![file.path().to_owned()],
        Filter::default(),
        kinds::PRODUCERS,
    )
    .expect("the file exists");
    let Ok((summary, reading)) = input.fold(new_summary) else {
        return;
    };
    terminal::warnings(&report::Input::of(&reading));
    if reading.records > 0 {
        render(&summary, &reading, &Dossier::default());
    }
}

/// Any text is read as a job's config and as a client's log, and what a log holds goes all the way to a report.
pub fn job_file(bytes: &[u8]) {
    let mut summary = new_summary();
    let dossier = Dossier::of_any_bytes(bytes, &mut summary);
    if !summary.jobs().is_empty() {
        render(&summary, &Reading::default(), &dossier);
    }
}

fn render(summary: &Summary, reading: &Reading, dossier: &Dossier) {
    let analysis = analyze(summary, dossier);
    let contents = Contents {
        has_page: true,
        has_json: true,
        has_gaps: true,
    };
    let report = Report::of(&analysis, reading, None, contents);
    let voice = Voice {
        lang: Lang::English,
        kind: report.kind.name(),
    };
    terminal::summary(&report, voice);
    terminal::longest_gaps(&report, voice);
    html::write(
        &report,
        &html::Commands::default(),
        voice,
        &mut std::io::sink(),
    )
    .expect("the page renders");
    json::write(&report, voice, &mut std::io::sink()).expect("the report is JSON");
}

/// Whatever a route of the collector accepts becomes single lines of sound JSON.
#[cfg(feature = "collect")]
pub fn request(bytes: &[u8]) {
    for line in crate::collect::lines_of_any_route(bytes) {
        assert!(!line.contains(['\n', '\r', '\u{85}', '\u{2028}']));
        serde_json::from_str::<serde::de::IgnoredAny>(&line).expect("the line is JSON");
    }
}
