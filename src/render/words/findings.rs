//! A finding.

use super::{Lang, Terms, capitalized, quoted, say, stage_name, streaming};
use crate::analysis::{Cause, Contrast, Finding, Job};
use crate::kinds::seatunnel::Subject;
use crate::language::message;
use crate::model::{Component, Kind, TaskId, utc};
use crate::render::{text, units};

pub struct FindingText {
    pub title: String,
    /// What was found, and the evidence.
    pub text: String,
    pub advice: String,
}

pub fn finding(finding: &Finding<'_>, job: &Job<'_>, lang: Lang) -> FindingText {
    let sentence = clause(finding, job, None, lang) + lang.pick(".", "。");
    let sentence = if lang == Lang::English {
        capitalized(&sentence)
    } else {
        sentence
    };
    let share = units::percent(finding.share);
    let explains = say!(
        lang,
        "It explains {share} of the latency.",
        "它解释了 {share} 的延迟。"
    );
    let text = lang.paragraph(&[
        &sentence,
        &evidence(finding, job, lang),
        if finding.share > 0.0 && !matches!(finding.cause, Cause::Rate(_)) {
            &explains
        } else {
            ""
        },
        &super::downstream(&finding.downstream, lang),
    ]);
    FindingText {
        title: title(finding, lang),
        text,
        advice: advice(finding, job, lang),
    }
}

fn title(finding: &Finding<'_>, lang: Lang) -> String {
    let title = match &finding.cause {
        Cause::Rate(finding) => match finding.subject {
            Subject::Straggler { .. } => lang.pick("Straggler", "落后任务"),
            Subject::SlowTable { .. } => lang.pick("Slow table", "慢表"),
            Subject::Stall { .. } => lang.pick("Incident", "突发事件"),
            Subject::Skew { .. } => return message!("title-skew").text(lang),
            Subject::IdleLanes { .. } => return message!("title-idle-lanes").text(lang),
            Subject::SlowSink { .. } => return message!("title-slow-sink").text(lang),
        },
        Cause::Streaming(trouble) => streaming::trouble_text(trouble, finding, lang).title,
        Cause::Failures { .. } => lang.pick("Failures", "失败"),
        Cause::Straggler { .. } => lang.pick("Straggler", "落后任务"),
        Cause::SlowTable { .. } => lang.pick("Slow table", "慢表"),
        Cause::Incident { .. } => lang.pick("Incident", "突发事件"),
        Cause::Periodic { .. } => lang.pick("Periodic stalls", "周期性停顿"),
        Cause::Drift { .. } => lang.pick("Drift", "逐渐变慢"),
        Cause::ClockSkew { .. } => lang.pick("Clock skew", "时钟偏差"),
        Cause::Errors { .. } => lang.pick("Errors", "错误行"),
    };
    title.to_owned()
}

fn is_in_a_wait(finding: &Finding<'_>, job: &Job<'_>) -> bool {
    finding
        .stage
        .and_then(|stage| job.pipeline.stage(stage))
        .is_some_and(|stage| stage.is_wait)
}

/// `17 times`, or `far` where the usual time is too short for its clock to give a ratio.
fn how_much(contrast: &Contrast, job: &Job<'_>, lang: Lang) -> String {
    let ratio = units::significant(contrast.ratio(), 2);
    match contrast.usual_ns * 100.0 < job.scope.clock.tick_ns() as f64
        || contrast.ratio() >= 1_000.0
    {
        true => say!(lang, "far", "很多"),
        false => say!(lang, "{ratio} times", " {ratio} 倍"),
    }
}

fn tasks_named(tasks: &[TaskId], worker: Option<&str>, lang: Lang) -> String {
    let ids = lang.list(tasks.iter().map(TaskId::to_string));
    match (worker.map(text::name), tasks.len()) {
        (Some(worker), 1) => say!(
            lang,
            "task {ids} on worker {worker}",
            "节点 {worker} 上的任务 {ids}"
        ),
        (Some(worker), _) => say!(
            lang,
            "worker {worker} (tasks {ids})",
            "节点 {worker}（任务 {ids}）"
        ),
        (None, 1) => say!(lang, "task {ids}", "任务 {ids}"),
        (None, _) => say!(lang, "tasks {ids}", "任务 {ids}"),
    }
}

/// The finding in a few words, to go inside a sentence that may already have named a component.
pub(super) fn clause(
    finding: &Finding<'_>,
    job: &Job<'_>,
    named: Option<Component>,
    lang: Lang,
) -> String {
    let (stage, in_wait) = (
        finding.stage.map(stage_name).unwrap_or_default(),
        is_in_a_wait(finding, job),
    );
    let is_named = named.is_some_and(|component| component.name() == stage);
    let terms = Terms {
        lang,
        kind: job.kind,
    };
    let subject = match job.kind {
        _ if is_named => say!(lang, "it", "它"),
        Kind::Staintrace => say!(lang, "the {stage} stage", "{stage} 阶段"),
        _ => format!("“{stage}”"),
    };
    match &finding.cause {
        Cause::Rate(finding) => finding.clause.text(lang),
        Cause::Streaming(trouble) => streaming::trouble_text(trouble, finding, lang).clause,
        Cause::Failures { in_job, .. } => {
            let (failed, all) = (units::count(in_job.failed), terms.records(in_job.records));
            say!(
                lang,
                "{failed} of {all} had a failure",
                "{all}中有 {failed} 个出现失败"
            )
        }
        Cause::Straggler {
            tasks,
            worker,
            contrast,
        } => {
            let (who, much) = (
                tasks_named(tasks, *worker, lang),
                how_much(contrast, job, lang),
            );
            match in_wait {
                true => say!(
                    lang,
                    "{who} has a backlog that the other tasks do not",
                    "{who} 存在其他任务没有的积压"
                ),
                false => say!(
                    lang,
                    "{who} is {much} slower than the other tasks",
                    "{who} 比其他任务慢{much}"
                ),
            }
        }
        Cause::SlowTable { table, contrast } => {
            let (table, much) = (text::name(table), how_much(contrast, job, lang));
            say!(
                lang,
                "table {table} is {much} slower than the other tables",
                "表 {table} 比其他表慢{much}"
            )
        }
        Cause::Incident {
            time_ns,
            contrast,
            to_end,
            ..
        } => {
            let (start, much) = (units::time(time_ns.start), how_much(contrast, job, lang));
            let length = units::rough_duration(time_ns.end - time_ns.start);
            let when = match to_end {
                true => say!(
                    lang,
                    "from {start} to the end of the run",
                    "从 {start} 到运行结束"
                ),
                false => say!(
                    lang,
                    "for {length} from {start}",
                    "从 {start} 起的 {length} 内"
                ),
            };
            match in_wait {
                true => say!(
                    lang,
                    "rows piled up in {stage} {when}",
                    "{when}，数据在 {stage} 中积压"
                ),
                false => say!(
                    lang,
                    "{subject} was {much} slower {when}",
                    "{when}，{subject}变慢了{much}"
                ),
            }
        }
        Cause::Periodic {
            period_ns,
            stall_ns,
            ..
        } => {
            let [period, stall] = [*period_ns, *stall_ns].map(units::rough_duration);
            say!(
                lang,
                "rows stall in {stage} every {period}, for about {stall}",
                "数据每隔 {period} 在 {stage} 中停顿约 {stall}"
            )
        }
        Cause::Drift { contrast } => {
            let much = how_much(contrast, job, lang);
            match in_wait {
                true => say!(
                    lang,
                    "the backlog in {stage} keeps growing",
                    "{stage} 中的积压持续增长"
                ),
                false => say!(
                    lang,
                    "{subject} grew steadily {much} slower over the run",
                    "{subject}在运行期间逐渐变慢了{much}"
                ),
            }
        }
        Cause::ClockSkew {
            tasks,
            worker,
            offset_ns,
            ..
        } => {
            let (who, offset) = (
                tasks_named(tasks, *worker, lang),
                units::duration(offset_ns.unsigned_abs()),
            );
            match offset_ns.is_negative() {
                true => say!(
                    lang,
                    "the clock of {who} is about {offset} behind",
                    "{who} 的时钟慢了约 {offset}"
                ),
                false => say!(
                    lang,
                    "the clock of {who} seems {offset} ahead",
                    "{who} 的时钟似乎快了 {offset}"
                ),
            }
        }
        Cause::Errors {
            table, in_table, ..
        } => {
            let (table, rate) = (
                text::name(table),
                units::percent(in_table.errors() as f64 / in_table.records as f64),
            );
            say!(
                lang,
                "{rate} of the rows of table {table} ended in an error",
                "表 {table} 有 {rate} 的行以错误结束"
            )
        }
    }
}

fn evidence(finding: &Finding<'_>, job: &Job<'_>, lang: Lang) -> String {
    let stage = finding.stage.map(stage_name).unwrap_or_default();
    let figures = |contrast: &Contrast| {
        let [slow, usual] =
            [contrast.slow_ns, contrast.usual_ns].map(|ns| units::mean(ns, job.scope.clock));
        (slow, usual, units::count(contrast.records))
    };
    let compared = |contrast: &Contrast| {
        let ((slow, usual, _), records) = (
            figures(contrast),
            Terms {
                lang,
                kind: job.kind,
            }
            .records(contrast.records),
        );
        say!(
            lang,
            "The {records} concerned took {slow} on average in {stage}, against {usual}.",
            "相关的 {records}在 {stage} 阶段平均耗时 {slow}，其余为 {usual}。"
        )
    };
    match &finding.cause {
        Cause::Straggler {
            tasks, contrast, ..
        } => {
            let (task, meaning) = (tasks[0], lang.task_meaning(tasks[0]));
            let meaning = meaning
                .map(|it| say!(lang, "Task {task} is {it}.", "任务 {task} 即{it}。"))
                .unwrap_or_default();
            lang.paragraph(&[&compared(contrast), &meaning])
        }
        Cause::Rate(finding) => finding.evidence.text(lang),
        Cause::SlowTable { contrast, .. } => compared(contrast),
        Cause::Streaming(trouble) => streaming::trouble_text(trouble, finding, lang).evidence,
        Cause::Failures { origin, .. } => {
            let (name, message) = (
                text::name(&job.kind.span_label(origin)),
                quoted(origin.error().unwrap_or_default(), lang),
            );
            say!(
                lang,
                "“{name}” failed with {message}.",
                "“{name}”失败：{message}。"
            )
        }
        Cause::Incident {
            time_ns,
            contrast,
            longest_wait_ns,
            ..
        } => {
            let (end, wait) = (
                utc(time_ns.end).strftime("%T UTC"),
                units::measured(*longest_wait_ns, job.scope.clock),
            );
            let ended = say!(lang, "It ended at {end}.", "它于 {end} 结束。");
            let waited = say!(
                lang,
                "The longest wait was {wait}.",
                "数据最长等待了 {wait}。"
            );
            let is_over = matches!(finding.cause, Cause::Incident { to_end: false, .. });
            let has_backlog = *longest_wait_ns as f64 > contrast.slow_ns;
            lang.paragraph(&[
                &compared(contrast),
                if has_backlog { &waited } else { "" },
                if is_over { &ended } else { "" },
            ])
        }
        Cause::Periodic {
            stalls, time_ns, ..
        } => {
            let when = units::time_range(time_ns.start, time_ns.end);
            say!(
                lang,
                "{stalls} stalls fit that period in {when}.",
                "在 {when} 期间有 {stalls} 次停顿符合该周期。"
            )
        }
        Cause::Drift { contrast } => {
            let (slow, usual, _) = figures(contrast);
            say!(
                lang,
                "Its mean rose from {usual} at the start to {slow} at the end.",
                "其平均值从开始时的 {usual} 升至结束时的 {slow}。"
            )
        }
        Cause::ClockSkew {
            offset_ns, records, ..
        } => {
            let records = units::count(*records);
            match offset_ns.is_negative() {
                true => say!(
                    lang,
                    "A stamp is earlier than the one before it in {records} of its records; those gaps count as 0.",
                    "其中 {records} 条记录的时间戳早于前一个时间戳；这些间隔按 0 计。"
                ),
                false => say!(
                    lang,
                    "All {records} of its records seem to wait that much longer than others; a fixed network delay would look the same.",
                    "其全部 {records} 条记录都恰好多等了这么久；固定的网络延迟也会有同样的表现。"
                ),
            }
        }
        Cause::Errors { in_job, tables, .. } => {
            let [routed, dropped, records] =
                [in_job.routed, in_job.dropped, in_job.records].map(units::count);
            let spread = if *tables > 1 {
                say!(
                    lang,
                    "{tables} tables have errors.",
                    "共有 {tables} 张表出现错误。"
                )
            } else {
                String::new()
            };
            let counts = say!(
                lang,
                "Of the job's {records} records, the sink dropped {dropped} and routed {routed} elsewhere.",
                "在作业的 {records} 条记录中，写入端丢弃了 {dropped} 条，转发了 {routed} 条。"
            );
            lang.paragraph(&[&counts, &spread])
        }
    }
}

fn advice(finding: &Finding<'_>, job: &Job<'_>, lang: Lang) -> String {
    let advice = match finding.cause {
Cause::Rate(ref finding) => return finding.advice.text.text(lang),
Cause::Streaming(ref trouble) => streaming::trouble_text(trouble, finding, lang).advice,
Cause::Failures { .. } => lang.pick("An example's waterfall shows each error where it happened.", "示例的瀑布图会标出每个错误发生的位置。"),
        Cause::Straggler { .. } => lang.pick(
            "Check that task's worker (CPU, garbage collection, network), and whether it gets the hot keys.",
            "请检查该任务所在的节点（CPU、垃圾回收、网络），以及它是否分到了热点键。",
        ),
        Cause::SlowTable { .. } => lang.pick(
            "Check that table's indexes, locks and row size, or move it to a job of its own so that the others stop waiting.",
            "请检查该表的索引、锁和行大小，或把它拆到单独的作业中，以免其他表等待。",
        ),
        Cause::Incident { from_start: true, to_end: false, .. } => lang.pick(
            "It may be warm-up, which --skip-warmup leaves out.",
            "这可能是预热阶段，可用 --skip-warmup 排除。",
        ),
        Cause::Incident { .. } => lang.pick(
            "Look in the logs of the workers and of the destination for what changed at that time.",
            "请查看节点和目标端的日志，确认当时发生了什么变化。",
        ),
        Cause::Periodic { .. } => lang.pick(
            "Compare the period with checkpoint.interval and with the sink's flush interval.",
            "请将该周期与 checkpoint.interval 及写入端的刷写间隔进行对比。",
        ),
        Cause::Drift { .. } if is_in_a_wait(finding, job) => lang.pick(
            "The consumer is falling behind: give it larger batches or more parallelism.",
            "消费者正在落后：请增大批次或提高并行度。",
        ),
        Cause::Drift { .. } => lang.pick(
            "Look for something that grows with the run: a table and its indexes, a cache, or the heap.",
            "请查找随运行增长的因素：表及其索引、缓存或堆内存。",
        ),
        Cause::ClockSkew { .. } => lang.pick("Synchronize the workers' clocks.", "请同步各节点的时钟。"),
        Cause::Errors { .. } => lang.pick(
            "The sink's log or its error destination says why those rows failed.",
            "写入端的日志或错误数据的去向会说明这些行失败的原因。",
        ),
    };
    advice.to_owned()
}
