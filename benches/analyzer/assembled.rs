//! The kinds of record that have to be assembled: a million spans, and 100,000 OpenLineage events.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::data::dataset;
use crate::measure::{Scoreboard, median, median_of, report};
use crate::speed::peer_seconds;

const START_NS: u64 = 1_772_438_400_000_000_000;

pub fn spans(scoreboard: &mut Scoreboard) -> Result<()> {
    against_duckdb("spans", 1.0, scoreboard)?;
    against_duckdb("named-spans", 3.0, scoreboard)
}

pub fn lineage(scoreboard: &mut Scoreboard) -> Result<()> {
    against_duckdb("events", 3.0, scoreboard)
}

fn against_duckdb(name: &str, most_times: f64, scoreboard: &mut Scoreboard) -> Result<()> {
    let input = dataset(name)?;
    scoreboard.at_most(&format!("{name}: peak, MB"), report(&input)?.peak_mb, 300.0);
    scoreboard.at_most(
        &format!("{name}: page, MB"),
        crate::data::scratch("report.html").metadata()?.len() as f64 / 1e6,
        2.0,
    );
    let query = if name == "events" { "runs" } else { "roots" };
    let pairs = (0..5)
        .map(|_| {
            Ok((
                peer_seconds(query, &input)?,
                median_of(3, || Ok(report(&input)?.seconds))?,
            ))
        })
        .collect::<Result<Vec<_>>>()?;
    scoreboard.figure(
        &format!("{name}: seconds"),
        median(pairs.iter().map(|pair| pair.1).collect()),
    );
    let ratio = median(pairs.iter().map(|(theirs, ours)| ours / theirs).collect());
    scoreboard.at_most(
        &format!("{name}: times as long as DuckDB"),
        ratio,
        most_times,
    );
    Ok(())
}

/// 125,000 traces of eight spans, in a file for each of three services and 512 spans to a line. The queries take one of
/// `names` names.
pub fn write_spans(base: &Path, names: u64) -> Result<()> {
    // Each span's parent, service, name, start and length.
    const SHAPE: [(usize, usize, &str, u64, u64); 8] = [
        (0, 0, "POST /orders", 0, 40),
        (0, 0, "parse", 1, 3),
        (0, 0, "call enrich", 5, 22),
        (2, 1, "enrich", 6, 20),
        (3, 1, "lookup user", 7, 17),
        (3, 1, "lookup geo", 7, 9),
        (3, 1, "lookup price", 7, 6),
        (0, 2, "INSERT", 28, 10),
    ];
    let (services, mut rng) = (["front", "enrich", "store"], Rng::with_seed(1));
    let mut files = services
        .map(|name| File::create(base.join(format!("{name}.jsonl"))).map(BufWriter::new))
        .into_iter()
        .collect::<Result<Vec<_>, _>>()?;
    let (mut waiting, traces): ([Vec<Value>; 3], _) = (Default::default(), 125_000);
    for trace in 1..=traces {
        let (trace_id, ids, unit_ns) = (
            rng.u128(..),
            [(); 8].map(|()| rng.u64(1..)),
            (5e5 / rng.f64().max(1e-3).sqrt()) as u64,
        );
        for (index, (parent, service, name, start, length)) in SHAPE.into_iter().enumerate() {
            let start_ns = START_NS + trace * 20_000_000 + start * unit_ns;
            let mut span = json!({
                "traceId": format!("{trace_id:032x}"), "spanId": format!("{:016x}", ids[index]), "kind": 1, "flags": 256, "status": {},
                "name": if service == 2 { format!("{name} t{}", rng.u64(..names)) } else { name.to_owned() },
                "startTimeUnixNano": start_ns.to_string(), "endTimeUnixNano": (start_ns + length * unit_ns + rng.u64(..unit_ns)).to_string(),
                "attributes": [{"key": "order.id", "value": {"intValue": trace.to_string()}}],
            });
            if index > 0 {
                span["parentSpanId"] = json!(format!("{:016x}", ids[parent]));
            }
            waiting[service].push(span);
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
    let (mut out, mut rng) = (
        BufWriter::new(File::create(base.join("events.jsonl"))?),
        Rng::with_seed(1),
    );
    let facet = |mut keys: Value| {
        (keys["_producer"], keys["_schemaURL"]) = (
            json!("https://example.org/producer/1.0"),
            json!("https://openlineage.io/spec/facets/1-0-0/Facet.json"),
        );
        keys
    };
    let columns = Vec::from_iter((0..8).map(|index| format!("column_{index}")));
    for run in 0..5_000_u64 {
        let (pipeline, root, mut at_ns) = (
            run % 100,
            uuid::Uuid::from_u128(rng.u128(..)).to_string(),
            START_NS + run * 60_000_000_000,
        );
        let dataset = |step: u64| json!({"namespace": "postgres://db", "name": format!("mart_{pipeline}.table_{step}")});
        let mut write = |mut event: Value, kind: &str, ns: u64| -> Result<()> {
            (event["eventType"], event["eventTime"]) = (
                json!(kind),
                json!(jiff::Timestamp::from_nanosecond(ns.into())?.to_string()),
            );
            (event["producer"], event["schemaURL"]) = (
                json!("https://example.org/producer/1.0"),
                json!("https://openlineage.io/spec/2-0-2/OpenLineage.json"),
            );
            Ok(writeln!(out, "{event}")?)
        };
        let whole = json!({"run": {"runId": root}, "job": {"namespace": "etl", "name": format!("pipeline_{pipeline}")}});
        write(whole.clone(), "START", at_ns)?;
        for step in 0..9 {
            let (input, mut output) = (dataset(step), dataset(step + 1));
            let mut job =
                json!({"namespace": "etl", "name": format!("pipeline_{pipeline}.step_{step}")});
            output["facets"] = json!({"schema": facet(json!({"fields": Value::from_iter(columns.iter().map(|it| json!({"name": it, "type": "TEXT"})))}))});
            if step % 2 == 0 {
                let source = |column| json!({"inputFields": [{"namespace": input["namespace"], "name": input["name"], "field": column}]});
                output["facets"]["columnLineage"] = facet(
                    json!({"fields": Value::from_iter(columns.iter().map(|it| (it.clone(), source(it))))}),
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
