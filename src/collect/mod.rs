//! Receives traces and lineage over HTTP, and hands them to the writer crate's queues. `docs/collect.md` has the rules.

mod body;
mod decode;
mod metrics;
mod parcel;
mod processor;
mod protobuf;
mod reply;
mod routes;
mod server;
mod settings;
mod sinks;
mod waiting;

use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use staintrace_writer::relay::{Delivery, Load};

use crate::render::text;
use routes::Collector;
pub use settings::Options;
use settings::{Settings, TOKEN_VARIABLE};

/// Returns after SIGTERM or Ctrl-C, once the queues have drained.
pub fn run(options: Options) -> Result<()> {
    let settings = Settings::of(options)?;
    let addresses = settings.listen.to_socket_addrs();
    let addresses: Vec<SocketAddr> = addresses
        .with_context(|| format!("--listen {} is not HOST:PORT", settings.listen))?
        .collect();
    let is_loopback = addresses
        .iter()
        .all(|address| address.ip().to_canonical().is_loopback());
    if !is_loopback && settings.token.is_none() && !settings.allow_unauthenticated {
        bail!(
            "other machines can reach {}, so it needs a bearer token: give --token-file or set {TOKEN_VARIABLE}, or else \
             give --allow-unauthenticated",
            settings.listen
        );
    }
    let (sinks, plan) = sinks::all(&settings)?;
    let listener = TcpListener::bind(&addresses[..])
        .with_context(|| format!("cannot listen on {}", settings.listen))?;
    let capacity = Load {
        count: settings.queue_events,
        bytes: settings.queue_bytes,
    };
    let delivery = Delivery::start(processor::of(&settings), sinks, capacity, Duration::ZERO)?;
    let collector = Arc::new(Collector::new(settings, delivery, plan));

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(1)
        .build()?;
    runtime.block_on(server::serve(listener, &collector))?;
    runtime.shutdown_background();
    for (sink, error) in collector.delivery.shutdown(collector.settings.timeout) {
        if error.kind() == io::ErrorKind::TimedOut {
            say(&format!("warning: sink {sink}: {error}"));
        }
    }
    Ok(())
}

/// On standard error, since standard output may be a sink.
fn say(line: &str) {
    _ = writeln!(io::stderr(), "{}", text::printable(line));
}

#[cfg(fuzzing)]
pub fn lines_of_any_route(body: &[u8]) -> Vec<String> {
    const MOST_BYTES: usize = 1 << 12;
    let (json, of_protobuf) = (
        decode::text(body).unwrap_or_default(),
        protobuf::to_json(body, MOST_BYTES).unwrap_or_default(),
    );
    let decoded = [
        decode::event(json),
        decode::events(json),
        decode::spans(json, MOST_BYTES),
        decode::spans(&of_protobuf, MOST_BYTES),
    ];
    decoded
        .into_iter()
        .flatten()
        .flat_map(|it| it.lines)
        .map(|line| line.json)
        .collect()
}
