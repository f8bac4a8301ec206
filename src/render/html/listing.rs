//! The sortable tables: of jobs, of tables and of tasks.

use askama::Template;

use super::assets::records_link;
use crate::language::{Voice, message, tasks, text, units};
use crate::model::Clock;
use crate::report::{Allowance, Job, Latency, Outcomes};

#[derive(Template)]
#[template(path = "listing.html")]
pub struct Listing {
    voice: Voice,
    title: String,
    heading: String,
    /// Of the column of text, if there is one.
    remark_heading: Option<String>,
    total: usize,
    rows: Vec<Row>,
}

impl askama::filters::HtmlSafe for Listing {}

struct Row {
    name: String,
    link: String,
    remark: String,
    /// Rows, and rows a second, where those are known.
    rates: Option<[Cell; 2]>,
    numbers: Vec<Cell>,
}

#[derive(Default)]
struct Cell {
    sorts_by: u64,
    shown: String,
}

impl Cell {
    fn count(count: u64) -> Self {
        Self {
            sorts_by: count,
            shown: units::count(count),
        }
    }

    fn rate(rows_per_s: f64) -> Self {
        Self {
            sorts_by: rows_per_s.round() as u64,
            shown: units::rough_count(rows_per_s),
        }
    }
}

fn numbers(outcomes: &Outcomes, latency: Option<Latency>, clock: Clock) -> Vec<Cell> {
    let duration = |(_, ns)| Cell {
        sorts_by: ns,
        shown: units::measured(ns, clock),
    };
    let mut cells = vec![
        Cell::count(outcomes.records),
        Cell::count(outcomes.errors()),
    ];
    cells.extend(
        latency
            .map(|latency| latency.headline().map(duration))
            .unwrap_or_default(),
    );
    cells
}

impl Listing {
    /// The jobs that have views lead to them, and the others to their records.
    pub fn of_jobs(ranked: &[&Job], allowance: Allowance, voice: Voice) -> Self {
        let rows = ranked
            .iter()
            .take(allowance.listed_jobs)
            .enumerate()
            .map(|(rank, job)| {
                let name = text::name(&job.name);
                let has_view = rank < allowance.job_views;
                let throughput = job.diagnosis.throughput.as_ref();
                Row {
                    link: if has_view {
                        format!("#job-{}", rank + 1)
                    } else {
                        records_link(&[("job", &name)])
                    },
                    name,
                    remark: job.diagnosis.verdict.headline.text(voice),
                    rates: throughput.map(|throughput| {
                        [
                            Cell::count(throughput.rows),
                            Cell::rate(throughput.rows_per_s),
                        ]
                    }),
                    numbers: numbers(
                        &job.figures.outcomes,
                        job.figures.end_to_end,
                        job.figures.clock,
                    ),
                }
            });
        Self {
            voice,
            title: voice.say("heading-jobs"),
            heading: voice.say("heading-job"),
            remark_heading: Some(voice.say("heading-verdict")),
            total: ranked.len(),
            rows: rows.collect(),
        }
    }

    /// The script adds to each link the job of the view that it is in.
    pub fn of_tables(job: &Job, most: usize, voice: Voice) -> Self {
        let rows = job.tables.iter().take(most).map(|table| {
            let name = text::name(&table.name);
            let rate = job
                .diagnosis
                .throughput
                .as_ref()
                .and_then(|throughput| throughput.table(&table.name));
            Row {
                link: records_link(&[("table", &name)]),
                name,
                remark: String::new(),
                rates: rate.map(|rate| {
                    [
                        Cell::count(rate.rows),
                        rate.rows_per_s.map(Cell::rate).unwrap_or_default(),
                    ]
                }),
                numbers: numbers(&table.outcomes, table.latency, job.figures.clock),
            }
        });
        Self {
            voice,
            title: voice.say("heading-tables"),
            heading: voice.say("heading-table"),
            remark_heading: None,
            total: job.tables.len(),
            rows: rows.collect(),
        }
    }

    pub fn of_tasks(job: &Job, most: usize, voice: Voice) -> Self {
        let rows = job.tasks.iter().take(most).map(|task| {
            let name = task.id.to_string();
            let details = tasks::details(task.id, task.worker.as_deref());
            Row {
                link: records_link(&[("task", &name)]),
                name,
                remark: details
                    .map(|details| details.text(voice))
                    .unwrap_or_default(),
                rates: None,
                numbers: numbers(&task.outcomes, task.latency, job.figures.clock),
            }
        });
        Self {
            voice,
            title: voice.say("heading-sink-tasks"),
            heading: voice.say("heading-task"),
            remark_heading: Some(voice.say("heading-meaning")),
            total: job.tasks.len(),
            rows: rows.collect(),
        }
    }

    fn caption(&self) -> String {
        let all = units::count(self.total as u64);
        let caption = if self.rows.len() < self.total {
            message!(
                "listing-cut",
                shown = units::count(self.rows.len() as u64),
                all = all
            )
        } else {
            message!("listing-whole", all = all)
        };
        caption.text(self.voice)
    }

    fn has_rates(&self) -> bool {
        self.rows.iter().any(|row| row.rates.is_some())
    }
}
