//! The diagnosis in sentences, in each language. The terminal, the JSON and the page all say the same thing.

mod findings;
pub mod graph;
mod notes;
mod rates;
mod spans;
mod streaming;
mod terms;
mod verdict;

pub use findings::{FindingText, finding};
pub use notes::{note, what_if};
pub use rates::{AdviceText, advice, what_ifs};
pub use terms::Terms;
pub use verdict::{VerdictText, verdict};

pub use crate::language::Lang;

use super::{text, units};
use crate::analysis::Scope;
use crate::language::message;
use crate::model::{Component, StageId, TaskId};

/// Formats one of two strings. Each translation stands beside its original, and the compiler checks both.
macro_rules! say {
    ($lang:expr, $english:literal, $chinese:literal $(,)?) => {
        match $lang {
            $crate::render::words::Lang::English => format!($english),
            $crate::render::words::Lang::Chinese => format!($chinese),
        }
    };
}
pub(super) use say;

impl Lang {
    pub fn pick<'a>(self, english: &'a str, chinese: &'a str) -> &'a str {
        match self {
            Self::English => english,
            Self::Chinese => chinese,
        }
    }

    /// Joins sentences. Chinese puts no space between them.
    pub fn paragraph(self, sentences: &[&str]) -> String {
        sentences
            .iter()
            .filter(|sentence| !sentence.is_empty())
            .copied()
            .collect::<Vec<_>>()
            .join(self.pick(" ", ""))
    }

    pub fn component(self, component: Component) -> &'static str {
        let chinese = match component {
            Component::Source => "数据源",
            Component::Transform => "转换",
            Component::Queue => "队列",
            Component::Sink => "写入端",
            Component::Network => "网络",
            Component::Checkpoint => "检查点",
            Component::FlowControl => "流控",
            Component::Other => "其他",
        };
        self.pick(component.name(), chinese)
    }

    /// What an engine's task id means: `pipeline 1, group 3, consumer 1, subtask 0`.
    pub fn task_meaning(self, task: TaskId) -> Option<String> {
        if task == TaskId::NETWORK {
            return Some(self.component(Component::Network).to_owned());
        }
        let parts = task.parts()?;
        let (pipeline, group, index, subtask) =
            (parts.pipeline, parts.group, parts.index, parts.subtask);
        let role = if index == 0 {
            self.component(Component::Source).to_owned()
        } else {
            say!(self, "consumer {index}", "消费者 {index}")
        };
        Some(say!(
            self,
            "pipeline {pipeline}, group {group}, {role}, subtask {subtask}",
            "管道 {pipeline}，任务组 {group}，{role}，子任务 {subtask}"
        ))
    }

    /// Its meaning and its worker, as far as they are known.
    pub fn task_details(self, task: TaskId, worker: Option<&str>) -> String {
        let worker = worker
            .map(text::name)
            .map(|worker| say!(self, "on {worker}", "位于 {worker}"));
        self.task_meaning(task)
            .into_iter()
            .chain(worker)
            .collect::<Vec<_>>()
            .join(self.pick(", ", "，"))
    }

    /// The id, with its details.
    pub fn task(self, task: TaskId, worker: Option<&str>) -> String {
        let details = self.task_details(task, worker);
        if details.is_empty() {
            task.to_string()
        } else {
            say!(self, "{task} ({details})", "{task}（{details}）")
        }
    }

    /// The first few, and how many more there are.
    fn list(self, items: impl IntoIterator<Item = String>) -> String {
        const NAMED: usize = 5;
        let items: Vec<String> = items.into_iter().collect();
        let (named, more) = (
            items[..items.len().min(NAMED)].join(self.pick(", ", "、")),
            items.len().saturating_sub(NAMED),
        );
        if more == 0 {
            named
        } else {
            say!(self, "{named} and {more} more", "{named}（另有 {more} 个）")
        }
    }
}

fn capitalized(text: &str) -> String {
    let mut text = text.to_owned();
    text.get_mut(..1)
        .into_iter()
        .for_each(str::make_ascii_uppercase);
    text
}

/// Empty where nothing is.
fn downstream(datasets: &[String], lang: Lang) -> String {
    let names = lang.list(datasets.iter().map(|name| text::name(name)));
    if datasets.is_empty() {
        String::new()
    } else {
        say!(lang, "Downstream of it: {names}.", "其下游有：{names}。")
    }
}

/// An error's message, to end a sentence.
pub fn quoted(message: &str, lang: Lang) -> String {
    let message = text::clipped(message, 400);
    if message.is_empty() {
        say!(lang, "no message", "无错误信息")
    } else {
        format!("“{message}”")
    }
}

/// Where a report with no records comes from, and its time.
pub fn log_only(scope: &Scope<'_>, lang: Lang) -> String {
    let time = units::local_time_range(scope.first_start_ns, scope.last_start_ns);
    message!("label-log-only", time = time).text(lang)
}

pub fn stage_name(stage: StageId) -> String {
    text::name(&stage.to_string())
}
