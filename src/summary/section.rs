//! What is kept of a job beyond its timelines, for the kinds of record that are not rows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Examples;
use crate::model::{Irregularities, Merge, Operator, Record};

#[derive(Clone, Debug, Default)]
pub struct Section {
    /// Batches, scored by their start: the latest of all, and the latest that began a run.
    pub latest: Examples<50>,
    pub firsts: Examples<20>,
    pub operators: BTreeMap<String, OperatorTotals>,
    pub irregularities: Irregularities,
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

impl Section {
    #[inline(never)]
    pub fn add(&mut self, record: &Record<'_>) {
        if let Some(trace) = record.timeline.trace() {
            self.irregularities.merge(&trace.irregularities);
        }
        let Some(batch) = record.timeline.batch() else {
            return;
        };
        let start_ns = record.timeline.start_ns();
        self.latest.offer(start_ns, record);
        if batch.is_first_of_run() {
            self.firsts.offer(start_ns, record);
        }
        for operator in &batch.operators {
            self.operators
                .entry(operator.name.clone())
                .or_default()
                .merge(&OperatorTotals::of(operator));
        }
    }
}

impl Merge for Section {
    fn merge(&mut self, other: &Self) {
        self.latest.merge(&other.latest);
        self.firsts.merge(&other.firsts);
        for (name, totals) in &other.operators {
            self.operators
                .entry(name.clone())
                .or_default()
                .merge(totals);
        }
        self.irregularities.merge(&other.irregularities);
    }
}
