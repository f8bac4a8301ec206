//! A table or a query's result, with where each of its columns comes from, and the scopes in which names are looked up.

use std::collections::BTreeSet;
use std::sync::Arc;

use sqlparser::ast::{Ident, NamedWindowDefinition, ObjectName};

use crate::cause::Cause;
use crate::{Name, Usage};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    pub table: Name,
    pub column: Arc<str>,
    pub usage: Usage,
}

pub type Sources = BTreeSet<Source>;

/// A table's column, as it is.
pub fn unchanged(table: &Name, column: &Arc<str>) -> Sources {
    Sources::from([Source {
        table: table.clone(),
        column: column.clone(),
        usage: Usage::Identity,
    }])
}

pub fn used_as(
    sources: impl IntoIterator<Item = Source>,
    usage: Usage,
) -> impl Iterator<Item = Source> {
    sources.into_iter().map(move |source| Source {
        usage: source.usage.then(usage),
        ..source
    })
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Column {
    /// `None` for an expression with no alias.
    pub name: Option<Arc<str>>,
    pub sources: Sources,
}

impl Column {
    pub fn named(name: Arc<str>, sources: Sources) -> Self {
        Self {
            name: Some(name),
            sources,
        }
    }

    pub fn is(&self, name: &str) -> bool {
        self.name.as_deref().is_some_and(|own| same(own, name))
    }
}

/// Columns that cannot be listed.
#[derive(Clone, Debug, PartialEq)]
pub enum Unlisted {
    /// Those of a table with no schema, which keep their names.
    Of(Name),
    /// Those of a table function, which all come from its arguments.
    Computed(Sources),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Relation {
    pub columns: Vec<Column>,
    pub unlisted: Vec<Unlisted>,
    /// How many of the columns come before the first unlisted ones, and so have a known position.
    pub placed: usize,
    /// For a table with a schema, which may be partial or out of date; and for a `*` of such a table alone.
    pub table: Option<Name>,
    /// The columns that decide which rows there are.
    pub deciding: Sources,
    pub reads: BTreeSet<Name>,
}

impl Relation {
    /// It has any column, from nowhere that is known.
    pub fn opaque() -> Self {
        Self {
            unlisted: vec![Unlisted::Computed(Sources::new())],
            ..Self::default()
        }
    }

    pub fn lists(&self, name: &str) -> bool {
        self.columns.iter().any(|column| column.is(name))
    }

    pub fn push(&mut self, column: Column) {
        self.placed += usize::from(self.unlisted.is_empty());
        self.columns.push(column);
    }

    /// Takes over what `other` reads and what decides its rows.
    pub fn depend_on(&mut self, other: &Self) {
        self.deciding.extend(other.deciding.iter().cloned());
        self.reads.extend(other.reads.iter().cloned());
    }

    pub fn all_sources(&self) -> impl Iterator<Item = Source> {
        self.columns
            .iter()
            .flat_map(|column| column.sources.iter().cloned())
    }

    /// By position, as an alias with a column list does.
    pub fn rename<'a>(&mut self, names: impl IntoIterator<Item = &'a Ident>) {
        let names: Vec<_> = names
            .into_iter()
            .map(|name| Some(identifier(name)))
            .collect();
        if names.len() > self.placed && !self.unlisted.is_empty() {
            // Which of a table's columns they are is unknown.
            let sources = if let [Unlisted::Computed(sources)] = &self.unlisted[..] {
                sources.clone()
            } else {
                Sources::new()
            };
            self.columns.truncate(self.placed);
            self.columns.resize(
                names.len(),
                Column {
                    name: None,
                    sources,
                },
            );
            self.placed = names.len();
            self.unlisted.clear();
        }
        for (column, name) in self.columns.iter_mut().zip(names) {
            column.name = name;
        }
    }
}

#[derive(PartialEq)]
pub struct NamedRelation {
    /// Its alias, or the parts of its name. Empty if it has neither.
    pub name: Vec<Arc<str>>,
    pub relation: Relation,
}

impl NamedRelation {
    pub fn anonymous(relation: Relation) -> Self {
        Self {
            name: Vec::new(),
            relation,
        }
    }

    /// Whether its name ends with the qualifier.
    pub fn answers_to(&self, qualifier: &[Arc<str>]) -> bool {
        let mut pairs = self.name.iter().rev().zip(qualifier.iter().rev());
        !self.name.is_empty()
            && self.name.len() >= qualifier.len()
            && pairs.all(|(own, written)| same(own, written))
    }
}

/// What a `FROM` clause makes visible.
#[derive(Default)]
pub struct Scope<'a> {
    pub relations: Vec<NamedRelation>,
    /// Those that `USING` has made one.
    pub shared: Vec<Column>,
    /// The select list so far.
    pub aliases: Vec<Column>,
    /// A subquery's conditions often name the outer query's columns, and its select list hardly ever does.
    pub is_past_select_list: bool,
    pub windows: &'a [NamedWindowDefinition],
    pub outer: Option<&'a Scope<'a>>,
}

impl Scope<'_> {
    pub fn relation(&self, qualifier: &[Arc<str>]) -> Option<&Relation> {
        match self
            .relations
            .iter()
            .find(|named| named.answers_to(qualifier))
        {
            Some(named) => Some(&named.relation),
            None => self.outer?.relation(qualifier),
        }
    }

    pub fn shared_column(&self, name: &str) -> Option<&Column> {
        self.shared.iter().rfind(|column| column.is(name))
    }

    /// A name with no qualifier.
    pub fn column(&self, name: &Arc<str>) -> Result<Sources, Cause> {
        if let Some(column) = self.shared_column(name) {
            return Ok(column.sources.clone());
        }
        if self.may_be_unlisted(name) && self.has_other_meaning(name) {
            return Err(Cause::ShadowedColumn(name.clone()));
        }
        let relations = self.relations.iter().map(|named| &named.relation);
        if let Some(found) = find_column(relations, name) {
            return found;
        }
        if let Some(alias) = self.aliases.iter().find(|alias| alias.is(name)) {
            return Ok(alias.sources.clone());
        }
        match self.outer {
            Some(outer) => outer.column(name),
            None => Err(Cause::UnknownColumn(name.clone())),
        }
    }

    fn lists(&self, name: &str) -> bool {
        self.relations
            .iter()
            .any(|named| named.relation.lists(name))
    }

    fn may_be_unlisted(&self, name: &str) -> bool {
        let has_unlisted = |named: &NamedRelation| !named.relation.unlisted.is_empty();
        !self.lists(name) && self.relations.iter().any(has_unlisted)
    }

    /// Whether it is also an alias that is computed from other columns, or a column of the outer query.
    fn has_other_meaning(&self, name: &str) -> bool {
        let is_other =
            |source: &Source| source.usage != Usage::Identity && !same(&source.column, name);
        let is_alias = self
            .aliases
            .iter()
            .any(|alias| alias.is(name) && alias.sources.iter().all(is_other));
        is_alias || (self.is_past_select_list && self.outer.is_some_and(|outer| outer.lists(name)))
    }
}

/// A relation that lists the column has it, since valid SQL then has it in no other. `None` if none can have it.
pub fn find_column<'a>(
    relations: impl Iterator<Item = &'a Relation> + Clone,
    name: &Arc<str>,
) -> Option<Result<Sources, Cause>> {
    let mut candidates: Vec<Sources> = relations
        .clone()
        .flat_map(|relation| &relation.columns)
        .filter(|column| column.is(name))
        .map(|column| column.sources.clone())
        .collect();
    if candidates.is_empty() {
        for unlisted in relations.flat_map(|relation| &relation.unlisted) {
            candidates.push(match unlisted {
                Unlisted::Of(table) => unchanged(table, name),
                Unlisted::Computed(sources) => sources.clone(),
            });
        }
    }
    candidates.dedup();
    if candidates.len() > 1 {
        let table_of = |sources: &Sources| match sources.first() {
            Some(source) if same(&source.column, name) => source.table.name.clone(),
            _ => "a subquery or function".into(),
        };
        return Some(Err(Cause::AmbiguousColumn {
            column: name.clone(),
            tables: candidates.iter().map(table_of).collect(),
        }));
    }
    candidates.pop().map(Ok)
}

pub fn same(one: &str, other: &str) -> bool {
    one.eq_ignore_ascii_case(other)
}

/// Without quotes, case does not matter, so it is folded.
pub fn identifier(ident: &Ident) -> Arc<str> {
    if ident.quote_style.is_some() {
        ident.value.as_str().into()
    } else {
        ident.value.to_lowercase().into()
    }
}

pub fn parts(name: &ObjectName) -> Vec<Arc<str>> {
    name.0
        .iter()
        .map(|part| {
            part.as_ident()
                .map_or_else(|| part.to_string().into(), identifier)
        })
        .collect()
}
