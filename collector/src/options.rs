//! The flags, which are also the keys of the TOML file.

use std::path::{Path, PathBuf};

use clap::Args;
use serde::Deserialize;

use crate::Error;
use crate::selector::Selector;

#[derive(Args, Default, Deserialize)]
#[group(skip)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// Write rotating files under this directory
    #[arg(long, value_name = "DIR")]
    pub(crate) dir: Option<PathBuf>,
    /// The address to listen on [default: 127.0.0.1:4318]
    #[arg(long, value_name = "HOST:PORT")]
    pub(crate) listen: Option<String>,
    /// A TOML file with any of these settings, under the flags' names with _ for -
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    pub(crate) config: Option<PathBuf>,
    /// Reply only once the data is on the disk, so that it also survives a power cut
    #[arg(long, help_heading = "Sinks")]
    pub(crate) fsync: bool,
    /// Start a new file after this many lines [default: 10000]
    #[arg(long, value_name = "N", help_heading = "Sinks")]
    pub(crate) file_lines: Option<u64>,
    /// Start a new file at this size [default: 10]
    #[arg(long, value_name = "MIB", help_heading = "Sinks")]
    pub(crate) file_mb: Option<u64>,
    /// Refuse requests once the disk has no more than this free [default: a twentieth of it, and at most 1024]
    #[arg(long, value_name = "MIB", help_heading = "Sinks")]
    pub(crate) reserve_mb: Option<u64>,
    /// Delete the oldest files that a collector wrote under --dir, beyond this size [default: none is deleted]
    #[arg(long, value_name = "MIB", help_heading = "Sinks")]
    pub(crate) keep_mb: Option<u64>,
    /// Write each line to standard output
    #[arg(long, help_heading = "Sinks")]
    pub(crate) log: bool,
    /// Forward over HTTP(S). A URL that ends in /v1/traces takes spans, one that ends in /lineage takes events, and any
    /// other is the base of both (repeat for several)
    #[arg(long, value_name = "URL", help_heading = "Sinks")]
    pub(crate) forward: Vec<Target>,
    /// The bearer token for the --forward flags
    #[arg(
        long,
        value_name = "FILE",
        requires = "forward",
        help_heading = "Sinks"
    )]
    #[serde(skip)]
    pub(crate) forward_token_file: Option<PathBuf>,
    /// The certificate authorities to trust, in PEM, in place of the public ones
    #[arg(long, value_name = "FILE", help_heading = "Sinks")]
    pub(crate) forward_ca_file: Option<PathBuf>,
    /// How often to try a failed forward again before dropping it [default: for as long as the target is down or busy,
    /// and otherwise 5]
    #[arg(long, value_name = "N", help_heading = "Sinks")]
    pub(crate) forward_retries: Option<u32>,
    /// Drop what matches job=PATTERN, namespace=PATTERN or attribute=KEY[=PATTERN], where * is any text (repeat for several)
    #[arg(long, value_name = "SELECTOR", help_heading = "Processor")]
    pub(crate) drop: Vec<Selector>,
    /// Blank an attribute's value, or all the details of a job or a namespace (repeat for several)
    #[arg(long, value_name = "SELECTOR", help_heading = "Processor")]
    pub(crate) redact: Vec<Selector>,
    /// How many events and spans can wait, divided among the sinks [default: 10000]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub(crate) queue_events: Option<u64>,
    /// How much can wait, divided among the sinks [default: 64]
    #[arg(long, value_name = "MIB", help_heading = "Limits")]
    pub(crate) queue_mb: Option<u64>,
    /// The reply when a queue is 90% full: 429, or 503 for clients that never retry 429 [default: 429]
    #[arg(long, value_name = "STATUS", help_heading = "Limits")]
    pub(crate) busy_status: Option<u16>,
    /// The largest body, also once decompressed [default: 64]
    #[arg(long, value_name = "MIB", help_heading = "Limits")]
    pub(crate) max_body_mb: Option<u64>,
    /// How long a client may take over its headers or its body, a target over its reply, and the queues to drain
    /// [default: 10s]
    #[arg(long, value_name = "DURATION", help_heading = "Limits")]
    pub(crate) timeout: Option<String>,
    /// A file with the bearer token that clients have to send [default: $STAINTRACE_TOKEN]
    #[arg(long, value_name = "FILE", help_heading = "Access")]
    pub(crate) token_file: Option<PathBuf>,
    /// Listen beyond loopback without a token
    #[arg(long, help_heading = "Access")]
    pub(crate) allow_unauthenticated: bool,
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

impl Options {
    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        let text = std::fs::read_to_string(path).map_err(Error::reading(path))?;
        toml::from_str(&text).map_err(|error: toml::de::Error| {
            let offset = error.span().map_or(0, |span| span.start);
            let before = text.bytes().take(offset);
            Error::Config {
                path: path.to_owned(),
                line: 1 + before.filter(|&byte| byte == b'\n').count(),
                message: error.message().to_owned(),
            }
        })
    }
}
