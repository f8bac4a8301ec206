//! The charts of a job or of the whole run.

use askama::Template;

use super::assets::embedded_json;
use super::findings::RecordLink;
use crate::language::{Message, Voice, message, text, units};
use crate::model::KeptRecord;
use crate::render::charts::{self, Heatmap, Mark, Svg, stage_class};
use crate::report::record::FullRecord;
use crate::report::{ChartedStage, Distributions, Job};

const MOST_INCIDENTS: usize = 20;

#[derive(Template)]
#[template(path = "charts.html")]
pub struct Charts {
    voice: Voice,
    view_id: String,
    heatmap: Heatmap,
    heatmap_json: String,
    over_time: Svg,
    stacked: Svg,
    histogram: Svg,
    percentiles: Svg,
    contrast: Svg,
    contrast_caption: String,
    stages: Vec<StageChart>,
    timelines: Vec<RecordChart>,
}

struct StageChart {
    name: String,
    /// Of its colour.
    class: String,
    histogram: Svg,
}

struct RecordChart {
    caption: String,
    record: RecordLink,
    timeline: Svg,
}

impl askama::filters::HtmlSafe for Charts {}

impl Charts {
    /// The incidents of `jobs` are marked.
    pub fn of(distributions: &Distributions, jobs: &[&Job], view_id: &str, voice: Voice) -> Self {
        let Distributions {
            durations,
            latency,
            clock,
            ..
        } = distributions;
        let heatmap = charts::heatmap(
            distributions,
            &incidents(jobs, voice),
            &voice.say("chart-heatmap"),
        );
        let stage_chart = |ChartedStage { figures, durations }: &ChartedStage| {
            let class = stage_class(figures.id);
            let description = message!("chart-stage-histogram", stage = figures.id).text(voice);
            let histogram = charts::histogram(
                durations,
                &figures.latency,
                *clock,
                Some(&class),
                &description,
            );
            StageChart {
                name: voice.stage_name(figures.id),
                class,
                histogram,
            }
        };
        let record_chart = |caption: String, record: &KeptRecord| RecordChart {
            caption,
            record: RecordLink::of(record),
            timeline: charts::timeline(
                &FullRecord::of(&record.as_record()),
                &voice.say("chart-timeline"),
                voice,
            ),
        };
        let slowest = distributions
            .slowest
            .iter()
            .map(|record| record_chart(voice.say("caption-slowest"), record));
        let typical = distributions
            .typical
            .iter()
            .map(|record| record_chart(voice.say("caption-typical"), record));
        let contrast_caption = message!(
            "caption-typical-against-slow",
            percentile = distributions.slow_percentile.to_string(),
            slow = Message::records(distributions.slow_records),
        );
        Self {
            voice,
            view_id: view_id.to_owned(),
            heatmap_json: embedded_json(&heatmap.cells),
            heatmap,
            over_time: charts::latency_over_time(distributions, voice),
            stacked: charts::stages_over_time(distributions, voice),
            histogram: charts::histogram(
                durations,
                latency,
                *clock,
                None,
                &voice.say("chart-histogram"),
            ),
            percentiles: charts::percentile_curve(
                durations,
                None,
                *clock,
                &voice.say("chart-percentiles"),
            ),
            contrast: charts::typical_against_slow(distributions, voice),
            contrast_caption: contrast_caption.text(voice),
            stages: distributions.stages.iter().map(stage_chart).collect(),
            timelines: slowest.chain(typical).collect(),
        }
    }
}

/// The earliest first.
fn incidents(jobs: &[&Job], voice: Voice) -> Vec<Mark> {
    let findings = jobs.iter().flat_map(|job| &job.diagnosis.findings);
    let incidents = findings.filter_map(|finding| {
        let time_ns = finding.subject.time_ns()?.clone();
        let label = match finding.stage {
            Some(stage) => message!(
                "label-incident",
                stage = text::clipped(&voice.stage_name(stage), 30)
            ),
            None => finding.title(),
        };
        Some(Mark {
            time_ns,
            label: label.text(voice),
        })
    });
    let mut incidents: Vec<Mark> = incidents.take(MOST_INCIDENTS).collect();
    incidents.sort_by_key(|incident| incident.time_ns.start);
    incidents
}
