//! HOCON, and so JSON, as SeaTunnel reads it: two blocks of one name are two plugins, and are not merged.
//!
//! Only the syntax is read. No include is opened, and no variable is looked up.

use hocon::parser::{AstNode, parse_tokens};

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
    let tokens = hocon::tokenize(&text.replace("\r\n", "\n").replace('\r', "\n"))?;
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
