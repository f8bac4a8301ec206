//! A run's rows a second, and what each row costs in the source's thread.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::analysis::{Analysis, Job};
use crate::diagnosis::{Limit, Picture, Pressure, Throughput, rounded};
use crate::model::{Component, SECOND_NS};
use crate::stats::local_noise;

/// However even a run is, where it starts and ends is known only from sampled rows.
const LEAST_RELATIVE_ERROR: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub rows_per_s: f64,
    /// Its standard error.
    pub error: f64,
}

/// All the jobs' rows over the sum of their times. `None` unless every job has a rate.
pub fn run_rate<'a, 'b: 'a>(jobs: impl Iterator<Item = &'a Job<'b>>) -> Option<Rate> {
    let mut rows = 0.0;
    let mut seconds = 0.0;
    let mut variance_of_rows = 0.0;
    for job in jobs {
        let throughput = job
            .diagnosis
            .throughput
            .as_ref()
            .filter(|known| known.rows_per_s > 0.0)?;
        let own_seconds = throughput.ns as f64 / SECOND_NS as f64;
        let own_rows = throughput.rows_per_s * own_seconds;
        rows += own_rows;
        seconds += own_seconds;
        variance_of_rows += (own_rows * relative_error(throughput)).powi(2);
    }
    (seconds > 0.0).then(|| Rate {
        rows_per_s: rows / seconds,
        error: variance_of_rows.sqrt() / seconds,
    })
}

fn relative_error(throughput: &Throughput) -> f64 {
    let columns = &throughput.over_time.total;
    let error = local_noise(columns) / (columns.len().max(1) as f64).sqrt();
    (error / throughput.rows_per_s).max(LEAST_RELATIVE_ERROR)
}

/// Of the job with the most rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pace {
    pub lanes: usize,
    /// `None` where no part is.
    pub limit: Option<Component>,
    pub is_throttled: bool,
    /// A queue before the limit stays full.
    pub is_backed_up: bool,
    /// The time of its thread that each row takes, for the parts whose work can be seen.
    pub row_costs_ns: BTreeMap<Component, f64>,
    #[serde(default)]
    pub rows: u64,
    #[serde(default)]
    pub sink_tasks: usize,
    /// The account: each part's share of the job's time.
    #[serde(default)]
    shares: BTreeMap<Component, f64>,
    /// Older slim summaries have the stall that cost the most, in place of the shares.
    #[serde(default, skip_serializing)]
    stall: Option<Stall>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
struct Stall {
    component: Component,
    share: f64,
}

impl Pace {
    /// Of the job's time.
    pub fn share_of(&self, part: Component) -> f64 {
        if !self.shares.is_empty() {
            return self.shares.get(&part).copied().unwrap_or(0.0);
        }
        let cost_ns = |part| self.row_costs_ns.get(&part).copied().unwrap_or(0.0);
        let thread_ns = cost_ns(Component::Source) + cost_ns(Component::Transform);
        let moving = match part {
            _ if self.is_backed_up || cost_ns(Component::Source) == 0.0 => {
                f64::from(Some(part) == self.limit)
            }
            Component::Sink => 0.0,
            _ => cost_ns(part) / thread_ns,
        };
        self.stall.map_or(moving, |stall| {
            moving * (1.0 - stall.share) + f64::from(part == stall.component) * stall.share
        })
    }

    pub(super) fn of(analysis: &Analysis<'_>) -> Option<Self> {
        let with_rates = analysis
            .jobs
            .iter()
            .filter_map(|job| Some((job, job.diagnosis.throughput.as_ref()?)));
        let (job, throughput) = with_rates.max_by_key(|(_, throughput)| throughput.rows)?;
        let diagnosis = &job.diagnosis;
        let lanes = throughput.lanes.len();
        let between_rows_ns = SECOND_NS as f64 * lanes as f64 / throughput.rows_per_s;
        let (mut row_costs_ns, mut shares) = (BTreeMap::new(), BTreeMap::new());
        if let Picture::Parts(parts) = &diagnosis.picture {
            for part in parts
                .iter()
                .filter(|part| part.component != Component::Queue)
            {
                shares.insert(part.component, rounded(part.caused_share));
                if let Some(busy) = part.busy.filter(|_| between_rows_ns.is_finite()) {
                    *row_costs_ns.entry(part.component).or_default() +=
                        (busy * between_rows_ns).round();
                }
            }
        }
        Some(Self {
            lanes,
            limit: throughput.limit.and_then(Limit::component),
            is_throttled: throughput.limit == Some(Limit::Throttle),
            is_backed_up: diagnosis.verdict.pressure == Pressure::Chronic,
            row_costs_ns,
            rows: throughput.rows,
            sink_tasks: throughput.sinks.len(),
            shares,
            stall: None,
        })
    }
}
