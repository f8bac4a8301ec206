//! The dimensions of general OTLP.

use serde_json::{Value, json};

use super::{Dimension, Lines, attribute, nanoseconds, request, some_ms};

pub const DIMENSIONS: &[Dimension] = &[
    Dimension::new("traces", 10_000, |traces| each(traces, |_| Trace::USUAL)),
    Dimension::new("children", 2_000, |children| {
        each(10, move |_| Trace {
            children,
            ..Trace::USUAL
        })
    }),
    Dimension::new("span-depth", 2_000, |children| {
        each(10, move |_| Trace {
            children,
            is_nested: true,
            ..Trace::USUAL
        })
    }),
    Dimension::new("span-names", 2_000, |names| {
        each(2 * names, |number| Trace {
            name: number / 2,
            ..Trace::USUAL
        })
    }),
    Dimension::new("services", 200, |services| {
        each(20 * services, |number| Trace {
            service: number / 20,
            ..Trace::USUAL
        })
    }),
    Dimension::new("span-events", 100, |events| {
        each(200, move |_| Trace {
            events,
            ..Trace::USUAL
        })
    }),
];

struct Trace {
    service: u64,
    name: u64,
    children: u64,
    /// Each child lies within the one before it, and does not follow it.
    is_nested: bool,
    events: u64,
}

fn each(traces: u64, trace: impl Fn(u64) -> Trace + 'static) -> Lines {
    Box::new((0..traces).map(move |number| trace(number).line(number)))
}

impl Trace {
    const USUAL: Self = Self {
        service: 0,
        name: 0,
        children: 3,
        is_nested: false,
        events: 0,
    };

    fn line(&self, number: u64) -> Value {
        let start_ms = number * 100;
        let end_ms = start_ms + 2 * self.children + some_ms(number) + 1;
        let span = |nth: u64| {
            let (parent, until_ms) = match nth {
                0 => (0, end_ms),
                _ if self.is_nested => (nth, end_ms - nth),
                _ => (1, start_ms + nth + 1),
            };
            let event = json!({"name": "retry", "timeUnixNano": nanoseconds(start_ms + nth)});
            json!({
                "traceId": format!("{:032x}", number + 1),
                "spanId": format!("{:016x}", nth + 1),
                "parentSpanId": format!("{parent:016x}"),
                "name": format!("step {} of {}", nth.min(3), self.name),
                "startTimeUnixNano": nanoseconds(start_ms + nth),
                "endTimeUnixNano": nanoseconds(until_ms),
                "events": vec![event; self.events as usize],
            })
        };
        request(
            attribute("service.name", self.service),
            (0..=self.children).map(span).collect(),
        )
    }
}
