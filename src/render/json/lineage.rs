//! `lineage --json`. Scripts rely on these keys: add to them, and never rename or remove one.

use serde::Serialize;
use serde_json::{Value, json};

use super::{LatencyReport, Milliseconds};
use crate::analysis::graph::{Direction, Graph, Node, Role, Selection};
use crate::model::{Lineage, Name, timestamp};

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    edges: Vec<Edge<'a>>,
    columns: Vec<Edge<'a>>,
    indirect_columns: Vec<Edge<'a>>,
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

impl<'a> Edge<'a> {
    fn new([from, to, job]: [&'a Name; 3], columns: Option<Columns<'a>>, derived: bool) -> Self {
        Self {
            from: &from.name,
            to: &to.name,
            job: &job.name,
            columns,
            derived,
            from_namespace: &from.namespace,
            to_namespace: &to.namespace,
            job_namespace: &job.namespace,
        }
    }
}

pub fn report(
    graph: &Graph<'_>,
    selection: &Selection<'_>,
    skipped: u64,
) -> serde_json::Result<Vec<u8>> {
    let (lineage, columns_of) = (graph.lineage, graph.columns());
    let columns = |is_direct: bool| {
        let edges = selection
            .columns
            .iter()
            .filter(|it| it.usage.is_direct() == is_direct)
            .map(|&it| {
                let columns = Columns {
                    from_column: &it.from_column,
                    to_column: it.to_column.as_deref(),
                    usage: it.usage.name(),
                };
                Edge::new(
                    [&it.from, &it.to, &it.job],
                    Some(columns),
                    lineage.columns[it].0,
                )
            });
        edges.collect()
    };
    let nodes = |role| {
        selection
            .nodes
            .iter()
            .copied()
            .filter(move |&node| graph.nodes[node].role == role)
    };
    let datasets = nodes(Role::Dataset).map(|index| {
        let mut keys = node(&graph.nodes[index]);
        keys["columns"] = json!(
            columns_of
                .get(&graph.nodes[index].name)
                .unwrap_or(&Vec::new())
        );
        keys
    });
    let jobs = nodes(Role::Job).map(|index| {
        let mut keys = node(&graph.nodes[index]);
        for (key, direction) in [
            ("inputs", Direction::Upstream),
            ("outputs", Direction::Downstream),
        ] {
            let names = graph
                .datasets_beside(index, direction)
                .into_iter()
                .map(|it| &graph.nodes[it].name);
            keys[key] = json!(Vec::from_iter(names));
        }
        keys
    });
    let unresolved = lineage
        .unresolved
        .iter()
        .map(|it| json!({"job": it.job.name, "file": it.file, "line": it.line, "cause": it.cause}));
    let mut json = serde_json::to_vec_pretty(&Report {
        version: 1,
        edges: selection
            .edges
            .iter()
            .map(|&it| Edge::new([&it.from, &it.to, &it.job], None, lineage.edges[it].0))
            .collect(),
        columns: columns(true),
        indirect_columns: columns(false),
        datasets: datasets.collect(),
        jobs: jobs.collect(),
        untimed_runs: untimed_runs(lineage),
        unresolved: unresolved.collect(),
        skipped,
    })?;
    json.push(b'\n');
    Ok(json)
}

fn node(node: &Node<'_>) -> Value {
    let mut keys = json!(node.name);
    if let Some(runs) = node.runs {
        (keys["runs"], keys["failed"]) = (json!(runs.runs), json!(runs.failed));
        keys["mean_ms"] = json!(runs.sum_ns.checked_div(runs.timed).map(Milliseconds::of));
        keys["max_ms"] = json!((runs.timed > 0).then(|| Milliseconds::of(runs.max_ns)));
        keys["failure"] = json!(runs.failure.as_ref().map(|(_, message)| message));
    }
    if let Some((latency, _)) = node.rows {
        keys["end_to_end"] = json!(LatencyReport(Some(latency)));
    }
    keys
}

pub(super) fn untimed_runs(lineage: &Lineage) -> Vec<Value> {
    let runs = lineage.untimed.iter().map(|it| {
        json!({
            "job": it.job.name, "namespace": it.job.namespace, "run_id": it.run, "time": timestamp(it.time_ns).to_string(),
            "reason": it.reason, "failure": it.failure, "file": it.file, "line": it.line,
        })
    });
    runs.collect()
}
