//! The dimensions of StainTrace.

use serde_json::{Value, json};
use staintrace_simulator::{Stamp, trace_id};

use super::{Dimension, Lines, START_MS, attribute, nanoseconds, request, some_ms};

pub const DIMENSIONS: &[Dimension] = &[
    Dimension::new("rows", 10_000, |rows| each(rows, |_| Row::USUAL)),
    Dimension::new("jobs", 200, |jobs| {
        each(40 * jobs, |number| Row {
            job: number / 40,
            ..Row::USUAL
        })
    }),
    Dimension::new("tables", 1_000, |tables| {
        each(10 * tables, |number| Row {
            table: number / 10,
            ..Row::USUAL
        })
    }),
    Dimension::new("tasks", 500, |tasks| {
        each(20 * tasks, move |number| Row {
            task: number % tasks,
            ..Row::USUAL
        })
    }),
    Dimension::new("queues-in-a-row", 200, |queues| {
        each(20, move |_| Row {
            queues,
            ..Row::USUAL
        })
    }),
    Dimension::new("stamp-names", 500, |names| {
        each(10 * names, move |number| Row {
            own_stamp: Some(number % names),
            ..Row::USUAL
        })
    }),
];

struct Row {
    job: u64,
    table: u64,
    task: u64,
    queues: u64,
    own_stamp: Option<u64>,
}

fn each(rows: u64, row: impl Fn(u64) -> Row + 'static) -> Lines {
    Box::new((0..rows).map(move |number| row(number).line(number)))
}

impl Row {
    const USUAL: Self = Self {
        job: 0,
        table: 0,
        task: 0,
        queues: 1,
        own_stamp: None,
    };

    fn line(&self, number: u64) -> Value {
        let mut names = vec!["SOURCE_EMIT".to_owned()];
        names.extend(self.own_stamp.map(|own| format!("STEP_{own}")));
        names.extend((0..self.queues).flat_map(|_| ["QUEUE_IN", "QUEUE_OUT"].map(String::from)));
        names.push("SINK_WRITE_DONE".to_owned());
        let mut ms = number * 100;
        let emit = Stamp {
            code: 1,
            task: self.task as i64,
            time_ns: (START_MS + ms) * 1_000_000,
        };
        let events = names.iter().map(|name| {
            let time = nanoseconds(ms);
            ms += some_ms(ms);
            json!({"name": name, "timeUnixNano": time, "attributes": [attribute("seatunnel.task_id", self.task)]})
        });
        let span = json!({
            "traceId": format!("{:032x}", trace_id(emit, number + 1)),
            "events": Value::from_iter(events),
            "attributes": [attribute("seatunnel.table_id", self.table), attribute("seatunnel.sink_task_id", self.task)],
        });
        request(attribute("seatunnel.job_id", self.job), vec![span])
    }
}
