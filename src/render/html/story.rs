//! The timeline of a job's first screen.

use askama::Template;
use serde_json::json;

use super::assets::embedded_json;
use crate::language::{Message, Voice, message, text, units};
use crate::model::{MILLISECOND_NS, zone};
use crate::render::charts::{self, Mark, Svg};
use crate::report::{Diagnosis, Finding, Job, ShownIn, Story, Subject, Use, rounded};

#[derive(Template)]
#[template(path = "story.html")]
pub struct StoryFigure {
    voice: Voice,
    view_id: String,
    job: String,
    chart: Svg,
    /// For `assets/story.js`.
    json: String,
    /// The job's uses: each one's name in the JSON, its noun, and its share, which a use of one lane alone may lack.
    uses: Vec<(&'static str, String, String)>,
    rates: Option<String>,
    has_checkpoints: bool,
    has_restarts: bool,
    remarks: String,
}

impl askama::filters::HtmlSafe for StoryFigure {}

impl StoryFigure {
    pub fn of(job: &Job, view_id: &str, voice: Voice) -> Option<Self> {
        let diagnosis = &job.diagnosis;
        let story = diagnosis.story.as_deref()?;
        let findings = diagnosis.findings.iter();
        let findings = findings.filter(|finding| finding.shown_in() == Some(ShownIn::Story));
        let mut marks = Vec::from_iter(
            findings
                .clone()
                .filter_map(|finding| mark(finding, story, voice)),
        );
        marks.sort_by_key(|mark| mark.time_ns.start);
        let blamed = Vec::from_iter(
            findings
                .flat_map(|finding| finding.subject.tasks())
                .copied(),
        );
        let remarks = [
            (story.unlisted_lanes > 0)
                .then(|| message!("more-lanes", count = story.unlisted_lanes)),
            (!story.is_measured).then(|| message!("story-is-inferred")),
        ];
        Some(Self {
            voice,
            view_id: view_id.to_owned(),
            job: text::name(&job.name),
            chart: charts::story(story, &marks, &blamed, voice),
            json: for_the_script(story, voice),
            uses: uses(diagnosis, story, voice),
            rates: story.highest_rate().map(|highest| {
                message!("label-rates-up-to", highest = units::rough_count(highest)).text(voice)
            }),
            has_checkpoints: !story.checkpoints_ns.is_empty(),
            has_restarts: !story.restarts_ns.is_empty(),
            remarks: Message::paragraph(remarks.into_iter().flatten()).text(voice),
        })
    }
}

/// The job's time, as the header and the timeline both have it.
pub fn time_range(story: &Story) -> Option<String> {
    let (start_ns, end_ns) = (story.time_ns.start, story.time_ns.end);
    zone::is_dated(start_ns).then(|| match story.has_local_times && zone::is_utc() {
        true => units::local_time_range(start_ns, end_ns),
        false => units::time_range(start_ns, end_ns),
    })
}

fn mark(finding: &Finding, story: &Story, voice: Voice) -> Option<Mark> {
    let time_ns = match &finding.subject {
        Subject::Drift => &story.time_ns,
        subject => subject.time_ns()?,
    };
    Some(Mark {
        time_ns: time_ns.clone(),
        label: finding.title().text(voice),
    })
}

fn uses(diagnosis: &Diagnosis, story: &Story, voice: Voice) -> Vec<(&'static str, String, String)> {
    let notable = diagnosis.time.0.iter().filter(|&&(_, share)| share >= 0.01);
    let mut uses =
        Vec::from_iter(notable.map(|&(used, share)| (used, units::whole_percent(share))));
    let cells = story.bands.iter().flat_map(|band| &band.time);
    for &(used, share) in cells.flat_map(|time| &time.0) {
        if share >= 0.1 && uses.iter().all(|(listed, _)| *listed != used) {
            uses.push((used, String::new()));
        }
    }
    let entry = |(used, share): (Use, String)| (used.name(), used.noun().text(voice), share);
    uses.into_iter().map(entry).collect()
}

fn for_the_script(story: &Story, voice: Voice) -> String {
    let mut nouns = serde_json::Map::new();
    let columns = story.columns.iter().map(|column| {
        for (used, _) in &column.time.0 {
            nouns
                .entry(used.name())
                .or_insert_with(|| used.noun().text(voice).into());
        }
        let uses = column
            .time
            .0
            .iter()
            .map(|&(used, share)| json!([used, rounded(share)]));
        let calls = column
            .calls
            .iter()
            .map(|(name, share)| json!([name, rounded(*share)]));
        json!([
            column.rows_per_s.map(rounded),
            Vec::from_iter(uses),
            Vec::from_iter(calls)
        ])
    });
    let columns = Vec::from_iter(columns);
    let in_ms = |ns: u64| ns as f64 / MILLISECOND_NS as f64;
    embedded_json(&json!({
        "startMs": in_ms(story.time_ns.start),
        "widthMs": in_ms(story.column_ns()),
        "columns": columns,
        "nouns": nouns,
    }))
}
