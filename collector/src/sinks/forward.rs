//! Forwarding to a catalog or another collector, as JSON, with bounded retries.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use staintrace_writer::Sink;
use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

use super::reply_of_target::{self, Failure, PartialSuccess};
use super::strict_otlp;
use super::troubles::Troubles;
use crate::Error;
use crate::batch::{Batch, Line, Signal};
use crate::decode::{SPANS_END, SPANS_START};
use crate::settings::{Destination, Settings};

/// A failure that the request itself may cause would otherwise hold up all the others for ever.
const RETRIES_OF_A_FAULT: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// The queue fills while a forward waits, so a target cannot ask for more than this.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(120);
/// Lines of spans are joined into requests of about this size.
const REQUEST_BYTES: usize = 1 << 20;

pub struct Forward {
    /// Where the URL is that of one signal.
    pub only: Option<Signal>,
    /// By [`Signal`].
    urls: [String; 2],
    authorization: Option<String>,
    /// `None` for as many as it takes, while the target is away.
    retries: Option<u32>,
    agent: Agent,
    troubles: Arc<Troubles>,
}

impl Forward {
    pub fn new(
        destination: &Destination,
        settings: &Settings,
        troubles: Arc<Troubles>,
    ) -> Result<Self, Error> {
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
            troubles,
        })
    }

    /// Returns the text of the reply.
    fn post(&self, signal: Signal, body: &str) -> io::Result<String> {
        let mut pause = FIRST_PAUSE;
        let mut retries_left = self.retries.unwrap_or(RETRIES_OF_A_FAULT);
        loop {
            let failure = match self.post_once(signal, body) {
                Err(failure) if retries_left > 0 && failure.is_worth_a_retry(signal) => failure,
                result => return result.map_err(io::Error::other),
            };
            if self.retries.is_none() && failure.is_of_an_absent_target() {
                self.troubles
                    .warn(format_args!("is waiting for its target: {failure}"));
            } else {
                retries_left -= 1;
            }
            thread::sleep(
                failure
                    .retry_after()
                    .filter(|asked| !asked.is_zero() || self.retries.is_some())
                    .unwrap_or(pause)
                    .min(LONGEST_RETRY_AFTER),
            );
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    fn post_once(&self, signal: Signal, body: &str) -> Result<String, Failure> {
        let url = &self.urls[signal as usize];
        let mut request = self.agent.post(url).content_type("application/json");
        if let Some(authorization) = &self.authorization {
            request = request.header("Authorization", authorization);
        }
        reply_of_target::read(request.send(body)?)
    }

    fn post_spans<'a>(&self, lines: impl Iterator<Item = &'a Line>) -> io::Result<()> {
        let lines: Vec<_> = lines
            .map(|line| strict_otlp::respelled(&line.json))
            .collect();
        let mut resources = lines
            .iter()
            .filter_map(|line| line.strip_prefix(SPANS_START)?.strip_suffix(SPANS_END))
            .peekable();
        while let Some(first) = resources.next() {
            let mut body = format!("{SPANS_START}{first}");
            while let Some(next) = resources.next_if(|next| body.len() + next.len() < REQUEST_BYTES)
            {
                body.extend([",", next]);
            }
            let reply = self.post(Signal::Traces, &(body + SPANS_END))?;
            // OTLP forbids sending these again.
            if let Some(PartialSuccess {
                rejected_spans,
                message,
            }) = PartialSuccess::in_reply(&reply)
            {
                self.troubles.count_rejected(rejected_spans);
                self.troubles.warn(format_args!(
                    "had {rejected_spans} of its spans rejected by the target: {message:.200}"
                ));
            }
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
                .try_for_each(|line| self.post(Signal::Lineage, &line.json).map(drop)),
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
