//! What feeds what: datasets, their columns, and the jobs between them. The names of the fields are keys of saved
//! summaries.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Alias, Merge};

const MOST_UNTIMED: usize = 1_000;

/// A dataset or a job. Two with one name and different namespaces are different.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name {
    pub name: Arc<str>,
    pub namespace: Arc<str>,
}

impl Name {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self {
            name: name.into(),
            namespace: namespace.into(),
        }
    }

    pub fn qualified(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }

    /// In lower case. All the names that [`Self::closest`] can match share it, so it serves to index them.
    pub fn last_part(name: &str) -> String {
        name.rsplit('.').next().unwrap_or(name).to_lowercase()
    }

    /// The names that `written` can stand for: those equal to it, or failing that in another case, or failing that with
    /// more or fewer qualifiers.
    pub fn closest<'a>(written: &str, known: impl IntoIterator<Item = &'a Self>) -> Vec<&'a Self> {
        let distance = |name: &str| staintrace_sql::name_distance(written, name);
        let mut found: Vec<_> = known
            .into_iter()
            .filter_map(|name| Some((distance(&name.name)?, name)))
            .collect();
        found.sort_unstable();
        found.dedup();
        let least = found.first().map(|&(distance, _)| distance);
        found
            .into_iter()
            .take_while(|&(distance, _)| Some(distance) == least)
            .map(|(_, name)| name)
            .collect()
    }
}

/// How a column is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Usage {
    Identity,
    /// The producer did not say how, and nor did it for `Indirect`.
    Direct,
    Transformation,
    Aggregation,
    Join,
    Filter,
    Grouping,
    Sort,
    Window,
    Conditional,
    Indirect,
}

impl Usage {
    /// Whether the value itself is carried over, and does not just decide which rows there are.
    pub fn is_direct(self) -> bool {
        self <= Self::Aggregation
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Identity => "identity",
            Self::Direct => "direct",
            Self::Transformation => "transformation",
            Self::Aggregation => "aggregation",
            Self::Join => "join",
            Self::Filter => "filter",
            Self::Grouping => "grouping",
            Self::Sort => "sort",
            Self::Window => "window",
            Self::Conditional => "conditional",
            Self::Indirect => "indirect",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ColumnEdge {
    pub to: Name,
    /// `None` where it decides the rows, and so every column.
    pub to_column: Option<Arc<str>>,
    pub from: Name,
    pub from_column: Arc<str>,
    pub usage: Usage,
    pub job: Name,
}

impl ColumnEdge {
    pub fn between_tables(&self) -> TableEdge {
        TableEdge {
            from: self.from.clone(),
            to: self.to.clone(),
            job: self.job.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TableEdge {
    pub from: Name,
    pub to: Name,
    pub job: Name,
}

/// Whether an edge was derived from SQL and stated by no event.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Derived(pub bool);

impl Merge for Derived {
    fn merge(&mut self, other: &Self) {
        self.0 &= other.0;
    }
}

impl Default for Derived {
    fn default() -> Self {
        Self(true)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JobFacts {
    #[serde(with = "pairs")]
    pub inputs: BTreeMap<Name, Derived>,
    #[serde(with = "pairs")]
    pub outputs: BTreeMap<Name, Derived>,
    pub runs: u64,
    /// How many of the runs have a time, which the sum and the maximum are of.
    pub timed: u64,
    pub sum_ns: u64,
    pub max_ns: u64,
    pub failed: u64,
    /// The latest, with its time. Its message may be empty.
    pub failure: Option<(u64, String)>,
}

impl JobFacts {
    /// `None` where no run was timed.
    pub fn mean_ns(&self) -> Option<u64> {
        self.sum_ns.checked_div(self.timed)
    }
}

impl Merge for JobFacts {
    fn merge(&mut self, other: &Self) {
        merge_all(&mut self.inputs, &other.inputs);
        merge_all(&mut self.outputs, &other.outputs);
        self.runs.merge(&other.runs);
        self.timed.merge(&other.timed);
        self.sum_ns.merge(&other.sum_ns);
        self.max_ns = self.max_ns.max(other.max_ns);
        self.failed.merge(&other.failed);
        self.failure = self.failure.take().max(other.failure.clone());
    }
}

/// A dataset's columns in their order, where a schema or a query gives them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schema(pub Vec<Arc<str>>);

/// Tables mostly gain columns, so the longer is taken for the later.
impl Merge for Schema {
    fn merge(&mut self, other: &Self) {
        if (other.0.len(), &other.0) > (self.0.len(), &self.0) {
            self.0.clone_from(&other.0);
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct UntimedRun {
    pub time_ns: u64,
    pub job: Name,
    pub run: String,
    /// Such as `no start`.
    pub reason: String,
    pub failure: Option<String>,
    pub file: String,
    pub line: Option<u64>,
    /// From its first event to its last. Older summaries have none of these three.
    #[serde(default)]
    pub seen_for_ns: u64,
    #[serde(default)]
    pub has_end: bool,
    /// The job of the run at the top, unless that is this one.
    #[serde(default)]
    pub root: Option<Name>,
}

/// Something that no edge could be derived from, mostly in SQL.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Unresolved {
    pub job: Name,
    pub cause: String,
    pub file: String,
    pub line: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lineage {
    #[serde(with = "pairs")]
    pub jobs: BTreeMap<Name, JobFacts>,
    #[serde(with = "pairs")]
    pub datasets: BTreeMap<Name, Schema>,
    #[serde(with = "pairs")]
    pub edges: BTreeMap<TableEdge, Derived>,
    #[serde(with = "pairs")]
    pub columns: BTreeMap<ColumnEdge, Derived>,
    pub unresolved: BTreeSet<Unresolved>,
    /// The latest, and how many there are.
    pub untimed: BTreeSet<UntimedRun>,
    pub untimed_runs: u64,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub aliases: BTreeSet<Alias>,
}

impl Lineage {
    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty() && self.datasets.is_empty() && self.unresolved.is_empty()
    }

    /// The job makes the output from each of the inputs.
    pub fn link<'a>(
        &mut self,
        job: &Name,
        inputs: impl IntoIterator<Item = &'a Name> + Clone,
        output: &Name,
        derived: Derived,
    ) {
        self.attach(job, inputs.clone(), [output], derived);
        for from in inputs {
            let edge = TableEdge {
                from: from.clone(),
                to: output.clone(),
                job: job.clone(),
            };
            self.edges.entry(edge).or_default().merge(&derived);
        }
    }

    /// The job reads these and writes those, which does not yet say what feeds what.
    pub fn attach<'a, 'b>(
        &mut self,
        job: &Name,
        inputs: impl IntoIterator<Item = &'a Name>,
        outputs: impl IntoIterator<Item = &'b Name>,
        derived: Derived,
    ) {
        let facts = self.jobs.entry(job.clone()).or_default();
        let mut add = |known: &mut BTreeMap<Name, Derived>, dataset: &Name| {
            known.entry(dataset.clone()).or_default().merge(&derived);
            self.datasets.entry(dataset.clone()).or_default();
        };
        for dataset in inputs {
            add(&mut facts.inputs, dataset);
        }
        for dataset in outputs {
            add(&mut facts.outputs, dataset);
        }
    }

    pub fn list_untimed(&mut self, run: UntimedRun) {
        if self.untimed.insert(run) && self.untimed.len() > MOST_UNTIMED {
            self.untimed.pop_first();
        }
    }
}

fn merge_all<K: Ord + Clone, V: Merge + Default>(own: &mut BTreeMap<K, V>, other: &BTreeMap<K, V>) {
    for (key, value) in other {
        own.entry(key.clone()).or_default().merge(value);
    }
}

impl Merge for Lineage {
    fn merge(&mut self, other: &Self) {
        merge_all(&mut self.jobs, &other.jobs);
        merge_all(&mut self.datasets, &other.datasets);
        merge_all(&mut self.edges, &other.edges);
        merge_all(&mut self.columns, &other.columns);
        self.unresolved.extend(other.unresolved.iter().cloned());
        for run in &other.untimed {
            self.list_untimed(run.clone());
        }
        self.untimed_runs.merge(&other.untimed_runs);
        self.aliases.extend(other.aliases.iter().cloned());
        self.join_aliases();
    }
}

/// A map as a list, since the keys of a JSON object are strings.
pub mod pairs {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<K: Serialize, V: Serialize, S: Serializer>(
        map: &BTreeMap<K, V>,
        out: S,
    ) -> Result<S::Ok, S::Error> {
        out.collect_seq(map)
    }

    pub fn deserialize<'de, K, V, D>(list: D) -> Result<BTreeMap<K, V>, D::Error>
    where
        K: Deserialize<'de> + Ord,
        V: Deserialize<'de>,
        D: Deserializer<'de>,
    {
        Vec::<(K, V)>::deserialize(list).map(BTreeMap::from_iter)
    }
}
