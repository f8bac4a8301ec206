//! Drops and redacts, before any sink sees a line. A line that no rule touches keeps its bytes.

use serde_json::Value;
use staintrace_writer::relay::Processor;

use crate::attributes::{Owner, visit_attributes};
use crate::batch::{Batch, Line, Signal};
use crate::blank;
use crate::json::one_line;
use crate::selector::Selector;
use crate::settings::Settings;

/// What the analysis is made of, which redacting a whole job or namespace leaves alone.
const STRUCTURAL_FACETS: [&str; 6] = [
    "parent",
    "parentRun",
    "schema",
    "columnLineage",
    "lineage",
    "symlinks",
];
const STRUCTURAL_ATTRIBUTES: [&str; 3] = ["seatunnel.", "service.name", "service.namespace"];
/// Of a line of spans, which has one resource and one scope.
const SPANS: &str = "/resourceSpans/0/scopeSpans/0/spans";

pub fn of(settings: &Settings) -> Option<Processor<Batch>> {
    if settings.drop.is_empty() && settings.redact.is_empty() {
        return None;
    }
    let rules = Rules {
        drop: settings.drop.clone(),
        redact: settings.redact.clone(),
    };
    Some(Box::new(move |mut batch: Batch| {
        let signal = batch.signal;
        batch.lines.retain_mut(|line| rules.apply(line, signal));
        (!batch.lines.is_empty()).then_some(batch)
    }))
}

struct Rules {
    drop: Vec<Selector>,
    redact: Vec<Selector>,
}

impl Rules {
    /// Returns whether anything is left of the line.
    fn apply(&self, line: &mut Line, signal: Signal) -> bool {
        // What cannot be looked into cannot be redacted.
        let Ok(mut value) = serde_json::from_str::<Value>(&line.json) else {
            return false;
        };
        let owner = Owner::of(&mut value, signal);
        if self.drop.iter().any(|rule| rule.selects_owner(&owner)) {
            return false;
        }
        let count_before = line.count;
        if signal == Signal::Traces
            && let Some(Value::Array(spans)) = value.pointer_mut(SPANS)
        {
            spans.retain_mut(|span| !self.drops(span, signal));
            line.count = spans.len() as u64;
        }
        // What is left to match is the event, or the resource and scope of all the spans.
        if line.count == 0 || self.drops(&mut value, signal) {
            return false;
        }
        let is_redacted = self.redact(&mut value, &owner, signal);
        if is_redacted || line.count != count_before {
            line.json = one_line(&value.to_string());
        }
        true
    }

    /// Whether it has an attribute that a rule drops.
    fn drops(&self, part: &mut Value, signal: Signal) -> bool {
        let mut is_selected = false;
        if !self.drop.is_empty() {
            visit_attributes(part, signal, &mut |path, value| {
                is_selected |= any_selects(&self.drop, path, value);
            });
        }
        is_selected
    }

    /// Returns whether anything was redacted.
    fn redact(&self, line: &mut Value, owner: &Owner, signal: Signal) -> bool {
        let is_private = self.redact.iter().any(|rule| rule.selects_owner(owner));
        let mut is_redacted = false;
        visit_attributes(line, signal, &mut |path, value| {
            let is_private_detail = is_private && !is_structural(path[0], signal);
            if is_private_detail || any_selects(&self.redact, path, value) {
                is_redacted = true;
                let key = path[path.len() - 1];
                match signal {
                    Signal::Traces => blank::attribute(key, value),
                    Signal::Lineage => blank::facet(key, value),
                }
            }
        });
        is_redacted
    }
}

fn any_selects(rules: &[Selector], path: &[&str], value: &Value) -> bool {
    rules.iter().any(|rule| rule.selects_attribute(path, value))
}

fn is_structural(key: &str, signal: Signal) -> bool {
    match signal {
        Signal::Lineage => STRUCTURAL_FACETS.contains(&key),
        Signal::Traces => STRUCTURAL_ATTRIBUTES
            .iter()
            .any(|start| key.starts_with(start)),
    }
}
