//! HOCON, and so JSON, as SeaTunnel reads it: two blocks of one name are two plugins, and are not merged.
//!
//! Only the syntax is read. No include is opened, and no variable is looked up: `${name:default}` has its default.

use std::sync::LazyLock;

use hocon::TokenKind;
use hocon::parser::{AstNode, parse_tokens};
use regex::bytes::Regex;

#[derive(Debug)]
pub enum Value {
    /// In the order of the file. A key with dots is one key.
    Block(Vec<(String, Value)>),
    List(Vec<Value>),
    /// A variable stands in it as `${}`.
    Text(String),
}

/// It quotes nothing of the file, since the line may hold a password.
#[derive(Debug, thiserror::Error)]
#[error("not HOCON or JSON: {cause}, at column {column}")]
pub struct SyntaxError {
    pub line: usize,
    column: usize,
    cause: String,
}

impl From<hocon::ParseError> for SyntaxError {
    fn from(error: hocon::ParseError) -> Self {
        let before_quotation = error
            .message
            .split(['"', '\'', '`', ':', ',', '('])
            .next()
            .unwrap_or_default();
        Self {
            line: error.line,
            column: error.col,
            cause: before_quotation.trim().to_owned(),
        }
    }
}

pub const VARIABLE: &str = "${";

pub fn parse(text: &str) -> Result<Value, SyntaxError> {
    static WITH_DEFAULT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\$\{[\w.-]+:([^}$\n]*)\}").expect("the pattern is valid")
    });
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let text = WITH_DEFAULT.replace_all(text.as_bytes(), b"$1");
    let mut tokens = hocon::tokenize(&String::from_utf8_lossy(&text))?;
    // Debezium has keys such as `include.schema.changes`, which SeaTunnel's parser takes and this one reserves.
    for token in tokens
        .iter_mut()
        .filter(|token| token.kind == TokenKind::Unquoted && token.value.starts_with("include."))
    {
        token.kind = TokenKind::QuotedString;
    }
    Ok(Value::of(parse_tokens(&tokens)?))
}

impl Value {
    fn of(node: AstNode) -> Self {
        match node {
            AstNode::Object { fields, .. } => {
                let fields = fields.into_iter();
                Self::Block(
                    fields
                        .map(|field| (field.key.join("."), Self::of(field.value)))
                        .collect(),
                )
            }
            AstNode::Array { items, .. } => Self::List(items.into_iter().map(Self::of).collect()),
            AstNode::Scalar { value, .. } => Self::Text(value.raw),
            AstNode::Concat { nodes, .. } => {
                Self::concatenated(nodes.into_iter().map(Self::of).collect())
            }
            _ => Self::Text(format!("{VARIABLE}}}")),
        }
    }

    fn concatenated(parts: Vec<Self>) -> Self {
        let mut text = String::new();
        let mut fields = Vec::new();
        for part in parts {
            match part {
                Self::Text(more) => text += &more,
                Self::Block(more) => fields.extend(more),
                list @ Self::List(_) => return list,
            }
        }
        if fields.is_empty() {
            Self::Text(text)
        } else {
            Self::Block(fields)
        }
    }

    pub fn fields(&self) -> &[(String, Self)] {
        match self {
            Self::Block(fields) => fields,
            _ => &[],
        }
    }

    /// An include is a field with no key. It may set anything that the block does not.
    pub fn has_include(&self) -> bool {
        self.fields().iter().any(|(key, _)| key.is_empty())
    }

    /// The last value of `a.b`, which may also be written `a { b = ... }`.
    pub fn get(&self, path: &str) -> Option<&Self> {
        self.fields().iter().rev().find_map(|(key, value)| {
            match path.strip_prefix(key.as_str())? {
                "" => Some(value),
                rest => value.get(rest.strip_prefix('.')?),
            }
        })
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        match self.get(path)? {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}
