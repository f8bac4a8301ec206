//! A job's findings. Those of the account compare rates, since behind a full queue every row waits. The stages' own
//! times add what the account cannot see.

mod costly_table;
mod idle_lanes;
mod lost_time;
mod sight;
mod skew;
mod slow_sink;
mod slow_table;
mod straggler;

use std::cmp::Reverse;
use std::ops::Range;

pub use slow_table::{SlowTable, find as slow_tables};

use super::account::Account;
use super::rates::Lanes;
use super::{Facts, Limit};
use crate::analysis::findings::MOST_OF_A_KIND;
use crate::diagnosis::{Finding, LostTime, RateContrast, Subject};

/// What goes on now comes first, and then what cost the most seconds. `oddities` are the errors and the clocks' offsets.
pub fn find(
    account: &Account<'_>,
    slow_tables: Vec<SlowTable<'_>>,
    oddities: Vec<Finding>,
    facts: &Facts<'_, '_>,
) -> Vec<Finding> {
    let mut findings = match &account.lanes {
        Some(lanes) => among_members(lanes, slow_tables, &account.past_stalls_ns(), facts),
        None => Vec::from_iter(idle_lanes::from_log(account, facts)),
    };
    findings.extend(lost_time::find(account, facts));
    let saved_ns = |finding: &Finding| finding.saving.as_ref()?.ns;
    findings.sort_by_key(|finding| {
        let is_now = matches!(
            finding.subject,
            Subject::Time {
                is_ongoing: true,
                ..
            }
        );
        // A slow sink has no estimate: it is the limit itself.
        Reverse((is_now, saved_ns(finding).unwrap_or(account.moving_ns())))
    });
    for finding in &mut findings {
        facts.add_examples(finding);
        if finding.subject.time_ns().is_none() {
            finding.component =
                (finding.component).or(account.budget.limit.and_then(Limit::component));
        }
        finding.stage = (finding.component).and_then(|part| facts.pipeline.heaviest_of(part));
        finding.share = saved_ns(finding).unwrap_or(0) as f64 / account.ns.max(1) as f64;
    }
    sight::add_what_stages_show(&mut findings, oddities, account, facts);
    findings
}

/// Each rule is told what the earlier ones found, so that a second is explained once.
fn among_members(
    lanes: &Lanes<'_>,
    mut slow_tables: Vec<SlowTable<'_>>,
    stalls_ns: &[Range<u64>],
    facts: &Facts<'_, '_>,
) -> Vec<Finding> {
    let stragglers = straggler::find(lanes, &mut slow_tables, stalls_ns, facts);
    let mut findings = Vec::from_iter(slow_tables.iter().map(|table| table.finding(lanes)));
    if findings.is_empty() && stragglers.is_empty() {
        findings = costly_table::find(lanes);
    }
    findings.extend(stragglers);
    let skew = findings
        .is_empty()
        .then(|| skew::find(lanes, facts))
        .flatten();
    let idle_lanes = idle_lanes::find(lanes, skew.is_some(), facts);
    findings.extend(skew.into_iter().chain(idle_lanes));
    findings.extend(slow_sink::find(lanes, facts));
    findings
}
