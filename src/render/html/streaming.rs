//! A query's own section: its batches, its rates, its runs and its state operators.

use askama::Template;

use crate::analysis::{Cause, Job, KeptBatch, OperatorFigures, Query, Trouble};
use crate::model::{Operator, OperatorTime, StageId};
use crate::render::charts::batches::{self, Line, Unit};
use crate::render::charts::{FULL_WIDTH, Svg, THIRD_WIDTH, stage_class};
use crate::render::words::{self, Lang, say};
use crate::render::{text, units};

const WIDE_COLUMNS: usize = 160;
const NARROW_COLUMNS: usize = 60;
const CHARTED_OPERATORS: usize = 6;
const LISTED: usize = 30;
const LINE_CLASSES: [&str; 3] = ["s4", "s3", "s1"];

#[derive(Template)]
#[template(path = "streaming.html")]
pub struct Streaming {
    lang: Lang,
    view_id: String,
    /// What the columns are, where they are not every batch.
    coverage: String,
    phases: Option<Figure>,
    rates: Option<Figure>,
    is_behind: bool,
    runs: Vec<[String; 4]>,
    operators: Vec<(String, Vec<String>)>,
    operator_charts: Vec<(String, Vec<Figure>)>,
}

impl askama::filters::HtmlSafe for Streaming {}

struct Figure {
    title: &'static str,
    /// Names with their colours' classes.
    legend: Vec<(String, String)>,
    svg: Svg,
}

impl Figure {
    fn of_lines(
        title: &'static str,
        columns: &[KeptBatch<'_>],
        lines: &[Line<'_>],
        unit: Unit,
        size: (u32, u32),
    ) -> Option<Self> {
        let legend = lines
            .iter()
            .filter(|_| lines.len() > 1)
            .map(|it| (it.name.to_owned(), it.class.to_owned()))
            .collect();
        let has_values = lines
            .iter()
            .any(|line| line.values.iter().any(Option::is_some));
        has_values.then(|| Self {
            title,
            legend,
            svg: batches::lines(columns, lines, unit, size, title),
        })
    }
}

impl Streaming {
    pub fn of(
        job: &Job<'_>,
        query: &Query<'_>,
        view_id: &str,
        has_charts: bool,
        lang: Lang,
    ) -> Self {
        let columns = batches::columns(&query.batches, WIDE_COLUMNS);
        let troubles = || {
            job.findings.iter().filter_map(|it| {
                if let Cause::Streaming(it) = &it.cause {
                    Some(it)
                } else {
                    None
                }
            })
        };
        let slow = troubles().filter_map(|it| {
            if let Trouble::SlowBatch(it) = it {
                Some(it.kept.batch.id)
            } else {
                None
            }
        });
        let phases: Vec<StageId> = job
            .scope
            .ranking
            .in_pipeline_order()
            .iter()
            .take(LISTED)
            .map(|it| it.id)
            .collect();
        let title = lang.pick("Batch duration by phase", "各批次按阶段划分的耗时");
        let phases = has_charts.then(|| Figure {
            title,
            legend: phases
                .iter()
                .map(|&phase| (words::stage_name(phase), stage_class(phase)))
                .collect(),
            svg: batches::phases(&columns, &phases, &Vec::from_iter(slow), title),
        });
        let rate = |name, class, rate: fn(&KeptBatch<'_>) -> Option<f64>| Line {
            name,
            class,
            values: columns.iter().map(rate).collect(),
        };
        let rates = [
            rate(lang.pick("input", "输入"), "s3", |it| {
                it.batch.input_rows_per_s
            }),
            rate(lang.pick("processed", "处理"), "s4", |it| {
                it.batch.processed_rows_per_s
            }),
        ];
        let title = lang.pick("Input rate against processing rate", "输入速率与处理速率");
        let runs = query.runs.iter().rev().take(LISTED).rev().map(|run| {
            [
                text::name(&run.run),
                run.start_ns.map(units::time).unwrap_or_default(),
                run.batches
                    .map(|(first, last)| format!("{first} – {last}"))
                    .unwrap_or_default(),
                run.failure
                    .as_deref()
                    .map(|it| words::quoted(it, lang))
                    .unwrap_or_default(),
            ]
        });
        let (shown, all) = (columns.len(), units::count(job.scope.outcomes.records));
        let narrow = batches::columns(&query.batches, NARROW_COLUMNS);
        let charted = query
            .operators
            .iter()
            .take(if has_charts { CHARTED_OPERATORS } else { 0 });
        Self {
            lang,
            view_id: view_id.to_owned(),
            coverage: match (shown as u64) < job.scope.outcomes.records {
                true => say!(
                    lang,
                    "{shown} of the {all} batches: each is the slowest that was kept of its stretch.",
                    "共 {all} 个批次，图中为其中 {shown} 个：每个都是所在时段保留下来的最慢批次。"
                ),
                false => String::new(),
            },
            phases,
            rates: Figure::of_lines(title, &columns, &rates, Unit::Count, (FULL_WIDTH, 190))
                .filter(|_| has_charts),
            is_behind: troubles().any(|it| matches!(it, Trouble::FallingBehind { .. })),
            runs: runs.collect(),
            operators: query
                .operators
                .iter()
                .take(LISTED)
                .map(|it| (text::name(&it.latest.name), operator_cells(it)))
                .collect(),
            operator_charts: charted
                .map(|it| {
                    (
                        text::name(&it.latest.name),
                        operator_figures(&it.latest.name, &narrow, lang),
                    )
                })
                .collect(),
        }
    }
}

fn operator_cells(figures: &OperatorFigures<'_>) -> Vec<String> {
    let (latest, totals) = (figures.latest, figures.totals);
    let counts = [
        latest.rows_total,
        totals.rows_updated,
        totals.rows_removed,
        totals.rows_dropped_by_watermark,
    ];
    let mean = |ns: f64| units::mean(ns, crate::model::Clock::Millisecond);
    let times = OperatorTime::ALL.map(|time| {
        let for_each_task = figures
            .mean_for_each_task_ns(time)
            .map(|ns| format!(" ({})", mean(ns)))
            .unwrap_or_default();
        figures.times[time as usize].map(|it| mean(it.mean_ns) + &for_each_task)
    });
    let sizes = [
        latest.memory_bytes.map(units::bytes),
        latest.shuffle_partitions.map(units::count),
        latest.state_store_instances.map(units::count),
    ];
    let cells = counts
        .map(|count| count.map(units::count))
        .into_iter()
        .chain(times)
        .chain(sizes);
    cells
        .map(|cell| cell.unwrap_or_else(|| "–".to_owned()))
        .collect()
}

fn operator_figures(name: &str, columns: &[KeptBatch<'_>], lang: Lang) -> Vec<Figure> {
    type Value<'a> = &'a dyn Fn(&Operator, usize) -> Option<u64>;
    let figure = |title, unit, names: &[&'static str], value: Value<'_>| {
        let lines = names.iter().enumerate().map(|(index, &line)| Line {
            name: line,
            // Partitions and instances are often equal, and one would hide the other.
            class: if names.len() == 2 && index == 1 {
                "s3 dashed"
            } else {
                LINE_CLASSES[index]
            },
            values: columns
                .iter()
                .map(|it| Some(value(it.batch.operator(name)?, index)? as f64))
                .collect(),
        });
        Figure::of_lines(
            title,
            columns,
            &Vec::from_iter(lines),
            unit,
            (THIRD_WIDTH, 150),
        )
    };
    let times = [
        lang.pick("update", "更新"),
        lang.pick("removal", "清理"),
        lang.pick("commit", "提交"),
    ];
    let changes = [
        lang.pick("updated", "更新"),
        lang.pick("removed", "删除"),
        lang.pick("dropped by watermark", "被水位线丢弃"),
    ];
    let stores = [
        lang.pick("shuffle partitions", "Shuffle 分区"),
        lang.pick("state store instances", "状态存储实例"),
    ];
    let figures = [
        figure(
            lang.pick("Rows in total", "总行数"),
            Unit::Count,
            &[lang.pick("rows", "行数")],
            &|it, _| it.rows_total,
        ),
        figure(
            lang.pick("Rows changed", "变化的行数"),
            Unit::Count,
            &changes,
            &|it, line| {
                [
                    it.rows_updated,
                    it.rows_removed,
                    it.rows_dropped_by_watermark,
                ][line]
            },
        ),
        figure(
            lang.pick("Memory", "内存"),
            Unit::Bytes,
            &[lang.pick("memory", "内存")],
            &|it, _| it.memory_bytes,
        ),
        figure(
            lang.pick("Time over all tasks", "所有任务的合计耗时"),
            Unit::Nanoseconds,
            &times,
            &|it, line| it.time_ns(OperatorTime::ALL[line]),
        ),
        figure(
            lang.pick("Time for each task", "每个任务的耗时"),
            Unit::Nanoseconds,
            &times,
            &|it, line| it.time_for_each_task_ns(OperatorTime::ALL[line]),
        ),
        figure(
            lang.pick("Partitions and stores", "分区与存储"),
            Unit::Count,
            &stores,
            &|it, line| [it.shuffle_partitions, it.state_store_instances][line],
        ),
    ];
    figures.into_iter().flatten().collect()
}
