//! What the targets in `fuzz/` call. It exists only in their builds.

use std::io::Write;

use crate::analysis::Analysis;
use crate::formats::findings::{read, read_with_serde_alone};
use crate::ingest::{Filter, Input};
use crate::kinds::seatunnel::Dossier;
use crate::render::words::Lang;
use crate::render::{json, terminal};
use crate::summary::Summary;

/// Any text is read, and the fast path reads it as serde_json does.
pub fn text(bytes: &[u8]) {
    assert_eq!(read(bytes).0, read_with_serde_alone(bytes));
}

/// Any file, packed or not, traces or a summary, goes all the way to a report or to an error.
pub fn file(bytes: &[u8]) {
    let mut file = tempfile::NamedTempFile::new().expect("a temporary file");
    file.write_all(bytes).expect("room for a temporary file");
    let input = Input::find(vec![file.path().to_owned()], Filter::default()).expect("the file exists");
    let Ok((summary, reading)) = input.fold(Summary::default) else { return };
    terminal::warnings(&reading);
    if reading.records > 0 {
        let dossier = Dossier::default();
        let analysis = Analysis::of(&summary, &dossier);
        terminal::summary(&analysis, &reading, Lang::English);
        crate::render::html::report(
            &analysis,
            &crate::render::html::Provenance {
                reading: &reading,
                command: String::new(),
                baseline: crate::render::html::Baseline { runs: &[], checks: &[] },
            },
            Lang::English,
        )
        .expect("the page renders");
        json::report(&analysis, &reading, &[], Lang::English).expect("the report is JSON");
    }
}

/// Whatever a route of the collector accepts becomes single lines of sound JSON.
#[cfg(feature = "collect")]
pub fn request(bytes: &[u8]) {
    for line in crate::collect::lines_of_any_route(bytes) {
        assert!(!line.contains(['\n', '\r', '\u{85}', '\u{2028}']));
        serde_json::from_str::<serde::de::IgnoredAny>(&line).expect("the line is JSON");
    }
}
