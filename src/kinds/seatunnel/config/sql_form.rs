//! A job that is written as SQL: its env in a comment `/* config … */`, each connector as `CREATE TABLE … WITH (…)`,
//! and each `SELECT` as a transform. SeaTunnel turns it into HOCON, and this gives the same tree.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::hocon::{self, SyntaxError};
use super::tree::{Field, Form, Value};

const CONFIG_COMMENT: &str = "/* config";

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    at: usize,
}

impl Word<'_> {
    fn is(self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }

    fn is_comment(self) -> bool {
        self.text.starts_with("--") || self.text.starts_with("/*")
    }

    fn end(self) -> usize {
        self.at + self.text.len()
    }

    fn unquoted(self) -> String {
        let inside = self
            .text
            .strip_prefix('\'')
            .and_then(|rest| rest.strip_suffix('\''));
        inside.unwrap_or(self.text).replace("''", "'")
    }
}

fn words(file: &str) -> impl Iterator<Item = Word<'_>> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)'(?:[^']|'')*'|--.*|/\*(?s:.*?)\*/|[\w.\x80-\xff]+|\S")
            .expect("the pattern is valid")
    });
    let start = file.len() - file.trim_start_matches('\u{feff}').len();
    WORD.find_iter(&file.as_bytes()[start..])
        .map(move |found| Word {
            text: &file[start + found.start()..start + found.end()],
            at: start + found.start(),
        })
}

pub fn is_sql(file: &str) -> bool {
    let first =
        words(file).find(|word| !word.is_comment() || word.text.starts_with(CONFIG_COMMENT));
    first.is_some_and(|word| word.is_comment() || word.is("create"))
}

pub fn parse(file: &str) -> Result<Value, SyntaxError> {
    let (comments, code): (Vec<_>, Vec<_>) = words(file).partition(|word| word.is_comment());
    let mut root = Vec::new();
    for comment in comments
        .iter()
        .filter(|comment| comment.text.starts_with(CONFIG_COMMENT))
    {
        if let Form::Block(fields) = hocon::parse(
            file,
            comment.at + CONFIG_COMMENT.len()..comment.end() - "*/".len(),
        )?
        .form
        {
            root.extend(fields);
        }
    }
    let mut direct_inputs = Vec::new();
    for statement in code.split(|word| word.is(";")) {
        let place_of = |keyword| statement.iter().position(|word| word.is(keyword));
        match (statement, place_of("select"), place_of("with")) {
            ([], ..) => {}
            ([.., last], Some(select), _) => {
                match place_of("from").and_then(|from| statement.get(from + 1)) {
                    Some(input) => root.push(transform(
                        &file[statement[select].at..last.end()],
                        input.text,
                    )),
                    None => direct_inputs.push(text_field("source_table_name", last.text)),
                }
            }
            (_, _, Some(with)) if with > 0 => {
                root.push(connector(statement[with - 1], &statement[with..], file)?)
            }
            ([first, ..], ..) => {
                return Err(SyntaxError::after(
                    &file[..first.at],
                    "a statement has neither WITH nor SELECT",
                ));
            }
        }
    }
    // `INSERT INTO sink SELECT source` needs no transform. It matters only that some sink has that input.
    if let Some(Form::Block(fields)) = root
        .iter_mut()
        .find(|field| field.key == "sink")
        .map(|sink| &mut sink.value.form)
    {
        fields.extend(direct_inputs);
    }
    Ok(Value {
        at: 0,
        form: Form::Block(root),
    })
}

fn field(key: &str, at: usize, form: Form) -> Field {
    Field {
        key: key.to_owned(),
        at,
        value: Value { at, form },
    }
}

fn text_field(key: &str, text: &str) -> Field {
    field(key, 0, Form::Text(text.to_owned()))
}

fn transform(query: &str, input: &str) -> Field {
    let fields = [
        ("plugin_name", "Sql"),
        ("query", query),
        ("source_table_name", input),
    ];
    field(
        "transform",
        0,
        Form::Block(fields.map(|(key, text)| text_field(key, text)).into()),
    )
}

/// `options` are `WITH ( 'key' = 'value', … )`.
fn connector(table: Word<'_>, options: &[Word<'_>], file: &str) -> Result<Field, SyntaxError> {
    let failure = |word: Word<'_>, cause| SyntaxError::after(&file[..word.at], cause);
    let [_, opening, inside @ .., _] = options else {
        return Err(failure(options[0], "expected options after WITH"));
    };
    let mut fields = Vec::new();
    for option in inside.split(|word| word.is(",")) {
        let &[key, _, value] = option else {
            return Err(failure(
                *option.first().unwrap_or(opening),
                "expected 'key' = 'value'",
            ));
        };
        let text = value.unquoted();
        let is_nested = value.text.starts_with('\'')
            && text.trim_start().starts_with(['{', '['])
            && text.trim_end().ends_with(['}', ']']);
        let value = match is_nested.then(|| nested(value, file)).flatten() {
            Some(nested) => nested,
            None => Value {
                at: value.at,
                form: Form::Text(text),
            },
        };
        fields.push(Field {
            key: key.unquoted(),
            at: key.at,
            value,
        });
    }
    let option = |key| {
        fields
            .iter()
            .find(|field| field.key == key)
            .and_then(|field| field.value.as_text())
            .unwrap_or_default()
            .to_owned()
    };
    let (section, plugin) = (option("type").to_ascii_lowercase(), option("connector"));
    fields.extend([
        text_field("plugin_name", &plugin),
        text_field("result_table_name", table.text),
    ]);
    let rest = &file[opening.end()..];
    let at = file.len() - rest.trim_start_matches([' ', '\t']).len();
    Ok(field(&section, at, Form::Block(fields)))
}

/// A block or a list within quotes. HOCON takes a list only after a key.
fn nested(value: Word<'_>, file: &str) -> Option<Value> {
    if value.text[1..].trim_start().starts_with('{') {
        let mut block = hocon::parse(file, value.at + 1..value.end() - 1).ok()?;
        block.at += 1;
        return Some(block);
    }
    let text = format!("list = {}", value.unquoted());
    match hocon::parse(&text, 0..text.len()).ok()?.form {
        Form::Block(mut fields) => Some(fields.pop()?.value),
        _ => None,
    }
}
