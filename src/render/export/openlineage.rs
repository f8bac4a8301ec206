//! A `START` and a `COMPLETE` event for each job, with the tables that it wrote and its latency.

use std::io::{self, Write};

use serde_json::{Value, json};
use uuid::Uuid;

use crate::analysis::{Job, Latency};
use crate::model::{Kind, timestamp};
use crate::render::json::LatencyReport;

const PRODUCER: &str = concat!("pkg:cargo/staintrace@", env!("CARGO_PKG_VERSION"));
const SPECIFICATION: &str = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/";

pub struct Namespaces<'a> {
    pub jobs: &'a str,
    pub datasets: &'a str,
}

fn latency_facet(base: &str, records: u64, errors: u64, latency: Option<Latency>) -> Value {
    json!({
        "_producer": PRODUCER, "_schemaURL": format!("{SPECIFICATION}{base}"),
        "records": records, "errors": errors, "end_to_end": LatencyReport(latency),
    })
}

pub fn write(jobs: &[Job<'_>], namespaces: &Namespaces<'_>, mut out: impl Write) -> io::Result<()> {
    for job in jobs {
        // From the job alone, so that a later export of more of its records updates the same run.
        let run_id = Uuid::new_v5(
            &Uuid::NAMESPACE_URL,
            json!(["staintrace", namespaces.jobs, job.id])
                .to_string()
                .as_bytes(),
        );
        let mut tables: Vec<_> = job
            .tables
            .iter()
            .filter(|it| job.kind == Kind::Staintrace && !it.key.is_empty())
            .collect();
        tables.sort_by_key(|it| it.key);
        let outputs = tables
            .iter()
            .map(|it| json!({"namespace": namespaces.datasets, "name": it.key.as_str()}));
        let mut event = json!({
            "eventType": "START",
            "eventTime": timestamp(job.scope.first_start_ns).to_string(),
            "producer": PRODUCER,
            "schemaURL": format!("{SPECIFICATION}RunEvent"),
            "run": {"runId": run_id.to_string()},
            "job": {"namespace": namespaces.jobs, "name": job.name},
            "inputs": [],
            "outputs": Vec::from_iter(outputs),
        });
        writeln!(out, "{event}")?;

        let ends_ns = job
            .summary
            .kept_records()
            .into_iter()
            .map(|it| it.timeline.start_ns() + it.latency_ns());
        let end_ns = ends_ns.fold(job.scope.last_start_ns, u64::max);
        (event["eventType"], event["eventTime"]) =
            (json!("COMPLETE"), json!(timestamp(end_ns).to_string()));
        let mut facet = latency_facet(
            "RunFacet",
            job.scope.outcomes.records,
            job.scope.outcomes.errors(),
            job.scope.end_to_end,
        );
        let stages = job.scope.ranking.stages.iter().take(100);
        facet["stages"] = stages
            .map(|it| json!({"name": it.name, "share": it.share, "latency": LatencyReport(Some(it.latency))}))
            .collect();
        facet["bottleneck"] = json!(job.limit_name());
        event["run"]["facets"] = json!({"staintrace_latency": facet});
        for (index, table) in tables.iter().enumerate() {
            let facet = latency_facet(
                "OutputDatasetFacet",
                table.group.outcomes.records,
                table.group.outcomes.errors(),
                table.latency,
            );
            event["outputs"][index]["outputFacets"] = json!({"staintrace_latency": facet});
        }
        writeln!(out, "{event}")?;
    }
    Ok(())
}
