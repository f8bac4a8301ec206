//! A streaming query's verdict and findings.

use super::{Lang, VerdictText, capitalized, quoted, say, stage_name};
use crate::analysis::{Cause, Finding, Job, Query, Reason, SlowBatch, Trouble};
use crate::model::OperatorTime;
use crate::render::{text, units};

pub struct Said {
    pub title: &'static str,
    pub clause: String,
    pub evidence: String,
    pub advice: &'static str,
}

pub fn verdict(job: &Job<'_>, query: &Query<'_>, lang: Lang) -> VerdictText {
    let typical = units::duration(query.typical_ns());
    let largest = job
        .scope
        .ranking
        .stages
        .first()
        .map(|it| (stage_name(it.id), units::percent(it.share)));
    let (phase, share) = largest.unwrap_or_default();
    let mut evidence = say!(
        lang,
        "{phase} takes {share} of all the time.",
        "{phase} 占全部时间的 {share}。"
    );
    if !query.peers.is_empty() {
        let usual = say!(
            lang,
            "A typical batch takes {typical}.",
            "典型批次耗时 {typical}。"
        );
        evidence = lang.paragraph(&[&usual, &evidence]);
    }
    let (headline, advice) = match job.findings.first() {
        Some(
            finding @ Finding {
                cause: Cause::Streaming(trouble),
                ..
            },
        ) => {
            let said = trouble_text(trouble, finding, lang);
            (
                capitalized(&said.clause) + lang.pick(".", "。"),
                said.advice,
            )
        }
        _ if !query.can_compare() => (
            say!(
                lang,
                "There are too few batches to tell a slow one from a typical one.",
                "批次太少，无法区分慢批次与典型批次。"
            ),
            lang.pick(
                "Let the query run for a few more batches.",
                "请让查询再运行几个批次。",
            ),
        ),
        _ => (
            say!(
                lang,
                "No batch stands out after the warm-up.",
                "预热之后没有明显变慢的批次。"
            ),
            lang.pick(
                "To shorten every batch, start with the largest phase.",
                "如需缩短所有批次，请从耗时最多的阶段入手。",
            ),
        ),
    };
    VerdictText {
        headline,
        evidence,
        advice: advice.to_owned(),
    }
}

pub fn trouble_text(trouble: &Trouble<'_>, finding: &Finding<'_>, lang: Lang) -> Said {
    match *trouble {
        Trouble::SlowBatch(ref slow) => slow_batch(
            slow,
            &finding.stage.map(stage_name).unwrap_or_default(),
            lang,
        ),
        Trouble::Failed(run) => {
            let (id, message) = (
                text::name(&run.run),
                quoted(run.failure.as_deref().unwrap_or_default(), lang),
            );
            Said {
                title: lang.pick("Failed query", "查询失败"),
                clause: match run.batches {
                    Some((_, last)) => say!(lang, "the query failed after batch {last}", "查询在批次 {last} 之后失败"),
                    None => {
                        say!(lang, "a run of the query failed in its first batch", "查询的一次运行在其第一个批次中失败")
                    }
                },
                evidence: say!(lang, "Run {id} ended with {message}.", "运行 {id} 的结束原因：{message}。"),
                advice: lang.pick(
                    "The driver's log has the whole exception. The batch that failed has no timings.",
                    "Driver 日志中有完整的异常信息。失败的批次没有耗时数据。",
                ),
            }
        }
        Trouble::FallingBehind {
            batches: [first, last],
            input_rows_per_s,
            processed_rows_per_s,
            is_ongoing,
        } => {
            let [input, processed] = [input_rows_per_s, processed_rows_per_s].map(units::rate);
            Said {
                title: lang.pick("Falling behind", "处理落后"),
                clause: match is_ongoing {
                    true => say!(lang, "the query is falling behind its input", "查询正在落后于输入"),
                    false => say!(lang, "the query fell behind its input for a while", "查询曾一度落后于输入"),
                },
                evidence: say!(
                    lang,
                    "From batch {first} to {last}, {input} rows a second came in and {processed} were processed.",
                    "从批次 {first} 到 {last}，每秒输入 {input} 行，而每秒仅处理 {processed} 行。"
                ),
                advice: lang.pick(
                    "Add executors or partitions, or shorten the largest phase; a limit on rows for each trigger only hides the backlog.",
                    "请增加 Executor 或分区，或缩短耗时最多的阶段；限制每次触发的行数只会掩盖积压。",
                ),
            }
        }
        Trouble::Slowdown {
            since_batch,
            times_ns,
        } => {
            let ([early, late], phase) = (
                times_ns.map(units::duration),
                finding.stage.map(stage_name).unwrap_or_default(),
            );
            Said {
                title: lang.pick("Slowdown", "持续变慢"),
                clause: say!(
                    lang,
                    "batches have slowed from {early} to {late}, mostly in {phase}",
                    "批次耗时已从 {early} 增至 {late}，主要在 {phase}"
                ),
                evidence: say!(
                    lang,
                    "They have been clearly slower since batch {since_batch}.",
                    "自批次 {since_batch} 起明显变慢。"
                ),
                advice: lang.pick(
                    "Look for what changed or grew from then on: the input, the state, or the destination.",
                    "请查找此后发生变化或持续增长的因素：输入、状态或目标端。",
                ),
            }
        }
        Trouble::GrowingState {
            batches: [first, last],
            operator,
            first_rows,
        } => {
            let (name, [from, to]) = (
                text::name(&operator.name),
                [first_rows, operator.rows_total.unwrap_or(0)].map(units::count),
            );
            Said {
                title: lang.pick("Growing state", "状态持续增长"),
                clause: say!(lang, "the state of {name} only grows", "{name} 的状态只增不减"),
                evidence: say!(
                    lang,
                    "It went from {from} rows in batch {first} to {to} in batch {last}, and never shrank.",
                    "它从批次 {first} 的 {from} 行增长到批次 {last} 的 {to} 行，从未减少。"
                ),
                advice: lang.pick(
                    "Unless the run is shorter than its window, check that a watermark or a timeout lets old keys go, and that event time advances.",
                    "除非运行时长短于窗口，否则请确认水位线或超时会清除旧键，且事件时间在推进。",
                ),
            }
        }
        Trouble::FruitlessRemoval {
            operator,
            typical_ns,
            since_batch,
        } => {
            let (name, typical) = (text::name(operator), units::duration(typical_ns));
            Said {
                title: lang.pick("Fruitless removal", "无效清理"),
                clause: say!(lang, "removal in {name} takes time and removes nothing", "{name} 花时间清理状态，却没有删除任何行"),
                evidence: say!(
                    lang,
                    "Its tasks spend {typical} a batch looking for expired rows, and have found none from batch {since_batch} on.",
                    "其任务每个批次花费 {typical} 查找过期行，而自批次 {since_batch} 起一行也没有找到。"
                ),
                advice: lang.pick(
                    "Each batch scans all of the state. Shorten the watermark's delay or the timeout, or trigger less often.",
                    "每个批次都会扫描全部状态。请缩短水位线延迟或超时时间，或降低触发频率。",
                ),
            }
        }
    }
}

fn slow_batch(slow: &SlowBatch<'_>, phase: &str, lang: Lang) -> Said {
    let (id, latency_ns) = (slow.kept.batch.id, slow.kept.record.latency_ns());
    let ([own, usual], [took, typical]) = (
        slow.figures.map(units::duration),
        [latency_ns, slow.typical_ns].map(units::duration),
    );
    let (why, advice) = match slow.reason {
        Reason::Input => (
            say!(lang, "a burst of input", "输入突增"),
            lang.pick(
                "Cap the batch with maxOffsetsPerTrigger or maxFilesPerTrigger, or find what sent the burst.",
                "请用 maxOffsetsPerTrigger 或 maxFilesPerTrigger 限制批次大小，或查明突增的来源。",
            ),
        ),
        Reason::Operator(name, time) => operator_reason(&text::name(name), time, lang),
        Reason::Planning => (
            say!(lang, "query planning", "查询规划"),
            lang.pick("Planning runs on the driver: look at its garbage collection and its calls to the catalog.", "规划在 Driver 上进行：请检查其垃圾回收以及对 Catalog 的调用。"),
        ),
        Reason::Offsets => (
            say!(lang, "offset handling", "偏移量处理"),
            lang.pick("Look at how quickly the source lists new data, and at the checkpoint's file system.", "请检查数据源列出新数据的速度，以及检查点所在的文件系统。"),
        ),
        Reason::Sink => (
            say!(lang, "the sink or user code", "写入端或用户代码"),
            lang.pick("Look at the destination and at foreachBatch or the UDFs at that time, and at the batch's tasks in the Spark UI.", "请检查当时的目标端、foreachBatch 或 UDF，以及 Spark UI 中该批次的任务。"),
        ),
        Reason::Elsewhere => (
            say!(lang, "time outside the usual phases", "常规阶段之外的耗时"),
            lang.pick("Look for a pause of the driver at that time, such as garbage collection.", "请检查当时 Driver 是否发生停顿，例如垃圾回收。"),
        ),
    };
    let evidence = match slow.reason {
        Reason::Input => {
            let [own, usual] = slow.figures.map(units::count);
            say!(
                lang,
                "It had {own} input rows, against {usual}.",
                "它有 {own} 行输入，而通常为 {usual} 行。"
            )
        }
        Reason::Operator(..) => {
            say!(
                lang,
                "That took {own} over all tasks, against {usual}.",
                "所有任务合计耗时 {own}，而通常为 {usual}。"
            )
        }
        Reason::Sink
            if slow
                .kept
                .batch
                .operators
                .iter()
                .any(|it| it.update_ms.is_none()) =>
        {
            say!(
                lang,
                "{phase} took {own}, against {usual}. This Spark reports no operator times, so it may also be the state.",
                "{phase} 耗时 {own}，而通常为 {usual}。此版本的 Spark 不报告算子耗时，因此也可能是状态所致。"
            )
        }
        Reason::Sink => say!(
            lang,
            "{phase} took {own}, against {usual}, and the operators do not explain it.",
            "{phase} 耗时 {own}，而通常为 {usual}，且算子的耗时无法解释。"
        ),
        _ => say!(
            lang,
            "{phase} took {own}, against {usual}.",
            "{phase} 耗时 {own}，而通常为 {usual}。"
        ),
    };
    let unlisted = slow.unlisted;
    let more = say!(
        lang,
        "At least {unlisted} more batches are slow; `staintrace slowest` lists them.",
        "另有至少 {unlisted} 个慢批次；可用 `staintrace slowest` 列出。"
    );
    let evidence = lang.paragraph(&[&evidence, if unlisted > 0 { &more } else { "" }]);
    let clause = say!(
        lang,
        "batch {id} took {took} instead of the typical {typical}, because of {why}",
        "批次 {id} 耗时 {took}（通常为 {typical}），原因是{why}"
    );
    Said {
        title: lang.pick("Slow batch", "慢批次"),
        clause,
        evidence,
        advice,
    }
}

fn operator_reason(name: &str, time: OperatorTime, lang: Lang) -> (String, &'static str) {
    match time {
        OperatorTime::Update => (
            say!(lang, "state updates in {name}", "{name} 的状态更新"),
            lang.pick(
                "Look for a hot key, a slow state function, or a state store that had to be loaded again.",
                "请检查热点键、缓慢的状态函数，或状态存储是否被重新加载。",
            ),
        ),
        OperatorTime::Removal => (
            say!(lang, "eviction or timeouts (state removal) in {name}", "{name} 的状态清理或超时处理"),
            lang.pick(
                "Look at the timeout handler, and at how many keys expire at once when the watermark moves.",
                "请检查超时处理函数，以及水位线推进时同时过期的键的数量。",
            ),
        ),
        OperatorTime::Commit => (
            say!(lang, "the state commit of {name}", "{name} 的状态提交"),
            lang.pick(
                "Look at the checkpoint's file system; with RocksDB, try changelog checkpointing.",
                "请检查检查点所在的文件系统；若使用 RocksDB，可尝试 changelog 检查点。",
            ),
        ),
    }
}
