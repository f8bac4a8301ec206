//! Rows that a sink routed or dropped as errors, and traces or runs with a failure in them.

use super::{Cause, EXAMPLES, Evidence, Finding};

pub fn find<'a>(evidence: &Evidence<'a, '_>) -> Option<Finding<'a>> {
    let summary = evidence.summary;
    let failing: Vec<_> = summary
        .tables
        .sorted()
        .into_iter()
        .filter(|(_, it)| it.outcomes.errors() > 0)
        .collect();
    let &(table, worst) = failing
        .iter()
        .rev()
        .max_by_key(|(_, group)| group.outcomes.errors())?;
    let mut examples: Vec<_> = summary.errors.records().collect();
    examples.sort_by_key(|record| record.table != *table);
    examples.truncate(EXAMPLES);
    let cause = Cause::Errors {
        table,
        in_table: worst.outcomes,
        in_job: summary.outcomes,
        tables: failing.len(),
    };
    Some(Finding {
        downstream: Vec::new(),
        cause,
        stage: None,
        share: 0.0,
        examples,
    })
}

/// The span named is the one in which most of the sampled failures began.
pub fn failures<'a>(evidence: &Evidence<'a, '_>) -> Option<Finding<'a>> {
    let Cause::Errors { table, in_job, .. } = find(evidence)?.cause else {
        return None;
    };
    let failed = evidence
        .summary
        .errors
        .records()
        .filter_map(|it| Some((it, it.timeline.trace()?.first_failure()?)));
    let mut failed: Vec<_> = failed.collect();
    let names: Vec<_> = failed
        .iter()
        .map(|(_, span)| (span.service, span.name))
        .collect();
    failed.sort_by_key(|(_, span)| {
        !names
            .iter()
            .filter(|&&name| name == (span.service, span.name))
            .count()
    });
    let cause = Cause::Failures {
        table,
        in_job,
        origin: failed.first()?.1,
    };
    Some(Finding {
        downstream: Vec::new(),
        cause,
        stage: None,
        share: 0.0,
        examples: failed.iter().take(EXAMPLES).map(|it| it.0).collect(),
    })
}
