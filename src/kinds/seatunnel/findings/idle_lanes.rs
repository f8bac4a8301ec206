//! Lanes that the job has and that read nothing, because the source made too few splits.
//!
//! Without the config, it cannot see idle lanes that are numbered above the highest that reads.

use super::{Finding, Subject};
use crate::diagnosis::{Estimate, Exhibit, Unit};
use crate::kinds::seatunnel::account::Account;
use crate::kinds::seatunnel::rates::{Lane, Lanes};
use crate::kinds::seatunnel::{Facts, JobConfig, JobFiles, advice};
use crate::language::{Message, message, units};

/// A lane with fewer samples than this says little about one with none.
const FEWEST_SAMPLES: u64 = 3;

/// With `has_skew`, lanes that left no trace are idle only if the config says that they got no split.
pub fn find(lanes: &Lanes<'_>, has_skew: bool, facts: &Facts<'_, '_>) -> Option<Finding> {
    let config = facts.files.config;
    let configured = config.and_then(JobConfig::lanes);
    let may_be_skew = has_skew && configured.is_none();
    if facts.files.is_filtered
        || facts.files.lacks_files
        || could_fill_every_lane(facts.files).is_some()
        || may_be_skew
    {
        return None;
    }
    if lanes.is_crowded {
        return from_config(config?, Some(lanes.lanes.len()), lanes.running_ns);
    }
    lanes.pipelines().find_map(|pipeline| {
        let is_telling = |lane: &Lane<'_>| {
            lane.is_seen_from_start
                && lanes.runs_to_the_end(lane)
                && lane.rows >= FEWEST_SAMPLES * lanes.sample_interval
        };
        let count = configured.or(Lane::fewest_in(pipeline).filter(|_| lanes.is_engine))?;
        let used = pipeline.len();
        let evidence = message!(
            "idle-lanes-evidence",
            interval = units::count(lanes.sample_interval)
        );
        (used < count && pipeline.iter().any(is_telling))
            .then(|| finding(used, count, lanes.running_ns, evidence, config))
    })
}

pub fn from_log(account: &Account<'_>, facts: &Facts<'_, '_>) -> Option<Finding> {
    let logged = account.logged.as_ref().filter(|_| account.rows_read > 0)?;
    let full_lanes = logged.is_backed_up().then(|| logged.full_lanes());
    from_config(facts.files.config?, full_lanes, account.moving_ns())
}

/// Where the lanes cannot be counted. `busy_lanes` are known to work, and the config must not contradict that.
fn from_config(config: &JobConfig, busy_lanes: Option<usize>, moving_ns: u64) -> Option<Finding> {
    let count = config.lanes()?;
    let used = config
        .splits()
        .filter(|&splits| splits < count && busy_lanes.is_none_or(|busy| busy <= splits))?;
    Some(finding(
        used,
        count,
        moving_ns,
        message!("idle-lanes-by-config", splits = used),
        Some(config),
    ))
}

/// The lanes of a job whose config gives each of them a split.
pub fn could_fill_every_lane(files: JobFiles<'_>) -> Option<usize> {
    let config = files.config.filter(|_| !files.is_filtered)?;
    config
        .lanes()
        .filter(|&lanes| config.splits().is_some_and(|splits| splits >= lanes))
}

fn finding(
    used: usize,
    lanes: usize,
    moving_ns: u64,
    evidence: Message,
    config: Option<&JobConfig>,
) -> Finding {
    let saved_ns = moving_ns / lanes as u64 * (lanes - used.max(1)) as u64;
    Finding::new(
        Subject::IdleLanes { used, lanes },
        message!("idle-lanes", used = used, lanes = lanes),
        evidence,
        Exhibit::new(message!("measure-lanes"), Unit::Count)
            .with_bar(message!("bar-idle"), (lanes - used) as f64)
            .with_bar(message!("bar-reading"), used as f64),
        advice::for_idle_lanes(config, lanes),
    )
    .saving(
        message!("if-all-lanes-read", lanes = lanes),
        saved_ns,
        Estimate::WithMoreLanes,
    )
}
