//! Finds what selectors look at in an event or a line of spans: its owner and its attributes.

use serde_json::Value;

use crate::batch::Signal;

/// Whose a line is.
#[derive(Default)]
pub struct Owner {
    pub jobs: Vec<String>,
    pub namespaces: Vec<String>,
}

impl Owner {
    pub fn of(line: &mut Value, signal: Signal) -> Self {
        let mut owner = Self::default();
        if signal == Signal::Lineage {
            let job = line.get("job").filter(|job| job.is_object());
            let subject = job.unwrap_or(&line["dataset"]);
            owner.jobs.extend(job.and_then(|job| plain(&job["name"])));
            owner.namespaces.extend(plain(&subject["namespace"]));
        } else if let Some(resource) = line.pointer_mut("/resourceSpans/0/resource") {
            visit_attributes(resource, signal, &mut |path, value| match path {
                ["seatunnel.job_id" | "service.name"] => owner.jobs.extend(plain(value)),
                ["service.namespace"] => owner.namespaces.extend(plain(value)),
                _ => {}
            });
        }
        owner
    }
}

/// A scalar as text, bare or inside OTLP's `AnyValue`.
pub fn plain(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Object(any) if any.len() == 1 => any
            .iter()
            .find(|(key, _)| key.ends_with("alue"))
            .and_then(|(_, inner)| plain(inner)),
        _ => None,
    }
}

/// Takes an attribute's path and its value.
type Visit<'v> = &'v mut dyn FnMut(&[&str], &mut Value);

/// A span's attributes are its key-value pairs and its status message. An event's are its facets and all within them.
pub fn visit_attributes(value: &mut Value, signal: Signal, visit: Visit<'_>) {
    match value {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| visit_attributes(item, signal, visit)),
        Value::Object(object) => {
            let key = object
                .get("key")
                .and_then(plain)
                .filter(|_| signal == Signal::Traces);
            for (name, inner) in object {
                match (&**name, &key) {
                    ("value", Some(key)) => visit(&[key], inner),
                    ("message", None) if signal == Signal::Traces => {
                        visit(&["status.message"], inner)
                    }
                    ("facets" | "inputFacets" | "outputFacets", _) => {
                        visit_facets(inner, &[], visit)
                    }
                    _ => {}
                }
                visit_attributes(inner, signal, visit);
            }
        }
        _ => {}
    }
}

fn visit_facets(value: &mut Value, path: &[&str], visit: Visit<'_>) {
    match value {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| visit_facets(item, path, visit)),
        Value::Object(object) => {
            // Tags and environment variables are lists of pairs.
            let key = object.get("key").or(object.get("name")).and_then(plain);
            for (name, inner) in object.iter_mut().filter(|(name, _)| !is_bookkeeping(name)) {
                let last = match &key {
                    Some(key) if name == "value" => key,
                    _ => name,
                };
                let path = [path, &[last.as_str()]].concat();
                visit(&path, inner);
                visit_facets(inner, &path, visit);
            }
        }
        _ => {}
    }
}

pub fn is_bookkeeping(key: &str) -> bool {
    matches!(key, "_producer" | "_schemaURL")
}
