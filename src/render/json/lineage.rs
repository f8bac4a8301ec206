//! `lineage --json`. Scripts rely on these keys: add to them, and never rename or remove one.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::model::timestamp;
use crate::report::lineage::{
    Catalog, CatalogDataset, CatalogJob, ColumnLink, Node, TableLink, Unresolved, UntimedRun,
};
use crate::report::{LatencyKeys, Milliseconds};

/// `skipped` is how many damaged values the input had.
pub fn report(catalog: &Catalog, skipped: u64) -> serde_json::Result<Vec<u8>> {
    let report = Report {
        version: 1,
        edges: &catalog.table_links,
        columns: &catalog.column_links,
        indirect_columns: &catalog.column_links,
        datasets: catalog.datasets.iter().map(dataset).collect(),
        jobs: catalog.jobs.iter().map(job).collect(),
        untimed_runs: untimed_runs(&catalog.untimed_runs),
        unresolved: catalog.unresolved.iter().map(unresolved).collect(),
        skipped,
    };
    let mut json = serde_json::to_vec_pretty(&report)?;
    json.push(b'\n');
    Ok(json)
}

/// The edges are by far the most of it, so they are written straight from the catalog.
#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    #[serde(serialize_with = "table_edges")]
    edges: &'a [TableLink],
    #[serde(serialize_with = "direct_edges")]
    columns: &'a [ColumnLink],
    #[serde(serialize_with = "indirect_edges")]
    indirect_columns: &'a [ColumnLink],
    datasets: Vec<Value>,
    jobs: Vec<Value>,
    untimed_runs: Vec<Value>,
    unresolved: Vec<Value>,
    skipped: u64,
}

#[derive(Serialize)]
struct Edge<'a> {
    from: &'a str,
    to: &'a str,
    job: &'a str,
    #[serde(flatten)]
    columns: Option<Columns<'a>>,
    derived: bool,
    from_namespace: &'a str,
    to_namespace: &'a str,
    job_namespace: &'a str,
}

#[derive(Serialize)]
struct Columns<'a> {
    from_column: &'a str,
    to_column: Option<&'a str>,
    #[serde(rename = "use")]
    usage: &'static str,
}

fn table_edges<S: Serializer>(links: &[TableLink], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(links.iter().map(table_edge))
}

fn direct_edges<S: Serializer>(links: &[ColumnLink], out: S) -> Result<S::Ok, S::Error> {
    let direct = links.iter().filter(|link| link.edge.usage.is_direct());
    out.collect_seq(direct.map(column_edge))
}

fn indirect_edges<S: Serializer>(links: &[ColumnLink], out: S) -> Result<S::Ok, S::Error> {
    let indirect = links.iter().filter(|link| !link.edge.usage.is_direct());
    out.collect_seq(indirect.map(column_edge))
}

fn table_edge(link: &TableLink) -> Edge<'_> {
    let edge = &link.edge;
    Edge {
        from: &edge.from.name,
        to: &edge.to.name,
        job: &edge.job.name,
        columns: None,
        derived: link.is_derived,
        from_namespace: &edge.from.namespace,
        to_namespace: &edge.to.namespace,
        job_namespace: &edge.job.namespace,
    }
}

fn column_edge(link: &ColumnLink) -> Edge<'_> {
    let edge = &link.edge;
    Edge {
        from: &edge.from.name,
        to: &edge.to.name,
        job: &edge.job.name,
        columns: Some(Columns {
            from_column: &edge.from_column,
            to_column: edge.to_column.as_deref(),
            usage: edge.usage.name(),
        }),
        derived: link.is_derived,
        from_namespace: &edge.from.namespace,
        to_namespace: &edge.to.namespace,
        job_namespace: &edge.job.namespace,
    }
}

fn dataset(dataset: &CatalogDataset) -> Value {
    let mut keys = node(&dataset.node);
    keys["columns"] = json!(dataset.columns);
    keys
}

fn job(job: &CatalogJob) -> Value {
    let mut keys = node(&job.node);
    keys["inputs"] = json!(job.inputs);
    keys["outputs"] = json!(job.outputs);
    keys
}

fn node(node: &Node) -> Value {
    let mut keys = json!(node.name);
    if let Some(runs) = &node.runs {
        keys["runs"] = json!(runs.count);
        keys["failed"] = json!(runs.failed);
        keys["mean_ms"] = json!(runs.times.map(|times| Milliseconds::of(times.mean_ns)));
        keys["max_ms"] = json!(runs.times.map(|times| Milliseconds::of(times.max_ns)));
        keys["failure"] = json!(runs.failure);
    }
    if let Some(rows) = node.rows {
        keys["end_to_end"] = json!(LatencyKeys(Some(rows.latency)));
    }
    keys
}

fn unresolved(part: &Unresolved) -> Value {
    json!({"job": part.job.name, "file": part.file, "line": part.line, "cause": part.cause})
}

pub(super) fn untimed_runs(runs: &[UntimedRun]) -> Vec<Value> {
    let keys = |run: &UntimedRun| {
        json!({
            "job": run.job.name,
            "namespace": run.job.namespace,
            "run_id": run.run,
            "time": timestamp(run.time_ns).to_string(),
            "reason": run.reason,
            "failure": run.failure,
            "file": run.file,
            "line": run.line,
        })
    };
    runs.iter().map(keys).collect()
}
