//! The before-and-after section.

use askama::Template;

use crate::analysis::{Analysis, Scope};
use crate::compare::{Check, Metric, Stat, Status, Subject};
use crate::model::Merge;
use crate::render::charts::{self, Svg, stage_class};
use crate::render::words::{Lang, say};
use crate::render::{gate, text, units};
use crate::summary::Profile;

const MOST_STAGES: usize = 12;

/// The earlier runs, and what the gate makes of this one against them.
pub struct Baseline<'a> {
    pub runs: &'a [Analysis<'a>],
    pub checks: &'a [Check<'a>],
}

#[derive(Template)]
#[template(path = "comparison.html")]
pub struct Comparison {
    lang: Lang,
    caption: String,
    curves: Svg,
    rows: Vec<Row>,
}

struct Row {
    name: String,
    class: String,
    badge: &'static str,
    before: String,
    now: String,
    change: String,
    interval: String,
}

impl Comparison {
    pub fn of(run: &Scope<'_>, baseline: &Baseline<'_>, lang: Lang) -> Self {
        let mut before = Profile::default();
        baseline
            .runs
            .iter()
            .for_each(|it| before.merge(&it.run.profile));
        let row = |metric: Metric, before_ns: Option<f64>, now_ns: Option<f64>, badge| Row {
            name: text::name(&metric.to_string()),
            class: metric.stage.map(stage_class).unwrap_or_default(),
            badge,
            interval: String::new(),
            before: before_ns.map_or("–".to_owned(), |ns| units::mean(ns, run.clock)),
            now: now_ns.map_or("–".to_owned(), |ns| units::mean(ns, run.clock)),
            change: before_ns
                .zip(now_ns)
                .map(|(before_ns, now_ns)| gate::change(now_ns - before_ns, before_ns))
                .unwrap_or_default(),
        };
        let checked = baseline.checks.iter().filter_map(|check| {
            let Subject::Baseline(it) = &check.subject else {
                return None;
            };
            let badge = match check.status {
                Status::Pass => lang.pick("no regression", "未退化"),
                Status::Inconclusive => lang.pick("undecided", "无法判定"),
                Status::Fail => lang.pick("regression", "退化"),
            };
            let ([low, high], confidence) = (
                [it.interval_ns.0, it.interval_ns.1].map(|ns| gate::change(ns, 0.0)),
                units::percent(it.confidence),
            );
            let interval = say!(
                lang,
                "{confidence} interval: {low} to {high}",
                "{confidence} 区间：{low} 至 {high}"
            );
            Some(Row {
                interval,
                ..row(*it.metric, Some(it.baseline_ns), Some(it.current_ns), badge)
            })
        });
        let mut stages = Vec::new();
        for stage in [run]
            .into_iter()
            .chain(baseline.runs.iter().map(|it| &it.run))
            .flat_map(|it| it.ranking.in_pipeline_order())
        {
            stages.extend(
                (!stages.contains(&stage.id) && stages.len() < MOST_STAGES).then_some(stage.id),
            );
        }
        let means = stages.into_iter().map(|stage| {
            let metric = Metric {
                stage: Some(stage),
                stat: Stat::Mean,
            };
            let [before_ns, now_ns] = [&before, &*run.profile]
                .map(|profile| metric.durations(profile).map(|it| Stat::Mean.of_ns(it)));
            row(metric, before_ns, now_ns, "")
        });
        let (runs, records) = (baseline.runs.len(), units::count(before.end_to_end.count()));
        let (counted, description) = (
            units::counted(runs as u64, "run"),
            lang.pick(
                "Latency by percentile, before and now",
                "之前与现在各分位数的延迟",
            ),
        );
        Self {
            lang,
            caption: say!(
                lang,
                "{counted}, {records} records",
                "{runs} 次运行，{records} 条记录"
            ),
            curves: charts::percentile_curve(
                &run.profile.end_to_end,
                Some(&before.end_to_end),
                run.clock,
                description,
            ),
            rows: checked.chain(means).collect(),
        }
    }
}
