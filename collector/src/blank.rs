//! What stands in for a redacted value. It has the type and the format that the specifications ask of the original, so
//! that a catalog's validation and our own readers still take the line.

use serde_json::{Value, json};

use crate::attributes::is_bookkeeping;

const REDACTED: &str = "[redacted]";
const NIL_UUID: &str = "00000000-0000-0000-0000-000000000000";
const EPOCH: &str = "1970-01-01T00:00:00Z";
const REDACTED_URI: &str = "urn:staintrace:redacted";
/// In OpenLineage's facets, the keys that have to hold a URI.
const URI_KEYS: [&str; 2] = ["uri", "url"];
/// The keys that have to hold one of a few words. These give nothing away, and no other would be valid.
const CLOSED_VOCABULARIES: [(&str, &[&str]); 3] = [
    (
        "lifecycleStateChange",
        &["ALTER", "CREATE", "DROP", "OVERWRITE", "RENAME", "TRUNCATE"],
    ),
    (
        "type",
        &[
            "DATASET",
            "JOB",
            "location",
            "partition",
            "binary",
            "compare",
            "field",
            "literal",
        ],
    ),
    (
        "comparison",
        &[
            "EQUAL",
            "GREATER_THAN",
            "GREATER_EQUAL_THAN",
            "LESS_THAN",
            "LESS_EQUAL_THAN",
        ],
    ),
];
/// A StainTrace record is unreadable unless these are integers.
const INTEGER_ATTRIBUTES: [&str; 3] = [
    "seatunnel.sink_task_id",
    "seatunnel.task_id",
    "seatunnel.stage_code",
];

/// The value of a span's attribute, or its status message.
pub fn attribute(key: &str, value: &mut Value) {
    *value = if INTEGER_ATTRIBUTES.contains(&key) {
        json!({"intValue": "0"})
    } else if value.is_object() {
        json!({"stringValue": REDACTED})
    } else {
        json!(REDACTED)
    };
}

/// An event's facet, or any part of one.
pub fn facet(key: &str, value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Some(blank) = stand_in(key, text) {
                blank.clone_into(text);
            }
        }
        Value::Number(_) => *value = 0.into(),
        Value::Array(items) => items.iter_mut().for_each(|item| facet(key, item)),
        Value::Object(object) => object
            .iter_mut()
            .filter(|(key, _)| !is_bookkeeping(key))
            .for_each(|(key, inner)| facet(key, inner)),
        Value::Bool(_) | Value::Null => {}
    }
}

/// `None` for a word that has to stay.
fn stand_in(key: &str, text: &str) -> Option<&'static str> {
    let is_in_vocabulary =
        |&(known, words): &(&str, &[&str])| known == key && words.contains(&text);
    if CLOSED_VOCABULARIES.iter().any(is_in_vocabulary) {
        None
    } else if text.len() == NIL_UUID.len() && starts_like(NIL_UUID, text, u8::is_ascii_hexdigit) {
        Some(NIL_UUID)
    } else if starts_like("0000-00-00T00:00", text, u8::is_ascii_digit) {
        Some(EPOCH)
    } else if URI_KEYS.contains(&key) {
        Some(REDACTED_URI)
    } else {
        Some(REDACTED)
    }
}

/// In the model, a 0 stands for any digit.
fn starts_like(model: &str, text: &str, is_digit: fn(&u8) -> bool) -> bool {
    let fits = |(wanted, byte): (u8, u8)| {
        if wanted == b'0' {
            is_digit(&byte)
        } else {
            wanted == byte
        }
    };
    text.len() >= model.len() && model.bytes().zip(text.bytes()).all(fits)
}
