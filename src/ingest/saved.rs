//! Summary files: gzip around two lines of JSON, a header with the version and then the summary.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use anyhow::{Context, Result, anyhow, bail};
use clap::ValueEnum;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use super::damage::Extent;
use super::{Filter, Reading};
use crate::model::{Kind, Origin, Source};
use crate::scan::{self, InputFile};
use crate::summary::{Fold, StoredSummary, Summary};

const VERSION: u64 = 1;
/// After decompression. A summary of 500 busy jobs is about a tenth of this.
const MOST_BYTES: u64 = 2 << 30;

#[derive(Serialize, Deserialize)]
struct Header {
    /// First, since the file is recognized by it.
    staintrace_summary: u64,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    kind: String,
    /// The flags that chose its records.
    filters: Vec<String>,
    skipped: u64,
    damage: Vec<(String, Option<u64>, String)>,
    summary: StoredSummary,
}

pub fn save_summary(
    summary: &Summary,
    reading: &Reading,
    filter: &Filter,
    out: impl Write,
) -> io::Result<()> {
    let damage = reading
        .damage
        .examples(100)
        .into_iter()
        .map(|(it, cause)| (it.file().to_owned(), it.line(), cause.to_owned()));
    let saved = Saved {
        kind: reading.kind.name().to_owned(),
        filters: filter.words(),
        skipped: reading.damage.count(),
        damage: damage.collect(),
        summary: StoredSummary::of(summary),
    };
    let mut out = BufWriter::new(GzEncoder::new(out, Compression::default()));
    serde_json::to_writer(
        &mut out,
        &Header {
            staintrace_summary: VERSION,
        },
    )?;
    out.write_all(b"\n")?;
    serde_json::to_writer(&mut out, &saved)?;
    out.write_all(b"\n")?;
    out.into_inner()?.finish().map(drop)
}

/// Visits each summary in the file: `cat` can join several. A summary is all or nothing, so any fault is an error.
pub(super) fn for_each(
    file: &InputFile,
    mut visit: impl FnMut(Opened) -> Result<()>,
) -> Result<()> {
    let name = file.path.display();
    let damaged = |cause: &dyn std::fmt::Display| anyhow!("the summary {name} is damaged: {cause}");
    let mut lines = BufReader::new(
        scan::open_whole(file)
            .with_context(|| format!("cannot read {name}"))?
            .take(MOST_BYTES),
    );
    let mut next_line = || {
        let mut line = Vec::new();
        lines
            .read_until(b'\n', &mut line)
            .map(|_| line)
            .map_err(|error| damaged(&error))
    };
    let mut header = next_line()?;
    while !header.is_empty() {
        let version = serde_json::from_slice::<Header>(&header)
            .map_err(|error| damaged(&error))?
            .staintrace_summary;
        if version != VERSION {
            bail!(
                "the summary {name} has format version {version}, and this staintrace reads {VERSION}; use a newer staintrace"
            );
        }
        let body = next_line()?;
        // Reading on is what checks the checksum.
        header = next_line()?;
        let saved: Saved = serde_json::from_slice(&body).map_err(|error| damaged(&error))?;
        let Ok(kind) = Kind::from_str(&saved.kind, false) else {
            bail!(
                "the summary {name} is of kind {:.40}, which this staintrace cannot read; use a newer staintrace",
                saved.kind
            );
        };
        visit(Opened { kind, saved })?;
    }
    Ok(())
}

/// A summary that has been parsed, and not yet checked.
pub(super) struct Opened {
    pub kind: Kind,
    saved: Saved,
}

impl Opened {
    pub fn records(&self) -> u64 {
        self.saved.summary.records().min(1 << 48)
    }

    pub fn load_into(
        self,
        file: &InputFile,
        filter: &Filter,
        fold: &mut impl Fold,
        reading: &mut Reading,
    ) -> Result<()> {
        let (name, saved) = (file.path.display(), self.saved);
        if let Some(flag) = filter.finer_than(&saved.filters) {
            bail!(
                "{name} is a summary, which {flag} cannot look inside; use the traces, or give `summarize` the same {flag}"
            );
        }
        let loaded = saved.summary.load(|job| filter.accepts_job(job));
        let (summary, others) =
            loaded.map_err(|cause| anyhow!("the summary {name} is damaged: {cause}"))?;
        reading.summaries += 1;
        let chooses_whole_jobs =
            |flag: &String| flag.starts_with("--job=") || flag.starts_with("--kind=");
        reading.has_partial_summary |= !saved.filters.iter().all(chooses_whole_jobs);
        reading.records += summary.records();
        for (job, records) in others {
            reading.filtered = reading.filtered.saturating_add(records);
            reading.rejected.note_job(job);
        }
        reading
            .damage
            .count_unnamed(saved.skipped.saturating_sub(saved.damage.len() as u64));
        for (file, line, cause) in saved.damage {
            let origin = Origin {
                source: Source::new(file),
                chunk: 0,
                line_in_chunk: line.unwrap_or(0),
            };
            reading.damage.note(Extent::Value, &origin, &cause);
        }
        fold.absorb_summary(summary)
            .map_err(|lack| anyhow!("{name} is a summary, which {lack}; use the traces"))
    }
}
