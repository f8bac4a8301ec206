//! From a request to its reply.

use std::sync::Arc;

use hyper::body::Incoming;
use hyper::header::{self, HeaderMap, HeaderName, HeaderValue};
use hyper::{Method, Request, StatusCode};
use serde_json::json;
use sha2::{Digest, Sha256};
use staintrace_writer::relay::{self, Delivery, Item, Load};

use super::body::{self, Budget};
use super::decode::{self, Decoded};
use super::metrics::Metrics;
use super::parcel::{Parcel, Receipt, Signal};
use super::protobuf;
use super::reply::{JSON, PROTOBUF, Refusal, Reply, reply};
use super::settings::Settings;
use super::sinks::Plan;
use super::waiting::Waiting;

/// A larger body is decoded on another thread, so that it holds up no other request.
const LARGEST_QUICK_BODY: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
enum Route {
    Event(StatusCode),
    Batch,
    Traces,
}

#[derive(Clone, Copy)]
struct Form {
    route: Route,
    is_protobuf: bool,
    is_gzip: bool,
}

/// What has been queued, and the reply for when it is stored.
struct Admitted(Option<Receipt>, Reply);

pub struct Collector {
    pub settings: Settings,
    pub delivery: Delivery<Parcel>,
    plan: Arc<Plan>,
    metrics: Metrics,
    budget: Budget,
    waiting: Waiting,
}

fn header_text(headers: &HeaderMap, name: HeaderName) -> &str {
    headers
        .get(name)
        .map_or("", |value| value.to_str().unwrap_or("?"))
}

fn media_type(headers: &HeaderMap) -> &str {
    header_text(headers, header::CONTENT_TYPE)
        .split(';')
        .next()
        .unwrap_or_default()
        .trim()
}

impl Collector {
    pub fn new(settings: Settings, delivery: Delivery<Parcel>, plan: Plan) -> Self {
        Self {
            budget: Budget::new(&settings),
            waiting: Waiting::default(),
            settings,
            delivery,
            plan: Arc::new(plan),
            metrics: Metrics::default(),
        }
    }

    pub async fn answer(self: &Arc<Self>, request: Request<Incoming>) -> Reply {
        let (head, mut body) = request.into_parts();
        let is_read = matches!(head.method, Method::GET | Method::HEAD);
        let (route, allowed) = match head.uri.path().trim_end_matches('/') {
            "/health" | "/healthz" if is_read => {
                return reply(StatusCode::OK, JSON, "{\"status\":\"ok\"}");
            }
            "/metrics" if is_read => {
                let text = self
                    .metrics
                    .text(&self.delivery.counters(), self.settings.busy_status);
                return reply(StatusCode::OK, "text/plain; version=0.0.4", text);
            }
            "/health" | "/healthz" | "/metrics" => (None, Some("GET")),
            "/api/lineage" => (Some(Route::Event(StatusCode::CREATED)), Some("POST")),
            "/api/v1/lineage" => (Some(Route::Event(StatusCode::OK)), Some("POST")),
            "/api/v1/lineage/batch" => (Some(Route::Batch), Some("POST")),
            "/v1/traces" => (Some(Route::Traces), Some("POST")),
            _ => (None, None),
        };
        let is_protobuf = route == Some(Route::Traces)
            && media_type(&head.headers).eq_ignore_ascii_case(PROTOBUF);
        let outcome = match (route, allowed) {
            (Some(route), _) if head.method == Method::POST => {
                self.receive(route, is_protobuf, &head.headers, &mut body)
                    .await
            }
            (_, Some(method)) => Err(Refusal::new(
                StatusCode::METHOD_NOT_ALLOWED,
                format!("this route takes {method}"),
            )),
            _ => Err(Refusal::new(
                StatusCode::NOT_FOUND,
                "post to /api/lineage, /api/v1/lineage, /api/v1/lineage/batch or /v1/traces",
            )),
        };
        let refusal = match outcome {
            Ok(reply) => return reply,
            Err(refusal) => refusal,
        };
        self.metrics.count_refused(refusal.status);
        // A client that expects to be told to go on has sent nothing yet.
        if refusal.status != StatusCode::REQUEST_TIMEOUT
            && !head.headers.contains_key(header::EXPECT)
        {
            body::discard(&mut body, &self.settings).await;
        }
        let mut reply = refusal.into_reply(is_protobuf);
        if let Some(method) = allowed.filter(|_| reply.status() == StatusCode::METHOD_NOT_ALLOWED) {
            reply
                .headers_mut()
                .insert(header::ALLOW, HeaderValue::from_static(method));
        }
        reply
    }

    async fn receive(
        self: &Arc<Self>,
        route: Route,
        is_protobuf: bool,
        headers: &HeaderMap,
        body: &mut Incoming,
    ) -> Result<Reply, Refusal> {
        self.authenticate(headers)?;
        let form = Form::of(route, is_protobuf, headers)?;
        self.delivery
            .has_room_for(Load::default())
            .map_err(|refusal| self.explain(refusal))?;
        let (bytes, budget) = self.budget.read(body, &self.settings).await?;
        let unavailable = |cause| {
            Refusal::new(
                StatusCode::SERVICE_UNAVAILABLE,
                format!("nothing was stored: {cause}"),
            )
        };
        // A small gzip body can be a large one.
        let Admitted(receipt, reply) =
            if bytes.len() <= LARGEST_QUICK_BODY >> (5 * u32::from(form.is_gzip)) {
                self.admit(form, bytes)?
            } else {
                let collector = self.clone();
                tokio::task::spawn_blocking(move || collector.admit(form, bytes))
                    .await
                    .map_err(|error| unavailable(error.to_string()))??
            };
        drop(budget);
        if let Some(receipt) = receipt {
            self.waiting
                .until_written(receipt, !self.settings.fsync)
                .await
                .map_err(unavailable)?;
        }
        Ok(reply)
    }

    /// Digests are compared, so that the time taken says nothing about the token.
    fn authenticate(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let Some(token) = &self.settings.token else {
            return Ok(());
        };
        match header_text(headers, header::AUTHORIZATION).split_once(' ') {
            Some((scheme, given))
                if scheme.eq_ignore_ascii_case("bearer")
                    && Sha256::digest(given.trim()) == Sha256::digest(token) =>
            {
                Ok(())
            }
            _ => Err(Refusal::new(
                StatusCode::UNAUTHORIZED,
                "send the collector's token as Authorization: Bearer TOKEN",
            )),
        }
    }

    fn explain(&self, refusal: relay::Refusal) -> Refusal {
        match refusal {
            relay::Refusal::Full(sink) => Refusal::new(
                self.settings.busy_status,
                format!("the queue of sink {sink} is full; nothing was stored"),
            ),
            relay::Refusal::Closed => Refusal::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "the collector is stopping; nothing was stored",
            ),
        }
    }

    fn admit(&self, form: Form, bytes: Vec<u8>) -> Result<Admitted, Refusal> {
        let Decoded { lines, rejected } = form.decode(bytes, self.settings.body_bytes)?;
        let signal = if form.route == Route::Traces {
            Signal::Traces
        } else {
            Signal::Lineage
        };
        let (parcel, receipt) = Parcel::new(signal, lines, &self.plan);
        let count = parcel.load().count;
        let is_queued = count > 0
            && self
                .delivery
                .offer(parcel)
                .map_err(|refusal| self.explain(refusal))?;
        self.metrics
            .count_received(signal, count, rejected.as_ref().map_or(0, |it| it.0));
        let reply = match form.route {
            Route::Event(status) => reply(status, JSON, "{}"),
            Route::Batch => {
                let summary = json!({"received": count, "successful": count, "failed": 0, "retriable": 0, "non_retriable": 0});
                reply(
                    StatusCode::OK,
                    JSON,
                    json!({"status": "success", "summary": summary}).to_string(),
                )
            }
            Route::Traces => reply(
                StatusCode::OK,
                if form.is_protobuf { PROTOBUF } else { JSON },
                protobuf::response(rejected, form.is_protobuf),
            ),
        };
        Ok(Admitted(receipt.filter(|_| is_queued), reply))
    }
}

impl Form {
    fn of(route: Route, is_protobuf: bool, headers: &HeaderMap) -> Result<Self, Refusal> {
        let (media, encoding) = (
            media_type(headers),
            header_text(headers, header::CONTENT_ENCODING)
                .trim()
                .to_ascii_lowercase(),
        );
        // `curl -d` calls anything a form. So can a web page, which must not be able to post here, and cannot pass for curl.
        let is_plain_curl = route != Route::Traces
            && media == "application/x-www-form-urlencoded"
            && header_text(headers, header::USER_AGENT).starts_with("curl/")
            && !headers.contains_key(header::ORIGIN);
        let unsupported = |cause| Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, cause));
        if !is_protobuf && !media.eq_ignore_ascii_case(JSON) && !is_plain_curl {
            let also = if route == Route::Traces {
                format!(" or {PROTOBUF}")
            } else {
                String::new()
            };
            return unsupported(format!(
                "Content-Type is \"{media:.80}\", and has to be {JSON}{also}"
            ));
        }
        match &*encoding {
            "" | "identity" => Ok(Self {
                route,
                is_protobuf,
                is_gzip: false,
            }),
            "gzip" | "x-gzip" => Ok(Self {
                route,
                is_protobuf,
                is_gzip: true,
            }),
            _ => unsupported(format!(
                "Content-Encoding is \"{encoding:.80}\", and only gzip is known"
            )),
        }
    }

    fn decode(self, mut bytes: Vec<u8>, most_bytes: usize) -> Result<Decoded, Refusal> {
        if self.is_gzip {
            bytes = body::gunzip(&bytes, most_bytes)?;
        }
        if self.is_protobuf {
            bytes = protobuf::to_json(&bytes, most_bytes)?.into_bytes();
        }
        let json = decode::text(&bytes)?;
        match self.route {
            Route::Event(_) => decode::event(json),
            Route::Batch => decode::events(json),
            Route::Traces => decode::spans(json, most_bytes),
        }
    }
}
