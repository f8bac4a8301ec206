//! The flags, which are also the keys of the TOML file, and what they come to.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use hyper::StatusCode;
use serde::Deserialize;

use super::processor::Selector;
use crate::model::parse_duration_ns;

pub const TOKEN_VARIABLE: &str = "STAINTRACE_TOKEN";
const MEBIBYTE: u64 = 1 << 20;

#[derive(Args, Default, Deserialize)]
#[group(skip)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// Write rotating files under this directory
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// The address to listen on [default: 127.0.0.1:4318]
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// A TOML file with any of these settings, under the flags' names with _ for -
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    config: Option<PathBuf>,
    /// Reply only once the data is on the disk, so that it also survives a power cut
    #[arg(long, help_heading = "Sinks")]
    fsync: bool,
    /// Start a new file after this many lines [default: 10000]
    #[arg(long, value_name = "N", help_heading = "Sinks")]
    file_lines: Option<u64>,
    /// Start a new file at this size [default: 10]
    #[arg(long, value_name = "MIB", help_heading = "Sinks")]
    file_mb: Option<u64>,
    /// Write each line to standard output
    #[arg(long, help_heading = "Sinks")]
    log: bool,
    /// Forward over HTTP(S). A URL that ends in /v1/traces takes spans, one that ends in /lineage takes events, and any
    /// other is the base of both (repeat for several)
    #[arg(long, value_name = "URL", help_heading = "Sinks")]
    forward: Vec<Target>,
    /// The bearer token for the --forward flags
    #[arg(
        long,
        value_name = "FILE",
        requires = "forward",
        help_heading = "Sinks"
    )]
    #[serde(skip)]
    forward_token_file: Option<PathBuf>,
    /// The certificate authorities to trust, in PEM, in place of the public ones
    #[arg(long, value_name = "FILE", help_heading = "Sinks")]
    forward_ca_file: Option<PathBuf>,
    /// How often to try a failed forward again before dropping it [default: 5]
    #[arg(long, value_name = "N", help_heading = "Sinks")]
    forward_retries: Option<u32>,
    /// Drop what matches job=PATTERN, namespace=PATTERN or attribute=KEY[=PATTERN], where * is any text (repeat for several)
    #[arg(long, value_name = "SELECTOR", help_heading = "Processor")]
    drop: Vec<Selector>,
    /// Blank an attribute's value, or all the details of a job or a namespace (repeat for several)
    #[arg(long, value_name = "SELECTOR", help_heading = "Processor")]
    redact: Vec<Selector>,
    /// How many events and spans can wait, divided among the sinks [default: 10000]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    queue_events: Option<u64>,
    /// How much can wait, divided among the sinks [default: 64]
    #[arg(long, value_name = "MIB", help_heading = "Limits")]
    queue_mb: Option<u64>,
    /// The reply when a queue is 90% full: 429, or 503 for clients that never retry 429 [default: 429]
    #[arg(long, value_name = "STATUS", help_heading = "Limits")]
    busy_status: Option<u16>,
    /// The largest body, also once decompressed [default: 8]
    #[arg(long, value_name = "MIB", help_heading = "Limits")]
    max_body_mb: Option<u64>,
    /// How long a client may take over its headers or its body, a target over its reply, and the queues to drain
    /// [default: 10s]
    #[arg(long, value_name = "DURATION", help_heading = "Limits")]
    timeout: Option<String>,
    /// A file with the bearer token that clients have to send [default: $STAINTRACE_TOKEN]
    #[arg(long, value_name = "FILE", help_heading = "Access")]
    token_file: Option<PathBuf>,
    /// Listen beyond loopback without a token
    #[arg(long, help_heading = "Access")]
    allow_unauthenticated: bool,
}

#[derive(Clone, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a URL, or a table with url and token_file"
)]
pub enum Target {
    Url(String),
    Table {
        url: String,
        token_file: Option<PathBuf>,
    },
}

impl From<String> for Target {
    fn from(url: String) -> Self {
        Self::Url(url)
    }
}

pub struct Settings {
    pub directory: Option<PathBuf>,
    pub listen: String,
    pub fsync: bool,
    pub file_lines: u64,
    pub file_bytes: u64,
    pub log: bool,
    /// Each URL with its token.
    pub forward: Vec<(String, Option<String>)>,
    pub forward_ca_file: Option<PathBuf>,
    pub forward_retries: u32,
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

fn token(text: &str, source: &dyn std::fmt::Display) -> Result<String> {
    let token = text.trim_start_matches('\u{feff}').trim();
    ensure!(
        !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()),
        "{source} has to hold a token of one word"
    );
    Ok(token.to_owned())
}

fn token_in(path: &Path) -> Result<String> {
    token(
        &std::fs::read_to_string(path)
            .with_context(|| format!("cannot read {}", path.display()))?,
        &path.display(),
    )
}

fn read_file(path: &Path) -> Result<Options> {
    let text =
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    toml::from_str(&text).map_err(|error: toml::de::Error| {
        let line = 1 + text
            .bytes()
            .take(error.span().map_or(0, |span| span.start))
            .filter(|&byte| byte == b'\n')
            .count();
        anyhow!("{}:{line}: {}", path.display(), error.message())
    })
}

impl Settings {
    /// A flag overrides the file, or adds to it where it can be repeated.
    pub fn of(flags: Options) -> Result<Self> {
        let file = flags
            .config
            .as_deref()
            .map(read_file)
            .transpose()?
            .unwrap_or_default();
        let number = |flag: &str, given: Option<u64>, default: u64, most: u64| {
            let value = given.unwrap_or(default);
            ensure!(
                (1..=most).contains(&value),
                "{flag} has to be from 1 to {most}"
            );
            Ok(value)
        };
        let of_flags = flags
            .forward
            .into_iter()
            .map(|target| (target, flags.forward_token_file.clone()));
        let forward = file
            .forward
            .into_iter()
            .map(|target| (target, None))
            .chain(of_flags)
            .map(|(target, of_flag)| {
                let (url, token_file) = match target {
                    Target::Url(url) => (url, of_flag),
                    Target::Table { url, token_file } => (url, token_file),
                };
                Ok((url, token_file.as_deref().map(token_in).transpose()?))
            });
        let timeout_ns =
            parse_duration_ns(flags.timeout.or(file.timeout).as_deref().unwrap_or("10s"))
                .map_err(|cause| anyhow!("--timeout: {cause}"))?;
        ensure!(
            (1..=crate::model::HOUR_NS).contains(&timeout_ns),
            "--timeout has to be above 0 and at most 1h"
        );
        let from_variable = || {
            std::env::var(TOKEN_VARIABLE)
                .ok()
                .filter(|it| !it.is_empty())
                .map(|it| token(&it, &TOKEN_VARIABLE))
        };
        let settings = Self {
            directory: flags.dir.or(file.dir),
            listen: flags
                .listen
                .or(file.listen)
                .unwrap_or_else(|| "127.0.0.1:4318".to_owned()),
            fsync: flags.fsync || file.fsync,
            file_lines: number(
                "--file-lines",
                flags.file_lines.or(file.file_lines),
                10_000,
                1 << 40,
            )?,
            file_bytes: number("--file-mb", flags.file_mb.or(file.file_mb), 10, 1 << 20)?
                * MEBIBYTE,
            log: flags.log || file.log,
            forward: forward.collect::<Result<_>>()?,
            forward_ca_file: flags.forward_ca_file.or(file.forward_ca_file),
            forward_retries: flags.forward_retries.or(file.forward_retries).unwrap_or(5),
            drop: [file.drop, flags.drop].concat(),
            redact: [file.redact, flags.redact].concat(),
            queue_events: number(
                "--queue-events",
                flags.queue_events.or(file.queue_events),
                10_000,
                1 << 30,
            )?,
            queue_bytes: number("--queue-mb", flags.queue_mb.or(file.queue_mb), 64, 1 << 20)?
                * MEBIBYTE,
            busy_status: match flags.busy_status.or(file.busy_status) {
                None | Some(429) => StatusCode::TOO_MANY_REQUESTS,
                Some(503) => StatusCode::SERVICE_UNAVAILABLE,
                Some(_) => bail!("--busy-status has to be 429 or 503"),
            },
            // The readers take no line over 128 MiB, and protobuf grows on its way to JSON.
            body_bytes: (number(
                "--max-body-mb",
                flags.max_body_mb.or(file.max_body_mb),
                8,
                32,
            )? * MEBIBYTE) as usize,
            timeout: Duration::from_nanos(timeout_ns),
            token: flags
                .token_file
                .or(file.token_file)
                .as_deref()
                .map(token_in)
                .or_else(from_variable)
                .transpose()?,
            allow_unauthenticated: flags.allow_unauthenticated || file.allow_unauthenticated,
        };
        if settings.directory.is_none() && !settings.log && settings.forward.is_empty() {
            bail!("there is nowhere to write; give --dir DIR");
        }
        Ok(settings)
    }
}
