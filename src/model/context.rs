//! What the input says beside its records. The names of the fields are keys of saved summaries.

use serde::{Deserialize, Serialize};

use super::{Kind, Lineage, Merge};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Context {
    /// Of the records. A saved summary has it in its own key.
    #[serde(skip)]
    pub kind: Kind,
    /// By query and run id.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub query_runs: Vec<QueryRun>,
    #[serde(skip_serializing_if = "Lineage::is_empty")]
    pub lineage: Lineage,
}

/// A streaming query, from one start to one stop.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct QueryRun {
    pub query: String,
    pub run: String,
    pub name: Option<String>,
    /// Spark's own event for its start was seen.
    pub has_start: bool,
    pub start_ns: Option<u64>,
    /// When its last batch ended.
    pub end_ns: Option<u64>,
    /// The first and the last id.
    pub batches: Option<(u64, u64)>,
    pub failure: Option<String>,
}

impl Merge for QueryRun {
    fn merge(&mut self, other: &Self) {
        self.name = self.name.take().max(other.name.clone());
        self.has_start |= other.has_start;
        self.start_ns = self.start_ns.into_iter().chain(other.start_ns).min();
        self.end_ns = self.end_ns.max(other.end_ns);
        if let Some((first, last)) = other.batches {
            let (own_first, own_last) = self.batches.unwrap_or((first, last));
            self.batches = Some((own_first.min(first), own_last.max(last)));
        }
        // The longest message says the most.
        let failures = self.failure.take().into_iter().chain(other.failure.clone());
        self.failure = failures.max_by_key(|message| (message.len(), message.clone()));
    }
}

impl QueryRun {
    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.query)
    }
}

impl Context {
    pub fn is_empty(&self) -> bool {
        self.query_runs.is_empty() && self.lineage.is_empty()
    }

    pub fn add_query_run(&mut self, run: &QueryRun) {
        let position = self
            .query_runs
            .binary_search_by_key(&(&run.query, &run.run), |known| (&known.query, &known.run));
        match position {
            Ok(index) => self.query_runs[index].merge(run),
            Err(index) => self.query_runs.insert(index, run.clone()),
        }
    }

    /// The earliest first.
    pub fn runs_of(&self, query: &str) -> Vec<&QueryRun> {
        let first = self.query_runs.partition_point(|run| *run.query < *query);
        let mut runs: Vec<_> = self.query_runs[first..]
            .iter()
            .take_while(|run| run.query == query)
            .collect();
        runs.sort_by_key(|run| run.start_ns.unwrap_or(u64::MAX));
        runs
    }

    /// A job's name, where that is not its id.
    pub fn name_of(&self, job: &str) -> Option<&str> {
        self.runs_of(job)
            .into_iter()
            .rev()
            .find_map(|run| run.name.as_deref())
    }
}

impl Merge for Context {
    fn merge(&mut self, other: &Self) {
        self.kind = self.kind.max(other.kind);
        self.lineage.merge(&other.lineage);
        for run in &other.query_runs {
            self.add_query_run(run);
        }
    }
}
