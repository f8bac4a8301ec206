//! Spans as OTLP/JSON's specification spells them. We accept other spellings, and store them as they came, but the next
//! receiver need not.

use std::borrow::Cow;

use serde_json::Value;
use staintrace_wire::spellings::{self, SPAN_KINDS, STATUS_CODES, number_in_enum};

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
    let hexadecimal = |id: &str, bytes: usize| {
        let id = spellings::id(id, bytes).filter(|_| !id.is_empty())?;
        Some(Value::from(format!("{id:0digits$x}", digits = 2 * bytes)))
    };
    let half = |name: &str| {
        value[name]
            .as_i64()
            .or_else(|| value[name].as_str()?.parse().ok())
    };
    match (name, value) {
        ("traceId", Value::String(id)) => hexadecimal(id, 16),
        ("spanId" | "parentSpanId", Value::String(id)) => hexadecimal(id, 8),
        ("kind", Value::String(word)) => number_in_enum(word, SPAN_KINDS).map(Value::from),
        ("code", Value::String(word)) => number_in_enum(word, STATUS_CODES).map(Value::from),
        _ => Some(
            spellings::of_halves(half("low")?, half("high")?)?
                .to_string()
                .into(),
        ),
    }
}
