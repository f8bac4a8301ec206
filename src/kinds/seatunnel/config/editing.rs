//! Applies changes to a config's text, and leaves every other byte as it is.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::Value as Json;

use super::hocon::SyntaxError;
use super::tree::{VARIABLE, Value, WITH_DEFAULT};
use super::{JobConfig, jdbc};
use crate::diagnosis::{Block, Change};

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("line {}: {}", .0.line, .0)]
    Syntax(#[from] SyntaxError),
    #[error("it does not have the {0} that the job ran with")]
    NoSuchBlock(&'static str),
    #[error(
        "it differs from the config that the job ran with, and here {0} could alter which rows arrive; report with --job-config"
    )]
    Unsafe(&'static str),
    #[error("a variable sets {0}; give that variable the advised value")]
    Variable(&'static str),
    #[error("{0} is written in a form that staintrace cannot change")]
    Unchangeable(&'static str),
}

/// The changes were advised for `ran`, which may be a log's copy of an earlier state of this file.
pub fn apply(file: &[u8], changes: &[Change], ran: &JobConfig) -> Result<Vec<u8>, EditError> {
    let own = JobConfig::parse(file).map_err(|_| EditError::NoSuchBlock("blocks"))?;
    if let Some(change) = changes
        .iter()
        .find(|change| !own.takes_as_safely(change, ran))
    {
        return Err(EditError::Unsafe(change.parameter.unwrap_or(change.key)));
    }
    let mut file = file.to_vec();
    // A new key goes to the top of its block, so this keeps them in their order.
    for change in changes.iter().rev() {
        let (replaced, text) = edit(&file, change)?;
        file.splice(replaced, text);
        if !holds(&file, change) {
            return Err(EditError::Unchangeable(change.key));
        }
    }
    Ok(file)
}

fn plugin_in<'a>(root: &'a Value, change: &Change) -> Result<&'a Value, EditError> {
    let found = root.plugins(change.block).get(change.index).copied();
    let found = found.filter(|(name, _)| {
        change.block == Block::Env || name.eq_ignore_ascii_case(&change.plugin)
    });
    found
        .map(|(_, plugin)| plugin)
        .ok_or(EditError::NoSuchBlock(change.block.name()))
}

/// Whether the file, read anew, has that value.
fn holds(file: &[u8], change: &Change) -> bool {
    let value = change
        .value
        .as_str()
        .map_or_else(|| change.value.to_string(), String::from);
    let is_in = |root: &Value| {
        let plugin = plugin_in(root, change).ok()?;
        let written = plugin.get(change.key)?;
        Some(match change.parameter {
            Some(name) if change.key == "url" => {
                jdbc::parameters(plugin)
                    .filter(|&(other, _)| other == name)
                    .last()?
                    .1
                    == value
            }
            Some(name) => written.text(name)? == value,
            None => written.as_text()?.replace("\\\"", "\"") == value,
        })
    };
    Value::with_defaults(file).ok().as_ref().and_then(is_in) == Some(true)
}

/// The bytes to replace, and what takes their place.
type Edit = (Range<usize>, Vec<u8>);

fn edit(file: &[u8], change: &Change) -> Result<Edit, EditError> {
    let root = Value::in_place(file)?;
    let plugin = plugin_in(&root, change)?;
    let (block, key) = match (change.parameter, plugin.get(change.key)) {
        (Some(name), Some(url)) if change.key == "url" => {
            return with_parameter(file, url, name, &change.value);
        }
        (Some(name), Some(block)) if block.is_block() => (block, name),
        (Some(name), None) if change.key != "url" => {
            let syntax = Syntax::of(plugin, file);
            return Ok(insertion(
                file,
                plugin,
                &syntax.field(change.key, &syntax.block(name, &change.value)),
            ));
        }
        (Some(_), _) => return Err(EditError::Unchangeable(change.key)),
        (None, _) => (plugin, change.key),
    };
    let syntax = Syntax::of(block, file);
    let Some(present) = block.get(key) else {
        return Ok(insertion(
            file,
            block,
            &syntax.field(key, &syntax.literal(&change.value)),
        ));
    };
    let span = span_of(present, file);
    match default_in(file, &span) {
        Some(default) => Ok((default, change.value.to_string().into_bytes())),
        None if present.as_text().is_none_or(|text| text.contains(VARIABLE)) => {
            Err(EditError::Variable(key))
        }
        None => Ok((span, syntax.literal(&change.value).into_bytes())),
    }
}

/// Of a text, which in HOCON may be joined from several pieces.
fn span_of(value: &Value, file: &[u8]) -> Range<usize> {
    static TEXT: LazyLock<Regex> = LazyLock::new(|| {
        let piece = r#"(?:"""(?s:.*?)"""|"(?:[^"\\\n]|\\.)*"|\$\{[^}\n]*\}|[\w.+-]+)"#;
        Regex::new(&format!(
            r"(?-u)\A(?:'(?:[^']|'')*'|{piece}(?:[ \t]*{piece})*)"
        ))
        .expect("the pattern is valid")
    });
    value.at..value.at + TEXT.find(&file[value.at..]).map_or(0, |text| text.end())
}

/// The place of the default, where the whole value is `${name:default}`.
fn default_in(file: &[u8], span: &Range<usize>) -> Option<Range<usize>> {
    let variable = WITH_DEFAULT.captures(&file[span.clone()])?;
    let default = variable
        .get(1)
        .filter(|_| variable[0].len() + 2 >= span.len())?;
    Some(span.start + default.start()..span.start + default.end())
}

fn with_parameter(
    file: &[u8],
    url: &Value,
    name: &'static str,
    value: &Json,
) -> Result<Edit, EditError> {
    let span = span_of(url, file);
    let default = default_in(file, &span);
    if default.is_none() && !url.as_text().is_some_and(|url| url.starts_with("jdbc:")) {
        return Err(EditError::Variable("url"));
    }
    let text = &file[span.clone()];
    let present = Regex::new(&format!(
        r"(?-u)[?&]{}=(?:\$\{{[\w.-]+:)?(\w*)",
        regex::escape(name)
    ))
    .expect("the name is escaped");
    if let Some(present) = present
        .captures_iter(text)
        .last()
        .and_then(|found| found.get(1))
    {
        return Ok((
            span.start + present.start()..span.start + present.end(),
            value.to_string().into_bytes(),
        ));
    }
    let parameter = format!(
        "{}{name}={value}",
        if text.contains(&b'?') { '&' } else { '?' }
    );
    let closing_quotes = text
        .iter()
        .rev()
        .take_while(|&&byte| byte == b'"' || byte == b'\'')
        .count();
    let (at, text) = match default {
        Some(default) => (default.end, parameter),
        None if closing_quotes > 0 => (span.end - closing_quotes, parameter),
        None => (span.end, format!("\"{parameter}\"")),
    };
    Ok((at..at, text.into_bytes()))
}

/// At the top of the block: on a line of its own, if the block's first key has one.
fn insertion(file: &[u8], block: &Value, field: &str) -> Edit {
    let has_fields = !block.fields().is_empty();
    if file.get(block.at) != Some(&b'\n') {
        let text = if has_fields {
            format!("{field}, ")
        } else {
            field.to_owned()
        };
        return (block.at..block.at, text.into_bytes());
    }
    let at = block.at - usize::from(file[..block.at].ends_with(b"\r"));
    let before_first = &file[..block.fields().first().map_or(block.at, |first| first.at)];
    let line = before_first
        .rsplit(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    let indent = &line[..line.len() - line.trim_ascii_start().len()];
    let comma = if has_fields && Syntax::of(block, file) != Syntax::Hocon {
        ","
    } else {
        ""
    };
    (
        at..at,
        [
            &file[at..=block.at],
            indent,
            if has_fields { b"" } else { b"  " },
            field.as_bytes(),
            comma.as_bytes(),
        ]
        .concat(),
    )
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Hocon,
    Json,
    Sql,
}

impl Syntax {
    /// As its first key is written.
    fn of(block: &Value, file: &[u8]) -> Self {
        match block.fields().first().map(|first| file[first.at]) {
            Some(b'\'') => Self::Sql,
            Some(b'"') => Self::Json,
            None if file.trim_ascii_start().starts_with(b"{") => Self::Json,
            _ => Self::Hocon,
        }
    }

    fn field(self, key: &str, value: &str) -> String {
        match self {
            Self::Hocon => format!("{key} = {value}"),
            Self::Json => format!("\"{key}\": {value}"),
            Self::Sql => format!("'{key}' = {value}"),
        }
    }

    /// SeaTunnel puts an option of SQL between double quotes, as it stands.
    fn literal(self, value: &Json) -> String {
        match (self, value.as_str()) {
            (Self::Sql, Some(text)) => {
                format!("'{}'", text.replace('\'', "''").replace('"', "\\\""))
            }
            (Self::Sql, None) => format!("'{value}'"),
            _ => value.to_string(),
        }
    }

    fn block(self, key: &str, value: &Json) -> String {
        match self {
            Self::Sql => format!("'{{ {key} = {value} }}'"),
            _ => format!("{{ {} }}", self.field(key, &self.literal(value))),
        }
    }
}
