//! The select list, with `*` and the clauses that modify it.

use std::slice;
use std::sync::Arc;

use sqlparser::ast::{
    ExcludeSelectItem, Expr, Ident, RenameSelectItem, SelectItem, SelectItemQualifiedWildcardKind,
    WildcardAdditionalOptions,
};

use crate::relation::{Column, Relation, Scope, Sources, Unlisted, identifier, parts, same};
use crate::resolver::Resolver;

impl Resolver<'_> {
    pub fn add_item(&mut self, item: &SelectItem, scope: &mut Scope<'_>, result: &mut Relation) {
        match item {
            SelectItem::UnnamedExpr(expr) => self.add_expression(expr, &[], scope, result),
            SelectItem::ExprWithAlias { expr, alias } => {
                self.add_expression(expr, slice::from_ref(alias), scope, result);
            }
            SelectItem::ExprWithAliases { expr, aliases } => {
                self.add_expression(expr, aliases, scope, result);
            }
            SelectItem::Wildcard(options) => {
                let relations = scope.relations.iter().map(|named| &named.relation);
                self.expand(relations.collect(), &scope.shared, options, scope, result);
            }
            SelectItem::QualifiedWildcard(kind, options) => {
                let relation = match kind {
                    SelectItemQualifiedWildcardKind::ObjectName(name) => {
                        scope.relation(&parts(name))
                    }
                    _ => None,
                };
                self.expand(Vec::from_iter(relation), &[], options, scope, result);
            }
        }
    }

    fn add_expression(
        &mut self,
        expr: &Expr,
        aliases: &[Ident],
        scope: &mut Scope<'_>,
        result: &mut Relation,
    ) {
        let sources = self.sources(expr, scope, result);
        if aliases.is_empty() {
            let name = own_name(expr);
            return result.push(Column { name, sources });
        }
        for alias in aliases {
            let column = Column::named(identifier(alias), sources.clone());
            scope.aliases.push(column.clone());
            result.push(column);
        }
    }

    /// A `*` over `relations`. The columns that `USING` has made one, `shared`, come first and once.
    fn expand(
        &mut self,
        relations: Vec<&Relation>,
        shared: &[Column],
        options: &WildcardAdditionalOptions,
        scope: &Scope<'_>,
        result: &mut Relation,
    ) {
        if relations.is_empty() || options.opt_ilike.is_some() {
            return result.unlisted.push(Unlisted::Computed(Sources::new()));
        }
        if let [only] = &scope.relations[..] {
            result.table.clone_from(&only.relation.table);
        }
        let mut left_out = excluded(options);
        let first = result.columns.len();
        for column in shared {
            let name = column.name.clone().unwrap_or_default();
            if !left_out.iter().any(|other| same(other, &name)) {
                result.push(scope.shared_column(&name).unwrap_or(column).clone());
                left_out.push(name);
            }
        }
        let is_kept = |column: &&Column| !left_out.iter().any(|name| column.is(name));
        for relation in relations {
            if !self.can_afford(relation.columns.len() + relation.unlisted.len()) {
                continue;
            }
            let (placed, others) = relation.columns.split_at(relation.placed);
            for column in placed.iter().filter(is_kept) {
                result.push(column.clone());
            }
            result.unlisted.extend(relation.unlisted.iter().cloned());
            for column in others.iter().filter(is_kept) {
                result.push(column.clone());
            }
        }
        self.replace_and_rename(first, options, scope, result);
    }

    /// Among the columns from `first` on, which are those of the `*`.
    fn replace_and_rename(
        &mut self,
        first: usize,
        options: &WildcardAdditionalOptions,
        scope: &Scope<'_>,
        result: &mut Relation,
    ) {
        for replacement in options.opt_replace.iter().flat_map(|clause| &clause.items) {
            let name = identifier(&replacement.column_name);
            let sources = self.sources(&replacement.expr, scope, result);
            let expanded = &mut result.columns[first..];
            match expanded.iter_mut().find(|column| column.is(&name)) {
                Some(column) => column.sources = sources,
                None => result.push(Column::named(name, sources)),
            }
        }
        let renames = match &options.opt_rename {
            Some(RenameSelectItem::Single(one)) => slice::from_ref(one),
            Some(RenameSelectItem::Multiple(many)) => many,
            None => &[],
        };
        for rename in renames {
            let old = identifier(&rename.ident);
            let new = identifier(&rename.alias);
            let expanded = &mut result.columns[first..];
            match expanded.iter_mut().find(|column| column.is(&old)) {
                Some(column) => column.name = Some(new),
                None => result.push(Column::named(new, self.or_doubt(scope.column(&old)))),
            }
        }
    }
}

/// The columns after `EXCLUDE` and `EXCEPT`.
fn excluded(options: &WildcardAdditionalOptions) -> Vec<Arc<str>> {
    let mut names = match &options.opt_exclude {
        Some(ExcludeSelectItem::Single(name)) => parts(name),
        Some(ExcludeSelectItem::Multiple(names)) => {
            names.iter().filter_map(|name| parts(name).pop()).collect()
        }
        None => Vec::new(),
    };
    if let Some(except) = &options.opt_except {
        names.push(identifier(&except.first_element));
        names.extend(except.additional_elements.iter().map(identifier));
    }
    names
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
