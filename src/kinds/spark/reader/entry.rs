//! Spark's JSON: a progress report, bare or in a listener event, or an event of a query's life.

use serde::Deserialize;

use crate::formats::{Entries, List, Scalar};

#[derive(Default, Deserialize)]
#[serde(
    rename_all = "camelCase",
    default,
    expecting = "a Spark progress report or event"
)]
pub struct Entry<'a> {
    #[serde(borrow, rename = "Event")]
    pub event: Scalar<'a>,
    pub progress: Option<Box<Entry<'a>>>,
    pub id: Scalar<'a>,
    pub run_id: Scalar<'a>,
    pub name: Scalar<'a>,
    pub timestamp: Scalar<'a>,
    pub exception: Scalar<'a>,
    pub batch_id: Scalar<'a>,
    pub duration_ms: Option<Entries<'a, Scalar<'a>>>,
    pub num_input_rows: Scalar<'a>,
    pub input_rows_per_second: Scalar<'a>,
    pub processed_rows_per_second: Scalar<'a>,
    pub sources: List<Source<'a>>,
    pub state_operators: List<StateOperator<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "a source's progress")]
pub struct Source<'a> {
    #[serde(borrow)]
    pub num_input_rows: Scalar<'a>,
    pub input_rows_per_second: Scalar<'a>,
    pub processed_rows_per_second: Scalar<'a>,
    pub metrics: Option<SourceMetrics<'a>>,
}

/// What Kafka's source and Delta's say of the input that they have not read yet.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "a source's metrics")]
pub struct SourceMetrics<'a> {
    #[serde(borrow)]
    pub max_offsets_behind_latest: Scalar<'a>,
    pub num_files_outstanding: Scalar<'a>,
}

#[derive(Default, Deserialize)]
#[serde(
    rename_all = "camelCase",
    default,
    expecting = "a state operator's progress"
)]
pub struct StateOperator<'a> {
    #[serde(borrow)]
    pub operator_name: Scalar<'a>,
    pub num_rows_total: Scalar<'a>,
    pub num_rows_updated: Scalar<'a>,
    pub num_rows_removed: Scalar<'a>,
    pub num_rows_dropped_by_watermark: Scalar<'a>,
    pub all_updates_time_ms: Scalar<'a>,
    pub all_removals_time_ms: Scalar<'a>,
    pub commit_time_ms: Scalar<'a>,
    pub memory_used_bytes: Scalar<'a>,
    pub num_shuffle_partitions: Scalar<'a>,
    #[serde(alias = "numStateStores")]
    pub num_state_store_instances: Scalar<'a>,
}

impl Entry<'_> {
    pub fn is_from_spark(&self) -> bool {
        let is_present = |value: &Scalar<'_>| *value != Scalar::Missing;
        let is_listener_event = self
            .event
            .as_text()
            .is_some_and(|name| name.contains("SparkListener") || name.contains(".spark."));
        let wraps_report = self.progress.as_deref().is_some_and(Entry::is_from_spark);
        let is_of_a_query = is_present(&self.run_id) && is_present(&self.id);
        let is_report = self.duration_ms.is_some() && (is_of_a_query || is_present(&self.batch_id));
        let is_query_event =
            is_of_a_query && (is_present(&self.timestamp) || is_present(&self.exception));
        is_listener_event || wraps_report || is_report || is_query_event
    }
}
