//! Summary files: gzip around two lines of JSON, a header with the version and then the summary.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::damage::{DamageLog, Extent};
use super::gzip::ParallelGzip;
use super::{Filter, Input, InputError, Reading};
use crate::model::{Kind, Namesakes, Origin, Source, secrets};
use crate::scan::{self, InputFile};
use crate::summary::{StoredSummary, Summarizers, Summary};

pub const VERSION: u64 = 1;
/// After decompression. A summary of 500 busy jobs is about a tenth of this.
const MOST_BYTES: u64 = 2 << 30;
const SAVED_FAULTS: usize = 100;
/// The default level would take as long as the scan of a gigabyte, to save a tenth.
const QUICK: Compression = Compression::new(2);

#[derive(Serialize, Deserialize)]
struct Header {
    /// First, since the file is recognized by it.
    staintrace_summary: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    slim: bool,
    /// Its secrets were masked as it was made. Those of any other are masked as it is read.
    #[serde(default)]
    masked: bool,
}

/// `S` is a whole summary, or the snapshot that a slim one holds.
#[derive(Serialize, Deserialize)]
struct Saved<S> {
    kind: String,
    /// The flags that chose its records.
    filters: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    skipped: u64,
    /// Of those, the whole files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    skipped_files: Option<u64>,
    /// Where it is more than one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    records_in_a_value: Option<u64>,
    damage: Vec<SavedFault>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    empty_directories: Vec<String>,
    summary: S,
}

/// The file, the line and the cause, which are stored as an array.
type SavedFault = (String, Option<u64>, String);

impl<S> Saved<S> {
    fn new(summary: S, reading: &Reading, filter: &Filter, most_faults: usize) -> Self {
        let faults = reading.damage.examples(most_faults).into_iter();
        let damage = faults
            .map(|(origin, cause)| (origin.file().to_owned(), origin.line(), cause.to_owned()));
        Self {
            kind: reading.kind.name().to_owned(),
            filters: filter.words(),
            label: reading.label(),
            skipped: reading.damage.count(),
            skipped_files: Some(reading.damage.files()).filter(|&files| files > 0),
            records_in_a_value: Some(reading.records_in_a_value)
                .filter(|&records| records > 1 && reading.damage.count() > 0),
            damage: damage.collect(),
            empty_directories: reading
                .empty_directories
                .iter()
                .take(most_faults)
                .map(|path| path.display().to_string())
                .collect(),
            summary,
        }
    }

    fn kind(&self, path: &Path) -> Result<Kind, InputError> {
        Kind::named(&self.kind).ok_or_else(|| InputError::SummaryKind {
            path: path.to_owned(),
            kind: self.kind.clone(),
        })
    }

    /// Adds all but its records to the reading.
    fn account_in(
        &self,
        reading: &mut Reading,
        filter: &Filter,
        path: &Path,
    ) -> Result<(), InputError> {
        if let Some(flag) = filter.finer_than(&self.filters) {
            let path = path.to_owned();
            return Err(InputError::FinerThanSummary { path, flag });
        }
        reading.summaries += 1;
        reading.records_in_a_value = reading
            .records_in_a_value
            .max(self.records_in_a_value.unwrap_or(1));
        reading.labels.extend(self.label.clone());
        let chooses_whole_jobs =
            |flag: &String| flag.starts_with("--job=") || flag.starts_with("--kind=");
        reading.has_partial_summary |= !self.filters.iter().all(chooses_whole_jobs);
        reading
            .empty_directories
            .extend(self.empty_directories.iter().map(PathBuf::from));
        restore_damage(self.skipped, &self.damage, &mut reading.damage);
        reading
            .damage
            .count_as_files(self.skipped_files.unwrap_or(0));
        Ok(())
    }
}

pub fn save_summary(
    summary: &Summary,
    reading: &Reading,
    filter: &Filter,
    out: impl Write,
) -> io::Result<()> {
    write(
        &Saved::new(summary, reading, filter, SAVED_FAULTS),
        false,
        out,
    )
}

pub fn save_slim(
    snapshot: &impl Serialize,
    reading: &Reading,
    filter: &Filter,
    out: impl Write,
) -> io::Result<()> {
    write(&Saved::new(snapshot, reading, filter, 1), true, out)
}

fn write(saved: &impl Serialize, slim: bool, out: impl Write) -> io::Result<()> {
    let header = Header {
        staintrace_summary: VERSION,
        slim,
        masked: true,
    };
    let mut out = ParallelGzip::new(out, if slim { Compression::default() } else { QUICK });
    serde_json::to_writer(&mut out, &header)?;
    out.write_all(b"\n")?;
    serde_json::to_writer(&mut out, saved)?;
    out.write_all(b"\n")?;
    out.flush()
}

/// What a slim summary holds, and what reading its run had met. `None` for any other input.
pub fn open_slim<S: DeserializeOwned>(input: &Input) -> Result<Option<(S, Reading)>, InputError> {
    let [file] = &input.discovery.summaries[..] else {
        return Ok(None);
    };
    let start = scan::peek(file);
    let header = start
        .split(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    if !serde_json::from_slice(header).is_ok_and(|header: Header| header.slim) {
        return Ok(None);
    }
    let path = &file.path;
    let mut opened = Vec::new();
    for_each_body(file, |_, body| {
        let saved: Saved<S> = serde_json::from_slice(body).map_err(|error| damaged(path, error))?;
        let mut reading = Reading {
            kind: saved.kind(path)?,
            ..Reading::default()
        };
        saved.account_in(&mut reading, &input.filter, path)?;
        opened.push((saved.summary, reading));
        Ok(())
    })?;
    if opened.len() > 1 {
        return Err(damaged(path, "slim summaries cannot be joined"));
    }
    Ok(opened.pop())
}

fn damaged(path: &Path, cause: impl Display) -> InputError {
    InputError::DamagedSummary {
        path: path.to_owned(),
        cause: cause.to_string(),
    }
}

/// Visits each summary in the file: `cat` can join several. A summary is all or nothing, so any fault is an error.
pub fn for_each(file: &InputFile, mut visit: impl FnMut(Opened<'_>)) -> Result<(), InputError> {
    for_each_body(file, |header, body| {
        if header.slim {
            return Err(InputError::SlimSummary {
                path: file.path.clone(),
            });
        }
        visit(Opened::parse(body, &file.path)?);
        Ok(())
    })
}

fn for_each_body(
    file: &InputFile,
    mut visit: impl FnMut(Header, &[u8]) -> Result<(), InputError>,
) -> Result<(), InputError> {
    let path = &file.path;
    let reader = scan::open_whole(file).map_err(|source| InputError::Unreadable {
        path: path.clone(),
        source,
    })?;
    let mut lines = BufReader::new(reader.take(MOST_BYTES));
    let mut next_line = || {
        let mut line = Vec::new();
        match lines.read_until(b'\n', &mut line) {
            Ok(_) => Ok(line),
            Err(error) => Err(damaged(path, error)),
        }
    };
    let mut header = next_line()?;
    while !header.is_empty() {
        let parsed = parse_header(&header, path)?;
        let body = next_line()?;
        // Reading on is what checks the checksum.
        header = next_line()?;
        let body = str::from_utf8(&body).map_err(|error| damaged(path, error))?;
        let body = if parsed.masked {
            body.into()
        } else {
            secrets::mask_json(body)
        };
        visit(parsed, body.as_bytes())?;
    }
    Ok(())
}

fn parse_header(line: &[u8], path: &Path) -> Result<Header, InputError> {
    let header: Header = serde_json::from_slice(line).map_err(|error| damaged(path, error))?;
    if header.staintrace_summary != VERSION {
        return Err(InputError::SummaryVersion {
            path: path.to_owned(),
            version: header.staintrace_summary,
        });
    }
    Ok(header)
}

/// A summary that has been parsed, and not yet checked.
pub struct Opened<'a> {
    pub kind: Kind,
    pub records: u64,
    path: &'a Path,
    saved: Saved<StoredSummary<'a>>,
}

impl<'a> Opened<'a> {
    fn parse(line: &'a [u8], path: &'a Path) -> Result<Self, InputError> {
        let saved: Saved<StoredSummary<'_>> =
            serde_json::from_slice(line).map_err(|error| damaged(path, error))?;
        let kind = saved.kind(path)?;
        let records = saved
            .summary
            .records()
            .map_err(|cause| damaged(path, cause))?
            .min(1 << 48);
        Ok(Self {
            kind,
            records,
            path,
            saved,
        })
    }

    pub fn account_in(&self, reading: &mut Reading, filter: &Filter) -> Result<(), InputError> {
        self.saved.account_in(reading, filter, self.path)
    }

    /// The jobs that the filter accepts.
    pub fn load(
        self,
        filter: &Filter,
        namesakes: &Namesakes,
        summarizers: Summarizers,
        reading: &mut Reading,
    ) -> Result<Summary, InputError> {
        let loaded = self
            .saved
            .summary
            .load(self.kind, summarizers, namesakes, |job| {
                filter.accepts_job(job)
            });
        let (summary, others) = loaded.map_err(|cause| damaged(self.path, cause))?;
        reading.records += summary.records();
        for (job, records) in others {
            reading.filtered = reading.filtered.saturating_add(records);
            reading.rejected.note_job(job);
        }
        Ok(summary)
    }
}

fn restore_damage(count: u64, named: &[SavedFault], log: &mut DamageLog) {
    log.count_unnamed(count.saturating_sub(named.len() as u64));
    for (file, line, cause) in named {
        let origin = Origin {
            source: Source::new(file.clone()),
            chunk: 0,
            line_in_chunk: line.unwrap_or(0),
        };
        log.note(Extent::Value, &origin, cause);
    }
}
