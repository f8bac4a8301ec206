//! The latencies of the whole run, or of one job.

use serde::Serialize;

use crate::analysis::{Latency, Scope, StageFigures};
use crate::diagnosis::Windows;
use crate::diagnosis::numbers::{as_latency, as_time};
use crate::language::{Message, message, units};
use crate::model::{Clock, KeptRecord, StageId, zone};
use crate::summary::{Histogram, Outcomes};

/// More stages than this cannot be told apart in one chart.
const CHARTED_STAGES: usize = 12;
const HEATMAP_COLUMNS: usize = 150;
const CHART_COLUMNS: usize = 60;
const DRAWN_RECORDS: usize = 2;
/// The smallest stages are shown as one while together they have less than this.
const FOLDED_SHARE: f64 = 0.01;

#[derive(Clone, Debug, Serialize)]
pub struct Figures {
    #[serde(flatten, with = "OutcomeKeys")]
    pub outcomes: Outcomes,
    #[serde(skip)]
    pub clock: Clock,
    #[serde(rename = "start", serialize_with = "as_time")]
    pub first_start_ns: u64,
    #[serde(rename = "end", serialize_with = "as_time")]
    pub last_start_ns: u64,
    /// `None` where no record has two stamps.
    #[serde(serialize_with = "as_latency")]
    pub end_to_end: Option<Latency>,
    /// The largest share of the time first.
    pub stages: Vec<Stage>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Stage {
    #[serde(flatten)]
    pub figures: StageFigures,
    /// Its part of all the time, with each wait moved to the stage that was waited for.
    pub caused_share: f64,
    /// It is too small to be shown by itself.
    #[serde(skip)]
    pub is_folded: bool,
}

/// A saved summary has other names for them.
#[derive(Serialize)]
#[serde(remote = "Outcomes")]
pub(super) struct OutcomeKeys {
    records: u64,
    #[serde(rename = "errors_routed")]
    routed: u64,
    #[serde(rename = "errors_dropped")]
    dropped: u64,
    failed: u64,
    truncated: u64,
    #[serde(rename = "clock_stepped_back")]
    stepped_back: u64,
}

/// What the charts of latency are drawn from.
#[derive(Clone, Debug)]
pub struct Distributions {
    pub clock: Clock,
    pub latency: Latency,
    pub durations: Histogram<10>,
    /// The largest, and the one that makes the tail, in the order of the pipeline.
    pub stages: Vec<ChartedStage>,
    pub heatmap: Windows<Histogram<5>>,
    pub percentiles: Windows<Latency>,
    /// In the order of `stages`.
    pub stage_means_ns: Windows<Vec<f64>>,
    /// A record is slow at or above this percentile.
    pub slow_percentile: u32,
    pub slow_records: u64,
    pub slowest: Vec<KeptRecord>,
    pub typical: Vec<KeptRecord>,
}

#[derive(Clone, Debug)]
pub struct ChartedStage {
    pub figures: StageFigures,
    pub durations: Histogram<10>,
}

impl Figures {
    pub fn of(scope: &Scope<'_>, caused_share: impl Fn(StageId) -> f64) -> Self {
        let all = &scope.ranking.stages;
        let weight = |figures: &StageFigures| {
            (figures.share.max(caused_share(figures.id))).max(figures.tail_share)
        };
        let folded = folded(&Vec::from_iter(all.iter().map(weight)));
        let stages = all.iter().zip(folded).map(|(figures, is_folded)| Stage {
            figures: figures.clone(),
            caused_share: caused_share(figures.id),
            is_folded,
        });
        Self {
            outcomes: scope.outcomes,
            clock: scope.clock,
            first_start_ns: scope.first_start_ns,
            last_start_ns: scope.last_start_ns,
            end_to_end: scope.end_to_end,
            stages: stages.collect(),
        }
    }

    /// The largest caused share first.
    pub fn stages_by_cause(&self) -> Vec<&Stage> {
        let mut stages: Vec<&Stage> = self.stages.iter().collect();
        stages.sort_by(|one, other| other.caused_share.total_cmp(&one.caused_share));
        stages
    }

    /// What stands for the folded stages, if there are any.
    pub fn folded_stages(&self) -> Option<Message> {
        let count = self.stages.iter().filter(|stage| stage.is_folded).count();
        (count > 0).then(|| message!("folded-stages", count = count))
    }

    /// Where figures with no records come from, and their time.
    pub fn log_only(&self) -> Message {
        if !zone::is_dated(self.first_start_ns) {
            return message!("label-no-traces");
        }
        message!(
            "label-log-only",
            time = units::local_time_range(self.first_start_ns, self.last_start_ns)
        )
    }

    /// A job that only its log tells of has none.
    pub fn has_records(&self) -> bool {
        self.outcomes.records > 0
    }
}

impl Distributions {
    /// `None` where no record has a latency.
    pub fn of(scope: &Scope<'_>, figures: &Figures) -> Option<Self> {
        let latency = scope.end_to_end?;
        let stages = charted_stages(scope, figures);
        let stage_columns = scope.charted(&scope.stage_windows, CHART_COLUMNS);
        let stage_means_ns = Windows::of(&stage_columns, |window| {
            let times = stages.iter().map(|stage| window.get(stage.figures.id));
            let means_ns = times.map(|times| times.map_or(0.0, |times| times.mean_ns()));
            Some(means_ns.collect())
        });
        let first_few = |records: &[&KeptRecord]| {
            records
                .iter()
                .take(DRAWN_RECORDS)
                .copied()
                .cloned()
                .collect()
        };
        Some(Self {
            clock: scope.clock,
            latency,
            durations: scope.profile.end_to_end.clone(),
            stages,
            heatmap: Windows::of(&scope.charted(&scope.windows, HEATMAP_COLUMNS), |window| {
                Some(window.end_to_end.clone())
            }),
            percentiles: Windows::of(&scope.charted(&scope.windows, CHART_COLUMNS), |window| {
                Latency::of(&window.end_to_end)
            }),
            stage_means_ns,
            slow_percentile: scope.ranking.slow_percentile,
            slow_records: scope.ranking.slow_records,
            slowest: first_few(&scope.slowest),
            typical: first_few(&scope.typical),
        })
    }
}

/// For each of these shares. One alone is not folded, and nor are all. `assets/record.js` does the same for a record.
pub fn folded(shares: &[f64]) -> Vec<bool> {
    let mut rising = Vec::from_iter(0..shares.len());
    rising.sort_by(|&one, &other| shares[one].total_cmp(&shares[other]));
    let mut sum = 0.0;
    rising.retain(|&index| {
        sum += shares[index];
        sum < FOLDED_SHARE
    });
    let mut folded = vec![false; shares.len()];
    if (2..shares.len()).contains(&rising.len()) {
        rising.into_iter().for_each(|index| folded[index] = true);
    }
    folded
}

fn charted_stages(scope: &Scope<'_>, figures: &Figures) -> Vec<ChartedStage> {
    let ranking = &scope.ranking;
    let notable = (figures.stages.iter().filter(|stage| !stage.is_folded))
        .map(|stage| &stage.figures)
        .take(CHARTED_STAGES)
        .chain(ranking.first_in_the_tail());
    let notable: Vec<StageId> = notable.map(|stage| stage.id).collect();
    let in_order = ranking.in_pipeline_order().into_iter();
    in_order
        .filter(|stage| notable.contains(&stage.id))
        .filter_map(|stage| {
            let durations = scope.profile.stages.get(stage.id)?.durations.clone();
            Some(ChartedStage {
                figures: stage.clone(),
                durations,
            })
        })
        .collect()
}
