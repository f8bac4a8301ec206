use std::io;
use std::path::{Path, PathBuf};

use crate::Unreadable;
use crate::settings::TOKEN_VARIABLE;

/// Why the collector could not start.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}", .0.display())]
    CannotRead(PathBuf, #[source] io::Error),
    #[error("cannot write to {}", .0.display())]
    CannotWrite(PathBuf, #[source] io::Error),
    #[error("{}:{line}: {message}", path.display())]
    Config {
        path: PathBuf,
        line: usize,
        message: String,
    },
    #[error("there is nowhere to write; give --dir DIR")]
    NoSink,

    #[error("{flag} has to be from 1 to {most}")]
    OutOfRange { flag: &'static str, most: u64 },
    #[error("--busy-status has to be 429 or 503")]
    BusyStatus,
    #[error("--timeout: {0}")]
    TimeoutSyntax(Unreadable),
    #[error("--timeout has to be above 0 and at most 1h")]
    TimeoutRange,
    #[error("{holder} has to hold a token of one word")]
    Token { holder: String },

    #[error("--listen {0} is not HOST:PORT")]
    Address(String, #[source] io::Error),
    #[error("cannot listen on {0}")]
    CannotListen(String, #[source] io::Error),
    #[error(
        "other machines can reach {0}, so it needs a bearer token: give --token-file or set {variable}, or else give \
         --allow-unauthenticated",
        variable = TOKEN_VARIABLE
    )]
    Unprotected(String),

    #[error("--forward {0} is not an http:// or https:// URL")]
    ForwardUrl(String),
    #[error("--forward {0} is a batch route, and events are sent singly; leave /batch off")]
    ForwardToBatchRoute(String),
    #[error("--forward {0} is a base URL, which cannot have a query")]
    ForwardBaseWithQuery(String),
    #[error("{} holds no PEM certificate", .0.display())]
    NoCertificate(PathBuf),

    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    pub(crate) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::CannotRead(path.to_owned(), error)
    }
}
