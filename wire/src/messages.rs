//! OTLP's trace messages, with their JSON. They are declared here because the crate that has them brings the whole
//! OpenTelemetry SDK into the build.
//!
//! That crate's JSON would not do either: it has every default field, turns NaN into `null`, and makes `rejectedSpans` a
//! number.

use std::fmt::Write;

use base64::Engine;
use prost::{Message, Oneof};
use serde::ser::{self, SerializeSeq};
use serde::{Serialize, Serializer};

use crate::parts;

/// Each field with its protobuf type and number. As in protobuf, one with its default value is left out of the JSON.
macro_rules! messages {
    ($($name:ident { $($field:ident: $type:ty = ($($wire:tt)*) $(as $write:literal)?),* })*) => {$(
        #[derive(Clone, PartialEq, Message, Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name {$(
            #[prost($($wire)*)]
            #[serde(skip_serializing_if = "is_default" $(, serialize_with = $write)?)]
            pub $field: $type
        ),*}
    )*};
}

messages! {
    Request { resource_spans: Vec<ResourceSpans> = (message, repeated, tag = "1") }
    ResourceSpans {
        resource: Option<Resource> = (message, tag = "1"),
        scope_spans: Vec<ScopeSpans> = (message, repeated, tag = "2"),
        schema_url: String = (string, tag = "3")
    }
    Resource {
        attributes: Vec<KeyValue> = (message, repeated, tag = "1"),
        dropped_attributes_count: u32 = (uint32, tag = "2")
    }
    ScopeSpans {
        scope: Option<Scope> = (message, tag = "1"),
        spans: Vec<Vec<u8>> = (bytes, repeated, tag = "2") as "decoded_spans",
        schema_url: String = (string, tag = "3")
    }
    Scope {
        name: String = (string, tag = "1"),
        version: String = (string, tag = "2"),
        attributes: Vec<KeyValue> = (message, repeated, tag = "3"),
        dropped_attributes_count: u32 = (uint32, tag = "4")
    }
    Span {
        trace_id: Vec<u8> = (bytes, tag = "1") as "hex",
        span_id: Vec<u8> = (bytes, tag = "2") as "hex",
        trace_state: String = (string, tag = "3"),
        parent_span_id: Vec<u8> = (bytes, tag = "4") as "hex",
        flags: u32 = (fixed32, tag = "16"),
        name: String = (string, tag = "5"),
        kind: i32 = (int32, tag = "6"),
        start_time_unix_nano: u64 = (fixed64, tag = "7") as "decimal",
        end_time_unix_nano: u64 = (fixed64, tag = "8") as "decimal",
        attributes: Vec<KeyValue> = (message, repeated, tag = "9"),
        dropped_attributes_count: u32 = (uint32, tag = "10"),
        events: Vec<Event> = (message, repeated, tag = "11"),
        dropped_events_count: u32 = (uint32, tag = "12"),
        links: Vec<Link> = (message, repeated, tag = "13"),
        dropped_links_count: u32 = (uint32, tag = "14"),
        status: Option<Status> = (message, tag = "15")
    }
    Event {
        time_unix_nano: u64 = (fixed64, tag = "1") as "decimal",
        name: String = (string, tag = "2"),
        attributes: Vec<KeyValue> = (message, repeated, tag = "3"),
        dropped_attributes_count: u32 = (uint32, tag = "4")
    }
    Link {
        trace_id: Vec<u8> = (bytes, tag = "1") as "hex",
        span_id: Vec<u8> = (bytes, tag = "2") as "hex",
        trace_state: String = (string, tag = "3"),
        attributes: Vec<KeyValue> = (message, repeated, tag = "4"),
        dropped_attributes_count: u32 = (uint32, tag = "5"),
        flags: u32 = (fixed32, tag = "6")
    }
    Status { message: String = (string, tag = "2"), code: i32 = (int32, tag = "3") }
    KeyValue { key: String = (string, tag = "1"), value: Option<AnyValue> = (message, tag = "2") }
    Array { values: Vec<AnyValue> = (message, repeated, tag = "1") }
    KeyValues { values: Vec<KeyValue> = (message, repeated, tag = "1") }
    Response { partial_success: Option<PartialSuccess> = (message, tag = "1") }
    PartialSuccess { rejected_spans: u64 = (uint64, tag = "1") as "decimal", error_message: String = (string, tag = "2") }
    RpcStatus { code: i32 = (int32, tag = "1"), message: String = (string, tag = "2") }
}

#[derive(Clone, PartialEq, Message, Serialize)]
pub struct AnyValue {
    #[prost(oneof = "Value", tags = "1, 2, 3, 4, 5, 6, 7")]
    #[serde(flatten)]
    value: Option<Value>,
}

#[derive(Clone, PartialEq, Oneof, Serialize)]
enum Value {
    #[prost(string, tag = "1")]
    #[serde(rename = "stringValue")]
    String(String),
    #[prost(bool, tag = "2")]
    #[serde(rename = "boolValue")]
    Bool(bool),
    #[prost(int64, tag = "3")]
    #[serde(rename = "intValue", serialize_with = "decimal")]
    Int(i64),
    #[prost(double, tag = "4")]
    #[serde(rename = "doubleValue", serialize_with = "double")]
    Double(f64),
    #[prost(message, tag = "5")]
    #[serde(rename = "arrayValue")]
    Array(Array),
    #[prost(message, tag = "6")]
    #[serde(rename = "kvlistValue")]
    KeyValues(KeyValues),
    #[prost(bytes, tag = "7")]
    #[serde(rename = "bytesValue", serialize_with = "base64")]
    Bytes(Vec<u8>),
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn hex<S: Serializer>(bytes: &[u8], out: S) -> Result<S::Ok, S::Error> {
    let mut text = String::new();
    for byte in bytes {
        _ = write!(text, "{byte:02x}");
    }
    out.serialize_str(&text)
}

fn base64<S: Serializer>(bytes: &[u8], out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(&base64::prelude::BASE64_STANDARD.encode(bytes))
}

fn decimal<S: Serializer>(number: &impl std::fmt::Display, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(number)
}

fn double<S: Serializer>(number: &f64, out: S) -> Result<S::Ok, S::Error> {
    if number.is_finite() {
        out.serialize_f64(*number)
    } else {
        out.serialize_str(&number.to_string().replace("inf", "Infinity"))
    }
}

/// One at a time, so that a request of any size takes the memory of one decoded span.
fn decoded_spans<S: Serializer>(spans: &[Vec<u8>], out: S) -> Result<S::Ok, S::Error> {
    let mut list = out.serialize_seq(Some(spans.len()))?;
    for bytes in spans {
        parts::check_span(bytes).map_err(ser::Error::custom)?;
        list.serialize_element(&Span::decode(&bytes[..]).map_err(ser::Error::custom)?)?;
    }
    list.end()
}
