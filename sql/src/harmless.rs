//! Statements that move no rows between tables. What is not known to be one is listed as not followed.

use sqlparser::ast::{FromTable, OutputClause, Statement};

pub fn moves_no_data(statement: &Statement) -> bool {
    use Statement::*;

    // A subquery can lie at any depth of an expression, and the parser prints its keyword in capitals.
    let has_subquery = || statement.to_string().contains("SELECT ");
    match statement {
        Delete(delete) => {
            let (FromTable::WithFromKeyword(from) | FromTable::WithoutKeyword(from)) = &delete.from;
            let has_other_tables =
                delete.using.is_some() || from.iter().any(|table| !table.joins.is_empty());
            !has_other_tables && !writes_its_output(delete.output.as_ref()) && !has_subquery()
        }
        Set(_) | Declare { .. } | Print(_) | Cache { .. } => !has_subquery(),
        CreateSchema { clone, .. } | CreateDatabase { clone, .. } => clone.is_none(),
        // With statements, it is a block.
        StartTransaction { statements, .. } => statements.is_empty(),
        _ => is_housekeeping(statement) || only_asks(statement) || is_about_access(statement),
    }
}

/// T-SQL's `OUTPUT … INTO`.
pub fn writes_its_output(clause: Option<&OutputClause>) -> bool {
    matches!(
        clause,
        Some(OutputClause::Output {
            into_table: Some(_),
            ..
        })
    )
}

fn is_housekeeping(statement: &Statement) -> bool {
    use Statement::*;

    let ends_work = matches!(
        statement,
        Commit { .. } | Rollback { .. } | Savepoint { .. } | ReleaseSavepoint { .. }
    );
    let sets_up = matches!(
        statement,
        AlterIndex { .. }
            | AlterSession { .. }
            | Comment { .. }
            | CreateExtension(_)
            | CreateIndex(_)
            | CreateSequence { .. }
            | CreateType { .. }
            | Install { .. }
            | Lock(_)
            | LockTables { .. }
            | Pragma { .. }
            | Use(_)
    );
    let tidies_up = matches!(
        statement,
        Analyze(_)
            | Close { .. }
            | Deallocate { .. }
            | Discard { .. }
            | Drop { .. }
            | DropDomain(_)
            | DropExtension(_)
            | DropFunction(_)
            | DropProcedure { .. }
            | DropTrigger(_)
            | Flush { .. }
            | Msck(_)
            | OptimizeTable { .. }
            | Reset(_)
            | Truncate(_)
            | UNCache { .. }
            | UnlockTables
            | Vacuum(_)
    );
    ends_work || sets_up || tidies_up
}

fn only_asks(statement: &Statement) -> bool {
    use Statement::*;

    matches!(
        statement,
        ExplainTable { .. }
            | ShowColumns { .. }
            | ShowCreate { .. }
            | ShowDatabases { .. }
            | ShowSchemas { .. }
            | ShowTables { .. }
            | ShowVariable { .. }
            | ShowVariables { .. }
            | ShowViews { .. }
    )
}

fn is_about_access(statement: &Statement) -> bool {
    use Statement::*;

    matches!(
        statement,
        AlterRole { .. }
            | AlterUser(_)
            | CreateRole(_)
            | CreateUser(_)
            | Deny(_)
            | Grant(_)
            | GrantRole(_)
            | Revoke(_)
            | RevokeRole(_)
    )
}
