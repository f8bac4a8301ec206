//! Where the fix lies in a database: what to look for, and the statement that shows it. We never run one.

use super::situation::{Cost, Situation};
use super::{Candidate, ODDS_OF_A_LEAD, round_trips};
use crate::diagnosis::{Advice, Block, Finding, LostTime, Statement, Subject};
use crate::kinds::seatunnel::config::{Plugin, bare_table};
use crate::language::{Message, message, units};
use crate::model::Component;

/// A database takes less for a row, unless it has to search or run something for each.
const USUAL_ROW_NS: f64 = 100_000.0;

#[derive(Clone, Copy)]
pub enum Question<'a> {
    Locks,
    Plan,
    /// Of this table of the source, or else of the sink's own.
    Indexes(Option<&'a str>),
    Columns,
}

/// Adds the statement, where the plugin's database is known to have one.
pub fn asking(advice: Advice, question: Question<'_>, plugin: &Plugin) -> Advice {
    let Some(database) = plugin.database else {
        return advice;
    };
    let jdbc = plugin.jdbc.as_ref();
    let on_table = |statement: &str, of_source: Option<&str>| {
        let of_source = of_source.and_then(bare_table);
        let own = jdbc
            .and_then(|jdbc| jdbc.table.clone())
            .or(of_source.clone());
        let own =
            own.map(|own| own.replace("${table_name}", of_source.as_deref().unwrap_or("<table>")));
        let (schema, database) = jdbc.map_or((None, None), |jdbc| {
            (jdbc.schema.as_deref(), jdbc.database.as_deref())
        });
        statement
            .replace("{schema}", schema.unwrap_or("%"))
            .replace("{database}", database.unwrap_or("%"))
            .replace("{table}", own.as_deref().unwrap_or("<table>"))
    };
    let name = database.name.as_str();
    let (sql, purpose) = match question {
        Question::Locks => (
            database.locks.clone(),
            message!("run-for-locks", database = name),
        ),
        Question::Plan => {
            let query = jdbc.and_then(|jdbc| jdbc.query.as_deref());
            (
                database.plan.replace("{query}", query.unwrap_or("<query>")),
                message!("run-for-plan", database = name),
            )
        }
        Question::Indexes(of_source) => match &database.indexes {
            Some(indexes) => (
                on_table(indexes, of_source),
                message!("run-for-indexes", database = name),
            ),
            None => return advice,
        },
        Question::Columns => (
            on_table(&database.columns, None),
            message!("run-for-columns", database = name),
        ),
    };
    Advice {
        statement: Some(Statement { purpose, sql }),
        ..advice
    }
}

/// The finding's own advice, with the statement that settles it.
pub fn for_finding(finding: &Finding, situation: &Situation<'_, '_>) -> Advice {
    let is_in_sink = finding.component == Some(Component::Sink);
    let question = match &finding.subject {
        Subject::Time {
            kind: LostTime::SlowStart,
            ..
        } if !is_in_sink => Some(Question::Plan),
        Subject::Time {
            is_ongoing: true, ..
        } if finding.component != Some(Component::Transform) => {
            finding.component.map(|_| Question::Locks)
        }
        Subject::SlowTable { table } if is_in_sink => Some(Question::Indexes(Some(table))),
        Subject::Drift if is_in_sink => Some(Question::Indexes(None)),
        _ => None,
    };
    match (
        question,
        &situation.suspects(if is_in_sink {
            Block::Sink
        } else {
            Block::Source
        })[..],
    ) {
        (Some(question), [plugin]) => asking(finding.advice.clone(), question, plugin),
        _ => finding.advice.clone(),
    }
}

/// For the time that no round trip explains.
pub fn cheaper_rows(
    plugin: &Plugin,
    cost: &Cost,
    situation: &Situation<'_, '_>,
) -> Option<Candidate> {
    // Then the other tables or lanes show that the database can be fast.
    if !plugin.name.eq_ignore_ascii_case("Jdbc")
        || situation.has_finding(|subject| {
            matches!(
                subject,
                Subject::SlowTable { .. } | Subject::Straggler { .. }
            )
        })
    {
        return None;
    }
    let looks_rows_up = plugin.jdbc.as_ref().is_some_and(|jdbc| jdbc.looks_rows_up);
    let (saving, cause) = match cost.row_ns {
        Some(row_ns) => {
            let in_rows = (cost.waiting - cost.opening)
                * (1.0 - round_trips::part_in_trips(plugin, cost))
                + cost.opening;
            let time = units::rough_duration(row_ns as u64);
            (
                in_rows * (1.0 - USUAL_ROW_NS / row_ns.max(USUAL_ROW_NS)),
                message!(
                    "rows-take",
                    plugin = plugin.noun(situation.config()),
                    time = time
                ),
            )
        }
        None => {
            let saving = if looks_rows_up {
                cost.waiting
            } else {
                cost.waiting.midpoint(cost.opening)
            };
            (
                saving,
                message!(
                    "waits-for-its-database",
                    plugin = plugin.noun(situation.config())
                ),
            )
        }
    };
    let (what_to_do, question) = match plugin.block {
        Block::Sink if looks_rows_up => (index_for(plugin), Question::Indexes(None)),
        Block::Sink => (message!("advice-triggers"), Question::Indexes(None)),
        _ => (message!("advice-plan"), Question::Plan),
    };
    let advice = Advice::from(Message::paragraph([
        message!("sentence", clause = cause),
        what_to_do,
    ]));
    let odds = match situation
        .has_finding(|subject| matches!(subject, Subject::IdleLanes { .. } | Subject::Skew { .. }))
    {
        _ if looks_rows_up => 1.0,
        true => ODDS_OF_A_LEAD * ODDS_OF_A_LEAD,
        false => ODDS_OF_A_LEAD,
    };
    Some(Candidate::new(asking(advice, question, plugin), saving).at_odds(odds * cost.odds))
}

fn index_for(sink: &Plugin) -> Message {
    let is_plain = sink
        .jdbc
        .as_ref()
        .is_some_and(|jdbc| jdbc.has_plain_condition);
    match sink.replaces_by.as_deref().filter(|_| is_plain) {
        None | Some([]) => message!("advice-index-the-key"),
        Some(columns) => message!("advice-index-these", columns = columns.join(", ")),
    }
}
