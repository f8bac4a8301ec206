use std::{fmt, io};

/// What can go wrong while starting, resuming or shutting down. Tracing a row cannot fail.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The job id is not 1 to 200 letters, digits, `_` or `-`. It names a directory, so nothing else is safe.
    InvalidJobId(String),
    /// A setting is out of range. The text says which, and what it has to be.
    InvalidSetting(&'static str),
    /// The bytes did not come from [`Trace::to_bytes`](crate::Trace::to_bytes).
    InvalidBytes(&'static str),
    /// A sink's thread could not be started.
    Start(io::Error),
    /// Each sink that failed, by name, with its first error. One that did not finish in time has
    /// [`io::ErrorKind::TimedOut`].
    Sinks(Vec<(String, io::Error)>),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidJobId(id) => write!(
                f,
                "the job id {id:?} is not 1 to 200 letters, digits, `_` or `-`"
            ),
            Self::InvalidSetting(rule) => f.write_str(rule),
            Self::InvalidBytes(cause) => write!(f, "cannot resume the trace: {cause}"),
            Self::Start(error) => write!(f, "cannot start a sink's thread: {error}"),
            Self::Sinks(errors) => {
                let errors: Vec<_> = errors
                    .iter()
                    .map(|(name, error)| format!("sink {name:?}: {error}"))
                    .collect();
                f.write_str(&errors.join("; "))
            }
        }
    }
}

impl std::error::Error for Error {}
