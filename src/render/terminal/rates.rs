//! A job's pipeline and lanes in rows a second.

use std::fmt::Write;

use super::figures::{heading, text_heading};
use super::table;
use crate::language::{Voice, message, tasks, units};
use crate::model::Component;
use crate::report::{Diagnosis, Part, Picture, Throughput};

const MOST_LANES: usize = 8;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Empty where the verdict does not rest on rates. So is [`lanes`].
pub fn pipeline(diagnosis: &Diagnosis, voice: Voice) -> String {
    match &diagnosis.picture {
        Picture::Parts(parts) if diagnosis.throughput.is_some() => {
            format!("\n{}\n", table_of_parts(parts, voice))
        }
        _ => String::new(),
    }
}

pub fn lanes(diagnosis: &Diagnosis, voice: Voice) -> String {
    let throughput = diagnosis.throughput.as_ref();
    throughput.map_or_else(String::new, |throughput| {
        table_of_lanes(throughput, voice) + "\n"
    })
}

fn table_of_parts(parts: &[Part], voice: Voice) -> String {
    let row = |part: &Part| {
        let mut name = tasks::component(part.component).text(voice);
        if !part.plugins.is_empty() {
            _ = write!(name, " ({})", part.plugins);
        }
        let rate =
            (part.rows_per_s).map_or_else(|| voice.say("label-not-seen"), units::rough_count);
        let busy = match part.busy {
            _ if part.component == Component::Queue => String::new(),
            Some(busy) => units::whole_percent(busy),
            None => voice.say("label-not-seen"),
        };
        let queued = part
            .rows_queued
            .map(|rows| units::rough_count(rows.round()));
        let mark = part
            .is_limit
            .then(|| format!("← {}", voice.say("label-limit")));
        [
            name,
            rate,
            busy,
            queued.unwrap_or_default(),
            mark.unwrap_or_default(),
        ]
    };
    let headings = [
        text_heading(voice.say("heading-part")),
        heading(voice.say("heading-rate")),
        heading(voice.say("heading-busy")),
        heading(voice.say("heading-queued")),
        text_heading(String::new()),
    ];
    table(&headings, parts.iter().map(row))
}

fn table_of_lanes(throughput: &Throughput, voice: Voice) -> String {
    let lines = &throughput.over_time.lines;
    let shown = throughput.notable_lines(MOST_LANES);
    let rates = shown
        .iter()
        .flat_map(|&index| lines[index].rows_per_s.iter().flatten());
    let highest = rates.fold(0.0, |highest: f64, &rate| highest.max(rate));
    let row = |&index: &usize| {
        let line = &lines[index];
        let mut cells = vec![line.name.text(voice)];
        if let Some(lane) = throughput.lanes.get(index) {
            cells.push(units::count(lane.rows));
            cells.push(units::rough_count(lane.rows_per_s));
        }
        cells.push(sparkline(&line.rows_per_s, highest));
        cells
    };
    let over_time = message!("heading-over-time", highest = units::rough_count(highest));
    let mut headings = if throughput.lanes.is_empty() {
        vec![text_heading(voice.say("heading-rows"))]
    } else {
        vec![
            text_heading(voice.say("heading-lane")),
            heading(voice.say("heading-rows")),
            heading(voice.say("heading-rate")),
        ]
    };
    headings.push(text_heading(over_time.text(voice)));
    let mut out = table(&headings, shown.iter().map(row));
    if shown.len() < lines.len() {
        let more = message!("more-lanes", count = lines.len() - shown.len());
        _ = writeln!(out, "  {}", more.text(voice));
    }
    out
}

/// A dot stands for the time before a lane began and after it ended.
fn sparkline(rows_per_s: &[Option<f64>], highest: f64) -> String {
    let bar = |rate: f64| {
        let height = (rate / highest * BARS.len() as f64).round() as usize;
        BARS[height.clamp(1, BARS.len()) - 1]
    };
    rows_per_s
        .iter()
        .map(|rate| rate.map_or('·', bar))
        .collect()
}
