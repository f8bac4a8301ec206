//! `change`, and `history --json`. Scripts rely on these keys: add to them, and never rename or remove one.

use serde_json::{Map, Value, json};

use crate::analysis::Member;
use crate::compare::{Measure, Onset};
use crate::language::Voice;
use crate::model::{MILLISECOND_NS, timestamp};
use crate::report::history::{History, PastRun, Shift};
use crate::report::{Culprit, Milliseconds, WhatChanged, rounded};

pub fn what_changed(change: &WhatChanged, voice: Voice) -> Value {
    let mut keys = json!({
        "status": change.direction.name(),
        "text": change.text().text(voice),
        "onset": change.onset.map(|onset| match onset {
            Onset::FromTheStart => "from_the_start",
            Onset::Step { .. } => "step",
            Onset::Drift => "drift",
        }),
        "new_stages": change.new_stages,
        "gone_stages": change.gone_stages,
        "runs": change.runs,
    });
    if let Some(Onset::Step { time_ns }) = change.onset {
        keys["since"] = json!(timestamp(time_ns).to_string());
    }
    add_culprit(&mut keys, &change.culprit);
    keys
}

fn add_culprit(keys: &mut Value, culprit: &Culprit) {
    keys["component"] = json!(culprit.component);
    keys["stage"] = json!(culprit.stage);
    match &culprit.member {
        Some(Member::Table(table)) => keys["table"] = json!(table),
        Some(Member::Task(task)) => keys["task"] = json!(task.to_string()),
        Some(Member::Instance(instance)) => keys["pod"] = json!(instance),
        Some(Member::Operator(operator)) => keys["operator"] = json!(operator),
        None => {}
    }
}

/// Milliseconds, rows a second, or a share.
pub fn number(measure: Measure, value: f64) -> Value {
    match measure {
        Measure::Latency(_) => json!(Milliseconds(value.round() / MILLISECOND_NS as f64)),
        Measure::Rate | Measure::Errors => json!(rounded(value)),
    }
}

pub fn history(history: &History, voice: Voice) -> serde_json::Result<Vec<u8>> {
    let mut metrics = vec![Map::new(); history.runs.len()];
    for trend in &history.trends {
        for point in &trend.points {
            metrics[point.run].insert(
                trend.measure.to_string(),
                number(trend.measure, point.value),
            );
        }
    }
    let shifts = |shifts: &[Shift]| {
        Vec::from_iter(
            shifts
                .iter()
                .map(|shift| shift_json(shift, &history.runs, voice)),
        )
    };
    let document = json!({
        "version": 1,
        "kind": history.kind,
        "text": history.headline.text(voice),
        "runs": Vec::from_iter(history.runs.iter().zip(metrics).map(|(run, metrics)| run_json(run, metrics))),
        "changes": shifts(&history.steps),
        "drifts": shifts(&history.drifts),
    });
    let mut bytes = serde_json::to_vec_pretty(&document)?;
    bytes.push(b'\n');
    Ok(bytes)
}

fn run_json(run: &PastRun, metrics: Map<String, Value>) -> Value {
    json!({
        "file": run.file,
        "label": run.label,
        "start": timestamp(run.start_ns).to_string(),
        "records": run.records,
        "odd": run.is_odd,
        "metrics": metrics,
    })
}

fn shift_json(shift: &Shift, runs: &[PastRun], voice: Voice) -> Value {
    let first = &runs[shift.runs.start];
    let mut keys = json!({
        "file": first.file,
        "label": first.label,
        "metric": shift.measure.to_string(),
        "before": number(shift.measure, shift.before),
        "after": number(shift.measure, shift.after),
        "status": if shift.is_worse { "worse" } else { "better" },
        "text": shift.text().text(voice),
    });
    if shift.runs.len() > 1 {
        keys["last_file"] = json!(runs[shift.runs.end - 1].file);
    }
    add_culprit(&mut keys, &shift.culprit);
    keys
}
