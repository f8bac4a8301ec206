//! The saved form of example records.

use std::borrow::Cow;
use std::sync::Arc;

use serde::ser::SerializeSeq;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

use super::array::stored_as_array;
use super::checks::{self, LoadError, Loaded};
use crate::model::{
    KeptRecord, Kind, Map, Origin, Source, StageId, StampKind, TaskId, Timeline, TraceId,
};
use crate::summary::{Examples, Summarizes};

/// In version 1 of the format, the first step of every record is its start. A record without stamps has this name
/// there, which loading skips.
const START_PLACEHOLDER: &str = "source_emit";

/// The files that the saved records came from. Each is named once, and a record has its number.
#[derive(Default)]
pub struct FileNames(Map<String, ()>);

impl FileNames {
    fn number_of(&mut self, name: &str) -> usize {
        let known = self.0.get_index_of(name);
        known.unwrap_or_else(|| self.0.insert_full(name.to_owned(), ()).0)
    }

    pub fn into_list(self) -> Vec<String> {
        self.0.into_keys().collect()
    }
}

/// What a saved record leaves out: its kind, its job's id and its file's name.
#[derive(Clone, Copy)]
pub struct JobSources<'a> {
    pub kind: Kind,
    pub(super) summarizer: &'a dyn Summarizes,
    pub(super) job: &'a str,
    pub(super) files: &'a [Arc<Source>],
}

/// The best first.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct StoredExamples(Vec<StoredRecord>);

impl StoredExamples {
    pub fn of<const LIMIT: usize>(examples: &Examples<LIMIT>, files: &mut FileNames) -> Self {
        Self::of_some(examples, |_| true, files)
    }

    pub fn of_some<'a, const LIMIT: usize>(
        examples: &'a Examples<LIMIT>,
        mut is_wanted: impl FnMut(&'a KeptRecord) -> bool,
        files: &mut FileNames,
    ) -> Self {
        let ranked = examples
            .ranked()
            .into_iter()
            .filter(|(_, record)| is_wanted(record));
        let records = ranked.map(|(score, record)| StoredRecord::of(score, record, files));
        Self(records.collect())
    }

    pub fn load<const LIMIT: usize>(self, sources: JobSources<'_>) -> Loaded<Examples<LIMIT>> {
        let mut examples = Examples::default();
        for loaded in self.load_each(sources) {
            let (score, record) = loaded?;
            examples.offer(score, &record.as_record());
        }
        Ok(examples)
    }

    /// With their scores.
    pub fn load_each(
        self,
        sources: JobSources<'_>,
    ) -> impl Iterator<Item = Loaded<(u64, KeptRecord)>> {
        self.0
            .into_iter()
            .map(move |stored| Ok((stored.score, stored.load(sources)?)))
    }
}

/// Saved as an array of these fields, in this order.
#[derive(Deserialize)]
struct StoredRecord {
    score: u64,
    /// In hexadecimal.
    trace_id: String,
    group: String,
    sink_task: i64,
    /// Its number in [`FileNames`].
    file: usize,
    /// 0 for none.
    line: u64,
    tick_ns: u64,
    start_ns: u64,
    steps: Vec<StoredStep>,
    /// A row has none, and its array ends before this.
    #[serde(default)]
    body: Option<Box<RawValue>>,
}

impl Serialize for StoredRecord {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut array = serializer.serialize_seq(None)?;
        array.serialize_element(&self.score)?;
        array.serialize_element(&self.trace_id)?;
        array.serialize_element(&self.group)?;
        array.serialize_element(&self.sink_task)?;
        array.serialize_element(&self.file)?;
        array.serialize_element(&self.line)?;
        array.serialize_element(&self.tick_ns)?;
        array.serialize_element(&self.start_ns)?;
        array.serialize_element(&self.steps)?;
        if let Some(body) = &self.body {
            array.serialize_element(body)?;
        }
        array.end()
    }
}

stored_as_array! {
    struct StoredStep {
        /// A stamp's name or, in a record without stamps, a stage's.
        name: Cow<'static, str>,
        task: i64,
        /// Since the step before. Negative where the clock stepped back.
        ticks: i64,
    }
}

impl StoredRecord {
    fn of(score: u64, record: &KeptRecord, files: &mut FileNames) -> Self {
        let timeline = &record.timeline;
        Self {
            score,
            trace_id: format!("{:x}", record.trace_id.0),
            group: record.group.to_string(),
            sink_task: record.task.0,
            file: files.number_of(record.origin.file()),
            line: record.origin.line().unwrap_or(0),
            tick_ns: timeline.clock.tick_ns(),
            start_ns: timeline.start_ns(),
            steps: if timeline.has_stamps() {
                store_stamps(timeline)
            } else {
                store_stages(timeline)
            },
            body: timeline.body.as_ref().map(|body| body.save()),
        }
    }

    fn load(&self, sources: JobSources<'_>) -> Loaded<KeptRecord> {
        checks::time_ns(self.start_ns)?;
        checks::clock(self.tick_ns)?;
        let timeline = match &self.body {
            None => self.load_stamps()?,
            Some(body) => {
                let body = sources.summarizer.load_body(body)?;
                Timeline::of_stages(self.start_ns, self.load_stages()?, body)
            }
        };
        let source = sources.files.get(self.file);
        let origin = Origin {
            source: source.ok_or(LoadError::UnlistedFile)?.clone(),
            chunk: 0,
            line_in_chunk: self.line,
        };
        let trace_id =
            u128::from_str_radix(&self.trace_id, 16).map_err(|_| LoadError::MalformedTraceId)?;
        Ok(KeptRecord {
            job: sources.job.into(),
            group: self.group.as_str().into(),
            task: TaskId(self.sink_task),
            trace_id: TraceId(trace_id),
            timeline,
            origin,
        })
    }

    fn load_stamps(&self) -> Loaded<Timeline> {
        let mut timeline = Timeline::default();
        let mut time_ns = self.start_ns;
        for step in &self.steps {
            time_ns = checks::time_after(time_ns, step.ticks, self.tick_ns)?;
            timeline.stamp(StampKind::named(&step.name), TaskId(step.task), time_ns);
        }
        timeline.measure_as_it_is();
        Ok(timeline)
    }

    /// Each with its duration.
    fn load_stages(&self) -> Loaded<Vec<(StageId, u64)>> {
        let mut stages = Vec::new();
        let mut start_ns = self.start_ns;
        for (index, step) in self.steps.iter().enumerate() {
            let end_ns = checks::time_after(start_ns, step.ticks, self.tick_ns)?;
            let duration_ns = end_ns
                .checked_sub(start_ns)
                .ok_or(LoadError::NegativeStage)?;
            let is_placeholder = index == 0;
            if !is_placeholder {
                stages.push((StageId::parse(&step.name), duration_ns));
            }
            start_ns = end_ns;
        }
        Ok(stages)
    }
}

fn store_stamps(timeline: &Timeline) -> Vec<StoredStep> {
    let tick_ns = timeline.clock.tick_ns() as i64;
    let mut steps = Vec::with_capacity(timeline.stamps().len());
    let mut previous_ns = timeline.start_ns();
    for stamp in timeline.stamps() {
        steps.push(StoredStep {
            name: stamp.kind.name().into(),
            task: stamp.task.0,
            ticks: (stamp.time_ns as i64 - previous_ns as i64) / tick_ns,
        });
        previous_ns = stamp.time_ns;
    }
    steps
}

fn store_stages(timeline: &Timeline) -> Vec<StoredStep> {
    let start = StoredStep {
        name: START_PLACEHOLDER.into(),
        task: TaskId::UNKNOWN.0,
        ticks: 0,
    };
    let stages = timeline.stages().iter().map(|step| StoredStep {
        name: step.stage().to_string().into(),
        task: step.task.0,
        ticks: (step.duration_ns / timeline.clock.tick_ns()) as i64,
    });
    std::iter::once(start).chain(stages).collect()
}
