//! The records that the page carries for its explorer. `assets/explorer.js` reads this layout.

use std::collections::BTreeSet;

use serde_json::json;

use super::assets::embedded_json;
use crate::analysis::{Analysis, Job};
use crate::model::{
    Component, KeptRecord, Map, OperatorTime, StageId, StampKind, TaskId, Timeline,
};
use crate::render::charts::stage_class;
use crate::render::words::{Lang, Terms, say, stage_name};
use crate::render::{text, units};

const MOST_SAMPLED: usize = 2_048;
const MOST_OPERATORS: usize = 12;
const MOST_EVENTS: usize = 8;
const SLOWEST_OF_EACH_JOB: usize = 10;

pub struct Explorer {
    pub json: String,
    /// What the scripts say, as JSON.
    pub messages: String,
    /// How many records of how many it holds.
    pub coverage: String,
}

/// Values that records share, each written once and referred to by position.
struct Dictionary<K> {
    entries: Map<K, String>,
}

impl<K: std::hash::Hash + Eq> Dictionary<K> {
    fn new() -> Self {
        Self {
            entries: Map::default(),
        }
    }

    fn index(
        &mut self,
        key: K,
        bytes: &mut usize,
        describe: impl FnOnce() -> serde_json::Value,
    ) -> usize {
        self.entries.get_index_of(&key).unwrap_or_else(|| {
            let json = embedded_json(&describe());
            *bytes += json.len() + 1;
            self.entries.insert_full(key, json).0
        })
    }

    fn json(&self) -> String {
        self.entries
            .values()
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(",")
    }
}

struct Packer<'a> {
    jobs: Map<&'a str, &'a Job<'a>>,
    lang: Lang,
    names: Dictionary<&'a str>,
    files: Dictionary<&'a str>,
    /// By the job's position.
    tasks: Dictionary<(usize, TaskId)>,
    steps: Dictionary<(StampKind, StageId)>,
    /// The labels of spans, with their colours.
    spans: Dictionary<String>,
    seen: BTreeSet<(crate::model::TraceId, TaskId, &'a crate::model::Origin)>,
    records: Vec<String>,
    bytes: usize,
    most_bytes: usize,
}

impl<'a> Packer<'a> {
    /// Returns how many of them were new and fitted.
    fn add_all(
        &mut self,
        records: impl IntoIterator<Item = &'a KeptRecord>,
        share_of_room: f64,
    ) -> usize {
        let (before, limit) = (
            self.records.len(),
            (self.most_bytes as f64 * share_of_room) as usize,
        );
        for record in records {
            if self.bytes >= limit {
                break;
            }
            if self
                .seen
                .insert((record.trace_id, record.task, &record.origin))
            {
                self.add(record);
            }
        }
        self.records.len() - before
    }

    fn add(&mut self, record: &'a KeptRecord) {
        let (timeline, bytes) = (&record.timeline, &mut self.bytes);
        let Some((job_index, _, &job)) = self.jobs.get_full(&*record.job) else {
            return;
        };
        let (start_ns, tick_ns) = (timeline.start_ns(), timeline.clock.tick_ns());
        let mut task = |task: TaskId, bytes: &mut usize| {
            self.tasks.index((job_index, task), bytes, || {
                json!([task.to_string(), self.lang.task(task, job.worker(task))])
            })
        };
        let sink_task = task(record.task, bytes);
        let mut numbers = Vec::with_capacity(3 * (timeline.stages().len() + 1));
        let mut push = |kind: StampKind, stage: StageId, step_task: TaskId, time_ns: u64| {
            let describe = || {
                json!([
                    text::name(kind.name()),
                    Component::of_name(kind.name()).name(),
                    stage_name(stage),
                    stage_class(stage)
                ])
            };
            numbers.push(self.steps.index((kind, stage), bytes, describe) as i64);
            numbers.push(task(step_task, bytes) as i64);
            numbers.push((time_ns as i64 - start_ns as i64) / tick_ns as i64);
        };
        // The scripts take the first step for the record's start.
        match timeline.stamps().first() {
            Some(first) => push(first.kind, first.stage(), first.task, start_ns),
            None => push(
                StampKind::NONE,
                StageId::parse(""),
                TaskId::UNKNOWN,
                start_ns,
            ),
        }
        for step in timeline.stages() {
            push(step.kind, step.stage(), step.task, step.time_ns);
        }
        let [job, table] = [&*job.name, &*record.table]
            .map(|name| self.names.index(name, bytes, || text::name(name).into()));
        let file = self.files.index(record.origin.file(), bytes, || {
            text::path(record.origin.file()).into()
        });
        let (id, line, outcome) = (
            format!("{:x}", record.trace_id.0),
            record.origin.line(),
            timeline.outcome as u8,
        );
        let anatomy = anatomy(timeline, &mut self.spans, bytes, self.lang);
        let json = embedded_json(&(
            id,
            job,
            table,
            sink_task,
            file,
            line,
            outcome,
            (start_ns / tick_ns).to_string(),
            tick_ns,
            numbers,
            anatomy,
        ));
        *bytes += json.len() + 1;
        self.records.push(json);
    }
}

/// A batch's facts or a trace's spans; 0 for a row.
fn anatomy(
    timeline: &Timeline,
    labels: &mut Dictionary<String>,
    bytes: &mut usize,
    lang: Lang,
) -> serde_json::Value {
    if let Some(batch) = timeline.batch() {
        let operators = batch.operators.iter().take(MOST_OPERATORS).map(|it| {
            let rows = [
                it.rows_total,
                it.rows_updated,
                it.rows_removed,
                it.rows_dropped_by_watermark,
            ]
            .map(|it| it.map(units::count));
            let times = OperatorTime::ALL.map(|time| it.time_ns(time).map(units::duration));
            let cells = rows
                .into_iter()
                .chain(times)
                .chain([it.memory_bytes.map(units::bytes)])
                .map(Option::unwrap_or_default);
            Vec::from_iter([text::name(&it.name)].into_iter().chain(cells))
        });
        return json!({"batch": batch.id, "rows": batch.input_rows, "operators": Vec::from_iter(operators)});
    }
    let Some(trace) = timeline.trace() else {
        return 0.into();
    };
    let offset_ns = |time_ns: u64| time_ns as i64 - timeline.start_ns() as i64;
    let spans = trace.spans.iter().map(|row| {
        let (span, label) = (&row.span, timeline.kind().span_label(&row.span));
        let label = labels.index(label.clone(), bytes, || {
            json!([text::name(&label), stage_class(StageId::parse(&label))])
        });
        let events = span
            .events()
            .iter()
            .take(MOST_EVENTS)
            .map(|it| (offset_ns(it.time_ns), text::clipped(&it.text, 200)));
        let error = span
            .error()
            .map(|message| crate::render::words::quoted(message, lang));
        let mut cells = vec![
            json!(label),
            json!(row.depth),
            json!(offset_ns(span.start_ns)),
            json!(span.duration_ns()),
            json!(row.critical_ns),
        ];
        if span.remarks.is_some() || row.is_orphan {
            cells.push(
                json!({"error": error, "events": Vec::from_iter(events), "orphan": row.is_orphan}),
            );
        }
        cells
    });
    json!({"spans": Vec::from_iter(spans), "unshown": trace.unshown})
}

/// One from each list in turn, so that a cut takes from all alike.
fn in_turn<T: Copy>(lists: Vec<Vec<T>>) -> impl Iterator<Item = T> {
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    (0..longest).flat_map(move |index| {
        Vec::from_iter(lists.iter().filter_map(|list| list.get(index).copied()))
    })
}

impl Explorer {
    /// `viewed` are the jobs with a view, each listing up to `rows` tables and as many tasks.
    pub fn of<'a>(
        analysis: &'a Analysis<'a>,
        viewed: &[&'a Job<'a>],
        rows: usize,
        most_bytes: usize,
        lang: Lang,
    ) -> Self {
        let mut packer = Packer {
            jobs: analysis.jobs.iter().map(|job| (job.id, job)).collect(),
            lang,
            names: Dictionary::new(),
            files: Dictionary::new(),
            tasks: Dictionary::new(),
            steps: Dictionary::new(),
            spans: Dictionary::new(),
            seen: BTreeSet::new(),
            records: Vec::new(),
            bytes: 0,
            most_bytes,
        };
        let of_each = |jobs: &[&'a Job<'a>],
                       records: &dyn Fn(&'a Job<'a>) -> Vec<&'a KeptRecord>| {
            in_turn(jobs.iter().map(|job| records(job)).collect())
        };
        let listed = analysis.jobs_by_p99();
        // Whatever the page links to comes first, so that every finding, row and column of the heatmap leads somewhere.
        packer.add_all(
            of_each(viewed, &|job| {
                job.findings
                    .iter()
                    .flat_map(|it| it.examples.clone())
                    .collect()
            }),
            0.3,
        );
        packer.add_all(analysis.run.slowest.iter().copied(), 0.4);
        packer.add_all(
            of_each(&listed, &|job| {
                job.scope
                    .slowest
                    .iter()
                    .copied()
                    .take(SLOWEST_OF_EACH_JOB)
                    .collect()
            }),
            0.4,
        );
        packer.add_all(of_each(viewed, &|job| job.scope.typical.clone()), 0.5);
        let of_rows = |job: &'a Job<'a>| {
            let groups = job
                .tasks
                .iter()
                .take(rows)
                .map(|it| it.group)
                .chain(job.tables.iter().take(rows).map(|it| it.group));
            groups.flat_map(|group| group.slowest.records()).collect()
        };
        packer.add_all(of_each(viewed, &of_rows), 0.8);
        let of_windows = |job: &'a Job<'a>| {
            job.summary
                .windows
                .windows()
                .into_iter()
                .flat_map(|(_, it)| it.slowest.records())
                .collect()
        };
        packer.add_all(of_each(viewed, &of_windows), 0.8);
        let sampled = packer.add_all(
            of_each(&listed, &|job| job.summary.sample.records().collect()).take(MOST_SAMPLED),
            1.0,
        );

        let (kept, total) = (packer.records.len(), analysis.run.outcomes.records);
        let [kept_text, total_text, sampled, slowest] =
            [kept as u64, total, sampled as u64, (kept - sampled) as u64].map(units::count);
        let coverage = match kept as u64 >= total {
            true => say!(
                lang,
                "This page holds every record ({total_text}).",
                "本页包含全部 {total_text} 条记录。"
            ),
            false => say!(
                lang,
                "This page holds {kept_text} of the {total_text} records: {slowest} that are examples or the slowest of a job, table, task or moment, and a uniform sample of {sampled} others.",
                "本页包含 {total_text} 条记录中的 {kept_text} 条：{slowest} 条是示例或各作业、表、任务、时段中最慢的记录，另有 {sampled} 条是从各作业中均匀抽取的样本。",
            ),
        };
        let [names, files, tasks, steps] = [
            packer.names.json(),
            packer.files.json(),
            packer.tasks.json(),
            packer.steps.json(),
        ];
        let (records, spans) = (packer.records.join(","), packer.spans.json());
        let json = format!(
            r#"{{"names":[{names}],"files":[{files}],"tasks":[{tasks}],"steps":[{steps}],"spans":[{spans}],"records":[{records}]}}"#
        );
        let terms = Terms {
            lang,
            kind: analysis.kind,
        };
        let coverage = if terms.has_rows() {
            coverage
        } else {
            coverage
                .replace(" table, task", " table")
                .replace("表、任务、", "")
        };
        Self {
            json,
            messages: embedded_json(&crate::language::script_messages(crate::language::Voice {
                lang,
                kind: analysis.kind.name(),
            })),
            coverage: terms.apply(&coverage),
        }
    }
}
