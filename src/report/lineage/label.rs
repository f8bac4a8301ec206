//! Names that are as short as they can be, and still tell nodes apart.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Role;
use crate::analysis::graph::Graph;
use crate::model::Name;

pub struct Label {
    pub name: Arc<str>,
    /// Only where another node has the same name.
    pub namespace: Option<Arc<str>>,
}

/// How many nodes of each role have each name.
pub(super) struct Labeller<'a>(BTreeMap<(Role, &'a str), usize>);

impl<'a> Labeller<'a> {
    pub fn of(graph: &'a Graph<'_>) -> Self {
        let mut counts = BTreeMap::new();
        for node in &graph.nodes {
            *counts.entry((node.role, &*node.name.name)).or_default() += 1;
        }
        Self(counts)
    }

    pub fn label(&self, role: Role, name: &Name) -> Label {
        let count = self.0.get(&(role, &*name.name)).copied().unwrap_or(0);
        Label {
            name: name.name.clone(),
            namespace: (count > 1).then(|| name.namespace.clone()),
        }
    }
}
