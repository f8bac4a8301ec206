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

/// `lane 1`, `lane 1 of pipeline 2`
pub fn lane_numbered(pipeline: i64, number: i64) -> Message {
    let lane = message!("lane", name = number.to_string());
    match pipeline {
        ..=1 => lane,
        _ => message!(
            "lane-of-pipeline",
            lane = lane,
            pipeline = pipeline.to_string()
        ),
    }
}

/// `lane 1's source`, `lane 1's sink 2`. An id that is not the engine's is its own name.
pub fn name(task: TaskId) -> Message {
    let Some(parts) = task.parts() else {
        return match task {
            TaskId::NETWORK => component(Component::Network),
            _ => message!("task-by-id", id = task.to_string()),
        };
    };
    let role = match parts.index {
        0 => component(Component::Source),
        1 => component(Component::Sink),
        index => message!("task-further-sink", index = index.to_string()),
    };
    message!(
        "task-in-lane",
        lane = lane_numbered(parts.pipeline, parts.subtask),
        role = role
    )
}

/// What its name leaves out: its id, which `--task` takes, and its worker.
pub fn details(task: TaskId, worker: Option<&str>) -> Option<Message> {
    let id = task
        .parts()
        .map(|_| message!("task-by-id", id = task.to_string()));
    let place = worker.map(|worker| message!("task-on-worker", worker = text::name(worker)));
    let details = Vec::from_iter(id.into_iter().chain(place));
    (!details.is_empty()).then(|| Message::first_few(details))
}

/// Its name, with its details.
pub fn task(task: TaskId, worker: Option<&str>) -> Message {
    match details(task, worker) {
        Some(details) => message!("task-with-details", task = name(task), details = details),
        None => name(task),
    }
}
