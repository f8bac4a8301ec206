//! Rows that a sink routed or dropped as errors.

use super::{Cause, EXAMPLES, Evidence, Finding};

pub fn find<'a>(evidence: &Evidence<'a, '_>) -> Option<Finding<'a>> {
    let summary = evidence.summary;
    let failing: Vec<_> = summary.tables.sorted().into_iter().filter(|(_, it)| it.outcomes.errors() > 0).collect();
    let &(table, worst) = failing.iter().rev().max_by_key(|(_, group)| group.outcomes.errors())?;
    let mut examples: Vec<_> = summary.errors.records().collect();
    examples.sort_by_key(|record| record.table != *table);
    examples.truncate(EXAMPLES);
    let cause = Cause::Errors { table, in_table: worst.outcomes, in_job: summary.outcomes, tables: failing.len() };
    Some(Finding { cause, stage: None, share: 0.0, examples })
}
