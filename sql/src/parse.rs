//! Text to statements. One that does not parse costs only itself.
//!
//! With no dialect declared, `"x"` is a name and not a string. T-SQL's procedures, and its statements with no semicolon
//! between them, give no edges.

use std::ops::Range;

use sqlparser::ast::Statement;
use sqlparser::dialect::{Dialect, MsSqlDialect, MySqlDialect, dialect_from_str};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, Tokenizer};

use crate::Script;
use crate::cause::{Cause, without_literals};
use crate::keywords::{is_among, is_type};
use crate::split::{StatementText, split};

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

pub struct Parsed {
    pub line: u64,
    pub statement: Result<Statement, Cause>,
}

pub fn statements(script: &Script<'_>) -> Vec<Parsed> {
    let names = script.dialect.into_iter().chain(DIALECTS);
    let dialects: Vec<_> = names.filter_map(dialect_from_str).collect();
    let is_declared = dialects.len() > DIALECTS.len();
    split(script.text, &dialects)
        .iter()
        .map(|statement| Parsed {
            line: statement.line,
            statement: parse_in_any(statement, &dialects, is_declared),
        })
        .collect()
}

/// Where no dialect reads it, the error is the first one's.
fn parse_in_any(
    statement: &StatementText<'_>,
    dialects: &[Box<dyn Dialect>],
    is_dialect_declared: bool,
) -> Result<Statement, Cause> {
    if statement.tokens > MOST_TOKENS {
        return Err(Cause::TooLong {
            most_tokens: MOST_TOKENS,
        });
    }
    // A dialect that reads a statement in another sense than it was meant in is worse than one that refuses it.
    let needs_lambdas = !is_dialect_declared && has_lambda(statement.text);
    let needs_type_first = converts_with_type_first(statement.text);
    let fitting: Vec<&dyn Dialect> = dialects
        .iter()
        .map(AsRef::as_ref)
        .filter(|dialect| !needs_type_first || dialect.convert_type_before_value())
        .collect();
    let preferred = fitting
        .iter()
        .filter(|dialect| needs_lambdas && dialect.supports_lambda_functions());
    let mut first_error = None;
    for dialect in preferred.chain(&fitting) {
        match parse(statement.text, *dialect) {
            Ok(parsed) => return Ok(parsed),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    if let Some(plain) = without_options(statement.text)
        && let Some(parsed) = fitting
            .iter()
            .find_map(|dialect| parse(&plain, *dialect).ok())
    {
        return Ok(parsed);
    }
    Err(Cause::Syntax(match first_error {
        Some(ParserError::TokenizerError(message) | ParserError::ParserError(message)) => {
            without_literals(&message)
        }
        _ => "recursion limit exceeded".to_owned(),
    }))
}

/// Most dialects read the arrow of a lambda as access to JSON, which has a literal after it.
fn has_lambda(text: &str) -> bool {
    text.split("->").skip(1).any(|rest| {
        rest.trim_start()
            .starts_with(|first: char| first.is_alphabetic() || first == '(')
    })
}

/// `CONVERT(int, qty)` as in SQL Server, and not `CONVERT(qty, signed)` as in MySQL.
fn converts_with_type_first(text: &str) -> bool {
    if !text.to_ascii_lowercase().contains("convert") {
        return false;
    }
    let tokens = Tokens::of(text, &MsSqlDialect {});
    tokens.is_some_and(|tokens| (0..tokens.0.len()).any(|at| tokens.converts_to_a_type(at)))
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
    let tokens = Tokens::of(text, &MySqlDialect {})?;
    let options = if tokens.is_word(0, "create") {
        tokens.table_options()?
    } else {
        let is_label = |&at: &usize| tokens.is_word(at, "with") && tokens.is_word(at + 1, "label");
        let start = tokens.outside_parentheses().find(is_label)?;
        start..start + 3
    };
    let before = tokens.0.get(..options.start)?;
    let after = tokens.0.get(options.end..)?;
    // Options alone may be a misspelt query, and must not turn into an empty table.
    let follows_columns = before.last() == Some(&Token::RParen);
    let hides_query = options.into_iter().any(|at| tokens.is_word(at, "select"));
    if after.is_empty() && (hides_query || !follows_columns) {
        return None;
    }
    Some(
        before
            .iter()
            .chain(after)
            .map(|token| format!("{token} "))
            .collect(),
    )
}

/// A statement's tokens, without the white space.
struct Tokens(Vec<Token>);

impl Tokens {
    fn of(text: &str, dialect: &dyn Dialect) -> Option<Self> {
        let mut tokens = Tokenizer::new(dialect, text)
            .with_unescape(false)
            .tokenize()
            .ok()?;
        tokens.retain(|token| !matches!(token, Token::Whitespace(_)));
        Some(Self(tokens))
    }

    /// Whether a `CONVERT` starts here, whose first argument is a type.
    fn converts_to_a_type(&self, at: usize) -> bool {
        /// Types that are also the names of columns or functions.
        const ALSO_VALUES: &str = "date datetime image money text time timestamp xml";
        const MYSQL_TARGETS: &str = "binary char date datetime decimal double float json nchar real signed time unsigned year";
        let is_convert = self.is_word(at, "convert") || self.is_word(at, "try_convert");
        let [Token::LParen, Token::Word(first), after @ ..] = &self.0[at + 1..] else {
            return false;
        };
        if !is_convert || !is_type(&first.value) {
            return false;
        }
        match after {
            [
                Token::Comma,
                Token::Word(second),
                Token::LParen | Token::RParen,
                ..,
            ] => !(is_among(ALSO_VALUES, &first.value) && is_among(MYSQL_TARGETS, &second.value)),
            [Token::Comma, ..] | [Token::LParen, Token::Number(..), ..] => true,
            [Token::LParen, ..] => self.is_word(at + 4, "max"),
            _ => false,
        }
    }

    fn is(&self, at: usize, token: &Token) -> bool {
        self.0.get(at) == Some(token)
    }

    fn is_word(&self, at: usize, expected: &str) -> bool {
        let Some(Token::Word(word)) = self.0.get(at) else {
            return false;
        };
        word.quote_style.is_none() && word.value.eq_ignore_ascii_case(expected)
    }

    /// The positions at which no parenthesis is left open.
    fn outside_parentheses(&self) -> impl Iterator<Item = usize> {
        let mut depth = 0;
        (0..self.0.len()).filter(move |&at| {
            match self.0[at] {
                Token::LParen => depth += 1,
                Token::RParen => depth -= 1,
                _ => {}
            }
            depth == 0
        })
    }

    /// In a `CREATE TABLE`, from the end of the name or the columns to the query or the end.
    fn table_options(&self) -> Option<Range<usize>> {
        let table = (1..5).find(|&at| self.is_word(at, "table"))?;
        let mut start = table + 2;
        if self.is_word(table + 1, "if") {
            start += ["if", "not", "exists"].len();
        }
        while self.is(start, &Token::Period) {
            start += 2;
        }
        if self.is(start, &Token::LParen) {
            start = self.outside_parentheses().find(|&at| at > start)? + 1;
        }
        let query = self
            .outside_parentheses()
            .find(|&at| at >= start && self.starts_query(at));
        Some(start..query.unwrap_or(self.0.len()))
    }

    fn starts_query(&self, at: usize) -> bool {
        let next = at + 1;
        self.is_word(at, "as")
            && (self.is_word(next, "select")
                || self.is_word(next, "with")
                || self.is(next, &Token::LParen))
    }
}
