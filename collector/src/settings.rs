//! What the flags and the TOML file come to, with their defaults and limits.

use std::path::{Path, PathBuf};
use std::time::Duration;

use hyper::StatusCode;

use crate::options::{Options, Target};
use crate::selector::Selector;
use crate::{Analyzer, Error};

pub const TOKEN_VARIABLE: &str = "STAINTRACE_TOKEN";
const DEFAULT_ADDRESS: &str = "127.0.0.1:4318";
const MEBIBYTE: u64 = 1 << 20;
const LONGEST_TIMEOUT: Duration = Duration::from_secs(3600);

const FILE_LINES: Number = Number {
    flag: "--file-lines",
    default: 10_000,
    most: 1 << 40,
};
const FILE_MB: Number = Number {
    flag: "--file-mb",
    default: 10,
    most: 1 << 20,
};
const QUEUE_EVENTS: Number = Number {
    flag: "--queue-events",
    default: 10_000,
    most: 1 << 30,
};
const QUEUE_MB: Number = Number {
    flag: "--queue-mb",
    default: 64,
    most: 1 << 20,
};
/// The default is the one that OTLP's specification recommends.
const MAX_BODY_MB: Number = Number {
    flag: "--max-body-mb",
    default: 64,
    most: 256,
};

pub struct Settings {
    pub analyzer: &'static dyn Analyzer,
    pub directory: Option<PathBuf>,
    pub listen: String,
    pub fsync: bool,
    pub file_lines: u64,
    pub file_bytes: u64,
    /// `None` for the usual one, which depends on the disk.
    pub reserve_bytes: Option<u64>,
    /// `None` where no file is deleted.
    pub kept_bytes: Option<u64>,
    pub log: bool,
    pub forward: Vec<Destination>,
    pub forward_ca_file: Option<PathBuf>,
    pub forward_retries: Option<u32>,
    pub drop: Vec<Selector>,
    pub redact: Vec<Selector>,
    pub queue_events: u64,
    pub queue_bytes: u64,
    pub busy_status: StatusCode,
    pub body_bytes: usize,
    pub timeout: Duration,
    pub token: Option<String>,
    pub allow_unauthenticated: bool,
}

/// Where to forward to.
pub struct Destination {
    pub url: String,
    pub token: Option<String>,
}

impl Settings {
    /// A flag overrides the file, or adds to it where it can be repeated.
    pub fn of(flags: Options, analyzer: &'static dyn Analyzer) -> Result<Self, Error> {
        let file = match &flags.config {
            Some(path) => Options::read(path)?,
            None => Options::default(),
        };
        let timeout = timeout(flags.timeout.or(file.timeout), analyzer)?;
        let mut forward = destinations(file.forward, None)?;
        forward.extend(destinations(flags.forward, flags.forward_token_file)?);
        let listen = flags.listen.or(file.listen);
        let body_mb = MAX_BODY_MB.check(flags.max_body_mb.or(file.max_body_mb))?;
        let settings = Self {
            analyzer,
            directory: flags.dir.or(file.dir),
            listen: listen.unwrap_or_else(|| DEFAULT_ADDRESS.to_owned()),
            fsync: flags.fsync || file.fsync,
            file_lines: FILE_LINES.check(flags.file_lines.or(file.file_lines))?,
            file_bytes: FILE_MB.check(flags.file_mb.or(file.file_mb))? * MEBIBYTE,
            reserve_bytes: (flags.reserve_mb.or(file.reserve_mb))
                .map(|mb| mb.saturating_mul(MEBIBYTE)),
            kept_bytes: kept_bytes(flags.keep_mb.or(file.keep_mb))?,
            log: flags.log || file.log,
            forward,
            forward_ca_file: flags.forward_ca_file.or(file.forward_ca_file),
            forward_retries: flags.forward_retries.or(file.forward_retries),
            drop: [file.drop, flags.drop].concat(),
            redact: [file.redact, flags.redact].concat(),
            queue_events: QUEUE_EVENTS.check(flags.queue_events.or(file.queue_events))?,
            queue_bytes: QUEUE_MB.check(flags.queue_mb.or(file.queue_mb))? * MEBIBYTE,
            busy_status: match flags.busy_status.or(file.busy_status) {
                None | Some(429) => StatusCode::TOO_MANY_REQUESTS,
                Some(503) => StatusCode::SERVICE_UNAVAILABLE,
                Some(_) => return Err(Error::BusyStatus),
            },
            body_bytes: (body_mb * MEBIBYTE) as usize,
            timeout,
            token: clients_token(flags.token_file.or(file.token_file))?,
            allow_unauthenticated: flags.allow_unauthenticated || file.allow_unauthenticated,
        };
        if settings.directory.is_none() && !settings.log && settings.forward.is_empty() {
            return Err(Error::NoSink);
        }
        Ok(settings)
    }
}

/// A flag that takes a whole number, from 1 to `most`.
struct Number {
    flag: &'static str,
    default: u64,
    most: u64,
}

impl Number {
    fn check(&self, given: Option<u64>) -> Result<u64, Error> {
        let value = given.unwrap_or(self.default);
        if !(1..=self.most).contains(&value) {
            return Err(Error::OutOfRange {
                flag: self.flag,
                most: self.most,
            });
        }
        Ok(value)
    }
}

fn kept_bytes(given_mb: Option<u64>) -> Result<Option<u64>, Error> {
    let number = Number {
        flag: "--keep-mb",
        default: 1,
        most: 1 << 40,
    };
    let bytes = |mb| Ok(number.check(Some(mb))? * MEBIBYTE);
    given_mb.map(bytes).transpose()
}

fn timeout(given: Option<String>, analyzer: &dyn Analyzer) -> Result<Duration, Error> {
    let text = given.as_deref().unwrap_or("10s");
    let timeout = analyzer
        .parse_duration(text)
        .map_err(Error::TimeoutSyntax)?;
    if timeout.is_zero() || timeout > LONGEST_TIMEOUT {
        return Err(Error::TimeoutRange);
    }
    Ok(timeout)
}

/// `shared_token_file` is for the targets that are a bare URL.
fn destinations(
    targets: Vec<Target>,
    shared_token_file: Option<PathBuf>,
) -> Result<Vec<Destination>, Error> {
    let destination = |url: String, token_file: Option<&Path>| {
        let token = token_file.map(token_in_file).transpose()?;
        Ok(Destination { url, token })
    };
    targets
        .into_iter()
        .map(|target| match target {
            Target::Url(url) => destination(url, shared_token_file.as_deref()),
            Target::Table { url, token_file } => destination(url, token_file.as_deref()),
        })
        .collect()
}

fn clients_token(file: Option<PathBuf>) -> Result<Option<String>, Error> {
    if let Some(path) = file {
        return token_in_file(&path).map(Some);
    }
    // An empty one is most likely a secret that failed to load, so it is an error, and does not mean none.
    std::env::var_os(TOKEN_VARIABLE)
        .map(|text| token(&text.to_string_lossy(), TOKEN_VARIABLE.to_owned()))
        .transpose()
}

fn token_in_file(path: &Path) -> Result<String, Error> {
    let text = std::fs::read_to_string(path).map_err(Error::reading(path))?;
    token(&text, path.display().to_string())
}

fn token(text: &str, holder: String) -> Result<String, Error> {
    let token = text.trim_start_matches('\u{feff}').trim();
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Error::Token { holder });
    }
    Ok(token.to_owned())
}
