//! Spans as OTLP/JSON's specification spells them. We accept other spellings, and store them as they came, but the next
//! receiver need not.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use serde_json::{Map, Value};

/// Each in the order of its numbers.
const SPAN_KINDS: [&str; 6] = [
    "UNSPECIFIED",
    "INTERNAL",
    "SERVER",
    "CLIENT",
    "PRODUCER",
    "CONSUMER",
];
const STATUS_CODES: [&str; 3] = ["UNSET", "OK", "ERROR"];

/// A line that is right already keeps its bytes.
pub fn respelled(line: &str) -> Cow<'_, str> {
    match serde_json::from_str(line) {
        Ok(mut request) => {
            if respell(&mut request) {
                request.to_string().into()
            } else {
                line.into()
            }
        }
        Err(_) => line.into(),
    }
}

/// Returns whether anything has changed. An attribute's key is a value in OTLP, so every key here is a field's name.
fn respell(value: &mut Value) -> bool {
    let mut has_changed = false;
    match value {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| has_changed |= respell(item)),
        Value::Object(fields) => {
            if fields.keys().any(|name| name.contains('_')) {
                let renamed = std::mem::take(fields).into_iter();
                *fields = renamed
                    .map(|(name, inner)| (camel_case(&name), inner))
                    .collect();
                has_changed = true;
            }
            for (name, inner) in fields {
                match strict_value(name, inner) {
                    Some(strict) if strict != *inner => {
                        *inner = strict;
                        has_changed = true;
                    }
                    _ => has_changed |= respell(inner),
                }
            }
        }
        _ => {}
    }
    has_changed
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let mut joined = words.next().unwrap_or_default().to_owned();
    for mut letters in words.map(str::chars) {
        joined.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        joined.extend(letters);
    }
    joined
}

fn strict_value(name: &str, value: &Value) -> Option<Value> {
    match (name, value) {
        ("traceId", Value::String(id)) => hexadecimal(id, 32).map(Value::from),
        ("spanId" | "parentSpanId", Value::String(id)) => hexadecimal(id, 16).map(Value::from),
        ("kind", Value::String(word)) => number_of(word, &SPAN_KINDS),
        ("code", Value::String(word)) => number_of(word, &STATUS_CODES),
        (_, Value::Object(halves)) => of_halves(halves).map(Value::from),
        _ => None,
    }
}

fn hexadecimal(id: &str, digits: usize) -> Option<String> {
    if id.is_empty() {
        return None;
    }
    if id.len() <= digits && id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Some(format!("{id:0>digits$}"));
    }
    let id = id.trim_end_matches('=');
    let bytes = BASE64_STANDARD_NO_PAD
        .decode(id)
        .or_else(|_| BASE64_URL_SAFE_NO_PAD.decode(id))
        .ok()?;
    let number = bytes
        .iter()
        .fold(0, |number, &byte| number << 8 | u128::from(byte));
    Some(format!("{number:0digits$x}"))
}

/// An enum's name, with or without its prefix.
fn number_of(word: &str, names: &[&str]) -> Option<Value> {
    let word = word.rsplit('_').next()?;
    let number = names
        .iter()
        .position(|name| name.eq_ignore_ascii_case(word));
    number.or(word.parse().ok()).map(Value::from)
}

/// JavaScript's `Long`.
fn of_halves(halves: &Map<String, Value>) -> Option<String> {
    let half = |name: &str| {
        let half = halves.get(name)?;
        let number = half.as_i64().or_else(|| half.as_str()?.parse().ok())?;
        Some(i64::from(number as u32))
    };
    Some((half("high")? << 32 | half("low")?).to_string())
}
