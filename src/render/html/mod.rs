//! The report: one HTML file that needs nothing else.

use std::fmt::Display;

use askama::Template;

use super::charts::{self, Svg};
use super::{text, units};
use crate::analysis::{Analysis, GroupFigures, Job, Latency, Scope};
use crate::ingest::Reading;
use crate::model::{Clock, KeptRecord};
use crate::summary::{MAX_GROUPS, Outcomes};

/// These limits keep the page under 2 MB whatever the input.
const LISTED_ROWS: usize = 100;
const SLOWEST_TIMELINES: usize = 10;
const DAMAGE_EXAMPLES: usize = 50;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    run: &'a Scope<'a>,
    reading: &'a Reading,
    jobs: u64,
    groups_capped: bool,
    charts: Option<[Svg; 3]>,
    listings: [Listing; 3],
    timelines: [(&'static str, Vec<(&'a KeptRecord, Svg)>); 2],
}

struct Listing {
    title: &'static str,
    total: usize,
    rows: Vec<Row>,
}

struct Row {
    name: String,
    job: String,
    outcomes: Outcomes,
    latency: Option<Latency>,
    clock: Clock,
}

impl Listing {
    fn new(title: &'static str, mut rows: Vec<Row>) -> Self {
        let total = rows.len();
        rows.sort_by_key(|row| std::cmp::Reverse(row.latency.map(|latency| latency.p99_ns)));
        rows.truncate(LISTED_ROWS);
        Self { title, total, rows }
    }
}

fn row(name: &dyn Display, job: &Job<'_>, outcomes: Outcomes, latency: Option<Latency>) -> Row {
    Row { name: text::name(&name.to_string()), job: text::name(job.id), outcomes, latency, clock: job.scope.clock }
}

fn group_rows<K: Display>(job: &Job<'_>, groups: &[GroupFigures<'_, K>]) -> Vec<Row> {
    groups.iter().map(|figures| row(figures.key, job, figures.group.outcomes, figures.latency)).collect()
}

fn timelines<'a>(records: &[&'a KeptRecord]) -> Vec<(&'a KeptRecord, Svg)> {
    let drawn = |record: &&'a KeptRecord| (*record, charts::timeline(&record.timeline, "The stages of one record"));
    records.iter().take(SLOWEST_TIMELINES).map(drawn).collect()
}

pub fn report(analysis: &Analysis<'_>, reading: &Reading) -> askama::Result<String> {
    let (run, jobs) = (&analysis.run, &analysis.jobs);
    let charts = run.end_to_end.map(|latency| {
        [
            charts::histogram(&run.profile.end_to_end, &latency, run.clock, "Records by end-to-end latency"),
            charts::percentile_curve(&run.profile.end_to_end, run.clock, "Latency by percentile"),
            charts::latency_over_time(run, "The median and p99 over time"),
        ]
    });
    let job_rows = jobs.iter().map(|job| row(&job.id, job, job.scope.outcomes, job.scope.end_to_end));
    let page = Page {
        run,
        reading,
        jobs: jobs.len() as u64,
        groups_capped: jobs.iter().any(|job| job.summary.tables.is_capped() || job.summary.tasks.is_capped()),
        charts,
        listings: [
            Listing::new("Job", job_rows.collect()),
            Listing::new("Table", jobs.iter().flat_map(|job| group_rows(job, &job.tables)).collect()),
            Listing::new("Task", jobs.iter().flat_map(|job| group_rows(job, &job.tasks)).collect()),
        ],
        timelines: [("Slowest records", timelines(&run.slowest)), ("Typical records", timelines(&run.typical))],
    };
    page.render()
}

const STYLE: &str = include_str!("../../../assets/report.css");
