//! A job's lanes over its whole time, and its pipeline.

use std::fmt::Write;

use super::figures::{heading, text_heading};
use super::table;
use crate::language::{Voice, message, tasks, units};
use crate::model::Component;
use crate::report::{Band, Diagnosis, Part, Picture, TimeUse, Use};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Empty where the verdict does not rest on rates.
pub fn pipeline(diagnosis: &Diagnosis, voice: Voice) -> String {
    match &diagnosis.picture {
        Picture::Parts(parts) if diagnosis.throughput.is_some() => {
            table_of_parts(parts, voice) + "\n"
        }
        _ => String::new(),
    }
}

/// Each lane's rows a second over time, and what most of its time went to. Of too many, those that a finding
/// blames come first.
pub fn lanes(diagnosis: &Diagnosis, most: usize, voice: Voice) -> String {
    let Some(story) = diagnosis
        .story
        .as_deref()
        .filter(|story| story.bands.len() > 1 || story.highest_rate().is_some())
    else {
        return String::new();
    };
    let is_blamed = |band: &Band| band.sinks.iter().any(|&sink| diagnosis.blames_task(sink));
    let mut shown = Vec::from_iter(story.bands.iter().enumerate());
    shown.sort_by_key(|(_, band)| !is_blamed(band));
    // The last is one that is not blamed, if there is any, to compare with.
    if shown.len() > most {
        shown.drain(most - 1..shown.len() - 1);
    }
    shown.sort_by_key(|&(position, _)| position);
    let highest = story.highest_rate();
    let row = |(_, band): &(usize, &Band)| {
        let time = TimeUse::from_iter(band.time.iter().flat_map(|time| time.0.iter().copied()));
        // The job's start-up can outlast the work of a lane that ends early.
        let used = time.0.iter().min_by_key(|(used, _)| *used == Use::Starting);
        let used = used.map(|(used, _)| used.noun().text(voice));
        let line = highest.map(|highest| sparkline(&band.rows_per_s, highest));
        [band.name.text(voice)]
            .into_iter()
            .chain(line)
            .chain([used.unwrap_or_default()])
    };
    let rates = highest.map(|highest| {
        message!("label-rates-up-to", highest = units::rough_count(highest)).text(voice)
    });
    let headings = [voice.say("heading-lane")]
        .into_iter()
        .chain(rates)
        .chain([voice.say("heading-mostly")]);
    let mut out = table(
        &Vec::from_iter(headings.map(text_heading)),
        shown.iter().map(row),
    );
    let unlisted = story.unlisted_lanes + story.bands.len() - shown.len();
    if unlisted > 0 {
        _ = writeln!(
            out,
            "  {}",
            message!("more-lanes", count = unlisted).text(voice)
        );
    }
    format!("\n{out}")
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

/// A dot stands for the time before a lane began and after it ended, and a line for time in which it moved no row.
fn sparkline(rows_per_s: &[Option<f64>], highest: f64) -> String {
    let bar = |rate: f64| {
        let height = (rate / highest * BARS.len() as f64).round() as usize;
        if rate > 0.0 {
            BARS[height.clamp(1, BARS.len()) - 1]
        } else {
            '_'
        }
    };
    rows_per_s
        .iter()
        .map(|rate| rate.map_or('·', bar))
        .collect()
}
