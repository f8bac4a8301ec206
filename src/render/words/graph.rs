//! A node of the lineage graph.

use super::{Lang, quoted, say};
use crate::analysis::graph::Node;
use crate::model::Clock;
use crate::render::units;

/// On any clock, 0 is less than a millisecond.
fn time(ns: u64) -> String {
    units::measured(ns, Clock::Millisecond)
}

/// To go inside its box.
pub fn brief(node: &Node<'_>, lang: Lang) -> String {
    let time = node.time_ns().map(|ns| {
        format!(
            "{}{}",
            if node.rows.is_some() { "p99 " } else { "" },
            if ns == 0 {
                time(0)
            } else {
                units::rough_duration(ns)
            }
        )
    });
    let failures = units::count(node.failures());
    let failures =
        (node.failures() > 0).then(|| say!(lang, "{failures} failed", "{failures} 次失败"));
    Vec::from_iter(time.into_iter().chain(failures)).join(" · ")
}

pub fn figures(node: &Node<'_>, lang: Lang) -> String {
    let mut sentences = Vec::new();
    if let Some((latency, outcomes)) = node.rows {
        let ([p50, p99], records) = (
            [latency.p50_ns, latency.p99_ns].map(time),
            units::count(outcomes.records),
        );
        sentences.push(say!(
            lang,
            "Sampled rows: {records}; p50 {p50}, p99 {p99}.",
            "采样行数：{records}；p50 {p50}，p99 {p99}。"
        ));
    }
    if let Some(runs) = node.runs.filter(|it| it.runs > 0) {
        let (count, max) = (units::count(runs.runs), units::duration(runs.max_ns));
        sentences.push(
            match runs.sum_ns.checked_div(runs.timed).map(units::duration) {
                Some(mean) => {
                    say!(
                        lang,
                        "Runs: {count}; mean {mean}, max {max}.",
                        "运行次数：{count}；平均 {mean}，最长 {max}。"
                    )
                }
                None => say!(
                    lang,
                    "Runs: {count}, not timed.",
                    "运行次数：{count}，未计时。"
                ),
            },
        );
    }
    let failures = units::count(node.failures());
    match node
        .runs
        .and_then(|it| it.failure.as_ref())
        .map(|(_, message)| quoted(message, lang))
    {
        Some(message) => sentences.push(say!(
            lang,
            "{failures} failed, the latest with {message}.",
            "{failures} 次失败，最近一次：{message}。"
        )),
        None if node.failures() > 0 => {
            sentences.push(say!(lang, "{failures} failed.", "{failures} 行失败。"))
        }
        None => {}
    }
    sentences.join(lang.pick(" ", ""))
}
