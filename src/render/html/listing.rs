//! The sortable tables: of jobs, of tables and of tasks.

use askama::Template;

use super::assets::records_link;
use crate::language::{Voice, message, tasks, text, units};
use crate::model::{Clock, Kind};
use crate::report::{Allowance, Job, Latency, Member, Urgency};

#[derive(Template)]
#[template(path = "listing.html")]
pub struct Listing {
    voice: Voice,
    /// What a finding and the address call it.
    name: &'static str,
    view_id: String,
    title: String,
    heading: String,
    /// Of the column of text, if there is one.
    remark_heading: Option<String>,
    /// The order that the rows are in, as a sentence.
    order: String,
    total: usize,
    rows: Vec<Row>,
}

impl askama::filters::HtmlSafe for Listing {}

#[derive(Default)]
struct Row {
    name: String,
    link: String,
    /// A word that marks it out. Empty for most.
    badge: String,
    remark: String,
    /// Its mean time for a record, without the waits. `None` where records do not wait.
    work: Option<Cell>,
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

    fn rates(rows: u64, rows_per_s: Option<f64>) -> [Self; 2] {
        let rate = rows_per_s.map(|rows_per_s| Self {
            sorts_by: rows_per_s.round() as u64,
            shown: units::rough_count(rows_per_s),
        });
        [Self::count(rows), rate.unwrap_or_default()]
    }
}

fn numbers(records: u64, errors: u64, latency: Option<Latency>, clock: Clock) -> Vec<Cell> {
    let duration = |(_, ns)| Cell {
        sorts_by: ns,
        shown: units::measured(ns, clock),
    };
    let durations = latency.map(|latency| latency.headline().map(duration));
    let mut cells = vec![Cell::count(records), Cell::count(errors)];
    cells.extend(durations.unwrap_or_default());
    cells
}

impl Listing {
    /// The jobs that have views lead to them, and the others to their records.
    pub fn of_jobs(ranked: &[&Job], view_id: &str, allowance: Allowance, voice: Voice) -> Self {
        let row = |(rank, job): (usize, &&Job)| {
            let name = text::name(&job.name);
            let Job {
                diagnosis, figures, ..
            } = job;
            let throughput = diagnosis.throughput.as_ref();
            Row {
                link: if rank < allowance.job_views {
                    format!("#job-{}", rank + 1)
                } else {
                    records_link(&[("job", &name)])
                },
                name,
                badge: match diagnosis.urgency {
                    Urgency::Failed => voice.say("label-failed"),
                    _ if job.errors() > 0 => voice.say("label-some-failed"),
                    Urgency::Troubled | Urgency::Usual => String::new(),
                },
                remark: diagnosis.verdict.headline.text(voice),
                work: None,
                rates: throughput.map(|rate| Cell::rates(rate.rows, Some(rate.rows_per_s))),
                numbers: numbers(
                    figures.outcomes.records,
                    job.errors(),
                    figures.end_to_end,
                    figures.clock,
                ),
            }
        };
        let listed = ranked.iter().take(allowance.listed_jobs);
        Self {
            voice,
            name: "jobs",
            view_id: view_id.to_owned(),
            title: voice.say("heading-jobs"),
            heading: voice.say("heading-job"),
            remark_heading: Some(voice.say("heading-verdict")),
            order: voice.say("listing-by-urgency"),
            total: ranked.len(),
            rows: listed.enumerate().map(row).collect(),
        }
    }

    fn extent(&self) -> String {
        let all = units::count(self.total as u64);
        let extent = if self.rows.len() < self.total {
            let shown = units::count(self.rows.len() as u64);
            message!("listing-cut", shown = shown, all = all)
        } else {
            message!("listing-whole", all = all)
        };
        extent.text(self.voice)
    }

    fn has_work(&self) -> bool {
        self.rows.iter().any(|row| row.work.is_some())
    }

    fn has_rates(&self) -> bool {
        self.rows.iter().any(|row| row.rates.is_some())
    }
}

/// Makes the lists of one job. The script adds that job to each link.
pub struct Members<'a> {
    pub job: &'a Job,
    pub view_id: &'a str,
    pub kind: Kind,
    /// In each list.
    pub most_rows: usize,
    pub voice: Voice,
}

impl Members<'_> {
    pub fn listings(&self) -> Vec<Listing> {
        if !self.job.figures.has_records() {
            return Vec::new();
        }
        let tables = (!self.kind.has_queries()).then(|| self.tables());
        let tasks = self.kind.is_rows().then(|| self.tasks());
        tables.into_iter().chain(tasks).collect()
    }

    fn tables(&self) -> Listing {
        let throughput = self.job.diagnosis.throughput.as_ref();
        let tables = self.blamed_first(&self.job.tables, |table| &table.figures);
        let rows = tables.into_iter().map(|table| {
            let name = text::name(&table.name);
            let rate = throughput.and_then(|throughput| throughput.of_table(&table.name));
            Row {
                link: records_link(&[("table", &name)]),
                name,
                rates: rate.map(|(rows, rows_per_s)| Cell::rates(rows, rows_per_s)),
                ..self.row(&table.figures)
            }
        });
        Listing {
            title: self.voice.say("heading-tables"),
            heading: self.voice.say("heading-table"),
            ..self.listing("tables", rows.collect(), self.job.tables.len())
        }
    }

    fn tasks(&self) -> Listing {
        let throughput = self.job.diagnosis.throughput.as_ref();
        let listed = self.blamed_first(&self.job.tasks, |task| &task.figures);
        let rows = listed.into_iter().map(|task| {
            let details = tasks::details(task.id, task.worker.as_deref());
            let rate = throughput.and_then(|throughput| throughput.of_sink(task.id));
            Row {
                link: records_link(&[("task", &task.id.to_string())]),
                name: tasks::name(task.id).text(self.voice),
                remark: details
                    .map(|details| details.text(self.voice))
                    .unwrap_or_default(),
                rates: rate.map(|(rows, rows_per_s)| Cell::rates(rows, rows_per_s)),
                ..self.row(&task.figures)
            }
        });
        Listing {
            title: self.voice.say("heading-sink-tasks"),
            heading: self.voice.say("heading-task"),
            remark_heading: Some(self.voice.say("heading-meaning")),
            ..self.listing("tasks", rows.collect(), self.job.tasks.len())
        }
    }

    /// As many as there is room for.
    fn blamed_first<'m, T>(&self, members: &'m [T], figures: fn(&T) -> &Member) -> Vec<&'m T> {
        let mut listed = Vec::from_iter(members);
        listed.sort_by_key(|member| !figures(member).is_blamed);
        listed.truncate(self.most_rows);
        listed
    }

    /// With only its figures.
    fn row(&self, member: &Member) -> Row {
        let clock = self.job.figures.clock;
        let outcomes = member.outcomes;
        Row {
            badge: if member.is_blamed {
                self.voice.say("label-culprit")
            } else {
                String::new()
            },
            work: self.kind.is_rows().then(|| Cell {
                sorts_by: member.work_ns as u64,
                shown: units::mean(member.work_ns, clock),
            }),
            numbers: numbers(outcomes.records, outcomes.errors(), member.latency, clock),
            ..Row::default()
        }
    }

    /// With no headings yet.
    fn listing(&self, name: &'static str, rows: Vec<Row>, total: usize) -> Listing {
        let has_culprit = rows.iter().any(|row| !row.badge.is_empty());
        Listing {
            voice: self.voice,
            name,
            view_id: self.view_id.to_owned(),
            title: String::new(),
            heading: String::new(),
            remark_heading: None,
            order: if has_culprit {
                self.voice.say("listing-culprit-first")
            } else {
                self.voice.say("listing-by-tail")
            },
            total,
            rows,
        }
    }
}
