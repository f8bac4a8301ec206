//! A job's verdict.

use super::{Lang, findings, rates, say, spans, stage_name, streaming};
use crate::analysis::{Cause, Job, Pressure};
use crate::language::message;
use crate::model::{Component, Kind};
use crate::render::units;

pub struct VerdictText {
    /// One sentence that names the cause.
    pub headline: String,
    pub evidence: String,
    pub advice: String,
}

impl VerdictText {
    pub fn whole(&self, lang: Lang) -> String {
        lang.paragraph(&[&self.headline, &self.evidence, &self.advice])
    }
}

pub fn verdict(job: &Job<'_>, lang: Lang) -> VerdictText {
    if let (Some(verdict), Some(throughput)) = (&job.rates.verdict, &job.rates.throughput) {
        return rates::verdict(job, verdict, throughput, lang);
    }
    match &job.query {
        Some(query) => return streaming::verdict(job, query, lang),
        None if job.kind != Kind::Staintrace => return spans::verdict(job, lang),
        None => {}
    }
    let leading = job
        .findings
        .first()
        .filter(|_| job.verdict.led_by_finding || job.verdict.component().is_none());
    let advice = match (leading, job.verdict.component()) {
        (Some(finding), _) => findings::finding(finding, job, lang).advice,
        (None, component) => advice(job, component, lang).to_owned(),
    };
    let logged_rate = job
        .rates
        .throughput
        .as_ref()
        .map(|logged| units::rough_count(logged.rows_per_s));
    let logged_rate = logged_rate
        .map(|rate| message!("rate-from-log", rate = rate).text(lang))
        .unwrap_or_default();
    let evidence = lang.paragraph(&[
        &backlog(job, lang),
        &time_caused(job, lang),
        untraced_source(job, lang),
        &logged_rate,
    ]);
    VerdictText {
        headline: headline(job, lang),
        evidence,
        advice,
    }
}

fn headline(job: &Job<'_>, lang: Lang) -> String {
    let verdict = &job.verdict;
    let reason = |index: usize| {
        job.findings
            .get(index)
            .map(|finding| findings::clause(finding, job, verdict.component(), lang))
    };
    let Some(component) = verdict.component() else {
        let is_skew = job
            .findings
            .first()
            .is_some_and(|it| matches!(it.cause, Cause::ClockSkew { .. }));
        return match (job.scope.end_to_end, reason(0)) {
            (None, _) => say!(
                lang,
                "No record has two stamps, so nothing can be timed.",
                "没有任何记录带有两个时间戳，因此无法计时。"
            ),
            (_, Some(reason)) if is_skew => say!(
                lang,
                "No traced stage limits this job, but {reason}, which distorts its latency.",
                "没有任何被追踪的阶段限制此作业，但{reason}，导致延迟失真。"
            ),
            (_, Some(reason)) => say!(
                lang,
                "No traced stage limits this job, but {reason}.",
                "没有任何被追踪的阶段限制此作业，但{reason}。"
            ),
            _ => say!(
                lang,
                "No traced stage limits this job.",
                "没有任何被追踪的阶段限制此作业。"
            ),
        };
    };
    let who = lang.component(component);
    let (mean, rows) = (
        verdict.limit.as_ref().map_or(0.0, |it| it.latency.mean_ns),
        verdict.backlog.as_ref(),
    );
    let (mean, rows) = (
        units::mean(mean, job.scope.clock),
        units::percent(rows.map_or(0.0, |it| it.backlogged_share)),
    );
    let reason = match (
        reason(0).filter(|_| verdict.led_by_finding),
        verdict.pressure(),
    ) {
        (Some(reason), _) => reason,
        (None, Pressure::None) => say!(lang, "it takes {mean} a row", "每行耗时 {mean}"),
        (None, Pressure::Chronic) if verdict.sink_buffers => {
            say!(
                lang,
                "it only buffers rows, and its flushes cannot keep up",
                "它只缓冲数据，而刷写速度跟不上"
            )
        }
        (None, Pressure::Chronic) => say!(
            lang,
            "at {mean} a row it cannot keep up",
            "每行耗时 {mean}，处理速度跟不上"
        ),
        (None, Pressure::Passing) => {
            say!(
                lang,
                "{rows} of rows met a backlog before it",
                "{rows} 的行在它之前遇到积压"
            )
        }
    };
    match verdict.pressure() {
        Pressure::Chronic => say!(
            lang,
            "The {who} is the bottleneck: {reason}.",
            "瓶颈在{who}：{reason}。"
        ),
        Pressure::Passing => say!(
            lang,
            "The {who} holds some rows back: {reason}.",
            "{who}拖慢了部分数据：{reason}。"
        ),
        Pressure::None if verdict.led_by_finding => {
            say!(
                lang,
                "The {who} adds latency: {reason}.",
                "{who}增加了延迟：{reason}。"
            )
        }
        Pressure::None => {
            say!(
                lang,
                "The {who} causes most of the latency: {reason}.",
                "延迟主要来自{who}：{reason}。"
            )
        }
    }
}

fn backlog(job: &Job<'_>, lang: Lang) -> String {
    let Some(queue) = &job.verdict.backlog else {
        return match (job.pipeline.queues.is_empty(), job.scope.end_to_end) {
            (_, None) => String::new(),
            (true, _) => say!(
                lang,
                "The records cross no queue, so back-pressure cannot be seen.",
                "记录未经过队列，因此无法观察背压。"
            ),
            (false, _) => say!(
                lang,
                "There is no back-pressure: nothing after the queue holds rows back.",
                "没有背压：队列之后没有任何环节阻塞数据。"
            ),
        };
    };
    let (latency, clock) = (queue.stage.latency, job.scope.clock);
    let [median, longest] = [latency.p50_ns, latency.max_ns].map(|ns| units::measured(ns, clock));
    let (rows, stage) = (
        units::percent(queue.backlogged_share),
        stage_name(queue.stage.id),
    );
    match queue.pressure {
        Pressure::Chronic => say!(
            lang,
            "Back-pressure is chronic: {rows} of rows met a backlog, and the median row waited {median} in {stage}.",
            "背压持续存在：{rows} 的行遇到积压，在 {stage} 中等待的中位数为 {median}。",
        ),
        _ => say!(
            lang,
            "Back-pressure is partial: {rows} of rows met a backlog and waited up to {longest} in {stage}, against a median of {median}.",
            "存在局部背压：{rows} 的行遇到积压，在 {stage} 中最长等待 {longest}，而中位数为 {median}。",
        ),
    }
}

fn time_caused(job: &Job<'_>, lang: Lang) -> String {
    let largest = job
        .verdict
        .caused_shares
        .first()
        .and_then(|&(stage, _)| job.pipeline.stage(stage));
    let Some(stage) = job
        .verdict
        .limit
        .as_ref()
        .or(largest)
        .filter(|_| job.pipeline.total_ns > 0.0)
    else {
        return String::new();
    };
    let [spent, caused] = [
        stage.sum_ns / job.pipeline.total_ns,
        job.caused_share(stage.id),
    ]
    .map(units::percent);
    let (name, mean) = (
        stage_name(stage.id),
        units::mean(stage.latency.mean_ns, job.scope.clock),
    );
    match job.verdict.backlog {
        Some(_) if spent != caused => say!(
            lang,
            "The {name} stage takes {spent} of the time but causes {caused} of it.",
            "{name} 阶段只占 {spent} 的时间，却造成了 {caused} 的延迟。"
        ),
        _ => say!(
            lang,
            "The {name} stage takes {spent} of the time, {mean} a row.",
            "{name} 阶段占 {spent} 的时间，每行 {mean}。"
        ),
    }
}

fn untraced_source(job: &Job<'_>, lang: Lang) -> &'static str {
    if job.verdict.backlog.is_some() {
        ""
    } else {
        lang.pick(
            "Source reads are not traced.",
            "数据源的读取过程不在追踪范围内。",
        )
    }
}

fn advice(job: &Job<'_>, component: Option<Component>, lang: Lang) -> &'static str {
    match component {
        Some(_) if job.verdict.pressure() == Pressure::Passing => lang.pick(
            "Find the backlogs in the heatmap and compare their times with checkpoints, flushes and garbage collection.",
            "请在热力图中找到积压的时段，并与检查点、刷写和垃圾回收的时间对比。",
        ),
        Some(Component::Sink) if job.verdict.sink_buffers => lang.pick(
            "Look at how long the destination takes for a batch; try another batch size, or more parallelism.",
            "请检查目标端处理一个批次的耗时；可尝试调整批次大小或提高并行度。",
        ),
        Some(Component::Sink) => lang.pick(
            "Try larger batches or more parallelism, and check the destination's load and indexes.",
            "可尝试增大批次或提高并行度，并检查目标端的负载和索引。",
        ),
        Some(Component::Transform) => lang.pick(
            "Look for a remote call or a costly expression in it, or raise its parallelism.",
            "请检查其中是否有远程调用或开销大的表达式，或提高其并行度。",
        ),
        Some(_) => lang.pick(
            "Rows lose their time inside the source's task, before any queue: check that worker's CPU and garbage collection.",
            "数据的时间耗在数据源任务内部、进入队列之前：请检查该节点的 CPU 和垃圾回收。",
        ),
        None => lang.pick(
            "If the job is slow, look at the source: its query, its rate limit and its parallelism.",
            "如果作业仍然很慢，请检查数据源：查询、限速和并行度。",
        ),
    }
}
