//! What stops a pass over the input. Anything less is damage, which is counted.

use std::io;
use std::path::PathBuf;

use super::saved::VERSION;
use crate::model::TooManyStampNames;
use crate::summary::Lack;

#[derive(Debug, thiserror::Error)]
pub enum InputError {
    #[error("cannot read spans back from a temporary file: {0}")]
    Temporary(std::io::Error),
    #[error("cannot read {}", .path.display())]
    Unreadable { path: PathBuf, source: io::Error },
    #[error("{} is longer than the limit of {most_mib} MiB", .path.display())]
    TooLong { path: PathBuf, most_mib: u64 },
    #[error("cannot start a thread")]
    NoThread(#[from] rayon::ThreadPoolBuildError),
    #[error(transparent)]
    StampNames(#[from] TooManyStampNames),
    #[error("--skip-warmup reads its input twice, which {} does not allow; save it to a file", .path.display())]
    WarmupOfPipe { path: PathBuf },
    #[error(
        "{0}; it takes a second reading to leave that out, which a pipe does not allow; save the input to a file"
    )]
    ReadOnce(&'static str),
    #[error(
        "the summary {} shares some of its records with the other input, and cannot be divided; give the traces of all parts in its place",
        .path.display()
    )]
    Overlap { path: PathBuf },
    #[error("the summary {} is damaged: {cause}", .path.display())]
    DamagedSummary { path: PathBuf, cause: String },
    #[error(
        "the summary {} has format version {version}, and this staintrace reads {}; use a newer staintrace",
        .path.display(),
        VERSION
    )]
    SummaryVersion { path: PathBuf, version: u64 },
    #[error(
        "the summary {} is of kind {kind:.40}, which this staintrace cannot read; use a newer staintrace",
        .path.display()
    )]
    SummaryKind { path: PathBuf, kind: String },
    #[error(
        "{} is a summary, which {flag} cannot look inside; use the traces, or give `summarize` the same {flag}",
        .path.display()
    )]
    FinerThanSummary { path: PathBuf, flag: &'static str },
    #[error("{} is a slim summary, which serves only as a --baseline or in a history; use the traces", .path.display())]
    SlimSummary { path: PathBuf },
    #[error("{} is a summary, which {lack}; use the traces", .path.display())]
    SummaryLacks { path: PathBuf, lack: Lack },
}
