//! The boxes of the pipeline's picture.

use super::view::Share;
use crate::language::{Message, Voice, message, tasks, units};
use crate::model::{Clock, Component, StageId};
use crate::render::charts::stage_class;
use crate::report::{Basis, Job, PartLatency, PartRate, Picture, Throughput, Urgency};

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
    match (&job.diagnosis.picture, &job.diagnosis.throughput) {
        (Picture::Rates(parts), Some(throughput)) => parts
            .iter()
            .take(MOST_NODES)
            .map(|part| by_rate(part, throughput, voice))
            .collect(),
        (Picture::Latencies(parts), _) => parts
            .iter()
            .take(MOST_NODES)
            .map(|part| by_latency(part, job.figures.clock, voice))
            .collect(),
        (Picture::Stages(stages), _) => stages
            .iter()
            .filter_map(|&stage| of_stage(stage, job, voice))
            .collect(),
        _ => Vec::new(),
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

fn class_of(component: Component) -> String {
    let class = match component {
        Component::Source => "s0",
        Component::Transform => "s1",
        Component::Queue => "s3",
        _ => "s4",
    };
    class.to_owned()
}

fn by_rate(part: &PartRate, throughput: &Throughput, voice: Voice) -> Node {
    let say = |message: Message| message.text(voice);
    let is_queue = part.component == Component::Queue;
    let figure = match part.rows_queued {
        Some(rows) => message!(
            "label-rows-queued",
            count = rows.round() as usize,
            rows = units::rough_count(rows.round())
        ),
        None => part.rows_per_s.map_or_else(
            || message!("label-not-seen"),
            |rate| message!("rate", rate = units::rough_count(rate)),
        ),
    };
    let row_time = part
        .row_ns
        .map(|ns| message!("label-row-time", time = units::rough_duration(ns as u64)));
    let share = match part.busy {
        Some(busy) => Share {
            text: units::whole_percent(busy),
            ..Share::of(busy)
        },
        None => Share {
            text: say(message!("label-not-seen")),
            width: 0.0,
        },
    };
    let label = say(if is_queue {
        message!("label-full")
    } else {
        message!("label-busy")
    });
    Node {
        name: tasks::component(part.component).text(voice),
        plugins: part.plugins.clone(),
        class: class_of(part.component),
        figure: say(figure),
        detail: row_time.map(say).unwrap_or_default(),
        bars: Vec::from_iter((throughput.basis == Basis::Traces).then_some(Bar {
            label,
            share,
            class: "",
        })),
        is_limit: part.is_limit,
        badge: if part.is_limit {
            say(message!("label-limit"))
        } else {
            String::new()
        },
    }
}

fn by_latency(part: &PartLatency, clock: Clock, voice: Voice) -> Node {
    Node {
        name: tasks::component(part.component).text(voice),
        plugins: part.plugins.clone(),
        class: match (part.component, part.stage) {
            (Component::Queue, Some(stage)) => stage_class(stage),
            (component, _) => class_of(component),
        },
        figure: units::mean(part.mean_ns, clock),
        detail: voice.say("label-a-row"),
        bars: vec![
            Bar {
                label: voice.say("label-spent"),
                share: Share::of(part.spent_share),
                class: "faint",
            },
            Bar {
                label: voice.say("label-caused"),
                share: Share::of(part.caused_share),
                class: "",
            },
        ],
        is_limit: part.is_limit,
        badge: match part.component {
            _ if part.is_limit => voice.say("label-the-cause"),
            _ if part.is_backed_up => voice.say("label-backed-up"),
            Component::Source => voice.say("label-reads-not-traced"),
            _ => String::new(),
        },
    }
}
