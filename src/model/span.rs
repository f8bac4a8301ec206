//! Spans, and the tree that they form. The names of the fields are keys of saved summaries.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Merge, Symbol, secrets};

const MESSAGE_CHARS: usize = 400;
pub const TRACEBACK: &str = "Traceback (most recent call last)";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub id: u64,
    /// 0 for none.
    pub parent: u64,
    /// Who did the work, and what the work is called.
    pub service: Symbol,
    pub name: Symbol,
    pub start_ns: u64,
    pub end_ns: u64,
    #[serde(default, skip_serializing_if = "Role::is_unknown")]
    pub role: Role,
    /// Which copy of the service: its pod, or else its instance or host.
    #[serde(default = "Symbol::none", skip_serializing_if = "Symbol::is_none")]
    pub instance: Symbol,
    /// Few spans have any, and millions of spans are held at once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remarks: Option<Arc<Remarks>>,
}

/// OpenTelemetry's span kind. An internal span is of unknown role, since that is also what many producers default to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    // `Span::from_words` lists them too.
    Client,
    Producer,
    #[default]
    Unknown,
    Server,
    Consumer,
    /// OpenTracing's `FOLLOWS_FROM`: its parent does not depend on it.
    Follower,
}

impl Role {
    fn is_unknown(&self) -> bool {
        *self == Self::Unknown
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Remarks {
    /// It failed, with this message, which may be empty.
    pub error: Option<Box<str>>,
    pub events: Box<[SpanEvent]>,
    /// The service that it says it calls.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peer: Option<Symbol>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpanEvent {
    pub time_ns: u64,
    pub text: Box<str>,
}

/// As much of an error's text as is worth keeping: its start, without the stack trace and without secrets.
pub fn message(text: &str) -> Box<str> {
    let lines: Vec<&str> = text
        .lines()
        .take_while(|line| !line.trim_start().starts_with("at ") && !line.contains("\tat "))
        .filter(|line| !line.trim().is_empty())
        .take(MESSAGE_CHARS)
        .collect();
    let joined = match python_error(&lines) {
        Some(error) => error.trim().to_owned(),
        None => Vec::from_iter(lines.iter().map(|line| line.trim())).join(" "),
    };
    // Before it is cut, which could hide what marks a secret.
    let text = secrets::mask(&joined);
    if text.chars().nth(MESSAGE_CHARS).is_some() {
        format!("{text:.MESSAGE_CHARS$}…").into()
    } else {
        text.into()
    }
}

/// Python names the error after its last traceback, on the first line that is indented less than the frames.
fn python_error<'a>(lines: &[&'a str]) -> Option<&'a str> {
    let heading = lines.iter().rposition(|line| line.contains(TRACEBACK))?;
    let after = &lines[heading + 1..];
    let indent = |line: &str| line.len() - line.trim_start().len();
    let of_frames = indent(after.first()?);
    let error = after.iter().find(|line| indent(line) < of_frames);
    error.or(after.last()).copied()
}

impl Span {
    /// All but its remarks. The words mean something only to this process, which has their names.
    pub fn to_words(&self) -> [u64; 6] {
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        [
            self.id,
            self.parent,
            self.start_ns,
            self.end_ns,
            pair(self.service.0, self.name.0),
            pair(self.instance.0, self.role as u32),
        ]
    }

    pub fn from_words([id, parent, start_ns, end_ns, names, rest]: [u64; 6]) -> Self {
        const ROLES: [Role; 6] = [
            Role::Client,
            Role::Producer,
            Role::Unknown,
            Role::Server,
            Role::Consumer,
            Role::Follower,
        ];
        Self {
            id,
            parent,
            start_ns,
            end_ns,
            service: Symbol((names >> 32) as u32),
            name: Symbol(names as u32),
            instance: Symbol((rest >> 32) as u32),
            role: ROLES
                .into_iter()
                .find(|&role| role as u32 == rest as u32)
                .unwrap_or_default(),
            remarks: None,
        }
    }

    pub fn duration_ns(&self) -> u64 {
        self.end_ns.saturating_sub(self.start_ns)
    }

    pub fn error(&self) -> Option<&str> {
        self.remarks.as_ref()?.error.as_deref()
    }

    pub fn peer(&self) -> Option<Symbol> {
        self.remarks.as_ref()?.peer
    }

    pub fn events(&self) -> &[SpanEvent] {
        self.remarks.as_ref().map_or(&[], |remarks| &remarks.events)
    }
}

/// A row of a waterfall.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShownSpan {
    pub span: Span,
    pub depth: u32,
    /// Its own time on the critical path.
    pub critical_ns: u64,
    /// It does not descend from the root.
    pub is_orphan: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// Each parent before its children, and the root first.
    pub spans: Vec<ShownSpan>,
    /// In a very large trace, how many of the least important are left out of `spans`.
    pub unshown: u64,
    pub irregularities: Irregularities,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Irregularities {
    pub orphan_spans: u64,
    pub repeated_spans: u64,
    /// Traces in which every span has a parent.
    pub rootless_traces: u64,
    #[serde(default, skip_serializing_if = "Skews::is_empty")]
    pub skews: Skews,
}

/// The spans that were moved to within their callers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Skews {
    pub spans: u64,
    pub longest_ns: u64,
}

impl Skews {
    pub fn add(&mut self, distance_ns: u64) {
        self.spans += 1;
        self.longest_ns = self.longest_ns.max(distance_ns);
    }

    pub fn is_empty(&self) -> bool {
        self.spans == 0
    }
}

impl Merge for Irregularities {
    fn merge(&mut self, other: &Self) {
        self.orphan_spans.merge(&other.orphan_spans);
        self.repeated_spans.merge(&other.repeated_spans);
        self.rootless_traces.merge(&other.rootless_traces);
        self.skews.spans.merge(&other.skews.spans);
        self.skews.longest_ns = self.skews.longest_ns.max(other.skews.longest_ns);
    }
}

impl Trace {
    /// Errors spread upwards, so the deepest is where it began.
    pub fn first_failure(&self) -> Option<&Span> {
        self.spans
            .iter()
            .filter(|shown| shown.span.error().is_some())
            .min_by_key(|shown| (Reverse(shown.depth), shown.span.end_ns))
            .map(|shown| &shown.span)
    }
}
