//! Queries: common table expressions, set operations, and the clauses that decide which rows there are.

use sqlparser::ast::{
    Cte, Expr, GroupByExpr, OrderByKind, Query, Select, SetExpr, SetOperator, SetQuantifier, Values,
};

use crate::Usage;
use crate::cause::{Cause, excerpt};
use crate::relation::{Column, NamedRelation, Relation, Scope, Sources, identifier, used_as};
use crate::resolver::Resolver;

const MOST_RECURSIONS: usize = 8;

impl Resolver<'_> {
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
            self.doubt(Cause::PipeOperators);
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
        for cte in &with.cte_tables {
            let resolved = self.cte(cte, with.recursive, outer);
            self.ctes.push(resolved);
        }
    }

    /// A recursive one starts as its first branch, and is worked out again until it stops changing.
    fn cte(&mut self, cte: &Cte, may_recur: bool, outer: Option<&Scope<'_>>) -> NamedRelation {
        let named = |mut relation: Relation| {
            relation.rename(cte.alias.columns.iter().map(|column| &column.name));
            NamedRelation {
                name: vec![identifier(&cte.alias.name)],
                relation,
            }
        };
        let mut resolved = match &*cte.query.body {
            SetExpr::SetOperation { left, .. } if may_recur => named(self.set(left, outer)),
            _ => return named(self.query(&cte.query, outer)),
        };
        for _ in 0..MOST_RECURSIONS {
            self.ctes.push(resolved);
            resolved = named(self.query(&cte.query, outer));
            if self.ctes.pop().is_some_and(|before| before == resolved) {
                break;
            }
        }
        resolved
    }

    fn set(&mut self, body: &SetExpr, outer: Option<&Scope<'_>>) -> Relation {
        match body {
            SetExpr::Select(select) => self.select(select, &[], outer),
            SetExpr::Query(query) => self.query(query, outer),
            SetExpr::SetOperation {
                left,
                op,
                set_quantifier,
                right,
            } => {
                let left = self.set(left, outer);
                let right = self.set(right, outer);
                self.combine(left, op, set_quantifier, right)
            }
            SetExpr::Values(values) => self.values(values, outer),
            other => {
                self.doubt(Cause::QueryForm(excerpt(other)));
                Relation::default()
            }
        }
    }

    fn values(&mut self, values: &Values, outer: Option<&Scope<'_>>) -> Relation {
        let scope = Scope {
            outer,
            ..Scope::default()
        };
        let mut relation = Relation::default();
        for (index, value) in values.rows.iter().flat_map(|row| row.iter().enumerate()) {
            if index == relation.columns.len() {
                relation.push(Column::default());
            }
            let sources = self.sources(value, &scope, &mut relation);
            relation.columns[index].sources.extend(sources);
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
        left.table = None;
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
            for (own, other) in left.columns.iter_mut().zip(right.columns) {
                own.sources.extend(other.sources);
            }
        }
        left
    }

    fn select(&mut self, select: &Select, order: &[&Expr], outer: Option<&Scope<'_>>) -> Relation {
        let mut result = Relation::default();
        if !self.can_afford(1) {
            return result;
        }
        let mut scope = Scope {
            outer,
            windows: &select.named_window,
            ..Scope::default()
        };
        self.read_from_clause(select, &mut scope, &mut result);
        for item in &select.projection {
            self.add_item(item, &mut scope, &mut result);
        }
        scope.is_past_select_list = true;
        for condition in select.prewhere.iter().chain(&select.selection) {
            self.add_condition(condition, Usage::Filter, &scope, &mut result);
        }
        // After the select list, its aliases come before the tables' columns.
        scope.shared.extend(scope.aliases.iter().cloned());
        match &select.group_by {
            GroupByExpr::Expressions(keys, _) => {
                for key in keys {
                    self.add_key(key, Usage::Grouping, &scope, &mut result);
                }
            }
            GroupByExpr::All(_) => group_by_all(&mut result),
        }
        for key in order {
            self.add_key(key, Usage::Sort, &scope, &mut result);
        }
        for condition in select.having.iter().chain(&select.qualify) {
            self.add_key(condition, Usage::Filter, &scope, &mut result);
        }
        result
    }

    /// The columns in `condition` decide which rows `result` has.
    pub fn add_condition(
        &mut self,
        condition: &Expr,
        usage: Usage,
        scope: &Scope<'_>,
        result: &mut Relation,
    ) {
        let sources = self.sources(condition, scope, result);
        result.deciding.extend(used_as(sources, usage));
    }

    /// A key is like a condition, but can also be a position in the select list.
    fn add_key(&mut self, key: &Expr, usage: Usage, scope: &Scope<'_>, result: &mut Relation) {
        match sources_at_position(key, result) {
            Some(sources) => result.deciding.extend(used_as(sources, usage)),
            None => self.add_condition(key, usage, scope, result),
        }
    }
}

fn sources_at_position(key: &Expr, result: &Relation) -> Option<Sources> {
    let Expr::Value(value) = key else { return None };
    let position: usize = value.to_string().parse().ok()?;
    let column = result.columns[..result.placed].get(position.checked_sub(1)?)?;
    Some(column.sources.clone())
}

/// Every column that is no aggregate is a key.
fn group_by_all(result: &mut Relation) {
    for Column { sources, .. } in &result.columns {
        if sources
            .iter()
            .all(|source| source.usage != Usage::Aggregation)
        {
            result
                .deciding
                .extend(used_as(sources.clone(), Usage::Grouping));
        }
    }
}
