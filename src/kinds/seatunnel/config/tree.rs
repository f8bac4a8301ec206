//! A config as it is written, in any of its forms, with the place of each part.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::hocon::{self, SyntaxError};
use super::sql_form;
use crate::diagnosis::Block;

pub const VARIABLE: &str = "${";

#[derive(Debug)]
pub struct Value {
    /// Its first byte. For a block, that of the first thing inside it, which may be the end of the line.
    pub at: usize,
    pub form: Form,
}

#[derive(Debug)]
pub enum Form {
    /// In the order of the file.
    Block(Vec<Field>),
    List(Vec<Value>),
    /// A variable stands in it as `${…}`.
    Text(String),
}

#[derive(Debug)]
pub struct Field {
    /// One with dots is one key.
    pub key: String,
    pub at: usize,
    pub value: Value,
}

/// `${name:default}`
pub static WITH_DEFAULT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\$\{[\w.-]+:([^}$\n]*)\}").expect("the pattern is valid"));

impl Value {
    /// Each variable that has a default stands for that. No other is looked up, and no include is opened.
    pub fn with_defaults(file: &[u8]) -> Result<Self, SyntaxError> {
        let mut root = Self::of(&WITH_DEFAULT.replace_all(file, b"$1"))?;
        if let Ok(written) = Self::in_place(file) {
            root.take_queries_from(written);
        }
        Ok(root)
    }

    /// A query keeps its variables: another run may give them other values, and a default may be a secret.
    fn take_queries_from(&mut self, written: Self) {
        match (&mut self.form, written.form) {
            (Form::Block(fields), Form::Block(written)) => {
                for (field, written) in fields.iter_mut().zip(written) {
                    match field.key == "query" {
                        true => field.value = written.value,
                        false => field.value.take_queries_from(written.value),
                    }
                }
            }
            (Form::List(items), Form::List(written)) => {
                items
                    .iter_mut()
                    .zip(written)
                    .for_each(|(item, written)| item.take_queries_from(written));
            }
            _ => {}
        }
    }

    /// With the places that its parts have in `file`.
    pub fn in_place(file: &[u8]) -> Result<Self, SyntaxError> {
        let as_plain_variable =
            |variable: &Captures<'_>| format!("{VARIABLE}{}}}", "_".repeat(variable[0].len() - 3));
        Self::of(&WITH_DEFAULT.replace_all(file, as_plain_variable))
    }

    fn of(file: &[u8]) -> Result<Self, SyntaxError> {
        // Comments are often in another encoding, and no byte may move.
        let text = String::from_iter(
            file.utf8_chunks()
                .map(|chunk| chunk.valid().to_owned() + &"_".repeat(chunk.invalid().len())),
        );
        let text = text.replace("\r\n", " \n").replace('\r', "\n");
        let mut root = match sql_form::is_sql(&text) {
            true => sql_form::parse(&text),
            false => hocon::parse(&text, 0..text.len()),
        }?;
        root.join_env_blocks();
        Ok(root)
    }

    /// HOCON merges blocks of one name, which only for plugins SeaTunnel does not.
    fn join_env_blocks(&mut self) {
        let Form::Block(fields) = &mut self.form else {
            return;
        };
        let mut blocks =
            fields.extract_if(.., |field| field.key == "env" && field.value.is_block());
        let Some(mut first) = blocks.next() else {
            return;
        };
        for later in blocks {
            if let (Form::Block(own), Form::Block(more)) = (&mut first.value.form, later.value.form)
            {
                own.extend(more);
            }
        }
        fields.push(first);
    }

    pub fn fields(&self) -> &[Field] {
        match &self.form {
            Form::Block(fields) => fields,
            _ => &[],
        }
    }

    /// Those of a list, or else itself.
    pub fn items(&self) -> &[Self] {
        match &self.form {
            Form::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn is_block(&self) -> bool {
        matches!(self.form, Form::Block(_))
    }

    /// An include is a field with no key. It may set anything that the block does not.
    pub fn has_include(&self) -> bool {
        self.fields().iter().any(|field| field.key.is_empty())
    }

    /// The last value of `a.b`, which may also be written `a { b = ... }`.
    pub fn get(&self, path: &str) -> Option<&Self> {
        self.fields().iter().rev().find_map(|field| {
            match path.strip_prefix(field.key.as_str())? {
                "" => Some(&field.value),
                rest => field.value.get(rest.strip_prefix('.')?),
            }
        })
    }

    pub fn as_text(&self) -> Option<&str> {
        match &self.form {
            Form::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        self.get(path)?.as_text()
    }

    /// Each with its name. HOCON has a block for each plugin, and JSON a list of objects with a `plugin_name`.
    pub fn plugins(&self, block: Block) -> Vec<(&str, &Self)> {
        let mut plugins = Vec::new();
        for Field { value, .. } in self
            .fields()
            .iter()
            .filter(|field| field.key == block.name())
        {
            if block == Block::Env || !value.is_block() || value.text("plugin_name").is_some() {
                plugins.extend(value.items().iter().map(|item| ("", item)));
            } else {
                plugins.extend(
                    value
                        .fields()
                        .iter()
                        .map(|field| (field.key.as_str(), &field.value)),
                );
            }
        }
        let blocks = plugins.into_iter().filter(|(_, value)| value.is_block());
        blocks
            .map(|(name, value)| (value.text("plugin_name").unwrap_or(name), value))
            .collect()
    }
}
