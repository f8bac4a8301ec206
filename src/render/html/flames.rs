//! The calls that a job's time goes to, and a flame graph for each of its parts.

use std::sync::Arc;

use askama::Template;

use super::pipeline::colour_class;
use super::view::Share;
use crate::language::{Voice, message, tasks, units};
use crate::report::{Call, Diagnosis, Flame, WaitsOn};

/// A narrower frame could not be seen. That also bounds the page.
const LEAST_SHARE: f64 = 0.01;
const MOST_LEVELS: usize = 48;

#[derive(Template)]
#[template(path = "flames.html")]
pub struct Flames {
    voice: Voice,
    calls: Vec<CallRow>,
    graphs: Vec<Graph>,
}

impl askama::filters::HtmlSafe for Flames {}

struct CallRow {
    name: String,
    frame: String,
    share: Option<Share>,
    used: String,
    waits_on: String,
}

struct Graph {
    title: String,
    class: &'static str,
    levels: usize,
    frames: Vec<Frame>,
}

struct Frame {
    name: String,
    tooltip: String,
    level: usize,
    /// Both in percent of the graph.
    left: f64,
    width: f64,
    /// Of SeaTunnel or one of its plugins.
    is_own: bool,
}

impl Flames {
    /// `None` without samples.
    pub fn of(diagnosis: &Diagnosis, has_charts: bool, voice: Voice) -> Option<Self> {
        let row = |call: &Call| CallRow {
            name: Call::short_name(&call.frame).to_owned(),
            frame: call.frame.clone(),
            share: call.share.map(Share::of),
            used: call
                .transform
                .clone()
                .unwrap_or_else(|| call.used.noun().text(voice)),
            waits_on: match call.waits_on {
                Some(WaitsOn::Network) => voice.say("waits-on-network"),
                Some(WaitsOn::Lock) => voice.say("waits-on-lock"),
                Some(WaitsOn::Sleep) => voice.say("waits-on-sleep"),
                None => voice.say("waits-on-nothing"),
            },
        };
        let graphs = diagnosis.flames.iter().filter(|_| has_charts);
        (!diagnosis.calls.is_empty()).then(|| Self {
            voice,
            calls: diagnosis.calls.iter().map(row).collect(),
            graphs: graphs.map(|flame| Graph::of(flame, voice)).collect(),
        })
    }
}

impl Graph {
    fn of(flame: &Flame, voice: Voice) -> Self {
        let stacks = Vec::from_iter(
            flame
                .stacks
                .iter()
                .map(|(frames, &count)| (&frames[..], count)),
        );
        let samples = count(&stacks);
        let mut frames = Vec::new();
        // The stacks are sorted, so those that share their outer frames are neighbours.
        let mut open = vec![(&stacks[..], 0, 0)];
        while let Some((stacks, level, mut left)) = open.pop() {
            for alike in stacks.chunk_by(|(one, _), (next, _)| one.get(level) == next.get(level)) {
                let share = count(alike) as f64 / samples as f64;
                if let Some(frame) = alike[0]
                    .0
                    .get(level)
                    .filter(|_| share >= LEAST_SHARE && level < MOST_LEVELS)
                {
                    frames.push(Frame {
                        name: Call::short_name(frame).to_owned(),
                        tooltip: format!(
                            "{frame} · {}/{}",
                            units::count(count(alike)),
                            units::count(samples)
                        ),
                        level,
                        left: Share::of(left as f64 / samples as f64).width,
                        width: Share::of(share).width,
                        is_own: frame.contains(".seatunnel.") && !frame.contains(".shade."),
                    });
                    open.push((alike, level + 1, left));
                }
                left += count(alike);
            }
        }
        Self {
            title: message!(
                "heading-flame",
                part = tasks::component(flame.part),
                samples = units::count(samples)
            )
            .text(voice),
            class: colour_class(flame.part),
            levels: frames
                .iter()
                .map(|frame| frame.level + 1)
                .max()
                .unwrap_or(0),
            frames,
        }
    }
}

fn count(stacks: &[(&[Arc<str>], u64)]) -> u64 {
    stacks.iter().map(|(_, count)| count).sum()
}
