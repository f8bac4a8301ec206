//! The dimensions of OpenLineage.

use std::ops::Range;

use serde_json::{Value, json};

use super::{Dimension, Lines, some_ms, timestamp};

pub const DIMENSIONS: &[Dimension] = &[
    Dimension::new("runs", 5_000, |runs| {
        each(runs, |number| Run::of_job(0, number))
    }),
    Dimension::new("chained-jobs", 300, |jobs| {
        each(jobs, |number| Run::of_job(number, number))
    }),
    Dimension::new("steps-in-a-run", 1_000, |steps| pipeline(steps, |_| 0)),
    Dimension::new("run-depth", 500, |steps| pipeline(steps, |step| step - 1)),
    Dimension::new("inputs", 500, |inputs| {
        each(10, move |number| Run {
            inputs: 1..1 + inputs,
            outputs: 0..1,
            ..Run::of_job(0, number)
        })
    }),
    // With ten times the inputs and the outputs, it passes the limit on pairs.
    Dimension::new("inputs-by-outputs", 100, |width| {
        each(10, move |number| {
            let middle = (2 * number + 1) * width;
            Run {
                inputs: middle - width..middle,
                outputs: middle..middle + width,
                ..Run::of_job(number, number)
            }
        })
    }),
    Dimension::new("columns", 200, |columns| {
        each(10, move |number| Run {
            columns,
            ..Run::of_job(number, number)
        })
    }),
    Dimension::new("sql-statements", 50, |statements| {
        each(10, move |number| Run {
            statements,
            ..Run::of_job(number, number)
        })
    }),
];

struct Run {
    job: u64,
    parent: Option<u64>,
    time_ms: Range<u64>,
    /// The numbers of tables.
    inputs: Range<u64>,
    outputs: Range<u64>,
    /// In a facet.
    columns: u64,
    statements: u64,
}

fn each(runs: u64, run: impl Fn(u64) -> Run + 'static) -> Lines {
    Box::new((0..runs).flat_map(move |number| run(number).events(number)))
}

/// One root run, and steps that follow one another.
fn pipeline(steps: u64, parent_of: fn(u64) -> u64) -> Lines {
    each(steps + 1, move |step| match step {
        0 => Run {
            time_ms: 0..(steps + 1) * 100,
            ..Run::of_job(0, 0)
        },
        _ => Run {
            parent: Some(parent_of(step)),
            ..Run::of_job(step, step)
        },
    })
}

impl Run {
    /// It writes the table that the next job reads.
    fn of_job(job: u64, number: u64) -> Self {
        Self {
            job,
            parent: None,
            time_ms: number * 100..number * 100 + some_ms(number),
            inputs: job..job + 1,
            outputs: job + 1..job + 2,
            columns: 0,
            statements: 0,
        }
    }

    fn events(&self, number: u64) -> [Value; 2] {
        let id = |number: u64| uuid::Uuid::from_u128(u128::from(number) + 1).to_string();
        let table = |number: u64| json!({"namespace": "pg", "name": format!("table_{number}")});
        let mut start = json!({
            "eventType": "START",
            "eventTime": timestamp(self.time_ms.start),
            "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json",
            "run": {"runId": id(number)},
            "job": {"namespace": "etl", "name": format!("job_{}", self.job)},
            "inputs": Value::from_iter(self.inputs.clone().map(table)),
            "outputs": Value::from_iter(self.outputs.clone().map(table)),
        });
        if let Some(parent) = self.parent {
            start["run"]["facets"] = json!({"parent": {"run": {"runId": id(parent)}}});
        }
        for column in (0..self.columns).map(|column| format!("column_{column}")) {
            let mut source = table(self.inputs.start);
            source["field"] = json!(column);
            start["outputs"][0]["facets"]["columnLineage"]["fields"][column] =
                json!({"inputFields": [source]});
        }
        if self.statements > 0 {
            let (from, to) = (self.inputs.start, self.outputs.start);
            let statement = |nth| {
                format!("INSERT INTO table_{to} (a{nth}) SELECT b{nth} + 1 FROM table_{from};\n")
            };
            start["job"]["facets"] =
                json!({"sql": {"query": String::from_iter((0..self.statements).map(statement))}});
        }
        let mut end = start.clone();
        end["eventType"] = json!("COMPLETE");
        end["eventTime"] = json!(timestamp(self.time_ms.end));
        [start, end]
    }
}
