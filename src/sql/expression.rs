//! The columns that an expression uses, and how.

use std::ops::ControlFlow;
use std::sync::Arc;

use sqlparser::ast::{
    Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, NamedWindowExpr, Query, Visit, Visitor,
    WindowSpec, WindowType,
};

use super::query::Resolver;
use super::relation::{Relation, Scope, Source, Sources, find_column, identifier, parts, used_as};
use crate::model::Usage;

/// SQL does not mark an aggregate, so it is known by its name, or by how its name starts.
const AGGREGATES: &str = "any any_value arbitrary arg_max arg_min argmax argmin array_agg avg bit_and bit_or bit_xor \
    bitmap_union bool_and bool_or collect_list collect_set corr count count_if countif every first group_concat \
    grouparray histogram hll_union json_agg json_arrayagg jsonb_agg kurtosis last list listagg map_agg max max_by mean \
    median min min_by mode ndv skewness string_agg sum sumif variance";
const CONSTANTS: &str =
    "default sysdate systimestamp rownum current_user current_schema current_date current_timestamp";
const AGGREGATE_STARTS: [&str; 8] = ["approx_", "covar_", "percentile", "quantile", "regr_", "stddev", "uniq", "var_"];
/// `DATEADD(day, 1, d)` has a word that is no column: in the first place of some functions, and the last of others.
const DATE_PARTS: &str = "year quarter month week day hour minute second millisecond microsecond nanosecond dayofweek \
    dayofyear isoweek epoch yy mm dd hh mi ss";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

impl Resolver<'_> {
    /// What its subqueries read, and what decides their rows, is added to `result`.
    pub fn sources(&mut self, expression: &impl Visit, scope: &Scope<'_>, result: &mut Relation) -> Sources {
        let mut walk = Walk {
            resolver: self,
            scope,
            result,
            found: Sources::new(),
            usage: Usage::Identity,
            skipped_depth: 0,
            parameters: Vec::new(),
        };
        _ = expression.visit(&mut walk);
        walk.found
    }
}

struct Walk<'w, 'r> {
    resolver: &'w mut Resolver<'r>,
    scope: &'w Scope<'w>,
    result: &'w mut Relation,
    found: Sources,
    /// What has been done so far to any column that is found further in.
    usage: Usage,
    /// A visitor cannot decline a node's children, so it counts its way through those that it has dealt with.
    skipped_depth: usize,
    /// Of the lambdas met so far.
    parameters: Vec<Arc<str>>,
}

impl Visitor for Walk<'_, '_> {
    type Break = ();

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        if self.skipped_depth > 0 || self.deals_with(expr) {
            self.skipped_depth += 1;
        }
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, _: &Expr) -> ControlFlow<()> {
        self.skipped_depth = self.skipped_depth.saturating_sub(1);
        ControlFlow::Continue(())
    }

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        if self.skipped_depth == 0 {
            let subquery = self.subquery(query);
            self.found.extend(used_as(subquery.all_sources(), self.usage));
        }
        self.skipped_depth += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.skipped_depth -= 1;
        ControlFlow::Continue(())
    }
}

impl Walk<'_, '_> {
    fn deals_with(&mut self, expr: &Expr) -> bool {
        match expr {
            Expr::Identifier(name) => self.column(std::slice::from_ref(name)),
            Expr::CompoundIdentifier(names) => self.column(names),
            Expr::Function(function) => self.function(function),
            Expr::Exists { subquery, .. } => _ = self.subquery(subquery),
            Expr::CompoundFieldAccess { root, access_chain } => {
                self.inside(root, Usage::Transformation);
                for access in access_chain.iter().filter(|it| matches!(it, sqlparser::ast::AccessExpr::Subscript(_))) {
                    self.inside(access, Usage::Transformation);
                }
            }
            Expr::Nested(_) | Expr::Subquery(_) => return false,
            _ => {
                if let Expr::Lambda(lambda) = expr {
                    self.parameters.extend(lambda.params.iter().map(|it| identifier(&it.name)));
                }
                self.usage = self.usage.max(Usage::Transformation);
                return false;
            }
        }
        true
    }

    fn subquery(&mut self, query: &Query) -> Relation {
        let subquery = self.resolver.query(query, Some(self.scope));
        self.result.depend_on(&subquery);
        subquery
    }

    fn inside(&mut self, part: &impl Visit, usage: Usage) {
        let around = self.usage;
        self.usage = usage.then(around);
        _ = part.visit(self);
        self.usage = around;
    }

    /// The longest start that names a table is the qualifier, and anything after the column is a field of it.
    fn column(&mut self, names: &[Ident]) {
        let is_variable = names[0].quote_style.is_none()
            && (names[0].value.starts_with(['@', '$'])
                || names.len() == 1 && is_among(CONSTANTS, &identifier(&names[0])));
        let names: Vec<Arc<str>> = names.iter().map(identifier).collect();
        if is_variable || self.parameters.contains(&names[0]) {
            return;
        }
        let qualified = (1..names.len()).rev().find_map(|at| Some((at, self.scope.relation(&names[..at])?)));
        // An unnested element is named by its alias, and what follows is a field of it.
        let qualified = qualified.filter(|(_, it)| {
            it.table.is_some() || !matches!(&it.columns[..], [only] if only.is(&names[0]) && !only.is(&names[1]))
        });
        let (at, found, only) = match qualified {
            Some((at, relation)) => {
                let found = find_column([relation].into_iter(), &names[at]);
                (
                    at,
                    found.unwrap_or_else(|| Err(format!("{} has no column {}", names[at - 1], names[at]))),
                    Some(relation),
                )
            }
            None => (
                0,
                self.scope.column(&names[0]),
                if let [(_, only)] = &self.scope.relations[..] { Some(only) } else { None },
            ),
        };
        // The SQL leaves no doubt which table it means, whatever that table's schema says.
        let found = found.or_else(|cause| {
            let table = only.and_then(|it| it.table.clone()).ok_or(cause)?;
            self.resolver.doubt(format!("the schema of {} has no column {}", table.name, names[at]));
            Ok([Source { table, column: names[at].clone(), usage: Usage::Identity }].into())
        });
        let usage = if at + 1 < names.len() { Usage::Transformation.then(self.usage) } else { self.usage };
        self.found.extend(used_as(self.resolver.or_doubt(found), usage));
    }

    fn function(&mut self, function: &Function) {
        let name = parts(&function.name).pop().unwrap_or_default().to_lowercase();
        let is_aggregate = is_among(AGGREGATES, &name) || AGGREGATE_STARTS.iter().any(|start| name.starts_with(start));
        let usage = if is_aggregate { Usage::Aggregation } else { Usage::Transformation };
        let mut has_arguments = true;
        match &function.args {
            FunctionArguments::List(list) => {
                has_arguments = !list.args.is_empty() && name != "ntile";
                for (index, argument) in list.args.iter().enumerate() {
                    let (FunctionArg::Named { arg, .. }
                    | FunctionArg::ExprNamed { arg, .. }
                    | FunctionArg::Unnamed(arg)) = argument;
                    if !is_date_part(&name, index, &list.args, arg) {
                        self.inside(arg, usage);
                    }
                }
                self.inside(&list.clauses, Usage::Sort);
            }
            other => self.inside(other, usage),
        }
        let orders_its_values = name.starts_with("percentile") || name == "mode";
        self.inside(&function.within_group, if orders_its_values { usage } else { Usage::Sort });
        self.inside(&function.filter, Usage::Filter);
        // A rank has no other source than its window.
        let usage = if has_arguments { Usage::Window } else { Usage::Transformation };
        let (mut spec, mut named) = match &function.over {
            Some(WindowType::WindowSpec(spec)) => (Some(spec), spec.window_name.as_ref()),
            Some(WindowType::NamedWindow(name)) => (None, Some(name)),
            None => return,
        };
        let windows = self.scope.windows;
        for _ in 0..=windows.len() {
            if let Some(WindowSpec { partition_by, order_by, .. }) = spec {
                self.inside(partition_by, usage);
                self.inside(order_by, usage);
            }
            (spec, named) = match named
                .and_then(|name| windows.iter().find(|it| identifier(&it.0) == identifier(name)))
                .map(|it| &it.1)
            {
                Some(NamedWindowExpr::WindowSpec(spec)) if self.resolver.can_afford(1) => {
                    (Some(spec), spec.window_name.as_ref())
                }
                Some(NamedWindowExpr::NamedWindow(name)) => (None, Some(name)),
                _ => return,
            };
        }
    }
}

fn is_date_part(function: &str, index: usize, arguments: &[FunctionArg], argument: &FunctionArgExpr) -> bool {
    let FunctionArgExpr::Expr(Expr::Identifier(word @ Ident { quote_style: None, .. })) = argument else {
        return false;
    };
    let starts_with_a_literal = matches!(arguments[0], FunctionArg::Unnamed(FunctionArgExpr::Expr(Expr::Value(_))));
    let is_its_place = match function {
        "dateadd" | "datediff" | "timestampadd" | "timestampdiff" | "timeadd" | "timediff" => {
            index == 0 && arguments.len() == 3
        }
        "date_part" | "datepart" | "datename" | "datetrunc" => index == 0,
        "date_diff" | "timestamp_diff" | "datetime_diff" => index == 2 && !starts_with_a_literal,
        "last_day" => index == 1,
        "date_trunc" | "timestamp_trunc" | "datetime_trunc" => !starts_with_a_literal,
        _ => false,
    };
    is_its_place && is_among(DATE_PARTS, &identifier(word))
}
