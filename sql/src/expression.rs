//! The columns that an expression uses, and how.
//!
//! The condition of a `CASE` is a transformation, and so is a user-defined aggregate. A window's keys are indirect. With no
//! schema, a script's variable or a whole-row reference is taken for a column.

use std::sync::Arc;

use sqlparser::ast::{
    AccessExpr, Expr, Function, FunctionArg, FunctionArgumentClause, FunctionArguments, Ident,
    InTarget, NamedWindowExpr, OrderByExpr, Query, WindowType,
};

use crate::Usage;
use crate::cause::{Cause, excerpt};
use crate::keywords::{is_among, keyword_among};
use crate::operands::{argument, operands};
use crate::relation::{
    Relation, Scope, Sources, find_column, identifier, parts, unchanged, used_as,
};
use crate::resolver::Resolver;

/// SQL does not mark an aggregate, so it is known by its name, or by how its name starts.
const AGGREGATES: &str = "any any_value arbitrary arg_max arg_min argmax argmin array_agg avg bit_and bit_or bit_xor \
    bitmap_union bool_and bool_or collect_list collect_set corr count count_if countif every first group_concat \
    grouparray histogram hll_union json_agg json_arrayagg jsonb_agg kurtosis last list listagg map_agg max max_by mean \
    median min min_by mode ndv skewness string_agg sum sumif variance";
const CONSTANTS: &str = "default sysdate systimestamp rownum current_user current_schema current_date current_timestamp";
const AGGREGATE_STARTS: [&str; 8] = [
    "approx_",
    "covar_",
    "percentile",
    "quantile",
    "regr_",
    "stddev",
    "uniq",
    "var_",
];

impl Resolver<'_> {
    /// What its subqueries read, and what decides their rows, is added to `result`.
    pub fn sources(&mut self, expr: &Expr, scope: &Scope<'_>, result: &mut Relation) -> Sources {
        let mut walk = Walk {
            resolver: self,
            scope,
            result,
            found: Sources::new(),
            parameters: Vec::new(),
        };
        walk.expression(expr, Usage::Identity);
        walk.found
    }
}

/// Each `usage` is what is done to any column that is found further in.
struct Walk<'w, 'r> {
    resolver: &'w mut Resolver<'r>,
    scope: &'w Scope<'w>,
    result: &'w mut Relation,
    found: Sources,
    /// Of the lambdas around the expression.
    parameters: Vec<Arc<str>>,
}

impl Walk<'_, '_> {
    fn expression(&mut self, expr: &Expr, usage: Usage) {
        let computed = Usage::Transformation.then(usage);
        match expr {
            Expr::Identifier(name) => self.column(std::slice::from_ref(name), usage),
            Expr::CompoundIdentifier(names) => self.column(names, usage),
            Expr::Nested(inner) => self.expression(inner, usage),
            Expr::Function(function) => self.function(function, usage),
            Expr::Subquery(query) => self.subquery(query, Some(usage)),
            Expr::Exists { subquery, .. } => self.subquery(subquery, None),
            Expr::In {
                expr,
                target: InTarget::Subquery(query),
                ..
            } => {
                self.expression(expr, computed);
                self.subquery(query, Some(computed));
            }
            Expr::CompoundFieldAccess { root, access_chain } => {
                // The parser leaves `t.items[0]` as `t`, `.items` and `[0]`.
                if let Expr::Identifier(first) = &**root {
                    let mut names = vec![first.clone()];
                    names.extend(access_chain.iter().map_while(field_name));
                    self.column(&names, computed);
                } else {
                    self.expression(root, computed);
                }
                self.all(operands(expr).unwrap_or_default(), computed);
            }
            Expr::Lambda(lambda) => {
                let around = self.parameters.len();
                self.parameters.extend(
                    lambda
                        .params
                        .iter()
                        .map(|parameter| identifier(&parameter.name)),
                );
                self.expression(&lambda.body, computed);
                self.parameters.truncate(around);
            }
            _ => match operands(expr) {
                Some(operands) => self.all(operands, computed),
                None => self.resolver.doubt(Cause::ExpressionForm(excerpt(expr))),
            },
        }
    }

    fn all<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr>, usage: Usage) {
        for expr in expressions {
            self.expression(expr, usage);
        }
    }

    fn keys(&mut self, keys: &[OrderByExpr], usage: Usage) {
        self.all(keys.iter().map(|key| &key.expr), usage);
    }

    /// `EXISTS` makes no use of the columns.
    fn subquery(&mut self, query: &Query, usage: Option<Usage>) {
        let subquery = self.resolver.query(query, Some(self.scope));
        self.result.depend_on(&subquery);
        if let Some(usage) = usage {
            self.found.extend(used_as(subquery.all_sources(), usage));
        }
    }

    /// The names are a qualifier if there is one, then the column, then any fields of it.
    fn column(&mut self, written: &[Ident], mut usage: Usage) {
        let names: Vec<Arc<str>> = written.iter().map(identifier).collect();
        if is_variable_or_constant(written) || self.parameters.contains(&names[0]) {
            return;
        }
        let qualifier = qualifier(&names, self.scope);
        let at = qualifier.map_or(0, |qualifier| qualifier.length);
        let column = &names[at];
        let found = match qualifier {
            Some(Qualifier { relation, .. }) => find_column([relation].into_iter(), column)
                .unwrap_or_else(|| {
                    Err(Cause::NotInRelation {
                        relation: names[at - 1].clone(),
                        column: column.clone(),
                    })
                }),
            None => self.scope.column(column),
        };
        let certain_table = match (qualifier, &self.scope.relations[..]) {
            (Some(qualifier), _) => qualifier.relation.table.as_ref(),
            (None, [only]) => only.relation.table.as_ref(),
            (None, _) => None,
        };
        let sources = match certain_table {
            // The SQL leaves no doubt which table it means, whatever that table's schema says.
            Some(table) if found.is_err() => {
                self.resolver.doubt(Cause::NotInSchema {
                    table: table.name.clone(),
                    column: column.clone(),
                });
                unchanged(table, column)
            }
            _ => self.resolver.or_doubt(found),
        };
        let has_field = at + 1 < names.len();
        if has_field {
            usage = Usage::Transformation.then(usage);
        }
        self.found.extend(used_as(sources, usage));
    }

    fn function(&mut self, function: &Function, around: Usage) {
        let name = parts(&function.name)
            .pop()
            .unwrap_or_default()
            .to_lowercase();
        let usage = if is_aggregate(&name) {
            Usage::Aggregation.then(around)
        } else {
            Usage::Transformation.then(around)
        };
        let sorting = Usage::Sort.then(around);
        let mut is_rank = false;
        match &function.args {
            FunctionArguments::List(list) => {
                is_rank = list.args.is_empty() || name == "ntile";
                self.arguments(&name, &list.args, usage);
                for clause in &list.clauses {
                    if let FunctionArgumentClause::OrderBy(keys) = clause {
                        self.keys(keys, sorting);
                    }
                }
            }
            FunctionArguments::Subquery(query) => self.subquery(query, Some(usage)),
            FunctionArguments::None => {}
        }
        let orders_its_values = name.starts_with("percentile") || name == "mode";
        let within_group = if orders_its_values { usage } else { sorting };
        self.keys(&function.within_group, within_group);
        self.all(function.filter.as_deref(), Usage::Filter.then(around));
        match &function.over {
            // A rank has no other source than its window.
            Some(window) if is_rank => self.window(window, Usage::Transformation.then(around)),
            Some(window) => self.window(window, Usage::Window.then(around)),
            None => {}
        }
    }

    fn arguments(&mut self, function: &str, arguments: &[FunctionArg], usage: Usage) {
        let keyword = keyword_among(function, arguments);
        for (index, written) in arguments.iter().enumerate() {
            if let Some(expr) = argument(written)
                && keyword != Some(index)
            {
                self.expression(expr, usage);
            }
        }
    }

    /// A window can build on a named one, and that on another, even in a circle.
    fn window(&mut self, window: &WindowType, usage: Usage) {
        let mut base = match window {
            WindowType::WindowSpec(spec) => {
                self.all(&spec.partition_by, usage);
                self.keys(&spec.order_by, usage);
                spec.window_name.as_ref()
            }
            WindowType::NamedWindow(name) => Some(name),
        };
        let definitions = self.scope.windows;
        for _ in definitions {
            let Some(name) = base.map(identifier) else {
                return;
            };
            let definition = definitions
                .iter()
                .find(|definition| identifier(&definition.0) == name);
            base = match definition.map(|definition| &definition.1) {
                Some(NamedWindowExpr::WindowSpec(spec)) if self.resolver.can_afford(1) => {
                    self.all(&spec.partition_by, usage);
                    self.keys(&spec.order_by, usage);
                    spec.window_name.as_ref()
                }
                Some(NamedWindowExpr::NamedWindow(name)) => Some(name),
                _ => None,
            };
        }
    }
}

/// The start of a dotted name that names a relation.
#[derive(Clone, Copy)]
struct Qualifier<'s> {
    length: usize,
    relation: &'s Relation,
}

/// The longest one.
fn qualifier<'s>(names: &[Arc<str>], scope: &'s Scope<'_>) -> Option<Qualifier<'s>> {
    let longest = (1..names.len()).rev().find_map(|length| {
        let relation = scope.relation(&names[..length])?;
        Some(Qualifier { length, relation })
    })?;
    // An unnested element is named by its alias, and what follows is a field of it.
    let is_element = longest.relation.table.is_none()
        && matches!(&longest.relation.columns[..], [only] if only.is(&names[0]) && !only.is(&names[1]));
    (!is_element).then_some(longest)
}

fn field_name(access: &AccessExpr) -> Option<Ident> {
    match access {
        AccessExpr::Dot(Expr::Identifier(name)) => Some(name.clone()),
        _ => None,
    }
}

fn is_variable_or_constant(names: &[Ident]) -> bool {
    let first = &names[0];
    let is_variable = first.value.starts_with(['@', '$']);
    let is_constant = names.len() == 1 && is_among(CONSTANTS, &identifier(first));
    first.quote_style.is_none() && (is_variable || is_constant)
}

fn is_aggregate(function: &str) -> bool {
    is_among(AGGREGATES, function)
        || AGGREGATE_STARTS
            .iter()
            .any(|start| function.starts_with(start))
}
