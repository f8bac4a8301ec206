//! What a kind adds to a single record.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use serde_json::json;
use serde_json::value::RawValue;

use crate::diagnosis::Milliseconds;
use crate::language::Message;
use crate::model::{Span, StageId, StampKind, TaskId, Timeline};
use crate::spans::{HasSpans, SpanTree};

pub trait DescribesRecords {
    /// What it knows of one of its records beyond the stages.
    fn details(&self, timeline: &Timeline) -> Details;

    /// Where it has a stage of this name in every record, the stage's place in the page's palette.
    fn colour_of(&self, _stage: &str) -> Option<usize> {
        None
    }
}

/// What a kind knows of a record beyond its stages. A renderer shows the parts that are not empty.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Details {
    pub stamps: Vec<Stamp>,
    /// What its producer reported of it, for the JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress: Option<Box<RawValue>>,
    /// Each parent before its children, and the root first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub spans: Vec<SpanRow>,
    /// How many of the least important spans of a very large trace are left out.
    #[serde(skip)]
    pub unshown_spans: u64,
    #[serde(skip)]
    pub input_rows: Option<u64>,
    #[serde(skip)]
    pub table: Option<Box<OwnTable>>,
}

/// The parts of a record that are no stages, such as its operators.
#[derive(Clone, Debug)]
pub struct OwnTable {
    /// The page has the title, and the terminal the footnote.
    pub title: Message,
    pub footnote: Message,
    /// The first has the rows' names, and the others figures.
    pub columns: Vec<OwnColumn>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Clone, Debug)]
pub struct OwnColumn {
    pub on_terminal: Message,
    /// `None` where the page leaves the column out.
    pub on_page: Option<Message>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Stamp {
    #[serde(rename = "name", serialize_with = "as_name")]
    pub kind: StampKind,
    pub task: TaskId,
    #[serde(rename = "time_unix_nano", serialize_with = "as_digits")]
    pub time_ns: u64,
    /// The first stamp ends no stage.
    #[serde(skip)]
    pub stage: Option<StageId>,
    /// No task had the record during that stage.
    #[serde(skip)]
    pub ends_a_wait: bool,
}

/// A row of a nested waterfall.
#[derive(Clone, Debug)]
pub struct SpanRow {
    pub span: Span,
    /// The name of its stage.
    pub label: String,
    pub depth: u32,
    /// Its own time on the critical path.
    pub critical_ns: u64,
    /// It does not descend from the root.
    pub is_orphan: bool,
}

impl SpanRow {
    pub fn is_critical(&self) -> bool {
        self.critical_ns > 0
    }
}

impl<K: HasSpans> DescribesRecords for K {
    fn details(&self, timeline: &Timeline) -> Details {
        let Some(tree) = timeline.body::<SpanTree>() else {
            return Details::default();
        };
        let rows = tree.trace.spans.iter().map(|shown| SpanRow {
            span: shown.span.clone(),
            label: tree.label(&shown.span),
            depth: shown.depth,
            critical_ns: shown.critical_ns,
            is_orphan: shown.is_orphan,
        });
        Details {
            spans: rows.collect(),
            unshown_spans: tree.trace.unshown,
            ..Details::default()
        }
    }
}

fn as_digits<S: Serializer>(ns: &u64, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(itoa::Buffer::new().format(*ns))
}

fn as_name<S: Serializer>(kind: &StampKind, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(kind.name())
}

impl Serialize for SpanRow {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let span = &self.span;
        let events = span.events().iter();
        let events = events.map(
            |event| json!({"name": &*event.text, "time_unix_nano": event.time_ns.to_string()}),
        );
        let mut keys = out.serialize_struct("span", 11)?;
        keys.serialize_field("critical_ms", &Milliseconds::of(self.critical_ns))?;
        keys.serialize_field("depth", &self.depth)?;
        keys.serialize_field("duration_ms", &Milliseconds::of(span.duration_ns()))?;
        keys.serialize_field("error", &span.error())?;
        keys.serialize_field("events", &Vec::from_iter(events))?;
        keys.serialize_field("name", span.name.as_str())?;
        keys.serialize_field("orphan", &self.is_orphan)?;
        let parent = (span.parent != 0).then(|| format!("{:016x}", span.parent));
        keys.serialize_field("parent_span_id", &parent)?;
        keys.serialize_field("service", span.service.as_str())?;
        keys.serialize_field("span_id", &format_args!("{:016x}", span.id))?;
        keys.serialize_field("start_unix_nano", &format_args!("{}", span.start_ns))?;
        keys.end()
    }
}
