//! The first screen of a report that has a baseline: what changed, and both sides of it.

use askama::Template;

use super::view::Share;
use crate::language::{Message, Voice, message, text, units};
use crate::model::KeptRecord;
use crate::render::charts::{self, Svg, stage_class};
use crate::report::record::FullRecord;
use crate::report::{ComparedStage, Comparison};

#[derive(Template)]
#[template(path = "comparison.html")]
struct Section<'a> {
    voice: Voice,
    comparison: &'a Comparison,
}

struct StageRow {
    name: String,
    class: String,
    is_culprit: bool,
    /// Before and now.
    sides: [(String, Share); 2],
    change: String,
}

struct Figure {
    caption: String,
    detail: String,
    chart: Svg,
}

pub fn section(comparison: &Comparison, voice: Voice) -> askama::Result<String> {
    Section { voice, comparison }.render()
}

impl Section<'_> {
    fn text(&self, message: &Message) -> String {
        message.text(self.voice)
    }

    fn evidence(&self) -> String {
        self.text(&Message::paragraph(self.comparison.change.evidence.clone()))
    }

    fn stage_rows(&self) -> Vec<StageRow> {
        let stages = &self.comparison.stages;
        let times_ns = stages
            .iter()
            .flat_map(|stage| [stage.before_ns, stage.now_ns]);
        let longest_ns = times_ns.flatten().fold(1.0, f64::max);
        let side = |time: &String, ns: Option<f64>| {
            (time.clone(), Share::of(ns.unwrap_or(0.0) / longest_ns))
        };
        let row = |stage: &ComparedStage| StageRow {
            name: self.text(&stage.name),
            class: stage.stage.map_or("bar".to_owned(), stage_class),
            is_culprit: stage.is_culprit,
            sides: [
                side(&stage.times[0], stage.before_ns),
                side(&stage.times[1], stage.now_ns),
            ],
            change: self.text(&stage.change),
        };
        stages.iter().map(row).collect()
    }

    fn distributions(&self) -> Vec<Figure> {
        let figures = self.comparison.distributions.iter().map(|durations| {
            let caption = match durations.stage {
                Some(stage) => self.voice.stage_name(stage),
                None => self.voice.say("heading-end-to-end"),
            };
            let description = self.text(&message!("comparison-curves", name = caption.as_str()));
            Figure {
                chart: charts::percentile_curve(
                    &durations.now,
                    Some(&durations.before),
                    self.comparison.clock,
                    &description,
                ),
                detail: String::new(),
                caption,
            }
        });
        figures.collect()
    }

    fn typical_records(&self) -> Vec<Figure> {
        let figure = |record: &KeptRecord, caption: String| Figure {
            chart: charts::timeline(&FullRecord::of(&record.as_record()), &caption, self.voice),
            detail: format!(
                "{} · {}",
                units::measured(record.latency_ns(), record.timeline.clock),
                text::place(&record.origin)
            ),
            caption,
        };
        let Comparison {
            typical_before,
            typical_now,
            ..
        } = self.comparison;
        let before = typical_before
            .iter()
            .map(|record| figure(record, self.voice.say("comparison-typical-before")));
        let now = typical_now
            .iter()
            .map(|record| figure(record, self.voice.say("comparison-typical-now")));
        before.chain(now).collect()
    }
}
