//! Queries: common table expressions, set operations and select lists.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use sqlparser::ast::{
    Cte, ExcludeSelectItem, Expr, GroupByExpr, OrderByKind, Query, RenameSelectItem, Select,
    SelectItem, SelectItemQualifiedWildcardKind, SetExpr, SetOperator, SetQuantifier,
    WildcardAdditionalOptions,
};

use super::Script;
use super::catalog::Catalog;
use super::relation::{
    Column, Relation, Scope, Sources, Unlisted, identifier, parts, same, used_as,
};
use crate::model::{Name, Schema, Usage};

/// Of queries and columns worked out for one statement. A few lines of SQL can double them again and again.
const MOST_STEPS: usize = 500_000;
const MOST_RECURSIONS: usize = 8;

/// Follows the statements of one script.
pub struct Resolver<'a> {
    pub script: &'a Script,
    pub catalog: &'a Catalog,
    /// The tables that the script has defined so far.
    pub defined: BTreeMap<Name, Schema>,
    /// Its temporary tables, and the database that it has chosen with `USE`.
    pub temporary: BTreeSet<String>,
    pub database: Option<String>,
    /// The tables whose schema would have helped.
    pub lacked: BTreeSet<Name>,
    /// The innermost last.
    pub ctes: Vec<(Arc<str>, Relation)>,
    pub doubts: BTreeSet<String>,
    pub steps: usize,
}

impl Resolver<'_> {
    pub fn doubt(&mut self, cause: String) {
        self.doubts.insert(cause);
    }

    pub fn can_afford(&mut self, steps: usize) -> bool {
        self.steps += steps;
        if self.steps > MOST_STEPS {
            self.doubt("the statement is too involved to be followed to its end".to_owned());
        }
        self.steps <= MOST_STEPS
    }

    pub fn query(&mut self, query: &Query, outer: Option<&Scope<'_>>) -> Relation {
        let visible = self.ctes.len();
        self.define_ctes(query, outer);
        // An order decides which rows there are only where they are then cut off.
        let order = query
            .order_by
            .as_ref()
            .filter(|_| query.limit_clause.is_some() || query.fetch.is_some());
        let order = match order.map(|order| &order.kind) {
            Some(OrderByKind::Expressions(keys)) => keys.iter().map(|key| &key.expr).collect(),
            _ => Vec::new(),
        };
        let mut relation = match &*query.body {
            SetExpr::Select(select) => self.select(select, &order, outer),
            body => self.set(body, outer),
        };
        if !query.pipe_operators.is_empty() {
            self.doubt("pipe operators are not followed".to_owned());
            relation = Relation {
                reads: relation.reads,
                ..Relation::default()
            };
        }
        self.ctes.truncate(visible);
        relation
    }

    pub fn define_ctes(&mut self, query: &Query, outer: Option<&Scope<'_>>) {
        let Some(with) = &query.with else { return };
        for Cte { alias, query, .. } in &with.cte_tables {
            let named = |mut relation: Relation| {
                relation.rename(alias.columns.iter().map(|column| &column.name));
                (identifier(&alias.name), relation)
            };
            let anchor = match &*query.body {
                SetExpr::SetOperation { left, .. } if with.recursive => Some(self.set(left, outer)),
                _ => None,
            };
            let (mut cte, rounds) = match anchor {
                Some(anchor) => (named(anchor), MOST_RECURSIONS),
                None => (named(self.query(query, outer)), 0),
            };
            for _ in 0..rounds {
                self.ctes.push(cte);
                cte = named(self.query(query, outer));
                if self.ctes.pop().is_some_and(|before| before == cte) {
                    break;
                }
            }
            self.ctes.push(cte);
        }
    }

    fn set(&mut self, body: &SetExpr, outer: Option<&Scope<'_>>) -> Relation {
        let mut relation = Relation::default();
        match body {
            SetExpr::Select(select) => return self.select(select, &[], outer),
            SetExpr::Query(query) => return self.query(query, outer),
            SetExpr::SetOperation {
                left,
                op,
                set_quantifier,
                right,
            } => {
                let (left, right) = (self.set(left, outer), self.set(right, outer));
                return self.combine(left, op, set_quantifier, right);
            }
            SetExpr::Values(values) => {
                let scope = Scope {
                    outer,
                    ..Scope::default()
                };
                for (index, value) in values.rows.iter().flat_map(|row| row.iter().enumerate()) {
                    if index == relation.columns.len() {
                        relation.push(Column {
                            name: None,
                            sources: Sources::new(),
                        });
                    }
                    let sources = self.sources(value, &scope, &mut relation);
                    relation.columns[index].sources.extend(sources);
                }
            }
            other => self.doubt(format!(
                "this form of query is not followed: {:.60}",
                other.to_string()
            )),
        }
        relation
    }

    fn combine(
        &mut self,
        mut left: Relation,
        op: &SetOperator,
        how: &SetQuantifier,
        mut right: Relation,
    ) -> Relation {
        left.depend_on(&right);
        if matches!(op, SetOperator::Except | SetOperator::Minus) {
            left.deciding
                .extend(used_as(right.all_sources(), Usage::Filter));
            return left;
        }
        if !left.unlisted.is_empty() || !right.unlisted.is_empty() {
            self.doubt_stars(left.unlisted.iter().chain(&right.unlisted));
        }
        if matches!(
            how,
            SetQuantifier::ByName | SetQuantifier::AllByName | SetQuantifier::DistinctByName
        ) {
            for column in right.columns {
                match left
                    .columns
                    .iter_mut()
                    .find(|own| column.name.as_deref().is_some_and(|name| own.is(name)))
                {
                    Some(own) => own.sources.extend(column.sources),
                    None => left.push(column),
                }
            }
        } else {
            right.columns.truncate(left.placed.min(right.placed));
            left.columns
                .iter_mut()
                .zip(right.columns)
                .for_each(|(own, other)| own.sources.extend(other.sources));
        }
        left
    }

    pub fn doubt_stars<'u>(&mut self, unlisted: impl IntoIterator<Item = &'u Unlisted>) {
        for unlisted in unlisted {
            let of = if let Unlisted::Of(table) = unlisted {
                &table.name
            } else {
                "a table function"
            };
            self.doubt(format!("* cannot be expanded: there is no schema for {of}"));
        }
    }

    fn select(&mut self, select: &Select, order: &[&Expr], outer: Option<&Scope<'_>>) -> Relation {
        let (mut scope, mut result) = (
            Scope {
                outer,
                windows: &select.named_window,
                ..Scope::default()
            },
            Relation::default(),
        );
        if !self.can_afford(1) {
            return result;
        }
        self.read_from_clause(select, &mut scope, &mut result);
        for item in &select.projection {
            self.add_item(item, &mut scope, &mut result);
        }
        scope.is_past_select_list = true;
        let mut deciding = Sources::new();
        for condition in select.prewhere.iter().chain(&select.selection) {
            deciding.extend(used_as(
                self.sources(condition, &scope, &mut result),
                Usage::Filter,
            ));
        }
        // After the select list, its aliases come before the tables' columns.
        scope.shared.extend(scope.aliases.iter().cloned());
        let grouping = match &select.group_by {
            GroupByExpr::Expressions(keys, _) => &keys[..],
            GroupByExpr::All(_) => {
                let keys = result.columns.iter().filter(|it| {
                    it.sources
                        .iter()
                        .all(|source| source.usage != Usage::Aggregation)
                });
                deciding.extend(used_as(
                    keys.flat_map(|it| it.sources.clone()),
                    Usage::Grouping,
                ));
                &[]
            }
        };
        let keys = grouping
            .iter()
            .map(|key| (key, Usage::Grouping))
            .chain(order.iter().map(|&key| (key, Usage::Sort)));
        for (key, usage) in keys.chain(
            select
                .having
                .iter()
                .chain(&select.qualify)
                .map(|it| (it, Usage::Filter)),
        ) {
            let position = if let Expr::Value(value) = key {
                value.to_string().parse::<usize>().ok()
            } else {
                None
            };
            let sources = match position
                .and_then(|position| result.columns[..result.placed].get(position.checked_sub(1)?))
            {
                Some(column) => column.sources.clone(),
                None => self.sources(key, &scope, &mut result),
            };
            deciding.extend(used_as(sources, usage));
        }
        result.deciding.extend(deciding);
        result
    }

    fn add_item(&mut self, item: &SelectItem, scope: &mut Scope<'_>, result: &mut Relation) {
        let (expr, aliases) = match item {
            SelectItem::UnnamedExpr(expr) => (expr, &[][..]),
            SelectItem::ExprWithAlias { expr, alias } => (expr, std::slice::from_ref(alias)),
            SelectItem::ExprWithAliases { expr, aliases } => (expr, &aliases[..]),
            SelectItem::Wildcard(options) => return self.expand(None, options, scope, result),
            SelectItem::QualifiedWildcard(kind, options) => {
                let SelectItemQualifiedWildcardKind::ObjectName(name) = kind else {
                    return self.expand(Some(&[]), options, &Scope::default(), result);
                };
                return self.expand(Some(&parts(name)), options, scope, result);
            }
        };
        let sources = self.sources(expr, scope, result);
        if aliases.is_empty() {
            result.push(Column {
                name: own_name(expr),
                sources: sources.clone(),
            });
        }
        for alias in aliases {
            let column = Column {
                name: Some(identifier(alias)),
                sources: sources.clone(),
            };
            scope.aliases.push(column.clone());
            result.push(column);
        }
    }

    fn expand(
        &mut self,
        of: Option<&[Arc<str>]>,
        options: &WildcardAdditionalOptions,
        scope: &Scope<'_>,
        result: &mut Relation,
    ) {
        let (shared, relations): (&[Column], Vec<&Relation>) = match of {
            Some(qualifier) => (&[], scope.relation(qualifier).into_iter().collect()),
            None => (
                &scope.shared,
                scope
                    .relations
                    .iter()
                    .map(|(_, relation)| relation)
                    .collect(),
            ),
        };
        if relations.is_empty() || options.opt_ilike.is_some() {
            return result.unlisted.push(Unlisted::Computed(Sources::new()));
        }
        let mut left_out: Vec<Arc<str>> = match &options.opt_exclude {
            Some(ExcludeSelectItem::Single(name)) => parts(name),
            Some(ExcludeSelectItem::Multiple(names)) => {
                names.iter().filter_map(|name| parts(name).pop()).collect()
            }
            None => Vec::new(),
        };
        left_out.extend(
            options
                .opt_except
                .iter()
                .flat_map(|it| {
                    [&it.first_element]
                        .into_iter()
                        .chain(&it.additional_elements)
                })
                .map(identifier),
        );
        let first = result.columns.len();
        for column in shared {
            let name = column.name.clone().unwrap_or_default();
            if !left_out.iter().any(|other| same(other, &name)) {
                result.push(
                    scope
                        .shared
                        .iter()
                        .rfind(|it| it.is(&name))
                        .unwrap_or(column)
                        .clone(),
                );
                left_out.push(name);
            }
        }
        for relation in relations {
            let (placed, others) = relation.columns.split_at(relation.placed);
            let is_kept = |column: &&Column| !left_out.iter().any(|name| column.is(name));
            if self.can_afford(relation.columns.len() + relation.unlisted.len()) {
                placed
                    .iter()
                    .filter(is_kept)
                    .for_each(|column| result.push(column.clone()));
                result.unlisted.extend(relation.unlisted.iter().cloned());
                others
                    .iter()
                    .filter(is_kept)
                    .for_each(|column| result.push(column.clone()));
            }
        }
        for replacement in options.opt_replace.iter().flat_map(|it| &it.items) {
            let (name, sources) = (
                identifier(&replacement.column_name),
                self.sources(&replacement.expr, scope, result),
            );
            match result.columns[first..]
                .iter_mut()
                .find(|column| column.is(&name))
            {
                Some(column) => column.sources = sources,
                None => result.push(Column {
                    name: Some(name),
                    sources,
                }),
            }
        }
        let renames = match &options.opt_rename {
            Some(RenameSelectItem::Single(one)) => std::slice::from_ref(one),
            Some(RenameSelectItem::Multiple(many)) => many,
            None => &[],
        };
        for rename in renames {
            let (old, name) = (identifier(&rename.ident), Some(identifier(&rename.alias)));
            match result.columns[first..]
                .iter_mut()
                .find(|column| column.is(&old))
            {
                Some(column) => column.name = name,
                None => result.push(Column {
                    name,
                    sources: self.or_doubt(scope.column(&old)),
                }),
            }
        }
    }

    pub fn or_doubt(&mut self, found: Result<Sources, String>) -> Sources {
        found.map_err(|cause| self.doubt(cause)).unwrap_or_default()
    }
}

/// Engines differ in what they call any other expression.
fn own_name(expr: &Expr) -> Option<Arc<str>> {
    match expr {
        Expr::Identifier(name) => Some(identifier(name)),
        Expr::CompoundIdentifier(parts) => parts.last().map(identifier),
        Expr::Nested(inner) | Expr::Cast { expr: inner, .. } => own_name(inner),
        _ => None,
    }
}
