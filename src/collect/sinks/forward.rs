//! Forwarding to a catalog or another collector, as JSON, with bounded retries.

use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use anyhow::{Context, Result, ensure};
use staintrace_writer::Sink;
use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

use crate::collect::decode::{SPANS_END, SPANS_START};
use crate::collect::parcel::{Line, Parcel, Signal};
use crate::collect::settings::Settings;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// Lines of spans are joined into requests of about this size.
const REQUEST_BYTES: usize = 1 << 20;

pub struct Forward {
    /// Where the URL is that of one signal.
    pub only: Option<Signal>,
    /// By [`Signal`].
    urls: [String; 2],
    authorization: Option<String>,
    retries: u32,
    agent: Agent,
}

impl Forward {
    pub fn new(url: &str, token: Option<&str>, settings: &Settings) -> Result<Self> {
        let uri = url
            .parse::<Uri>()
            .ok()
            .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri =
            uri.with_context(|| format!("--forward {url} is not an http:// or https:// URL"))?;
        ensure!(
            !uri.path().ends_with("/lineage/batch"),
            "--forward {url} is a batch route, and events are sent singly; leave /batch off"
        );
        let ends = [
            ("/lineage", Signal::Lineage),
            ("/v1/traces", Signal::Traces),
        ];
        let only = ends
            .into_iter()
            .find(|(end, _)| uri.path().trim_end_matches('/').ends_with(end))
            .map(|it| it.1);
        ensure!(
            only.is_some() || uri.query().is_none(),
            "--forward {url} is a base URL, which cannot have a query"
        );
        let urls = ["/api/v1/lineage", "/v1/traces"].map(|path| {
            if only.is_some() {
                url.to_owned()
            } else {
                format!("{}{path}", url.trim_end_matches('/'))
            }
        });

        #[allow(
            deprecated,
            reason = "the provider with post-quantum key exchange adds minutes to the first build"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut tls = TlsConfig::builder();
        if let Some(path) = &settings.forward_ca_file {
            let pem =
                std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            let certificates = Vec::from_iter(parse_pem(&pem).filter_map(|item| {
                if let Ok(PemItem::Certificate(it)) = item {
                    Some(it)
                } else {
                    None
                }
            }));
            ensure!(
                !certificates.is_empty(),
                "{} holds no PEM certificate",
                path.display()
            );
            tls = tls.root_certs(RootCerts::new_with_certs(&certificates));
        }
        // A redirect would take the data, and perhaps the token, to a host that nobody chose.
        let mut config = Agent::config_builder()
            .timeout_global(Some(settings.timeout))
            .http_status_as_error(false)
            .max_redirects(0);
        if matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            config = config.proxy(None);
        }
        let agent = config
            .user_agent(concat!("staintrace/", env!("CARGO_PKG_VERSION")))
            .tls_config(tls.build())
            .build()
            .into();
        Ok(Self {
            only,
            urls,
            authorization: token.map(|token| format!("Bearer {token}")),
            retries: settings.forward_retries,
            agent,
        })
    }

    fn post(&self, signal: Signal, body: &str) -> io::Result<()> {
        let (mut pause, mut retries_left) = (FIRST_PAUSE, self.retries);
        loop {
            let mut request = self
                .agent
                .post(&self.urls[signal as usize])
                .content_type("application/json");
            if let Some(authorization) = &self.authorization {
                request = request.header("Authorization", authorization);
            }
            let (cause, may_pass, asked_for) = match request.send(body) {
                Ok(mut reply) => {
                    // Reading it frees the connection for the next request.
                    let text = reply
                        .body_mut()
                        .with_config()
                        .limit(64 << 10)
                        .lossy_utf8(true)
                        .read_to_string()
                        .unwrap_or_default();
                    let status = reply.status();
                    if status.is_success() {
                        return Ok(());
                    }
                    let seconds = reply
                        .headers()
                        .get("Retry-After")
                        .and_then(|it| it.to_str().ok()?.parse().ok());
                    (
                        format!("the target replied {status}: {text:.200}"),
                        status.is_server_error() || matches!(status.as_u16(), 408 | 429),
                        seconds,
                    )
                }
                Err(error) => (error.to_string(), true, None),
            };
            if !may_pass || retries_left == 0 {
                return Err(io::Error::other(cause));
            }
            thread::sleep(
                asked_for
                    .map_or(pause, Duration::from_secs)
                    .min(LONGEST_PAUSE),
            );
            (pause, retries_left) = ((pause * 2).min(LONGEST_PAUSE), retries_left - 1);
        }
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

impl Sink<Parcel> for Forward {
    fn write(&mut self, parcel: &Parcel) -> io::Result<()> {
        match parcel.signal {
            Signal::Traces => self.post_spans(parcel.lines.iter()),
            // Not every catalog has the batch route.
            Signal::Lineage => parcel
                .lines
                .iter()
                .try_for_each(|line| self.post(Signal::Lineage, &line.json)),
        }
    }

    fn write_many(&mut self, parcels: &[Arc<Parcel>]) -> io::Result<usize> {
        let mut bytes = 0;
        let fits = |parcel: &&Arc<Parcel>| {
            bytes += parcel
                .lines
                .iter()
                .map(|line| line.json.len())
                .sum::<usize>();
            parcel.signal == Signal::Traces && bytes < REQUEST_BYTES
        };
        match parcels.iter().take_while(fits).count() {
            0 => self.write(&parcels[0]).map(|()| 1),
            count => self
                .post_spans(parcels[..count].iter().flat_map(|parcel| &parcel.lines))
                .map(|()| count),
        }
    }
}
