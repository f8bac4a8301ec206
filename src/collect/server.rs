//! Connections, and the signal that ends them.

use std::convert::Infallible;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::routes::Collector;
use super::say;

/// Below the usual limit of 1,024 open files, with room for the sinks'. Further clients wait to be accepted.
const MOST_CONNECTIONS: usize = 800;
const BUFFER_BYTES: usize = 64 << 10;
/// In timeouts. A connection with no reply for this long has a client that does not read them.
const LONGEST_SILENCE: u32 = 6;

pub async fn serve(listener: std::net::TcpListener, collector: &Arc<Collector>) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let (listener, limit) = (TcpListener::from_std(listener)?, collector.settings.timeout);
    let (slots, connections, mut stop) = (
        Arc::new(Semaphore::new(MOST_CONNECTIONS)),
        GracefulShutdown::new(),
        pin!(stop_signal()?),
    );
    let mut builder = http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(limit)
        .max_buf_size(BUFFER_BYTES)
        .half_close(true);
    say(&format!("Listening on http://{}", listener.local_addr()?));
    loop {
        let (slot, accepted) = tokio::select! {
            () = &mut stop => break,
            next = async { (slots.clone().acquire_owned().await, listener.accept().await) } => next,
        };
        let Ok((stream, _)) = accepted else {
            // Most likely out of file descriptors, until a connection ends.
            sleep(Duration::from_millis(50)).await;
            continue;
        };
        _ = stream.set_nodelay(true);
        let (collector, has_replied) = (collector.clone(), Arc::new(AtomicBool::new(false)));
        let replied = has_replied.clone();
        let service = service_fn(move |request| {
            let (collector, replied) = (collector.clone(), replied.clone());
            async move {
                let reply = collector.answer(request).await;
                replied.store(true, Relaxed);
                Ok::<_, Infallible>(reply)
            }
        });
        let connection = connections.watch(builder.serve_connection(TokioIo::new(stream), service));
        tokio::spawn(async move {
            let (mut connection, _slot) = (pin!(connection), slot);
            while timeout(limit * LONGEST_SILENCE, &mut connection)
                .await
                .is_err()
                && has_replied.swap(false, Relaxed)
            {}
        });
    }
    drop(listener);
    _ = timeout(limit, connections.shutdown()).await;
    Ok(())
}

/// The handlers are in place by the time that this returns.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    // SIGXFSZ. Once it is handled, a write past `ulimit -f` fails in place of ending the process.
    _ = signal(SignalKind::from_raw(25))?;
    let (mut terminate, mut interrupt) = (
        signal(SignalKind::terminate())?,
        signal(SignalKind::interrupt())?,
    );
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
