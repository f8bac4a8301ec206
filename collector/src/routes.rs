//! From a request to its reply.

use std::io;
use std::sync::Arc;

use hyper::body::Incoming;
use hyper::header::{self, HeaderMap};
use hyper::{Method, Request, StatusCode};
use serde_json::json;
use staintrace_writer::relay::{self, Delivery, Item, Load};

use crate::batch::{Batch, Receipt};
use crate::body::{self, Budget};
use crate::decode::Decoder;
use crate::metrics::Metrics;
use crate::refusal::{NotStored, Refusal};
use crate::reply::{self, Format, JSON, Reply};
use crate::request::{Content, Route, bears_token};
use crate::settings::Settings;
use crate::sinks::Plan;

/// A larger body is decoded on another thread, so that it holds up no other request.
const LARGEST_QUICK_BODY: usize = 64 << 10;
/// A small gzip body can be a large one.
const LARGEST_QUICK_GZIP: usize = 2 << 10;

/// So that `/health` does not call a collector well that has room for no usual request.
const LEAST_ROOM_BYTES: u64 = 1 << 20;

struct Queued {
    /// `None` if there is no write to wait for.
    receipt: Option<Receipt>,
    /// For when it is stored.
    reply: Reply,
}

pub struct Collector {
    pub settings: Settings,
    pub delivery: Delivery<Batch>,
    plan: Arc<Plan>,
    metrics: Metrics,
    budget: Budget,
}

impl Collector {
    pub fn new(settings: Settings, delivery: Delivery<Batch>, plan: Plan) -> Self {
        Self {
            budget: Budget::new(&settings),
            settings,
            delivery,
            plan: Arc::new(plan),
            metrics: Metrics::default(),
        }
    }

    pub async fn answer(self: &Arc<Self>, request: Request<Incoming>) -> Reply {
        let (head, mut body) = request.into_parts();
        let path = head.uri.path().trim_end_matches('/');
        let route = Route::of(path);
        let outcome = match route {
            Some(route) if head.method == Method::POST => {
                self.receive(route, &head.headers, &mut body).await
            }
            Some(_) => Err(Refusal::WrongMethod { allowed: "POST" }),
            None => self.describe(path, &head.method),
        };
        let refusal = match outcome {
            Ok(reply) => return reply,
            Err(refusal) => refusal,
        };
        let status = refusal.status(self.settings.busy_status);
        self.metrics.count_refused(status);
        // A client that expects to be told to go on has sent nothing yet.
        if !matches!(refusal, Refusal::TooSlow) && !head.headers.contains_key(header::EXPECT) {
            body::discard(&mut body, &self.settings).await;
        }
        let format = route.map_or(Format::Json, |route| route.format(&head.headers));
        reply::refused(&refusal, status, format)
    }

    /// The routes that tell of the collector itself.
    fn describe(&self, path: &str, method: &Method) -> Result<Reply, Refusal> {
        let is_read = matches!(*method, Method::GET | Method::HEAD);
        match path {
            "/health" | "/healthz" if is_read => Ok(match self.check_disk(0) {
                Ok(()) => reply::with(StatusCode::OK, JSON, "{\"status\":\"ok\"}"),
                Err(refusal) => {
                    let health = json!({"status": "disk_full", "message": refusal.to_string()});
                    reply::with(StatusCode::SERVICE_UNAVAILABLE, JSON, health.to_string())
                }
            }),
            "/metrics" if is_read => {
                let counters = self.delivery.counters();
                let text = self
                    .metrics
                    .text(&counters, &self.plan, self.settings.busy_status);
                Ok(reply::with(
                    StatusCode::OK,
                    "text/plain; version=0.0.4",
                    text,
                ))
            }
            "/health" | "/healthz" | "/metrics" => Err(Refusal::WrongMethod { allowed: "GET" }),
            _ => Err(Refusal::UnknownRoute),
        }
    }

    async fn receive(
        self: &Arc<Self>,
        route: Route,
        headers: &HeaderMap,
        body: &mut Incoming,
    ) -> Result<Reply, Refusal> {
        if let Some(token) = &self.settings.token
            && !bears_token(headers, token)
        {
            return Err(Refusal::Unauthenticated);
        }
        let content = Content::of(route, headers)?;
        self.delivery
            .has_room_for(Load::default())
            .map_err(refusal_of_queue)?;
        let received = self.budget.read(body, &self.settings).await?;
        let bytes = received.bytes;
        let largest_quick = if content.is_gzip {
            LARGEST_QUICK_GZIP
        } else {
            LARGEST_QUICK_BODY
        };
        let queued = if bytes.len() <= largest_quick {
            self.enqueue(content, bytes)?
        } else {
            let collector = self.clone();
            let task = tokio::task::spawn_blocking(move || collector.enqueue(content, bytes));
            task.await.map_err(NotStored::Decoder)??
        };
        drop(received.share);
        if let Some(receipt) = queued.receipt {
            receipt.await.unwrap_or(Err(NotStored::Stopping))?;
        }
        Ok(queued.reply)
    }

    /// Before a request is queued, so that no other sink gets what its client will send again. A disk that cannot be asked
    /// is left to fail the write.
    fn check_disk(&self, bytes: u64) -> Result<(), Refusal> {
        let Some((directory, files)) = self.settings.directory.as_ref().zip(self.plan.files) else {
            return Ok(());
        };
        let room = relay::room_above_reserve(directory, self.settings.reserve_bytes);
        if room.is_ok_and(|room| room <= bytes.max(LEAST_ROOM_BYTES)) {
            self.plan
                .warn(files, &io::Error::other(Refusal::DiskFull.to_string()));
            return Err(Refusal::DiskFull);
        }
        Ok(())
    }

    fn enqueue(&self, content: Content, bytes: Vec<u8>) -> Result<Queued, Refusal> {
        let decoder = Decoder {
            analyzer: self.settings.analyzer,
            most_bytes: self.settings.body_bytes,
        };
        let decoded = content.decode(bytes, decoder)?;
        let signal = content.route.signal();
        let (batch, receipt) = Batch::new(signal, decoded.lines, &self.plan);
        let Load { count, bytes } = batch.load();
        self.check_disk(bytes)?;
        let is_queued = count > 0 && self.delivery.offer(batch).map_err(refusal_of_queue)?;
        let rejected_spans = decoded.rejected.as_ref().map_or(0, |spans| spans.count);
        self.metrics.count_received(signal, count, rejected_spans);
        let reply = match content.route {
            Route::Event(status) => reply::with(status, JSON, "{}"),
            Route::Events => reply::events_stored(count),
            Route::Traces => reply::spans_stored(decoded.rejected, content.format),
        };
        Ok(Queued {
            receipt: receipt.filter(|_| is_queued),
            reply,
        })
    }
}

fn refusal_of_queue(refusal: relay::Refusal) -> Refusal {
    match refusal {
        relay::Refusal::Full(sink) => Refusal::QueueFull {
            sink: sink.to_string(),
        },
        relay::Refusal::Closed => Refusal::Stopping,
    }
}
