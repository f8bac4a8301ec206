//! The kinds of record that have to be assembled: a million spans, and 100,000 OpenLineage events.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::data::dataset;
use crate::measure::{Scoreboard, compare, median_of, report};
use crate::speed::peer_seconds;

const START_NS: u64 = 1_772_438_400_000_000_000;
pub const SPANS: u64 = 1_000_000;

/// The suite `speed` has the same spans with few names.
pub fn spans(scoreboard: &mut Scoreboard) -> Result<()> {
    against_duckdb("named-spans", 3.0, scoreboard)
}

pub fn lineage(scoreboard: &mut Scoreboard) -> Result<()> {
    against_duckdb("events", 3.0, scoreboard)
}

pub fn against_duckdb(name: &str, most_times: f64, scoreboard: &mut Scoreboard) -> Result<()> {
    let input = dataset(name)?;
    scoreboard.at_most(&format!("{name}: peak, MB"), report(&input)?.peak_mb, 300.0);
    scoreboard.at_most(
        &format!("{name}: page, MB"),
        crate::data::scratch("report.html").metadata()?.len() as f64 / 1e6,
        2.0,
    );
    let query = if name == "events" { "runs" } else { "roots" };
    let seconds = compare(
        5,
        || peer_seconds(query, &input),
        || median_of(3, || Ok(report(&input)?.seconds)),
    )?;
    scoreboard.figure(&format!("{name}: seconds"), seconds.median_ours);
    scoreboard.figure(&format!("{name}: DuckDB, seconds"), seconds.median_baseline);
    scoreboard.at_most(
        &format!("{name}: times as long as DuckDB"),
        seconds.median_ratio,
        most_times,
    );
    Ok(())
}

/// A span of every trace. Its times are in a unit that each trace draws.
struct SpanShape {
    /// Its place in [`SHAPE`].
    parent: usize,
    service: usize,
    name: &'static str,
    units: Range<u64>,
}

const fn span(parent: usize, service: usize, name: &'static str, units: Range<u64>) -> SpanShape {
    SpanShape {
        parent,
        service,
        name,
        units,
    }
}

const SHAPE: [SpanShape; 8] = [
    span(0, 0, "POST /orders", 0..40),
    span(0, 0, "parse", 1..4),
    span(0, 0, "call enrich", 5..27),
    span(2, 1, "enrich", 6..26),
    span(3, 1, "lookup user", 7..24),
    span(3, 1, "lookup geo", 7..16),
    span(3, 1, "lookup price", 7..13),
    span(0, 2, "INSERT", 28..38),
];

/// Traces of eight spans, in a file for each of three services and 512 spans to a line. The queries take one of
/// `names` names.
pub fn write_spans(base: &Path, spans: u64, names: u64) -> Result<()> {
    let services = ["front", "enrich", "store"];
    let mut rng = Rng::with_seed(1);
    let mut files = services
        .map(|name| File::create(base.join(format!("{name}.jsonl"))).map(BufWriter::new))
        .into_iter()
        .collect::<Result<Vec<_>, _>>()?;
    let mut waiting: [Vec<Value>; 3] = Default::default();
    let traces = spans / SHAPE.len() as u64;
    for trace in 1..=traces {
        let trace_id = rng.u128(..);
        let ids = SHAPE.map(|_| rng.u64(1..));
        let unit_ns = (5e5 / rng.f64().max(1e-3).sqrt()) as u64;
        for (index, shape) in SHAPE.iter().enumerate() {
            let name = match services[shape.service] {
                "store" => format!("{} t{}", shape.name, rng.u64(..names)),
                _ => shape.name.to_owned(),
            };
            let trace_start_ns = START_NS + trace * 20_000_000;
            let start_ns = trace_start_ns + shape.units.start * unit_ns;
            let end_ns = trace_start_ns + shape.units.end * unit_ns + rng.u64(..unit_ns);
            let mut span = json!({
                "traceId": format!("{trace_id:032x}"),
                "spanId": format!("{:016x}", ids[index]),
                "kind": 1,
                "flags": 256,
                "status": {},
                "name": name,
                "startTimeUnixNano": start_ns.to_string(),
                "endTimeUnixNano": end_ns.to_string(),
                "attributes": [{"key": "order.id", "value": {"intValue": trace.to_string()}}],
            });
            if index > 0 {
                span["parentSpanId"] = json!(format!("{:016x}", ids[shape.parent]));
            }
            waiting[shape.service].push(span);
        }
        for service in 0..3 {
            if waiting[service].len() >= 512 || trace == traces {
                let resource = json!({"attributes": [{"key": "service.name", "value": {"stringValue": services[service]}}]});
                let spans = std::mem::take(&mut waiting[service]);
                writeln!(
                    files[service],
                    "{}",
                    json!({"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]})
                )?;
            }
        }
    }
    Ok(files.iter_mut().try_for_each(Write::flush)?)
}

/// 100 pipelines of nine steps, each run 50 times, over 1,000 datasets. Every other step has SQL in place of a facet.
pub fn write_events(base: &Path) -> Result<()> {
    let mut out = BufWriter::new(File::create(base.join("events.jsonl"))?);
    let mut rng = Rng::with_seed(1);
    let facet = |mut keys: Value| {
        keys["_producer"] = json!("https://example.org/producer/1.0");
        keys["_schemaURL"] = json!("https://openlineage.io/spec/facets/1-0-0/Facet.json");
        keys
    };
    let columns = Vec::from_iter((0..8).map(|index| format!("column_{index}")));
    for run in 0..5_000_u64 {
        let pipeline = run % 100;
        let root = uuid::Uuid::from_u128(rng.u128(..)).to_string();
        let mut at_ns = START_NS + run * 60_000_000_000;
        let dataset = |step: u64| json!({"namespace": "postgres://db", "name": format!("mart_{pipeline}.table_{step}")});
        let mut write = |mut event: Value, kind: &str, ns: u64| -> Result<()> {
            event["eventType"] = json!(kind);
            event["eventTime"] = json!(jiff::Timestamp::from_nanosecond(ns.into())?.to_string());
            event["producer"] = json!("https://example.org/producer/1.0");
            event["schemaURL"] = json!("https://openlineage.io/spec/2-0-2/OpenLineage.json");
            Ok(writeln!(out, "{event}")?)
        };
        let whole = json!({"run": {"runId": root}, "job": {"namespace": "etl", "name": format!("pipeline_{pipeline}")}});
        write(whole.clone(), "START", at_ns)?;
        for step in 0..9 {
            let input = dataset(step);
            let mut output = dataset(step + 1);
            let mut job =
                json!({"namespace": "etl", "name": format!("pipeline_{pipeline}.step_{step}")});
            output["facets"] = json!({"schema": facet(json!({"fields": Value::from_iter(columns.iter().map(|column| json!({"name": column, "type": "TEXT"})))}))});
            if step % 2 == 0 {
                let source = |column| json!({"inputFields": [{"namespace": input["namespace"], "name": input["name"], "field": column}]});
                output["facets"]["columnLineage"] = facet(
                    json!({"fields": Value::from_iter(columns.iter().map(|column| (column.clone(), source(column))))}),
                );
            } else {
                let query = format!(
                    "SELECT {} FROM table_{step} WHERE column_0 > 0",
                    columns.join(", ")
                );
                job["facets"] = json!({"sql": facet(json!({"query": query}))});
            }
            let run = json!({"runId": uuid::Uuid::from_u128(rng.u128(..)).to_string(), "facets": {"parent": facet(whole.clone())}});
            let event = json!({"run": run, "job": job, "inputs": [input], "outputs": [output]});
            write(event.clone(), "START", at_ns)?;
            at_ns += rng.u64(1_000..5_000) * 1_000_000;
            write(event, "COMPLETE", at_ns)?;
        }
        write(whole, "COMPLETE", at_ns)?;
    }
    Ok(out.flush()?)
}
