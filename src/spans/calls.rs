//! Which spans are calls to another service.
//!
//! A client span's own time is the time that its server span does not cover: on the network, or in a queue before the
//! server starts its span. So it is the callee's time, though the caller reports it.
//!
//! A call is a `CLIENT` span whose children are in one other service, or that has none and names a `peer.service`. A span of
//! no kind counts too, if its parent is in its own service.

use crate::model::{Role, ShownSpan, Span, Symbol};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Callee<'a> {
    /// The first span that answered the call.
    Traced(&'a Span),
    /// It has no spans, and the caller names it.
    Named(Symbol),
}

impl Callee<'_> {
    pub fn service(self) -> Symbol {
        match self {
            Self::Traced(span) => span.service,
            Self::Named(service) => service,
        }
    }

    pub fn instance(self) -> Symbol {
        match self {
            Self::Traced(span) => span.instance,
            Self::Named(_) => Symbol::none(),
        }
    }
}

/// What lies around one span.
#[derive(Clone, Copy, Default)]
struct Neighbours<'a> {
    has_parent_in_own_service: bool,
    first_child: Option<&'a Span>,
    has_children_in_several_services: bool,
}

/// For each row, whom it calls. Each parent comes before its children.
pub fn callees(rows: &[ShownSpan]) -> impl Iterator<Item = Option<Callee<'_>>> {
    let mut neighbours = vec![Neighbours::default(); rows.len()];
    let mut ancestors: Vec<usize> = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        while ancestors
            .pop_if(|&mut last| rows[last].depth >= row.depth)
            .is_some()
        {}
        // A very large trace keeps only some of its rows, so the parent may be missing.
        if let Some(&parent) = ancestors.last()
            && rows[parent].depth + 1 == row.depth
        {
            let service = row.span.service;
            neighbours[index].has_parent_in_own_service = rows[parent].span.service == service;
            let first_child = *neighbours[parent].first_child.get_or_insert(&row.span);
            neighbours[parent].has_children_in_several_services |= first_child.service != service;
        }
        ancestors.push(index);
    }
    let spans = rows.iter().map(|row| &row.span);
    spans
        .zip(neighbours)
        .map(|(span, neighbours)| callee(span, neighbours))
}

fn callee<'a>(span: &Span, neighbours: Neighbours<'a>) -> Option<Callee<'a>> {
    let may_be_a_call = match span.role {
        Role::Client => true,
        // The span by which a request enters a service is that service's work, whatever lies below it.
        Role::Unknown => neighbours.has_parent_in_own_service,
        Role::Server | Role::Producer | Role::Consumer | Role::Follower => false,
    };
    if !may_be_a_call || neighbours.has_children_in_several_services {
        return None;
    }
    let callee = match neighbours.first_child {
        Some(child) if matches!(child.role, Role::Consumer | Role::Follower) => return None,
        Some(child) => Callee::Traced(child),
        None => Callee::Named(span.peer()?),
    };
    (callee.service() != span.service).then_some(callee)
}
