//! A finding, with the chart of what it compared and the link to its records.

use std::ops::Range;

use super::assets::records_link;
use super::view::Share;
use crate::language::{Message, Voice, text, units};
use crate::model::{KeptRecord, MILLISECOND_NS, TaskId};
use crate::render::charts::{self, Svg};
use crate::report::{Exhibit, Finding, InStage, Job, Oddity, Order, Selection, ShownIn, Unit};

pub struct FindingCard {
    pub title: String,
    pub text: String,
    pub advice: Option<String>,
    pub exhibit: ExhibitFigure,
    /// The link to where the page marks it, with its words.
    pub place: Option<(String, String)>,
    pub records: Option<String>,
    pub examples: Vec<RecordLink>,
}

pub struct ExhibitFigure {
    pub measure: String,
    /// Each with its label. A share's text is the figure.
    pub bars: Vec<(String, Share)>,
    pub course: Option<Svg>,
}

pub struct RecordLink {
    pub link: String,
    pub latency: String,
    pub id: String,
    pub table: String,
    pub place: String,
}

impl FindingCard {
    /// `charted_view` is the id of the job's view, if that has charts.
    pub fn of(finding: &Finding, job: &Job, charted_view: Option<&str>, voice: Voice) -> Self {
        Self {
            title: finding.title().text(voice),
            text: Message::paragraph(finding.sentences()).text(voice),
            advice: (!job.diagnosis.covers(finding)).then(|| finding.advice.text.text(voice)),
            exhibit: ExhibitFigure::of(&finding.exhibit, charted_view.is_some(), voice),
            place: charted_view.and_then(|view| place_of(finding, job, view, voice)),
            records: job
                .figures
                .has_records()
                .then(|| link_to(&finding.selection, job)),
            examples: finding.examples.iter().map(RecordLink::of).collect(),
        }
    }
}

fn place_of(finding: &Finding, job: &Job, view: &str, voice: Voice) -> Option<(String, String)> {
    let (id, is_chart) = match finding.shown_in()? {
        ShownIn::Story => job.diagnosis.story.as_ref().map(|_| ("story", true))?,
        ShownIn::Heatmap => job.distributions.as_ref().map(|_| ("heatmap", true))?,
        ShownIn::List(id) => (id, false),
        ShownIn::Section(id) => {
            let section = job
                .diagnosis
                .sections
                .iter()
                .find(|section| section.id == id)?;
            (id, section.chart.is_some())
        }
    };
    let words = if is_chart {
        voice.say("link-chart")
    } else {
        voice.say("link-table")
    };
    Some((format!("#{view}-{id}"), words))
}

impl ExhibitFigure {
    fn of(exhibit: &Exhibit, has_charts: bool, voice: Voice) -> Self {
        let measure = exhibit.measure.text(voice);
        let values = exhibit.bars.iter().map(|bar| bar.value);
        let largest = values.fold(f64::MIN_POSITIVE, f64::max);
        let bars = exhibit.bars.iter().map(|bar| {
            let text = match exhibit.unit {
                Unit::Count if bar.value.fract() == 0.0 => units::count(bar.value as u64),
                Unit::Count => units::rough_count(bar.value),
                Unit::Nanoseconds => units::duration(bar.value.round() as u64),
                Unit::Bytes => units::bytes(bar.value as u64),
            };
            let share = Share {
                text,
                ..Share::of(bar.value / largest)
            };
            (bar.label.text(voice), share)
        });
        let course = exhibit.course.as_ref().filter(|_| has_charts);
        Self {
            bars: bars.collect(),
            course: course.map(|course| charts::course(course, exhibit.unit, &measure)),
            measure,
        }
    }
}

/// `assets/filters.js` reads these keys.
fn link_to(selection: &Selection, job: &Job) -> String {
    let in_ms = |ns: u64| ns as f64 / MILLISECOND_NS as f64;
    let stretch =
        |time_ns: &Range<u64>| format!("{}..{}", in_ms(time_ns.start), in_ms(time_ns.end));
    let tasks = Vec::from_iter(selection.tasks.iter().map(TaskId::to_string));

    let mut filters = vec![("task", tasks.join(","))];
    if let Some(table) = &selection.table {
        filters.push(("table", text::name(table)));
    }
    match selection.oddity {
        Some(Oddity::Failed) => filters.push(("only", "failed".to_owned())),
        Some(Oddity::ClockSteppedBack) => filters.push(("only", "stepped-back".to_owned())),
        None => {}
    }
    match &selection.in_stage {
        Some(InStage::Began { stage, time_ns }) => {
            filters.extend([("stage", stage.to_string()), ("began", stretch(time_ns))]);
        }
        Some(InStage::TookAtLeast { stage, ns }) => {
            filters.extend([
                ("stage", stage.to_string()),
                ("gap", in_ms(*ns).to_string()),
            ]);
        }
        None => {}
    }
    if let Some(time_ns) = &selection.in_flight_ns {
        filters.push(("during", stretch(time_ns)));
    }
    if let Some(numbers) = &selection.numbers {
        filters.push(("batch", format!("{}..{}", numbers.start(), numbers.end())));
    }
    match selection.order {
        Order::Slowest => {}
        Order::Earliest => filters.push(("order", "earliest".to_owned())),
        Order::Latest => filters.push(("order", "latest".to_owned())),
    }
    if let Some(count) = selection
        .count
        .or_else(|| records_of_members(selection, job))
    {
        filters.push(("of", count.to_string()));
    }
    let filters = filters.iter().map(|(key, value)| (*key, value.as_str()));
    records_link(&Vec::from_iter(filters))
}

/// For a selection of nothing but a table or some tasks.
fn records_of_members(selection: &Selection, job: &Job) -> Option<u64> {
    let is_narrower = selection.oddity.is_some()
        || selection.in_stage.is_some()
        || selection.in_flight_ns.is_some()
        || selection.numbers.is_some();
    if is_narrower {
        return None;
    }
    match (&selection.table, &selection.tasks[..]) {
        (Some(name), []) => {
            let table = job.tables.iter().find(|table| table.name == *name)?;
            Some(table.figures.outcomes.records)
        }
        (None, ids @ [_, ..]) => {
            let tasks = job.tasks.iter().filter(|task| ids.contains(&task.id));
            Some(tasks.map(|task| task.figures.outcomes.records).sum())
        }
        _ => None,
    }
}

impl RecordLink {
    pub fn of(record: &KeptRecord) -> Self {
        let id = record.trace_id.to_string();
        let line = record.origin.line().unwrap_or(0).to_string();
        let number = record.timeline.number().map(|number| format!("#{number}"));
        Self {
            link: records_link(&[("record", &id), ("line", &line)]),
            latency: units::measured(record.latency_ns(), record.timeline.clock),
            id: format!("{:016x}", record.trace_id.0),
            table: number.unwrap_or_else(|| text::name(&record.group)),
            place: text::place(&record.origin),
        }
    }
}
