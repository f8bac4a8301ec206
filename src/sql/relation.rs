//! A table or a query's result, with where each of its columns comes from, and the scopes in which names are looked up.

use std::collections::BTreeSet;
use std::sync::Arc;

use sqlparser::ast::{Ident, NamedWindowDefinition, ObjectName};

use crate::model::{Name, Usage};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    pub table: Name,
    pub column: Arc<str>,
    pub usage: Usage,
}

pub type Sources = BTreeSet<Source>;

pub fn used_as(
    sources: impl IntoIterator<Item = Source>,
    usage: Usage,
) -> impl Iterator<Item = Source> {
    sources.into_iter().map(move |source| Source {
        usage: source.usage.then(usage),
        ..source
    })
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// `None` for an expression with no alias.
    pub name: Option<Arc<str>>,
    pub sources: Sources,
}

impl Column {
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
    /// For a table with a schema, which may be out of date.
    pub table: Option<Name>,
    /// The columns that decide which rows there are.
    pub deciding: Sources,
    pub reads: BTreeSet<Name>,
}

impl Relation {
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
            (self.placed, self.unlisted) = (names.len(), Vec::new());
        }
        self.columns
            .iter_mut()
            .zip(names)
            .for_each(|(column, name)| column.name = name);
    }
}

/// What a `FROM` clause makes visible.
#[derive(Default)]
pub struct Scope<'a> {
    /// Each with its alias, or the parts of its name.
    pub relations: Vec<(Vec<Arc<str>>, Relation)>,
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
        let fits = |name: &[Arc<str>]| {
            !name.is_empty()
                && name
                    .iter()
                    .rev()
                    .zip(qualifier.iter().rev())
                    .all(|(a, b)| same(a, b))
        };
        let own = self
            .relations
            .iter()
            .find(|(name, _)| name.len() >= qualifier.len() && fits(name));
        own.map(|(_, relation)| relation)
            .or_else(|| self.outer?.relation(qualifier))
    }

    /// A name with no qualifier.
    pub fn column(&self, name: &Arc<str>) -> Result<Sources, String> {
        if let Some(column) = self.shared.iter().rfind(|column| column.is(name)) {
            return Ok(column.sources.clone());
        }
        let is_listed = |scope: &Scope<'_>| {
            scope
                .relations
                .iter()
                .any(|(_, it)| it.columns.iter().any(|column| column.is(name)))
        };
        let may_have_it =
            !is_listed(self) && self.relations.iter().any(|(_, it)| !it.unlisted.is_empty());
        let is_computed_from_others = |it: &Column| {
            it.sources
                .iter()
                .all(|source| source.usage != Usage::Identity && !same(&source.column, name))
        };
        let has_rival = self
            .aliases
            .iter()
            .any(|it| it.is(name) && is_computed_from_others(it))
            || self.is_past_select_list && self.outer.is_some_and(is_listed);
        if may_have_it && has_rival {
            return Err(format!(
                "column {name} is ambiguous: a table with no schema may have it, and so does an alias or the outer query"
            ));
        }
        let alias = || {
            self.aliases
                .iter()
                .find(|column| column.is(name))
                .map(|column| Ok(column.sources.clone()))
        };
        let found =
            find_column(self.relations.iter().map(|(_, relation)| relation), name).or_else(alias);
        found
            .or_else(|| Some(self.outer?.column(name)))
            .unwrap_or_else(|| Err(format!("no table has a column {name}")))
    }
}

/// A relation that lists the column has it, since valid SQL then has it in no other. `None` if none can have it.
pub fn find_column<'a>(
    relations: impl Iterator<Item = &'a Relation> + Clone,
    name: &Arc<str>,
) -> Option<Result<Sources, String>> {
    let listed = relations
        .clone()
        .flat_map(|it| &it.columns)
        .filter(|it| it.is(name))
        .map(|it| it.sources.clone());
    let mut candidates: Vec<Sources> = listed.collect();
    if candidates.is_empty() {
        candidates.extend(
            relations
                .flat_map(|it| &it.unlisted)
                .map(|unlisted| match unlisted {
                    Unlisted::Of(table) => Sources::from([Source {
                        table: table.clone(),
                        column: name.clone(),
                        usage: Usage::Identity,
                    }]),
                    Unlisted::Computed(sources) => sources.clone(),
                }),
        );
    }
    candidates.dedup();
    if candidates.len() > 1 {
        let tables = candidates.iter().map(|it| {
            it.first()
                .filter(|it| same(&it.column, name))
                .map_or("a subquery or function", |it| &it.table.name)
        });
        return Some(Err(format!(
            "column {name} is ambiguous: it could be from {}",
            Vec::from_iter(tables).join(" or ")
        )));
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
