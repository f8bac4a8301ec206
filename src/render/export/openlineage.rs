//! A `START` and a `COMPLETE` or `FAIL` event for each job, with the tables that it wrote and its latency.

use std::io::{self, Write};

use serde_json::{Value, json};
use uuid::Uuid;

use crate::model::timestamp;
use crate::report::{Job, Latency, LatencyKeys, Table, TracedRun};
use crate::summary::Outcomes;

const MOST_STAGES: usize = 100;
const PRODUCER: &str = concat!("pkg:cargo/staintrace@", env!("CARGO_PKG_VERSION"));
const SPECIFICATION: &str = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/";
const ERROR_FACET: &str = "https://openlineage.io/spec/facets/1-0-1/ErrorMessageRunFacet.json#/$defs/ErrorMessageRunFacet";

/// Whether any release wrote the line.
pub fn is_own_event(line: &str) -> bool {
    line.contains(r#""producer":"pkg:cargo/staintrace@"#)
}

pub struct Namespaces<'a> {
    pub jobs: &'a str,
    pub datasets: &'a str,
}

pub fn write(
    runs: impl IntoIterator<Item = TracedRun>,
    namespaces: &Namespaces<'_>,
    mut out: impl Write,
) -> io::Result<()> {
    for run in runs {
        let start = start_event(&run, namespaces);
        writeln!(out, "{start}")?;
        writeln!(out, "{}", end_event(start, &run))?;
    }
    Ok(())
}

fn start_event(run: &TracedRun, namespaces: &Namespaces<'_>) -> Value {
    // From the job alone, so that a later export of more of its records updates the same run.
    let identity = json!(["staintrace", namespaces.jobs, run.job.id]).to_string();
    let run_id = Uuid::new_v5(&Uuid::NAMESPACE_URL, identity.as_bytes());
    let outputs: Vec<Value> = outputs(&run.job)
        .iter()
        .map(|table| json!({"namespace": namespaces.datasets, "name": table.name}))
        .collect();
    json!({
        "eventType": "START",
        "eventTime": timestamp(run.job.figures.first_start_ns).to_string(),
        "producer": PRODUCER,
        "schemaURL": format!("{SPECIFICATION}RunEvent"),
        "run": {"runId": run_id.to_string()},
        "job": {"namespace": namespaces.jobs, "name": run.job.name},
        "inputs": [],
        "outputs": outputs,
    })
}

/// The same event, at the end and with the figures.
fn end_event(mut event: Value, run: &TracedRun) -> Value {
    event["eventType"] = json!("COMPLETE");
    event["eventTime"] = json!(timestamp(run.end_ns).to_string());
    event["run"]["facets"] = json!({"staintrace_latency": run_facet(&run.job)});
    if let Some(error) = &run.failure {
        event["eventType"] = json!("FAIL");
        event["run"]["facets"]["errorMessage"] = json!({
            "_producer": PRODUCER,
            "_schemaURL": ERROR_FACET,
            "message": error,
            "programmingLanguage": "unknown",
        });
    }
    for (index, table) in outputs(&run.job).iter().enumerate() {
        let facet = latency_facet(
            "OutputDatasetFacet",
            &table.figures.outcomes,
            table.figures.latency,
        );
        event["outputs"][index]["outputFacets"] = json!({"staintrace_latency": facet});
    }
    event
}

/// By name. As in the graph, it is tasks that write tables: the groups of a job without tasks are not datasets.
fn outputs(job: &Job) -> Vec<&Table> {
    let mut tables = Vec::from_iter(&job.tables);
    tables.retain(|table| !table.name.is_empty() && !job.tasks.is_empty());
    tables.sort_by_key(|table| &table.name);
    tables
}

fn run_facet(job: &Job) -> Value {
    let stages = job.figures.stages.iter().take(MOST_STAGES).map(|stage| {
        let latency = LatencyKeys(Some(stage.figures.latency));
        json!({"name": stage.figures.name, "share": stage.figures.share, "latency": latency})
    });
    let mut facet = latency_facet("RunFacet", &job.figures.outcomes, job.figures.end_to_end);
    facet["stages"] = stages.collect();
    facet["bottleneck"] = json!(job.diagnosis.verdict.component);
    facet
}

fn latency_facet(schema: &str, outcomes: &Outcomes, latency: Option<Latency>) -> Value {
    json!({
        "_producer": PRODUCER,
        "_schemaURL": format!("{SPECIFICATION}{schema}"),
        "records": outcomes.records,
        "errors": outcomes.errors(),
        "end_to_end": LatencyKeys(latency),
    })
}
