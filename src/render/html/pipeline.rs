//! The boxes of the pipeline's picture.

use super::view::Share;
use crate::analysis::Job;
use crate::kinds::seatunnel::{Basis, PartRate, Throughput, plugin_names};
use crate::language::{Lang, Message, message};
use crate::model::Component;
use crate::render::charts::stage_class;
use crate::render::units;

const MOST_NODES: usize = 12;

pub struct Node {
    pub name: &'static str,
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

pub fn nodes(job: &Job<'_>, lang: Lang) -> Vec<Node> {
    match &job.rates.throughput {
        Some(throughput) if job.rates.verdict.is_some() => job
            .rates
            .parts
            .iter()
            .take(MOST_NODES)
            .map(|part| by_rate(part, throughput, lang))
            .collect(),
        _ => by_latency(job, lang),
    }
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

fn by_rate(part: &PartRate, throughput: &Throughput, lang: Lang) -> Node {
    let say = |message: Message| message.text(lang);
    let is_queue = part.component == Component::Queue;
    let figure = match part.rows_queued {
        Some(rows) => message!("label-rows-queued", rows = units::rough_count(rows.round())),
        None => message!("rate", rate = units::rough_count(throughput.rows_per_s)),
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
        name: lang.component(part.component),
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

fn by_latency(job: &Job<'_>, lang: Lang) -> Vec<Node> {
    let bar = |label: &str, share, class| Bar {
        label: label.to_owned(),
        share: Share::of(share),
        class,
    };
    let nodes = job.parts().into_iter().take(MOST_NODES).map(|part| Node {
        name: lang.component(part.component),
        plugins: job
            .config
            .map(|config| plugin_names(config, part.component))
            .unwrap_or_default(),
        class: match (part.component, part.stage) {
            (Component::Queue, Some(stage)) => stage_class(stage),
            (component, _) => class_of(component),
        },
        figure: units::mean(part.mean_ns, job.scope.clock),
        detail: lang.pick("a row", "每行").to_owned(),
        bars: vec![
            bar(lang.pick("spent", "耗时"), part.spent_share, "faint"),
            bar(lang.pick("caused", "造成"), part.caused_share, ""),
        ],
        is_limit: part.is_limit,
        badge: match part.component {
            _ if part.is_limit => lang.pick("the cause", "原因所在"),
            _ if part.is_backed_up => lang.pick("backed up", "积压"),
            Component::Source => lang.pick("reads not traced", "读取未追踪"),
            _ => "",
        }
        .to_owned(),
    });
    nodes.collect()
}
