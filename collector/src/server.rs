//! Connections, and the signal that ends them.

use std::convert::Infallible;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use crate::analyzer::say;
use crate::routes::Collector;

/// Below the usual limit of 1,024 open files, with room for the sinks'. Further clients wait to be accepted.
const MOST_CONNECTIONS: usize = 800;
const BUFFER_BYTES: usize = 64 << 10;
/// In timeouts. A connection with no reply for this long has a client that does not read them.
const LONGEST_SILENCE: u32 = 6;

pub async fn serve(listener: std::net::TcpListener, collector: &Arc<Collector>) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    let slots = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    let connections = GracefulShutdown::new();
    let mut stop = pin!(stop_signal()?);
    let announcement = format!("Listening on http://{}", listener.local_addr()?);
    say(collector.settings.analyzer, &announcement);
    loop {
        let slot = tokio::select! {
            () = &mut stop => break,
            slot = slots.clone().acquire_owned() => slot,
        };
        let accepted = tokio::select! {
            () = &mut stop => break,
            accepted = listener.accept() => accepted,
        };
        let Ok((stream, _)) = accepted else {
            // Most likely out of file descriptors, until a connection ends.
            sleep(Duration::from_millis(50)).await;
            continue;
        };
        let serving = serve_connection(stream, collector.clone(), connections.watcher());
        tokio::spawn(async move {
            serving.await;
            drop(slot);
        });
    }
    drop(listener);
    _ = timeout(collector.settings.timeout, connections.shutdown()).await;
    Ok(())
}

async fn serve_connection(stream: TcpStream, collector: Arc<Collector>, shutdown: Watcher) {
    _ = stream.set_nodelay(true);
    let limit = collector.settings.timeout;
    let has_replied = AtomicBool::new(false);
    let service = service_fn(|request| async {
        let reply = collector.answer(request).await;
        has_replied.store(true, Relaxed);
        Ok::<_, Infallible>(reply)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(limit)
        .max_buf_size(BUFFER_BYTES)
        .half_close(true)
        .serve_connection(TokioIo::new(stream), service);
    let mut connection = pin!(shutdown.watch(connection));
    loop {
        let has_ended = timeout(limit * LONGEST_SILENCE, &mut connection)
            .await
            .is_ok();
        if has_ended || !has_replied.swap(false, Relaxed) {
            return;
        }
    }
}

/// The handlers are in place by the time that this returns.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    // SIGXFSZ. Once it is handled, a write past `ulimit -f` fails in place of ending the process.
    _ = signal(SignalKind::from_raw(25))?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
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
