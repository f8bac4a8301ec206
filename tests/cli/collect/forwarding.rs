//! Forwarding, as OTLP's specification has it.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::support::{Collector, Target, eventually, export, span};

fn forward_a_span(target: &Target) -> Collector {
    let collector = Collector::start(&["--forward", &target.url, "--forward-retries", "1"]);
    assert_eq!(
        collector
            .post_spans(export("api", &[span("GET", json!([]))]))
            .status,
        200
    );
    collector
}

fn wait_until_dropped(collector: &Collector) {
    eventually(|| collector.metric("dropped_total{sink=\"forward-1\",reason=\"failed\"}") == 1);
}

#[test]
fn spans_are_sent_again_only_after_the_statuses_that_otlp_names() {
    let tries_after = |status| {
        let target = Target::start(status);
        wait_until_dropped(&forward_a_span(&target));
        target.requests().len()
    };
    assert_eq!([429, 502, 503, 504].map(tries_after), [2; 4]);
    assert_eq!([400, 408, 500, 501].map(tries_after), [1; 4]);
}

#[test]
fn retry_after_can_be_a_date() {
    let date = jiff::Timestamp::try_from(SystemTime::now() + Duration::from_secs(4)).unwrap();
    let header = format!(
        "Retry-After: {}\r\n\r\n",
        date.strftime("%a, %d %b %Y %T GMT")
    );
    let target = Target::saying(503, header.leak());
    wait_until_dropped(&forward_a_span(&target));
    assert!(target.requests()[1].arrived.as_second() >= date.as_second());
}

#[test]
fn spans_that_the_target_rejects_are_counted_and_not_sent_again() {
    let target = Target::saying(
        200,
        "\r\n{\"partialSuccess\":{\"rejectedSpans\":\"1\",\"errorMessage\":\"stale\"}}",
    );
    let collector = forward_a_span(&target);
    eventually(|| collector.metric("written_total{sink=\"forward-1\"}") == 1);
    assert_eq!(
        collector.metric("rejected_by_target_total{sink=\"forward-1\"}"),
        1
    );
    assert_eq!(target.requests().len(), 1);
}

#[test]
fn spans_are_stored_as_they_came_and_forwarded_as_the_specification_spells_them() {
    let target = Target::start(200);
    let collector = Collector::start(&["--forward", &target.url]);
    let loose = json!({
        "trace_id": "AAECAwQFBgcICQoLDA0ODw==", "spanId": "____-----_8", "kind": "SPAN_KIND_CLIENT",
        "start_time_unix_nano": "1772438400000000000", "endTimeUnixNano": {"low": -1_059_538_304, "high": 412_677_973},
        "status": {"code": "STATUS_CODE_ERROR"}, "links": [{"traceId": "abc", "spanId": "AQIDBAUGBwg="}],
        "attributes": [{"key": "trace_id", "value": {"string_value": "AAEC"}}],
    });
    assert_eq!(
        collector
            .post_spans(export("api", std::slice::from_ref(&loose)))
            .status,
        200
    );
    eventually(|| !target.requests().is_empty());
    let span_in = |text: String| {
        text.parse::<Value>().unwrap()["resourceSpans"][0]["scopeSpans"][0]["spans"][0].take()
    };
    assert_eq!(span_in(collector.stored()), loose);
    assert_eq!(
        span_in(target.bodies()),
        json!({
            "traceId": "000102030405060708090a0b0c0d0e0f", "spanId": "fffffffbefbefbff", "kind": 3,
            "startTimeUnixNano": "1772438400000000000", "endTimeUnixNano": "1772438401050000000",
            "status": {"code": 2}, "links": [{"traceId": format!("{:0>32}", "abc"), "spanId": "0102030405060708"}],
            "attributes": [{"key": "trace_id", "value": {"stringValue": "AAEC"}}],
        })
    );
}

#[test]
fn nothing_is_dropped_while_the_target_is_down() {
    let target = Target::start(503);
    let collector = Collector::start(&["--forward", &target.url]);
    assert_eq!(collector.post_event(1).status, 201);
    // Any other failure is given up after these.
    eventually(|| target.requests().len() == 6);
    target.reply_with(200);
    eventually(|| collector.metric("written_total{sink=\"forward-1\"}") == 1);
}
