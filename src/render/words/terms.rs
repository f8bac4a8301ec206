//! Each system's own words for a record, a job, a stage and a table.

use super::Lang;
use crate::model::Kind;

#[derive(Clone, Copy)]
pub struct Terms {
    pub lang: Lang,
    pub kind: Kind,
}

/// A plural stands before its singular, and a longer word before one that it starts with.
const GENERAL: [&str; 13] = [
    "records",
    "record",
    "jobs",
    "job",
    "stages",
    "stage",
    "tables",
    "table",
    "条记录",
    "记录",
    "作业",
    "阶段",
    "表名",
];
const SPARK: [&str; 13] = [
    "batches",
    "batch",
    "queries",
    "query",
    "phases",
    "phase",
    "runs",
    "run",
    "个批次",
    "批次",
    "查询",
    "阶段",
    "运行",
];
const OTLP: [&str; 13] = [
    "traces",
    "trace",
    "services",
    "service",
    "spans",
    "span",
    "root spans",
    "root span",
    "条链路",
    "链路",
    "服务",
    "Span",
    "根 Span",
];
const OPENLINEAGE: [&str; 13] = [
    "runs",
    "run",
    "jobs",
    "job",
    "steps",
    "step",
    "namespaces",
    "namespace",
    "次运行",
    "运行",
    "作业",
    "步骤",
    "命名空间",
];

impl Terms {
    /// Each general word with its replacement. The page's script applies the same list.
    pub fn glossary(self) -> Vec<(&'static str, &'static str)> {
        let own = match self.kind {
            Kind::Staintrace => return Vec::new(),
            Kind::Spark => SPARK,
            Kind::Otlp => OTLP,
            Kind::Openlineage => OPENLINEAGE,
        };
        GENERAL.into_iter().zip(own).collect()
    }

    pub fn pick(self, english: &str, chinese: &str) -> String {
        self.apply(self.lang.pick(english, chinese))
    }

    /// For our own sentences only: it would change a name from the input as well.
    pub fn apply(self, mut text: &str) -> String {
        let (glossary, mut out) = (self.glossary(), String::new());
        if glossary.is_empty() {
            return text.to_owned();
        }
        while let Some(first) = text.chars().next() {
            let is_inside_a_word =
                first.is_ascii() && out.ends_with(|it: char| it.is_ascii_alphabetic());
            let starts = |word: &str| {
                text.get(..word.len())
                    .is_some_and(|it| it.eq_ignore_ascii_case(word))
            };
            let (general, own) = match glossary
                .iter()
                .find(|(general, _)| !is_inside_a_word && starts(general))
            {
                Some(&(general, own)) if first.is_ascii_uppercase() => {
                    (general, super::capitalized(own))
                }
                Some(&(general, own)) => (general, own.to_owned()),
                None => (&text[..first.len_utf8()], first.to_string()),
            };
            out += &own;
            text = &text[general.len()..];
        }
        out
    }

    /// `1 batch`, `26 batches`
    pub fn records(self, count: u64) -> String {
        let number = crate::render::units::count(count);
        format!(
            "{number} {}",
            self.pick(if count == 1 { "record" } else { "records" }, "条记录")
        )
    }

    /// The heading for what stands in a record's table.
    pub fn table(self) -> String {
        self.pick("Table", if self.has_rows() { "表" } else { "表名" })
    }

    /// Whether records are rows, with stamps, tasks and queues.
    pub fn has_rows(self) -> bool {
        self.kind == Kind::Staintrace
    }
}
