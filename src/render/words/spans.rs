//! The verdict on traces or runs.

use super::{Lang, Terms, VerdictText, capitalized, findings, say, stage_name};
use crate::analysis::{Job, StageFigures};
use crate::model::Kind;
use crate::render::units;

pub fn verdict(job: &Job<'_>, lang: Lang) -> VerdictText {
    let (ranking, terms) = (
        &job.scope.ranking,
        Terms {
            lang,
            kind: job.kind,
        },
    );
    let (records, record, stage) = (
        terms.pick("records", "记录"),
        terms.pick("record", "记录"),
        terms.pick("stage", "阶段"),
    );
    let limit = job
        .verdict
        .limit
        .as_ref()
        .and_then(|limit| ranking.stages.iter().find(|it| it.id == limit.id));
    let leading = job
        .findings
        .iter()
        .find(|it| job.verdict.led_by_finding && it.stage.is_some());
    let mean = |ns| units::mean(ns, job.scope.clock);
    let headline = match (leading, limit) {
        (Some(finding), _) => {
            capitalized(&findings::clause(finding, job, None, lang)) + lang.pick(".", "。")
        }
        (_, Some(limit)) if job.verdict.is_of_tail => {
            let (name, slow, usual) = (
                stage_name(limit.id),
                mean(limit.slow_mean_ns),
                mean(limit.typical_mean_ns),
            );
            say!(
                lang,
                "Slow {records} are slow because of “{name}”: it adds {slow} to them, against {usual} to typical ones.",
                "慢{records}的原因是“{name}”：它在其中耗时 {slow}，而在典型{records}中为 {usual}。"
            )
        }
        (_, Some(limit)) => {
            let (name, share) = (stage_name(limit.id), units::percent(limit.share));
            say!(
                lang,
                "“{name}” takes the most time: {share} of the critical path.",
                "“{name}”耗时最多：占关键路径的 {share}。"
            )
        }
        _ => say!(
            lang,
            "No single {stage} dominates the critical path.",
            "没有哪个{stage}在关键路径上占主导。"
        ),
    };
    let named =
        |it: &StageFigures, share| format!("“{}” ({})", stage_name(it.id), units::percent(share));
    let largest = lang.list(ranking.stages.iter().take(3).map(|it| named(it, it.share)));
    let mut evidence = say!(
        lang,
        "The largest shares of all the time: {largest}.",
        "占全部时间最多的是：{largest}。"
    );
    if let Some(tail) = ranking
        .first_in_the_tail()
        .map(|it| named(it, it.tail_share))
    {
        evidence += &say!(lang, " Of the tail: {tail}.", "占长尾最多的是：{tail}。");
    }
    let is_root = |stage: &StageFigures| {
        let own = job.scope.slowest.first().and_then(|it| {
            Some((
                it.timeline.stages().first()?,
                it.timeline.trace()?.spans.first()?,
            ))
        });
        own.is_some_and(|(step, root)| {
            step.stage() == stage.id && 2 * root.critical_ns >= step.duration_ns
        })
    };
    let advice = match limit {
        Some(limit) if is_root(limit) && job.kind == Kind::Openlineage => say!(
            lang,
            "That is time in which no child run was running, such as start-up or scheduling.",
            "这段时间内没有任何子运行在执行，例如启动或调度。"
        ),
        Some(limit) if is_root(limit) => say!(
            lang,
            "That is the root's own time, which no child covers: add spans inside it.",
            "这是根 Span 自身的耗时，没有子 Span 覆盖：请在其中添加 Span。"
        ),
        _ => say!(
            lang,
            "Open the slowest {record}'s waterfall. Only time on the critical path shortens it.",
            "请查看最慢{record}的瀑布图。只有缩短关键路径上的时间才有效。"
        ),
    };
    let evidence = lang.paragraph(&[&super::downstream(&job.downstream, lang), &evidence]);
    VerdictText {
        headline,
        evidence,
        advice,
    }
}
