//! As much of the graph as there is room for, in the JSON that `assets/lineage.js` reads.

use std::collections::BTreeMap;

use foldhash::HashSet;
use rayon::prelude::*;
use serde::ser::{Serialize, SerializeSeq, Serializer};
use serde_json::{Map, Value, json};

use super::MOST_DRAWN;
use super::drawing::{self, BOX_HEIGHT, BOX_WIDTH, LAYER_STEP, RANK_STEP};
use super::labels::Labels;
use crate::language::{Lang, message, text};
use crate::model::Name;
use crate::render::html::assets::embedded_json;
use crate::render::lineage_words::{self as words, UsageNotes};
use crate::report::lineage::{ColumnLink, Diagram, DiagramNode, Role};

/// About the least that each takes. They spare the attempts that cannot fit.
const NODE_BYTES: usize = 130;
const SOURCE_BYTES: usize = 50;
const FEW_COLUMNS: usize = 30;

/// What a dataset says of its columns.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    ColumnsWithSources,
    Columns,
    FewColumns,
    NoColumns,
}

pub struct Packed {
    pub json: String,
    pub node_count: usize,
}

/// Gives up the detail first, and then the nodes that matter least.
pub fn pack(diagram: &Diagram, labels: &Labels<'_>, most_bytes: usize, lang: Lang) -> Packed {
    let mut node_count = (most_bytes / NODE_BYTES).clamp(1, diagram.nodes.len());
    loop {
        for detail in details_to_try(diagram, node_count, most_bytes) {
            let json = Packer::new(diagram, labels, detail, lang).graph(node_count);
            if json.len() <= most_bytes || node_count == 1 {
                return Packed { json, node_count };
            }
        }
        node_count = (node_count * 2 / 3).max(1);
    }
}

fn details_to_try(diagram: &Diagram, node_count: usize, most_bytes: usize) -> Vec<Detail> {
    let mut details = Vec::new();
    if node_count == diagram.total_nodes {
        if let Some(links) = &diagram.column_links
            && links.len() * SOURCE_BYTES + node_count * NODE_BYTES <= most_bytes
        {
            details.push(Detail::ColumnsWithSources);
        }
        details.push(Detail::Columns);
    }
    details.extend([Detail::FewColumns, Detail::NoColumns]);
    details
}

/// By dataset and column, in lower case. The column is `None` for the sources that decide the rows.
type Sources<'a> = BTreeMap<(&'a Name, Option<String>), String>;

fn sources(links: &[ColumnLink], lang: Lang) -> Sources<'_> {
    let mut usage_notes = UsageNotes::new(lang);
    let mut sources = Sources::new();
    let mut seen = HashSet::default();
    for link in links {
        let edge = &link.edge;
        let column = (&edge.to, edge.to_column.as_deref().map(str::to_lowercase));
        // A step and the statement that it runs are two jobs, and both have the edge.
        if !seen.insert((
            column.clone(),
            &edge.from,
            edge.from_column.to_lowercase(),
            edge.usage,
        )) {
            continue;
        }
        let list = sources.entry(column).or_default();
        if !list.is_empty() {
            list.push_str(", ");
        }
        list.push_str(&text::name(&edge.from.name));
        list.push('.');
        list.push_str(&text::name(&edge.from_column));
        list.push_str(usage_notes.note(edge.usage, link.is_derived));
    }
    sources
}

struct Packer<'a> {
    diagram: &'a Diagram,
    labels: &'a Labels<'a>,
    most_columns: usize,
    sources: Sources<'a>,
    lang: Lang,
}

impl<'a> Packer<'a> {
    fn new(diagram: &'a Diagram, labels: &'a Labels<'a>, detail: Detail, lang: Lang) -> Self {
        let most_columns = match detail {
            Detail::ColumnsWithSources | Detail::Columns => usize::MAX,
            Detail::FewColumns => FEW_COLUMNS,
            Detail::NoColumns => 0,
        };
        let sources = match &diagram.column_links {
            Some(links) if detail == Detail::ColumnsWithSources => sources(links, lang),
            _ => Sources::new(),
        };
        Self {
            diagram,
            labels,
            most_columns,
            sources,
            lang,
        }
    }

    fn graph(&self, node_count: usize) -> String {
        let total = self.diagram.total_nodes;
        let nodes: Vec<String> = self.diagram.nodes[..node_count]
            .par_iter()
            .map(|placed| embedded_json(&self.node(placed, node_count < total)))
            .collect();
        let nodes = nodes.join(",");
        let edges = embedded_json(&self.edges(node_count));
        let size = json!([BOX_WIDTH, BOX_HEIGHT]);
        let step = json!([LAYER_STEP, RANK_STEP]);
        format!(
            r#"{{"box":{size},"edges":{edges},"most":{MOST_DRAWN},"nodes":[{nodes}],"step":{step},"total":{total}}}"#
        )
    }

    /// Three numbers for each: from, to, and 1 if it is derived.
    fn edges(&self, node_count: usize) -> Vec<usize> {
        let links = self.diagram.links.iter();
        links
            .filter(|link| link.edge.from < node_count && link.edge.to < node_count)
            .flat_map(|link| [link.edge.from, link.edge.to, usize::from(link.is_derived)])
            .collect()
    }

    fn node(&self, placed: &DiagramNode, is_graph_cut: bool) -> PackedNode {
        let node = &placed.node;
        let listed_columns = placed.columns.listed.len().min(self.most_columns);
        PackedNode {
            class: drawing::class(node),
            name: text::path(&node.name.name),
            namespace: text::name(&node.name.namespace),
            layer: placed.place.layer,
            rank: placed.place.rank,
            lines: self.labels.lines(node),
            figures: words::figures(node, self.lang),
            columns: self.columns(placed),
            unlisted_columns: placed.columns.total - listed_columns as u64,
            extras: self.extras(placed, is_graph_cut),
        }
    }

    /// What few nodes need. In a whole graph, the script can count the relatives itself.
    fn extras(&self, placed: &DiagramNode, is_graph_cut: bool) -> Map<String, Value> {
        let mut extras = Map::new();
        if !placed.owners.is_empty() {
            extras.insert("owners".into(), json!(placed.owners));
        }
        if !placed.by_job.is_empty() {
            let by_job = placed.by_job.iter().map(|(rank, node)| {
                let status = self.labels.status(node.status);
                json!([
                    rank,
                    drawing::class(node),
                    status,
                    words::figures(node, self.lang)
                ])
            });
            extras.insert("byJob".into(), by_job.collect());
        }
        if let Some(pairs) = &placed.feeds {
            extras.insert(
                "feeds".into(),
                pairs
                    .iter()
                    .map(|pair| json!([pair.from, pair.to]))
                    .collect(),
            );
        }
        if let Some(relatives) = placed.relatives.filter(|_| is_graph_cut) {
            let counts = [relatives.datasets_upstream, relatives.datasets_downstream];
            extras.insert("reach".into(), json!(counts));
        }
        extras
    }

    /// Each is a name, or a name and its sources.
    fn columns(&self, placed: &DiagramNode) -> Vec<Value> {
        let dataset = &placed.node.name;
        let mut columns = Vec::new();
        for column in placed.columns.listed.iter().take(self.most_columns) {
            let name = text::name(column);
            columns.push(
                match self.sources.get(&(dataset, Some(column.to_lowercase()))) {
                    Some(sources) => json!([name, sources]),
                    None => Value::String(name),
                },
            );
        }
        if placed.node.role == Role::Dataset
            && let Some(sources) = self.sources.get(&(dataset, None))
        {
            let name = message!("lineage-its-rows").text(self.lang);
            columns.push(json!([name, sources]));
        }
        columns
    }
}

struct PackedNode {
    class: String,
    name: String,
    namespace: String,
    layer: usize,
    rank: usize,
    lines: [String; 2],
    figures: String,
    columns: Vec<Value>,
    unlisted_columns: u64,
    extras: Map<String, Value>,
}

/// As a list, since keys would take nearly as much room as the values.
impl Serialize for PackedNode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        list.serialize_element(&self.class)?;
        list.serialize_element(&self.name)?;
        list.serialize_element(&self.namespace)?;
        list.serialize_element(&self.layer)?;
        list.serialize_element(&self.rank)?;
        list.serialize_element(&self.lines)?;
        list.serialize_element(&self.figures)?;
        list.serialize_element(&self.columns)?;
        list.serialize_element(&self.unlisted_columns)?;
        if !self.extras.is_empty() {
            list.serialize_element(&self.extras)?;
        }
        list.end()
    }
}
