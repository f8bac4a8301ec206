//! The before-and-after section.

use askama::Template;

use crate::language::{Message, Voice};
use crate::model::StageId;
use crate::render::charts::{self, Svg, stage_class};
use crate::report::Comparison;

#[derive(Template)]
#[template(path = "comparison.html")]
struct Section<'a> {
    voice: Voice,
    comparison: &'a Comparison,
    curves: Svg,
}

pub fn section(comparison: &Comparison, voice: Voice) -> askama::Result<String> {
    let curves = charts::percentile_curve(
        &comparison.latency_now,
        Some(&comparison.latency_before),
        comparison.clock,
        &voice.say("comparison-curves"),
    );
    let section = Section {
        voice,
        comparison,
        curves,
    };
    section.render()
}

impl Section<'_> {
    fn text(&self, message: &Message) -> String {
        message.text(self.voice)
    }

    fn swatch(&self, stage: &StageId) -> String {
        stage_class(*stage)
    }
}
