//! The lineage graph for Graphviz. Nodes are numbered, so a name is only ever a label.

use std::fmt::Write;

use super::text;
use super::words::{self, Lang};
use crate::analysis::graph::{Graph, Role, Selection};

/// Graphviz reads escapes such as `\N`, and HTML entities, inside any label.
fn label(text: &str) -> String {
    text::clipped(text, 300)
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}

pub fn graph(graph: &Graph<'_>, selection: &Selection<'_>) -> String {
    let mut out =
        "digraph lineage {\n  rankdir=LR;\n  node [shape=box, fontname=\"sans-serif\"];\n"
            .to_owned();
    for &index in &selection.nodes {
        let node = &graph.nodes[index];
        let namespace = if node.role == Role::Dataset {
            &*node.name.namespace
        } else {
            ""
        };
        let brief = words::graph::brief(node, Lang::English);
        let lines = Vec::from_iter(
            [&*node.name.name, namespace, &brief]
                .into_iter()
                .filter(|it| !it.is_empty())
                .map(label),
        );
        let shape = if node.role == Role::Dataset {
            ""
        } else {
            ", style=rounded"
        };
        let colour = if node.failures() > 0 {
            ", color=red"
        } else {
            ""
        };
        _ = writeln!(
            out,
            "  n{index} [label=\"{}\"{shape}{colour}];",
            lines.join("\\n")
        );
    }
    for ((from, to), derived) in graph
        .edges
        .iter()
        .filter(|((from, to), _)| selection.nodes.contains(from) && selection.nodes.contains(to))
    {
        _ = writeln!(
            out,
            "  n{from} -> n{to}{};",
            if derived.0 { " [style=dashed]" } else { "" }
        );
    }
    out + "}\n"
}
