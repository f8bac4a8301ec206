//! One screenful and what follows it: a job, or the overview of several.

use askama::Template;

use super::Allowance;
use super::assets::records_link;
use super::figures::Charts;
use super::listing::Listing;
use super::pipeline::{self, Node};
use super::rates::Rates;
use super::streaming::Streaming;
use crate::analysis::{Analysis, Cause, Finding, Job, Pressure, Scope, StageFigures, Trouble};
use crate::kinds::seatunnel::Subject;
use crate::model::{KeptRecord, Kind, MILLISECOND_NS};
use crate::render::charts::stage_class;
use crate::render::words::{self, FindingText, Lang, Terms, VerdictText, say};
use crate::render::{text, units};

const MOST_STAGES: usize = 40;
const NOTABLE_TAIL_SHARE: f64 = 0.05;

#[derive(Template)]
#[template(path = "view.html")]
struct View {
    lang: Lang,
    terms: Terms,
    streaming: Option<Streaming>,
    job_id: String,
    id: String,
    /// Empty for the overview.
    job: String,
    has_overview: bool,
    subtitle: String,
    /// On the overview, the job whose verdict it shows.
    worst_job: String,
    verdict: VerdictText,
    tone: &'static str,
    /// Name, value and exact value.
    figures: Vec<(&'static str, String, String)>,
    nodes: Vec<Node>,
    rates: Option<Rates>,
    jobs: Option<Listing>,
    /// Already markup.
    comparison: String,
    findings: Vec<FindingCard>,
    stages: Vec<StageRow>,
    unlisted_stages: usize,
    remarks: Vec<String>,
    charts: Option<Charts>,
    lacks_room_for_charts: bool,
    groups: Vec<Listing>,
}

pub struct Share {
    pub text: String,
    /// Of its bar, in percent.
    pub width: f64,
}

impl Share {
    pub fn of(share: f64) -> Self {
        Self {
            text: units::percent(share),
            width: (share.clamp(0.0, 1.0) * 1_000.0).round() / 10.0,
        }
    }
}

struct StageRow {
    name: String,
    class: String,
    shares: Vec<Share>,
    /// Each with its exact value.
    times: Vec<(String, String)>,
}

struct FindingCard {
    said: FindingText,
    chart: Option<String>,
    records: String,
    examples: Vec<RecordLink>,
}

pub struct RecordLink {
    pub link: String,
    pub latency: String,
    pub id: String,
    pub table: String,
    pub place: String,
}

impl RecordLink {
    pub fn of(record: &KeptRecord) -> Self {
        let (id, line) = (
            record.trace_id.to_string(),
            record.origin.line().unwrap_or(0).to_string(),
        );
        Self {
            link: records_link(&[("record", &id), ("line", &line)]),
            latency: units::measured(record.latency_ns(), record.timeline.clock),
            id: format!("{:016x}", record.trace_id.0),
            table: record.timeline.batch().map_or_else(
                || text::name(&record.table),
                |batch| format!("#{}", batch.id),
            ),
            place: text::place(&record.origin),
        }
    }
}

/// The only job of a run has the run's `comparison`, and no overview.
pub fn of_job(
    job: &Job<'_>,
    index: usize,
    comparison: Option<&str>,
    has_charts: bool,
    rows: usize,
    lang: Lang,
) -> askama::Result<String> {
    let (id, scope) = (format!("job-{}", index + 1), &job.scope);
    let what_ifs = job
        .what_ifs
        .iter()
        .map(|what_if| words::what_if(what_if, scope, lang));
    let latency = scope.end_to_end.filter(|_| has_charts);
    View {
        job: text::name(&job.name),
        job_id: text::name(job.id),
        streaming: job
            .query
            .as_ref()
            .map(|query| Streaming::of(job, query, &id, has_charts, lang)),
        rates: job
            .rates
            .throughput
            .as_ref()
            .map(|throughput| Rates::of(job, throughput, &id, has_charts, lang)),
        has_overview: comparison.is_none(),
        comparison: comparison.unwrap_or_default().to_owned(),
        findings: job
            .findings
            .iter()
            .map(|finding| finding_card(finding, job, has_charts.then_some(&id), lang))
            .collect(),
        remarks: what_ifs
            .chain(job.notes.iter().map(|note| words::note(note, lang)))
            .collect(),
        charts: latency.map(|latency| {
            Charts::of(
                scope,
                &latency,
                &incidents(&[job], lang),
                &id,
                Terms {
                    lang,
                    kind: job.kind,
                },
            )
        }),
        lacks_room_for_charts: !has_charts,
        groups: match job.kind {
            _ if scope.outcomes.records == 0 => Vec::new(),
            Kind::Staintrace => vec![
                Listing::of_tables(job, rows, lang),
                Listing::of_tasks(job, rows, lang),
            ],
            Kind::Spark => Vec::new(),
            _ => vec![Listing::of_tables(job, rows, lang)],
        },
        ..View::new(
            id.clone(),
            job,
            scope,
            &scope.ranking.by_cause(|stage| job.caused_share(stage)),
            lang,
        )
    }
    .render()
}

pub fn overview(
    analysis: &Analysis<'_>,
    ranked: &[&Job<'_>],
    comparison: &str,
    allowance: Allowance,
    lang: Lang,
) -> askama::Result<String> {
    let (id, run) = ("overview", &analysis.run);
    View {
        worst_job: text::name(&ranked[0].name),
        comparison: comparison.to_owned(),
        jobs: Some(Listing::of_jobs(
            ranked,
            allowance.listed_jobs,
            allowance.job_views,
            lang,
        )),
        remarks: analysis
            .notes()
            .iter()
            .map(|note| words::note(note, lang))
            .collect(),
        charts: run.end_to_end.map(|latency| {
            Charts::of(
                run,
                &latency,
                &incidents(ranked, lang),
                id,
                Terms {
                    lang,
                    kind: analysis.kind,
                },
            )
        }),
        ..View::new(
            id.to_owned(),
            ranked[0],
            run,
            &analysis.stages_by_cause(),
            lang,
        )
    }
    .render()
}

impl View {
    /// The verdict and the diagram are those of `job`, and the figures those of `scope`.
    fn new(
        id: String,
        job: &Job<'_>,
        scope: &Scope<'_>,
        stages: &[(&StageFigures, f64)],
        lang: Lang,
    ) -> Self {
        let terms = Terms {
            lang,
            kind: job.kind,
        };
        let both = |ns| {
            (
                units::measured(ns, scope.clock),
                units::exact(ns, scope.clock),
            )
        };
        let mean = |ns| (units::mean(ns, scope.clock), units::exact_mean(ns));
        let figures = scope.end_to_end.into_iter().flat_map(|latency| {
            let [p50, p95, p99, (_, max_ns)] = latency.headline();
            let percentiles = [p50, p95, p99, (lang.pick("max", "最大"), max_ns)]
                .map(|(name, ns)| (name, both(ns)));
            percentiles.into_iter().chain([
                (lang.pick("mean", "平均"), mean(latency.mean_ns)),
                (lang.pick("min", "最小"), both(latency.min_ns)),
            ])
        });
        // A rare stage with little of all the time can be most of the tail.
        let listed = stages.iter().enumerate().filter(|(rank, (stage, _))| {
            *rank < MOST_STAGES || stage.tail_share >= NOTABLE_TAIL_SHARE
        });
        let rows = listed
            .take(2 * MOST_STAGES)
            .map(|(_, &(stage, caused))| StageRow {
                name: text::name(&stage.name),
                class: stage_class(stage.id),
                shares: [
                    Some(stage.share),
                    terms.has_rows().then_some(caused),
                    Some(stage.tail_share),
                ]
                .into_iter()
                .flatten()
                .map(Share::of)
                .collect(),
                times: [mean(stage.latency.mean_ns)]
                    .into_iter()
                    .chain(stage.latency.headline().map(|(_, ns)| both(ns)))
                    .collect(),
            });
        let (rows, when) = (
            Vec::from_iter(rows),
            units::time_range(scope.first_start_ns, scope.last_start_ns),
        );
        Self {
            lang,
            id,
            terms,
            streaming: None,
            job_id: String::new(),
            job: String::new(),
            has_overview: false,
            subtitle: match scope.outcomes.records {
                0 => words::log_only(scope, lang),
                records => format!("{} · {when}", terms.records(records)),
            },
            worst_job: String::new(),
            verdict: words::verdict(job, lang),
            tone: tone(job),
            figures: figures
                .map(|(name, (value, exact))| (name, value, exact))
                .collect(),
            nodes: if terms.has_rows() {
                pipeline::nodes(job, lang)
            } else {
                Vec::new()
            },
            rates: None,
            jobs: None,
            comparison: String::new(),
            findings: Vec::new(),
            unlisted_stages: stages.len() - rows.len(),
            stages: rows,
            remarks: Vec::new(),
            charts: None,
            lacks_room_for_charts: false,
            groups: Vec::new(),
        }
    }
}

/// Every job has a limit, so a limit alone is no cause for alarm.
fn tone(job: &Job<'_>) -> &'static str {
    if let Some(verdict) = &job.rates.verdict {
        return match job.findings.is_empty() {
            true if verdict.keeps_up => "good",
            true => "calm",
            false => "mixed",
        };
    }
    match job.verdict.pressure() {
        Pressure::Chronic => "bad",
        Pressure::None
            if (job.verdict.limit.is_none() || job.query.is_some()) && job.findings.is_empty() =>
        {
            "good"
        }
        _ => "mixed",
    }
}

fn incidents(jobs: &[&Job<'_>], lang: Lang) -> Vec<(std::ops::Range<u64>, String)> {
    let findings = jobs.iter().flat_map(|job| &job.findings);
    let incidents = findings.filter_map(|finding| {
        let time_ns = finding.cause.incident_ns()?;
        let stage = text::clipped(&finding.stage?.to_string(), 20);
        Some((
            time_ns.clone(),
            say!(lang, "incident in {stage}", "{stage} 突发事件"),
        ))
    });
    let mut incidents: Vec<_> = incidents.take(20).collect();
    incidents.sort_by_key(|(time_ns, _)| time_ns.start);
    incidents
}

/// `charts` is the id of the view, if it has any.
fn finding_card(
    finding: &Finding<'_>,
    job: &Job<'_>,
    charts: Option<&String>,
    lang: Lang,
) -> FindingCard {
    let ms = |ns: u64| (ns / MILLISECOND_NS).to_string();
    let (chart, filters) = match &finding.cause {
        Cause::Rate(finding) => (
            "rates",
            match &finding.subject {
                Subject::Straggler { tasks, .. } | Subject::SlowSink { tasks } => {
                    vec![("task", tasks[0].to_string())]
                }
                Subject::Skew { task, .. } => vec![("task", task.to_string())],
                Subject::IdleLanes { .. } => vec![("order", "earliest".to_owned())],
                Subject::SlowTable { table } => vec![("table", text::name(table))],
                Subject::Stall { time_ns, .. } => {
                    vec![
                        ("from", ms(time_ns.start)),
                        ("to", ms(time_ns.end + MILLISECOND_NS)),
                    ]
                }
            },
        ),
        Cause::Failures { .. } => ("heatmap", vec![("keyword", "failed".to_owned())]),
        Cause::Streaming(Trouble::SlowBatch(_) | Trouble::Slowdown { .. }) => {
            ("batches", Vec::new())
        }
        Cause::Streaming(Trouble::Failed(run)) => ("runs", vec![("table", text::name(&run.run))]),
        Cause::Streaming(Trouble::FallingBehind { .. }) => {
            ("rates", vec![("order", "earliest".to_owned())])
        }
        Cause::Streaming(_) => ("operators", vec![("order", "earliest".to_owned())]),
        Cause::Straggler { tasks, .. } => ("contrast", vec![("task", tasks[0].to_string())]),
        Cause::ClockSkew { tasks, .. } => ("stages", vec![("task", tasks[0].to_string())]),
        Cause::SlowTable { table, .. } => ("stages", vec![("table", text::name(table))]),
        Cause::Errors { table, .. } => (
            "heatmap",
            vec![
                ("table", text::name(table)),
                ("keyword", "SINK_ERROR".to_owned()),
            ],
        ),
        Cause::Incident {
            time_ns,
            longest_wait_ns,
            ..
        } => (
            "heatmap",
            vec![
                ("from", ms(time_ns.start.saturating_sub(*longest_wait_ns))),
                ("to", ms(time_ns.end + MILLISECOND_NS)),
            ],
        ),
        Cause::Periodic { stall_ns, .. } => (
            "heatmap",
            vec![("gap", (*stall_ns as f64 / 4e6).to_string())],
        ),
        Cause::Drift { .. } => (
            "stacked",
            vec![(
                "from",
                ms(job.scope.first_start_ns.midpoint(job.scope.last_start_ns)),
            )],
        ),
    };
    FindingCard {
        said: words::finding(finding, job, lang),
        chart: charts.map(|view| format!("#{view}-{chart}")),
        records: match job.scope.outcomes.records {
            0 => String::new(),
            _ => records_link(&Vec::from_iter(
                filters.iter().map(|(key, value)| (*key, &**value)),
            )),
        },
        examples: finding
            .examples
            .iter()
            .map(|record| RecordLink::of(record))
            .collect(),
    }
}
