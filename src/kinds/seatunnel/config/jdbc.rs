//! What a JDBC plugin's URL and query show.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::tree::{VARIABLE, Value};
use crate::kinds::seatunnel::connectors::Database;

const LONGEST_SHOWN_QUERY: usize = 400;
const NOT_REPEATABLE: &str = "order limit offset top fetch rownum over sample tablesample rand random newid uuid nextval \
    now sysdate systimestamp getdate getutcdate sysdatetime curdate curtime today unix_timestamp clock_timestamp \
    current_date current_time current_timestamp localtime localtimestamp utc_date utc_timestamp";

/// Strings, and the variables that stand where only a name or a value can.
static VALUES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)'[^']*'|(?:\b(?:from|join|between|and) |[=<>.(,_] ?)\$\{[^}]*\}")
        .expect("the pattern is valid")
});

#[derive(Clone, Debug, Default)]
pub struct Jdbc {
    /// A source with `table_path` or `table_list`, which the engine splits by the table's key.
    pub reads_tables: bool,
    pub has_partition_column: bool,
    /// The name of that column, where there is just one.
    pub partition_column: Option<String>,
    /// Its query ends in `;` or in a comment, so it fails inside the one that the engine wraps around it to split or filter it.
    pub cannot_be_wrapped: bool,
    /// Its splits together may give other rows than the whole: its query sorts, limits, samples or asks for the time, or a
    /// variable may do so; or it has bounds that only a column would put into force.
    pub must_run_once: bool,
    /// Its query has a join, a subquery or a function, which is a likelier cost than a distant database.
    pub joins_or_computes: bool,
    /// The one table that it reads or writes, without its schema. In a sink's, `${table_name}` stands for the source's.
    pub table: Option<String>,
    /// What stands before that table's name.
    pub schema: Option<String>,
    /// The one that holds the table, where a database has no schemas.
    pub database: Option<String>,
    pub url_has_parameters: bool,
    /// A source's, if it has no literal, comment or variable, which could be a secret.
    pub query: Option<String>,
    /// A sink's statement looks each row up, to update or delete it.
    pub looks_rows_up: bool,
    /// Its WHERE only compares columns with the row's values, so `key_in` names just those.
    pub has_plain_condition: bool,
    /// A sink's statement is or may be an upsert, which PostgreSQL refuses where one statement has a key twice.
    pub may_upsert: bool,
    /// A sink's only primary key, if its name is that of a number or a string, which is all that a query can be split by.
    pub key_column: Option<String>,
}

impl Jdbc {
    pub(super) fn of(plugin: &Value) -> Self {
        static TABLE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i-u)\b(?:from|join|into|^update)\s+([^\s(),;]+)(\s*(?:\w+\s*){0,2},)?")
                .expect("the pattern is valid")
        });
        let query =
            Vec::from_iter(plugin.text("query").unwrap_or_default().split_whitespace()).join(" ");
        let lower_case = query.to_ascii_lowercase();
        let words = Vec::from_iter(lower_case.split(|character: char| !is_in_a_name(character)));
        let has_any = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
        let is_a_read = matches!(words[0], "select" | "with");
        let mut named = TABLE.captures_iter(query.as_bytes());
        let in_query = named
            .next()
            .filter(|first| !is_a_read || first.get(2).is_none() && named.next().is_none());
        let in_query = in_query.map(|table| String::from_utf8_lossy(&table[1]).into_owned());
        let table = in_query
            .as_deref()
            .or(plugin.text("table_path"))
            .or(plugin.text("table"));
        let schema = table.and_then(|path| path.rsplit('.').nth(1));
        let url = plugin.text("url").unwrap_or_default();
        let database = plugin.text("database").filter(|_| query.is_empty());
        let is_plain =
            |character: char| is_in_a_name(character) || " .,*()=<>!+%`".contains(character);
        let keys = plugin.get("primary_keys").map_or(&[][..], Value::items);
        let is_an_id = |name: &&str| {
            keys.len() == 1
                && name.chars().all(is_in_a_name)
                && name.to_ascii_lowercase().rsplit('_').next() == Some("id")
        };
        let has_column = |table: &Value| table.get("partition_column").is_some();
        Self {
            reads_tables: plugin
                .get("table_list")
                .or(plugin.get("table_path"))
                .is_some(),
            // Beside a list, one at the top is ignored.
            has_partition_column: plugin
                .get("table_list")
                .unwrap_or(plugin)
                .items()
                .iter()
                .any(has_column),
            partition_column: plugin.text("partition_column").and_then(bare_table),
            cannot_be_wrapped: plugin.text("query").is_some_and(ends_badly),
            must_run_once: !query.is_empty() && !is_a_read
                || words.windows(2).any(|pair| pair == ["distinct", "on"])
                || has_any(&Vec::from_iter(NOT_REPEATABLE.split_whitespace()))
                || VALUES
                    .replace_all(query.as_bytes(), b"")
                    .windows(2)
                    .any(|pair| pair == VARIABLE.as_bytes())
                || !has_column(plugin)
                    && plugin
                        .get("partition_lower_bound")
                        .or(plugin.get("partition_upper_bound"))
                        .is_some(),
            joins_or_computes: query.contains('(') || has_any(&["join"]),
            table: table.and_then(bare_table),
            schema: schema.and_then(plain_name),
            database: database
                .or(schema)
                .or(database_in(url))
                .and_then(plain_name),
            url_has_parameters: url.contains('?'),
            looks_rows_up: matches!(words[0], "update" | "delete" | "merge"),
            has_plain_condition: is_plain_condition(&query),
            may_upsert: has_any(&["conflict"]) || query.starts_with(VARIABLE),
            key_column: keys
                .first()
                .and_then(Value::as_text)
                .filter(is_an_id)
                .map(String::from),
            query: Some(query.trim_end_matches([';', ' ']).to_owned()).filter(|query| {
                is_a_read && query.len() <= LONGEST_SHOWN_QUERY && query.chars().all(is_plain)
            }),
        }
    }

    /// Whether its query is known to give a column of just that name. With `*`, the sink could not find its key otherwise.
    pub fn selects(&self, column: &str) -> bool {
        if self.reads_tables && self.table.is_some() && self.query.is_none() {
            return true;
        }
        let query = self
            .query
            .as_deref()
            .filter(|_| !self.joins_or_computes)
            .unwrap_or_default();
        let words = query
            .split(' ')
            .skip(1)
            .take_while(|word| !word.eq_ignore_ascii_case("from"));
        let list = Vec::from_iter(words).join(" ");
        let mut names = list
            .split(',')
            .filter_map(|item| item.trim().rsplit('.').next());
        names.any(|name| name == "*" || name == column)
    }
}

/// The columns by which a sink's statement replaces rows: none, where it does not name them. `None` where it only adds rows.
pub(super) fn key_in(statement: &str) -> Option<Vec<String>> {
    static REPLACES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?is-u)\bconflict\s*\(([^)]*)|^\s*(?:update|delete)\b.*\bwhere\b(.*)|\b(?:conflict|duplicate|ignore)\b|^\s*(?:replace|merge|upsert|\$\{)")
            .expect("the pattern is valid")
    });
    static EQUALITY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)(\w+)["`]?\s*=\s*[?:]|\bor\b"#).expect("the pattern is valid")
    });
    let found = REPLACES.captures(statement.as_bytes())?;
    let name = |name: &[u8]| bare_table(str::from_utf8(name).ok()?.trim());
    let names: Option<Vec<String>> = match (found.get(1), found.get(2)) {
        (Some(list), _) => list
            .as_bytes()
            .split(|&byte| byte == b',')
            .map(name)
            .collect(),
        (_, Some(condition)) => EQUALITY
            .captures_iter(condition.as_bytes())
            .map(|equality| name(equality.get(1)?.as_bytes()))
            .collect(),
        _ => None,
    };
    Some(names.unwrap_or_default())
}

fn is_plain_condition(statement: &str) -> bool {
    static CONDITION: LazyLock<Regex> = LazyLock::new(|| {
        let term = r#"["`]?\w+["`]? ?= ?(?:\?|:\w+)"#;
        Regex::new(&format!(r"(?i-u) where {term}(?: and {term})* ?;?$"))
            .expect("the pattern is valid")
    });
    CONDITION.is_match(statement.as_bytes())
}

/// Only of a plain URL: in any other, what looks like the path may be part of a password.
fn database_in(url: &str) -> Option<&str> {
    let (address, parameters) = url.split_once('?').unwrap_or((url, ""));
    let (hosts, database) = address.split_once("//")?.1.split_once('/')?;
    let is_in_a_host = |character: char| is_in_a_name(character) || ".-:,${}".contains(character);
    (hosts.chars().all(is_in_a_host) && !parameters.contains('@')).then_some(database)
}

/// Without its quotes. `None` for a part of a name, and for one that could not stand in a statement as it is.
fn plain_name(written: &str) -> Option<String> {
    let name = written.trim_matches(['"', '`', '[', ']']);
    let is_whole = [0, 2].contains(&(written.len() - name.len()));
    (is_whole && (1..=128).contains(&name.len()) && name.chars().all(is_in_a_name))
        .then(|| name.to_owned())
}

fn ends_badly(query: &str) -> bool {
    static LITERALS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s-u)'[^'\n]*'|/\*.*?\*/").expect("the pattern is valid"));
    static ENDING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)(?:;\s*|(?:--|# )[^\n]*)\z").expect("the pattern is valid")
    });
    ENDING.is_match(&LITERALS.replace_all(query.as_bytes(), b" "))
}

fn is_in_a_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Without its schema and its quotes. `None` for one that could not stand in a statement as it is.
pub fn bare_table(path: &str) -> Option<String> {
    let name = path.rsplit('.').next()?.trim_matches(['"', '`', '[', ']']);
    ((1..=128).contains(&name.len()) && name.replace("${table_name}", "").chars().all(is_in_a_name))
        .then(|| name.to_owned())
}

/// By its URL, or where a variable hides that, by its driver.
pub(super) fn database(plugin: &Value) -> Option<&'static Database> {
    let scheme = plugin
        .text("url")
        .and_then(|url| url.strip_prefix("jdbc:")?.split(['/', '@']).next());
    Database::marked_in(scheme.or(plugin.text("driver"))?)
}

/// The name and the value of each in its URL.
pub(super) fn parameters(plugin: &Value) -> impl Iterator<Item = (&str, &str)> {
    let after_path = plugin.text("url").and_then(|url| url.split_once('?'));
    after_path
        .into_iter()
        .flat_map(|(_, parameters)| parameters.split('&'))
        .filter_map(|parameter| parameter.split_once('='))
}

/// Whether a variable stands in its URL where it may hold parameters.
pub(super) fn may_hide_parameters(plugin: &Value) -> bool {
    let url = plugin.text("url").unwrap_or_default();
    let last = url
        .rsplit_once(VARIABLE)
        .filter(|(_, rest)| rest.find('}').is_some_and(|end| end + 1 == rest.len()));
    url.starts_with(VARIABLE)
        || last.is_some_and(|(before, _)| !before.ends_with(['/', '=', '_', ':']))
}
