//! The systems that records come from, as plain data. `kinds/` has what each of them does.

/// In the lineage, that of the jobs whose rows are traced.
pub const JOB_NAMESPACE: &str = "seatunnel";

/// Of the kinds that an input holds, the first is timed. Kinds never share a percentile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// The core model, to which the others adapt. Only rows pass tasks and wait in queues, so that a stage can cause
    /// more time than it takes.
    #[default]
    Rows,
    Spark,
    Otlp,
    OpenLineage,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Rows, Self::Spark, Self::Otlp, Self::OpenLineage];

    /// In `--kind`, the JSON, saved summaries and the attributes of messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rows => "staintrace",
            Self::Spark => "spark",
            Self::Otlp => "otlp",
            Self::OpenLineage => "openlineage",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub fn is_rows(self) -> bool {
        self == Self::Rows
    }

    /// That extends the graph of any kind, so its values matter whichever is timed.
    pub fn holds_lineage(self) -> bool {
        self == Self::OpenLineage
    }

    /// Its jobs are queries, which report among the other lines of a log, and whose groups are only their runs.
    pub fn has_queries(self) -> bool {
        self == Self::Spark
    }
}
