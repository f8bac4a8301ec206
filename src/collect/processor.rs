//! Drops and redacts, before any sink sees a line. A line that no rule touches keeps its bytes.

use std::str::FromStr;

use serde::Deserialize;
use serde_json::Value;
use staintrace_writer::relay::Processor;
use wildmatch::WildMatch;

use super::parcel::{Line, Parcel, Signal, one_line};
use super::settings::Settings;

const REDACTED: &str = "[redacted]";
/// What the analysis is made of, which redacting a whole job or namespace leaves alone.
const STRUCTURAL_FACETS: [&str; 4] = ["parent", "parentRun", "schema", "columnLineage"];
const STRUCTURAL_ATTRIBUTES: [&str; 3] = ["seatunnel.", "service.name", "service.namespace"];

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub enum Selector {
    Job(WildMatch),
    Namespace(WildMatch),
    /// Its key, and its value.
    Attribute(WildMatch, Option<WildMatch>),
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text
            .split_once('=')
            .filter(|(_, pattern)| !pattern.is_empty())
        {
            Some(("job", pattern)) => Ok(Self::Job(WildMatch::new(pattern))),
            Some(("namespace", pattern)) => Ok(Self::Namespace(WildMatch::new(pattern))),
            Some(("attribute", pattern)) => {
                let (key, value) = pattern
                    .split_once('=')
                    .map_or((pattern, None), |(key, value)| (key, Some(value)));
                Ok(Self::Attribute(
                    WildMatch::new(key),
                    value.map(WildMatch::new),
                ))
            }
            _ => Err(format!(
                "\"{text}\" is not job=PATTERN, namespace=PATTERN or attribute=KEY[=PATTERN]"
            )),
        }
    }
}

impl TryFrom<String> for Selector {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

pub fn of(settings: &Settings) -> Option<Processor<Parcel>> {
    let rules = Rules {
        drop: settings.drop.clone(),
        redact: settings.redact.clone(),
    };
    (!rules.drop.is_empty() || !rules.redact.is_empty()).then(|| -> Processor<Parcel> {
        Box::new(move |mut parcel| {
            let signal = parcel.signal;
            parcel.lines.retain_mut(|line| rules.keeps(line, signal));
            (!parcel.lines.is_empty()).then_some(parcel)
        })
    })
}

struct Rules {
    drop: Vec<Selector>,
    redact: Vec<Selector>,
}

/// Whose a line is.
struct Owner {
    jobs: Vec<String>,
    namespaces: Vec<String>,
}

impl Rules {
    fn keeps(&self, line: &mut Line, signal: Signal) -> bool {
        // What cannot be looked into cannot be redacted.
        let Ok(mut value) = serde_json::from_str::<Value>(&line.json) else {
            return false;
        };
        let (owner, count_before) = (Owner::of(&mut value, signal), line.count);
        let is_dropped = |part: &mut Value| {
            self.drop
                .iter()
                .any(|selector| selects(selector, part, signal))
        };
        if self.drop.iter().any(|selector| owner.is(selector)) {
            return false;
        }
        if let Some(Value::Array(spans)) = value
            .pointer_mut("/resourceSpans/0/scopeSpans/0/spans")
            .filter(|_| signal == Signal::Traces)
        {
            spans.retain_mut(|span| !is_dropped(span));
            line.count = spans.len() as u64;
        }
        // What is left to match is the event, or the resource and scope of all the spans.
        if line.count == 0 || is_dropped(&mut value) {
            return false;
        }
        let (is_private, mut is_changed) = (
            self.redact.iter().any(|selector| owner.is(selector)),
            line.count != count_before,
        );
        visit_attributes(&mut value, signal, &mut |path, value| {
            let is_structural = match signal {
                Signal::Lineage => STRUCTURAL_FACETS.contains(&path[0]),
                Signal::Traces => STRUCTURAL_ATTRIBUTES
                    .iter()
                    .any(|start| path[0].starts_with(start)),
            };
            if is_private && !is_structural
                || self
                    .redact
                    .iter()
                    .any(|selector| matches(selector, path, value))
            {
                is_changed = true;
                match signal {
                    Signal::Traces if value.is_object() => {
                        *value = serde_json::json!({"stringValue": REDACTED})
                    }
                    _ => blank(value),
                }
            }
        });
        if is_changed {
            line.json = one_line(&value.to_string());
        }
        true
    }
}

impl Owner {
    fn of(value: &mut Value, signal: Signal) -> Self {
        let mut owner = Self {
            jobs: Vec::new(),
            namespaces: Vec::new(),
        };
        if signal == Signal::Lineage {
            let subject = value.get("job").filter(|it| it.is_object());
            owner
                .jobs
                .extend(subject.and_then(|job| plain(&job["name"])));
            owner
                .namespaces
                .extend(plain(&subject.unwrap_or(&value["dataset"])["namespace"]));
        } else if let Some(resource) = value.pointer_mut("/resourceSpans/0/resource") {
            visit_attributes(resource, signal, &mut |path, value| match path {
                ["seatunnel.job_id" | "service.name"] => owner.jobs.extend(plain(value)),
                ["service.namespace"] => owner.namespaces.extend(plain(value)),
                _ => {}
            });
        }
        owner
    }

    fn is(&self, selector: &Selector) -> bool {
        match selector {
            Selector::Job(pattern) => self.jobs.iter().any(|job| pattern.matches(job)),
            Selector::Namespace(pattern) => self
                .namespaces
                .iter()
                .any(|namespace| pattern.matches(namespace)),
            Selector::Attribute(..) => false,
        }
    }
}

/// A scalar as text, bare or inside OTLP's `AnyValue`.
fn plain(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Object(any) if any.len() == 1 => any
            .iter()
            .find(|(key, _)| key.ends_with("alue"))
            .and_then(|(_, it)| plain(it)),
        _ => None,
    }
}

/// A key can be the last part of a path, or its last few joined by dots: `query` and `sql.query`.
fn matches(selector: &Selector, path: &[&str], value: &Value) -> bool {
    let Selector::Attribute(key, wanted) = selector else {
        return false;
    };
    (0..path.len()).any(|from| key.matches(&path[from..].join(".")))
        && wanted
            .as_ref()
            .is_none_or(|wanted| plain(value).is_some_and(|text| wanted.matches(&text)))
}

fn selects(selector: &Selector, part: &mut Value, signal: Signal) -> bool {
    let mut is_selected = false;
    visit_attributes(part, signal, &mut |path, value| {
        is_selected |= matches(selector, path, value)
    });
    is_selected
}

type Visit<'v> = &'v mut dyn FnMut(&[&str], &mut Value);

/// A span's attributes are its key-value pairs and its status message. An event's are its facets and all within them.
fn visit_attributes(value: &mut Value, signal: Signal, visit: Visit<'_>) {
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
                let path = [
                    path,
                    &[key.as_deref().filter(|_| name == "value").unwrap_or(name)],
                ]
                .concat();
                visit(&path, inner);
                visit_facets(inner, &path, visit);
            }
        }
        _ => {}
    }
}

fn is_bookkeeping(key: &str) -> bool {
    matches!(key, "_producer" | "_schemaURL")
}

/// Keeps the shape and the types, so that the event stays valid.
fn blank(value: &mut Value) {
    match value {
        Value::String(text) => REDACTED.clone_into(text),
        Value::Number(_) => *value = 0.into(),
        Value::Array(items) => items.iter_mut().for_each(blank),
        Value::Object(object) => object
            .iter_mut()
            .filter(|(key, _)| !is_bookkeeping(key))
            .for_each(|(_, it)| blank(it)),
        Value::Bool(_) | Value::Null => {}
    }
}
