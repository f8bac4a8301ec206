//! Boxes and arrows. `assets/lineage.js` draws any neighbourhood the same way.

use crate::language::{Lang, text};
use crate::render::charts::text_width;
use crate::render::lineage_words;
use crate::report::lineage::{Diagram, DiagramNode, Node, Place};

pub const BOX_WIDTH: i64 = 148;
pub const BOX_HEIGHT: i64 = 40;
/// From one box to the next.
pub const LAYER_STEP: i64 = 178;
pub const RANK_STEP: i64 = 52;
const MARGIN: i64 = 4;
/// Past the last box, for the edges that run beneath it.
const FAR_MARGIN: i64 = 20;
const FEWEST_LINE_CHARS: usize = 4;
const MOST_LINE_CHARS: usize = 24;

pub struct Drawing {
    pub width: i64,
    pub height: i64,
    pub boxes: Vec<NodeBox>,
    pub arrows: Vec<Arrow>,
}

pub struct NodeBox {
    pub corner: Point,
    pub class: String,
    pub lines: [String; 2],
    pub tooltip: String,
}

pub struct Arrow {
    pub path: String,
    pub is_derived: bool,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub x: i64,
    pub y: i64,
}

impl Drawing {
    pub fn of(diagram: &Diagram, lang: Lang) -> Self {
        let mut nodes: Vec<&DiagramNode> = diagram.nodes.iter().collect();
        nodes.sort_by_key(|placed| placed.node.number);
        let boxes: Vec<NodeBox> = nodes
            .into_iter()
            .map(|placed| NodeBox::of(placed, lang))
            .collect();
        let arrows = diagram.links.iter().map(|link| {
            let from = corner(diagram.nodes[link.edge.from].place);
            let to = corner(diagram.nodes[link.edge.to].place);
            Arrow {
                path: arrow_path(from, to),
                is_derived: link.is_derived,
            }
        });
        let last_x = boxes.iter().map(|node| node.corner.x).max().unwrap_or(0);
        let last_y = boxes.iter().map(|node| node.corner.y).max().unwrap_or(0);
        Self {
            width: last_x + BOX_WIDTH + FAR_MARGIN,
            height: last_y + BOX_HEIGHT + FAR_MARGIN,
            boxes,
            arrows: arrows.collect(),
        }
    }
}

impl NodeBox {
    fn of(placed: &DiagramNode, lang: Lang) -> Self {
        let node = &placed.node;
        let name = text::path(&node.name.name);
        Self {
            corner: corner(placed.place),
            class: class(node),
            lines: lines(node, lang),
            tooltip: format!("{name}\n{}", lineage_words::figures(node, lang)),
        }
    }
}

/// The top left one of its box.
fn corner(place: Place) -> Point {
    Point {
        x: MARGIN + place.layer as i64 * LAYER_STEP,
        y: MARGIN + place.rank as i64 * RANK_STEP,
    }
}

/// Between the boxes with these corners. An edge that closes a cycle runs back beneath them.
fn arrow_path(from: Point, to: Point) -> String {
    if from.x < to.x {
        let start_x = from.x + BOX_WIDTH;
        let start_y = from.y + BOX_HEIGHT / 2;
        let end_x = to.x;
        let end_y = to.y + BOX_HEIGHT / 2;
        let bends = format!("{} {start_y} {} {end_y}", start_x + 17, end_x - 17);
        format!("M{start_x} {start_y}C{bends} {end_x} {end_y}m-5-4l5 4l-5 4")
    } else {
        let start_x = from.x + BOX_WIDTH / 2;
        let start_y = from.y + BOX_HEIGHT;
        let across = to.x - from.x;
        let down = to.y - from.y;
        let bends = format!("0 18 {across} {}", down + 18);
        format!("M{start_x} {start_y}c{bends} {across} {down}m-4 5l4-5l4 5")
    }
}

pub fn class(node: &Node) -> String {
    let role = node.role.name();
    if node.status.failures > 0 {
        format!("{role} failed")
    } else {
        role.to_owned()
    }
}

/// The name, and the most telling thing that is left. The end of a name tells most, so a long one loses its qualifiers
/// first.
pub fn lines(node: &Node, lang: Lang) -> [String; 2] {
    let name = text::name(&node.name.name);
    let (qualifiers, last_part) = name
        .rsplit_once(['.', '/'])
        .filter(|(_, last_part)| !fits_in_a_box(&name) && !last_part.is_empty())
        .unwrap_or(("", &name));
    let status = lineage_words::status(node.status, lang);
    let remark = [&status, qualifiers, &node.name.namespace]
        .into_iter()
        .find(|remark| !remark.is_empty())
        .unwrap_or_default();
    [fitted(last_part), fitted(remark)]
}

/// The estimate of a text's width errs wide, so it may pass the box's a little.
fn fits_in_a_box(line: &str) -> bool {
    i64::from(text_width(line)) <= BOX_WIDTH + 8
}

fn fitted(line: &str) -> String {
    let most_chars = line.len().clamp(FEWEST_LINE_CHARS, MOST_LINE_CHARS);
    (FEWEST_LINE_CHARS..=most_chars)
        .rev()
        .map(|chars| text::clipped(line, chars))
        .find(|clipped| fits_in_a_box(clipped))
        .unwrap_or_default()
}
