//! Statements that rename a table, swap two, or change a table's columns.

use sqlparser::ast::{AlterTableOperation, ObjectName, RenameTableNameKind};

use crate::Write;
use crate::catalog::Access;
use crate::cause::{Cause, excerpt};
use crate::relation::{Relation, identifier, same};
use crate::resolver::Resolver;

impl Resolver<'_> {
    pub fn alter(&mut self, name: &ObjectName, operation: &AlterTableOperation) -> Vec<Write> {
        match operation {
            AlterTableOperation::RenameTable {
                table_name: RenameTableNameKind::As(new) | RenameTableNameKind::To(new),
            } => Vec::from_iter(self.rename(name, new)),
            AlterTableOperation::SwapWith { table_name } => self.swap(name, table_name),
            _ if moves_a_partition(operation) => {
                self.doubt(Cause::StatementForm(excerpt(&format_args!(
                    "ALTER TABLE {name} {operation}"
                ))));
                Vec::new()
            }
            _ => Vec::from_iter(self.change_columns(name, operation)),
        }
    }

    pub fn rename(&mut self, old: &ObjectName, new: &ObjectName) -> Option<Write> {
        let rows = self.table(old);
        // Where `USE` has chosen a database, as in MySQL and Hive, a bare name moves the table there.
        let new = match self.database {
            Some(_) => new.clone(),
            None => renamed(old, new),
        };
        self.replace(&new, rows)
    }

    fn swap(&mut self, one: &ObjectName, other: &ObjectName) -> Vec<Write> {
        let of_one = self.table(one);
        let of_other = self.table(other);
        let writes = [self.replace(one, of_other), self.replace(other, of_one)];
        writes.into_iter().flatten().collect()
    }

    fn replace(&mut self, name: &ObjectName, rows: Relation) -> Option<Write> {
        let table = self.dataset(name, Access::Write)?;
        Some(self.define(table, rows, Vec::new()))
    }

    fn change_columns(
        &mut self,
        name: &ObjectName,
        operation: &AlterTableOperation,
    ) -> Option<Write> {
        let table = self.dataset(name, Access::Write)?;
        let mut columns = self.schema(&table)?;
        match operation {
            AlterTableOperation::AddColumn {
                column_def,
                column_position: None,
                ..
            } => {
                let column = identifier(&column_def.name);
                if !columns.contains(&column) {
                    columns.push(column);
                }
            }
            AlterTableOperation::DropColumn { column_names, .. } => {
                columns.retain(|column| column_names.iter().all(|name| !same(column, &name.value)));
            }
            AlterTableOperation::AddColumn { .. }
            | AlterTableOperation::RenameColumn { .. }
            | AlterTableOperation::ChangeColumn { .. } => {
                self.doubt(Cause::ColumnChange {
                    table: table.name,
                    change: excerpt(operation),
                });
                return None;
            }
            _ => return None,
        }
        Some(self.declare(table, columns))
    }
}

/// Between two tables. Every engine has its own forms of it.
fn moves_a_partition(operation: &AlterTableOperation) -> bool {
    let text = operation.to_string();
    let verbs = ["ATTACH ", "DETACH ", "EXCHANGE ", "SWITCH "];
    verbs.iter().any(|verb| text.starts_with(verb))
}

/// A table that is renamed to a bare name stays in its schema, as in PostgreSQL, Redshift, DuckDB and Oracle.
fn renamed(old: &ObjectName, new: &ObjectName) -> ObjectName {
    match (old.0.split_last(), &new.0[..]) {
        (Some((_, qualifiers)), [bare]) => {
            ObjectName([qualifiers, std::slice::from_ref(bare)].concat())
        }
        _ => new.clone(),
    }
}
