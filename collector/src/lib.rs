//! Receives traces and lineage over HTTP, and hands them to the queues of `staintrace-writer`.
//!
//! **This crate is internal to `staintrace`, and has no stable interface.** It is the `staintrace collect` command,
//! whose rules are in staintrace's `docs/tracing.md`.

mod analyzer;
mod attributes;
mod batch;
mod blank;
mod body;
mod decode;
mod error;
mod json;
mod metrics;
mod options;
mod processor;
mod refusal;
mod reply;
mod request;
mod routes;
mod selector;
mod server;
mod settings;
mod sinks;

use std::io;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use staintrace_writer::relay::{Delivery, Load};

use analyzer::say;
pub use analyzer::{Analyzer, Unreadable};
pub use error::Error;
pub use options::Options;
use routes::Collector;
use settings::Settings;
use sinks::Sinks;

/// Returns after SIGTERM or Ctrl-C, once the queues have drained.
pub fn run(options: Options, analyzer: &'static dyn Analyzer) -> Result<(), Error> {
    let settings = Settings::of(options, analyzer)?;
    let addresses = addresses_to_listen_on(&settings)?;
    let sinks = Sinks::open(&settings)?;
    let listener = TcpListener::bind(&addresses[..])
        .map_err(|error| Error::CannotListen(settings.listen.clone(), error))?;
    let capacity = Load {
        count: settings.queue_events,
        bytes: settings.queue_bytes,
    };
    let processor = processor::of(&settings);
    let delivery = Delivery::start(processor, sinks.named, capacity, Duration::ZERO)?;
    let collector = Arc::new(Collector::new(settings, delivery, sinks.plan));

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(1)
        .build()?;
    runtime.block_on(server::serve(listener, &collector))?;
    runtime.shutdown_background();
    for (sink, error) in collector.delivery.shutdown(collector.settings.timeout) {
        if error.kind() == io::ErrorKind::TimedOut {
            say(analyzer, &format!("warning: sink {sink}: {error}"));
        }
    }
    Ok(())
}

/// Any beyond loopback needs a token, or the operator's word that it does not.
fn addresses_to_listen_on(settings: &Settings) -> Result<Vec<SocketAddr>, Error> {
    let addresses: Vec<SocketAddr> = settings
        .listen
        .to_socket_addrs()
        .map_err(|error| Error::Address(settings.listen.clone(), error))?
        .collect();
    let is_loopback = addresses
        .iter()
        .all(|address| address.ip().to_canonical().is_loopback());
    if !is_loopback && settings.token.is_none() && !settings.allow_unauthenticated {
        return Err(Error::Unprotected(settings.listen.clone()));
    }
    Ok(addresses)
}

/// What each route would store of a body, for the fuzzer. It is in every build, so that every build checks it.
#[doc(hidden)]
pub fn lines_of_any_route(body: &[u8], analyzer: &'static dyn Analyzer) -> Vec<String> {
    let most_bytes = 1 << 12;
    let decoder = decode::Decoder {
        analyzer,
        most_bytes,
    };
    let json = decode::text(body).unwrap_or_default();
    let of_protobuf = staintrace_wire::to_json(body).unwrap_or_default();
    let attempts = [
        decoder.event(json),
        decoder.events(json),
        decoder.spans(json),
        decoder.spans(decode::text(&of_protobuf).unwrap_or_default()),
    ];
    attempts
        .into_iter()
        .flatten()
        .flat_map(|decoded| decoded.lines)
        .map(|line| line.json)
        .collect()
}
