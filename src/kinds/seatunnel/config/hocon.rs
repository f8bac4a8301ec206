//! HOCON, and so JSON, as SeaTunnel reads it: two blocks of one name are two plugins, and are not merged.

use std::collections::BTreeMap;
use std::ops::Range;

use hocon::parser::{AstNode, Pos, parse_tokens};
use hocon::{Token, TokenKind};

use super::tree::{Field, Form, VARIABLE, Value};

/// It quotes nothing of the file, since the line may hold a password.
#[derive(Debug, thiserror::Error)]
#[error("not HOCON, JSON or SQL: {cause}, at column {column}")]
pub struct SyntaxError {
    pub line: usize,
    column: usize,
    cause: String,
}

impl SyntaxError {
    pub fn after(text: &str, cause: &str) -> Self {
        Self {
            line: text.split('\n').count(),
            column: text
                .chars()
                .rev()
                .take_while(|&character| character != '\n')
                .count()
                + 1,
            cause: cause.to_owned(),
        }
    }
}

/// Reads that part of `file`.
pub fn parse(file: &str, part: Range<usize>) -> Result<Value, SyntaxError> {
    let text = file[part.clone()].trim_start_matches('\u{feff}');
    let start = part.end - text.len();
    let failure = |error: hocon::ParseError| SyntaxError {
        line: file[..start].matches('\n').count() + error.line,
        column: error.col,
        cause: error
            .message
            .split(['"', '\'', '`', ':', ',', '('])
            .next()
            .unwrap_or_default()
            .trim()
            .to_owned(),
    };
    let mut tokens = hocon::tokenize(text).map_err(failure)?;
    // Debezium has keys such as `include.schema.changes`, which SeaTunnel's parser takes and this one reserves.
    for token in tokens
        .iter_mut()
        .filter(|token| token.kind == TokenKind::Unquoted && token.value.starts_with("include."))
    {
        token.kind = TokenKind::QuotedString;
    }
    Ok(Places::of(&tokens, text, start).value_of(parse_tokens(&tokens).map_err(failure)?))
}

/// The byte at which each token starts, by its line and column.
struct Places(BTreeMap<(usize, usize), usize>);

impl Places {
    fn of(tokens: &[Token], text: &str, start: usize) -> Self {
        let mut places = BTreeMap::from_iter(
            tokens
                .iter()
                .map(|token| ((token.line, token.col), start + text.len())),
        );
        let (mut line, mut column) = (1, 1);
        for (at, character) in text.char_indices() {
            places
                .entry((line, column))
                .and_modify(|place| *place = start + at);
            (line, column) = if character == '\n' {
                (line + 1, 1)
            } else {
                (line, column + 1)
            };
        }
        Self(places)
    }

    fn at(&self, position: &Pos) -> usize {
        self.0
            .get(&(position.line, position.col))
            .copied()
            .unwrap_or(0)
    }

    fn value_of(&self, node: AstNode) -> Value {
        let all =
            |nodes: Vec<AstNode>| Vec::from_iter(nodes.into_iter().map(|node| self.value_of(node)));
        let (at, form) = match node {
            AstNode::Object { fields, pos } => {
                let fields = fields.into_iter().map(|field| Field {
                    key: field.key.join("."),
                    at: self.at(&field.pos),
                    value: self.value_of(field.value),
                });
                (self.at(&pos), Form::Block(fields.collect()))
            }
            AstNode::Array { items, pos } => (self.at(&pos), Form::List(all(items))),
            AstNode::Scalar { value, pos, .. } => (self.at(&pos), Form::Text(value.raw)),
            AstNode::Concat { nodes, pos } => return concatenated(all(nodes), self.at(&pos)),
            AstNode::Substitution { pos, .. } => {
                (self.at(&pos), Form::Text(format!("{VARIABLE}}}")))
            }
            _ => (0, Form::Text(format!("{VARIABLE}}}"))),
        };
        Value { at, form }
    }
}

fn concatenated(parts: Vec<Value>, mut at: usize) -> Value {
    let mut text = String::new();
    let mut fields = Vec::new();
    for part in parts {
        match part.form {
            Form::Text(more) => text += &more,
            Form::Block(more) => {
                at = part.at;
                fields.extend(more);
            }
            Form::List(_) => return part,
        }
    }
    let form = if fields.is_empty() {
        Form::Text(text)
    } else {
        Form::Block(fields)
    };
    Value { at, form }
}
