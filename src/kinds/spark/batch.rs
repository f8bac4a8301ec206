//! A Spark micro-batch, apart from its phases. The names of the fields are keys of saved summaries and of exports.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::model::{Body, Kind, MILLISECOND_NS, StageId};
use crate::summary::stored;

/// In the order in which a batch passes them.
pub const PHASES: [&str; 6] = [
    "latestOffset",
    "walCommit",
    "getBatch",
    "queryPlanning",
    "addBatch",
    "commitOffsets",
];
/// With asynchronous progress tracking, these run beside the others.
pub const BACKGROUND_PHASES: [&str; 2] = ["walCommit", "commitOffsets"];
/// The stage for what the phases leave of the trigger's time.
pub const REMAINDER: &str = "other";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    pub id: u64,
    pub query_name: Option<String>,
    /// How many batches after its run's first it came, if the input shows the start of the run.
    pub nth_in_run: Option<u64>,
    pub input_rows: u64,
    pub input_rows_per_s: Option<f64>,
    pub processed_rows_per_s: Option<f64>,
    /// What its sources had left unread: offsets of Kafka's worst partition, or files of a Delta table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backlog: Option<u64>,
    pub operators: Vec<Operator>,
    /// The whole times of the phases that were cut to fit into the trigger's time.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cut_phases_ms: BTreeMap<String, u64>,
}

/// A state operator in one batch. Spark before 3.2 reports few of these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operator {
    /// The second of a name in one query is `name#2`.
    pub name: String,
    pub rows_total: Option<u64>,
    pub rows_updated: Option<u64>,
    pub rows_removed: Option<u64>,
    pub rows_dropped_by_watermark: Option<u64>,
    /// Times are sums over tasks.
    pub update_ms: Option<u64>,
    pub removal_ms: Option<u64>,
    pub commit_ms: Option<u64>,
    pub memory_bytes: Option<u64>,
    pub shuffle_partitions: Option<u64>,
    pub state_store_instances: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperatorTime {
    Update,
    Removal,
    Commit,
}

impl OperatorTime {
    pub const ALL: [Self; 3] = [Self::Update, Self::Removal, Self::Commit];

    pub fn name(self) -> &'static str {
        match self {
            Self::Update => "update",
            Self::Removal => "removal",
            Self::Commit => "commit",
        }
    }

    /// What a gate rule calls it: `dedupe.commit`.
    pub fn measure(self, operator: &str) -> StageId {
        StageId::parse(&format!("{operator}.{}", self.name()))
    }
}

impl Operator {
    pub fn time_ns(&self, time: OperatorTime) -> Option<u64> {
        let ms = match time {
            OperatorTime::Update => self.update_ms,
            OperatorTime::Removal => self.removal_ms,
            OperatorTime::Commit => self.commit_ms,
        };
        ms.map(|ms| ms.saturating_mul(MILLISECOND_NS))
    }

    pub fn time_for_each_task_ns(&self, time: OperatorTime) -> Option<u64> {
        self.time_ns(time)?.checked_div(self.shuffle_partitions?)
    }
}

impl Batch {
    pub const STORED_KEY: &'static str = "batch";

    pub fn is_first_of_run(&self) -> bool {
        self.nth_in_run == Some(0)
    }

    pub fn operator(&self, name: &str) -> Option<&Operator> {
        self.operators.iter().find(|operator| operator.name == name)
    }
}

impl Body for Batch {
    fn kind(&self) -> Kind {
        Kind::Spark
    }

    fn save(&self) -> Box<RawValue> {
        stored::to_keyed_json(Self::STORED_KEY, self)
    }

    fn number(&self) -> Option<u64> {
        Some(self.id)
    }

    fn job_name(&self) -> Option<&str> {
        self.query_name.as_deref()
    }

    fn uncut_ns(&self, stage: StageId) -> Option<u64> {
        if self.cut_phases_ms.is_empty() {
            return None;
        }
        let ms = self.cut_phases_ms.get(&stage.to_string())?;
        Some(ms.saturating_mul(MILLISECOND_NS))
    }

    /// The operators' times. They often exceed `addBatch`, so they are never stages.
    fn measures(&self) -> Vec<(StageId, u64)> {
        let mut measures = Vec::new();
        for operator in &self.operators {
            for time in OperatorTime::ALL {
                if let Some(time_ns) = operator.time_ns(time) {
                    measures.push((time.measure(&operator.name), time_ns));
                }
            }
        }
        measures
    }
}
