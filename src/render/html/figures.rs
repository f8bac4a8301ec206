//! The charts of a job or of the whole run.

use std::ops::Range;

use askama::Template;

use super::assets::embedded_json;
use super::view::RecordLink;
use crate::analysis::{Latency, Scope, StageFigures};
use crate::render::charts::{self, Heatmap, Svg, stage_class};
use crate::render::words::{Lang, Terms, say};
use crate::render::{text, units};

/// More stages than this cannot be told apart in one chart. The rest are in the table.
const CHARTED_STAGES: usize = 12;
const TIMELINES: usize = 2;

#[derive(Template)]
#[template(path = "charts.html")]
pub struct Charts {
    lang: Lang,
    terms: Terms,
    view_id: String,
    heatmap: Heatmap,
    heatmap_json: String,
    over_time: Svg,
    stacked: Svg,
    histogram: Svg,
    percentiles: Svg,
    contrast: Svg,
    contrast_caption: String,
    /// Each with its colour's class.
    stages: Vec<(String, String, Svg)>,
    timelines: Vec<(&'static str, RecordLink, Svg)>,
}

impl askama::filters::HtmlSafe for Charts {}

impl Charts {
    pub fn of(
        scope: &Scope<'_>,
        latency: &Latency,
        incidents: &[(Range<u64>, String)],
        view_id: &str,
        terms: Terms,
    ) -> Self {
        let lang = terms.lang;
        let largest = &scope.ranking.stages[..scope.ranking.stages.len().min(CHARTED_STAGES)];
        let mut stages: Vec<&StageFigures> = scope.ranking.in_pipeline_order();
        stages.retain(|stage| {
            largest
                .iter()
                .chain(scope.ranking.first_in_the_tail())
                .any(|it| it.id == stage.id)
        });
        let (durations, clock) = (&scope.profile.end_to_end, scope.clock);
        let heatmap = charts::heatmap(
            scope,
            incidents,
            &terms.pick(
                "Records by start time and latency",
                "按开始时间和延迟统计的记录数",
            ),
        );
        let stage_histograms = stages.iter().filter_map(|stage| {
            let (name, durations) = (
                text::name(&stage.name),
                &scope.profile.stages.get(stage.id)?.durations,
            );
            let (class, description) = (
                stage_class(stage.id),
                say!(
                    lang,
                    "Records by time in {name}",
                    "按 {name} 阶段耗时统计的记录数"
                ),
            );
            let svg =
                charts::histogram(durations, &stage.latency, clock, Some(&class), &description);
            Some((name, class, svg))
        });
        let kinds = [
            (lang.pick("Slowest", "最慢"), &scope.slowest),
            (lang.pick("Typical", "典型"), &scope.typical),
        ];
        let timelines = kinds.into_iter().flat_map(|(kind, records)| {
            let description = terms.pick("The stages of one record", "一条记录的各个阶段");
            records.iter().take(TIMELINES).map(move |it| {
                (
                    kind,
                    RecordLink::of(it),
                    charts::timeline(
                        &crate::report::record::FullRecord::of(&it.as_record()),
                        &description,
                        crate::language::Voice {
                            lang,
                            kind: terms.kind.name(),
                        },
                    ),
                )
            })
        });
        let (percentile, slow) = (
            scope.ranking.slow_percentile,
            units::count(scope.ranking.slow_records),
        );
        let names = [lang.pick("typical", "典型"), lang.pick("slow", "慢")];
        Self {
            lang,
            terms,
            view_id: view_id.to_owned(),
            heatmap_json: embedded_json(&heatmap.cells),
            heatmap,
            over_time: charts::latency_over_time(scope, lang.pick("p50 and p99 over time", "p50 和 p99 随时间的变化")),
            stacked: charts::stages_over_time(
                scope,
                &stages,
                &terms.pick("Mean stage times over time", "各阶段平均耗时随时间的变化"),
            ),
            histogram: charts::histogram(
                durations,
                latency,
                clock,
                None,
                &terms.pick("Records by latency", "按延迟统计的记录数"),
            ),
            percentiles: charts::percentile_curve(
                durations,
                None,
                clock,
                lang.pick("Latency by percentile", "各分位数的延迟"),
            ),
            contrast: charts::typical_against_slow(
                scope,
                &stages,
                names,
                &terms.pick("Stage times of typical and slow records", "典型记录与慢记录的阶段耗时"),
            ),
            contrast_caption: terms.apply(&say!(
                lang,
                "Means. Pale: at or below the median. Solid: at or above p{percentile} ({slow}).",
                "平均值。浅色：不高于中位数的记录。深色：不低于 p{percentile} 的记录（{slow} 条）。",
            )),
            stages: stage_histograms.collect(),
            timelines: timelines.collect(),
        }
    }
}
