//! What to call the parts of a pipeline, and its tasks.

use super::{Message, message, text};
use crate::model::{Component, TaskId};

pub fn component(component: Component) -> Message {
    match component {
        Component::Source => message!("component-source"),
        Component::Transform => message!("component-transform"),
        Component::Queue => message!("component-queue"),
        Component::Sink => message!("component-sink"),
        Component::Network => message!("component-network"),
        Component::Checkpoint => message!("component-checkpoint"),
        Component::FlowControl => message!("component-flow-control"),
        Component::Other => message!("component-other"),
    }
}

/// What an engine's task id means: `pipeline 1, group 3, consumer 1, subtask 0`.
pub fn meaning(task: TaskId) -> Option<Message> {
    if task == TaskId::NETWORK {
        return Some(component(Component::Network));
    }
    let parts = task.parts()?;
    let role = match parts.index {
        0 => component(Component::Source),
        index => message!("task-consumer", index = index.to_string()),
    };
    Some(message!(
        "task-meaning",
        pipeline = parts.pipeline.to_string(),
        group = parts.group.to_string(),
        role = role,
        subtask = parts.subtask.to_string(),
    ))
}

/// Its meaning and its worker, as far as they are known.
pub fn details(task: TaskId, worker: Option<&str>) -> Option<Message> {
    let place = worker.map(|worker| message!("task-on-worker", worker = text::name(worker)));
    match (meaning(task), place) {
        (Some(meaning), Some(place)) => Some(message!(
            "task-meaning-and-worker",
            meaning = meaning,
            place = place
        )),
        (meaning, place) => meaning.or(place),
    }
}

/// The id, with its details.
pub fn task(task: TaskId, worker: Option<&str>) -> Message {
    match details(task, worker) {
        Some(details) => message!(
            "task-with-details",
            task = task.to_string(),
            details = details
        ),
        None => Message::verbatim(task.to_string()),
    }
}
