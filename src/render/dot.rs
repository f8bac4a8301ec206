//! The lineage graph for Graphviz. Nodes are numbered, so a name is only ever a label.

use std::fmt::Write;

use super::lineage_words;
use crate::language::{Lang, text};
use crate::report::lineage::{Node, Role, Subgraph};

const HEADER: &str =
    "digraph lineage {\n  rankdir=LR;\n  node [shape=box, fontname=\"sans-serif\"];\n";

pub fn graph(graph: &Subgraph, lang: Lang) -> String {
    let mut out = HEADER.to_owned();
    for node in &graph.nodes {
        _ = write!(out, "  n{} [label=\"{}\"", node.number, label(node, lang));
        if node.role != Role::Dataset {
            out += ", style=rounded";
        }
        if node.status.failures > 0 {
            out += ", color=red";
        }
        out += "];\n";
    }
    for link in &graph.links {
        _ = write!(out, "  n{} -> n{}", link.edge.from, link.edge.to);
        if link.is_derived {
            out += " [style=dashed]";
        }
        out += ";\n";
    }
    out + "}\n"
}

fn label(node: &Node, lang: Lang) -> String {
    let namespace = match node.role {
        Role::Dataset => &*node.name.namespace,
        Role::Job | Role::Task => "",
    };
    let status = lineage_words::status(node.status, lang);
    let lines: Vec<String> = [&*node.name.name, namespace, &status]
        .into_iter()
        .filter(|line| !line.is_empty())
        .map(escaped)
        .collect();
    lines.join("\\n")
}

/// Graphviz reads escapes such as `\N`, and HTML entities, inside any label.
fn escaped(line: &str) -> String {
    text::clipped(line, 300)
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}
