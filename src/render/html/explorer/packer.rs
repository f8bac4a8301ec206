//! Writes records in few bytes, and loses nothing that their JSON form has. `assets/unpack.js` reads this layout.

use serde_json::{Value, json};

use super::dictionary::Dictionary;
use crate::language::{Voice, tasks, text};
use crate::model::{Component, StageId, StampKind, TaskId};
use crate::render::charts::stage_class;
use crate::render::html::assets::embedded_json;
use crate::report::record::{FullRecord, OwnTable, SpanRow};

const MOST_TABLE_ROWS: usize = 12;
const EVENT_CHARS: usize = 200;
const ERROR_CHARS: usize = 400;

pub struct Packer<'a> {
    voice: Voice,
    jobs: Dictionary<&'a str>,
    tables: Dictionary<&'a str>,
    files: Dictionary<&'a str>,
    outcomes: Dictionary<&'static str>,
    /// By the task and its worker: task ids repeat across jobs.
    tasks: Dictionary<(TaskId, Option<&'a str>)>,
    steps: Dictionary<StepKind>,
    /// For each step, the positions of its kind and of its task.
    paths: Dictionary<Vec<[usize; 2]>>,
    /// By the service and the name.
    spans: Dictionary<(&'a str, &'a str)>,
    /// The keys of objects.
    keys: Dictionary<Vec<String>>,
    /// The title and the headings of the records' own tables.
    headings: Dictionary<Vec<String>>,
    records: Vec<String>,
    record_bytes: usize,
}

/// A step is a stamp, a stage, or a stamp with the stage that it ends.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct StepKind {
    stamp: Option<StampKind>,
    stage: Option<StageId>,
    is_wait: bool,
}

struct Step {
    kind: StepKind,
    task: TaskId,
    time_ns: u64,
}

impl<'a> Packer<'a> {
    pub fn new(voice: Voice) -> Self {
        Self {
            voice,
            jobs: Dictionary::new(),
            tables: Dictionary::new(),
            files: Dictionary::new(),
            outcomes: Dictionary::new(),
            tasks: Dictionary::new(),
            steps: Dictionary::new(),
            paths: Dictionary::new(),
            spans: Dictionary::new(),
            keys: Dictionary::new(),
            headings: Dictionary::new(),
            records: Vec::new(),
            record_bytes: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        self.record_bytes
            + self.jobs.bytes
            + self.tables.bytes
            + self.files.bytes
            + self.tasks.bytes
            + self.steps.bytes
            + self.paths.bytes
            + self.spans.bytes
    }

    pub fn json(&self) -> String {
        let members = [
            ("jobs", self.jobs.json()),
            ("tables", self.tables.json()),
            ("files", self.files.json()),
            ("outcomes", self.outcomes.json()),
            ("tasks", self.tasks.json()),
            ("steps", self.steps.json()),
            ("paths", self.paths.json()),
            ("spans", self.spans.json()),
            ("keys", self.keys.json()),
            ("headings", self.headings.json()),
            ("records", format!("[{}]", self.records.join(","))),
        ];
        let members = members.map(|(key, json)| format!("\"{key}\":{json}"));
        format!("{{{}}}", members.join(","))
    }

    pub fn add(&mut self, record: &'a FullRecord) {
        let head = &record.head;
        let id = format!("{:x}", head.trace_id.0);
        let job = self
            .jobs
            .position(&head.job, || name(text::name(&head.job_name), &head.job));
        let table = self
            .tables
            .position(&head.group, || name(text::name(&head.group), &head.group));
        let task = self.task(record, head.task);
        let file = self
            .files
            .position(&head.file, || name(text::path(&head.file), &head.file));
        let line = head.line;
        let outcome = self
            .outcomes
            .position(head.outcome.name(), || head.outcome.name().into());
        let tick_ns = head.clock.tick_ns();
        // As a string, since a script's numbers would round it.
        let start = (head.start_ns / tick_ns).to_string();
        let (path, gaps) = self.steps(record);
        let details = self.details(record);
        // A tuple is written as an array, several times faster than a `Value`.
        let packed = (
            id, job, table, task, file, line, outcome, start, tick_ns, path, gaps, details,
        );
        let json = embedded_json(&packed);
        self.record_bytes += json.len() + 1;
        self.records.push(json);
    }

    fn task(&mut self, record: &'a FullRecord, task: TaskId) -> usize {
        let worker = record.worker(task);
        let describe = || {
            let [name, label] =
                [tasks::name(task), tasks::task(task, worker)].map(|words| words.text(self.voice));
            json!([task.to_string(), name, label])
        };
        self.tasks.position((task, worker), describe)
    }

    /// The position of its path, and for each step the ticks since the one before.
    fn steps(&mut self, record: &'a FullRecord) -> (usize, Vec<i64>) {
        let tick_ns = record.head.clock.tick_ns() as i64;
        let mut previous_ticks = 0;
        let (path, gaps): (Vec<_>, _) = steps_of(record)
            .into_iter()
            .map(|step| {
                let kind = self
                    .steps
                    .position(step.kind, || step.kind.describe(self.voice));
                let ticks = offset_ns(record, step.time_ns) / tick_ns;
                (
                    [kind, self.task(record, step.task)],
                    ticks - std::mem::replace(&mut previous_ticks, ticks),
                )
            })
            .unzip();
        (self.paths.position(path.clone(), || json!(path)), gaps)
    }

    /// 0 where there are none.
    fn details(&mut self, record: &'a FullRecord) -> Value {
        let details = &record.details;
        let mut packed = serde_json::Map::new();
        if let Some(progress) = &details.progress {
            packed.insert("progress".into(), self.without_keys(json!(progress)));
        }
        if let Some(number) = record.head.number {
            packed.insert("number".into(), number.into());
        }
        if let Some(remark) = &record.remark {
            packed.insert("remark".into(), remark.text(self.voice).into());
        }
        if let Some(input_rows) = details.input_rows {
            packed.insert("rows".into(), input_rows.into());
        }
        if let Some(table) = &details.table {
            packed.insert("table".into(), self.own_table(table));
        }
        if !details.spans.is_empty() {
            let spans = details.spans.iter().map(|row| self.span(record, row));
            packed.insert("spans".into(), spans.collect());
            packed.insert("unshown".into(), details.unshown_spans.into());
        }
        if packed.is_empty() {
            0.into()
        } else {
            packed.into()
        }
    }

    /// The position of its headings, and its rows.
    fn own_table(&mut self, table: &OwnTable) -> Value {
        let on_page = table
            .columns
            .iter()
            .filter_map(|column| column.on_page.as_ref());
        let texts: Vec<String> = std::iter::once(&table.title)
            .chain(on_page)
            .map(|heading| heading.text(self.voice))
            .collect();
        let headings = self.headings.position(texts.clone(), || texts.into());
        let shown_cells = |row: &Vec<String>| {
            let cells = table.columns.iter().zip(row);
            let shown = cells.filter(|(column, _)| column.on_page.is_some());
            shown.map(|(_, cell)| cell.as_str()).collect::<Value>()
        };
        let rows: Value = table
            .rows
            .iter()
            .take(MOST_TABLE_ROWS)
            .map(shown_cells)
            .collect();
        json!([headings, rows])
    }

    fn span(&mut self, record: &FullRecord, row: &'a SpanRow) -> Value {
        let span = &row.span;
        let describe = || {
            json!({
                "label": text::name(&row.label),
                "colour": stage_class(StageId::parse(&row.label)),
                "service": span.service,
                "name": span.name,
            })
        };
        let kind = self
            .spans
            .position((span.service.as_str(), span.name.as_str()), describe);
        let mut cells = vec![
            json!(kind),
            json!(format!("{:x}", span.id)),
            parent(record, row),
            json!(row.depth),
            json!(offset_ns(record, span.start_ns)),
            json!(span.duration_ns()),
            json!(row.critical_ns),
        ];
        if span.remarks.is_some() || row.is_orphan {
            cells.push(remarks(record, row));
        }
        cells.into()
    }

    /// Each object becomes `{"position of its keys": [its values]}`.
    fn without_keys(&mut self, value: Value) -> Value {
        match value {
            Value::Array(items) => items
                .into_iter()
                .map(|item| self.without_keys(item))
                .collect(),
            Value::Object(object) => {
                let keys: Vec<String> = object.keys().cloned().collect();
                let position = self.keys.position(keys.clone(), || keys.into());
                let values = self.without_keys(object.into_values().collect());
                json!({ position.to_string(): values })
            }
            scalar => scalar,
        }
    }
}

impl StepKind {
    fn describe(self, voice: Voice) -> Value {
        let stamp = self.stamp.map(StampKind::name);
        json!({
            "stamp": stamp.map(|stamp| name(text::name(stamp), stamp)),
            "component": stamp.map(|stamp| Component::of_name(stamp).name()),
            "stage": self.stage.map(|stage| name(voice.stage_name(stage), &stage.to_string())),
            "colour": self.stage.map(stage_class).unwrap_or_default(),
            "isWait": self.is_wait,
        })
    }
}

/// Its stamps, from which its stages follow. Where it has none, its stages end to end.
fn steps_of(record: &FullRecord) -> Vec<Step> {
    let stamps = &record.details.stamps;
    if !stamps.is_empty() {
        let steps = stamps.iter().map(|stamp| Step {
            kind: StepKind {
                stamp: Some(stamp.kind),
                stage: stamp.stage,
                is_wait: stamp.ends_a_wait,
            },
            task: stamp.task,
            time_ns: stamp.time_ns,
        });
        return steps.collect();
    }
    let mut time_ns = record.head.start_ns;
    let steps = record.stages.iter().map(|time| {
        time_ns += time.duration_ns;
        Step {
            kind: StepKind {
                stamp: None,
                stage: Some(time.stage),
                is_wait: false,
            },
            task: time.task,
            time_ns,
        }
    });
    steps.collect()
}

/// What people see, and what the JSON form has where that differs.
fn name(shown: String, raw: &str) -> Value {
    if shown == raw {
        shown.into()
    } else {
        json!([shown, raw])
    }
}

/// Negative where a clock stepped back, or a span starts before its root.
fn offset_ns(record: &FullRecord, time_ns: u64) -> i64 {
    time_ns.wrapping_sub(record.head.start_ns) as i64
}

/// The parent's position among the spans, which is shorter than its id, or else the id.
fn parent(record: &FullRecord, row: &SpanRow) -> Value {
    let id = row.span.parent;
    if id == 0 {
        return Value::Null;
    }
    let position = record
        .details
        .spans
        .iter()
        .position(|other| other.span.id == id);
    position.map_or_else(|| format!("{id:x}").into(), Value::from)
}

fn remarks(record: &FullRecord, row: &SpanRow) -> Value {
    let error = row.span.error();
    let events = row.span.events().iter().map(|event| {
        let shown = text::clipped(&event.text, EVENT_CHARS);
        json!([offset_ns(record, event.time_ns), name(shown, &event.text)])
    });
    json!({
        "error": error.map(|error| name(text::clipped(error, ERROR_CHARS), error)),
        "events": events.collect::<Value>(),
        "orphan": row.is_orphan,
    })
}
