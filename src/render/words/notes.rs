//! Notes on the data, and estimates.

use super::{Lang, Terms, quoted, say, stage_name};
use crate::analysis::{Note, Scope, WhatIf};
use crate::language::message;
use crate::model::Kind;
use crate::render::{text, units};

pub fn note(note: &Note, lang: Lang) -> String {
    match *note {
        Note::WarmUp {
            batch,
            latency_ns,
            typical_ns,
        } => {
            let [took, typical] = [latency_ns, typical_ns].map(units::duration);
            let against = if typical_ns > 0 {
                say!(
                    lang,
                    ", against a typical {typical}",
                    "，典型值为 {typical}"
                )
            } else {
                String::new()
            };
            say!(
                lang,
                "Batch {batch} is the first of its run, and so warm-up: it took {took}{against}. It counts in the figures.",
                "批次 {batch} 是其运行的第一个批次，属于预热：耗时 {took}{against}。它计入统计。"
            )
        }
        Note::Restarted {
            times,
            time_ns,
            batch,
        } => {
            let when = time_ns
                .map(units::time)
                .map(|time| say!(lang, " at {time}", "，时间为 {time}"))
                .unwrap_or_default();
            let with = batch
                .map(|batch| say!(lang, ", with batch {batch}", "，从批次 {batch} 开始"))
                .unwrap_or_default();
            match times {
                1 => say!(
                    lang,
                    "The query was restarted{when}{with}.",
                    "查询重启过一次{when}{with}。"
                ),
                _ => say!(
                    lang,
                    "The query was restarted {times} times, last{when}{with}.",
                    "查询重启过 {times} 次，最近一次{when}{with}。"
                ),
            }
        }
        Note::FailedBeforeAnyBatch {
            ref query,
            ref failure,
        } => {
            let (query, message) = (text::name(query), quoted(failure, lang));
            say!(
                lang,
                "Query {query} failed before it finished a batch, with {message}.",
                "查询 {query} 在完成任何批次之前失败：{message}。"
            )
        }
        Note::UntimedRuns { runs, ref latest } => {
            let (runs, latest) = (
                units::count(runs),
                lang.list(latest.iter().map(|it| text::name(it))),
            );
            say!(
                lang,
                "Runs that are listed but not timed: {runs}, the latest being {latest}. Runs under such a root are in no record.",
                "仅列出而未计时的运行：{runs} 次，最近的是 {latest}。此类根运行之下的运行不属于任何记录。"
            )
        }
        Note::CountedTwice { batches } => say!(
            lang,
            "At least {batches} batches are counted twice, since a summary holds them and so does another input. Summarize all the forms together.",
            "至少有 {batches} 个批次被重复计数：摘要和其他输入都包含它们。请将所有形式的输入一起生成摘要。"
        ),
        Note::RatesUnknown => message!("rates-unknown").text(lang),
        Note::Irregular(counts) => {
            let parts = [
                (
                    counts.orphan_spans,
                    lang.pick(
                        "Spans that do not descend from their root, and are off the critical path: ",
                        "不属于其根 Span、因而不在关键路径上的 Span：",
                    ),
                ),
                (
                    counts.rootless_traces,
                    lang.pick(
                        "Traces whose root is missing, so that the longest span stands in: ",
                        "缺少根 Span、以最长的 Span 代替的链路：",
                    ),
                ),
                (counts.repeated_spans, lang.pick("Repeated spans, each counted once: ", "重复且只计一次的 Span：")),
            ];
            let parts = parts
                .into_iter()
                .filter(|&(count, _)| count > 0)
                .map(|(count, what)| {
                    format!("{what}{}{}", units::count(count), lang.pick(".", "。"))
                });
            parts.collect::<Vec<_>>().join(lang.pick(" ", ""))
        }
        Note::FewRecords {
            records,
            percentile,
            needed,
            kind,
        } if kind != Kind::Staintrace => {
            let (records, needed) = (units::count(records), units::count(needed));
            Terms { lang, kind }.apply(&say!(
                lang,
                "Too few records ({records}) to trust p{percentile} and above. A sound p99 needs {needed}.",
                "记录太少（{records}），p{percentile} 及以上的分位数不可靠。可靠的 p99 需要 {needed} 条记录。"
            ))
        }
        Note::FewRecords {
            records,
            percentile,
            needed,
            ..
        } => {
            let (denser, records, needed) = (
                needed.div_ceil(records.max(1)),
                units::count(records),
                units::count(needed),
            );
            say!(
                lang,
                "Too few timed records ({records}) to trust p{percentile} and above. A sound p99 needs {needed}: run {denser} times as long, or lower sample_interval. Stay under 100 traces a second: the engine writes at most 1,000 in each flush, every 10 s by default, and loses the rest.",
                "计时记录太少（{records} 条），p{percentile} 及以上的分位数不可靠。可靠的 p99 需要 {needed} 条：请将运行时长提高到 {denser} 倍，或调小 sample_interval。每秒的追踪数应低于 100：引擎每次刷写（默认每 10 秒一次）最多写入 1,000 条，其余会丢失。",
            )
        }
        Note::CoarseClock { clock, ref stages } => {
            let (tick, stages) = (
                units::duration(clock.tick_ns()),
                lang.list(stages.iter().copied().map(stage_name)),
            );
            say!(
                lang,
                "The clock ticks every {tick}, too coarsely for {stages}: most of their times read as 0. Their means hold, but not their percentiles.",
                "时钟精度为 {tick}，对 {stages} 而言太粗：多数耗时读数为 0。它们的平均值可信，但分位数不可信。",
            )
        }
        Note::Truncated { records } => {
            let records = units::count(records);
            say!(
                lang,
                "Truncated records: {records}. They end before the sink, so their latency is too low. Raise stain-trace-max-entries-per-trace.",
                "被截断的记录：{records} 条。它们在到达写入端之前就结束了，因此延迟偏低。请调大 stain-trace-max-entries-per-trace。",
            )
        }
        Note::ClockSteppedBack { records } => {
            let records = units::count(records);
            say!(
                lang,
                "Records in which a clock stepped back: {records}. Those gaps count as 0.",
                "出现时钟回拨的记录：{records} 条。这些间隔按 0 计。"
            )
        }
        Note::RateCap { records_per_second } => say!(
            lang,
            "Sampling looks held at its cap of {records_per_second} records a second, so busy moments are under-represented in the latencies. Raise the sample interval.",
            "采样似乎被限制在每秒 {records_per_second} 条的上限，繁忙时段的样本偏少。请调大采样间隔。",
        ),
        Note::FarInTime { records } => {
            let records = units::count(records);
            say!(
                lang,
                "Records far in time from all the others: {records}. They count, but the charts over time leave them out.",
                "时间远离其他所有记录的记录：{records} 条。它们计入统计，但不绘入时间图表。",
            )
        }
        Note::GroupsCapped { limit } => {
            let limit = units::count(limit as u64);
            say!(
                lang,
                "There are more than {limit} tables or tasks. That many, chosen by a hash of their names, are listed and compared; the job's own figures cover all.",
                "表或任务的数量超过 {limit}。仅列出并比较按名称哈希选出的这么多个；作业的总体指标涵盖全部。",
            )
        }
    }
}

pub fn what_if(what_if: &WhatIf, scope: &Scope<'_>, lang: Lang) -> String {
    let (stage, p99_ns) = (
        stage_name(what_if.stage),
        scope.end_to_end.map_or(0, |latency| latency.p99_ns),
    );
    let [estimate, actual] = [what_if.p99_ns, p99_ns].map(|ns| units::measured(ns, scope.clock));
    say!(
        lang,
        "If {stage} always ran at its median, p99 would be about {estimate} instead of {actual} (an estimate that ignores queueing).",
        "若 {stage} 始终保持其中位数耗时，p99 约为 {estimate} 而非 {actual}（估算值，未考虑排队效应）。",
    )
}
