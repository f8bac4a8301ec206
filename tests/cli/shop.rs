//! Simulated traces of a shop's services.

use serde_json::{Value, json};

use crate::spans;
use crate::support::json_lines;

/// The times of a shop's services, in milliseconds. One trace in 25 sends mail.
#[derive(Clone, Copy)]
pub struct Shop {
    pub front: u64,
    pub to_cart: u64,
    pub to_stock: u64,
    pub cart_on_second_pod: u64,
    pub mail: u64,
    pub fraud: Option<u64>,
    pub has_span_kinds: bool,
}

pub const SHOP: Shop = Shop {
    front: 10,
    to_cart: 4,
    to_stock: 4,
    cart_on_second_pod: 20,
    mail: 15,
    fraud: None,
    has_span_kinds: true,
};

impl Shop {
    pub fn traces(self, seed: u64) -> String {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut lines = Vec::new();
        for trace in seed * 1_000 + 1..=seed * 1_000 + 500 {
            let mut about = |ms: u64| ms + rng.u64(..=ms / 2);
            let mut add = |service: &str, pod: u64, kind: u8, mut span: Value| {
                if self.has_span_kinds {
                    span["kind"] = json!(kind);
                }
                let attributes = [
                    ("service.name", service.to_owned()),
                    ("k8s.pod.name", format!("{service}-{pod}")),
                ];
                let attributes = attributes
                    .map(|(key, text)| json!({"key": key, "value": {"stringValue": text}}));
                lines.push(json!({"resourceSpans": [{"resource": {"attributes": attributes}, "scopeSpans": [{"spans": [span]}]}]}));
            };
            let pod = trace % 2;
            let cart_ms = if pod == 1 {
                self.cart_on_second_pod
            } else {
                20
            };
            let mut calls = vec![
                ("cart", self.to_cart, cart_ms),
                ("stock", self.to_stock, 10),
            ];
            calls.extend((trace % 25 == 0).then_some(("mail", 2, self.mail)));
            calls.extend(self.fraud.map(|ms| ("fraud", 2, ms)));
            let mut now_ms = about(self.front);
            for (id, (service, network_ms, own_ms)) in (1..).zip(calls) {
                let served_ms = now_ms + about(network_ms);
                let end_ms = served_ms + about(own_ms);
                add(
                    "front",
                    0,
                    3,
                    spans::span(
                        trace,
                        [10 * id, 1],
                        &format!("call {service}"),
                        [now_ms, end_ms],
                    ),
                );
                add(
                    service,
                    pod,
                    2,
                    spans::span(trace, [10 * id + 1, 10 * id], "serve", [served_ms, end_ms]),
                );
                now_ms = end_ms;
            }
            add(
                "front",
                0,
                2,
                spans::span(trace, [1, 0], "GET /", [0, now_ms]),
            );
        }
        json_lines(&lines)
    }
}
