//! The lineage graph on the page. `assets/lineage.js` reads this layout, and draws any neighbourhood the same way.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::assets::embedded_json;
use crate::analysis::Analysis;
use crate::analysis::graph::{Direction, Graph, Node, Place, Role};
use crate::render::charts::text_width;
use crate::render::words::{self, Lang, say};
use crate::render::{text, units};

/// A larger graph is shown one neighbourhood at a time, which takes the script.
const MOST_DRAWN: usize = 60;
const BOX: (usize, usize) = (148, 40);
const STEP: (usize, usize) = (178, 52);
const LISTED: usize = 30;
/// How many columns a dataset lists, and whether with their sources. The first that fits is taken.
const DETAILS: [(usize, bool); 4] = [(300, true), (300, false), (30, false), (0, false)];

#[derive(Template)]
#[template(path = "lineage.html")]
pub struct Section {
    lang: Lang,
    caption: String,
    json: String,
    size: (usize, usize),
    boxes: Vec<DrawnBox>,
    /// Each with its class.
    paths: Vec<(String, &'static str)>,
    untimed: Vec<[String; 4]>,
    untimed_runs: u64,
    unresolved: Vec<(String, String)>,
}

impl askama::filters::HtmlSafe for Section {}

struct DrawnBox {
    at: (usize, usize),
    class: String,
    lines: [String; 2],
    title: String,
}

fn class(node: &Node<'_>) -> String {
    format!(
        "{}{}",
        node.role.name(),
        if node.failures() > 0 { " failed" } else { "" }
    )
}

/// The end of a name tells most, so a long one loses its qualifiers first.
fn lines(node: &Node<'_>, lang: Lang) -> [String; 2] {
    let fits = |text: &str| text_width(text) as usize <= BOX.0 + 8;
    let fitted = |text: &str| {
        (4..=text.len().clamp(4, 24))
            .rev()
            .map(|most| text::clipped(text, most))
            .find(|it| fits(it))
            .unwrap_or_default()
    };
    let name = text::name(&node.name.name);
    let (qualifiers, last) = name
        .rsplit_once(['.', '/'])
        .filter(|(_, last)| !fits(&name) && !last.is_empty())
        .unwrap_or(("", &name));
    let brief = words::graph::brief(node, lang);
    [
        fitted(last),
        fitted(
            [&brief, qualifiers, &node.name.namespace]
                .into_iter()
                .find(|it| !it.is_empty())
                .unwrap_or_default(),
        ),
    ]
}

/// A table that a finding is about, or else a job that failed, or else the slowest.
fn focus(analysis: &Analysis<'_>) -> Option<usize> {
    let graph = &analysis.graph;
    let of_finding = analysis
        .jobs_by_p99()
        .into_iter()
        .flat_map(|job| &job.findings)
        .find_map(|finding| graph.table(finding.cause.table()?));
    let interest = |node: &Node<'_>| {
        (
            node.neighbours.iter().any(|it| !it.is_empty()),
            node.failures() > 0,
            node.role == Role::Job,
            node.time_ns(),
        )
    };
    of_finding.or_else(|| {
        (0..graph.nodes.len())
            .rev()
            .max_by_key(|&node| interest(&graph.nodes[node]))
    })
}

impl Section {
    pub fn of(analysis: &Analysis<'_>, most_bytes: usize, lang: Lang) -> Option<Self> {
        let (graph, focus) = (&analysis.graph, focus(analysis)?);
        let (places, lineage, mut seen) = (graph.places(), graph.lineage, BTreeSet::new());
        let mut others = Vec::from_iter(0..graph.nodes.len());
        others.sort_by_key(|&node| {
            (
                graph.nodes[node].role != Role::Job,
                std::cmp::Reverse(graph.nodes[node].time_ns()),
            )
        });
        let related = [Direction::Upstream, Direction::Downstream]
            .into_iter()
            .flat_map(|way| graph.reach(&[focus], way).into_iter().take(MOST_DRAWN));
        let mut kept: Vec<usize> = [focus]
            .into_iter()
            .chain(related.map(|it| it.0))
            .chain(others)
            .filter(|&it| seen.insert(it))
            .collect();
        kept.truncate((most_bytes / 130).max(1));
        let json = loop {
            let is_hopeless = lineage.columns.len() * 50 + kept.len() * 130 > most_bytes;
            let details = DETAILS.into_iter().skip(if kept.len() < graph.nodes.len() {
                2
            } else {
                usize::from(is_hopeless)
            });
            match details
                .map(|detail| data(graph, &kept, &places, detail, lang))
                .find(|it| it.len() <= most_bytes || kept.len() == 1)
            {
                Some(json) => break json,
                None => kept.truncate((kept.len() * 2 / 3).max(1)),
            }
        };
        let [shown, all] = [kept.len(), graph.nodes.len()].map(|count| units::count(count as u64));
        let untimed = lineage.untimed.iter().rev().take(LISTED).map(|it| {
            let failure = it
                .failure
                .as_deref()
                .map(|message| format!(" · {}", words::quoted(message, lang)))
                .unwrap_or_default();
            [
                text::name(&it.job.name),
                text::name(&it.run),
                units::time(it.time_ns),
                text::name(&it.reason) + &failure,
            ]
        });
        let mut section = Self {
            lang,
            caption: match kept.len() < graph.nodes.len() {
                true => say!(
                    lang,
                    "The page holds {shown} of the {all} nodes; `staintrace lineage` has them all.",
                    "本页包含 {all} 个节点中的 {shown} 个；`staintrace lineage` 可查看全部。"
                ),
                false => String::new(),
            },
            json,
            size: (0, 0),
            boxes: Vec::new(),
            paths: Vec::new(),
            untimed: untimed.collect(),
            untimed_runs: lineage.untimed_runs,
            unresolved: lineage
                .unresolved
                .iter()
                .take(LISTED)
                .map(|it| (text::name(&it.job.name), text::clipped(&it.cause, 300)))
                .collect(),
        };
        if graph.nodes.len() <= MOST_DRAWN {
            section.draw(graph, &places);
        }
        Some(section)
    }

    pub fn bytes(&self) -> usize {
        self.json.len()
    }

    fn draw(&mut self, graph: &Graph<'_>, places: &[Place]) {
        let at = |node: usize| {
            (
                4 + places[node].layer * STEP.0,
                4 + places[node].rank * STEP.1,
            )
        };
        for (index, node) in graph.nodes.iter().enumerate() {
            let title = format!(
                "{}\n{}",
                text::path(&node.name.name),
                words::graph::figures(node, self.lang)
            );
            self.boxes.push(DrawnBox {
                at: at(index),
                class: class(node),
                lines: lines(node, self.lang),
                title,
            });
            self.size = (
                self.size.0.max(at(index).0 + BOX.0 + 20),
                self.size.1.max(at(index).1 + BOX.1 + 20),
            );
        }
        for (&(from, to), derived) in &graph.edges {
            let ((x1, y1), (x2, y2)) = (
                (at(from).0 + BOX.0, at(from).1 + BOX.1 / 2),
                (at(to).0, at(to).1 + BOX.1 / 2),
            );
            let path = match x1 < x2 {
                true => format!(
                    "M{x1} {y1}C{} {y1} {} {y2} {x2} {y2}m-5-4l5 4l-5 4",
                    x1 + 17,
                    x2 - 17
                ),
                false => format!(
                    "M{} {}c0 18 {across} {} {across} {}m-4 5l4-5l4 5",
                    x1 - BOX.0 / 2,
                    y1 + BOX.1 / 2,
                    y2 as i64 - y1 as i64 + 18,
                    y2 as i64 - y1 as i64,
                    across = at(to).0 as i64 - at(from).0 as i64
                ),
            };
            self.paths
                .push((path, if derived.0 { "edge derived" } else { "edge" }));
        }
    }
}

fn data(
    graph: &Graph<'_>,
    kept: &[usize],
    places: &[Place],
    (most_columns, has_sources): (usize, bool),
    lang: Lang,
) -> String {
    let (columns, position) = (
        graph.columns(),
        BTreeMap::from_iter(kept.iter().enumerate().map(|(at, &node)| (node, at))),
    );
    let mut sources = BTreeMap::<_, Vec<String>>::new();
    for (edge, derived) in graph.lineage.columns.iter().filter(|_| has_sources) {
        let derived = if derived.0 {
            lang.pick(", derived", "，推导")
        } else {
            ""
        };
        let source = format!(
            "{}.{} ({}{derived})",
            text::name(&edge.from.name),
            text::name(&edge.from_column),
            edge.usage.name()
        );
        sources
            .entry((&edge.to, edge.to_column.as_deref()))
            .or_default()
            .push(source);
    }
    let nodes = kept.par_iter().map(|&index| {
        let (node, Place { layer, rank }) = (&graph.nodes[index], places[index]);
        let own = columns
            .get(&node.name)
            .filter(|_| node.role == Role::Dataset)
            .map_or(&[][..], |it| it);
        let listed = own
            .iter()
            .take(most_columns)
            .map(|&it| Some(it))
            .chain((node.role == Role::Dataset).then_some(None));
        let listed = listed.filter_map(|column| {
            let (name, from) = (
                column.map_or(lang.pick("(its rows)", "（所有行）").to_owned(), text::name),
                sources.get(&(&node.name, column)),
            );
            from.map(|from| json!([name, from.join(", ")]))
                .or(column.map(|_| json!(name)))
        });
        let (name, namespace) = (
            text::path(&node.name.name),
            text::name(&node.name.namespace),
        );
        embedded_json(&(
            class(node),
            name,
            namespace,
            layer,
            rank,
            lines(node, lang),
            words::graph::figures(node, lang),
            Value::from_iter(listed),
            own.len().saturating_sub(most_columns),
        ))
    });
    let edges = graph.edges.iter().filter_map(|((from, to), derived)| {
        Some([
            *position.get(from)?,
            *position.get(to)?,
            usize::from(derived.0),
        ])
    });
    let (size, step, edges) = (
        json!(BOX),
        json!(STEP),
        embedded_json(&Vec::from_iter(edges.flatten())),
    );
    let nodes = nodes.collect::<Vec<_>>().join(",");
    format!(
        r#"{{"box":{size},"edges":{edges},"most":{MOST_DRAWN},"nodes":[{nodes}],"step":{step}}}"#
    )
}
