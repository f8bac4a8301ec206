//! Cuts a script at its semicolons, so that each statement can be parsed alone.

use std::iter::Peekable;
use std::str::CharIndices;

use sqlparser::dialect::Dialect;
use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer};

pub struct StatementText<'a> {
    pub line: u64,
    pub text: &'a str,
    pub tokens: usize,
}

/// Where a statement starts, and how many tokens it has so far.
struct Start {
    line: u64,
    offset: usize,
    tokens: usize,
}

impl Start {
    fn up_to(self, end: usize, script: &str) -> StatementText<'_> {
        StatementText {
            line: self.line,
            text: script.get(self.offset..end).unwrap_or_default(),
            tokens: self.tokens,
        }
    }
}

pub fn split<'a>(script: &'a str, dialects: &[Box<dyn Dialect>]) -> Vec<StatementText<'a>> {
    let tokenized = tokenize(script, dialects);
    let mut cursor = Cursor::new(script);
    let mut statements = Vec::new();
    let mut open: Option<Start> = None;
    let mut after_semicolon = Start {
        line: 1,
        offset: 0,
        tokens: 0,
    };
    for TokenWithSpan { token, span } in tokenized.tokens {
        match token {
            Token::Whitespace(_) => {}
            Token::SemiColon => {
                let end = cursor.advance_to(span.start);
                statements.extend(open.take().map(|start| start.up_to(end, script)));
                after_semicolon.line = span.start.line;
                after_semicolon.offset = end + 1;
            }
            _ => {
                let start = open.get_or_insert_with(|| Start {
                    line: span.start.line,
                    offset: cursor.advance_to(span.start),
                    tokens: 0,
                });
                start.tokens += 1;
            }
        }
    }
    // What could not be cut into tokens has an unknown number of them.
    if open.is_none() && !tokenized.is_whole {
        open = Some(after_semicolon);
    }
    statements.extend(open.map(|start| start.up_to(script.len(), script)));
    statements
}

struct Tokenized {
    tokens: Vec<TokenWithSpan>,
    is_whole: bool,
}

/// In the first dialect that reads the whole script, or else in the one that gets furthest.
fn tokenize(script: &str, dialects: &[Box<dyn Dialect>]) -> Tokenized {
    let mut longest = Vec::new();
    for dialect in dialects {
        let mut tokens = Vec::new();
        let is_whole = Tokenizer::new(&**dialect, script)
            .tokenize_with_location_into_buf(&mut tokens)
            .is_ok();
        if is_whole {
            return Tokenized { tokens, is_whole };
        }
        if tokens.len() > longest.len() {
            longest = tokens;
        }
    }
    Tokenized {
        tokens: longest,
        is_whole: false,
    }
}

/// Turns the tokenizer's lines and columns into byte offsets, going forwards only.
struct Cursor<'a> {
    characters: Peekable<CharIndices<'a>>,
    location: Location,
    length: usize,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            characters: text.char_indices().peekable(),
            location: Location::new(1, 1),
            length: text.len(),
        }
    }

    fn advance_to(&mut self, target: Location) -> usize {
        while self.location < target
            && let Some((_, character)) = self.characters.next()
        {
            if character == '\n' {
                self.location = Location::new(self.location.line + 1, 1);
            } else {
                self.location.column += 1;
            }
        }
        let next = self.characters.peek();
        next.map_or(self.length, |&(offset, _)| offset)
    }
}
