//! The dimensions of Spark's progress.

use serde_json::{Value, json};

use super::{Dimension, Lines, some_ms, timestamp};

pub const DIMENSIONS: &[Dimension] = &[
    Dimension::new("batches", 10_000, |batches| each(batches, |_| Batch::USUAL)),
    Dimension::new("queries", 200, |queries| {
        each(20 * queries, |number| Batch {
            query: number / 20,
            ..Batch::USUAL
        })
    }),
    Dimension::new("query-runs", 2_000, |runs| {
        each(2 * runs, |number| Batch {
            run: number / 2,
            ..Batch::USUAL
        })
    }),
    Dimension::new("operators", 50, |operators| {
        each(200, move |_| Batch {
            operators,
            ..Batch::USUAL
        })
    }),
    Dimension::new("phases", 6, |phases| {
        each(2_000, move |_| Batch {
            phases,
            ..Batch::USUAL
        })
    }),
    Dimension::new("sources", 100, |sources| {
        each(500, move |_| Batch {
            sources,
            ..Batch::USUAL
        })
    }),
];

struct Batch {
    query: u64,
    run: u64,
    operators: u64,
    phases: u64,
    sources: u64,
}

fn each(batches: u64, batch: impl Fn(u64) -> Batch + 'static) -> Lines {
    Box::new((0..batches).map(move |number| batch(number).line(number)))
}

impl Batch {
    const USUAL: Self = Self {
        query: 0,
        run: 0,
        operators: 1,
        phases: 1,
        sources: 1,
    };

    fn line(&self, number: u64) -> Value {
        let mut durations = json!({"addBatch": 300 + some_ms(number), "triggerExecution": 900});
        for phase in 0..self.phases {
            durations[format!("phase{phase}")] = json!(1 + (number + phase) % 5);
        }
        let operator = |nth| json!({"operatorName": "dedupe", "numRowsTotal": number, "commitTimeMs": some_ms(number + nth)});
        json!({
            "id": format!("query-{}", self.query),
            "runId": format!("run-{}-{}", self.query, self.run),
            "batchId": number,
            "timestamp": timestamp(number * 1_000),
            "durationMs": durations,
            "stateOperators": Value::from_iter((0..self.operators).map(operator)),
            "sources": vec![json!({"numInputRows": 100, "inputRowsPerSecond": 100.0}); self.sources as usize],
        })
    }
}
