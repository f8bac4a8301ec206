//! The `collect` command is the `staintrace-collector` crate. This gives it the readers' checks, and our other rules.

use std::time::Duration;

pub use staintrace_collector::Options;
use staintrace_collector::{Analyzer, Unreadable};

use crate::kinds::validation;
use crate::model::{parse_duration_ns, secrets};
use crate::render::text;

pub fn run(options: Options) -> anyhow::Result<()> {
    Ok(staintrace_collector::run(options, &Rules)?)
}

#[cfg(fuzzing)]
pub fn lines_of_any_route(body: &[u8]) -> Vec<String> {
    staintrace_collector::lines_of_any_route(body, &Rules)
}

struct Rules;

impl Analyzer for Rules {
    fn check_event(&self, json: &str) -> Result<(), Unreadable> {
        validation::check_event(json).map_err(Unreadable::because)
    }

    fn check_span(&self, json: &str) -> Result<Option<u64>, Unreadable> {
        validation::check_span(json).map_err(Unreadable::because)
    }

    fn job_of_resource(&self, json: &str) -> Result<Option<String>, Unreadable> {
        validation::job_of_resource(json).map_err(Unreadable::because)
    }

    fn check_line(&self, json: &str) -> Result<(), Unreadable> {
        validation::check_line(json).map_err(Unreadable::because)
    }

    fn parse_duration(&self, text: &str) -> Result<Duration, Unreadable> {
        let ns = parse_duration_ns(text).map_err(Unreadable::because)?;
        Ok(Duration::from_nanos(ns))
    }

    fn printable(&self, line: &str) -> String {
        text::printable(&secrets::mask(line))
    }
}
