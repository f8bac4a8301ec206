//! The parts of an OTLP/JSON `ExportTraceServiceRequest` that are used, in every spelling that producers have for them,
//! borrowed from the input where possible.

use std::fmt;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess};

use super::digits::{lower_hex, nineteen_digits};
use super::limits::List;
use super::scalar::Scalar;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an OTLP trace export")]
pub struct Request<'a> {
    #[serde(borrow, alias = "resource_spans")]
    resource_spans: Option<List<ResourceSpans<'a>>>,
    /// Tempo's name for them.
    #[serde(borrow, default)]
    batches: List<ResourceSpans<'a>>,
    /// The wrapper of Jaeger's query API.
    #[serde(borrow)]
    result: Option<Box<Request<'a>>>,
}

impl<'a> Request<'a> {
    /// `None` if it is some other JSON.
    pub fn resources(&self) -> Option<&[ResourceSpans<'a>]> {
        let batches = || {
            self.batches
                .iter()
                .any(|it| it.spans().next().is_some())
                .then_some(&*self.batches)
        };
        self.resource_spans
            .as_deref()
            .or_else(batches)
            .or_else(|| self.result.as_ref()?.resources())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a resource with its spans")]
pub struct ResourceSpans<'a> {
    #[serde(borrow)]
    resource: Option<Resource<'a>>,
    #[serde(borrow, default, alias = "scope_spans")]
    scope_spans: List<ScopeSpans<'a>>,
    #[serde(borrow, default, alias = "instrumentation_library_spans")]
    instrumentation_library_spans: List<ScopeSpans<'a>>,
}

impl<'a> ResourceSpans<'a> {
    pub fn job(&self) -> &Scalar<'a> {
        self.resource
            .as_ref()
            .map_or(&Scalar::Missing, Resource::job)
    }

    pub fn service(&self) -> &Scalar<'a> {
        self.resource
            .as_ref()
            .map_or(&Scalar::Missing, |it| &it.attributes.0[1])
    }

    /// While the older name was being retired, some producers wrote the same spans under both.
    pub fn spans(&self) -> impl Iterator<Item = &Span<'a>> {
        let scopes = if self.scope_spans.is_empty() {
            &self.instrumentation_library_spans
        } else {
            &self.scope_spans
        };
        scopes.iter().flat_map(|scope| scope.spans.iter())
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a resource")]
pub struct Resource<'a> {
    #[serde(borrow, default, deserialize_with = "resource_attributes")]
    attributes: Picked<'a, 2>,
}

impl<'a> Resource<'a> {
    pub fn job(&self) -> &Scalar<'a> {
        &self.attributes.0[0]
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a scope with its spans")]
struct ScopeSpans<'a> {
    #[serde(borrow, default)]
    spans: List<Span<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "a span")]
pub struct Span<'a> {
    #[serde(borrow, alias = "trace_id")]
    pub trace_id: Scalar<'a>,
    #[serde(borrow, alias = "span_id")]
    pub span_id: Scalar<'a>,
    #[serde(borrow, alias = "parent_span_id")]
    pub parent_span_id: Scalar<'a>,
    #[serde(borrow)]
    pub name: Scalar<'a>,
    #[serde(borrow, alias = "start_time_unix_nano")]
    pub start_time_unix_nano: Scalar<'a>,
    #[serde(borrow, alias = "end_time_unix_nano")]
    pub end_time_unix_nano: Scalar<'a>,
    #[serde(borrow)]
    pub status: Option<Status<'a>>,
    #[serde(borrow, deserialize_with = "span_attributes")]
    attributes: Picked<'a, 2>,
    #[serde(borrow)]
    pub events: List<Event<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a span's status")]
pub struct Status<'a> {
    #[serde(borrow)]
    code: Scalar<'a>,
    #[serde(borrow)]
    pub message: Scalar<'a>,
}

impl Status<'_> {
    pub fn is_error(&self) -> bool {
        self.code.as_integer() == Some(2)
            || self
                .code
                .as_text()
                .is_some_and(|name| name.to_uppercase().ends_with("ERROR"))
    }
}

impl<'a> Span<'a> {
    pub fn table(&self) -> &Scalar<'a> {
        &self.attributes.0[0]
    }

    pub fn sink_task(&self) -> &Scalar<'a> {
        &self.attributes.0[1]
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "a span event")]
pub struct Event<'a> {
    #[serde(borrow)]
    pub name: Scalar<'a>,
    #[serde(borrow, alias = "time_unix_nano")]
    pub time_unix_nano: Scalar<'a>,
    #[serde(borrow, deserialize_with = "event_attributes")]
    attributes: Picked<'a, 3>,
}

impl<'a> Event<'a> {
    pub fn stage_code(&self) -> &Scalar<'a> {
        &self.attributes.0[0]
    }

    pub fn exception_message(&self) -> &Scalar<'a> {
        &self.attributes.0[2]
    }

    pub fn task(&self) -> &Scalar<'a> {
        &self.attributes.0[1]
    }
}

fn resource_attributes<'de, D: Deserializer<'de>>(list: D) -> Result<Picked<'de, 2>, D::Error> {
    list.deserialize_any(Picker(["seatunnel.job_id", "service.name"]))
}

fn span_attributes<'de, D: Deserializer<'de>>(list: D) -> Result<Picked<'de, 2>, D::Error> {
    list.deserialize_any(Picker(["seatunnel.table_id", "seatunnel.sink_task_id"]))
}

fn event_attributes<'de, D: Deserializer<'de>>(list: D) -> Result<Picked<'de, 3>, D::Error> {
    list.deserialize_any(Picker([
        "seatunnel.stage_code",
        "seatunnel.task_id",
        "exception.message",
    ]))
}

/// The values of a few attributes. The others cost no memory.
struct Picked<'a, const N: usize>([Scalar<'a>; N]);

impl<const N: usize> Default for Picked<'_, N> {
    fn default() -> Self {
        Self([const { Scalar::Missing }; N])
    }
}

struct Picker<const N: usize>([&'static str; N]);

impl<'de, const N: usize> de::Visitor<'de> for Picker<N> {
    type Value = Picked<'de, N>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of attributes")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Picked::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut picked = Picked::default();
        while list
            .next_element_seed(Attribute {
                wanted: &self.0,
                picked: &mut picked.0,
            })?
            .is_some()
        {}
        Ok(picked)
    }
}

/// Its value is passed over unread once its key is known not to be wanted.
struct Attribute<'p, 'a> {
    wanted: &'p [&'static str],
    picked: &'p mut [Scalar<'a>],
}

impl<'de> de::DeserializeSeed<'de> for Attribute<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> de::Visitor<'de> for Attribute<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an attribute")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut attribute: A) -> Result<(), A::Error> {
        #[derive(Deserialize)]
        #[serde(field_identifier, rename_all = "lowercase")]
        enum Field {
            Key,
            Value,
            #[serde(other)]
            Unused,
        }

        let (mut position, mut value) = (None, Scalar::Missing);
        while let Some(field) = attribute.next_key()? {
            match field {
                Field::Key => {
                    let key: Scalar<'de> = attribute.next_value()?;
                    position = Some(
                        self.wanted
                            .iter()
                            .position(|&name| key.as_text() == Some(name)),
                    );
                }
                Field::Value if position != Some(None) => value = attribute.next_value()?,
                _ => _ = attribute.next_value::<de::IgnoredAny>()?,
            }
        }
        if let Some(slot @ Scalar::Missing) =
            position.flatten().map(|index| &mut self.picked[index])
        {
            *slot = value;
        }
        Ok(())
    }
}

/// An id of `BYTES` bytes: hexadecimal, or base64 as protobuf's own JSON has it. 0 where there is none.
pub fn id<const BYTES: usize>(value: &Scalar<'_>, key: &str) -> Result<u128, String> {
    let from_base64 = |text: &str| {
        let (text, mut bytes) = (text.trim_end_matches('='), [0; 18]);
        let length = BASE64_STANDARD_NO_PAD.decode_slice(text, &mut bytes);
        let length = length
            .or_else(|_| BASE64_URL_SAFE_NO_PAD.decode_slice(text, &mut bytes))
            .ok()?;
        (length == BYTES || length == 8).then(|| {
            bytes[..length]
                .iter()
                .fold(0, |id, &it| id << 8 | u128::from(it))
        })
    };
    let from_hex = |text: &str| {
        if let Some(id) = lower_hex(text.as_bytes()) {
            return Some(id);
        }
        let digits = text
            .as_bytes()
            .iter()
            .map(|&byte| char::from(byte).to_digit(16));
        digits
            .into_iter()
            .try_fold(0, |id: u128, digit| Some(id << 4 | u128::from(digit?)))
    };
    let id = match value {
        Scalar::Missing => Some(0),
        Scalar::Text(text) => from_hex(text)
            .filter(|_| text.len() <= 2 * BYTES)
            .or_else(|| from_base64(text)),
        _ => None,
    };
    id.ok_or_else(|| format!("{key} is {value}, not {} hexadecimal digits", 2 * BYTES))
}

/// Nanoseconds since 1970.
#[derive(Clone, Copy)]
pub struct Time {
    pub ns: u64,
    /// It has been through a 64-bit float, as every number has in jq before 1.7, and may be off by 128 ns.
    may_be_rounded: bool,
}

impl Time {
    pub fn of(value: &Scalar<'_>) -> Option<Self> {
        let from_float = |ns: f64| {
            (ns >= 0.0 && ns < u64::MAX as f64).then_some(Self {
                ns: ns as u64,
                may_be_rounded: true,
            })
        };
        match *value {
            Scalar::Text(ref text) => {
                match nineteen_digits(text.as_bytes()).map_or_else(|| text.parse(), Ok) {
                    Ok(ns) => Some(Self {
                        ns,
                        may_be_rounded: false,
                    }),
                    Err(_) => from_float(text.parse().ok()?),
                }
            }
            // A float is printed either in full, or as 17 digits and then zeros.
            Scalar::Integer(ns @ 0..) => Some(Self {
                ns: ns as u64,
                may_be_rounded: ns % 100 == 0 || ns as f64 as i64 == ns,
            }),
            Scalar::Float(ns) => from_float(ns),
            _ => None,
        }
    }

    /// Undoes the rounding of times from one clock: if all of them are the floats of whole milliseconds, or else of
    /// whole microseconds, they were those.
    pub fn restore_ticks(times: &mut [Self]) {
        let nearest =
            |time: &Self, tick_ns: u64| time.ns.saturating_add(tick_ns / 2) / tick_ns * tick_ns;
        let fits = |time: &Self, tick_ns| {
            time.ns.is_multiple_of(tick_ns)
                || time.may_be_rounded && nearest(time, tick_ns) as f64 == time.ns as f64
        };
        if times.iter().any(|time| time.may_be_rounded)
            && let Some(tick_ns) = [1_000_000, 1_000]
                .into_iter()
                .find(|&tick| times.iter().all(|it| fits(it, tick)))
        {
            times
                .iter_mut()
                .for_each(|time| time.ns = nearest(time, tick_ns));
        }
    }
}
