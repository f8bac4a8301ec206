//! Forwarding to a catalog or another collector, as JSON, with bounded retries.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use staintrace_writer::Sink;
use ureq::Agent;
use ureq::http::{StatusCode, Uri};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

use crate::Error;
use crate::batch::{Batch, Line, Signal};
use crate::decode::{SPANS_END, SPANS_START};
use crate::settings::{Destination, Settings};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// Lines of spans are joined into requests of about this size.
const REQUEST_BYTES: usize = 1 << 20;
const MOST_REPLY_BYTES: u64 = 64 << 10;

pub struct Forward {
    /// Where the URL is that of one signal.
    pub only: Option<Signal>,
    /// By [`Signal`].
    urls: [String; 2],
    authorization: Option<String>,
    retries: u32,
    agent: Agent,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("the target replied {status}: {text:.200}")]
    Refused {
        status: StatusCode,
        text: String,
        retry_after: Option<Duration>,
    },
    #[error(transparent)]
    NoReply(#[from] ureq::Error),
}

impl Failure {
    fn may_pass(&self) -> bool {
        match self {
            Self::Refused { status, .. } => {
                status.is_server_error() || matches!(status.as_u16(), 408 | 429)
            }
            Self::NoReply(_) => true,
        }
    }

    fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Refused { retry_after, .. } => *retry_after,
            Self::NoReply(_) => None,
        }
    }
}

impl Forward {
    pub fn new(destination: &Destination, settings: &Settings) -> Result<Self, Error> {
        let Destination { url, token } = destination;
        let uri = url
            .parse::<Uri>()
            .ok()
            .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")))
            .ok_or_else(|| Error::ForwardUrl(url.clone()))?;
        if uri.path().ends_with("/lineage/batch") {
            return Err(Error::ForwardToBatchRoute(url.clone()));
        }
        let only = signal_of_path(uri.path());
        if only.is_none() && uri.query().is_some() {
            return Err(Error::ForwardBaseWithQuery(url.clone()));
        }
        let urls = ["/api/v1/lineage", "/v1/traces"].map(|path| match only {
            Some(_) => url.clone(),
            None => format!("{}{path}", url.trim_end_matches('/')),
        });
        Ok(Self {
            only,
            urls,
            authorization: token.as_ref().map(|token| format!("Bearer {token}")),
            retries: settings.forward_retries,
            agent: agent_for(&uri, settings)?,
        })
    }

    fn post(&self, signal: Signal, body: &str) -> io::Result<()> {
        let mut pause = FIRST_PAUSE;
        let mut retries_left = self.retries;
        while let Err(failure) = self.post_once(signal, body) {
            if !failure.may_pass() || retries_left == 0 {
                return Err(io::Error::other(failure));
            }
            thread::sleep(failure.retry_after().unwrap_or(pause).min(LONGEST_PAUSE));
            pause = (pause * 2).min(LONGEST_PAUSE);
            retries_left -= 1;
        }
        Ok(())
    }

    fn post_once(&self, signal: Signal, body: &str) -> Result<(), Failure> {
        let url = &self.urls[signal as usize];
        let mut request = self.agent.post(url).content_type("application/json");
        if let Some(authorization) = &self.authorization {
            request = request.header("Authorization", authorization);
        }
        let mut reply = request.send(body)?;
        // Reading it frees the connection for the next request.
        let text = reply
            .body_mut()
            .with_config()
            .limit(MOST_REPLY_BYTES)
            .lossy_utf8(true)
            .read_to_string()
            .unwrap_or_default();
        if reply.status().is_success() {
            return Ok(());
        }
        let retry_after = reply
            .headers()
            .get("Retry-After")
            .and_then(|seconds| seconds.to_str().ok()?.parse().ok())
            .map(Duration::from_secs);
        Err(Failure::Refused {
            status: reply.status(),
            text,
            retry_after,
        })
    }

    fn post_spans<'a>(&self, lines: impl Iterator<Item = &'a Line>) -> io::Result<()> {
        let mut resources = lines
            .filter_map(|line| line.json.strip_prefix(SPANS_START)?.strip_suffix(SPANS_END))
            .peekable();
        while let Some(first) = resources.next() {
            let mut body = format!("{SPANS_START}{first}");
            while let Some(next) = resources.next_if(|next| body.len() + next.len() < REQUEST_BYTES)
            {
                body.extend([",", next]);
            }
            self.post(Signal::Traces, &(body + SPANS_END))?;
        }
        Ok(())
    }
}

fn signal_of_path(path: &str) -> Option<Signal> {
    let path = path.trim_end_matches('/');
    if path.ends_with("/lineage") {
        Some(Signal::Lineage)
    } else if path.ends_with("/v1/traces") {
        Some(Signal::Traces)
    } else {
        None
    }
}

fn agent_for(uri: &Uri, settings: &Settings) -> Result<Agent, Error> {
    #[allow(
        deprecated,
        reason = "the provider with post-quantum key exchange adds minutes to the first build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut tls = TlsConfig::builder();
    if let Some(path) = &settings.forward_ca_file {
        tls = tls.root_certs(authorities_in(path)?);
    }
    let mut config = Agent::config_builder()
        .user_agent(concat!("staintrace/", env!("CARGO_PKG_VERSION")))
        .tls_config(tls.build())
        .timeout_global(Some(settings.timeout))
        .http_status_as_error(false)
        // A redirect would take the data, and perhaps the token, to a host that nobody chose.
        .max_redirects(0);
    if matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]")) {
        config = config.proxy(None);
    }
    Ok(config.build().into())
}

fn authorities_in(path: &Path) -> Result<RootCerts, Error> {
    let pem = std::fs::read(path).map_err(Error::reading(path))?;
    let mut certificates = Vec::new();
    for item in parse_pem(&pem) {
        if let Ok(PemItem::Certificate(certificate)) = item {
            certificates.push(certificate);
        }
    }
    if certificates.is_empty() {
        return Err(Error::NoCertificate(path.to_owned()));
    }
    Ok(RootCerts::new_with_certs(&certificates))
}

impl Sink<Batch> for Forward {
    fn write(&mut self, batch: &Batch) -> io::Result<()> {
        match batch.signal {
            Signal::Traces => self.post_spans(batch.lines.iter()),
            // Not every catalog has the batch route.
            Signal::Lineage => batch
                .lines
                .iter()
                .try_for_each(|line| self.post(Signal::Lineage, &line.json)),
        }
    }

    fn write_many(&mut self, batches: &[Arc<Batch>]) -> io::Result<usize> {
        let mut bytes = 0;
        let fits = |batch: &&Arc<Batch>| {
            bytes += batch
                .lines
                .iter()
                .map(|line| line.json.len())
                .sum::<usize>();
            batch.signal == Signal::Traces && bytes < REQUEST_BYTES
        };
        match batches.iter().take_while(fits).count() {
            0 => self.write(&batches[0]).map(|()| 1),
            count => self
                .post_spans(batches[..count].iter().flat_map(|batch| &batch.lines))
                .map(|()| count),
        }
    }
}
