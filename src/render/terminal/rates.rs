//! A job's pipeline and lanes in rows a second, and what to try.

use std::fmt::Write;

use super::table;
use crate::analysis::Job;
use crate::kinds::seatunnel::{PartRate, Throughput};
use crate::language::{Lang, Message, message};
use crate::model::Component;
use crate::render::{units, words};

const MOST_LANES: usize = 8;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub fn pictures(job: &Job<'_>, throughput: &Throughput, lang: Lang) -> String {
    format!(
        "{}\n{}\n",
        pipeline(&job.rates.parts, throughput, lang),
        lanes(throughput, lang)
    )
}

/// The advice after the first, which stands with the verdict, and the what-ifs.
pub fn next_steps(job: &Job<'_>, lang: Lang) -> String {
    let advice = words::advice(job, lang)
        .into_iter()
        .skip(1)
        .map(|advice| advice.text)
        .collect();
    let sections = [
        (message!("heading-advice"), advice),
        (message!("heading-what-if"), words::what_ifs(job, lang)),
    ];
    let mut out = String::new();
    for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        _ = writeln!(
            out,
            "{}\n  - {}\n",
            heading.text(lang),
            lines.join("\n  - ")
        );
    }
    out
}

/// `texts` are the columns that are aligned to the left.
fn headings<const N: usize>(messages: [Message; N], texts: &[usize], lang: Lang) -> Vec<String> {
    let alignment = |column| if texts.contains(&column) { "<" } else { "" };
    let numbered = messages.iter().enumerate();
    numbered
        .map(|(column, heading)| {
            format!("{}{}", alignment(column), heading.text(lang).to_lowercase())
        })
        .collect()
}

fn pipeline(parts: &[PartRate], throughput: &Throughput, lang: Lang) -> String {
    let row = |part: &PartRate| {
        let name = lang.component(part.component);
        let is_queue = part.component == Component::Queue;
        [
            if part.plugins.is_empty() {
                name.to_owned()
            } else {
                format!("{name} ({})", part.plugins)
            },
            units::rough_count(throughput.rows_per_s),
            match part.busy {
                _ if is_queue => String::new(),
                Some(busy) => units::whole_percent(busy),
                None => message!("label-not-seen").text(lang),
            },
            part.rows_queued
                .map(|rows| units::rough_count(rows.round()))
                .unwrap_or_default(),
            if part.is_limit {
                format!("← {}", message!("label-limit").text(lang))
            } else {
                String::new()
            },
        ]
    };
    let messages = [
        message!("heading-part"),
        message!("heading-rate"),
        message!("heading-busy"),
        message!("heading-queued"),
    ];
    let headings = headings(messages, &[0], lang);
    table(
        &Vec::from_iter(headings.iter().map(String::as_str).chain(["<"])),
        parts.iter().map(row),
    )
}

fn lanes(throughput: &Throughput, lang: Lang) -> String {
    let lines = &throughput.over_time.lines;
    let shown = throughput.notable_lines(MOST_LANES);
    let rates = shown
        .iter()
        .flat_map(|&index| lines[index].rows_per_s.iter().flatten());
    let highest = rates.fold(0.0, |highest: f64, &rate| highest.max(rate));
    let row = |&index: &usize| {
        let figures = throughput
            .lanes
            .get(index)
            .map(|lane| [units::count(lane.rows), units::rough_count(lane.rows_per_s)]);
        let chart = sparkline(&lines[index].rows_per_s, highest);
        [lines[index].name.text(lang)]
            .into_iter()
            .chain(figures.into_iter().flatten())
            .chain([chart])
    };
    let over_time = message!("heading-over-time", highest = units::rough_count(highest));
    let headings = if throughput.lanes.is_empty() {
        headings([message!("heading-rows"), over_time], &[0, 1], lang)
    } else {
        headings(
            [
                message!("heading-lane"),
                message!("heading-rows"),
                message!("heading-rate"),
                over_time,
            ],
            &[0, 3],
            lang,
        )
    };
    let mut out = table(
        &Vec::from_iter(headings.iter().map(String::as_str)),
        shown.iter().map(row),
    );
    if shown.len() < lines.len() {
        _ = writeln!(
            out,
            "  {}",
            message!("more-lanes", count = lines.len() - shown.len()).text(lang)
        );
    }
    out
}

/// A dot stands for the time before a lane began and after it ended.
fn sparkline(rows_per_s: &[Option<f64>], highest: f64) -> String {
    let bar = |rate: f64| {
        BARS[((rate / highest * BARS.len() as f64).round() as usize).clamp(1, BARS.len()) - 1]
    };
    rows_per_s
        .iter()
        .map(|rate| rate.map_or('·', bar))
        .collect()
}
