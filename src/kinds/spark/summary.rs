//! Spark's part of a job's summary.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Spark;
use super::batch::{Batch, Operator};
use crate::model::{Body, Irregularities, KeptRecord, Merge, Record};
use crate::summary::stored::{self, FileNames, JobSources, Loaded, StoredExamples, StoredMeasures};
use crate::summary::{Detail, Examples, JobSummary, OwnPart, Summarizes};

#[derive(Debug, Default)]
pub struct Batches {
    /// Scored by their start: the latest of all, and the latest that began a run.
    pub latest: Examples<50>,
    pub firsts: Examples<20>,
    pub operators: BTreeMap<String, OperatorTotals>,
}

/// Over all batches; `None` where Spark reported none. The names are keys of saved summaries.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct OperatorTotals {
    pub rows_updated: Option<u64>,
    pub rows_removed: Option<u64>,
    pub rows_dropped_by_watermark: Option<u64>,
}

impl OperatorTotals {
    fn of(operator: &Operator) -> Self {
        Self {
            rows_updated: operator.rows_updated,
            rows_removed: operator.rows_removed,
            rows_dropped_by_watermark: operator.rows_dropped_by_watermark,
        }
    }
}

impl Merge for OperatorTotals {
    fn merge(&mut self, other: &Self) {
        let add = |total: &mut Option<u64>, more: Option<u64>| {
            if let Some(more) = more {
                total.get_or_insert(0).merge(&more);
            }
        };
        add(&mut self.rows_updated, other.rows_updated);
        add(&mut self.rows_removed, other.rows_removed);
        add(
            &mut self.rows_dropped_by_watermark,
            other.rows_dropped_by_watermark,
        );
    }
}

impl Batches {
    fn add_totals(&mut self, operator: &str, totals: &OperatorTotals) {
        let known = self.operators.entry(operator.to_owned()).or_default();
        known.merge(totals);
    }
}

impl OwnPart for Batches {
    fn add(&mut self, record: &Record<'_>) {
        let Some(batch) = record.timeline.body::<Batch>() else {
            return;
        };
        let start_ns = record.timeline.start_ns();
        self.latest.offer(start_ns, record);
        if batch.is_first_of_run() {
            self.firsts.offer(start_ns, record);
        }
        for operator in &batch.operators {
            self.add_totals(&operator.name, &OperatorTotals::of(operator));
        }
    }

    fn merge(&mut self, other: &dyn OwnPart) {
        let other: &Self = other.get();
        self.latest.merge(&other.latest);
        self.firsts.merge(&other.firsts);
        for (operator, totals) in &other.operators {
            self.add_totals(operator, totals);
        }
    }

    fn save(&self, job: &JobSummary, files: &mut FileNames) -> Option<Box<RawValue>> {
        Some(stored::to_json(&StoredBatches {
            latest: StoredExamples::of(&self.latest, files),
            firsts: StoredExamples::of(&self.firsts, files),
            operators: self.operators.clone(),
            irregularities: Irregularities::default(),
            measures: StoredMeasures::of(&job.profile),
        }))
    }

    fn kept_records(&self) -> Vec<&KeptRecord> {
        let latest = self.latest.in_any_order();
        latest.chain(self.firsts.in_any_order()).collect()
    }
}

#[derive(Serialize, Deserialize)]
struct StoredBatches {
    latest: StoredExamples,
    firsts: StoredExamples,
    operators: BTreeMap<String, OperatorTotals>,
    /// Version 1 of the format requires it. A batch has none.
    irregularities: Irregularities,
    measures: StoredMeasures,
}

impl Summarizes for Spark {
    fn new_part(&self, _: Detail) -> Box<dyn OwnPart> {
        Box::<Batches>::default()
    }

    fn load_part(
        &self,
        saved: &RawValue,
        job: &mut JobSummary,
        sources: JobSources<'_>,
    ) -> Loaded<()> {
        let saved: StoredBatches = stored::from_json(saved)?;
        job.own = Box::new(Batches {
            latest: saved.latest.load(sources)?,
            firsts: saved.firsts.load(sources)?,
            operators: saved.operators,
        });
        saved.measures.load_into(&mut job.profile)
    }

    fn load_body(&self, saved: &RawValue) -> Loaded<Arc<dyn Body>> {
        let batch: Batch = stored::from_keyed_json(Batch::STORED_KEY, saved)?;
        Ok(Arc::new(batch))
    }
}
