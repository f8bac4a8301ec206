//! The saved form of example records.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Loaded;
use super::parts::{time_after, time_ns};
use crate::model::{
    Anatomy, Clock, KeptRecord, Map, Origin, Record, Source, StageId, StampKind, TaskId, Timeline,
    TraceId,
};
use crate::summary::Examples;

pub type StoredExamples = Vec<StoredRecord>;

/// Score, trace id, table, sink task, file, line, tick, start, and each stamp's name, task and ticks since the one before.
/// A record that is not a row has its anatomy last, and the names of its stages in place of stamps.
#[derive(Serialize, Deserialize)]
pub struct StoredRecord(
    u64,
    String,
    String,
    i64,
    usize,
    u64,
    u64,
    u64,
    Vec<(String, i64, i64)>,
    #[serde(default, skip_serializing_if = "Option::is_none")] Option<Arc<Anatomy>>,
);

/// The files that the records came from, each named once.
#[derive(Default)]
pub struct Files {
    stored: Map<String, ()>,
    loaded: Vec<Arc<Source>>,
}

impl Files {
    pub fn named(names: Vec<String>) -> Self {
        Self {
            stored: Map::default(),
            loaded: names.into_iter().map(Source::new).collect(),
        }
    }

    pub fn names(self) -> Vec<String> {
        self.stored.into_keys().collect()
    }

    pub fn store<const LIMIT: usize>(&mut self, examples: &Examples<LIMIT>) -> StoredExamples {
        let stored = examples.ranked().into_iter().map(
            |(
                score,
                KeptRecord {
                    table,
                    task,
                    trace_id,
                    timeline,
                    origin,
                    ..
                },
            )| {
                let (start_ns, tick_ns) = (timeline.start_ns(), timeline.clock.tick_ns());
                let mut previous_ns = start_ns;
                let stamps = timeline.stamps().iter().map(|step| {
                    let gap_ns = step.time_ns as i64
                        - std::mem::replace(&mut previous_ns, step.time_ns) as i64;
                    let name = if timeline.anatomy.is_some() {
                        step.stage().to_string()
                    } else {
                        step.kind.name().to_owned()
                    };
                    (name, step.task.0, gap_ns / tick_ns as i64)
                });
                let (file, line) = (
                    self.stored.insert_full(origin.file().to_owned(), ()).0,
                    origin.line().unwrap_or(0),
                );
                StoredRecord(
                    score,
                    format!("{:x}", trace_id.0),
                    table.to_string(),
                    task.0,
                    file,
                    line,
                    tick_ns,
                    start_ns,
                    stamps.collect(),
                    timeline.anatomy.clone(),
                )
            },
        );
        stored.collect()
    }

    pub fn load<const LIMIT: usize>(
        &self,
        stored: StoredExamples,
        job: &str,
    ) -> Loaded<Examples<LIMIT>> {
        let mut examples = Examples::default();
        for StoredRecord(score, id, table, task, file, line, tick_ns, start_ns, stamps, anatomy) in
            stored
        {
            let (mut timeline, mut at_ns) = (Timeline::default(), time_ns(start_ns)?);
            Clock::with_tick(tick_ns).ok_or("a clock is unknown")?;
            let mut stages = Vec::new();
            for (name, task, ticks) in stamps {
                let before_ns = at_ns;
                at_ns = time_after(at_ns, ticks, tick_ns)?;
                match anatomy {
                    Some(_) => stages.push((
                        StageId::parse(&name),
                        at_ns.checked_sub(before_ns).ok_or("a stage is negative")?,
                    )),
                    None => timeline.stamp(StampKind::named(&name), TaskId(task), at_ns),
                }
            }
            match anatomy {
                Some(anatomy) => {
                    timeline = Timeline::of_stages(start_ns, stages.into_iter().skip(1), anatomy)
                }
                None => timeline.measure_as_it_is(),
            }
            let source = self
                .loaded
                .get(file)
                .ok_or("a record names a file that is not listed")?
                .clone();
            let trace_id = TraceId(
                u128::from_str_radix(&id, 16).map_err(|_| "a trace id is not hexadecimal")?,
            );
            let origin = Origin {
                source,
                chunk: 0,
                line_in_chunk: line,
            };
            examples.offer(
                score,
                &Record {
                    job,
                    table: &table,
                    task: TaskId(task),
                    trace_id,
                    timeline: &timeline,
                    origin: &origin,
                },
            );
        }
        Ok(examples)
    }
}
