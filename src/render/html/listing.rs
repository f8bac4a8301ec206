//! The sortable tables: of jobs, of tables and of tasks.

use askama::Template;

use super::assets::records_link;
use crate::analysis::{GroupFigures, Job, Latency};
use crate::language::message;
use crate::model::{Clock, Kind};
use crate::render::words::{self, Lang, Terms, say};
use crate::render::{text, units};
use crate::summary::Outcomes;

#[derive(Template)]
#[template(path = "listing.html")]
pub struct Listing {
    lang: Lang,
    terms: Terms,
    title: String,
    heading: String,
    /// Of the column of text, if there is one.
    remark_heading: &'static str,
    /// Of the columns of rows and rows a second, where those are known.
    rate_headings: Vec<String>,
    caption: String,
    rows: Vec<Row>,
}

struct Row {
    name: String,
    link: String,
    remark: String,
    /// Each with the value that it sorts by.
    numbers: Vec<(u64, String)>,
}

/// The most tables, and the most tasks, that each job can list so that they all list no more than `total`.
pub fn rows_for_each(jobs: &[&Job<'_>], total: usize) -> usize {
    let listed = |most: usize| {
        jobs.iter()
            .map(|job| job.tables.len().min(most) + job.tasks.len().min(most))
            .sum::<usize>()
    };
    Vec::from_iter(1..=total)
        .partition_point(|&most| listed(most) <= total)
        .max(1)
}

fn numbers(outcomes: &Outcomes, latency: Option<Latency>, clock: Clock) -> Vec<(u64, String)> {
    let counts = [outcomes.records, outcomes.errors()].map(|count| (count, units::count(count)));
    let durations = latency
        .map(|it| {
            it.headline()
                .map(|(_, ns)| (ns, units::measured(ns, clock)))
        })
        .unwrap_or_default();
    counts.into_iter().chain(durations).collect()
}

impl Listing {
    fn new(
        terms: Terms,
        [title, heading]: [String; 2],
        remark_heading: &'static str,
        total: usize,
        rows: Vec<Row>,
    ) -> Self {
        let lang = terms.lang;
        let (shown, all) = (units::count(rows.len() as u64), units::count(total as u64));
        let caption = match rows.len() < total {
            true => say!(
                lang,
                "The {shown} of {all} with the highest p99. The JSON output has them all.",
                "共 {all} 个，此处列出 p99 最高的 {shown} 个。JSON 输出包含全部。"
            ),
            false if terms.kind == Kind::Spark => {
                say!(
                    lang,
                    "{all} in all, those with findings first.",
                    "共 {all} 个，有发现的排在前面。"
                )
            }
            false => say!(
                lang,
                "{all} in all, the highest p99 first.",
                "共 {all} 个，按 p99 从高到低排列。"
            ),
        };
        Self {
            lang,
            terms,
            title,
            heading,
            remark_heading,
            rate_headings: Vec::new(),
            caption,
            rows,
        }
    }

    /// Puts each row's rows and rows a second before its other figures.
    fn with_rates(mut self, rates: Vec<(Option<u64>, Option<f64>)>) -> Self {
        if rates.iter().all(|(rows, _)| rows.is_none()) {
            return self;
        }
        self.rate_headings = vec![
            message!("heading-rows").text(self.lang),
            message!("heading-rate").text(self.lang),
        ];
        for (row, (rows, rows_per_s)) in self.rows.iter_mut().zip(rates) {
            let rows = rows.map(|rows| (rows, units::count(rows)));
            let rows_per_s = rows_per_s.map(|rate| (rate.round() as u64, units::rough_count(rate)));
            row.numbers.splice(
                ..0,
                [rows.unwrap_or_default(), rows_per_s.unwrap_or_default()],
            );
        }
        self
    }

    /// The first `viewed` lead to their views, and the others to their records.
    pub fn of_jobs(ranked: &[&Job<'_>], listed: usize, viewed: usize, lang: Lang) -> Self {
        let rows = ranked.iter().take(listed).enumerate().map(|(index, job)| {
            let name = text::name(&job.name);
            let link = if index < viewed {
                format!("#job-{}", index + 1)
            } else {
                records_link(&[("job", &name)])
            };
            let numbers = numbers(&job.scope.outcomes, job.scope.end_to_end, job.scope.clock);
            Row {
                name,
                link,
                remark: words::verdict(job, lang).headline,
                numbers,
            }
        });
        let throughputs = ranked
            .iter()
            .take(listed)
            .map(|job| job.rates.throughput.as_ref());
        let terms = Terms {
            lang,
            kind: ranked[0].kind,
        };
        Self::new(
            terms,
            [terms.pick("Jobs", "作业"), terms.pick("Job", "作业")],
            lang.pick("Verdict", "结论"),
            ranked.len(),
            rows.collect(),
        )
        .with_rates(
            throughputs
                .map(|job| (job.map(|job| job.rows), job.map(|job| job.rows_per_s)))
                .collect(),
        )
    }

    pub fn of_tables(job: &Job<'_>, most: usize, lang: Lang) -> Self {
        let rows = job
            .tables
            .iter()
            .take(most)
            .map(|table| group_row(job, table, "table", text::name(table.key), String::new()));
        let terms = Terms {
            lang,
            kind: job.kind,
        };
        let rates = job
            .tables
            .iter()
            .take(most)
            .map(|table| job.rates.throughput.as_ref()?.table(table.key));
        Self::new(
            terms,
            [terms.pick("Tables", &terms.table()), terms.table()],
            "",
            job.tables.len(),
            rows.collect(),
        )
        .with_rates(
            rates
                .map(|table| {
                    (
                        table.map(|table| table.rows),
                        table.and_then(|table| table.rows_per_s),
                    )
                })
                .collect(),
        )
    }

    pub fn of_tasks(job: &Job<'_>, most: usize, lang: Lang) -> Self {
        let rows = job.tasks.iter().take(most).map(|task| {
            group_row(
                job,
                task,
                "task",
                task.key.to_string(),
                lang.task_details(*task.key, job.worker(*task.key)),
            )
        });
        let words = [
            lang.pick("Sink tasks", "写入任务"),
            lang.pick("Task", "任务"),
        ]
        .map(String::from);
        Self::new(
            Terms {
                lang,
                kind: job.kind,
            },
            words,
            lang.pick("Meaning", "含义"),
            job.tasks.len(),
            rows.collect(),
        )
    }
}

fn group_row<K>(
    job: &Job<'_>,
    figures: &GroupFigures<'_, K>,
    key: &str,
    name: String,
    remark: String,
) -> Row {
    // The script adds the job of the view that the link is in.
    let link = records_link(&[(key, &name)]);
    Row {
        name,
        link,
        remark,
        numbers: numbers(&figures.group.outcomes, figures.latency, job.scope.clock),
    }
}

impl askama::filters::HtmlSafe for Listing {}
