//! One advice: its text, its statement and its diff.

use askama::Template;

use crate::language::Voice;
use crate::render::diff;
use crate::report::Advice;

#[derive(Template)]
#[template(path = "advice.html")]
pub struct AdviceBlock {
    /// The page sets it before the rest.
    pub text: String,
    statement: Option<String>,
    diff: Vec<String>,
}

impl AdviceBlock {
    pub fn of(advice: &Advice, voice: Voice) -> Self {
        Self {
            text: advice.words().text(voice),
            statement: advice.sql().map(String::from),
            diff: diff::lines(&advice.changes),
        }
    }
}

impl askama::filters::HtmlSafe for AdviceBlock {}
