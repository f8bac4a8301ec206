//! The part of a job's view that is in rows a second.

use askama::Template;

use crate::language::{Voice, message, units};
use crate::model::zone;
use crate::render::charts::{self, RateLine, Svg};
use crate::report::{Basis, Diagnosis};

/// More lines than this cannot be told apart.
const MOST_LANES: usize = 8;
const LANE_COLOURS: [usize; MOST_LANES] = [4, 3, 1, 0, 5, 2, 8, 7];

#[derive(Template)]
#[template(path = "rates.html")]
pub struct Rates {
    voice: Voice,
    view_id: String,
    clock: String,
    /// `None` where the page has no room for this job's charts.
    chart: Option<Svg>,
    legend: Vec<LegendEntry>,
    unlisted_lanes: usize,
}

struct LegendEntry {
    name: String,
    class: String,
    figures: String,
}

impl askama::filters::HtmlSafe for Rates {}

impl Rates {
    /// `None` where the rows cannot be known.
    pub fn of(
        diagnosis: &Diagnosis,
        view_id: &str,
        has_charts: bool,
        voice: Voice,
    ) -> Option<Self> {
        let throughput = diagnosis.throughput.as_ref()?;
        let shown = throughput.notable_lines(MOST_LANES);
        let lines: Vec<RateLine<'_>> = shown
            .iter()
            .zip(LANE_COLOURS)
            .map(|(&index, colour)| {
                let line = &throughput.over_time.lines[index];
                RateLine {
                    name: line.name.text(voice),
                    class: format!("s{colour}"),
                    rows_per_s: &line.rows_per_s,
                }
            })
            .collect();
        let legend = shown.iter().zip(&lines).map(|(&index, line)| {
            let figures = throughput.lanes.get(index).map(|lane| {
                let rows = units::count(lane.rows);
                message!(
                    "label-lane-figures",
                    rows = rows,
                    rate = units::rough_count(lane.rows_per_s)
                )
                .text(voice)
            });
            LegendEntry {
                name: line.name.clone(),
                class: line.class.clone(),
                figures: figures.unwrap_or_default(),
            }
        });
        let total_name = (throughput.lanes.len() > 1).then(|| voice.say("label-all-lanes"));
        let description = voice.say("heading-rates");
        Some(Self {
            voice,
            view_id: view_id.to_owned(),
            clock: match throughput.basis {
                Basis::Log if zone::is_utc() => voice.say("label-local-time"),
                _ => zone::name(),
            },
            chart: has_charts.then(|| {
                charts::rates(
                    &throughput.over_time,
                    &lines,
                    total_name.as_deref(),
                    &description,
                )
            }),
            legend: legend.collect(),
            unlisted_lanes: throughput.over_time.lines.len() - shown.len(),
        })
    }

    fn unlisted_note(&self) -> String {
        message!("more-lanes", count = self.unlisted_lanes).text(self.voice)
    }
}
