//! The boxes of the pipeline's picture.

use super::view::Share;
use crate::language::{Message, Voice, message, tasks, units};
use crate::model::{Component, StageId};
use crate::render::charts::stage_class;
use crate::report::{Basis, Job, Part, Picture, Urgency};

const MOST_NODES: usize = 12;

pub struct Node {
    pub name: String,
    pub plugins: String,
    /// The CSS class of its colour.
    pub class: String,
    /// The large figure, and the small words after it.
    pub figure: String,
    pub detail: String,
    pub bars: Vec<Bar>,
    pub is_limit: bool,
    pub badge: String,
}

pub struct Bar {
    pub label: String,
    pub share: Share,
    pub class: &'static str,
}

pub fn nodes(job: &Job, voice: Voice) -> Vec<Node> {
    match &job.diagnosis.picture {
        Picture::Parts(parts) => (parts.iter().take(MOST_NODES))
            .map(|part| of_part(part, job, voice))
            .collect(),
        Picture::Stages(stages) => stages
            .iter()
            .filter_map(|&stage| of_stage(stage, job, voice))
            .collect(),
        Picture::None => Vec::new(),
    }
}

fn of_stage(id: StageId, job: &Job, voice: Voice) -> Option<Node> {
    let mut stages = job.figures.stages.iter().map(|stage| &stage.figures);
    let stage = stages.find(|stage| stage.id == id)?;
    let is_limit = job.diagnosis.verdict.stage == Some(id);
    Some(Node {
        name: voice.stage_name(id),
        plugins: String::new(),
        class: format!("stage {}", stage_class(id)),
        figure: units::mean(stage.latency.mean_ns, job.figures.clock),
        detail: voice.say("label-mean"),
        bars: vec![Bar {
            label: voice.say("label-spent"),
            share: Share::of(stage.share),
            class: "",
        }],
        is_limit,
        badge: match job.diagnosis.urgency {
            _ if !is_limit => String::new(),
            // The verdict is of the failure, which this stage did not cause.
            Urgency::Failed => voice.say("label-the-slowest"),
            Urgency::Troubled | Urgency::Usual => voice.say("label-the-cause"),
        },
    })
}

fn of_part(part: &Part, job: &Job, voice: Voice) -> Node {
    let bar = |label: Message, share, class| Bar {
        label: label.text(voice),
        share,
        class,
    };
    let is_queue = part.component == Component::Queue;
    let (figure, detail, bars);
    if let Some(spent) = part.spent_share {
        figure = Message::verbatim(units::mean(part.row_ns.unwrap_or(0.0), job.figures.clock));
        detail = Some(message!("label-a-row"));
        bars = vec![
            bar(message!("label-spent"), Share::of(spent), "faint"),
            bar(message!("label-caused"), Share::of(part.caused_share), ""),
        ];
    } else {
        figure = match (part.rows_queued.map(f64::round), part.rows_per_s) {
            (Some(rows), _) => message!(
                "label-rows-queued",
                count = rows as usize,
                rows = units::rough_count(rows)
            ),
            (None, Some(rate)) => message!("rate", rate = units::rough_count(rate)),
            (None, None) => message!("label-not-seen"),
        };
        detail = (part.row_ns)
            .map(|ns| message!("label-row-time", time = units::rough_duration(ns as u64)));
        let share = Share {
            text: (part.busy).map_or_else(|| voice.say("label-not-seen"), units::whole_percent),
            ..Share::of(part.busy.unwrap_or(0.0))
        };
        let label = if is_queue {
            message!("label-full")
        } else {
            message!("label-busy")
        };
        let is_timed = (job.diagnosis.throughput.iter()).any(|rates| rates.basis == Basis::Traces);
        bars = Vec::from_iter(is_timed.then(|| bar(label, share, "")));
    }
    Node {
        name: tasks::component(part.component).text(voice),
        plugins: part.plugins.clone(),
        class: colour_class(part.component).to_owned(),
        figure: figure.text(voice),
        detail: detail.map(|detail| detail.text(voice)).unwrap_or_default(),
        bars,
        is_limit: part.is_limit,
        badge: match (part.is_limit, part.spent_share) {
            (true, Some(_)) => voice.say("label-the-cause"),
            (true, None) => voice.say("label-limit"),
            (false, Some(_)) if part.component == Component::Source => {
                voice.say("label-reads-not-traced")
            }
            (false, _) => String::new(),
        },
    }
}

pub fn colour_class(part: Component) -> &'static str {
    match part {
        Component::Source => "s0",
        Component::Transform => "s1",
        Component::Queue => "s3",
        _ => "s4",
    }
}
