//! Text to statements. One that does not parse costs only itself.

use sqlparser::ast::Statement;
use sqlparser::dialect::{Dialect, MySqlDialect, dialect_from_str};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer};

use crate::model::Sql;

/// In the order in which they are tried, after the one that is declared.
pub const DIALECTS: [&str; 14] = [
    "generic",
    "spark",
    "hive",
    "postgres",
    "mysql",
    "snowflake",
    "bigquery",
    "duckdb",
    "clickhouse",
    "mssql",
    "redshift",
    "databricks",
    "oracle",
    "sqlite",
];
const MOST_TOKENS: usize = 50_000;
const MOST_NESTING: usize = 200;

/// Each statement with its line.
pub fn statements(sql: &Sql) -> Vec<(u64, Result<Statement, String>)> {
    let dialects: Vec<_> = sql
        .dialect
        .as_deref()
        .into_iter()
        .chain(DIALECTS)
        .filter_map(dialect_from_str)
        .collect();
    let pieces = pieces(&sql.text, &dialects)
        .into_iter()
        .map(|(line, text, tokens)| {
            if tokens > MOST_TOKENS {
                return (
                    line,
                    Err(format!(
                        "the statement is longer than the limit of {MOST_TOKENS} tokens"
                    )),
                );
            }
            // Most dialects read the arrow of a lambda as access to JSON, which has a literal after it.
            let has_lambda = text.split("->").skip(1).any(|rest| {
                rest.trim_start()
                    .starts_with(|it: char| it.is_alphabetic() || it == '(')
            });
            let with_lambdas = dialects
                .iter()
                .filter(|it| has_lambda && sql.dialect.is_none() && it.supports_lambda_functions());
            let mut attempts = with_lambdas
                .chain(&dialects)
                .map(|dialect| parse(text, &**dialect));
            let first = attempts
                .next()
                .unwrap_or(Err(ParserError::RecursionLimitExceeded));
            let plainly = || {
                without_options(text).and_then(|text| {
                    dialects
                        .iter()
                        .find_map(|dialect| parse(&text, &**dialect).ok())
                })
            };
            let parsed =
                first.or_else(|error| attempts.find_map(Result::ok).or_else(plainly).ok_or(error));
            (
                line,
                parsed.map_err(|error| {
                    format!(
                        "the SQL does not parse: {:.200}",
                        error.to_string().trim_start_matches("sql parser error: ")
                    )
                }),
            )
        });
    pieces.collect()
}

fn parse(text: &str, dialect: &dyn Dialect) -> Result<Statement, ParserError> {
    let mut parser = Parser::new(dialect)
        .with_recursion_limit(MOST_NESTING)
        .try_with_sql(text)?;
    let statement = parser.parse_statement()?;
    parser.expect_token(&Token::EOF).map(|_| statement)
}

/// Every engine has its own clauses for storage, and lineage needs none: those between a new table's name or columns and
/// its `AS`, and Doris's `WITH LABEL name`.
fn without_options(text: &str) -> Option<String> {
    let mut tokens = Tokenizer::new(&MySqlDialect {}, text)
        .with_unescape(false)
        .tokenize()
        .ok()?;
    tokens.retain(|token| !matches!(token, Token::Whitespace(_)));
    let is = |at: usize, word: &str| matches!(tokens.get(at), Some(Token::Word(it)) if it.quote_style.is_none() && it.value.eq_ignore_ascii_case(word));
    let mut depth = 0;
    let outside = Vec::from_iter((0..tokens.len()).filter(|&at| {
        depth += i32::from(tokens[at] == Token::LParen) - i32::from(tokens[at] == Token::RParen);
        depth == 0
    }));
    let options = if is(0, "create") {
        let table = (1..5).find(|&at| is(at, "table"))?;
        let mut after_name = table + if is(table + 1, "if") { 5 } else { 2 };
        while tokens.get(after_name) == Some(&Token::Period) {
            after_name += 2;
        }
        let has_columns = tokens.get(after_name) == Some(&Token::LParen);
        let start = if has_columns {
            outside.iter().find(|&&at| at > after_name)? + 1
        } else {
            after_name
        };
        let starts_the_query = |&at: &usize| {
            at >= start
                && is(at, "as")
                && (is(at + 1, "select")
                    || is(at + 1, "with")
                    || tokens.get(at + 1) == Some(&Token::LParen))
        };
        start
            ..outside
                .iter()
                .copied()
                .find(starts_the_query)
                .unwrap_or(tokens.len())
    } else {
        outside
            .into_iter()
            .find(|&at| is(at, "with") && is(at + 1, "label"))
            .map(|at| at..at + 3)?
    };
    let kept = tokens
        .get(..options.start)?
        .iter()
        .chain(tokens.get(options.end..)?);
    // Options alone may be a misspelt query, and must not turn into an empty table.
    let has_query = options.end < tokens.len()
        || options.start > 0
            && tokens[options.start - 1] == Token::RParen
            && !(options.start..options.end).any(|at| is(at, "select"));
    has_query.then(|| kept.map(|token| format!("{token} ")).collect())
}

/// The text between semicolons, each with its line and how many tokens it has.
fn pieces<'a>(text: &'a str, dialects: &[Box<dyn Dialect>]) -> Vec<(u64, &'a str, usize)> {
    let (mut tokens, mut is_whole) = (Vec::<TokenWithSpan>::new(), false);
    for dialect in dialects {
        let mut attempt = Vec::new();
        is_whole = Tokenizer::new(&**dialect, text)
            .tokenize_with_location_into_buf(&mut attempt)
            .is_ok();
        if is_whole || attempt.len() > tokens.len() {
            tokens = attempt;
        }
        if is_whole {
            break;
        }
    }
    let (mut characters, mut place) = (text.char_indices().peekable(), (1, 1));
    let mut offset_of = |line: u64, column: u64| {
        while let Some((_, character)) = characters.next_if(|_| place < (line, column)) {
            place = if character == '\n' {
                (place.0 + 1, 1)
            } else {
                (place.0, place.1 + 1)
            };
        }
        characters.peek().map_or(text.len(), |&(at, _)| at)
    };
    let (mut pieces, mut open, mut last_end) = (Vec::new(), None, (1, 0));
    for TokenWithSpan { token, span } in tokens {
        match token {
            Token::Whitespace(_) => {}
            Token::SemiColon => {
                let end = offset_of(span.start.line, span.start.column);
                pieces.extend(
                    open.take()
                        .map(|(line, start, count)| (line, &text[start..end], count)),
                );
                last_end = (span.start.line, end + 1);
            }
            _ => {
                open.get_or_insert_with(|| {
                    (
                        span.start.line,
                        offset_of(span.start.line, span.start.column),
                        0,
                    )
                })
                .2 += 1
            }
        }
    }
    // What could not be cut into tokens has an unknown number of them.
    let rest = open.or((!is_whole).then_some((last_end.0, last_end.1.min(text.len()), 0)));
    pieces.extend(
        rest.map(|(line, start, count)| (line, text.get(start..).unwrap_or_default(), count)),
    );
    pieces
}
