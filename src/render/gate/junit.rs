//! `check --junit`

use std::io;

use askama::Template;

use super::{CI_VOICE, Line};
use crate::compare::Status;
use crate::language::message;
use crate::report::Checks;

#[derive(Template)]
#[template(path = "junit.xml")]
struct Junit<'a> {
    lines: Vec<Line<'a>>,
    failures: usize,
    errors: usize,
    inconclusive_tag: &'static str,
}

/// An inconclusive check that is allowed is skipped. Otherwise it is an error, so that no viewer shows it green.
pub fn junit(
    checks: &Checks,
    allows_inconclusive: bool,
    out: &mut dyn io::Write,
) -> io::Result<()> {
    let mut junit = Junit {
        lines: Line::all(checks, CI_VOICE),
        failures: checks.count(Status::Fail),
        errors: checks.count(Status::Inconclusive),
        inconclusive_tag: "error",
    };
    if allows_inconclusive {
        junit.errors = 0;
        junit.inconclusive_tag = "skipped";
    }
    junit.write_into(out)
}

impl Line<'_> {
    fn details(&self) -> String {
        [self.explanation.as_slice(), self.examples]
            .concat()
            .join("\n")
    }

    fn in_brief(&self) -> String {
        let brief = message!(
            "check-in-brief",
            observed = self.observed.as_str(),
            against = self.against.as_str(),
            remark = self.remark.as_str(),
        );
        brief.text(CI_VOICE)
    }
}
